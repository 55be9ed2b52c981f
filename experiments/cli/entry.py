"""Gathers the subcommands, and turns errors into messages and exit statuses."""

import atexit
import gc
import os
import sys
from collections.abc import Callable

import typer

from huechain.experiments.cli import figures, fitting, running, tables
from huechain.experiments.cli.terminal import route_messages, tell
from huechain.experiments.errors import InputError, RunError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_COMMANDS: dict[str, Callable[..., None]] = {
    "run": running.run,
    "list": running.list_,
    "show": running.show,
    "replicate": running.replicate,
    "learn": running.learn,
    "serve": figures.serve,
    "plot": figures.plot,
    "report": figures.report,
    "methods": figures.methods,
    "summary": tables.summary,
    "contrast": tables.contrast,
    "power": tables.power,
    "export": tables.export,
    "compare": tables.compare,
    "fetch-wcs": tables.fetch_wcs,
    "fit": fitting.fit,
    "rank": fitting.rank,
    "sensitivity": fitting.sensitivity,
    "import": fitting.import_chains,
    "likelihood": fitting.likelihood,
}

app = typer.Typer(
    help="Iterated-learning experiments on colour terms.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name, command in _COMMANDS.items():
    # Given as `short_help`, the first line wraps in the list of commands, and is not cut off.
    app.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(command)


def main() -> None:
    # BLAS threads would only fight with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # With an allocator of its own, Arrow holds tens of megabytes that NumPy cannot use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports make half a million objects that never die, and Python would search them again and
    # again: as they load, and at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    route_messages()
    try:
        app()
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except (RunError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
