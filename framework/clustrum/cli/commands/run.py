"""Cluster some data, once or as a sweep."""

import shlex
from dataclasses import replace
from importlib import metadata

from clustrum.base.errors import UserError
from clustrum.base.secrets import conceal
from clustrum.cli import summary
from clustrum.cli.commands import COMMANDS
from clustrum.cli.console import complain, messages, say
from clustrum.config.arguments import parse_arguments
from clustrum.config.recipes import recipes
from clustrum.plugin.registry import components, registry
from clustrum.store.mlflow.tracker import Tracker
from clustrum.sweeps.driver import run_sweep
from clustrum.sweeps.mpi import local, ranks
from clustrum.sweeps.mpi.allocation import unused_tasks
from clustrum.sweeps.single import run_single

UNTRACKED = 3  # the exit status when all results are in their folder, but not all in MLflow
USAGE = """\
Find the groups in a body of literature, a graph or a point set, and which method to trust.

  clustrum [FILE ...] [KEY=VALUE ...]       one run
  clustrum -m [FILE ...] [KEY=A,B ...]      a sweep over all combinations
{commands}

Examples:
  clustrum                                  compare the methods on the demo corpus
  clustrum savedrecs.txt                    a co-word map of one export
  clustrum exports/ graph.field=authors clusterer=mcl clusterer.inflation=1.5
  clustrum -m exports/ clusterer=mcl,cpcl,leiden graph.weight=equivalence,association ranks=4
  clustrum library.bib experiment=subject_codes

Keys (Hydra's grammar; `clustrum list NAME` shows a component's own parameters):
{choices}
  metrics, analyses   lists, such as metrics=[ami,modularity] or analyses=[]
  match_k             a number of clusters to reach
  holdout, bootstrap  the share of documents held out; the number of resamples
  decisions, groups   files of your own themes and exclusions, and of your own groups of papers
  rank_by             the score that ranks a sweep's runs; by default the fairest that they have
  time_limit          seconds of clustering after which a sweep stops a job and goes on
  seed                0
  out                 the folder for the results; by default a new one under outputs/
  ranks               computing MPI ranks to start on this machine; 1 needs no MPI
  tracking            mlflow or none; also tracking.uri, tracking.experiment and tracking.tags.NAME
  report              true or false
  figure_width        in millimetres; also figure_font, figure_format (tiff, eps, ...) and figure_dpi

Flags:
  --plugin FILE       load a plugin from one Python file
  --cfg job           show the config instead of running it (also: hydra, all)
  --info [SUBJECT]    Hydra's plugins, searchpath, defaults, defaults-tree or config
  --config-dir DIR    look for recipes and configs there too
  --version
  Tab completion: eval "$(clustrum -sc install=bash)" (also: zsh, fish)"""


def main(arguments: list[str]) -> int:
    """Run what the arguments ask for, and return the exit status."""
    options = parse_arguments(arguments)
    if options.help or options.version:
        say(_help() if options.help else f"clustrum {metadata.version('clustrum')}")
        return 0

    from clustrum.config import show
    from clustrum.config.request import Request

    if options.shell_completion:
        show.complete(options)
        return 0
    request = Request(options)
    if options.cfg or options.info:
        say(show.config(request, options.cfg, options.package) if options.cfg else show.info(request, options.info))
        return 0
    plan = replace(request.plan, command=shlex.join(["clustrum", *registry().as_arguments(), *map(conceal, arguments)]))
    if request.has_sweeper:
        from clustrum.config.sweeper import study_of

        plan = replace(plan, study=study_of(request))
    elif plan.rank_by and not plan.study:
        raise UserError("rank_by names the score that ranks a sweep's runs, and this is one run. Add -m or a study.")
    if plan.study and plan.ranks > 1 and not ranks.launched():
        return local.start(plan.ranks, arguments)
    for reason in plan.skipped:
        complain(f"Skipped: {reason}", "yellow")

    if plan.study:
        from clustrum.config.launching import multirun

        with messages(), Tracker(plan.tracking, plan.tags) as tracker, multirun(request) as execute:
            sweep = run_sweep(plan, tracker, execute)
        summary.show_sweep(sweep, is_search=not plan.study.compared, table=plan.study.shown)
        summary.show_places(sweep.folder, tracker)
        return 1 if sweep.record.status != "finished" else UNTRACKED if tracker.problem else 0

    if unused := unused_tasks(1, is_local=False):
        complain(unused, "yellow")
    with messages() as shown, Tracker(plan.tracking, plan.tags) as tracker:
        result = run_single(plan, tracker)
        shown.clear()
        summary.show_run(result)  # while MLflow is still being filled
    assert result.folder is not None
    summary.show_places(result.folder, tracker)
    return UNTRACKED if tracker.problem else 0


def _help() -> str:
    added = {each.name: (each.usage, each.help().partition("\n")[0]) for each in components("command")}
    known = [*COMMANDS.items(), *added.items()]
    commands = (f"  {f'clustrum {name} {usage}':<41} {purpose}" for name, (usage, purpose) in known)
    groups = {kind: registry().names(kind) for kind in ("dataset", "graph", "clusterer", "study")}
    choices = (f"  {key:<20}{', '.join(names)}" for key, names in (groups | {"experiment": list(recipes())}).items())
    return USAGE.format(commands="\n".join(commands), choices="\n".join(choices))
