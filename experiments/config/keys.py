"""Dotted keys into nested tables. A table in a list goes by its `name`, or by its place from 0."""

import copy
import json
import re
import sys
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from huechain.experiments.analysis.wording import round_for_display
from huechain.experiments.errors import InputError

Document = dict[str, Any]
NAMED_TABLES = ("population.groups", "population.kinds")
"""The lists of tables whose keys go by each table's `name`."""


def dotted(table: Mapping[str, Any], prefix: str = "") -> Document:
    """Every value by its dotted key, whether that was typed in quotes or as nested tables."""
    flat: Document = {}
    for key, value in table.items():
        inner = (
            dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
        for twice in inner.keys() & flat.keys():
            raise InputError(f"{twice} is given twice. Keep one.")
        flat |= inner
    return flat


def flatten(document: Mapping[str, Any]) -> Document:
    """As `dotted`, but with the keys of each group and each kind too."""
    flat = dotted(document)
    for key in NAMED_TABLES:
        if flat.get(key) and _all_named(flat[key]):
            for table in flat.pop(key):
                flat |= dotted(table, f"{key}.{table['name']}.")
    return flat


def by_name(key: str, document: Document) -> str:
    """A key of a group or a kind with its name, if it was typed with its place."""
    match = re.match(r"(population\.(?:groups|kinds))\.(\d+)(?=\.|$)", key)
    tables = dotted(document).get(match[1]) if match else None
    if not (match and tables and _all_named(tables)):
        return key
    names = [table["name"] for table in tables]
    places = {str(place): name for place, name in enumerate(names) if str(place) not in names}
    return f"{match[1]}.{places.get(match[2], match[2])}{key[match.end() :]}"


def _all_named(tables: Any) -> bool:
    return isinstance(tables, list) and all(
        isinstance(table, dict) and isinstance(table.get("name"), str) for table in tables
    )


def assigned(document: Document, values: Mapping[str, Any]) -> Document:
    """A copy of `document` with each dotted key set. A table is merged, key by key."""
    document = copy.deepcopy(document)
    for key, value in dotted(values).items():
        if key in (*NAMED_TABLES, "schedule") and isinstance(value, list):
            value = [assigned({}, item) if isinstance(item, dict) else item for item in value]
        table, last = _holder(document, key)
        table[last] = copy.deepcopy(value)
    return document


def with_defaults(document: Document, defaults: Mapping[str, Any]) -> Document:
    """A copy of `document` with those of these dotted keys that it lacks."""
    given = flatten(document)
    return assigned(document, {key: value for key, value in defaults.items() if key not in given})


def without(document: Document, key: str) -> Document:
    """A copy of `document` that lacks a dotted key."""
    if key not in flatten(document):
        return document
    document = copy.deepcopy(document)
    table, last = _holder(document, key)
    del table[last]
    while not table and key.startswith("vary."):
        key = key.rpartition(".")[0]
        table, last = _holder(document, key)
        del table[last]
    return document


def _holder(document: Document, key: str) -> tuple[Document, str]:
    *path, last = key.split(".")
    table: Any = document
    for depth, part in enumerate(path):
        if isinstance(table, list):
            tables = {str(n): item for n, item in enumerate(table) if isinstance(item, dict)}
            tables |= {str(item["name"]): item for item in tables.values() if "name" in item}
            if part not in tables:
                raise InputError(f"in {key}, {'.'.join(path[:depth])} has nothing named {part!r}.")
            table = tables[part]
        elif isinstance(table, dict):
            table = table.setdefault(part, {})
    if not isinstance(table, dict):
        raise InputError(f"{key} is not a key, because {'.'.join(path)} is not a table.")
    return table, last


def overlap(key: str, other: str) -> bool:
    """Whether one key is the other, or lies inside it."""
    return f"{key}.".startswith(f"{other}.") or f"{other}.".startswith(f"{key}.")


def plain(value: Any) -> Any:
    """Turn what a notebook might pass, such as paths, ranges and arrays, into TOML's types."""
    if isinstance(value, Mapping):
        if any(is_need(key) and goes_by_label(item) for key, item in value.items()):
            raise InputError("here a need must be a file, or a list in the colours' order.")
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, PurePath):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def is_need(key: Any) -> bool:
    return str(key).rpartition(".")[2] == "need"


def goes_by_label(value: Any) -> bool:
    """Whether it is a pandas Series whose index may say something else than its order does."""
    if not is_instance(value, "pandas", "Series"):
        return False
    return not (value.index.dtype.kind in "iuf" and value.index.is_monotonic_increasing)


def is_instance(value: Any, module: str, name: str) -> bool:
    """If the slow module has not been imported, the value cannot be of its class."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def shown(value: Any) -> str:
    """A value as it would be typed, cut short for a message."""
    text = json.dumps(round_for_display(value), ensure_ascii=False, default=str)
    return text if len(text) <= 70 else text[:67] + "..."
