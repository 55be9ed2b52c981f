"""Writes `api.md` from the public names' docstrings: `python docs/api_reference.py`."""

import inspect
from importlib import import_module
from pathlib import Path

PACKAGES = ("experiments", "experiments.plots", "learners", "simulation")
HEAD = """# The Python API

This page is generated from the docstrings by `python docs/api_reference.py`. It lists all that is
public, and that later releases will keep. [From Python](../guide/python.md) is the introduction.
"""


def call(name, thing):
    """How it is called, without the types, which read differently in each version of Python."""
    signature = inspect.signature(thing)
    parameters = [
        each.replace(annotation=inspect.Parameter.empty)
        for each in signature.parameters.values()
        if each.name not in ("self", "cls")
    ]
    return f"{name}{inspect.Signature(parameters)}"


def members(cls):
    """A line for each documented method or property that the class itself defines."""
    for name, member in vars(cls).items():
        function = next(
            (
                getattr(member, part)
                for part in ("__func__", "fget", "func")
                if hasattr(member, part)
            ),
            member,
        )
        if not name.startswith("_") and inspect.isfunction(function) and function.__doc__:
            is_called = function is member or isinstance(member, classmethod | staticmethod)
            summary = " ".join(inspect.getdoc(function).partition("\n\n")[0].split())
            yield f"- `{call(name, function) if is_called else name}`: {summary}"


def entry(name, thing):
    if not thing.__doc__:
        raise SystemExit(f"{name} is public, and has no docstring")
    lines = [f"### `{name}`", ""]
    if inspect.isfunction(thing) or name.endswith("Model"):
        lines += [f"    {call(name, thing)}", ""]
    lines += [inspect.cleandoc(thing.__doc__), ""]
    if inspect.isclass(thing) and (listed := list(members(thing))):
        lines += [*listed, ""]
    return "\n".join(lines)


def reference():
    parts = [HEAD]
    for package in PACKAGES:
        module = import_module(f"huechain.{package}")
        parts.append(f"## `huechain.{package}`\n")
        parts += [entry(name, getattr(module, name)) for name in sorted(module.__all__)]
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).parent.joinpath("reference/api.md").write_text(
        reference(), encoding="utf-8", newline="\n"
    )
