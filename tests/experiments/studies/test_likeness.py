"""The study `likeness`, and the fitted experiments that it judges."""

import shutil
import tomllib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import compare, efficiency_frontier, fit, rank, show_experiment, simulate
from huechain.experiments.analysis.efficiency import complexity
from huechain.experiments.config.keys import flatten
from huechain.experiments.fitting.plan import load_plan
from huechain.experiments.people.controls import gaussian_systems, nearest_optima
from huechain.experiments.readers.wcs import load_survey
from huechain.experiments.studies import likeness
from huechain.experiments.studies.replicate import write_study
from huechain.experiments.studies.study import StudyRunner

SEARCHES = {"fitted": "fit-survey", "fitted-foci": "fit-survey-foci"}


@pytest.fixture
def quick(survey_with_foci):
    return StudyRunner(workers=1, wcs=survey_with_foci, quick=True)


@pytest.mark.slow
def test_the_study_writes_every_row_and_scores_as_compare_does(quick, tmp_path):
    table = write_study("likeness", likeness.STUDY, quick, tmp_path)
    assert {path.suffix for path in tmp_path.glob("likeness.*")} == {".csv", ".pdf", ".png"}
    assert table["obtained"].notna().all()
    assert (len(table), table["holds"].count()) == ((6 + 2 + 6 + 11) * 5 + 1, 3)

    data = pd.read_csv(tmp_path / "likeness-data.csv", index_col="systems")
    fitted = simulate(
        "fitted", overrides=["seed=1", "replicates=3", "generations=1"], wcs=quick.wcs
    )
    for name, source in ((likeness.LANGUAGES, "wcs:odd"), (likeness.FITTED, fitted)):
        beside_even = partial(compare, source, languages="wcs:even", wcs=quick.wcs)
        scores, gaps = beside_even(overall=True).iloc[0], beside_even(scorecard=True)["gap"]
        expected = [*scores[list(likeness.SCORES)], *gaps, gaps.abs().max()]
        found = data.loc[name, [*likeness.SCORES, *likeness.GAPS, "largest_gap"]]
        assert found.tolist() == pytest.approx(expected, nan_ok=True)
    assert data.loc["Without informative speakers", "energy"] != data.loc["fitted", "energy"]


@pytest.mark.slow
def test_no_set_depends_on_the_even_languages(quick, tmp_path):
    survey = load_survey(quick.wcs)
    answers = survey.answers.astype({"term": object}).fillna("*")
    answers.loc[(answers["language"] % 2 == 0) & (answers["chip"] > 3), "term"] = "G"
    answers.to_csv(tmp_path / "term.txt", sep="\t", header=False, index=False)
    shutil.copy(quick.wcs / "cnum-vhcm-lab-new.txt", tmp_path)
    before = likeness.all_sets(quick, survey, seeds=[1])
    after = likeness.all_sets(replace(quick, wcs=tmp_path), load_survey(tmp_path), seeds=[1])
    for (_, name, ours), (*_, theirs) in zip(before, after, strict=True):
        pairs = zip(ours, theirs, strict=True)
        assert all(np.array_equal(one.shares, other.shares) for one, other in pairs), name


@pytest.mark.parametrize(
    ("systems", "score", "value", "holds"),
    [
        (likeness.LANGUAGES, "energy", 0.02, True),
        (likeness.LANGUAGES, "energy", 0.03, False),
        (likeness.ONE_COPIED, "energy", 0.1, False),
        (likeness.FITTED, "energy", 0.05, False),
        (likeness.FITTED, "told_apart", 1, True),
    ],
)
def test_how_a_row_is_judged(systems, score, value, holds):
    found = dict.fromkeys([*likeness.SCORES, "largest_gap", "six_apart", "language_six_apart"], 0)
    rows = likeness.judge(pd.DataFrame([found | {"systems": systems, score: value}]))
    assert all(row.holds is not False for row in rows) == holds


def test_each_optimum_is_on_the_frontier_and_is_its_own_nearest(made_up_survey):
    survey = load_survey(made_up_survey)
    languages = [language.to_numpy() for language in survey.languages.values()]
    optima = nearest_optima(languages, survey.palette, survey.need)
    bits = np.array([complexity(optimum, survey.need) for optimum in optima])
    frontier = efficiency_frontier("wcs", wcs=made_up_survey)["complexity"].to_numpy()
    assert np.abs(bits[:, None] - frontier).min(axis=1).max() < 1e-6
    assert bits[0] < bits[-1]
    again = nearest_optima(optima, survey.palette, survey.need)
    assert [complexity(each, survey.need) for each in again] == pytest.approx(bits, abs=0.01)


def test_prototypes_drawn_by_need_are_needed_chips(made_up_survey):
    palette = load_survey(made_up_survey).palette
    corners = np.unique([palette.lab.argmin(axis=0), palette.lab.argmax(axis=0)])
    need = np.isin(np.arange(palette.size), corners) + 1e-12

    def peaks_on_corners(by_need):
        systems = gaussian_systems(palette, need / need.sum(), 20, seed=0, by_need=by_need)
        return [
            len(set(each[corners].argmax(axis=1))) == len(corners)
            for each in systems
            if each.shape[1] >= len(corners)
        ]

    assert all(peaks_on_corners(True))
    assert not all(peaks_on_corners(False))


def keys_that_leave_the_search(plan, config):
    """The keys in which a config differs from the search's own config at the same values."""
    values = {one.name: config[one.name] for one in plan.ranges.each}
    assert all(one.low <= values[one.name] <= one.high for one in plan.ranges.each)
    assert plan.settings.target == "wcs:odd"
    at_point = flatten(plan.document_at(values))
    return {key for key in at_point | config if at_point.get(key) != config.get(key)}


@pytest.mark.parametrize(("name", "search"), SEARCHES.items())
@pytest.mark.slow
def test_a_fitted_experiment_is_a_point_of_its_search(name, search, survey_with_foci):
    fitted = flatten(tomllib.loads(show_experiment(name)))
    changed = keys_that_leave_the_search(load_plan(search, (), survey_with_foci), fitted)
    assert changed == ({"noise.word"} if name == "fitted" else set())
    assert (fitted["replicates"], fitted["start.system"]) == (55, "random")


@pytest.mark.slow
@pytest.mark.parametrize("search", SEARCHES.values())
def test_a_shipped_search_runs(search, survey_with_foci, tmp_path):
    short = ["replicates=2", "generations=1", "fit.trials=2", "fit.finalists=1", "fit.repeats=2"]
    found = fit(search, tmp_path, overrides=short, workers=1, figures=False, wcs=survey_with_foci)
    assert found.trials["error"].isna().all()


@pytest.mark.slow
def test_a_small_contest_ranks_every_account(survey_with_foci, tmp_path):
    contest = tomllib.loads(show_experiment("contest"))
    contest |= {"replicates": 3, "generations": 1}
    contest["fit"] |= {"trials": 1, "finalists": 1, "repeats": 2}
    contest["conditions"][-1] |= {"generations": 1, "learner.steps": 5}
    contest["conditions"][-1]["communication"]["rounds"] = 5
    scores = rank(contest, tmp_path, workers=1, figures=False, wcs=survey_with_foci).scores
    models = scores[scores["note"] == ""]
    assert set(models["model"]) == {each["name"] for each in contest["conditions"]}
    assert models["score"].notna().all()
