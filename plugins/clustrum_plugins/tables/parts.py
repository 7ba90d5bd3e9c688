"""What a file holds: itself, the members of a zip archive, or the sheets of a workbook."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from clustrum import UserError
from clustrum_plugins.tables.binary import PARQUET, refusing_damage
from clustrum_plugins.tables.text import OtherContentError, gunzipped, read_bytes, require_size, to_utf8

ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_MEMBERS = 10_000
_IN_A_WORKBOOK = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}  # xlsx and ods are zip files too
_COVER_ROWS = 10


@dataclass(frozen=True)
class Part:
    """The bytes of a file, of a member, or of a sheet as CSV. `path` only names it, as in a.zip/b.ris."""

    path: Path
    content: bytes
    is_sheet: bool = False
    is_cover: bool = False

    @property
    def is_parquet(self) -> bool:
        return self.content.startswith(PARQUET)

    def text(self, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
        """Return what `to_utf8` makes of it."""
        return to_utf8(self.content, self.path, encoding)


def parts_of(path: Path) -> Iterator[Part]:
    """Yield a file's parts, each unpacked only when its turn comes."""
    return _unpacked(path, read_bytes(path), inside=False)


def first_table(parts: Iterator[Part], path: Path) -> Part:
    """Return the first part that is no cover sheet, or else the longest."""
    covers = []
    for part in parts:
        if not part.is_cover:
            return part
        covers.append(part)
    return max(covers, key=lambda cover: cover.content.count(b"\n"), default=Part(path, b""))


def _unpacked(path: Path, content: bytes, inside: bool) -> Iterator[Part]:
    if content.startswith(XLS):
        yield from _sheets(path, content)
    elif not content.startswith(ZIP):
        yield Part(path, content)
    else:
        with refusing_damage(path, "zip"):
            archive = zipfile.ZipFile(io.BytesIO(content))
        require_size(path, sum(member.file_size for member in archive.infolist()))
        if not _IN_A_WORKBOOK.isdisjoint(archive.namelist()):
            yield from _sheets(path, content) if not inside or _has_sheets(archive) else [Part(path, content)]
        elif inside:
            raise UserError(f"{path} is an archive inside an archive. Unpack it.")
        else:
            yield from _members(path, archive)


def _has_sheets(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def _members(path: Path, archive: zipfile.ZipFile) -> Iterator[Part]:
    """Nothing is written to the disk, so a member's name can lead nowhere."""
    if len(archive.infolist()) > MAX_MEMBERS:
        raise UserError(f"{path} holds over {MAX_MEMBERS:,} files, the limit. Unpack it, and give the folder.")
    size = 0
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        name = PurePosixPath(member.filename.lstrip("/"))
        if member.is_dir() or any(step.startswith((".", "~$", "__MACOSX")) for step in name.parts if step != ".."):
            continue
        # Only for these two methods does zipfile stop at the size that the member declares.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{path} has a password, or an unusual kind of compression. Unpack it.")
        with refusing_damage(path, "zip"), archive.open(member) as file:
            content = file.read(member.file_size + 1)
        for part in _unpacked(path / name, gunzipped(path / name, io.BytesIO(content)), inside=True):
            require_size(path, size := size + len(part.content))
            yield part


def _sheets(path: Path, content: bytes) -> Iterator[Part]:
    import fastexcel

    try:
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" and sheet.height:
                text = sheet.to_polars().write_csv(include_header=False, quote_style="non_numeric")
                place = path.parent / f"{path.name} [{name}]" if len(workbook.sheet_names) > 1 else path
                is_cover = min(sheet.height, sheet.width) == 1 and sheet.height <= _COVER_ROWS
                yield Part(place, text.encode(), True, is_cover)
    except fastexcel.FastExcelError:
        raise OtherContentError(f"{path} is neither text nor a sound workbook. Save it again.") from None
