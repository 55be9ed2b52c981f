"""Means with seeded bootstrap intervals. The unit that is resampled is always the run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.learners.arrays import Floats

RESAMPLES = 2000
_QUANTILES = (0.025, 0.975)
_DRAWS_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats
    runs: Floats


def ratio_interval(totals: Floats, counts: Floats) -> Interval:
    """Σ totals / Σ counts down each column, with its 95% percentile interval. A row is a run.

    A run with a count of 0 has no say. With fewer than two others there is no interval.
    """
    runs = np.count_nonzero(counts, axis=0)
    bounds, enough = np.full((2, len(runs)), np.nan), runs > 1
    with np.errstate(invalid="ignore"):
        mean = totals.sum(axis=0) / counts.sum(axis=0)
        if enough.any():
            above, below = totals[:, enough], counts[:, enough]
            means = np.vstack([drawn @ above / (drawn @ below) for drawn in _draws(len(totals))])
            bounds[:, enough] = np.nanquantile(means, _QUANTILES, axis=0)
    # Rounding must not put the mean of equal values outside their interval.
    return Interval(mean, np.minimum(bounds[0], mean), np.maximum(bounds[1], mean), runs)


def mean_intervals(data: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """The columns `by`, `measure`, `mean`, `low`, `high` and `runs`.

    Rows of one run are averaged first. Each interval depends on its own rows alone.
    """
    per_run = (
        data[list(measures)]
        .astype(float)
        .groupby(
            [data[column] for column in dict.fromkeys([*by, *run_columns(data)])],
            sort=False,
            dropna=False,
            observed=True,
        )
    )
    means = per_run.mean()
    labels = means.index.to_frame(index=False)[list(by)]
    cell = labels.groupby(list(by) or np.zeros(len(labels)), sort=False, dropna=False).ngroup()
    sizes = np.bincount(cell)
    order, starts = np.argsort(cell.to_numpy(), kind="stable"), sizes.cumsum() - sizes
    values, found = means.to_numpy(), np.zeros((4, len(sizes), len(measures)))
    # Cells with as many runs share their draws, so one product serves many of them.
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        for cells in np.array_split(alike, 1 + len(alike) // 200):
            block = values[order[starts[cells] + np.arange(size)[:, None]]].reshape(size, -1)
            interval = ratio_interval(np.nan_to_num(block), 1.0 * ~np.isnan(block))
            found[:, cells] = np.reshape(interval, (4, len(cells), -1))
    table = labels.take(order[starts].repeat(len(measures))).reset_index(drop=True)
    columns = dict(zip(Interval._fields, found.reshape(4, -1), strict=True))
    return table.assign(measure=list(measures) * len(sizes), **columns).astype({"runs": int})


def run_columns(data: pd.DataFrame) -> list[str]:
    """What tells runs apart. Two folders can hold different runs with one id."""
    return ["folder", "run"] if "folder" in data else ["run"]


def _draws(runs: int) -> Iterator[Floats]:
    """How often each run (column) is drawn in each resample (row), some rows at a time."""
    rng, step = np.random.default_rng(0), max(1, _DRAWS_AT_ONCE // runs)
    for done in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - done)
        drawn = rng.integers(runs, size=(rows, runs)) + runs * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * runs).reshape(rows, runs).astype(float)
