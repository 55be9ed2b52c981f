"""Settings for the commands that run no chain, and so take `--set` alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huechain.experiments.config.design import Design
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import assigned, flatten
from huechain.experiments.config.messages import validated
from huechain.experiments.config.parts import SPACE, choose_part
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.source import Overrides, read_source
from huechain.experiments.config.spaces import build_need, keep_space, load_space
from huechain.experiments.config.unused import DEFAULTS, refusal
from huechain.experiments.errors import InputError, listing
from huechain.learners.arrays import Floats
from huechain.learners.spaces.space import Space


class Standalone:
    """A space and its need. A key outside `sections` is an error."""

    def __init__(
        self,
        overrides: Overrides,
        wcs: str | Path | None,
        defaults: Mapping[str, Any],
        sections: Sequence[str],
        columns: Mapping[str, str] | None = None,
    ) -> None:
        typed = read_source({}, overrides).document
        given = flatten(typed)
        design = Design(assigned(typed, {k: v for k, v in defaults.items() if k not in given}))
        self.seed = design.seed
        self.settings = validated(RunSettings, design.base)
        self.inputs = Inputs(Path(), wcs=wcs, columns=design.headings | checked_columns(columns))
        _, kind, chosen, idle = choose_part(SPACE, self.settings, self.inputs)
        idle |= chosen.kind.unused(chosen.settings) | self.settings.space.unused()
        for key, value in given.items():
            if key.split(".")[0] not in (*sections, "columns"):
                raise refusal(key, f"this command reads only {listing(sections)}")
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


def resolve_space(
    overrides: Overrides,
    wcs: str | Path | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> tuple[Space, Floats]:
    """The space and the need that keys of `[space]` describe."""
    standalone = Standalone(overrides, wcs, defaults or {}, ["space"])
    return standalone.space, standalone.need
