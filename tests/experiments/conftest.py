"""Tiny experiments, and ways to read what a figure shows."""

import itertools
import shutil
import warnings
from pathlib import Path
from unittest.mock import patch

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from huechain.experiments import load_results, run_experiment
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.gallery import gallery
from huechain.experiments.plots.style import paper_style, settle

AWKWARD_FILE = Path(__file__).parents[1] / "data/inputs/awkward-terms.csv"


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Run a config, given as keywords, in a new folder."""

    def run(wcs=None, **config):
        config = {"replicates": 2, "generations": 3, "population": {"size": 3}} | config
        out = tmp_path_factory.mktemp("results")
        return run_experiment(config, out, workers=1, figures=False, progress=False, wcs=wcs)

    return run


@pytest.fixture(scope="session")
def swept(run):
    return run(replicates=5, generations=8, sweep={"transmission.bottleneck": [8, 30]})


@pytest.fixture(scope="session")
def awkward_terms():
    return [line.rpartition(",")[0] for line in AWKWARD_FILE.read_text("utf-8").splitlines()[1:]]


@pytest.fixture(scope="session")
def awkward(run, awkward_terms, tmp_path_factory):
    """The awkward terms are its start system, and the names of its conditions too."""
    start = tmp_path_factory.mktemp("inputs") / "start.csv"
    rows = [f"{hue},{awkward_terms[hue // 5]}" for hue in range(30)]
    start.write_text("\n".join(["colour,term", *rows]), "utf-8")
    names = [*awkward_terms[:4], "</script><script>console.error(1)</script>"]
    conditions = [{"name": name, "noise": {"colour": n / 10}} for n, name in enumerate(names)]
    return run(space={"hues": 30}, start={"system": str(start)}, conditions=conditions)


@pytest.fixture(scope="session")
def laboratory(run, made_up_survey):
    return run(
        wcs=made_up_survey,
        space={"kind": "chips"},
        population={"size": 1},
        transmission={"fixed_terms": True, "examples_per_term": 4},
        sweep={"start.n_terms": [3, 4, 9]},
    )


@pytest.fixture
def copied(tmp_path):
    """A copy of some results, for a test that writes to them."""
    return lambda results: load_results(shutil.copytree(results.path, tmp_path / "copy"))


@pytest.fixture(scope="session")
def figures():
    """Each figure of a folder by its name, laid out as it would be saved."""

    def figures(results, width="two", wcs=None):
        with paper_style():
            found = {
                each.name: each for each in gallery(StoredExperiment(results, wcs), width, False)
            }
        for each in found.values():
            settle(each.figure)
        return found

    return figures


@pytest.fixture(scope="session")
def drawn_texts():
    """Each text that is really drawn, with its box in pixels."""

    def drawn_texts(figure):
        found, draw = {}, Text.draw

        def record(text, renderer):
            draw(text, renderer)
            if text.get_visible() and text.get_text():
                found[text] = text.get_window_extent(renderer)

        with patch.object(Text, "draw", record), paper_style(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            FigureCanvasAgg(figure).draw()
        return [(text.get_text(), box) for text, box in found.items()]

    return drawn_texts


@pytest.fixture(scope="session")
def clashes(drawn_texts):
    """The texts of a figure that overlap or are cut off."""

    def clashes(figure):
        # A text's box has a margin of about a pixel around its letters.
        texts = [(text, box.padded(-1)) for text, box in drawn_texts(figure)]
        inside = figure.bbox.contains
        cut = [text for text, box in texts if not (inside(*box.min) and inside(*box.max))]
        pairs = itertools.combinations(texts, 2)
        return cut + [(a, b) for (a, box), (b, other) in pairs if box.overlaps(other)]

    return clashes
