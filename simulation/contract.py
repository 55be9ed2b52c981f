"""The tests that every scheme, production rule and game must pass, and what a learner needs."""

from dataclasses import replace
from typing import Any

import numpy as np

from huechain.learners.base import Blueprint
from huechain.learners.registry import built_in
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.stateful import RewardedLearner
from huechain.simulation.games import Game, Guess
from huechain.simulation.production import Best, Production
from huechain.simulation.schemes import Generations, Scheme
from huechain.simulation.settings import Communication, Noise, PopulationSettings, Transmission
from huechain.simulation.world import (
    AtRandom,
    Chosen,
    Group,
    Kind,
    OneWordEach,
    Phase,
    World,
    listed_words,
)

_GENERATIONS_TRIED = 2


def check_scheme(scheme: type[Scheme], **settings: Any) -> None:
    """Raise `AssertionError` if a scheme breaks the contract, in a small population.

    After each step every place must hold a living agent of its own. A seed must give one run,
    whether or not anybody looks at the agents on the way.
    """
    _check("scheme", scheme, Scheme, settings)


def check_production(rule: type[Production], **settings: Any) -> None:
    """Raise `AssertionError` if a production rule breaks the contract, in a small population.

    `chances` must give a finite weight of 0 or more for each word and colour, which depends only
    on its argument and the settings.
    """
    _check("production", rule, Production, settings)


def check_game(game: type[Game], **settings: Any) -> None:
    """Raise `AssertionError` if a game breaks the contract, in a small population.

    `play` must give one number from 0 to 1, also where the hearer lacks the word, and must draw
    only from the generator that it is given.
    """
    _check("game", game, Game, settings)


def check_world(world: World) -> None:
    """Run a model's first generations twice, and look at one of the two runs as it goes."""
    from huechain.simulation.model import ColourModel

    left_alone, watched = ColourModel(world, seed=0), ColourModel(world, seed=0)
    for _ in range(min(_GENERATIONS_TRIED, world.generations)):
        left_alone.step()
        watched.step()
        for agent in watched.places:
            watched.snapshot_of([agent])
    ends = [model.snapshot_of(model.places) for model in (left_alone, watched)]
    same_words = np.array_equal(ends[0].terms, ends[1].terms)
    if not (same_words and np.allclose(ends[0].use, ends[1].use, rtol=1e-9, atol=0)):
        raise AssertionError(
            "the same seed must give the same run, whoever looks at it. Draw only from the "
            "model's generator, and not at all in `chances` or `adults`"
        )


def small_world(rounds: int = 0) -> World:
    """Six Bayesian learners on twenty hues, for trials."""
    learner, space = built_in("bayes"), HueCircle(20)
    blueprint = Blueprint(learner, learner.Settings(), space, np.full(20, 1 / 20))
    transmission = Transmission(bottleneck=8)
    phase = Phase(
        (Group("", 6, (Kind(blueprint, transmission),), AtRandom(5)),),
        PopulationSettings(),
        transmission,
        Noise(),
        Communication(rounds=rounds),
        Chosen(Generations, None),
        Chosen(Best, None),
        Chosen(Guess, None),
    )
    return World({0: phase})


def _check(role: str, kind: Any, base: type, settings: dict[str, Any]) -> None:
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise AssertionError(f"it must subclass `{base.__name__}`")
    part: Any = kind
    chosen: dict[str, Any] = {role: Chosen(part, part.Settings(**settings))}
    phase = replace(small_world(rounds=1).phases[0], **chosen)
    size = part.defaults.get("population.size", phase.groups[0].size)
    phase = replace(phase, groups=(replace(phase.groups[0], size=size),))
    try:
        check_world(World({0: phase}, plugins={part: part.__name__}))
    except (ValueError, NotImplementedError) as error:
        raise AssertionError(str(error)) from error


def check_needs(phase: Phase, group: Group, kind: Kind) -> None:
    """Raise `ValueError`, with the remedy, unless the kind's learner can run in this phase."""
    learner = kind.blueprint.learner
    invents = phase.communication.invention and not phase.transmission.fixed_terms
    asks_the_display = learner.invents_when_needed and invents and phase.communication.rounds
    if asks_the_display and not phase.game.kind.shows_colours:
        raise ValueError(
            "a speaker invents when its word does not single out the topic among the colours on "
            f"show, and the game {phase.communication.game} shows none. Set communication.game = "
            '"discriminate", or communication.invention = 0'
        )
    if not issubclass(learner, RewardedLearner):
        return
    if learner.trains_at_once and not phase.scheme.kind.teaches_at_once:
        raise ValueError(
            "an agent must get all its examples before it speaks, which the scheme "
            f"{phase.population.scheme} does not allow. Use generations, replacement or closed"
        )
    if (learner.trains_at_once or learner.fixed_vocabulary) and any(
        word.group in (None, group.name) for word in phase.introductions
    ):
        raise ValueError(
            "an adult can learn no more examples or words, so none can be introduced. Remove "
            "`introduce`, or give it another `group`"
        )
    if learner.fixed_vocabulary:
        _check_vocabulary(phase, group)
    if not phase.communication.rounds:
        return
    if not phase.game.kind.rewards_a_guess():
        raise ValueError(
            "a hearer learns from the reward of its own guess, which the game "
            f'{phase.communication.game} does not give. Set communication.game = "guess"'
        )
    if learner.draws_its_words and not phase.production.kind.matches_membership(phase):
        raise ValueError(
            "a speaker learns from games only if it draws its words by its own memberships. Set "
            'transmission.production = "match", and leave sharpness, informativeness, frequency '
            "and examples_per_term at their defaults, or play no games"
        )


def _check_vocabulary(phase: Phase, group: Group) -> None:
    if not phase.transmission.fixed_terms:
        raise ValueError(
            "an agent must know every word from birth. Set transmission.fixed_terms = true"
        )
    if isinstance(group.start, OneWordEach):
        raise ValueError(
            'an agent must know every word from birth, and with start.system = "none" the '
            'founders do not. Use "untrained", "random" or a file'
        )
    if not group.contact:
        return
    own = listed_words(group.start) or set()
    for other in phase.groups:
        theirs = listed_words(other.start)
        if other is not group and (theirs is None or not theirs <= own):
            raise ValueError(
                f"an agent must know every word from birth, but by contact the group "
                f"{group.name!r} would hear others from {other.name!r}. Start the groups with the "
                'same words: "untrained" with one start.n_terms, or files that spell them alike'
            )
