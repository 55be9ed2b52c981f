"""Whole experiments with the neural learner, and its study."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from plain_neural import small_chain
from running import assert_same_tables, run

from huechain.experiments import build_model, learn, methods_paragraph, simulate
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.studies import neural
from huechain.experiments.studies.replicate import write_study
from huechain.experiments.studies.study import StudyRunner

BOTH_LEARNERS = small_chain(
    replicates=2,
    population__size=2,
    sweep={"learner.kind": ["neural", "bayes"]},
    learner__kind=None,
)


@pytest.fixture(scope="module")
def results(made_up_survey, tmp_path_factory):
    return run(BOTH_LEARNERS, tmp_path_factory.mktemp("neural"), wcs=made_up_survey)


def test_a_seed_gives_one_run_which_replays(results):
    last = results.generations.groupby("run").tail(1).set_index("run")
    assert last["complexity"].is_unique
    for name, row in last.iterrows():
        model = results.model(name)
        model.run_model()
        assert [model.measures()[key] for key in ("complexity", "success")] == [
            row["complexity"],
            row["success"],
        ]


def test_a_folder_that_is_resumed_on_threads_has_the_same_tables(results, made_up_survey, tmp_path):
    run(BOTH_LEARNERS | {"replicates": 1}, tmp_path, out="grown", wcs=made_up_survey)
    with ThreadPoolExecutor(2) as threads:
        grown = run(BOTH_LEARNERS, tmp_path, out="grown", wcs=made_up_survey, executor=threads)
    assert_same_tables(grown.path, results.path)


@pytest.mark.slow
def test_workers_and_a_cluster_give_the_same_tables(results, made_up_survey, tmp_path):
    from distributed import Client, LocalCluster

    on_workers = run(BOTH_LEARNERS, tmp_path, wcs=made_up_survey, workers=2)
    assert_same_tables(on_workers.path, results.path)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster) as client:
        remote = run(BOTH_LEARNERS, tmp_path, wcs=made_up_survey, executor=client.get_executor())
    assert_same_tables(remote.path, results.path)


def test_a_run_is_the_same_on_every_processor():
    """The figures came out alike with AVX-512 and with `NUMBA_CPU_NAME=generic`."""
    chips = pd.DataFrame(
        [(n, 10 * n, 9 * n % 70 - 30, 23 * n % 90 - 40) for n in range(1, 10)],
        columns=["colour", "L", "a", "b"],
    )
    model = build_model(small_chain(space__palette=chips, communication__rounds=300))
    model.run_model()
    pinned = [5.956404872823363, 3.0056633820204297, 0.016760396985837644, 0.0211713902736701]
    assert model.snapshot().membership.sum(axis=1) == pytest.approx(pinned, rel=1e-12)


def test_the_methods_say_how_each_learner_played(results, made_up_survey):
    def methods(**keys):
        return methods_paragraph(simulate(small_chain(**keys), wcs=made_up_survey))

    rewarded, remembered = "both players learned from a reward", "both players remembered"
    alone = methods()
    for part in (
        rewarded,
        "5 games with itself",
        "4 words, with no example of any",
        "Carlsson, E.",
    ):
        assert part in alone
    assert remembered not in alone
    for part in (rewarded, remembered, "5 games with randomly drawn partners"):
        assert part in methods_paragraph(results)
    groups = [{"name": "old", "learner": {"kind": "bayes"}}, {"name": "new"}]
    mixed = methods(population__size=None, population__groups=groups)
    assert f"{remembered} a success; agents of new instead made their own guesses" in mixed


def test_one_neural_learner_can_be_trained_on_a_table(made_up_survey):
    examples = pd.DataFrame({"term": ["white", "black"], "colour": ["A0", "F0"]})
    keys = ["space.kind=chips", "learner.kind=neural"]
    curves = learn(examples, overrides=keys, wcs=made_up_survey)
    assert curves.groupby("term")["membership"].max().min() > 0.9


def test_the_shipped_experiment_has_the_studys_settings(made_up_survey):
    def settings(config):
        experiment = load_experiment(config, wcs=made_up_survey)
        resolved = [experiment.setup(point).resolved() for point in experiment.design.points]
        return [{k: v for k, v in each.items() if not k.startswith("record.")} for each in resolved]

    study = neural.CHAIN | {"conditions": neural.REFERENCE.as_conditions()}
    assert settings("neural") == settings(study)


@pytest.mark.slow
def test_the_study_holds(shared_data, tmp_path):
    runner = StudyRunner(workers=1, wcs=shared_data / "wcs", quick=True)
    judged = write_study("neural", neural.STUDY, runner, tmp_path).dropna(subset="holds")
    assert len(judged) == 8
    assert judged["holds"].all(), judged.to_string()
