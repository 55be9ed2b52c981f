"""The two networks, and the arithmetic that they are made of, in single precision.

The speaker is L*, a*, b* → sigmoid units → a softmax over the words. Its tables have a column for
each colour of a batch. The listener is an embedding of the word → sigmoid → a softmax over the
colours. Its tables have a row for each distinct word of a batch, however often that was heard.
A bias is the weight of an input that is always 1. Rows that are read as lanes are `padded`.

Nothing here calls BLAS or the system's `exp`, whose last digits differ between processors.
Training would magnify those into another language.
"""

from typing import Any, NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.fast.lanes import (
    SINGLE_LANES,
    highest,
    larger,
    load,
    power_of_two,
    repeat,
    square_root,
    store,
    total,
)

INPUTS = 3
WEIGHTS, MEAN, MEAN_SQUARE = range(3)
"""The rows of a network: its weights, and Adam's running means of their gradients and squares."""
_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8
_ROUNDER = 1.5 * 2**23
"""Adding this, and taking it away again, rounds a float to a whole number."""
_LN_2_HEAD, _LN_2_TAIL = 0.693359375, -2.12194440e-4
"""ln 2 in two parts, the first so short that its multiples are exact."""
_NEVER = -1e30
"""The bias of the columns that pad the colours. It makes their chance, and their slope, 0."""


class Sizes(NamedTuple):
    """How many words, hidden units and colours there are."""

    words: int
    hidden: int
    colours: int


@kernel
def padded(length: int) -> int:
    """The least multiple of the lanes that holds so many numbers."""
    return (length + SINGLE_LANES - 1) // SINGLE_LANES * SINGLE_LANES


@inlined
def exp(x: Any) -> Any:
    """e^x for x up to 87, as 2^n · e^r with |r| ≤ ln 2 / 2. From −88 down it is exactly 0."""
    x = larger(x, -88.0)
    n = x * (1 / (_LN_2_HEAD + _LN_2_TAIL)) + _ROUNDER - _ROUNDER
    r = x - n * _LN_2_HEAD - n * _LN_2_TAIL
    series = r * (1 / 720) + 1 / 120
    for coefficient in (1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * r + coefficient
    return series * power_of_two(n)


@kernel
def sigmoid(values: Singles) -> None:
    """Replace each value with 1 / (1 + e^−value)."""
    for row in range(len(values)):
        for at in range(0, values.shape[1], SINGLE_LANES):
            # Below this the result is as good as 0, and its products would be slow subnormals.
            value = larger(load(values, (row, at)), -40.0)
            store(values, (row, at), 1.0 / (1.0 + exp(0.0 - value)))


@kernel
def product(left: Singles, right: Singles, out: Singles) -> None:
    """Put `left @ right` in `out`. Four rows go at once, so that no sum waits for the last."""
    last = len(left) - 1
    for at in range(0, right.shape[1], SINGLE_LANES):
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = repeat(np.float32(0))
            for inner in range(len(right)):
                shared = load(right, (inner, at))
                sum_a += left[a, inner] * shared
                sum_b += left[b, inner] * shared
                sum_c += left[c, inner] * shared
                sum_d += left[d, inner] * shared
            store(out, (a, at), sum_a)
            store(out, (b, at), sum_b)
            store(out, (c, at), sum_c)
            store(out, (d, at), sum_d)


@kernel
def row_products(left: Singles, right: Singles, out: Singles) -> None:
    """Put `left @ right.T` in the first columns of `out`, four rows at once."""
    last = len(left) - 1
    for column in range(len(right)):
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = repeat(np.float32(0))
            for at in range(0, right.shape[1], SINGLE_LANES):
                shared = load(right, (column, at))
                sum_a += load(left, (a, at)) * shared
                sum_b += load(left, (b, at)) * shared
                sum_c += load(left, (c, at)) * shared
                sum_d += load(left, (d, at)) * shared
            out[a, column], out[b, column] = total(sum_a), total(sum_b)
            out[c, column], out[d, column] = total(sum_c), total(sum_d)


@kernel
def adam_step(network: Singles, gradient: Singles, step: int, rate: float) -> None:
    """Kingma & Ba (2015), Algorithm 1, with its default decays. The first `step` is 1."""
    # The corrections for starting at 0 are moved out of the loop, which saves two divisions.
    root = np.sqrt(1 - _SQUARE_DECAY**step)
    size, epsilon = rate * root / (1 - _MEAN_DECAY**step), _EPSILON * root
    for at in range(0, network.shape[1], SINGLE_LANES):
        slope = load(gradient, (0, at))
        mean = _MEAN_DECAY * load(network, (MEAN, at)) + (1 - _MEAN_DECAY) * slope
        square = _SQUARE_DECAY * load(network, (MEAN_SQUARE, at))
        square += (1 - _SQUARE_DECAY) * slope * slope
        move = size * mean / (square_root(square) + epsilon)
        store(network, (WEIGHTS, at), load(network, (WEIGHTS, at)) - move)
        store(network, (MEAN, at), mean)
        store(network, (MEAN_SQUARE, at), square)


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
    for at in range(0, chances.shape[1], SINGLE_LANES):
        mean = repeat(np.float32(0))
        for row in range(len(chances)):
            mean += load(chances, (row, at)) * load(slopes, (row, at))
        for row in range(len(chances)):
            store(slopes, (row, at), load(chances, (row, at)) * (load(slopes, (row, at)) - mean))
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
        for at in range(0, slopes.shape[1], SINGLE_LANES):
            value = load(speech.hidden, (unit, at))
            store(of_hidden, (unit, at), load(of_hidden, (unit, at)) * value * (1.0 - value))
    row_products(of_hidden[:-1], speech.inputs, of_first)
    return gradient


@kernel
def _softmax_columns(values: Singles) -> None:
    for at in range(0, values.shape[1], SINGLE_LANES):
        top, summed = load(values, (0, at)), repeat(np.float32(0))
        for row in range(len(values)):
            top = larger(top, load(values, (row, at)))
        for row in range(len(values)):
            power = exp(load(values, (row, at)) - top)
            store(values, (row, at), power)
            summed += power
        for row in range(len(values)):
            store(values, (row, at), load(values, (row, at)) / summed)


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
        for at in range(0, chances.shape[1], SINGLE_LANES):
            store(slopes, (row, at), of_row[row] * load(chances, (row, at)))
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
        top, summed = load(values, (row, 0)), repeat(np.float32(0))
        for at in range(0, values.shape[1], SINGLE_LANES):
            top = larger(top, load(values, (row, at)))
        greatest = highest(top)
        for at in range(0, values.shape[1], SINGLE_LANES):
            power = exp(load(values, (row, at)) - greatest)
            store(values, (row, at), power)
            summed += power
        scale = 1 / total(summed)
        for at in range(0, values.shape[1], SINGLE_LANES):
            store(values, (row, at), load(values, (row, at)) * scale)
