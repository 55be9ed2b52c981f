"""`power`: the chance that `contrast` finds a difference, in an experiment with so many chains.

Such experiments are made by drawing from the given runs, and each is put through `contrast`.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from huechain.experiments.analysis.contrasts import Comparison
from huechain.experiments.analysis.summaries import RunMeans
from huechain.experiments.errors import InputError
from huechain.experiments.store.files import user_path
from huechain.experiments.store.results import ResultsOrPath

EXPERIMENTS = 4000
"""So many leave a share a standard error of at most 0.008."""
_MOST_RUNS = 1000
_ROWS_AT_ONCE = 200_000
_EXPERIMENT = "drawn experiment"


def power(
    results: ResultsOrPath | pd.DataFrame,
    by: str,
    runs: int | Sequence[int] = (5, 10, 20),
    *,
    baseline: Any = None,
    burn_in: int | None = None,
    out: str | Path | None = None,
) -> pd.DataFrame:
    """The chance that the interval of `contrast` excludes 0, with so many `runs` a condition.

    There is a row for each row of `contrast` and each number. The `power` rests on a `difference`
    that was itself estimated, from `simulated_runs` on the smaller side, so it has a 95% interval
    from `power_low` to `power_high`. The same call gives the same table. With `out`, a figure is
    written in that folder.
    """
    sizes = _checked(runs)
    comparison = Comparison.of(results, by, baseline, burn_in)
    whole = comparison.differences()
    labels = [*comparison.others, comparison.column, "baseline", "measure"]
    known = whole[[*labels, "difference"]].assign(
        simulated_runs=np.minimum(whole["runs"], whole["baseline_runs"])
    )
    shifts = whole[labels].join(_shifts(whole, comparison.is_paired))
    blocks = [known.assign(runs=size).join(_chances(comparison, shifts, size)) for size in sizes]
    table = pd.concat(blocks).sort_index(kind="stable").reset_index(drop=True)
    table = table[[*table.columns.drop("simulated_runs"), "simulated_runs"]]
    if out is not None and table["power"].notna().any():
        from huechain.experiments.fitting.figures import power_figures, save_figures

        save_figures(power_figures(table.dropna(subset="power"), comparison), user_path(out))
        logging.getLogger("huechain").info("The figure is in %s", out)
    return table


def _checked(runs: int | Sequence[int]) -> list[int]:
    sizes = np.unique(runs)
    if sizes.dtype.kind != "i" or not 2 <= sizes[0] <= sizes[-1] <= _MOST_RUNS:
        raise InputError(
            f"the numbers of runs must be whole numbers from 2 to {_MOST_RUNS:,}, not {runs!r}."
        )
    return [int(size) for size in sizes]


def _shifts(whole: pd.DataFrame, is_paired: bool) -> pd.DataFrame:
    """What to add to each difference, to make it as weak and as strong as the runs allow.

    Power goes by the difference over the runs' spread, and both are uncertain. So the difference's
    own margin is widened, by what the spread adds to the variance of that ratio, d: in large
    samples, d² over twice the degrees of freedom.
    """
    difference, margin = whole["difference"], (whole["high"] - whole["low"]) / 2
    freedom = whole["runs"] - 1 + (0 if is_paired else whole["baseline_runs"] - 1)
    margin = np.sqrt(margin**2 + (ndtri(0.975) * difference) ** 2 / (2 * freedom))
    away_from_0 = np.where(difference < 0, -1, 1)
    return pd.DataFrame(
        {
            # Where `contrast` has no interval even from all the runs, these are null.
            "power": 0 * margin,
            "power_low": -away_from_0 * np.minimum(margin, difference.abs()),
            "power_high": away_from_0 * margin,
        }
    )


def _chances(comparison: Comparison, shifts: pd.DataFrame, size: int) -> pd.DataFrame:
    """For each row of `shifts` and each shift, the share of experiments that find a difference."""
    names = ["power", "power_low", "power_high"]
    found = np.zeros((len(shifts), len(names)))
    for means in _experiments(comparison.means, size):
        intervals = comparison._replace(means=means).differences()
        rows = shifts.reset_index().merge(intervals, on=list(shifts.columns.drop(names)))
        shift, low, high = (rows[columns].to_numpy() for columns in (names, ["low"], ["high"]))
        np.add.at(found, rows["index"], (low + shift > 0) | (high + shift < 0))
    chances = found / EXPERIMENTS
    # Near no effect, or with skewed runs, a stronger difference need not be found more often.
    chances = np.c_[chances[:, 0], chances.min(axis=1), chances.max(axis=1)]
    return pd.DataFrame(chances, columns=names).where(shifts[names].notna())


def _experiments(means: RunMeans, size: int) -> Iterator[RunMeans]:
    """Experiments of `size` runs a condition, drawn with replacement. They come many at a time.

    A run is drawn whole, with all its groups. One more key tells the experiments apart.
    """
    table, rng = means.table, np.random.default_rng(size)
    by_run = table.groupby("run", sort=False)
    of_conditions = [key for key in means.keys if by_run[key].nunique(dropna=False).max() == 1]
    conditions = by_run.head(1).groupby(of_conditions or (lambda _: 0), sort=False, dropna=False)
    pools = [runs.to_numpy() for _, runs in conditions["run"]]
    at_once = max(1, _ROWS_AT_ONCE // (size * len(pools) * by_run.size().max()))
    for done in range(0, EXPERIMENTS, at_once):
        count = min(at_once, EXPERIMENTS - done)
        runs = np.hstack([rng.choice(pool, (count, size)) for pool in pools])
        drawn = pd.DataFrame(
            {"run": runs.ravel(), _EXPERIMENT: np.arange(count).repeat(runs.shape[1])}
        )
        # A run that is drawn twice counts as two.
        drawn = drawn.reset_index(names="draw").merge(table, on="run")
        yield RunMeans(drawn.assign(run=drawn["draw"]), [*means.keys, _EXPERIMENT], means.measures)
