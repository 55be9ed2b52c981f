"""Which rows of a naming table are one system."""

import pandas as pd
import pytest
from running import run

from huechain.experiments import InputError, InputWarning, compare, export_results

pytestmark = pytest.mark.filterwarnings("error::huechain.experiments.errors.InputWarning")


@pytest.fixture(autouse=True)
def _find_the_survey(made_up_survey, monkeypatch):
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))


@pytest.fixture
def answers(survey):
    """Languages 2 and 8 of the survey, told apart by a column `kind`."""
    chosen = survey.answers.query("language in (2, 8)").dropna()
    return chosen.rename(columns={"language": "kind"})


@pytest.mark.parametrize("heading", ["chain", "Run", "generation", "gen", "Chain ID"])
def test_chains_runs_and_generations_stay_apart(answers, heading):
    table = compare(answers.rename(columns={"kind": heading}))
    assert table[["nearest_language", "gnid"]].to_numpy().tolist() == [[2, 0], [8, 0]]


def test_another_column_is_pooled_with_a_warning_or_kept_apart(answers):
    with pytest.warns(InputWarning, match=r"`kind`.*pooled.*--by"):
        assert len(compare(answers.drop(columns="speaker"))) == 1
    table = compare(answers, by="kind")
    assert table[["kind", "nearest_language"]].to_numpy().tolist() == [[2, 2], [8, 8]]
    with pytest.warns(InputWarning, match="chips were"):
        assert len(compare(answers, columns={"chain": "kind"}, by=["participant"])) == 10
    with pytest.raises(InputError, match=r"no column `age`.*`kind`, `speaker`"):
        compare(answers, by=["kind", "age"])


def test_a_column_named_like_a_measure_does_not_replace_it(answers):
    table = compare(answers.rename(columns={"kind": "accuracy"}), by="accuracy")
    assert table["accuracy_in_file"].tolist() == [2, 8]
    assert table["accuracy"].equals(compare(answers, by="kind")["accuracy"])


def test_generations_of_a_table(answers):
    answers = answers.rename(columns={"kind": "generation", "speaker": "chain"})
    answers = answers[answers.groupby("chip")["term"].transform("size") == 10]
    with pytest.warns(InputWarning, match="chips were"):
        assert compare(answers, generations=[8])["system"].tolist() == [f"{n}@8" for n in "12345"]
    with pytest.warns(InputWarning, match="chips were"):
        sets = compare(answers, overall=True)
    with (
        pytest.warns(InputWarning, match="chips were"),
        pytest.raises(InputError, match="no generation 3"),
    ):
        compare(answers, generations=[3])
    assert sets[["generation", "n_systems"]].to_numpy().tolist() == [[2, 5], [8, 5]]


def test_a_set_is_scored_on_the_chips_that_all_were_shown(answers):
    answers = answers.rename(columns={"kind": "chain"})
    with pytest.warns(InputWarning, match=r"chips were shown|the 40 in common"):
        ragged = compare(answers.query("chain == 2 or chip > 6"), overall=True)
    with pytest.warns(InputWarning, match="chips were shown"):
        even = compare(answers.query("chip > 6"), overall=True)
    pd.testing.assert_frame_equal(ragged, even)


@pytest.mark.parametrize(("table", "by"), [("naming", ()), ("group_naming", "group")])
def test_an_export_gives_the_rows_of_its_folder(table, by, tmp_path):
    groups = [{"name": "a", "size": 2}, {"name": "b", "size": 2}]
    config = {
        "replicates": 2,
        "generations": 3,
        "space": {"kind": "chips", "need": "wcs"},
        "population": {"groups": groups} if by else {"size": 2},
        "sweep": {"transmission.bottleneck": [5, 12], "noise.colour": [0.25]},
    }
    results = run(config, tmp_path)
    export_results(results)
    exported = compare(results.path / f"csv/{table}.csv", exact=True)
    stored = compare(results, generations=range(4), by=by, exact=True)
    pd.testing.assert_frame_equal(exported, stored, check_like=True)
