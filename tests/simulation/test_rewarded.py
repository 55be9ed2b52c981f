"""Games in which learners take the rewards: the neural learner's, and a user's own."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from plain_neural import small_chain

from huechain.experiments import InputError, build_model
from huechain.learners import RewardedLearner
from huechain.learners.neural.learner import Neural
from huechain.learners.stateful import GuessingGame
from huechain.simulation import Scheme, games
from huechain.simulation.games import Guess, for_learners

NO_GAMES = {"communication__rounds": None, "communication__games": None}
NOT_NEURAL = {"learner__steps": None, "learner__learning_rate": None}


def groups(contact=0.3, **second):
    both = [{"name": "a", "size": 2}, {"name": "b", "size": 3} | second]
    return {"population__size": None, "population__groups": both, "population__contact": contact}


class HalfAreAdults(Scheme):
    def step(self):
        children = self.birth([0, 1])
        self.teach(children)
        self.replace(children)

    def adults(self):
        return self.model.places[1::2]


class TaughtAgain(Scheme):
    def step(self):
        self.teach(self.model.places)


ALIKE = {
    "alone": {},
    "ring": {"population__size": 5, "population__network": "ring"},
    "groups": groups(learner={"salient_hues": [1, 2, 3], "background_salience": 0.2}),
    "closed": {"population__size": 2, "population__scheme": "closed"},
    "replacement": {"population__size": 3, "population__scheme": "replacement"},
    "some adults": {"population__size": 4, "population__scheme": HalfAreAdults},
    "taught again": {"population__size": 2, "population__scheme": TaughtAgain},
    "schedule": {
        "population__scheme": "closed",
        "communication__rounds": 0,
        "schedule": [
            {"generation": 2, "communication.rounds": 4, "space.need": "wcs"},
            {"generation": 3, "population.size": 3},
        ],
    },
}
UNLIKE = {
    "beside bayes": groups(learner={"kind": "bayes"}),
    "two sizes": groups(learner={"hidden_units": 3}),
    "written founders": {
        "population__size": 5,
        "population__scheme": "replacement",
        "start__system": "random",
        "generations": 1,
    },
}


@pytest.fixture
def built(made_up_survey):
    return lambda **keys: build_model(small_chain(**keys), wcs=made_up_survey)


def ending(model, look=lambda model: model):
    while model.running:
        model = look(model)
        model.step()
    return model.measures(), model.snapshot().membership.tolist(), model.rng.random()


def assert_same(one, other):
    np.testing.assert_equal(one, other)


@pytest.mark.parametrize("case", ALIKE)
def test_compiled_rounds_give_exactly_the_engines_own(case, built, monkeypatch):
    monkeypatch.setattr(games, "_GAMES_AT_ONCE", 20)
    with monkeypatch.context() as patch:
        patch.delattr(games, "_speak")
        compiled = ending(built(**ALIKE[case]))
    monkeypatch.setattr(games, "play_rounds", games.play_rounds.__wrapped__)
    assert_same(ending(built(**ALIKE[case])), compiled)


def looked_at(model):
    model.measures()
    for agent in model.places:
        agent.membership()
    return model


@pytest.mark.parametrize("case", ALIKE | UNLIKE)
def test_looking_and_copying_change_nothing(case, built):
    keys = (ALIKE | UNLIKE)[case]
    expected = ending(built(**keys))
    assert_same(ending(built(**keys), looked_at), expected)
    assert_same(ending(built(**keys), lambda model: copy.deepcopy(looked_at(model))), expected)
    if isinstance(keys.get("population__scheme", ""), str):
        assert_same(ending(built(**keys), lambda m: pickle.loads(pickle.dumps(m))), expected)


@pytest.mark.parametrize("case", ["alone", "groups", "beside bayes"])
def test_success_is_the_mean_reward_of_the_games_that_would_be_played(case, built):
    model = built(**(ALIKE | UNLIKE)[case])
    model.step()
    agents, distances = model.places, model.world.space.distances
    pairs = [(one, other) for one in agents for other in agents if one is not other]
    rewards = []
    for speaker, hearer in pairs or [agents * 2]:
        (group,) = [each for each in model.phase.groups if each.name == hearer.group]
        said = speaker.learner.lexicon().membership
        guess = hearer.learner.lexicon().membership * group.kinds[0].topic
        if isinstance(hearer.learner, Neural):
            game = GuessingGame(group.kinds[0].topic, for_learners(model.reward_table))
            guess = hearer.learner.guesses(game)
        joint = (said / said.sum(axis=0) * group.kinds[0].topic).T @ (
            guess / guess.sum(axis=1)[:, None]
        )
        rewards.append((joint * np.exp(-(distances**2) / 1000)).sum())
    assert model.measures()["success"] == pytest.approx(np.mean(rewards), rel=1e-6)


@pytest.mark.parametrize("size", [1, 3])
def test_games_alone_make_a_language(size, built):
    model = built(
        population__scheme="closed",
        population__size=size,
        transmission__bottleneck=0,
        **{"communication__rounds": 1000, "communication__games": 30, **NOT_NEURAL},
    )
    before = model.measures()["success"]
    model.step()
    assert model.measures()["success"] > before + 0.1
    assert not len(model.places[0].learner.examples.term)


def test_with_no_examples_and_no_games_an_agent_stays_untrained(built):
    model = built(transmission__bottleneck=0, record__measures=["success"], **NO_GAMES)
    model.step()
    assert model.measures()["complexity"] < 0.2
    np.testing.assert_allclose(model.snapshot().membership.sum(axis=0), 1, rtol=1e-6)


@pytest.mark.parametrize("seed", range(2))
def test_a_neural_agent_picks_up_a_bayesian_agents_language_by_playing_it(seed, built):
    light = built().world.space.lab[:, 0] > 50
    system = pd.DataFrame(
        {"colour": np.arange(len(light)) + 1, "term": np.where(light, "w1", "w2")}
    )
    bayes = {"name": "b", "size": 1, "learner": {"kind": "bayes"}, "start": {"system": system}}
    model = built(
        **NOT_NEURAL,
        seed=seed,
        start__n_terms=2,
        population__size=None,
        population__groups=[{"name": "a", "size": 1}, bayes],
        population__scheme="closed",
        transmission__bottleneck=300,
        communication__rounds=0,
        schedule=[{"generation": 2, "population.contact": 1.0, "communication.rounds": 300}],
    )

    def error():
        return np.abs(model.places[0].learner.lexicon().membership[0] - light).mean()

    model.step()
    before = error()
    model.step()
    assert error() < before - 0.05
    neural, bayes = (len(agent.learner.examples.term) for agent in model.places)
    assert bayes > neural == 300


@pytest.mark.parametrize(
    "key",
    [
        {"transmission__informativeness": 1},
        {"transmission__frequency": 1},
        {"transmission__sharpness": 3},
        {"transmission__production": "best"},
        {"transmission__production": None, "transmission__examples_per_term": 3},
    ],
    ids=str,
)
def test_the_speakers_keys_work_without_games_and_are_refused_with_them(key, built):
    assert ending(built(**NO_GAMES, **key))[1] != ending(built(**NO_GAMES))[1]
    with pytest.raises(InputError, match="only if it draws its words by its own memberships"):
        built(**key)


class Harsh(Guess):
    def rewards(self, plays, rng):
        return super().rewards(plays, rng) ** 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"space__kind": "hue"}, "does not fit the hue space"),
        ({"transmission__fixed_terms": False}, "Set transmission.fixed_terms = true"),
        ({"population__scheme": "overlapping", "population__size": 3}, "scheme overlapping"),
        ({"communication__game": "discriminate"}, "the game discriminate does not give"),
        ({"communication__game": Harsh}, "Harsh does not give"),
        ({"communication__feedback": "always"}, "takes each game's reward itself"),
        ({"start__system": "none", "start__n_terms": None}, "the founders do not"),
        (groups(start={"system": "random"}), "would hear others from 'b'"),
        (groups(start={"n_terms": 5}), "the group 'a' would hear"),
        ({"schedule": [{"generation": 2, "transmission.sharpness": 2}]}, "draws its words"),
        ({"population__size": 9000, "learner__hidden_units": 500}, "weights at once"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_it_cannot_run_with_is_a_clear_error(keys, message, built):
    with pytest.raises(InputError, match=message):
        built(**keys)


def test_groups_with_no_contact_may_have_words_of_their_own(built):
    model = built(**groups(0, start={"system": "random"}))
    model.step()
    assert len(set(model.snapshot().terms)) == 8


def test_games_that_are_not_remembered_do_not_count_against_that_limit(built):
    keys = {"population__scheme": "closed", "generations": 1000, "communication__rounds": 10_000}
    assert built(**keys).running
    with pytest.raises(InputError, match="games remembered"):
        built(**keys, **NOT_NEURAL, learner__kind="bayes")


@pytest.mark.parametrize("scheme", ["generations", "replacement", "overlapping", "closed"])
def test_any_learner_can_start_untrained(scheme):
    config = {"start": {"system": "untrained", "n_terms": 3}, "population.scheme": scheme}
    model = build_model(config | {"communication.rounds": 1})
    founder = model.places[0].membership()
    assert set(founder["term"]) == {"w1", "w2", "w3"}
    assert founder.groupby("colour")["membership"].nunique().max() == 1
    model.step()
    assert {"w1", "w2", "w3"} <= set(pd.concat(a.membership() for a in model.places)["term"])


class Diarist(RewardedLearner):
    """Guesses its own seed's colour, and keeps what it is told."""

    def __init__(self, blueprint, seed=0, known=()):
        super().__init__(blueprint, seed, known)
        self.rounds, self.beginnings = [], 0

    def curve(self, colours):
        return np.full(self.space.size, 0.5)

    def guesses(self, game):
        shape = self.lexicon().membership.shape
        return np.broadcast_to(np.arange(shape[1]) == self.seed % shape[1], shape)

    def begin_games(self, game):
        self.beginnings += 1

    def reinforce(self, spoken, heard):
        self.rounds.append((spoken, heard))


def test_a_users_learner_makes_its_guesses_and_is_told_each_game_in_each_role():
    rounds = {"rounds": 4, "games": 30, "invention": 0.3, "tolerance": 20}
    model = build_model({"learner.kind": Diarist, "population.size": 2, "communication": rounds})
    model.step()
    one, other = (agent.learner for agent in model.places)
    assert (one.beginnings, len(one.rounds), len(one.examples.term)) == (1, 4, 40)
    for (spoken, _), (_, heard) in zip(one.rounds, other.rounds, strict=True):
        assert len(spoken.term) == 30
        np.testing.assert_array_equal(spoken, heard)
        known = np.isin(heard.term, other.lexicon().terms)
        assert set(heard.guess[known]) == {other.seed % 100}
        assert len(set(heard.guess[~known])) > 1
        errors = model.world.space.distances[heard.topic, heard.guess]
        np.testing.assert_allclose(heard.reward, np.exp(-(errors**2) / 800), rtol=1e-6)


def test_a_speaker_with_no_words_plays_no_game():
    config = {"learner.kind": Diarist, "transmission.bottleneck": 0, "communication.rounds": 1}
    model = build_model(config)
    model.step()
    assert [len(turns.term) for turns in model.places[0].learner.rounds[0]] == [0, 0]
