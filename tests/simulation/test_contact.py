"""One-way contact, frozen groups and introduced words."""

import numpy as np
import pandas as pd
import pytest
from running import run

from huechain.experiments import (
    InputError,
    InputWarning,
    build_model,
    compare,
    interview,
    simulate,
)

SCHEMES = ["generations", "replacement", "overlapping", "closed"]
SMALL = {"space.hues": 20, "transmission.bottleneck": 12, "transmission.invention": 0}
SMALL |= {"generations": 3, "replicates": 1}
GAMES = {"communication.rounds": 1, "communication.games": 4, "communication.feedback": "always"}
AZUL = {"term": "azul", "colours": [12, 13, 14], "speakers": 0.3, "examples": 5}
DONOR = {"name": "donor", "size": 3, "frozen": True, "start.system": "random", "start.n_terms": 4}


def two_groups(first=None, second=None, **more):
    """`a` speaks English, whose words are the first six, and `b` has words of its own."""
    a = {"name": "a", "size": 10} | (first or {})
    b = {"name": "b", "size": 5, "start.system": "random", "start.n_terms": 4} | (second or {})
    return SMALL | {"population.groups": [a, b]} | more


def introducing(generation=2, **word):
    return {"schedule": [{"generation": generation, "introduce": AZUL | word}]}


def words_heard(model, group):
    return np.concatenate(
        [each.learner.examples.term for each in model.places if each.group == group]
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_contact_can_run_one_way_in_teaching_and_in_games(scheme):
    config = two_groups({"contact": 0.3}) | GAMES | {"population.scheme": scheme}
    model = build_model(config)
    model.step()
    model.step()
    english = len(model.world.words)
    assert (words_heard(model, "a") >= english).any()
    assert (words_heard(model, "b") >= english).all()


def test_a_groups_contact_is_the_share_that_it_hears_and_can_be_scheduled():
    schedule = [{"generation": 1, "population.groups.a.contact": 0.4}]
    keys = {"population.contact": 0.1, "transmission.bottleneck": 500, "schedule": schedule}
    model = build_model(two_groups() | keys)
    model.step()
    english = len(model.world.words)
    assert np.mean(words_heard(model, "a") >= english) == pytest.approx(0.4, abs=0.03)
    assert np.mean(words_heard(model, "b") < english) == pytest.approx(0.1, abs=0.03)


def test_in_games_an_outsider_is_spoken_to_by_its_own_contact():
    groups = [{"name": name, "size": 4, "contact": c} for name, c in (("a", 0), ("b", 1), ("c", 0))]
    model = build_model(SMALL | GAMES | {"population.groups": groups})
    partners = model.communities[0].peers(np.zeros(20_000, dtype=int))
    expected = [0, *[1 / 6] * 3, *[1 / 8] * 4, *[0] * 4]
    assert np.bincount(partners, minlength=12) / 20_000 == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("plain", ["0", "1"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_frozen_group_is_heard_and_never_changes(scheme, plain, monkeypatch):
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    donor = {"name": "donor", "size": 1, "frozen": True, "start.system": "none"}
    keys = {"population.contact": 0.3, "population.scheme": scheme}
    keys |= {"schedule": [{"generation": 2, "population.groups.a.size": 12}]}
    model = build_model(SMALL | GAMES | keys | {"population.groups": [donor, {"name": "a"}]})
    (founder,) = model.adults("donor")
    terms, curves = founder.learner.lexicon()
    for _ in range(3):
        model.step()
    assert model.adults("donor") == [founder] == model.places[:1]
    assert set(model.agents) == set(model.places)
    assert founder not in model.adults()
    assert np.array_equal(founder.learner.lexicon().membership, curves)
    assert terms[0] in words_heard(model, "a")


def test_a_frozen_group_has_rows_of_its_own_and_counts_for_nothing_else(tmp_path):
    config = SMALL | {"population.groups": [DONOR, {"name": "a"}], "record.memberships": True}
    results = run(config | {"record.measures": ["success", "neighbour_agreement"]}, tmp_path)
    a, donor = (results.groups.query("group == @name").reset_index() for name in ("a", "donor"))
    columns = ["n_agents", "n_terms", "agreement", "complexity", "change"]
    pd.testing.assert_frame_equal(results.generations[columns], a[columns])
    assert list(results.generations["neighbour_agreement"]) == pytest.approx(list(a["agreement"]))
    assert donor[["n_agents", "n_terms"]].to_numpy().tolist() == [[3, 4]] * 4
    foreign = set(results.group_naming.query("group == 'donor'")["term"])
    for table in (results.terms, results.naming, results.memberships, interview(results)):
        assert len(table)
        assert not foreign & set(table["term"])


def test_a_frozen_group_can_be_compared_on_its_own(tmp_path):
    rows = [f"c{n},{10 + 9 * n},{7 * n % 30 - 15},{11 * n % 40 - 20}" for n in range(9)]
    (palette := tmp_path / "chips.csv").write_text("\n".join(["colour,L,a,b", *rows]))
    config = {
        "space": {"kind": "chips", "palette": str(palette)},
        "generations": 1,
        "replicates": 1,
    }
    groups = [DONOR, {"name": "a", "start.n_terms": 1}]
    results = simulate(config | {"population.groups": groups, "transmission.invention": 0})
    assert list(compare(results)["n_terms"]) == [1]
    assert compare(results, by=["group"]).set_index("group")["n_terms"].to_dict() == {
        "donor": 4,
        "a": 1,
    }


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_share_of_the_adults_hears_the_word_before_they_are_measured_and_teach(scheme):
    config = SMALL | GAMES | introducing() | {"population.scheme": scheme, "population.size": 80}
    # With fewer agents, the word often dies with its first speakers in `overlapping`.
    config |= {"transmission.bottleneck": 60, "transmission.informativeness": 1}
    model = build_model(config)
    azul = model.world.words.index("azul")

    def colours_heard():
        examples = {agent: agent.learner.examples for agent in model.places}
        return {
            agent: own.colour[own.term == azul]
            for agent, own in examples.items()
            if azul in own.term
        }

    model.step()
    assert not colours_heard()
    assert model.measures()["loan_share"] == 0
    model.step()
    first = colours_heard()
    assert len(first) == int(0.3 * len(model.adults()) + 0.5)
    assert set(first) <= set(model.adults())
    assert all(sorted(np.bincount(own)[12:]) == [1, 2, 2] for own in first.values())
    use = [
        each.answer_chances()[each.learner.lexicon().terms == azul, 12:15].mean() for each in first
    ]
    assert 0 < model.measures()["loan_share"] == pytest.approx(sum(use) / len(model.adults()))
    model.step()
    assert set(colours_heard()) - set(first)


def test_the_word_is_introduced_once_to_its_group_and_keeps_its_spelling():
    keys = {"population.scheme": "closed"} | introducing(group="b", speakers=1)
    with pytest.warns(InputWarning, match="nothing changes over time"):
        results = simulate(two_groups() | keys)
    said = results.group_naming.query("term == 'azul'")
    assert set(zip(said["group"], said["generation"], strict=True)) == {("b", 2), ("b", 3)}
    model = results.replay(results.runs["run"][0])
    assert list(words_heard(model, "b")).count(model.world.words.index("azul")) == 5 * 5


def test_founders_who_are_learners_take_a_word_and_the_others_are_passed_over():
    terms = simulate(SMALL | introducing(0) | {"start.system": "none"}).terms
    assert list(terms.query("generation == 0 and term == 'azul'")["speakers"]) == [3]
    keys = {"population.scheme": "replacement", "population.size": 30}
    model = build_model(SMALL | keys | introducing(1, speakers=0.5))
    model.step()
    assert any(agent.is_founder for agent in model.places)
    assert sum("azul" in set(agent.membership()["term"]) for agent in model.places) == 15


def test_two_words_can_come_together_and_a_sweep_reaches_each():
    schedule = [*introducing()["schedule"], *introducing(term="red", speakers=1)["schedule"]]
    sweep = {"schedule.0.introduce.speakers": [0, 0.5]}
    terms = simulate(SMALL | {"schedule": schedule, "sweep": sweep}).terms.query("generation == 2")
    speakers = terms.set_index(["term", "schedule_0_introduce_speakers"])["speakers"]
    assert (speakers["azul"].to_dict(), speakers["red"].to_dict()) == ({0.5: 5}, {0: 10, 0.5: 10})


FROZEN = {"frozen": True}
REFUSED = {
    "every group is frozen": two_groups(FROZEN, FROZEN),
    "contact must be a number from 0 to 1": two_groups({"contact": 1.5}),
    "a frozen group hears nothing": two_groups(FROZEN | {"contact": 0.2}),
    "a frozen group learns nothing": two_groups(FROZEN | {"learner.reliability": 0.2}),
    "every group that learns sets its own": two_groups(FROZEN, {"contact": 0.2})
    | {"population.contact": 0.1},
    "only one group": SMALL | {"population.groups": [{"name": "a", "contact": 0.2}]},
    "cannot change its size": two_groups(
        FROZEN, schedule=[{"generation": 1, "population.groups.a.size": 4}]
    ),
    "cannot change population.groups.a.frozen": two_groups(
        schedule=[{"generation": 1, "population.groups.a.frozen": True}]
    ),
    "in introduce.colours, '20' is not a whole number from 0 to 19": SMALL
    | introducing(colours=[3, 20]),
    "introduce.colours must be": SMALL | introducing(colours=[]),
    "introduce.speakers must be a number from 0 to 1": SMALL | introducing(speakers=3),
    "introduce.term must be a word": SMALL | introducing(term=" "),
    "Did you mean introduce.colours": SMALL | introducing(colors=[3]),
    "introduce must be one table": SMALL | {"schedule": [{"generation": 1, "introduce": "azul"}]},
    "speak their start as written": SMALL | introducing(0),
    "the run ends before generation 4": SMALL | introducing(4),
    "'c' is no group. The groups are 'a' and 'b'": two_groups() | introducing(group="c"),
    "There are no groups": SMALL | introducing(group="c"),
    "'a' is frozen, so it cannot take 'azul'": two_groups(FROZEN) | introducing(group="a"),
    "hears only the last one's answers": SMALL
    | introducing(speakers=1)
    | {"population.scheme": "laboratory"},
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_could_not_happen_is_refused_before_any_run(message):
    with pytest.raises(InputError, match=message):
        simulate(REFUSED[message])


@pytest.mark.parametrize(
    ("word", "message"),
    [({"speakers": 0.01}, "so one hears"), ({"term": "Blue"}, "another word than 'blue'")],
)
def test_a_doubtful_introduction_earns_a_warning(word, message):
    with pytest.warns(InputWarning, match=message):
        build_model(SMALL | introducing(**word))


@pytest.mark.slow
def test_loanword_spreads_only_with_contact_and_its_control_stays_apinaye(shared_data):
    survey = shared_data / "wcs"
    results = simulate(
        "loanword",
        overrides=["replicates=2", "generations=3", "transmission.informativeness=0"],
        wcs=survey,
    )
    use = results.generations.query("generation == 3").groupby("condition")["loan_share"].mean()
    assert (
        0 == use["no contact"] < use["1 adult of 10"] < use["5 adults of 10"] < use["every adult"]
    )
    control = compare(results, languages="wcs:odd", wcs=survey).query("condition == 'no contact'")
    assert list(control["nearest_language"]) == [9, 9]
