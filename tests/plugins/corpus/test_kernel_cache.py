"""The cache of kernels loads quickly, and a damaged one costs one more compilation and nothing else."""

import subprocess
import sys

import pytest

from clustrum_plugins.numerics.kernels.jit import kernel


def doubled(number):
    return 2 * number


def zeroed_inside(content):
    third = len(content) // 3
    return content[:third] + bytes(third) + content[2 * third :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda content: content[: len(content) // 2], lambda _: b"", lambda _: b"garbage" * 99, zeroed_inside],
    ids=["cut", "empty", "garbage", "zeroed inside"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def is_from_cache():
        compiled = kernel()(doubled)
        assert compiled(21) == 42
        return bool(compiled.stats.cache_hits)

    assert not is_from_cache()
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert not is_from_cache()
    assert is_from_cache()


def test_a_process_runs_cached_kernels_without_loading_the_compiler():
    script = "import sys, clustrum; clustrum.run(dataset='planted'); print('numba.np.linalg' in sys.modules)"
    for _ in range(2):  # the first may have to compile
        printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split()[-1] == "False"
