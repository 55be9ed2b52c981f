"""Finds the class or function that a config names as `module:name`. A plug-in's code runs here."""

import hashlib
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import shown
from huechain.experiments.config.objects import is_code, unpickled
from huechain.experiments.errors import InputError, listing
from huechain.experiments.readers.text import TextFile
from huechain.learners.component import Component, Section, plugin_of


def require_plugin_name(key: str, name: Any, built_in: Collection[str], example: str) -> None:
    """For a value that is no built-in name: raise `InputError` unless it can name a plug-in."""
    if not isinstance(name, str) or not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        known = f"one of {listing(built_in, most=len(built_in))}, or " if built_in else ""
        raise InputError(
            f'{key} must be {known}a plug-in such as "my_module:{example}", not {shown(name)}.'
        )


def find_class(name: str, base: type[Component], inputs: Inputs) -> Any:
    """The user's subclass of `base`."""
    found = _find(name, inputs)
    if not (isinstance(found, type) and issubclass(found, base)):
        module, attribute = name.split(":")
        raise InputError(f"{module} has no {attribute} that subclasses `{base.__name__}`.")
    if not (isinstance(found.Settings, type) and issubclass(found.Settings, base.Settings)):
        public = "simulation.Settings" if base.Settings is Section else "learners.LearnerSettings"
        raise InputError(f"{name}.Settings must subclass huechain.{public}.")
    return found


def find_function(name: str, inputs: Inputs) -> Any:
    """The user's function."""
    found = _find(name, inputs)
    if not callable(found):
        module, attribute = name.split(":")
        raise InputError(f"{module} has no function {attribute}.")
    return found


@contextmanager
def on_trial(name: str, refusal: str | None = None) -> Iterator[None]:
    """Turn whatever goes wrong in a small trial of a plug-in into an error that names it.

    Where it may refuse its settings with a `ValueError`, `refusal` is how that message opens.
    """
    try:
        yield
    except Exception as error:
        if refusal is not None and isinstance(error, ValueError):
            raise InputError(f"{refusal}{error}.") from None
        culprit = f"the plug-in {plugin_of(error) or name}"
        if isinstance(error, AssertionError):
            raise InputError(f"{culprit} breaks the contract: {error}.") from None
        raise InputError(f"{culprit} fails on a small trial: {_explain(error)}.") from error


def _explain(error: BaseException) -> str:
    """An exception in one line, with where it was raised."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if "importlib" not in frame.filename][1:]
    theirs = [frame for frame in theirs if frame.filename != __file__]
    where = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"


def _find(name: str, inputs: Inputs) -> object:
    module_name, attribute = name.split(":")
    beside = module_name.replace(".", "/") + ".py"
    given = inputs.file(name) if is_code(name) and inputs.has(name) else None
    file = inputs.file(beside) if given is None and inputs.has(beside) else None
    try:
        if given is not None:
            found, digest = inputs.parsed(unpickled, given), given.sha256
        else:
            module, digest = _execute(file) if file else _import(module_name)
            found = getattr(module, attribute, None)
    except Exception as error:
        message = f"the plug-in {name} could not be loaded: {_explain(error)}."
        if given is None and isinstance(error, ImportError | OSError | TypeError):
            message += (
                " A plug-in is one file beside the config, or a module of an installed package."
            )
        raise InputError(message) from error
    if inputs.plugins.setdefault(name, digest) != digest and given is None:
        raise InputError(
            f"the installed source of {name} is not the one that the experiment began with."
        )
    return found


def _execute(file: TextFile) -> tuple[ModuleType, str]:
    """Named by its hash, so that an edited plug-in never meets its old self in a notebook."""
    name = f"huechain_plugin_{file.sha256[:16]}"
    # The same bytes can come under two file names, and pickling needs one class for one name.
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file.name
        try:
            exec(compile(file.content, file.name, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name], file.sha256


@cache
def _import(name: str) -> tuple[ModuleType, str]:
    """The hash is taken once, since a later edit of the file does not change the loaded code."""
    module = importlib.import_module(name)
    return module, hashlib.sha256(inspect.getsource(module).encode()).hexdigest()
