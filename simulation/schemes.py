"""The ways in which a population turns over."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Floats, Ints
from huechain.learners.component import Component
from huechain.learners.references import KIRBY
from huechain.simulation.twins import has_twin
from huechain.simulation.world import Phase

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker
    from huechain.simulation.channel import Channel
    from huechain.simulation.model import ColourModel

_CONVERSATIONS_AT_ONCE = 10_000


class Scheme(Component):
    """Takes a model through one generation. A subclass writes `step`.

    It builds that from `birth`, `teach` and `replace`, and draws only from `self.model.rng`.
    `self.model.places` lists the living, and `self.settings` is an instance of its own `Settings`.
    """

    hears_own_place: ClassVar[bool] = False
    """Whether a learner can hear the agent whose place it will take."""
    teaches_at_once: ClassVar[bool] = True
    """Whether a learner gets all its examples in one batch, before it speaks."""
    reads_at_start: ClassVar[tuple[str, ...]] = ()
    """Keys of `[transmission]` or `[noise]` that matter to it before generation 1."""

    def __init__(self, model: "ColourModel") -> None:
        self.model = model
        self.settings = model.phase.scheme.settings

    def step(self) -> None:
        """One generation's births, learning and deaths."""
        raise NotImplementedError(f"{type(self).__name__} must define `step`")

    @classmethod
    def lifespan(cls, generations: int) -> int:
        """About how many generations an agent lives, in a run of so many."""
        return 1

    @classmethod
    def unused(cls, phase: Phase) -> dict[str, str]:
        keys = ["transmission.exposures", "transmission.consistency"]
        return dict.fromkeys(keys, "only the scheme `laboratory` reads it")

    def adults(self) -> list["Speaker"]:
        """The agents who are measured and who start games, in the order of their places."""
        return self.model.places

    def birth(self, places: Iterable[int]) -> list["Speaker"]:
        """A blank agent for each of `places`, in order of place. It does not hold the place yet.

        The places of a frozen group get none.
        """
        chosen = np.array(sorted(places), dtype=np.int64)
        if len(chosen) and not 0 <= chosen[0] <= chosen[-1] < len(self.model.places):
            raise ValueError(f"places are numbered from 0 to {len(self.model.places) - 1}")
        return [
            child
            for community, own in self.model.by_community(chosen)
            for child in community.birth(chosen[own])
        ]

    def teach(self, children: Sequence["Speaker"]) -> None:
        """Have each child hear a bottleneck of utterances, from those who hold the places now."""
        for community in self.model.communities:
            if own := [child for child in children if child.group == community.group.name]:
                community.teach(own, np.array([child.birthplace for child in own]))

    def replace(self, children: Sequence["Speaker"]) -> None:
        """Put each child in its place. The agent who held it dies."""
        places = self.model.places
        for child in children:
            holder, places[child.birthplace] = places[child.birthplace], child
            self.model.deregister_agent(holder)

    def newcomers(self, places: Ints) -> list["Speaker"]:
        """Agents for the places that a growing group adds."""
        children = self.birth(places.tolist())
        self.teach(children)
        return children


class Generations(Scheme):
    """A whole new generation learns from the last one, which then dies."""

    phrase = "each generation learned from the one before, and then replaced it"
    details = (
        "a new agent was born at each place, and heard only agents of the generation before, who "
        "did not change meanwhile. Then all were replaced at once"
    )
    hears_own_place = True

    def step(self) -> None:
        model, children = self.model, []
        for community in model.communities:
            newborns = community.birth(community.places)
            community.teach(newborns, community.places)
            children += newborns or community.members  # A frozen group has no newborns.
        teachers, model.places = model.places, children
        # Just after the population has grown, one teacher holds several places.
        for teacher in dict.fromkeys(teachers):
            if teacher.group not in model.phase.frozen:
                model.deregister_agent(teacher)

    def newcomers(self, places: Ints) -> list["Speaker"]:
        """None is needed: for one step, a teacher is heard at several places."""
        return [self.model.places[place] for place in places]


class Replacement(Scheme):
    """Kirby (2000): one random agent at a time gives way to a learner of its neighbours."""

    phrase = (
        "one random agent at a time was replaced by a new one, which learned from its neighbours "
        "(Kirby, 2000)"
    )
    details = (
        "a generation had as many such turns as there were places. Each turn's place was drawn "
        "uniformly, so a newcomer could teach, or be replaced, within the same generation"
    )
    citations = (KIRBY,)
    defaults: ClassVar[dict[str, str]] = {"population.network": "ring"}

    def step(self) -> None:
        size = len(self.model.places)
        for place in self.model.rng.integers(size, size=size).tolist():
            children = self.birth([place])
            self.teach(children)
            self.replace(children)


class Closed(Generations):
    """One generation learns from the founders, and after that only communicates."""

    phrase = "one generation learned from the founders, and after that nobody was replaced"
    details = (
        "in generation 1, a new agent was born at each place, could hear only the founders, and "
        "then took over the place"
    )

    @classmethod
    def warning(cls, phase: Phase) -> str | None:
        if phase.communication.rounds:
            return None
        return "with the scheme closed and communication.rounds = 0, nothing changes over time."

    @classmethod
    def lifespan(cls, generations: int) -> int:
        return generations

    def step(self) -> None:
        if self.model.generation == 1:
            super().step()

    def newcomers(self, places: Ints) -> list["Speaker"]:
        if self.model.generation == 1:
            return super().newcomers(places)
        return Scheme.newcomers(self, places)


class Conversations(NamedTuple):
    """All that chance decides in some conversations, as columns. Agents go by their place."""

    hearers: Ints
    speakers: Ints
    topics: Ints
    perceived: Floats
    """What the hearer takes the topic to be."""
    draws: Floats
    """For the choice of a word."""
    slips: Floats
    invents: Bools
    heirs: Ints
    """The kind of the hearer's successor, should the hearer die, as `Group.draw_kinds` gives it."""


class Overlapping(Scheme):
    """Agents of all ages converse, and each dies when it has heard a bottleneck of examples."""

    phrase = (
        "agents of all ages talked in pairs, each was replaced once it had remembered all its "
        "examples, and those past half their life were measured"
    )
    details = (
        "a generation had as many conversations as there were agents who could learn, times the "
        "examples of one life. In each, one of those agents was drawn uniformly, heard one "
        "utterance, and learned from it at once. An agent's age was the number of utterances that "
        "it had heard, and the founders' ages were drawn uniformly. A successor began with no "
        "examples"
    )
    teaches_at_once = False
    reads_at_start = ("transmission.bottleneck",)

    def __init__(self, model: "ColourModel") -> None:
        super().__init__(model)
        ages = model.rng.integers(model.phase.transmission.bottleneck, size=len(model.places))
        for agent, age in zip(model.places, ages.tolist(), strict=True):
            agent.age = age

    @classmethod
    def check(cls, phase: Phase) -> None:
        if phase.transmission.bottleneck < 2:
            raise ValueError(
                "transmission.bottleneck must be at least 2 in the overlapping scheme, "
                "or no agent lives to speak"
            )

    def adults(self) -> list["Speaker"]:
        life = self.model.phase.transmission.bottleneck
        return [agent for agent in self.model.places if 2 * agent.age >= life]

    def newcomers(self, places: Ints) -> list["Speaker"]:
        return self.birth(places.tolist())

    def step(self) -> None:
        # Draws can be made ahead unless they depend on who is alive by then, or on what it knows.
        model = self.model
        colour_first = model.production.colour_first
        if model.phase.population.teachers == "all" and colour_first and self._kinds_hear_alike():
            self._converse(map(self._draw, self._hearers()))
        else:
            for hearers in self._hearers():
                self._converse_one_by_one(hearers)

    def _kinds_hear_alike(self) -> bool:
        """Whether what is heard at a place is the same whichever kind of agent holds it."""
        model = self.model
        first: dict[str, Channel] = {}
        return all(
            channel.is_like(first.setdefault(group, channel))
            for (group, _), channel in zip(model.phase.kind_numbers, model.channels, strict=True)
        )

    def _hearers(self) -> Iterator[Ints]:
        """The hearer of each of a generation's conversations, a block at a time."""
        communities = self.model.communities
        places = np.concatenate([each.places for each in communities if not each.group.is_frozen])
        conversations = len(places) * self.model.phase.transmission.bottleneck
        for done in range(0, conversations, _CONVERSATIONS_AT_ONCE):
            count = min(_CONVERSATIONS_AT_ONCE, conversations - done)
            yield places[self.model.rng.integers(len(places), size=count)]

    def _draw(self, hearers: Ints) -> Conversations:
        """Each conversation's speaker, topic and luck, as the hearer's group has them."""
        speakers, topics, heirs = np.empty((3, len(hearers)), dtype=np.int64)
        perceived, draws, slips = np.empty((3, len(hearers)))
        invents = np.zeros(len(hearers), dtype=bool)
        for community, own in self.model.by_community(hearers):
            channel = self.model.channel_to(self.model.places[community.first])
            topics[own] = channel.topics(len(own))
            invents[own[channel.inventions(len(own))]] = True
            speakers[own] = community.speakers(hearers[own])
            perceived[own] = channel.perceived(topics[own])
            draws[own] = channel.rng.random(len(own))
            slips[own] = channel.slips(len(own))
            heirs[own] = community.group.draw_kinds(len(own), channel.rng)
        return Conversations(hearers, speakers, topics, perceived, draws, slips, invents, heirs)

    @has_twin("conversations")
    def _converse(self, blocks: Iterable[Conversations]) -> None:
        model = self.model
        real = [model.channel_to(agent).gives_real_hues for agent in model.places]
        for block in blocks:
            for place, speaker, topic, perceived, draw, slip, invents, heir in zip(
                *(column.tolist() for column in block), strict=True
            ):
                if invents:
                    word: int | None = next(model.new_words)
                else:
                    word = model.places[speaker].say(topic, draw, slip)
                if word is not None:
                    self._hear(place, word, perceived if real[place] else int(perceived), [heir])

    def _converse_one_by_one(self, hearers: Ints) -> None:
        model, only_speaker = self.model, np.zeros(1, dtype=np.int64)
        for place in hearers.tolist():
            community = model.community_at(place)
            speaker = model.places[community.speakers(np.array([place]))[0]]
            channel = model.channel_to(model.places[place])
            words, colours, _ = channel.carry(model.snapshot_of([speaker]), only_speaker)
            if len(words):
                self._hear(place, words.item(), colours.item())

    def _hear(self, place: int, word: int, colour: float, heir: list[int] | None = None) -> None:
        hearer = self.model.places[place]
        hearer.learner.hear(word, colour)
        hearer.age += 1
        if hearer.age >= self.model.phase.transmission.bottleneck:
            self.replace(self.model.community_at(place).birth(np.array([place]), heir))
