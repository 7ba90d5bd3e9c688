"""Write the report of a run or a sweep from its folder."""

import argparse

from clustrum.cli.console import messages, say
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.report import write_run_report, write_sweep_report
from clustrum.store.opening import open_folder
from clustrum.store.sweepfolder import Sweep


def main(arguments: list[str]) -> None:
    """Write report.html, the map's figure and the exports."""
    parser = argparse.ArgumentParser("clustrum report", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("folder", metavar="DIR", help="a run, a sweep, or one run of a sweep")
    parser.add_argument(
        "--export", action="store_true", help="write the files for Gephi, VOSviewer and Pajek, however large the graph"
    )
    arguments, store = take_store(arguments)
    options = parser.parse_args(arguments)
    with messages():
        opened = open_folder(options.folder, store)
        if isinstance(opened, Sweep):
            if opened.record.status == "running":
                opened.record.error = "It was killed, or is still running. Only its recorded runs are shown."
            page = write_sweep_report(opened, export=options.export)
        else:
            page = write_run_report(opened, export=options.export)
    say(f"Report:  {page}")
    if (exports := page.parent / "exports").is_dir():
        say(f"Exports: {exports}")
