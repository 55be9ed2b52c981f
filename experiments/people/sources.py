"""The systems of a results folder, a naming table or the survey, each with its measurer."""

import logging
import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from huechain.experiments.config.experiment import Standalone, checked_columns
from huechain.experiments.config.inputs import SURVEY, Inputs
from huechain.experiments.config.keys import Document, assigned, flatten, shown
from huechain.experiments.config.schema import RunSettings, validated
from huechain.experiments.config.source import Overrides, read_source
from huechain.experiments.config.spaces import build_need, foci_indices
from huechain.experiments.config.unused import refusal
from huechain.experiments.errors import InputError, listing, warn
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.interviews import SURVEY_SPEAKERS, interview_shares
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.people.runs import (
    first_runs,
    has_adults,
    origins_of,
    run_systems,
    spaces_of,
)
from huechain.experiments.readers.answers import usual_name
from huechain.experiments.readers.naming import TableSystem, read_naming_systems
from huechain.experiments.readers.text import TextFile
from huechain.experiments.readers.wcs import Survey
from huechain.experiments.store.results import Results, opened
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.palette import PERCEPTION_KEYS, Palette

SystemSource: TypeAlias = str | Path | Results | pd.DataFrame
Languages = str | Sequence[int | str]
"""Survey languages: `wcs`, `wcs:odd`, `wcs:even`, `wcs:1,5,9`, or a list of numbers or names."""
OWN_NEED = "own"
_MEASURING_KEYS = ("space.need", "space.need_smoothing", "space.foci")


class NamedSystem(NamedTuple):
    """One system of a results folder, a naming table or the survey."""

    name: int | str
    system: NamingSystem
    measurer: SystemMeasurer
    """It is made for the chips that the system was shown."""
    origin: dict[str, Any]
    """What tells it from the others, such as its run, replicate, generation and swept values."""
    language: int | None = None
    """For a survey language, or one of its speakers: its number."""
    order: tuple[int, ...] = ()
    """Runs are read in no set order. This sorts them."""


class Selection(NamedTuple):
    """Which systems of a source are wanted, and what they are to be measured against."""

    overrides: Overrides = ()
    wcs: str | Path | None = None
    generations: Sequence[int] | None = None
    languages: Languages | None = None
    by: Sequence[str] = ()
    columns: Mapping[str, str] | None = None
    speakers: int | None = None
    exact: bool = False

    @property
    def settings(self) -> Document:
        """The keys that were set, by their dotted names, but for `[columns]`."""
        given = flatten(read_source({}, self.overrides).document)
        return {key: value for key, value in given.items() if not key.startswith("columns.")}

    @property
    def headings(self) -> dict[str, str]:
        """The user's own heading for each column."""
        typed = read_source({}, self.overrides).document.get("columns")
        return checked_columns(typed) | checked_columns(self.columns)

    @property
    def interviews(self) -> int | None:
        """How many a model gives, or None for its exact shares."""
        if self.exact:
            return None
        return SURVEY_SPEAKERS if self.speakers is None else self.speakers

    def measurer(
        self, survey: Survey | None, palette: Palette, need: Floats, foci: Ints | None, chips: Ints
    ) -> SystemMeasurer:
        """A measurer with the chosen languages. `survey` is None where the chips are not its."""
        if survey is None:
            if self.languages is not None:
                raise InputError(
                    "--languages needs the survey's chips: no language names this palette."
                )
            return SystemMeasurer(palette, need, {}, chips, foci=foci)
        numbers = survey.choose("wcs" if self.languages is None else self.languages)
        languages = {number: survey.languages[number].to_numpy() for number in numbers}
        return SystemMeasurer(palette, need, languages, chips, names=survey.names, foci=foci)

    def refuse_speakers(self, label: object) -> None:
        if self.speakers is not None:
            raise InputError(f"{label}: its people have given their answers. Leave out --speakers.")


def is_survey(source: SystemSource) -> bool:
    """Whether a source is `wcs`, or some of its languages."""
    return isinstance(source, str) and (source == "wcs" or source.startswith(SURVEY))


def is_results(source: SystemSource) -> bool:
    """Whether a source is an experiment's results, opened or as a folder."""
    if isinstance(source, str | Path):
        return not is_survey(source) and Path(source).is_dir()
    return isinstance(source, Results)


def named_systems(source: SystemSource, selection: Selection) -> Iterator[NamedSystem]:
    """The systems that `compare` measures. Those of one need and chips share a measurer."""
    given = selection.settings
    if given.get("space.kind", "chips") != "chips":
        raise InputError('Systems are compared on chips. Leave space.kind at "chips".')
    for key in PERCEPTION_KEYS:
        if key in given:
            raise refusal(key, "systems are measured in plain CIELAB")
    if selection.exact and selection.speakers is not None:
        raise InputError("--exact takes no interviews. Leave out either it or --speakers.")
    if is_results(source):
        return _Runs(opened(source), selection).systems()
    if given.get("space.need") == OWN_NEED:
        raise InputError("Only runs have a need of their own. Choose another space.need.")
    if is_survey(source):
        return _survey_systems(str(source), selection)
    if isinstance(source, str | Path) and not Path(source).exists():
        raise InputError(
            f"{source}: does not exist. Give a results folder, a naming table or `wcs`."
        )
    return _table_systems(source, selection)


def survey_systems(survey: Survey, numbers: Iterable[int]) -> dict[int, NamingSystem]:
    """The answers of some of the survey's languages, by their numbers."""
    rows_of = survey.answers.groupby("language").indices
    answers = {number: survey.answers.iloc[rows_of[number]] for number in numbers}
    return {
        number: NamingSystem.of_columns(own["chip"] - 1, own["term"], own["speaker"])
        for number, own in answers.items()
    }


def table_system(found: TableSystem, palette: Palette, speakers: int | None) -> NamingSystem:
    """The answers of one system of a naming table. A run's exported shares are interviewed."""
    places = pd.Index(palette.labels)
    if (rows := found.answers) is not None:
        chips = places.get_indexer(rows["chip"])
        return NamingSystem.of_columns(chips, rows["term"], rows["speaker"], rows["count"])
    chips = places.get_indexer(found.shares.index)
    system = NamingSystem(chips, found.shares.to_numpy(), list(found.shares.columns))
    if found.exact and speakers is not None:
        return interview_shares(system, zlib.crc32(found.name.encode()), speakers)
    return system


def _survey_systems(source: str, selection: Selection) -> Iterator[NamedSystem]:
    if selection.generations is not None:
        raise InputError(f"{source}: has no generations. Leave out --generations.")
    if set(selection.by) - {"speaker"}:
        raise InputError(f"{source}: its languages are apart already. --by takes only speaker.")
    if selection.settings.get("space.palette"):
        raise InputError("The survey's languages name the survey's chips. Unset space.palette.")
    selection.refuse_speakers(source)
    palette, config = _chips_and_need(selection)
    config.inputs.check_columns()
    survey, every_chip = config.inputs.survey, np.arange(palette.size)
    measurer = selection.measurer(survey, palette, config.need, palette.foci, every_chip)
    for number, system in survey_systems(survey, survey.choose(source)).items():
        named = NamedSystem(number, system, measurer, {}, number)
        if selection.by:
            yield from _each_speaker(named._replace(origin={"language": number}))
        else:
            yield named


def _table_systems(table: str | Path | pd.DataFrame, selection: Selection) -> Iterator[NamedSystem]:
    palette, config = _chips_and_need(selection)
    file = TextFile.of_table(table, "the table", selection.headings)
    systems = read_naming_systems(file, palette, selection.by)
    config.inputs.check_columns(file)
    if not systems[0].exact:
        selection.refuse_speakers(file.name)
    survey = config.inputs.survey if palette.is_survey else None
    by = [usual_name(column, selection.headings) for column in selection.by]

    @cache
    def measurer(*chips: int) -> SystemMeasurer:
        return selection.measurer(survey, palette, config.need, palette.foci, np.array(chips))

    for found in _at_generations(file.name, systems, selection.generations):
        origin = dict(found.origin)
        if len(origin) == 1 and "language" not in by:
            # The system's name is the language.
            origin.pop("language", None)
        system = table_system(found, palette, selection.interviews)
        yield NamedSystem(found.name, system, measurer(*system.colours.tolist()), origin)


def _chips_and_need(selection: Selection) -> tuple[Palette, Standalone]:
    own_chips = bool(selection.settings.get("space.palette"))
    defaults = {"space.kind": "chips", "space.need": "uniform" if own_chips else "wcs"}
    config = Standalone(selection.overrides, selection.wcs, defaults, ["space"], selection.headings)
    assert config.space.palette is not None
    _say_need(defaults | selection.settings)
    return config.space.palette, config


def _at_generations(
    name: str, systems: list[TableSystem], generations: Sequence[int] | None
) -> list[TableSystem]:
    if generations is None:
        return systems
    if "generation" not in systems[0].origin:
        raise InputError(f"{name}: has no generations. Leave out --generations.")
    held = list(dict.fromkeys(system.origin["generation"] for system in systems))
    absent = [generation for generation in generations if generation not in held]
    if absent or not len(generations):
        raise InputError(
            f"{name}: has no generation {listing(absent) or 'in an empty list'}. "
            f"Choose among {listing(held)}."
        )
    return [system for system in systems if system.origin["generation"] in generations]


def _each_speaker(named: NamedSystem) -> Iterator[NamedSystem]:
    if named.system.terms and not named.system.speakers:
        raise InputError(
            f"--by speaker needs single speakers, and {named.name} has only pooled shares. A run "
            "keeps its speakers in its last generation, from version 0.2.0 on; --exact has none."
        )
    for speaker, system in named.system.by_speaker():
        origin = named.origin | {"speaker": speaker}
        yield named._replace(name=f"{named.name}/{speaker}", system=system, origin=origin)


def _say_need(settings: Document) -> None:
    """Log the need that the systems are measured under, since most measures depend on it."""
    keys = [f"{key} = {shown(value)}" for key, value in settings.items() if ".need" in key]
    logging.getLogger("huechain").info("Measuring under %s.", listing(keys))


class _Runs:
    """The runs of a folder that are on chips, and a measurer for each."""

    def __init__(self, results: Results, selection: Selection) -> None:
        self._results, self._selection, label = results, selection, results.label
        self._inputs = Inputs(Path(), wcs=selection.wcs, columns=selection.headings)
        self._firsts, spaces = first_runs(results), spaces_of(results)
        self._palettes = {run: space.palette for run, space in spaces.items() if space.palette}
        if not self._palettes:
            raise InputError(
                f"{label}: its runs name {next(iter(spaces.values())).noun}s, and systems are "
                'compared on chips. Run the experiment with space.kind = "chips".'
            )
        if others := len(spaces) - len(self._palettes):
            warn(f"{label}: left out the {others} runs that are not on chips.")
        if results.answered.issuperset(self._palettes):
            selection.refuse_speakers(label)
        known = ["group", "speaker", "generation", *origins_of(results)]
        if unknown := [column for column in selection.by if column not in known]:
            raise InputError(
                f"{label}: has no column {listing(unknown)}. --by takes {listing(known, 20)}."
            )
        on_survey = all(self._survey_of(each) for each in set(self._palettes.values()))
        self._given = {"space.need": "wcs" if on_survey else "uniform"} | self._measuring_keys()
        self._by_settings: dict[Hashable, SystemMeasurer] = {}
        self._by_content: dict[Hashable, SystemMeasurer] = {}
        _say_need(self._given)
        interviewed = [] if selection.exact else self._palettes.keys() - set(results.answered)
        if interviewed and not has_adults(results, interviewed, selection.generations):
            logging.getLogger("huechain").info(
                "Answers are drawn from the shares in `naming`, which is noisier than asking the "
                "adults. Only a last generation, on its own, is measured by its adults."
            )

    def systems(self) -> Iterator[NamedSystem]:
        """The system of each run and chosen generation, or of each of its groups or speakers."""
        selection = self._selection
        origins = origins_of(self._results).set_index("run").to_dict("index")
        places = {run: place for place, run in enumerate(origins)}
        for nth_group, (group, runs) in enumerate(self._by_group().items()):
            palettes = {run: self._palettes[run] for run in runs}
            for run, generation, system in run_systems(
                self._results, palettes, selection.generations, selection.interviews, group
            ):
                name = f"{run}@{generation}" if group is None else f"{run}@{generation}/{group}"
                origin = {"run": run, "generation": generation, **origins[run]}
                if "group" in selection.by:
                    origin["group"] = group
                measurer = self._measurer(run, generation, system.colours)
                order = places[run], generation, nth_group
                named = NamedSystem(name, system, measurer, origin, order=order)
                yield from _each_speaker(named) if "speaker" in selection.by else [named]

    def _by_group(self) -> dict[str | None, list[str]]:
        """The runs to measure for each group or kind. None stands for a whole population."""
        label = self._results.label
        populations = {
            first: self._results.timeline(first)[0].population
            for first in {self._firsts[run] for run in self._palettes}
        }
        if "group" not in self._selection.by:
            if any(
                sum(not group.frozen for group in each.groups) > 1 for each in populations.values()
            ):
                warn(
                    f"{label}: the groups of a run are pooled into one system. "
                    "Add --by group to measure each apart."
                )
            return {None: list(self._palettes)}
        if not any(each.parts for each in populations.values()):
            raise InputError(f"{label}: its runs have no groups or kinds. Leave out --by group.")
        by_group: dict[str | None, list[str]] = {}
        for run in self._palettes:
            names: Sequence[str | None] = populations[self._firsts[run]].parts
            for name in names or [None]:
                by_group.setdefault(name, []).append(run)
        return by_group

    def _measurer(self, run: str, generation: int, chips: Ints) -> SystemMeasurer:
        key = self._firsts[run], generation, chips.tobytes()
        if key not in self._by_settings:
            self._by_settings[key] = self._shared_measurer(run, generation, chips)
        return self._by_settings[key]

    def _shared_measurer(self, run: str, generation: int, chips: Ints) -> SystemMeasurer:
        palette, survey = self._palettes[run], self._survey_of(self._palettes[run])
        space = {"space.kind": "chips", "space.palette": "" if survey else "own"}
        given = validated(RunSettings, assigned({}, self._given | space)).space
        if given.need == OWN_NEED:
            need = self._results.need(run, generation)
        else:
            need = build_need(given, palette, self._inputs)
        self._inputs.check_columns()
        foci = foci_indices(given, palette) if "space.foci" in self._given else palette.foci
        arrays = (chips, palette.lab, need)
        content = (*(each.tobytes() for each in arrays), repr((palette.names, foci)))
        if content not in self._by_content:
            if palette.is_survey and survey is None:
                label = self._results.label
                warn(f"{label}: some chips are not the survey's, and have no languages.")
            self._by_content[content] = self._selection.measurer(survey, palette, need, foci, chips)
        return self._by_content[content]

    def _survey_of(self, palette: Palette) -> Survey | None:
        """The survey, if these chips are its own."""
        if palette.is_survey and np.array_equal(palette.lab, self._inputs.survey.palette.lab):
            return self._inputs.survey
        return None

    def _measuring_keys(self) -> Document:
        """Check that `--set` changes no more of a results folder than how it is measured."""
        given = {k: value for k, value in self._selection.settings.items() if k != "space.kind"}
        if others := sorted(given.keys() - set(_MEASURING_KEYS)):
            raise InputError(
                f"--set cannot change {listing(others)} of stored runs. It takes "
                f"{listing(_MEASURING_KEYS)}, which change only how they are measured."
            )
        if "space.need_smoothing" in given and given.get("space.need") == OWN_NEED:
            raise InputError("Each run's own need is smoothed as it was. Unset need_smoothing.")
        return given
