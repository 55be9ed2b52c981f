"""The scheme `laboratory`: a chain as labs run one, with one participant a generation."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import NO_EXAMPLES, Examples
from huechain.learners.spaces.space import Space
from huechain.simulation.agents import Session, Speaker
from huechain.simulation.production import Snapshot, pick
from huechain.simulation.schemes import Scheme
from huechain.simulation.world import Phase

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel

_DECAY_ACROSS_THE_SPACE = 10


class Laboratory(Scheme):
    """Each participant is shown some of the last one's answers, and then names every colour once.

    To choose the colours in another way, a subclass writes `choose_colours`.
    """

    phrase = (
        "one participant followed another, as in a laboratory chain: each named every colour once, "
        "and was measured by those answers"
    )
    details = (
        "the colours to be shown were drawn without replacement, and came up in turn. The "
        "participant remembered every showing, and answered when it had seen them all. The first "
        "list of answers came from the founder, with no noise or invention"
    )
    defaults: ClassVar[dict[str, Any]] = {"population.size": 1, "noise.colour": 0.0}
    clauses: ClassVar[dict[str, str]] = {
        "population.size": "",
        "transmission.bottleneck": "a participant was shown the last one's answers for "
        "{bottleneck} of the colours, drawn afresh by need",
        "transmission.exposures": "in training, a colour that was drawn came up {exposures:time}",
        "transmission.invention": "an answer was a new word with probability {invention}",
    }
    hears_own_place = True

    def __init__(self, model: "ColourModel") -> None:
        super().__init__(model)
        (founder,) = model.places
        # The start is the experimenter's list, so it has no slips and no inventions.
        knows = model.snapshot_of([founder])
        self._keep(founder, NO_EXAMPLES, knows.words_at(self._rows_meant(knows)))

    @classmethod
    def check(cls, phase: Phase) -> None:
        keys, size, noun = phase.transmission, phase.space.size, phase.space.noun
        if phase.population.groups or phase.population.size != 1:
            raise ValueError(
                "a laboratory chain has one participant a generation. Remove population.size and "
                "any groups, and set `replicates` to the number of chains"
            )
        if phase.communication.rounds:
            raise ValueError(
                "a participant in a laboratory chain plays no games. Remove [communication]"
            )
        if phase.introductions:
            raise ValueError(
                "a participant in a laboratory chain hears only the last one's answers. Remove "
                "`introduce`, and put the word in the start"
            )
        if keys.examples_per_term:
            raise ValueError(
                f"a laboratory chain shows {noun}s, whatever their words. In place of "
                "transmission.examples_per_term, set transmission.bottleneck and exposures"
            )
        if isinstance(keys.exposures, list) and len(keys.exposures) != size:
            raise ValueError(
                f"transmission.exposures lists {len(keys.exposures)} counts, and there are {size} "
                f"{noun}s. Give a count for each, or one number for all"
            )
        if not (most := np.count_nonzero(_weights(phase))):
            raise ValueError(f"transmission.exposures is 0 for every {noun} that has any need")
        if not 1 <= keys.bottleneck <= most:
            which = "" if most == size else ", those whose need and exposures are above 0"
            raise ValueError(
                f"in a laboratory chain, transmission.bottleneck is how many different {noun}s are "
                f"shown. It is {keys.bottleneck}, and must be from 1 to {most}{which}"
            )

    @classmethod
    def warning(cls, phase: Phase) -> str | None:
        if all(kind.blueprint.salience.min() == 1 for kind in phase.kinds):
            return None
        return (
            "a participant in a laboratory chain remembers all that is shown, so "
            "learner.salient_hues decides neither what is shown nor what is remembered."
        )

    @classmethod
    def unused(cls, phase: Phase) -> dict[str, str]:
        unused = {"population.teachers": "a participant learns from the one before"}
        if phase.transmission.production in ("best", "hypothesis"):
            unused["transmission.consistency"] = "the speaker always means its best word"
        return unused

    def step(self) -> None:
        model = self.model
        last = model.places[0].session
        assert last is not None
        colours = self.choose_colours()
        colours = colours[in_rounds(_exposures(model.phase)[colours])]
        shown = Examples(last.answers[colours], colours)
        (participant,) = self.birth([0])
        channel = model.channel_to(participant)
        participant.learner.learn(Examples(shown.term, channel.perceived(colours)))
        knows = model.snapshot_of([participant])

        def say(rows: Ints) -> Ints:
            return channel.words_said(knows, np.zeros_like(rows), rows)

        if model.phase.transmission.consistency:
            space, power = participant.learner.space, model.phase.transmission.consistency
            asked = np.arange(space.size)
            answers = answers_in_turn(knows.terms, knows.use, asked, say, space, power, model.rng)
        else:
            answers = say(self._rows_meant(knows))
        self._keep(participant, shown, answers)
        self.replace([participant])

    def choose_colours(self) -> Ints:
        """The places of the different colours that the next participant is shown, in order."""
        phase, weights = self.model.phase, _weights(self.model.phase)
        count, chances = phase.transmission.bottleneck, weights / weights.sum()
        return np.asarray(self.model.rng.choice(len(chances), count, replace=False, p=chances))

    def _rows_meant(self, knows: Snapshot) -> Ints:
        """For each colour, the row of the word that the production rule picks."""
        if not len(knows.terms):
            raise ValueError("a participant must answer, and this learner has no word")
        colours = np.arange(self.model.phase.space.size)
        draws = self.model.rng.random(len(colours))
        return self.model.production.name(knows, np.zeros_like(colours), colours, draws)

    def _keep(self, participant: Speaker, shown: Examples, answers: Ints) -> None:
        terms = np.unique(answers)
        use = (terms[:, None] == answers).astype(float)
        said = Snapshot(np.array([0, len(terms)]), terms, use, use, self.model.phase.need)
        participant.session = Session(shown, answers, said)


def closeness(space: Space) -> Floats:
    """How much an answer for one colour bears on the answer for another."""
    distances = space.perceived_distances
    return np.asarray(np.exp(-_DECAY_ACROSS_THE_SPACE * distances / (distances.max() or 1)))


def answers_in_turn(
    terms: Ints,
    chances: Floats,
    colours: Ints,
    say: Callable[[Ints], Ints],
    space: Space,
    consistency: float,
    rng: np.random.Generator,
) -> Ints:
    """A word for each of `colours`, which are asked in a random order, under `consistency` k.

    Each term's chance of being meant is multiplied by (1 + Σ closeness)^k, over the colours that
    it was given before. `say` turns the rows that are meant into the words that come out.
    """
    near, earlier = closeness(space), np.zeros_like(chances)
    answers = np.empty(len(colours), dtype=np.int64)
    for turn in rng.permutation(len(colours)):
        colour = colours[turn]
        weights = chances[:, colour] * (1 + earlier[:, colour]) ** consistency
        (answers[turn],) = say(pick(weights, rng.random()).reshape(1))
        earlier[terms == answers[turn]] += near[colour]
    return answers


def in_rounds(times: Ints) -> Ints:
    """Each index so many `times`. They take turns, and each drops out when it has had its share."""
    return np.asarray((np.arange(times.max(initial=0))[:, None] < times).nonzero()[1])


def _exposures(phase: Phase) -> Ints:
    """How often each colour comes up, if it is shown at all."""
    return np.broadcast_to(phase.transmission.exposures, phase.space.size)


def _weights(phase: Phase) -> Floats:
    """The weights by which colours are chosen for showing."""
    return np.asarray(phase.need * (_exposures(phase) > 0))
