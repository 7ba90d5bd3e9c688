"""The form that screens the records: the only settings that the app takes, and their words in a command."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from werkzeug.datastructures import MultiDict

from clustrum.app.reading import Reading
from clustrum.base.errors import UserError
from clustrum.base.files import replacing

_FIELDS = ("first_year", "last_year", "include", "exclude", "exclude_retracted", "type", "language")
_LONGEST = 2000  # characters of a field


@dataclass(frozen=True)
class Screening:
    """`left_out` has the types and languages that were unticked, so that those of a new export are kept."""

    first_year: str = ""
    last_year: str = ""
    include: str = ""
    exclude: str = ""
    exclude_retracted: bool = False
    left_out: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of_form(cls, form: MultiDict, reading: Reading) -> "Screening":
        """Take what was sent, or refuse it."""
        for name in form.keys() - set(_FIELDS):
            raise UserError(f"The form has no field {name}.")
        left_out = {
            name: [each for each in known if each not in form.getlist(name)] for name, known in reading.choices.items()
        }
        first, last, include, exclude = (" ".join(form.get(name, "").split()) for name in _FIELDS[:4])
        return cls(first, last, include, exclude, "exclude_retracted" in form, left_out)

    @classmethod
    def read(cls, file: Path) -> "Screening":
        """Return that of the last run, if any."""
        try:
            return cls(**json.loads(file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return cls()

    def write(self, file: Path) -> None:
        """Keep it for the next run."""
        with replacing(file) as draft:
            draft.write_text(json.dumps(asdict(self), indent=2), "utf-8")

    def arguments(self, reading: Reading) -> list[str]:
        """Return the same as the command's settings."""
        words = []
        if self.first_year or self.last_year:
            years = f"{self.first_year}-{self.last_year}"
            if not re.fullmatch(r"([0-9]{4})?-([0-9]{4})?", years) or (self.first_year or "0") > (
                self.last_year or "9999"
            ):
                raise UserError("A year has four digits, and the first cannot be after the last.")
            words.append(f"dataset.years={years}")
        for name, known in reading.choices.items():
            if len(kept := [each for each in known if each not in self.left_out.get(name, ())]) < len(known):
                if not kept:
                    raise UserError(f"Tick at least one {name}.")
                words.append(f"dataset.{name}s={_listed(kept)}")
        for name, text in (("include", self.include), ("exclude", self.exclude)):
            if phrases := [each for part in text.split(";") if (each := part.strip(' "“”'))]:
                words.append(f"dataset.{name}={_listed(phrases)}")
        return words + (["dataset.exclude_retracted=true"] if self.exclude_retracted else [])


def _listed(texts: list[str]) -> str:
    """Quote them for Hydra, which would look up ${...} even so."""
    for text in texts:
        if "${" in text or "\\" in text or not text.isprintable() or len(text) > _LONGEST:
            raise UserError(
                f"The screening cannot take “{text[:80]}”: leave out any ${{ or backslash, and keep it short."
            )
    return "[" + ",".join('"' + text.replace('"', '\\"') + '"' for text in texts) + "]"
