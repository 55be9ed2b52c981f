"""The listener: an embedding of the word → sigmoid → a softmax over the colours.

Its tables have a row for each distinct word of a batch, however often that was heard.
"""

from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.fast.compiled import kernel
from huechain.learners.neural.layers import WEIGHTS, exp, padded, product, row_products, sigmoid
from huechain.learners.neural.sizes import Sizes
from huechain.learners.neural.vectors import WIDTH, highest, larger, load, repeat, store, total

_NEVER = -1e30
"""The bias of the columns that pad the colours. It makes their chance, and their slope, 0."""


class Hearing(NamedTuple):
    """Each layer's values for a batch of words."""

    rows: Ints
    """The row of each word of the vocabulary, or −1 if it is not in the batch."""
    hidden: Singles
    chances: Singles


def new_listener(sizes: Sizes, rng: np.random.Generator) -> Singles:
    """An untrained network: a standard normal embedding, and a layer uniform on ±1/√inputs."""
    count = (sizes.hidden + 1) * padded(sizes.colours) + sizes.words * sizes.hidden
    network = np.zeros((3, padded(count)), dtype=np.float32)
    embedding, output = listener_layers(network, sizes)
    embedding[:] = rng.standard_normal(embedding.shape)
    drawn = rng.uniform(-1, 1, (sizes.hidden + 1, sizes.colours))
    output[:, : sizes.colours] = drawn / np.sqrt(sizes.hidden)
    output[-1, sizes.colours :] = _NEVER
    return network


@kernel
def listener_layers(network: Singles, sizes: Sizes) -> tuple[Singles, Singles]:
    """Views of a network or a gradient: words × units, and units × colours with the biases last."""
    middle = (sizes.hidden + 1) * padded(sizes.colours)
    end = middle + sizes.words * sizes.hidden
    return (
        network[WEIGHTS, middle:end].reshape(sizes.words, sizes.hidden),
        network[WEIGHTS, :middle].reshape(sizes.hidden + 1, padded(sizes.colours)),
    )


@kernel
def listen(network: Singles, sizes: Sizes, words: Ints) -> Hearing:
    """The chance of guessing each colour, for each distinct one of `words`."""
    embedding, output = listener_layers(network, sizes)
    rows, distinct = np.full(sizes.words, -1), 0
    for word in words:
        if rows[word] < 0:
            rows[word] = distinct
            distinct += 1
    hidden = np.zeros((distinct, padded(sizes.hidden + 1)), dtype=np.float32)
    for word, row in enumerate(rows):
        if row >= 0:
            for unit in range(sizes.hidden):
                hidden[row, unit] = embedding[word, unit]
    sigmoid(hidden)
    hidden[:, sizes.hidden] = 1
    chances = np.empty((distinct, output.shape[1]), dtype=np.float32)
    product(hidden, output, chances)
    _softmax_rows(chances)
    return Hearing(rows, hidden, chances)


@kernel
def listener_gradient(
    network: Singles, sizes: Sizes, hearing: Hearing, words: Ints, guesses: Ints, weights: Floats
) -> Singles:
    """The gradient of the mean of −weight × ln chance(guess), which is REINFORCE's loss."""
    rows, hidden, chances = hearing
    of_row = np.zeros(len(chances))
    for game, word in enumerate(words):
        of_row[rows[word]] += weights[game] / len(words)
    slopes = np.empty(chances.shape, dtype=np.float32)
    for row in range(len(chances)):
        for at in range(0, chances.shape[1], WIDTH):
            store(slopes, row, at, repeat(of_row[row]) * load(chances, row, at))
    for game, word in enumerate(words):
        slopes[rows[word], guesses[game]] -= weights[game] / len(words)

    gradient = np.zeros((1, network.shape[1]), dtype=np.float32)
    of_embedding, of_output = listener_layers(gradient, sizes)
    product(hidden.T[: sizes.hidden + 1], slopes, of_output)
    of_hidden = np.empty(hidden.shape, dtype=np.float32)
    row_products(slopes, listener_layers(network, sizes)[1][:-1], of_hidden)
    for word, row in enumerate(rows):
        if row >= 0:
            for unit in range(sizes.hidden):
                value = hidden[row, unit]
                of_embedding[word, unit] = of_hidden[row, unit] * value * (np.float32(1) - value)
    return gradient


@kernel
def _softmax_rows(values: Singles) -> None:
    for row in range(len(values)):
        top, summed = load(values, row, 0), repeat(0.0)
        for at in range(0, values.shape[1], WIDTH):
            top = larger(top, load(values, row, at))
        top = repeat(highest(top))
        for at in range(0, values.shape[1], WIDTH):
            power = exp(load(values, row, at) - top)
            store(values, row, at, power)
            summed += power
        scale = repeat(1 / total(summed))
        for at in range(0, values.shape[1], WIDTH):
            store(values, row, at, load(values, row, at) * scale)
