"""Naming systems, evolved or real, against the efficient ones and the survey's languages."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from huechain.experiments.config.source import Overrides
from huechain.experiments.errors import InputError, counted, listing, warn
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.likeness import Likeness, likeness_of_sets
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.people.scorecard import MEASURES, scorecard_gaps
from huechain.experiments.people.sources import (
    Languages,
    NamedSystem,
    Selection,
    SystemSource,
    is_results,
    named_systems,
    survey_systems,
)
from huechain.experiments.readers.answers import usual_name
from huechain.experiments.readers.wcs import load_survey
from huechain.learners.arrays import Ints

_MEASURES = {
    "n_terms": "Int64",
    **dict.fromkeys(["complexity", "accuracy", "inefficiency"], float),
    "nearest_language": "Int64",
    **dict.fromkeys(["gnid", *MEASURES], float),
}
_ROTATION_TEST = {"rotation_rank": "Int64", "rotated_inefficiency": float}
_OUR_COLUMNS = {
    *_MEASURES,
    *_ROTATION_TEST,
    *Likeness._fields,
    *("system", "system_type", "name", "nearest_name", "share", "n_systems", "n_languages", "vi"),
    *("language_terms", "language_name", "language_share", "language_mean", "language_sd"),
    *("measure", "mean", "sd", "gap", "gap_low", "gap_high"),
}
_OF_ONE_MEMBER = ("language", "run", "chain", "replicate", "speaker")
"""The columns that tell the members of a set apart. The others tell sets apart."""

_INTERVALS = ["energy_low", "energy_high", "gap_low", "gap_high"]
_NO_WORDS = "Nobody has a word in those generations. Choose others."

_Set = tuple[dict[str, Any], list[NamedSystem]]


def compare(
    source: SystemSource,
    *,
    overrides: Overrides = (),
    wcs: str | Path | None = None,
    generations: Sequence[int] | None = None,
    speakers: int | None = None,
    exact: bool = False,
    pairs: bool = False,
    rotations: bool = False,
    overall: bool = False,
    scorecard: bool = False,
    types: bool = False,
    pool: bool = False,
    languages: Languages | None = None,
    by: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Measure the systems of results, a naming table, `"wcs"` or a part such as `"wcs:odd"`.

    A run is interviewed as the survey's people were, in its last generation or in each of
    `generations`. It has 25 `speakers` by default, and `exact` takes its own shares instead.
    All rows are under one need, by default the survey's. `overrides`, as for `--set`, can give
    another, `space.need=own` for each run's, or `space.foci`, which adds each system's type.
    `languages` chooses those to measure against, as in `"wcs:even"` or `[1, 5, "Berik"]`.

    There is a row for each system, and `rotations` adds the rotation test. `pairs` gives a row for
    each system and language instead. The other tables are of sets of systems, one for each
    condition unless you `pool` them: `overall` scores a set, `scorecard` sets its means beside
    the languages', and `types` counts its types.

    A naming table is a file or a DataFrame, whose languages, chains, runs and generations are kept
    apart. `by` names more such columns, `"speaker"`, or `"group"` for the groups of a run.
    `columns` gives your own headings, as in `{"term": "label"}`.
    """
    of_sets = {"--overall": overall, "--scorecard": scorecard, "--types": types}
    asked = {"--pairs": pairs, "--rotations": rotations, **of_sets}
    if len(flags := [flag for flag, wanted in asked.items() if wanted]) > 1:
        raise InputError(f"{listing(flags)} make different tables. Ask for one at a time.")
    if pool and not any(of_sets.values()):
        raise InputError("--pool makes one set of systems. Add --overall, --scorecard or --types.")
    by = [by] if isinstance(by, str) else list(by)
    if is_results(source):
        by = [name.replace(".", "_") for name in by]
    selection = Selection(overrides, wcs, generations, languages, by, columns, speakers, exact)
    found = (_apart_from_ours(named, pairs) for named in named_systems(source, selection))
    if pairs:
        return _pairs(found)
    if not any(of_sets.values()):
        return _measures(found, rotations)

    if not scorecard:
        # Single answers take much memory, and only the scorecard reads them.
        found = (named._replace(system=named.system.pooled()) for named in found)
    # Runs that end at different generations are one set, if it is their ends that are wanted.
    at_their_ends = is_results(source) and generations is None
    sets = _sets(found, [usual_name(name, selection.headings) for name in by], pool, at_their_ends)
    table_of = _likeness if overall else _scorecard if scorecard else _types
    tables = [table_of(systems, wcs) for _, systems in sets]
    if "speaker" in sets[0][1][0].origin:
        # Speakers of one language are not independent, so the jackknife would claim too much.
        for table in tables:
            table[table.columns.intersection(_INTERVALS)] = np.nan
    labels = pd.DataFrame([label for label, _ in sets], index=range(len(sets)))
    owners = np.arange(len(sets)).repeat([len(table) for table in tables])
    return labels.take(owners).reset_index(drop=True).join(pd.concat(tables, ignore_index=True))


def efficiency_frontier(
    source: SystemSource = "wcs",
    *,
    overrides: Overrides = (),
    wcs: str | Path | None = None,
    generations: Sequence[int] | None = None,
    system: int | str | None = None,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The `beta`, `complexity` and `accuracy` of the optima that `compare` measures against.

    Where the systems differ in their need or their chips, `system` says whose is wanted.
    """
    found = named_systems(source, Selection(overrides, wcs, generations, columns=columns))
    measurers = {str(named.name): named.measurer for named in found}
    if system is None and len(set(measurers.values())) == 1:
        system = next(iter(measurers))
    if str(system) not in measurers:
        problem = (
            "The systems have several frontiers" if system is None else f"No system is {system}"
        )
        raise InputError(f"{problem}. Choose `system` among {listing(measurers)}.")
    return measurers[str(system)].frontier


def _apart_from_ours(named: NamedSystem, pairs: bool) -> NamedSystem:
    """A column of the user's must not take the place of one of ours."""
    ours = _OUR_COLUMNS | {"language"} if pairs else _OUR_COLUMNS
    origin = {f"{key}_in_file" if key in ours else key: v for key, v in named.origin.items()}
    return named._replace(origin=origin)


def _measures(found: Iterable[NamedSystem], rotations: bool) -> pd.DataFrame:
    types = _MEASURES | (_ROTATION_TEST if rotations else {})
    rows, unturned = [], []
    names: dict[int, str] = {}
    for name, system, measurer, origin, language, order in found:
        measures: dict[str, Any] = dict.fromkeys(types) | measurer.row(system, but=language)
        if system.terms and rotations:
            measures |= measurer.rotation_test(system.shares)
            if measures["rotation_rank"] is None:
                unturned.append(name)
        row = {"system": name, **measures, **origin}
        if measurer.foci is not None:
            row["system_type"] = measurer.system_type(system.shares)
        rows.append((order, row | _own_name(measurer, language)))
        names.update(measurer.names)
    if not rows:
        raise InputError(_NO_WORDS)
    if unturned:
        warn(
            f"No rotation test for {listing(unturned)}: it needs chips with grid cells, in hue "
            "columns that go evenly around the circle."
        )
    table = pd.DataFrame(row for _, row in sorted(rows, key=lambda each: each[0])).astype(types)
    if names:
        table["nearest_name"] = table["nearest_language"].map(names)
    return table


def _own_name(measurer: SystemMeasurer, language: int | None) -> dict[str, str]:
    """The column that names a survey language, where the system is one and names are known."""
    if language is None or language not in measurer.names:
        return {}
    return {"name": measurer.names[language]}


def _pairs(found: Iterable[NamedSystem]) -> pd.DataFrame:
    rows = []
    names: dict[int, str] = {}
    for name, system, measurer, origin, language, order in found:
        if system.terms:
            label = {"system": name, **origin, **_own_name(measurer, language)}
            rows.append((order, label, measurer.pair(system.shares, but=language)))
            names.update(measurer.names)
    if not rows:
        raise InputError(_NO_WORDS)
    _, labels, blocks = zip(*sorted(rows, key=lambda each: each[0]), strict=True)
    owners = np.arange(len(blocks)).repeat([len(block["language"]) for block in blocks])
    table = pd.DataFrame(labels).take(owners).reset_index(drop=True)
    for place, column in enumerate(blocks[0], 1):
        table.insert(place, column, np.concatenate([block[column] for block in blocks]))
    if names:
        table["language_name"] = table["language"].map(names)
    return table


def _sets(
    found: Iterable[NamedSystem], by: Sequence[str], pool: bool, at_their_ends: bool
) -> list[_Set]:
    """The systems of each condition and generation, and of each value of `by`."""

    def tells_sets_apart(column: str) -> bool:
        if column == "speaker":
            return False
        if column.removesuffix("_in_file") in by:
            return True
        if column == "generation":
            return not at_their_ends
        return not pool and column not in _OF_ONE_MEMBER

    sets: dict[str, _Set] = {}
    for named in sorted(found, key=lambda named: named.order):
        label = {key: value for key, value in named.origin.items() if tells_sets_apart(key)}
        sets.setdefault(repr(label), (label, []))[1].append(named)
    if not sets:
        raise InputError(_NO_WORDS)
    return list(sets.values())


def _likeness(systems: list[NamedSystem], wcs: str | Path | None) -> pd.DataFrame:
    """The row of `compare --overall`."""
    measurer = _measurer_of_set(systems)
    if silent := sum(not named.system.terms for named in systems):
        warn(f"Nobody has a word in {counted(silent, 'system')}. Each counts as a single word.")
    numbers, languages = zip(*_languages_beside(systems, measurer, wcs), strict=True)
    same = np.argwhere(np.equal.outer([named.language or 0 for named in systems], numbers))
    shared = {numbers[language] for _, language in same}
    if shared and 1 in (len(set(numbers)), len({named.language for named in systems})):
        raise InputError("A language is not compared with itself. Choose other --languages.")
    if shared:
        warn(
            f"The two sets share {counted(len(shared), 'language')}. None is compared with itself, "
            "but for a fair score choose sets apart, as in `wcs:odd --languages wcs:even`."
        )
    ours = [named.system.on(measurer.shown).shares for named in systems]
    theirs = [language.shares for language in languages]
    scores = likeness_of_sets(ours, theirs, measurer.need, list(map(tuple, same)))
    sizes = {"n_systems": len(systems), "n_languages": len(languages)}
    return pd.DataFrame([sizes | scores._asdict()])


def _scorecard(systems: list[NamedSystem], wcs: str | Path | None) -> pd.DataFrame:
    """The rows of `compare --scorecard` for one set."""
    measurer = _measurer_of_set(systems)
    ours = [named.system.on(measurer.shown) for named in systems]
    theirs = [language for _, language in _languages_beside(systems, measurer, wcs)]
    return scorecard_gaps(*(pd.DataFrame(map(measurer.card, each)) for each in (ours, theirs)))


def _types(systems: list[NamedSystem], wcs: str | Path | None) -> pd.DataFrame:
    """The rows of `compare --types`: each type's share of the systems, and of the languages."""
    measurer = systems[0].measurer
    if len({repr(named.measurer.foci) for named in systems}) > 1:
        raise InputError("The runs differ in their foci. Give them one set: --set space.foci.")
    ours = Counter(named.measurer.system_type(named.system.shares) for named in systems)
    if None in ours:
        raise InputError(
            "--types needs six foci, which every system was shown. Name them, as in "
            "--set space.foci=wcs."
        )
    languages = _languages_beside(systems, measurer, wcs)
    theirs = Counter(measurer.system_type(language.shares) for _, language in languages)
    return pd.DataFrame(
        {
            "system_type": name,
            "n_systems": ours[name],
            "share": ours[name] / ours.total(),
            "n_languages": theirs[name],
            "language_share": theirs[name] / theirs.total() if theirs else np.nan,
        }
        for name in sorted(ours | theirs, key=lambda name: (-theirs[name], -ours[name], name))
    )


def _languages_beside(
    systems: list[NamedSystem], measurer: SystemMeasurer, wcs: str | Path | None
) -> list[tuple[int, NamingSystem]]:
    """The numbered languages, on a set's chips. A set of speakers gets their speakers."""
    if not measurer.languages:
        return []
    found = survey_systems(load_survey(wcs), measurer.languages)
    languages = [(number, language.on(measurer.shown)) for number, language in found.items()]
    if "speaker" not in systems[0].origin:
        return languages
    return [(number, own) for number, language in languages for _, own in language.by_speaker()]


def _measurer_of_set(systems: list[NamedSystem]) -> SystemMeasurer:
    """A set's scores are on one scale only if all are taken on the same chips, under one need."""
    measurers = list(dict.fromkeys(named.measurer for named in systems))
    if not all(measurer.languages for measurer in measurers):
        raise InputError("A set is scored on the survey's chips: no language names this palette.")
    chips: Ints = reduce(np.intersect1d, [measurer.shown for measurer in measurers])
    if not len(chips):
        raise InputError("A set is scored on chips that every system was shown, and there is none.")
    if len(chips) < max(len(measurer.shown) for measurer in measurers):
        warn(f"The systems were shown different chips. The set has the {len(chips)} in common.")
    first, *others = (measurer.on(chips) for measurer in measurers)
    if not all(np.allclose(first.need, other.need) for other in others):
        raise InputError("A set is scored under one need, and these differ. Set one space.need.")
    return first
