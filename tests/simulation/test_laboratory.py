"""The scheme `laboratory`, and that its folder reads as one of a lab's own chains does."""

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import (
    InputError,
    InputWarning,
    build_model,
    compare,
    export_results,
    import_chains,
    likelihood,
    methods_paragraph,
    run_experiment,
    simulate,
)
from huechain.experiments.plots import write_report
from huechain.simulation import check_scheme
from huechain.simulation.laboratory import Laboratory

SKEWED = [10, 5, 4, 3, 2, 2, 1, 1, 1, 1]
TREE = {"kind": "taxonomy"}


def lab(space=None, transmission=None, **more):
    return {
        "replicates": 3,
        "generations": 4,
        "space": space or {"kind": "grid", "shape": [8, 8]},
        "population": {"scheme": "laboratory"},
        "transmission": {"bottleneck": 32, "exposures": 4, "fixed_terms": True}
        | {"production": "match"}
        | (transmission or {}),
        "start": {"system": "random", "n_terms": 4},
    } | more


def skewed(**more):
    return lab({"kind": "grid", "shape": [10]}, {"bottleneck": 10, "exposures": SKEWED}, **more)


def test_a_participant_is_shown_different_colours_with_the_last_ones_answers():
    results = simulate(lab(noise={"word": 0.2}))
    answers = results.answers.set_index(["run", "generation", "colour"])
    assert answers.index.is_unique
    assert len(answers) == 3 * 5 * 64
    assert answers["term"].groupby("run").nunique().eq(4).all()
    times = results.training.groupby(["run", "generation", "colour", "term"]).size()
    assert times.eq(4).all()
    assert times.groupby(["run", "generation"]).size().tolist() == [32] * 12
    assert answers["trained"].sum() == times.sum()
    for run, generation, colour, term in times.index:
        assert answers["term"][run, generation - 1, colour] == term
        assert answers["taught"][run, generation, colour] == term
    assert answers["taught"].notna().equals(answers["trained"] > 0)
    lists = results.training.groupby(["run", "generation"])["colour"].agg(frozenset)
    assert lists.is_unique


def test_each_colour_can_have_its_own_count():
    results = simulate(skewed())
    for _, trials in results.training.groupby(["run", "generation"]):
        assert np.bincount(trials["colour"]).tolist() == SKEWED
        assert trials["trial"].tolist() == list(range(1, 31))


def test_colours_are_drawn_by_need_and_never_with_no_exposures():
    space = {"kind": "grid", "shape": [4], "need": [6, 3, 1, 10]}
    config = lab(space, {"bottleneck": 1, "exposures": [1, 1, 1, 0]}, replicates=1, generations=600)
    shown = np.bincount(simulate(config).training["colour"], minlength=4) / 600
    assert shown == pytest.approx([0.6, 0.3, 0.1, 0], abs=0.05)
    assert shown[3] == 0


def test_the_learner_hears_the_training_list_unless_there_is_colour_noise():
    for noise, alike in (({}, True), ({"colour": 0.5}, False)):
        model = build_model(lab(noise=noise, replicates=1))
        model.step()
        (participant,) = model.agents
        heard, shown = participant.learner.examples, participant.session.shown
        assert np.array_equal(heard.term, shown.term)
        assert np.array_equal(heard.colour, shown.colour) == alike


def test_answers_have_slips_and_inventions_but_the_start_has_none():
    keys = {"fixed_terms": False, "invention": 0.2, "production": "best", "exposures": 1}
    config = lab({"kind": "hue"}, keys, start={"system": "english"}, noise={"word": 0.3})
    model = build_model(config | {"replicates": 1})
    assert np.array_equal(model.session.snapshot.use, model.places[0].learner.lexicon().membership)
    slips = inventions = 0
    for _ in range(10):
        model.step()
        knows, answers = model.snapshot_of(model.places), model.session.answers
        known = np.isin(answers, knows.terms)
        inventions += (~known).sum()
        slips += (knows.terms[knows.use.argmax(axis=0)] != answers)[known].sum()
    assert inventions / 1000 == pytest.approx(0.2, abs=0.04)
    assert slips / (1000 - inventions) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(
    "config",
    [
        lab(noise={"word": 0.1}),
        skewed(),
        lab({"kind": "hue", "hues": 40}, {"fixed_terms": False, "invention": 0.05}),
    ],
    ids=["32 of 64", "skewed", "open vocabulary"],
)
def test_exported_and_imported_answers_give_the_same_tables_and_likelihood(config, tmp_path):
    ours = run_experiment(config, tmp_path / "ours", workers=1, figures=False)
    export_results(ours)
    keys = {f"space.{key}": value for key, value in config["space"].items()}
    keys["transmission.fixed_terms"] = config["transmission"]["fixed_terms"]
    theirs = import_chains(ours.path / "csv" / "answers.csv", tmp_path / "theirs", overrides=keys)
    chains = theirs.runs.set_index("run")["chain"]

    def alike(one, other, but=()):
        other = other.assign(run=other["run"].map(chains))
        columns = list(one.columns.drop(["replicate", *but], errors="ignore"))
        order = list(one.columns.intersection(["run", "generation", "colour", "term", *columns]))
        one, other = (
            t[columns].sort_values(order, ignore_index=True) for t in (one[columns], other)
        )
        pd.testing.assert_frame_equal(one, other)

    assert set(ours.tables) - set(theirs.tables) == {"training"}
    for table in set(theirs.tables) - {"runs"}:
        alike(ours.read(table), theirs.read(table), but=["coverage", "overlap"])
    assert ours.generations["coverage"].between(0, 1).all()
    assert ours.generations["coverage"].min() < 1
    model = {"space": config["space"], "replicates": 1, "noise": {"word": 0.1}}
    model["transmission"] = {"production": "match", "sharpness": 2}
    scored = [likelihood(results, model) for results in (ours, theirs)]
    assert len(scored[0]) == 12
    alike(*scored, but=["chain"])


@pytest.mark.parametrize("space", [{"kind": "hue"}, {"kind": "grid", "shape": [6, 6]}, TREE])
@pytest.mark.parametrize("rule", ["best", "match", "hypothesis"])
def test_the_plain_path_gives_the_same_answers(space, rule, monkeypatch):
    config = lab(space, {"production": rule, "bottleneck": 12}, noise={"word": 0.1}, replicates=1)
    config["record"] = {"measures": ["success", "kept", "terms_per_agent"]}
    monkeypatch.delenv("HUECHAIN_PLAIN", raising=False)
    fast = simulate(config)
    monkeypatch.setenv("HUECHAIN_PLAIN", "1")
    plain = simulate(config)
    pd.testing.assert_frame_equal(fast.answers, plain.answers)
    pd.testing.assert_frame_equal(fast.generations, plain.generations, rtol=1e-9)
    assert fast.generations["terms_per_agent"].eq(fast.generations["n_terms"]).all()


def test_compare_takes_a_chain_by_its_answers_and_interviews_other_runs(made_up_survey):
    config = lab({"kind": "chips"}, replicates=2, noise={"word": 0.3})
    config["conditions"] = [
        {"name": "lab", "population.scheme": "laboratory"},
        {"name": "crowd", "population.scheme": "generations"},
    ]
    del config["population"]
    results = simulate(config, wcs=made_up_survey)
    table = compare(results, wcs=made_up_survey, overrides=["space.need=own"])
    table = table.merge(results.generations, on=["run", "generation", "condition"])
    chains, crowds = (table[table["condition"] == name] for name in ("lab", "crowd"))
    assert len(chains) == len(crowds) == 2
    assert chains["n_terms_x"].eq(chains["n_terms_y"]).all()
    assert chains["consensus"].isna().all()
    assert crowds["consensus"].notna().all()


@pytest.mark.slow
def test_the_report_claims_no_interviews(made_up_survey, tmp_path):
    config = lab({"kind": "chips"}, replicates=2, generations=1)
    results = simulate(config, wcs=made_up_survey)
    page = write_report(results, out=tmp_path / "report.html", wcs=made_up_survey)
    text = page.read_text(encoding="utf-8")
    assert "measured under the survey" in text
    assert "25 interviews" not in text
    assert "measured by its participant's answers" in text


def test_a_stored_chain_replays(tmp_path):
    results = run_experiment(skewed(), tmp_path / "out", workers=1, figures=False)
    assert results.replay(results.runs["run"][1]).generation == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"population.size": 2}, "one participant a generation"),
        ({"communication.rounds": 1}, "plays no games"),
        ({"transmission.examples_per_term": 2}, "In place of transmission.examples_per_term"),
        ({"transmission.bottleneck": 65}, "It is 65, and must be from 1 to 64"),
        ({"transmission.bottleneck": 0}, "It is 0, and must be from 1 to 64"),
        ({"transmission.exposures": [1, 2]}, "lists 2 counts, and there are 64"),
        ({"transmission.exposures": [1] * 9 + [0] * 55}, "from 1 to 9, those whose need"),
        ({"transmission.exposures": [0] * 64}, "is 0 for every"),
        ({"transmission.exposures": 0}, "transmission.exposures must be"),
        ({"population.teachers": 1}, "learns from the one before"),
        ({"population.scheme": "generations"}, "only the scheme `laboratory` reads it"),
    ],
)
def test_what_a_lab_could_not_run_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        simulate(lab(), overrides=changes)


def test_salience_earns_a_warning():
    with pytest.warns(InputWarning, match="remembers all that is shown"):
        simulate(lab(learner={"salient_hues": [3]}, generations=1))


def test_the_methods_say_what_was_shown():
    text = methods_paragraph(simulate(lab(generations=1)))
    assert "the last one's answers for 32 of the" in text
    assert "came up 4 times." in text
    assert "remembered" not in text
    assert "came up [10, 5, 4, 3, 2, 2, 1, 1, 1, 1] times, in the order of" in methods_paragraph(
        simulate(skewed(generations=1))
    )


class EveryOther(Laboratory):
    def choose_colours(self):
        return np.arange(0, self.model.phase.space.size, 2)


def test_a_subclass_chooses_the_colours():
    check_scheme(EveryOther)
    results = simulate(lab(population={"scheme": EveryOther}))
    assert set(results.training["colour"]) == set(range(0, 64, 2))
    assert "came up 4 times." in methods_paragraph(results)
