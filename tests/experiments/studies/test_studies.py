"""Quick versions of the studies, and proof that a broken learner or scheme fails them."""

import io

import pandas as pd
import pytest
from running import command

from huechain.experiments import replicate
from huechain.experiments.studies import replicate as registry
from huechain.experiments.studies.replicate import STUDIES, find_study, write_study
from huechain.experiments.studies.study import StudyRunner
from huechain.learners.bayes.learner import Bayes
from huechain.simulation.networks import Network

QUICK = StudyRunner(workers=1, quick=True)


NEED_THE_SURVEY = ("survey", "neural", "likeness", "scorecard", "foci", "people")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in STUDIES if name not in NEED_THE_SURVEY])
def test_a_study_holds_and_writes_its_table_and_figure(name, tmp_path):
    table = write_study(name, find_study(name), QUICK, tmp_path)
    judged = table.dropna(subset="holds")
    assert len(judged) >= 2
    assert judged["holds"].all(), judged.to_string()
    assert {path.suffix for path in tmp_path.glob(f"{name}.*")} == {".csv", ".pdf", ".png"}


def failing_rows(name):
    return [row.quantity for row in find_study(name).run(QUICK).rows if row.holds is False]


@pytest.mark.slow
def test_a_learner_that_ignores_its_data_fails_prior_as_sampler_and_as_map(monkeypatch):
    learn = Bayes.learn
    monkeypatch.setattr(
        Bayes, "learn", lambda self, heard: learn(self, heard._replace(colour=heard.colour * 0))
    )
    monkeypatch.setattr("huechain.experiments.studies.priors.CHAINS", 150)
    failing = failing_rows("prior")
    assert "samplers, bottleneck 2: p of uniform widths" in failing
    assert "MAP, bottleneck 2: changes of width in a run" in failing


@pytest.mark.slow
def test_a_bottleneck_with_no_effect_fails_bottleneck(monkeypatch):
    learn = Bayes.learn
    monkeypatch.setattr(Bayes, "learn", lambda self, heard: learn(self, heard.where(slice(40))))
    assert "n_terms rises from 80 to 160, in standard errors" in failing_rows("bottleneck")


@pytest.mark.slow
def test_a_scheme_that_ignores_the_number_of_teachers_fails_teachers(monkeypatch):
    monkeypatch.setattr(Network, "speakers", lambda self, places, draws: (draws * 500).astype(int))
    monkeypatch.setattr("huechain.experiments.studies.priors.REPLICATES", 2)
    assert "one teacher, b = 2: share" in failing_rows("teachers")


@pytest.mark.slow
def test_the_command_prints_its_rows(tmp_path):
    done = command("replicate", "xu-tenenbaum", "--out", tmp_path)
    assert done.returncode == 0
    assert done.stdout.startswith("study,quantity,reference,source,obtained,tolerance,holds\n")
    table = pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)
    assert set(table["holds"]) == {"true", ""}
    assert command("replicate", "xu", "--out", tmp_path).returncode == 2


def test_the_command_exits_1_when_a_row_does_not_hold(monkeypatch, tmp_path):
    from typer.testing import CliRunner

    from huechain.experiments.cli import app

    monkeypatch.setattr("huechain.experiments.studies.xu_tenenbaum.DOMAINS", (0,))
    done = CliRunner().invoke(app, ["replicate", "xu-tenenbaum", "--out", str(tmp_path)])
    assert done.exit_code == 1
    assert ",false\n" in done.stdout


def test_without_the_data_survey_is_skipped_aloud(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(
        registry, "STUDIES", {name: STUDIES[name] for name in ("survey", "xu-tenenbaum")}
    )
    with caplog.at_level("INFO", "huechain"):
        assert set(replicate(out=tmp_path)["study"]) == {"xu-tenenbaum"}
    assert "Skipped survey" in caplog.text
