"""A user's measure gives the same results under any name, or its name is refused."""

import pandas as pd
import pytest

from huechain.experiments import InputError, contrast, sensitivity, simulate, summarise

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
OF_TRIALS = ["score", "error", "weight", "seed", "trial", "stage", "noise_colour", "gap_plain"]
NAMES = [
    *OF_TRIALS,
    *["measure_score", "mean", "low", "high", "r_hat", "settled", "difference", "baseline"],
    *["baseline_runs", "place", "cell", "index", "level_0", "count", "var", "std", "floor", "key"],
    *["chance", "samples", "total", "chain", "colour", "term", "share", "usage", "variable"],
    *["drift", "distance", "energy", "consensus", "accuracy", "speakers"],
]
MODEL = {"replicates": 3, "generations": 1, "space": {"hues": 8}, "population": {"size": 2}}
RANGES = {"noise.colour": {"low": 0, "high": 0.9}}


def many(view):
    """One number, under every name."""
    return dict.fromkeys(["plain", *NAMES], float(view.shares.max(axis=0).mean()))


@pytest.fixture(scope="module")
def named():
    model = MODEL | {"record": {"measures": [many]}}
    target = simulate(model | {"replicates": 8})
    aim = {"target": target, "trials": 6, "keep": 3, "finalists": 1, "repeats": 2}
    return model | {"fit": aim, "ranges": RANGES}


def assert_alike(table):
    """The rows of each measure are those of `plain`."""
    rows = {name: own.drop(columns="measure") for name, own in table.groupby("measure")}
    for name in NAMES:
        assert rows[name].to_csv(index=False) == rows["plain"].to_csv(index=False), name


def test_in_runs_summaries_and_contrasts():
    sweep = {"transmission.bottleneck": [4, 20]}
    results = simulate(MODEL | {"generations": 8, "record.measures": [many], "sweep": sweep})
    for table in (summarise(results), contrast(results, *sweep), results.convergence):
        assert_alike(table)
    for table in (results.generations, summarise(results, wide=True)):
        assert [name for name in NAMES if not table[name].equals(table["plain"])] == []


@pytest.mark.parametrize("posterior", [False, True])
def test_in_a_fit(fit, named, posterior):
    found = fit(named, "fit.by=[plain]", posterior=posterior)
    trials = found.trials
    assert trials["score"].equals(trials["gap_plain"].abs())
    assert trials["error"].isna().all()
    renamed = [f"measure_{name}" for name in [*OF_TRIALS[1:], "measure_score"]]
    for column in [*renamed, *NAMES[len(OF_TRIALS) :]]:
        assert trials[column].equals(trials["plain"]), column
    for name in ("score", "consensus"):
        again = fit(named, f"fit.by=[{name}]", posterior=posterior)
        pd.testing.assert_frame_equal(again.estimates, found.estimates)


def test_in_a_sensitivity_analysis(named, tmp_path):
    found = sensitivity(named, tmp_path, samples=8, workers=1, figures=False, progress=False)
    assert_alike(found.indices)
    assert found.trials["measure_error"].equals(found.trials["plain"])
    assert found.trials["seed"].is_unique


@pytest.mark.parametrize("name", ["run", "n_terms", "kept", "success"])
def test_a_name_whose_meaning_is_ours_is_refused(name):
    def own(view):
        return {name: 1}

    with pytest.raises(InputError, match=f"cannot have the column '{name}'"):
        simulate(MODEL | {"record.measures": [own]})
