"""What hearers hear, on every path."""

import numpy as np
import pytest
from speech_paths import PATHS, about, on_every_path, overhear

from huechain.experiments import build_model
from huechain.simulation.world import english

pytestmark = pytest.mark.filterwarnings("ignore:with the scheme closed")

ENGLISH = np.argmax(list(english(100).values()), axis=0)
TEACHER = ([0, 0, 0, 0, 0, 1, 2, 2], [0, 1, 3, 4, 5, 4, 7, 8])
"""A broad and frequent word, a rare one inside it, and a third."""
UNEVEN = {
    "space": {"hues": 10, "need": [1, 1, 4, 4, 1, 1, 0, 2, 2, 1]},
    "learner": {"salient_hues": [0, 7], "background_salience": 0.3},
}
TOPIC = np.array([1, 0.3, 1.2, 1.2, 0.3, 0.3, 0, 2, 0.6, 0.3]) / 7.2


@on_every_path
def test_without_noise_hearers_get_the_start_system(path):
    words, colours, *_ = overhear(path, bottleneck=100)
    assert len(words) == 400
    assert (words == ENGLISH[colours]).all()


@on_every_path
def test_colour_noise(path):
    words, colours, *_ = overhear(path, {"noise.colour": 0.3})
    by_luck = ((np.bincount(ENGLISH) / 100) ** 2).sum()
    assert (words != ENGLISH[colours]).mean() == about(0.3 * (1 - by_luck), 4000)


@on_every_path
def test_word_noise_is_any_other_word(path):
    words, colours, *_ = overhear(path, {"noise.word": 0.3})
    for step in range(1, 6):
        assert ((words - ENGLISH[colours]) % 6 == step).mean() == about(0.06, 4000)


@on_every_path
def test_answer_chances_are_what_hearers_get(path):
    keys = UNEVEN | {"noise.word": 0.3, "transmission.production": "match"}
    words, colours, _, model = overhear(path, keys, teacher=TEACHER)
    before = model.rng.bit_generator.state
    for (word, colour), share in np.ndenumerate(model.places[0].answer_chances() * TOPIC):
        assert ((words == word) & (colours == colour)).mean() == about(share, 4000)
    assert model.rng.bit_generator.state == before


@on_every_path
def test_each_invention_is_a_new_word(path):
    words, *_ = overhear(path, {"transmission.invention": 0.05})
    assert (words > 5).mean() == about(0.05, 4000)
    assert len(set(words[words > 5])) == (words > 5).sum()


@on_every_path
def test_jitter_is_even_and_wraps(path):
    only_zero = {"space.need": [1] + [0] * 99}
    _, colours, *_ = overhear(path, only_zero | {"noise.jitter": 2}, bottleneck=500)
    assert set(colours) == {98, 99, 0, 1, 2}
    assert (colours == 98).mean() == about(0.2, 2000)
    real = {"noise.jitter": 0.5, "learner.kind": "continuous"}
    _, hues, *_ = overhear(path, only_zero | real, bottleneck=50)
    assert len(set(hues)) == 200
    assert (np.minimum(hues, 100 - hues) <= 0.5).all()


@on_every_path
@pytest.mark.parametrize("noise", [0, 1])
def test_topics_and_colour_noise_follow_need_times_salience(path, noise):
    _, colours, *_ = overhear(path, UNEVEN | {"noise.colour": noise}, bottleneck=500)
    for colour, weight in enumerate(TOPIC):
        assert (colours == colour).mean() == about(weight, 2000)


@on_every_path
@pytest.mark.parametrize(
    "keys",
    [
        {"production": "best"},
        {"production": "match"},
        {"production": "hypothesis"},
        {"production": "best", "informativeness": 2},
        {"production": "best", "frequency": 1},
        {"production": "match", "informativeness": 1, "frequency": 0.5, "sharpness": 3},
    ],
    ids=str,
)
def test_production_rules(path, keys):
    words, colours, _, model = overhear(path, UNEVEN | {"transmission": keys}, teacher=TEACHER)
    membership = model.places[0].learner.lexicon().membership
    factor = np.bincount(TEACHER[0]) ** keys.get("frequency", 0)
    score = membership * (factor / (membership @ TOPIC) ** keys.get("informativeness", 0))[:, None]
    use = score ** keys.get("sharpness", 1)
    if keys["production"] != "match":
        use = 1.0 * (score == score.max(axis=0))
    use /= use.sum(axis=0)
    expected = use * TOPIC
    if keys["production"] == "hypothesis":
        expected = membership * TOPIC / (membership @ TOPIC)[:, None] / 3
    for (word, colour), share in np.ndenumerate(expected):
        found = ((words == word) & (colours == colour)).mean()
        assert found == pytest.approx(share, abs=4 * np.sqrt(share / 4000) + 5e-4 * (share > 0))
    np.testing.assert_allclose(model.snapshot_of(model.places[:1]).use, use, atol=1e-12)


@on_every_path
def test_learners_hear_only_their_neighbours(path):
    ring = {"population.size": 8, "population.network": "ring", "start.system": "none"}
    words, _, places, _ = overhear(path, ring, bottleneck=60)
    steps = set((words - places) % 8)
    assert steps == ({7, 0, 1} if path.startswith(("generations", "closed")) else {7, 1})


@on_every_path
def test_contact_is_the_share_of_utterances_from_another_group(path):
    groups = [{"name": "a", "size": 3}, {"name": "b", "size": 5}]
    keys = {"population.groups": groups, "population.contact": 0.2, "start.system": "none"}
    words, _, places, _ = overhear(path, keys | {"population.size": 10}, bottleneck=250)
    assert ((words < 3) != (places < 3)).mean() == about(0.2, 2000)


@on_every_path
def test_founders_speak_shares_as_written_whatever_the_score(path, tmp_path):
    (tmp_path / "start.csv").write_text("from,to,term,share\n0,99,a,70%\n0,99,b,30%\n")
    keys = {"start.system": tmp_path / "start.csv", "transmission.informativeness": 3}
    words, _, _, model = overhear(path, keys, bottleneck=500)
    assert (words == 0).mean() == about(0.7, 2000)
    shares = model.places[0].membership().groupby("term")["membership"].mean()
    assert shares.round(9).tolist() == [0.7, 0.3]


@pytest.mark.parametrize("path", [path for path in PATHS if "overlapping" not in path])
def test_laboratory_chains_hear_each_word_equally(path):
    keys = {"transmission.fixed_terms": True, "transmission.examples_per_term": 3}
    keys["transmission.invention"] = 0.002
    words, colours, *_ = overhear(path, keys, bottleneck=40)
    assert np.bincount(words).tolist() == [12] * 6
    assert (ENGLISH[colours] == words).all()


def test_a_tie_between_words_is_broken_at_random():
    model = build_model({"population": {"size": 1}, "transmission": {"bottleneck": 0}})
    model.step()
    (agent,) = model.places
    assert agent.say(30, 0.5, 1) is None
    for word in (0, 1):
        agent.learner.hear(word, 50)
    assert 30 < model.snapshot().use[0].sum() < 70
    assert [agent.say(30, draw, 1) for draw in (0.49, 0.51)] == [0, 1]


def test_an_unheard_fixed_term_keeps_its_prior():
    model = build_model({"transmission": {"fixed_terms": True, "bottleneck": 1}})
    model.step()
    membership = model.places[0].learner.lexicon().membership
    assert np.isclose(membership, 0.505).all(axis=1).sum() == 5


@pytest.mark.parametrize(
    "keys", [{"sharpness": 1e300}, {"sharpness": 1e6, "informativeness": 100, "frequency": 100}]
)
def test_extreme_scores_choose_the_best_word_soundly(keys):
    model = build_model({"transmission": {"production": "match", "bottleneck": 400} | keys})
    model.step()
    learner = model.places[0].learner
    membership, heard = learner.lexicon().membership, model.places[0].examples_by_term()
    logs = np.log(heard) * keys.get("frequency", 0)
    logs = logs - np.log(membership.mean(axis=1)) * keys.get("informativeness", 0)
    logs = np.log(membership) + logs[:, None]
    use = model.snapshot_of(model.places[:1]).use
    np.testing.assert_allclose(use.sum(axis=0), 1)
    np.testing.assert_allclose((use * logs).sum(axis=0), logs.max(axis=0), atol=1e-4)


def test_a_schedule_changes_the_score_from_its_generation():
    schedule = [{"generation": 3, "transmission.frequency": 5}]
    plain, changed = build_model({}), build_model({"schedule": schedule})
    terms = []
    for _ in range(3):
        plain.step()
        changed.step()
        terms.append((plain.measures()["n_terms"], changed.measures()["n_terms"]))
    assert [a == b for a, b in terms[:2]] == [True, True]
    assert terms[2][1] < terms[2][0]


@pytest.mark.parametrize("production", ["best", "match"])
def test_many_turns_at_once_give_the_words_of_one_at_a_time(production):
    model = build_model({"space.hues": 12, "transmission.production": production})
    model.step()
    snapshot, rng = model.snapshot(), np.random.default_rng(0)
    turns = rng.integers(10, size=500), rng.integers(12, size=500), rng.random(500)
    singly = [model.production.name(snapshot, *(each[[i]] for each in turns)) for i in range(500)]
    assert model.production.name(snapshot, *turns).tolist() == np.concatenate(singly).tolist()
