"""Hydra's ways of looking without running: `--cfg`, `--info` and tab completion."""

import io
import logging
import os
from argparse import Namespace
from contextlib import redirect_stdout, suppress

from omegaconf import OmegaConf

from clustrum.base.errors import UserError
from clustrum.config.arguments import parse_arguments
from clustrum.config.composer import Composer, as_literals, nest
from clustrum.config.request import Request
from clustrum.runs.job import STAGES


def config(request: Request, part: str, package: str | None) -> str:
    """Return as YAML each job's config with its defaults filled in ("job"), Hydra's own ("hydra"), or both."""
    plan = request.plan
    shared = {"out": plan.out, "ranks": plan.ranks, "report": plan.report}
    if plan.study:
        shared |= {"study": plan.study.name, **{f"study.{name}": value for name, value in plan.study.values().items()}}
    shared |= {"tracking": "mlflow" if plan.tracking else "none"}
    if plan.tracking:
        shared |= {"tracking.uri": plan.tracking.uri, "tracking.experiment": plan.tracking.experiment}
    documents = [nest(as_literals(job.params | shared)) for job in plan.jobs if part != "hydra"]
    if part != "job":
        documents.append(OmegaConf.masked_copy(request.config, "hydra"))
    if package:
        found = (OmegaConf.select(document, package) for document in documents)
        if not (documents := [each for each in found if OmegaConf.is_config(each)]):
            raise UserError(f"--package: the config has no group of settings called {package}.")
    return "---\n".join(OmegaConf.to_yaml(document) for document in documents).rstrip()


def info(request: Request, subject: str) -> str:
    """Return what Hydra says of its plugins, its search path or the first job's defaults."""
    root = logging.getLogger()
    level, handlers = root.level, root.handlers[:]
    with redirect_stdout(io.StringIO()) as printed:
        request.composer.hydra.show_info(subject, request.composer.config_name, [*request.overrides(request.typed, {})])
    root.level, root.handlers = level, handlers
    return printed.getvalue().rstrip()


def complete(options: Namespace) -> None:
    """Install tab completion, or answer the shell's query."""
    if "COMP_LINE" in os.environ:
        # Hydra knows nothing of files and inferred components, so it is asked about the line with these spelt out.
        _, *words, last = os.environ["COMP_LINE"].split(" ")
        choices = []
        with suppress(UserError):
            job = Request(parse_arguments(["-m", *filter(None, words)])).plan.jobs[0]
            choices = [f"{stage}={job.params[stage]}" for stage in STAGES]
        os.environ["COMP_LINE"] = " ".join(["clustrum", *choices, "" if last.startswith("-") else last])
    try:
        Composer(options.config_dir, options.config_name).hydra.shell_completion(options.config_name, options.words)
    except ValueError as error:
        raise UserError(f'{error}. Try: eval "$(clustrum -sc install=bash)"') from None
