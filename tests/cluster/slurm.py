"""Real Slurm on those hosts: the controller on the login host, and two nodes."""

import os
import sys
from pathlib import Path

from tests.support import wait_for

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket={folder}/munge
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
MailProg=/bin/true
KillWait=10
TmpFS={local}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
NodeName=node[1-2] CPUs=32
PartitionName=all Nodes=ALL Default=YES
"""
# As root, and with more ranks than cores. The tests' environment also has the bundled MPICH, as a user's may.
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMP_NUM_THREADS": "1"}
OPEN_MPI |= {"OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_mpi_yield_when_idle": "1"}


class Slurm:
    def __init__(self, hosts):
        self.hosts, folder = hosts, hosts.system / "slurm"
        folder.mkdir()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, local=hosts.system / "local"))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # detection fails in a namespace
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        hosts.environment |= OPEN_MPI | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": path}
        files = [f"--{kind}-file={folder / kind}" for kind in ("key", "pid", "seed")]
        hosts.start("login", "munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        wait_for((folder / "munge").exists)
        hosts.start("login", "slurmctld", "-D", "-c")
        for node in ("node1", "node2"):
            hosts.start(node, "slurmd", "-D", "-N", node)
        wait_for(lambda: hosts.run("login", "sinfo", "-ho", "%D %t", check=False).stdout.split() == ["2", "idle"])

    def __call__(self, *command, **options):
        return self.hosts.run("login", *command, **options).stdout

    def submit(self, *command):
        return self("sbatch", "--parsable", *command).strip()

    def wait(self, job):
        """Return a job's log once it has left the queue."""
        wait_for(lambda: not self("squeue", "-hj", job), seconds=180, pause=0.5)
        return "".join(log.read_text() for log in self.hosts.folder.glob(f"slurm-{job}[._]*out"))
