"""Interviews: a model is measured as people are, by one answer from each speaker for each colour.

An interview draws from a stream of its own, so it never changes a run.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from huechain.experiments.errors import InputError
from huechain.experiments.people.answers import Answers, NamingSystem
from huechain.learners.arrays import TIE, Floats, Ints
from huechain.simulation.channel import with_word_noise

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel

SURVEY_SPEAKERS = 25
"""The survey aimed at this many speakers of each language."""
MOST_ADULTS = 100
"""Interviews go round this many of a larger population or group, so that a folder stays small."""
_STEPS = 2**16
"""Chances are rounded to one part in this many, so that they take little room on disk."""
_AS_IN_PARQUET = pa.list_(pa.field("element", pa.float32()))
_CHOOSING, _ANSWERING = 1, 2


class Adults(NamedTuple):
    """All that an interview needs of a generation, with a row for each word that an adult uses.

    The adults are in the random order in which they are interviewed. One who has no word has a
    single row, with no term and no chance of saying it. So has a generation with no adult.
    """

    adult: Ints
    group: Sequence[str]
    kind: Sequence[str]
    term: Sequence[str | None]
    chances: NDArray[Any]
    """For each colour, the chance that the adult names it with this term, word noise included."""
    best_example: Ints
    """The place of the colour at which the term's membership peaks."""

    def rows_of_each(self, speakers: int, group: str | None = None) -> list[slice]:
        """The rows of each speaker's adult, of one group or kind. Too few adults go round again."""
        starts = np.flatnonzero(np.diff(self.adult, prepend=-1)).tolist()
        every = map(slice, starts, [*starts[1:], len(self.adult)])
        rows = [
            each for each in every if group in (None, self.group[each.start], self.kind[each.start])
        ][:MOST_ADULTS]
        return [rows[speaker % len(rows)] for speaker in range(speakers if rows else 0)]


def adults_of(model: "ColourModel", seed: int) -> Adults:
    """The adults of a model's present generation, less any frozen group. `seed` is its run's."""
    rng = _stream(seed, model.generation, _CHOOSING)
    agents, snapshot, size = model.adults(), model.snapshot(), model.world.space.size
    if snapshot is None:
        return Adults(
            np.zeros(1, int), [""], [""], [None], np.zeros((1, size), np.float32), np.zeros(1, int)
        )

    chances = snapshot.use
    # A participant's answers have had their slips already.
    if (noise := model.phase.noise.word) and not model.session:
        own = np.split(chances, snapshot.first[1:-1])
        chances = np.concatenate([with_word_noise(each, noise) for each in own])
    chances = np.rint(chances * _STEPS) / _STEPS
    is_used, first = np.count_nonzero(chances, axis=1).tolist(), snapshot.first.tolist()
    silent = len(is_used)
    taken: Counter[tuple[str, str]] = Counter()
    owners, rows = [], []
    for adult in rng.permutation(len(agents)).tolist():
        alike = agents[adult].group, agents[adult].kind
        taken[alike] += 1
        if taken[alike] <= MOST_ADULTS:
            used = [row for row in range(first[adult], first[adult + 1]) if is_used[row]]
            rows += used or [silent]
            owners += [adult] * max(len(used), 1)

    terms = [*map(model.world.spell, snapshot.terms.tolist()), None]
    return Adults(
        adult=np.cumsum(np.diff(owners, prepend=owners[0]) != 0),
        group=[agents[adult].group for adult in owners],
        kind=[agents[adult].kind for adult in owners],
        term=[terms[row] for row in rows],
        chances=np.vstack([chances, np.zeros(size)], dtype=np.float32)[rows],
        best_example=np.append(peaks(snapshot.membership, rng), 0)[rows],
    )


def peaks(membership: Floats, rng: np.random.Generator) -> Ints:
    """The colour of highest membership in each row. On a plateau it is any one, at random."""
    shuffled = rng.permutation(membership.shape[1])
    is_peak = membership >= TIE * membership.max(axis=1, keepdims=True)
    return np.asarray(shuffled[is_peak[:, shuffled].argmax(axis=1)])


def adults_table(model: "ColourModel", seed: int) -> pa.Table:
    """The stored table `adults`, from which a finished run is interviewed with no replay."""
    adults, space = adults_of(model, seed), model.world.space
    ends = np.arange(len(adults.adult) + 1, dtype=np.int32) * space.size
    parts = model.phase.population.columns
    return pa.table(
        {
            "generation": np.full(len(adults.adult), model.generation),
            "adult": adults.adult,
            **{column: pa.array(getattr(adults, column), pa.string()) for column in parts},
            "term": pa.array(adults.term, pa.string()),
            "best_example": pa.array(space.labels).take(adults.best_example),
            "chances": pa.ListArray.from_arrays(ends, adults.chances.ravel(), _AS_IN_PARQUET),
        }
    )


def interview_adults(
    adults: Adults, seed: int, generation: int, speakers: int, group: str | None = None
) -> NamingSystem:
    """Have `speakers` adults, of one group or kind or of all, each name every colour once."""
    terms = sorted({term for term in adults.term if term is not None})
    numbers = {term: number for number, term in enumerate(terms)}
    words = np.array([numbers.get(term or "", 0) for term in adults.term], int)
    each = [(words[rows], adults.chances[rows]) for rows in adults.rows_of_each(speakers, group)]
    rng = _stream(seed, generation, _ANSWERING, group)
    answers = _answers(each, rng.random((check_speakers(speakers), adults.chances.shape[1])))
    names = [str(number + 1) for number in range(len(each))]
    return NamingSystem.of_answers(np.arange(adults.chances.shape[1]), answers, terms, names)


def interview_model(model: "ColourModel", seed: int, speakers: int) -> NamingSystem:
    """The interviews that a stored run of this seed would give, if it ended now.

    A laboratory chain gives the answers of its one participant.
    """
    speakers = 1 if model.session else speakers
    return interview_adults(adults_of(model, seed), seed, model.generation, speakers)


def interview_shares(
    system: NamingSystem,
    seed: int,
    speakers: int,
    *,
    generation: int = 0,
    group: str | None = None,
    word_noise: float = 0.0,
) -> NamingSystem:
    """Draw answers from exact shares, as of a control. Nothing is then known of individuals."""
    if not system.terms:
        return system
    anyone = np.arange(len(system.terms)), _with_pooled_noise(system.shares.T, word_noise)
    rng = _stream(seed, generation, _ANSWERING, group)
    draws = rng.random((check_speakers(speakers), len(system.colours)))
    answers = _answers([anyone] * speakers, draws)
    answers = answers._replace(colour=system.colours[answers.colour])
    return NamingSystem.of_answers(system.colours, answers, system.terms)


def _with_pooled_noise(shares: Floats, noise: float) -> Floats:
    """Word noise in a whole population's shares, which have a row for each word.

    A speaker slips only to words that it knows, and a word's greatest share says how many know it.
    """
    if not noise or len(shares) < 2:
        return shares
    slips = shares.max(axis=1)[:, None] * (1 - np.eye(len(shares)))
    return np.asarray((1 - noise) * shares + noise * (slips / slips.sum(axis=0)) @ shares)


def interview_control(shares: Floats, seed: int, speakers: int = SURVEY_SPEAKERS) -> NamingSystem:
    """Interview a system that nobody speaks, given with a row for each colour."""
    terms = [f"w{column}" for column in range(shares.shape[1])]
    return interview_shares(NamingSystem(np.arange(len(shares)), shares, terms), seed, speakers)


def check_speakers(speakers: int) -> int:
    if not isinstance(speakers, int | np.integer) or not 1 <= speakers <= 10_000:
        raise InputError(f"speakers must be a whole number from 1 to 10,000, not {speakers!r}.")
    return int(speakers)


def _answers(speakers: Sequence[tuple[Ints, Floats]], draws: Floats) -> Answers:
    """Each speaker has its words and their chances, and a uniform draw for each colour."""
    said = np.full(draws.shape, -1)
    for speaker, (words, chances) in enumerate(speakers):
        # This product is the running sum down each column, and is far quicker than `cumsum`.
        running = np.tri(len(words), dtype=chances.dtype) @ chances
        chosen = (running[:-1] <= draws[speaker] * running[-1]).sum(axis=0, dtype=np.int32)
        said[speaker] = np.where(running[-1] > 0, words[chosen], -1)
    speaker_of, colours = np.nonzero(said >= 0)
    return Answers(speaker_of, colours, said[speaker_of, colours], np.ones(len(colours)))


def _stream(
    seed: int, generation: int, purpose: int, group: str | None = None
) -> np.random.Generator:
    which = (generation, purpose, zlib.crc32((group or "").encode()))
    return np.random.default_rng(np.random.SeedSequence(int(seed), spawn_key=which))
