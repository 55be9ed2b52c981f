"""Where a config comes from: a file, a shipped name or a dict, with `--set` on top."""

import json
import logging
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from huechain.experiments.config.keys import Document, assigned, dotted, overlap, plain, without
from huechain.experiments.config.vary import drawn_key, drawn_keys, making_way
from huechain.experiments.errors import InputError, errors_about, listing
from huechain.experiments.readers.text import TextFile

ConfigSource = str | Path | Mapping[str, Any]
Overrides = Sequence[str] | Mapping[str, Any]
"""Texts as for `--set`, or values by their dotted key."""
SHIPPED = files("huechain.experiments.configs")
_LIST_ITEM = re.compile(
    r"""
      "(?:[^"\\]|\\.)*" | '[^']*'    # in quotes already
    | [^\[\]{},="']+(?=[,\]}])      # or bare, up to the end of the item
    """,
    re.VERBOSE,
)


class ReadConfig(NamedTuple):
    """A config as it was read, before any check."""

    name: str
    """The default name of the results folder."""
    label: str
    """What messages call it."""
    folder: Path
    document: Document
    from_shell: frozenset[str] = frozenset()
    """The texts that came from `--set`, among which a path may be relative to the shell."""


def list_experiments() -> dict[str, str]:
    """The shipped experiments, each with a line on what it does."""
    return {name: show_experiment(name).splitlines()[0].lstrip("# ") for name in _shipped_names()}


def show_experiment(name: str) -> str:
    """A shipped experiment as commented TOML."""
    if name not in _shipped_names():
        raise InputError(f"{name}: no such experiment. Those shipped are {_shipped_listing()}.")
    return (SHIPPED / f"{name}.toml").read_text(encoding="utf-8")


def _shipped_names() -> list[str]:
    return sorted(
        f.name.removesuffix(".toml") for f in SHIPPED.iterdir() if f.name.endswith(".toml")
    )


def _shipped_listing() -> str:
    names = _shipped_names()
    return listing(names, most=len(names))


def read_source(config: ConfigSource, overrides: Overrides = ()) -> ReadConfig:
    """Read a config and apply `overrides`: texts as for `--set`, or values by dotted key."""
    if isinstance(config, Mapping):
        source = ReadConfig("experiment", "the config", Path(), plain(config))
    elif Path(config).is_file() or str(config) not in _shipped_names():
        path = Path(config)
        if not path.exists():
            raise InputError(
                f"{config}: is no file, and the shipped names are {_shipped_listing()}."
            )
        source = ReadConfig(path.stem, str(path), path.parent, _read_toml(path))
    else:
        source = ReadConfig(
            str(config), str(config), Path(), tomllib.loads(show_experiment(str(config)))
        )
    if isinstance(overrides, Mapping):
        values = plain(overrides)
    else:
        texts = [overrides] if isinstance(overrides, str) else overrides
        values = dict(map(_parse_override, texts))
    with errors_about(source.label):
        # Dotted keys in quotes become tables, but for those of the sweep and the names of files.
        as_typed = {
            key: source.document[key] for key in source.document.keys() & {"sweep", "inputs"}
        }
        rest = {key: value for key, value in source.document.items() if key not in as_typed}
        document = assigned(as_typed, rest)
        for key, value in values.items():
            document = _overridden(document, key, value)
    label = f"{source.label} with --set" if values else source.label
    return source._replace(label=label, document=document, from_shell=frozenset(_texts(values)))


def _read_toml(path: Path) -> Document:
    try:
        document = tomllib.loads(re.sub(r"\r\n?", "\n", TextFile.read(path).text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: is not valid TOML: {error}. Text needs straight quotes, numbers a "
            "decimal point, and paths forward slashes."
        ) from None
    is_stored = any(path.with_name(name).is_file() for name in ("provenance.json", "search.json"))
    if is_stored and path.name in ("config.toml", "best.toml"):
        # An earlier release may have written it, and its words then keep that release's meaning.
        from huechain.experiments.store.older import config_as_meant

        return config_as_meant(path, document)
    return document


def _parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set {text}: write it as section.key=VALUE.")
    if value.startswith(("[", "{")) and value.endswith(("]", "}")):
        # A list's words need no quotes, which a shell would often remove.
        parsed = _toml_or_text(_LIST_ITEM.sub(_quoted_if_text, value))
        return key.replace('"', ""), value if isinstance(parsed, str) else parsed
    return key.replace('"', ""), _toml_or_text(value)


def _toml_or_text(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _quoted_if_text(item: re.Match[str]) -> str:
    text = item[0].strip()
    return json.dumps(text, ensure_ascii=False) if text and _toml_or_text(text) == text else item[0]


def _overridden(document: Document, key: str, value: Any) -> Document:
    """A key is fixed, swept or drawn, and making it one of these ends the others."""
    sweep = document.get("sweep")
    axes = dotted(sweep) if isinstance(sweep, dict) else {}
    own = key.removeprefix("sweep.")
    document = _without_contradictions(document, list(dotted({own: value})))
    if own != key:
        return without(document, own) | {"sweep": axes | {own: value}}
    drawn = drawn_keys({key: value})
    if swept := [
        axis for axis in axes if overlap(axis, key) or axis in drawn or drawn_key(axis) == key
    ]:
        now = "drawn" if set(swept) <= set(drawn) else "fixed"
        logging.getLogger("huechain").info(f"%s is now {now}, and no longer swept.", listing(swept))
        document = document | {"sweep": {axis: axes[axis] for axis in axes if axis not in swept}}
    if key == "sweep" and isinstance(value, dict):
        return document | {"sweep": value}
    if key == "vary":
        document = {name: table for name, table in document.items() if name != "vary"}
    return assigned(document, {key: value})


def _without_contradictions(document: Document, keys: list[str]) -> Document:
    """A key that `--set` gives a value is no longer drawn, under any condition."""
    tables = document.get("conditions")
    conditions = tables if isinstance(tables, list) else []
    drawn = {
        key
        for each in (document, *conditions)
        if isinstance(each, dict)
        for key in drawn_keys(each)
    }
    if fixed := [key for key in keys if key in drawn]:
        logging.getLogger("huechain").info("%s is no longer drawn for each run.", listing(fixed))
        if conditions:
            document = document | {
                "conditions": [
                    making_way(assigned({}, each), fixed) if isinstance(each, dict) else each
                    for each in conditions
                ]
            }
    return making_way(document, keys)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
