"""A lab's table becomes a folder that every command reads."""

import io
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest
from lab_chains import lab_chains
from made_up_survey import CHIPS
from running import command, stored_tables

from huechain.experiments import (
    InputError,
    InputWarning,
    compare,
    contrast,
    export_results,
    methods_paragraph,
    run_experiment,
    summarise,
)
from huechain.experiments.plots import plot_results, write_report

QUIET = {"workers": 1, "figures": False, "progress": False}
pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")


def table(text):
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")), dtype=str, keep_default_na=False)


def assert_same(first, second):
    first, second = stored_tables(first.path), stored_tables(second.path)
    assert first.keys() == second.keys()
    for name in first:
        pd.testing.assert_frame_equal(first[name], second[name], obj=name)


@pytest.fixture(scope="module")
def on_chips(made_up_survey):
    """Two conditions of unequal size, with one chain that starts late and one that ends early."""
    chains = lab_chains(range(1, CHIPS + 1), ["space.kind=chips"], chains=5, wcs=made_up_survey)
    chains = chains.query("not (chain == 2 and generation == 4 or chain == 4 and generation == 0)")
    chains = chains.assign(condition=np.where(chains["chain"] < 3, "adults", "<i>$young$</i>"))
    return chains.rename(columns={"colour": "chip"}).query("chip != 7")


def test_a_simulated_chain_comes_back_with_its_own_measures(imported, tmp_path):
    space = ["space.hues=20", "space.need=[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2]"]
    config = {"replicates": 3, "generations": 5, "population": {"size": 1}}
    config |= {"transmission": {"bottleneck": 12, "invention": 0.05}}
    runs = run_experiment(config, tmp_path / "runs", overrides=space, **QUIET)
    naming = runs.naming.rename(columns={"replicate": "chain"})
    chains = imported(naming[["chain", "generation", "colour", "term"]], *space)
    columns = ["replicate", "generation", "n_terms", "complexity", "change", "n_agents"]
    pd.testing.assert_frame_equal(chains.generations[columns], runs.generations[columns])
    columns = ["replicate", "generation", "colour", "term", "share"]
    pd.testing.assert_frame_equal(chains.naming[columns], runs.naming[columns])
    assert chains.generations[["coverage", "overlap"]].isna().all().all()
    ours, theirs = (summarise(each).set_index("measure")["mean"] for each in (chains, runs))
    assert ours["complexity"] == pytest.approx(theirs["complexity"])


def test_an_exported_table_keeps_its_conditions_and_shares(imported, swept, tmp_path):
    export_results(swept, tmp_path / "csv")
    chains = imported(tmp_path / "csv/naming.csv", "space.kind=hue")
    key = ["chain", "generation"]
    ours = chains.generations.merge(chains.runs).set_index(key)
    theirs = swept.generations.rename(columns={"run": "chain"}).set_index(key).loc[ours.index]
    assert list(ours["complexity"]) == pytest.approx(list(theirs["complexity"]))
    assert list(ours["condition"]) == [f"transmission_bottleneck {b}" for b in theirs.iloc[:, 1]]


def test_missing_answers_and_several_participants_are_measured_on_what_is_there(imported):
    rows = table(
        "chain,generation,participant,hue,term "
        "A,1,x,0,a A,1,x,1,a A,1,x,2,b A,1,x,3,b "
        "A,1,y,0,a A,1,y,1,a A,1,y,2,b A,1,y,3,c A,1,z,3,b "
        "A,2,v,0,a A,2,v,1,b A,2,v,2,? A,2,v,3, A,4,w,0,a A,4,w,1,a"
    )
    with pytest.warns(
        InputWarning, match="the generation before generation 4 of chain A is missing"
    ):
        found = imported(rows, "space.hues=4").generations.set_index("generation")
    assert found["n_agents"].tolist() == [3, 1, 1]
    assert found["agreement"][1] == pytest.approx((1 + 1 + 1 + 1 / 3) / 4)
    # Two hues with a word each are one bit, and before they had shared a word.
    assert found.loc[2, ["n_terms", "complexity", "change"]].tolist() == pytest.approx([2, 1, 1])
    assert np.isnan(found["change"][4])


def test_compare_gives_what_it_gives_for_the_table_itself(imported, on_chips, made_up_survey):
    chains = imported(on_chips, "space.need=wcs", wcs=made_up_survey)
    columns = ["generation", "n_terms", "complexity", "inefficiency", "nearest_language", "gnid"]
    options = {"wcs": made_up_survey, "generations": [1, 3]}
    ours = compare(chains, **options).astype({"chain": int}).sort_values("chain", kind="stable")
    theirs = compare(on_chips, **options)
    pd.testing.assert_frame_equal(ours[columns].reset_index(drop=True), theirs[columns])
    by_folder = compare(chains, overall=True, **options)
    by_table = compare(on_chips, overall=True, by="condition", **options)
    assert sorted(by_folder["distance"]) == pytest.approx(sorted(by_table["distance"]))
    stored = chains.generations.merge(ours, on=["run", "generation"])
    assert list(stored["complexity_x"]) == pytest.approx(list(stored["complexity_y"]))


def test_unequal_conditions_and_chains_are_summarised_together(imported, on_chips, made_up_survey):
    chains = imported(on_chips, "space.kind=chips", wcs=made_up_survey)
    assert chains.finished
    assert list(chains.runs["chain"]) == ["3", "4", "5", "1", "2"]
    summary = summarise(chains).query("measure == 'complexity'").set_index("condition")
    late = chains.generations.query("generation >= 2").groupby(["condition", "run"])["complexity"]
    assert summary["mean"].to_dict() == pytest.approx(
        late.mean().groupby("condition").mean().to_dict()
    )
    assert list(summary["runs"]) == [3, 2]
    assert len(contrast(chains, "condition").query("measure == 'complexity'")) == 1


@pytest.mark.slow
def test_the_figures_and_the_report_speak_of_no_model(imported, on_chips, made_up_survey):
    settings = ["space.foci=[1,2,3,4,5,6]", "transmission.fixed_terms=true"]
    chains = imported(on_chips, *settings, wcs=made_up_survey)
    drawn = {path.stem for path in plot_results(chains, formats=["png"], wcs=made_up_survey)}
    assert drawn >= {
        "measures",
        "mode_maps",
        "efficiency",
        "nearest_languages",
        "distance_to_survey",
    }
    assert "membership" not in drawn
    page = write_report(chains, wcs=made_up_survey).read_text(encoding="utf-8")
    assert "We read 5 chains" in page
    assert '"Chain 3"' in page
    assert "<i>$young$" not in page
    assert "unfinished" not in page
    assert "bottleneck" not in page


def test_hues_are_drawn_and_reported_too(imported, chains):
    results = imported(chains.query("chain == 1"))
    assert {"measures", "lineages"} <= {
        path.stem for path in plot_results(results, formats=["svg"])
    }
    assert "Participants named 20 hues" in write_report(results).read_text(encoding="utf-8")
    assert "learn" not in methods_paragraph(results)
    with pytest.raises(InputError, match="no model made them"):
        results.model(results.runs["run"][0])


def test_headings_truths_and_workbooks_change_nothing(imported, chains, tmp_path):
    clean = imported(chains)
    typed = chains.assign(trained=chains["trained"].map({True: "Yes", False: ""}))
    typed.columns = ["Chain ID", "Gen", "Hue", "label", "Trained"]
    typed.to_excel(tmp_path / "lab.xlsx", index=False)
    typed.to_csv(tmp_path / "lab.csv", index=False, sep=";", lineterminator="\r\n")
    for name in ("lab.xlsx", "lab.csv"):
        with warnings.catch_warnings(action="error", category=InputWarning):
            assert_same(imported(tmp_path / name, columns={"term": "label"}), clean)
    with pytest.warns(InputWarning, match="left out the column `rt`"):
        assert_same(imported(chains.assign(rt=0.5)), clean)
    shuffled = imported(chains.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.naming, clean.naming)


def test_by_names_the_columns_of_conditions(imported, chains):
    both = pd.concat([chains.assign(age=age) for age in (10, 5)])
    assert list(imported(both, by="age").runs["condition"]) == ["age 5"] * 3 + ["age 10"] * 3
    with pytest.raises(InputError, match="keep them apart with --by age"):
        imported(both)
    with pytest.warns(InputWarning) as caught:
        imported(both, columns={"phase": ""})
    assert "names a colour again" in str(caught[-1].message)


@pytest.mark.parametrize(
    ("heading", "colour", "kind"),
    [("hue", 5, "hue"), ("chip", 5, "chips"), ("colour", 0, "hue"), ("colour", "B3", "chips")],
)
def test_the_table_tells_hues_from_chips(imported, made_up_survey, heading, colour, kind):
    rows = table(f"chain,generation,{heading},term 1,0,{colour},a")
    results = imported(rows, "space.need=uniform", wcs=made_up_survey)
    assert results.config["space"]["kind"] == kind
    assert (results.colours["need"] > 0).sum() == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("generation,hue,term 0,1,a", "Only `chain` is missing"),
        ("chain,hue,term 1,1,a", "Only `generation` is missing"),
        ("chain,generation,colour,term 1,0,1,a", "could be hues or chips"),
        ("chain,generation,hue,term 1,0,1,a ,0,2,a", "line 3: the chain is empty"),
        ("chain,generation,hue,term 1,0,1,a 1,first,2,a", "line 3: the generation 'first'"),
        (
            "chain,generation,hue,term 1,0,1,a 1,0.5,2,a",
            "line 3: the generation 0.5 is not a whole",
        ),
        ("chain,generation,hue,term 1,-1,1,a", "line 2: the generation -1 must be"),
        ("chain,generation,hue,term 1,0,100,a", "line 2: the colour"),
        ("chain,generation,hue,term,trained 1,0,1,a,maybe", "line 2: the trained 'maybe'"),
        ("chain,generation,hue,term,trained 1,0,1,a,2.5", "line 2: trained is 2.5"),
        ("chain,generation,hue,term 1,0,1,", "holds no answer"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(imported, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        imported(table(rows), "space.need=uniform")
    assert not list(tmp_path.iterdir())


def test_a_folder_is_never_mixed_with_other_chains_or_runs(imported, chains, swept, tmp_path):
    first = stored_tables(imported(chains, out="lab").path)["naming"]
    assert imported(chains, out="lab").naming.equals(first)
    with pytest.raises(InputError, match="has changed"):
        imported(chains.replace("bem", "bam"), out="lab")
    with pytest.raises(InputError, match="its chains were imported"):
        run_experiment(tmp_path / "lab/config.toml", tmp_path / "lab", **QUIET)
    shutil.copytree(swept.path, tmp_path / "runs")
    with pytest.raises(InputError, match="its runs were simulated"):
        imported(chains, out="runs")
    with pytest.raises(InputError, match=r"noise\.colour is set, but nothing would use it"):
        imported(chains, "noise.colour=0.2")


@pytest.mark.slow
def test_the_commands(chains, tmp_path):
    chains.rename(columns={"term": "label"}).to_csv(tmp_path / "lab.csv", index=False)
    options = ["--out", "lab", "--set", "space.hues=20", "--column", "term=label"]
    done = command("import", "lab.csv", *options, cwd=tmp_path)
    # Generation 0 is each chain's start, and no person.
    assert "Imported 3 chains, with 180 answers of 9 participants" in done.stderr
    done = command("likelihood", "lab", "--total", cwd=tmp_path)
    (total,) = pd.read_csv(io.StringIO(done.stdout)).itertuples()
    assert (total.n_participants, total.n_answers) == (9, 180)
    assert total.bits == pytest.approx(-total.log_likelihood / 180 / np.log(2))
