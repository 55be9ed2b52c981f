"""`power`, against the textbook, and against experiments that are really repeated."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from huechain.experiments import InputError, contrast, power, simulate

DESIGN = {
    "generations": 1,
    "space": {"kind": "grid", "shape": [10]},
    "population": {"scheme": "laboratory"},
    "transmission": {"production": "match", "sharpness": 4, "fixed_terms": True},
    "start": {"n_terms": 3},
    "record": {"tables": ["generations"]},
    "sweep": {"transmission.bottleneck": [2, 9]},
}


def normal_runs(runs, **shifts):
    """A table of `compare` whose conditions have exactly these means, and a deviation of 1."""
    values = stats.zscore(stats.norm.ppf((np.arange(runs) + 0.5) / runs))
    parts = [
        pd.DataFrame({"condition": name, "complexity": 10 + shift + values})
        for name, shift in shifts.items()
    ]
    return pd.concat(parts, ignore_index=True).rename_axis("system").reset_index()


def t_test_power(shift, runs, sides=2):
    freedom, centre = sides * (runs - 1), shift * np.sqrt(runs / sides)
    limit = stats.t.ppf(0.975, freedom)
    return stats.nct.sf(limit, freedom, centre) + stats.nct.cdf(-limit, freedom, centre)


def test_normal_runs_have_the_power_of_the_t_test():
    table = power(normal_runs(400, a=0, b=0.8, c=-0.8, d=0), "condition", [30, 10])
    assert table["runs"].tolist() == [10, 30] * 3
    assert table["difference"].tolist() == pytest.approx([0.8, 0.8, -0.8, -0.8, 0, 0])
    expected = t_test_power(table["difference"].abs(), table["runs"])
    assert table["power"].tolist() == pytest.approx(expected, abs=0.025)
    # The ends are the powers at the ends of the usual interval for the standardised difference.
    margin = 1.96 * np.sqrt(2 / 400 + 0.8**2 / 1600)
    for column, shift in (("power_low", 0.8 - margin), ("power_high", 0.8 + margin)):
        expected = t_test_power(shift, table["runs"][:4])
        assert table[column][:4].tolist() == pytest.approx(expected, abs=0.025)
    assert table["simulated_runs"].eq(400).all()


def test_a_small_pilot_admits_that_there_may_be_no_effect():
    row = power(normal_runs(8, a=0, b=0.8), "condition", 20).iloc[0]
    assert row["power_low"] < 0.08 < 0.6 < row["power"] < 0.95 < row["power_high"]


def test_paired_runs_are_drawn_whole():
    table = normal_runs(200, early=0, late=0.5)
    late = table["condition"] == "late"
    table["complexity"] = table["complexity"].where(late, 10) + table["system"] % 200 * 7 % 50
    table = table.assign(run=table["system"] % 200)
    found = power(table, "condition", 20)["power"].item()
    assert found == pytest.approx(t_test_power(0.5, 20, sides=1), abs=0.025)


def test_where_contrast_has_no_interval_there_is_no_power():
    table = normal_runs(5, a=0, b=1).assign(n_terms=[2] * 5 + [3] * 5)
    found = power(table, "condition", 5).set_index("measure")
    assert found.loc["n_terms", ["power", "power_low", "power_high"]].isna().all()
    assert found.loc["complexity"].notna().all()


@pytest.mark.parametrize("runs", [1, [5, 0], [], 2.5, "5", 1001])
def test_a_number_of_runs_that_gives_no_interval_is_refused(runs):
    with pytest.raises(InputError, match="whole numbers from 2"):
        power(normal_runs(5, a=0, b=1), "condition", runs)


def test_it_has_the_rows_of_contrast_and_draws_them(tmp_path):
    results = simulate(DESIGN | {"replicates": 4})
    options = {"baseline": 9, "burn_in": 0}
    table = power(results, "transmission.bottleneck", 3, out=tmp_path / "a", **options)
    differences = contrast(results, "transmission.bottleneck", **options)
    pd.testing.assert_frame_equal(table.iloc[:, :4], differences.iloc[:, :4])
    assert (tmp_path / "a" / "power.png").stat().st_size
    assert "“Bottleneck: 9”" in (tmp_path / "a" / "captions.txt").read_text("utf-8")


def test_the_command_prints_the_table_and_draws_beside_a_file(tmp_path, command_here):
    table = normal_runs(6, a=0, b=1)
    table.to_csv(file := tmp_path / "compared.csv", index=False)
    done = command_here("power", file, "--by", "condition", "--runs", "4, 8")
    printed = pd.read_csv(io.StringIO(done.stdout))
    pd.testing.assert_frame_equal(printed, power(table, "condition", [4, 8]))
    assert (tmp_path / "power" / "power.pdf").exists()
    done = command_here("power", file, "--by", "condition", "--runs", "4-8")
    assert (done.returncode, "as in 5,10,20" in done.stderr) == (2, True)


@pytest.mark.slow
def test_the_prediction_is_the_share_of_fresh_experiments_that_find_the_effect():
    """Chance alone gives the gap a standard error of up to 2.1 points, so fewer runs won't do."""
    by, chains, experiments = "transmission_bottleneck", 4, 1500
    predicted = power(simulate(DESIGN | {"replicates": 3000}), by, chains).set_index("measure")
    fresh = simulate(DESIGN | {"replicates": chains * experiments, "seed": 1}).generations
    last = fresh[fresh["generation"] == 1].assign(experiment=lambda t: t["replicate"] // chains)
    for measure in ("n_terms", "complexity", "change", "coverage", "overlap"):
        # As a table of `compare`, in which `contrast` holds each experiment apart.
        runs = last[["experiment", by]].assign(system=last["run"], complexity=last[measure])
        found = contrast(runs, by)
        share = ((found["low"] > 0) | (found["high"] < 0)).mean()
        assert len(found) == experiments
        assert predicted["power"][measure] == pytest.approx(share, abs=0.05)
    assert predicted["power"].between(0.3, 0.7).any()
