"""Settings that are each valid, but that cannot run together or that pass a limit."""

import numpy as np

from huechain.experiments.config.learners import LearnerChoice
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputError
from huechain.simulation.graphs import check_shape, most_teachers
from huechain.simulation.settings import MAX_AGENTS
from huechain.simulation.starts import AtRandom, Written
from huechain.simulation.world import Group, Phase

MAX_UTTERANCES = 10_000_000
MAX_MEMBERSHIPS = 200_000_000
MAX_RECORDED_CELLS = 5_000_000


def check_setup(setup: Setup) -> None:
    for phase in setup.world.phases.values():
        _check_transmission(phase)
        _check_sizes(setup, phase)
        for group, choice in zip(phase.groups, setup.learners, strict=True):
            _check_group(phase, group, choice)
    for group, choice in zip(setup.world.phases[0].groups, setup.learners, strict=True):
        choice.test_if_plugin(group.blueprint)


def _start_terms(group: Group) -> int:
    if isinstance(group.start, Written):
        return len(group.start.system.terms)
    return group.start.n_terms if isinstance(group.start, AtRandom) else group.size


def _examples_in_a_life(phase: Phase, group: Group) -> int:
    transmission = phase.transmission
    return transmission.examples_per_term * _start_terms(group) or transmission.bottleneck


def _check_transmission(phase: Phase) -> None:
    transmission, overlapping = phase.transmission, phase.structure.scheme == "overlapping"
    if transmission.examples_per_term and (overlapping or not transmission.fixed_terms):
        raise InputError(
            "transmission.examples_per_term needs transmission.fixed_terms = true, "
            "and the scheme generations or replacement."
        )
    if overlapping and transmission.bottleneck < 2:
        raise InputError(
            "transmission.bottleneck must be at least 2 in the overlapping scheme, "
            "or no agent lives to speak."
        )


def _check_group(phase: Phase, group: Group, choice: LearnerChoice) -> None:
    space, jitter, teachers = group.blueprint.space, phase.noise.jitter, phase.structure.teachers
    whole = not (jitter and choice.learner.real_hues and space.kind == "hue")
    try:
        check_shape(phase.structure, group.size)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    if teachers != "all" and teachers > (most := most_teachers(phase.structure, group.size)):
        raise InputError(
            f"population.teachers = {teachers}, but a learner has at most {most} to choose from. "
            "Lower it, or change the size or the network."
        )
    if jitter and whole:
        nearest = space.distances[~np.eye(space.size, dtype=bool)].min()
        if jitter < nearest:
            raise InputError(
                f"noise.jitter = {jitter:g} would do nothing for the learner {choice.kind}: "
                f"the closest colours are {nearest:.3g} apart. Raise it, or set it to 0."
            )
    try:
        choice.learner.check_input(group.blueprint, _examples_in_a_life(phase, group), whole)
    except ValueError as error:
        raise choice.refusal(error) from None


def _check_sizes(setup: Setup, phase: Phase) -> None:
    settings, colours = setup.settings, setup.space.size
    agents = sum(group.size for group in phase.groups)
    life = max(_examples_in_a_life(phase, group) for group in phase.groups)
    inherited = max(_start_terms(group) for group in phase.groups)
    if not phase.transmission.fixed_terms and settings.start.system == "none":
        inherited = min(inherited, life)
    words = inherited + life * phase.transmission.invention_rate
    snapshots = settings.generations // settings.record.every + 1
    by_colour = "naming" in settings.record.tables or "group_naming" in settings.record.tables
    recorded = snapshots * (colours if by_colour else 1)
    if settings.record.memberships:
        recorded = snapshots * colours * agents
    for amount, limit, what, remedy in (
        (agents, MAX_AGENTS, "agents", "the groups' sizes"),
        (agents * life, MAX_UTTERANCES, "utterances a generation", "the size or the bottleneck"),
        (agents * words * colours, MAX_MEMBERSHIPS, "memberships at once", "the size or invention"),
        (
            recorded,
            MAX_RECORDED_CELLS,
            "recorded cells a run",
            "`generations`, or keep less in [record]",
        ),
    ):
        if amount > limit:
            raise InputError(f"{amount:,.0f} {what} pass the limit of {limit:,}. Lower {remedy}.")
