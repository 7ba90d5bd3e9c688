"""PostgreSQL and an MLflow server on the login host."""

import os
import shutil
import sys

import psutil

from tests.cluster.hosts import ADDRESSES
from tests.support import family, kill_all, wait_for

PORT = 5000
HEALTH = f"import urllib.request as u; u.urlopen('http://login:{PORT}/health', timeout=5)"


class Servers:
    """`database` is a URI of the server's store that works on any host and outside them, through a Unix socket."""

    def __init__(self, hosts, programs):
        self._hosts, self._programs, self._home = hosts, programs, hosts.system / "postgresql"
        self.database = f"postgresql+psycopg://postgres@/postgres?host={self._home}"
        self.uri = f"http://login:{PORT}"
        self._start_database()
        self.start()

    def _start_database(self):
        self._home.mkdir()
        shutil.chown(self._home, "nobody")  # PostgreSQL refuses root
        as_nobody, data = ("setpriv", "--reuid=nobody", "env", "-C", self._home), self._home / "data"
        self._hosts.run("login", *as_nobody, self._programs / "initdb", "-N", "-A", "trust", "-U", "postgres", data)
        options = ("-D", data, "-k", self._home, "-F", "-c", "listen_addresses=")
        self._hosts.start("login", *as_nobody, self._programs / "postgres", *options)
        wait_for(lambda: os.spawnl(os.P_WAIT, ready := self._programs / "pg_isready", ready, "-qh", self._home) == 0)

    def start(self):
        """Start MLflow, which will answer in some seconds."""
        store = ("--backend-store-uri", self.database, "--artifacts-destination", self._hosts.folder / "artifacts")
        place = ("--host", ADDRESSES["login"], "--port", PORT, "--allowed-hosts", f"login:{PORT}", "--workers", 1)
        mlflow = ("env", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false", sys.executable, "-m", "mlflow", "server")
        self._server = psutil.Process(self._hosts.start("login", *mlflow, *store, *place).pid)

    def wait(self):
        wait_for(lambda: not self._hosts.run("login", sys.executable, "-c", HEALTH, check=False).returncode, pause=0.5)

    def kill(self):
        kill_all(family(self._server))
