"""From a file to its text: unzipped, within a size limit, decoded, and with plain line ends."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clustrum import UserError
from clustrum.helpers import from_home

MAX_BYTES = 2 * 2**30  # of one file, after unzipping
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # those that exports use, the likeliest first
_BLOCK_BYTES = 2**20
_GZIP = b"\x1f\x8b"


def named_file(key: str, name: str) -> Path:
    """Return the one file that a parameter names."""
    if not (path := from_home(name)).is_file():
        raise UserError(f"{key}: no such file: {name}")
    return path


def read_bytes(path: Path, size: int | None = None) -> bytes:
    """Return a file's content, or its first `size` bytes, unzipped if it is gzipped."""
    try:
        with path.open("rb", buffering=0) as file:
            zipped = file.read(2) == _GZIP
            file.seek(0)
            if size is not None:
                return (gzip.GzipFile(fileobj=file) if zipped else file).read(size)
            if zipped:
                return _unzip(path, gzip.GzipFile(fileobj=file))
            _require_size(path, path.stat().st_size)
            return file.readall()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a gzip file that is cut off or damaged. Copy or download it again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def peek(path: Path, size: int = 65536) -> str:
    """Return the start of a file's text, in whole lines if it has several. Empty if the file is not text."""
    try:
        start = read_bytes(path, size)
        if len(start) == size:  # cut before an ASCII byte, and so between characters in UTF-8 and UTF-16
            start = start[: next((end for end in range(size - 2, 0, -2) if start[end] < 128), 0)]
            text = to_utf8(start, path).decode()
            return text[: text.rfind("\n") + 1] or text
        return to_utf8(start, path).decode()
    except UserError:
        return ""


def to_utf8(content: bytes, path: Path) -> bytes:
    """Return a file's content as UTF-8 with LF line ends and no byte-order mark, which is what Polars reads."""
    if not content.isascii() or b"\r" in content:
        content = b"".join(_plain_line_ends(_decoded(block)) for block in _blocks(content))
    if b"\0" in content:
        if content.count(b"\0", 0, 1024) > 2:
            raise UserError(f"{path} is not a text file. If it is an archive, unpack it; else save it as UTF-8 text.")
        content = content.replace(b"\0", b"")
    if content.startswith(b"```"):  # copied from a page with its code fence
        content = re.sub(rb"(?m)^```\w*", b"", content)
    if content.startswith((b"x^", b"x\x01", b"x\xda")):  # Polars would take a header such as x^2 for zlib's mark
        content = b" " + content
    return content


def _blocks(content: bytes) -> Iterator[bytes]:
    """Yield runs of whole lines, which bounds the memory that decoding takes. UTF-16 cannot be cut so."""
    start, size = 0, len(content) if content.startswith((b"\xff\xfe", b"\xfe\xff")) else _BLOCK_BYTES
    while start < len(content):
        end = content.find(b"\n", start + size) + 1 or len(content)
        yield content[start:end]
        start = end


def _decoded(block: bytes) -> bytes:
    if block.isascii():
        return block
    from charset_normalizer import from_bytes

    # Reference lists and formulas look like noise to it, so no reading is refused for being messy.
    readings = from_bytes(
        block, steps=1, chunk_size=64, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    best = min(readings, key=lambda reading: min(map(_ENCODINGS.index, reading.could_be_from_charset)))
    return (block if "utf_8" in best.could_be_from_charset else str(best).encode()).removeprefix(b"\xef\xbb\xbf")


def _plain_line_ends(content: bytes) -> bytes:
    if b"\r" not in content:
        return content
    codes = np.frombuffer(content, np.uint8)
    after_cr = codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1]
    if (after_cr == ord("\n")).all():  # Windows; deleting one byte is several times quicker than replacing two
        return content.replace(b"\r", b"")
    content = content.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")  # converting twice leaves CR CR LF
    if content.count(b"\r") >= content.count(b"\n"):
        return content.replace(b"\r", b"\n")
    return re.sub(rb"\n\r+", b"\n", content).replace(b"\r", b" ")  # a stray CR ends no line


def _unzip(path: Path, file: gzip.GzipFile) -> bytes:
    chunks, size = [], 0
    while chunk := file.read(2**24):
        chunks.append(chunk)
        _require_size(path, size := size + len(chunk))
    return b"".join(chunks)


def _require_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} holds over {MAX_BYTES / 2**30:g} GB, the limit for one file. Split it into several.")
