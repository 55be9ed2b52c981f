"""What the package raises and warns of, and how its messages are put together."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the file, the key or row, and the remedy."""


class RunError(RuntimeError):
    """Some runs did not finish. The others are stored, and the same call takes up the rest."""

    results: Any = None
    """From `simulate`, which stores nothing: the runs that did finish."""


class InputWarning(UserWarning):
    """Input that was usable, but not whole or not as its author may have meant."""


def warn(message: str) -> None:
    """Tell the user of an `InputWarning`, which points to their own line that led to it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("huechain."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)


@contextmanager
def errors_about(label: str) -> Iterator[None]:
    """Put `label` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{label}: {error}" if label else str(error)) from error.__cause__


def listing(items: Iterable[object], most: int = 8) -> str:
    """Write `3, 4 and 9` for a message, cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    """Write `1 run` or `1,200 runs`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def named(noun: str, items: Sequence[object]) -> str:
    """Write `line 3` or `lines 3 and 4`."""
    return f"{noun} {items[0]}" if len(items) == 1 else f"{noun}s {listing(items)}"


def alternatives(names: Sequence[str]) -> str:
    """Write `run, chain or count`."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"


def quoted(headings: Iterable[str]) -> str:
    """List headings in full, each in backquotes."""
    return listing((f"`{heading}`" for heading in headings), most=40)


def how_to_name(column: str, heading: str = "HEADING") -> str:
    """The three ways to say which heading a column has. An empty heading means that it has none."""
    typed = f'"{column}={heading}"' if " " in heading else f"{column}={heading}"
    return (
        f'--column {typed} (in a config, {column} = "{heading}" under [columns]; '
        f'in Python, columns={{"{column}": "{heading}"}})'
    )
