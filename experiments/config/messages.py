"""Validation, with messages that name the key, what it takes, and the nearest known key."""

import json
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pkgutil import resolve_name
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from huechain.experiments.config.keys import flatten, shown
from huechain.experiments.config.rounding import validate_json
from huechain.experiments.config.schema import ExperimentSettings, RunSettings
from huechain.experiments.errors import InputError
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces import SPACES

Model = TypeVar("Model", bound=BaseModel)
Schema = Mapping[str, Any]

TOP_LEVEL = ("seed", "replicates", "generations")
_NOUNS = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text in quotes",
    "boolean": "true or false",
    "object": "a table",
}


def validated(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    """An instance of `model`, or an `InputError` about the first key that is wrong."""
    try:
        # As JSON, so that a list in TOML can fill a plug-in's tuple or set.
        return validate_json(model, json.dumps(values, default=str))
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
        return ", or ".join(describe(option, root) for option in schema["anyOf"])
    if "const" in schema or "enum" in schema:
        return " or ".join(map(shown, schema.get("enum") or [schema["const"]]))
    if schema.get("type") == "array":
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
    known = [other for other in dict.fromkeys([*nearby, *_known_keys()]) if other != key]
    wrong = key.casefold()
    close = (
        get_close_matches(wrong, known, n=1, cutoff=0.85)
        or [other for other in known if other.endswith("." + last.casefold())]
        or get_close_matches(wrong, known, n=1, cutoff=0.5)
    )
    return f" Did you mean {close[0]}?" if close else " `docs/config.md` lists the keys."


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
