"""Legends can be left out or shared, and hide nothing."""

import contextlib
import inspect

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib.figure import Figure

from huechain.experiments import InputError, plots
from huechain.experiments.plots.lettering import shortened

KEY = "transmission_bottleneck"
MOVES = pd.DataFrame(
    [("R|Y|G|B", "R|Y|GB", 9), ("R|Y|GB", "RYGB", 8), ("RYGB", "RY|GB", 7), ("R|YGB", "RYGB", 6)],
    columns=["from_type", "to_type", "transitions"],
)


@pytest.fixture(scope="module")
def arguments(swept, laboratory):
    """Data and keywords for each public plot."""
    run, lab_run = swept.runs["run"][0], laboratory.runs["run"][0]
    hues, chips = {"space": swept.space(run)}, {"space": laboratory.space(lab_run)}
    line = pd.DataFrame({"complexity": [0.0, 2], "accuracy": [0.0, 1]})
    typed = pd.DataFrame({"run": ["a"], "type": "R", "basic": True, "system_type": "W|KRYGB"})
    card = line.assign(measure=["a", "b"], gap=0, gap_low=0, gap_high=0)
    curve = pd.DataFrame({"examples": [5, 10], "n_participants": 1})
    ends = dict.fromkeys(["score", "low", "high", "power", "power_low", "power_high"], 0.5)
    chosen = pd.DataFrame({"model": ["a", "b"], "note": "", "runs": 5} | ends)
    return {
        "power_plot": (chosen, {"hue": "model"}),
        "ranking_plot": (chosen, {}),
        "best_examples_plot": (pd.DataFrame({"cell": ["C9"]}), {}),
        "learning_curve_plot": (curve.assign(n_answers=9, bits=1.0, guess_bits=2.0), {}),
        "scorecard_plot": (card.assign(language_mean=0, language_sd=1), {}),
        "efficiency_plot": (line, {"frontier": line}),
        "heat_map": (swept.generations, {"x": KEY, "y": "generation"}),
        "lifetime_plot": (swept.lifetimes, {"last_generation": 8, "hue": KEY}),
        "lineage_plot": (swept.read("naming", runs=[run]), hues),
        "measure_plot": (swept.generations, {"hue": KEY}),
        "membership_plot": (swept.model(run).adults()[0].membership(), hues),
        "mode_map": (laboratory.read("naming", runs=[lab_run]).query("generation == 0"), chips),
        "scatter_plot": (swept.generations, {"x": "complexity", "hue": KEY}),
        "system_type_plot": (typed, {}),
        "transition_plot": (MOVES, {}),
        "type_plot": (typed, {}),
    }


@pytest.mark.parametrize(
    "name",
    [name for name in dir(plots) if "ax" in inspect.signature(getattr(plots, name)).parameters],
)
def test_every_plot_can_leave_out_its_legend(arguments, name):
    data, keywords = arguments[name]
    for legend in (True, False):
        ax = Figure().subplots()
        assert getattr(plots, name)(data, **keywords, legend=legend, ax=ax) is ax
        # Names of terms have a minor tick to make room, and a colour bar is beside them.
        assert (
            bool(ax.get_legend() or ax.xaxis.get_minorticklocs().size or ax.figure.axes[1:])
            == legend
        )


def test_a_notebook_that_turns_interactive_within_the_style_goes_on_showing_figures():
    with mpl.rc_context({"interactive": False, "font.size": 20}):
        with contextlib.suppress(KeyError), plots.paper_style():
            mpl.interactive(True)
            raise KeyError
        assert mpl.is_interactive()
        assert mpl.rcParams["font.size"] == 20


def test_four_panels_in_the_journal_style_share_one_legend(swept, clashes, tmp_path):
    before = dict(mpl.rcParams)
    with plots.paper_style():
        figure = Figure(figsize=(3.4, 3.4), layout="constrained")
        measures = ["n_terms", "agreement", "complexity", "change"]
        for ax, measure in zip(figure.subplots(2, 2).flat, measures, strict=True):
            plots.measure_plot(swept.generations, y=measure, hue=KEY, ax=ax)
        legend = plots.share_legend(figure)
    assert dict(mpl.rcParams) == before
    plots.save_figure(figure, tmp_path / "four", ["svg"])
    assert [text.get_text() for text in legend.get_texts()] == ["8", "30"]
    assert not clashes(figure)
    for ax in figure.axes:
        assert ax.get_legend() is None
        assert ax.xaxis.label.get_fontsize() == 8
        assert not legend.get_window_extent().overlaps(ax.bbox)


def test_legends_that_disagree_are_not_shared(swept):
    wider = swept.generations.query(f"{KEY} == 30")
    for data, hue, message in (
        (wider, KEY, "looks different"),
        (wider, "replicate", "different things"),
    ):
        left, right = Figure().subplots(1, 2)
        plots.measure_plot(swept.generations, hue=KEY, ax=left)
        plots.measure_plot(data, hue=hue, ax=right)
        with pytest.raises(InputError, match=message):
            plots.share_legend(left.figure)


def test_types_stand_in_order_of_their_terms_and_clear_of_the_legend():
    figure = Figure(figsize=(3.3, 2.6), layout="constrained")
    ax = plots.transition_plot(MOVES, ax=figure.subplots())
    figure.draw_without_rendering()
    boxes = {text.get_text().split()[0]: text for text in ax.texts if text.get_text()}
    columns = {name: box.get_position()[0] for name, box in boxes.items()}
    assert columns == {"RYGB": 0, "RY|GB": 1, "R|YGB": 1, "R|Y|GB": 2, "R|Y|G|B": 3}
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list("1234")
    legend = ax.get_legend().get_window_extent()
    assert not any(legend.overlaps(box.get_window_extent()) for box in boxes.values())


def test_a_long_label_keeps_the_value_of_every_swept_key():
    titles = [f"Bottleneck: {size}; Informativeness: 0.5" for size in (8, 30)]
    assert shortened(titles) == [f"Bottleneck: {size}\nInformativeness: 0.5" for size in (8, 30)]


def test_the_efficiency_plot_shares_a_legend_with_a_measure(swept):
    systems = swept.generations.assign(accuracy=0.5)
    left, right = Figure(layout="constrained").subplots(1, 2)
    plots.measure_plot(systems, hue=KEY, ax=left)
    plots.efficiency_plot(systems, frontier=systems, hue=KEY, ax=right)
    legend = plots.share_legend(left.figure)
    assert [text.get_text() for text in legend.get_texts()] == ["8", "30", "Frontier"]
    assert legend.get_title().get_text() == "Bottleneck (examples)"
