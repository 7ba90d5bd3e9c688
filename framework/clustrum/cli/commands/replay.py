"""Rerun a run from its record, and say whether the data, the versions and the clusters are the same."""

import argparse
from pathlib import Path

from clustrum.base.errors import UserError
from clustrum.base.files import digest_of
from clustrum.cli.console import messages, say
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.runs.pipeline import run_job
from clustrum.runs.result import Result
from clustrum.store.opening import open_folder
from clustrum.store.runfolder import StoredResult


def main(arguments: list[str]) -> int:
    """Return 0 if the clusters are the same. Nothing is written."""
    parser = argparse.ArgumentParser("clustrum replay", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("folder", metavar="DIR", help="a run folder")
    parser.add_argument("files", nargs="*", metavar="FILE", help="the data, if they have moved")
    arguments, store = take_store(arguments)
    options = parser.parse_args(arguments)
    stored = open_folder(options.folder, store)
    if not isinstance(stored, StoredResult):
        raise UserError(f"{options.folder} is a sweep. Give one of its jobs.")
    if stored.record.in_memory:
        raise UserError(f"The run in {options.folder} was made from data given in Python. Repeat it there.")
    clusters = stored.clusters
    moved = {"dataset.files": [str(Path(file).absolute()) for file in options.files]} if options.files else {}
    with messages(), stored.where_it_ran():
        again = run_job(stored.job.with_params(moved))
        dataset = stored.fingerprint(again.job.dataset)  # as the version that made the run took them
        inputs = {
            "dataset": dataset,
            "graph": digest_of([dataset, stored.fingerprint(again.job.graph)]),
            "files": digest_of([stored.fingerprint(component) for component in again.job.components()]),
        }

    then, now = stored.record.digests, again.record.digests
    same_data = all(then.get(name) in (None, now[name], digest) for name, digest in inputs.items())
    same_code = then.get("code") in (None, now["code"])
    say(f"Data:     {'the same' if same_data else 'DIFFERENT: the content of the files has changed'}")
    then, now = stored.record.versions, again.record.versions
    changes = [f"{name} {then[name]} -> {now.get(name, 'absent')}" for name in then if then[name] != now.get(name)]
    changes += [] if same_code else ["the source of a plugin"]
    say(f"Versions: {'DIFFERENT: ' + ', '.join(changes) if changes else 'the same'}")
    same_clusters = clusters.select("node", "cluster").equals(again.clusters.select("node", "cluster"))
    say(f"Clusters: {'the same' if same_clusters else f'DIFFERENT: {_size(stored)} then, {_size(again)} now'}")
    return int(not same_clusters)


def _size(result: Result) -> str:
    return f"{result.clustering.n_clusters:,} of {len(result.clustering):,} nodes"
