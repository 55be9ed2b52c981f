"""Sobol indices, against functions whose indices are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from huechain.experiments import InputError, InputWarning, sensitivity
from huechain.experiments.fitting.searches import sobol_positions
from huechain.experiments.fitting.sensitivity import design, estimate

# The parts of the variance of Ishigami's function, with a = 7 and b = 0.1.
V1, V2, V13 = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
FIRST_ORDER, TOTAL = np.array([V1, V2, 0, 0]), np.array([V1 + V13, V2, V13, 0])
KEYS = ["noise.colour", "noise.word", "learner.reliability", "transmission.invention"]
MODEL = {"replicates": 1, "generations": 1, "space": {"hues": 6}, "population": {"size": 1}}
QUIET = {"workers": 1, "figures": False, "progress": False}


def ishigami(positions):
    """A fourth position has no effect."""
    x = 2 * np.pi * np.transpose(positions) - np.pi
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


def known(view):
    """Ishigami's function of three keys, without chance and with a variance of 4 added."""
    noise, learner = view.phase.noise, view.agents[0].learner
    value = ishigami([noise.colour, noise.word, learner.settings.reliability])
    return {"plain": value, "noisy": value + np.random.default_rng(learner.seed).normal(0, 2)}


def awkward(view):
    noise = view.phase.noise
    if noise.colour > 0.9:
        raise ArithmeticError("too noisy")
    return {"line": noise.colour, "fixed": 0.1, "never": None}


def outputs(samples, seed):
    return np.array([ishigami(each) for each in design(sobol_positions(samples, 8, seed))])


@pytest.mark.parametrize("chance", [0, 9])
def test_the_indices_of_ishigamis_function_with_chance_apart(chance):
    values = outputs(4096, seed=0)
    values += np.random.default_rng(0).normal(100, np.sqrt(chance), values.shape)
    found, variance = estimate(values, seed=0), V1 + V2 + V13 + chance
    assert found.first_order[:, 0] == pytest.approx(FIRST_ORDER / variance, abs=0.04)
    assert found.total[:, 0] == pytest.approx(TOTAL / variance, abs=0.04)
    assert found.chance[0] == pytest.approx(chance / variance, abs=0.04)


def test_without_chance_they_are_scipys():
    values = outputs(256, seed=1)
    given = {"f_A": values[:1], "f_B": values[1:2], "f_AB": values[3:, None]}
    theirs, ours = stats.sobol_indices(func=given, n=256), estimate(values, seed=0)
    assert ours.first_order[:, 0] == pytest.approx(theirs.first_order, abs=1e-12)
    assert ours.total[:, 0] == pytest.approx(theirs.total_order, abs=1e-12)


def test_the_intervals_cover_the_known_indices():
    truth, covered = np.r_[FIRST_ORDER, TOTAL, 4] / (V1 + V2 + V13 + 4), []
    for seed in range(20):
        values = outputs(128, seed)
        values += np.random.default_rng(seed).normal(0, 2, values.shape)
        _, low, high = np.vstack(estimate(values, seed)).T
        covered.append((low <= truth) & (truth <= high))
        assert (high - low).max() < 0.7
    assert np.mean(covered) > 0.9


@pytest.mark.slow
def test_the_whole_analysis_gives_ishigamis_indices_and_0_for_a_key_with_no_effect(tmp_path):
    ranges = {key: {"low": 0.0001, "high": 0.9999} for key in KEYS}
    config = MODEL | {"record": {"measures": [known]}, "ranges": ranges}
    table = sensitivity(config, tmp_path, samples=256, **QUIET).indices
    for measure, chance in (("plain", 0), ("noisy", 4)):
        rows, variance = table[table["measure"] == measure], V1 + V2 + V13 + chance
        assert list(rows["key"]) == [*KEYS, "chance"]
        assert list(rows["first_order"][:4]) == pytest.approx(FIRST_ORDER / variance, abs=0.12)
        assert list(rows["total"]) == pytest.approx(np.r_[TOTAL, chance] / variance, abs=0.12)
    assert table.set_index(["measure", "key"])["total"]["plain", KEYS[3]] == 0


def test_failed_trials_and_measures_with_no_variance_are_left_out_and_named(tmp_path, caplog):
    ranges = {key: {"low": 0, "high": 1} for key in KEYS[:2]}
    config = MODEL | {"record": {"measures": [awkward]}, "ranges": ranges}
    with pytest.warns(InputWarning) as caught, caplog.at_level("INFO", "huechain"):
        found = sensitivity(config, tmp_path, samples=32, **QUIET)
    assert "of 160 trials failed" in str(caught[0].message)
    assert "fixed, which never varied" in caplog.text
    assert "never, which seldom" in caplog.text
    line = found.indices[found.indices["measure"] == "line"].set_index("key")
    assert line["total"].tolist() == pytest.approx([1, 0, 0], abs=0.3)
    assert line["total"]["noise.word"] == 0
    sound = found.trials.groupby("trial")["error"].count() == 0
    assert set(line["samples"]) == {sound.sum()}
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "indices.csv"), found.indices)


def test_too_few_samples_give_estimates_without_intervals(tmp_path):
    config = MODEL | {"ranges": {"noise.colour": {"low": 0, "high": 1}}}
    few, enough = (sensitivity(config, tmp_path, samples=n, **QUIET).indices for n in (63, 64))
    assert few["total"].notna().all()
    assert few.filter(regex="_(low|high)$").isna().all(axis=None)
    assert (enough["total_low"] <= enough["total_high"]).all()


def test_more_samples_keep_the_earlier_trials(config, tmp_path):
    few = sensitivity(config, tmp_path, samples=8, overrides=["replicates=1"], **QUIET).trials
    more = sensitivity(config, tmp_path, samples=10, overrides=["replicates=1"], **QUIET).trials
    pd.testing.assert_frame_equal(more[more["trial"] < 8].reset_index(drop=True), few)
    with pytest.raises(InputError, match="samples must be from 8"):
        sensitivity(config, tmp_path, samples=0)
