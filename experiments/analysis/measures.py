"""What a population's naming amounts to in one generation, and over a whole run.

`measure` takes what every run records. The functions of a `View` are the built-in measures that a
config must ask for, and they go through the same door as a user's.
"""

import math
from collections import Counter
from itertools import compress, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from huechain.experiments.analysis.catalogue import AT_LEAST_0, SHARE, shown_as
from huechain.learners.arrays import TIE, Bools, Floats, Ints
from huechain.learners.stateful import GuessingGame
from huechain.simulation.games import for_learners, guess_weights
from huechain.simulation.production import Snapshot
from huechain.simulation.twins import has_twin

if TYPE_CHECKING:
    from huechain.experiments.analysis.model import View

NO_MAP = np.zeros(0, dtype=np.int64)


class Measured(NamedTuple):
    """An undefined measure is NaN. `docs/reference/tables.md` defines them all."""

    n_agents: int
    n_terms: float
    agreement: float
    complexity: float
    change: float
    coverage: float
    overlap: float
    modal_map: Ints
    """Empty when nobody has a word."""
    terms: Ints
    """Those that any adult knows, oldest first. The fields below have a row for each."""
    share: Floats
    modal: Bools
    usage: Floats
    extent: Floats
    prototype: Ints
    speakers: Ints


def measure(snapshot: Snapshot | None, last_map: Ints, distances: Floats) -> Measured:
    """Measure some adults, or none. `last_map` is the modal map of the generation before."""
    if snapshot is None:
        return _without_words(0, len(distances))
    if not len(snapshot.terms):
        wordless = _without_words(len(snapshot.first) - 1, len(distances))
        return wordless._replace(n_terms=0.0, coverage=0.0, overlap=0.0)
    return Measured._make(_measure_adults(snapshot, last_map, distances))


@has_twin("measures")
def _measure_adults(snapshot: Snapshot, last_map: Ints, distances: Floats) -> Measured:
    agents, need = len(snapshot.first) - 1, snapshot.need
    terms, term_of_row = np.unique(snapshot.terms, return_inverse=True)
    said, curves = np.zeros((2, len(terms), len(need)))
    np.add.at(said, term_of_row, snapshot.use)
    np.add.at(curves, term_of_row, snapshot.membership)
    share = said / agents
    # Of words that tie, the oldest comes first and wins.
    modal_map = terms[(share >= share.max(axis=0) * TIE).argmax(axis=0)]
    modal = np.isin(terms, modal_map)
    # Rounding must not lift a membership of exactly a half above it.
    holds = snapshot.membership * TIE > 0.5
    n_holding = np.array([holds[low:high].sum(axis=0) for low, high in pairwise(snapshot.first)])
    pairs = agents * (agents - 1) / 2
    return Measured(
        n_agents=agents,
        n_terms=float(modal.sum()),
        agreement=min(1.0, _summed_agreement(snapshot) / pairs) if pairs else np.nan,
        complexity=_information(share, need),
        change=_variation(last_map, modal_map, need) if len(last_map) else np.nan,
        coverage=float((n_holding > 0).mean()),
        overlap=float((n_holding > 1).mean()),
        modal_map=modal_map,
        terms=terms,
        share=share,
        modal=modal,
        usage=share @ need,
        extent=share.mean(axis=1),
        prototype=np.array([_central_peak(curve, distances) for curve in curves]),
        speakers=np.bincount(term_of_row),
    )


def _without_words(agents: int, colours: int) -> Measured:
    none, nan = np.zeros(0), np.nan
    by_term = (NO_MAP, np.zeros((0, colours)), none > 0, none, none, NO_MAP, NO_MAP)
    return Measured(agents, nan, nan, nan, nan, nan, nan, NO_MAP, *by_term)


def _summed_agreement(snapshot: Snapshot) -> float:
    """The chance that two agents use one word for a needed colour, summed over every pair.

    It goes by (Σ use)² − Σ use² = 2 Σ over pairs.
    """
    terms, term_of_row = np.unique(snapshot.terms, return_inverse=True)
    said = np.zeros((len(terms), len(snapshot.need)))
    np.add.at(said, term_of_row, snapshot.use)
    twice = (said**2).sum(axis=0) - (snapshot.use**2).sum(axis=0)
    return max(0.0, float(twice @ snapshot.need) / 2)


def _information(share: Floats, need: Floats) -> float:
    """I(colour; word) in bits, among the agents who have any word."""
    joint = share * need
    terms, colours = joint.nonzero()
    if len(share) < 2 or not len(terms):
        return 0.0
    usage = joint.sum(axis=1)
    bits = joint[terms, colours] @ np.log2(share[terms, colours] / usage[terms])
    return max(0.0, float(bits / usage.sum()))


def _variation(before: Ints, after: Ints, need: Floats) -> float:
    """The variation of information between two maps: H(before | after) + H(after | before)."""
    old, new = (np.unique(words, return_inverse=True)[1] for words in (before, after))
    joint = np.zeros((old.max() + 1, new.max() + 1))
    np.add.at(joint, (old, new), need)
    rows, columns = joint.nonzero()
    both, by_old, by_new = joint[rows, columns], joint.sum(axis=1), joint.sum(axis=0)
    return float(both @ np.log2(by_old[rows] / both * (by_new[columns] / both)))


def _central_peak(curve: Floats, distances: Floats) -> int:
    """Of the colours that tie for the top of the curve, the first that is nearest to the others."""
    top = np.flatnonzero(curve >= curve.max() * TIE)
    spread = (distances[np.ix_(top, top)] ** 2).sum(axis=1)
    return int(top[(spread * TIE <= spread.min()).argmax()])


def agreement_between(group: Measured, others: list[Measured], need: Floats) -> float:
    """The chance that an agent of `group` and one of `others` use one word for a needed colour."""
    outsiders = sum(other.n_agents for other in others)
    if not (group.n_agents and outsiders):
        return np.nan
    total = 0.0
    for other in others:
        _, ours, theirs = np.intersect1d(
            group.terms, other.terms, assume_unique=True, return_indices=True
        )
        total += other.n_agents * (group.share[ours] * other.share[theirs] * need).sum()
    return float(total / outsiders)


@shown_as("Success (expected reward)", SHARE, reads=("communication.tolerance",))
def success(view: "View") -> float:
    """The expected reward of the guessing game between two different adults.

    A lone adult plays with itself. The topic is drawn as the hearer draws it, and a speaker
    with no words earns nothing.
    """
    snapshot, agents = view.learned, view.agents
    if not len(snapshot.terms):
        return np.nan
    reward = view.reward_table
    terms, term_of_row = np.unique(snapshot.terms, return_inverse=True)
    said = np.zeros((len(terms), view.space.size))
    np.add.at(said, term_of_row, snapshot.use)
    # For each row, how much the other adults use that term for each colour.
    others = said[term_of_row] - snapshot.use if len(agents) > 1 else snapshot.use
    total = 0.0
    kinds = view.phase.kinds_of(agents)
    for kind in np.unique(kinds):
        own = np.flatnonzero(kinds == kind)
        rows = snapshot.rows_for(own)
        topic, heard = view.phase.kinds[kind].topic, others[rows]
        game = GuessingGame(topic, for_learners(reward))
        weights = guess_weights([agents[index] for index in own], game)
        chances = weights / weights.sum(axis=1, keepdims=True)
        total += np.vdot(heard * topic, chances @ reward)
        # What is left is said in words that the hearer lacks, and it then guesses by topic alone.
        all_said = said.sum(axis=0) * len(own)
        if len(agents) > 1:
            all_said -= snapshot.use[rows].sum(axis=0)
        total += (all_said - heard.sum(axis=0)) * topic @ (topic @ reward)
    pairs = len(agents) * (len(agents) - 1) or 1
    return min(1.0, max(0.0, float(total / pairs)))


@shown_as("Kept from the start (share of need)", SHARE, drifts=True)
def kept(view: "View") -> float:
    """The need-weighted share of colours whose commonest word is that of generation 0."""
    if not len(view.first_modal_map):
        return np.nan
    if not len(view.modal_map):
        return 0.0
    return float(view.need[view.modal_map == view.first_modal_map].sum() / view.need.sum())


@shown_as("Use of the introduced word (share)", SHARE, drifts=True)
def loan_share(view: "View") -> float:
    """The chance that an adult uses the introduced word for a colour that it was introduced with.

    Of several introductions it is the mean.
    """
    snapshot, uses = view.snapshot, []
    for word in view.introductions:
        said = snapshot.use[snapshot.terms == word.term][:, word.colours]
        uses.append(said.sum(axis=0).mean() / (len(snapshot.first) - 1))
    return min(1.0, float(np.mean(uses))) if uses else np.nan


@shown_as("Terms for each adult", AT_LEAST_0)
def terms_per_agent(view: "View") -> float:
    """The mean number of words that an adult uses for at least one colour."""
    snapshot = view.snapshot
    return int(snapshot.use.any(axis=1).sum()) / (len(snapshot.first) - 1)


@shown_as("Neighbours' agreement (probability)", SHARE)
def neighbour_agreement(view: "View") -> float:
    """The chance that two adults who are neighbours use the same word for a needed colour."""
    snapshot, agents = view.snapshot, view.agents
    total, pairs = 0.0, 0
    for group in view.phase.groups:
        own = [index for index, agent in enumerate(agents) if agent.group == group.name]
        edges = view.edges(group.name)
        if edges is not None:
            total += sum(_agreement(snapshot, pair) for pair in edges)
            pairs += len(edges)
        elif own:
            total += _summed_agreement(snapshot.of(own))
            pairs += math.comb(len(own), 2)
    return min(1.0, total / pairs) if pairs and len(snapshot.terms) else np.nan


def _agreement(snapshot: Snapshot, pair: Ints) -> float:
    one, other = (snapshot.of([index]) for index in pair)
    ours, theirs = np.nonzero(one.terms[:, None] == other.terms)
    return float((one.use[ours] * other.use[theirs]).sum(axis=0) @ snapshot.need)


class History:
    """A term is born when an adult first knows it, and dies when no adult knows it again."""

    def __init__(self) -> None:
        self.births: dict[int, int] = {}
        self.ever_modal: set[int] = set()
        self.transitions: Counter[tuple[str, str]] = Counter()
        self._deaths: dict[int, int] = {}
        self._alive: set[int] = set()
        self._system: str | None = None

    def add(self, generation: int, measured: Measured, system: str | None) -> None:
        """Take in the next generation, with its type of system if it has one."""
        if system and self._system:
            self.transitions[self._system, system] += 1
        self._system = system
        if not measured.n_agents:
            return
        terms = measured.terms.tolist()
        alive = set(terms)
        for term in alive - self._alive:
            self.births.setdefault(term, generation)
            # In `overlapping` a word can outlive the adults in a child.
            self._deaths.pop(term, None)
        for term in self._alive - alive:
            self._deaths[term] = generation
        self._alive = alive
        self.ever_modal.update(compress(terms, measured.modal.tolist()))

    def interrupt(self) -> None:
        """Note that a generation is missing, so that no transition is counted across the gap."""
        self._system = None

    def death(self, term: int) -> int | None:
        return self._deaths.get(term)
