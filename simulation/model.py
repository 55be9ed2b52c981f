"""The one engine: every run is a `ColourModel`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import mesa
import numpy as np

from huechain.learners.arrays import Floats, Ints, read_only
from huechain.learners.base import Examples
from huechain.learners.component import name_the_plugin, note_plugin
from huechain.learners.lexicons import LastLexicons, Lexicons
from huechain.simulation.agents import Community, Session, Speaker
from huechain.simulation.channel import Channel
from huechain.simulation.games import closeness, communicate
from huechain.simulation.production import Snapshot
from huechain.simulation.twins import has_twin
from huechain.simulation.world import Founder, Group, Introduction, Phase, World


class Numbering(Iterator[int]):
    """As `itertools.count`, which cannot be copied or pickled from Python 3.14 on."""

    def __init__(self, first: int) -> None:
        self.upcoming = first

    def __next__(self) -> int:
        self.upcoming += 1
        return self.upcoming - 1


class ColourModel(mesa.Model):  # type: ignore[misc]
    """A population that passes on its colour terms. One `step` is one generation."""

    _last_taken: tuple[Lexicons, Snapshot] | None
    _reward_table: Floats | None

    def __init__(self, world: World, seed: int) -> None:
        # Only `self.rng` is ever drawn from: Mesa's `self.random` differs between its versions.
        super().__init__(rng=seed)
        # Mesa's set holds agents weakly, so without this it would empty if the model were dropped.
        self.agents.kept_alive = self
        self.world = world
        self.generation = 0
        self.running = world.generations > 0
        self.agent_ids = iter(range(1, sys.maxsize))
        self.new_words = Numbering(len(world.words))
        self.places: list[Speaker] = []
        """The living, group by group, each at its place on its group's network."""
        self.communities: list[Community] = []
        self._lexicons = LastLexicons()
        self._adopt(world.phases[0])
        for group in self.phase.groups:
            self._found(group)
        self.scheme = self.phase.scheme.kind(self)
        self._introduce_words()

    def step(self) -> None:
        """Follow the schedule, let the scheme do births, learning and deaths, and play games."""
        if not self.places:
            raise RuntimeError("every agent has been removed, so this model cannot go on.")
        self.generation += 1
        try:
            if self.generation in self.world.phases:
                self._enter(self.world.phases[self.generation])
            self.scheme.step()
            if type(self.scheme) in self.world.plugins:
                self._check_places()
            if self.phase.communication.rounds:
                communicate(self)
            self._introduce_words()
        except BaseException as error:
            self._abandon_generation(error)
            raise
        if self.generation >= self.world.generations:
            self.running = False

    def adults(self, part: str | None = None) -> list[Speaker]:
        """The agents who are measured: everyone, or in `overlapping` those past half their life.

        `part` is the name of one group or kind. Without it, frozen groups are left out.
        """
        grown = self.grown()
        return [grown[index] for index in self._members(grown, part)]

    def grown(self) -> list[Speaker]:
        """The adults of every group, in order of place. All of a frozen group count as adults."""
        adults, frozen = self.scheme.adults(), self.phase.frozen
        if not frozen:
            return adults
        of_age = set(adults)
        return [agent for agent in self.places if agent in of_age or agent.group in frozen]

    @property
    def session(self) -> Session | None:
        """In a laboratory chain, what the present participant was shown and answered."""
        return self.places[0].session if self.places else None

    def snapshot(self, part: str | None = None) -> Snapshot | None:
        """What is measured of `adults(part)`, or `None` if there is none."""
        grown = self.grown()
        if not (own := self._members(grown, part)):
            return None
        snapshot = self.session.snapshot if self.session else self.snapshot_of(grown)
        return snapshot if len(own) == len(grown) else snapshot.of(own)

    def snapshot_of(self, agents: Sequence[Speaker]) -> Snapshot:
        """What one or more agents know and say now."""
        lexicons = self._lexicons.of([agent.learner for agent in agents])
        # A generation is measured and then teaches, which need not cost twice.
        if self._last_taken is None or self._last_taken[0] is not lexicons:
            self._check_memberships(agents, lexicons)
            use = self.production.use(agents, lexicons)
            snapshot = Snapshot(
                lexicons.first, lexicons.terms, lexicons.membership, use, self.phase.need
            )
            self._last_taken = lexicons, snapshot
        return self._last_taken[1]

    @property
    def reward_table(self) -> Floats:
        """The reward of the guessing game for each topic and guess."""
        if self._reward_table is None:
            space = self.phase.space
            tolerance = self.phase.communication.tolerance_on(space)
            self._reward_table = read_only(closeness(space.distances, tolerance))
        return self._reward_table

    def community_at(self, place: int) -> Community:
        return next(each for each in self.communities if place < each.first + each.size)

    def by_community(self, places: Ints) -> list[tuple[Community, Ints]]:
        """Each community that has any of `places`, with the indices of those."""
        if len(self.communities) == 1:
            found = [(self.communities[0], np.arange(len(places)))]
        else:
            found = [
                (each, np.flatnonzero((places >= each.first) & (places < each.first + each.size)))
                for each in self.communities
            ]
        return [(community, own) for community, own in found if len(own)]

    def by_kind(self, kinds: Ints) -> list[tuple[Channel, Ints]]:
        """The channel of each kind whose number is among `kinds`, with the indices of those."""
        if len(self.channels) == 1:
            found = [(self.channels[0], np.arange(len(kinds)))]
        else:
            found = [(each, np.flatnonzero(kinds == n)) for n, each in enumerate(self.channels)]
        return [(channel, own) for channel, own in found if len(own)]

    def channel_to(self, agent: Speaker) -> Channel:
        """What carries utterances to one hearer."""
        return self.channels[self.phase.kind_numbers[agent.group, agent.kind]]

    def remove_all_agents(self) -> None:
        """End the run, and free its agents."""
        self.places, self.running, self._last_taken = [], False, None
        self._lexicons = LastLexicons()
        super().remove_all_agents()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what can be computed again."""
        forgotten = {"_lexicons": LastLexicons(), "_last_taken": None, "_reward_table": None}
        return vars(self) | forgotten

    def _members(self, agents: Sequence[Speaker], part: str | None) -> Sequence[int]:
        """The indices of those who belong to a group or kind, or to the whole population."""
        if part is not None:
            return [n for n, agent in enumerate(agents) if part in (agent.group, agent.kind)]
        if frozen := self.phase.frozen:
            return [n for n, agent in enumerate(agents) if agent.group not in frozen]
        return range(len(agents))

    def _found(self, group: Group) -> None:
        """Give a group its founders and its network."""
        kinds = [group.kinds[each] for each in group.draw_kinds(group.size, self.rng)]
        learners = group.start.founders(
            [kind.blueprint for kind in kinds], self.rng, self.new_words
        )
        if group.is_frozen:
            learners = [Founder(each.blueprint, each.lexicon()) for each in learners]
        words = sorted(set(self._lexicons.of(learners).terms.tolist()))
        self.communities.append(Community(self, group, len(self.places), words))
        for learner, kind in zip(learners, kinds, strict=True):
            self.places.append(Speaker(self, learner, group.name, len(self.places), kind.name))

    def _introduce_words(self) -> None:
        if self.generation in self.world.phases:
            for word in self.phase.introductions:
                self._introduce(word)

    def _introduce(self, word: Introduction) -> None:
        """Some adults hear it, with no noise. Founders who speak as written are passed over."""
        adults = self.adults(word.group)
        able = [agent.learner for agent in adults if not agent.is_founder]
        count = min(word.hearers_among(len(adults)), len(able))
        for chosen in self.rng.choice(len(able), count, replace=False).tolist():
            colours = np.resize(self.rng.permutation(word.colours), word.examples)
            able[chosen].learn(Examples(np.full(word.examples, word.term), colours))

    def _adopt(self, phase: Phase) -> None:
        self.phase = phase
        self.production = phase.production.kind(phase)
        self.game = phase.game.kind(phase)
        self.channels = [Channel(self, kind) for kind in phase.kinds]
        self._last_taken = self._reward_table = None

    def _enter(self, phase: Phase) -> None:
        """Follow the schedule. A group that changes size is spread evenly over its new places."""
        self._adopt(phase)
        before = self.places
        self.places, vacancies = [], []
        for community, group in zip(self.communities, phase.groups, strict=True):
            source = community.first + np.arange(group.size) * community.size // group.size
            community.adopt(group, len(self.places))
            self.places += [before[place] for place in source]
            vacancies.append(community.places[np.diff(source, prepend=-1) == 0])
        staying = set(self.places)
        for agent in before:
            if agent not in staying:
                self.deregister_agent(agent)
        for places in filter(len, vacancies):
            for place, newcomer in zip(places, self.scheme.newcomers(places), strict=True):
                self.places[place] = newcomer

    def _abandon_generation(self, error: BaseException) -> None:
        """After an error or an interrupt, the next `step` begins this generation again."""
        self.generation -= 1
        for agent in set(self.agents) - set(self.places):
            self.deregister_agent(agent)
        if isinstance(error, Exception):
            name_the_plugin(error, self.world.plugins)

    def _check_memberships(self, agents: Sequence[Speaker], lexicons: Lexicons) -> None:
        if _all_from_0_to_1(lexicons.membership):
            return
        error = ValueError("a learner gave a membership that is not a number from 0 to 1")
        for learner in (agent.learner for agent in agents):
            name = self.world.plugins.get(type(learner))
            if name and not _all_from_0_to_1(learner.lexicon().membership):
                note_plugin(error, name)
        raise error

    def _check_places(self) -> None:
        """Catch a user's scheme that lost track of an agent, before any number depends on it."""
        groups = [each.group.name for each in self.communities for _ in range(each.size)]
        adults = list(self.scheme.adults())
        measured = set(adults)
        if len(self.places) != len(self.agents) or set(self.places) != set(self.agents):
            problem = "every agent from `birth` must get a place of its own, through `replace`"
        elif [agent.group for agent in self.places] != groups:
            problem = "every place must hold an agent of its own group"
        elif adults != [agent for agent in self.places if agent in measured]:
            problem = "`adults` must give living agents, in the order of their places"
        else:
            return
        error = ValueError(problem)
        note_plugin(error, self.world.plugins[type(self.scheme)])
        raise error


@has_twin("speech")
def _all_from_0_to_1(membership: Floats) -> bool:
    """False for NaN too."""
    return bool(((membership >= 0) & (membership <= 1)).all())
