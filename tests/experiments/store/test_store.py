import gc
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from running import assert_same_tables, every_feature, run, stored_tables

from huechain.experiments import InputError, build_model, load_results
from huechain.learners import Space
from huechain.learners.base import Blueprint
from huechain.learners.bayes.posterior import Posterior
from huechain.simulation.model import ColourModel

CHIPS = Path(__file__).parents[2] / "data/pinned/chips.csv"
SMALL = {"replicates": 2, "generations": 3, "sweep": {"transmission.bottleneck": [10, 20]}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "config", [SMALL, pytest.param(every_feature(), marks=pytest.mark.slow)], ids=["small", "all"]
)
def test_workers_and_executors_give_the_same_tables(config, tmp_path):
    thresholds = gc.get_threshold()
    alone = run(config, tmp_path)
    assert alone.runs["seed"].is_unique
    assert_same_tables(alone.path, run(config, tmp_path, workers=2).path)
    with ThreadPoolExecutor(3) as threads:
        assert_same_tables(alone.path, run(config, tmp_path, executor=threads).path)
    assert gc.get_threshold() == thresholds


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"learner.near_miss": 2, "space.hues": 12},
        {"space": {"kind": "chips", "palette": CHIPS}, "start.n_terms": 4},
    ],
    ids=["the defaults", "near misses", "chips"],
)
def test_finished_work_is_freed_though_the_collector_seldom_runs(config, tmp_path):
    """A sweep holds no finished model, and a session only the tables of its last experiment."""

    def alive():
        counts = Counter(map(type, gc.get_objects()))
        watched = ColourModel, Blueprint, Posterior, Space
        return {kind: count for kind, count in counts.items() if issubclass(kind, watched)}

    def experiment():
        run(config | {"replicates": 6, "generations": 2}, tmp_path)
        return alive()

    usual = gc.get_threshold()
    experiment()
    gc.collect()
    gc.set_threshold(10**9)
    try:
        assert experiment() == experiment() == experiment()
    finally:
        gc.set_threshold(*usual)


def test_tables_open_without_the_package_and_say_which_run(tmp_path):
    sweep = {
        "noise.colour": [0, 0.5],
        "learner.salient_hues": [[], [1, 2]],
        "population.teachers": [1, "all"],
    }
    results = run({"replicates": 1, "generations": 1, "sweep": sweep}, tmp_path)
    tables = stored_tables(results.path)
    assert sorted(tables) == results.tables
    assert tables.keys() >= {"runs", "generations", "terms", "naming", "colours", "lifetimes"}
    for name, table in tables.items():
        assert table.equals(results.read(name))
        assert list(table)[:5] == [
            "run",
            "replicate",
            "noise_colour",
            "learner_salient_hues",
            "population_teachers",
        ]
    assert tables["runs"].iloc[-1, 2:5].tolist() == [0.5, "[1, 2]", "all"]
    assert tables["runs"]["seed"].dtype == "int64"


def test_a_seed_depends_only_on_the_seed_the_values_and_the_replicate(tmp_path):
    few = run(SMALL, tmp_path)
    more = run(SMALL, tmp_path, "replicates=3", "sweep.transmission.bottleneck=[5, 20, 10]")
    pd.testing.assert_frame_equal(few.naming, few.runs[["run"]].merge(more.naming))
    assert run(SMALL, tmp_path, "noise.colour=0.3").runs.equals(few.runs)
    assert set(run(SMALL, tmp_path, "seed=1").runs["seed"]).isdisjoint(few.runs["seed"])
    one, one_point_zero = (run(SMALL, tmp_path, f"sweep.noise.colour=[{x}]") for x in ("1", "1.0"))
    assert one.runs["run"].equals(one_point_zero.runs["run"])


def test_build_model_is_that_replicate(tmp_path):
    results = run({"replicates": 2, "generations": 1}, tmp_path)
    models = results.model(results.runs["run"][1]), build_model({}, replicate=1)
    for model in models:
        model.step()
    assert models[0].agents[3].membership().equals(models[1].agents[3].membership())


def test_a_folder_is_extended_in_place_with_only_the_missing_runs(tmp_path, monkeypatch):
    from huechain.experiments.runner import recorder

    conditions = every_feature()["conditions"][4:]
    config = every_feature() | {"generations": 3, "conditions": conditions}
    smaller = config | {"replicates": 1, "conditions": conditions[:2]}
    before = run(smaller, tmp_path, "sweep.population.scheme=['overlapping']", out="grown")
    seeds, record_run = [], recorder.record_run
    monkeypatch.setattr(
        recorder, "record_run", lambda s, seed: seeds.append(seed) or record_run(s, seed)
    )
    grown = run(config, tmp_path, out="grown")
    assert sorted(seeds) == sorted(set(grown.runs["seed"]) - set(before.runs["seed"]))
    assert set(before.naming["run"]) == set(before.runs["run"])
    assert_same_tables(grown.path, run(config, tmp_path).path)
    finished = contents(grown.path)
    run(config, tmp_path, out="grown")
    assert contents(grown.path) == finished


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("noise.colour=0.2", "noise.colour is 0.1 there, and 0.2 here"),
        ("learner.kind=hebb", 'learner.kind is "bayes" there, and "hebb" here'),
        ("generations=4", "generations is 3 there, and 4 here"),
        ("seed=1", "seed is 0 there, and 1 here"),
        ("replicates=1", "replicates is 2 there"),
        ("sweep.transmission.bottleneck=[10, 30]", "also has 20"),
        ("sweep.noise.word=[0, 0.1]", "noise.word is swept only here"),
        ("conditions=[{name='a'}]", "conditions here, but none there"),
        ("record.every=2", "record.every"),
    ],
)
def test_another_experiment_is_refused_with_the_difference(change, named, tmp_path):
    before = contents(run(SMALL, tmp_path, out="taken").path)
    with pytest.raises(InputError, match=named):
        run(SMALL, tmp_path, change, out="taken")
    assert contents(tmp_path / "taken") == before


def test_a_changed_input_file_is_refused(tmp_path):
    need = tmp_path / "need.csv"
    need.write_text("from,to,weight\n0,49,1\n50,99,2\n")
    run(SMALL, tmp_path, f"space.need={need}", out="taken")
    assert (tmp_path / "taken/inputs/need.csv").read_bytes() == need.read_bytes()
    need.write_text("from,to,weight\n0,49,1\n50,99,3\n")
    with pytest.raises(InputError, match=r"need\.csv has changed"):
        run(SMALL, tmp_path, f"space.need={need}", out="taken")


def test_inputs_with_one_name_are_both_kept(tmp_path):
    for folder, term in (("a", "x"), ("b", "y")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "start.csv").write_text(f"from,to,term\n0,99,{term}\n")
    (tmp_path / "c.toml").write_text('[sweep]\nstart.system = ["a/start.csv", "b/start.csv"]')
    results = run(tmp_path / "c.toml", tmp_path, "replicates=1", "generations=0")
    assert [results.model(run_id).world.words for run_id in results.runs["run"]] == [("x",), ("y",)]


@pytest.mark.parametrize("theirs", ["notes.txt", "provenance.json", "config.toml"])
def test_a_folder_that_it_did_not_make_is_left_alone(theirs, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / theirs).write_text("{}")
    with pytest.raises(InputError, match="mine"):
        run(SMALL, tmp_path, out="mine")
    assert contents(tmp_path) == {tmp_path / "mine" / theirs: b"{}"}


def test_a_second_writer_is_refused(tmp_path):
    (tmp_path / "busy").mkdir()
    with (
        FileLock(tmp_path / "busy/.lock"),
        pytest.raises(InputError, match="another run is writing"),
    ):
        run(SMALL, tmp_path, out="busy")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("naming.parquet", b"PAR1", "naming.parquet is not as it was written"),
        ("naming.parquet", None, "naming.parquet is missing"),
        ("provenance.json", b"{", "is damaged"),
        ("provenance.json", None, "holds no results"),
        ("provenance.json", json.dumps({"format_version": 99}).encode(), "newer format 99"),
    ],
)
def test_a_damaged_or_newer_folder_is_a_clear_error(file, content, message, tmp_path):
    path = run(SMALL, tmp_path, out="hurt").path / file
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(InputError, match=message):
        load_results(path.parent).read("naming")
    with pytest.raises(InputError):
        run(SMALL, tmp_path, "replicates=3", out="hurt")
