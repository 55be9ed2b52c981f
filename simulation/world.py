"""Everything that a model is built from but its seed: the start, the groups and the phases."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Examples, Learner, Lexicon
from huechain.learners.component import Component
from huechain.learners.spaces.cielab import ENGLISH_STARTS
from huechain.learners.spaces.space import Space
from huechain.learners.stateful import RewardedLearner
from huechain.simulation.settings import Communication, Noise, PopulationSettings, Transmission

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker
    from huechain.simulation.games import Game
    from huechain.simulation.production import Production
    from huechain.simulation.schemes import Scheme

Part = TypeVar("Part", bound=Component)


class Founder(Learner):
    """Speaks its system as written, whatever it hears. Its membership is its naming share."""

    def __init__(self, blueprint: Blueprint, system: Lexicon) -> None:
        super().__init__(blueprint)
        self._system = system

    def hear(self, term: int, colour: Any) -> None:
        pass

    def learn(self, examples: Examples) -> None:
        pass

    def lexicon(self) -> Lexicon:
        return self._system


class Start(Protocol):
    """Makes generation 0."""

    def n_words(self, founders: int) -> int:
        """How many words so many founders have between them."""

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        """A founder for each blueprint."""


@dataclass(frozen=True)
class Written:
    """Every founder speaks the one given system."""

    system: Lexicon

    def n_words(self, founders: int) -> int:
        return len(self.system.terms)

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        return [Founder(blueprint, self.system) for blueprint in blueprints]


@dataclass(frozen=True)
class AtRandom:
    """The founders share one random word for each colour, and use every word."""

    n_terms: int

    def n_words(self, founders: int) -> int:
        return self.n_terms

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        every = np.arange(self.n_terms)
        spare = rng.integers(self.n_terms, size=blueprints[0].space.size - self.n_terms)
        naming = rng.permutation(np.concatenate([every, spare]))
        terms = np.array([next(new_words) for _ in every])
        system = Lexicon(terms, (every[:, None] == naming).astype(float))
        return Written(system).founders(blueprints, rng, new_words)


class OneWordEach:
    """Each founder has a word of its own, with one random example."""

    def n_words(self, founders: int) -> int:
        return founders

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        learners = blank_learners(blueprints, rng)
        for learner in learners:
            learner.hear(next(new_words), int(rng.integers(learner.space.size)))
        return learners


@dataclass(frozen=True)
class Untrained:
    """Each founder is a learner that knows these words, and has no example of any."""

    terms: tuple[int, ...]

    def n_words(self, founders: int) -> int:
        return len(self.terms)

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        return blank_learners(blueprints, rng, self.terms)


def listed_words(start: Start) -> set[int] | None:
    """Its words, which other groups may share, or `None` if each run makes new ones for it."""
    if isinstance(start, Written):
        return set(start.system.terms.tolist())
    return set(start.terms) if isinstance(start, Untrained) else None


def draw_seeds(rng: np.random.Generator, count: int) -> list[int]:
    """A seed for each new learner's own choices."""
    return [int(draw * 2.0**53) for draw in rng.random(count).tolist()]


def blank_learners(
    blueprints: Sequence[Blueprint], rng: np.random.Generator, known: Sequence[int] = ()
) -> list[Learner]:
    """For each blueprint, a learner that has heard nothing, and knows only the words `known`."""
    seeds = draw_seeds(rng, len(blueprints))
    return [each.learner(each, seed, known) for each, seed in zip(blueprints, seeds, strict=True)]


def english(hues: int) -> dict[str, Floats]:
    """The six English terms, red first, less any that so small a circle leaves no hue."""
    starts = np.floor(np.array(list(ENGLISH_STARTS.values())) * hues / 100 + 0.5)
    naming = np.searchsorted(starts, np.arange(hues), side="right") % len(starts)
    *others, red = ENGLISH_STARTS
    terms = enumerate([red, *others])
    return {term: (naming == index).astype(float) for index, term in terms if index in naming}


@dataclass(frozen=True, eq=False)
class Chosen(Generic[Part]):
    """A component's class, with an instance of its own `Settings`."""

    kind: type[Part]
    settings: Any


@dataclass(frozen=True, eq=False)
class Kind:
    """The agents of one group who perceive, learn and speak alike."""

    blueprint: Blueprint
    transmission: Transmission
    """The population's, with this kind's own keys of the speaker's score."""
    name: str = ""
    """Empty where the agents are not told apart by kind."""
    share: float = 1.0
    """The chance that a newborn is of this kind."""

    @property
    def takes_rewards(self) -> bool:
        """Whether its learners take the rewards of games themselves."""
        return issubclass(self.blueprint.learner, RewardedLearner)

    @cached_property
    def topic(self) -> Floats:
        """The chance that each colour is talked about and remembered: need × salience."""
        weights = self.blueprint.need * self.blueprint.salience
        topic: Floats = weights / weights.sum()
        topic.flags.writeable = False
        return topic


@dataclass(frozen=True, eq=False)
class Group:
    """Agents with one network and one start system."""

    name: str
    size: int
    kinds: tuple[Kind, ...]
    """The first is the default, which is the only one unless the config lists others."""
    start: Start
    contact: float = 0.0
    """The chance that what it hears is from another group."""
    is_frozen: bool = False
    """Whether its founders live for ever, and learn nothing."""

    @property
    def blueprint(self) -> Blueprint:
        """That of its default kind."""
        return self.kinds[0].blueprint

    def draw_kinds(self, count: int, rng: np.random.Generator) -> list[int]:
        """For each of some newborns, the place of its kind in `kinds`."""
        if len(self.kinds) == 1:
            return [0] * count
        totals = np.cumsum([kind.share for kind in self.kinds])
        drawn: list[int] = (totals / totals[-1]).searchsorted(rng.random(count), "right").tolist()
        return drawn


@dataclass(frozen=True, eq=False)
class Introduction:
    """A word that some adults hear from outside the population."""

    term: int
    colours: Ints
    speakers: float
    """The share of the adults who hear it."""
    examples: int
    group: str | None = None

    def hearers_among(self, adults: int) -> int:
        """The nearest whole number, with a half rounded up. A share above 0 is at least one."""
        return max(int(round(self.speakers * adults, 9) + 0.5), 1) if self.speakers else 0


@dataclass(frozen=True, eq=False)
class Phase:
    """The settings in force from one generation until the schedule changes them."""

    groups: tuple[Group, ...]
    population: PopulationSettings
    transmission: Transmission
    noise: Noise
    communication: Communication
    scheme: "Chosen[Scheme]"
    production: "Chosen[Production]"
    game: "Chosen[Game]"
    introductions: tuple[Introduction, ...] = ()
    """They come at the end of its first generation."""

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        """Those of every group in turn. A kind's *number* is its place here."""
        return tuple(kind for group in self.groups for kind in group.kinds)

    @cached_property
    def frozen(self) -> frozenset[str]:
        """The names of the frozen groups."""
        return frozenset(group.name for group in self.groups if group.is_frozen)

    @cached_property
    def kind_numbers(self) -> dict[tuple[str, str], int]:
        """By the names of the group and the kind."""
        names = [(group.name, kind.name) for group in self.groups for kind in group.kinds]
        return {name: number for number, name in enumerate(names)}

    def kinds_of(self, agents: Sequence["Speaker"]) -> Ints:
        """The number of each agent's kind."""
        if len(self.kinds) == 1:
            return np.zeros(len(agents), dtype=np.int64)
        return np.array([self.kind_numbers[each.group, each.kind] for each in agents], np.int64)

    def kind_of(self, agent: "Speaker") -> Kind:
        return self.kinds[self.kind_numbers[agent.group, agent.kind] if self.kinds[1:] else 0]

    @property
    def need(self) -> Floats:
        return self.groups[0].blueprint.need

    @property
    def space(self) -> Space:
        return self.groups[0].blueprint.space


@dataclass(frozen=True, eq=False)
class World:
    """All that is the same in every replicate. It never changes, so models share it."""

    phases: Mapping[int, Phase]
    """By their first generation, from 0."""
    edges: Ints | None = None
    """Those of a user's network."""
    generations: int = 50
    plugins: Mapping[type, str] = field(default_factory=dict)
    """The user's own classes, each with the name that the config gives it."""

    @cached_property
    def space(self) -> Space:
        return self.phases[0].space

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The spellings of the words that start systems list, and of those that are introduced."""
        return self.phases[0].groups[0].blueprint.words

    def spell(self, term: int) -> str:
        """A listed word as it was written, and any other as `w7`."""
        return self.words[term] if term < len(self.words) else f"{self._prefix}{term + 1}"

    @cached_property
    def _prefix(self) -> str:
        taken = [re.fullmatch(r"(w+)\d+", word.casefold()) for word in self.words]
        return "w" * (1 + max((len(match[1]) for match in taken if match), default=0))
