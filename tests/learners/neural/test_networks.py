"""The compiled networks against finite differences, and against their plain twin."""

import numpy as np
import plain_neural as plain
import pytest

from huechain.learners import Examples
from huechain.learners.neural import training as module
from huechain.learners.neural.layers import (
    Hearing,
    Sizes,
    listen,
    listener_gradient,
    listener_layers,
    log_chance_slopes,
    new_listener,
    new_speaker,
    regularising_slopes,
    sigmoid,
    speak,
    speaker_gradient,
    speaker_layers,
)
from huechain.learners.neural.learner import NeuralSettings
from huechain.learners.neural.training import Networks, guesses_for, play_together, words_for
from huechain.learners.stateful import Fixtures, GuessingGame

COLOURS = 21
LAB = np.random.default_rng(0).uniform(-6, 6, (COLOURS, 3)).astype(np.float32)
"""Nearer 0 than real colours, so that no unit saturates and every weight has a slope to test."""
REWARD = np.exp(-np.linalg.norm(LAB[:, None] - LAB, axis=2) / 5)
REWARD.flags.writeable = False
GAME = GuessingGame(np.random.default_rng(1).dirichlet(np.ones(COLOURS)), REWARD)
# Sizes on both sides of a vector's width, and of the four rows that a product takes at once.
SIZES = [Sizes(1, 1, COLOURS), Sizes(5, 7, COLOURS), Sizes(4, 16, 16), Sizes(18, 15, 3)]


def plain_speaker(network, sizes):
    return [layer.astype(float) for layer in speaker_layers(network, sizes)]


def plain_listener(network, sizes):
    embedding, output = listener_layers(network, sizes)
    return [embedding.astype(float), output.T[: sizes.colours].astype(float)]


def finite_differences(loss, network, step=1e-6):
    gradient = [np.zeros_like(layer) for layer in network]
    for layer, slopes in zip(network, gradient, strict=True):
        for index in np.ndindex(layer.shape):
            layer[index] += step
            above = loss()
            layer[index] -= 2 * step
            slopes[index] = (above - loss()) / (2 * step)
            layer[index] += step
    return gradient


def assert_close(found, expected, tolerance=1e-6):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=100 * tolerance, atol=tolerance)


@pytest.mark.parametrize("regularising", [False, True])
@pytest.mark.parametrize(("sizes", "batch"), list(zip(SIZES, [1, 19, 16, 2], strict=True)), ids=str)
def test_the_speakers_gradient_is_that_of_its_loss(sizes, batch, regularising):
    rng = np.random.default_rng(2)
    network = new_speaker(sizes, rng)
    colours, words = rng.integers(COLOURS, size=batch), rng.integers(sizes.words, size=batch)
    speech = speak(network, sizes, LAB, colours)
    if regularising:
        weights, slopes = np.ones(batch), regularising_slopes(speech.chances, words)
    else:
        weights = rng.normal(size=batch)
        slopes = log_chance_slopes(speech.chances, words, weights)
    twin, games = plain_speaker(network, sizes), (LAB[colours], words, weights, regularising)
    expected = finite_differences(lambda: plain.speaker_loss(twin, *games), twin)
    assert_close(plain_speaker(speaker_gradient(network, sizes, speech, slopes), sizes), expected)
    assert_close(plain.speaker_gradient(twin, *games), expected)


@pytest.mark.parametrize(("sizes", "batch"), list(zip(SIZES, [1, 19, 2, 9], strict=True)), ids=str)
def test_the_listeners_gradient_is_that_of_its_loss(sizes, batch):
    rng = np.random.default_rng(3)
    network, words = new_listener(sizes, rng), rng.integers(sizes.words, size=batch)
    games = (words, rng.integers(sizes.colours, size=batch), rng.normal(size=batch))
    twin = plain_listener(network, sizes)
    expected = finite_differences(lambda: plain.listener_loss(twin, *games), twin)
    gradient = listener_gradient(network, sizes, listen(network, sizes, words), *games)
    assert_close(plain_listener(gradient, sizes), expected)
    assert_close(plain.listener_gradient(twin, *games), expected)
    assert not listener_layers(gradient, sizes)[1][:, sizes.colours :].any()


def test_the_sigmoid_is_good_to_single_precision_and_never_overflows():
    values = np.linspace(-40, 120, 16 * 500, dtype=np.float32)[None]
    expected = plain.sigmoid(values.astype(float))
    sigmoid(values)
    np.testing.assert_allclose(values, expected, rtol=5e-7)
    far = np.tile(np.float32([-1e30, 1e30]), (1, 8))
    sigmoid(far)
    np.testing.assert_allclose(far[0, :2], [0, 1], atol=1e-17)


def test_layers_start_as_the_authors_do():
    sizes, rng = Sizes(200, 400, 300), np.random.default_rng(4)
    embedding, output = plain_listener(new_listener(sizes, rng), sizes)
    first, second = plain_speaker(new_speaker(sizes, rng), sizes)
    for layer, bound in ((first, 3**-0.5), (second, 0.05), (output, 0.05)):
        assert [-layer.min(), layer.max()] == pytest.approx([bound, bound], rel=0.01)
        assert layer[:, -1].std() == pytest.approx(bound / 3**0.5, rel=0.15)
    assert [embedding.mean(), embedding.std()] == pytest.approx([0, 1], abs=0.02)


def test_a_draw_picks_in_proportion_and_never_a_chance_of_0():
    chances = np.float32([[0, 1, 0, 3, 0], [2, 0, 0, 0, 0], [0, 0, 0, 0, 5]])
    hearing = Hearing(np.arange(3), chances, chances)
    draws = np.array([0, 0.2499, 0.25, np.nextafter(1, 0)])
    for row, expected in enumerate([[1, 1, 3, 3], [0] * 4, [4] * 4]):
        assert guesses_for(hearing, np.full(4, row), draws).tolist() == expected
        assert words_for(np.tile(chances[row][:, None], 4), draws).tolist() == expected


def agent_and_twin(seed, **settings):
    settings = NeuralSettings(hidden_units=6, learning_rate=0.02, steps=15, **settings)
    ours = Networks(settings, LAB, np.array([3, 4, 8, 9]), seed)
    speaker, listener = ours.speaker, ours._listener_for(GAME)
    ours._rehearsal = None
    layers = plain_speaker(speaker, ours.sizes), plain_listener(listener, ours.sizes)
    return ours, plain.Agent(*layers, LAB, 0.02)


def assert_same_agent(ours, twin):
    found = ours.word_chances(), ours.guess_chances(GAME)
    assert_close(found, (twin.word_chances(), twin.guess_chances()), 1e-5)


@pytest.mark.parametrize("loss", ["regularising", "cross_entropy"])
def test_phases_1_and_2_are_those_of_the_plain_twin(loss):
    ours, twin = agent_and_twin(5, loss=loss)
    colours = np.arange(30) % COLOURS
    words = (LAB[colours, 0] > 0) + 2 * (LAB[colours, 1] > 0)
    ours.learn(Examples(ours.terms[words], colours), ours.terms)
    batches = ours._rng(module._PHASE_1).integers(30, size=(15, 12))
    twin.learn_examples(colours[batches], words[batches], loss == "regularising")
    twin.rehearse(*GAME, np.moveaxis(ours._rng(module._PHASE_2).random((3, 15, 50)), 0, -1))
    assert_same_agent(ours, twin)


@pytest.mark.parametrize(("agents", "starters"), [(1, [0]), (4, [0, 2, 3])])
def test_phase_3_is_that_of_the_plain_twin_and_starts_afresh_each_generation(agents, starters):
    everyone, twins = zip(*map(agent_and_twin, range(agents)), strict=True)
    rng, shape = np.random.default_rng(6), (12, 2 * len(starters))
    for _ in range(2):
        players = rng.integers(agents, size=shape), rng.integers(COLOURS, size=shape)
        fixtures = Fixtures(np.array(starters), *players, *rng.random((2, *shape)))
        for ours in everyone:
            ours.begin_games(GAME)
        play_together(everyone, fixtures, REWARD)
        plain.play_rounds(twins, fixtures, REWARD)
        for ours, twin in zip(everyone, twins, strict=True):
            assert_same_agent(ours, twin)
