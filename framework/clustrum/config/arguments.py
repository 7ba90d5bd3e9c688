"""Telling a command's files, overrides and flags apart."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import NoReturn

from clustrum.base.errors import UserError

_OVERRIDE = re.compile(r"\+{0,2}[A-Za-z_][\w./@-]*=|~[A-Za-z_][\w.]*$")
_INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. Settings are written KEY=VALUE; see clustrum --help.")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Return the flags, with the other words as `files` and `overrides`. The flags are Hydra's."""
    parser = _Parser("clustrum", add_help=False, allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"])
    parser.add_argument("-p", "--package")
    parser.add_argument("--resolve", action="store_true")  # --cfg always does
    parser.add_argument("-i", "--info", nargs="?", const="all", choices=_INFO)
    parser.add_argument("-cd", "--config-dir")
    parser.add_argument("-cn", "--config-name", default="config")
    parser.add_argument("-sc", "--shell-completion", action="store_true")
    options = parser.parse_intermixed_args(arguments)
    options.overrides = [word for word in options.words if _OVERRIDE.match(word) and not os.path.lexists(word)]
    options.files = [word for word in options.words if word not in options.overrides]
    return options
