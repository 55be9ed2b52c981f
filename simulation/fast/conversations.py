"""The twin of `Overlapping._converse`: a generation's conversations in one compiled loop.

The loop works on a copy of what the agents know. Its outcome is then given to the agents: those
who died are replaced, and the living hear their examples.
"""

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Counts, Floats, Ints
from huechain.learners.base import Examples, Learner
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.fast.one_term import CurveTables, curve_tables, fill_curve
from huechain.learners.lexicons import lexicons_of
from huechain.simulation.fast.speech import row_for, scores_of
from huechain.simulation.production import SILENCE
from huechain.simulation.schemes import Conversations, Overlapping

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel

_SPARE_ROWS = 4


def converse(scheme: Overlapping, blocks: Iterable[Conversations]) -> Any:
    """It applies to the built-in scheme and rules, with learners that offer `curve_tables`."""
    model = scheme.model
    if type(scheme) is not Overlapping or not model.production.goes_by_score:
        return NotImplemented
    newborns = [
        kind.blueprint.learner(kind.blueprint, 0, community.known_at_birth)
        for community in model.communities
        for kind in community.group.kinds
    ]
    # Games add examples without ageing anyone.
    from_games = max(len(agent.learner.examples.term) - agent.age for agent in model.places)
    most_examples = model.phase.transmission.bottleneck + max(from_games, 0)
    tables = [each for newborn in newborns if (each := curve_tables(newborn, most_examples))]
    if len(tables) < len(newborns) or len(set(map(type, tables))) > 1:
        return NotImplemented
    # A user may have given an agent another learner, or examples with more columns.
    for agent, kind in zip(model.places, model.phase.kinds_of(model.places).tolist(), strict=True):
        learner, newborn = agent.learner, newborns[kind]
        alike = type(learner) is type(newborn) and learner.blueprint is newborn.blueprint
        if not (agent.is_founder or (alike and learner.examples.plain)):
            return NotImplemented
    loop = CompiledLoop(model, newborns, tuple(tables))
    for block in blocks:
        loop.converse(block)
    return None


class Knowledge(NamedTuple):
    """What the agent at each place knows. After the places comes a newborn of each kind.

    The first four have a value for each agent. The others have a row for each of its terms too,
    oldest first, and spare rows after them.
    """

    kind: Ints
    age: Ints
    is_founder: Bools
    n_terms: Ints
    terms: Ints
    heard: Ints
    stale: Bools
    """Whether the term has been heard again since its curve was computed."""
    counts: Counts
    curves: Floats


class Rules(NamedTuple):
    """The settings that a conversation goes by. The arrays have an entry for each kind."""

    lifespan: int
    first_of_group: Ints
    """The number of the first kind in the same group."""
    sharpness: Floats
    frequency: Floats
    informativeness: Floats
    topics: Floats


class CompiledLoop:
    """Holds one generation's conversations, a block at a time."""

    def __init__(
        self, model: "ColourModel", newborns: list[Learner], tables: tuple[CurveTables, ...]
    ) -> None:
        self._model, self._newborns, self._tables = model, newborns, tables
        groups, rule = [group for group, _ in model.phase.kind_numbers], model.production
        self._rules = Rules(
            model.phase.transmission.bottleneck,
            np.array([groups.index(group) for group in groups]),
            rule.sharpness,
            rule.frequency,
            rule.informativeness,
            rule.topics,
        )
        self._known = self._copy_knowledge()

    def converse(self, talk: Conversations) -> None:
        words, deaths = np.full(len(talk.hearers), SILENCE), np.zeros(len(talk.hearers), bool)
        for turn in talk.invents.nonzero()[0].tolist():
            words[turn] = next(self._model.new_words)
        turn = 0
        while True:
            turn = _hold(self._known, self._tables, self._rules, *talk, words, deaths, turn)
            if turn == len(words):
                break
            if self._known.n_terms[talk.hearers[turn]] == self._known.terms.shape[1]:
                self._double_the_rows()
            else:
                self._fit_by_a_learner(talk.speakers[turn])
        self._replace_the_dead(talk.hearers[deaths], talk.heirs[deaths])
        self._tell_the_living(talk, words, deaths)

    def _copy_knowledge(self) -> Knowledge:
        agents, kinds = self._model.places, np.arange(len(self._newborns))
        learners = [agent.learner for agent in agents] + self._newborns
        first, terms, curves = lexicons_of(learners)
        n_terms = first[1:] - first[:-1]
        by_term = (len(learners), n_terms.max() + _SPARE_ROWS)
        by_colour = (*by_term, curves.shape[1])
        known = Knowledge(
            kind=np.concatenate([self._model.phase.kinds_of(agents), kinds]),
            age=np.array([agent.age for agent in agents] + [0 for _ in kinds]),
            is_founder=np.array([agent.is_founder for agent in agents] + [False for _ in kinds]),
            n_terms=n_terms,
            terms=np.empty(by_term, np.int64),
            heard=np.empty(by_term, np.int64),
            stale=np.empty(by_term, bool),
            counts=np.empty(by_colour, np.int32),
            curves=np.empty(by_colour),
        )
        examples = [learner.examples for learner in learners]
        lengths = np.array([len(each.term) for each in examples])
        words = np.concatenate([each.term for each in examples], dtype=np.int64)
        colours = np.concatenate([each.colour for each in examples], dtype=np.int64)
        _fill_in(known, terms, curves, lengths, words, colours)
        return known

    def _double_the_rows(self) -> None:
        self._known = Knowledge._make(
            array if array.ndim == 1 else np.concatenate([array, array], axis=1)
            for array in self._known
        )

    def _fit_by_a_learner(self, place: int) -> None:
        """For a term whose masses are beyond the tables."""
        known = self._known
        newborn = self._newborns[known.kind[place]]
        for row in np.flatnonzero(known.stale[place, : known.n_terms[place]]):
            colours = np.arange(newborn.space.size).repeat(known.counts[place, row])
            alone = type(newborn)(newborn.blueprint)
            alone.learn(Examples(np.zeros_like(colours), colours))
            known.curves[place, row] = alone.lexicon().membership[0]
            known.stale[place, row] = False

    def _replace_the_dead(self, places: Ints, heirs: Ints) -> None:
        """In the order of the deaths, since each birth draws a seed and takes an id."""
        model = self._model
        community_at = [each for each in model.communities for _ in range(each.size)]
        communities = [community_at[place] for place in places.tolist()]
        for community, deaths in groupby(range(len(places)), key=communities.__getitem__):
            own = list(deaths)
            model.scheme.replace(community.birth(places[own], heirs[own].tolist()))

    def _tell_the_living(self, talk: Conversations, words: Ints, deaths: Bools) -> None:
        agents = self._model.places
        last_death = np.full(len(agents), -1)
        np.maximum.at(last_death, talk.hearers[deaths], deaths.nonzero()[0])
        remembered = (np.arange(len(words)) > last_death[talk.hearers]) & (words != SILENCE)
        turns = np.flatnonzero(remembered)
        turns = turns[talk.hearers[turns].argsort(kind="stable")]
        ends = talk.hearers[turns].searchsorted(np.arange(len(agents) + 1)).tolist()
        words, colours = words[turns], talk.perceived[turns].astype(np.int64)
        ages = self._known.age.tolist()
        for agent, age, (low, high) in zip(agents, ages, pairwise(ends), strict=False):
            agent.age = age
            if high > low:
                agent.learner.learn(Examples(words[low:high], colours[low:high]))


@kernel
def _hold(
    known: Knowledge,
    tables: tuple[CurveTables, ...],
    rules: Rules,
    hearers: Ints,
    speakers: Ints,
    topics: Ints,
    perceived: Floats,
    draws: Floats,
    slips: Floats,
    invents: Bools,
    heirs: Ints,
    words: Ints,
    deaths: Bools,
    start: int,
) -> int:
    """Hold the conversations from `start` on, and note their `words` and the hearers' `deaths`.

    It gives the number of the first that it could not hold, because the hearer has no spare row
    or because `tables` cannot give one of the speaker's curves.
    """
    room, first_newborn = known.terms.shape[1], len(known.kind) - len(tables)
    weights = np.empty(room)
    for turn in range(start, len(words)):
        hearer, speaker = hearers[turn], speakers[turn]
        if known.n_terms[hearer] == room:
            return turn
        if not invents[turn]:
            for row in range(known.n_terms[speaker]):
                if known.stale[speaker, row]:
                    counts, curve = known.counts[speaker, row], known.curves[speaker, row]
                    if not fill_curve(tables[known.kind[speaker]], counts, curve):
                        return turn
                    known.stale[speaker, row] = False
            if not known.n_terms[speaker]:
                continue
            row = _say(known, speaker, rules, topics[turn], draws[turn], weights)
            if slips[turn] < 1:  # As `channel.other_word`.
                rows = known.n_terms[speaker]
                row = (row + 1 + int(slips[turn] * (rows - 1))) % rows
            words[turn] = known.terms[speaker, row]
        if not known.is_founder[hearer]:
            _hear(known, hearer, words[turn], int(perceived[turn]))
        known.age[hearer] += 1
        if known.age[hearer] >= rules.lifespan:
            deaths[turn] = True
            kind = rules.first_of_group[known.kind[hearer]] + heirs[turn]
            _replace(known, hearer, first_newborn + kind)
    return len(words)


@kernel
def _fill_in(
    known: Knowledge, terms: Ints, curves: Floats, lengths: Ints, words: Ints, colours: Ints
) -> None:
    """Copy in every agent's lexicon, and count its examples, of which it has `lengths[agent]`."""
    source = example = 0
    for agent in range(len(lengths)):
        for row in range(known.n_terms[agent]):
            _start_row(known, agent, row, terms[source])
            known.stale[agent, row] = False
            for colour in range(curves.shape[1]):
                known.curves[agent, row, colour] = curves[source, colour]
            source += 1
        for _ in range(lengths[agent]):
            row = _row_for(known, agent, words[example])
            known.heard[agent, row] += 1
            known.counts[agent, row, colours[example]] += 1
            example += 1


@inlined
def _say(
    known: Knowledge, speaker: int, rules: Rules, colour: int, draw: float, weights: Floats
) -> int:
    """As `Production.say`."""
    rows, kind = known.n_terms[speaker], known.kind[speaker]
    scores = known.curves[speaker, :rows]
    if rules.frequency[kind] or rules.informativeness[kind]:
        alone = slice(speaker, speaker + 1)
        first, heard = np.arange(2) * rows, known.heard[speaker]
        scores = scores_of(
            *(first, scores, heard, rules.topics, known.kind[alone], known.is_founder[alone]),
            rules.frequency,
            rules.informativeness,
        )
    for row in range(rows):
        weights[row] = scores[row, colour]
    sharpness = 1.0 if known.is_founder[speaker] else rules.sharpness[kind]
    return row_for(weights[:rows], sharpness, draw)


@inlined
def _hear(known: Knowledge, hearer: int, word: int, colour: int) -> None:
    row, rows = _row_for(known, hearer, word), known.n_terms[hearer]
    if row == rows or known.terms[hearer, row] != word:
        for later in range(rows, row, -1):
            _copy_row(known, hearer, later - 1, hearer, later)
        _start_row(known, hearer, row, word)
        known.n_terms[hearer] += 1
    known.heard[hearer, row] += 1
    known.counts[hearer, row, colour] += 1
    known.stale[hearer, row] = True


@inlined
def _replace(known: Knowledge, place: int, newborn: int) -> None:
    known.age[place], known.is_founder[place] = 0, False
    known.kind[place], known.n_terms[place] = known.kind[newborn], known.n_terms[newborn]
    for row in range(known.n_terms[newborn]):
        _copy_row(known, newborn, row, place, row)


@inlined
def _row_for(known: Knowledge, agent: int, word: int) -> int:
    """Where the word is, or belongs, among the agent's terms."""
    return int(np.searchsorted(known.terms[agent, : known.n_terms[agent]], word))


@inlined
def _start_row(known: Knowledge, agent: int, row: int, word: int) -> None:
    known.terms[agent, row], known.heard[agent, row] = word, 0
    for colour in range(known.counts.shape[2]):
        known.counts[agent, row, colour] = 0


@inlined
def _copy_row(known: Knowledge, agent: int, row: int, to_agent: int, to_row: int) -> None:
    known.terms[to_agent, to_row] = known.terms[agent, row]
    known.heard[to_agent, to_row] = known.heard[agent, row]
    known.stale[to_agent, to_row] = known.stale[agent, row]
    for colour in range(known.counts.shape[2]):
        known.counts[to_agent, to_row, colour] = known.counts[agent, row, colour]
        known.curves[to_agent, to_row, colour] = known.curves[agent, row, colour]
