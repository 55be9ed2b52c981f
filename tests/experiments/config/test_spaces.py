"""The grid and users' spaces, from a config to the figures and pages. Also the named foci."""

import itertools
import os
import re
import sys
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

from huechain.experiments import (
    InputError,
    build_model,
    learn,
    load_results,
    methods_paragraph,
    run_experiment,
    simulate,
)
from huechain.experiments.plots import write_report
from huechain.learners import Layout, Settings, Space, check_space
from huechain.learners.spaces.grid import Grid, GridSettings
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import NAMED_FOCI

SMALL = {"replicates": 2, "generations": 2, "population.size": 3, "start.n_terms": 3}
TONES = """
import os
import numpy as np
from huechain.learners import Settings, Space

assert not os.environ.get("NO_CODE_MAY_RUN")

class Tones(Space):
    class Settings(Settings):
        shape: str = "even"
        step: float = 1.0
        names: str = ""

    noun, unit = "tone", "semitones"

    def __init__(self, settings, labels):
        if settings.step > 12:
            raise ValueError("space.step must be within an octave")
        super().__init__(list(labels))
        self.step = settings.step

    @classmethod
    def from_settings(cls, settings, read):
        labels = read("text", settings.names).split() if settings.names else "CDEFGAB"
        return cls(settings, labels)

    @property
    def distances(self):
        return self.step * np.abs(np.subtract.outer(range(self.size), range(self.size)))
"""


class Line(Space):
    """The least that a space can be."""

    def __init__(self, settings):
        super().__init__(np.arange(5))

    @cached_property
    def distances(self):
        return np.abs(np.subtract.outer(self.labels, self.labels)).astype(float)


@pytest.fixture
def tones(tmp_path):
    (tmp_path / "tones.py").write_text(TONES)
    text = 'replicates = 2\ngenerations = 2\nspace.kind = "tones:Tones"\nstart.n_terms = 3\n'
    (tmp_path / "tones.toml").write_text(text)
    return tmp_path / "tones.toml"


@pytest.mark.parametrize("shape", [[5], [3, 4], [1, 4], [2, 3, 2]])
def test_a_grid_has_every_box_once_and_city_block_distances(shape):
    check_space(Grid, shape=shape)
    grid = Grid(GridSettings(shape=shape))
    items = list(itertools.product(*map(range, shape)))
    intervals = [list(itertools.combinations_with_replacement(range(n), 2)) for n in shape]
    boxes = [
        [
            all(low <= at <= high for at, (low, high) in zip(item, box, strict=True))
            for item in items
        ]
        for box in itertools.product(*intervals)
    ]
    assert grid.labels == list(range(len(items)))
    assert sorted(grid.hypotheses.members().tolist()) == sorted(boxes)
    assert np.ptp(grid.hypotheses.prior) == 0
    assert grid.distances.tolist() == [
        [sum(abs(a - b) for a, b in zip(one, other, strict=True)) for other in items]
        for one in items
    ]


def test_a_grid_is_laid_out_row_by_row_with_its_layers_apart():
    assert Grid(GridSettings(shape=[2, 3])).layout.items.tolist() == [[0, 1, 2], [3, 4, 5]]
    layers = Grid(GridSettings(shape=[2, 2, 2])).layout
    assert layers.items.tolist() == [[0, 1, -1, 4, 5], [2, 3, -1, 6, 7]]


def test_a_learner_on_a_line_follows_the_size_principle(tmp_path):
    (tmp_path / "heard.csv").write_text("term,colour\nlow,0\n")
    settings = ["space.kind=grid", "space.shape=[3]", "learner.reliability=1"]
    curve = learn(tmp_path / "heard.csv", overrides=settings)["membership"]
    # The intervals that hold item 0 have the likelihoods 1, 1/2 and 1/3.
    np.testing.assert_allclose(curve, np.array([11, 5, 2]) / 11)


def test_the_grid_needs_nothing_that_a_users_space_lacks():
    own = {"space": {"kind": "huechain.learners.spaces.grid:Grid", "shape": [3, 4]}}
    built_in = simulate(SMALL | {"space": {"kind": "grid", "shape": [3, 4]}})
    assert simulate(SMALL | own).naming.equals(built_in.naming)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"kind": "grid", "shape": [1]}, "2 to 2,000 items"),
        ({"kind": "grid", "shape": [2, 2, 2, 2]}, "space.shape must be a list of 1 to 3 items"),
        ({"kind": "grid", "shape": [40, 40]}, "Use a smaller grid"),
        ({"shape": [3, 3]}, "space.kind is not grid"),
        ({"kind": "grid", "shap": [3]}, "Did you mean space.shape"),
        ({"kind": "gird"}, "hue, chips, taxonomy and grid, or a plug-in"),
    ],
)
def test_a_wrong_space_is_refused(space, message):
    with pytest.raises(InputError, match=message):
        build_model({"space": space})


def test_a_users_keys_are_its_own_and_its_errors_name_it(tones):
    model = build_model(tones, overrides=["space.shape=odd", "space.step=2"])
    assert model.world.space.distances.max() == 12
    for setting, message in [
        ("space.step=13", "with the plug-in tones:Tones, space.step must be within an octave"),
        ("space.step=0", "tones:Tones breaks the contract: `distances`"),
        ("space.stepp=2", "Did you mean space.step"),
        ("start.system=english", "on the hue circle only"),
        ("learner.kind=continuous", "does not fit the Tones space"),
    ]:
        with pytest.raises(InputError, match=message):
            build_model(tones, overrides=[setting])


def test_a_stored_space_opens_without_its_code_and_its_folder_extends(tones, tmp_path, monkeypatch):
    (tmp_path / "names.txt").write_text("do re mi fa")
    settings = ["sweep.space.step=[1, 2.5]", "space.names=names.txt"]
    out = run_experiment(tones, tmp_path / "out", overrides=settings, figures=False).path
    (tmp_path / "names.txt").unlink()
    run_experiment(out / "config.toml", out, overrides=["replicates=3"], figures=False)

    monkeypatch.setenv("NO_CODE_MAY_RUN", "1")
    for name in [name for name in sys.modules if name.startswith("huechain_plugin_")]:
        monkeypatch.setattr(sys.modules[name], "Tones", None, raising=False)
    results = load_results(out)
    assert len(results.runs) == 6
    assert set(results.naming["colour"]) == {"do", "re", "mi", "fa"}
    for run, step in zip(results.runs["run"], results.runs["space_step"], strict=True):
        space = results.space(run)
        assert (space.distances.max(), space.layout.form) == (3 * step, "tiles")
    text = methods_paragraph(results)
    assert 'Agents named 4 tones (the space tones:Tones), with shape = "even", step = 1 or' in text


@pytest.mark.slow
@pytest.mark.parametrize(
    "space", [{"kind": "grid", "shape": [9]}, {"kind": "grid", "shape": [2, 2, 3]}, {"kind": Line}]
)
def test_runs_figures_and_the_report_work_on_any_space(space, tmp_path):
    config = SMALL | {"space": space, "communication.rounds": 1, "noise.jitter": 1}
    results = run_experiment(config, tmp_path, workers=2)
    assert results.generations["success"].between(0, 1).all()
    drawn = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert drawn >= {"measures", "membership"}
    assert drawn & {"lineages", "mode_maps"}
    assert "Agents named" in write_report(tmp_path).read_text(encoding="utf-8")


def test_the_default_hypotheses_are_the_distinct_balls():
    check_space(Line)
    found = {"".join(str(int(held)) for held in row) for row in Line(None).sets()}
    single = {"10000", "01000", "00100", "00010", "00001"}
    assert found == single | {
        "11000",
        "11100",
        "01110",
        "00111",
        "00011",
        "11110",
        "01111",
        "11111",
    }


def broken(**parts):
    return type("Broken", (Line,), parts)


def line(scale=1.0):
    return scale * Line(None).distances


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (Settings, "subclass `Space`"),
        (broken(__init__=lambda self, _: None), r"super\(\).__init__"),
        (
            broken(__init__=lambda self, _: Space.__init__(self, list("aAbcd"))),
            "labels must differ",
        ),
        (broken(__init__=lambda self, _: Space.__init__(self, [1, "b"])), "all whole numbers"),
        (broken(distances=line().astype(int)), "array of floats"),
        (broken(distances=line(-1.0)), "not negative"),
        (broken(distances=line() + 1), "0 from an item to itself"),
        (broken(distances=np.triu(line())), "the same both ways"),
        (
            broken(distances=cached_property(lambda _: line(np.random.default_rng().random()))),
            "seed",
        ),
        (broken(sets=lambda _: np.ones((2, 4))), "a column for each item"),
        (broken(sets=lambda _: np.eye(6, 5)), "must hold an item"),
        (broken(sets=lambda _: np.eye(4, 5)), "each item must be in"),
        (broken(hex=["red"] * 5), "`hex`"),
        (broken(layout=Layout([(0, 0)] * 5)), "share a place"),
        (broken(layout=Layout([(0, 0.5)] * 5)), "whole numbers"),
        (broken(layout=Layout([(0, n) for n in range(5)], row_names="ab")), "name every row"),
    ],
)
def test_check_space_fails_a_broken_space(space, message):
    with pytest.raises(AssertionError, match=message):
        check_space(space)


def test_unique_hues_paint_the_circle_but_change_no_learner():
    plain, marked = HueCircle(40), HueCircle(40, [7, 19, 26, 30])
    assert marked.paint()[7] == "#d7263d" != plain.paint()[7]
    np.testing.assert_array_equal(marked.perceived_lab, plain.perceived_lab)


@pytest.mark.parametrize(("foci", "red"), [("english", "G3"), ("wcs", "G1")])
def test_the_named_foci(foci, red, tmp_path):
    cells = ["G1", "G3", "A0", "J0", "C9", "F17", "F29"]
    rows = [f"c{n},{10 * n},{n},0,{cell}" for n, cell in enumerate(cells)]
    (tmp_path / "chips.csv").write_text("\n".join(["chip,L,a,b,cell", *rows]))
    space = {"kind": "chips", "palette": tmp_path / "chips.csv", "foci": foci}
    built = build_model({"space": space}).world.space
    assert [built.names[focus] for focus in built.foci] == ["A0", "J0", red, "C9", "F17", "F29"]


def test_the_english_foci_are_berlin_and_kays():
    folder = Path(os.environ.get("HUECHAIN_DATA", "")) / "berlin_kay"
    if not folder.is_dir():
        pytest.skip("needs Berlin & Kay's data in HUECHAIN_DATA/berlin_kay")
    words, foci = (
        [row.split("\t") for row in (folder / name).read_text("latin-1").splitlines()]
        for name in ("BK-dict.txt", "BK-foci.txt")
    )
    number = {row[3]: row[2] for row in words if row[0] == "6"}
    chosen = {row[2]: row[3] for row in foci if row[0] == "6"}
    names = ("white", "black", "red", "yellow", "green", "blue")
    for name, cell in zip(names, NAMED_FOCI["english"], strict=True):
        spans = re.findall(r"([A-J])(\d+)(?:\.\.(\d+))?", chosen[number[name]])
        assert any(
            row == cell[0] and int(low) <= int(cell[1:]) <= int(high or low)
            for row, low, high in spans
        )
