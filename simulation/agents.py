"""The agents, and the community that the living of each group form on its network."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import mesa
import numpy as np
import pandas as pd

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Examples, Learner
from huechain.simulation.channel import Channel, other_word, with_word_noise
from huechain.simulation.networks import Complete, Network, shape_of
from huechain.simulation.production import SILENCE, Snapshot
from huechain.simulation.world import Founder, Group, blank_learners

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel


class _IdsOnTheModel:
    """Mesa 3.3 keeps its id counters in a dict keyed by model, which keeps every model alive."""

    def __getitem__(self, model: "ColourModel") -> Iterator[int]:
        return model.agent_ids


class Session(NamedTuple):
    """What a participant in a laboratory chain was shown, and what it answered."""

    shown: Examples
    """Trial by trial, before any misperception."""
    answers: Ints
    """A word for each colour."""
    snapshot: Snapshot
    """The answers, for the measures. As with people, they stand for the memberships too."""


class Speaker(mesa.Agent):  # type: ignore[misc]
    """One person: a hearer while young, and then a speaker."""

    _ids = _IdsOnTheModel()

    def __init__(
        self, model: "ColourModel", learner: Learner, group: str, birthplace: int, kind: str = ""
    ) -> None:
        super().__init__(model)
        self.learner = learner
        self.group = group
        self.kind = kind
        """The name of its kind of agent, which it keeps for life. Empty if there are no kinds."""
        self.birthplace = birthplace
        """The place that it was born to take. A change of size can move it later."""
        self.age = 0
        """Examples heard so far; counted in `overlapping` only."""
        self.is_founder = isinstance(learner, Founder)
        """Whether it speaks a start system as written, whatever the production rule."""
        self.session: Session | None = None
        """Only a participant in a laboratory chain has one."""

    def say(self, colour: int, draw: float, slip: float) -> int | None:
        """Name one colour. A `slip` below 1 makes it another word. With no words, it is silent."""
        row = self.model.production.say(self, colour, draw)
        if row == SILENCE:
            return None
        terms = self.learner.lexicon().terms
        return int(terms[other_word(row, len(terms), slip) if slip < 1 else row])

    def answer_chances(self) -> Floats:
        """For each term of its lexicon and each colour, the chance that it answers with that term.

        Word noise applies, and invention does not. Looking never changes the run.
        """
        return with_word_noise(self.model.snapshot_of([self]).use, self.model.phase.noise.word)

    def examples_by_term(self) -> Ints | None:
        """How often it heard each term of its lexicon, unless it speaks as written."""
        if self.is_founder:
            return None
        heard = self.learner.lexicon().terms[:, None] == self.learner.examples.term
        return np.asarray(heard.sum(axis=1))

    def membership(self) -> pd.DataFrame:
        """The columns `term`, `colour` and `membership`. Looking never changes the run."""
        terms, membership = self.learner.lexicon()
        world = self.model.world
        spellings = [world.spell(term) for term in terms.tolist()]
        return pd.DataFrame(
            {
                "term": pd.Series(np.repeat(spellings, world.space.size), dtype=str),
                "colour": world.space.labels * len(terms),
                "membership": membership.flatten(),
            }
        )

    def remove(self) -> None:
        """Refused while the agent holds a place, since its neighbours would still need it."""
        if self in self.model.places:
            raise RuntimeError(
                "an agent cannot leave its place on the network empty. To replace it, use a "
                "scheme's `birth` and `replace`. To shrink the population, set population.size in "
                "[[schedule]]."
            )
        super().remove()


class Community:
    """A run of `size` places in `model.places`, from `first`. Methods take the model's places."""

    def __init__(
        self, model: "ColourModel", group: Group, first: int, words: Sequence[int]
    ) -> None:
        self._model = model
        self.start_words = words
        self.size = 0
        self.adopt(group, first)

    def adopt(self, group: Group, first: int) -> None:
        """Take up the settings of the model's present phase."""
        model, phase = self._model, self._model.phase
        self.group, self.first = group, first
        self.places = np.arange(first, first + group.size)
        self.known_at_birth = self.start_words if phase.transmission.fixed_terms else ()
        # Contact is the hearer's: this group's when it listens, and the others' when it speaks.
        sizes = [each.size for each in phase.groups]
        outsiders = np.repeat([each is not group for each in phase.groups], sizes)
        chance = outsiders / max(1, outsiders.sum())
        self._heard_from = (chance * group.contact).cumsum()
        self._heard_by = (
            chance * np.repeat([each.contact for each in phase.groups], sizes)
        ).cumsum()
        if group.size != self.size:
            self.size = group.size
            shape = shape_of(phase.population, self.size, model.world.edges)
            if group.is_frozen:
                shape = Complete(phase.population, self.size)  # It never hears, so any will do.
            self.network = Network(shape, phase.scheme.kind.hears_own_place, model.rng)
            self.network.choose_teachers(self.places - first, model.rng)

    @property
    def members(self) -> list[Speaker]:
        """The agents who hold its places."""
        return self._model.places[self.first : self.first + self.size]

    def birth(self, places: Ints, kinds: Sequence[int] | None = None) -> list[Speaker]:
        """Blank agents for `places`, who do not yet hold them. A frozen group has none.

        `kinds` are those that `Group.draw_kinds` gave, if they were drawn ahead.
        """
        model, group = self._model, self.group
        if group.is_frozen:
            return []
        self.network.choose_teachers(places - self.first, model.rng)
        born = [group.kinds[each] for each in kinds or group.draw_kinds(len(places), model.rng)]
        learners = blank_learners([kind.blueprint for kind in born], model.rng, self.known_at_birth)
        return [
            Speaker(model, learner, group.name, place, kind.name)
            for learner, place, kind in zip(learners, places.tolist(), born, strict=True)
        ]

    def teach(self, children: Sequence[Speaker], places: Ints) -> None:
        """Have each child hear a bottleneck of utterances from the teachers of its place."""
        model, transmission = self._model, self._model.phase.transmission
        turns = transmission.examples_per_term or transmission.bottleneck
        if not (turns and children):
            return
        speakers, teachers = self.speakers(places.repeat(turns)), model.places
        if len(children) < self.size or len(speakers) < len(teachers):
            # Only those who speak need their lexicons worked out.
            present, speakers = np.unique(speakers, return_inverse=True)
            teachers = [teachers[place] for place in present.tolist()]
        snapshot = model.snapshot_of(teachers)
        if len(model.channels) == 1:
            _tell(children, snapshot, speakers, model.channels[0])
            return
        for channel, own in model.by_kind(model.phase.kinds_of(children)):
            theirs = speakers.reshape(-1, turns)[own].ravel()
            _tell([children[child] for child in own], snapshot, theirs, channel)

    def speakers(self, hearers: Ints) -> Ints:
        """Who speaks to each of `hearers`: a teacher, or by contact anyone in another group."""
        return self._partners(hearers, self.network.speakers, self._heard_from)

    def peers(self, players: Ints) -> Ints:
        """Whom each of `players` speaks to: a neighbour, or by contact anyone in another group."""
        return self._partners(players, self.network.peers, self._heard_by)

    def _partners(
        self, places: Ints, on_network: Callable[[Ints, Floats], Ints], contact: Floats
    ) -> Ints:
        """`contact` is the running sum, over all places, of the chance that a partner is there."""
        rng = self._model.rng
        draws = rng.random(len(places))
        partners = self.first + on_network(places - self.first, draws)
        if contact[-1]:
            foreign = rng.random(len(places)) < contact[-1]
            partners[foreign] = contact.searchsorted(draws[foreign] * contact[-1], "right")
        return partners


def _tell(
    children: Sequence[Speaker], teachers: Snapshot, speakers: Ints, channel: Channel
) -> None:
    """The `speakers` take their turns in order, and each child hears an equal run of the turns."""
    words, colours, turns = channel.carry(teachers, speakers)
    each = len(speakers) // len(children)
    ends = turns.searchsorted(np.arange(0, len(speakers) + 1, each)).tolist()
    for child, (low, high) in zip(children, pairwise(ends), strict=True):
        child.learner.learn(Examples(words[low:high], colours[low:high]))
