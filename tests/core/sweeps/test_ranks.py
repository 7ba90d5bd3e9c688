"""Sweeps on real MPI ranks."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import clustrum
from clustrum.base.machine import cores
from tests.support import (
    CLUSTRUM,
    JOB,
    SWEEP,
    calls,
    clusters,
    family,
    is_alive,
    kill_all,
    listening,
    started,
    statuses,
    store,
    wait_for,
)

pytestmark = pytest.mark.slow

MPICH = Path(sys.executable).with_name("mpiexec")
REAL = ("-m", "clusterer=mcl,leiden", "graph.weight=count,association", "seed=0,1", "analyses=[]", "report=false")
REAL += ("tracking=none",)
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@pytest.fixture
def expected(call, tmp_path):
    call(*REAL, "out=one")
    return clusters(tmp_path / "one")


def launch(folder, *command, **environment):
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_clusters_do_not_depend_on_the_ranks(cli, tmp_path, expected):
    assert cli(*REAL, "ranks=4", "out=several").stdout.count("Results:") == 1
    assert clusters(tmp_path / "several") == expected


def test_under_open_mpi(program, tmp_path, expected):
    command = (program("mpiexec.openmpi"), "--oversubscribe", "--mca", "btl", "self,vader", "-n", "3")
    launch(tmp_path, *command, CLUSTRUM, *REAL, "out=several", **AS_ROOT)
    assert clusters(tmp_path / "several") == expected


@pytest.fixture
def systems_mpi(program, tmp_path):
    """The environment of a user who has Open MPI in place of the bundled MPICH."""
    (tmp_path / "mpiexec").symlink_to(program("mpiexec.openmpi"))
    return {"MPI4PY_LIBMPI": "libmpi.so.40", "PATH": f"{tmp_path}{os.pathsep}{os.defpath}"} | AS_ROOT


def test_ranks_works_beside_the_systems_mpi(cli, systems_mpi, tmp_path, expected):
    assert cli(*REAL, "ranks=3", "out=several", env=systems_mpi).stdout.count("Results:") == 1
    assert clusters(tmp_path / "several") == expected


IN_SLURM = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4"}


def test_slurms_variables_alone_stop_no_command(cli, tmp_path):
    assert "runs by itself" in cli(*SWEEP, "seed=range(4)", "ranks=2", "tracking=none", env=IN_SLURM).stderr
    assert len(calls(tmp_path, "work")) == 4
    assert len(calls(tmp_path, "load")) == 2


def test_a_shell_from_srun_is_no_rank_but_can_start_ranks(tmp_path):
    shell = IN_SLURM | {"SLURM_PTY_PORT": "1", "SLURM_TASK_PID": "1", "PMI_RANK": "0", "PMI_SIZE": "4"}
    in_terminal = (sys.executable, "-c", "import os, pty, sys; sys.exit(pty.spawn(sys.argv[1:]) > 0)")
    assert "Slurm" not in launch(tmp_path, *in_terminal, CLUSTRUM, "--version", **shell)
    launch(tmp_path, *in_terminal, MPICH, "-n", "3", CLUSTRUM, *SWEEP, "seed=range(4)", "tracking=none", **shell)
    assert (len(calls(tmp_path, "work")), len(calls(tmp_path, "load"))) == (4, 2)


def test_a_task_of_srun_that_mpi_cannot_join_is_refused(tmp_path):
    task = ["sh", "-c", f"SLURM_TASK_PID=$$ exec {CLUSTRUM} --version"]
    done = subprocess.run(task, env=os.environ | IN_SLURM, capture_output=True, text=True, timeout=99)
    assert "4 ranks were started, but MPI sees 1" in done.stderr


@pytest.fixture
def two_hosts(program):
    """Two network namespaces joined by a cable, each named after its address."""
    if os.geteuid():
        pytest.skip("network namespaces need root")
    ip, prefix = program("ip"), f"clustrum{os.getpid()}-"
    hosts = ["10.77.0.1", "10.77.0.2"]
    steps = [f"netns add {prefix}{host}" for host in hosts]
    steps += [f"link add cable netns {prefix}{hosts[0]} type veth peer name cable netns {prefix}{hosts[1]}"]
    for host in hosts:
        steps += [
            f"-n {prefix}{host} {step}"
            for step in (f"addr add {host}/24 dev cable", "link set cable up", "link set lo up")
        ]
    try:
        for step in steps:
            subprocess.run([ip, *step.split()], check=True)
        yield prefix, hosts
    finally:
        for host in hosts:
            subprocess.run([ip, "netns", "delete", prefix + host], check=False)


def test_across_two_hosts(program, two_hosts, tmp_path, expected):
    prefix, hosts = two_hosts
    (shell := tmp_path / "remote-shell").write_text(
        f"#!/bin/sh\nhost=$1; shift; echo $host >> {tmp_path}/entered\n"
        f'exec ip netns exec {prefix}$host unshare --uts sh -c "hostname host${{host##*.}}; $*"\n'
    )
    shell.chmod(0o755)
    options = f"--mca plm_rsh_agent {shell} --mca btl self,tcp --bind-to none --host {hosts[0]}:1,{hosts[1]}:2 -n 3"
    command = f"{program('mpiexec.openmpi')} {options} {CLUSTRUM} {' '.join(map(repr, REAL))} out=several"
    launch(tmp_path, shell, hosts[0], command, **AS_ROOT)
    assert (tmp_path / "entered").read_text().split() == hosts
    assert clusters(tmp_path / "several") == expected


def test_under_the_users_mpiexec_each_job_runs_once_and_cores_are_shared(tmp_path):
    launch(tmp_path, MPICH, "-n", "3", CLUSTRUM, *SWEEP, "seed=range(6)", "graph.step=1,2", "tracking=none")
    work = calls(tmp_path, "work")
    assert len(work) == 12
    assert len({process for process, _ in work}) == len(calls(tmp_path, "load")) == 2
    assert {threads for _, threads in work} == {int(os.environ.get("OMP_NUM_THREADS", max(1, cores() // 2)))}


def test_a_mistake_under_mpiexec_is_reported_once(tmp_path):
    done = subprocess.run(
        [MPICH, "-n", "3", CLUSTRUM, "clusterer=x"], cwd=tmp_path, capture_output=True, text=True, timeout=99
    )
    assert done.returncode != 0
    assert done.stderr.count("Unknown clusterer") == 1


def test_the_launcher_serves_any_hydra_program(tmp_path):
    (tmp_path / "app.py").write_text(
        "import hydra\n@hydra.main(version_base='1.3')\n"
        "def main(config):\n    open('done', 'a').write(f'{config.x}\\n')\nmain()\n"
    )
    launch(tmp_path, MPICH, "-n", "3", sys.executable, "app.py", "-m", "hydra/launcher=mpi", "+x=1,2,3")
    assert sorted((tmp_path / "done").read_text().split()) == ["1", "2", "3"]


def test_an_exception_an_exit_or_a_crash_on_a_rank_fails_only_its_job(cli, tmp_path):
    printed = cli(*SWEEP, "clusterer.act=raise,fork,exit,die", "ranks=2", "out=sweep", fails=True).stderr
    assert f"0003_act_die failed. Its process on {socket.gethostname()} was ended by SIGKILL" in printed
    assert statuses(tmp_path / "sweep") == ["failed", "finished", "failed", "failed"]
    _, parents, children = store(tmp_path)
    assert sorted(run.info.status for run in parents + children) == ["FAILED"] * 4 + ["FINISHED"]


def rank_of_a_hanging_job(folder):
    return psutil.Process(calls(folder, "hang")[0][0]).parent()


def terminate_all(process, folder):
    for each in family(process):
        each.terminate()


STOPS = {
    "Ctrl-C": lambda process, folder: os.killpg(process.pid, signal.SIGINT),
    "kill -9 of the command": lambda process, folder: process.kill(),
    "SIGTERM to every process": terminate_all,
    "a killed rank": lambda process, folder: rank_of_a_hanging_job(folder).kill(),
    "kill -9 of every process": lambda process, folder: kill_all(family(process)),
}


def shared_memory(processes):
    mapped = {Path(mapping.path) for process in processes for mapping in process.memory_maps()}
    return {file for file in mapped if file.is_relative_to("/dev/shm")}


@pytest.mark.parametrize("stop", list(STOPS)[:2])
def test_ranks_open_no_port_beside_the_systems_mpi_and_end_together(systems_mpi, tmp_path, stop):
    command = (*SWEEP, "clusterer.act=hang", "seed=0,1", "ranks=2", "tracking=none")
    with started(tmp_path, CLUSTRUM, *command, env=os.environ | systems_mpi, start_new_session=True) as process:
        wait_for(lambda: len(calls(tmp_path, "hang")) == 2)
        processes = family(process)
        assert listening(processes) == set()
        STOPS[stop](process, tmp_path)
        assert process.wait(60) != 0
        wait_for(lambda: not any(map(is_alive, processes)))
    assert "Traceback" not in (tmp_path / "printed").read_text()


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.release
def test_a_stopped_sweep_ends_and_the_same_command_completes_it(call, tmp_path, stop):
    command = (*SWEEP, "clusterer.act=work,hang", "seed=0,1,2", "out=sweep")
    with started(tmp_path, CLUSTRUM, *command, "ranks=2", start_new_session=True) as process:
        wait_for(lambda: len(calls(tmp_path, "hang")) == 2 and list(tmp_path.glob("mlruns/*/*/artifacts/run.json")))
        processes = family(process)
        assert listening(processes) <= {"127.0.0.1", "::1"}
        assert (files := shared_memory(processes))
        STOPS[stop](process, tmp_path)
        assert process.wait(60) != 0
        wait_for(lambda: not any(map(is_alive, processes)))
    assert "Traceback" not in (tmp_path / "printed").read_text()
    assert [file for file in files if file.exists()] == []
    assert statuses(tmp_path / "sweep") == ["finished"] * 3
    if stop in ("Ctrl-C", "SIGTERM to every process"):
        assert (tmp_path / "sweep" / "summary.csv").read_text().count("finished") == 3
        assert [run.info.status for run in store(tmp_path)[1]] == ["KILLED"]

    (tmp_path / "mended").touch()
    call(*command)
    assert statuses(tmp_path / "sweep") == ["finished"] * 6
    assert len(calls(tmp_path, "work")) == 3
    _, parents, children = store(tmp_path)
    assert [run.info.status for run in parents + children] == ["FINISHED"] * 7
    assert len({(run.data.params["clusterer.act"], run.data.params["seed"]) for run in children}) == 6


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "silent"])
def test_a_lost_rank_fails_its_job_and_the_other_finishes_the_rest(systems_mpi, tmp_path, how):
    (tmp_path / "impatient.py").write_text(
        "import clustrum.sweeps.mpi.pool as pool\npool.SILENT_TOO_LONG = 5\n"
        "from clustrum import hookimpl\n@hookimpl\ndef clustrum_studies():\n"
        "    from clustrum.sweeps.grid import Grid\n    return [Grid]\n"
    )
    command = (
        *SWEEP,
        "--plugin=impatient.py",
        "clusterer.act=hang,work,other",
        "ranks=2",
        "tracking=none",
        "out=sweep",
    )
    with started(tmp_path, CLUSTRUM, *command, env=os.environ | systems_mpi) as process:
        wait_for(lambda: calls(tmp_path, "hang"))
        processes = family(process)
        rank_of_a_hanging_job(tmp_path).send_signal(how)
        assert process.wait(60) == 1
        wait_for(lambda: not any(map(is_alive, processes)))
    assert statuses(tmp_path / "sweep") == ["failed", "finished", "finished"]
    lost = clustrum.load(tmp_path / "sweep" / "0000_act_hang").record
    assert lost.error.startswith(f"Its rank, number {lost.place['rank']} on {socket.gethostname()}, died")


@pytest.mark.parametrize(
    ("words", "tasks", "nodes", "notice"),
    [
        (SWEEP, "8", "1", "One run uses one process, so the 7 other tasks will idle"),
        (JOB, "8", "1", "One run uses one process"),
        ((*SWEEP, "seed=0,1"), "8", "2", "Slurm gave this job 8 tasks, and this command uses 1"),
        ((*SWEEP, "seed=0,1"), "", "2", "Slurm gave this job 2 tasks"),
        ((*SWEEP, "seed=0,1", "ranks=2"), "2", "2", "Slurm gave this job 2 nodes, and ranks=N uses one"),
        ((*SWEEP, "seed=0,1"), "1", "1", None),
    ],
)
def test_tasks_that_will_idle_are_pointed_out(call, cli, monkeypatch, words, tasks, nodes, notice):
    monkeypatch.setenv("SLURM_NTASKS", tasks)
    monkeypatch.setenv("SLURM_JOB_NUM_NODES", nodes)
    printed = cli(*words, "tracking=none").stderr if "ranks=2" in words else call(*words, "tracking=none")
    assert notice in printed if notice else "task" not in printed
