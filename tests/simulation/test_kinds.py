"""Kinds of agent: who is born, what each kind does, and how each is measured."""

import numpy as np
import pandas as pd
import pytest
from running import run
from speech_paths import counting_compiled_loops

from huechain.experiments import (
    InputError,
    build_model,
    compare,
    contrast,
    load_results,
    simulate,
    summarise,
)
from huechain.experiments.people.runs import stored_adults

SCHEMES = ["generations", "replacement", "overlapping", "closed"]
SMALL = {"space.hues": 20, "transmission.bottleneck": 12, "generations": 3, "replicates": 1}
BOLD = {"name": "bold", "share": 0.4, "learner.reliability": 0.5, "transmission.frequency": 2}
GROUPS = [{"name": "a", "size": 6}, {"name": "b", "size": 5, "learner.width_bias": -1}]
GAMES = {"communication.rounds": 2, "communication.games": 3}
DEAF_TO_MOST = {"learner.salient_hues": [3], "learner.background_salience": 0}


def with_kinds(*kinds, **more):
    return SMALL | {"population.kinds": list(kinds)} | more


@pytest.fixture
def chips(tmp_path):
    """Twelve chips in pairs, whose two differ only in a*."""
    rows = [
        f"c{n}{side},{20 + 12 * n},{a},{25 * (n % 3)}"
        for n in range(6)
        for side, a in (("g", -50), ("r", 50))
    ]
    (path := tmp_path / "chips.csv").write_text("\n".join(["colour,L,a,b", *rows]))
    return {"space.kind": "chips", "space.palette": str(path), "start.n_terms": 5}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_kinds_are_drawn_afresh_at_birth_in_their_shares(scheme):
    rare = {"name": "rare", "share": 0.1, "learner.reliability": 0.3}
    keys = {"population.scheme": scheme, "population.size": 500, "transmission.bottleneck": 2}
    model = build_model(with_kinds(BOLD, rare) | keys | GAMES)
    founders = list(model.places)
    model.step()
    for agents in (founders, model.places):
        shares = pd.Series([agent.kind for agent in agents]).value_counts(normalize=True)
        assert dict(shares) == pytest.approx({"default": 0.5, "bold": 0.4, "rare": 0.1}, abs=0.07)
    pairs = [(old, new) for old, new in zip(founders, model.places, strict=True) if old is not new]
    # By chance alone, 0.5² + 0.4² + 0.1² of the newborns have the kind of the agent before them.
    assert np.mean([old.kind == new.kind for old, new in pairs]) == pytest.approx(0.42, abs=0.09)
    found = {(agent.kind, agent.learner.settings.reliability) for agent in model.places}
    assert found == {("default", 0.8), ("bold", 0.5), ("rare", 0.3)}


def test_a_kinds_keys_override_its_groups_and_inherit_the_rest():
    groups = [{"name": "a", "size": 30, "learner": {"reliability": 0.9, "width_bias": -1}}]
    model = build_model(with_kinds(BOLD) | {"population.groups": groups})
    model.step()
    found = {
        (agent.kind, agent.learner.settings.reliability, agent.learner.settings.width_bias)
        for agent in model.places
    }
    assert found == {("default", 0.9, -1), ("bold", 0.5, -1)}


@pytest.mark.parametrize("plain", ["0", "1"])
def test_each_kind_speaks_by_its_own_score_and_follows_the_schedule(plain, monkeypatch):
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    kind = BOLD | {"transmission.sharpness": 3}
    schedule = [{"generation": 2, "transmission.informativeness": 1}]
    model = build_model(with_kinds(kind, schedule=schedule) | {"transmission.production": "match"})
    model.step()
    model.step()
    assert {agent.kind for agent in model.places} == {"default", "bold"}
    for agent in model.places:
        frequency, sharpness = (2, 3) if agent.kind == "bold" else (0, 1)
        curves = agent.learner.lexicon().membership
        score = curves * (agent.examples_by_term() ** frequency / curves.mean(axis=1))[:, None]
        expected = score**sharpness / (score**sharpness).sum(axis=0)
        assert agent.answer_chances() == pytest.approx(expected)


def test_only_a_dichromat_cannot_tell_red_from_green(chips):
    kind = {"name": "dichromat", "share": 0.5, "space.red_green": 0}
    model = build_model(chips | {"population.kinds": [kind]})
    model.step()
    confuses = set()
    for agent in model.places:
        curves = agent.learner.lexicon().membership
        confuses.add((agent.kind, np.allclose(curves[:, ::2], curves[:, 1::2])))
    assert confuses == {("dichromat", True), ("default", False)}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("game", [True, False])
@pytest.mark.filterwarnings("ignore:with the scheme closed")
def test_each_kind_hears_by_its_own_salience(scheme, game):
    kind = {"name": "narrow", "share": 0.5} | DEAF_TO_MOST
    keys = {"population.scheme": scheme, "population.size": 16}
    if game:
        # Few games succeed, so an agent seldom remembers a topic that was drawn for its hearer.
        keys |= GAMES | {"communication.feedback": "always", "communication.tolerance": 1e-3}
    model = build_model(with_kinds(kind) | keys)
    model.step()
    heard = {"narrow": [], "default": []}
    for agent in model.places:
        heard[agent.kind] += agent.learner.examples.colour.tolist()
    assert np.mean(np.array(heard["narrow"]) == 3) > (0.9 if game else 0.999)
    assert np.mean(np.array(heard["default"]) == 3) < 0.3


NEURAL = {"learner.kind": "neural", "transmission.fixed_terms": True, "start.system": "untrained"}
MIXED = {
    "one network": with_kinds(BOLD),
    "groups": with_kinds(BOLD) | {"population.groups": GROUPS, "population.contact": 0.2},
    "games": with_kinds(BOLD, {"name": "som", "share": 0.3, "learner.kind": "som"}) | GAMES,
}


@pytest.mark.parametrize("scheme", SCHEMES[:3])
@pytest.mark.parametrize("name", MIXED)
def test_the_compiled_code_gives_the_plain_run(name, scheme, monkeypatch):
    config = MIXED[name] | {"population.scheme": scheme, "transmission.production": "match"}
    with counting_compiled_loops() as loops:
        compiled = simulate(config)
    assert bool(loops) == (scheme == "overlapping" and name != "games")
    monkeypatch.setenv("HUECHAIN_PLAIN", "1")
    plain = simulate(config)
    for table in ("generations", "groups", "group_naming"):
        pd.testing.assert_frame_equal(compiled.read(table), plain.read(table), atol=1e-9)


@pytest.mark.slow
def test_rewarded_learners_of_two_kinds_play_as_the_plain_code_has_them(chips, monkeypatch):
    kind = {"name": "dichromat", "share": 0.5, "space.red_green": 0}
    config = (
        chips | NEURAL | GAMES | {"population.kinds": [kind], "transmission.production": "match"}
    )
    config |= {"generations": 1, "replicates": 1, "population.size": 8}
    compiled = simulate(config).groups
    assert compiled["n_agents"].min() > 0
    monkeypatch.setenv("HUECHAIN_PLAIN", "1")
    pd.testing.assert_frame_equal(compiled, simulate(config).groups, atol=1e-4)


def test_no_word_is_introduced_to_a_kind_that_cannot_learn_one(chips):
    kind = {"name": "net", "share": 0.5, "learner.kind": "neural"}
    schedule = [{"generation": 1, "introduce": {"term": "azul", "colours": ["c1g"]}}]
    keys = {"population.kinds": [kind], "schedule": schedule, "transmission.fixed_terms": True}
    with pytest.raises(InputError, match=r"the kind 'net': .* none can be introduced"):
        simulate(chips | keys)


def test_a_kind_is_measured_over_its_own_adults_in_every_group():
    config = MIXED["groups"] | {"transmission.production": "match", "record.memberships": True}
    results = simulate(config)
    model = results.replay(results.runs["run"][0])
    last = results.groups.query("generation == 3").set_index("group")
    assert last["is_kind"].to_dict() == {"a": False, "b": False, "default": True, "bold": True}

    def use(agent):
        words = map(model.world.spell, agent.learner.lexicon().terms)
        return pd.DataFrame(agent.answer_chances(), index=list(words))

    def agreement(one, other):
        return (use(one) * use(other)).sum().mean()

    for name, column in (("bold", "kind"), ("a", "group")):
        own = [agent for agent in model.places if getattr(agent, column) == name]
        rest = [agent for agent in model.places if agent not in own]
        within = [agreement(one, other) for one in own for other in own if one is not other]
        between = [agreement(one, other) for one in own for other in rest]
        expected = [len(own), np.mean(within), np.mean(between)]
        assert list(
            last.loc[name, ["n_agents", "agreement", "agreement_between"]]
        ) == pytest.approx(expected)
    kinds = results.memberships.query("generation == 3").groupby("agent")["kind"].first()
    assert kinds.to_dict() == {agent.unique_id: agent.kind for agent in model.places}
    whole = summarise(results, burn_in=3).set_index("measure")["mean"]
    assert whole["agreement_between"] == pytest.approx(last.loc["a", "agreement_between"])


def test_sweeps_ranges_and_overrides_reach_a_kind(tmp_path):
    sweep = {"population.kinds.bold.share": [0, 1]}
    vary = {"population.kinds.bold.learner.width_bias": {"low": -2, "high": -1}}
    config = with_kinds(BOLD, sweep=sweep, vary=vary, replicates=2)
    results = run(config, tmp_path, "population.kinds.0.learner.reliability=0.7")
    born = results.groups.groupby("population_kinds_bold_share")["group"].unique()
    assert born.map(list).to_dict() == {0: ["default"], 1: ["bold"]}
    row = results.runs.iloc[-1]
    settings = load_results(results.path).replay(row["run"]).places[0].learner.settings
    assert settings.reliability == 0.7
    assert settings.width_bias == row["population_kinds_bold_learner_width_bias"]
    again = run(results.path / "config.toml", tmp_path)
    pd.testing.assert_frame_equal(again.groups, results.groups)


def test_kinds_are_summarised_and_contrasted_as_groups_are():
    results = simulate(with_kinds(BOLD, replicates=3) | {"population.size": 20})
    means = summarise(results, by="group").pivot(index="measure", columns="group", values="mean")
    found = contrast(results, "group").set_index("measure")["difference"]
    assert "is_kind" not in means.index
    assert dict(found) == pytest.approx(dict(means["bold"] - means["default"]))
    assert "agreement_between" not in set(summarise(results)["measure"])


def test_interviews_of_a_kind_ask_only_that_kind(chips, tmp_path):
    kind = {"name": "dichromat", "share": 0.5, "space.red_green": 0}
    keys = {"generations": 1, "replicates": 1, "transmission.production": "match"}
    results = run(chips | keys | {"population.kinds": [kind]}, tmp_path)
    (name,) = results.runs["run"]
    ((_, _, adults),) = stored_adults(results, {name: results.space(name)})
    for kind, confuses in (("dichromat", True), ("default", False)):
        for rows in adults.rows_of_each(25, kind):
            assert np.allclose(adults.chances[rows, ::2], adults.chances[rows, 1::2]) == confuses
    assert list(compare(results, by=["group"])["group"]) == ["default", "dichromat"]


def test_a_laboratory_participant_counts_for_its_own_kind_alone(chips):
    kind = {"name": "dichromat", "share": 0.5, "space.red_green": 0}
    keys = {"population.scheme": "laboratory", "transmission.bottleneck": 8, "generations": 2}
    results = simulate(chips | keys | {"population.kinds": [kind], "replicates": 6})
    present = results.groups.query("n_agents == 1").reset_index(drop=True)
    columns = ["run", "generation", "complexity", "coverage"]
    pd.testing.assert_frame_equal(present[columns], results.generations[columns])
    last = present.query("generation == 2")
    assert set(last["group"]) == {"default", "dichromat"}
    compared = compare(results, by=["group"])
    assert list(zip(compared["run"], compared["group"], strict=True)) == list(
        zip(last["run"], last["group"], strict=True)
    )


REFUSED = {
    "share must be a number from 0 to 1": with_kinds(BOLD | {"share": 1.2}),
    "share is missing": with_kinds({"name": "bold"}),
    "add up to 1.1": with_kinds(BOLD, {"name": "other", "share": 0.7}),
    "add up to 1.3": with_kinds(
        BOLD, {"name": "other", "share": 0}, sweep={"population.kinds.other.share": [0, 0.9]}
    ),
    "add up to 1.2": with_kinds(
        BOLD, {"name": "other"}, vary={"population.kinds.other.share": {"low": 0, "high": 0.8}}
    ),
    "needs a `name` of its own": with_kinds(BOLD, BOLD),
    "is the kind that has the share left over": with_kinds(BOLD | {"name": "default"}),
    "which no group has": with_kinds(BOLD | {"name": "a"}) | {"population.groups": GROUPS},
    "nothing named 'timid'": with_kinds(BOLD, sweep={"population.kinds.timid.share": [0.1]}),
    "bottleneck cannot differ between kinds": with_kinds(BOLD | {"transmission.bottleneck": 5}),
    "'bold': transmission.frequency must be": with_kinds(BOLD | {"transmission.frequency": -1}),
    "space.need is the same for every kind": with_kinds(BOLD | {"space.need": "wcs"}),
    "can only perceive the hues differently": with_kinds(BOLD | {"space.hues": 30}),
    "bold.space.red_green is set, but .* not chips": with_kinds(BOLD | {"space.red_green": 0}),
    "bold.transmission.sharpness is set, but": with_kinds(BOLD | {"transmission.sharpness": 2}),
    "bold.learner.relibility is set, but": with_kinds(BOLD | {"learner.relibility": 0.2}),
    "every kind sets its own": with_kinds(BOLD | {"share": 1}) | {"learner.reliability": 0.3},
    "'bold': with the learner bayes, in learner.salient_hues": with_kinds(
        BOLD | {"learner.salient_hues": [20]}
    ),
    "kinds.0.noise.word is not a key": with_kinds(BOLD | {"noise.word": 0.1}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_kind_is_refused_before_any_run(message):
    with pytest.raises(InputError, match=message):
        simulate(REFUSED[message])


def test_shares_that_add_up_to_one_leave_no_default():
    kinds = [{"name": str(share).replace(".", ""), "share": share} for share in (0.7, 0.2, 0.1)]
    assert set(simulate(with_kinds(*kinds)).groups["group"]) == {"07", "02", "01"}
