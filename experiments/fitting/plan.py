"""A config with `[fit]` and `[ranges]`, checked before any run."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from huechain.experiments.config.checks import SetupChecker
from huechain.experiments.config.design import Design
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document, assigned, dotted, is_need, overlap, without
from huechain.experiments.config.objects import ObjectFiles
from huechain.experiments.config.schema import validated
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource, Overrides, ReadConfig, read_source
from huechain.experiments.config.unused import Usage
from huechain.experiments.config.vary import (
    RANGE_FORM,
    Range,
    Values,
    as_typed,
    drawn_key,
    drawn_keys,
)
from huechain.experiments.errors import InputError, errors_about, listing
from huechain.experiments.fitting.ranges import Ranges, range_entries, read_ranges, with_values
from huechain.experiments.people.sources import is_survey
from huechain.experiments.readers.text import SURVEY, TextFile
from huechain.experiments.store.results import Results
from huechain.learners.component import Section

MAX_TRIALS = 1_000_000
NEED_OF_TARGET = f"{SURVEY}target"
"""As `space.need`, the need of those survey languages that the model is being fitted to."""


class FitSettings(Section):
    """The keys of `[fit]`."""

    target: str = Field(default="", description="Survey languages, a naming table or a folder.")
    held_out: str = Field(default="", description="Scored once, for the best settings.")
    by: str | list[str] = Field(
        default="energy", description="`energy`, `distance`, `likelihood`, or a list of measures."
    )
    trials: int = Field(default=200, ge=1, le=MAX_TRIALS, description="Points to try.")
    finalists: int = Field(default=5, ge=1, description="The best trials, which are run again.")
    repeats: int = Field(default=3, ge=2, le=1000, description="Fresh seeds for each finalist.")
    keep: int = Field(default=30, ge=2, description="The nearest trials, which form a posterior.")
    pool: bool = Field(default=False, description="Score all the conditions' runs as one set.")
    folds: int | None = Field(default=None, ge=2, description="The parts that `rank` scores.")
    examples: int | None = Field(
        default=None, ge=1, description="In a likelihood, the answers of a speaker that are heard."
    )
    speakers: int | None = Field(
        default=None, ge=1, description="In a likelihood, the speakers of each survey language."
    )


class FitConfig(NamedTuple):
    """A config as it was read. All its ranges are in `[ranges]`, by their dotted keys."""

    source: ReadConfig
    objects: Mapping[str, TextFile]
    """The files that stand for Python objects of the model."""
    aims: Mapping[str, TextFile | Results]
    """Targets that were given as Python objects, by the names that `[fit]` now has for them."""

    @property
    def settings(self) -> FitSettings:
        with errors_about(self.source.label):
            return validated(FitSettings, self.source.document.get("fit", {}), "fit.")

    @property
    def has_rivals(self) -> bool:
        """Whether it has conditions, each of which is a model of its own."""
        return bool(self.source.document.get("conditions")) and not self.settings.pool


@dataclass(frozen=True)
class Plan:
    """An experiment whose settings lack the numbers that are to be varied."""

    source: ReadConfig
    inputs: Inputs
    """The files that the model reads. A target is among them only if the model reads it too."""
    ranges: Ranges
    settings: FitSettings
    aims: Mapping[str, TextFile | Results]
    fitted_languages: str
    """What `wcs:target` stands for."""
    sampler_seed: int | None = None
    """Chooses the points to try, if the config's seed is not to."""

    @cached_property
    def document(self) -> Document:
        """The config without `[fit]` and `[ranges]`."""
        document = dict(_with_need(self.source.document, self.fitted_languages))
        document.pop("fit", None)
        del document["ranges"]
        if "sweep" in document:
            document["sweep"] = dotted(document["sweep"])
        for spread in self.ranges.spreads:
            document = without(document, spread.key)
        return document

    @property
    def n_runs(self) -> int:
        """How many runs a trial has."""
        return Design(self.document_at(self.middle)).n_runs

    def changed(self, **keys: Any) -> "Plan":
        """The same plan with another `seed` or other `replicates`."""
        return replace(self, source=self.source._replace(document=self.source.document | keys))

    def fitted_to(self, languages: Sequence[int]) -> "Plan":
        """The same plan, with `wcs:target` standing for these languages of the survey."""
        if not languages:
            return self
        inputs = copy.copy(self.inputs)
        inputs.files = dict(inputs.files)
        plan = replace(self, inputs=inputs, fitted_languages=SURVEY + ",".join(map(str, languages)))
        # This reads the new need, which the workers can then be sent.
        plan.setups_at(plan.middle)
        return plan

    @property
    def middle(self) -> Values:
        return self.ranges.values_at([0.5] * len(self.ranges.each))

    def document_at(self, values: Values) -> Document:
        """An ordinary config, with these values in place of the ranges. Any others are keys'."""
        ranged = {one.name for one in self.ranges.each}
        others = {key: value for key, value in values.items() if key not in ranged}
        return assigned(self.ranges.applied(self.document, values), others)

    def setups_at(self, values: Values) -> list[Setup]:
        """One for each set of settings of the sweep and the conditions."""
        design = Design(self.document_at(values))
        return [Setup(design.settings_at(point), self.inputs) for point in design.points]

    def unused_at(self, values: Values) -> list[str]:
        """Keys that these values leave without effect, as 0 rounds do those of the games."""
        design = Design(self.document_at(values))
        usage = Usage(design.base)
        for point, setup in zip(design.points, self.setups_at(values), strict=True):
            for each in (setup, *setup.extremes()):
                usage.add(point, each)
        return list(usage.unused())

    def path_of(self, name: str) -> Path:
        """Where a target is: beside the config, or if `--set` named it, perhaps by the shell."""
        beside = self.source.folder / name
        if name not in self.source.from_shell or not Path(name).exists():
            return beside
        if beside.exists() and not beside.samefile(name):
            raise InputError(f"{name} is both here and beside the config. Give its full path.")
        return Path(name)


class _Objects(ObjectFiles):
    """Names the Python objects of a config. A target is kept apart from what the model reads."""

    def __init__(self) -> None:
        super().__init__()
        self.aims: dict[str, TextFile | Results] = {}

    def named(self, value: Any, key: Any = "") -> Any:
        if isinstance(value, Results):
            name = value.label
            while self.aims.setdefault(name, value) is not value:
                name += " (another)"
            return name
        if str(key).removeprefix("fit.") in ("target", "held_out"):
            table = ObjectFiles()
            name = table.named(value)
            self.aims |= table.files
            return name
        return super().named(value, key)


def load_plan(config: ConfigSource, overrides: Overrides, wcs: str | Path | None) -> Plan:
    """Read and check a config whose conditions, if it has any, make one set of runs."""
    return plan_of(read_fit_config(config, overrides), wcs)


def read_fit_config(config: ConfigSource, overrides: Overrides) -> FitConfig:
    """Read a config. Fixing a key with `--set` takes it out of the ranges, as out of a sweep."""
    objects = _Objects()
    overrides = objects.named(overrides)
    source = read_source(objects.named(config), overrides)
    with errors_about(source.label):
        document = dict(source.document)
        ranges = range_entries(document.get("ranges", {}))
        own_keys = {key: key for key in ranges}
        if Design(document).conditions:
            # As nested tables, so that a range can replace a key that was typed in quotes.
            document["conditions"] = [assigned({}, each) for each in document["conditions"]]
            for condition in document["conditions"]:
                for key, entry in range_entries(condition.pop("ranges", {})).items():
                    name = f"conditions.{condition['name']}.{key}"
                    ranges[name], own_keys[name] = entry, key
        typed = dotted(read_source({}, overrides).document)
    fixed = [
        name
        for name, key in own_keys.items()
        if any(overlap(name, each) or overlap(key, each) for each in typed)
        or clashes_by_vary(key, typed)
    ]
    if fixed:
        logging.getLogger("huechain").info("%s is now fixed, and has no range.", listing(fixed))
    document["ranges"] = {name: ranges[name] for name in ranges if name not in fixed}
    return FitConfig(source._replace(document=document), objects.files, objects.aims)


def clashes_by_vary(key: str, given: Document) -> bool:
    """Whether the given keys fix what this key of `[vary]` would draw, or draw this key."""
    return drawn_key(key) in given or key in drawn_keys(given)


def plan_of(config: FitConfig, wcs: str | Path | None, needs_ranges: bool = True) -> Plan:
    """Check a model that has something to vary, and that uses every key that is set."""
    if needs_ranges and not config.source.document["ranges"]:
        raise InputError(
            f"{config.source.label}: there is nothing to vary. Add [ranges], with a line such as "
            f'"noise.colour" = {RANGE_FORM}.'
        )
    plan, usage = checked_plan(config, wcs)
    with errors_about(config.source.label):
        usage.check()
    return plan


def checked_plan(config: FitConfig, wcs: str | Path | None) -> tuple[Plan, Usage]:
    """Check the model at the middle and at both ends of every range, and note the keys it uses."""
    source, settings = config.source, config.settings
    with errors_about(source.label):
        design, ranges = Design(source.document), read_ranges(source.document["ranges"])
        drawn = [*design.drawn, *drawn_keys(dict.fromkeys(ranges.keys))]
        for key in ranges.keys:
            _check_free(key, design, drawn)
        inputs = Inputs(
            source.folder, design.stored_inputs, source.from_shell, wcs, design.headings
        )
        for name, file in config.objects.items():
            headings = tuple(design.headings.items()) if name.endswith(".csv") else ()
            inputs.files[name] = replace(file, columns=headings)
        plan = _with_units(Plan(source, inputs, ranges, settings, config.aims, settings.target))
        return plan, _check_middle_and_ends(plan)


def _with_need(value: Any, languages: str, key: str = "") -> Any:
    """A copy of a config, or of a key's value, with these languages in place of `wcs:target`."""
    if isinstance(value, dict):
        return {inner: _with_need(item, languages, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [_with_need(item, languages, key) for item in value]
    if not (is_need(key) and value == NEED_OF_TARGET):
        return value
    if not is_survey(languages):
        raise InputError(
            f'space.need = "{NEED_OF_TARGET}" needs survey languages as fit.target, as in wcs:odd.'
        )
    return languages


def _check_free(key: str, design: Design, drawn: list[str]) -> None:
    """Refuse a range on a key that something else decides."""
    section = key.partition(".")[0]
    if section == "sweep" or any(overlap(key, axis) for axis in design.sweep):
        raise InputError(
            f"{key.removeprefix('sweep.')} is both swept and in [ranges]. Keep one. To fit the "
            "ends of a sweep, leave it out of [sweep], and give its range `first`, `last` and "
            "`steps`."
        )
    if (own := key.removeprefix("vary.")) in drawn:
        raise InputError(
            f"{own} is both drawn for each run and in [ranges]. Keep one. To fit the ends that it "
            f'is drawn between, give ranges to "vary.{own}.low" and "vary.{own}.high".'
        )
    if section in ("seed", "replicates", "fit", "ranges", "columns", "inputs", "record"):
        raise InputError(f"in [ranges], {key} is no setting of the model, and cannot vary.")
    for name, changes in design.conditions.items():
        if any(overlap(key, changed) for changed in changes):
            raise InputError(
                f"{key} is both in [ranges] and set by the condition {name!r}. Keep one, or fit "
                f"that condition's own value as conditions.{name}.{key}."
            )


def _with_units(plan: Plan) -> Plan:
    """Find out from the keys themselves, a plug-in's too, which take only whole numbers."""
    lows = {one.key: as_typed(one.low) for one in plan.ranges.each}

    def try_value(one: Range, value: float) -> None:
        design = Design(with_values(plan.document, lows | {one.key: as_typed(value)}))
        # One condition may fix a key that the others draw.
        every = one.key.startswith(("conditions.", "vary."))
        for point in design.points if every else design.points[:1]:
            Setup(design.settings_at(point), plan.inputs)

    def unit_of(one: Range) -> int:
        with errors_about("at the low ends of [ranges]"):
            try_value(one, one.low)
        with errors_about(f"at the high end of the range of {one.name}"):
            try_value(one, one.high)
        return one.find_unit(partial(try_value, one))

    each = tuple(replace(one, unit=unit_of(one)) for one in plan.ranges.each)
    return replace(plan, ranges=replace(plan.ranges, each=each))


def _check_middle_and_ends(plan: Plan) -> Usage:
    design = Design(plan.document_at(plan.middle))
    usage, checker = Usage(design.base), SetupChecker(design.columns)

    def check(values: Values, with_extremes: bool = False) -> None:
        points = Design(plan.document_at(values)).points
        for point, setup in zip(points, plan.setups_at(values), strict=True):
            with errors_about(f"at {point}" if str(point) else ""):
                checker.check(setup)
                usage.add(point, setup)
                for extreme in setup.extremes() if with_extremes else ():
                    checker.check_settings(extreme)
                    usage.add(point, extreme)

    with errors_about("at the middle of [ranges]"):
        check(plan.middle, with_extremes=True)
    checker.give_warnings()
    for one in plan.ranges.each:
        for end, position in (("low", 0), ("high", 1)):
            with errors_about(f"at the {end} end of the range of {one.name}"):
                check(plan.middle | {one.name: one.value_at(position)})
    return usage
