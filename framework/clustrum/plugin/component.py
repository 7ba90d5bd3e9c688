"""What all components share: a name, checked parameters, help, a citation and words for a methods section."""

import dataclasses
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self, get_type_hints

from clustrum.base.errors import UserError, unknown
from clustrum.plugin.citation import Citation
from clustrum.plugin.methods_text import default_methods_text, default_prose_name, settings_in_prose, with_remarks
from clustrum.plugin.parameters import Parameter
from clustrum.plugin.registry import create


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

    def file_values(self) -> dict[str, Any]:
        """Return those of `flat_values` that are declared as files and are set. A single one may also name a column."""
        return {name: value for name, value in self.flat_values().items() if value and self.declared(name).file}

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

    def shared_files(self) -> Mapping[str, Any]:
        """Return, by parameter, a Polars frame for each file of the user's own making that `clustrum pack` should hold.

        Saved as CSV, it must have the same effect as the file. Leave out data, and columns that are not read.
        """
        return {}

    def methods_text(self, run: Any) -> str:
        """Return whole sentences for a paper's methods section, or "" if there is nothing to say.

        `run` is the Result, or the Sweep for a study or a comparison. Its data may be gone, so draw on `run.facts`,
        `run.record` and `run.tables`. The parameter that `match_k` steered has the value that was found.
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


@cache
def _parameters(component: type) -> dict[str, Parameter]:
    hints = get_type_hints(component)
    declared = {}
    for field in (field for field in dataclasses.fields(component) if field.name[0] != "_"):  # else it is private
        default = field.default_factory() if callable(field.default_factory) else field.default
        declared[field.name] = Parameter(field.name, hints[field.name], default, **field.metadata)
    return declared
