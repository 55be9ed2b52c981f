"""Rival models, fitted alike and scored on what they were not fitted to."""

import itertools
import runpy
import tomllib
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from plain_energy import plain_energy
from running import command
from scipy import stats

from huechain import experiments
from huechain.experiments import InputError, InputWarning, RunError, likelihood, simulate

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
BENCHMARK = Path(__file__).parents[3] / "benchmarks/ranking.py"
MODEL = {"replicates": 6, "generations": 2, "space": {"hues": 20}, "population": {"size": 2}}
MODEL["start"] = {"system": "english"}
SHORT = {"trials": 4, "finalists": 1, "repeats": 2}
SHARPNESS = {"transmission.sharpness": {"low": 0.2, "high": 5}}


class Counting(Executor):
    """Counts the runs that it does, and is lost once they pass a limit."""

    def __init__(self, limit=10**9):
        self.runs, self._limit = 0, limit

    def submit(self, perform, task):
        if self.runs >= self._limit:
            raise ConnectionError("gone")
        self.runs += len(task)
        future = Future()
        future.set_result(perform(task))
        return future


@pytest.fixture
def rank(tmp_path):
    numbers = itertools.count()

    def rank(configs, *overrides, out=None, **options):
        quiet = {"workers": 1, "figures": False, "progress": False}
        folder = tmp_path / (out or f"rank{next(numbers)}")
        return experiments.rank(configs, folder, overrides=overrides, **quiet | options)

    return rank


@pytest.fixture(scope="module")
def rivals():
    """The target was made by `wide`."""
    truth = simulate(MODEL | {"seed": 7, "replicates": 9, "transmission.bottleneck": 100})
    conditions = [
        {"name": "narrow", "ranges": {"transmission.bottleneck": {"low": 3, "high": 6}}},
        {"name": "wide", "ranges": {"transmission.bottleneck": {"low": 60, "high": 150}}},
    ]
    return MODEL | {"fit": SHORT | {"target": truth, "folds": 3}, "conditions": conditions}


@pytest.fixture
def learners(imported, chains):
    """Two learners with nothing to fit, against a lab's three chains."""
    conditions = [{"name": kind, "learner.kind": kind} for kind in ("bayes", "prototype")]
    config = {"replicates": 1, "space.hues": 20, "transmission.production": "match"}
    aim = SHORT | {"target": imported(chains), "by": "likelihood"}
    return config | {"noise.word": 0.05, "fit": aim, "conditions": conditions}


@pytest.mark.parametrize("by", ["energy", "distance", "[complexity,change]"])
@pytest.mark.slow
def test_the_model_that_made_the_target_comes_first(rank, rivals, by):
    found = rank(rivals, f"fit.by={by}")
    scores = found.scores
    assert list(scores["model"]) == ["wide", "narrow", "Other runs", "One run, copied"]
    assert list(scores["fitted_numbers"]) == [1, 1, 0, 0]
    assert list(scores["note"]) == ["", "", "control", "control"]
    assert list(scores["difference"]) == pytest.approx(list(scores["score"] - scores["score"][0]))
    assert (scores["low"] < scores["score"]).all()
    assert scores["difference_low"][1] > 0
    stored = pd.read_csv(found.path / "scores.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(stored, scores, check_dtype=False)
    assert len(found.estimates) == 2 * 3


def test_a_held_out_score_is_the_energy_of_the_fitted_models_runs(rank, rivals):
    held_out = simulate(MODEL | {"seed": 8})
    config = rivals | {"fit": SHORT | {"target": rivals["fit"]["target"], "held_out": held_out}}
    found = rank(config)
    runs = simulate(found.path / "fits/wide/target/best.toml")
    assert found.scores["score"][0] == pytest.approx(plain_energy(runs, held_out))


def test_likelihoods_are_in_bits_and_their_difference_is_a_paired_t_over_chains(rank, learners):
    lab = learners["fit"]["target"]
    scores = rank(learners | {"transmission.sharpness": 1}).scores.set_index("model")
    bits = {}
    for kind in ("bayes", "prototype"):
        keys = {"learner.kind": kind, "noise.word": 0.05, "transmission.sharpness": 1}
        sums = (
            likelihood(lab, overrides=keys).groupby("chain")[["log_likelihood", "n_answers"]].sum()
        )
        bits[kind] = -sums["log_likelihood"] / sums["n_answers"] / np.log(2)
        own = stats.ttest_1samp(bits[kind], 0).confidence_interval()
        assert list(scores.loc[kind, "score":"high"]) == pytest.approx([bits[kind].mean(), *own])
    best, second = scores.index[:2]
    paired = stats.ttest_rel(bits[second], bits[best]).confidence_interval()
    assert list(scores.loc[second, "difference_low":"difference_high"]) == pytest.approx(
        list(paired)
    )
    assert 1 < scores["score"]["Guessing"] <= 2


def test_each_fold_is_fitted_without_the_chains_that_it_scores(rank, learners, imported, chains):
    found, total = rank(learners | {"ranges": SHARPNESS}), 0
    for chain in (1, 2, 3):
        folder = found.path / f"fits/bayes/fold-{chain}-of-3"
        others, own = (
            likelihood(imported(chains[rows]), folder / "best.toml", total=True)["log_likelihood"][
                0
            ]
            for rows in (chains["chain"] != chain, chains["chain"] == chain)
        )
        trials = pd.read_parquet(folder / "trials.parquet")
        assert trials["score"].min() == pytest.approx(-others)
        total -= own / 180 / np.log(2)
    assert found.scores.set_index("model")["score"]["bayes"] == pytest.approx(total)


def test_nuisance_numbers_are_counted_and_come_from_the_fitted_part(rank, imported, chains):
    config = {"replicates": 1, "space.hues": 20, "transmission.production": "match"}
    found, total = rank(config | {"fit": {"target": imported(chains), "by": "likelihood"}}), 0
    for chain in (1, 2, 3):
        others, own = (imported(chains.query(f"chain {sign} {chain}")) for sign in ("!=", "=="))
        sharpness, slip = likelihood(others, config).loc[0, "transmission_sharpness":"noise_word"]
        pair = {"transmission.sharpness": sharpness, "noise.word": slip}
        estimates = found.estimates.query(f"fold == 'fold-{chain}-of-3'")
        assert dict(zip(estimates["key"], estimates["best"], strict=True)) == pair
        total += likelihood(own, config | pair, total=True)["bits"].item() / 3
    assert list(found.scores.loc[0, ["fitted_numbers", "score"]]) == pytest.approx([2, total])


def test_the_need_of_the_target_is_that_of_each_fitted_part(rank, made_up_survey):
    config = {"replicates": 3, "generations": 1, "population.size": 2, "space.kind": "chips"}
    config["conditions"] = [
        {"name": "fair", "space.need": "wcs:target"},
        {"name": "leaky", "space.need": "wcs"},
    ]
    with pytest.raises(InputError, match="'leaky' takes space"):
        rank(config, "fit.target=wcs", "fit.folds=2", wcs=made_up_survey)
    config["conditions"][1] = {"name": "uniform"}
    found = rank(config, "fit.target=wcs", "fit.folds=2", wcs=made_up_survey)
    notes = found.scores.set_index("model")["note"]
    assert (notes["fair"], notes["Other languages"]) == ("", "control")
    for fold, fitted in ((1, "wcs:2,4,6,8"), (2, "wcs:1,3,5,7")):
        best = (found.path / f"fits/fair/fold-{fold}-of-2/best.toml").read_text()
        assert tomllib.loads(best)["space"]["need"] == fitted


def test_shared_keys_apply_to_the_rivals_that_use_them(rank, learners):
    ranges = SHARPNESS | {"learner.reliability": {"low": 0.2, "high": 0.9}}
    fixed = {"name": "fixed", "transmission.sharpness": 2}
    config = learners | {"ranges": ranges, "conditions": [*learners["conditions"], fixed]}
    counts = rank(config).scores.set_index("model")["fitted_numbers"]
    assert counts.to_dict() == {"bayes": 2, "prototype": 1, "fixed": 1, "Guessing": 0}
    counts = rank(config, "transmission.sharpness=1").scores.set_index("model")["fitted_numbers"]
    assert counts.to_dict() == {"bayes": 1, "prototype": 0, "fixed": 1, "Guessing": 0}


def test_a_model_whose_trials_all_fail_gets_a_marked_row(rank, learners):
    stubborn = {"name": "=never\nslips", "transmission.production": "best", "noise.word": 0}
    stubborn["ranges"] = {"learner.reliability": {"low": 0.2, "high": 0.9}}
    config = learners | {"conditions": [stubborn, learners["conditions"][0]]}
    with pytest.warns(InputWarning, match="failed: every trial failed"):
        found = rank(config, recover=1)
    assert list(found.scores["model"]) == ["bayes", "=never\nslips", "Guessing"]
    assert list(found.scores["score"].isna()) == [False, True, False]
    assert "could never be given" in found.scores["note"][1]
    assert "\"'=never" in (found.path / "scores.csv").read_text()
    assert list(found.confusion.index) == ["bayes"]
    with pytest.raises(RunError, match="no model has a score"):
        rank({key: config[key] for key in ("space.hues", "fit")} | {"conditions": [stubborn]})


@pytest.mark.slow
def test_a_broken_ranking_resumes_and_a_new_rival_costs_only_its_own_trials(rank, rivals):
    whole, rest, again, more = Counting(), Counting(), Counting(), Counting()
    unbroken = rank(rivals, executor=whole).scores
    with pytest.raises(RunError, match="takes up the rest"):
        rank(rivals, out="broken", executor=Counting(limit=200))
    pd.testing.assert_frame_equal(rank(rivals, out="broken", executor=rest).scores, unbroken)
    assert rest.runs < whole.runs - 150
    rank(rivals, out="broken", executor=again)
    assert again.runs == 2 * 3 * 6, "each fit's winner is run again, for its systems"
    three = rivals | {"conditions": [*rivals["conditions"], {"name": "plain"}]}
    scores = rank(three, out="broken", executor=more).scores.set_index("model")["score"]
    assert more.runs == 3 * 3 * 6
    assert scores["narrow"] == unbroken["score"][1]
    with pytest.raises(InputError, match="holds another search"):
        rank(rivals, "generations=3", out="broken", executor=Counting(limit=0))


def test_two_copies_of_a_model_have_their_own_seeds(rank, rivals):
    model = {key: value for key, value in rivals.items() if key != "conditions"}
    scores = rank([model, model]).scores
    assert set(scores["model"][:2]) == {"model 1", "model 2"}
    assert scores["difference"][1] > 0


@pytest.mark.slow
@pytest.mark.parametrize("source", ["rivals", "learners"])
def test_recovery_tells_unlike_models_apart(rank, request, source):
    config = request.getfixturevalue(source)
    found = rank(config, "fit.folds=2", "fit.trials=1", recover=2, out="one")
    assert found.confusion.to_numpy().tolist() == [[1, 0], [0, 1]]
    assert pd.read_csv(found.path / "confusion.csv", index_col="made_by").shape == (2, 2)
    assert len(list(found.path.glob("recovery/*/*"))) == 4
    assert rank(config, "fit.folds=2", "fit.trials=1", out="one").confusion is None
    assert not (found.path / "confusion.csv").exists()


def test_recovery_does_not_tell_copies_apart(rank, learners):
    copies = learners | {"conditions": [{"name": "a"}, {"name": "b"}]}
    assert (rank(copies, recover=2).confusion == 0.5).all(axis=None)


BAD = {
    "too few for 10 folds": {"fit.folds": 10},
    "differ in fit.by": {"conditions.wide.fit.by": "distance"},
    "differ in fit.trials: 4 and 9": {"conditions.wide.fit.trials": 9},
    "name different colours": {"conditions.wide.space.hues": 30},
    "3 or more runs": {"replicates": 2},
    "favours the model with more runs": {
        "fit.by": "distance",
        "conditions.wide.sweep": {"noise.word": [0, 0.1]},
    },
    "needs survey languages": {"space.need": "wcs:target"},
    "transmission.sharpness is set, but nothing": {"transmission.sharpness": 2},
    "'wide': transmission.sharpness is set": {"conditions.wide.transmission.sharpness": 2},
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_ranking_is_refused_before_its_folder_is_made(rivals, tmp_path, message):
    with pytest.raises(InputError, match=message):
        experiments.rank(rivals, tmp_path / "out", overrides=BAD[message])
    assert not list(tmp_path.iterdir())


def test_rivals_must_have_one_target_and_one_way_to_be_scored(rank, rivals):
    other = simulate(MODEL | {"seed": 8})
    with pytest.raises(InputError, match=r"differ in fit\.target"):
        rank([rivals, rivals | {"fit": rivals["fit"] | {"target": other}}])
    with pytest.raises(InputError, match="not both"):
        rank(rivals | {"fit": rivals["fit"] | {"held_out": other}})


@pytest.mark.slow
def test_the_command_ranks_files_on_workers_and_a_cluster(rank, target, tmp_path):
    distributed = pytest.importorskip("distributed")
    files = [tmp_path / f"{name}.toml" for name in ("quiet", "noisy")]
    for file, low in zip(files, (0, 0.6), strict=True):
        aim = SHORT | {"target": str(target), "folds": 2}
        ranges = {"noise.colour": {"low": low, "high": low + 0.2}}
        file.write_text(tomli_w.dumps(MODEL | {"fit": aim, "ranges": ranges}))
    alone = rank(files)
    done = command("rank", *files, "--out", tmp_path / "out", "--workers", "2", "--no-figures")
    assert done.returncode == 0, done.stderr
    assert done.stdout == (alone.path / "scores.csv").read_text()
    here = "127.0.0.1:0"
    local = {"host": "127.0.0.1", "dashboard_address": here, "worker_dashboard_address": here}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        there = rank(files, workers=None, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.scores, alone.scores, check_exact=True)


@pytest.mark.slow
def test_the_true_learner_comes_first_and_copies_are_held_equal(tmp_path):
    table = runpy.run_path(str(BENCHMARK))["rankings"](4, "likelihood", tmp_path)
    assert table.all(axis=None)
