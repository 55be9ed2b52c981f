"""Plots of measures: means with intervals, single runs, heat maps, and how long terms live."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from huechain.experiments.analysis.intervals import mean_intervals, run_columns
from huechain.experiments.analysis.wording import heading, value_text
from huechain.experiments.errors import InputError
from huechain.experiments.plots.legends import (
    Hue,
    column_of,
    is_numeric,
    level_names,
    levels_of,
    require_columns,
)
from huechain.experiments.plots.lettering import label_axes, points, text_width, with_unit
from huechain.experiments.plots.style import Look, axes_or_current, colour_bar, whole_numbers
from huechain.learners.arrays import Floats

_MARKERS_A_LINE = 5
_MOST_BINS, _FEWEST_RUNS_A_BIN = 5, 5
_RUNS_THAT_SET_THE_VIEW = 4


def measure_plot(
    data: pd.DataFrame,
    *,
    x: str = "generation",
    y: str = "n_terms",
    hue: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The mean of `y` against `x`, with a line for each value of `hue`.

    Bands and bars are 95% intervals over the runs, which the column `run` tells apart, and there
    is none where all runs agree. Where a run has several rows at one `x`, they are averaged first.
    """
    x, y, lines = column_of(data, x), column_of(data, y), Hue.of(data, hue)
    by = list(dict.fromkeys([x, *lines.columns]))
    require_columns(data, "run")
    if y in by:
        raise InputError(f"`y` is {y!r}, and so is `x` or `hue`. Choose another column.")
    ax = draw_intervals(axes_or_current(ax), mean_intervals(data, by, [y]), x, y, lines)
    if legend:
        lines.add_legend(ax)
    return ax


def scatter_plot(
    data: pd.DataFrame,
    *,
    x: str,
    y: str = "n_terms",
    hue: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A dot for each run, for an `x` that runs drew from `[vary]`. Merge `runs` in to have it.

    A run's rows are averaged first. The line joins the means of up to five bins of `x`, which hold
    about equally many runs, and its bars are 95% intervals.
    """
    x, y, lines = column_of(data, x), column_of(data, y), Hue.of(data, hue)
    require_columns(data, "run")
    if len({x, y, lines.column}) < 3:
        raise InputError("`x`, `y` and `hue` must be different columns.")
    if not pd.api.types.is_numeric_dtype(data[x]):
        raise InputError(f"`x` must hold numbers, and {x!r} does not. Use `measure_plot`.")
    ax = draw_scatter(axes_or_current(ax), data, x, y, lines)
    if legend:
        lines.add_legend(ax)
    return ax


def draw_scatter(ax: Axes, data: pd.DataFrame, x: str, y: str, hue: Hue) -> Axes:
    """Draw the dots and the binned means of `scatter_plot`."""
    for look, rows in hue.split(data):
        by_run = rows[[x, y]].astype(float).groupby([rows[each] for each in run_columns(rows)])
        runs = by_run.mean().dropna().reset_index()
        dots = {"color": look["color"], "marker": look["marker"], "rasterized": len(runs) > 500}
        ax.scatter(runs[x], runs[y], s=5, alpha=0.3, linewidths=0, **dots)
        if n_bins := min(_MOST_BINS, len(runs) // _FEWEST_RUNS_A_BIN):
            # Runs with the same value stay in one bin.
            runs["bin"] = (runs[x].rank() - 0.5) * n_bins // len(runs)
            means = mean_intervals(runs, ["bin"], [y]).sort_values("bin")
            at = runs.groupby("bin")[x].mean()
            ax.vlines(at, means["low"], means["high"], color=look["color"], linewidth=0.8)
            ax.plot(at, means["mean"], **look)
    if not (data[x].dropna() % 1).any():
        ax.xaxis.set_major_locator(whole_numbers(6))
    label_axes(ax, heading(x), heading(y))
    return ax


def draw_intervals(
    ax: Axes, intervals: pd.DataFrame, x: str, y: str, hue: Hue, levels: Sequence[Any] = ()
) -> Axes:
    """Draw rows of `mean_intervals`. `levels` are those of `x`, where panels must agree on them."""
    levels = levels or levels_of(intervals[x])
    numeric, lines = is_numeric(levels), hue.split(intervals.dropna(subset=x))
    for turn, (look, rows) in enumerate(lines):
        if numeric:
            rows = rows.sort_values(x)
            at = rows[x].to_numpy(float)
        else:
            dodge = (turn - (len(lines) - 1) / 2) * 0.6 / len(lines)
            at = pd.Index(levels).get_indexer(rows[x]) + dodge
        if x == "generation" and len(rows) > 1:
            _draw_band(ax, at, rows, look["color"])
            ax.plot(at, rows["mean"], markevery=_marked(rows["mean"], turn / len(lines)), **look)
        else:
            ax.vlines(at, rows["low"], rows["high"], color=look["color"], linewidth=0.8)
            (line,) = ax.plot(at, rows["mean"], **look)
            line.set_linestyle(look["linestyle"] if numeric else "none")
    if x == "generation":
        ax.update_datalim([(levels[0], 0), (levels[-1], 0)], updatey=False)
        ax.xaxis.set_major_locator(whole_numbers(4))
    elif numeric:
        _number_axis(ax, np.array(levels, dtype=float))
    else:
        name_axis(ax, range(len(levels)), level_names(levels, x))
        ax.set_xlim(-0.5, len(levels) - 0.5)
    scale = "" if ax.get_xscale() == "linear" else ", log scale"
    label_axes(ax, heading(x) + scale, heading(y))
    if intervals["mean"].isna().all():
        ax.text(0.5, 0.5, "Undefined", transform=ax.transAxes, ha="center", va="center")
    return ax


def _draw_band(ax: Axes, at: Floats, rows: pd.DataFrame, colour: Any) -> None:
    # The band closes where there is no interval, or a lone one beside it would not show.
    low, high = (rows[end].fillna(rows["mean"]) for end in ("low", "high"))
    limits = ax.dataLim.frozen()
    ax.fill_between(at, low, high, color=colour, alpha=0.2, linewidth=0)
    # Where only a few chains went on, the band is so wide that it may run off the axes.
    if (is_thin := rows["runs"] < min(_RUNS_THAT_SET_THE_VIEW, rows["runs"].max())).any():
        ax.dataLim.set(limits)
        for end in (low, high):
            ax.update_datalim(np.column_stack([at, end])[~is_thin])


def name_axis(ax: Axes, ticks: Sequence[float], names: Sequence[str]) -> None:
    """Names along x, stood upright if they would touch."""
    room = points(ax)[0] / len(names)
    widths = [text_width(name, 7) for name in names]
    level = all((left + right) / 2 + 3 <= room for left, right in pairwise([0, *widths, 0]))
    ax.set_xticks(ticks, names, rotation=0 if level else 90)


def _marked(means: pd.Series, phase: float) -> list[bool]:
    """A few points, staggered from line to line, and any point that no line would reach."""
    stride, defined = max(1, len(means) // _MARKERS_A_LINE), means.notna()
    alone = defined & means.shift(1).isna() & means.shift(-1).isna()
    return list(alone | (np.arange(len(means)) % stride == int(phase * stride)))


def _number_axis(ax: Axes, values: np.ndarray) -> None:
    """Ticks at swept values, on a logarithmic scale if they were chosen on one."""
    at, positive = values, values[values > 0]
    if values[0] >= 0 and len(positive) > 2:
        logs = np.log10(positive / positive[0])
        logs = np.r_[-0.5, logs] if values[0] == 0 else logs
        if _unevenness(logs) < _unevenness(values) / 3:
            at = logs
            if values[0] == 0:
                ax.set_xscale("symlog", linthresh=positive[0], linscale=0.45)
                ax.set_xlim(-0.25 * positive[0], 1.3 * values[-1])
            else:
                ax.set_xscale("log")
    names = [value_text(float(f"{value:.6g}")) for value in values]
    offsets = (at - at[0]) / (np.ptp(at) or 1) * 0.9 * points(ax)[0]
    kept = [0]
    for index in range(1, len(values)):
        if (
            offsets[index] - offsets[kept[-1]]
            > 3 + text_width(names[index] + names[kept[-1]], 7) / 2
        ):
            kept.append(index)
    ax.set_xticks(values[kept], [names[index] for index in kept])
    ax.xaxis.set_minor_locator(NullLocator())


def _unevenness(places: np.ndarray) -> float:
    """The widest gap between neighbours, over the narrowest."""
    gaps = np.diff(places)
    return float(gaps.max() / gaps.min())


def heat_map(
    data: pd.DataFrame,
    *,
    x: str,
    y: str,
    value: str = "n_terms",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The mean of `value` over the runs at each `x` and `y`. A cell with no value is left blank.

    Its `legend` is the colour bar.
    """
    x, y, value = (column_of(data, name) for name in (x, y, value))
    require_columns(data, "run")
    by_run = data[value].astype(float).groupby([data[key] for key in (x, y, *run_columns(data))])
    means = by_run.mean().groupby(level=[0, 1]).mean().rename("mean").reset_index()
    levels = {key: levels_of(data[key]) for key in (x, y)}
    return draw_heat(axes_or_current(ax), means, levels, heading(value), means["mean"], legend)


def draw_heat(
    ax: Axes,
    means: pd.DataFrame,
    levels: dict[str, list[Any]],
    label: str,
    scale: pd.Series,
    legend: bool = True,
) -> Axes:
    """Draw `means` as cells. `levels` has those of x, then of y, and the colours span `scale`."""
    (x, columns), (y, rows) = levels.items()
    cells = means.pivot(index=y, columns=x, values="mean").reindex(
        index=rows[::-1], columns=columns
    )
    low, high = np.nan_to_num([scale.min(), scale.max()])
    shades = np.ma.masked_invalid(cells.to_numpy(float))
    mesh = ax.pcolormesh(shades, vmin=low, vmax=high, cmap="viridis", rasterized=cells.size > 400)
    ax.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    ax.spines[:].set_visible(False)
    width, height = points(ax)
    if legend:
        colour_bar(ax, mesh, label=with_unit(label, height))
    name_axis(ax, *_ticks(columns, x, width))
    ax.set_yticks(*_ticks(rows[::-1], y, height))
    label_axes(ax, heading(x), heading(y))
    return ax


def _ticks(levels: Sequence[Any], column: str, room: float) -> tuple[list[float], list[str]]:
    stride = 1 + int(len(levels) * 8 / room)
    places = [place + 0.5 for place in range(len(levels))]
    return places[::stride], level_names(levels, column)[::stride]


def lifetime_plot(
    lifetimes: pd.DataFrame,
    *,
    last_generation: int | str,
    hue: str | None = None,
    ever_modal: bool = False,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The share of terms that outlive each age, with a curve for each value of `hue`.

    A term with no `death` counts as alive until `last_generation`, a number or a column, and then
    leaves the count (the Kaplan-Meier estimate). `ever_modal=True` keeps to the terms that were
    ever in the modal map, as a folder's own figure does. Most others are inventions that die at
    once, so the two curves differ greatly. The axis says which is drawn.
    """
    require_columns(lifetimes, "birth", "death")
    if ever_modal:
        lifetimes = lifetimes[lifetimes[column_of(lifetimes, "ever_modal")]]
    last = last_generation
    if isinstance(last_generation, str):
        last = lifetimes[column_of(lifetimes, last_generation)]
    if lifetimes[["birth", "death"]].gt(last, axis=0).any(axis=None):
        raise InputError("some terms are born or die after `last_generation`. Give the runs' last.")
    lifetimes = lifetimes.assign(last_generation=last).reset_index(drop=True)
    lines = Hue.of(lifetimes, hue)
    tallies = [(look, tally_ages(rows)) for look, rows in lines.split(lifetimes)]
    # The rows may have been chosen before they were passed in.
    only_modal = "ever_modal" in lifetimes and lifetimes["ever_modal"].all()
    ax = draw_survival(axes_or_current(ax), tallies, only_modal)
    if legend:
        lines.add_legend(ax)
    return ax


def draw_survival(ax: Axes, tallies: Sequence[tuple[Look, pd.DataFrame]], only_modal: bool) -> Axes:
    """Draw a curve for each `tally_ages`. `only_modal` says which terms were counted."""
    for turn, (look, tally) in enumerate(tallies):
        alive = _survival(tally)
        stride = max(1, len(alive) // 5)
        marks = slice(turn % stride, None, stride)
        ax.step([0, *alive.index], [1, *alive], where="post", markevery=marks, **look)
    ax.xaxis.set_major_locator(whole_numbers())
    ax.set_ylim(-0.02, 1.03)
    among = "ever-modal terms" if only_modal else "all terms"
    label_axes(ax, "Age (generations)", f"Still known (share of {among})")
    return ax


def tally_ages(lifetimes: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """For each `age`, the terms that `died` at it and those `last_seen` at it, dead or alive."""
    end = lifetimes["death"].astype(float).fillna(lifetimes["last_generation"])
    terms = lifetimes.assign(age=end - lifetimes["birth"], died=lifetimes["death"].notna())
    died = terms.groupby([*by, "age"], observed=True)["died"]
    return died.agg(died="sum", last_seen="size").reset_index()


def _survival(tally: pd.DataFrame) -> pd.Series:
    """The Kaplan-Meier share of terms that live beyond each age. Ages may repeat in `tally`."""
    tally = tally.groupby("age")[["died", "last_seen"]].sum()
    at_risk = tally["last_seen"].iloc[::-1].cumsum().iloc[::-1]
    return (1 - tally["died"] / at_risk).cumprod()
