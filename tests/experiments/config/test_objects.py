"""Python objects in place of names and files."""

import sys
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from running import assert_same_tables, command, run

from huechain.experiments import (
    InputError,
    InputWarning,
    RunError,
    build_model,
    learn,
    load_results,
    simulate,
)
from huechain.learners import Learner

SMALL = {"replicates": 2, "generations": 2, "space.hues": 12, "transmission.bottleneck": 8}
QUICKLY = ("--workers=1", "--no-figures")


def near(reach):
    class Near(Learner):
        def curve(self, colours):
            return self.space.distances[colours].min(axis=0) <= reach

    return Near


def test_a_class_is_stored_replayed_and_resumed_until_it_changes(tmp_path):
    learner = near(1)
    first = run(SMALL | {"learner.kind": learner}, tmp_path, out="own")
    assert first.config["learner"]["kind"] == "python:Near"
    assert first.provenance["components"]["python:Near"]["stored"]
    model = load_results(first.path).model(first.runs["run"][0])
    model.step()
    assert model.as_stored
    assert type(model.places[0].learner) is not learner
    assert_same_tables(first.path, run(first.path / "config.toml", tmp_path).path)
    assert run(SMALL | {"learner.kind": near(1)}, tmp_path, "replicates=3", out="own").finished
    with pytest.raises(InputError, match=r"made by other code.*python:Near has changed"):
        run(SMALL | {"learner.kind": near(2)}, tmp_path, "replicates=4", out="own")


def test_namesakes_in_a_sweep_are_kept_apart():
    table = simulate(SMALL | {"sweep": {"learner.kind": [near(0), near(6)]}}).generations
    coverage = table.query("generation == 2").groupby("learner_kind")["coverage"].mean()
    assert coverage["python:Near"] < coverage["python:Near_2"] == 1


def test_what_cannot_be_pickled_runs_here_and_the_results_say_so(tmp_path):
    lock = threading.Lock()

    def locked(view):
        with lock:
            return 1

    with pytest.warns(InputWarning, match="python:locked cannot be pickled"):
        results = run(SMALL | {"record.measures": [locked]}, tmp_path)
    assert (results.generations["locked"] == 1).all()
    assert results.provenance["components"]["python:locked"]["stored"] is False
    with pytest.raises(InputError, match="could not be pickled"):
        load_results(results.path).model(results.runs["run"][0])


def test_tables_and_graphs_give_what_their_files_would(tmp_path):
    start = pd.DataFrame({"hue": range(12), "term": ["NA"] * 5 + ["b"] * 7})
    need = pd.DataFrame({"weight": np.arange(12.0)}, index=pd.Index(range(12), name="colour"))
    graph = nx.relabel_nodes(nx.path_graph(11), {10: 20})
    start.to_csv(tmp_path / "start.csv", index=False)
    need.to_csv(tmp_path / "need.csv")
    nx.to_pandas_edgelist(graph).to_csv(tmp_path / "edges.csv", index=False)
    keys = ("start.system", "space.need", "population.network")
    files = [tmp_path / f"{name}.csv" for name in ("start", "need", "edges")]
    given, named = (
        run(SMALL | {"population.size": 11} | dict(zip(keys, values, strict=True)), tmp_path)
        for values in ([start, need, graph], files)
    )
    assert_same_tables(given.path, named.path)
    assert_same_tables(given.path, run(given.path / "config.toml", tmp_path).path)


def test_a_matrix_keeps_its_row_names_and_overrides_take_objects():
    names = ["cat", "dog", "car"]
    matrix = pd.DataFrame([[1, 0.8, 0.1], [0.8, 1, 0.2], [0.1, 0.2, 1]], names, names)
    model = build_model({"space.kind": "taxonomy"}, overrides={"space.similarities": matrix})
    assert sorted(model.world.space.labels) == sorted(names)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"population.network": nx.karate_club_graph()}, "different values of `weight`"),
        ({"population.network": nx.Graph([(0, 1, {"Value": 5}), (1, 2)])}, "values of `Value`"),
        ({"population.network": nx.DiGraph([(0, 1)])}, "undirected"),
        ({"population.network": nx.Graph({0: [1], 2: []})}, "2 would have no neighbour"),
        ({"population.network": nx.path_graph(4)}, "set the size to 4"),
        ({"record.measures": [lambda view: 1]}, "make it with `def`"),
        ({"learner.kind": dict}, "subclasses `Learner`"),
    ],
)
def test_bad_objects(value, message):
    with pytest.raises(InputError, match=message):
        build_model(value)


def test_a_series_as_a_need_goes_by_its_index():
    counts = pd.Series([3, 3, 3, 3, 2, 2, 2, 1, 1, 0]).value_counts()
    config = {"replicates": 1, "generations": 0, "start.system": "random", "space.hues": 4}
    for need in (
        {"space": {"need": counts}},
        {"sweep": {"space.need": [counts]}},
        {"space.need": pd.Series([1, 2, 3, 4], index=[7, 8, 9, 10])},
    ):
        assert simulate(config | need).colours["need"].tolist() == pytest.approx(
            [0.1, 0.2, 0.3, 0.4]
        )
    with pytest.raises(InputError, match="a list in the colours' order"):
        learn(pd.DataFrame({"term": ["a"], "hue": [1]}), overrides={"space.need": counts})


def test_a_loose_file_that_a_cell_uses_is_stored_and_may_not_change(tmp_path, monkeypatch):
    (tmp_path / "my_helper.py").write_text("def answer():\n    return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    cell = {"__name__": "__main__"}
    exec("import my_helper\ndef mine(view):\n    return my_helper.answer()", cell)
    config = SMALL | {"record.measures": [cell["mine"]]}
    try:
        stored = run(config, tmp_path, out="out")
        run(config, tmp_path, "replicates=3", out="out")
        exec("def answer():\n    return 22", vars(cell["my_helper"]))
        with pytest.raises(InputError, match="python:mine"):
            run(config, tmp_path, "replicates=4", out="out")
    finally:
        del sys.modules["my_helper"]
    (tmp_path / "my_helper.py").unlink()
    done = command("run", stored.path / "config.toml", "--out", tmp_path / "again", *QUICKLY)
    assert done.returncode == 0, done.stderr
    assert set(load_results(tmp_path / "again").generations["mine"]) == {1}


@pytest.mark.parametrize(
    "space", [{"kind": "hue"}, {"kind": "taxonomy"}, {"kind": "chips", "hue_pull": 0.5}]
)
def test_a_plugin_cannot_change_the_tables_that_runs_share(space, made_up_survey):
    model = build_model({"space": space, "start.system": "random"}, wcs=made_up_survey)
    blueprint = model.agents[0].learner.blueprint
    names = ["distances", "perceived_distances"]
    if space["kind"] == "chips":
        names += ["lab", "perceived_lab", "grid"]
    for table in [
        blueprint.need,
        blueprint.salience,
        *(getattr(blueprint.space, n) for n in names),
    ]:
        with pytest.raises(ValueError, match="read-only"):
            table *= 2


def test_a_measure_cannot_take_the_name_of_a_summarys_column():
    def runs(view):
        return 1

    with pytest.raises((InputError, RunError), match="runs"):
        simulate(SMALL | {"record.measures": [runs]})


CELLS = [
    """
import numpy as np
from pydantic import Field
from huechain.experiments import run_experiment, simulate
from huechain.learners import Learner, LearnerSettings
""",
    """
class Width(LearnerSettings):
    width: float = Field(default=2.0, gt=0)

def bump(distances, width):
    return np.exp(-distances / width)

class Smooth(Learner):
    Settings = Width

    def curve(self, colours):
        return bump(self.space.distances[colours].min(axis=0), self.settings.width)

def widest(view):
    return view.shares.sum(axis=1).max()
""",
    """
config = {
    "replicates": 3, "generations": 3, "learner.kind": Smooth, "record.measures": [widest],
    "sweep": {"learner.width": [1, 5]},
}
stored = run_experiment(config, "out", workers=2, figures=False)
""",
    "shared = simulate(config, workers=2)",
    """
assert stored.generations.equals(shared.generations)
assert stored.generations.equals(simulate(config).generations)
assert stored.generations["widest"][0] == 26
""",
]


@pytest.mark.slow
def test_in_a_jupyter_kernel_cells_run_on_two_workers_with_a_bar_and_no_warning(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    from jupyter_client import KernelManager

    def execute(cells):
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        kernel = KernelManager()
        kernel.kernel_spec.argv[0] = sys.executable
        resources = {"metadata": {"path": str(tmp_path)}}
        nbclient.NotebookClient(notebook, km=kernel, resources=resources).execute(cleanup_kc=True)
        return [cell.outputs for cell in notebook.cells]

    outputs = execute(CELLS)
    for shown in outputs[2:4]:
        assert "6/6" in str(shown)
    assert [each for shown in outputs for each in shown if each.get("name") == "stderr"] == []
    # After a restart the same cells extend the folder, and its runs replay.
    more = CELLS[2].replace('"replicates": 3', '"replicates": 4').replace("workers=2", "workers=1")
    replay = (
        "model = stored.model(stored.runs['run'][0]); model.run_model(); assert model.as_stored"
    )
    execute([*CELLS[:2], more, replay])
