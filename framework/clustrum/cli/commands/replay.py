"""Rerun a run, or every job of a sweep or a pack, and say whether data, versions, clusters and numbers are the same."""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from clustrum.base.errors import UserError
from clustrum.base.feedback import progress
from clustrum.base.files import SWEEP_FILE, from_home
from clustrum.base.words import counted, listing
from clustrum.cli.console import add_limit, messages, say, say_section
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.runs.job import files_of
from clustrum.runs.result import Result
from clustrum.store.opening import open_folder
from clustrum.store.runfolder import StoredResult
from clustrum.store.sweepfolder import Sweep, run_names
from clustrum.sweeps.replay import COMMAND, Differences, Replayer


def main(arguments: list[str]) -> int:
    """Return 0 if every job was reproduced. Nothing is written."""
    parser = argparse.ArgumentParser("clustrum replay", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("folder", metavar="DIR_OR_ZIP", help="a run, a sweep, a study or a pack")
    parser.add_argument("words", nargs="*", metavar="FILE", help=f"the data if they have moved, and any {COMMAND}=...")
    add_limit(parser, 10)
    arguments, store = take_store(arguments)
    options = parser.parse_intermixed_args(arguments)
    given = [word for word in options.words if re.match(r"clusterer\.([\w.]+\.)?command=", word)]
    commands, files = [word.partition("=")[2] for word in given], [word for word in options.words if word not in given]
    with messages(), _opened(options.folder, store) as stored:
        runs = stored.results if isinstance(stored, Sweep) else [stored]
        needed = [name for run in runs for name in files_of(run.params)]
        if needed and not files and not stored.record.working_folder:
            raise UserError(f"A pack holds no data. Name your copy of {listing(dict.fromkeys(needed))} after it.")
        replayer = Replayer(runs, files, commands)
        if isinstance(stored, Sweep):
            return _replay_sweep(stored, replayer, options.limit)
        assert isinstance(stored, StoredResult)
        found = replayer.replay(stored, in_sweep=(stored.folder.parent / SWEEP_FILE).exists())
    _say_inputs([found])
    say(f"Clusters: {_verdict(found.clusters)}")
    if found.scores:
        say(f"Scores:   {', '.join(found.scores)}")
    say_section("Numbers that differ", found.tables or [], str, options.limit)
    return int(found.is_fault)


def _opened(given: str, store: str | None) -> AbstractContextManager[Result | Sweep]:
    if not (given.lower().endswith(".zip") and from_home(given).is_file()):
        return nullcontext(open_folder(given, store))
    from clustrum.report.pack import unpacked

    return unpacked(from_home(given))


def _replay_sweep(sweep: Sweep, replayer: Replayer, limit: int | None) -> int:
    found: dict[str, Differences] = {}
    left: Counter[str] = Counter()
    named = [pair for pair in zip(run_names(sweep.results), sweep.results, strict=True) if pair[1].finished]
    for number, (name, run) in enumerate(sorted(named, key=lambda pair: pair[1].record.digests["graph"]), 1):
        progress(f"Replaying job {number:,} of {len(named):,}")
        assert isinstance(run, StoredResult)
        try:
            found[f"{run.folder.name.partition('_')[0]} {name}"] = replayer.replay(run, in_sweep=True)
        except UserError as error:
            left[str(error)] += 1
    if not found:
        raise UserError(f"No job could be replayed. {' '.join(left) or 'None had finished.'}")
    say(f"Replayed {len(found):,} of {counted(len(sweep.results), 'jobs')}.")
    if unfinished := len(sweep.results) - len(named):
        say(f"{unfinished:,} had failed or run out of time, and so have no result to compare.")
    _say_inputs(list(found.values()))
    for title, part in (("Clusters:", "clusters"), ("Scores:  ", "scores"), ("Tables:  ", "tables")):
        count = sum(bool(getattr(each, part)) for each in found.values())
        is_compared = any(getattr(each, part) is not None for each in found.values())
        say(f"{title} {_verdict(count and 'in ' + counted(count, 'jobs')) if is_compared else 'not compared'}")
    differing = [(name, told) for name, each in sorted(found.items()) if (told := [each.clusters, *each.scores])[-1]]
    say_section("What differs", differing, lambda item: f"{item[0]}: {', '.join(filter(None, item[1]))}", limit)
    numbers = [f"{name}, {line}" for name, each in sorted(found.items()) for line in each.tables or ()]
    say_section("Numbers that differ", numbers, str, limit)
    say_section("Not replayed", left.most_common(), lambda item: f"{counted(item[1], 'jobs')}: {item[0]}", limit)
    return int(bool(left) or any(each.is_fault for each in found.values()))


def _say_inputs(found: Sequence[Differences]) -> None:
    say(f"Data:     {_verdict(any(each.data for each in found) and 'the content of the files has changed')}")
    say(f"Versions: {_verdict(listing(dict.fromkeys(line for each in found for line in each.versions), None))}")


def _verdict(difference: object) -> str:
    return f"DIFFERENT: {difference}" if difference else "the same"
