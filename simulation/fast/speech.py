"""Twins of the functions of `production.py`, and of one each in the channel, games and model."""

from typing import TYPE_CHECKING, Any

import numpy as np

from huechain.learners.arrays import TIE, Bools, Floats, Ints, Singles
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.stateful import Fixtures, RewardedLearner

if TYPE_CHECKING:
    from huechain.simulation.channel import Channel
    from huechain.simulation.model import ColourModel
    from huechain.simulation.production import Snapshot

# The first three repeat `production.py`, since a kernel may read only from files of kernels.
_SILENCE = -1
_TIE_BREAK = -2
_SAFE_LOG_SPREAD = 300.0
_SEVERAL = _SILENCE - 1
_MISTAKEN = -1
"""Stands for a colour that the hearer gets wrong, until another is drawn."""
_TOPIC, _WORD, _INVENTION, _NOISE = range(4)  # The rows of the draws in `carry`.


@inlined
def _weight(score: float, best: float, sharpness: float) -> float:
    """At infinite sharpness, or where every score is 0, the best words share all the weight."""
    if sharpness == np.inf or best == 0:
        return 1.0 if score >= best * TIE else 0.0
    if sharpness == 1:
        return score
    return 1.0 if score >= best * TIE else float((score / best) ** sharpness)


@inlined
def pick(weights: Floats, draw: float) -> int:
    """Turn a uniform draw into an index, in proportion to the weights. They are not all 0."""
    total = 0.0
    for index in range(len(weights)):
        total += weights[index]
    # Counting on to the end is faster than a branch that the processor cannot predict.
    left, passed = draw * total, 0
    for index in range(len(weights)):
        left -= weights[index]
        passed += left >= 0
    # Rounding can leave a little over, which goes to the last weight above 0.
    while passed == len(weights) or (passed > 0 and weights[passed] == 0):
        passed -= 1
    return passed


@kernel
def row_for(scores: Floats, sharpness: float, draw: float) -> int:
    """Unlike its plain twin, it overwrites the scores."""
    best = 0.0
    for score in scores:
        best = max(best, score)
    for index in range(len(scores)):
        scores[index] = _weight(scores[index], best, sharpness)
    return pick(scores, draw)


@inlined
def _private_draw(seed: int, first: int, second: int) -> float:
    """As `learners.base.private_draw`, to the last digit."""
    state = np.uint64(seed)
    for part in (first, second):
        state += np.uint64(part + 1) * np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return float(state >> np.uint64(11)) / 2.0**53


@kernel
def use_of(first: Ints, scores: Floats, sharpness: Floats, seeds: Ints) -> Floats:
    use = np.empty(scores.shape)
    colours = scores.shape[1]
    best, total = np.empty(colours), np.empty(colours)
    # The loops over colours are innermost and have no branches, so that they use SIMD.
    for agent in range(len(seeds)):
        low, high = np.uint64(first[agent]), np.uint64(first[agent + 1])
        for colour in range(colours):
            best[colour] = total[colour] = 0
        for row in range(low, high):
            for colour in range(colours):
                score = scores[row, colour]
                best[colour] = score if score > best[colour] else best[colour]
        power = sharpness[agent]
        for row in range(low, high):
            if power == np.inf:
                for colour in range(colours):
                    use[row, colour] = _weight(scores[row, colour], best[colour], np.inf)
            elif power == 1:
                for colour in range(colours):
                    use[row, colour] = _weight(scores[row, colour], best[colour], 1.0)
            else:
                for colour in range(colours):
                    use[row, colour] = _weight(scores[row, colour], best[colour], power)
            for colour in range(colours):
                total[colour] += use[row, colour]
        if power < np.inf:
            for row in range(low, high):
                for colour in range(colours):
                    use[row, colour] /= total[colour]
            continue
        for colour in range(colours):
            if total[colour] > 1:
                tied = use[low:high, colour]
                winner = pick(tied, _private_draw(seeds[agent], colour, _TIE_BREAK))
                for row in range(len(tied)):
                    tied[row] = row == winner
    return use


@kernel
def scores_of(
    first: Ints,
    membership: Floats,
    heard: Ints,
    topics: Floats,
    kinds: Ints,
    is_founder: Bools,
    frequency: Floats,
    informativeness: Floats,
) -> Floats:
    scores = np.empty(membership.shape)
    log_factor = np.zeros(len(membership))
    for agent, kind in enumerate(kinds):
        low, high, topic = first[agent], first[agent + 1], topics[kind]
        least, most = np.inf, -np.inf
        for row in range(low, high):
            if not is_founder[agent]:
                size = max(_dot(membership[row], topic), 1e-300)
                log_factor[row] = frequency[kind] * np.log(max(heard[row], 1))
                log_factor[row] -= informativeness[kind] * np.log(size)
            least, most = min(least, log_factor[row]), max(most, log_factor[row])
        if most - least > _SAFE_LOG_SPREAD:
            _scale_in_logs(membership[low:high], log_factor[low:high], scores[low:high])
            continue
        for row in range(low, high):
            factor = np.exp(log_factor[row] - least)
            for colour in range(len(topic)):
                scores[row, colour] = membership[row, colour] * factor
    return scores


@inlined
def _dot(values: Floats, weights: Floats) -> float:
    # Four running sums, so that each addition need not wait for the last.
    a = b = c = d = 0.0
    whole = len(values) - len(values) % 4
    for at in range(0, whole, 4):
        a += values[at] * weights[at]
        b += values[at + 1] * weights[at + 1]
        c += values[at + 2] * weights[at + 2]
        d += values[at + 3] * weights[at + 3]
    for at in range(whole, len(values)):
        a += values[at] * weights[at]
    return a + b + c + d


@kernel
def _scale_in_logs(membership: Floats, log_factor: Floats, scores: Floats) -> None:
    """For factors so far apart that a plain product would overflow."""
    for colour in range(membership.shape[1]):
        top = -1e300
        for row in range(len(membership)):
            scores[row, colour] = np.log(membership[row, colour]) + log_factor[row]
            top = max(top, scores[row, colour])
        for row in range(len(membership)):
            scores[row, colour] = np.exp(scores[row, colour] - top)


@kernel
def rows_for(first: Ints, use: Floats, speakers: Ints, colours: Ints, draws: Floats) -> Ints:
    rows = np.empty(len(speakers), dtype=np.int64)
    agents, n_colours = len(first) - 1, use.shape[1]
    # Where speakers must repeat themselves, a table spares a search of their words at every turn.
    tabled = len(speakers) > agents * n_colours
    sole_rows = np.empty((agents if tabled else 0, n_colours), dtype=np.int64)
    for agent in range(len(sole_rows)):
        for colour in range(n_colours):
            sole_rows[agent, colour] = _sole_row(use, first[agent], first[agent + 1], colour)
    for turn in range(len(speakers)):
        speaker, colour = speakers[turn], colours[turn]
        low, high = first[speaker], first[speaker + 1]
        # Most speakers have one word for a colour, and finding that is faster than a draw.
        row = sole_rows[speaker, colour] if tabled else _sole_row(use, low, high, colour)
        rows[turn] = row if row != _SEVERAL else low + pick(use[low:high, colour], draws[turn])
    return rows


@inlined
def _sole_row(use: Floats, low: int, high: int, colour: int) -> np.int64:
    """The one row from `low` to `high` that names the colour, or `_SILENCE`, or `_SEVERAL`."""
    words, row = 0, np.int64(_SILENCE)
    for each in range(np.uint64(low), np.uint64(high)):
        is_said = use[each, np.uint64(colour)] > 0
        words, row = words + is_said, np.int64(each) if is_said else row
    return row if words < 2 else np.int64(_SEVERAL)


def carry(channel: "Channel", teachers: "Snapshot", speakers: Ints) -> Any:
    """It applies to the rules `best` and `match`, where there is no word noise or jitter."""
    model, noise = channel.model, channel.noise
    if noise.word or noise.jitter or not model.production.goes_by_score:
        return NotImplemented
    # One call gives the numbers that the plain steps draw one after another.
    draws = model.rng.random((4 if noise.colour else 3, len(speakers)))
    topics = channel.cumulative_topic, channel.is_uniform
    rates, new_word = (channel.transmission.invention_rate, noise.colour), model.new_words.upcoming
    words, colours, model.new_words.upcoming, n_mistaken = _speak(
        teachers.first, teachers.terms, teachers.use, speakers, topics, rates, draws, new_word
    )
    turns = _hear(words, colours, topics, model.rng.random(n_mistaken))
    return words[: len(turns)], colours[: len(turns)], turns


@kernel
def _speak(
    first: Ints,
    terms: Ints,
    use: Floats,
    speakers: Ints,
    topics: tuple[Floats, bool],
    rates: tuple[float, float],
    draws: Floats,
    new_word: int,
) -> tuple[Ints, Ints, int, int]:
    """Give the words, the colours, the next new word, and how many colours are `_MISTAKEN`."""
    invention, colour_noise = rates
    colours, n_mistaken = np.empty(len(speakers), dtype=np.int64), 0
    for turn in range(len(speakers)):
        colours[turn] = _topic(topics, draws[_TOPIC, turn])
    words = rows_for(first, use, speakers, colours, draws[_WORD])
    for turn in range(len(speakers)):
        if draws[_INVENTION, turn] < invention:
            words[turn], new_word = new_word, new_word + 1
        elif words[turn] != _SILENCE:
            words[turn] = terms[words[turn]]
        if colour_noise and draws[_NOISE, turn] < colour_noise:
            colours[turn], n_mistaken = _MISTAKEN, n_mistaken + 1
    return words, colours, new_word, n_mistaken


@kernel
def _hear(words: Ints, colours: Ints, topics: tuple[Floats, bool], draws: Floats) -> Ints:
    """Draw each mistaken colour, move all but the silences to the front, and give their turns."""
    turns, heard, drawn = np.empty(len(words), dtype=np.int64), 0, 0
    for turn in range(len(words)):
        if colours[turn] == _MISTAKEN:
            colours[turn], drawn = _topic(topics, draws[drawn]), drawn + 1
        words[heard], colours[heard], turns[heard] = words[turn], colours[turn], turn
        heard += words[turn] != _SILENCE
    return turns[:heard]


@inlined
def _topic(topics: tuple[Floats, bool], draw: float) -> int:
    """As `Channel.topics`."""
    cumulative, is_uniform = topics
    if is_uniform:
        return int(draw * len(cumulative))
    return int(np.searchsorted(cumulative, draw, "right"))


@kernel
def colours_for(membership: Floats, rows: Ints, topic: Floats, draws: Floats) -> Ints:
    colours, chances = np.empty(len(rows), dtype=np.int64), np.empty(len(topic))
    for turn in range(len(rows)):
        possible = False
        if rows[turn] != _SILENCE:
            for colour in range(len(topic)):
                chances[colour] = topic[colour] * membership[rows[turn], colour]
                possible |= chances[colour] > 0
        if not possible:
            for colour in range(len(topic)):
                chances[colour] = topic[colour]
        colours[turn] = pick(chances, draws[turn])
    return colours


@kernel
def all_from_0_to_1(membership: Floats) -> bool:
    in_range = True
    for row in range(len(membership)):
        for colour in range(membership.shape[1]):
            value = membership[row, colour]
            in_range &= bool(value >= 0) & bool(value <= 1)
    return in_range


def play_rounds(model: "ColourModel", fixtures: Fixtures, reward: Singles | None) -> Any:
    """Offer the rounds to the learners' own kind, if all are of one and say what it expects."""
    phase, learners = model.phase, [agent.learner for agent in model.places]
    kind, *others = {type(learner) for learner in learners}
    if reward is None or others or not issubclass(kind, RewardedLearner):
        return NotImplemented
    if not (phase.transmission.fixed_terms and phase.production.kind.matches_membership(phase)):
        return NotImplemented
    return None if kind._play_together(learners, fixtures, reward) else NotImplemented  # type: ignore[arg-type]
