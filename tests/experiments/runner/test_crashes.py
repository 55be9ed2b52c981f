"""Real processes, really killed."""

import contextlib
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
import tomli_w
from running import HUECHAIN, assert_same_tables, command, every_feature, run

from huechain.experiments import InputError, InputWarning, RunError, load_results, pools

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

REPLICATES = 12
RUNS = 24 * REPLICATES


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """A config file, and the folder of an unbroken run of it."""
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "need.csv").write_text("from,to,weight\n0,9,1\n10,19,2\n")
    config = every_feature() | {"replicates": REPLICATES, "space": {"hues": 20, "need": "need.csv"}}
    (folder / "config.toml").write_text(tomli_w.dumps(config))
    return folder / "config.toml", run(folder / "config.toml", folder).path


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def stored(folder):
    uri = f"file:{folder / 'journal.sqlite'}?mode=ro"
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(uri, uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM runs").fetchone()[0]
    return 0


def start(config, out, *options):
    arguments = ["run", config, "--out", out, "--no-figures", *options]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*HUECHAIN, *arguments], start_new_session=True, **pipes)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_a_run_stopped_at_several_points_resumes_to_the_same_tables(experiment, tmp_path):
    config, unbroken = experiment
    out = tmp_path / "out"
    for reached, stop in [
        (lambda: (out / "provenance.json").exists(), lambda pid: os.kill(pid, signal.SIGKILL)),
        (lambda: stored(out) > 5, lambda pid: os.kill(pid, signal.SIGKILL)),
        (lambda: stored(out) > RUNS / 3, lambda pid: os.killpg(pid, signal.SIGINT)),
        (lambda: any(out.glob("*.parquet.new")), lambda pid: os.kill(pid, signal.SIGKILL)),
    ]:
        process = start(config, out, "--workers=2")
        wait_for(reached)
        workers = psutil.Process(process.pid).children(recursive=True)
        stop(process.pid)
        errors = process.communicate(timeout=60)[1]
        assert process.returncode != 0
        assert "Traceback" not in errors
        wait_for(lambda workers=workers: all(map(is_gone, workers)), seconds=30)
        if 0 < stored(out) < RUNS:
            with pytest.warns(InputWarning, match=f"of its {RUNS} runs"):
                partial = load_results(out)
            whole = load_results(unbroken).read("generations", runs=partial.runs["run"])
            assert partial.generations["agreement"].equals(whole["agreement"])
    run(config, tmp_path, out="out")
    assert_same_tables(out, unbroken)
    assert not [path for path in out.iterdir() if "journal" in path.name or "partial" in path.name]


@pytest.mark.slow
def test_a_failed_write_is_reported_and_then_resumed(experiment, tmp_path):
    import resource

    config, unbroken = experiment
    arguments = ["run", config, "--out", tmp_path / "out", "--no-figures", "--workers=1"]
    full = command(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)
    )
    assert full.returncode == 1
    assert "writing failed" in full.stderr
    assert "disk is full" not in full.stderr
    assert 0 < stored(tmp_path / "out") < RUNS
    assert_same_tables(run(config, tmp_path, out="out").path, unbroken)


def test_a_run_that_raises_is_reported_and_the_rest_finish(tmp_path, command_here):
    (tmp_path / "touchy.py").write_text(
        "from huechain.learners import Learner\n"
        "class Touchy(Learner):\n"
        "    def curve(self, colours):\n"
        "        assert len(colours) < 50, 'too much to bear'\n"
        "        return self.space.distances[colours[0]] < 9\n"
    )
    config = tmp_path / "config.toml"
    config.write_text(
        'replicates = 2\nlearner.kind = "touchy:Touchy"\nsweep.transmission.bottleneck = [900, 9]'
    )
    done = command_here("run", config, "--out", tmp_path / "out", "--workers=1")
    assert done.returncode == 1
    assert done.stderr.count("transmission.bottleneck = 900, replicate") == 2
    assert "too much to bear" in done.stderr
    assert ", seed " in done.stderr
    assert "Traceback" in (tmp_path / "out/failures.txt").read_text()
    with pytest.raises(RunError, match="2 of 4 runs failed"):
        run(config, tmp_path, out="out")
    with pytest.warns(InputWarning, match="only 2 of its 4 runs"):
        assert load_results(tmp_path / "out").runs["transmission_bottleneck"].tolist() == [9, 9]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.mark.slow
def test_a_cluster_that_loses_its_workers_says_so_and_gives_the_local_tables(experiment, tmp_path):
    from distributed import Client

    config, unbroken = experiment
    address, dask = free_address(), [sys.executable, "-m", "dask"]
    quiet = ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    options = {"cwd": tmp_path, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    worker = [*dask, "worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny", *quiet]
    cluster = [subprocess.Popen([*dask, "scheduler", f"--host={address}", *quiet], **options)]
    cluster += [subprocess.Popen(worker, **options) for _ in range(2)]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        process = start(config, tmp_path / "out", "--scheduler", address)
        cluster.append(process)
        wait_for(lambda: stored(tmp_path / "out") > 20)
        cluster[1].kill()
        assert stored(tmp_path / "out") < RUNS
        wait_for(lambda: stored(tmp_path / "out") > 60)
        cluster[2].kill()
        assert any("The cluster has no worker" in line for line in process.stderr)
        cluster.append(subprocess.Popen(worker, **options))
        errors = process.communicate(timeout=240)[1]
        assert process.returncode == 0, errors
        assert_same_tables(tmp_path / "out", unbroken)

        (tmp_path / "config").mkdir()
        (tmp_path / "config/mine.py").write_text(
            "from huechain.learners.rivals.word_learning import Hebb\nclass Mine(Hebb): ...\n"
        )
        (tmp_path / "config/c.toml").write_text('replicates = 2\nlearner.kind = "mine:Mine"')
        remote = run(
            tmp_path / "config/c.toml", tmp_path, "generations=2", workers=None, scheduler=address
        )
        local = run({"replicates": 2, "generations": 2}, tmp_path, "learner.kind=hebb")
        assert_same_tables(remote.path, local.path)
    finally:
        for process in cluster:
            process.kill()
            process.wait()


def test_a_scheduler_that_is_not_there_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            run("chain", tmp_path, workers=None, scheduler=address)
    assert not any(tmp_path.iterdir())
