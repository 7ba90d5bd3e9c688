"""Memory quotas, in control groups laid out as Linux does, and under a real `ulimit -v`."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

import clustrum
from clustrum.base import machine
from clustrum.helpers import require_memory
from clustrum.runs import inputs

MB = 10**6
VERSION_2 = {"memory.max": 1000 * MB, "memory.current": 900 * MB, "memory.stat": f"anon 1\ninactive_file {300 * MB}"}
VERSION_1 = {
    "memory.limit_in_bytes": 1000 * MB,
    "memory.usage_in_bytes": 900 * MB,
    "memory.stat": f"inactive_file 0\ntotal_inactive_file {200 * MB}\ntotal_active_file {100 * MB}",
}
LAYOUTS = {
    "container": ("0::/", {"": VERSION_2}),
    "batch job": ("0::/slurm/job_7/step_0", {"slurm/job_7": VERSION_2, "slurm/job_7/step_0": {"memory.max": "max"}}),
    "old container": ("5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/", {"memory": VERSION_1}),
}


@pytest.fixture(params=LAYOUTS)
def quota(request, tmp_path, monkeypatch):
    """600 of 1,000 MB are in use, on a large and idle machine."""
    own, groups = LAYOUTS[request.param]
    (tmp_path / "own").write_text(own + "\n")
    for group, files in groups.items():
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (tmp_path / group / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "ALL_GROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**12, percent=1))
    machine._limited_groups.cache_clear()
    yield
    machine._limited_groups.cache_clear()


def test_a_quota_bounds_what_may_be_allocated(quota):
    require_memory(300 * MB, "This", "")
    with pytest.raises(clustrum.UserError, match=r"0\.4 GB are free within this job's memory quota"):
        require_memory(350 * MB, "This", "")


def test_older_inputs_are_dropped_when_a_quota_is_half_used(quota):
    kept = {"old": 1}
    inputs._reuse(kept, "new", lambda: 2, capacity=4)
    assert kept == {"new": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_limit_on_address_space_counts():
    program = (
        "import psutil; from clustrum.helpers import require_memory; me = psutil.Process()\n"
        "me.rlimit(psutil.RLIMIT_AS, (me.memory_info().vms + 2 * 10**8,) * 2)\n"
        "require_memory(10**8, 'Little', ''); require_memory(3 * 10**8, 'Much', '')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Much needs 0.3 GB, and 0.2 GB are free within" in done.stderr
