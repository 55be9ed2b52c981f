"""The figure of what is left of the founders' words."""

import numpy as np
from matplotlib.colors import to_hex

from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.map_figures import inheritance_figures
from huechain.experiments.plots.maps import NEWCOMER
from huechain.experiments.plots.style import paper_style, settle

KEYS = ["transmission_informativeness", "transmission_bottleneck"]
RECORD = {"measures": ["kept"]}


def drawn(results):
    with paper_style():
        found = list(inheritance_figures(StoredExperiment(results), "two"))
    for each in found:
        settle(each.figure)
    return found


def test_a_founders_word_keeps_its_paint_and_the_means_are_the_tables(run, clashes):
    sweep = {"transmission.informativeness": [0, 1], "transmission.bottleneck": [5, 10, 20]}
    results = run(space={"hues": 20}, transmission={"invention": 0.2}, record=RECORD, sweep=sweep)
    ((_, figure, caption),) = drawn(results)
    assert not clashes(figure)
    assert "in 6 runs" in caption
    assert "a mean over 2 runs" in caption
    grid, means = figure.subfigs
    (legend,) = grid.legends
    paint = {
        text.get_text(): to_hex(patch.get_facecolor())
        for text, patch in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }
    seen = set()
    for ax, run_id in zip(grid.axes, results.runs.query("replicate == 0")["run"], strict=True):
        naming = results.read("naming", runs=[run_id])
        top = naming["share"].round(9).groupby([naming["generation"], naming["colour"]]).idxmax()
        cells = [to_hex(cell / 255) for cell in ax.images[0].get_array().data.reshape(-1, 4)]
        assert cells == [paint.get(term, NEWCOMER) for term in naming.loc[top, "term"]]
        seen |= set(cells)
    assert seen == set(paint.values())
    kept = results.generations.query("generation == 3").groupby(KEYS)["kept"].mean().unstack()
    np.testing.assert_allclose([line.get_ydata() for line in means.axes[0].lines], kept)


def test_founders_who_differ_get_no_legend(run):
    results = run(record=RECORD, sweep={"start.system": ["english", "random"]})
    ((_, figure, _),) = drawn(results)
    assert figure.subfigs[0].legends == []


def test_it_is_drawn_where_kept_is_recorded(run, swept):
    assert len(drawn(run(record=RECORD))) == 1
    assert drawn(swept) == []
