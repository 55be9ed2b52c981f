"""The built-in measures that a config must ask for. They go through the same door as a user's."""

import math

import numpy as np

from huechain.experiments.analysis.catalogue import AT_LEAST_0, SHARE, measure
from huechain.experiments.analysis.measures import summed_agreement
from huechain.experiments.analysis.model import View
from huechain.learners.arrays import Ints
from huechain.learners.stateful import GuessingGame
from huechain.simulation.games import for_learners, guess_weights
from huechain.simulation.production import Snapshot


@measure("Success (expected reward)", SHARE, reads=("communication.tolerance",))
def success(view: View) -> float:
    """The expected reward of the guessing game between two different adults.

    A lone adult plays with itself. The topic is drawn as the hearer draws it, and a speaker
    with no words earns nothing.
    """
    snapshot, agents = view.learned, view.agents
    if not len(snapshot.terms):
        return math.nan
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


@measure("Kept from the start (share of need)", SHARE, drifts=True)
def kept(view: View) -> float:
    """The need-weighted share of colours whose commonest word is that of generation 0."""
    if not len(view.first_modal_map):
        return math.nan
    if not len(view.modal_map):
        return 0.0
    return float(view.need[view.modal_map == view.first_modal_map].sum() / view.need.sum())


@measure("Use of the introduced word (share)", SHARE, drifts=True)
def loan_share(view: View) -> float:
    """The chance that an adult uses the introduced word for a colour that it was introduced with.

    Of several introductions it is the mean.
    """
    snapshot, uses = view.snapshot, []
    for word in view.introductions:
        said = snapshot.use[snapshot.terms == word.term][:, word.colours]
        uses.append(said.sum(axis=0).mean() / (len(snapshot.first) - 1))
    return min(1.0, float(np.mean(uses))) if uses else math.nan


@measure("Terms for each adult", AT_LEAST_0)
def terms_per_agent(view: View) -> float:
    """The mean number of words that an adult uses for at least one colour."""
    snapshot = view.snapshot
    return int(snapshot.use.any(axis=1).sum()) / (len(snapshot.first) - 1)


@measure("Neighbours' agreement (probability)", SHARE)
def neighbour_agreement(view: View) -> float:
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
            total += summed_agreement(snapshot.of(own))
            pairs += math.comb(len(own), 2)
    return min(1.0, total / pairs) if pairs and len(snapshot.terms) else math.nan


def _agreement(snapshot: Snapshot, pair: Ints) -> float:
    one, other = (snapshot.of([index]) for index in pair)
    ours, theirs = np.nonzero(one.terms[:, None] == other.terms)
    return float((one.use[ours] * other.use[theirs]).sum(axis=0) @ snapshot.need)
