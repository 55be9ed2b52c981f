"""Plots that set naming systems beside the survey's languages."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from huechain.experiments.analysis.intervals import run_columns
from huechain.experiments.plots.legends import (
    Looks,
    labelled_legend,
    level_names,
    levels_of,
    looks_of,
    rows_at,
)
from huechain.experiments.plots.lettering import label_axes
from huechain.experiments.plots.measures import column_of, require_columns
from huechain.experiments.plots.style import Look, axes_or_current
from huechain.experiments.tables.wording import heading

_PLANE = ["complexity", "accuracy"]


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
    hue = hue and column_of(systems, hue)
    require_columns(systems, [*_PLANE, *([hue] if hue else [])])
    looks = looks_of(levels_of(systems[hue]) if hue else ["Systems"])
    title = heading(hue) if hue else ""
    return draw_plane(axes_or_current(ax), systems, frontier, languages, hue, looks, legend, title)


def draw_plane(
    ax: Axes,
    systems: pd.DataFrame,
    frontier: pd.DataFrame,
    languages: pd.DataFrame | None,
    hue: str | None,
    looks: Looks,
    legend: bool = True,
    title: str = "",
) -> Axes:
    """As `efficiency_plot`, with the look of each series and the legend's `title` given."""
    best = frontier.sort_values("complexity")[_PLANE].to_numpy(float).T
    handles = [ax.add_artist(Line2D(*best, color="black", linewidth=1))]
    names = ["Frontier"]
    if languages is not None:
        x, y = languages[_PLANE].to_numpy(float).T
        ax.scatter(x, y, marker="+", color="0.25", s=10, linewidth=0.5, zorder=3)
        handles.append(Line2D([], [], marker="+", color="0.25", linestyle="none"))
        names.append("Survey languages")
    for (level, look), name in zip(looks.items(), level_names(list(looks)), strict=True):
        ends = rows_at(systems, hue, level)
        if {"run", "generation"} <= set(ends):
            chains = ends.sort_values("generation").groupby(run_columns(ends), sort=False)
            for _, chain in chains:
                ax.plot(*chain[_PLANE].to_numpy().T, color=look["color"], linewidth=0.3, alpha=0.3)
            ends = chains.tail(1)
        dots: Look = look | {
            "linestyle": "none",
            "mec": "white",
            "mew": 0.3,
            "markersize": 4,
            "zorder": 4,
        }
        handles += ax.plot(*ends[_PLANE].to_numpy().T, **dots)
        names.append(name)
    # The view fits the systems and the frontier above them. The rest of the frontier is far longer.
    span = pd.concat([systems, languages])["complexity"].agg(["min", "max"]).dropna()
    ax.update_datalim(np.column_stack([span, np.interp(span, *best)]))
    ax.autoscale_view()
    label_axes(ax, heading("complexity"), heading("accuracy"))
    if legend:
        labelled_legend(ax, handles, names, title)
    return ax
