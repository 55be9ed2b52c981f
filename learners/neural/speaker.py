"""The speaker: L*, a*, b* → sigmoid units → a softmax over the words.

Its tables have a column for each colour of a batch. A bias is the weight of an input that is
always 1.
"""

from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.fast.compiled import kernel
from huechain.learners.neural.layers import WEIGHTS, exp, padded, product, row_products, sigmoid
from huechain.learners.neural.sizes import Sizes
from huechain.learners.neural.vectors import WIDTH, larger, load, repeat, store

INPUTS = 3


class Speech(NamedTuple):
    """Each layer's values for a batch of colours."""

    inputs: Singles
    hidden: Singles
    chances: Singles


def new_speaker(sizes: Sizes, rng: np.random.Generator) -> Singles:
    """An untrained network, with each layer uniform on ±1/√inputs."""
    count = sizes.hidden * (INPUTS + 1) + sizes.words * (sizes.hidden + 1)
    network = np.zeros((3, padded(count)), dtype=np.float32)
    for layer in speaker_layers(network, sizes):
        layer[:] = rng.uniform(-1, 1, layer.shape) / np.sqrt(layer.shape[1] - 1)
    return network


@kernel
def speaker_layers(network: Singles, sizes: Sizes) -> tuple[Singles, Singles]:
    """Views of a network or a gradient: units × inputs, and words × units, with the biases last."""
    middle = sizes.hidden * (INPUTS + 1)
    end = middle + sizes.words * (sizes.hidden + 1)
    return (
        network[WEIGHTS, :middle].reshape(sizes.hidden, INPUTS + 1),
        network[WEIGHTS, middle:end].reshape(sizes.words, sizes.hidden + 1),
    )


@kernel
def speak(network: Singles, sizes: Sizes, lab: Singles, colours: Ints) -> Speech:
    """The chance of each word for each of `colours`."""
    first, second = speaker_layers(network, sizes)
    width = padded(len(colours))
    inputs = np.zeros((INPUTS + 1, width), dtype=np.float32)
    for column, colour in enumerate(colours):
        for axis in range(INPUTS):
            inputs[axis, column] = lab[colour, axis]
        inputs[INPUTS, column] = 1
    hidden = np.empty((sizes.hidden + 1, width), dtype=np.float32)
    product(first, inputs, hidden)
    sigmoid(hidden[:-1])
    hidden[-1] = 1
    chances = np.empty((sizes.words, width), dtype=np.float32)
    product(second, hidden, chances)
    _softmax_columns(chances)
    return Speech(inputs, hidden, chances)


@kernel
def log_chance_slopes(chances: Singles, words: Ints, weights: Floats) -> Singles:
    """The slopes, at the softmax's inputs, of the mean of −weight × ln chance(word).

    With weights of 1 that is the cross-entropy. With reward − baseline it is REINFORCE's loss.
    """
    slopes = np.zeros(chances.shape, dtype=np.float32)
    for column, word in enumerate(words):
        weight = np.float32(weights[column] / len(words))
        for row in range(len(chances)):
            slopes[row, column] = weight * chances[row, column]
        slopes[word, column] -= weight
    return slopes


@kernel
def regularising_slopes(chances: Singles, words: Ints) -> Singles:
    """The same for the cross-entropy of a second softmax, taken of the chances themselves."""
    flattened = chances.copy()
    _softmax_columns(flattened)
    slopes = log_chance_slopes(flattened, words, np.ones(len(words)))
    for at in range(0, chances.shape[1], WIDTH):
        mean = repeat(0.0)
        for row in range(len(chances)):
            mean += load(chances, row, at) * load(slopes, row, at)
        for row in range(len(chances)):
            store(slopes, row, at, load(chances, row, at) * (load(slopes, row, at) - mean))
    return slopes


@kernel
def speaker_gradient(network: Singles, sizes: Sizes, speech: Speech, slopes: Singles) -> Singles:
    """Carry the slopes at the softmax's inputs back to every weight."""
    gradient = np.zeros((1, network.shape[1]), dtype=np.float32)
    of_first, of_second = speaker_layers(gradient, sizes)
    row_products(slopes, speech.hidden, of_second)
    of_hidden = np.empty(speech.hidden.shape, dtype=np.float32)
    product(speaker_layers(network, sizes)[1].T, slopes, of_hidden)
    for unit in range(sizes.hidden):
        for at in range(0, slopes.shape[1], WIDTH):
            value = load(speech.hidden, unit, at)
            store(of_hidden, unit, at, load(of_hidden, unit, at) * value * (repeat(1.0) - value))
    row_products(of_hidden[:-1], speech.inputs, of_first)
    return gradient


@kernel
def _softmax_columns(values: Singles) -> None:
    for at in range(0, values.shape[1], WIDTH):
        top, summed = load(values, 0, at), repeat(0.0)
        for row in range(len(values)):
            top = larger(top, load(values, row, at))
        for row in range(len(values)):
            power = exp(load(values, row, at) - top)
            store(values, row, at, power)
            summed += power
        for row in range(len(values)):
            store(values, row, at, load(values, row, at) / summed)
