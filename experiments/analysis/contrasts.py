"""The differences between conditions, or between groups, with their intervals."""

from typing import Any, NamedTuple

import pandas as pd

from huechain.experiments.analysis.intervals import difference_intervals, moments, paired_intervals
from huechain.experiments.analysis.summaries import (
    BETWEEN,
    RunMeans,
    compared_means,
    group_means,
    population_means,
)
from huechain.experiments.analysis.wording import round_for_display, value_text
from huechain.experiments.config.design import canonical
from huechain.experiments.errors import InputError, listing
from huechain.experiments.store.results import ResultsOrPath, opened

_STATISTICS = ["measure", "difference", "low", "high", "runs", "baseline_runs"]


def contrast(
    results: ResultsOrPath | pd.DataFrame,
    by: str,
    *,
    baseline: Any = None,
    burn_in: int | None = None,
) -> pd.DataFrame:
    """Give the `difference` that `by` makes to each measure, in a 95% interval `low` to `high`.

    `by` is `condition`, a swept key, or `group`. Each of its values is compared with `baseline`,
    by default the first, as value minus baseline, and with any other swept keys held alike. Runs
    are averaged after `burn_in`, as in `summarise`. The interval is Welch's t over the runs, or for
    groups, which share their runs, the paired t. `results` may be the table of `compare`.
    """
    return Comparison.of(results, by, baseline, burn_in).differences()


class Comparison(NamedTuple):
    """Some runs' means, and the value of one of their keys that the others are set beside."""

    means: RunMeans
    column: str
    baseline: Any

    @classmethod
    def of(
        cls, results: ResultsOrPath | pd.DataFrame, by: str, baseline: Any, burn_in: int | None
    ) -> "Comparison":
        """From the arguments of `contrast`, which it checks."""
        column = by.replace(".", "_")
        if isinstance(results, pd.DataFrame):
            label, means = "the table", compared_means(results, burn_in, None)
            _check_column(label, by, means.keys)
        else:
            results = opened(results)
            label, groups = results.label, ["group"] if "groups" in results.tables else []
            _check_column(label, by, [*results.axes, *groups])
            means = (group_means if column == "group" else population_means)(results, burn_in)
        values = means.table[column].drop_duplicates().tolist()
        if len(values) < 2:
            raise InputError(f"{label}: has only one value of {column}, and needs two.")
        baseline = values[0] if baseline is None else _find(baseline, values, column)
        return cls(means, column, baseline)

    @property
    def others(self) -> list[str]:
        """The keys that are held alike."""
        return [key for key in self.means.keys if key != self.column]

    @property
    def is_paired(self) -> bool:
        """Groups share their runs, and so do the generations in a table of `compare`."""
        return bool(self.means.table.groupby("run")[self.column].nunique().max() > 1)

    def differences(self) -> pd.DataFrame:
        """The table of `contrast`."""
        compare = _within_runs if self.is_paired else _between_runs
        table = compare(self.means, self.column, self.baseline, self.others)
        # A condition with no groups has no agreement between them.
        table = table[(table["measure"] != BETWEEN) | table["difference"].notna()]
        table = table.assign(baseline=self.baseline)
        return table[[*self.others, self.column, "baseline", *_STATISTICS]].reset_index(drop=True)


def _check_column(label: str, by: str, choices: list[str]) -> None:
    if by.replace(".", "_") not in choices:
        remedy = f"Choose from {listing(choices)}." if choices else "It has only one condition."
        raise InputError(f"{label}: has no column {by!r} to contrast by. {remedy}")


def _between_runs(means: RunMeans, column: str, baseline: Any, others: list[str]) -> pd.DataFrame:
    found = moments(means.table, means.keys, means.measures)
    is_baseline = found[column] == baseline
    rest, alike = found[~is_baseline].reset_index(drop=True), [*others, "measure"]
    # In an unfinished folder, some baselines may have no run yet.
    base = rest[alike].merge(found[is_baseline], on=alike, how="left")
    return rest.join(difference_intervals(rest, base)).assign(
        baseline_runs=base["runs"].fillna(0).astype(int)
    )


def _within_runs(means: RunMeans, column: str, baseline: Any, others: list[str]) -> pd.DataFrame:
    is_baseline = means.table[column] == baseline
    rest = means.table[~is_baseline].reset_index(drop=True)
    base = rest[["run", *others]].merge(means.table[is_baseline], how="left")
    table = paired_intervals(rest, base, [*others, column], means.measures)
    return table.assign(baseline_runs=table["runs"])


def _find(wanted: Any, values: list[Any], column: str) -> Any:
    """The value that `wanted` is, or is the text of."""
    for value in values:
        if wanted == value or str(wanted) in (str(value), value_text(value)):
            return value
    for value in values:
        if not isinstance(value, str) and _is_number(wanted, value):
            return value
        if canonical(wanted) == value:
            return value
    shown = listing(map(value_text, values))
    raise InputError(f"the baseline {wanted} is no value of {column}, which has {shown}.")


def _is_number(wanted: Any, number: float) -> bool:
    try:
        return bool(round_for_display(float(wanted)) == round_for_display(number))
    except (TypeError, ValueError):
        return False
