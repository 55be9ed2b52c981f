"""The methods, the report, the closing summary and the figures of runs that drew their settings."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from huechain.experiments import methods_paragraph, simulate
from huechain.experiments.plots import scatter_plot
from huechain.experiments.runner.closing import closing_summary

BOTTLENECK = "transmission.bottleneck"
ONE_RUN = {"replicates": 1, "generations": 2}
GROUPS = [{"name": "a", "size": 2}, {"name": "b", "size": 2}]
KINDS = [{"name": "odd", "share": 0.5, "transmission.informativeness": 1}]
WORD = {"generation": 1, "introduce": {"term": "azul", "colours": [5], "speakers": 0.5}}


def methods(ranges, wcs=None, **config):
    vary = {key: {"low": low, "high": high} for key, (low, high) in ranges.items()}
    return methods_paragraph(simulate(ONE_RUN | config | {"vary": vary}, wcs=wcs))


@pytest.mark.parametrize(
    ("ranges", "config"),
    [
        # Each has an end at its default, or at a value that turns it off.
        ({BOTTLENECK: (20, 40), "noise.word": (0, 0.2), "population.size": (1, 10)}, {}),
        ({"learner.reliability": (0.5, 0.8), "learner.width_bias": (-1, 0)}, {}),
        ({"learner.background_salience": (0.5, 1)}, {"learner.salient_hues": [5]}),
        ({"start.n_terms": (3, 12), "space.need_variation": (0, 1)}, {"start.system": "random"}),
        ({"transmission.sharpness": (0.5, 1)}, {"transmission.production": "match"}),
        ({"communication.rounds": (0, 1), "communication.tolerance": (2, 9)}, {}),
        (
            {"population.degree": (2, 4), "population.rewiring": (0, 0.1)},
            {"population.network": "small_world"},
        ),
        (
            {
                "space.lightness": (0.5, 1),
                "space.red_green": (0, 1),
                "space.need_smoothing": (0, 0.4),
            },
            {"space.kind": "chips", "space.need": "wcs"},
        ),
        (
            {"population.groups.a.start.n_terms": (3, 5), "population.groups.b.size": (2, 6)},
            {"population.groups": GROUPS, "start.system": "random"},
        ),
        ({"population.contact": (0, 0.3)}, {"population.groups": GROUPS}),
        (
            {
                "population.kinds.odd.share": (0.1, 1),
                "population.kinds.odd.learner.reliability": (0.2, 0.8),
                "population.kinds.odd.transmission.frequency": (0, 2),
                BOTTLENECK: (20, 40),
            },
            {"population.kinds": KINDS},
        ),
        ({"schedule.0.introduce.examples": (2, 7)}, {"schedule": [WORD]}),
    ],
)
@pytest.mark.filterwarnings("error:Pydantic serializer")
def test_the_methods_give_a_range_wherever_they_would_give_the_value(
    made_up_survey, ranges, config
):
    text = methods(ranges, made_up_survey, **config)
    rest = re.sub(r"Each run drew its own .*? no others\.", "", text)
    for key, (low, high) in ranges.items():
        assert f"{key} (from {low} to {high})" in text
        assert f" {low} to {high}" in rest, key
    assert ("otherwise of the kind default" in text) == ("population.kinds" in config)


def test_the_methods_tell_drawn_from_fixed_in_time_and_by_condition():
    text = methods(
        {BOTTLENECK: (20, 40)},
        generations=3,
        schedule=[{"generation": 3, BOTTLENECK: 40}],
        conditions=[{"name": "drawn"}, {"name": "fixed", BOTTLENECK: 40}],
    )
    for part in (
        f"Conditions differed in {BOTTLENECK}.",
        f"In the condition “drawn”, each run drew its own {BOTTLENECK} (from 20 to 40), uniformly",
        "“drawn”, before generation 3, a learner remembered 20 to 40 examples",
        "from generation 3, a learner remembered 40 examples",
        "In the condition “fixed”, a learner remembered 40 examples",
    ):
        assert part in text


def test_the_methods_say_how_the_need_varied():
    text = methods({}, space={"need_variation": 0.4})
    assert "Before any variation, every colour was needed equally often; each run then" in text
    assert "s = 0.4" in text
    assert "Gaussian of deviation 12.5 hues" in text
    assert "drew" not in text


@pytest.fixture(scope="module")
def drawn(run):
    vary = {
        BOTTLENECK: {"low": 5, "high": 80, "log": True},
        "population.degree": {"low": 2, "high": 4},
    }
    return run(replicates=12, generations=2, population={"size": 6, "network": "ring"}, vary=vary)


def test_the_closing_summary_gives_the_ranges(drawn):
    text = closing_summary(drawn, drawn=False)
    assert "bottleneck drawn from 5 to 80 on a log scale" in text
    assert "real mean degree: 2 to 4 in ring" in text


def test_a_folder_gets_a_figure_for_each_drawn_key(drawn, figures, clashes):
    found = figures(drawn)
    assert "drawn_population_degree" in found
    figure = found["drawn_transmission_bottleneck"].figure
    last = drawn.generations.query("generation == 2").merge(drawn.runs)
    dots = figure.axes[1].collections[0].get_offsets()
    assert sorted(dots.tolist()) == sorted(
        last[["transmission_bottleneck", "agreement"]].to_numpy().tolist()
    )
    assert not clashes(figure)


def test_a_scatter_plot_averages_each_run_and_then_each_bin():
    runs = pd.DataFrame({"run": list("abcdefghij"), "x": np.arange(10.0)})
    rows = pd.concat([runs.assign(n_terms=runs["x"]), runs.assign(n_terms=3 * runs["x"])])
    ax = scatter_plot(rows, x="x", ax=Figure().subplots())
    assert ax.collections[0].get_offsets().tolist() == [[x, 2 * x] for x in range(10)]
    assert ax.lines[0].get_xydata().tolist() == [[2, 4], [7, 14]]
