"""The files that figures are saved in, and the commands that write them."""

import io
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

from huechain.experiments import InputError, InputWarning, learn, run_experiment, simulate
from huechain.experiments.analysis.summaries import summarise
from huechain.experiments.cli import app
from huechain.experiments.plots import plot_results, write_report
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.folder import figure_images
from huechain.experiments.plots.panels import Drawn

TINY = {"replicates": 1, "generations": 1, "space": {"hues": 12}, "record": {"tables": ["naming"]}}
QUIETLY = {"workers": 1, "figures": False, "progress": False}
PLUGIN = """
from pathlib import Path
from huechain.learners.rivals.word_learning import Hebb
Path({marker!r}).touch()
class Mine(Hebb):
    pass
"""


def texts_in(svg):
    return {"".join(text.itertext()) for text in ElementTree.parse(svg).iterfind(".//{*}text")}


def command(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "huechain.experiments", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_the_same_results_give_the_same_bytes_with_any_workers(run):
    results = run(record={"measures": ["kept"]}, sweep={"transmission.bottleneck": [8, 30]})
    with mpl.rc_context({"font.size": 20, "pdf.fonttype": 3}):
        before = dict(mpl.rcParams)
        paths = plot_results(results, formats=["png", "svg", "pdf"])
        assert dict(mpl.rcParams) == before
    first = {path: path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    formats = ["--format", "pdf", "--format", "svg", "--format", "png", "--workers", "2"]
    assert command("plot", results.path, *formats, SOURCE_DATE_EPOCH="1").returncode == 0
    assert [path.name for path in paths if path.read_bytes() != first[path]] == []
    for pdf in (content for path, content in first.items() if path.suffix == ".pdf"):
        assert b"/CIDFontType2" in pdf
        assert b"/Type3" not in pdf


def test_results_in_memory_give_the_figures_of_their_folder(tmp_path):
    in_memory = simulate(TINY)
    with pytest.raises(InputError, match='out="figures"'):
        plot_results(in_memory)
    ours = plot_results(in_memory, out=tmp_path / "new/figures", formats=["svg"])
    stored = plot_results(run_experiment(TINY, tmp_path / "stored", **QUIETLY), formats=["svg"])
    assert [path.name for path in ours] == ["lineages.svg", "membership.svg"]
    assert [path.read_bytes() for path in ours] == [path.read_bytes() for path in stored]


@pytest.mark.slow
def test_awkward_text_appears_as_typed(awkward, awkward_terms, copied):
    svgs = {path.stem: texts_in(path) for path in plot_results(copied(awkward), formats=["svg"])}
    assert set(awkward_terms) <= svgs["lineages"]
    assert set(awkward_terms[:4]) <= svgs["measures"] & svgs["final_measures"]


def test_learn_draws_its_curves(awkward_terms, tmp_path):
    examples = pd.DataFrame({"term": [*awkward_terms, r"a\$b$"], "hue": range(0, 70, 10)})
    learn(examples, plot=tmp_path / "curves.v1.SVG")
    assert set(examples["term"]) <= texts_in(tmp_path / "curves.v1.SVG")
    for path, message in (("curves.doc", "End it in"), ("absent/curves.svg", "cannot be written")):
        with pytest.raises(InputError, match=message):
            learn(examples, plot=tmp_path / path)


def test_only_a_letter_that_no_font_has_gets_a_warning(tmp_path):
    # Unicode will never assign the first. The second is in Matplotlib's STIX, but not in DejaVu.
    examples = pd.DataFrame({"term": ["\ufdd0", "\u2a33"], "hue": [10, 60]})
    with pytest.warns(InputWarning) as caught:
        learn(examples, plot=tmp_path / "curves.pdf")
    assert [str(each.message)[:24] for each in caught] == ["no installed font has \ufdd0,"]


def test_stale_figures_go_and_the_users_files_stay(tmp_path):
    results = run_experiment(TINY, tmp_path, **QUIETLY)
    plot_results(results, formats=["svg"])
    plot_results(results, formats=["pdf"])
    figures = tmp_path / "figures"
    assert (figures / "lineages.svg").exists()
    (figures / "membership.svg").write_text("edited")
    (figures / "mine.pdf").write_text("mine")
    plot_results(run_experiment(TINY | {"replicates": 2}, tmp_path, **QUIETLY), formats=["png"])
    kept = {"membership.svg", "mine.pdf", "lineages.png", "membership.png", "captions.txt"}
    assert {path.name for path in figures.glob("[!.]*")} == kept
    plot_results(tmp_path, formats=["pdf"], width="one")
    assert not list(figures.glob("*.png"))


def test_a_stored_plugin_runs_only_when_asked(tmp_path):
    marker, out = tmp_path / "ran", tmp_path / "out"
    (tmp_path / "mine.py").write_text(PLUGIN.format(marker=str(marker)))
    settings = 'replicates = 1\ngenerations = 1\nlearner.kind = "mine:Mine"\nrecord.tables = []'
    (tmp_path / "mine.toml").write_text(settings)
    results = run_experiment(tmp_path / "mine.toml", out, **QUIETLY)
    marker.unlink()
    assert "--run-plugins" in command("report", out).stderr
    assert "the plug-in learner mine:Mine" in (out / "report.html").read_text("utf-8")
    assert not marker.exists()
    assert plot_results(results) == []
    assert [path.name for path in plot_results(results, formats=["png"], run_plugins=True)] == [
        "membership.png"
    ]


def test_an_unfinished_folder_says_so(tmp_path, monkeypatch):
    from huechain.experiments.store.writer import Writer

    def add_one_and_stop(writer, runs, add=Writer.add):
        add(writer, dict(list(runs.items())[:1]))
        raise KeyboardInterrupt

    config = {
        "replicates": 2,
        "generations": 1,
        "sweep": {"noise.colour": [0, 0.1], "noise.word": [0, 0.1]},
    }
    monkeypatch.setattr(Writer, "add", add_one_and_stop)
    with pytest.raises(KeyboardInterrupt):
        run_experiment(config, tmp_path, **QUIETLY)
    with pytest.warns(InputWarning, match="only 1 of its 8 runs"):
        page = write_report(tmp_path).read_text("utf-8")
    assert "This experiment is unfinished" in page
    assert page.count("Only 1 of the 8 runs had finished") == page.count("<figure>") > 3


@pytest.mark.parametrize("write", [plot_results, write_report, summarise])
def test_a_damaged_or_newer_folder_is_refused(swept, copied, write):
    folder = copied(swept).path
    (folder / "generations.parquet").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"damaged: generations\.parquet"):
        write(folder)
    (folder / "provenance.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="newer format"):
        write(folder)


@pytest.mark.parametrize("options", [{"formats": ["jpg"]}, {"formats": "pdf"}, {"width": "three"}])
def test_bad_options_are_refused_before_anything_is_written(swept, options):
    with pytest.raises(InputError):
        plot_results(swept, **options)
    assert not (swept.path / "figures").exists()


def test_the_commands_for_tables(swept, tmp_path):
    def output(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    printed = pd.read_csv(io.StringIO(output("summary", swept.path, "--burn-in", 2)))
    pd.testing.assert_frame_equal(printed, summarise(swept, burn_in=2), check_dtype=False)
    assert output("summary", swept.path, "--format", "latex").startswith(r"\begin{tabular}")
    output("export", swept.path, "--out", tmp_path)
    assert sorted(path.stem for path in tmp_path.iterdir()) == swept.tables


def suffixes(results, wcs=None, run_plugins=False, most_bytes=10**7):
    """Those of a page's figures: `png` where the folder's own are reused."""
    images = figure_images(StoredExperiment(results, wcs), run_plugins, most_bytes)
    return {image.suffix for image in images}


@pytest.fixture
def one_figure(monkeypatch):
    """A quick gallery, which also leaves something out."""

    def figures(experiment, width, run_plugins):
        experiment.skip("One is left out.")
        figure = Figure(figsize=(1, 1))
        figure.text(0, 0, experiment.results.label[-1])
        yield Drawn("only", figure, "Its caption.")

    monkeypatch.setattr("huechain.experiments.plots.gallery._figures", figures)


def test_a_page_reuses_figures_only_while_they_are_current(tmp_path, one_figure):
    results = run_experiment(TINY, tmp_path / "a", **QUIETLY)
    assert suffixes(results) == {"svg"}
    (png,) = plot_results(results, formats=["png"])
    experiment = StoredExperiment(results)
    assert figure_images(experiment, False, 10**7) == [
        ("only", "Its caption.", "png", png.read_bytes())
    ]
    assert suffixes(results, most_bytes=10) == {"svg"}
    for spoil in (
        lambda: png.write_bytes(b"edited"),
        png.unlink,
        lambda: plot_results(results, formats=["png"], width="one"),
        lambda: (png.parent / ".written.json").write_text("{"),
    ):
        plot_results(results, formats=["png"])
        assert suffixes(results) == {"png"}
        spoil()
        assert suffixes(results) == {"svg"}
    plot_results(results, formats=["png"])
    assert suffixes(run_experiment(TINY | {"replicates": 2}, results.path, **QUIETLY)) == {"svg"}


def test_reused_figures_say_what_was_left_out(tmp_path, one_figure):
    results = run_experiment(TINY, tmp_path / "a", **QUIETLY)
    plot_results(results, formats=["png"])
    experiment = StoredExperiment(results)
    assert figure_images(experiment, False, 10**7)[0].suffix == "png"
    assert experiment.skipped == ["One is left out."]


def test_other_code_or_another_survey_makes_figures_stale(
    laboratory, made_up_survey, copied, one_figure, tmp_path, monkeypatch
):
    results = copied(laboratory)
    plot_results(results, formats=["png"], wcs=tmp_path)
    assert suffixes(results, tmp_path) == {"png"}
    assert suffixes(results, made_up_survey) == {"svg"}
    monkeypatch.setattr("huechain.experiments.plots.folder.__file__", tmp_path / "a/b.py")
    assert suffixes(results, tmp_path) == {"svg"}


def test_a_picture_with_a_missing_letter_is_not_reused(tmp_path, one_figure):
    results = run_experiment(TINY, tmp_path / "a", **QUIETLY)
    results.label = "\ufdd0"
    with pytest.warns(InputWarning, match="no installed font"):
        plot_results(results, formats=["png"])
    assert suffixes(results) == {"svg"}
