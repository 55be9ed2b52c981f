"""A search gives one answer, however it is shared out or broken off."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import time
import warnings
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from running import HUECHAIN, command

from huechain.experiments import InputError, InputWarning, RunError, run_experiment, sensitivity
from huechain.experiments.store.folder import FORMAT_VERSION

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")

DATA = Path(__file__).parents[2] / "data"


class Counting(Executor):
    """Counts the runs that it does, and is lost once they pass a limit."""

    def __init__(self, limit=10**9):
        self.runs, self._limit = 0, limit

    def submit(self, perform, runs):
        if self.runs >= self._limit:
            raise ConnectionError("gone")
        self.runs += len(runs)
        future = Future()
        future.set_result(perform(runs))
        return future


def assert_alike(first, second):
    pd.testing.assert_frame_equal(first.trials, second.trials, check_exact=True)
    assert (first.path / "best.toml").read_text() == (second.path / "best.toml").read_text()


def test_a_broken_or_extended_search_does_only_the_rest(fit, config):
    whole, rest, nothing = Counting(), Counting(), Counting()
    unbroken = fit(config, "fit.trials=25", executor=whole, workers=7)
    with pytest.raises(RunError, match="same command takes up the rest"):
        fit(config, "fit.trials=13", out="broken", executor=Counting(limit=48))
    assert_alike(fit(config, "fit.trials=25", out="broken", executor=rest), unbroken)
    assert rest.runs <= whole.runs - 40
    assert_alike(fit(config, "fit.trials=25", out="broken", executor=nothing), unbroken)
    assert nothing.runs == config["replicates"], "only the best is run again, for its systems"


@pytest.mark.parametrize(
    "change", ["generations=3", "seed=1", "fit.by=[complexity]", "ranges.noise.colour.high=0.5"]
)
def test_another_search_is_not_mixed_into_a_folder(fit, config, change):
    fit(config, "fit.trials=1", out="one")
    with pytest.raises(InputError, match=f"another search:\n  {change.partition('=')[0]}"):
        fit(config, change, out="one")


def analyse(folder, **options):
    config = DATA / "originals/search.toml"
    quietly = {"workers": 1, "figures": False, "progress": False}
    return sensitivity(config, folder, samples=8, **quietly | options)


@pytest.mark.parametrize("flips", [12, pytest.param(80, marks=pytest.mark.slow)])
def test_a_flipped_bit_in_the_journal_alters_no_trial(flips, tmp_path):
    whole, out = analyse(tmp_path / "whole"), tmp_path / "out"
    content = np.frombuffer((whole.path / "trials.sqlite").read_bytes(), np.uint8)
    # Half of the flips are in the scores themselves, and half in any byte that is in use.
    scores = [content.tobytes().find(each.tobytes()) for each in whole.trials["complexity"].values]
    assert min(scores) > 0
    places, rng, noticed = [np.add(scores, 6), np.flatnonzero(content)], np.random.default_rng(0), 0
    for flip in range(flips):
        shutil.rmtree(out, ignore_errors=True)
        damaged = content.copy()
        damaged[rng.choice(places[flip % 2])] ^= 1 << int(rng.integers(8))
        (shutil.copytree(whole.path, out) / "trials.sqlite").write_bytes(damaged)
        with warnings.catch_warnings(record=True, action="always") as said:
            pd.testing.assert_frame_equal(analyse(out).trials, whole.trials, check_exact=True)
        noticed += any("set aside" in str(each.message) for each in said)
    assert noticed >= flips / 2


def test_only_the_damaged_trial_is_done_again(tmp_path):
    whole, again = analyse(tmp_path), Counting()
    with contextlib.closing(sqlite3.connect(tmp_path / "trials.sqlite")) as journal, journal:
        journal.execute("UPDATE pieces SET rows = x'00' WHERE rowid = 5")
    with pytest.warns(InputWarning, match=r"set aside.*31 sound trials"):
        assert analyse(tmp_path, executor=again).trials.equals(whole.trials)
    assert again.runs == 2


def test_a_corrected_input_brings_no_stale_trial_back(fit, config, tmp_path):
    start = tmp_path / "start.csv"
    start.write_text("from,to,term\n0,9,a\n10,19,b\n")
    fit(config, f"start.system={start}", "fit.trials=1", out="one")
    start.write_text("from,to,term\n0,5,a\n6,19,b\n")
    with pytest.raises(InputError, match=r"another search:\n  the content of .*start.csv"):
        fit(config, f"start.system={start}", "fit.trials=1", out="one")


def test_a_start_word_that_is_corrected_and_imported_again_brings_no_stale_trial_back(
    fit, chains, imported
):
    config = {
        "replicates": 1,
        "space.hues": 20,
        "ranges": {"noise.word": {"low": 0.1, "high": 0.5}},
    }
    aim = {"by": "likelihood", "trials": 2, "finalists": 1, "repeats": 2}
    lab = imported(chains, out="lab").path
    config["fit"] = aim | {"target": str(lab)}
    before = fit(config, out="one")
    start = chains[(chains["generation"] == 0) & (chains["chain"] == chains["chain"].iloc[0])]
    other_word = next(word for word in start["term"] if word != start["term"].iloc[0])
    corrected = chains.copy()
    corrected.loc[start.index[0], "term"] = other_word
    shutil.rmtree(lab)
    imported(corrected, out="lab")
    with pytest.raises(InputError, match="another search:\n  the target's content"):
        fit(config, out="one")
    assert fit(config).trials["score"][0] != before.trials["score"][0]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("method", ["fit", "sensitivity"])
def test_a_released_search_resumes_if_and_only_if_its_trials_repeat(version, method, fit, tmp_path):
    def search(folder, **options):
        if method == "fit":
            return fit(DATA / "originals/search.toml", out=folder, **options)
        return analyse(folder, **options)

    old = shutil.copytree(DATA / f"format-{version}-{method}", tmp_path / "old")
    stored = pd.read_parquet(old / "trials.parquet")
    anew, resuming = Counting(), Counting()
    fresh = search(tmp_path / "new", executor=anew).trials
    try:
        # The first four trials are the same points whatever their scores.
        pd.testing.assert_frame_equal(fresh[:4], stored[:4].reindex(columns=fresh.columns))
    except AssertionError:
        if version == FORMAT_VERSION:
            raise
        before = {path: path.read_bytes() for path in old.glob("*.*")}
        with pytest.raises(InputError, match="scored by other code"):
            search(old)
        assert {path: path.read_bytes() for path in before} == before
    else:
        pd.testing.assert_frame_equal(search(old, executor=resuming).trials, fresh)
        assert resuming.runs < anew.runs
    if method == "fit":
        assert run_experiment(old / "best.toml", tmp_path / "best", figures=False).finished


def test_trials_of_another_release_are_used_only_if_a_few_repeat(tmp_path):
    def make_older(scores):
        (tmp_path / "trials.sqlite").unlink()
        with contextlib.closing(sqlite3.connect(tmp_path / "trials.sqlite")) as journal, journal:
            journal.execute("CREATE TABLE scores (trial TEXT PRIMARY KEY, scores TEXT)")
            for trial, row in zip(trials.itertuples(), scores.to_dict("records"), strict=True):
                key = [trial.seed, {"transmission.bottleneck": trial.transmission_bottleneck}]
                journal.execute("INSERT INTO scores VALUES (?, ?)", [*map(json.dumps, (key, row))])
        shutil.copy(DATA / "format-2-sensitivity/search.json", tmp_path)

    trials, again = analyse(tmp_path).trials, Counting()
    make_older(trials.select_dtypes("number") * (1 + 1e-6))
    with pytest.raises(InputError, match="scored by other code"):
        analyse(tmp_path)
    make_older(trials.select_dtypes("number"))
    analyse(tmp_path, executor=again)
    assert again.runs == 3 * 2, "three trials of two runs each are checked"


def test_searching_on_after_the_held_out_score_earns_a_warning(fit, config, tmp_path):
    model = {key: value for key, value in config.items() if key not in ("fit", "ranges")}
    other = run_experiment(model, tmp_path / "other", workers=1, figures=False).path
    fit(config, f"fit.held_out={other}", "fit.trials=2", out="one")
    with pytest.warns(InputWarning, match="scored before, for other settings"):
        fit(config, f"fit.held_out={other}", out="one")


@pytest.mark.slow
def test_workers_and_a_cluster_change_nothing(fit, config, tmp_path):
    distributed = pytest.importorskip("distributed")
    alone = fit(config)
    assert_alike(fit(config, workers=2), alone)
    with ThreadPoolExecutor(3) as threads:
        assert_alike(fit(config, workers=3, executor=threads), alone)
    options = {"samples": 8, "figures": False}
    indices = sensitivity(config, tmp_path / "alone", workers=1, **options).indices
    here = "127.0.0.1:0"
    local = {"host": "127.0.0.1", "dashboard_address": here, "worker_dashboard_address": here}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        address = cluster.scheduler_address
        assert_alike(fit(config, workers=None, scheduler=address), alone)
        there = sensitivity(config, tmp_path / "there", scheduler=address, **options)
    pd.testing.assert_frame_equal(there.indices, indices, check_exact=True)


def stored(folder):
    uri = f"file:{folder / 'trials.sqlite'}?mode=ro"
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(uri, uri=True)) as journal,
    ):
        return journal.execute("SELECT count(*) FROM runs").fetchone()[0]
    return 0


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="kills a process")
def test_a_killed_search_resumes_to_the_same_answer(fit, config, tmp_path):
    file, out = tmp_path / "fit.toml", tmp_path / "killed"
    file.write_text(tomli_w.dumps(config | {"fit": config["fit"] | {"trials": 100}}))
    arguments = ["fit", file, "--out", out, "--workers", "1", "--no-figures"]
    with subprocess.Popen([*HUECHAIN, *arguments], stderr=subprocess.DEVNULL) as process:
        while stored(out) < 15:
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not (out / "best.toml").exists()
    done = command(*arguments)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (out / "scores.csv").read_text()
    unbroken = fit(file)
    pd.testing.assert_frame_equal(pd.read_parquet(out / "trials.parquet"), unbroken.trials)
