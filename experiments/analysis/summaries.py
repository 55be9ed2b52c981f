"""The table of means and intervals that goes into a paper, from a mean for each run."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.analysis.convergence import convergence
from huechain.experiments.analysis.intervals import grouped, mean_intervals
from huechain.experiments.analysis.wording import rounded
from huechain.experiments.errors import InputError, counted, warn
from huechain.experiments.store.results import Results, ResultsOrPath, open_all, stacked

STATISTICS = ["measure", "mean", "low", "high", "runs", "burn_in", "r_hat", "settled"]
BETWEEN = "agreement_between"
DEAD_BELOW_BITS = 0.1
_SEVERAL_TERMS = 1.5

# The columns of `compare`. Any other one tells its conditions apart.
_COMPARED = (
    *("n_terms", "complexity", "accuracy", "inefficiency", "gnid", "rotated_inefficiency"),
    *("consensus", "terms_per_speaker", "convexity", "well_formedness", "warm_advantage"),
)
_UNITS = ("run", "chain", "language")
_OF_ONE_SYSTEM = (
    *("replicate", "speaker", "name", "nearest_language", "nearest_name", "system_type"),
    *("rotation_rank", "system"),
)


class RunMeans(NamedTuple):
    """A `table` with the columns `run`, `keys`, `burn_in` and `measures`."""

    table: pd.DataFrame
    keys: list[str]
    measures: list[str]


def summarise(
    results: ResultsOrPath | Sequence[ResultsOrPath] | pd.DataFrame,
    *,
    burn_in: int | None = None,
    by: str | None = None,
    wide: bool = False,
) -> pd.DataFrame:
    """Give each condition's measures: a `mean`, and a 95% interval from `low` to `high`.

    Each run is averaged from generation `burn_in` on, by default over its second half. The
    interval is over the `runs` in which the measure is defined. `r_hat` and `settled` are as in
    `Results.convergence`. Given a list of folders, the column `folder` says which. Given the table
    of `compare`, each of its runs or languages counts once.

    `by="group"` gives each group's and kind's own measures. `wide` gives one row for each
    condition, with each measure as the text `mean [low, high]`.
    """
    if by not in (None, "group"):
        raise InputError(f"a summary has every condition, and can also be by group, not by {by!r}.")
    if isinstance(results, pd.DataFrame):
        runs, keys, measures = compared_means(results, burn_in, by)
        table = mean_intervals(runs, keys, measures)
    else:
        table = stacked({name: _summary(r, burn_in, by) for name, r in open_all(results).items()})
        table = table[[*table.columns.drop(STATISTICS), *STATISTICS]]
    if isinstance(results, ResultsOrPath):
        table = table.drop(columns="folder")
    return _widened(table) if wide else table


def warning_of_dead_languages(means: pd.DataFrame) -> str | None:
    """A sentence on the conditions (rows of `means`) whose `n_terms` would mislead, if any.

    Where speakers pick among their words at random, chance still gives each colour a modal word.
    """
    has_died = (means["complexity"] < DEAD_BELOW_BITS) & (means["n_terms"] > _SEVERAL_TERMS)
    if not (dead := int(has_died.sum())):
        return None
    where = f" in {dead:,} of the {counted(len(means), 'condition')}" if len(means) > 1 else ""
    return (
        f"complexity is below {DEAD_BELOW_BITS} bit{where}, though n_terms counts several terms. "
        "Those words say almost nothing of the colour, so do not read n_terms as categories."
    )


def population_means(results: Results, burn_in: int | None) -> RunMeans:
    """The whole population's measures, with the agreement between its groups if it has any."""
    _check_burn_in(results, burn_in, "generations")
    keys, measures = results.axes, results.measures
    table = _run_means(
        results.chunks("generations"), keys, measures, burn_in, bool(results.imported)
    )
    if "groups" not in results.tables:
        return RunMeans(table, keys, measures)
    between = _run_means(_agreement_between_groups(results), [], [BETWEEN], burn_in)
    table = table.merge(between[["run", BETWEEN]], on="run", how="left")
    return RunMeans(table, keys, [*measures, BETWEEN])


def group_means(results: Results, burn_in: int | None) -> RunMeans:
    """Each group's and each kind's own measures. Runs with neither are left out."""
    if "groups" not in results.tables:
        raise InputError(
            f"{results.label}: has no table of groups. That needs [[population.groups]] or "
            '[[population.kinds]] in the config, and "groups" among record.tables.'
        )
    _check_burn_in(results, burn_in, "groups")
    columns = next(results.chunks("groups")).columns
    measures = [
        name
        for name in columns[columns.get_loc("group") + 1 :]
        if name not in ("n_agents", "is_kind")
    ]
    keys = [*results.axes, "group"]
    return RunMeans(_run_means(results.chunks("groups"), keys, measures, burn_in), keys, measures)


def compared_means(table: pd.DataFrame, burn_in: int | None, by: str | None) -> RunMeans:
    """The table of `compare`, with a row for each run or language. Its speakers are averaged."""
    measures = [name for name in table if name in _COMPARED]
    if "system" not in table or "language_terms" in table or not measures:
        raise InputError("this is not a table of `compare` with a row for each system.")
    if burn_in is not None:
        raise InputError("a table of `compare` has no burn-in. Give `compare` the generations.")
    units = [name for name in _UNITS if name in table] or ["system"]
    unit = grouped(table, units).ngroup()
    keys = [name for name in table if name not in (*measures, *_UNITS, *_OF_ONE_SYSTEM)]
    if "generation" in keys and table.groupby(unit)["generation"].nunique().max() == 1:
        # Runs that are each measured at their end are one sample, however long they were.
        keys.remove("generation")
    if by == "group" and by not in keys:
        raise InputError("this table has no groups. Make it with `compare --by group`.")
    labels = [unit.rename("run"), *(table[key] for key in keys)]
    means = grouped(table[measures].astype(float), labels).mean()
    return RunMeans(means.reset_index().assign(system=lambda rows: rows["run"]), keys, measures)


def _summary(results: Results, burn_in: int | None, by: str | None) -> pd.DataFrame:
    runs, keys, measures = (group_means if by else population_means)(results, burn_in)
    # A lab's chains differ in length, and so in their burn-in. The earliest is shown.
    conditions = grouped(runs, keys)
    runs = runs.assign(burn_in=conditions["burn_in"].transform("min"))
    table = mean_intervals(runs, [*keys, "burn_in"], measures)
    # A condition with no groups has no agreement between them.
    table = table[(table["measure"] != BETWEEN) | (table["runs"] > 0)]
    if warning := warning_of_dead_languages(conditions[["complexity", "n_terms"]].mean()):
        warn(f"{results.label}: {warning}")
    if by:
        settling = convergence(results.chunks("groups"), keys, measures)
    elif BETWEEN in measures:
        between = convergence(_agreement_between_groups(results), keys, [BETWEEN])
        settling = pd.concat([results.convergence, between])
    else:
        settling = results.convergence
    return table.merge(settling, how="left")


def _run_means(
    chunks: Iterable[pd.DataFrame],
    keys: Sequence[str],
    measures: Sequence[str],
    burn_in: int | None,
    stop_early: bool = False,
) -> pd.DataFrame:
    """Average each run from generation `burn_in` on, by default over its second half.

    A lab's chains `stop_early` when they converge. Leaving those out would bias the mean, so a
    chain that ends before the burn-in counts by its last generation.
    """
    parts = []
    for chunk in chunks:
        last = chunk.groupby("run")["generation"].transform("max")
        first = (last + 1) // 2 if burn_in is None else pd.Series(burn_in, last.index)
        first = np.minimum(first, last) if stop_early else first
        late = chunk[list(measures)].astype(float).where(chunk["generation"] >= first)
        labels = [*(chunk[column] for column in ("run", *keys)), first.rename("burn_in")]
        parts.append(late.groupby(labels, sort=False).mean().reset_index())
    return pd.concat(parts, ignore_index=True)


def _agreement_between_groups(results: Results) -> Iterator[pd.DataFrame]:
    """The chance that two adults of different groups agree, in pieces of whole runs.

    Each group's own value counts by the number of pairs that it forms with the other groups.
    Kinds cut across the groups, and do not count.
    """
    labels = ["run", *results.axes, "generation"]
    for groups in results.chunks("groups"):
        when = [groups[column] for column in labels]
        adults, agreement = groups["n_agents"], groups[BETWEEN].astype(float)
        if "is_kind" in groups:
            adults = adults.mask(groups["is_kind"].astype(float) == 1, 0)
        outsiders = adults.groupby(when).transform("sum") - adults
        pairs = (adults * outsiders).where(agreement.notna())
        total, weight = (x.groupby(when, sort=False).sum() for x in (agreement * pairs, pairs))
        yield (total / weight).rename(BETWEEN).reset_index()


def _check_burn_in(results: Results, burn_in: int | None, table: str) -> None:
    if burn_in is None:
        return
    if burn_in < 0:
        raise InputError(f"the burn-in is a generation, 0 or later, not {burn_in}.")
    chunks = results.chunks(table, ["run", "generation"])
    last = pd.concat(chunk.groupby("run")["generation"].max() for chunk in chunks)
    if burn_in > last.max():
        raise InputError(
            f"{results.label}: a burn-in of {burn_in} leaves nothing, since the last generation "
            f"is {last.max()}. Choose a shorter one."
        )
    if (short := int((last < burn_in).sum())) and not results.imported:
        warn(
            f"{results.label}: the means leave out {counted(short, 'run')} that ended before "
            f"generation {burn_in}."
        )


def _widened(table: pd.DataFrame) -> pd.DataFrame:
    keys = list(table.columns.drop(STATISTICS, errors="ignore"))
    conditions = grouped(table, keys)
    place, most_runs = conditions.ngroup(), conditions["runs"].transform("max")
    cells = table.assign(place=place, cell=list(map(_cell, table.itertuples(), most_runs))).pivot(
        index="place", columns="measure", values="cell"
    )
    labels = table[keys].assign(runs=most_runs)[~place.duplicated()].reset_index(drop=True)
    return labels.join(cells[table["measure"].unique()].fillna("")).rename_axis(columns=None)


def _cell(row: Any, most_runs: int) -> str:
    """Write `mean [low, high]`, and the number of runs if some lack the measure."""
    if row.runs == 0:
        return ""
    text = rounded(row.mean)
    if not np.isnan(row.low):
        text += f" [{rounded(row.low)}, {rounded(row.high)}]"
    return text if row.runs == most_runs else f"{text} ({counted(row.runs, 'run')})"
