"""The study `survey`."""

import pandas as pd
import pytest

from huechain.experiments.people.compare import compare
from huechain.experiments.readers.wcs import SurveyMissingError
from huechain.experiments.studies.replicate import find_study, write_study
from huechain.experiments.studies.study import StudyRunner
from huechain.experiments.studies.survey import SURVEY


def test_it_shows_all_four_kinds_and_an_invented_survey_fails(made_up_survey, tmp_path):
    table = write_study("survey", SURVEY, StudyRunner(1, made_up_survey, quick=True), tmp_path)
    data = pd.read_csv(tmp_path / "survey-data.csv")
    assert data.groupby("systems", sort=False).size().tolist() == [8, 3, 3, 30]
    assert table["holds"].notna().tolist() == [True] * 2 + [False] * 16
    assert not table["holds"].all()
    means = compare("wcs", wcs=made_up_survey)[["complexity", "inefficiency", "gnid"]].mean()
    assert table["obtained"][:3].tolist() == pytest.approx(means.tolist())
    assert (tmp_path / "survey.png").exists()


def test_it_asks_for_the_survey():
    with pytest.raises(SurveyMissingError):
        SURVEY.run(StudyRunner(1, quick=True))


@pytest.mark.slow
def test_the_real_languages_hold(shared_data):
    rows = SURVEY.run(StudyRunner(1, shared_data / "wcs", quick=True)).rows
    assert [row.holds for row in rows if row.holds is not None] == [True, True]


@pytest.mark.parametrize("name", ["scorecard", "foci"])
@pytest.mark.slow
def test_the_surveys_own_figures_hold_and_an_invented_surveys_do_not(
    name, made_up_survey, shared_data, tmp_path
):
    for wcs, holds in [(made_up_survey, False), (shared_data / "wcs", True)]:
        table = write_study(name, find_study(name), StudyRunner(1, wcs, quick=True), tmp_path)
        assert set(table["holds"].dropna()) == {holds}
