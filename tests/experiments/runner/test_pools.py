"""When workers start, and how many."""

import importlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import loky
import psutil
import pytest
from running import assert_same_tables, run

from huechain.experiments import pools


@pytest.fixture
def threads_as_workers(monkeypatch):
    """Two cores, and workers that start at once and that a test can share events with."""

    @contextmanager
    def thread_pool(workers):
        with ThreadPoolExecutor(workers) as executor:
            yield pools.Pool(executor, lambda: 2 * workers)

    monkeypatch.setattr(pools, "usable_cores", lambda: 2)
    monkeypatch.setattr(pools, "process_pool", thread_pool)


def test_short_work_starts_no_worker_unless_workers_are_asked_for(monkeypatch):
    monkeypatch.setattr(pools, "usable_cores", lambda: 2)
    monkeypatch.setattr(pools, "_SECONDS_ALONE", 1000)
    for workers, is_here in ((None, True), (2, False)):
        with pools.choose_pool(workers) as pool:
            where = {pid for _, pid in pool.results(lambda _: os.getpid(), range(5))}
        assert (os.getpid() in where) == is_here


@pytest.mark.parametrize("cores", [2, 8])
def test_workers_join_while_a_long_first_task_lasts(cores, threads_as_workers, monkeypatch):
    monkeypatch.setattr(pools, "usable_cores", lambda: cores)
    monkeypatch.setattr(pools, "_SECONDS_ALONE", 0.02)
    another_began = threading.Event()

    def work(task):
        if task:
            another_began.set()
        assert another_began.wait(60)
        return threading.current_thread() is threading.main_thread()

    with pools.choose_pool(None) as pool:
        tasks, done_here = zip(*sorted(pool.results(work, range(40))), strict=True)
        assert tasks == tuple(range(40))
        assert done_here[:2] == (True, False)
        # On few cores this process goes on as one of the workers.
        assert list(pool.results(work, [1])) == [(1, cores == 2)]


def test_an_error_among_the_tasks_is_not_lost_in_the_second_thread(threads_as_workers, monkeypatch):
    monkeypatch.setattr(pools, "_SECONDS_ALONE", 0.02)
    asked = threading.Event()

    def tasks():
        yield 60
        asked.set()
        raise KeyError("no such task")

    with pools.choose_pool(None) as pool, pytest.raises(KeyError, match="no such task"):
        list(pool.results(asked.wait, tasks()))


def test_a_slow_import_starts_no_worker(threads_as_workers, tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_SECONDS_ALONE", 0.04)
    (tmp_path / "slow_to_import.py").write_text("import time\ntime.sleep(1)")
    monkeypatch.syspath_prepend(tmp_path)

    def work(_):
        importlib.import_module("slow_to_import")
        return threading.current_thread()

    with pools.choose_pool(None) as pool:
        assert {thread for _, thread in pool.results(work, range(3))} == {threading.main_thread()}


@pytest.mark.slow
def test_workers_that_are_still_starting_at_the_end_are_killed(tmp_path, monkeypatch):
    config = {"replicates": 30, "generations": 3}
    alone = run(config, tmp_path)
    monkeypatch.setattr(pools, "usable_cores", lambda: 2)
    monkeypatch.setattr(pools, "_SECONDS_ALONE", 0)
    assert_same_tables(run(config, tmp_path, workers=None).path, alone.path)
    assert not [
        each for each in psutil.Process().children() if "LokyProcess" in str(each.cmdline())
    ]


@pytest.mark.parametrize(("platform", "started"), [("win32", 60), ("linux", 128)])
def test_workers_are_capped_at_the_limit_of_windows(platform, started, monkeypatch):
    def executor(workers, **_):
        return SimpleNamespace(workers=workers, shutdown=lambda **_: None)

    monkeypatch.setattr(loky, "ProcessPoolExecutor", executor)
    monkeypatch.setattr(pools, "sys", SimpleNamespace(platform=platform))
    with pools.choose_pool(128) as pool:
        assert pool.executor.workers == started
