"""The `naming` table of a results folder, as one matrix for each run and generation."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import recorded_system
from huechain.experiments.errors import InputError, listing, warn
from huechain.experiments.store.results import Results
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import Space

_KEY = ["run", "generation"]


def stored_systems(
    results: Results,
    spaces: Mapping[str, Space],
    generations: Sequence[int] | None,
    group: str | None = None,
) -> Iterator[tuple[str, int, Floats, list[str]]]:
    """Yield the run, generation, system and terms, for the runs in `spaces`.

    With no `generations`, take each run's last. Where nobody has a word, the system has no column.
    With a `group`, the systems are that group's, and `spaces` lists only runs that have it.
    """
    wanted = _wanted(results, list(spaces), generations)
    labels = cache(lambda space: pd.Index(map(str, space.labels), dtype=object))
    stored = _stored_rows(results, wanted, group)
    upcoming = next(stored, None)
    # Both come in the order of the runs, so the table never has to be in memory whole.
    for run, generation in wanted.itertuples(index=False):
        if upcoming is None or upcoming[0] != (run, generation):
            yield run, generation, np.zeros((spaces[run].size, 0)), []
            continue
        colours, terms, shares = upcoming[1]
        places = labels(spaces[run]).get_indexer(colours)
        yield run, generation, *recorded_system(places, terms, shares, spaces[run].size)
        upcoming = next(stored, None)
    assert upcoming is None


def shown_colours(results: Results) -> dict[tuple[str, int], Ints]:
    """By run and generation, the places of the colours that a lab's participants were asked about.

    It is empty for simulated runs, which name every colour.
    """
    if not results.imported:
        return {}
    answers = results.read("answers", columns=[*_KEY, "colour", "count"])
    # A colour that was only taught has no count.
    answers = answers.dropna(subset="count")
    places = pd.Index(results.space(answers["run"].iloc[0]).labels).get_indexer(answers["colour"])
    return {key: np.unique(places[rows]) for key, rows in answers.groupby(_KEY).indices.items()}


def _wanted(results: Results, runs: list[str], generations: Sequence[int] | None) -> pd.DataFrame:
    table = "generations" if "generations" in results.tables else "naming"
    kept = pd.concat(chunk.drop_duplicates() for chunk in results.chunks(table, _KEY))
    kept = kept[kept["run"].isin(runs)]
    if generations is None:
        return kept.drop_duplicates("run", keep="last")
    counts = kept["generation"].value_counts().sort_index()
    absent = [generation for generation in generations if generation not in counts]
    if absent or not len(generations):
        raise InputError(
            f"{results.label}: has no generation {listing(absent) or 'in an empty list'}. Choose "
            f"among {counts.index[0]} to {counts.index[-1]}, of which {len(counts)} were kept."
        )
    if partial := [generation for generation in generations if counts[generation] < len(runs)]:
        warn(f"{results.label}: only some runs have generation {listing(partial)}.")
    return kept[kept["generation"].isin(generations)]


def _stored_rows(
    results: Results, wanted: pd.DataFrame, group: str | None
) -> Iterator[tuple[tuple[str, int], list[np.ndarray]]]:
    names = [*_KEY, "colour", "term", "share"]
    if group is None:
        chunks = results.chunks("naming", names)
    else:
        grouped = results.chunks("group_naming", [*names, "group"])
        chunks = (chunk[chunk["group"] == group] for chunk in grouped)
    for chunk in chunks:
        rows = chunk[chunk["generation"].isin(wanted["generation"])].merge(wanted, on=_KEY)
        columns = [c.to_numpy() for c in (rows["colour"].astype(str), rows["term"], rows["share"])]
        groups = rows.groupby(_KEY, sort=False).indices
        for key in sorted(groups, key=lambda key: groups[key][0]):
            yield key, [column[groups[key]] for column in columns]
