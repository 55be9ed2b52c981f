"""Turning figures into the contents of files, on several processes if there are cores for it.

This process makes the figures. It hands them to helpers, and renders one itself only when they
have enough to do. A helper needs Matplotlib alone, so it starts quickly and stays small.
"""

import gc
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from huechain.experiments.pools import Pool, process_pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from huechain.experiments.plots.panels import Drawn

# Making a figure takes a third as long as rendering it, so more would have nothing to do.
_MOST_HELPERS = 3
_MOST_WAITING = 3
"""Figures that are kept ready for the helpers, for while a slow one is being made."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Rendered(NamedTuple):
    """A figure's content by its file's suffix, and the letters in it that no font has."""

    name: str
    caption: str
    contents: dict[str, bytes]
    lacking: set[str]


@contextmanager
def helpers(workers: int) -> Iterator[Pool | None]:
    """The other processes of so many `workers`. They load Matplotlib while this one does."""
    count = min(workers - 1, _MOST_HELPERS)
    if not count:
        yield None
        return
    with process_pool(count) as pool:
        pool.executor.submit(_warm_up)
        yield pool


def rendered(
    figures: Iterable["Drawn"], formats: Sequence[str], pool: Pool | None
) -> Iterator[Rendered]:
    """Each figure's contents, in order. The bytes do not depend on who renders them."""
    if pool is None:
        yield from (_render(*drawn, formats) for drawn in figures)
        return
    # Figures queue for a thread, which hands them on. Until then this process can take one back.
    senders = ThreadPoolExecutor(pool.capacity())
    queue: list[Future[Rendered]] = []
    unsent: dict[int, Drawn] = {}

    def send(number: int) -> Rendered:
        return pool.executor.submit(_render, *unsent.pop(number), formats).result()

    def render_one_here() -> bool:
        for number in list(unsent):
            if queue[number].cancel():
                queue[number] = Future()
                queue[number].set_result(_render(*unsent.pop(number), formats))
                return True
        return False

    given = 0
    try:
        for number, drawn in enumerate(figures):
            unsent[number] = drawn
            queue.append(senders.submit(send, number))
            if len(unsent) > _MOST_WAITING:
                render_one_here()
            while given < len(queue) and queue[given].done():
                yield queue[given].result()
                given += 1
        while render_one_here():
            pass
        for future in queue[given:]:
            yield future.result()
    finally:
        senders.shutdown(wait=False, cancel_futures=True)


@contextmanager
def only_figures_collected() -> Iterator[None]:
    """Keep all that exists now out of the garbage collector's searches, which are then quick."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _render(name: str, figure: "Figure", caption: str, formats: Sequence[str]) -> Rendered:
    from huechain.experiments.plots.style import encoded, settle

    # A figure is a web of cycles, which would keep those before it, and their pixels, in memory.
    gc.collect()
    lacking = settle(figure)
    contents = {suffix: encoded(figure, suffix) for suffix in formats}
    return Rendered(name, caption, contents, lacking)


def _warm_up() -> None:
    """Load all that rendering needs, and keep it out of the garbage collector's searches."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "a")
    _render("", figure, "", ["pdf"])
    gc.freeze()
