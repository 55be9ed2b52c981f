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
    wanted = kept_generations(results, list(spaces), generations)
    stored = _stored_systems(results, wanted, spaces, group)
    upcoming = next(stored, None)
    # Both come in the order of the runs, so the table never has to be in memory whole.
    for run, generation in wanted.itertuples(index=False):
        if upcoming is None or upcoming[:2] != (run, generation):
            yield run, generation, np.zeros((spaces[run].size, 0)), []
            continue
        yield upcoming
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


def kept_generations(
    results: Results, runs: list[str], generations: Sequence[int] | None
) -> pd.DataFrame:
    """A `run` and `generation` for each of `generations` that was kept, or for each last one."""
    table = next((name for name in ("generations", "answers") if name in results.tables), "naming")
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


def _stored_systems(
    results: Results, wanted: pd.DataFrame, spaces: Mapping[str, Space], group: str | None
) -> Iterator[tuple[str, int, Floats, list[str]]]:
    """Those of the `wanted` runs and generations that have any row."""
    labels = cache(lambda space: pd.Index(map(str, space.labels), dtype=object))
    names = [*_KEY, "colour", "term", "share"]
    if group is None:
        chunks = results.chunks("naming", names)
    else:
        grouped = results.chunks("group_naming", [*names, "group"])
        chunks = (chunk[chunk["group"] == group] for chunk in grouped)
    for chunk in chunks:
        rows = chunk[
            chunk["generation"].isin(wanted["generation"]) & chunk["run"].isin(list(spaces))
        ]
        rows = rows.merge(wanted, on=_KEY)
        # As numbers, since making a Python string for each of millions of rows takes seconds.
        colours, colour_names = pd.factorize(rows["colour"])
        terms, term_names = pd.factorize(rows["term"])
        colour_names, term_names = colour_names.astype(str), term_names.to_numpy()
        shares, places = rows["share"].to_numpy(), {}
        groups = rows.groupby(_KEY, sort=False).indices
        for (run, generation), own in sorted(groups.items(), key=lambda item: item[1][0]):
            space = spaces[run]
            if space not in places:
                places[space] = labels(space).get_indexer(colour_names)
            at = places[space][colours[own]]
            system, order = recorded_system(at, terms[own], shares[own], space.size)
            yield run, int(generation), system, term_names[np.array(order)].tolist()
