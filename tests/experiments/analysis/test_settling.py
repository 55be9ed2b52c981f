"""`settled` says whether the mean over runs still drifts, and seldom says so falsely."""

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import simulate
from huechain.experiments.analysis.convergence import (
    _has_settled,
    _last_two_quarters,
    convergence,
    verdict,
)

RECORD = {"tables": ["generations"]}
NOISE = np.random.default_rng(0).normal(size=(4, 400))
DRIFTING = NOISE + np.arange(400) / 20
CASES = {
    "still": (NOISE, True),
    "drifting": (DRIFTING, False),
    "fixed": (np.ones((4, 400)), True),
    "steady but apart": (NOISE + np.arange(4)[:, None], True),
    "fixed but apart": (np.arange(4)[:, None] + np.zeros(400), True),
    "short": (NOISE[:, :5], pd.NA),
    "two runs": (NOISE[:2], pd.NA),
    "one run of three leaps": (NOISE[:3] + np.outer([90, 30, 30], np.arange(400) >= 300), pd.NA),
}


def judged(cases, measure="x"):
    chunks = [
        pd.DataFrame({"case": case, "run": f"{case}{n}", measure: chain})
        for case, chains in cases.items()
        for n, chain in enumerate(chains)
    ]
    return convergence(chunks, ["case"], [measure])


def test_only_a_drift_of_the_mean_is_unsettled():
    table = judged({case: chains for case, (chains, _) in CASES.items()}).set_index("case")
    assert table["settled"].tolist() == [expected for _, expected in CASES.values()]
    halves = CASES["steady but apart"][0][:, 200:].reshape(8, 100)
    within = halves.var(axis=1, ddof=1).mean()
    expected = np.sqrt((0.99 * within + halves.mean(axis=1).var(ddof=1)) / within)
    assert table.loc["steady but apart", "r_hat"] == pytest.approx(expected)
    assert table.loc["fixed", "r_hat"] == 1
    assert np.isnan(table.loc["fixed but apart", "r_hat"])


def test_a_measure_that_drifts_by_its_nature_is_not_judged():
    table = judged({"a": DRIFTING}, "kept")
    assert table["settled"].isna().all()
    assert table["r_hat"][0] > 1.1
    assert verdict(pd.concat([table, judged({"a": NOISE})], ignore_index=True)).startswith("The")


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (NOISE, "The chains have settled"),
        (DRIFTING, "still moving in 1 of the 2 conditions. The mean of x drifts"),
        (NOISE[:2], "to tell whether the chains have settled in 1 of the 2 conditions"),
    ],
)
def test_the_verdict(other, said):
    assert said in verdict(judged({"a": NOISE, "b": other}))


def share_of_alarms(generations, measures, runs, conditions, experiments=200):
    """Draw experiments from a pool of runs, and count those in which some row is unsettled."""
    rng, ids = np.random.default_rng(0), generations["run"].unique()
    # A run's quarters are the same in every experiment, so `convergence` is taken in its steps.
    quarters, alarms = _last_two_quarters(generations, [], measures), 0
    for _ in range(experiments):
        drawn = rng.choice(ids, runs * conditions, replace=False)
        design = pd.DataFrame({"run": drawn, "condition": np.arange(len(drawn)) // runs})
        alarms += not _has_settled(quarters.merge(design), ["condition", "measure"]).all()
    return alarms / experiments


@pytest.mark.slow
def test_settled_chains_seldom_raise_the_alarm():
    results = simulate({"replicates": 300, "generations": 160, "record": RECORD})
    settled = results.generations.query("generation >= 110")
    for runs, conditions in [(3, 1), (10, 1), (10, 6), (50, 4)]:
        share = share_of_alarms(settled, results.measures, runs, conditions)
        print(f"{conditions} conditions of {runs} runs: {share:.1%}")
        assert share < 0.05


@pytest.mark.slow
def test_a_growing_lexicon_raises_the_alarm():
    growing = {"bottleneck": 160}
    results = simulate(
        {"replicates": 150, "generations": 20, "transmission": growing, "record": RECORD}
    )
    shares = [share_of_alarms(results.generations, results.measures, n, 1) for n in (5, 10, 30)]
    print(f"5, 10 and 30 runs: {shares}")
    assert shares[-1] > 0.95
