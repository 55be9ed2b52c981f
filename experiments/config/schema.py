"""The shape of a whole config, and validation whose messages name the key and what it takes.

The keys of a model's sections are declared in `simulation/settings.py`.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, Field, ValidationError

from huechain.experiments.analysis.wording import round_for_display
from huechain.experiments.config.keys import flatten, shown
from huechain.experiments.errors import InputError
from huechain.learners.component import Section, setting
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces import SPACES
from huechain.simulation.settings import (
    NAME_PATTERN,
    Communication,
    Noise,
    PopulationSettings,
    SpaceSettings,
    StartSettings,
    Transmission,
)

MAX_RUNS = 1_000_000
MAX_GENERATIONS = 1_000_000

OptionalTable = Literal[
    "generations",
    "terms",
    "naming",
    "colours",
    "lifetimes",
    "transitions",
    "groups",
    "group_naming",
]
Tables = list[dict[str, Any]]
Model = TypeVar("Model", bound=BaseModel)
Schema = Mapping[str, Any]

TOP_LEVEL = ("seed", "replicates", "generations")
_TABLES_OF_KEYS = ("sweep", "vary", "ranges")
_NOUNS = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text in quotes",
    "boolean": "true or false",
    "object": "a table",
}


class ExperimentSettings(Section):
    """The keys that belong to the experiment as a whole, and so cannot be swept."""

    seed: int = Field(default=0, ge=0, lt=2**63, description="Every run's seed is derived from it.")
    replicates: int = Field(
        default=10, ge=1, le=MAX_RUNS, description="Runs for each set of settings."
    )
    sweep: dict[str, Any] = Field(
        default={}, description="Keys and their values: every combination is run."
    )
    conditions: Tables = Field(default=[], description="Sets of settings, each with a `name`.")
    fit: dict[str, Any] = Field(default={}, description="What `huechain fit` aims at.")
    ranges: dict[str, Any] = Field(
        default={}, description="The keys that `fit` and `sensitivity` vary, with their bounds."
    )
    columns: dict[str, str] = Field(
        default={},
        description='Your own headings for the columns of input files, as in `term = "label"`.',
    )
    inputs: dict[str, str] = Field(
        default={},
        description="Where to read each named file instead. A stored `config.toml` has this.",
    )


class Record(Section):
    """What is kept of a run."""

    every: int = Field(
        default=1, ge=1, description="Keep every nth generation, with the first and the last."
    )
    tables: list[OptionalTable | Literal["runs"]] = Field(
        default=list(get_args(OptionalTable)),
        description="The tables to keep. `runs` is always kept.",
    )
    memberships: bool = Field(default=False, description="Also keep every adult's curves.")
    measures: list[str] = Field(
        default=[], description="More columns of `generations`: built-in measures, or your own."
    )


class RunSettings(Section):
    """One run's settings. The learner's are checked apart, because they depend on its kind."""

    generations: int = setting(
        50, "Generations", "Steps after the start.", ge=0, le=MAX_GENERATIONS
    )
    space: SpaceSettings = SpaceSettings()
    learner: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    population: PopulationSettings = PopulationSettings()
    transmission: Transmission = Transmission()
    noise: Noise = Noise()
    communication: Communication = Communication()
    start: StartSettings = StartSettings()
    record: Record = Record()
    schedule: Tables = Field(default=[], description="Changes, each from its `generation` on.")
    vary: dict[str, Any] = Field(
        default={}, description="Keys that each run draws for itself, between `low` and `high`."
    )


Timeline = dict[int, RunSettings]
"""The settings in force from each generation at which they change, from 0."""


def validated(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    """An instance of `model`, or an `InputError` about the first key that is wrong."""
    try:
        # As JSON, so that a list in TOML can fill a plug-in's tuple or set.
        return _validate_json(model, json.dumps(values, default=str))
    except ValidationError as error:
        problem = error.errors()[0]
    root = model.model_json_schema()
    path, schema, value = _locate(root, problem["loc"], values)
    key = prefix + ".".join(path)
    if problem["type"] == "extra_forbidden":
        name = str(problem["loc"][-1])
        wrong = next(iter(flatten({name: problem["input"]})), name)
        parent = key if key.endswith(".") or not key else key + "."
        nearby = [parent + sibling for sibling in schema.get("properties", ())]
        raise InputError(f"{parent + wrong} is not a key.{suggestion(parent + wrong, nearby)}")
    if problem["type"] == "missing":
        raise InputError(f"{key} is missing. Add it.")
    if problem["type"] == "string_pattern_mismatch" and problem["ctx"]["pattern"] == NAME_PATTERN:
        raise InputError(f"{key} must be some text with no dot, not {shown(value)}.")
    if problem["type"] in ("value_error", "assertion_error", "string_pattern_mismatch"):
        raise InputError(f"{key.rstrip('.')}: {problem['msg']}.")
    sweep = isinstance(value, list) and "list" not in describe(schema, root)
    hint = " To try several values, list them under [sweep]." if sweep else ""
    raise InputError(f"{key} must be {describe(schema, root)}, not {shown(value)}.{hint}")


def _locate(
    root: Schema, location: Sequence[int | str], value: Any
) -> tuple[list[str], Schema, Any]:
    """Follow pydantic's location as far as it names keys."""
    path, schema = [], root
    for part in location:
        if isinstance(part, int) and "$ref" in schema.get("items", ()):
            schema, value = _resolved(schema["items"], root), value[part]
        elif part in schema.get("properties", ()):
            schema, value = _resolved(schema["properties"][part], root), value.get(part)
        else:
            break
        path.append(str(part))
    return path, schema, value


def _resolved(schema: Schema, root: Schema) -> Schema:
    found: Schema = root["$defs"][schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    return found


def describe(schema: Schema, root: Schema) -> str:
    """What a key takes, in words, from its JSON schema."""
    schema = _resolved(schema, root)
    if "anyOf" in schema:
        options = [each for each in schema["anyOf"] if each.get("type") != "null"]  # TOML has none.
        return ", or ".join(describe(option, root) for option in options)
    if "const" in schema or "enum" in schema:
        return " or ".join(map(shown, schema.get("enum") or [schema["const"]]))
    if schema.get("type") == "array":
        if "maxItems" in schema and schema.get("minItems", 0) < schema["maxItems"]:
            length = f"{schema.get('minItems', 0)} to {schema['maxItems']}"
            return f"a list of {length} items, each {describe(schema.get('items', {}), root)}"
        return f"a list, each item {describe(schema.get('items', {}), root)}"
    noun = _NOUNS.get(schema.get("type", ""), "a value")
    if isinstance(schema.get("additionalProperties"), dict):
        return f"{noun}, each value {describe(schema['additionalProperties'], root)}"
    if schema.get("multipleOf") == 2:
        noun = "an even number"
    if "minimum" in schema and "maximum" in schema:
        return f"{noun} from {_number(schema['minimum'])} to {_number(schema['maximum'])}"
    words = {
        "minimum": "of at least",
        "exclusiveMinimum": "above",
        "maximum": "up to",
        "exclusiveMaximum": "below",
    }
    limits = [
        f"{phrase} {_number(schema[name])}" for name, phrase in words.items() if name in schema
    ]
    return f"{noun} {' and '.join(limits)}".strip()


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else str(value)


def suggestion(key: str, nearby: Iterable[str] = ()) -> str:
    """A sentence, with a space before it, on what a wrong key may have been meant to be."""
    last = key.rsplit(".", 1)[-1]
    if last in TOP_LEVEL and key != last:
        return f" `{last}` belongs above the first table: move it to the top of the file."
    if (table := key.partition(".")[0]) not in _TABLES_OF_KEYS and table.lower() in _TABLES_OF_KEYS:
        return f" Did you mean [{table.lower()}]?"
    known = [other for other in dict.fromkeys([*nearby, *_known_keys()]) if other != key]
    wrong = key.casefold()
    close = (
        get_close_matches(wrong, known, n=1, cutoff=0.85)
        or [other for other in known if other.endswith("." + last.casefold())]
        or get_close_matches(wrong, known, n=1, cutoff=0.5)
    )
    return f" Did you mean {close[0]}?" if close else " `docs/reference/config.md` lists the keys."


@cache
def learner_defaults() -> dict[str, Any]:
    """Every key of every built-in learner, with the default that it has in the first."""
    defaults: dict[str, Any] = {}
    for kind in reversed(BUILT_IN):
        defaults |= built_in(kind).Settings().model_dump()
    return defaults


@cache
def built_in_defaults() -> dict[str, Any]:
    """The default of each key of a run and of the built-in spaces, but for those of learners."""
    defaults = flatten(RunSettings().model_dump(mode="json"))
    for path in SPACES.values():
        defaults |= flatten({"space": resolve_name(path).Settings().model_dump(mode="json")})
    return defaults


def _known_keys() -> list[str]:
    learner = [f"learner.{key}" for key in ("kind", *learner_defaults())]
    return [*ExperimentSettings.model_fields, *built_in_defaults(), *learner]


def _validate_json(model: type[Model], text: str) -> Model:
    """Validate as `model.model_validate_json` does, but take the 8.0 of `np.linspace` for 8."""
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        problems = error.errors()
    values = json.loads(text)
    for problem in problems:
        number = problem["input"]
        if problem["type"] == "int_type" and isinstance(number, float):
            # Beyond 12 digits, rounding would change a whole number such as a seed.
            meant = number if number.is_integer() else round_for_display(number)
            if meant.is_integer():
                _put(values, problem["loc"], int(meant))
    return model.model_validate_json(json.dumps(values))


def _put(values: Any, location: Sequence[int | str], number: int) -> None:
    """Put `number` where pydantic's `location` leads. That also names the choices of a union."""
    for step in location:
        in_table = isinstance(values, dict) and step in values
        if in_table or (isinstance(values, list) and isinstance(step, int)):
            holder, last, values = values, step, values[step]
    holder[last] = number
