"""A whole config, checked at every point before anything is written; or `--set` alone."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from huechain.experiments.config.checks import SetupChecker
from huechain.experiments.config.components import SPACE, choose_component
from huechain.experiments.config.design import Design, Point
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import (
    NAMED_TABLES,
    Document,
    assigned,
    dotted,
    flatten,
    overlap,
    with_defaults,
)
from huechain.experiments.config.objects import ObjectFiles, is_stored
from huechain.experiments.config.schema import RunSettings, validated
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource, Overrides, read_source
from huechain.experiments.config.spaces import build_need, keep_space, load_space
from huechain.experiments.config.unused import DEFAULTS, Usage, refusal
from huechain.experiments.errors import InputError, errors_about, listing, warn

_SECONDS_BETWEEN_MESSAGES = 4


@dataclass(frozen=True)
class Experiment:
    """A checked config, with the files that it names."""

    name: str
    design: Design
    inputs: Inputs
    resolved: Document
    """The config with every default that all the runs share."""
    imported: str = ""
    """For a lab's own chains: the name of their table among the inputs."""

    def setup(self, point: Point) -> Setup:
        return Setup(self.design.settings_at(point), self.inputs)


def load_experiment(
    config: ConfigSource, overrides: Overrides = (), wcs: str | Path | None = None
) -> Experiment:
    """Read a config, and check every set of settings in it. Raises `InputError`."""
    objects = ObjectFiles()
    source = read_source(objects.named(config), objects.named(overrides))
    with errors_about(source.label):
        design = Design(source.document)
        if design.is_for_a_fit:
            warn(
                f"{source.label}: only `huechain fit`, `rank` and `sensitivity` read "
                "[fit] and [ranges]. This runs the other settings as they stand."
            )
        inputs = Inputs(
            source.folder, design.stored_inputs, source.from_shell, wcs, design.headings
        )
        for name, file in objects.files.items():
            is_table = name.endswith(".csv")
            inputs.files[name] = (
                replace(file, columns=tuple(design.headings.items())) if is_table else file
            )
        shared = _check_every_point(design, inputs)
    for name, file in objects.files.items():
        if name in inputs.plugins:
            inputs.components.setdefault(name, {})["stored"] = is_stored(file)
    return Experiment(source.name, design, inputs, _resolved(design, shared))


def _check_every_point(design: Design, inputs: Inputs) -> Document:
    """Give the settings, by dotted key, that are the same at all of them."""
    usage, checker = Usage(design.base), SetupChecker(design.columns)
    for index, point in enumerate(design.points):
        with errors_about(f"at {point}" if str(point) else ""):
            setup = Setup(design.settings_at(point), inputs)
            checker.check(setup)
            usage.add(point, setup)
            for extreme in setup.extremes():
                checker.check_settings(extreme)
                usage.add(point, extreme)
            keep_space(setup.settings.space, setup.chosen_space, setup.space, inputs, setup.ranges)
        here = setup.resolved()
        if index == 0:
            # The first point pays for the imports, which are no sign of a long check.
            shared, last_message = here, time.monotonic()
        shared = {key: value for key, value in shared.items() if here.get(key) == value}
        if time.monotonic() - last_message > _SECONDS_BETWEEN_MESSAGES:
            last_message = time.monotonic()
            logging.getLogger("huechain").info(
                f"Checked {index + 1:,} of {len(design.points):,} sets of settings."
            )
    usage.check()
    inputs.check_columns()
    checker.give_warnings()
    return shared


def _resolved(design: Design, shared: Document) -> Document:
    varying = [*design.sweep, *(key for changes in design.conditions.values() for key in changes)]
    fixed = {
        key: value
        for key, value in shared.items()
        if not key.startswith(NAMED_TABLES) and not any(overlap(key, axis) for axis in varying)
    }
    whole = {"seed": design.seed, "replicates": design.replicates}
    conditions = [{"name": name} | changes for name, changes in design.conditions.items()]
    variation = {"columns": design.headings, "sweep": design.sweep, "conditions": conditions}
    given = {key: value for key, value in dotted(design.base).items() if key not in fixed}
    settings = assigned(whole, fixed | given)
    return settings | {key: value for key, value in variation.items() if value}


class Standalone:
    """A space and its need, for a command that runs no chain and reads only `sections`."""

    def __init__(
        self,
        overrides: Overrides,
        wcs: str | Path | None,
        defaults: Mapping[str, Any],
        sections: Sequence[str],
        columns: Mapping[str, str] | None = None,
    ) -> None:
        typed = read_source({}, overrides).document
        design = Design(with_defaults(typed, defaults))
        self.seed = design.seed
        self.settings = validated(RunSettings, design.base)
        self.inputs = Inputs(Path(), wcs=wcs, columns=design.headings | checked_columns(columns))
        _, kind, chosen, idle = choose_component(SPACE, self.settings, self.inputs)
        idle |= chosen.kind.unused(chosen.settings) | self.settings.space.unused()
        for key, value in flatten(typed).items():
            if key.split(".")[0] not in (*sections, "columns"):
                raise refusal(key, f"this command reads only {listing(sections)}")
            if key == "space.need_variation" and value:
                raise refusal(key, "each run draws its own, and this command makes no runs")
            if key in idle and value != DEFAULTS.get(key):
                raise refusal(key, idle[key])
        self.space = load_space(kind, chosen, self.inputs)
        keep_space(self.settings.space, chosen, self.space, self.inputs)
        self.need = build_need(self.settings.space, self.space, self.inputs)


def checked_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The `columns` of a Python call. A DataFrame's headings may be numbers, so all become text."""
    if not isinstance(columns, Mapping | None):
        raise InputError('columns must be a dict, as in columns={"term": "label"}.')
    return {str(name): str(heading) for name, heading in (columns or {}).items()}
