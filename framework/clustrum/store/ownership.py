"""Writing into a results folder: whole files or none, and never over a file that is not Clustrum's own.

Each folder has a hidden manifest with the digest of every file that Clustrum wrote there. A file is Clustrum's own
while its content has such a digest. Only those are uploaded, moved or replaced.
"""

import hashlib
import itertools
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clustrum.base.feedback import log
from clustrum.base.files import MANIFEST, RUN_FILE, SWEEP_FILE
from clustrum.store.migration import files_without_manifest

# A name has two digests while its file is being replaced, and none if nobody can tell whether it has changed.
Manifest = dict[str, list[str]]


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Yield an empty draft folder, and then move its files into `folder`. After an error, none is moved."""
    is_new = not folder.exists()
    draft = folder.with_name(f".{folder.name}.partial") if is_new else folder / ".clustrum.partial"
    shutil.rmtree(draft, ignore_errors=True)  # what a kill left
    draft.mkdir(parents=True)
    try:
        yield draft
        if is_new:
            _write_manifest(draft, {name: [_digest(draft / name)] for name in _names_in(draft)})
            draft.rename(folder)
        else:
            _merge(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def own_files(folder: Path, *, proven: bool = True, matching: str = ".*") -> list[str]:
    """Return the names of the files that Clustrum wrote in a folder and nobody has changed.

    Without `proven`, they include those of a folder from before manifests that may or may not have been changed.
    Each is read whole, so say which names are of interest by a regular expression that they are `matching`.
    """
    return [
        name
        for name, digests in _read_manifest(folder).items()
        if re.fullmatch(matching, name, re.DOTALL)
        and _is_plain_file(folder, name)
        and (_digest(folder / name) in digests or not (digests or proven))
    ]


def find_own(folder: Path, name: str) -> Path | None:
    """Return Clustrum's own file of this name, which stands as NAME-2 if the user's has the name."""
    return next((folder / own for own in sorted(own_files(folder, matching=_numbered(name)))[::-1]), None)


def _numbered(name: str) -> str:
    """Return a pattern for NAME, NAME-2, NAME-3 and so on."""
    suffix = Path(name).suffix
    return rf"{re.escape(name.removesuffix(suffix))}(-\d+)?{re.escape(suffix)}"


def copy_own(folder: Path, target: Path) -> None:
    """Make `target` a copy of a folder's own files, in place of those that it has."""
    names = own_files(folder, proven=False)
    _copy(folder, names, target)
    remove_own(target, keep=names)


def move_own(folder: Path, target: Path) -> None:
    """Move a folder's own files to a new folder."""
    if names := own_files(folder):
        _copy(folder, names, target)
        remove_own(folder)


def remove_own(folder: Path, keep: Iterable[str] = ()) -> None:
    """Delete a folder's own files, and the folders that this leaves empty."""
    kept = set(keep)
    for name in set(own_files(folder)) - kept:
        (folder / name).unlink()
        if "/" in name:
            with suppress(OSError):  # it holds more
                (folder / name).parent.rmdir()
    if not kept:
        (folder / MANIFEST).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def _copy(folder: Path, names: Iterable[str], target: Path) -> None:
    with publishing(target) as draft:
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True, parents=True)
            shutil.copyfile(folder / name, draft / name)


def _merge(draft: Path, folder: Path) -> None:
    manifest, names = _read_manifest(folder), _names_in(draft)
    own = set(own_files(folder, matching="|".join(_numbered(name) for name in names if (folder / name).exists())))
    places = {name: _place(name, draft / name, folder, own) for name in names}
    for name, place in places.items():
        manifest[place] = [_digest(draft / name), *([_digest(folder / place)] if place in own else [])]
    # First the manifest and last the record, so that a kill leaves neither a stray file nor half a run.
    _write_manifest(draft, manifest).replace(folder / MANIFEST)
    for name in sorted(places, key=lambda name: name in (RUN_FILE, SWEEP_FILE)):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (draft / name).replace(folder / places[name])
        if places[name] != name:
            log.warning(f"{folder / name} is yours, or was changed, so it stays. The new one is {places[name]}.")


def _place(name: str, new: Path, folder: Path, own: set[str]) -> str:
    """Return `name`, or the first of NAME-2, NAME-3, ... at which nothing of the user's would be lost."""
    if name in (RUN_FILE, SWEEP_FILE):
        return name
    path = Path(name)
    others = (path.with_stem(f"{path.stem}-{number}").as_posix() for number in itertools.count(2))
    for place in itertools.chain([name], others):
        old = folder / place
        if place in own or not (old.exists() or old.is_symlink()) or _is_same_or_cut(old, new):
            return place
        if path.suffix == ".parquet":  # Clustrum reads these back by name
            raise FileExistsError(f"{old} is yours, or was changed, so it is not replaced. Move it, and repeat this.")
    raise AssertionError


def _is_same_or_cut(old: Path, new: Path) -> bool:
    """A file that stops in the middle of a line was cut by a fault, whereas an edit leaves whole lines."""
    if old.is_symlink() or not old.is_file() or old.stat().st_size > new.stat().st_size:
        return False
    start, whole = old.read_bytes(), new.read_bytes()
    return start == whole or (whole.startswith(start) and not start.endswith(b"\n"))


def _names_in(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _is_plain_file(folder: Path, name: str) -> bool:
    """A folder may come from someone else, so its manifest must not lead out of it."""
    return (file := folder / name).is_file() and file.resolve() == folder.resolve() / name and not name.startswith("/")


def _read_manifest(folder: Path) -> Manifest:
    try:
        return json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        listed = files_without_manifest(folder)
        return {name: [_digest(folder / name)] if untouched else [] for name, untouched in listed.items()}


def _write_manifest(folder: Path, manifest: Manifest) -> Path:
    (file := folder / MANIFEST).write_text(json.dumps(manifest, indent=0), encoding="utf-8")
    return file


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]
