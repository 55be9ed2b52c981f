"""How long terms live."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from huechain.experiments.analysis.survival import survival, tally_ages
from huechain.experiments.errors import InputError
from huechain.experiments.plots.measures import require_columns
from huechain.experiments.plots.series import Looks, add_legend, levels_of, looks_of, rows_at
from huechain.experiments.plots.style import axes_or_current


def lifetime_plot(
    lifetimes: pd.DataFrame,
    *,
    last_generation: int | str,
    hue: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The share of terms that outlive each age, with a curve for each value of `hue`.

    A term with no `death` counts as alive until `last_generation`, a number or a column, and then
    leaves the count (the Kaplan-Meier estimate).
    """
    named = [column for column in (hue, last_generation) if isinstance(column, str)]
    require_columns(lifetimes, ["birth", "death", *named])
    last = lifetimes[last_generation] if isinstance(last_generation, str) else last_generation
    if lifetimes[["birth", "death"]].gt(last, axis=0).any(axis=None):
        raise InputError("some terms are born or die after `last_generation`. Give the runs' last.")
    lifetimes = lifetimes.assign(last_generation=last).reset_index(drop=True)
    looks = looks_of([None] if hue is None else levels_of(lifetimes[hue]))
    rows = {level: rows_at(lifetimes, hue, level) for level in looks}
    tallies = {level: tally_ages(each, each["last_generation"]) for level, each in rows.items()}
    return draw_survival(axes_or_current(ax), tallies, hue, looks)


def draw_survival(
    ax: Axes, tallies: Mapping[Any, pd.DataFrame], hue: str | None, looks: Looks
) -> Axes:
    for turn, (level, tally) in enumerate(tallies.items()):
        alive = survival(tally)
        stride = max(1, len(alive) // 5)
        marks = slice(turn % stride, None, stride)
        ax.step([0, *alive.index], [1, *alive], where="post", markevery=marks, **looks[level])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlabel="Age (generations)", ylabel="Terms still known (share)", ylim=(-0.02, 1.03))
    add_legend(ax, hue, looks)
    return ax
