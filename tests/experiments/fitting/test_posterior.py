"""The nearest trials, as a posterior."""

import runpy
import sys
from pathlib import Path

import pytest
from plain_energy import plain_energy
from scipy.stats import binomtest

from huechain.experiments import InputError, load_results, simulate

BENCHMARK = Path(__file__).parents[3] / "benchmarks/posterior.py"
SMALL = ["fit.trials=40", "fit.keep=20"]
pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")


def test_the_nearest_of_evenly_spread_trials_give_the_intervals(fit, config, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    found = fit(config, *SMALL, posterior=True)
    drawn = found.trials[found.trials["stage"] == "search"]
    # The first 32 points of a Sobol sequence have one in each 32nd of a range.
    assert sorted((drawn["noise_colour"][:32] / 0.6 * 32).astype(int)) == list(range(32))
    nearest = drawn.nsmallest(20, "score")
    assert set(nearest.index) == set(drawn.index[drawn["weight"] > 0])
    assert drawn["weight"].sum() == pytest.approx(1)
    ordered = sorted(nearest["noise_colour"])
    row = found.estimates.set_index("key").loc["noise.colour"]
    assert ordered[0] <= row["lower"] <= ordered[1]
    assert ordered[9] <= row["median"] <= ordered[10]
    assert ordered[18] <= row["upper"] <= ordered[19]


def test_sets_of_systems_are_compared_by_their_energy_distance(fit, config, target):
    found = fit(config, "fit.trials=4", "fit.keep=2", "fit.by=distance", posterior=True)
    energy = plain_energy(simulate(found.path / "best.toml"), load_results(target))
    assert found.scores["score"].item() == pytest.approx(energy)
    assert found.trials["score"].iloc[-1] == pytest.approx(energy)
    assert found.trials["distance"].iloc[-1] == pytest.approx(found.scores["distance"].item())


def test_too_few_trials_are_refused(fit, config):
    with pytest.raises(InputError, match=r"Raise fit\.trials"):
        fit(config, posterior=True)


def test_more_runs_than_the_target_has_do_not_narrow_it(fit, config):
    """Of five runs, those that stand beside the target's four are the first four."""
    four, five = (
        fit(config, f"replicates={runs}", "fit.trials=4", "fit.keep=2", posterior=True).trials
        for runs in (4, 5)
    )
    assert four["score"].equals(five["score"])


@pytest.mark.slow
def test_intervals_cover_the_truth_about_as_often_as_they_claim(tmp_path):
    table = runpy.run_path(str(BENCHMARK))["intervals"](10, "energy", tmp_path, trials=128)
    assert binomtest(int(table["covered"].sum()), len(table), 0.9).pvalue > 0.001
    # The prior's own interval would cover as often, and spans 0.9 of the range.
    assert table["width"].mean() < 0.7
