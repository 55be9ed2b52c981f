"""People as a likelihood needs them: what each was shown, and what each then answered."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from huechain.experiments.errors import InputError, counted, listing, warn
from huechain.experiments.people.chain_measures import numbered_words
from huechain.experiments.people.controls import hue_rotations
from huechain.experiments.readers.wcs import Survey
from huechain.experiments.store.results import Results
from huechain.learners.arrays import Floats
from huechain.learners.base import Examples
from huechain.simulation.laboratory import in_rounds

SURVEY_EXAMPLES = 40
"""How many of a survey speaker's answers a learner hears, unless another number is given."""


class Participant(NamedTuple):
    """One person's session. Terms are numbered within the chain, and colours are places."""

    shown: Examples
    answers: Examples
    counts: Floats
    """How often each of the answers was given."""
    n_words: int
    """How many words the person could choose among, if the experiment gave them."""
    chose: bool = False
    """Whether the person is known to have chosen among just those words."""


class _Row(NamedTuple):
    """One row of the table `answers`."""

    run: str
    generation: int
    participant: str
    place: int
    term: str | None
    times_said: float | None
    trained: int
    taught: str | None


_Chain = dict[tuple[int, str], list[_Row]]
"""Each person's rows, by generation and name, in that order."""


def load_participants(results: Results) -> tuple[pd.DataFrame, list[Participant]]:
    """Those whose training is known, and a table with a row that says who each one is."""
    if not results.answered:
        raise InputError(
            f"{results.label}: holds simulated runs. A likelihood needs a folder from "
            "`huechain import` whose table has the column `trained`, or one of the scheme "
            "`laboratory`."
        )
    answers = results.read("answers")
    if not answers["trained"].fillna(0).any():
        raise InputError(
            f"{results.label}: its table does not say whose names the participants were shown. "
            "Mark those colours in a column `trained`, and import it again."
        )
    runs = results.runs.set_index("run")
    if not results.imported:
        runs["chain"] = runs.index
    labels = pd.Index(results.space(runs.index[0]).labels)
    answers["place"] = labels.get_indexer(answers["colour"])
    answers["trained"] = answers["trained"].fillna(0)
    answers = answers.rename(columns={"count": "times_said"})
    answers = answers.sort_values(["generation", "participant"], kind="stable")
    # A table for each of hundreds of people would take seconds, so they are lists of rows.
    chains: dict[str, _Chain] = {run: defaultdict(list) for run in results.runs["run"]}
    columns = answers[list(_Row._fields)].astype(object)
    columns = columns.where(columns.notna(), None)
    for row in map(_Row._make, columns.to_numpy()):
        chains[row.run][row.generation, row.participant].append(row)
    who, participants, untrained, unknown = [], [], [], []
    for run, chain in chains.items():
        words = numbered_words(row for rows in chain.values() for row in rows)
        own_labels, chose = (
            _count_own_labels(chain),
            results.timeline(run)[0].transmission.fixed_terms,
        )
        of_chain = {"run": run, **runs.loc[run, [*results.axes, "chain"]]}
        for (generation, name), rows in chain.items():
            origin = of_chain | {"generation": generation, "participant": name}
            taught = {row.taught for row in rows if row.trained}
            if None in taught:
                unknown.append(origin)
            elif taught:
                words = numbered_words(rows) if own_labels else words
                participants.append(_participant(rows, words, own_labels or len(words), chose))
                who.append(origin | _sizes(participants[-1]))
            elif generation > min(chain)[0]:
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


def survey_participants(
    survey: Survey,
    languages: Sequence[int],
    examples: int,
    seed: int,
    speakers: int | None = None,
    turned: bool = False,
) -> tuple[pd.DataFrame, list[Participant]]:
    """Each speaker is shown some of their own answers, and gives the rest that use those words.

    `speakers` draws so many from each language. `turned` first turns each speaker's system around
    the hue columns, by a number of its own. A speaker's draws depend on no other speaker's, and
    more `examples` add to the same first ones.
    """
    if min(examples, 1 if speakers is None else speakers) < 1:
        raise InputError("the numbers of examples and of speakers must be 1 or more.")
    grid = survey.palette.grid
    assert grid is not None
    turns = list(hue_rotations(grid, int(grid[:, 1].max())).values())
    answers = survey.answers[survey.answers["language"].isin(languages)].dropna(subset="term")
    who, participants, unasked = [], [], 0
    for language, rows in answers.sort_values("chip").groupby("language"):
        everyone = list(rows.groupby("speaker"))
        drawn = np.random.default_rng([seed, language]).permutation(len(everyone))[:speakers]
        for speaker, own in (everyone[place] for place in sorted(drawn)):
            rng = np.random.default_rng([seed, language, speaker])
            order = rng.permutation(len(own))
            # Words are numbered as they come, so those that were shown have the lowest numbers.
            terms, _ = pd.factorize(own["term"].cat.codes.to_numpy()[order])
            places = own["chip"].to_numpy()[order] - 1
            if turned:
                places = turns[rng.integers(len(turns))][places]
            said, n_words = _examples(terms, places), int(terms[:examples].max()) + 1
            is_shown = np.arange(len(own)) < examples
            asked = said.where(~is_shown & (terms < n_words))
            if not len(asked.term):
                unasked += 1
                continue
            counts = np.ones(len(asked.term))
            participants.append(Participant(said.where(is_shown), asked, counts, n_words, True))
            who.append({"language": language, "speaker": speaker} | _sizes(participants[-1]))
    reason = f"{counted(examples, 'example')} leave no other answer with a word that was heard"
    if not participants:
        raise InputError(f"no speaker can be scored, since {reason}. Ask for fewer.")
    if unasked:
        warn(f"left out {counted(unasked, 'speaker')}, for whom {reason}.")
    return pd.DataFrame(who), participants


def _count_own_labels(chain: _Chain) -> int:
    """How many labels each person had, if each had their own. It is 0 if all had the chain's.

    The signs are a taught word that no earlier generation had, or two people of one generation
    with no word in common. Some may leave a label unused, so the number is the most that any had.
    """
    known: set[str] = set()
    most, differ, last = 0, False, None
    for generation, names in groupby(chain, key=lambda person: person[0]):
        people = [chain[name] for name in names]
        own = [set(numbered_words(rows)) for rows in people]
        taught = {row.taught for rows in people for row in rows if row.taught is not None}
        differ |= last == generation - 1 and not taught <= known
        pairs = combinations([words for words in own if len(words) > 1], 2)
        differ |= any(one.isdisjoint(other) for one, other in pairs)
        known, most, last = known.union(*own), max(most, *map(len, own)), generation
    return most if differ else 0


def _participant(rows: list[_Row], words: dict[str, int], n_words: int, chose: bool) -> Participant:
    times: dict[tuple[int, int], int] = {}
    for row in rows:
        if row.trained and row.taught is not None:
            # A colour that was asked about twice has two rows, but was not shown twice as often.
            example = words[row.taught], row.place
            times[example] = max(times.get(example, 0), row.trained)
    # The examples take turns, as in rounds of training, since some learners mind the order.
    shown = np.array(list(times))[in_rounds(np.array(list(times.values())))]
    said = [(words[row.term], row.place, row.times_said) for row in rows if row.term is not None]
    terms, places, counts = np.array(said, dtype=float).reshape(-1, 3).T
    return Participant(_examples(*shown.T), _examples(terms, places), counts, n_words, chose)


def _examples(terms: ArrayLike, places: ArrayLike) -> Examples:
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
