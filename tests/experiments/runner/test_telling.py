"""What a run tells its user: the estimate, the progress and the closing summary."""

import logging

import pytest

from huechain.experiments import estimate_experiment
from huechain.experiments.config import experiment
from huechain.experiments.pools import _ClusterCapacity
from huechain.experiments.runner import estimate
from huechain.experiments.runner.closing import closing_summary, final_means


def test_the_estimate_counts_each_stage_of_a_schedule_by_its_length(monkeypatch):
    def one_second_an_example(setup, _):
        return setup.settings.transmission.bottleneck * setup.settings.generations, 0

    monkeypatch.setattr(estimate, "_trial", one_second_an_example)
    schedule = [
        {"generation": 101, "transmission.bottleneck": 1000},
        {"generation": 151, "noise.colour": 0.2},
        {"generation": 191, "transmission.bottleneck": 5},
    ]
    config = {"replicates": 1, "generations": 200, "transmission.bottleneck": 10}
    found = estimate_experiment(config | {"schedule": schedule}, workers=1)
    assert found.seconds == pytest.approx(100 * 10 + 90 * 1000 + 10 * 5)


@pytest.mark.parametrize("generations", [0, 200])
def test_the_estimate_of_disk_follows_a_late_schedule(generations):
    config = {"generations": generations, "population.size": 2, "record.memberships": True}
    steady = estimate_experiment(config).disk_bytes
    assert steady > 0
    if generations:
        schedule = [{"generation": 60, "population.size": 40}]
        assert estimate_experiment(config | {"schedule": schedule}).disk_bytes > 3 * steady


def test_a_long_check_says_how_far_it_is(command_here, monkeypatch):
    monkeypatch.setattr(experiment, "_SECONDS_BETWEEN_MESSAGES", -1)
    done = command_here("run", "chain", "--dry-run", "--set", "sweep.noise.word=[0,0.1]")
    assert "Checked 1 of " in done.stderr
    assert "Estimated time" in done.stdout


def test_a_cluster_says_once_that_its_last_worker_has_gone(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("huechain"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("huechain"), "propagate", False)
    capacity = _ClusterCapacity(iter([2, 0, 0, 1, 1]).__next__, "ADDRESS")
    assert [capacity() for _ in range(5)] == [6, 2, 2, 4, 4]
    gone, back = caplog.messages
    assert "no worker" in gone
    assert "has joined" in back


def test_the_closing_summary_prints_swept_values_as_meant(run):
    results = run(sweep={"noise.colour": [0.1, 0.1 + 0.2]})
    said = closing_summary(results, drawn=False)
    assert "colour swept over 0.1 and 0.3;" in said
    assert "complexity is below" not in said
    assert "degree" not in said
    assert list(final_means(results)) == ["noise_colour", "runs", *results.measures]


def test_the_closing_summary_names_every_key_that_was_set(run):
    results = run(
        space={"hues": 12, "unique_hues": [0, 3, 6, 9]},
        learner={"width_bias": 2},
        transmission={"informativeness": 1},
        population={"groups": [{"name": "a", "size": 3, "learner.exponent": 2}, {"name": "b"}]},
        record={"every": 2},
        conditions=[{"name": "x", "transmission": {"frequency": 1}}, {"name": "y"}],
        sweep={"population.contact": [0, 0.5]},
        schedule=[{"generation": 1, "noise.word": 0.25}],
    )
    said = closing_summary(results, drawn=False)
    for part in (
        "hues 12; unique_hues [0, 3, 6, 9]",
        "width_bias 2",
        "informativeness 1",
        "group a: size 3; learner.exponent 2",
        "record: every 2",
        "frequency by condition",
        "contact swept over 0 and 0.5",
        "schedule, from generation 1: noise.word 0.25",
    ):
        assert part in said
    for untouched in ("sharpness", "rewiring", "exclusivity", "communication", "memberships"):
        assert untouched not in said


def test_the_closing_summary_gives_each_networks_real_degree(run):
    networks = ["ring", "small_world", "scale_free", "complete"]
    sweep = {"population.network": networks, "noise.colour": [0, 0.1]}
    conditions = [{"name": "bayes"}, {"name": "hebb", "learner.kind": "hebb"}]
    results = run(replicates=1, generations=1, population={}, sweep=sweep, conditions=conditions)
    line = "real mean degree: 2 in ring; 4 in small_world; 3.2 in scale_free; 9 in complete\n"
    assert line in closing_summary(results, drawn=False)


def test_the_degree_follows_files_groups_and_schedules(run, tmp_path):
    (tmp_path / "path.txt").write_text("0 1\n1 2\n")
    groups = [{"name": "a", "size": 5}, {"name": "b", "size": 10}]
    growth = [{"generation": 1, "population.size": 20}]
    conditions = [
        {"name": "file", "population": {"network": str(tmp_path / "path.txt"), "size": 3}},
        {"name": "two", "population": {"network": "scale_free", "groups": groups}},
        {"name": "grows", "population.network": "scale_free", "schedule": growth},
    ]
    results = run(replicates=1, generations=1, population={}, conditions=conditions)
    said = closing_summary(results, drawn=False)
    assert f"1.33 in {tmp_path / 'path.txt'} (condition file);" in said
    assert "2.4 to 3.2 in scale_free (condition two);" in said
    assert "3.2 to 3.6 in scale_free (condition grows)\n" in said


def test_the_closing_summary_warns_of_terms_that_mean_nothing(run):
    results = run(
        space={"hues": 12},
        population={"size": 40},
        start={"system": "random", "n_terms": 4},
        transmission={"production": "match", "fixed_terms": True},
        noise={"colour": 1},
    )
    assert "Warning: complexity is below 0.1 bit, though" in closing_summary(results, drawn=False)


@pytest.mark.slow
def test_progress_shows_in_a_notebook_that_has_no_widgets(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    source = (
        "import sys; sys.modules['ipywidgets'] = None\n"
        "from huechain.experiments import run_experiment\n"
        "_ = run_experiment({'replicates': 3, 'generations': 2}, workers=2, figures=False)"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (output,) = notebook.cells[0].outputs
    assert output.data["text/plain"] == f"experiment {'█' * 30} 3/3 runs"
