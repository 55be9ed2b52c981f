"""A 95% interval holds the true value about 95% of the time, however few the runs."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from huechain.experiments import simulate
from huechain.experiments.analysis.intervals import (
    difference_intervals,
    mean_intervals,
    moments,
    paired_intervals,
    ratio_interval,
)

SAMPLES = 4000
RUNS = pytest.mark.parametrize("runs", [3, 5, 10, 30])


@pytest.fixture(scope="module")
def pools(run):
    """The complexity of many runs at two bottlenecks. Each pool stands for all possible runs."""
    results = run(
        replicates=150,
        generations=10,
        population={"size": 10},
        record={"tables": ["generations"]},
        sweep={"transmission.bottleneck": [10, 40]},
    )
    late = results.generations.query("generation >= 5")
    means = late.groupby(["transmission_bottleneck", "run"])["complexity"].mean()
    return means[10].to_numpy(), means[40].to_numpy()


def samples(pool, runs, rng):
    sample, run = np.divmod(np.arange(SAMPLES * runs), runs)
    return pd.DataFrame({"sample": sample, "run": run, "complexity": rng.choice(pool, len(run))})


def assert_level_is_kept(low, high, truth):
    assert len(low) == SAMPLES
    assert 0.92 <= np.mean((low <= truth) & (truth <= high)) <= 0.98


@RUNS
def test_a_means_interval_keeps_its_level(pools, runs):
    for pool in pools:
        drawn = samples(pool, runs, np.random.default_rng(0))
        found = mean_intervals(drawn, ["sample"], ["complexity"])
        assert_level_is_kept(found["low"], found["high"], pool.mean())


@RUNS
def test_a_differences_interval_keeps_its_level(pools, runs):
    rng = np.random.default_rng(0)
    sides = (moments(samples(pool, runs, rng), ["sample"], ["complexity"]) for pool in pools)
    found = difference_intervals(*sides)
    assert_level_is_kept(found["low"], found["high"], pools[0].mean() - pools[1].mean())


@RUNS
def test_a_shares_interval_keeps_its_level(runs):
    rng = np.random.default_rng(0)
    counts = rng.integers(20, 200, (runs, SAMPLES))
    totals = rng.binomial(counts, rng.beta(3, 7, counts.shape))
    found = ratio_interval(totals.astype(float), counts.astype(float))
    assert_level_is_kept(found.low, found.high, 0.3)
    assert (found.low.min() >= 0) & (found.high.max() <= 1)


def test_a_run_with_nothing_to_count_has_no_part_in_a_share():
    totals, counts = np.array([[1.0, 1], [0, 0], [3, 0]]), np.array([[9.0, 2], [0, 0], [20, 0]])
    found, without = ratio_interval(totals, counts), ratio_interval(totals[::2], counts[::2])
    np.testing.assert_allclose(found, without)
    assert np.isnan(found.low).tolist() == [False, True]


def test_an_interval_stays_within_a_known_range():
    names = ["agreement", "success", "kept", "neighbour_agreement", "terms_per_agent", "mine"]
    data = pd.DataFrame({"run": [0, 1, 2]} | {name: [0.1, 0.5, 0.9] for name in names})
    found = mean_intervals(data, [], names)
    wilson = 0.1253  # For one and a half cases of three.
    assert found["low"].tolist() == pytest.approx([*[wilson] * 4, 0, -0.4937], abs=1e-4)
    assert found["high"].tolist() == pytest.approx([*[1 - wilson] * 4, 1.4937, 1.4937], abs=1e-4)


@pytest.mark.parametrize("name", ["n_terms", "agreement", "mine"])
def test_runs_that_all_agree_have_no_interval(name):
    data = pd.DataFrame({"run": range(3), name: [0.1 + 0.2, 0.3, 0.3]})
    sides = moments(data, [], [name]), moments(data.assign(**{name: 1.0}), [], [name])
    for found in (
        mean_intervals(data, [], [name]),
        difference_intervals(*sides),
        paired_intervals(data, data.assign(**{name: 1.0}), [], [name]),
    ):
        assert found[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize("yes", [0, 7, 10])
def test_a_share_of_cases_has_wilsons_interval(yes):
    cases = np.arange(10) < yes
    expected = pytest.approx(stats.binomtest(yes, 10).proportion_ci(method="wilson"))
    found = mean_intervals(pd.DataFrame({"run": range(10), "attested": cases}), [], ["attested"])
    assert (found["low"][0], found["high"][0]) == expected
    pooled = ratio_interval(cases[:, None] * 1.0, np.ones((10, 1)))
    assert (pooled.low[0], pooled.high[0]) == expected


def test_two_shares_of_cases_that_agree_still_differ_by_an_interval():
    side = moments(pd.DataFrame({"run": range(10), "attested": True}), [], ["attested"])
    margin = 1 - stats.binomtest(10, 10).proportion_ci(method="wilson").low
    assert difference_intervals(side, side).iloc[0].tolist() == pytest.approx([0, -margin, margin])


def test_a_share_near_the_end_of_its_range_keeps_its_level():
    config = {"replicates": 150, "generations": 10, "record": {"tables": ["generations"]}}
    pool = simulate(config).generations.query("generation == 10")["coverage"].to_numpy()
    drawn = samples(pool, 5, np.random.default_rng(0)).rename(columns={"complexity": "coverage"})
    found = mean_intervals(drawn, ["sample"], ["coverage"])
    assert_level_is_kept(found["low"], found["high"], pool.mean())
