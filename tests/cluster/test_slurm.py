"""The manual's scripts on real Slurm with two nodes, tracked by a real server on PostgreSQL."""

import os
import re
import signal
from pathlib import Path

import psutil
import pytest

import clustrum
from tests.cluster.hosts import Hosts
from tests.cluster.servers import Servers
from tests.cluster.slurm import Slurm
from tests.stand_ins import write_stand_ins
from tests.support import JOB, calls, clusters, statuses, store, wait_for
from tests.test_docs import ROOT, blocks

pytestmark = pytest.mark.slow

MANUAL = ROOT / "docs" / "cluster.md"
FEW_TASKS = "--ntasks-per-node=2"  # the machine has fewer cores than the script asks for


@pytest.fixture
def cluster(program, tmp_path):
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Slurm's nodes are network namespaces, which need root")
    for name in ("slurmctld", "slurmd", "sbatch", "munged", "mpiexec.openmpi", "ip"):
        program(name)
    postgresql = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or Path(program("initdb"))
    write_stand_ins(tmp_path)
    for name, script in zip(("sweep.sh", "array.sh"), blocks(MANUAL, "sh"), strict=True):
        (tmp_path / name).write_text(script)
    with Hosts(tmp_path) as hosts:
        servers = Servers(hosts, postgresql.parent)
        hosts.environment["MLFLOW_TRACKING_URI"] = servers.uri
        slurm = Slurm(hosts)
        servers.wait()
        yield Cluster(tmp_path, hosts, slurm, servers)


class Cluster:
    def __init__(self, folder, hosts, slurm, servers):
        self.folder, self.hosts, self.slurm, self.servers = folder, hosts, slurm, servers

    def type(self, command):
        """Run a line of the manual, and return the log of the job that it submits."""
        printed = self.slurm("bash", "-ec", command.replace("sbatch sweep.sh", f"sbatch {FEW_TASKS} sweep.sh"))
        return self.slurm.wait(printed.split()[-1]) if printed.startswith("Submitted") else printed

    def logged(self, out):
        """Return the run of the sweep in a folder, and its jobs."""
        _, parents, runs = store(self.servers.database)
        [parent] = [run for run in parents if run.data.tags["clustrum.id"] == clustrum.load_sweep(out).record.id]
        return parent, [run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id]

    def has_each_job_once(self, out, jobs):
        parent, children = self.logged(self.folder / out)
        assert statuses(self.folder / out) == ["finished"] * jobs
        assert [run.info.status for run in (parent, *children)] == ["FINISHED"] * (jobs + 1)
        on_disk = sorted(path.name for path in (self.folder / out).glob("[0-9]*"))
        assert sorted(run.data.tags["clustrum.folder"] for run in children) == on_disk
        return children

    def wait_for_hanging(self, jobs):
        wait_for(lambda: len(calls(self.folder, "hang")) >= jobs)

    def kill_rank(self, rank):
        for process in map(psutil.Process, self.hosts.processes("node2")):
            if process.name() == "clustrum" and process.environ().get("SLURM_PROCID") == str(rank):
                return process.send_signal(signal.SIGKILL)
        raise AssertionError("no such rank")


@pytest.mark.release
def test_the_manuals_scripts_and_what_a_cluster_does_to_them(cluster, call, downloads):
    """One test, since the cluster takes long to start."""
    several_nodes, array, launched = blocks(MANUAL, "console")
    call(
        "-m", "savedrecs.txt", "clusterer=louvain,leiden", "seed=range(4)", "tracking=none", "report=false", "out=here"
    )
    expected = clusters(cluster.folder / "here")

    assert "Results: big" in cluster.type(several_nodes)
    assert clusters(cluster.folder / "big") == expected
    tags = [run.data.tags for run in cluster.has_each_job_once("big", 8)]
    places = {(each["clustrum.host"], each["clustrum.rank"], each["clustrum.slurm_job"]) for each in tags}
    assert places == {("node1", "1", "1"), ("node2", "2", "1"), ("node2", "3", "1")}

    (cluster.folder / "datasets.txt").write_text("savedrecs.txt\nfootball.gml\n")
    cluster.type(array)
    for element in (1, 2):
        for run in cluster.has_each_job_once(f"array/{element}", 2):
            assert (run.data.tags["array"], run.data.tags["clustrum.slurm_job"]) == ("methods", f"2_{element}")

    cluster.type(launched)
    assert clusters(cluster.folder / "launched") == expected
    assert len({run.data.tags["clustrum.slurm_job"] for run in cluster.has_each_job_once("launched", 8)}) == 2

    files_that_a_node_lacks_are_refused(cluster)
    a_sweep_outlives_all_that_is_unplanned(cluster)
    a_database_keeps_each_users_files_in_their_own_folder(cluster)


def files_that_a_node_lacks_are_refused(cluster):
    cluster.hosts.run("node1", "cp", "football.gml", "local")
    srun = ("srun", "-N2", "--mpi=pmix", "clustrum", "-m", "seed=0,1", "tracking=none")
    for words, lacking in (("local/football.gml", "local/football.gml"), ("football.gml out=local/x", "the folder")):
        done = cluster.hosts.run("login", *srun, *words.split(), check=False)
        assert done.returncode == 1
        assert f"The ranks on node2 do not see {lacking}" in done.stderr


def a_sweep_outlives_all_that_is_unplanned(cluster):
    """Three ranks each finish a job, lose one to a crash, and hang in a third."""
    slurm, folder, out = cluster.slurm, cluster.folder, cluster.folder / "hard"
    sweep = (FEW_TASKS, "sweep.sh", *JOB, "clusterer.act=work,die,hang", "seed=0,1,2", "out=hard")

    job = slurm.submit(*sweep)
    cluster.wait_for_hanging(3)
    cluster.hosts.run("node2", "clustrum", *JOB)
    assert cluster.logged(out)[0].info.status == "RUNNING", "a command on another host must leave it alone"
    slurm("scancel", job)
    assert len(re.findall(r"act_die_seed_. failed. Its process on node[12] was ended by SIGKILL", slurm.wait(job))) == 3
    assert (out / "summary.csv").read_text().count("\n") == 1 + 6
    parent, children = cluster.logged(out)
    assert sorted(run.info.status for run in (parent, *children)) == ["FAILED"] * 3 + ["FINISHED"] * 3 + ["KILLED"]

    job = slurm.submit(*sweep)
    cluster.wait_for_hanging(6)
    slurm("scontrol", "requeue", job)
    wait_for(lambda: slurm("squeue", "-hj", job, "-o", "%T").strip() == "PENDING", pause=0.5)
    assert cluster.logged(out)[0].info.status == "KILLED"
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")  # else Slurm waits for two minutes
    cluster.wait_for_hanging(9)

    cluster.kill_rank(3)
    cluster.wait_for_hanging(12)

    cluster.servers.kill()
    (folder / "mended").touch()
    log = folder / f"slurm-{job}.out"
    wait_for(lambda: "MLflow does not answer" in log.read_text())
    cluster.servers.start()
    assert re.search(r"(?s)died while \d+_act_hang_seed_. ran on node2.*answers again.*Results: hard", slurm.wait(job))
    assert len(cluster.logged(out)[1]) == 9, "no job is lost, though three have failed"

    job = slurm.submit(*sweep)
    assert "6 of 9 jobs are done already" in slurm.wait(job)
    assert "JobState=COMPLETED" in slurm("scontrol", "show", "job", job)
    cluster.has_each_job_once("hard", 9)
    assert len(calls(folder, "work")) == 3 + 1, "no finished job is run again"


def a_database_keeps_each_users_files_in_their_own_folder(cluster):
    direct = (f"tracking.uri={cluster.servers.database}", "tracking.experiment=direct")
    for user in ("first", "second"):
        (cluster.folder / user).mkdir()
        printed = cluster.hosts.run("login", "clustrum", *JOB, *direct, cwd=cluster.folder / user).stdout
    assert [len(list((cluster.folder / user).glob("mlruns/*/*/*/run.json"))) for user in ("first", "second")] == [1, 1]
    assert clustrum.load(printed.split()[-1], tracking=cluster.servers.database).record.working_folder.endswith(user)
