"""Importing published chains, from copies on disk."""

import json

import numpy as np
import pandas as pd
import pytest
from lab_chains import FERDINAND
from matplotlib.figure import Figure

from huechain.experiments import InputError, import_chains, likelihood, methods_paragraph
from huechain.experiments.plots import measure_plot, plot_results
from huechain.experiments.readers import published

FILES = {"carr2020": "exp2_chains.json", "ferdinand2020": "experiment2_FINAL.csv"}


@pytest.fixture(autouse=True)
def _no_download(monkeypatch):
    monkeypatch.setattr(published, "download", lambda url, *_: pytest.fail(f"asked for {url}"))


@pytest.fixture
def own_copy(tmp_path, monkeypatch):
    def imported(name, text, **options):
        (tmp_path / FILES[name]).write_text(text, encoding="utf-8")
        return import_chains(name, tmp_path / "out", **options)

    monkeypatch.setenv("HUECHAIN_DATA", str(tmp_path))
    return imported


@pytest.fixture
def real(shared_data):
    if not all((shared_data / "chains" / name).is_file() for name in FILES.values()):
        pytest.skip("needs the published chains, in the folder chains/ of HUECHAIN_DATA")
    return shared_data / "chains"


def test_ferdinands_form_gives_each_person_what_they_were_shown(own_copy):
    results = own_copy("ferdinand2020", "\ufeff" + FERDINAND.replace("\n", "\r\n"))
    assert results.runs[["condition", "chain"]].values.tolist() == [["L", "2"], ["U", "1"]]
    answers = results.read("answers").groupby(["condition", "generation"])
    assert "".join(answers.get_group(("U", 0))["term"]) == "0101010101"
    assert "".join(answers.get_group(("U", 2))["term"]) == "0001111111"
    assert "".join(answers.get_group(("U", 2))["taught"]) == "0000001111"
    assert list(answers.get_group(("L", 1))["trained"]) == [3, *[1] * 8, 0]
    assert "2 chains of people from Ferdinand" in (text := methods_paragraph(results))
    assert "github.com/vanferdi/category_change" in text


def test_captions_credit_the_authors_and_say_that_chains_differ_in_length(own_copy, tmp_path):
    plot_results(
        own_copy("ferdinand2020", FERDINAND), out=tmp_path / "figures", formats=["svg"], workers=1
    )
    captions = (tmp_path / "figures/captions.txt").read_text(encoding="utf-8").strip().split("\n\n")
    assert all("differ in length" in each and "those of Ferdinand" in each for each in captions)


def test_the_band_of_the_last_two_chains_does_not_set_the_view():
    rows = [(run, n, 3 + run % 2) for run in range(8) for n in range(5 if run < 2 else 3)]
    ax = measure_plot(
        pd.DataFrame(rows, columns=["run", "generation", "n_terms"]), ax=Figure().subplots()
    )
    assert 2.5 < min(ax.get_ylim()) < max(ax.get_ylim()) < 4.5


def test_carrs_form_is_read_row_by_row(own_copy):
    start = {"generation_number": 0, "productions": [0] * 10 + [3] * 54}
    first = {"generation_number": 1, "productions": [1] * 64, "data_out": []}
    start["data_out"] = [[[1, 2], 3], [[0, 7], 0]]
    chains = [{"chain_id": 0, "generations": [start, first]}]
    results = own_copy("carr2020", json.dumps({"exposures": 4, "chains": chains}))
    shown = results.read("answers").query("trained > 0")
    assert shown[["colour", "trained", "taught"]].values.tolist() == [[7, 4, "0"], [10, 4, "3"]]
    assert "Carr, J. W., Smith, K." in methods_paragraph(results)


def test_a_labs_own_file_of_that_name_is_not_credited_to_the_authors(tmp_path):
    (tmp_path / "carr2020.csv").write_text("chain,generation,hue,term\n1,0,0,a\n1,0,1,b\n")
    results = import_chains(tmp_path / "carr2020.csv", tmp_path / "out", overrides=["space.hues=2"])
    assert "Carr" not in methods_paragraph(results)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("carr2020", "<html></html>", "Expecting value"),
        ("carr2020", '{"chains": []}', "No objects"),
        ("carr2020", "[1]", "list indices"),
        ("ferdinand2020", FERDINAND.replace("trainset", "set"), "it lacks 'trainset'"),
        ("ferdinand2020", FERDINAND.replace('"1,1,1,1,1,0', '"1,1,1,1,0'), "10 answers"),
        ("ferdinand2020", FERDINAND.replace('"1,1,1,1,1,0', '"1,1,1,1,2,0'), "one of the 2"),
        ("ferdinand2020", FERDINAND + FERDINAND.splitlines()[1], "twice"),
    ],
    ids=range(7),
)
def test_a_copy_in_another_form_is_refused(own_copy, name, text, problem):
    with pytest.raises(InputError, match=f"is damaged, or is not the file of.*{problem}"):
        own_copy(name, text)


def test_the_design_of_the_experiment_cannot_be_changed(own_copy):
    with pytest.raises(InputError, match=r"space\.shape .* it was \[10\]"):
        own_copy("ferdinand2020", FERDINAND, overrides=["space.shape=[2,5]"])


def test_change_and_n_terms_are_carrs_own_in_every_generation(real, tmp_path):
    results = import_chains("carr2020", tmp_path)
    theirs = pd.DataFrame(
        {"chain": str(chain["chain_id"]), "generation": each["generation_number"]} | each
        for chain in json.loads((real / FILES["carr2020"]).read_text())["chains"]
        for each in chain["generations"]
    )
    both = results.generations.merge(results.runs[["run", "chain"]]).merge(theirs)
    assert len(both) == 236
    assert list(both["n_terms"]) == list(both["prod_expressivity"])
    np.testing.assert_allclose(both["change"], both["prod_error"].astype(float), atol=1e-9)


def test_ferdinands_people_are_all_there(real, tmp_path):
    results = import_chains("ferdinand2020", tmp_path)
    rows = likelihood(results, overrides=["learner.kind=exemplar"])
    assert (len(results.runs), len(rows), *set(rows["n_shown"])) == (45, 223, 30)
    assert rows["bits"].mean() < rows["guess_bits"].mean() == pytest.approx(1)
