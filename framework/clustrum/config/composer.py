"""Composing configs with Hydra: the root config, the recipes, and a schema for each component."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from hydra import initialize_config_dir
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from omegaconf.resolvers import oc
from yaml import YAMLError

from clustrum.base.errors import UserError, unknown
from clustrum.config.recipes import CONF, recipes
from clustrum.plugin.registry import registry
from clustrum.runs.job import split_key
from clustrum.sweeps.plan import Point, head

COMPONENT_GROUPS = ("dataset", "graph", "clusterer", "study")


class _ConfigDir(SearchPathPlugin):
    """`--config-dir`, for which Hydra's compose API has no argument."""

    folder: ClassVar[Path | None] = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder:
            search_path.append("command-line", f"file://{self.folder}")


class Composer:
    """A Hydra of Clustrum's own, which leaves that of a calling program alone."""

    def __init__(self, config_dir: str | None = None, config_name: str = "config") -> None:
        if config_dir is not None and not Path(config_dir).is_dir():
            raise UserError(f"--config-dir: no such folder: {config_dir}")
        _store_schemas()
        Plugins.instance().register(_ConfigDir)
        _ConfigDir.folder = Path(config_dir).absolute() if config_dir else None
        shared: Any = GlobalHydra.instance()
        callers = shared.hydra
        shared.clear()
        initialize_config_dir(str(CONF), "clustrum", "1.3")
        self.hydra: Any = shared.hydra
        _ConfigDir.folder, shared.hydra = None, callers
        self.loader, self.config_name = self.hydra.config_loader, config_name
        self.groups = set(self.loader.list_groups("")) - {"hydra"}

    def recipes(self) -> list[str]:
        """Return the names that `experiment` can take."""
        return self.loader.get_group_options("experiment")

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        """Return the config with these overrides, or refuse it in a line or two."""
        with plain_errors():
            return self.loader.load_configuration(self.config_name, list(overrides), RunMode.RUN)


def with_recipes(points: Sequence[Point]) -> list[Point]:
    """Lay points that were given in Python over the recipes that they name as `experiment`."""
    composer = Composer()
    recipe = cache(lambda *choices: interpolate(flatten(composer.compose(choices))))
    merged = []
    for point in points:
        chosen = {key: value for key, value in point.items() if key in composer.groups}
        settings = recipe(*(f"{key}={name!r}" for key, name in chosen.items() if isinstance(name, str)))
        # An object has its own values.
        settings = {key: value for key, value in settings.items() if isinstance(chosen.get(head(key), ""), str)}
        merged.append(settings | {key: value for key, value in point.items() if key != "experiment"})
    return merged


def _store_schemas() -> None:
    # Plain nodes: the components check their own values, and a recipe's values may meet any of them.
    store = ConfigStore.instance()
    for group in COMPONENT_GROUPS:
        for entry in registry().entries(group):
            defaults = {name: declared.default for name, declared in entry.component.parameters().items()}
            store.store(entry.component.name, {"name": entry.component.name, **defaults}, group=group)
    for name, file in recipes().items():
        store.store(name, OmegaConf.load(file), group="experiment", package="_global_")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what Hydra refuses into a user's mistake, with the nearest name for a misspelt choice."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        if isinstance(error, MissingConfigException) and error.options:
            group, _, name = str(error.missing_cfg_file).rpartition("/")
            if group in COMPONENT_GROUPS and registry().broken:
                registry().find(group, name)  # its message names the plugins that failed to load
            raise unknown(group, name, error.options) from None
        lines = str(error).strip().splitlines() or [str(error.__cause__)]
        raise UserError(" ".join(lines[:4]).split("Config search path")[0].split("full_key")[0].strip()) from None


def flatten(config: DictConfig) -> Point:
    """Return a job's config as users type it: "clusterer", "clusterer.inflation". Interpolations stay as they are."""
    flat = _flat(OmegaConf.to_container(OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])))
    dataset = config.hydra.runtime.choices.get("dataset")
    if dataset and flat.get("dataset.files") and dataset not in registry().names("dataset"):  # a user's NAME.yaml
        flat["dataset"] = None if flat.get("dataset") == dataset else flat.get("dataset")
        flat["dataset.alias"] = flat.get("dataset.alias") or dataset
    return flat


def _flat(nested: Any, prefix: str = "") -> Point:
    flat: Point = {}
    for name, value in nested.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and len(split_key(f"{key}.")) > len(split_key(key)):
            flat |= _flat(value, f"{key}.")
        else:
            flat[key.removesuffix(".name")] = value
    return flat


def nest(flat: Mapping[str, Any]) -> DictConfig:
    """Return the config that flat keys stand for. The parameters of a wrapped component keep their dots."""
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *groups, name = split_key(f"{key}.name" if key in (*COMPONENT_GROUPS, "tracking") else key)
        place = nested
        for group in groups:
            place = place.setdefault(group, {})
        place[name] = value
    return OmegaConf.create(nested)


def as_literals(value: Any) -> Any:
    """Return resolved values in a form that a config does not take for interpolations."""
    if isinstance(value, dict):
        return {key: as_literals(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_literals(item) for item in value]
    return re.sub(r"\$\{(?!oc\.env:)", r"\\${", value) if isinstance(value, str) else value


def interpolate(flat: Point) -> Point:
    """Resolve `${...}`, but leave `${oc.env:...}` for the job to look up, so that records never hold its value."""
    if not any("${" in str(value) for value in flat.values()):
        return flat
    OmegaConf.register_new_resolver("oc.env", lambda *parts: f"${{oc.env:{','.join(map(str, parts))}}}", replace=True)
    try:
        with plain_errors():
            nested: Any = OmegaConf.to_container(nest(flat), resolve=True)
    finally:
        OmegaConf.register_new_resolver("oc.env", oc.env, replace=True)
    return _flat(nested)
