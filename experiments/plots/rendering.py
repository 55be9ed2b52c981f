"""Turning figures into the contents of files, on several processes if there are cores for it.

This process makes the figures. It hands them to helpers, and renders one itself only when they
have enough to do. A helper needs Matplotlib alone, so it starts quickly and stays small.
"""

import gc
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from huechain.experiments.pools import Pool, process_pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from huechain.experiments.plots.panels import Drawn

# Making a figure takes a third as long as rendering it, so more would have nothing to do.
_MOST_HELPERS = 3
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
    waiting: deque[Future[Rendered]] = deque()
    for name, figure, caption in figures:
        if pool and sum(not future.done() for future in waiting) < pool.capacity():
            waiting.append(pool.executor.submit(_render, name, figure, caption, formats))
        else:
            waiting.append(Future())
            waiting[-1].set_result(_render(name, figure, caption, formats))
        while waiting and waiting[0].done():
            yield waiting.popleft().result()
    for future in waiting:
        yield future.result()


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
    """Load all that saving needs, and keep it out of the garbage collector's searches."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    import fontTools.subset  # noqa: F401
    import matplotlib.backends.backend_pdf  # noqa: F401

    import huechain.experiments.plots.style  # noqa: F401

    gc.freeze()
