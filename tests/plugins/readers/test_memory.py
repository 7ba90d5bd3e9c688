import subprocess
import sys

import pytest

LIMITED = """
import sys, psutil, polars, clustrum
loader = clustrum.create("dataset", sys.argv[1], files=[sys.argv[2]])
me = psutil.Process()
me.rlimit(psutil.RLIMIT_AS, (me.memory_info().vms + 4 * 10**8,) * 2)
try:
    loader.load()
except clustrum.UserError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(("kind", "header"), [("records", "id,keywords"), ("edges", "source,target")])
def test_a_file_that_would_not_fit_is_refused_before_polars_runs_out(tmp_path, kind, header):
    (file := tmp_path / "large.csv").write_text(f"{header}\n" + "a,b\n" * 10**7)
    done = subprocess.run([sys.executable, "-c", LIMITED, kind, file], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"Reading {file} needs")
