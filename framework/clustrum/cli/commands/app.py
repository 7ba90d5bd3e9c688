"""Review a literature in the browser: drop exports, screen them, decide on the themes, and download the draft."""

import argparse
import logging
import secrets
import socket
import webbrowser
import zlib

from clustrum.base.errors import UserError
from clustrum.base.files import from_home
from clustrum.cli.console import say

_PORTS = range(20_000, 30_000)


def main(arguments: list[str]) -> None:
    """Serve the folder until Ctrl-C."""
    parser = argparse.ArgumentParser("clustrum app", description=__doc__)
    parser.add_argument(
        "folder", metavar="FOLDER", help="where the exports, decisions and runs are kept; it may be new"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args(arguments)
    if (path := from_home(options.folder)).exists() and not path.is_dir():
        raise UserError(f"{options.folder} is a file. Give a folder, which may hold your exports or be new.")
    path.mkdir(parents=True, exist_ok=True)

    from werkzeug.serving import make_server

    from clustrum.app.folder import Folder
    from clustrum.app.server import HOST, make_app

    folder, token = Folder(path), secrets.token_hex(16)
    # A browser keeps its copy of the decisions by port, so a folder gets the same one each time, if that is free.
    try:
        listening = socket.create_server((HOST, _PORTS[zlib.crc32(bytes(folder.path)) % len(_PORTS)]))
    except OSError:
        listening = socket.create_server((HOST, 0))
    port = listening.getsockname()[1]
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(HOST, port, make_app(folder, token), threaded=True, fd=listening.fileno())
    address = f"http://{HOST}:{port}/{token}/"
    say(f"Clustrum is at {address}")
    say("Keep this window open while you work. Ctrl-C ends it, and nothing is lost.", "dim")
    if not options.no_browser:
        webbrowser.open(address)
    server.serve_forever()
