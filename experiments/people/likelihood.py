"""`likelihood`: how probable a lab's answers are under a learner and a speaker.

Every chance is kept as its logarithm, since a sharp speaker's may be too small for a float.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp

from huechain.experiments.config.design import Design
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.keys import Document, assigned, flatten, overlap
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.errors import InputError, counted, listing, warn
from huechain.experiments.people.chain_measures import numbered_words
from huechain.experiments.store.results import Results, ResultsOrPath, opened
from huechain.learners.arrays import TIE, Floats, Ints
from huechain.learners.base import Examples
from huechain.learners.lexicons import Lexicons, lexicons_of, times_heard
from huechain.learners.spaces.space import Space
from huechain.simulation.agents import Speaker
from huechain.simulation.model import ColourModel
from huechain.simulation.production import Best, EachWord, Match, WordFirst, log_factors
from huechain.simulation.world import draw_seeds

IMPOSSIBLE = (
    "under these settings some answers could never be given. Let the speaker vary, with "
    'transmission.production = "match" or noise.word above 0, and leave room for new words with '
    "transmission.invention above 0"
)
_RULES_OF_SCORES = (Best, Match, WordFirst, EachWord)
_LEAST_WEIGHT = 1e-300
_UNREAD = (
    *("generations", "population", "communication", "start", "record", "noise.colour"),
    *("noise.jitter", "transmission.bottleneck", "transmission.examples_per_term"),
)


class Participant(NamedTuple):
    """One person's session. Terms are numbered within the chain, and colours are places."""

    shown: Examples
    answers: Examples
    counts: Floats
    """How often each of the answers was given."""
    n_words: int
    """How many words the person could choose among, if the experiment gave them."""


def likelihood(
    results: ResultsOrPath,
    config: ConfigSource | None = None,
    *,
    overrides: Overrides = (),
    total: bool = False,
    wcs: str | Path | None = None,
) -> pd.DataFrame:
    """The natural logarithm of the probability of each participant's answers, in imported chains.

    A learner is shown the names that the participant was, and a speaker then names the colours.
    They are those of `config`, or else the default learner with `match`, on the folder's space.
    `overrides` change them, and a sweep or conditions compare several. `total` sums over the
    participants.
    """
    results = opened(results)
    who, participants = load_participants(results)
    experiment = load_experiment(_own_config(results) if config is None else config, overrides, wcs)
    design = experiment.design
    check_keys(flatten(design.base), varied_keys(design))
    blocks, by_chance = [], False
    for place, point in enumerate(design.points):
        setup = experiment.setup(point)
        require_same_colours(results, setup.space)
        seeds = [design.run(place, replicate).seed for replicate in range(design.replicates)]
        try:
            replicates = [log_chances(participants, setup, seed) for seed in seeds]
        except ValueError as error:
            raise InputError(f"{results.label}: cannot be scored: {error}") from error
        by_chance |= not np.allclose(replicates, replicates[0])
        block = who.assign(log_likelihood=over_learners(replicates))
        if total:
            sums = {name: [block[name].sum()] for name in ("n_answers", "log_likelihood")}
            block = pd.DataFrame({"n_participants": len(block)} | sums)
        # The folder may have conditions of its own.
        settings = {
            "model" if column == "condition" else column: values[place]
            for column, values in design.columns.items()
        }
        blocks.append(block.assign(**settings)[[*settings, *block.columns]])
    table = pd.concat(blocks, ignore_index=True)
    _warn_of_doubts(table, by_chance, design.replicates)
    return table


def varied_keys(design: Design) -> list[str]:
    """The keys that a sweep or the conditions set."""
    return [*design.sweep, *(key for changes in design.conditions.values() for key in changes)]


def require_same_colours(results: Results, space: Space) -> None:
    """Refuse a folder whose runs name other colours than those of a model's `space`."""
    runs = results.runs
    # Replicates share their settings, so one stands for them all.
    firsts = runs.drop_duplicates(results.axes) if results.axes else runs.head(1)
    if not all(same_colours(space, results.space(run)) for run in firsts["run"]):
        raise InputError(
            f"{results.label}: its runs name other colours than this model does. Copy [space] "
            "from its config.toml."
        )


def same_colours(one: Space, other: Space) -> bool:
    """Whether two spaces have the same colours, as far apart, however learners perceive them."""
    return one.labels == other.labels and np.allclose(one.distances, other.distances, atol=1e-3)


def _own_config(results: Results) -> Document:
    """People do not always say their best word, so here the speaker matches its memberships."""
    provenance = results.provenance
    known = {
        key: value for key, value in results.config.items() if key in ("space", "transmission")
    }
    copies = {
        name: str(results.path.absolute() / stored["file"])
        for name, stored in provenance["inputs"].items()
        if name != results.imported
    }
    return assigned(known, {"transmission.production": "match"}) | {"inputs": copies}


def _warn_of_doubts(table: pd.DataFrame, by_chance: bool, replicates: int) -> None:
    if impossible := int(np.isneginf(table["log_likelihood"]).sum()):
        warn(f"the log-likelihood is -inf in {counted(impossible, 'row')}: {IMPOSSIBLE}.")
    if by_chance:
        warn(
            f"what this learner learns depends on chance, so each probability is a mean over "
            f"{replicates} learners, and its logarithm tends to be too low. Raise `replicates` "
            "until it no longer changes."
        )


def load_participants(results: Results) -> tuple[pd.DataFrame, list[Participant]]:
    """Those whose training is known, and a table with a row that says who each one is."""
    if not results.imported:
        raise InputError(
            f"{results.label}: holds simulated runs. A likelihood needs a folder from "
            "`huechain import`, whose table has the column `trained`."
        )
    answers = results.read("answers")
    if not answers["trained"].fillna(0).any():
        raise InputError(
            f"{results.label}: its table does not say whose names the participants were shown. "
            "Mark those colours in a column `trained`, and import it again."
        )
    runs = results.runs.set_index("run")
    labels = pd.Index(results.space(runs.index[0]).labels)
    answers["place"] = labels.get_indexer(answers["colour"])
    who, participants, untrained, unknown = [], [], [], []
    for run, chain in answers.groupby("run", sort=False):
        words, own_labels = numbered_words(chain), _count_own_labels(chain)
        for (generation, name), rows in chain.groupby(["generation", "participant"]):
            origin = {"run": run, **runs.loc[run, [*results.axes, "chain"]]}
            origin |= {"generation": generation, "participant": name}
            shown = rows[rows["trained"] > 0]
            if shown["taught"].isna().any():
                unknown.append(origin)
            elif len(shown):
                words = numbered_words(rows) if own_labels else words
                said = rows.dropna(subset="term")
                participants.append(_participant(shown, said, words, own_labels or len(words)))
                who.append(origin | _sizes(participants[-1]))
            elif generation > chain["generation"].min():
                untrained.append(origin)
    _warn_of_left_out(results.label, untrained, "since no colour is marked as trained.")
    reason = (
        "since a name that was shown is not known: the generation before is missing, or gave that "
        "colour no name or several. Put the names that were shown in a column `taught`."
    )
    if not participants:
        raise InputError(f"{results.label}: no participant can be scored, {reason}")
    _warn_of_left_out(results.label, unknown, reason)
    table = pd.DataFrame(who)
    if not table["participant"].any():
        table = table.drop(columns="participant")
    return table, participants


def _count_own_labels(chain: pd.DataFrame) -> int:
    """How many labels each person had, if each had their own. It is 0 if all had the chain's.

    The signs are a taught word that no earlier generation had, or two people of one generation
    with no word in common. Some may leave a label unused, so the number is the most that any had.
    """
    known: set[str] = set()
    most, differ, last = 0, False, None
    for generation, rows in chain.groupby("generation"):
        own = [set(numbered_words(each)) for _, each in rows.groupby("participant")]
        differ |= last == generation - 1 and not known.issuperset(rows["taught"].dropna())
        pairs = combinations([words for words in own if len(words) > 1], 2)
        differ |= any(one.isdisjoint(other) for one, other in pairs)
        known, most, last = known.union(*own), max(most, *map(len, own)), generation
    return most if differ else 0


def _participant(
    shown: pd.DataFrame, said: pd.DataFrame, words: dict[str, int], n_words: int
) -> Participant:
    # A colour that was asked about twice has two rows, but was not shown twice as often.
    times = shown.groupby(["place", "taught"], sort=False)["trained"].max().reset_index()
    rows = np.arange(len(times)).repeat(times["trained"].to_numpy(np.int64))
    # The rows take turns, as in rounds of training, since some learners mind the order.
    turns = pd.Series(rows).groupby(rows).cumcount().to_numpy()
    times = times.iloc[rows[turns.argsort(kind="stable")]]
    return Participant(
        _examples(times["taught"].map(words), times["place"]),
        _examples(said["term"].map(words), said["place"]),
        said["count"].to_numpy(float),
        n_words,
    )


def _examples(terms: pd.Series, places: pd.Series) -> Examples:
    return Examples(np.array(terms, dtype=np.int64), np.array(places, dtype=np.int64))


def _sizes(participant: Participant) -> dict[str, float]:
    total = participant.counts.sum()
    n_answers = int(total) if total.is_integer() else total
    return {"n_shown": len(participant.shown.term), "n_answers": n_answers}


def _warn_of_left_out(label: str, people: list[dict[str, object]], reason: str) -> None:
    if people:
        names = dict.fromkeys(
            f"chain {each['chain']} at generation {each['generation']}" for each in people
        )
        count = counted(len(people), "participant")
        warn(f"{label}: left out {count} ({listing(names, 4)}), {reason}")


def check_keys(fixed: Iterable[str], varied: Iterable[str]) -> None:
    """What a participant was shown is known, so the keys that decide it play no part."""

    def unread(keys: Iterable[str], sections: Sequence[str] = _UNREAD) -> list[str]:
        return [key for key in dict.fromkeys(keys) if any(overlap(key, each) for each in sections)]

    fixed, varied = list(fixed), list(varied)
    if several := unread([*fixed, *varied], ["population.groups", "schedule"]):
        raise InputError(f"a likelihood is of one learner and speaker. Remove {several[0]}.")
    reason = "a likelihood depends only on the space, the learner, the speaker and noise.word"
    if idle := unread(varied):
        raise InputError(f"{listing(idle)} cannot vary, since {reason}.")
    if idle := unread(fixed):
        warn(f"left out {listing(idle, 20)}, since {reason}.")


def log_chances(participants: Sequence[Participant], setup: Setup, seed: int) -> Floats:
    """For each participant, the logarithm of the chance of all their answers, for one learner."""
    found = []
    for person, (terms, table) in zip(
        participants, _speech(participants, setup, seed), strict=True
    ):
        known = person.answers.term[:, None] == terms
        rows = np.where(known.any(axis=1), known.argmax(axis=1), len(terms))
        found.append((person.counts * table[rows, person.answers.colour]).sum())
    return np.array(found)


def guess_log_chances(participants: Sequence[Participant]) -> Floats:
    """The same, if each person guessed evenly among the words that they could choose."""
    return np.array([-person.counts.sum() * math.log(person.n_words) for person in participants])


def over_learners(replicates: Sequence[Floats]) -> Floats:
    """Average the chances, not their logarithms, over learners that differ only in their seed."""
    with np.errstate(divide="ignore"):
        return np.asarray(logsumexp(replicates, axis=0) - math.log(len(replicates)))


def simulated_participants(
    participants: Sequence[Participant], setup: Setup, seed: int
) -> list[Participant]:
    """The same people, taught and asked the same, with answers that the model's speakers draw."""
    rng, people = np.random.default_rng([seed, 1]), []
    for person, (terms, table) in zip(
        participants, _speech(participants, setup, seed), strict=True
    ):
        times = np.bincount(person.answers.colour, person.counts).round().astype(np.int64)
        colours = np.arange(len(times)).repeat(times)
        # The row that is largest after adding Gumbel noise is a draw from the rows' chances.
        rows = (table[:, colours] + rng.gumbel(size=(len(table), len(colours)))).argmax(axis=0)
        # An invented word takes a number that none of the person's words has.
        answers = Examples(np.append(terms, person.n_words)[rows], colours)
        people.append(person._replace(answers=answers, counts=np.ones(len(colours))))
    return people


def _speech(
    participants: Sequence[Participant], setup: Setup, seed: int
) -> Iterator[tuple[Ints, Floats]]:
    """Teach an agent what each person was shown, and give its terms and how it would speak.

    That is the log-chance of each term (row) for each colour, with a last row for a new word.
    """
    model = setup.model(seed)
    phase, blueprint = model.phase, model.phase.groups[0].blueprint
    agents = []
    for person, own_seed in zip(
        participants, draw_seeds(model.rng, len(participants)), strict=True
    ):
        known = list(range(person.n_words)) if phase.transmission.fixed_terms else []
        agents.append(Speaker(model, blueprint.learner(blueprint, own_seed, known), "", 0))
        agents[-1].learner.learn(person.shown)
    lexicons = lexicons_of([agent.learner for agent in agents])
    log_weights = _log_weights(model, agents, lexicons)
    model.remove_all_agents()
    for low, high in pairwise(lexicons.first):
        meant = _log_choices(log_weights[low:high], model.production.sharpness)
        said = _with_errors(meant, phase.noise.word, phase.transmission.invention_rate)
        yield lexicons.terms[low:high], said


def _log_weights(model: ColourModel, agents: list[Speaker], lexicons: Lexicons) -> Floats:
    """The logarithm of each word's weight for each colour, before the sharpness."""
    weights, keys = model.production.weights(agents, lexicons), model.phase.transmission
    if weights.min() > _LEAST_WEIGHT or type(model.production) not in _RULES_OF_SCORES:
        with np.errstate(divide="ignore"):
            return np.log(weights)
    # A membership may itself be too small for a float, so the scores are added up in logarithms.
    learners, topic = [agent.learner for agent in agents], model.phase.groups[0].topic
    heard = times_heard(learners, lexicons)
    factors = log_factors(lexicons.membership, heard, topic, keys.frequency, keys.informativeness)
    return np.asarray(np.vstack([each.log_membership() for each in learners]) + factors[:, None])


def _log_choices(log_weights: Floats, sharpness: float) -> Floats:
    """A word's chance is in proportion to weight^sharpness. Words that tie share it equally."""
    log_weights = np.where(np.isneginf(log_weights).all(axis=0), 0, log_weights)
    below_best = log_weights - log_weights.max(axis=0)
    if sharpness == math.inf:
        powers = np.where(below_best >= math.log(TIE), 0, -np.inf)
    else:
        powers = below_best * sharpness if sharpness else np.zeros_like(below_best)
    return np.asarray(log_softmax(powers, axis=0))


def _with_errors(meant: Floats, slip: float, invention: float) -> Floats:
    """A slip is any other word that the speaker knows, if there is one. An invention is none."""
    with np.errstate(divide="ignore"):
        if others := len(meant) - 1:
            by_slip = np.log(slip / others * -np.expm1(meant))
            meant = np.logaddexp(np.log1p(-slip) + meant, by_slip)
        return np.vstack([np.log1p(-invention) + meant, np.full_like(meant[0], np.log(invention))])
