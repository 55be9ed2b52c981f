"""How the commands print: tables to standard output, and everything else to standard error."""

import logging
import sys
import warnings
from typing import TYPE_CHECKING, Any

from huechain.experiments.errors import InputWarning

if TYPE_CHECKING:
    import pandas as pd


def tell(message: object) -> None:
    """Print a message apart from the output, so that a pipe gets only the table."""
    print(message, file=sys.stderr)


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

    shown = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False)
    for name in table:
        numeric = table[name].dtype.kind in "if"
        heading = Text(name.replace("_", "_\n", 1) if len(name) > 16 else name)
        shown.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in table.astype(object).where(table.notna(), "").itertuples(index=False):
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console().print(shown)


def _as_typed(table: "pd.DataFrame") -> "pd.DataFrame":
    """Write truth values as TOML does, and a swept 0.30000000000000004 as 0.3."""
    from huechain.experiments.analysis.wording import round_for_display
    from huechain.experiments.config.schema import RunSettings

    table = table.copy()
    for name in table.select_dtypes(["bool", "boolean"]):
        table[name] = table[name].astype(object).map({True: "true", False: "false"})
    for name in table.select_dtypes("float"):
        if name == "baseline" or name.partition("_")[0] in RunSettings.model_fields:
            table[name] = table[name].map(round_for_display)
    return table


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
