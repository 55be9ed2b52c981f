"""The page's settings: a control for each key, made from its schema.

The page can give numbers, colours of the space, and the choices that it was offered. No other text
ever enters a config, since text could name a file or a plug-in.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from huechain.experiments.analysis import catalogue
from huechain.experiments.config.components import ROLES, SPACE, LearnerChoice, choose_component
from huechain.experiments.config.inputs import SURVEY
from huechain.experiments.config.keys import NAMED_TABLES, Document, flatten, shown
from huechain.experiments.config.population import as_kind, speaks_as_written
from huechain.experiments.config.schema import ExperimentSettings, Schema, describe
from huechain.experiments.errors import InputError
from huechain.experiments.pages.live.settings import NOT_RECORDED, LiveConfig, outside_group
from huechain.learners import registry
from huechain.learners.component import keys_of
from huechain.learners.spaces.space import Space
from huechain.simulation.settings import NETWORKS

Kind = Literal["menu", "switch", "ticks", "number", "list", "fixed"]
_NUMBERS = {"integer", "number"}
_KIND = {"type": "string", "description": "How examples become meanings."}
_NO_CONTROL = (*NAMED_TABLES, *NOT_RECORDED)
_BUILT_IN_NAMES = {
    "learner.kind": registry.BUILT_IN,
    "population.network": NETWORKS,
    "record.measures": catalogue.BUILT_IN,
    "space.need": ["uniform"],
    "start.system": ["random", "none", "untrained"],
    **{f"{role.section}.{role.key}": role.built_in for role in ROLES},
}


@dataclass
class Control:
    """A key with its present value. A `fixed` one can be read on the page, and not changed."""

    key: str
    label: str
    value: Any
    schema: Schema
    takes: str
    """What its values are, in words."""
    slider: list[float] | None = None
    """The ends and the step of a slider over its usual values. Any other may be typed."""
    offered: list[tuple[Any, str]] = field(default_factory=list)
    """For a key that takes text: the values to choose from, each with its label."""
    idle: str | None = None
    """Why it has no effect, if it has none."""

    @property
    def kind(self) -> Kind:
        types = _types(self.schema)
        if self.offered:
            return "ticks" if types == {"array"} else "menu"
        if types == {"boolean"}:
            return "switch"
        if _item_types(self.schema) & _NUMBERS:
            return "list"
        if types & _NUMBERS:
            return "number"
        return "menu" if _words(self.schema) else "fixed"

    @property
    def choices(self) -> dict[str, str]:
        """For a menu or ticks: the text that stands for each value, and its label."""
        pairs = self.offered or [(word, str(word)) for word in _words(self.schema)]
        return {json.dumps(value): label for value, label in pairs}

    @property
    def text(self) -> str:
        """The value as the page holds it. `parse` gives the value back."""
        if self.kind in ("menu", "switch", "ticks"):
            return json.dumps(self.value)
        if self.kind == "fixed":
            return json.dumps(self.value, ensure_ascii=False)
        if isinstance(self.value, list):
            return ", ".join(map(str, self.value))
        return "" if self.value is None else str(self.value).removesuffix(".0")

    def parse(self, text: str, space: Space) -> Any:
        """The value of some text from the page, or `InputError`. Its range is checked later."""
        text = text.strip()
        if self.kind == "fixed":
            raise InputError(f"{self.key} can be set only in a config file.")
        if self.kind == "menu":
            return self._chosen(text)
        if self.kind == "ticks":
            return [self._chosen(json.dumps(item)) for item in json.loads(text)]
        if self.kind == "switch":
            return text == "true"
        if text in _words(self.schema):
            return text
        if self.kind == "number":
            return self._number(text)
        items = re.findall(r"[^\s,;\[\]\"']+", text)
        if len(items) == 1 and _types(self.schema) & _NUMBERS:
            return self._number(items[0])
        if "string" in _item_types(self.schema):
            return [self._colour(item, space) for item in items]
        return [self._number(item) for item in items]

    def _chosen(self, text: str) -> Any:
        if text not in self.choices:
            raise InputError(
                f"{self.key} takes only the choices in its menu here. Name a file or a plug-in "
                "in the config that you give to `huechain serve`."
            )
        return json.loads(text)

    def _number(self, text: str) -> float:
        try:
            number = int(text) if re.fullmatch(r"[+-]?\d+", text) else float(text)
            if math.isfinite(number):
                return number
        except (ValueError, OverflowError):
            pass
        hint = " Write a decimal point, and no comma." if "," in text else ""
        raise InputError(f"{self.key} must be {self.takes}, not {shown(text)}.{hint}")

    def _colour(self, text: str, space: Space) -> int | str:
        try:
            return space.labels[space.index(text)]
        except ValueError as error:
            raise InputError(f"in {self.key}, {error}.") from None


def _alternatives(schema: Schema) -> list[Schema]:
    return list(schema.get("anyOf", [schema]))


def _types(schema: Schema) -> set[str]:
    """The JSON types that it takes, apart from any fixed words."""
    return {each.get("type", "") for each in _alternatives(schema) if not _listed(each)}


def _item_types(schema: Schema) -> set[str]:
    lists = [each["items"] for each in _alternatives(schema) if "items" in each]
    return {kind for items in lists for kind in _types(items)}


def _words(schema: Schema) -> list[Any]:
    """The fixed values that it takes, such as `infer`."""
    return [word for each in _alternatives(schema) for word in _listed(each)]


def _listed(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def controls_of(config: LiveConfig) -> dict[str, Control]:
    """By dotted key, in the schema's order. A fixed control with nothing in it is left out."""
    controls, given = {}, flatten(config.choice.document())
    for control in _every_control(config):
        if control.key not in _NO_CONTROL:
            control.idle = control.idle or config.why_idle(control.key)
            if control.idle:
                # The run does without it, and this is the value that would come back.
                control.value = given.get(control.key, control.value)
            control.offered = _offered(control, config)
            if control.kind != "fixed" or control.value:
                controls[control.key] = control
    return controls


def _every_control(config: LiveConfig) -> Iterator[Control]:
    settings = config.setup.settings
    seed = ExperimentSettings(seed=config.document["seed"])
    yield from _controls_in(seed, only=["seed"])
    yield from (each for each in _controls_in(settings) if "description" in each.schema)
    yield from _controls_in(settings.space, "space.")
    yield from _learners_and_starts(config)
    yield from _own_keys_of_kinds(config)
    for section in ("population", "transmission", "noise", "communication", "record"):
        yield from _controls_in(getattr(settings, section), f"{section}.")
    for component in config.setup.components:
        yield from _controls_in(component.chosen.settings, f"{component.role.section}.")


def _learners_and_starts(config: LiveConfig) -> Iterator[Control]:
    """Above the groups stands each key that any group inherits. Then come the groups' own."""
    setup = config.setup
    as_given: list[Document] = setup.document.get("population", {}).get("groups") or [{}]
    inherited: dict[str, Control] = {}
    of_groups = []
    for group, learner, given in zip(setup.groups, setup.learners, as_given, strict=True):
        controls = [*_of_learner(learner), *_controls_in(group.start, "start.")]
        idle = {"learner": learner.idle, "start": group.start.unused()}
        for control in controls:
            section, _, name = control.key.partition(".")
            control.idle = idle[section].get(name)
            if section == "learner" and group.frozen and speaks_as_written(group):
                control.idle = "a frozen group learns nothing"
            is_best_yet = control.key not in inherited or inherited[control.key].idle
            if name not in given.get(section, {}) and is_best_yet:
                inherited[control.key] = control
        if group.name:
            own = _controls_in(group, only=["size", "contact", "frozen"])
            prefix = f"population.groups.{group.name}."
            of_groups += [replace(each, key=prefix + each.key) for each in (*own, *controls)]
    yield from inherited.values()
    yield from of_groups


def _own_keys_of_kinds(config: LiveConfig) -> Iterator[Control]:
    """Each kind's share, and the keys in which the config has it differ."""
    settings, given = config.setup.settings, flatten(config.choice.document())
    for kind in settings.population.kinds:
        prefix, chosen = f"population.kinds.{kind.name}.", config.kind_in(kind.name)
        space = choose_component(SPACE, as_kind(settings, kind), config.inputs).chosen
        for control in (
            *_controls_in(kind, only=["share"]),
            *_controls_in(space.settings, "space."),
            *_of_learner(chosen.learner),
            *_controls_in(chosen.transmission(settings.transmission), "transmission."),
        ):
            if prefix + control.key in given.keys() | config.setup.draw.values.keys():
                yield replace(control, key=prefix + control.key)


def _of_learner(learner: LearnerChoice) -> Iterator[Control]:
    yield Control("learner.kind", "Learner", learner.kind, _KIND, "a learner")
    yield from _controls_in(learner.settings, "learner.")


def _controls_in(
    settings: BaseModel, prefix: str = "", only: Sequence[str] = ()
) -> Iterator[Control]:
    values, root = settings.model_dump(mode="json", by_alias=True), _schema_of(type(settings))
    for name, key in keys_of(type(settings)).items():
        if only and name not in only:
            continue
        schema = root["properties"][name]
        # A plug-in's `Enum` is defined apart, and its values are needed for the menu.
        apart = root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {})
        whole = apart | schema if "enum" in apart else schema
        yield Control(
            prefix + name, key.label, values.get(name), whole, describe(schema, root), key.slider
        )


@cache
def _schema_of(settings: type[BaseModel]) -> Schema:
    """Pydantic takes longer to make the schemas than a model takes to run."""
    return settings.model_json_schema()


def _offered(control: Control, config: LiveConfig) -> list[tuple[Any, str]]:
    """For a key that takes any text: the built-in names, and those in the user's own config."""
    key = outside_group(control.key)
    is_text = control.schema.get("type") == "string" and "enum" not in control.schema
    if not (is_text or key in _BUILT_IN_NAMES):
        return []
    given = [*config.choice.preset.values_of(key), control.value]
    if key == "record.measures":
        given = [name for names in given for name in names]
    default = [] if key in _BUILT_IN_NAMES else [control.schema.get("default", control.value)]
    labels = _labels_on_this_space(key, config)
    values = [*default, *_BUILT_IN_NAMES.get(key, ()), *given, *labels]
    distinct = [value for place, value in enumerate(values) if value not in values[:place]]
    if len(distinct) == 1 and key not in _BUILT_IN_NAMES:
        return []
    return [(value, label_of(value, labels)) for value in distinct]


def label_of(value: Any, labels: dict[str, str]) -> str:
    """How a menu shows a value."""
    return labels.get(value, value or "(none)") if isinstance(value, str) else shown(value)


def _labels_on_this_space(key: str, config: LiveConfig) -> dict[str, str]:
    """The values that only some spaces have."""
    labels = {name: name for name in config.setup.space.starts if key == "start.system"}
    if key not in ("start.system", "space.need"):
        return labels
    try:
        survey = config.survey()
    except InputError:
        return labels
    if key == "space.need":
        return {need: need for need in ("wcs", f"{SURVEY}odd", f"{SURVEY}even")}
    for number in survey.languages:
        name = survey.names.get(number, f"language {number}")
        labels[f"{SURVEY}{number}"] = f"{SURVEY}{number} ({name})"
    return labels
