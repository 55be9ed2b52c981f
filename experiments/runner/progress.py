"""A progress bar with the time left, on standard error."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar(name: str, done: int, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Give a function that counts finished runs. A log file gets an occasional line instead."""
    if done:
        logging.getLogger("huechain").info("%d of %d runs are already stored.", done, total)
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
    columns += [TextColumn("runs"), TimeRemainingColumn(), TextColumn("left")]
    with Progress(
        *columns, console=console, disable=not (shown and live), refresh_per_second=4
    ) as bar:
        task = bar.add_task(name, total=total, completed=done)
        last_line = time.monotonic()

        def advance(runs: int) -> None:
            nonlocal last_line
            bar.advance(task, runs)
            if shown and not live and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                console.print(bar.get_renderable())

        yield advance
