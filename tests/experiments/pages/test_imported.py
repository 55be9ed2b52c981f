"""A lab's chains get the figures and the report of simulated ones, though they are ragged."""

import numpy as np
import pandas as pd
import pytest
from made_up_survey import CHIPS

from huechain.experiments import compare, import_chains
from huechain.experiments.pages.explorer import explorer_data
from huechain.experiments.plots.experiment import StoredExperiment

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
GENERATIONS = {"first": [1, 2, 4], "second": [1, 2, 3, 4, 5]}


def imported(folder, wcs, chips_of):
    """Chains that start at 1, and of which one ends early and has a gap."""
    rng = np.random.default_rng(0)
    rows = [
        (chain, generation, chip, rng.choice(["ka", "mo", "pi"]))
        for chain, generations in GENERATIONS.items()
        for generation in generations
        for chip in chips_of(generation)
    ]
    table = pd.DataFrame(rows, columns=["chain", "generation", "chip", "term"])
    return import_chains(table, folder, wcs=wcs)


def test_the_figures_keep_to_the_chips_and_generations_of_each_chain(
    made_up_survey, figures, clashes, tmp_path
):
    chips = range(1, CHIPS, 2)
    results = imported(tmp_path, made_up_survey, lambda _: chips)
    found = figures(results, wcs=made_up_survey)
    assert set(found) == {"measures", "scorecard", "mode_maps", "efficiency", "nearest_languages"}
    assert not any(clashes(each.figure) for each in found.values())
    titles = [ax.get_title() for ax in found["mode_maps"].figure.axes]
    assert titles == [f"Generation: {generation}" for generation in GENERATIONS["first"]]
    last = compare(results, wcs=made_up_survey)
    ends = found["efficiency"].figure.axes[0].lines[-1].get_xydata()
    np.testing.assert_allclose(
        sorted(ends.tolist()), sorted(last[["complexity", "accuracy"]].to_numpy().tolist())
    )
    painted = found["nearest_languages"].figure.axes[0].images[0].get_array()[..., 3] > 0
    assert painted.sum() == len(chips)


def test_each_participant_is_measured_on_their_own_chips(made_up_survey, figures, tmp_path):
    results = imported(tmp_path, made_up_survey, lambda generation: range(generation, CHIPS, 2))
    assert "efficiency" not in figures(results, wcs=made_up_survey)
    (condition,) = explorer_data(StoredExperiment(results, made_up_survey), 10**7).conditions
    table = compare(results, wcs=made_up_survey, generations=range(1, 6))
    for run, (chain, generations) in zip(condition["runs"], GENERATIONS.items(), strict=True):
        assert run["generations"] == generations
        rows = table[table["chain"] == chain].itertuples()
        expected = {row.generation: [row.nearest_language, f"{row.gnid:.3f}"] for row in rows}
        assert run["views"][0]["nearest"] == expected


@pytest.mark.slow
def test_the_page_opens_at_a_chains_first_generation(made_up_survey, report_of, browse, tmp_path):
    results = imported(tmp_path, made_up_survey, lambda _: range(1, 20))
    with browse(report_of(results, wcs=made_up_survey)) as page:
        assert (page.chosen("#run"), page.text("#shown")) == ("Chain first", "1")
        assert page.text("#moved") == ""
        assert page.text("#methods p").startswith("We read 2 chains")


def test_shares_are_of_the_colours_that_were_named_and_nothing_speaks_of_a_model(
    report_of, browse, tmp_path
):
    rows = [("first", at, hue, "ab"[hue < 24]) for at in (0, 1, 3) for hue in range(0, 96, 8)]
    table = pd.DataFrame(rows, columns=["chain", "generation", "hue", "term"])
    with browse(report_of(import_chains(table, tmp_path))) as page:
        assert page.text("#status") == (
            "Chain first has 2 terms in generation 0. Each is the commonest word for this share "
            "of the 12 hues with an answer:"
        )
        assert page.texts("#terms li") == ["a(75%)", "b(25%)"]
        assert page.text("#explorer p").endswith("This page holds every stored chain (1).")
        assert not {"seed", "replicates"} & set(page.texts("#settings dt"))
        assert "membership" not in page.text("#measures")
        assert "Each chain is averaged over its own second half." in page.text("#summary")
        assert "From generation" not in page.text("#summary")
