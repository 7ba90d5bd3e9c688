"""Work in forked copies is all done, says what it would have said here, and leaves no process behind."""

import os
import signal
import time
import warnings

import psutil
import pytest

from clustrum.base.background import Background
from clustrum.base.feedback import log


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


@pytest.mark.parametrize(("threads", "is_here"), [("1", True), ("2", False)])
def test_all_work_is_done_and_elsewhere_only_with_a_spare_core(tmp_path, monkeypatch, threads, is_here):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    with Background() as background:
        background.share([lambda name=name: (tmp_path / str(name)).write_text(str(os.getpid())) for name in range(20)])
    assert [file.read_text() == str(os.getpid()) for file in tmp_path.iterdir()] == [is_here] * 20


def test_its_warnings_are_repeated_once(caplog):
    def work():
        warnings.warn("no such font", stacklevel=1)
        log.warning("a label was cut")

    with pytest.warns(UserWarning, match="no such font") as caught, Background() as background:
        background.start(work)
    assert (len(caught), caplog.messages) == (1, ["a label was cut"])


def test_its_error_is_raised_here():
    with pytest.raises(ZeroDivisionError), Background() as background:
        background.start(lambda: 1 / 0)


def test_work_whose_copy_died_is_done_here(tmp_path):
    here = os.getpid()
    with Background() as background:
        background.start(lambda: (tmp_path / "done").touch() if os.getpid() == here else os._exit(9))
    assert (tmp_path / "done").exists()


def test_an_interruption_ends_the_copies():
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt), Background() as background:
        background.start(lambda: time.sleep(600))
        assert not background.is_done()
        raise KeyboardInterrupt
    assert set(psutil.Process().children()) <= before


def test_work_whose_copy_is_stuck_is_done_here(tmp_path, monkeypatch):
    monkeypatch.setattr("clustrum.base.background.STUCK_AFTER", 0.1)
    here = os.getpid()
    with Background() as background:
        background.start(lambda: (tmp_path / "done").touch() if os.getpid() == here else time.sleep(600))
    assert (tmp_path / "done").exists()


def test_it_works_where_the_launcher_ignores_ended_children(tmp_path):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with Background() as background:
            background.start((tmp_path / "done").touch)
    finally:
        signal.signal(signal.SIGCHLD, before)
    assert (tmp_path / "done").exists()
