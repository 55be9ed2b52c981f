"""Python objects in a config, in place of names and files. Each becomes a file held in memory.

A table or a graph becomes CSV. A class or a function, as from a notebook's cell, becomes a pickle
that is made afresh at every call, so that workers always get the code as it now is.
"""

import hashlib
import io
import os
import pickle
import re
import sys
import sysconfig
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from huechain.experiments.config.keys import goes_by_label, is_instance, is_need
from huechain.experiments.errors import InputError, listing, warn
from huechain.experiments.readers.columns import TIE_WEIGHT
from huechain.experiments.readers.text import TextFile

_PYTHON = "python"
"""The module name that a config gives to such an object, as in `python:MyLearner`."""

_originals: WeakKeyDictionary[TextFile, Any] = WeakKeyDictionary()
"""In the process that made a file, the object itself serves."""
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_CACHED_FUNCTION = type(lru_cache(len))


class ObjectFiles:
    """Gives each class, function, DataFrame and networkx graph a name, and keeps its file."""

    def __init__(self) -> None:
        self.files: dict[str, TextFile] = {}
        self._names: dict[int, str] = {}

    def named(self, value: Any, key: Any = "") -> Any:
        """A copy of a config, or of the value of a `key`, with names in place of such objects."""
        if is_need(key) and goes_by_label(value):
            value = value.rename_axis("colour").to_frame("weight")
        if is_instance(value, "pandas", "DataFrame"):
            return self._keep_table("table", _table_csv(value))
        if is_instance(value, "networkx", "Graph"):
            return self._keep_table("graph", _edges_csv(value))
        if isinstance(value, Mapping):
            return {inner: self.named(item, inner) for inner, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.named(item, key) for item in value]
        return self._keep_code(value) if callable(value) else value

    def _keep_table(self, kind: str, text: str) -> str:
        name = f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.csv"
        self.files[name] = TextFile(name, text.encode())
        return name

    def _keep_code(self, thing: Any) -> str:
        if id(thing) not in self._names:
            inner = thing.func if isinstance(thing, partial) else thing
            own_name = getattr(inner, "__name__", type(inner).__name__)
            name = first = f"{_PYTHON}:" + re.sub(r"\W", "", own_name)
            namesakes = 1
            while name in self.files:
                namesakes += 1
                name = f"{first}_{namesakes}"
            self._names[id(thing)], self.files[name] = name, _pickled(name, thing)
        return self._names[id(thing)]


def _table_csv(table: Any) -> str:
    """The index is kept if it has a name, or if it holds the names of a square matrix."""
    has_name = any(name is not None for name in table.index.names)
    is_matrix = set(map(str, table.index)) == set(map(str, table.columns))
    return str(table.to_csv(index=has_name or is_matrix, lineterminator="\n"))


def _edges_csv(graph: Any) -> str:
    """Nodes take places in their sorted order, or else in the graph's own."""
    if graph.is_directed() or graph.is_multigraph():
        raise InputError("a network has plain, undirected edges. Pass `networkx.Graph(graph)`.")
    for name in sorted({name for *_, data in graph.edges(data=True) for name in data}, key=str):
        is_weight = TIE_WEIGHT.rank(str(name)) is not None
        if is_weight and len({weight for *_, weight in graph.edges(data=name, default=1)}) > 1:
            raise InputError(
                f"the graph's edges have different values of `{name}`, and neighbours are heard "
                "equally. To drop the weights, pass `networkx.Graph(graph.edges())`."
            )
    if lonely := [node for node, degree in graph.degree if not degree]:
        raise InputError(f"in the graph, {listing(lonely)} would have no neighbour. Add an edge.")
    try:
        nodes = sorted(graph)
    except TypeError:
        nodes = list(graph)
    places = {node: place for place, node in enumerate(nodes)}
    edges = sorted(sorted([places[one], places[other]]) for one, other in graph.edges)
    return "source,target\n" + "".join(f"{one},{other}\n" for one, other in edges)


def is_code(name: str) -> bool:
    """Whether an input is a pickled class or function, or what a user's space says of itself.

    The same code can give other bytes, so only running it shows whether it has changed.
    """
    return bool(re.fullmatch(rf"{_PYTHON}:\w+|space-[0-9a-f]{{8}}\.json", name))


def _pickled(name: str, thing: Any) -> TextFile:
    """The file for an object: a line that no other call's file has, and then the pickle."""
    try:
        with _by_value(thing):
            _Pickler(buffer := io.BytesIO()).dump(thing)
        content = buffer.getvalue()
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        warn(
            f"{name} cannot be pickled ({error}), so it is not stored. It runs with workers=1 "
            "only, and its runs cannot be replayed."
        )
        content = b""
    file = TextFile(name, f"{uuid.uuid4().hex}\n".encode() + content)
    _originals[file] = thing
    return file


def is_stored(file: TextFile) -> bool:
    """Whether the object could be pickled."""
    return bool(file.content.partition(b"\n")[2])


def unpickled(file: TextFile) -> Any:
    """The class or function that a file holds."""
    if file in _originals:
        return _originals[file]
    if not is_stored(file):
        raise ValueError("it could not be pickled, so only workers=1 can run it")
    return pickle.loads(file.content.partition(b"\n")[2])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles all of the user's code by value, and so that loading it changes none of theirs."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, _CACHED_FUNCTION) and _is_users(thing.__module__ or "__main__"):
            # `functools.cache` would send only the function's name, which no worker knows.
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, cached_property):
            # Before Python 3.12 it holds a lock, which cannot be pickled.
            return cached_property, (thing.func,), {"attrname": thing.attrname}
        reduced = super().reducer_override(thing)
        if isinstance(reduced, tuple) and reduced[0].__name__ == "_make_skeleton_class":
            # With its identity, the loaded class would overwrite the one in the notebook.
            *outline, _identity, extra = reduced[1]
            return (reduced[0], (*outline, None, extra), *reduced[2:])
        return reduced


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    """Stored pickles call this by its name."""
    return lru_cache(**parameters)(function)


def _is_users(name: str) -> bool:
    """Whether a module is a notebook, a script or a loose file, and no library."""
    if name.partition(".")[0] in ("huechain", *sys.stdlib_module_names):
        return False
    return not str(getattr(sys.modules.get(name), "__file__", "")).startswith(_LIBRARIES)


@contextmanager
def _by_value(thing: Any) -> Iterator[None]:
    """Pickle the code of loose files too, since a worker or a later replay may lack the files."""
    registered, own = cloudpickle.list_registry_pickle_by_value(), getattr(thing, "__module__", "")
    modules = [
        module
        for name, module in list(sys.modules.items())
        if (name == own or _is_loose_file(name, module))
        and _is_users(name)
        and name not in registered
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _is_loose_file(name: str, module: Any) -> bool:
    """Whether a module is a `.py` file outside any package."""
    if type(module) is not ModuleType or module.__name__ != name:
        return False
    return str(vars(module).get("__file__")).endswith(f"{os.sep}{name}.py")
