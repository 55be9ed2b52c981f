"""A model is measured as people are: by single answers, whichever way those arrive."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from huechain.experiments import (
    InputError,
    best_examples,
    compare,
    contrast,
    export_results,
    import_chains,
    interview,
    load_results,
    simulate,
    summarise,
)
from huechain.experiments.analysis.intervals import jackknife_interval
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.interviews import interview_model, interview_shares
from huechain.experiments.people.runs import run_systems, spaces_of
from huechain.experiments.people.scorecard import MEASURES

ON_CHIPS = {"space": {"kind": "chips"}, "transmission": {"production": "match"}}
MEASURED = ["n_terms", "complexity", "accuracy", "inefficiency", "gnid", *MEASURES]


@pytest.fixture(autouse=True)
def _find_the_survey(made_up_survey, monkeypatch):
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))


@pytest.fixture(scope="module")
def stored(run, made_up_survey):
    sweep = {"transmission.bottleneck": [15, 60]}
    return run(wcs=made_up_survey, replicates=3, sweep=sweep, noise={"word": 0.1}, **ON_CHIPS)


def last_model(results, run):
    model = results.model(run)
    for _ in range(results.config["generations"]):
        model.step()
    return model


def by_speaker(answers):
    return answers.pivot(index="participant", columns="colour", values="term")


def test_each_speaker_names_each_colour_once_and_always_alike(stored):
    answers = interview(stored)
    assert list(answers) == [
        *("run", "replicate", "transmission_bottleneck", "generation", "participant"),
        *("colour", "term", "count", "trained", "taught"),
    ]
    assert answers["run"].unique().tolist() == stored.runs["run"].tolist()
    assert set(answers.groupby(["run", "participant"])["colour"].nunique()) == {46}
    assert len(answers) == 6 * 25 * 46
    pd.testing.assert_frame_equal(answers, interview(stored.path))
    fewer = answers[answers["participant"].isin(["1", "2"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(interview(stored, 2), fewer)


def test_adults_are_taken_without_replacement_and_then_again():
    results = simulate({"replicates": 6, "generations": 3, "population": {"size": 4}})
    orders = set()
    for run, answers in interview(results, 8).groupby("run"):
        model, said = last_model(results, run), by_speaker(answers).to_numpy().tolist()
        own = [
            [model.world.spell(term) for term in words[agent.answer_chances().argmax(axis=0)]]
            for agent in model.adults()
            for words in [agent.learner.lexicon().terms]
        ]
        assert said[:4] == said[4:]
        assert sorted(said[:4]) == sorted(own)
        orders.add(tuple(map(own.index, said)))
    assert len(orders) > 1


@pytest.mark.parametrize("generation", [1, 2])
def test_word_noise_applies_and_no_other_noise_does(generation):
    config = {"replicates": 1, "generations": 2, "population.size": 1, "space.hues": 20}
    noisy = {"noise.word": 0.3, "noise.colour": 0.2, "transmission.invention": 0.05}
    results = simulate(config | noisy)
    meant = results.naming.query(f"generation == {generation}").set_index("colour")["term"]
    answers = interview(results, 500, [generation])
    assert (answers["term"] != answers["colour"].map(meant)).mean() == pytest.approx(0.3, abs=0.02)
    assert set(answers["term"]) <= set(results.terms.query(f"generation == {generation}")["term"])


def test_many_interviews_come_to_the_exact_shares(run):
    results = run(**ON_CHIPS)
    exact, many = compare(results, exact=True), compare(results, speakers=6000)
    np.testing.assert_allclose(many["complexity"], exact["complexity"], atol=0.01)
    assert (compare(results, speakers=3)["inefficiency"] > exact["inefficiency"] + 0.05).all()
    assert exact[["consensus", "terms_per_speaker"]].isna().all(axis=None)


def test_a_live_model_gives_its_stored_runs_answers_and_is_not_changed(stored):
    run, _, expected = next(run_systems(stored, spaces_of(stored)))
    model = last_model(stored, run)
    state = model.rng.bit_generator.state
    found = interview_model(model, stored.runs["seed"][0], 25)
    np.testing.assert_array_equal(found.answers, expected.answers)
    assert (found.terms, model.rng.bit_generator.state) == (expected.terms, state)


@pytest.mark.filterwarnings("error::huechain.experiments.InputWarning")
@pytest.mark.parametrize("generations", [None, [1]])
def test_the_same_answers_give_the_same_rows_from_a_run_a_table_and_an_import(
    stored, generations, tmp_path
):
    answers = interview(stored, generations=generations)
    answers.to_csv(tmp_path / "answers.csv", index=False)
    lab = import_chains(answers, tmp_path / "lab", overrides=["space.kind=chips"])
    expected = compare(stored, generations=generations).set_index("run")[MEASURED]
    assert expected["consensus"].isna().all() == bool(generations)
    for source, key in [(answers, "run"), (tmp_path / "answers.csv", "run"), (lab, "chain")]:
        found = compare(source).set_index(key).loc[expected.index, MEASURED]
        np.testing.assert_allclose(found.astype(float), expected.astype(float), atol=1e-12)


def test_a_table_of_several_generations_is_made_in_one_way(stored, caplog):
    with caplog.at_level("INFO", logger="huechain"):
        assert compare(stored, generations=[3])["consensus"].notna().all()
        assert "drawn from the shares" not in caplog.text
        both = compare(stored, generations=[2, 3])
    assert "drawn from the shares" in caplog.text
    assert both["consensus"].isna().all()


def test_slips_in_pooled_shares_seldom_go_to_a_word_that_few_know():
    shares = np.array([[0.99, 0, 0.01], [0, 1, 0]])
    system = NamingSystem(np.arange(2), shares, ["a", "b", "rare"])
    found = interview_shares(system, 0, 10_000, word_noise=0.2)
    said = dict(zip(found.terms, found.shares[1], strict=True))
    assert said == pytest.approx({"a": 0.198, "b": 0.8, "rare": 0.002}, abs=0.01)


def test_exported_shares_are_interviewed_too(stored, tmp_path):
    export_results(stored, tmp_path)
    exact, asked = (compare(tmp_path / "naming.csv", exact=each) for each in (True, False))
    assert asked["inefficiency"].mean() > exact["inefficiency"].mean() + 0.02
    chances = pd.read_csv(tmp_path / "adults.csv")["chances"][0].split()
    np.testing.assert_array_equal(np.float32(chances), stored.adults["chances"][0])


def test_an_older_folder_is_interviewed_from_its_shares(tmp_path, request):
    folder = request.config.rootpath / "tests/data/format-2"
    older = load_results(
        shutil.copytree(min(folder.glob("**/naming.parquet")).parent, tmp_path / "a")
    )
    answers = interview(older, 4)
    assert answers["participant"].isna().all()
    assert set(answers.groupby(["run", "colour"]).size()) == {4}
    with pytest.raises(InputError, match="no best examples"):
        best_examples(older)


def test_single_speakers_real_or_simulated(stored, survey):
    real = compare("wcs:2,3", by="speaker")
    words = survey.answers.query("language in (2, 3)").groupby(["language", "speaker"])["term"]
    assert real["terms_per_speaker"].tolist() == words.nunique().tolist()
    assert (real["nearest_language"] != real["language"]).all()
    simulated = compare(stored, by="speaker", speakers=2)
    words = interview(stored, 2).groupby(["run", "participant"], sort=False)["term"]
    assert simulated["n_terms"].tolist() == words.nunique().tolist()
    assert summarise(real)["runs"].max() == 2
    beside = compare(stored, by="speaker", speakers=2, overall=True, pool=True, languages="2,3")
    assert beside.iloc[0, :2].tolist() == [6 * 2, 2 * 5]
    assert beside[["energy", "energy_low"]].isna().iloc[0].tolist() == [False, True]
    for options in ({"exact": True}, {"generations": [1]}):
        with pytest.raises(InputError, match="needs single speakers"):
            compare(stored, by="speaker", **options)


def test_a_group_is_interviewed_alone(run):
    groups = [{"name": f"from {n}", "size": 120, "start": {"system": f"wcs:{n}"}} for n in (1, 8)]
    results = run(replicates=1, generations=0, population={"groups": groups}, **ON_CHIPS)
    assert compare(results, by="group")["nearest_language"].tolist() == [1, 8]
    assert results.adults.groupby("group")["adult"].nunique().tolist() == [100, 100]


def test_adults_with_no_word_give_no_answer(run):
    results = run(transmission={"bottleneck": 0}, space={"kind": "chips"})
    assert interview(results).empty
    assert compare(results)[MEASURED].isna().all(axis=None)
    assert best_examples(results).empty


def test_a_best_example_is_the_peak_of_membership(run):
    results = run(replicates=1, record={"memberships": True}, population={"size": 1})
    curves = results.memberships.query("generation == 3").set_index(["term", "colour"])[
        "membership"
    ]
    chosen = best_examples(results, speakers=1)
    assert set(chosen["term"]) == set(interview(results, 1)["term"])
    for term, colour in zip(chosen["term"], chosen["colour"], strict=True):
        assert curves[term, colour] == pytest.approx(curves[term].max())


def test_the_scorecard_sets_means_beside_the_languages(stored):
    card = compare(stored, scorecard=True, languages="wcs:even", pool=True).set_index("measure")
    ours, theirs = (compare(each)[card.index].astype(float) for each in (stored, "wcs:even"))
    assert len(card) == 8
    expected = [ours.mean(), ours.std(), theirs.mean(), theirs.std()]
    np.testing.assert_allclose(card[["mean", "sd", "language_mean", "language_sd"]].T, expected)
    card = card.dropna()
    np.testing.assert_allclose(
        card["gap"], ((ours.mean() - theirs.mean()) / theirs.std())[card.index]
    )
    assert ((card["gap_low"] < card["gap"]) & (card["gap"] < card["gap_high"])).all()
    x, y = ours["complexity"], theirs["complexity"]
    left_out = [
        [(x.drop(label).mean() - y.mean()) / y.std() for label in x.index],
        [(x.mean() - y.drop(label).mean()) / y.drop(label).std() for label in y.index],
    ]
    row = card.loc["complexity"]
    assert (row["gap_low"], row["gap_high"]) == pytest.approx(
        jackknife_interval(row["gap"], *left_out)
    )
    each = compare(stored, scorecard=True)
    assert each["transmission_bottleneck"].tolist() == [15] * 8 + [60] * 8


def test_consensus_is_as_defined(survey):
    said = survey.answers.query("language == 4").dropna()
    pairs = said.merge(said, on="chip").query("speaker_x != speaker_y")
    expected = (pairs["term_x"] == pairs["term_y"]).groupby(pairs["chip"]).mean().mean()
    assert compare("wcs:4")["consensus"][0] == pytest.approx(expected)


def test_summaries_and_contrasts_take_the_table(stored, tmp_path, command_here):
    table = compare(stored)
    narrow, wide = (each for _, each in table.groupby("transmission_bottleneck")["inefficiency"])
    row = summarise(table).query("measure == 'complexity'").iloc[1]
    assert row[["transmission_bottleneck", "runs"]].tolist() == [60, 3]
    assert row["mean"] == pytest.approx(table["complexity"][3:].mean())
    row = contrast(table, "transmission.bottleneck").set_index("measure").loc["inefficiency"]
    expected = stats.ttest_ind(wide, narrow, equal_var=False).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(expected)

    twice = compare(stored, generations=[1, 3])
    early, late = (each[:3] for _, each in twice.groupby("generation")["inefficiency"])
    row = contrast(twice, "generation").query("measure == 'inefficiency'").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(
        stats.ttest_rel(late, early).confidence_interval()
    )

    (tmp_path / "compared.csv").write_text(command_here("compare", stored.path).stdout)
    printed = command_here("summary", tmp_path / "compared.csv").stdout
    assert printed.splitlines()[1].startswith(f"15,n_terms,{table['n_terms'][:3].mean()}")
    with pytest.raises(InputError, match="not a table of `compare`"):
        summarise(compare(stored, pairs=True))


@pytest.mark.parametrize("speakers", [0, 2.5, "25"])
def test_the_number_of_speakers_is_checked(stored, speakers):
    with pytest.raises(InputError, match="whole number from 1"):
        interview(stored, speakers)
