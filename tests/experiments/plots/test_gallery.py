"""Which figures a folder gets, what they show, and that their text is clear."""

import logging
import re

import numpy as np
import pytest

from huechain.experiments import run_experiment
from huechain.experiments.people.best_examples import best_examples
from huechain.experiments.people.compare import compare
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.map_figures import membership_figures
from huechain.experiments.plots.style import paper_style, settle
from huechain.experiments.plots.typology_figures import typology_figures
from huechain.experiments.store.results import ReplayError

UNIQUE_HUES = [3, 8, 12, 16]


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.fixture
def clear(clashes):
    """Check that no text overlaps or is cut off and that captions count runs. Give the names."""

    def clear(found):
        assert {name: clashes(each.figure) for name, each in found.items()} == {
            name: [] for name in found
        }
        assert all(re.search(r"\d runs?\b", each.caption) for each in found.values())
        return set(found)

    return clear


def test_the_check_for_overlaps_can_fail(swept, figures, clashes):
    figure = figures(swept)["final_measures"].figure
    assert not clashes(figure)
    figure.set_size_inches(2, 1.5)
    assert clashes(figure)


@pytest.mark.parametrize("width", [pytest.param("one", marks=pytest.mark.slow), "two"])
@pytest.mark.parametrize("kind", ["hue", "chips", "taxonomy", "grid"])
@pytest.mark.parametrize("terms", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_every_term_is_named(run, figures, clear, drawn_texts, made_up_survey, kind, terms, width):
    results = run(
        wcs=made_up_survey,
        replicates=1,
        generations=0,
        space={"kind": kind},
        start={"system": "random", "n_terms": terms},
        record={"tables": ["naming", "terms"]},
    )
    found = figures(results, width)
    assert clear(found) == {"membership", "mode_maps" if kind in ("chips", "grid") else "lineages"}
    for each in found.values():
        assert set(results.terms["term"]) <= {text for text, _ in drawn_texts(each.figure)}
        assert each.figure.get_figwidth() * 25.4 == pytest.approx({"one": 85, "two": 175}[width])


def test_terms_without_room_are_counted(run, figures, clear, drawn_texts):
    results = run(replicates=1, generations=0, start={"system": "random", "n_terms": 100})
    found = figures(results, "one")
    clear(found)
    texts = [text for text, _ in drawn_texts(found["lineages"].figure)]
    assert f"+{100 - sum(text.startswith('w') for text in texts)} more" in texts


@pytest.mark.slow
def test_no_swept_key_is_averaged_away(run, figures, clear):
    sweep = {
        "transmission.bottleneck": [4, 8, 16],
        "noise.colour": [0, 0.5],
        "learner.knows_need": [True, False],
    }
    results = run(
        generations=1,
        space={"hues": 12},
        population={"size": 1},
        sweep=sweep,
        record={"tables": ["generations"]},
    )
    found = figures(results)
    assert clear(found) >= {"measures_n_terms", "final_measures", "heat_maps"}
    assert len(found["measures_n_terms"].figure.axes) == 4
    final = results.generations.query("generation == 1")
    means = final.groupby(["learner_knows_need", "noise_colour", "transmission_bottleneck"])[
        "n_terms"
    ].mean()
    for panel, knows in enumerate([True, False]):
        lines, heat = (found[name].figure.axes[panel] for name in ("final_measures", "heat_maps"))
        assert lines.get_title().endswith(str(knows).lower())
        expected = means.xs(knows).unstack().to_numpy()
        np.testing.assert_allclose([line.get_ydata() for line in lines.lines], expected)
        np.testing.assert_allclose(heat.collections[0].get_array(), expected[::-1])
    first, second = found["final_measures"].figure.axes[:2]
    assert first.get_ylim() == second.get_ylim()
    assert first.get_ylim()[0] < means.min() < means.max() < first.get_ylim()[1]


@pytest.mark.slow
def test_a_caption_says_what_was_left_out(run, figures):
    sweep = {"transmission.bottleneck": list(range(1, 15))}
    found = figures(run(replicates=1, generations=1, space={"hues": 12}, sweep=sweep))
    assert legend_of(found["measures"].figure) == ["1", "4", "6", "9", "11", "14"]
    assert "6 of the 14 values" in found["measures"].caption
    assert "12 of the 14 conditions" in found["lineages"].caption
    assert len(found["final_measures"].figure.axes[0].lines[0].get_xdata()) == 14


def test_groups_are_drawn_apart(run, figures, clear):
    groups = [
        {"name": "_coast", "size": 2},
        {"name": "hills", "size": 2, "start": {"system": "random"}},
    ]
    results = run(population={"groups": groups, "contact": 0.2})
    found = figures(results)
    clear(found)
    assert legend_of(found["groups"].figure) == ["_coast", "hills"]
    for panel, measure in ((0, "n_terms"), (-1, "agreement_between")):
        means = results.groups.groupby(["group", "generation"])[measure].mean().unstack()
        lines = found["groups"].figure.axes[panel].lines
        np.testing.assert_allclose([line.get_ydata() for line in lines], means)
    starts = [
        sum(text.get_position()[1] < 0 for text in ax.texts) for ax in found["lineages"].figure.axes
    ]
    assert starts == [6, 12]
    for ax in found["lineages"].figure.axes:
        assert ax.bbox.height > ax.get_tightbbox().height / 2


@pytest.mark.parametrize("control", [True, False])
def test_types_stand_beside_the_control_or_a_warning(run, figures, clear, control):
    salient = {"name": "salient", "learner": {"salient_hues": UNIQUE_HUES}}
    conditions = [salient, {"name": "control"}][: 1 + control]
    results = run(
        space={"hues": 20, "unique_hues": UNIQUE_HUES},
        conditions=conditions,
        record={"tables": ["terms", "transitions"]},
    )
    found = figures(results)
    assert clear(found) == {"types", "transitions", "membership"}
    counts = results.terms.query("generation == 3").groupby("condition", sort=False)["basic"].sum()
    names = counts.index if control else ["Evolved"]
    expected = [f"{name} ({count} terms)" for name, count in zip(names, counts, strict=True)]
    assert legend_of(found["types"].figure)[1:] == expected
    assert ("No control" in found["types"].caption) != control


@pytest.mark.slow
def test_the_figures_beside_the_survey_are_those_of_compare(
    laboratory, made_up_survey, figures, clear
):
    found = figures(laboratory, wcs=made_up_survey)
    assert clear(found) >= {"mode_maps", "efficiency", "nearest_languages", "distance_to_survey"}
    pairs = compare(laboratory, wcs=made_up_survey, generations=range(4), pairs=True)
    alike = pairs[pairs["language_terms"] == pairs["start_n_terms"]]
    figure = found["distance_to_survey"].figure
    assert legend_of(figure) == ["3", "4"]
    assert "None has 9 terms" in figure.get_supxlabel()
    for ax, measure in zip(figure.axes, ("vi", "gnid"), strict=True):
        means = alike.groupby(["start_n_terms", "generation"])[measure].mean().unstack()
        np.testing.assert_allclose([line.get_ydata() for line in ax.lines], means)

    card = compare(laboratory, wcs=made_up_survey, scorecard=True)
    gaps = [line.get_xdata() for line in found["scorecard"].figure.axes[0].lines[1:]]
    np.testing.assert_allclose(np.concatenate(gaps), card["gap"])

    survey, *evolved = (ax for ax in found["best_examples"].figure.axes if ax.images)
    space = laboratory.space(laboratory.runs["run"][0])
    sources = {survey: best_examples("wcs", wcs=made_up_survey)}
    by_terms = best_examples(laboratory).groupby("start_n_terms")
    for ax, chosen in (
        sources | dict(zip(evolved, dict(list(by_terms)).values(), strict=True))
    ).items():
        counts = chosen["colour"].value_counts().reindex(space.labels, fill_value=0)
        assert ax.images[0].get_array()[tuple(space.grid.T)].tolist() == counts.tolist()

    last = compare(laboratory, wcs=made_up_survey)
    ends = [
        line.get_xydata()
        for line in found["efficiency"].figure.axes[0].lines
        if line.get_linestyle() == "None"
    ]
    np.testing.assert_allclose(np.vstack(ends), last[["complexity", "accuracy"]])
    assert [ax.get_title() for ax in found["nearest_languages"].figure.axes[1::2]] == [
        f"Survey language {row.nearest_language}, at gNID {row.gnid:.2f}"
        for row in last.query("replicate == 0").itertuples()
    ]


def test_types_on_chips_stand_beside_the_surveys(run, made_up_survey, clear):
    results = run(
        wcs=made_up_survey,
        replicates=4,
        space={"kind": "chips", "foci": ["A0", "F0", "D1", "B3", "D5", "D8"]},
        record={"tables": ["generations", "transitions", "naming"]},
    )
    with paper_style():
        drawn = typology_figures(StoredExperiment(results, made_up_survey), "two")
        found = {each.name: each for each in drawn}
    for each in found.values():
        settle(each.figure)
    assert clear(found) == {"system_types", "transitions"}
    (ax,) = found["system_types"].figure.axes
    names = [tick.get_text() for tick in ax.get_xticklabels()]
    table = compare(results, wcs=made_up_survey, types=True).set_index("system_type")
    table = table.groupby(lambda name: name if name in names else "other").sum().loc[names]
    for bars, column in zip(ax.containers, ("language_share", "share"), strict=True):
        np.testing.assert_allclose(bars.datavalues, table[column])
    starts = results.transitions.groupby("from_type")["transitions"].sum()
    boxes = [text.get_text() for text in found["transitions"].figure.axes[0].texts]
    assert f"{starts.idxmax()}\n{starts.max() / starts.sum():.1%}" in boxes


def test_without_the_survey_its_figures_are_skipped(laboratory, figures, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("huechain"), "propagate", True)
    with caplog.at_level(logging.INFO, "huechain"):
        assert set(figures(laboratory)) == {"measures", "final_measures", "mode_maps", "membership"}
    assert "fetch-wcs" in caplog.text


@pytest.mark.parametrize(
    ("config", "names"),
    [
        ({"record": {"tables": []}}, {"membership"}),
        ({"record": {"tables": ["naming"], "every": 2}}, {"lineages", "membership"}),
        (
            {"transmission": {"bottleneck": 0}, "space": {"unique_hues": UNIQUE_HUES}},
            {"measures", "lineages", "transitions", "lifetimes", "membership"},
        ),
        (
            {
                "sweep": {"space.kind": ["hue", "taxonomy"]},
                "record": {"tables": ["naming", "terms"]},
            },
            {"lineages", "membership_hue", "membership_taxonomy"},
        ),
        (
            {"sweep": {"record.tables": [["generations"], ["naming"]]}},
            {"measures", "final_measures", "lineages", "membership"},
        ),
    ],
)
def test_a_folder_gets_the_figures_that_it_has_data_for(run, figures, clear, config, names):
    assert clear(figures(run(**config))) == names


def test_a_run_that_cannot_be_replayed_is_left_out_aloud(swept, monkeypatch):
    def refuse(run):
        raise ReplayError("another release made it")

    monkeypatch.setattr(swept, "replay", refuse)
    experiment = StoredExperiment(swept)
    assert list(membership_figures(experiment, "two", False)) == []
    assert "cannot be replayed" in experiment.skipped[0]


SPACE = """
import numpy as np
from huechain.learners import Layout, Space

class Days(Space):
    noun = "day"
    distances = abs(np.arange(6.0) - np.arange(6.0)[:, None])

    def __init__(self, settings):
        super().__init__(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"])

class Halves(Days):
    layout = Layout([divmod(day, 3) for day in range(6)], "Half", "Day", ["early", "late"])
"""


@pytest.mark.parametrize(
    ("kind", "name", "label"), [("Days", "lineages", "Wed"), ("Halves", "mode_maps", "late")]
)
def test_a_users_space_is_drawn_in_its_own_words(
    tmp_path, figures, clear, drawn_texts, kind, name, label
):
    (tmp_path / "days.py").write_text(SPACE)
    config = f'replicates = 1\ngenerations = 2\nstart.n_terms = 2\nspace.kind = "days:{kind}"\n'
    (tmp_path / "days.toml").write_text(config + 'record.tables = ["naming"]')
    quietly = {"workers": 1, "figures": False, "progress": False}
    found = figures(run_experiment(tmp_path / "days.toml", tmp_path / "out", **quietly))
    assert clear(found) == {name}
    assert label in {text for text, _ in drawn_texts(found[name].figure)}
    assert "for each day" in found[name].caption
