"""Plots that set naming systems beside the survey's languages."""

import re

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from huechain.experiments.analysis.intervals import run_columns
from huechain.experiments.analysis.wording import heading
from huechain.experiments.errors import InputError
from huechain.experiments.plots.legends import Hue, labelled_legend, require_columns
from huechain.experiments.plots.lettering import label_axes, literal, points, wrapped
from huechain.experiments.plots.maps import grid_axes
from huechain.experiments.plots.style import Look, axes_or_current, colour_bar, whole_numbers
from huechain.learners.spaces.space import Layout

_PLANE = ["complexity", "accuracy"]
_DOTS: Look = {"linestyle": "none", "mec": "white", "mew": 0.3, "markersize": 4, "zorder": 4}
_MUNSELL_ROWS, _MUNSELL_COLUMNS = "ABCDEFGHIJ", 41


def efficiency_plot(
    systems: pd.DataFrame,
    *,
    frontier: pd.DataFrame,
    languages: pd.DataFrame | None = None,
    hue: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Rows of `compare` under the `frontier`, among `languages` that are measured under its need.

    Each `run` is a path through its generations, with a marker at its end.
    """
    sets = Hue.of(systems, hue, alone="Systems")
    require_columns(systems, *_PLANE)
    ax = axes_or_current(ax)
    best = frontier.sort_values("complexity")[_PLANE].to_numpy(float).T
    handles, names = [ax.add_artist(Line2D(*best, color="black", linewidth=1))], ["Frontier"]
    if languages is not None:
        x, y = languages[_PLANE].to_numpy(float).T
        ax.scatter(x, y, marker="+", color="0.25", s=10, linewidth=0.5, zorder=3)
        handles.append(Line2D([], [], marker="+", color="0.25", linestyle="none"))
        names.append("Survey languages")
    for look, ends in sets.split(systems):
        if {"run", "generation"} <= set(ends):
            chains = ends.sort_values("generation").groupby(run_columns(ends), sort=False)
            for _, chain in chains:
                path = chain[_PLANE].to_numpy(float).T
                ax.plot(*path, color=look["color"], linewidth=0.3, alpha=0.3)
            ends = chains.tail(1)
        handles += ax.plot(*ends[_PLANE].to_numpy(float).T, **look | _DOTS)
    # The view fits the systems and the frontier above them. The rest of the frontier is far longer.
    span = pd.concat([systems, languages])["complexity"].agg(["min", "max"]).dropna()
    ax.update_datalim(np.column_stack([span, np.interp(span, *best)]))
    ax.autoscale_view()
    label_axes(ax, heading("complexity"), heading("accuracy"))
    if legend:
        labelled_legend(ax, handles, names + sets.names, sets.title)
    return ax


def scorecard_plot(
    scorecard: pd.DataFrame, *, hue: str | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """The table of `compare(scorecard=True)`: each measure's `gap`, with its 95% interval.

    The grey band is one standard deviation of the languages. Where the table has several sets,
    `hue` is the column that tells them apart.
    """
    sets = Hue.of(scorecard, hue, alone="Systems")
    require_columns(
        scorecard, "measure", "gap", "gap_low", "gap_high", "language_mean", "language_sd"
    )
    if scorecard.duplicated(["measure", *sets.columns]).any():
        raise InputError("these rows hold several sets. Choose one, or tell them apart by `hue`.")
    ax = axes_or_current(ax)
    measures = pd.Index(scorecard["measure"].unique())
    handles: list[Artist] = [ax.axvspan(-1, 1, color="0.92", linewidth=0)]
    ax.axvline(0, color="0.3", linewidth=0.6)
    for turn, (look, rows) in enumerate(sets.split(scorecard)):
        dodge = (turn - (len(sets.looks) - 1) / 2) * 0.7 / len(sets.looks)
        at = measures.get_indexer(rows["measure"]) + dodge
        gap, low, high = rows[["gap", "gap_low", "gap_high"]].to_numpy(float).T
        ax.hlines(at, low, high, color=look["color"], linewidth=0.8)
        handles += ax.plot(gap, at, **look | _DOTS)
    labels = []
    for place, (measure, rows) in enumerate(scorecard.groupby("measure", sort=False)):
        known = rows[["language_mean", "language_sd"]].dropna().drop_duplicates().to_numpy()
        beside = "\nlanguages: {:.3g} ± {:.2g}".format(*known[0]) if len(known) == 1 else ""
        labels.append(literal(heading(measure)) + beside)
        if rows["gap"].isna().all():
            ax.text(0, place, " Undefined", size=7, va="center")
    ax.set_yticks(range(len(measures)), labels)
    for label in ax.get_yticklabels():
        # Two lines must fit in a row, whatever the user's style.
        label.set_fontsize(min(float(label.get_fontsize()), points(ax)[1] / len(measures) / 2.6))
    ax.set_ylim(len(measures) - 0.5, -0.5)
    ax.set_xlabel(wrapped("Gap from the languages (their standard deviations)", points(ax)[0]))
    if legend:
        labelled_legend(ax, handles, ["Languages' mean ± sd", *sets.names], sets.title)
    return ax


def best_examples_plot(
    choices: pd.DataFrame, *, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """How many rows of `best_examples` chose each `cell` of the Munsell grid.

    White and black dwarf the rest, so the scale ends at the highest count among the hues. Its
    `legend` is the colour bar.
    """
    require_columns(choices, "cell")
    counts = np.zeros((len(_MUNSELL_ROWS), _MUNSELL_COLUMNS))
    for cell, count in choices["cell"].value_counts(dropna=False).loc[lambda n: n > 0].items():
        found = re.fullmatch(r"([A-J])(\d+)", str(cell))
        if not found or int(found[2]) >= _MUNSELL_COLUMNS:
            raise InputError(f"{cell!r} is no cell of the Munsell grid, which has A0 to J40.")
        counts[_MUNSELL_ROWS.index(found[1]), int(found[2])] += count
    most = counts[:, 1:].max() or counts.max()
    # White and black have no hues.
    absent = counts == 0
    absent[1:-1], absent[:, 0] = False, False
    ax = axes_or_current(ax)
    shades = np.ma.masked_array(counts, absent)
    image = ax.imshow(shades, "YlOrBr", vmin=0, vmax=most, aspect="auto", interpolation="nearest")
    places = np.argwhere(~absent)
    grid_axes(ax, Layout(places, "Lightness row", "Hue column", list(_MUNSELL_ROWS)))
    if legend:
        beyond = "max" if counts.max() > most else "neither"
        ticks = whole_numbers(4)
        colour_bar(ax, image, label="Choices", extend=beyond, ticks=ticks, pad=0.02)
    return ax
