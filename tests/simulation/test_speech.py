"""What hearers hear, read back from their memories."""

import numpy as np
import pytest

from huechain.experiments import build_model
from huechain.simulation.starts import english

ENGLISH = np.argmax(list(english(100).values()), axis=0)
QUIET = ["noise.colour=0", "transmission.invention=0", "transmission.bottleneck=2000"]


def heard(*overrides, config=None, steps=1):
    model = build_model(config or {}, overrides=[*QUIET, *overrides])
    for _ in range(steps):
        teachers = list(model.agents)
        model.step()
    examples = [agent.learner.examples for agent in model.agents]
    words, colours = (np.concatenate([each[column] for each in examples]) for column in (0, 1))
    return words, colours, teachers


def about(share, count=20_000):
    return pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / count))


def test_english_starts_where_the_design_says():
    assert list(english(100)) == ["red", "orange", "yellow", "green", "blue", "purple"]
    assert (np.flatnonzero(np.diff(ENGLISH)) + 1).tolist() == [5, 15, 29, 55, 76, 98]
    assert [int(row.sum()) for row in english(200).values()] == [14, 20, 28, 52, 42, 44]


def test_without_noise_hearers_get_the_start_system():
    words, colours, _ = heard()
    assert len(words) == 20_000
    assert (words == ENGLISH[colours]).all()


def test_colour_noise():
    words, colours, _ = heard("noise.colour=0.3")
    by_luck = ((np.bincount(ENGLISH) / 100) ** 2).sum()
    assert (words != ENGLISH[colours]).mean() == about(0.3 * (1 - by_luck))


def test_word_noise_is_any_other_word():
    words, colours, _ = heard("noise.word=0.3")
    for step in range(1, 6):
        assert ((words - ENGLISH[colours]) % 6 == step).mean() == about(0.06)


def test_each_invention_is_a_new_word():
    words, _, _ = heard("transmission.invention=0.05")
    assert (words > 5).mean() == about(0.05)
    assert len(set(words[words > 5])) == (words > 5).sum()


def test_jitter_is_even_and_wraps():
    only_zero = {"space": {"need": [1] + [0] * 99}}
    _, colours, _ = heard("noise.jitter=2", config=only_zero)
    assert set(colours) == {98, 99, 0, 1, 2}
    assert (colours == 98).mean() == about(0.2)
    real = ["noise.jitter=0.5", "learner.kind=continuous", "transmission.bottleneck=100"]
    _, hues, _ = heard(*real, config=only_zero)
    assert len(set(hues)) == 1000
    assert (np.minimum(hues, 100 - hues) <= 0.5).all()


@pytest.mark.parametrize("noise", [0, 1])
def test_topics_and_colour_noise_follow_need_times_salience(noise):
    config = {"space": {"hues": 4, "need": [1, 0, 2, 5]}, "learner": {"salient_hues": [0]}}
    _, colours, _ = heard(f"noise.colour={noise}", config=config)
    for colour, weight in enumerate([1, 0, 0.1, 0.25]):
        assert (colours == colour).mean() == about(weight / 1.35)


@pytest.mark.parametrize("production", ["best", "match", "hypothesis"])
def test_production_rules(production):
    schedule = [{"generation": 2, "transmission.bottleneck": 20_000}]
    words, colours, (teacher,) = heard(
        *("population.size=1", "space.hues=10", "transmission.bottleneck=6"),
        f"transmission.production={production}",
        config={"schedule": schedule},
        steps=2,
    )
    terms, membership = teacher.learner.lexicon()
    joint = np.array([np.bincount(colours[words == term], minlength=10) for term in terms]) / 20_000
    if production == "best":
        assert ((joint > 0).sum(axis=0) == 1).all()
        np.testing.assert_allclose(membership.T[joint.T > 0], membership.max(axis=0), rtol=1e-12)
    elif production == "match":
        np.testing.assert_allclose(joint, membership / membership.sum(axis=0) / 10, atol=0.007)
    else:
        expected = membership / membership.sum(axis=1, keepdims=True) / len(terms)
        np.testing.assert_allclose(joint, expected, atol=0.007)


@pytest.mark.parametrize("production", ["best", "match"])
def test_one_utterance_follows_the_same_rules_as_a_batch(production):
    model = build_model({"transmission": {"production": production, "bottleneck": 8}})
    model.step()
    agent, draws = model.places[0], (np.arange(1000) + 0.5) / 1000
    terms, membership = agent.learner.lexicon()
    column = membership[:, 30]
    expected = column if production == "match" else column >= column.max() * (1 - 1e-12)
    said = np.array([agent.say(30, draw, 1) for draw in draws])
    np.testing.assert_allclose(
        (said == terms[:, None]).mean(axis=1), expected / expected.sum(), atol=0.002
    )
    assert {agent.say(30, 0, slip) for slip in draws} == set(terms) - {agent.say(30, 0, 1)}


def test_a_tie_between_words_is_broken_at_random():
    model = build_model({"population": {"size": 1}, "transmission": {"bottleneck": 0}})
    model.step()
    for word in (0, 1):
        model.places[0].learner.hear(word, 50)
    assert 30 < model.snapshot().use[0].sum() < 70


def test_founders_speak_shares_as_written(tmp_path):
    (tmp_path / "start.csv").write_text("from,to,term,share\n0,99,a,70%\n0,99,b,30%\n")
    words, _, teachers = heard(f"start.system={tmp_path / 'start.csv'}")
    assert (words == 0).mean() == about(0.7)
    assert teachers[0].membership().groupby("term")["membership"].mean().round(9).tolist() == [
        0.7,
        0.3,
    ]


def test_random_starts_use_every_word_and_differ_between_runs():
    config = {"space": {"hues": 14}, "start": {"system": "random"}}
    first, second = (build_model(config, replicate).agents for replicate in (0, 1))
    curves = first[0].membership()
    assert (curves.groupby("colour")["membership"].sum() == 1).all()
    assert (curves.groupby("term")["membership"].max() == 1).sum() == 12
    assert curves.equals(first[9].membership())
    assert not curves.equals(second[0].membership())


def test_with_no_start_system_each_founder_has_one_word():
    founders = build_model({"start": {"system": "none"}}).agents
    assert [agent.learner.examples.term.tolist() for agent in founders] == [[n] for n in range(10)]


def test_laboratory_chains_hear_each_word_equally_and_lose_none():
    model = build_model(
        {"transmission": {"fixed_terms": True, "examples_per_term": 3}, "noise": {"colour": 0}}
    )
    model.step()
    words, colours = model.places[0].learner.examples[:2]
    assert np.bincount(words).tolist() == [3] * 6
    assert (ENGLISH[colours] == words).all()


def test_an_unheard_fixed_term_keeps_its_prior():
    model = build_model({"transmission": {"fixed_terms": True, "bottleneck": 1}})
    model.step()
    membership = model.places[0].learner.lexicon().membership
    assert np.isclose(membership, 0.505).all(axis=1).sum() == 5
