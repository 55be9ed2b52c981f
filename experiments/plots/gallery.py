"""Which figures a results folder gets, and their rendering on several processes."""

import signal
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future

from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.map_figures import (
    inheritance_figures,
    map_figures,
    membership_figures,
)
from huechain.experiments.plots.measure_figures import lifetime_figures, measure_figures
from huechain.experiments.plots.panels import Drawn
from huechain.experiments.plots.style import (
    Rendered,
    Width,
    render,
)
from huechain.experiments.plots.survey_figures import survey_figures
from huechain.experiments.plots.typology_figures import typology_figures

# Making a figure takes about as long as rendering it, so more helpers would have nothing to do.
_MOST_HELPERS = 3
_IDLE_SECONDS = 60
"""After this long a helper ends itself, which it must if its parent was killed."""


def gallery(experiment: StoredExperiment, width: Width, run_plugins: bool) -> Iterator[Drawn]:
    """The figures, one at a time. Call it within `paper_style`."""
    results, note = experiment.results, ""
    if not results.finished:
        note = f" Only {len(results.runs):,} of the {results.planned_runs:,} runs had finished."
    for drawn in _figures(experiment, width, run_plugins):
        yield drawn._replace(caption=drawn.caption + note)


def _figures(experiment: StoredExperiment, width: Width, run_plugins: bool) -> Iterator[Drawn]:
    yield from inheritance_figures(experiment, width)
    yield from measure_figures(experiment, width)
    yield from map_figures(experiment, width)
    yield from typology_figures(experiment, width)
    yield from lifetime_figures(experiment, width)
    yield from membership_figures(experiment, width, run_plugins)
    yield from survey_figures(experiment, width)


def rendered(
    figures: Iterable[Drawn], formats: Sequence[str], workers: int
) -> Iterator[tuple[str, str, Rendered]]:
    """Each figure with its contents, in order. The bytes do not depend on `workers`.

    This process makes the figures. It hands them to helpers, and renders one itself only when
    they have enough to do.
    """
    if workers == 1:
        for drawn in figures:
            yield drawn.name, drawn.caption, render(drawn.figure, formats)
        return
    import loky

    helpers = min(workers - 1, _MOST_HELPERS)
    pool = loky.ProcessPoolExecutor(helpers, timeout=_IDLE_SECONDS, initializer=_ignore_ctrl_c)
    waiting: deque[tuple[Drawn, Future[Rendered]]] = deque()
    try:
        # The helpers start with the first task, and so load Matplotlib while the tables are read.
        pool.submit(int)
        for drawn in figures:
            if sum(not future.done() for _, future in waiting) < 2 * helpers:
                future = pool.submit(render, drawn.figure, formats)
            else:
                future = Future()
                future.set_result(render(drawn.figure, formats))
            waiting.append((drawn, future))
            while waiting and waiting[0][1].done():
                first, finished = waiting.popleft()
                yield first.name, first.caption, finished.result()
        for drawn, future in waiting:
            yield drawn.name, drawn.caption, future.result()
        # Killing them just before Python exits can leave a warning of a leaked lock.
        pool.shutdown()
    finally:
        pool.shutdown(kill_workers=True)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
