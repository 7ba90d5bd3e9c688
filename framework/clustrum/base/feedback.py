"""Telling the user what long work is doing."""

import logging

log = logging.getLogger("clustrum")


def progress(message: str) -> None:
    """Say what is being worked on now, such as "MCL round 3". The command line shows it when work is slow."""
    log.debug(message)


def announce(message: str) -> None:
    """Say something that the user should see at once, such as that a kernel is compiling."""
    log.info(message)
