"""From a file to its text: unzipped, within a size limit, decoded, and with plain line ends."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from isal import igzip, isal_zlib

from clustrum import UserError
from clustrum.helpers import from_home, require_memory
from clustrum_plugins.tables.memory import MEND

MAX_BYTES = 2 * 2**30  # of one file or archive, after unzipping
_UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "big5hkscs", "cp932", "cp949"]
_LEAST_CONFIDENCE = 0.06  # below it, as for one accented name among numbers, the commonest code page is likeliest
_GZIP = b"\x1f\x8b"


class OtherContentError(UserError):
    """The file is sound, but not of the kind that was asked for. In an archive it can be passed over."""


def named_file(key: str, name: str) -> Path:
    """Return the one file that a parameter names."""
    if not (path := from_home(name)).is_file():
        raise UserError(f"{key}: no such file: {name}")
    return path


def read_bytes(path: Path, size: int | None = None) -> bytes:
    """Return a file's content, or its first `size` bytes, unzipped if it is gzipped."""
    try:
        with path.open("rb", buffering=0) as file:
            if size is None:
                require_size(path, path.stat().st_size)
            return gunzipped(path, file, size)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def gunzipped(path: Path, file: BinaryIO, size: int | None = None) -> bytes:
    """Return an open file's content, or its first `size` bytes, unzipped if it is gzipped."""
    zipped = file.read(2) == _GZIP
    file.seek(0)
    if not zipped:
        return file.read(-1 if size is None else size)
    try:
        stream, chunks = igzip.IGzipFile(fileobj=file), list[bytes]()
        if size is not None:
            return stream.read(size)
        while chunk := stream.read(2**24):
            chunks.append(chunk)
            require_size(path, stream.tell())
        return b"".join(chunks)
    except (EOFError, isal_zlib.error, igzip.BadGzipFile):  # type: ignore[misc]  # its stub mistypes `error`
        raise UserError(f"{path} is a gzip file that is cut off or damaged. Copy or download it again.") from None


def require_size(path: Path, size: int) -> None:
    """Refuse a file that holds too many bytes, for the limit or for the free memory."""
    if size > MAX_BYTES:
        raise UserError(f"{path} holds over {MAX_BYTES / 2**30:g} GB, the limit for one file. Split it into several.")
    require_memory(size, f"Reading {path}", MEND)


def to_utf8(content: bytes, path: Path, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
    """Return content as Polars reads it, in UTF-8 with LF line ends, and a note if it was not UTF-8.

    `encoding` is the code page of a file that is neither UTF-8 nor UTF-16.
    """
    content, notes = (content, ()) if content.isascii() else _decoded(content, path, encoding)
    if b"\xef" in content:  # files that were joined end to end keep their byte-order marks
        content = content.replace(codecs.BOM_UTF8, b"")
    content = _plain_line_ends(content)
    if b"\0" in content:
        if content.count(b"\0", 0, 1024) > 2:
            raise OtherContentError(f"{path} is not a text file. If it is an archive, unpack it; else save it as text.")
        content = content.replace(b"\0", b"")
    if content.startswith(b"```"):  # copied from a page with its code fence
        content = re.sub(rb"(?m)^```\w*", b"", content)
    if content.startswith((b"x^", b"x\x01", b"x\xda")):  # Polars would take a header such as x^2 for zlib's mark
        content = b" " + content
    return content, notes


def _decoded(content: bytes, path: Path, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    import polars as pl

    with suppress(pl.exceptions.ComputeError):
        pl.Series([content]).cast(pl.String)  # it checks several times as fast as Python decodes
        return content, ()
    import chardet

    pages = [encoding] if encoding else _CODE_PAGES
    found = chardet.detect(content, max_bytes=len(content), include_encodings=_UNICODE + pages, no_match_encoding=None)
    name = codecs.lookup((found["confidence"] > _LEAST_CONFIDENCE and found["encoding"]) or pages[0]).name
    if name.startswith("utf-8"):  # but cut off in its last letter
        return content.decode(errors="ignore").encode(), ()
    advice = "" if encoding or name == "utf-16" else " If its letters look wrong, set dataset.encoding."
    shown = re.sub(r"^CP(?=125)", "Windows-", name.upper().replace("_", "-"))
    try:
        return content.decode(name).encode(), (f"{path.name}: read as {shown} text.{advice}",)
    except UnicodeDecodeError:
        mend = "Name its code page with dataset.encoding, or save it as UTF-8."
        raise OtherContentError(f"{path} is not a text file in UTF-8 or {name}. {mend}") from None


def _plain_line_ends(content: bytes) -> bytes:
    if b"\r" not in content:
        return content
    codes = np.frombuffer(content, np.uint8)
    after_cr = codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1]
    if len(after_cr) and (after_cr == ord("\n")).all():  # Windows; deleting a byte is quicker than replacing two
        return content.replace(b"\r", b"")
    content = content.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")  # converting twice leaves CR CR LF
    if content.count(b"\r") >= content.count(b"\n"):
        return content.replace(b"\r", b"\n")
    # A stray CR ends a line only before a tag of RIS or MEDLINE, as some do in Web of Science's RIS.
    content = re.sub(rb"\r(?=[A-Z][A-Z0-9][A-Z ]{2}- )", b"\n", re.sub(rb"\n\r+", b"\n", content))
    return content.replace(b"\r", b" ")
