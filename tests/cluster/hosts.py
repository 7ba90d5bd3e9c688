"""Hosts on one machine: network namespaces on a bridge, with no route out, and each with its name and its /tmp."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import wait_for

ADDRESSES = {"login": "10.78.0.1", "node1": "10.78.0.2", "node2": "10.78.0.3"}


class Hosts:
    """They share `folder`, but for `folder/local`, which is their /tmp. The nodes number their processes apart.

    `system` is a folder for daemons, whose sockets need a short path.
    """

    def __init__(self, folder):
        self.folder, self._prefix, self._anchors = folder, f"clustrum{os.getpid()}-", {}
        self.environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        self.system = Path(tempfile.mkdtemp())
        self.environment["TMPDIR"] = str(self.system / "local")

    def __enter__(self):
        self.system.chmod(0o755)
        (self.system / "local").mkdir()
        (self.folder / "local").symlink_to(self.system / "local")
        names = "".join(f"{address} {name}\n" for name, address in ADDRESSES.items())
        (self.folder / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
        try:
            for name in ADDRESSES:
                self._add(name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error):
        for name in ADDRESSES:
            for number in self.processes(name):
                with suppress(ProcessLookupError):
                    os.kill(number, signal.SIGKILL)
            subprocess.run(["ip", "netns", "delete", self._prefix + name], capture_output=True)
        shutil.rmtree(self.system, ignore_errors=True)

    def processes(self, name):
        listed = subprocess.run(["ip", "netns", "pids", self._prefix + name], capture_output=True, text=True)
        return list(map(int, listed.stdout.split()))

    def on(self, name, *command, cwd=None):
        """Return the command line that runs a command on a host."""
        own = ["-n", "-u", "-m", *([] if name == "login" else ["-p"])]
        return ["nsenter", "-t", str(self._anchors[name]), *own, "env", "-C", *map(str, [cwd or self.folder, *command])]

    def run(self, name, *command, cwd=None, check=True):
        done = subprocess.run(
            self.on(name, *command, cwd=cwd), env=self.environment, capture_output=True, text=True, timeout=240
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def start(self, name, *command):
        with (self.folder / f"{name}.log").open("a") as log:
            return subprocess.Popen(self.on(name, *command), env=self.environment, stdout=log, stderr=log)

    def _add(self, name):
        own, login = self._prefix + name, self._prefix + "login"
        steps = [f"netns add {own}", f"-n {own} link set lo up"]
        if name == "login":
            steps += [f"-n {own} link add cable type bridge"]
        else:
            steps += [f"link add cable netns {own} type veth peer name {name} netns {login}"]
            steps += [f"-n {login} link set {name} master cable up"]
        for step in [*steps, f"-n {own} addr add {ADDRESSES[name]}/24 dev cable", f"-n {own} link set cable up"]:
            subprocess.run(["ip", *step.split()], check=True)
        mounts = "mount --bind hosts /etc/hosts && mount -t tmpfs shm /dev/shm && mount -t tmpfs local local"
        # As the first process of a node, the shell collects the orphans.
        setup = f"hostname {name} && {mounts} && touch {name}.up && while :; do sleep 3600; done"
        apart = ["--uts", "--mount", "--fork", *([] if name == "login" else ["--pid", "--mount-proc"])]
        command = ["nsenter", f"--net=/run/netns/{own}", "unshare", *apart, "bash", "-c", setup]
        outer = psutil.Popen(command, cwd=self.folder)
        wait_for((self.folder / f"{name}.up").exists)
        self._anchors[name] = outer.children()[0].pid
