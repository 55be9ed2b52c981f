"""Every path by which an utterance can reach a learner, and a way to overhear it."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pytest

from huechain.experiments import build_model
from huechain.learners import Examples
from huechain.simulation.fast import conversations

PATHS = {
    "generations": {"population.scheme": "generations"},
    "generations, plain": {"population.scheme": "generations"},
    "closed": {"population.scheme": "closed", "communication.rounds": 0},
    "replacement": {"population.scheme": "replacement", "population.network": "complete"},
    "overlapping, plain": {"population.scheme": "overlapping"},
    "overlapping, compiled": {"population.scheme": "overlapping"},
    "overlapping, one by one": {"population.scheme": "overlapping", "population.teachers": 2},
}
on_every_path = pytest.mark.parametrize("path", PATHS)


class Overheard(NamedTuple):
    words: np.ndarray
    colours: np.ndarray
    places: np.ndarray
    """The hearer's."""
    model: object


def about(share, count):
    return pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / count))


@contextmanager
def counting_compiled_loops():
    """Give a list that gains an entry for each generation that the compiled loop holds."""
    loops, loop = [], conversations.CompiledLoop

    def counted(*arguments):
        loops.append(loop(*arguments))
        return loops[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conversations, "CompiledLoop", counted)
        yield loops


def overhear(path, keys=None, *, teacher=None, bottleneck=1000):
    """One generation's utterances. Children take no place, so every speaker is a founder.

    With `teacher`, a pair of words and colours, the founders are learners of those examples.
    """
    with pytest.MonkeyPatch.context() as patch, counting_compiled_loops() as loops:
        patch.setenv("HUECHAIN_PLAIN", "1" if path.endswith("plain") else "0")
        overheard = _overhear(path, keys, teacher, bottleneck)
    model = overheard.model
    has_twin = model.production.colour_first and not model.channels[0].gives_real_hues
    assert bool(loops) == (path == "overlapping, compiled" and has_twin)
    return overheard


def _overhear(path, keys, teacher, bottleneck):
    quiet = {"noise.colour": 0, "transmission.invention": 0, "population.size": 4}
    config = quiet | PATHS[path] | {"transmission.bottleneck": bottleneck} | (keys or {})
    model = build_model(config)
    heard = []

    def listen(learner, place):
        learner.learn = lambda given: heard.extend(
            (word, colour, place) for word, colour in zip(given.term, given.colour, strict=True)
        )
        learner.hear = lambda word, colour: heard.append((word, colour, place))

    for place, agent in enumerate(model.places):
        if teacher is not None:
            blueprint = agent.learner.blueprint
            agent.learner, agent.is_founder = blueprint.learner(blueprint, seed=1), False
            agent.learner.learn(Examples(*map(np.array, teacher)))
        agent.age = -(10**9)
        listen(agent.learner, place)
    for community in model.communities:

        def birth(places, kinds=None, give_birth=community.birth):
            children = give_birth(places, kinds)
            for child in children:
                listen(child.learner, child.birthplace)
            return children

        community.birth = birth
    founders = model.places
    model.scheme.replace = lambda children: None
    if path.startswith("overlapping"):
        # The compiled loop learns as it goes, so each step has one hearer, who never speaks in it.
        for place in range(len(founders)):
            model.scheme._hearers = lambda place=place: [np.full(bottleneck, place)]
            model.step()
    else:
        model.step()
    model.places = founders
    return Overheard(*map(np.array, zip(*heard, strict=True)), model)
