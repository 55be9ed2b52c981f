"""The browsers, and reports to open in them."""

from pathlib import Path

import pytest
from browsers import browse, browser  # noqa: F401 (fixtures)

from huechain.experiments import simulate
from huechain.experiments.pages import report
from huechain.experiments.plots import write_report

FAULTS = Path(__file__).parents[2] / "data/faults/report"


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    """Write a report without its figures, which take most of the time."""

    def report_of(results, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(report, "figure_images", lambda *_: ())
            return write_report(results, out=tmp_path_factory.mktemp("report"), **options)

    return report_of


@pytest.fixture(scope="session")
def mixed():
    """Conditions that differ in their length, their space and the generations that they record."""
    return simulate(FAULTS / "mixed.toml", overrides=["replicates=1"])


@pytest.fixture(scope="session")
def twins():
    """Two groups that start with the same words."""
    return simulate(FAULTS / "twins.toml", overrides=["replicates=1"])


@pytest.fixture(scope="session")
def contact():
    return simulate(
        "contact",
        overrides=["replicates=2", "generations=4", "sweep.population.contact=[0.0, 0.3]"],
    )


@pytest.fixture(scope="session")
def full_colour(made_up_survey):
    return simulate("full-colour", overrides=["replicates=2", "generations=2"], wcs=made_up_survey)
