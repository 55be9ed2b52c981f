"""The naming game of Bleys (2015): `moving_prototype`, and colours on show that lie apart."""

import copy
import itertools
import math
import shutil
from collections import Counter

import numpy as np
import pytest
from running import assert_same_tables, run
from speech_paths import about

from huechain.experiments import InputError, build_model, methods_paragraph, simulate
from huechain.learners import Examples, check_learner
from huechain.learners.base import private_draw
from huechain.learners.rivals import moving_prototype
from huechain.learners.rivals.moving_prototype import MovingPrototype
from huechain.simulation.games import communicate

GAME = {
    "learner.kind": "moving_prototype",
    "population.size": 5,
    "population.scheme": "closed",
    "start.system": "none",
    "communication.game": "discriminate",
    "communication.rounds": 12,
    "communication.games": 4,
    "communication.context": 3,
    "communication.invention": 0.2,
}


def learner_of(lessons, keys):
    blueprint = build_model(GAME | keys).places[0].learner.blueprint
    learner = MovingPrototype(blueprint)
    learner.learn(Examples(*np.array(lessons).T))
    return learner


def test_it_keeps_the_contract():
    check_learner(MovingPrototype)


def test_a_word_moves_as_in_bleys_illustration():
    """His prototype at (2, 3) moves to (5, 4.5), for a topic at (6, 5) and a rate of 0.75."""
    keys = {"space.kind": "grid", "learner.alignment": 0.75, "learner.decay": 0.5}
    learner = learner_of([(7, 2 * 8 + 3), (7, 6 * 8 + 5)], keys)
    assert learner.prototypes == {7: [5, 4.5]}
    assert learner.lexicon().membership[0, 0] == pytest.approx(math.exp(-0.5 * 9.5))


def test_on_the_circle_a_word_moves_the_shorter_way():
    learner = learner_of([(0, 98), (0, 8), (1, 1), (1, 91)], {"learner.alignment": 0.5})
    assert learner.prototypes == {0: [3], 1: [96]}


def test_a_word_that_was_never_heard_names_nothing_until_a_game_places_it():
    learner = MovingPrototype(learner_of([(0, 0)], {}).blueprint, 0, known=[0, 1])
    learner.hear(1, 50)
    assert learner.lexicon().membership.max(axis=1).tolist() == [0, 1]
    learner.take_games(Examples(np.array([0, 0, 1]), np.array([10, 20, 30])), np.zeros(3, bool))
    assert learner.lexicon().membership.argmax(axis=1).tolist() == [10, 50]


def plain_games(model, rng, least):
    """The games one by one, on dicts. Only the order of the draws is the engine's."""
    space, need = model.phase.space, model.phase.need
    seen, lab = space.perceived_lab.tolist(), space.lab.tolist()
    agents = [copy.deepcopy(agent.learner.prototypes) for agent in model.places]
    new_words, events = itertools.count(model.new_words.upcoming), Counter()

    def by_need(colours, draw):
        running = np.cumsum([need[colour] for colour in colours])
        return colours[np.searchsorted(running / running[-1], draw, "right")]

    def pointed_at(point, shown):
        return min(shown, key=lambda colour: math.dist(point, seen[colour]))

    for _ in range(12):
        before, speakers = copy.deepcopy(agents), np.arange(5).repeat(4)
        hearers = model.communities[0].network.peers(speakers, rng.random(20))
        topics = [by_need(range(space.size), draw) for draw in rng.random(20)]
        _, urges = rng.random((2, 20))
        displays, _ = rng.random((20, 3)), rng.random(20)
        for speaker, hearer, topic, urge, (guess, *draws) in zip(
            speakers, hearers, topics, urges, displays, strict=True
        ):
            shown = [topic]
            for draw in draws:
                gaps = [min(math.dist(at, lab[other]) for other in shown) for at in lab]
                shown.append(by_need(np.flatnonzero(np.array(gaps) >= least), draw))
            own = before[speaker]
            nearest = min(own.values(), key=lambda point: math.dist(point, seen[topic]))
            tied = [word for word in sorted(own) if own[word] == nearest]
            word = tied[
                int(private_draw(model.places[speaker].learner.seed, topic, -2) * len(tied))
            ]
            if urge < 0.2:
                is_needed = pointed_at(own[word], shown) != topic
                word = next(new_words) if is_needed else word
                events["invented" if is_needed else "had no need"] += 1
            if word in before[hearer]:
                won = pointed_at(before[hearer][word], shown) == topic
            else:
                won = guess < 1 / 3
            for words in (agents[speaker], agents[hearer]):
                events[word in words, bool(won)] += 1
                if word not in words:
                    words[word] = seen[topic]
                elif won:
                    words[word] = (
                        0.7 * np.array(words[word]) + 0.3 * np.array(seen[topic])
                    ).tolist()
    return agents, events


@pytest.mark.parametrize("plain", ["0", "1"])
def test_the_games_are_those_of_a_plain_loop(plain, monkeypatch, tmp_path):
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    rng = np.random.default_rng(3)
    chips = rng.uniform([0, -60, -60], [100, 60, 60], (200, 3))
    rows = [f"{chip},{row[0]},{row[1]},{row[2]}" for chip, row in enumerate(chips, 1)]
    (tmp_path / "chips.csv").write_text("\n".join(["chip,L,a,b", *rows]))
    space = {"kind": "chips", "palette": tmp_path / "chips.csv", "blue_yellow": 0.4}
    keys = {"space": space | {"need": rng.random(200)}, "learner.alignment": 0.3}
    model = build_model(GAME | keys | {"communication.least_distance": 35})
    expected, events = plain_games(model, copy.deepcopy(model.rng), least=35)
    communicate(model)
    assert len(events) == 6, "every branch of the loop was taken"
    for agent, words in zip(model.places, expected, strict=True):
        terms, membership = agent.learner.lexicon()
        assert terms.tolist() == sorted(words)
        points = np.array([words[term] for term in sorted(words)])
        distances = np.linalg.norm(points[:, None] - model.phase.space.perceived_lab, axis=2)
        assert membership == pytest.approx(np.exp(-agent.learner.settings.decay * distances))


@pytest.mark.parametrize("scheme", ["generations", "replacement", "overlapping", "closed"])
def test_a_copy_of_its_file_gives_the_same_run_as_a_plug_in(scheme, tmp_path, monkeypatch):
    shutil.copy(moving_prototype.__file__, tmp_path / f"copy_for_{scheme}.py")
    monkeypatch.chdir(tmp_path)
    config = GAME | {"replicates": 2, "generations": 2, "population.scheme": scheme}
    config |= {"communication.least_distance": 10, "communication.rounds": 3}
    ours = run(config, tmp_path, out="ours")
    kind = f"copy_for_{scheme}:MovingPrototype"
    theirs = run(config | {"learner.kind": kind}, tmp_path, out="theirs")
    assert_same_tables(tmp_path / "ours", tmp_path / "theirs")
    text = methods_paragraph(theirs).replace(f" (the plug-in learner {kind})", "")
    assert text == methods_paragraph(ours)


def test_agents_who_begin_with_no_words_succeed_more_if_they_align():
    games = {"invention": 0.02, "rounds": 60, "games": 10, "least_distance": 20}
    config = GAME | {f"communication.{key}": value for key, value in games.items()}
    config |= {"transmission.bottleneck": 0, "replicates": 4, "generations": 1}
    table = simulate(config | {"sweep": {"learner.alignment": [0, 0.05]}}).generations
    success = table[table["generation"] == 1].groupby("learner_alignment")["success"].mean()
    assert success[0.05] > success[0]


def test_a_display_is_drawn_by_need_and_begun_again_at_a_dead_end():
    need = np.array([1, 2, 3, 1, 2, 3, 1, 2, 3, 1]) / 19
    model = build_model(
        GAME | {"space": {"hues": 10, "need": need}, "communication.least_distance": 3}
    )
    apart = model.phase.space.distances >= 3
    expected = {}
    for second in np.flatnonzero(apart[0]):
        left = need * apart[0] * apart[second]
        for third in np.flatnonzero(left):
            expected[0, second, third] = need[second] * need[third] / left.sum()
    assert not any(second == 5 for _, second, _ in expected), "5 is a dead end"
    shown = model.game.displays.draw(np.zeros(4000, int), need, model.rng)
    found = Counter(map(tuple, shown.colours.tolist()))
    assert found.keys() == expected.keys()
    for display, weight in expected.items():
        assert found[display] / 4000 == about(weight / sum(expected.values()), 4000)


@pytest.mark.parametrize(("context", "greatest"), [(2, 50), (3, 33), (4, 25)])
def test_a_distance_that_no_display_can_meet_is_refused(context, greatest):
    keys = GAME | {"communication.context": context, "communication.rounds": 1}
    build_model(keys | {"communication.least_distance": greatest}).step()
    too_far = {"communication.least_distance": greatest + 0.5}
    drawn = {"vary": {"communication.least_distance": {"low": 0, "high": greatest + 0.5}}}
    for config in (too_far, drawn, {"generations": 9, "schedule": [{"generation": 9} | too_far]}):
        with pytest.raises(InputError, match=r"least_distance = .* is too far"):
            build_model(keys | config)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"space.kind": "grid", "communication.least_distance": 9, "communication.context": 2},
            "the topic 1[0-9]|the topic 2[0-9]",
        ),
        ({"space.need": [1] * 30 + [0] * 70, "communication.least_distance": 20}, "too far"),
        ({"communication.game": "guess", "communication.context": 2}, "guess shows none"),
        ({"learner.decay": 15}, "must be below 14"),
        ({"space.kind": "taxonomy"}, "does not fit the taxonomy space"),
    ],
)
def test_settings_that_cannot_run_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        build_model(GAME | keys)


def test_a_distance_is_refused_where_no_colours_are_on_show():
    with pytest.raises(InputError, match="only the game `discriminate` reads it"):
        build_model({"communication": {"rounds": 1, "least_distance": 5}})


def test_the_methods_say_who_invents_when_and_how_far_apart_the_colours_were():
    groups = [{"name": "a", "size": 2}, {"name": "b", "size": 2, "learner": {"kind": "bayes"}}]
    keys = {"replicates": 1, "generations": 1, "communication.least_distance": 12.5}
    config = GAME | keys | {"population.groups": groups}
    del config["population.size"]
    text = methods_paragraph(simulate(config))
    for part in (
        "The colours on show were at least 12.5 hues apart.",
        "In the group a, in a game, a speaker who had no word, or whose word fitted another",
        "in the group b, the word in a game was new with probability 0.2.",
        "moved the point 0.05 of the way",
        "Bleys, J. (2015)",
    ):
        assert part in text
