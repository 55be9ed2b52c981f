"""From a config to a run's groups, its kinds of agent, and the words that are introduced."""

from typing import NamedTuple

import numpy as np

from huechain.experiments.config.components import (
    SPACE,
    LearnerChoice,
    choose_component,
    choose_learner,
)
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.schema import RunSettings, Timeline, validated
from huechain.experiments.config.spaces import load_space
from huechain.experiments.errors import InputError, counted, errors_about, listing, warn
from huechain.learners.spaces.space import Space
from huechain.simulation.settings import (
    DEFAULT_KIND,
    SCORE_KEYS,
    GroupSettings,
    IntroductionSettings,
    KindSettings,
    PopulationSettings,
    SpaceSettings,
    Transmission,
)
from huechain.simulation.world import Introduction

_STARTS_THAT_LEARN = ("none", "untrained")


def check_population(timeline: Timeline) -> None:
    """Raise `InputError` unless the groups and the kinds go together."""
    population = timeline[0].population
    groups, kinds = ([each.name for each in part] for part in (population.groups, population.kinds))
    if len(set(groups)) < len(groups):
        raise InputError("each of [[population.groups]] needs a `name` of its own.")
    if groups and all(group.frozen for group in population.groups):
        raise InputError(
            "every group is frozen, so nobody would learn or be measured. Remove `frozen` from one."
        )
    for then in timeline.values():
        for group, later in zip(population.groups, then.population.groups, strict=True):
            if group.frozen and later.size != group.size:
                raise InputError(
                    f"the group {group.name!r} is frozen, so [[schedule]] cannot change its size."
                )
    if not kinds:
        return
    if len({*groups, *kinds, DEFAULT_KIND}) <= len(groups) + len(kinds):
        raise InputError(
            "each of [[population.kinds]] needs a `name` of its own, which no group has. "
            f"{DEFAULT_KIND!r} is the kind that has the share left over."
        )
    if (left_over := population.shares[DEFAULT_KIND]) < 0:
        raise InputError(
            f"the shares of [[population.kinds]] add up to {1 - left_over:.12g}. Lower them until "
            "they add up to at most 1."
        )


def groups_of(settings: RunSettings, colours: int) -> list[GroupSettings]:
    """Each group with all that it inherits. A population with no groups is one with no name."""
    population, whole = settings.population, []
    for group in population.groups or [
        GroupSettings.model_construct(name="", size=population.size)
    ]:
        start = settings.start.model_copy(update=group.start.model_dump(exclude_unset=True))
        if start.system == "random" and "n_terms" not in start.model_fields_set:
            start = start.model_copy(update={"n_terms": min(start.n_terms, colours)})
        inherited = {
            "learner": settings.learner | group.learner,
            "start": start,
            "contact": population.contact_of(group),
        }
        whole.append(group.model_copy(update=inherited))
    return whole


def kinds_in(group: GroupSettings, population: PopulationSettings) -> list[KindSettings]:
    """The default and then the listed kinds. With none listed, or if frozen, one with no name."""
    if group.frozen or not population.kinds:
        return [KindSettings.model_construct(name="", share=1.0)]
    share = population.shares[DEFAULT_KIND]
    return [KindSettings(name=DEFAULT_KIND, share=share), *population.kinds]


def as_kind(settings: RunSettings, kind: KindSettings) -> RunSettings:
    """The settings as they would be if every agent that can learn were of one kind."""
    groups = [
        group
        if group.frozen
        else group.model_copy(update={"learner": group.learner | kind.learner})
        for group in settings.population.groups
    ]
    own = {
        "space": settings.space.model_copy(update=kind.space),
        "transmission": settings.transmission.model_copy(update=kind.transmission),
        "learner": settings.learner if groups else settings.learner | kind.learner,
        "population": settings.population.model_copy(update={"groups": groups}),
    }
    return settings.model_copy(update=own)


def speaks_as_written(group: GroupSettings) -> bool:
    """Whether the founders of a group, with what it inherits, are no learners."""
    return group.start.system not in _STARTS_THAT_LEARN


class KindChoice(NamedTuple):
    """One kind of agent in one group, with the learner and the perception that it has there."""

    group: GroupSettings
    own: KindSettings
    learner: LearnerChoice
    space: Space
    idle_in_space: dict[str, str]
    """Dotted keys that its space leaves without effect, each with the reason."""

    @property
    def is_default(self) -> bool:
        return self.own.name in ("", DEFAULT_KIND)

    @property
    def title(self) -> str:
        """What an error about it begins with."""
        return _title(self.group, self.own)

    def transmission(self, common: Transmission) -> Transmission:
        """The settings in force, with the kind's own keys of the speaker's score."""
        own = self.own.transmission
        return (
            validated(Transmission, common.model_dump() | own, "transmission.") if own else common
        )


def choose_kind(
    group: GroupSettings, kind: KindSettings, settings: RunSettings, space: Space, inputs: Inputs
) -> KindChoice:
    """A kind's keys override its group's. `space` is the population's."""
    with errors_about(_title(group, kind)):
        for key in kind.transmission.keys() - SCORE_KEYS:
            raise InputError(
                f"transmission.{key} cannot differ between kinds. Of [transmission], only "
                f"{listing(SCORE_KEYS)} can."
            )
        for key in kind.space.keys() & SpaceSettings.model_fields.keys():
            raise InputError(f"space.{key} is the same for every kind. Set it in [space].")
        _, name, chosen, idle = choose_component(SPACE, as_kind(settings, kind), inputs)
        own_space = load_space(name, chosen, inputs) if kind.space else space
        if own_space is not space and not _is_measured_alike(own_space, space):
            keys = listing(f"space.{key}" for key in kind.space)
            raise InputError(
                f"a kind can only perceive the {space.noun}s differently, and with {keys} it would "
                "have other ones, or be measured differently. Set that in [space]."
            )
        learner = choose_learner(group.learner | kind.learner, own_space, inputs)
        choice = KindChoice(
            group, kind, learner, own_space, idle | chosen.kind.unused(chosen.settings)
        )
        choice.transmission(settings.transmission)
    return choice


def _title(group: GroupSettings, kind: KindSettings) -> str:
    titles = [f"the kind {kind.name!r}"] if kind.name not in ("", DEFAULT_KIND) else []
    return " in ".join(titles + ([f"the group {group.name!r}"] if group.name else []))


def _is_measured_alike(one: Space, other: Space) -> bool:
    return all(
        np.array_equal(getattr(one, fact), getattr(other, fact))
        for fact in ("labels", "distances", "foci", "unique_hues")
    )


def introductions_of(settings: RunSettings) -> dict[int, list[IntroductionSettings]]:
    """The words that the schedule introduces, by generation, as they were given."""
    words: dict[int, list[IntroductionSettings]] = {}
    for entry in settings.schedule:
        if "introduce" in entry:
            generation = round(entry["generation"])
            with errors_about(f"[[schedule]] at generation {generation}"):
                if not isinstance(entry["introduce"], dict):
                    raise InputError(
                        'introduce must be one table, such as {term = "azul", colours = [60]}. For '
                        "several words, give each a [[schedule]] of its own."
                    )
                word = validated(IntroductionSettings, entry["introduce"], "introduce.")
            words.setdefault(generation, []).append(word)
    return dict(sorted(words.items()))


def build_introductions(
    timeline: Timeline, space: Space, words: dict[str, int]
) -> dict[int, tuple[Introduction, ...]]:
    """By generation. `words` numbers the spellings, and any that is new joins it."""
    built = {}
    for generation, given in introductions_of(timeline[0]).items():
        groups = groups_of(timeline[generation], space.size)
        with errors_about(f"[[schedule]] at generation {generation}"):
            built[generation] = tuple(
                _introduction(word, generation, groups, space, words) for word in given
            )
    return built


def _introduction(
    word: IntroductionSettings,
    generation: int,
    groups: list[GroupSettings],
    space: Space,
    words: dict[str, int],
) -> Introduction:
    if not word.term or word.term != word.term.strip():
        raise InputError(
            f"introduce.term must be a word with no space at its ends, not {word.term!r}."
        )
    try:
        colours = np.array([space.index(label) for label in word.colours])
    except ValueError as error:
        raise InputError(f"in introduce.colours, {error}.") from None
    named = [group for group in groups if word.group in ("", group.name)]
    if not named:
        names = listing(repr(group.name) for group in groups if group.name)
        remedy = f"The groups are {names}." if names else "There are no groups, so remove it."
        raise InputError(f"introduce.group = {word.group!r} is no group. {remedy}")
    if not (hearing := [group for group in named if not group.frozen]):
        raise InputError(f"the group {word.group!r} is frozen, so it cannot take {word.term!r}.")
    if generation == 0 and (written := list(filter(speaks_as_written, hearing))):
        whose = f" of {written[0].name!r}" if written[0].name else ""
        raise InputError(
            f"the founders{whose} speak their start as written, so they cannot take "
            f"{word.term!r}. Introduce it at generation 1 or later."
        )
    adults = sum(group.size for group in hearing)
    if 0 < word.speakers * adults < 0.5:
        warn(f"introduce.speakers is too small for {counted(adults, 'adult')}, so one hears it.")
    for other in words:
        if word.term not in words and other.casefold() == word.term.casefold():
            warn(f"the introduced word {word.term!r} is another word than {other!r}.")
    term = words.setdefault(word.term, len(words))
    return Introduction(term, colours, word.speakers, word.examples, word.group or None)
