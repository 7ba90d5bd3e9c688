"""The `clustrum` command: picks the subcommand, and turns a user's mistake into a short message."""

import argparse
import importlib
import os
import sqlite3
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stderr

from clustrum.base.errors import UserError, interruption_unmasked
from clustrum.base.machine import start_quickly
from clustrum.base.processes import sigterm_as_interrupt
from clustrum.base.secrets import Discreet
from clustrum.cli.commands import COMMANDS
from clustrum.cli.console import complain, messages
from clustrum.plugin.registry import create, registry
from clustrum.sweeps.mpi import ranks

INTERRUPTED = 130


def main() -> None:
    """Run the command, on this rank if MPI started several."""
    start_quickly()
    sys.excepthook = lambda *error: complain("".join(traceback.format_exception(*error)).rstrip(), style="")
    with redirect_stderr(Discreet(sys.stderr)), sigterm_as_interrupt():
        sys.exit(_run())


def _run() -> int:
    status = 1
    try:
        if ranks.is_worker():
            with messages(progress=False):
                ranks.serve()
            status = 0
        else:
            if notice := ranks.lead():
                complain(notice, "yellow")
            with interruption_unmasked():
                status = _dispatch(sys.argv[1:])
    except UserError as error:
        complain(f"Error: {error}")
    except BrokenPipeError:  # as in `clustrum list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except sqlite3.DatabaseError as error:
        complain(f"Error: the MLflow store cannot be read ({error}). Move it away, and `clustrum sync outputs`.")
    except OSError as error:
        complain(f"Error: {error}")
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit as stop:  # from argparse
        status = stop.code if isinstance(stop.code, int) else 1
    finally:
        ranks.release(status)
    return status


def _dispatch(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("clustrum", add_help=False, allow_abbrev=False)
    parser.add_argument("--plugin", action="append", default=[])
    options, rest = parser.parse_known_args(arguments)
    for file in options.plugin:
        registry().add_file(file)
    if rest and rest[0] not in COMMANDS and rest[0] in registry().names("command"):
        command = create("command", rest[0])
        command.add_arguments(parser := argparse.ArgumentParser(f"clustrum {command.name}", description=command.help()))
        with messages():
            return command.run(parser.parse_args(rest[1:])) or 0
    name = rest.pop(0) if rest and rest[0] in COMMANDS else "run"
    return importlib.import_module(f"clustrum.cli.commands.{name.replace('-', '_')}").main(rest) or 0
