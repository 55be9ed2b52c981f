"""The chance that a model gives to each of people's answers, with its nuisance numbers fitted.

A learner is taught once. The speaker's sharpness and word noise act only on what it then knows, so
they are cheap to fit afterwards. Every chance is kept as its logarithm, since a sharp speaker's
may be too small for a float.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp, softmax

from huechain.experiments.config.keys import flatten
from huechain.experiments.config.setup import Setup
from huechain.experiments.people.participants import Participant
from huechain.learners.arrays import TIE, Floats, Ints
from huechain.learners.base import Examples
from huechain.learners.lexicons import Lexicons, lexicons_of, times_heard
from huechain.simulation.agents import Speaker
from huechain.simulation.laboratory import answers_in_turn, closeness
from huechain.simulation.model import ColourModel
from huechain.simulation.production import Best, EachWord, Match, WordFirst, log_factors, pick
from huechain.simulation.world import draw_seeds

SHARPNESS, SLIP = "transmission.sharpness", "noise.word"
IMPOSSIBLE = (
    "under these settings some answers could never be given. Let the speaker vary, with "
    'transmission.production = "match" or noise.word above 0, and leave room for new words with '
    "transmission.invention above 0"
)
_LIMITS = {SHARPNESS: (1e-3, 1e3), SLIP: (1e-6, 1 - 1e-6)}
"""What a fit may give. Some word noise always remains, so that no new answer is impossible."""
_FIRST_TRIES = {SHARPNESS: (1, 0.3, 2.5, 8, 25), SLIP: (0.03, 0.35)}
_SCALES = {SHARPNESS: (np.log, np.exp), SLIP: (logit, expit)}
_RULES_OF_SCORES = (Best, Match, WordFirst, EachWord)
_LEAST_WEIGHT = 1e-300

Nuisance = dict[str, float]
"""Values of `SHARPNESS` and `SLIP`."""


class Predictions(NamedTuple):
    """What a model would say, with one seed. The arrays end in an axis of everyone's answers."""

    gaps: Floats
    """For each word that the speaker knows, the log of its weight over the best word's."""
    pull: Floats | float
    """The log of the factor by which `consistency` multiplies each of those words' chances."""
    said: Ints
    """The row of `gaps` that was answered, or -1 for a word that the speaker does not know."""
    n_known: Ints
    invention: Floats
    counts: Floats
    person: Ints
    n_people: int
    nuisance: Nuisance
    """As the model's settings have them."""
    free: tuple[str, ...]
    """Those of them that are to be fitted."""

    def log_chances(self, fitted: Nuisance) -> Floats:
        """For each person, the logarithm of the chance of all their answers."""
        values = self.nuisance | fitted
        powers = _powers(self.gaps, values[SHARPNESS]) + self.pull
        meant = powers[self.said, np.arange(len(self.said))] - np.log(np.exp(powers).sum(axis=0))
        with np.errstate(divide="ignore"):
            known = np.log1p(-self.invention) + _with_slips(meant, self.n_known, values[SLIP])
            logs = np.where(self.said < 0, np.log(self.invention), known)
        return np.bincount(self.person, self.counts * logs, self.n_people).astype(float)


def free_keys(setup: Setup) -> tuple[str, ...]:
    """The nuisance numbers that the settings leave open, and that the speaker reads."""
    rule = setup.world.phases[0].production.kind
    keys = [SHARPNESS, SLIP] if issubclass(rule, Match) else [SLIP]
    return tuple(key for key in keys if key not in flatten(setup.document))


def predict(participants: Sequence[Participant], setup: Setup, seed: int) -> Predictions:
    """Teach a learner what each participant was shown, and see what it makes of their answers."""
    model = setup.model(seed)
    speakers = list(_speakers(participants, model, setup))
    sizes = [len(person.counts) for person in participants]
    n_known = np.array([len(speaker.terms) for speaker in speakers])
    gaps, said = np.full((n_known.max(), sum(sizes)), -np.inf), []
    for person, speaker, end in zip(participants, speakers, np.cumsum(sizes), strict=True):
        term, colour, *_ = person.answers
        gaps[: len(speaker.terms), end - len(term) : end] = speaker.gaps[:, colour]
        matches = term[:, None] == speaker.terms
        said.append(np.where(matches.any(axis=1), matches.argmax(axis=1), -1))
    return Predictions(
        gaps,
        _pull(participants, said, len(gaps), model),
        np.concatenate(said),
        n_known.repeat(sizes),
        np.repeat([speaker.invention for speaker in speakers], sizes),
        np.concatenate([person.counts for person in participants]),
        np.arange(len(sizes)).repeat(sizes),
        len(sizes),
        {SHARPNESS: float(model.production.sharpness[0]), SLIP: model.phase.noise.word},
        free_keys(setup),
    )


def _pull(
    participants: Sequence[Participant], said: list[Ints], n_rows: int, model: ColourModel
) -> Floats | float:
    """The order of the questions is not known, so each seed draws one for each person."""
    if not (consistency := model.phase.transmission.consistency):
        return 0.0
    near, earlier = closeness(model.phase.space), []
    for person, rows in zip(participants, said, strict=True):
        if (person.counts != 1).any():
            raise ValueError("transmission.consistency needs a row for each answer, with no counts")
        colours, turn = person.answers.colour, model.rng.permutation(len(rows))
        bears_on = near[colours][:, colours] * (turn[:, None] < turn)
        earlier.append((np.arange(n_rows)[:, None] == rows) @ bears_on)
    return np.asarray(consistency * np.log1p(np.hstack(earlier)))


def distinct(learners: Sequence[Predictions]) -> Sequence[Predictions]:
    """Just one of them, if the seed made no difference."""
    first, *others = learners
    alike = all(
        np.array_equal(each.gaps, first.gaps) and np.array_equal(each.pull, first.pull)
        for each in others
    )
    return [first] if alike else learners


def log_likelihoods(learners: Sequence[Predictions], fitted: Nuisance) -> Floats:
    """For each person. The chances, not their logs, are averaged over the learners."""
    return over_learners([each.log_chances(fitted) for each in learners])


def over_learners(log_chances: Sequence[Floats]) -> Floats:
    if len(log_chances) == 1:
        return log_chances[0]
    with np.errstate(divide="ignore"):
        return np.asarray(logsumexp(log_chances, axis=0) - math.log(len(log_chances)))


def fit_nuisance(learners: Sequence[Predictions]) -> Nuisance:
    """The free numbers of greatest likelihood, to four digits. One pair serves all the people."""
    keys, n_answers = learners[0].free, learners[0].counts.sum()
    if not keys:
        return {}

    def values_at(point: Sequence[float]) -> Nuisance:
        return {key: float(_SCALES[key][1](x)) for key, x in zip(keys, point, strict=True)}

    def loss(point: Sequence[float]) -> float:
        # A person whose answers are impossible at any values has no say in them.
        logs = log_likelihoods(learners, values_at(point))
        return float(-logs[np.isfinite(logs)].sum() / n_answers)

    # A vague speaker who seldom slips and a sharp one who often does can each be a local best, so
    # there is a descent from each word noise. Each starts at the best of a few sharpnesses, since
    # the likelihood is flat at great sharpness.
    by_noise: dict[float, list[Sequence[float]]] = {}
    for point in product(*(_SCALES[key][0](_FIRST_TRIES[key]) for key in keys)):
        by_noise.setdefault(values_at(point).get(SLIP, 0), []).append(point)
    starts = [min(points, key=loss) for points in by_noise.values()]
    bounds = [_SCALES[key][0](_LIMITS[key]) for key in keys]
    descend = partial(
        minimize, loss, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-10, "gtol": 1e-7}
    )
    found = min(map(descend, starts), key=lambda descent: descent.fun)
    rounded = {key: float(f"{value:.4g}") for key, value in values_at(found.x).items()}
    return {key: min(value, _LIMITS[key][1]) for key, value in rounded.items()}


def guess_log_chances(participants: Sequence[Participant]) -> Floats:
    """Each person's log-likelihood, if they guessed evenly among the words that they had.

    Unless the experiment gave them a choice of words, those are the ones that they met or used.
    """
    n_words = [
        person.n_words if person.chose else len(np.union1d(person.shown.term, person.answers.term))
        for person in participants
    ]
    return np.asarray(-np.log(n_words) * [person.counts.sum() for person in participants])


def simulated_participants(
    participants: Sequence[Participant], setup: Setup, seed: int
) -> list[Participant]:
    """The same people, taught and asked the same, with answers that the model's speakers draw."""
    model, rng, people = setup.model(seed), np.random.default_rng([seed, 1]), []
    for person, speaker in zip(participants, _speakers(participants, model, setup), strict=True):
        times = np.bincount(person.answers.colour, person.counts).round().astype(np.int64)
        colours = np.arange(len(times)).repeat(times)
        chances = softmax(_powers(speaker.gaps, model.production.sharpness[0]), axis=0)
        say = partial(_say, speaker, person, model.phase.noise.word, rng)
        if model.phase.transmission.consistency:
            space, power = model.phase.space, model.phase.transmission.consistency
            terms = answers_in_turn(speaker.terms, chances, colours, say, space, power, rng)
        else:
            terms = say(pick(chances[:, colours], rng.random(len(colours))))
        people.append(person._replace(answers=Examples(terms, colours), counts=np.ones(len(terms))))
    return people


def _say(
    speaker: "_Taught", person: Participant, slip: float, rng: np.random.Generator, rows: Ints
) -> Ints:
    """The words that come out. An invented one takes a number that the person's words lack."""
    n_known, size = len(speaker.terms), len(rows)
    others = (rows + rng.integers(1, max(n_known, 2), size)) % n_known
    terms = speaker.terms[np.where(rng.random(size) < slip, others, rows)]
    return np.where(rng.random(size) < speaker.invention, person.n_words, terms)


class _Taught(NamedTuple):
    """An agent that was shown what one person was."""

    terms: Ints
    gaps: Floats
    """As in `Predictions`, with a column for each colour."""
    invention: float


def _speakers(
    participants: Sequence[Participant], model: ColourModel, setup: Setup
) -> Iterator[_Taught]:
    """Unless its settings say otherwise, a model chooses among given words where the person did."""
    keys, blueprint = model.phase.transmission, model.phase.groups[0].blueprint
    given = flatten(setup.document)
    is_said = "transmission.fixed_terms" in given or "transmission.invention" in given
    choose = [keys.fixed_terms or (person.chose and not is_said) for person in participants]
    seeds, agents = draw_seeds(model.rng, len(participants)), []
    for person, chooses, seed in zip(participants, choose, seeds, strict=True):
        known = list(range(person.n_words)) if chooses else []
        agents.append(Speaker(model, blueprint.learner(blueprint, seed, known), "", 0))
        agents[-1].learner.learn(person.shown)
    lexicons = lexicons_of([agent.learner for agent in agents])
    log_weights = _log_weights(model, agents, lexicons)
    model.remove_all_agents()
    for (low, high), chooses in zip(pairwise(lexicons.first), choose, strict=True):
        own = log_weights[low:high]
        # Where every weight is 0, the words tie.
        own = np.where(np.isneginf(own).all(axis=0), 0, own)
        invention = 0 if chooses else keys.invention
        yield _Taught(lexicons.terms[low:high], own - own.max(axis=0), invention)


def _log_weights(model: ColourModel, agents: list[Speaker], lexicons: Lexicons) -> Floats:
    """The logarithm of each word's weight for each colour, before the sharpness."""
    weights, keys = model.production.weights(agents, lexicons), model.phase.transmission
    if weights.min() > _LEAST_WEIGHT or type(model.production) not in _RULES_OF_SCORES:
        with np.errstate(divide="ignore"):
            return np.log(weights)
    # A membership may itself be too small for a float, so the scores are added up in logarithms.
    learners, topic = [agent.learner for agent in agents], model.phase.kinds[0].topic
    heard = times_heard(learners, lexicons)
    factors = log_factors(lexicons.membership, heard, topic, keys.frequency, keys.informativeness)
    return np.asarray(np.vstack([each.log_membership() for each in learners]) + factors[:, None])


def _powers(gaps: Floats, sharpness: float) -> Floats:
    """The log of weight^sharpness, which a word's chance is in proportion to. Ties share it."""
    if sharpness == math.inf:
        return np.where(gaps >= math.log(TIE), 0, -np.inf)
    return gaps * sharpness


def _with_slips(meant: Floats, n_known: Ints, slip: float) -> Floats:
    """From the log-chance of meaning a word to that of saying it. A slip is any other word."""
    if not slip:
        return meant
    with np.errstate(divide="ignore"):
        others = np.maximum(n_known - 1, 1)
        said = np.log((1 - slip) * np.exp(meant) - slip / others * np.expm1(meant))
    return np.where(n_known > 1, said, meant)
