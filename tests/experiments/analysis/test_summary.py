"""Means, intervals, and several folders as one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from huechain.experiments import InputError, InputWarning, contrast, import_chains
from huechain.experiments.analysis.intervals import mean_intervals
from huechain.experiments.analysis.summaries import summarise
from huechain.experiments.store.results import load_tables


def runs_of(values, **columns):
    return pd.DataFrame({"run": np.arange(len(values)), "value": values, **columns})


@pytest.mark.parametrize("runs", [2, 3, 60])
def test_the_interval_is_scipys_t_interval(runs):
    values = np.random.default_rng(0).exponential(size=runs)
    ours = mean_intervals(runs_of(values), [], ["value"]).iloc[0]
    theirs = stats.ttest_1samp(values, 0).confidence_interval()
    assert (ours["low"], ours["high"]) == pytest.approx(theirs)
    assert (ours["mean"], ours["runs"]) == (pytest.approx(values.mean()), runs)


def test_more_rows_for_each_run_do_not_narrow_the_interval():
    once = runs_of(np.random.default_rng(0).normal(size=12))
    repeated = pd.concat([once] * 30 + [once[:1]] * 100)
    pd.testing.assert_frame_equal(
        *(mean_intervals(each, [], ["value"]) for each in (once, repeated))
    )


def test_each_cell_depends_on_its_own_rows_alone():
    rng = np.random.default_rng(0)
    data = runs_of(rng.normal(size=3000), cell=rng.integers(600, size=3000))
    data.loc[::7, "value"] = np.nan
    together = mean_intervals(data, ["cell"], ["value"]).set_index("cell")
    expected = data.groupby("cell")["value"].agg(["mean", "count"]).loc[together.index]
    np.testing.assert_allclose(together[["mean", "runs"]], expected)
    assert (together["low"].isna() == (expected["count"] < 2)).all()
    for cell in together.index[::40]:
        alone = mean_intervals(data[data["cell"] == cell], ["cell"], ["value"]).set_index("cell")
        pd.testing.assert_frame_equal(alone, together.loc[[cell]])


def test_runs_of_two_folders_that_share_an_id_stay_apart():
    data = pd.DataFrame({"folder": ["a", "b"], "run": "r1", "value": [0.0, 1.0]})
    found = mean_intervals(data, [], ["value"])
    assert found[["runs", "mean"]].to_numpy().tolist() == [[2, 0.5]]


@pytest.mark.parametrize(("burn_in", "first"), [(None, 4), (0, 0), (3, 3), (8, 8)])
def test_the_summary_averages_each_run_after_the_burn_in(swept, burn_in, first):
    key = "transmission_bottleneck"
    summary = summarise(swept, burn_in=burn_in).set_index([key, "measure"])
    late = swept.generations[swept.generations["generation"] >= first]
    for (value, measure), row in summary.iterrows():
        means = late[late[key] == value].groupby("run")[measure].mean()
        assert (row["mean"], row["runs"], row["burn_in"]) == (pytest.approx(means.mean()), 5, first)
        assert (0 <= row["low"] < row["mean"] < row["high"]) == (means.nunique() > 1)
        if measure == "complexity":
            assert row["high"] == pytest.approx(row["mean"] + stats.t.ppf(0.975, 4) * means.sem())
    r_hat = swept.convergence.set_index([key, "measure"])["r_hat"]
    assert len(summary) == 12
    assert r_hat.notna().any()
    pd.testing.assert_series_equal(summary["r_hat"], r_hat.loc[summary.index])


def test_a_single_run_has_means_and_no_intervals(run):
    results = run(replicates=1, population={"size": 1}, space={"unique_hues": [1, 20, 40, 60]})
    summary = summarise(results.path, burn_in=0).set_index("measure")
    assert summary[["low", "high"]].isna().all(axis=None)
    assert summary.loc["agreement", "runs"] == 0
    for measure in ("n_basic", "attested"):
        assert summary.loc[measure, "mean"] == pytest.approx(results.generations[measure].mean())


def test_a_burn_in_must_leave_something(run):
    results = run(conditions=[{"name": "short", "generations": 1}, {"name": "long"}])
    assert summarise(results)["burn_in"].unique().tolist() == [1, 2]
    with pytest.warns(InputWarning, match="2 runs that ended before generation 2"):
        summary = summarise(results, burn_in=2)
    assert (summary["mean"].isna() == (summary["condition"] == "short")).all()
    for burn_in in (-1, 4):
        with pytest.raises(InputError, match="burn-in"):
            summarise(results, burn_in=burn_in)


def test_folders_load_as_one_frame(swept, awkward):
    runs = load_tables([swept.path, awkward], "runs")
    assert runs["folder"].tolist() == [str(swept.path)] * 10 + [str(awkward.path)] * 10
    assert runs["seed"].tolist() == [*swept.runs["seed"], *awkward.runs["seed"]]
    assert runs["transmission_bottleneck"].dtype == "Int64"
    both = summarise([swept, awkward])
    assert list(both)[:4] == ["folder", "transmission_bottleneck", "condition", "measure"]
    np.testing.assert_array_equal(
        both["low"], [*summarise(swept)["low"], *summarise(awkward)["low"]]
    )
    with pytest.raises(InputError, match="twice"):
        load_tables([swept, swept.path], "runs")


@pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
@pytest.mark.parametrize("burn_in", [None, 5])
def test_chains_that_stopped_early_all_count(tmp_path, burn_in):
    """The chains that end soonest have come down to one word, and the longest has four."""
    rows = [
        (condition, f"{condition}{length}", generation, hue, f"w{hue % words}")
        for condition in "ab"
        for length, words in [(1, 1), (2, 1), (3, 1), (8, 4)]
        for generation in range(length + 1)
        for hue in range(8)
    ]
    table = pd.DataFrame(rows, columns=["condition", "chain", "generation", "hue", "term"])
    lab = import_chains(table, tmp_path / "lab", overrides=["space.hues=8"])
    found = summarise(lab, burn_in=burn_in).query("measure == 'n_terms'")
    assert found[["mean", "runs", "burn_in"]].to_numpy().tolist() == [[1.75, 4, 1]] * 2
    assert contrast(lab, "condition", burn_in=burn_in)["runs"][0] == 4


def test_a_table_is_read_by_dotted_keys_and_an_unknown_column_is_refused(swept):
    columns = ["transmission.bottleneck", "n_terms"]
    expected = swept.generations[["transmission_bottleneck", "n_terms"]]
    pd.testing.assert_frame_equal(swept.read("generations", columns=columns), expected)
    pd.testing.assert_frame_equal(next(swept.chunks("generations", columns)), expected)
    with pytest.raises(InputError, match="no column n_term, only run"):
        swept.read("generations", columns=["n_term"])


def test_a_timeline_has_the_defaults_of_its_space(swept):
    space = swept.timeline(swept.runs["run"][0])[0].space
    assert (space.hues, space.unique_hues) == (100, [])
