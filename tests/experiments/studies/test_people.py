"""The study `people`, in a small form."""

import pytest

from huechain.experiments.fitting.rivals import load_rivals
from huechain.experiments.readers import published
from huechain.experiments.readers.downloads import DataMissingError
from huechain.experiments.readers.wcs import load_survey
from huechain.experiments.studies import people
from huechain.experiments.studies.replicate import find_study, write_study
from huechain.experiments.studies.study import StudyRunner


@pytest.fixture(autouse=True)
def _no_download(monkeypatch):
    monkeypatch.setattr(published, "download", lambda url, *_: pytest.fail(f"asked for {url}"))


@pytest.mark.slow
def test_its_judged_rows_hold(shared_data, tmp_path):
    runner = StudyRunner(workers=1, wcs=shared_data / "wcs", quick=True)
    try:
        table = write_study("people", find_study("people"), runner, tmp_path)
    except DataMissingError as error:
        pytest.skip(str(error))
    judged = table.dropna(subset="holds")
    assert len(judged) == 12
    assert judged["holds"].all(), judged.to_string()
    assert (tmp_path / "people.png").exists()


@pytest.mark.slow
def test_every_learner_of_the_whole_study_takes_its_ranges_on_the_survey(shared_data):
    wcs = shared_data / "wcs"
    (_, plain), _ = people._rivals(load_survey(wcs).palette, are_chains=False, quick=False)
    config = {"replicates": 1, "space.kind": "chips", "conditions": plain}
    config["transmission"] = {"production": "match", "fixed_terms": True}
    config["fit"] = {"target": "wcs:1,3", "by": "likelihood"}
    assert "moving_prototype" in [rival.name for rival in load_rivals(config, (), wcs)]


def test_without_the_chains_it_says_how_to_get_them(made_up_survey, monkeypatch):
    monkeypatch.delenv("HUECHAIN_DATA", raising=False)
    with pytest.raises(DataMissingError, match="huechain import carr2020"):
        find_study("people").run(StudyRunner(wcs=made_up_survey))
