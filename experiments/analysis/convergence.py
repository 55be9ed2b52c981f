"""Have the chains settled? They have once no measure's mean over the runs still drifts.

Both statistics here compare the third quarter of each run with its last quarter.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from huechain.experiments.analysis.catalogue import about
from huechain.experiments.analysis.intervals import grouped
from huechain.experiments.errors import counted, listing

FALSE_ALARMS = 0.02
"""The chance that any row of a settled experiment's table is said to drift."""
FEWEST_RUNS = 3
_NO_VARIANCE = 1e-24


def convergence(
    chunks: Iterable[pd.DataFrame], axes: Sequence[str], measures: Sequence[str]
) -> pd.DataFrame:
    """The columns `axes`, `measure`, `r_hat` and `settled`, from frames that hold whole runs."""
    quarters = pd.concat([_last_two_quarters(chunk, axes, measures) for chunk in chunks])
    rows = [*axes, "measure"]
    table = pd.DataFrame({"r_hat": _split_r_hat(quarters, rows)})
    return table.assign(settled=_has_settled(quarters, rows)).reset_index()


def verdict(table: pd.DataFrame) -> str:
    """What a table from `convergence` comes to, as a sentence or two for the user."""
    axes = list(table.columns.drop(["measure", "r_hat", "settled"]))
    condition = grouped(table, axes).ngroup()

    def where(count: int) -> str:
        return f" in {count} of the {counted(condition.nunique(), 'condition')}" if axes else ""

    moving = ~table["settled"].fillna(True).astype(bool)
    if moving.any():
        return (
            f"Warning: chains are still moving{where(condition[moving].nunique())}. The mean of "
            f"{listing(table['measure'][moving].unique())} drifts in the second half of the runs. "
            "`huechain summary` says where; try more generations."
        )
    # A measure that has no R-hat either has no values to judge.
    judged = table["settled"].notna().groupby(condition).any()
    doubtful = table["settled"].isna() & table["r_hat"].notna() & ~_is_exempt(table["measure"])
    if unknown := int((~judged | doubtful.groupby(condition).any()).sum()):
        return (
            "There are too few runs or recorded generations to tell whether the chains have "
            f"settled{where(unknown)}."
        )
    return "The chains have settled: no mean over the runs is seen to drift in their second half."


def _last_two_quarters(
    frame: pd.DataFrame, axes: Sequence[str], measures: Sequence[str]
) -> pd.DataFrame:
    """The `mean`, `var` and `count` of each measure, run and `quarter`, which is 3 or 4."""
    labels = [*axes, "run"]
    by_run = grouped(frame, labels)
    length = (by_run["run"].transform("size") // 4).clip(lower=1)
    quarter = (4 - by_run.cumcount(ascending=False) // length).rename("quarter")
    late = frame[quarter >= 3]
    keys = [*(late[label] for label in labels), quarter[late.index]]
    parts = grouped(late[list(measures)].astype(float), keys)
    wide = {"mean": parts.mean(), "var": parts.var(), "count": parts.count().astype(float)}
    found = pd.DataFrame(
        {
            name: table.rename_axis(columns="measure").stack(future_stack=True)
            for name, table in wide.items()
        }
    )
    found.loc[found["count"] < 2, ["mean", "count"]] = np.nan
    return found.reset_index()


def _split_r_hat(quarters: pd.DataFrame, rows: list[str]) -> pd.Series:
    """The root of the variance over all the quarters, divided by the variance within one.

    It is near 1 if they are alike. It is also high for steady runs that differ from one another.
    """
    by = grouped(quarters, rows)
    within, between, length = by["var"].mean(), by["mean"].var(), by["count"].mean()
    constant = within < _NO_VARIANCE
    ratio = (length - 1) / length + between / within.mask(constant)
    return np.sqrt(ratio).mask(constant & (between < _NO_VARIANCE), 1.0)


def _has_settled(quarters: pd.DataFrame, rows: list[str]) -> pd.Series:
    """False where a t test over the runs finds a drift, with Bonferroni's correction for the table.

    It is null where the runs are too few to judge, or to confirm a drift that looks large.
    """
    signed = quarters["mean"] * np.where(quarters["quarter"] == 4, 1, -1)
    of_run = grouped(quarters.assign(signed=signed), [*rows, "run"])
    drifts = grouped(of_run["signed"].sum(min_count=2), rows)
    drift, runs = drifts.mean().abs(), drifts.count()
    by = grouped(quarters, rows)
    within, between = by["var"].mean(), by["mean"].var()

    # A few runs of a count can drift alike by chance, so the noise within them sets a floor.
    variance = np.maximum(drifts.var(), 2 * within / by["count"].mean()) + _NO_VARIANCE
    judged = (runs >= FEWEST_RUNS) & ~_is_exempt(runs.index.get_level_values("measure"))
    critical = stdtrit(runs.clip(lower=2) - 1, 1 - FALSE_ALARMS / 2 / max(judged.sum(), 1))
    moving = drift > critical * np.sqrt(variance / runs)
    large = drift**2 > within + between + _NO_VARIANCE
    return (~moving).astype("boolean").where(judged & (moving | ~large))


def _is_exempt(measures: Iterable[str]) -> np.ndarray:
    return np.array([about(name).drifts for name in measures], bool)
