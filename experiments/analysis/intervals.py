"""Means and differences with 95% intervals. The unit of evidence is always the run."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from huechain.experiments.analysis.catalogue import AT_LEAST_0, SHARE, about
from huechain.learners.arrays import Floats

INTERVAL_METHOD = (
    "Intervals are 95% intervals over runs: Student's t, cut off at the ends of a measure's "
    "range, or for a share Wilson's, at the effective number of runs."
)
"""The sentence for a methods paragraph or a caption."""

# Columns of the tables of terms and of systems. Elsewhere such a name is a user's own measure.
_SHARES = (
    *("share", "usage", "extent", "membership", "modal", "basic"),
    *("consensus", "convexity", "well_formedness"),
)
_NEVER_NEGATIVE = (
    *("speakers", "lifetime", "accuracy", "inefficiency", "vi", "gnid", "terms_per_speaker"),
)
_RANGES = dict.fromkeys(_SHARES, SHARE) | dict.fromkeys(_NEVER_NEGATIVE, AT_LEAST_0)
_YES_OR_NO = ("attested", "modal", "basic")
"""Shares of cases. Ten out of ten still have an interval, where ten equal values have none."""
_ROUNDING = 1e-9
_Z = float(ndtri(0.975))


class Interval(NamedTuple):
    """Means with the ends of their intervals, and the number of runs behind each."""

    mean: Floats
    low: Floats
    high: Floats
    runs: Floats


def mean_intervals(data: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """Average each measure over runs, with its interval.

    The columns are `by`, `measure`, `mean`, `low`, `high` and `runs`.
    Rows of one run are averaged first. Each interval depends on its own rows alone.
    """
    found = moments(data, by, measures)
    low, high = _ends(found)
    return found[[*by, "measure", "mean"]].assign(low=low, high=high, runs=found["runs"])


def moments(data: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """What an interval is made from, for each value of `by` and each `measure`.

    That is the `mean` over the `runs`, its standard `error`, and the measure's range from `floor`
    to `ceiling`.
    """
    keys = [data[column] for column in dict.fromkeys([*by, *run_columns(data)])]
    values = data[list(measures)].astype(float)
    per_run = grouped(values, keys).mean()
    labels = per_run.index.to_frame(index=False)[list(by)]
    cell = grouped(labels, by).ngroup()
    cells = per_run.groupby(cell.to_numpy())
    mean, spread, runs, least, most = (
        cells.agg(name).to_numpy().ravel() for name in ("mean", "std", "count", "min", "max")
    )
    first_rows = np.unique(cell, return_index=True)[1]
    names = list(measures) * len(first_rows)
    of_terms_or_systems = {"term", "system"} & (set(data) - set(measures))
    known = _RANGES if of_terms_or_systems else {"n_agents": AT_LEAST_0}
    ranges = [known.get(name) or about(name).limits for name in measures]
    floor, ceiling = np.reshape(ranges * len(first_rows), (-1, 2)).T
    # An older folder's own measure may have the name of one of ours, and another range.
    ours = (least >= floor - _ROUNDING) & (most <= ceiling + _ROUNDING)
    agree = (runs > 1) & np.isclose(least, most, rtol=1e-12, atol=1e-14)
    table = labels.take(first_rows.repeat(len(measures))).reset_index(drop=True)
    return table.assign(
        measure=names,
        mean=mean,
        error=np.where(agree, 0, spread / np.sqrt(np.maximum(runs, 1))),
        runs=runs.astype(int),
        floor=np.where(ours, np.minimum(floor, mean), -np.inf),
        ceiling=np.where(ours, np.maximum(ceiling, mean), np.inf),
    )


def difference_intervals(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The `difference` of two sets of `moments`, row by row, with its interval `low` to `high`.

    This is Welch's t interval, which lets the two sets of runs differ in spread. For a share of
    cases it is Newcombe's, which joins the two sides' Wilson intervals.
    """
    difference = first["mean"] - second["mean"]
    variances = [side["error"] ** 2 for side in (first, second)]
    variance = variances[0] + variances[1]
    freedom = variance**2 / (
        variances[0] ** 2 / (first["runs"] - 1) + variances[1] ** 2 / (second["runs"] - 1)
    )
    margin = _margin(np.sqrt(variance), freedom)
    (first_low, first_high), (second_low, second_high) = _ends(first), _ends(second)
    down = np.hypot(first["mean"] - first_low, second_high - second["mean"])
    up = np.hypot(first_high - first["mean"], second["mean"] - second_low)
    of_cases = first["measure"].isin(_YES_OR_NO) & _is_share(first)
    low, high = difference - down.where(of_cases, margin), difference + up.where(of_cases, margin)
    return pd.DataFrame(
        {
            "difference": difference,
            "low": np.maximum(low, first["floor"] - second["ceiling"]),
            "high": np.minimum(high, first["ceiling"] - second["floor"]),
        }
    )


def paired_intervals(
    first: pd.DataFrame, second: pd.DataFrame, by: Sequence[str], measures: Sequence[str]
) -> pd.DataFrame:
    """As `mean_intervals`, but of the `difference` between two rows of each run.

    `first` and `second` have the same runs in the same order, and `first` has the columns `by`.
    """
    gaps = first.assign(**{name: first[name] - second[name] for name in measures})
    found, ranges = moments(gaps, by, measures), moments(first, by, measures)
    margin, widest = _margin(found["error"], found["runs"] - 1), ranges["ceiling"] - ranges["floor"]
    return found[[*by, "measure"]].assign(
        difference=found["mean"],
        low=np.maximum(found["mean"] - margin, -widest),
        high=np.minimum(found["mean"] + margin, widest),
        runs=found["runs"],
    )


def ratio_interval(totals: Floats, counts: Floats) -> Interval:
    """The share Σ totals / Σ counts down each column, with its interval. A row is a run.

    The standard error is the jackknife's, which leaves out each run in turn. A run with a count
    of 0 is ignored, and with fewer than two others there is no interval.
    """
    counted = counts > 0
    runs = counted.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = totals.sum(axis=0) / counts.sum(axis=0)
        without = (totals.sum(axis=0) - totals) / (counts.sum(axis=0) - counts)
        gaps = without - without.sum(axis=0, where=counted) / runs
        error = np.sqrt((runs - 1) / runs * (gaps**2).sum(axis=0, where=counted))
    return Interval(mean, *_wilson(mean, np.where(error < 1e-12, 0, error), runs), runs)


def jackknife_interval(estimate: float, *left_out: Floats) -> tuple[float, float]:
    """The 95% interval of an estimate from independent samples, or NaN if it cannot be had.

    Each array holds the estimate with each member of one sample left out in turn. The degrees of
    freedom are Welch's.
    """
    sizes = np.array([len(values) for values in left_out])
    variances = (sizes - 1) * np.array([np.var(values) for values in left_out])
    if sizes.min() < 2 or not variances.sum() > 1e-24:
        return np.nan, np.nan
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = float(_margin(np.sqrt(variances.sum()), freedom))
    return estimate - margin, estimate + margin


def grouped(table: pd.DataFrame | pd.Series, keys: Sequence[Any]) -> Any:
    """Groups in the order of their first rows. A null is a value, and no keys give one group."""
    by = list(keys) or np.zeros(len(table))
    return table.groupby(by, sort=False, dropna=False, observed=True)


def run_columns(data: pd.DataFrame) -> list[str]:
    """The columns that tell runs apart. Two folders can hold different runs with one id."""
    return ["folder", "run"] if "folder" in data else ["run"]


def _ends(found: pd.DataFrame) -> tuple[Floats, Floats]:
    """The ends of the interval of each row of `moments`."""
    mean, error, runs = (found[name].to_numpy(float) for name in ("mean", "error", "runs"))
    margin = _margin(error, runs - 1)
    by_wilson = _is_share(found) & ((error > 0) | found["measure"].isin(_YES_OR_NO))
    low, high = _wilson(mean, error, runs)
    return (
        np.where(by_wilson, low, np.maximum(mean - margin, found["floor"])),
        np.where(by_wilson, high, np.minimum(mean + margin, found["ceiling"])),
    )


def _is_share(found: pd.DataFrame) -> pd.Series:
    return (found["floor"].abs() < _ROUNDING) & ((found["ceiling"] - 1).abs() < _ROUNDING)


def _wilson(share: Floats, error: Floats, runs: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval, for as many yes-or-no cases as would give the margin of Student's t.

    A run tells at least as much as one case, so runs that each say yes or no get Wilson's own
    interval. The less the runs differ, the nearer it comes to the t interval.
    """
    share = np.clip(share, 0, 1)
    variance = share * (1 - share)
    cases = np.fmax(runs, variance * (_Z / _margin(error, runs - 1)) ** 2)
    weight = _Z**2 / np.where(runs > 1, cases, np.nan)
    centre = (share + weight / 2) / (1 + weight)
    margin = np.sqrt(weight * variance + weight**2 / 4) / (1 + weight)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)


def _margin(error: Floats, freedom: Floats) -> Floats:
    """Half the width of a 95% t interval.

    It is NaN for a single run, and for runs that all agree, which would claim certainty.
    """
    return np.asarray(
        error * stdtrit(np.where((freedom > 0) & (error > 0), freedom, np.nan), 0.975)
    )
