"""The arguments and options that several commands have."""

import json
from pathlib import Path
from typing import Annotated

import typer

from huechain.experiments.errors import InputError

Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Set a key, as in noise.colour=0.2. Repeatable."
    ),
]
Workers = Annotated[int | None, typer.Option(help="Processes to use. Default: the usable cores.")]
FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]
Survey = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="A local copy of the World Color Survey; or set HUECHAIN_WCS."
    ),
]
Figures = Annotated[bool, typer.Option(help="Draw the figures at the end.")]
RunPlugins = Annotated[
    bool,
    typer.Option("--run-plugins", help="Also draw the figures that run a plug-in learner's code."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="NAME=HEADING", help="Your own heading, as in term=label. Repeatable."
    ),
]


def column_headings(typed: list[str] | None) -> dict[str, str]:
    """What `--column` was given, as the `columns` of a Python call."""
    headings: dict[str, str] = {}
    for text in typed or ():
        name, equals, heading = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise InputError(f"--column {text}: write it as NAME=HEADING, as in term=label.")
        if headings.setdefault(name, heading) != heading:
            raise InputError(f"--column {name} is given twice. Keep one.")
    return headings


def column_overrides(typed: list[str] | None) -> list[str]:
    """The same as values for `--set`, in quotes so that a heading such as 2019 stays text."""
    headings = column_headings(typed).items()
    return [f"columns.{name}={json.dumps(text, ensure_ascii=False)}" for name, text in headings]
