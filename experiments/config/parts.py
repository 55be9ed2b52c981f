"""From a config's names to the scheme, the production rule and the game, with their settings."""

import math
from collections.abc import Collection, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pydantic import BaseModel

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.config.messages import suggestion, validated
from huechain.experiments.config.plugins import find_class, require_plugin_name
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.errors import InputError
from huechain.learners.component import Component, Section, keys_of
from huechain.learners.spaces import SPACES
from huechain.learners.spaces.space import Space
from huechain.simulation import Game, Production, Scheme, registry
from huechain.simulation.production import EachWord
from huechain.simulation.world import Chosen

NOT_A_KEY = "is not a key."


class Role(NamedTuple):
    """A place in the model that a component fills, and the key that chooses it."""

    section: str
    key: str
    noun: str
    base: type[Component]
    built_in: Mapping[str, str]

    def name_in(self, settings: RunSettings) -> str:
        return str(getattr(getattr(settings, self.section), self.key))

    def own_keys_in(self, settings: RunSettings) -> Document:
        """The keys of its section that only a component could know."""
        return dict(getattr(settings, self.section).model_extra)


SPACE = Role("space", "kind", "space", Space, SPACES)
SCHEME = Role("population", "scheme", "scheme", Scheme, registry.SCHEMES)
PRODUCTION = Role(
    "transmission", "production", "production rule", Production, registry.PRODUCTION_RULES
)
GAME = Role("communication", "game", "game", Game, registry.GAMES)
ROLES = (SPACE, SCHEME, PRODUCTION, GAME)


class PartChoice(NamedTuple):
    """One role, filled."""

    role: Role
    name: str
    chosen: Chosen[Any]
    idle: dict[str, str]
    """Keys that it does not have, each with the reason."""


def find_part(role: Role, name: str, inputs: Inputs) -> type[Component]:
    """The class. What a plug-in says of itself is noted in `inputs`, for the results to keep."""
    if name in role.built_in:
        found: type[Component] = resolve_name(role.built_in[name])
        return found
    example = "My" + role.base.__name__
    require_plugin_name(f"{role.section}.{role.key}", name, role.built_in, example)
    plugin: type[Component] = find_class(name, role.base, Section, inputs)
    inputs.components[name] = description_of(plugin)
    return plugin


def choose_part(role: Role, settings: RunSettings, inputs: Inputs) -> PartChoice:
    """Keys of other components are let through, since a sweep may hold one that takes them."""
    name = role.name_in(settings)
    kind = find_part(role, name, inputs)
    fields, given = keys_of(kind.Settings).keys(), role.own_keys_in(settings)
    for key in fields & type(getattr(settings, role.section)).model_fields.keys():
        raise InputError(f"[{role.section}] has the key {key} already. Rename that of {name}.")
    own = {key: value for key, value in given.items() if key in fields}
    chosen: Chosen[Any] = Chosen(kind, validated(kind.Settings, own, f"{role.section}."))
    idle = {
        f"{role.section}.{key}": _why_not_its_key(role, name, key, fields)
        for key in given.keys() - fields
    }
    if role is PRODUCTION and settings.transmission.examples_per_term:
        chosen = Chosen(EachWord, chosen.settings)
    return PartChoice(role, name, chosen, idle)


def _why_not_its_key(role: Role, name: str, key: str, own_keys: Collection[str]) -> str:
    for other, path in role.built_in.items():
        if key in keys_of(resolve_name(path).Settings):
            return f"{role.section}.{role.key} is not {other}"
    has_keys = own_keys and name not in role.built_in
    problem = f"the {role.noun} {name} has no such key." if has_keys else NOT_A_KEY
    nearby = [f"{role.section}.{own}" for own in own_keys]
    return problem + suggestion(f"{role.section}.{key}", nearby)


def description_of(kind: type[Component]) -> Document:
    """What a component says of itself. A changed one is not what its parent's phrase describes."""
    phrase = vars(kind).get("phrase", "")
    return {
        "phrase": phrase,
        "citations": list(kind.citations if phrase else vars(kind).get("citations", ())),
        "defaults": dict(kind.defaults),
        "settings": defaults_of(kind.Settings),
    }


def described(role: Role, name: str, plugins: Mapping[str, Document]) -> Document:
    """As `description_of`, but a plug-in's is taken from `plugins`, so that no code of it runs."""
    if name in role.built_in:
        return description_of(resolve_name(role.built_in[name]))
    return plugins.get(name) or description_of(role.base)


def values_of(settings: BaseModel) -> Document:
    """By key, less any that TOML could not give back, such as `None` or infinity."""
    values = settings.model_dump(mode="json", by_alias=True)
    return {key: value for key, value in values.items() if _fits_toml(value)}


def defaults_of(settings: type[BaseModel]) -> Document:
    return values_of(settings.model_construct())


def _fits_toml(value: object) -> bool:
    if isinstance(value, list | dict):
        return all(map(_fits_toml, value.values() if isinstance(value, dict) else value))
    return math.isfinite(value) if isinstance(value, float) else value is not None
