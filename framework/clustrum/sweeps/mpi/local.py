"""Starting ranks on this machine (`ranks=N`), tied to the command that started them.

Only the bundled MPICH has an mpiexec that opens no network port: no setting holds Open MPI's to loopback. So without
that MPICH, the ranks are joined by pipes.

That mpiexec garbles output and can exit with 0 after a rank was killed. So each rank connects to its starter by a
private Unix socket. Through it come the starter's own output streams and signals, rank 0 returns its exit status,
and a rank learns that the starter has died.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from clustrum.base.errors import UserError
from clustrum.plugin.registry import registry
from clustrum.sweeps.mpi import pipes

INSTALL = "Install Clustrum with its `mpi` extra, or load your cluster's MPI."
_STARTER = "CLUSTRUM_STARTER"
_OUTPUT_STREAMS = (1, 2)
# Ranks on one machine talk through shared memory, not the network.
_SHARED_MEMORY_ONLY = {"UCX_TLS": "self,sm", "FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}
_OTHER_LAUNCHERS = ("PMI_", "PMIX_", "SLURM_PROCID")  # in a shell that srun started, these would claim the ranks


def start(workers: int, arguments: Sequence[str]) -> int:
    """Run the command again on this many computing ranks and one that hands out jobs. Return its exit status."""
    if sys.platform == "win32":
        raise UserError("On Windows, start the ranks yourself: mpiexec -n N clustrum ...")
    command = [sys.executable, "-P", "-m", "clustrum", *registry().as_arguments(), *arguments]
    links: list[socket.socket] = []
    with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := str(Path(private) / "link"))
        listener.listen(workers + 1)
        threading.Thread(target=_welcome, args=(listener, links), daemon=True).start()
        processes = _spawn(command, workers + 1, address)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda number, _: _interrupt(links, number))
        while len(links) <= workers and all(process.poll() is None for process in processes):
            time.sleep(0.02)
    if len(processes) > 1 and len(links) > workers:
        processes[0].wait()
        _end(processes, patience=2)  # a rank deep in a library does not notice that rank 0 has gone
    status = b"".join(map(_read_to_end, links if len(links) > workers else ()))
    _end(processes, patience=0)  # mpiexec may spin on after its ranks
    if status:
        return status[0]
    raise UserError(
        "The ranks ended early: one was killed, perhaps for lack of memory, or MPI could not start.\n"
        "What has finished is kept: to go on, repeat the command with out= set to the sweep's folder."
    )


def _spawn(command: list[str], size: int, address: str) -> list[subprocess.Popen]:
    """Return the ranks' processes, or that of their mpiexec."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OTHER_LAUNCHERS)}
    environment = inherited | {_STARTER: address}
    # In a session of their own, so that Ctrl-C reaches them only through this process.
    apart: dict[str, Any] = {"stdin": subprocess.DEVNULL, "start_new_session": True}
    if (mpiexec := bundled_mpiexec()) and "MPI4PY_LIBMPI" not in os.environ:
        return [subprocess.Popen([mpiexec, "-n", str(size), *command], env=environment | _SHARED_MEMORY_ONLY, **apart)]
    return pipes.spawn(command, size, environment, **apart)


def bundled_mpiexec() -> str | None:
    """Return the mpiexec of the `mpi` extra, if that is installed."""
    return shutil.which("mpiexec.gforker", path=sysconfig.get_path("scripts"))


def _end(processes: list[subprocess.Popen], patience: float) -> None:
    deadline = time.monotonic() + patience
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        process.kill()
        process.wait()


def _welcome(listener: socket.socket, links: list[socket.socket]) -> None:
    with suppress(OSError):  # the listener is closed when the ranks have ended
        while True:
            links.append(link := listener.accept()[0])
            socket.send_fds(link, [b"."], _OUTPUT_STREAMS)


def _read_to_end(link: socket.socket) -> bytes:
    said = b""
    with suppress(OSError):
        while more := link.recv(1):
            said += more
    return said


def _interrupt(links: list[socket.socket], number: int) -> None:
    if not links:
        os._exit(128 + signal.SIGINT)  # the ranks will find no starter, and end
    for link in links:
        with suppress(OSError):
            link.send(bytes([number]))


def is_started() -> bool:
    """Say whether `start` made this rank."""
    return _STARTER in os.environ


@cache
def join_starter() -> socket.socket | None:
    """As a rank, connect to the starter if there is one."""
    if not is_started():
        return None
    link = socket.socket(socket.AF_UNIX)
    if link.connect_ex(os.environ[_STARTER]):
        os._exit(1)
    for given, stream in zip(socket.recv_fds(link, 1, len(_OUTPUT_STREAMS))[1], _OUTPUT_STREAMS, strict=True):
        os.dup2(given, stream)
        os.close(given)
    threading.Thread(target=_obey, args=(link,), daemon=True).start()
    return link


def _obey(link: socket.socket) -> None:
    with suppress(OSError):
        while number := link.recv(1):
            os.kill(os.getpid(), number[0])
    os._exit(1)


def report_status(status: int) -> None:
    """As rank 0, tell the starter how the command ended."""
    if link := join_starter():
        link.send(bytes([status]))
