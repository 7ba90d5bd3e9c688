"""What all components share: a name, checked parameters, help, a citation and words for a methods section."""

import dataclasses
import inspect
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import PurePath
from typing import Any, ClassVar, Literal, Self, get_type_hints

from clustrum.errors import UserError, unknown
from clustrum.parameters import Parameter
from clustrum.registry import create

_ROLES = {
    "dataset": "The data were loaded with {}.",
    "graph": "A graph was built with {}.",
    "clusterer": "The graph was clustered with {}.",
    "metric": "",  # one sentence names all the scores
    "analysis": "The result was analysed further with {}.",
    "comparison": "The runs were compared with {}.",
    "study": "The runs were chosen with {}.",
}


@dataclass(frozen=True)
class Citation:
    """A publication, as the listing and the report's bibliography show it.

    `type` is BibTeX's, and says whether `venue` is a journal, a book of proceedings, a university or a publisher.
    """

    authors: tuple[str, ...]  # each as "Family, Given"
    year: int
    title: str
    venue: str = ""
    doi: str = ""
    _: KW_ONLY
    type: Literal["article", "inproceedings", "book", "phdthesis", "techreport", "software", "misc"] = "misc"
    series: str = ""
    volume: int | str = ""
    number: int | str = ""
    pages: str = ""
    version: str = ""

    @property
    def families(self) -> list[str]:
        """The authors' family names."""
        return [author.partition(",")[0] for author in self.authors]

    @property
    def in_text(self) -> str:
        """The form for running text, as in "Traag et al., 2019"."""
        names = self.families
        return f"{f'{names[0]} et al.' if len(names) > 2 else ' and '.join(names) or self.title}, {self.year}"

    def __str__(self) -> str:
        venue = ", ".join(filter(None, ["PhD thesis" if self.type == "phdthesis" else "", self.venue, self.series]))
        volume = f"{venue} {self.volume}".strip() + (f"({self.number})" if self.number else "")
        where = ", ".join(filter(None, [volume, self.pages, self.version and f"Version {self.version}"]))
        parts = [f"{'; '.join(self.authors)} ({self.year})", self.title, where, self.doi and f"doi:{self.doi}"]
        return ". ".join(part for part in parts if part)


@dataclass(frozen=True)
class Component:
    """A frozen dataclass whose fields are its parameters and whose docstring is its help.

    `needs` lists what must be there for it to run: "documents" (the dataset holds records), "incidence" (the graph
    knows which documents hold which node) or "reference" (some nodes have reference labels).
    `prose_name` is what a paper would call it, such as "the Leiden algorithm".
    One that `is_default` is taken when the user names none of its kind.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    prose_name: ClassVar[str] = ""
    citation: ClassVar[Citation | None] = None
    needs: ClassVar[tuple[str, ...]] = ()
    is_default: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for name, declared in self.parameters().items():
            value, key = getattr(self, name), f"{self.key_prefix()}.{name}"
            checked = as_component(declared.wraps, value) if declared.wraps else declared.check(value, key)
            object.__setattr__(self, name, checked)

    @classmethod
    def check_declaration(cls) -> None:
        """Raise on a slip in the class itself, when it is registered and not in the middle of a sweep."""
        if not isinstance(getattr(cls, "name", None), str):
            raise TypeError(f'{cls.__name__} has no name. Add: name = "..."')
        if any(isinstance(value, dataclasses.Field) for value in vars(cls).values()):
            raise TypeError(f"{cls.__name__} has parameters, so put @dataclass(frozen=True) above it")
        if reserved := [name for name in cls.parameters() if name in ("kind", "name", *dir(Component))]:
            raise TypeError(f"{cls.__name__} cannot have a parameter called {reserved[0]}")
        # What it wraps may not be registered yet.
        if inspect.isabstract(cls) or not any(declared.wraps for declared in cls.parameters().values()):
            cls()  # shows a missing method or a bad default

    @classmethod
    def parameters(cls) -> Mapping[str, Parameter]:
        """Return the declared parameters by name."""
        return _parameters(cls)  # type: ignore[arg-type]

    @classmethod
    def key_prefix(cls) -> str:
        """Return what stands before a parameter's name on the command line."""
        return f"{cls.kind}.{cls.name}" if cls.kind in ("metric", "analysis") else cls.kind

    @classmethod
    def help(cls) -> str:
        """Return the docstring, whose first line is a summary."""
        return inspect.cleandoc(cls.__doc__ or "")

    def values(self) -> dict[str, Any]:
        """Return the parameters' values by name."""
        return {name: getattr(self, name) for name in self.parameters()}

    def flat_values(self) -> dict[str, Any]:
        """Return the values as they are typed: for a wrapped component its name, and then "inner.inflation"."""
        flat = {}
        for name, value in self.values().items():
            inside = value.flat_values() if isinstance(value, Component) else None
            flat[name] = value if inside is None else value.name
            flat |= {f"{name}.{key}": item for key, item in (inside or {}).items()}
        return flat

    def declared(self, name: str) -> Parameter:
        """Return the declaration of a parameter, which may be a wrapped component's."""
        outer, _, inner = name.partition(".")
        return getattr(self, outer).declared(inner) if inner else self.parameters()[name]

    def parts(self) -> list["Component"]:
        """Return the component, and all that it wraps."""
        return [
            self,
            *(part for each in self.values().values() if isinstance(each, Component) for part in each.parts()),
        ]

    def with_values(self, **values: Any) -> Self:
        """Return a copy with some parameters changed. Those of a wrapped component are named as in `flat_values`."""
        own = {name: value for name, value in values.items() if name in self.parameters()}
        changed = dataclasses.replace(self, **own) if own else self
        for name in sorted(values.keys() - own.keys(), key=lambda name: name.count(".")):
            outer, _, inner = name.partition(".")
            if not (inner and isinstance(wrapped := changed.values().get(outer), Component)):
                raise unknown(f"parameter of {self.kind} {self.name}:", name, changed.flat_values())
            changed = dataclasses.replace(changed, **{outer: wrapped.with_values(**{inner: values[name]})})
        return changed

    def depends_on(self) -> Mapping[str, str]:
        """Name what decides the result besides parameters, files and code, such as {"model": its revision}.

        It is recorded among the run's versions, and a result is reused only while it stays the same.
        """
        return {}

    def methods_text(self, run: Any) -> str:
        """Return whole sentences for a paper's methods section, or "" if there is nothing to say.

        `run` is the Result, or the Sweep for a study or a comparison. Its data may be gone, so draw on `run.record`
        and `run.tables`. The parameter that `match_k` steered has the value that was found.
        """
        return default_methods_text(self.kind, self.in_prose(settings_in_prose(self.values())))

    def in_prose(self, settings: str = "") -> str:
        """Name and cite the component, as in "the Leiden algorithm (Traag et al., 2019; resolution 1)"."""
        return with_remarks(
            self.prose_name or default_prose_name(self.kind, self.name),
            self.citation.in_text if self.citation else "",
            settings,
        )


def as_component(kind: str, given: Any) -> Any:
    """Return the component of a kind for a name, a class or an object."""
    if isinstance(given, type) and issubclass(given, Component):
        given = given()
    if not isinstance(given, Component):
        if not isinstance(given, str | int):
            raise UserError(f"A {kind} is given by name or as a component, not as a {type(given).__name__}.")
        return create(kind, str(given))
    if given.kind != kind:
        raise UserError(f"{type(given).__name__} is a {given.kind} component, not a {kind}.")
    return given


def default_methods_text(kind: str, named: str) -> str:
    """Return the sentence for a component that has none of its own, or is no longer installed."""
    return _ROLES[kind].format(named)


def default_prose_name(kind: str, name: str) -> str:
    """Return what to call a component that does not say."""
    noun = {"dataset": "loader", "graph": "builder", "clusterer": "method", "metric": "score"}.get(kind, kind)
    return f"the {name} {noun}"


def with_remarks(text: str, *remarks: str) -> str:
    """Put those of the remarks that are not empty in brackets after a text."""
    return f"{text} ({'; '.join(filter(None, remarks))})" if any(remarks) else text


def settings_in_prose(values: Mapping[str, Any]) -> str:
    """List the parameters that have a value, as in "resolution 1, max k 20"."""
    given = {name: value for name, value in values.items() if value not in (None, "", (), [], {})}
    return ", ".join(f"{name.replace('_', ' ')} {value_in_prose(value)}" for name, value in given.items())


def value_in_prose(value: Any) -> str:
    """Return a parameter's value for a reader, to whom the folders of the user's machine mean nothing."""
    if isinstance(value, Component):
        return value.in_prose(settings_in_prose(value.values()))
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {value_in_prose(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return " + ".join(map(value_in_prose, value))
    if isinstance(value, bool) or value is None:
        return {True: "on", False: "off", None: "unset"}[value]
    if isinstance(value, str) and (value.startswith(("/", "~", ".")) or PurePath(value).suffix[1:].isalnum()):
        return PurePath(value).name or value
    return f"{value:g}" if isinstance(value, float) else str(value)


@cache
def _parameters(component: type) -> dict[str, Parameter]:
    hints = get_type_hints(component)
    declared = {}
    for field in (field for field in dataclasses.fields(component) if field.name[0] != "_"):  # else it is private
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        declared[field.name] = Parameter(field.name, hints[field.name], default, **field.metadata)
    return declared
