"""The naming systems of a results folder: its runs' interviews, or its participants' answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from huechain.experiments.errors import InputError
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.interviews import (
    SURVEY_SPEAKERS,
    Adults,
    check_speakers,
    interview_adults,
    interview_shares,
)
from huechain.experiments.store.results import Results, ResultsOrPath, opened
from huechain.experiments.store.systems import kept_generations, stored_systems
from huechain.learners.spaces.space import Space

RunSystem = tuple[str, int, NamingSystem]
"""A run, a generation, and its system."""


def interview(
    results: ResultsOrPath,
    speakers: int = SURVEY_SPEAKERS,
    generations: Sequence[int] | None = None,
) -> pd.DataFrame:
    """Have `speakers` adults of each run name every colour once, as the survey's speakers did.

    The columns are those of an imported folder's `answers`. The same call gives the same answers.
    They are of each run's last generation, or of each of `generations`. If those include an
    earlier one, or the folder is older, all are drawn from `naming`, and `participant` is null.
    """
    results = opened(results)
    if results.answered:
        raise InputError(
            f'{results.label}: holds participants, who have answered. See `read("answers")`.'
        )
    spaces, blocks = spaces_of(results), {}
    for run, generation, system in run_systems(results, spaces, generations, speakers):
        blocks[run, generation] = _answer_rows(system, spaces[run]).assign(
            run=run, generation=generation
        )
    answers = pd.concat(blocks[key] for key in sorted(blocks))
    table = origins_of(results).merge(answers, on="run")
    table = table.assign(count=1.0, trained=pd.Series(dtype="Int64"), taught=None)
    named = ["generation", "participant", "colour", "term", "count", "trained", "taught"]
    return table[[*table.columns.drop(named), *named]]


def note_on_interviews(results: Results) -> str:
    """For a caption beside the survey: a space and a sentence, or nothing if no run gives any."""
    if len(results.answered) == len(results.runs):
        return ""
    but = ", but a laboratory chain gives its own answers" if results.answered else ""
    return f" Each run gives {SURVEY_SPEAKERS} interviews, as the survey's speakers did{but}."


def _answer_rows(system: NamingSystem, space: Space) -> pd.DataFrame:
    if system.answers is None:
        return pd.DataFrame({"participant": [], "colour": [], "term": []})
    names = np.array(system.speakers, object)
    return pd.DataFrame(
        {
            "participant": names[system.answers.speaker] if len(names) else None,
            "colour": pd.Index(space.labels)[system.answers.colour],
            "term": np.array(system.terms, object)[system.answers.term],
        }
    )


def run_systems(
    results: Results,
    spaces: Mapping[str, Space],
    generations: Sequence[int] | None = None,
    speakers: int | None = SURVEY_SPEAKERS,
    group: str | None = None,
) -> Iterator[RunSystem]:
    """The systems of the runs in `spaces`, in no set order, at their ends or at `generations`.

    A run is interviewed, or with `speakers=None` gives its exact shares. A lab's chain gives the
    answers of its participants. With a `group` or kind, `spaces` lists only runs that have it.
    """
    if answered := {run: spaces[run] for run in spaces if run in results.answered}:
        yield from _of_participants(results, answered, generations, group)
        spaces = {run: spaces[run] for run in spaces if run not in answered}
        if not spaces:
            return
    seeds = dict(zip(results.runs["run"], results.runs["seed"], strict=True))
    firsts, timeline_of = first_runs(results), cache(results.timeline)

    def is_frozen(run: str) -> bool:
        groups = timeline_of(firsts[run])[0].population.groups if group else ()
        return any(each.frozen for each in groups if each.name == group)

    if speakers is not None:
        check_speakers(speakers)
        if has_adults(results, spaces, generations):
            # A frozen group is not among the stored adults. Each of its speakers has its shares.
            stored = {run: spaces[run] for run in spaces if not is_frozen(run)}
            for run, generation, adults in stored_adults(results, stored):
                system = interview_adults(adults, seeds[run], generation, speakers, group)
                yield run, generation, system
            if not (spaces := {run: spaces[run] for run in spaces if run not in stored}):
                return
    for run, generation, shares, terms in stored_systems(results, spaces, generations, group):
        system = NamingSystem(np.arange(len(shares)), shares, terms)
        if speakers is not None:
            timeline = timeline_of(firsts[run])
            noise = timeline[max(first for first in timeline if first <= generation)].noise.word
            system = interview_shares(
                system, seeds[run], speakers, generation=generation, group=group, word_noise=noise
            )
        yield run, generation, system


def has_adults(results: Results, runs: Collection[str], generations: Sequence[int] | None) -> bool:
    """Whether all that is wanted can come from stored adults.

    Answers that are drawn from shares are noisier. Among those of real adults, they would look like
    an effect of the generation, so the two are never mixed.
    """
    if "adults" not in results.tables:
        return False
    if generations is None:
        return True
    kept = results.read("adults", runs=runs, columns=["generation"])
    return len(set(generations)) == 1 and set(kept["generation"]) == set(generations)


def stored_adults(
    results: Results, spaces: Mapping[str, Space]
) -> Iterator[tuple[str, int, Adults]]:
    """The adults of each run's last generation, for those runs in `spaces` that stored them."""
    if "adults" not in results.tables:
        return
    labels = cache(lambda space: pd.Index(map(str, space.labels)))
    for chunk in results.chunks("adults"):
        parts = [
            chunk[column].fillna("").to_numpy() if column in chunk else np.full(len(chunk), "")
            for column in ("group", "kind")
        ]
        terms = chunk["term"].to_numpy(object, na_value=None)
        adult, chances, generation = (
            chunk[n].to_numpy() for n in ("adult", "chances", "generation")
        )
        peaks = chunk["best_example"].astype(str).to_numpy()
        for run, rows in chunk.groupby("run", sort=False).indices.items():
            if run in spaces:
                places = labels(spaces[run]).get_indexer(peaks[rows])
                groups, kinds = (part[rows].tolist() for part in parts)
                own = groups, kinds, terms[rows].tolist(), np.stack(chances[rows]), places
                yield run, int(generation[rows[0]]), Adults(adult[rows], *own)


def _of_participants(
    results: Results,
    spaces: Mapping[str, Space],
    generations: Sequence[int] | None,
    kind: str | None,
) -> Iterator[RunSystem]:
    """With a `kind`, only the participants of that kind have a system."""
    answers = results.read("answers", runs=list(spaces))
    if kind is not None:
        parts = results.read(
            "groups", runs=list(spaces), columns=["run", "generation", "group", "n_agents"]
        )
        answers = answers.merge(
            parts.loc[(parts["group"] == kind) & (parts["n_agents"] > 0), ["run", "generation"]]
        )
    # A colour that was only taught has no count.
    answers = answers.dropna(subset="count")
    rows_of = answers.groupby(["run", "generation"]).indices
    for run, generation in kept_generations(results, list(spaces), generations).to_numpy():
        if kind is not None and (run, generation) not in rows_of:
            continue
        own = answers.iloc[rows_of[run, generation]]
        places = pd.Index(spaces[run].labels).get_indexer(own["colour"])
        system = NamingSystem.of_columns(places, own["term"], own["participant"], own["count"])
        yield run, generation, system


def origins_of(results: Results) -> pd.DataFrame:
    """Each `run`, with the columns that tell it from the others."""
    runs = results.runs
    return runs[runs.columns.intersection(["run", "replicate", *results.axes, "chain"])]


def first_runs(results: Results) -> dict[str, str]:
    """For each run, the first with the same settings and need, which are slow to resolve."""
    runs = results.runs
    first = runs.groupby(results.axes or (lambda _: 0), dropna=False)["run"].transform("first")
    alike = {
        run
        for run in first.unique()
        if not any(
            then.vary or then.space.need_variation for then in results.timeline(run).values()
        )
    }
    return dict(zip(runs["run"], first.where(first.isin(alike), runs["run"]), strict=True))


def spaces_of(results: Results) -> dict[str, Space]:
    """The space of each run."""
    firsts = first_runs(results)
    spaces = {first: results.space(first) for first in dict.fromkeys(firsts.values())}
    return {run: spaces[first] for run, first in firsts.items()}
