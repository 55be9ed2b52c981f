"""The types of evolved terms, beside those of the world's languages."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from huechain.experiments.analysis.bootstrap import ratio_interval, run_columns
from huechain.experiments.analysis.typology import DERIVED, WALS_COUNTS
from huechain.experiments.plots.measures import name_axis, require_columns
from huechain.experiments.plots.series import labelled_legend, level_names, levels_of, rows_at
from huechain.experiments.plots.style import COLOURS, Look, axes_or_current

_TYPES = [*WALS_COUNTS, *DERIVED, "other"]
_HATCHES = ("", "/////", "", ".....", "\\\\\\\\\\", "xxxxx")


def type_plot(terms: pd.DataFrame, *, hue: str | None = None, ax: Axes | None = None) -> Axes:
    """The share of each `type` among the `basic` rows of `terms`, beside the WALS counts.

    There are bars for each value of `hue`, with seeded 95% bootstrap intervals over the runs.
    """
    require_columns(terms, ["run", "type", "basic", *([hue] if hue else [])])
    ax = axes_or_current(ax)
    levels = levels_of(terms[hue]) if hue else ["Evolved"]
    basic = terms[terms["basic"].astype(float) == 1]
    step = 0.84 / (len(levels) + 1)
    at = np.arange(len(_TYPES)) - 0.42 + step / 2
    wals = np.array(list(WALS_COUNTS.values()))
    looks: list[Look] = [{"facecolor": "0.85", "edgecolor": "black", "linewidth": 0.4}]
    ax.bar(at[: len(wals)], wals / wals.sum(), step, **looks[0])
    names = [f"WALS ({wals.sum()} terms)"]
    for level, name, colour, hatch in zip(
        levels, level_names(levels), cycle(COLOURS), cycle(_HATCHES)
    ):
        counts, at = _counts(rows_at(basic, hue, level)), at + step
        shares = ratio_interval(counts, np.broadcast_to(counts.sum(axis=1)[:, None], counts.shape))
        looks.append(looks[0] | {"facecolor": colour, "hatch": hatch})
        ax.bar(at, shares.mean, step, **looks[-1])
        ax.vlines(at, shares.low, shares.high, color="black", linewidth=0.8)
        names.append(f"{name} ({counts.sum():,.0f} terms)")
    name_axis(ax, range(len(_TYPES)), _TYPES)
    ax.set(xlabel="Type of basic term", ylabel="Share of terms", xlim=(-0.6, len(_TYPES) - 0.4))
    labelled_legend(ax, [Patch(**look) for look in looks], names)
    return ax


def _counts(terms: pd.DataFrame) -> np.ndarray:
    """A row for each run, and a column for each type."""
    types = terms["type"].where(terms["type"].isin(_TYPES), "other")
    each = pd.get_dummies(types.astype(pd.CategoricalDtype(_TYPES)))
    return np.asarray(
        each.groupby([terms[key] for key in run_columns(terms)], sort=False).sum(), float
    )
