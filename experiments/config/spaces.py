"""From `[space]` to a space and a need. A user's space is also kept as data, with the results."""

import base64
import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from huechain.experiments.config.components import SPACE, choose_component, defaults_of, values_of
from huechain.experiments.config.design import canonical
from huechain.experiments.config.inputs import SURVEY, Inputs
from huechain.experiments.config.keys import Document, overlap
from huechain.experiments.config.plugins import on_trial
from huechain.experiments.config.schema import RunSettings, validated
from huechain.experiments.config.source import SHIPPED
from huechain.experiments.config.vary import Range, stream
from huechain.experiments.errors import InputError, errors_about
from huechain.experiments.readers.spaces import (
    read_distances,
    read_palette,
    read_similarities,
    read_tree,
)
from huechain.experiments.readers.systems import read_need
from huechain.experiments.readers.text import TextFile
from huechain.learners.arrays import Bools, Floats, Ints, read_only
from huechain.learners.component import keys_of
from huechain.learners.spaces import SPACES
from huechain.learners.spaces.contract import check_built
from huechain.learners.spaces.palette import PaletteSettings
from huechain.learners.spaces.space import Layout, Space
from huechain.simulation.settings import SpaceSettings
from huechain.simulation.world import Chosen

_SHIPPED_TREE = "xu-tenenbaum-tree.csv"
_READERS = {
    "palette": read_palette,
    "tree": read_tree,
    "similarities": read_similarities,
    "distances": read_distances,
}
_SPACES_KEPT = 4
_NOISE_WIDTH_IN_CIELAB = 40.0
_STORED_PREFIX = "space-"
_STORED_FACTS = (
    *("kind", "noun", "unit", "has_colours", "is_circle", "has_basic_level", "has_fixed_sizes"),
    *("counts_repeats", "learner_defaults", "starts", "unique_hues"),
)


def load_space(name: str, chosen: Chosen[Any], inputs: Inputs) -> Space:
    """Build a space. Equal settings share one, because its hypotheses are slow to compute."""
    key = (chosen.kind, repr(chosen.settings))
    if key not in inputs.spaces:
        if len(inputs.spaces) == _SPACES_KEPT:
            inputs.forget_oldest_space()
        inputs.spaces[key] = _built(name, chosen, inputs)
    return inputs.spaces[key]


def _built(name: str, chosen: Chosen[Any], inputs: Inputs) -> Space:
    build = partial(chosen.kind.from_settings, chosen.settings, partial(_read, inputs))
    with nullcontext() if name in SPACES else on_trial(name):
        try:
            space: Space = build()
        except InputError as error:
            refusal = error
        except ValueError as error:
            plugin = "" if name in SPACES else f"with the plug-in {name}, "
            refusal = InputError(f"{plugin}{error}.")
        else:
            if name not in SPACES:
                check_built(space, build())
            return space
    raise refusal


def _read(inputs: Inputs, file_format: str, name: str) -> Any:
    """What a file holds. With no name, it is the survey's chips or Xu & Tenenbaum's tree."""
    if file_format == "text":
        return inputs.file(name).text
    if file_format == "tree" and not name:
        file = TextFile(_SHIPPED_TREE, (SHIPPED / _SHIPPED_TREE).read_bytes())
    else:
        file = inputs.file(name or f"{SURVEY}palette")
    return inputs.parsed(_READERS[file_format], file)


def build_space(settings: RunSettings, inputs: Inputs) -> Space:
    """The space of a stored run. This runs no plug-in's code: a user's space is read as data."""
    kind = settings.space.kind
    if kind in SPACES:
        return load_space(kind, choose_component(SPACE, settings, inputs).chosen, inputs)
    stored = [
        inputs.parsed(StoredSpace, file)
        for name, file in inputs.files.items()
        if name.startswith(_STORED_PREFIX) and name.endswith(".json")
    ]
    if fitting := [space for space in stored if space.is_of(settings.space)]:
        return min(fitting, key=lambda space: len(space.drawn))
    raise InputError(f"the description of the space {kind} is not among the inputs.")


def keep_space(
    settings: SpaceSettings,
    chosen: Chosen[Any],
    space: Space,
    inputs: Inputs,
    ranges: Iterable[Range] = (),
) -> None:
    """Add a user's space to the inputs as data, so that figures and pages need not run its code.

    It stands for every value in `ranges`, which change neither the items nor their distances.
    """
    if settings.kind in SPACES:
        return
    values = values_of(chosen.settings)
    as_given = {key: settings.other_keys.get(key, values[key]) for key in values}
    stored = {
        "name": settings.kind,
        "settings": values,
        "as_given": json.loads(canonical(as_given)),
        "defaults": defaults_of(type(chosen.settings)),
        "facts": {fact: getattr(space, fact) for fact in _STORED_FACTS},
        "labels": space.labels,
        "names": list(map(str, space.names)),
        "hex": space.paint(),
        "foci": space.foci,
        "description": space.describe(),
        "tolerance": float(np.float32(space.tolerance)),
        "layout": vars(space.layout),
        # Single precision is enough to draw with, and hides the last digits of another processor.
        "distances": base64.b64encode(space.distances.astype("<f4").tobytes()).decode(),
    }
    drawn = [key for key in values if any(overlap(f"space.{key}", one.key) for one in ranges)]
    if drawn:
        stored["drawn"] = drawn
    text = json.dumps(stored, default=lambda value: np.asarray(value).tolist(), sort_keys=True)
    digest = hashlib.sha256(canonical([settings.kind, as_given, *drawn]).encode()).hexdigest()
    name = f"{_STORED_PREFIX}{digest[:8]}.json"
    inputs.files[name] = TextFile(name, text.encode())


class StoredSpace(Space):
    """A user's space as `keep_space` wrote it: all that figures need, but not its hypotheses."""

    def __init__(self, file: TextFile) -> None:
        self._stored = stored = json.loads(file.content)
        super().__init__(stored["labels"])
        vars(self).update({fact: stored["facts"][fact] for fact in _STORED_FACTS})
        self.drawn: list[str] = stored.get("drawn", [])
        self.hex, self.layout = stored["hex"], Layout(**stored["layout"])
        self.foci = None if stored["foci"] is None else np.array(stored["foci"])
        distances = np.frombuffer(base64.b64decode(stored["distances"]), "<f4")
        self._distances = read_only(distances.astype(float).reshape(self.size, self.size))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def is_of(self, settings: SpaceSettings) -> bool:
        """Whether it was built from these settings, as they were typed or as they were resolved."""
        stored: Document = self._stored
        given = stored["defaults"] | settings.other_keys
        return settings.kind == stored["name"] and all(
            canonical(given.get(key)) in map(canonical, (value, stored["as_given"][key]))
            for key, value in stored["settings"].items()
            if key not in self.drawn
        )

    def describe(self) -> tuple[str, tuple[str, ...]]:
        text, works = self._stored["description"]
        return text, tuple(works)

    @property
    def distances(self) -> Floats:
        return self._distances

    @property
    def tolerance(self) -> float:
        return float(self._stored["tolerance"])

    @property
    def names(self) -> list[str]:
        return list(self._stored["names"])

    def sets(self) -> Bools:
        raise InputError("a stored space has no hypotheses. `results.model(run)` runs its code.")


def kinds_with_keys(keys: Collection[str]) -> list[str]:
    """The built-in spaces that have any of these dotted keys: `chips` for `space.palette`."""
    return [
        kind
        for kind, path in SPACES.items()
        if any(f"space.{key}" in keys for key in keys_of(resolve_name(path).Settings))
    ]


def foci_indices(settings: SpaceSettings, space: Space) -> Ints | None:
    """The places in `space` of the foci that `settings` name, or None if it has none."""
    if space.palette is None:
        return None
    given = validated(PaletteSettings, {"foci": settings.other_keys.get("foci", [])}, "space.")
    try:
        return space.palette.find_foci(given.foci)
    except ValueError as error:
        raise InputError(f"{error}.") from None


def build_need(
    settings: SpaceSettings, space: Space, inputs: Inputs, seed: int | None = None
) -> Floats:
    """How often each colour is talked about, summing to 1. A run's `seed` gives its own."""
    need = _shared_need(settings, space, inputs)
    if seed is None or not settings.need_variation:
        return need
    need = need * np.exp(settings.need_variation * _smooth_noise(space, seed))
    return np.asarray(need / need.sum())


def _smooth_noise(space: Space, seed: int) -> Floats:
    """White noise under a Gaussian, scaled to a mean of 0 and a variance of 1 over the colours."""
    if not space.distances.any():
        return np.zeros(space.size)
    white = np.random.default_rng(stream(seed, "space.need")).standard_normal(space.size)
    weights = np.exp(-0.5 * (space.distances / noise_width(space)) ** 2)
    # Without the divisor, colours that have many neighbours would vary more than the others.
    smooth = np.einsum("ij,j->i", weights, white) / np.sqrt(np.einsum("ij,ij->i", weights, weights))
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def noise_width(space: Space) -> float:
    """The deviation of the Gaussian that smooths the noise of `need_variation`."""
    return _NOISE_WIDTH_IN_CIELAB if space.palette is space else float(space.distances.max()) / 4


def _shared_need(settings: SpaceSettings, space: Space, inputs: Inputs) -> Floats:
    with errors_about("space.need"):
        if settings.need == "uniform":
            return np.full(space.size, 1 / space.size)
        if isinstance(settings.need, list):
            weights = np.array(settings.need, dtype=float)
        else:
            name = _need_file(settings.need)
            require_survey_chips(name, settings, space)
            file = inputs.file(name, '"uniform", "wcs", a list of weights or a file')
            weights = inputs.parsed_on(read_need, file, space)
        if len(weights) != space.size:
            raise InputError(f"lists {len(weights)} weights. Give all {space.size} colours one.")
        if not weights.any():
            raise InputError("every weight is 0, so nothing would be talked about.")
    weights = weights / weights.max()
    smoothing = settings.need_smoothing
    return np.asarray((1 - smoothing) * weights / weights.sum() + smoothing / space.size)


def _need_file(need: str) -> str:
    """The name by which `Inputs` knows a need. To it, `wcs:12` is that language's words."""
    if need in ("wcs", f"{SURVEY}need"):
        return f"{SURVEY}need"
    if need.startswith(SURVEY):
        return f"{SURVEY}need:{need.removeprefix(SURVEY)}"
    return need


def require_survey_chips(name: str, settings: SpaceSettings, space: Space) -> None:
    """Refuse a part of the survey in any space but the survey's own."""
    if name.startswith(SURVEY) and (space.palette is None or settings.other_keys.get("palette")):
        raise InputError('the survey needs its own chips: space.kind = "chips", with no palette.')
