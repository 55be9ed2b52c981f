"""The learning curve: how well a learner predicts speakers, by the examples that it heard."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import label_axes
from huechain.experiments.plots.measures import measure_plot, require_columns

_OF_PEOPLE = ("examples", "language", "speaker")
_AFTER_THE_KEYS = ("n_participants", "n_shown")


def learning_curve_plot(rows: pd.DataFrame, *, legend: bool = True, ax: Axes | None = None) -> Axes:
    """The table of `likelihood` on survey speakers: `bits` against the number of `examples`.

    There is a line for each model and `system`, and one for guessing. Each language counts once,
    and bars are 95% intervals over the languages, if the rows tell them apart.
    """
    require_columns(rows, ["examples", "n_answers", "bits", "guess_bits"])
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
