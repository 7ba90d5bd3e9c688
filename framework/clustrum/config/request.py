"""From a command line to its Plan.

Hydra composes the config with all that was typed, once for each choice of config groups. That takes longer than
most jobs, so the values of a sweep are laid over the composed config.
"""

import copy
import re
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from clustrum.base.errors import UserError, unknown
from clustrum.config.composer import (
    COMPONENT_GROUPS,
    Composer,
    as_literals,
    flatten,
    interpolate,
    nest,
    plain_errors,
)
from clustrum.config.overrides import SWEEPER_PARAMS, Typed, read_override, rejoin_braces
from clustrum.plugin.registry import components
from clustrum.runs.job import FIGURE_SETTINGS, LISTS, SETTINGS, STAGES, shortcuts, split_key
from clustrum.store.mlflow.store import TAGS
from clustrum.sweeps.plan import (
    CHOOSER_OF,
    COMMAND_SETTINGS,
    WHOLE_COMMAND,
    Plan,
    Point,
    combinations,
    full_keys,
    head,
    make_plan,
)


class Request:
    """What a command line asks for. `config` is that of its first job, and holds the settings of Hydra itself."""

    def __init__(self, options: Namespace) -> None:
        self.composer = Composer(options.config_dir, options.config_name)
        self._files = {"dataset.files": options.files} if options.files else {}
        for name in options.files:
            if name.isidentifier() and not Path(name).exists() and name in self.composer.recipes():
                raise UserError(f"No such file or folder: {name}. Did you mean experiment={name}?")
        self._composed: dict[tuple[str, ...], tuple[DictConfig, Point]] = {}
        self.typed = self.read(rejoin_braces(options.overrides))
        # OmegaConf cannot merge these into a sweeper's schema, where they are null.
        params = [self.typed.pop(key).values[0] for key in list(self.typed) if key.startswith(SWEEPER_PARAMS)]
        is_bare = not (options.files or options.multirun or params) and options.config_name == "config"
        is_bare = is_bare and not self.typed.keys() & {"study", *full_keys("study").values()}
        if is_bare and all(head(key) in ("seed", *WHOLE_COMMAND) for key in self.typed):
            searches = any(key.startswith(("hydra.mode", "hydra/sweeper")) for key in self.typed)
            self.typed |= self.read([] if searches else ["experiment=compare"])
        hydra = self.config.hydra
        self.is_multirun = options.multirun or hydra.mode == RunMode.MULTIRUN or self.has_sweeper
        if self.is_multirun:
            params = [OmegaConf.to_container(hydra.sweeper).get("params"), *params]  # type: ignore[union-attr]
            swept = (f"{key}={value}" for each in params if isinstance(each, dict) for key, value in each.items())
            self.typed = self.read(list(swept)) | self.typed
        if options.files and "dataset.files" in self.typed:
            raise UserError("Give the files either as plain arguments or as dataset.files, not both.")

    @property
    def config(self) -> DictConfig:
        return self._compose(self.typed, {})[0]

    @property
    def has_sweeper(self) -> bool:
        """Whether a sweeper other than Hydra's grid chooses the jobs."""
        return self.config.hydra.runtime.choices["hydra/sweeper"] != "basic"

    @property
    def keys(self) -> list[str]:
        """What the user has set."""
        return [*self.typed, *self._files]

    @cached_property
    def plan(self) -> Plan:
        """The plan. Under a sweeper, its jobs are only a sample by which to check the command."""
        swept = [each for each in self.typed.values() if len(each.values) != 1 or each.is_interval]
        for each in swept:
            if each.is_interval and not self.has_sweeper:
                mend = "Use range(START,STOP,STEP), or search it with a study or with hydra/sweeper=optuna."
                raise UserError(f"{each.text} has no list of values. {mend}")
        plan = make_plan(self.points(self.typed), self.keys, is_sweep=self.is_multirun)
        if plan.study is None and swept:
            key = swept[0].key
            raise UserError(f"{key} has several values. Add -m to sweep over them, or write one list as {key}=[a,b].")
        return replace(plan, out=plan.out or self._hydra_folder(plan))

    def read(self, texts: Sequence[str]) -> dict[str, Typed]:
        """Return overrides by their keys, and refuse a misspelt one."""
        full = full_keys("study", "dataset")
        texts = [full.get(key, key) + sign + value for key, sign, value in (text.partition("=") for text in texts)]
        typed = {each.key: each for each in (read_override(text, self.composer.loader) for text in texts)}
        settings = [
            *SETTINGS,
            *FIGURE_SETTINGS,
            *LISTS,
            *shortcuts(),
            *full,
            *COMMAND_SETTINGS,
            TAGS,
            *self.composer.groups,
        ]
        for key in (key for key in typed.keys() - set(settings) if not key.startswith(f"{TAGS}.")):
            if head(key) == key or head(key) not in (*COMPONENT_GROUPS, *CHOOSER_OF, "hydra"):
                owners = [kind for kind in STAGES if any(key in each.parameters() for each in components(kind))]
                hint = UserError(f"Unknown setting '{key}'. Did you mean '{owners[0]}.{key}'?") if owners else None
                raise hint or unknown("setting", key, settings)
        return typed

    def points(self, typed: Mapping[str, Typed]) -> list[Point]:
        """Return the flat config of each job that these overrides make."""
        axes = {key: each.values for key, each in typed.items() if not self._is_for_hydra(each)}
        if self.has_sweeper:
            axes = {key: values if key in self.composer.groups else values[:1] for key, values in axes.items()}
        points = []
        for values in combinations(axes):
            chosen = {key: values.pop(key) for key in axes if key in self.composer.groups}
            points.append(interpolate(self._compose(typed, chosen)[1] | values) | self._files)
        return points

    def overrides(self, typed: Mapping[str, Typed], chosen: Mapping[str, Any]) -> tuple[str, ...]:
        """Return what Hydra is given for one choice of the swept groups; by default their first."""
        texts = []
        for key, each in typed.items():
            sign = "+" if (each.text or "").startswith("+") else ""
            if key in self.composer.groups:
                name = chosen.get(key, next(iter(each.values), None))
                texts.append(f"~{key}" if name is None else f"{sign}{key}={str(name)!r}")
            elif self._is_for_hydra(each):
                # A parameter may belong to a component that is only inferred later, so Hydra must not check its key.
                text = str(each.text)
                texts.append(text if head(key) == "hydra" or text[0] == "~" else f"++{text.lstrip('+')}")
        return tuple(texts)

    def _is_for_hydra(self, typed: Typed) -> bool:
        if head(typed.key) == "hydra":
            return True
        is_wrapped = "." in split_key(typed.key)[-1]  # a tree cannot hold both clusterer.a and clusterer.a.b
        return typed.text is not None and not (typed.is_sweep or is_wrapped or typed.key in self.composer.groups)

    def _compose(self, typed: Mapping[str, Typed], chosen: Mapping[str, Any]) -> tuple[DictConfig, Point]:
        if (overrides := self.overrides(typed, chosen)) not in self._composed:
            config = self.composer.compose(overrides)
            self._composed[overrides] = config, flatten(config)
        return self._composed[overrides]

    def _hydra_folder(self, plan: Plan) -> str | None:
        """Return `hydra.run.dir` or `hydra.sweep.dir`, in which any parameter of the first job can be named."""
        hydra: Any = OmegaConf.to_container(self.config.hydra)
        kinds = ["sweep"] if self.is_multirun else ["sweep", "run"] if plan.study else ["run"]
        if hydra["job"]["chdir"] or hydra["sweep"]["subdir"] != "${hydra.job.num}":
            raise UserError("hydra.job.chdir and hydra.sweep.subdir cannot be set: Clustrum names the jobs' folders.")
        if not (kind := next((kind for kind in kinds if hydra[kind]["dir"]), None)):
            return None
        config = copy.deepcopy(self.config)
        with plain_errors(), open_dict(config):
            config.update(nest(as_literals(plan.jobs[0].params)))
            config.hydra.job.override_dirname = re.sub(r"\+\+|'", "", hydra["job"]["override_dirname"])
            HydraConfig.instance().set_config(config)
            return config.hydra[kind].dir
