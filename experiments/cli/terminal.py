"""How the commands print: tables to standard output, and everything else to standard error."""

import logging
import shutil
import sys
import textwrap
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from huechain.experiments.errors import InputWarning

if TYPE_CHECKING:
    import pandas as pd

_GAP, _LONGEST_HEADING, _LONGEST_SETTING = 2, 12, 16


def tell(message: object) -> None:
    """Print a message apart from the output, so that a pipe gets only the table."""
    print(message, file=sys.stderr)


def fitted_to(stream: TextIO, text: str, indent: int = 4) -> str:
    """On a terminal, break each long line between words, and go on indented."""
    if not stream.isatty():
        return text
    width = shutil.get_terminal_size().columns
    lines = textwrap.TextWrapper(
        width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(lines.fill, text.split("\n")))


def route_messages() -> None:
    """Show the package's log and its warnings as plain lines, with no source location."""
    log = logging.getLogger("huechain")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)
    warnings.simplefilter("default", InputWarning)
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")


def write_out(text: str) -> None:
    """Output is UTF-8 whatever the locale, since that is how it would be read back."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def print_table(table: "pd.DataFrame") -> None:
    """For the eye on a terminal, and as CSV at full precision into a pipe."""
    table = _as_typed(table)
    if not sys.stdout.isatty():
        from huechain.experiments.store.export import as_csv

        write_out(as_csv(table))
        return

    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    cells, headings = _cells(table), _headings(list(table))
    for number, names in enumerate(_blocks(cells, headings, console.width)):
        shown = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
        for name in names:
            if table[name].dtype.kind in "iuf":
                shown.add_column(Text(headings[name]), justify="right", no_wrap=True)
            else:
                shown.add_column(Text(headings[name]), overflow="fold")
        for row in cells[names].itertuples(index=False):
            shown.add_row(*map(Text, row))
        if number:
            console.print()
        console.print(shown)


def _blocks(cells: "pd.DataFrame", headings: dict[str, str], width: int) -> list[list[str]]:
    """Deal the columns into tables that fit the width, so that no number is broken over lines.

    Every table begins with the leading columns that tell the rows apart, as far as there is room.
    """
    from rich.cells import cell_len

    def widest(texts: Iterable[str]) -> int:
        return max(map(cell_len, texts), default=0)

    # Text that is longer than a third of the line wraps.
    needs = {
        name: max(widest(headings[name].split("\n")), min(widest(cells[name]), width // 3))
        for name in cells
    }

    def fit(names: list[str], room: float) -> bool:
        return sum(needs[name] + _GAP for name in names) - _GAP <= room

    labels: list[str] = []
    for name in needs:
        are_alike = cells.duplicated(labels).any() if labels else len(cells) > 1
        if not are_alike or not fit([*labels, name], 0.65 * width):
            break
        labels.append(name)
    # The ends of an interval stay beside their estimate.
    units: list[list[str]] = []
    for name in list(needs)[len(labels) :]:
        is_end = name.rpartition("_")[2] in ("low", "high", "lower", "upper")
        if is_end and units and fit([*labels, *units[-1], name], width):
            units[-1].append(name)
        else:
            units.append([name])
    blocks = [labels]
    for unit in units:
        if blocks[-1] != labels and not fit(blocks[-1] + unit, width):
            blocks.append(labels)
        blocks[-1] = blocks[-1] + unit
    return blocks


def _headings(names: list[str]) -> dict[str, str]:
    """A long name takes two lines. That of a setting drops its section, unless another needs it."""
    keys = [name.partition("_")[2] if _is_setting(name) else name for name in names]
    headings = {}
    for name, key in zip(names, keys, strict=True):
        short = key if len(name) > _LONGEST_SETTING and keys.count(key) == 1 else name
        headings[name] = short.replace("_", "_\n", 1) if len(short) > _LONGEST_HEADING else short
    return headings


def _cells(table: "pd.DataFrame") -> "pd.DataFrame":
    """Every value as text. Settings stay as typed, and other floats line up at three decimals."""
    from huechain.experiments.analysis.wording import rounded, value_text

    def text(value: Any, name: str) -> str:
        is_measured = isinstance(value, float) and not _is_setting(name)
        return rounded(value) if is_measured else value_text(value)

    values = table.astype(object).where(table.notna(), "")
    return values.assign(**{name: [text(cell, name) for cell in values[name]] for name in values})


def _as_typed(table: "pd.DataFrame") -> "pd.DataFrame":
    """Write truth values as TOML does, and a swept 0.30000000000000004 as 0.3."""
    from huechain.experiments.analysis.wording import round_for_display

    table = table.copy()
    for name in table.select_dtypes(["bool", "boolean"]):
        table[name] = table[name].astype(object).map({True: "true", False: "false"})
    for name in table.select_dtypes("float"):
        if _is_setting(name):
            table[name] = table[name].map(round_for_display)
    return table


def _is_setting(column: str) -> bool:
    from huechain.experiments.config.schema import RunSettings

    return column == "baseline" or column.partition("_")[0] in RunSettings.model_fields
