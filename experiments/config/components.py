"""From the names in a config to its components: space, learner, scheme, rule, game and measures."""

import math
from collections.abc import Callable, Collection, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pydantic import BaseModel

from huechain.experiments.analysis import catalogue
from huechain.experiments.analysis.catalogue import Measure, MeasurePlan
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.config.plugins import (
    find_class,
    find_function,
    on_trial,
    require_plugin_name,
)
from huechain.experiments.config.schema import (
    RunSettings,
    Timeline,
    learner_defaults,
    suggestion,
    validated,
)
from huechain.experiments.errors import InputError
from huechain.learners.arrays import Floats
from huechain.learners.base import Blueprint, Learner, LearnerSettings
from huechain.learners.component import Component, keys_of
from huechain.learners.contract import check_blueprint
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces import SPACES
from huechain.learners.spaces.space import Space
from huechain.learners.stateful import RewardedLearner
from huechain.simulation import Game, Production, Scheme, registry
from huechain.simulation.production import EachWord
from huechain.simulation.world import Chosen

DEFAULT_KIND = "bayes"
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


class ComponentChoice(NamedTuple):
    """One role, filled."""

    role: Role
    name: str
    chosen: Chosen[Any]
    idle: dict[str, str]
    """Keys that it does not have, each with the reason."""


def find_component(role: Role, name: str, inputs: Inputs) -> type[Component]:
    """The class. What a plug-in says of itself is noted in `inputs`, for the results to keep."""
    if name in role.built_in:
        found: type[Component] = resolve_name(role.built_in[name])
        return found
    example = "My" + role.base.__name__
    require_plugin_name(f"{role.section}.{role.key}", name, role.built_in, example)
    plugin: type[Component] = find_class(name, role.base, inputs)
    inputs.components[name] = description_of(plugin)
    return plugin


def choose_component(role: Role, settings: RunSettings, inputs: Inputs) -> ComponentChoice:
    """Keys of other components are let through, since a sweep may hold one that takes them."""
    name = role.name_in(settings)
    kind = find_component(role, name, inputs)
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
    return ComponentChoice(role, name, chosen, idle)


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
    said: Document = {
        "phrase": phrase,
        "citations": list(kind.citations if phrase else vars(kind).get("citations", ())),
        "defaults": dict(kind.defaults),
        "settings": defaults_of(kind.Settings),
    }
    if kind.clauses:
        said["clauses"] = dict(kind.clauses)
    return said | _keys_and_details(kind)


def _keys_and_details(kind: type[Component]) -> Document:
    """Its `keys` that have a clause or can be scheduled, and its own `details`, if it has any."""
    keys = {
        name: key._asdict()
        for name, key in keys_of(kind.Settings).items()
        if key.clause or key.can_be_scheduled
    }
    facts: Document = {"keys": keys} if keys else {}
    # A plug-in may use the name `details` for something else.
    if (details := vars(kind).get("details")) and isinstance(details, str):
        facts["details"] = details
    return facts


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


class LearnerChoice(NamedTuple):
    """One group's kind of learner, with its settings."""

    kind: str
    learner: type[Learner]
    settings: LearnerSettings
    idle: dict[str, str]
    """Keys that have no effect, each with the reason."""
    defaults: Document
    functions: dict[str, Callable[..., Any]]

    def resolved(self) -> Document:
        return {"kind": self.kind} | values_of(self.settings)

    def blueprint(self, space: Space, need: Floats, words: tuple[str, ...]) -> Blueprint:
        with on_trial(self.kind, f"with the learner {self.kind}, "):
            return Blueprint(self.learner, self.settings, space, need, words, self.functions)

    def refusal(self, error: ValueError, where: str = "") -> InputError:
        return InputError(f"{where}with the learner {self.kind}, {error}.")

    def test_if_plugin(self, blueprint: Blueprint) -> None:
        if self.kind not in BUILT_IN:
            with on_trial(self.kind):
                check_blueprint(blueprint)


def choose_learner(table: Document, space: Space, inputs: Inputs | None) -> LearnerChoice:
    """Keys of other learners are let through, since a sweep may hold a kind that takes them.

    With no `inputs` the learner must be built in, and the functions that it names are not loaded.
    """
    kind = table.get("kind", DEFAULT_KIND)
    learner = _find_learner(kind, space, inputs)
    fields = {field.alias or key: field for key, field in learner.Settings.model_fields.items()}
    on_space = learner.Settings.defaults_on(space)
    own = {key: value for key, value in table.items() if key in fields}
    settings = validated(learner.Settings, on_space | own, "learner.")
    idle = dict(settings.unused(space))
    for key in table.keys() - fields.keys() - {"kind"}:
        nearby = [f"learner.{field}" for field in fields]
        hint = "" if key in learner_defaults() else suggestion(f"learner.{key}", nearby)
        idle[key] = f"the learner {kind} has no such key.{hint}"
    defaults = {key: field.get_default(call_default_factory=True) for key, field in fields.items()}
    defaults = {"kind": DEFAULT_KIND} | learner_defaults() | defaults | on_space
    functions = {}
    for key in settings.function_keys:
        if inputs is not None and (name := getattr(settings, key)):
            require_plugin_name(f"learner.{key}", name, (), f"my_{key}")
            functions[key] = find_function(name, inputs)
    return LearnerChoice(kind, learner, settings, idle, defaults, functions)


def stored_learner(
    table: Document, space: Space, plugins: Mapping[str, Document]
) -> tuple[Document, Document]:
    """The values of a stored `[learner]`'s own keys, and their defaults. It runs no plug-in."""
    kind = table.get("kind", DEFAULT_KIND)
    if kind in BUILT_IN:
        settings = built_in(kind).Settings
        defaults = defaults_of(settings) | settings.defaults_on(space)
    else:
        # A folder of format 1 does not say which keys its plug-in has.
        defaults = plugins.get(kind, {}).get("settings", table)
    defaults = defaults | {"kind": DEFAULT_KIND}
    return {key: table.get(key, default) for key, default in defaults.items()}, defaults


def learner_traits(table: Document, plugins: Mapping[str, Document]) -> list[str]:
    """How a stored `[learner]` plays games, as `_traits_of` says. It runs no plug-in's code."""
    kind = table.get("kind", DEFAULT_KIND)
    if kind in BUILT_IN:
        return _traits_of(built_in(kind))
    return [trait for trait, value in plugins.get(kind, {}).items() if value is True]


def _traits_of(learner: type[Learner]) -> list[str]:
    traits = {
        "takes_rewards": issubclass(learner, RewardedLearner),
        "invents_when_needed": learner.invents_when_needed,
    }
    return [trait for trait, has_it in traits.items() if has_it]


def _find_learner(kind: Any, space: Space, inputs: Inputs | None) -> type[Learner]:
    if isinstance(kind, str) and kind in BUILT_IN:
        return built_in(kind)
    assert inputs is not None
    require_plugin_name("learner.kind", kind, BUILT_IN, "MyLearner")
    learner: type[Learner] = find_class(kind, Learner, inputs)
    said = {"settings": defaults_of(learner.Settings)} | _keys_and_details(learner)
    said |= dict.fromkeys(_traits_of(learner), True)
    # A plug-in may use the name `phrase` for something else.
    if (phrase := learner.phrase_on(space.kind)) and isinstance(phrase, str):
        said |= {"phrase": phrase, "citations": list(map(str, learner.citations_on(space.kind)))}
    inputs.components[kind] = said
    return learner


def plan_measures(timeline: Timeline, space: Space, inputs: Inputs) -> MeasurePlan:
    """The measures that a run takes, beyond those that every run does."""
    settings = timeline[0]
    names = [name for name in settings.record.measures if name not in catalogue.ALWAYS]
    if any(then.communication.rounds for then in timeline.values()):
        names.append(catalogue.WITH_GAMES)
    if any("introduce" in entry for entry in settings.schedule):
        names.append(catalogue.WITH_INTRODUCTIONS)
    measures = [_find_measure(name, inputs) for name in dict.fromkeys(names)]
    columns = [measure.column for measure in measures]
    for measure in measures:
        if columns.count(measure.column) > 1:
            raise InputError(f"record.measures has two measures named {measure.column}.")
    return MeasurePlan(tuple(measures), tuple(space.unique_hues), space.foci)


def _find_measure(name: str, inputs: Inputs) -> Measure:
    if name in catalogue.BUILT_IN:
        return catalogue.built_in(name)
    require_plugin_name("each of record.measures", name, catalogue.BUILT_IN, "my_measure")
    function, column = find_function(name, inputs), name.partition(":")[2]
    if column.startswith("lambda") and getattr(function, "__name__", "") == "<lambda>":
        raise InputError("a measure's name is its column's, so make it with `def`, not `lambda`.")
    measure = Measure.of(function, column, plugin=name)
    inputs.components[name] = {"phrase": measure.definition}
    return measure
