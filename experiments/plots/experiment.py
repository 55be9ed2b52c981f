"""What a results folder holds, which part of it a figure has room for, and how to say so.

The report uses this too, so nothing here loads Matplotlib.
"""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from huechain.experiments.analysis.wording import heading, setting_text
from huechain.experiments.config.design import Design, Point
from huechain.experiments.config.keys import Document
from huechain.experiments.config.population import groups_of, kinds_in
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.errors import counted, listing
from huechain.experiments.plots.modal_maps import ModalMaps
from huechain.experiments.readers.wcs import Survey, SurveyMissingError, load_survey
from huechain.experiments.store.results import Results
from huechain.learners.arrays import Ints
from huechain.learners.spaces.space import Space

if TYPE_CHECKING:
    from huechain.experiments.people.measurer import SystemMeasurer

Item = TypeVar("Item")
Setting = dict[str, Any]
"""A value for each of some columns."""
_MOST_SERIES, _FEW_VALUES = 6, 3
GROUP_MEASURES = ("agreement_between", "n_terms", "agreement", "complexity")
"""Those that `groups` has even if `generations` was not kept."""


class Condition(NamedTuple):
    """One set of settings. `values` are those of the columns that differ between conditions."""

    point: Point
    values: Setting
    runs: list[str]
    timeline: dict[int, RunSettings]
    """The settings in force from each generation at which they change."""
    space: Space

    @property
    def settings(self) -> RunSettings:
        """The settings at the start."""
        return self.timeline[0]

    @property
    def title(self) -> str:
        return title_of(self.values)

    @property
    def learners(self) -> list[Document]:
        """The `[learner]` keys that are set, for each kind in each group."""
        population = self.settings.population
        return [
            group.learner | kind.learner
            for group in groups_of(self.settings, self.space.size)
            for kind in kinds_in(group, population)
        ]

    def generations(self, most: int) -> list[int]:
        """The recorded generations, or every nth of them with the last, if there are too many."""
        last, every = self.settings.generations, self.settings.record.every
        return [*range(0, last, every * max(1, math.ceil(last / every / most))), last]


class RunMaps(NamedTuple):
    """One run's modal maps: those of one group, or with no `group`, of everyone."""

    condition: Condition
    run: str
    group: str | None
    maps: ModalMaps
    has_prototypes: bool
    """If not, a term's most central colour stands for its prototype."""

    @property
    def title(self) -> str:
        parts = [self.condition.title] if self.condition.title else []
        if self.group is not None:
            noun = self.condition.settings.population.noun_of(self.group)
            parts.append(f"{noun.capitalize()}: {self.group}")
        return "; ".join(parts)


class StoredExperiment:
    """The conditions that have stored runs, in the order of the design. It runs no plug-in."""

    def __init__(self, results: Results, wcs: str | Path | None = None) -> None:
        self.results, self._wcs = results, wcs
        self._measurers: dict[bytes, SystemMeasurer] = {}
        self.skipped: list[str] = []
        """A sentence on each thing that has been left out."""
        self.design = design = Design(results.config)
        stored = set(results.runs["run"])
        runs: dict[int, list[str]] = {}
        for run in design.runs():
            if run.id in stored:
                runs.setdefault(run.point, []).append(run.id)
        self.keys = [axis for axis in results.axes if len(set(design.columns[axis])) > 1]
        self.conditions = [
            Condition(
                design.points[point],
                {key: design.columns[key][point] for key in self.keys},
                ids,
                results.timeline(ids[0]),
                results.space(ids[0]),
            )
            for point, ids in runs.items()
        ]

    @cached_property
    def part_noun(self) -> str:
        """What the rows of the table `groups` are of: `group`, `kind`, or `group or kind`."""
        nouns = {noun for each in self.conditions for noun in each.settings.population.columns}
        return " or ".join(sorted(nouns)) or "group"

    def holds(self, condition: Condition, table: str) -> bool:
        """Whether a table was kept for a condition's runs."""
        return table in self.results.tables and table in condition.settings.record.tables

    def keeping(self, table: str) -> list[Condition]:
        """The conditions for which a table was kept."""
        return [each for each in self.conditions if self.holds(each, table)]

    def generations(self, condition: Condition, run: str, most: int) -> list[int]:
        """About `most` of the generations that one run recorded, with its first and its last."""
        if self.results.imported:
            return evenly(self._answered[run], most + 1)
        return condition.generations(most)

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """A table in pieces, with the column `last_generation`."""
        for chunk in self.results.chunks(table, columns):
            codes, runs = pd.factorize(chunk["run"])
            last = np.array([self._last[run] for run in runs], int)
            yield chunk.assign(last_generation=last[codes])

    def final(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The rows of each run's last generation."""
        chunks = self.chunks(table, columns)
        return pd.concat(
            [chunk[chunk["generation"] == chunk["last_generation"]] for chunk in chunks],
            ignore_index=True,
        )

    def with_maps(self) -> list[Condition]:
        """The conditions whose naming was kept."""
        return [each for each in self.conditions if self.speakers(each)]

    def speakers(self, condition: Condition) -> list[str | None]:
        """Whose naming was kept: each group's and kind's, and then, as None, everyone's."""
        speakers: list[str | None] = []
        if self.holds(condition, "group_naming"):
            speakers += condition.settings.population.parts
        if self.holds(condition, "naming"):
            speakers.append(None)
        return speakers

    def maps(
        self, condition: Condition, run: str, speakers: Sequence[str | None], most: int
    ) -> Iterator[RunMaps]:
        """The maps of each of some of a run's `speakers`, at about `most` generations."""
        results, key = self.results, ["generation", "term"]
        columns, generations = [*key, "colour", "share"], self.generations(condition, run, most)
        if any(group is not None for group in speakers):
            by_group = results.read("group_naming", runs=[run], columns=[*columns, "group"])
        for group in speakers:
            terms = None
            if group is not None:
                # The prototypes in `terms` are everyone's, and a group may mean another colour.
                naming = by_group[by_group["group"] == group]
            else:
                naming = results.read("naming", runs=[run], columns=columns)
                if self.holds(condition, "terms"):
                    terms = results.read("terms", runs=[run], columns=[*key, "prototype"])
            maps = ModalMaps.of(naming, condition.space, generations, terms)
            yield RunMaps(condition, run, group, maps, terms is not None)

    def skip(self, sentence: str, cause: Exception | None = None) -> None:
        """Say that something is left out. A report omits the `cause`, which may name a path."""
        if sentence not in self.skipped:
            self.skipped.append(sentence)
            logging.getLogger("huechain").info("%s", f"{sentence} {cause or ''}".strip())

    @cached_property
    def survey(self) -> Survey | None:
        """The survey, if some runs are on its chips and it can be had."""
        conditions = [each for each in self.conditions if each.space.is_survey]
        if not conditions:
            return None
        lacking = "Nearest languages and the other comparisons with the World Color Survey"
        try:
            survey = load_survey(self._wcs)
        except SurveyMissingError as error:
            self.skip(f"{lacking} are left out, since the survey was not found.", error)
            return None
        palette = conditions[0].space.palette
        if palette is None or not np.array_equal(palette.lab, survey.palette.lab):
            self.skip(f"{lacking} are left out, since this copy of it has other chips.")
            return None
        return survey

    def measurer(self, chips: Ints) -> "SystemMeasurer":
        """What measures a system on these of the survey's chips, as `compare` does by default."""
        from huechain.experiments.people.measurer import SystemMeasurer

        survey = self.survey
        assert survey is not None
        if chips.tobytes() not in self._measurers:
            languages = {number: each.to_numpy() for number, each in survey.languages.items()}
            measurer = SystemMeasurer(survey.palette, survey.need, languages, chips)
            self._measurers[chips.tobytes()] = measurer
        return self._measurers[chips.tobytes()]

    @cached_property
    def _last(self) -> dict[str, int]:
        """Each run's last generation."""
        if self.results.imported:
            return {run: generations[-1] for run, generations in self._answered.items()}
        return {run: each.settings.generations for each in self.conditions for run in each.runs}

    @cached_property
    def _answered(self) -> dict[str, list[int]]:
        """The generations of each of a lab's chains, which may start late, end early or skip."""
        table = self.results.read("generations", columns=["run", "generation"])
        return {run: rows.tolist() for run, rows in table.groupby("run")["generation"]}


def title_of(setting: Setting) -> str:
    return "; ".join(setting_text(column, value) for column, value in setting.items())


def matching(table: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    """The rows that have these values."""
    for column, value in setting.items():
        table = table[table[column] == value]
    return table


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """All the items, or so many of them, evenly spaced from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]


def sample(conditions: Sequence[Condition], most: int) -> list[Condition]:
    """At most so many conditions, spread over the values of each key."""
    return [conditions[place] for place in thinned([each.values for each in conditions], most)]


def thinned(settings: Sequence[Setting], most: int) -> list[int]:
    """The places of those to show: fewer values of each key, and the same across the others."""
    every = {key: list(dict.fromkeys(each[key] for each in settings)) for key in settings[0]}
    counts = {key: min(most, len(values)) for key, values in every.items()}
    kept = list(range(len(settings)))
    while len(kept) > most:
        levels = {key: set(evenly(values, counts[key])) for key, values in every.items()}
        kept = [n for n, each in enumerate(settings) if all(each[k] in levels[k] for k in levels)]
        counts[max(reversed(counts), key=counts.__getitem__)] -= 1
    # An unfinished folder may lack all of those.
    return kept or evenly(range(len(settings)), most)


def measure_names(measures: Iterable[str]) -> str:
    """Such as `“Number of terms” and “Complexity (bits)”`, as on the axes."""
    return listing((f"“{heading(name)}”" for name in dict.fromkeys(measures)), most=100)


def run_count(counts: Iterable[int]) -> str:
    """Such as `20 runs`, or `18 to 20 runs` where the counts differ. A count of 0 is not drawn."""
    drawn = [int(count) for count in counts if count] or [0]
    if min(drawn) == max(drawn):
        return counted(drawn[0], "run")
    return f"{min(drawn):,} to {max(drawn):,} runs"


def sample_note(shown: int, total: int, what: str) -> str:
    """A sentence to add to a caption if only some were shown, and else nothing."""
    if shown == total:
        return ""
    return f" Shown are {shown} of the {total:,} {what}, evenly spaced."


class PooledSeries:
    """Runs in a few series, with a `note`. A tally pools a long range of numbers, as WALS does."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        values = pd.DataFrame([each.values for each in conditions])
        # Salience is what sets a control apart, so it is never pooled.
        pooled = [
            key
            for key in values.select_dtypes("number")
            if values[key].nunique() > _FEW_VALUES and "salien" not in key
        ]
        runs: dict[str, list[str]] = {}
        for each in conditions:
            title = title_of(
                {key: value for key, value in each.values.items() if key not in pooled}
            )
            runs.setdefault(title or "Evolved", []).extend(each.runs)
        self.runs = {title: runs[title] for title in evenly(list(runs), _MOST_SERIES)}
        self._titles = {run: title for title, own in self.runs.items() for run in own}
        self.note = sample_note(len(self.runs), len(runs), "conditions")
        if pooled:
            keys = listing(f"“{heading(key)}”" for key in pooled)
            self.note = f" Runs are pooled over {keys}.{self.note}"

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of the runs that are in a series, with its title as the column `series`."""
        return table.assign(series=table["run"].map(self._titles)).dropna(subset="series")


def language_name(survey: Survey, number: int) -> str:
    """Such as `Berik (survey language 16)`. Not every copy of the survey has the names."""
    if number in survey.names:
        return f"{survey.names[number]} (survey language {number})"
    return f"Survey language {number}"
