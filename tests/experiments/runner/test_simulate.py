"""Experiments in memory, and the limit on what a run records."""

import pandas as pd
import pytest
from running import every_feature, run

from huechain.experiments import InputError, RunError, compare, plots, simulate, summarise
from huechain.experiments.config import checks
from huechain.experiments.runner import recorder


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_gives_the_tables_of_run_experiment_and_writes_nothing(workers, tmp_path, monkeypatch):
    stored = run(every_feature(), tmp_path)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    results = simulate(every_feature(), workers=workers)
    assert (results.tables, results.axes, results.config) == (
        stored.tables,
        stored.axes,
        stored.config,
    )
    for name in stored.tables:
        pd.testing.assert_frame_equal(getattr(results, name), stored.read(name), check_exact=True)
    pd.testing.assert_frame_equal(summarise(results), summarise(stored))
    assert not any((tmp_path / "empty").iterdir())
    with pytest.raises(InputError, match="has no folder"):
        _ = results.path


def test_compare_and_replay_take_its_result(made_up_survey, tmp_path):
    config = {"replicates": 2, "generations": 2, "space.kind": "chips"}
    results, stored = (
        simulate(config, wcs=made_up_survey),
        run(config, tmp_path, wcs=made_up_survey),
    )
    pd.testing.assert_frame_equal(
        *(compare(each, wcs=made_up_survey) for each in (results, stored))
    )
    model = results.model(results.runs["run"][1])
    model.run_model()
    assert model.measures()["complexity"] == results.generations["complexity"].iloc[-1]


def test_a_measure_that_looks_at_mesas_agents_finds_the_living():
    def listed(view):
        return len(set(view.agents[0].model.agents) & set(view.agents))

    config = {"replicates": 1, "generations": 3, "population.size": 4, "record.measures": [listed]}
    assert simulate(config).generations["listed"].tolist() == [4, 4, 4, 4]


WORDY = {"replicates": 1, "transmission": {"production": "match", "invention": 0.1}}


def test_a_run_with_too_many_words_to_record_stops_early_with_the_remedy():
    config = WORDY | {"generations": 2000, "population.size": 100}
    with pytest.raises(RunError, match=r"at generation \d\d this run .* Raise record.every"):
        simulate(config)


@pytest.mark.parametrize("record", [{}, {"tables": [], "memberships": True}])
def test_the_limit_counts_the_rows_of_any_table(record, monkeypatch):
    config = WORDY | {"generations": 8, "record": record}
    whole = simulate(config)
    monkeypatch.setattr(recorder, "_CELLS_AT_ONCE", 1000)
    for name in whole.tables:
        pd.testing.assert_frame_equal(simulate(config).read(name), whole.read(name))
    monkeypatch.setattr(checks, "MAX_RECORDED_ROWS", 5000)
    with pytest.raises(RunError, match="the limit is 5,000"):
        simulate(config)


def test_one_runs_id_needs_no_list():
    results = simulate({"replicates": 2, "generations": 1})
    last = results.runs["run"].iloc[-1]
    assert results.read("generations", runs=last)["run"].tolist() == [last, last]


def test_a_plot_that_is_given_whole_results_asks_for_a_table():
    results = simulate({"replicates": 1, "generations": 1})
    space = results.space(results.runs["run"][0])
    for plot, options in [(plots.measure_plot, {}), (plots.lineage_plot, {"space": space})]:
        with pytest.raises(InputError, match="one table of them is needed"):
            plot(results, **options)
