"""Plots that help to choose a model (ranking, learning curve) or a number of chains (power)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from huechain.experiments.analysis.wording import CONTROL
from huechain.experiments.errors import InputError
from huechain.experiments.plots.legends import Hue, Looks, levels_of, require_columns
from huechain.experiments.plots.lettering import label_axes, literal, shortened
from huechain.experiments.plots.measures import draw_intervals, measure_plot
from huechain.experiments.plots.style import COLOURS, axes_or_current

USUAL_AIM = 0.8
_RANKED_BY = {"score": "Score (lower is better)", "difference": "Difference from the best model"}
_OF_PEOPLE = ("examples", "language", "speaker")
_AFTER_THE_KEYS = ("n_participants", "n_shown")


def ranking_plot(
    scores: pd.DataFrame,
    *,
    x: Literal["score", "difference"] = "score",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The `scores` of `rank`, with 95% intervals: each `score`, or its `difference` from the best.

    Judge two models by the difference, which is paired. Their own intervals can overlap although
    one of them is always the better.
    """
    if x not in _RANKED_BY:
        raise InputError(f'a ranking is drawn by "score" or "difference", not by {x!r}.')
    scores = scores.rename(columns={"low": "score_low", "high": "score_high"})
    require_columns(scores, "model", "note", "score", x, f"{x}_low", f"{x}_high")
    ax, scores = axes_or_current(ax), scores.reset_index(drop=True)
    is_control, has_score = scores["note"] == CONTROL, np.isfinite(scores["score"])
    if x == "difference":
        ax.axvline(0, color="0.7", linewidth=0.5)
    draw_estimates(ax, scores[has_score & ~is_control], x, 0, "Model", COLOURS[0], "o")
    draw_estimates(ax, scores[has_score & is_control], x, 0, "Control", "black", "D")
    for row in np.flatnonzero(~has_score).tolist():
        ax.text(0.03, row, "No score", va="center", transform=ax.get_yaxis_transform())
    ax.set_yticks(range(len(scores)), [literal(name) for name in shortened(scores["model"])])
    ax.set(ylim=(len(scores) - 0.5, -0.5), xlabel=_RANKED_BY[x])
    ax.xaxis.set_major_locator(MaxNLocator(5))
    if legend:
        ax.legend()
    return ax


def draw_estimates(
    ax: Axes, rows: pd.DataFrame, column: str, shift: float, label: str, colour: str, marker: str
) -> None:
    """Draw each row at the height of its index, with a bar from `column_low` to `column_high`."""
    y = rows.index + shift
    ax.hlines(y, rows[f"{column}_low"], rows[f"{column}_high"], color=colour, linewidth=0.8)
    ax.plot(rows[column], y, marker, color=colour, label=label)


def learning_curve_plot(rows: pd.DataFrame, *, legend: bool = True, ax: Axes | None = None) -> Axes:
    """The table of `likelihood` on survey speakers: `bits` against the number of `examples`.

    There is a line for each model and `system`, and one for guessing. Each language counts once,
    and bars are 95% intervals over the languages, if the rows tell them apart.
    """
    require_columns(rows, "examples", "n_answers", "bits", "guess_bits")
    if not np.isfinite(rows["bits"]).all():
        raise InputError("some answers are impossible under a model, so it has no learning curve.")
    first_number = next(name for name in rows if name in _AFTER_THE_KEYS)
    keys = [name for name in rows.loc[:, :first_number].columns[:-1] if name not in _OF_PEOPLE]
    names = rows[keys].map(str).agg(", ".join, axis=1) if keys else "Learner"
    models = rows.assign(line=names, run=rows.get("language", 0))
    lines = pd.concat([models, models.assign(line="Guessing", bits=rows["guess_bits"])])
    lines["bits"] *= lines["n_answers"]
    sums = lines.groupby(["line", "examples", "run"], sort=False)[["bits", "n_answers"]].sum()
    means = (sums["bits"] / sums["n_answers"]).reset_index(name="bits")
    means["line"] = pd.Categorical(means["line"], means["line"].unique())
    ax = measure_plot(means, x="examples", y="bits", hue="line", legend=legend, ax=ax)
    if shown := ax.get_legend():
        shown.set_title("")
    ticks = sorted(rows["examples"].unique())
    ax.set_xscale("log")
    ax.set_xticks(ticks, map(str, ticks))
    ax.xaxis.set_minor_locator(NullLocator())
    label_axes(ax, "Examples heard", "Bits for an answer")
    return ax


def power_plot(
    powers: pd.DataFrame, *, hue: str | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """The table of `power`: the chance of finding a difference, against the number of chains.

    Choose the rows of one measure, or set `hue="measure"`. Bands are the 95% intervals of that
    chance, and the dotted line is at the usual aim of 0.8.
    """
    lines = Hue.of(powers, hue)
    require_columns(powers, "runs", "power", "power_low", "power_high")
    if powers.duplicated(["runs", *lines.columns]).any():
        raise InputError(
            "these rows hold several measures or comparisons. Choose one, or tell them apart by "
            "`hue`."
        )
    ax = draw_power(
        axes_or_current(ax), powers, lines.column, lines.looks, levels_of(powers["runs"])
    )
    if legend:
        lines.add_legend(ax)
    return ax


def draw_power(
    ax: Axes, powers: pd.DataFrame, hue: str | None, looks: Looks, sizes: Sequence[int]
) -> Axes:
    """Draw rows of `power`. `sizes` are the numbers of chains, on which panels must agree."""
    rows = powers.assign(mean=powers["power"], low=powers["power_low"], high=powers["power_high"])
    lines = Hue(hue, looks)
    draw_intervals(ax, rows, "runs", "power", lines, sizes)
    # One bar can hide another, so each has a band too.
    for look, own in lines.split(rows.sort_values("runs")):
        ax.fill_between("runs", "low", "high", data=own, fc=look["color"], alpha=0.15)
    ax.axhline(USUAL_AIM, color="grey", linestyle="dotted", linewidth=0.8)
    ax.set_ylim(-0.03, 1.03)
    scale = "" if ax.get_xscale() == "linear" else ", log scale"
    label_axes(ax, f"Chains in each condition{scale}", "Power (probability)")
    return ax
