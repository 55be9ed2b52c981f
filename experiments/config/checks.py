"""Settings that are each valid, but that cannot run together or would exhaust a machine."""

from collections.abc import Collection

import numpy as np

from huechain.experiments.config.components import LearnerChoice
from huechain.experiments.config.plugins import on_trial
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputError, errors_about, listing, warn
from huechain.learners.stateful import RewardedLearner
from huechain.simulation.contract import check_needs, check_world
from huechain.simulation.networks import Complete, shape_of
from huechain.simulation.settings import MAX_AGENTS
from huechain.simulation.world import Group, Kind, OneWordEach, Phase

MAX_UTTERANCES = 10_000_000
MAX_GAMES = 10_000_000
MAX_GAMES_REMEMBERED = 50_000_000
MAX_MEMBERSHIPS = 200_000_000
MAX_RECORDED_CELLS = 5_000_000
MAX_RECORDED_ROWS = 60_000_000
"""Nobody knows beforehand how many words a run will have, so the recorder applies this one."""
_MOST_WARNINGS = 5


class SetupChecker:
    """Checks the setups of one experiment. `axes` are the columns that its sweep will add."""

    def __init__(self, axes: Collection[str] = ()) -> None:
        self._axes = axes
        self._tried: set[str] = set()
        self._warnings: dict[str, None] = {}

    def check(self, setup: Setup) -> None:
        """Raise `InputError` unless it can run, and its plug-ins keep their contracts."""
        self.check_settings(setup)
        phases = list(setup.world.phases.values())
        for role in ("scheme", "production", "game"):
            warnings = [getattr(phase, role).kind.warning(phase) for phase in phases]
            if all(warnings):
                self._warnings[warnings[0]] = None
        for kind, choice in zip(phases[0].kinds, setup.kinds, strict=True):
            choice.learner.test_if_plugin(kind.blueprint)
        self._try_plugins(setup)

    def check_settings(self, setup: Setup) -> None:
        """The quick part of `check`, which tries no plug-in."""
        with errors_about(str(setup.draw)):
            for phase in setup.world.phases.values():
                _check_transmission(phase)
                _check_limits(setup, phase)
                _check_components(setup, phase)
                learning = {group.name: group for group in phase.groups if not group.is_frozen}
                for group in learning.values():
                    self._check_network(setup, phase, group)
                for kind, choice in zip(phase.kinds, setup.kinds, strict=True):
                    if kind.share and choice.group.name in learning:
                        with errors_about("" if choice.is_default else choice.title):
                            group = learning[choice.group.name]
                            _check_learner(setup, phase, group, kind, choice.learner)

    def give_warnings(self) -> None:
        """Give each warning once, however many setups earned it."""
        warnings = list(self._warnings)
        for warning in warnings[:_MOST_WARNINGS]:
            warn(warning)
        if len(warnings) > _MOST_WARNINGS:
            warn(f"{len(warnings) - _MOST_WARNINGS} more sets of settings earn such a warning.")

    def _check_network(self, setup: Setup, phase: Phase, group: Group) -> None:
        population, hears_own_place = phase.population, phase.scheme.kind.hears_own_place
        shape = shape_of(population, group.size, setup.world.edges)
        if group.size == 1 and not (hears_own_place and isinstance(shape, Complete)):
            raise InputError(
                f"a lone agent has no neighbour: {population.scheme} on the {population.network} "
                "network needs at least two agents. Raise the size, or use generations on the "
                "complete network."
            )
        try:
            shape.check()
        except ValueError as error:
            raise InputError(f"{error}.") from None
        most = shape.most_neighbours() + int(hears_own_place)
        if population.teachers != "all" and population.teachers > most:
            raise InputError(
                f"population.teachers = {population.teachers}, but a learner has at most {most} to "
                "choose from. Lower it, or change the size or the network."
            )
        if warning := shape.warning():
            self._warnings[warning] = None

    def _try_plugins(self, setup: Setup) -> None:
        """Run each plug-in's contract check, once for each set of its own settings."""
        own = [each for each in setup.components if each.name not in each.role.built_in]
        if own and self._first_time(repr([(each.name, each.chosen.settings) for each in own])):
            with on_trial(listing(each.name for each in own)):
                check_world(setup.world)
        names = [measure.plugin for measure in setup.measures.extra if measure.plugin]
        if names and self._first_time(repr(names)):
            from huechain.experiments.analysis.contract import check_model

            with on_trial(listing(names)):
                check_model(setup.model(seed=0), taken=self._axes)

    def _first_time(self, trial: str) -> bool:
        is_new = trial not in self._tried
        self._tried.add(trial)
        return is_new


def _check_transmission(phase: Phase) -> None:
    transmission = phase.transmission
    if transmission.examples_per_term and not (
        transmission.fixed_terms and phase.scheme.kind.teaches_at_once
    ):
        raise InputError(
            "transmission.examples_per_term needs transmission.fixed_terms = true, and a scheme "
            "that teaches a learner all at once, as the default does."
        )


def _check_components(setup: Setup, phase: Phase) -> None:
    for chosen in (phase.scheme, phase.production, phase.game):
        name = setup.world.plugins.get(chosen.kind)
        with on_trial(name or chosen.kind.__name__, f"with the plug-in {name}, " if name else ""):
            chosen.kind.check(phase)


def _check_learner(
    setup: Setup, phase: Phase, group: Group, kind: Kind, choice: LearnerChoice
) -> None:
    space, jitter = kind.blueprint.space, phase.noise.jitter
    whole = not (jitter and choice.learner.real_hues and space.is_circle)
    if jitter and whole:
        nearest = space.distances[~np.eye(space.size, dtype=bool)].min()
        if jitter < nearest:
            raise InputError(
                f"noise.jitter = {jitter:g} would do nothing for the learner {choice.kind}: "
                f"the closest colours are {nearest:.3g} apart. Raise it, or set it to 0."
            )
    try:
        check_needs(phase, group, kind)
        examples = _examples_in_a_life(phase, group) + sum(
            word.examples for word in phase.introductions
        )
        choice.learner.check_input(kind.blueprint, examples, whole)
        if games := _games_in_a_life(setup, phase):
            choice.learner.check_input(kind.blueprint, games, True)
    except ValueError as error:
        raise choice.refusal(error) from None


def _examples_in_a_life(phase: Phase, group: Group) -> int:
    """How many utterances a learner is taught."""
    transmission = phase.transmission
    per_term = transmission.examples_per_term * group.start.n_words(group.size)
    return per_term or transmission.most_examples


def _games_in_a_life(setup: Setup, phase: Phase) -> int:
    """About how many games an agent plays, as speaker or hearer."""
    lived = phase.scheme.kind.lifespan(setup.settings.generations)
    return 2 * phase.communication.rounds * phase.communication.games * lived


def _check_limits(setup: Setup, phase: Phase) -> None:
    """Raise `InputError`, with the remedy, if one phase of a run is too large."""
    agents = sum(group.size for group in phase.groups)
    life = max(_examples_in_a_life(phase, group) for group in phase.groups)
    games = phase.communication.rounds * phase.communication.games
    played = _games_in_a_life(setup, phase)
    remembering = sum(
        group.size for group in phase.groups if not all(kind.takes_rewards for kind in group.kinds)
    )
    words = max(_words_inherited(phase, group) for group in phase.groups)
    if not phase.transmission.fixed_terms:
        words += int(life * phase.transmission.invention + played * phase.communication.invention)
    memberships = agents * words * setup.space.size
    fewer_games = "the size, communication.rounds or communication.games"
    for amount, limit, what, remedy in (
        (agents, MAX_AGENTS, "agents", "the groups' sizes"),
        (agents * life, MAX_UTTERANCES, "utterances a generation", "the size or the bottleneck"),
        (agents * games, MAX_GAMES, "games a generation", fewer_games),
        (remembering * played, MAX_GAMES_REMEMBERED, "games remembered at once", fewer_games),
        (memberships, MAX_MEMBERSHIPS, "memberships at once", "the size or invention"),
        (_state_held(phase, words), MAX_MEMBERSHIPS, "weights at once", "the size"),
        (
            _recorded_cells(setup, agents),
            MAX_RECORDED_CELLS,
            "recorded cells a run",
            "`generations`, or keep less in [record]",
        ),
    ):
        if amount > limit:
            raise InputError(f"{amount:,} {what} pass the limit of {limit:,}. Lower {remedy}.")


def _state_held(phase: Phase, words: int) -> int:
    return sum(
        round(group.size * kind.share) * kind.blueprint.learner.state_size(kind.blueprint, words)
        for group in phase.groups
        for kind in group.kinds
        if issubclass(kind.blueprint.learner, RewardedLearner)
    )


def _words_inherited(phase: Phase, group: Group) -> int:
    words = group.start.n_words(group.size)
    if isinstance(group.start, OneWordEach) and not phase.transmission.fixed_terms:
        return min(words, _examples_in_a_life(phase, group))
    return words


def _recorded_cells(setup: Setup, agents: int) -> int:
    record = setup.settings.record
    kept = setup.settings.generations // record.every + 1
    if record.memberships:
        return kept * setup.space.size * agents
    if "naming" in record.tables or "group_naming" in record.tables:
        return kept * setup.space.size
    return kept
