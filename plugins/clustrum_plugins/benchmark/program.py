"""Any program as a clusterer, by a template of its command."""

import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from clustrum import Clusterer, Clustering, Graph, Result, UserError, parameter, threads
from clustrum.helpers import Adapter, digest_files
from clustrum_plugins.benchmark import program_files

_PLACE = re.compile(r"\{([A-Za-z_]\w*)(?:=([^{}\s]*))?\}")
_FILLED_IN = (*program_files.INPUTS, "out", "seed", "nodes", "threads")
_INTERPRETER = re.compile(r"(?i)(python|rscript|julia|java|perl|bash|sh|node)[\d.]*(\.exe)?")


@dataclass(frozen=True)
class Program(Adapter):
    """Any program, as in 'clusterer.command=mcl {edges} --abc -I {inflation=2} -o {out}'.

    {edges} and {arcs} become files with two nodes, numbered from 0, and a weight on each line, parted by tabs.
    {points}, {distances} and {features} have a row of numbers a node. {seed}, {nodes} and {threads} are numbers. Any
    other {NAME} or {NAME=DEFAULT} is the parameter clusterer.NAME. The clusters are read from {out}, or else from what
    it prints. A node in none is noise. No shell is used, and a command that is stored with a run is never run again
    unless you give it.
    """

    name = "program"
    chosen_by = "command"
    steered: ClassVar = {"k": "k"}

    command: str | None = parameter(None, help="The template.")
    output: Literal["auto", "groups", "pairs", "labels"] = parameter(
        "auto", help="What each line of its result has: a cluster's nodes, a node and its label, or the next label."
    )
    _is_stored: bool = field(default=False, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        places = {name for name, _ in _PLACE.findall(self.command or "")}
        if self.command and not places & set(program_files.INPUTS):
            raise UserError(
                f"clusterer.command must give the program its data, as {{{'}, {'.join(program_files.INPUTS)}}}."
            )
        object.__setattr__(self, "seeded", "seed" in places)
        object.__setattr__(self, "uses", "distances" if places & {"points", "distances"} else "weights")

    @property
    def title(self) -> str:
        words = self._words()
        if words and _INTERPRETER.fullmatch(Path(words[0]).name):  # it is known by its script
            words = [word for word in words[1:] if re.fullmatch(r"[^-{\s]\S*\.\w+", word)] or words
        return Path(words[0]).stem if words else ""

    def defaults(self) -> dict[str, Any]:
        places = [(name, text) for name, text in _PLACE.findall(self.command or "") if name not in _FILLED_IN]
        if taken := {name for name, _ in places} & {"name", *self.parameters()}:
            raise UserError(f"clusterer.command cannot have a parameter called {min(taken)}. Choose another name.")
        return {name: _value(text) for name, text in sorted(places, key=lambda place: bool(place[1]))}

    def disarmed(self) -> Clusterer:
        return replace(self, _is_stored=True)

    def depends_on(self) -> dict[str, str]:
        """Its version, and a digest of itself and of the files that it is given, such as a script."""
        if self._is_stored or not (words := self._words()):
            return {}
        if (program := shutil.which(words[0])) is None:
            raise UserError(f"clusterer.command: there is no program called {words[0]}.")
        files = [Path(program), *(Path(word) for word in words[1:] if len(word) < 250 and Path(word).is_file())]
        version = _version(program, digest_files(files[:1]))
        return {f"program {self.title}": f"{version} ({digest_files(files)[:12]})".strip()}

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        if self._is_stored or not self.command:
            raise UserError("clusterer=program needs clusterer.command=TEMPLATE from you. A stored one is never run.")
        values = self.defaults() | self.options
        for name in (name for name, value in values.items() if value is None):
            raise UserError(f"{{{name}}} in clusterer.command has no value. Add clusterer.{name}=VALUE.")
        places = {name for name, _ in _PLACE.findall(self.command)}
        with tempfile.TemporaryDirectory() as folder:
            values |= {
                name: program_files.write(name, graph, Path(folder)) for name in places & {*program_files.INPUTS}
            }
            out = Path(folder) / "out.txt"
            values |= {"out": out, "seed": int(rng.integers(2**31)), "nodes": len(graph), "threads": threads()}
            words = [_PLACE.sub(lambda place: str(values[place[1]]), word) for word in self._words()]
            done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
            if done.returncode or ("out" in places and not out.is_file()):
                how = f"ended with status {done.returncode}" if done.returncode else "wrote nothing to {out}"
                raise UserError(f"{self.title} {how}. It said: {' '.join((done.stderr or done.stdout).split())[-400:]}")
            text = out.read_text(errors="replace") if "out" in places else done.stdout
        return program_files.read(text, self.output, graph, self.title)

    def methods_text(self, run: Result) -> str:
        version = run.record.versions.get(f"program {self.title}", "").rpartition("(")[0].strip()
        settings = [version, *(f"{name}={value}" for name, value in (self.defaults() | self.options).items())]
        remarks = f" ({'; '.join(filter(None, settings))})" if any(settings) else ""
        return f"The nodes were clustered with the program {self.title}{remarks}."

    def _words(self) -> list[str]:
        try:
            return shlex.split(self.command or "")
        except ValueError as error:
            raise UserError(f"clusterer.command cannot be split into words: {error}.") from None


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text or None


@cache
def _version(program: str, _digest: str) -> str:
    """Return the first line with a version number that the program prints when it is asked for one."""
    with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryDirectory() as empty:
        asked = [str(Path(program).absolute()), "--version"]
        done = subprocess.run(asked, cwd=empty, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True)
        lines = (done.stdout or done.stderr).decode(errors="replace").splitlines()
        return next((line.strip()[:80] for line in lines if re.search(r"\d[.-]\d", line)), "")
    return ""
