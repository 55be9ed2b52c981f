"""The tests that every learner, and every prior, must pass."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.base import Blueprint, Examples, Learner
from huechain.learners.bayes.prior import weights_from
from huechain.learners.spaces.grid import Grid
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.space import Space
from huechain.learners.spaces.taxonomy import Node, Taxonomy
from huechain.learners.stateful import (
    GuessingGame,
    RewardedLearner,
    StepwiseLearner,
    Turns,
    checked_guesses,
)

_KINDS = "hue, chips, taxonomy or grid"


def check_learner(learner: type[Learner], **settings: Any) -> None:
    """Raise `AssertionError` if a learner breaks the contract on a kind of space that it claims.

    Its memberships must have one row for each term and lie from 0 to 1. They must depend only on
    its examples and its seed: not on being looked at, nor on whether the examples came at once.
    A `StepwiseLearner` must also change its state only as it hears or plays, and not share it.
    A `RewardedLearner` must do the same with its games.
    """
    _require(
        isinstance(learner, type) and issubclass(learner, Learner), "it must subclass `Learner`"
    )
    spaces = [space for space in _small_spaces() if learner.fits(space)]
    _require(bool(spaces), f"`spaces` must name {_KINDS}, or be empty")
    for space in spaces:
        need = np.full(space.size, 1 / space.size)
        check_blueprint(Blueprint(learner, learner.Settings(**settings), space, need))


def check_blueprint(blueprint: Blueprint) -> None:
    """Test the contract with the settings and the space that a run will have."""
    size, new = blueprint.space.size, blueprint.learner
    colours = np.random.default_rng(0).permutation(size)[:7]
    terms = np.array([5, 2, 5, 5, 9, 2, 5])[: len(colours)]
    _require(new(blueprint).lexicon().membership.shape == (0, size), "it must start with no terms")

    at_once, watched = new(blueprint, 1), new(blueprint, 1)
    given = Examples(terms.copy(), colours.copy())
    at_once.learn(given)
    known, membership = at_once.lexicon()
    _require(known.tolist() == sorted(set(terms)), "it must know just the terms that it heard")
    unchanged = np.array_equal(given.colour, colours) and np.array_equal(given.term, terms)
    _require(unchanged, "it must not change its examples")
    for term, colour in zip(terms.tolist(), colours.tolist(), strict=True):
        watched.hear(term, colour)
        watched.lexicon()
    with_unheard, with_none_heard = new(blueprint, 1, [0]), new(blueprint, 1, [0])
    with_unheard.learn(given)
    for learner in (at_once, with_unheard, with_none_heard):
        values = learner.lexicon().membership
        _require(bool(((values >= 0) & (values <= 1)).all()), "memberships must lie from 0 to 1")
    _require(
        np.allclose(watched.lexicon().membership, membership, rtol=1e-9, atol=0),
        f"the same examples and seed must give the same memberships. {_remedy(new)}",
    )
    if issubclass(new, StepwiseLearner):
        _check_state(blueprint, given)
    if issubclass(new, RewardedLearner):
        _check_rewarded(blueprint, given)


def check_prior(prior: Callable[..., Any], *spaces: str) -> None:
    """Raise `AssertionError` if a function cannot serve as `learner.prior`.

    `prior(sizes, members)` must give each hypothesis a finite weight of 0 or more, not all 0, and
    the same at each call. It is tried on the kinds of space that are named, or else on all of them.
    """
    chosen = [space for space in _small_spaces() if not spaces or space.kind in spaces]
    _require(set(spaces) <= {space.kind for space in chosen}, f"`spaces` must be {_KINDS}")
    name = getattr(prior, "__name__", repr(prior))
    for space in chosen:
        try:
            once, again = (weights_from(prior, name, space.hypotheses) for _ in range(2))
        except ValueError as error:
            raise AssertionError(f"on the {space.kind} space, {error}") from error
        _require(
            np.array_equal(once, again), f"the prior {name} must give the same weights at each call"
        )


def _check_state(blueprint: Blueprint, examples: Examples) -> None:
    """Test that reading a stepwise learner's state leaves it alone, and that it can be copied."""
    learner = blueprint.learner(blueprint, 1)
    learner.learn(examples)
    twin = copy.deepcopy(learner)
    terms, before = copy.deepcopy(learner.lexicon())
    twin.learn(examples)
    twin.take_games(examples, kept=np.zeros(len(examples.term), dtype=bool))
    _require(
        np.array_equal(learner.fit(learner.examples, terms), before),
        f"its memberships must change only when it hears more. {_remedy(blueprint.learner)}",
    )


def _remedy(learner: type[Learner]) -> str:
    if issubclass(learner, StepwiseLearner):
        return "Make the state in `__init__`, change it in `update` alone, and use `self.rng()`"
    return "Keep no state, and draw only from `self.rng()`"


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)


def _small_spaces() -> Iterator[Space]:
    yield HueCircle(100)
    axes = np.meshgrid([5.0, 35, 65, 95], [-50.0, 0, 50], [-50.0, 0, 50])
    yield Palette(range(1, 37), np.column_stack([axis.ravel() for axis in axes]))
    yield Grid(Grid.Settings(shape=[4, 3]))
    yield Taxonomy(
        [
            Node("all", 1.0, ("left", "right")),
            Node("left", 0.4, ("inner", "3", "4"), basic=True),
            Node("inner", 0.1, ("1", "2")),
            Node("right", 0.5, ("5", "6", "7", "8")),
        ]
    )


def _check_rewarded(blueprint: Blueprint, examples: Examples) -> None:
    """Raise `AssertionError` unless games change it alike, whether it is looked at or copied."""
    distances = blueprint.space.distances
    game = GuessingGame(blueprint.need, (1 - distances / distances.max()).astype(np.float32))
    learners = [cast(RewardedLearner, blueprint.learner(blueprint, 1)) for _ in range(3)]
    for learner in learners:
        learner.learn(examples)
    left_alone, watched, idle = learners
    before = _look(idle, game)
    _look(watched, game)
    for learner in (left_alone, watched):
        learner.begin_games(game)
    for spoken, heard in _rounds(examples, game, with_new_word=not watched.fixed_vocabulary):
        left_alone.take_rewards(spoken, heard)
        watched.take_rewards(spoken, heard)
        _look(watched, game)
        watched = copy.deepcopy(watched)
    idle._lexicon = None
    if not _alike(_look(idle, game), before):
        raise AssertionError(
            "neither being looked at nor another agent's games may change it. Make its state in "
            "`__init__`, and change it in `begin_games` and `reinforce` alone"
        )
    if not _alike(_look(watched, game), _look(left_alone, game)):
        raise AssertionError(
            "the same games and seed must give the same memberships and guesses. Change its state "
            "in `begin_games` and `reinforce` alone, and draw only from `self.seed`"
        )


def _rounds(
    examples: Examples, game: GuessingGame, with_new_word: bool
) -> list[tuple[Turns, Turns]]:
    """Rounds in which it has both roles, one, and none."""
    topics, guesses = examples.colour, np.roll(examples.colour, 1)
    spoken = Turns(examples.term, topics, guesses, game.reward[topics, guesses].astype(float))
    heard = spoken._replace(term=examples.term[::-1].copy())
    if with_new_word:
        heard.term[0] = examples.term.max() + 1
    none = Turns._make(column[:0] for column in spoken)
    return [(spoken, heard), (spoken, none), (none, none), (none, heard)]


def _look(learner: RewardedLearner, game: GuessingGame) -> Floats:
    membership = learner.lexicon().membership
    if not ((membership >= 0) & (membership <= 1)).all():
        raise AssertionError("memberships must lie from 0 to 1, also after games")
    try:
        return np.stack([membership, checked_guesses(learner, game)])
    except ValueError as error:
        raise AssertionError(str(error)) from error


def _alike(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=0)
