"""From the page's menu of experiments, and a tab's edits, to the config that runs and is saved."""

import re
import tomllib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomli_w

from huechain.experiments.config.checks import SetupChecker
from huechain.experiments.config.design import Design
from huechain.experiments.config.inputs import SURVEY, Inputs
from huechain.experiments.config.keys import Document, assigned, flatten, overlap, shown, without
from huechain.experiments.config.population import KindChoice
from huechain.experiments.config.schema import RunSettings, validated
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import list_experiments, read_source, show_experiment
from huechain.experiments.config.unused import idle_keys
from huechain.experiments.config.vary import (
    as_typed,
    changed,
    drawn_key,
    drawn_keys,
    making_way,
    read_vary,
)
from huechain.experiments.errors import InputError, InputWarning, listing
from huechain.experiments.readers.wcs import Survey

MAX_GENERATIONS = 2000
"""The page holds every generation's map, so it shows no more than this."""
NOT_RECORDED = ("record.every", "record.tables", "record.memberships")
_HEADER = "# From the live page. `huechain run` on this file repeats the run that was on screen.\n"
_GROUP = re.compile(r"^population\.(groups|kinds)\.[^.]+\.")


class Preset(NamedTuple):
    """A config to start from. Its paths are relative to `folder`."""

    name: str
    about: str
    folder: Path
    design: Design

    def values_of(self, key: str) -> list[Any]:
        """Every value that the config gives a key: in any group, sweep or condition."""
        design = self.design
        swept = [{axis: value} for axis, values in design.sweep.items() for value in values]
        return [
            value
            for table in (design.base, *design.conditions.values(), *swept)
            for other, value in flatten(table).items()
            if outside_group(other) == outside_group(key)
        ]


DEFAULTS = Preset("defaults", "Every key has its default.", Path(), Design({}))


class Served(NamedTuple):
    """What the command line gave. The page can add nothing to it."""

    presets: list[Preset]
    first: Preset
    wcs: str | Path | None = None


def outside_group(key: str) -> str:
    """`learner.kind` for `population.groups.hills.learner.kind`. A kind's key goes alike."""
    return _GROUP.sub("", key)


def shipped_presets() -> list[Preset]:
    """The defaults, and then the shipped experiments."""
    presets = [DEFAULTS]
    for name in list_experiments():
        source = read_source(tomllib.loads(show_experiment(name)))
        presets.append(Preset(name, _opening_comment(name), Path(), Design(source.document)))
    return presets


def _opening_comment(name: str) -> str:
    first_paragraph = show_experiment(name).partition("\n\n")[0].splitlines()
    return " ".join(line.lstrip("# ") for line in first_paragraph if line.startswith("#"))


class Choice(NamedTuple):
    """One set of settings: a preset, one of its conditions and swept values, and edits on top."""

    preset: Preset
    condition: str | None
    swept: dict[str, int]
    """For each swept key, the place of the chosen value."""
    edits: Document
    """By dotted key. None takes a key out, so that it has its default."""

    @classmethod
    def opening(cls, preset: Preset) -> "Choice":
        """The first condition, and the middle of each sweep over numbers: its ends are extreme."""
        design = preset.design
        swept = {
            key: len(values) // 2 if all(type(each) in (int, float) for each in values) else 0
            for key, values in design.sweep.items()
        }
        return cls(preset, next(iter(design.conditions), None), swept, {})

    def with_condition(self, name: str) -> "Choice":
        keys = [key for changes in self.preset.design.conditions.values() for key in changes]
        return self._replace(condition=name, edits=self._edits_but(keys))

    def with_swept(self, key: str, place: int) -> "Choice":
        return self._replace(swept=self.swept | {key: place}, edits=self._edits_but([key]))

    def with_edits(self, edits: Document) -> "Choice":
        return self._replace(edits=self.edits | edits)

    def is_edited(self, key: str) -> bool:
        return any(overlap(key, edited) for edited in self.edits)

    def document(self) -> Document:
        """The settings as a config of one run, which keeps every generation."""
        design = self.preset.design
        document = assigned({"seed": design.seed, "replicates": 1}, self._unedited())
        for key in NOT_RECORDED:
            document = without(document, key)
        if document.get("generations", 0) > MAX_GENERATIONS:
            document["generations"] = MAX_GENERATIONS
        for key, value in self.edits.items():
            document = making_way(document, [key])
            document = without(document, key) if value is None else assigned(document, {key: value})
        return document

    def values(self) -> dict[str, str]:
        """Each key that is set, with its value or its range as text."""
        document = self.document()
        fixed = {
            key: shown(value) for key, value in flatten(document).items() if not drawn_key(key)
        }
        return fixed | dict.fromkeys(drawn_keys(document), "a range")

    def notes(self) -> list[str]:
        """What the page makes of the parts of the config that one run on screen cannot follow."""
        design, given = self.preset.design, flatten(self._unedited())
        notes = []
        if (n_points := design.n_runs // design.replicates) > 1:
            notes.append(
                f"This experiment has {n_points:,} sets of settings. The page runs the "
                "one that these menus choose, once. A run's seed depends on its sweep, so this "
                "is a fresh run, and not one of those that the whole experiment makes."
            )
        if design.is_for_a_fit:
            notes.append("The page fits nothing, so it leaves out [fit] and [ranges].")
        if dropped := [key for key in NOT_RECORDED if key in given]:
            notes.append(f"The page keeps every generation, so it leaves out {listing(dropped)}.")
        if given.get("generations", 0) > MAX_GENERATIONS:
            notes.append(f"The page shows at most {MAX_GENERATIONS:,} generations.")
        return notes

    def _unedited(self) -> Document:
        design = self.preset.design
        changes = design.conditions[self.condition] if self.condition else {}
        values = {key: design.sweep[key][place] for key, place in self.swept.items()}
        return changed(design.base, changes | values)

    def _edits_but(self, keys: list[str]) -> Document:
        return {
            edited: value
            for edited, value in self.edits.items()
            if not any(overlap(edited, key) for key in keys)
        }


class LiveConfig:
    """The config of one run. Raises `InputError` unless its space and learners can be built.

    `huechain run` refuses a key that nothing uses. On the page such a key is left out instead, so
    that a switch of learner needs no tidying up, and `idle` has the reason.
    """

    def __init__(self, choice: Choice, wcs: str | Path | None) -> None:
        preset = choice.preset
        self.choice = choice
        self.inputs = Inputs(
            preset.folder, preset.design.stored_inputs, wcs=wcs, columns=preset.design.headings
        )
        self.document = _within_the_run(choice.document())
        self.idle: dict[str, str] = {}
        self.warnings: list[str] = []
        self.run_seed = Design(self.document).run(point=0, replicate=0).seed
        with self._keeping_warnings():
            self.setup = self._setup_without_idle_keys()
        self.groups = self.setup.settings.population.parts
        """The groups, and then the kinds of agent."""

    @cached_property
    def refusal(self) -> str:
        """Why no population can run with these settings, if none can. One learner may still."""
        checker = SetupChecker()
        try:
            with self._keeping_warnings():
                checker.check(self.setup)
                checker.give_warnings()
        except InputError as error:
            return str(error)
        return ""

    def kind_in(self, part: str) -> KindChoice:
        """A group's default kind, a kind as its first group has it, or with no name the first."""
        named = (each for each in self.setup.kinds if part in (each.group.name, each.own.name))
        return next(named) if part else self.setup.kinds[0]

    def has_colours_of(self, other: "LiveConfig") -> bool:
        ours, theirs = self.setup.space, other.setup.space
        return (ours.noun, ours.labels) == (theirs.noun, theirs.labels)

    def survey(self) -> Survey:
        """The survey, if the space is its chips. Otherwise `InputError` says what is lacking."""
        palette = self.setup.space.palette
        if palette is not None and self.setup.space.is_survey:
            survey = self.inputs.survey
            if np.array_equal(palette.lab, survey.palette.lab):
                return survey
        raise InputError("These chips are not the World Color Survey's, so no language names them.")

    def toml(self) -> str:
        """The config with the full path of each file, so that it runs wherever it is saved."""
        files = {
            name: file
            for name, file in self.inputs.files.items()
            if not file.name.startswith(SURVEY)
        }
        tables = {
            "columns": {
                name: heading
                for name, heading in self.inputs.columns.items()
                if any(name in file.columns_used for file in files.values())
            },
            "inputs": {name: Path(file.name).resolve().as_posix() for name, file in files.items()},
        }
        needed = {key: table for key, table in tables.items() if table}
        return _HEADER + "\n" + tomli_w.dumps(assigned({}, self.document) | needed)

    @contextmanager
    def _keeping_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
            yield
        doubts = [str(each.message) for each in caught or () if each.category is InputWarning]
        self.warnings = list(dict.fromkeys([*self.warnings, *doubts]))

    def _setup_without_idle_keys(self) -> Setup:
        while True:
            setup = Setup(Design(self.document).base, self.inputs).for_run(self.run_seed)
            self.idle |= idle_keys(setup)
            unused = [key for key in flatten(self.document) if self.why_idle(key)]
            if not unused:
                return setup
            for key in unused:
                self.document = without(self.document, key)

    def why_idle(self, key: str) -> str | None:
        """Why a key has no effect, if it has none."""
        key = drawn_key(key) or key
        return next((reason for other, reason in self.idle.items() if overlap(key, other)), None)


def _within_the_run(document: Document) -> Document:
    """Leave out the changes that are scheduled for after the last generation."""
    base = Design(document).base
    lows = {one.key: as_typed(one.low) for one in read_vary(base.get("vary", {}))}
    settings = validated(RunSettings, assigned(base, lows))
    if settings.generations > MAX_GENERATIONS:
        raise InputError(
            f"the page shows at most {MAX_GENERATIONS:,} generations. For more, download the "
            "config and use `huechain run`."
        )
    in_time = [each for each in settings.schedule if each["generation"] <= settings.generations]
    return document | {"schedule": in_time} if in_time else without(document, "schedule")
