"""The report around its explorer: the summary, the methods, the figures and the warnings."""

import json
import math
import re
from base64 import b64decode
from pathlib import Path

import pytest
from browsers import PHONE
from running import run as run_in
from selenium.webdriver import Keys

from huechain.experiments import (
    InputError,
    InputWarning,
    load_results,
    methods_paragraph,
    simulate,
    summarise,
)
from huechain.experiments.analysis.catalogue import definition
from huechain.experiments.analysis.wording import heading
from huechain.experiments.pages import report
from huechain.experiments.pages.explorer import explorer_data
from huechain.experiments.plots import plot_results, write_report
from huechain.experiments.plots.experiment import StoredExperiment

SMALL = {"replicates": 2, "generations": 8, "space": {"hues": 12}, "population": {"size": 2}}


def widest(view):
    """The share of colours that the <b>widest</b> term names."""
    return view.shares.mean(axis=1).max()


def means_shown(page, table):
    """The cells of each row, by the title of its block and its measure."""
    cells = "(body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent))"
    return {
        (title.partition("From generation")[0], measure): rest[:3]
        for (title,), *rows in page.each(f"{table} tbody", cells)
        for measure, *rest in rows
    }


def cells_of(row):
    mean = f"{row.mean:.3f}" + (" drifts" if row.settled is False else "")
    return [mean, "" if math.isnan(row.low) else f"{row.low:.3f} to {row.high:.3f}", str(row.runs)]


def test_the_summary_has_the_agreement_between_groups_and_each_groups_means(
    contact, report_of, browse
):
    with browse(report_of(contact), width=PHONE) as page:
        whole, groups = means_shown(page, "#means"), means_shown(page, "#group-means")
    assert whole["Contact: 0. ", heading("agreement_between")][0] == "0.000"
    assert float(whole["Contact: 0. ", heading("agreement")][0]) > 0.2
    assert whole == {
        (f"Contact: {row.population_contact:g}. ", heading(row.measure)): cells_of(row)
        for row in summarise(contact).itertuples()
    }
    assert groups == {
        (f"Contact: {row.population_contact:g}; Group: {row.group}. ", heading(row.measure)): (
            cells_of(row)
        )
        for row in summarise(contact, by="group").itertuples()
    }


def test_the_methods_are_true_of_each_condition_and_group(mixed, twins, report_of, browse):
    first = mixed.generations.query("generation == 0").set_index("condition")["n_terms"]
    with browse(report_of(mixed)) as page:
        text = page.text("#methods p")
    assert text == methods_paragraph(mixed).partition("\n")[0]
    assert f"In the condition “short”, the founders spoke {first['short']} words" in text
    assert f"“sparse” and “kirby”, the founders spoke {first['long']} words" in text
    with browse(report_of(twins)) as page:
        hills = page.text("#methods p").partition("in the group hills")[2]
    assert hills.startswith(
        ", each new agent was a Bayesian learner (Dowman), with reliability = 0.6."
    )


def test_extending_a_folder_says_that_its_report_is_out_of_date(tmp_path, browse):
    config = SMALL | {"record": {"tables": ["naming"]}}
    path = write_report(run_in(config, tmp_path, out="folder"))
    with pytest.warns(InputWarning, match=r"report\.html is out of date"):
        results = run_in(config, tmp_path, "replicates=3", out="folder")
    assert write_report(results) == path
    with browse(path) as page:
        assert page.text("#methods p").startswith("We made 3 runs")
        assert len(page.texts("#run option")) == 3
        assert "the table generations was not kept" in page.text("#convergence")
        assert "few generations" not in page.text("body")


def test_every_measure_is_drawn_summarised_and_defined(browse, tmp_path):
    asked = ["success", "kept", "terms_per_agent", "neighbour_agreement"]
    results = simulate(
        SMALL | {"record": {"measures": [*asked, widest], "tables": ["generations"]}}
    )
    with browse(write_report(results, out=tmp_path / "mine.html"), width=PHONE) as page:
        assert means_shown(page, "#means") == {
            ("", heading(row.measure)): cells_of(row) for row in summarise(results).itertuples()
        }
        glossary = dict(zip(page.texts("#measures dt"), page.texts("#measures dd"), strict=True))
        assert glossary["Widest"] == widest.__doc__
        for name in [*asked, "n_terms", "change"]:
            assert glossary[heading(name)] == definition(name) != ""
        for name in [*asked, "widest"]:
            assert f"“{heading(name)}”" in page.text("figcaption")

        image = page.find("figure img")
        assert image.size["width"] < PHONE
        page.tab_to("figure button")
        page.press(Keys.ENTER)
        assert image.size["width"] > 2 * PHONE
        page.tap(page.find("figure .scroll"))
        assert image.size["width"] < PHONE


@pytest.mark.filterwarnings("ignore:with the scheme closed")
def test_steady_runs_that_differ_have_settled_and_show_no_undefined_number(report_of, browse):
    results = simulate(
        SMALL | {"start": {"system": "random"}, "population": {"scheme": "closed"}, "replicates": 4}
    )
    with browse(report_of(results)) as page:
        assert page.text("#convergence").startswith("The chains have settled")
        assert page.texts("#means mark") == []
        assert not {"inf", "nan"} & set(page.text("body").lower().replace(",", " ").split())


def test_a_mean_that_drifts_is_marked_in_the_population_and_in_a_group(report_of, browse):
    groups = [{"name": "hills", "size": 3}, {"name": "coast", "size": 3}]
    results = simulate(
        {
            "replicates": 8,
            "generations": 12,
            "space": {"hues": 30},
            "population": {"groups": groups},
        }
        | {"schedule": [{"generation": 10, "transmission": {"bottleneck": 2}}]}
    )
    with browse(report_of(results)) as page:
        assert "Warning: chains are still moving" in page.text("#convergence")
        assert "n_terms" in page.text("#group-convergence")
        for table, by in (("#means", None), ("#group-means", "group")):
            drifting = (~summarise(results, by=by)["settled"]).sum()
            assert len(page.texts(f"{table} mark")) == drifting > 0


@pytest.mark.slow
def test_awkward_text_stays_text(awkward, awkward_terms, browse, tmp_path):
    with browse(write_report(awkward, out=tmp_path), width=PHONE) as page:
        assert sorted(page.texts("#terms bdi")) == sorted(awkward_terms)
        names = awkward.runs["condition"].unique().tolist()
        assert page.texts("#condition option") == names
        for name in names:
            assert name in page.texts("#summary")[0]
            assert name in page.texts("#settings")[0]


def test_a_large_sweep_is_sampled_and_says_so(swept):
    def size(explorer):
        return len(json.dumps(explorer.conditions, separators=(",", ":")))

    whole = explorer_data(StoredExperiment(swept), 10**7)
    assert "every stored run (10)" in whole.note
    part = explorer_data(StoredExperiment(swept), size(whole) * 2 // 3)
    counts = [len(condition["runs"]) for condition in part.conditions]
    assert size(part) <= size(whole) * 2 // 3
    assert 0 <= counts[0] - counts[1] <= 1
    assert f"a sample of {sum(counts)} of the 10 runs" in part.note


def test_figures_without_room_are_named(monkeypatch, tmp_path):
    results = simulate(SMALL | {"record": {"tables": []}})
    monkeypatch.setattr(report, "_FIGURE_BYTES", 0)
    page = write_report(results, out=tmp_path).read_text("utf-8")
    assert "<figure>" not in page
    assert "Left out to keep this file small: membership." in page


def test_drawn_figures_are_reused_until_the_results_change(tmp_path):
    def images(results):
        page = write_report(results).read_text("utf-8")
        return [b64decode(each) for each in re.findall(r'<img src="[^"]*base64,([^"]*)"', page)]

    config = SMALL | {"record": {"tables": ["generations"]}}
    results = run_in(config, tmp_path, out="folder")
    drawn = {path.read_bytes() for path in plot_results(results, formats=["png"])}
    assert set(images(results)) == drawn != set()
    with pytest.warns(InputWarning, match="out of date"):
        results = run_in(config, tmp_path, "replicates=3", out="folder")
    redrawn = images(results)
    assert len(redrawn) == len(drawn)
    assert not drawn & set(redrawn)


@pytest.mark.parametrize(("generation", "is_mixed"), [(4, False), (5, True)])
def test_means_that_span_a_scheduled_change_say_so(generation, is_mixed, report_of):
    schedule = [{"generation": generation, "transmission": {"bottleneck": 5}}]
    page = report_of(simulate(SMALL | {"schedule": schedule})).read_text("utf-8")
    assert ("a mean can mix phases" in page) == is_mixed


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["format-1", "format-2-games"])
def test_a_folder_of_an_earlier_release_gets_its_report(folder, browse, tmp_path):
    results = load_results(Path(__file__).parents[2] / "data" / folder)
    with browse(write_report(results, out=tmp_path)) as page:
        assert len(page.texts("#picture .cell")) == results.space(results.runs["run"][0]).size
        assert "measures" in page.texts("figcaption code")
        has_replay = "membership" in page.texts("figcaption code")
        assert has_replay or "replay" in "".join(page.texts("#skipped"))


def test_results_in_memory_need_a_place_for_the_page(mixed, tmp_path):
    with pytest.raises(InputError, match=r'out="report\.html"'):
        write_report(mixed)
    with pytest.raises(InputError, match=r"End it in \.html"):
        write_report(mixed, out=tmp_path / "absent")
