"""Differences between conditions and groups, and summaries of groups and in one row."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from huechain.experiments import InputError, InputWarning, latex_table, summarise
from huechain.experiments.analysis.contrasts import contrast
from huechain.experiments.cli.entry import app

NOISE = [0.1, 0.1 + 0.2]


@pytest.fixture(scope="module")
def crossed(run):
    return run(replicates=4, sweep={"transmission.bottleneck": [8, 30, 15], "noise.colour": NOISE})


@pytest.fixture(scope="module")
def grouped(run):
    groups = [{"name": name, "size": size} for name, size in [("a", 2), ("b", 3), ("c", 6)]]
    conditions = [
        {"name": "one"},
        {"name": "three", "population": {"groups": groups, "contact": 0.2}},
    ]
    return run(replicates=4, generations=8, population={}, conditions=conditions)


def printed(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


def late_means(table, first, measure):
    return table[table["generation"] >= first].groupby("run")[measure].mean()


def test_a_contrast_is_welchs_interval_with_other_keys_held_alike(crossed):
    table = contrast(crossed, "transmission.bottleneck")
    assert len(table) == 2 * 2 * len(crossed.measures)
    assert set(table["baseline"]) == {8}
    cells = crossed.generations.groupby(["transmission_bottleneck", "noise_colour"])
    for row in table.query("measure == 'complexity'").itertuples():
        ours, base = (
            late_means(cells.get_group((value, row.noise_colour)), 2, "complexity")
            for value in (row.transmission_bottleneck, 8)
        )
        expected = stats.ttest_ind(ours, base, equal_var=False).confidence_interval()
        assert (row.low, row.high) == pytest.approx(expected)
        assert row.difference == pytest.approx(ours.mean() - base.mean())
        assert (row.runs, row.baseline_runs) == (4, 4)


def test_groups_are_contrasted_within_their_runs(grouped):
    row = contrast(grouped, "group", baseline="b").query("measure == 'complexity'").iloc[1]
    assert row[["condition", "group", "baseline"]].tolist() == ["three", "c", "b"]
    c, b = (late_means(grouped.groups.query(f"group == '{g}'"), 4, "complexity") for g in "cb")
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_rel(c, b).confidence_interval())


@pytest.mark.parametrize("baseline", ["0.3", "0.30", 0.3, 0.1 + 0.2])
def test_a_baseline_is_found_as_it_is_printed(crossed, baseline):
    forward, back = (contrast(crossed, "noise_colour", baseline=b) for b in (None, baseline))
    np.testing.assert_allclose(forward[["difference", "low"]], -back[["difference", "high"]])


def test_a_wrong_column_or_baseline_lists_the_choices(crossed, run):
    with pytest.raises(InputError, match="transmission_bottleneck and noise_colour"):
        contrast(crossed, "group")
    with pytest.raises(InputError, match=r"which has 0\.1 and 0\.3\.$"):
        contrast(crossed, "noise_colour", baseline="none")
    with pytest.raises(InputError, match="only one value"):
        contrast(run(sweep={"noise.colour": [0.1]}), "noise_colour")
    with pytest.raises(InputError, match="no table of groups"):
        summarise(crossed, by="group")
    with pytest.raises(InputError, match="not by 'run'"):
        summarise(crossed, by="run")


def test_the_commands_print_the_same_tables_with_swept_values_as_meant(crossed):
    text = printed("contrast", crossed.path, "--by", "noise.colour", "--burn-in=1")
    expected = contrast(crossed, "noise_colour", burn_in=1)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text)), expected)
    assert text.splitlines()[1].startswith("8,0.3,0.1,n_terms,")
    assert "\n8,0.3,4," in printed("summary", crossed.path, "--wide")
    assert "\n8 & 0.3 & 4 & " in printed("summary", crossed.path, "--wide", "--format=latex")


def test_the_summary_has_agreement_between_groups(grouped):
    row = summarise(grouped).query("measure == 'agreement_between'").squeeze()
    groups = grouped.groups.query("generation >= 4")
    pairs = groups["group"].map({"a": 2 * 9, "b": 3 * 8, "c": 6 * 5})
    assert row["condition"] == "three"
    assert row["mean"] == pytest.approx(np.average(groups["agreement_between"], weights=pairs))
    assert row["low"] < row["mean"] < row["high"]
    assert row["r_hat"] > 0


def test_a_summary_by_group_has_each_groups_own_measures(grouped):
    table = pd.read_csv(io.StringIO(printed("summary", grouped.path, "--by", "group")))
    found = table.pivot(index="group", columns="measure", values="mean")
    expected = grouped.groups.query("generation >= 4").groupby("group")[list(found)].mean()
    assert {"n_terms", "agreement_between"} <= set(found)
    np.testing.assert_allclose(found, expected)
    assert table.query("measure == 'complexity'")["r_hat"].nunique() == 3


def test_a_wide_summary_has_a_row_for_each_condition(grouped, crossed, run):
    wide, row = summarise(grouped, wide=True), summarise(grouped).iloc[0]
    assert list(wide) == ["condition", "runs", *grouped.measures, "agreement_between"]
    assert wide["n_terms"][0] == f"{row['mean']:.3f} [{row['low']:.3f}, {row['high']:.3f}]"
    assert (wide["agreement_between"] == "").tolist() == [True, False]
    assert len(summarise([grouped, crossed], wide=True)) == 2 + 6
    assert "[" not in summarise(run(replicates=1), wide=True).loc[0, "n_terms"]
    small = summarise(run(sweep={"noise.word": [0.00125]}), wide=True)
    assert "\n0.00125 & " in latex_table(small)


def test_a_summary_warns_of_terms_that_mean_nothing(run):
    results = run(
        space={"hues": 12},
        population={"size": 40},
        start={"system": "random", "n_terms": 4},
        transmission={"fixed_terms": True},
        sweep={"transmission.production": ["best", "match"]},
    )
    with pytest.warns(InputWarning, match="below 0.1 bit in 1 of the 2 conditions"):
        summarise(results)
