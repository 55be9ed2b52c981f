"""Which figures a results folder gets."""

from collections.abc import Iterator

from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.map_figures import (
    inheritance_figures,
    map_figures,
    membership_figures,
)
from huechain.experiments.plots.measure_figures import (
    drawn_figures,
    lifetime_figures,
    measure_figures,
)
from huechain.experiments.plots.panels import Drawn
from huechain.experiments.plots.style import Width
from huechain.experiments.plots.survey_figures import survey_figures
from huechain.experiments.plots.typology_figures import typology_figures
from huechain.experiments.readers.published import source_of


def gallery(experiment: StoredExperiment, width: Width, run_plugins: bool) -> Iterator[Drawn]:
    """The figures, one at a time. Call it within `paper_style`."""
    results, note = experiment.results, ""
    if not results.finished:
        note = f" Only {len(results.runs):,} of the {results.planned_runs:,} runs had finished."
    if results.imported:
        note += " Each run is a chain of people."
        if results.generations.groupby("run")["generation"].max().nunique() > 1:
            note += " The chains differ in length, so late generations hold only the longer ones."
    if source := source_of(results.imported):
        note += f" The data are those of {source.authors}."
        note += " A chain was stopped when it repeated itself, and then ends with no change."
    for drawn in _figures(experiment, width, run_plugins):
        yield drawn._replace(caption=drawn.caption + note)


def _figures(experiment: StoredExperiment, width: Width, run_plugins: bool) -> Iterator[Drawn]:
    yield from inheritance_figures(experiment, width)
    yield from measure_figures(experiment, width)
    yield from drawn_figures(experiment, width)
    yield from map_figures(experiment, width)
    yield from typology_figures(experiment, width)
    yield from lifetime_figures(experiment, width)
    yield from membership_figures(experiment, width, run_plugins)
    yield from survey_figures(experiment, width)
