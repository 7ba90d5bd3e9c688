"""Contract checks for components, as pytest cases.

    @pytest.mark.parametrize("check", clustrum.testing.checks(MyClusterer()), ids=str)
    def test_contract(check):
        check()

A component that reads files is checked on the files that its parameters name. Without them, the checks that need
data are skipped.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest import SkipTest

from clustrum.base.errors import PluginError, UserError
from clustrum.plugin.component import Component
from clustrum.testing import clusterers, inputs, judges, shared

__all__ = ["Check", "checks"]

_CHECKS: dict[str, Any] = {"clusterer": clusterers.CHECKS, **inputs.CHECKS, **judges.CHECKS}
_CHECKS["command"] = (shared.shows_its_arguments,)


@dataclass(frozen=True)
class Check:
    """One named check of one component. Calling it raises if the component is at fault."""

    component: Component
    function: Callable[[Any], None]

    @property
    def name(self) -> str:
        """What the check requires, such as "labels_every_node"."""
        return self.function.__name__

    def __str__(self) -> str:
        return f"{self.component.kind}-{self.component.name}-{self.name}"

    def __call__(self) -> None:
        try:
            self.function(self.component)
        except UserError as error:
            declared = self.component.parameters().values()
            files = [getattr(self.component, parameter.name) for parameter in declared if parameter.file]
            reads_files = self.component.kind in ("dataset", "clusterer") and files and not any(files)
            if reads_files and not isinstance(error, PluginError):
                raise SkipTest(f"it needs a file: {error}") from None
            raise


def _names_no_method(component: Component) -> bool:
    return getattr(component, "by_name_only", False) and component == type(component)()


def checks(*components: Component | type[Component]) -> list[Check]:
    """Return the checks for these components. A class is checked with its default parameters."""
    instances = [component() if isinstance(component, type) else component for component in components]
    return [
        Check(component, function)
        for component in instances
        for function in (*shared.CHECKS, *_CHECKS[component.kind])
        if getattr(function, "applies", lambda _: True)(component)
        and (function in shared.CHECKS or not _names_no_method(component))
    ]
