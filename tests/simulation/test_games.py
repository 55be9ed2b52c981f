"""Games between peers, read back from what the players remember."""

import itertools

import numpy as np
import pytest
from running import assert_same_tables, run
from speech_paths import about

from huechain.experiments import InputError, build_model, simulate
from huechain.learners import Examples
from huechain.simulation.games import communicate

SCHEMES = ["generations", "replacement", "overlapping", "closed"]
NEED = np.array([1, 1, 4, 4, 1, 1, 0, 2, 2, 1, 3, 1]) / 21
SMALL = {"space": {"hues": 12, "need": NEED}, "population.size": 3, "start.system": "none"}


def players(lessons, keys):
    """A model whose agents have learned `lessons`, and have then played one round."""
    model = build_model(SMALL | {"communication.rounds": 1} | keys)
    for agent, lesson in zip(model.places, lessons, strict=True):
        blueprint = agent.learner.blueprint
        agent.learner, agent.age = blueprint.learner(blueprint, agent.unique_id), 39
        agent.learner.learn(Examples(*np.array(lesson, dtype=np.int64).reshape(2, -1)))
    before = model.snapshot_of(model.places)
    expected = model.measures()["success"]
    communicate(model)
    new = [
        agent.learner.examples.where(np.arange(len(agent.learner.examples.term)) >= len(lesson[0]))
        for agent, lesson in zip(model.places, lessons, strict=True)
    ]
    return before, expected, new


LESSONS = [
    ([0, 0, 1, 1], [1, 3, 8, 10]),
    ([0, 1, 2, 2], [2, 9, 5, 6]),
    ([1, 1, 1], [7, 8, 11]),
]


def chances(before, agent, word):
    """The agent's use of a word and its membership, which is `None` if it lacks the word."""
    own = before.of([agent])
    if word not in own.terms:
        return np.zeros(12), None
    return own.use[own.terms == word][0], own.membership[own.terms == word][0]


@pytest.mark.parametrize("production", ["best", "match", "hypothesis"])
def test_guess_succeeds_as_often_as_the_measure_expects(production):
    keys = {"communication": {"games": 3000, "tolerance": 1.5}}
    before, measured, new = players(LESSONS, keys | {"transmission.production": production})
    apart = abs(np.arange(12)[:, None] - np.arange(12))
    reward = np.exp(-(np.minimum(apart, 12 - apart) ** 2) / (2 * 1.5**2))
    expected = 0
    for (speaker, hearer), word in itertools.product(itertools.permutations(range(3), 2), range(3)):
        membership = chances(before, hearer, word)[1]
        guess = NEED if membership is None else NEED * membership / (NEED @ membership)
        expected += (NEED * chances(before, speaker, word)[0]) @ reward @ guess / 6
    assert measured == pytest.approx(expected, rel=1e-12)
    assert sum(len(each.term) for each in new) / 2 / 9000 == about(expected, 9000)


@pytest.mark.parametrize("context", [2, 3])
def test_discriminate_picks_the_colour_on_show_that_fits_best(context):
    keys = {"communication": {"games": 3000, "game": "discriminate", "context": context}}
    before, _, new = players(LESSONS, keys)
    expected = 0
    for shown in itertools.permutations(np.flatnonzero(NEED), context):
        needs = NEED[list(shown)]
        chance = np.prod(needs / (1 - needs.cumsum() + needs))
        for (speaker, hearer), word in itertools.product(
            itertools.permutations(range(3), 2), range(3)
        ):
            if said := chances(before, speaker, word)[0][shown[0]]:
                membership = chances(before, hearer, word)[1]
                fit = np.zeros(context) if membership is None else membership[list(shown)]
                best = fit >= fit.max() * (1 - 1e-12)
                expected += chance * said * best[0] / best.sum() / 6
    assert sum(len(each.term) for each in new) / 2 / 9000 == about(expected, 9000)


def test_with_feedback_always_the_hearer_remembers_a_failure_too():
    keys = {"communication": {"games": 1000, "feedback": "always"}}
    _, expected, new = players(LESSONS, keys)
    assert sum(len(each.term) for each in new) / 3000 - 1 == about(expected, 3000)


def test_a_speaker_with_no_words_is_silent_unless_it_invents():
    nothing = [([], [])] * 3
    keys = {"communication": {"games": 500, "feedback": "always", "tolerance": 1e-300}}
    _, expected, new = players(nothing, keys)
    assert np.isnan(expected)
    assert not any(len(each.term) for each in new)
    _, _, new = players(nothing, keys | {"communication.invention": 0.2})
    assert len({term for each in new for term in each.term}) / 1500 == about(0.2, 1500)


def test_a_lone_agent_plays_with_itself_and_remembers_each_game_once():
    keys = {"population.size": 1, "communication": {"games": 2000}}
    _, expected, (new,) = players(LESSONS[:1], keys)
    assert len(new.term) / 2000 == about(expected, 2000)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_games_follow_the_network_and_age_nobody(scheme):
    population = {"scheme": scheme, "size": 8, "network": "ring", "teachers": 1}
    games = {"rounds": 1, "games": 40, "feedback": "always"}
    model = build_model({"population": population, "communication": games, "start.system": "none"})
    for agent in model.places:
        agent.age = 30
    communicate(model)
    for place, agent in enumerate(model.places):
        assert set((agent.learner.lexicon().terms - place) % 8) == {7, 0, 1}
        assert agent.age == 30


def test_only_adults_start_games():
    games = {"rounds": 1, "games": 60, "feedback": "always"}
    config = {"population": {"scheme": "overlapping", "size": 4}, "start.system": "none"}
    model = build_model(config | {"communication": games})
    for agent, age in zip(model.places, [30, 0, 0, 0], strict=True):
        agent.age = age
    communicate(model)
    known = [agent.learner.lexicon().terms.tolist() for agent in model.places]
    assert known == [[0], [0, 1], [0, 2], [0, 3]]


def test_contact_applies_to_games_and_noise_does_not():
    groups = [{"name": "a", "size": 2}, {"name": "b", "size": 2}]
    games = {"rounds": 1, "games": 500, "feedback": "always", "tolerance": 1e-9}
    config = {"population": {"groups": groups, "contact": 0.3}, "start.system": "none"}
    noise = {"colour": 1, "word": 1, "jitter": 9}
    need = {"space.need": [1] * 50 + [0] * 50}
    model = build_model(config | need | {"communication": games, "noise": noise})
    communicate(model)
    heard = [(p, a.learner.examples.term[1:]) for p, a in enumerate(model.places)]
    foreign = sum(((terms < 2) != (place < 2)).sum() for place, terms in heard)
    assert foreign / 2000 == about(0.3, 2000)
    assert all(agent.learner.examples.colour[1:].max() < 50 for agent in model.places)


def everything():
    games = {"rounds": 2, "games": 4, "invention": 0.05}
    groups = [{"name": "a", "size": 3}, {"name": "b", "size": 4, "learner.kind": "continuous"}]
    conditions = [
        {"name": "guess", "population.network": "ring", "transmission.informativeness": 1},
        {"name": "discriminate", "communication": {"game": "discriminate", "context": 3}},
        {"name": "groups", "population": {"groups": groups, "contact": 0.2}},
        {"name": "later", "schedule": [{"generation": 2, "communication.rounds": 0}]},
    ]
    return {
        "replicates": 1,
        "generations": 3,
        "space.hues": 20,
        "transmission": {"bottleneck": 10, "frequency": 0.3},
        "communication": games,
        "record.measures": ["kept", "terms_per_agent", "neighbour_agreement"],
        "sweep": {"population.scheme": SCHEMES},
        "conditions": conditions,
    }


@pytest.mark.slow
def test_with_games_a_seed_gives_one_run_on_any_workers_resumed_or_replayed(tmp_path):
    whole = run(everything(), tmp_path)
    run(everything(), tmp_path, "sweep.population.scheme=['replacement']", out="resumed")
    assert_same_tables(whole.path, run(everything(), tmp_path, out="resumed", workers=2).path)
    for run_id, rows in whole.generations.groupby("run"):
        model = whole.model(run_id)
        for _ in range(3):
            for agent in model.agents:
                agent.membership()
            model.step()
        last = rows.iloc[-1]
        for name, value in model.measures().items():
            assert value == pytest.approx(last[name], nan_ok=True)


@pytest.mark.parametrize("space", ["hue", "taxonomy", "chips"])
@pytest.mark.parametrize("game", ["guess", "discriminate"])
def test_games_raise_success_on_every_space(space, game, made_up_survey):
    config = {"replicates": 3, "generations": 8, "space.kind": space, "start.system": "random"}
    config |= {
        "population.scheme": "closed",
        "transmission": {"bottleneck": 8, "informativeness": 1},
    }
    games = {"rounds": 2, "games": 30, "game": game}
    table = simulate(config | {"communication": games}, wcs=made_up_survey).generations
    success = table.groupby("generation")["success"].mean()
    assert success[8] > success[1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"rounds": 1, "game": "discriminate", "context": 101},
            "more colours on show than the 100",
        ),
        ({"rounds": 100_000, "games": 100_000}, "games a generation pass the limit"),
        ({"games": 5}, "communication.rounds is 0"),
        ({"tolerance": 2}, "communication.rounds is 0"),
        ({"rounds": 1, "context": 3}, "only the game `discriminate`"),
        ({"round": 1}, "communication.round is not a key. Did you mean communication.rounds?"),
        ({"rounds": 1, "game": "gues"}, "must be one of guess and discriminate"),
    ],
)
def test_bad_games(keys, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        build_model({"communication": keys})


def test_the_tolerance_may_be_spelled_out_and_serves_success_without_games():
    assert "success" not in build_model({"communication.tolerance": 5}).measures()
    config = {"record.measures": ["success"]}
    default, same, wide = (
        build_model(config | keys).measures()["success"]
        for keys in ({}, {"communication.tolerance": 5}, {"communication.tolerance": 1e9})
    )
    assert default == same < wide == pytest.approx(1)
