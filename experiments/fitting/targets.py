"""What a fit aims at: survey languages, a naming table or a results folder, as people's answers.

A run is set beside them only as the answers that it gives when it is asked what they were.
"""

import hashlib
import itertools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import shown
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.unused import refusal
from huechain.experiments.errors import InputError, InputWarning, counted, errors_about, listing
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.interviews import SURVEY_SPEAKERS, interview_model
from huechain.experiments.people.likelihood import SURVEY_CHIPS, require_same_colours, same_colours
from huechain.experiments.people.participants import (
    SURVEY_EXAMPLES,
    Participant,
    load_participants,
    survey_participants,
)
from huechain.experiments.people.runs import first_runs, run_systems
from huechain.experiments.people.sources import is_survey, survey_systems, table_system
from huechain.experiments.readers.naming import TableSystem, read_naming_systems
from huechain.experiments.readers.text import SURVEY, TextFile
from huechain.experiments.store.results import Results, load_results
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import Space
from huechain.simulation.world import Written

_NOT_ASKED = -1
_MOST_REPEATS = 1000
_SHARES_THAT_TELL = 10
"""A system with more different shares than this is hardly equalled by chance."""


class Ending(NamedTuple):
    """What a trial keeps of a run."""

    systems: dict[int, NamingSystem]
    """Its last interviews under 0, and any of the generation before under -1."""
    measures: dict[str, float]
    system_type: str | None


def run_to_the_end(
    setup: Setup, seed: int, speakers: int = 0, twice: bool = False, pooled: bool = False
) -> Ending:
    """Step one model through all its generations, and interview so many speakers at the end.

    With `twice`, the generation before is interviewed too. `pooled` keeps only the shares of the
    answers, which are far less to send.
    """
    model, systems, last = setup.model(seed), {}, setup.settings.generations
    for generation in range(last + 1):
        if generation:
            model.step()
        if speakers and generation >= last - twice:
            system = interview_model(model, seed, speakers)
            systems[generation - last] = system.pooled() if pooled else system
    row = model.measures()
    model.remove_all_agents()
    measures = {
        name: np.nan if value is None else float(value)
        for name, value in row.items()
        if name not in ("generation", "n_agents", "system_type")
    }
    return Ending(systems, measures, row.get("system_type"))


@dataclass(frozen=True, eq=False)
class Member:
    """One language, chain or run of a set."""

    name: str
    systems: dict[int, NamingSystem]
    """By generation."""
    recorded: dict[str, float] = field(default_factory=dict)
    """A simulated run's last measures."""
    language: int | None = None
    """Its number, if it is the survey's."""
    people: tuple[Participant, ...] = ()
    """Its participants or speakers, where a likelihood needs them."""

    @property
    def last(self) -> NamingSystem:
        return self.systems[max(self.systems)]

    @cached_property
    def procedures(self) -> dict[int, "Procedure"]:
        """How its last two generations were asked, under 0 and -1."""
        last = max(self.systems)
        steps = [step for step in (-1, 0) if last + step in self.systems]
        return {step: Procedure.of(self.systems[last + step]) for step in steps}


class Procedure(NamedTuple):
    """Who answered about which colour, and how often."""

    colours: Ints
    speakers: Sequence[str]
    answered_by: Ints
    """For each interview and each of `colours`, whose answer it stands for, if anyone's."""

    @classmethod
    def of(cls, system: NamingSystem) -> "Procedure":
        """A speaker who named a colour twice takes two interviews. Shares take the survey's 25."""
        answers, size = system.answers, len(system.colours)
        if answers is None or not len(answers.weight) or (answers.weight % 1).any():
            return cls(system.colours, (), np.zeros((SURVEY_SPEAKERS, size), np.int64))
        times = np.zeros((answers.speaker.max() + 1, size))
        np.add.at(
            times, (answers.speaker, system.colours.searchsorted(answers.colour)), answers.weight
        )
        interviews = [
            np.where(own > turn, speaker, _NOT_ASKED)
            for turn in range(min(int(times.max()), _MOST_REPEATS))
            for speaker, own in enumerate(times)
            if own.max() > turn
        ]
        return cls(system.colours, system.speakers, np.array(interviews))

    def applied_to(self, interviews: NamingSystem) -> NamingSystem:
        """Of a run's full interviews, the answers that this procedure would have got."""
        answers = interviews.answers
        assert answers is not None
        was_asked = np.isin(answers.colour, self.colours) & (
            answers.speaker < len(self.answered_by)
        )
        answers = answers.where(was_asked)
        speaker = self.answered_by[answers.speaker, self.colours.searchsorted(answers.colour)]
        answers = answers._replace(speaker=speaker).where(speaker != _NOT_ASKED)
        return NamingSystem.of_answers(self.colours, answers, interviews.terms, self.speakers)


@dataclass(frozen=True, eq=False)
class Target:
    """A set of languages, chains or runs, on the colours of the model's space."""

    label: str
    noun: str
    """What messages call a member."""
    space: Space
    members: list[Member]
    need: Floats
    """The need under which both sides are measured."""
    as_the_survey: bool = False
    """Whether 25 speakers of a run name every colour. If not, it is asked what a member was."""
    files: tuple[TextFile | str, ...] = ()
    """The table that it was read from, or the hash of that."""

    def part(self, places: Sequence[int] | Ints) -> "Target":
        return replace(self, members=[self.members[place] for place in places])

    @property
    def languages(self) -> list[int]:
        return [member.language for member in self.members if member.language is not None]

    @property
    def interviews(self) -> int:
        """How many a run must give, to stand beside any of the members."""
        if self.as_the_survey:
            return SURVEY_SPEAKERS
        procedures = (each for member in self.members for each in member.procedures.values())
        return max(len(each.answered_by) for each in procedures)

    @property
    def common_colours(self) -> Ints:
        """Those that every member was shown in its last generation."""
        return reduce(np.intersect1d, (member.last.colours for member in self.members))

    def as_members(self, endings: Sequence[Ending]) -> list[Member]:
        """Runs as members of this set: each keeps the answers that one of the members gave too.

        The runs are spread evenly over the members, whose speakers and colours may differ.
        """
        members = []
        for place, ending in enumerate(endings):
            like, systems = self.members[place * len(self.members) // len(endings)], ending.systems
            if not self.as_the_survey:
                steps = systems.keys() & like.procedures.keys()
                systems = {step: like.procedures[step].applied_to(systems[step]) for step in steps}
            recorded = {name: ending.measures.get(name, np.nan) for name in like.recorded}
            members.append(Member(like.name, systems, recorded, like.language))
        return members

    @cached_property
    def digest(self) -> str:
        """A hash of all that the members said, and were taught."""
        digest = hashlib.sha256()
        for member in self.members:
            said = [
                (generation, system.colours, system.answers or system.shares)
                for generation, system in sorted(member.systems.items())
            ]
            for array in _arrays_in([said, member.people]):
                digest.update(repr(array.shape).encode() + array.astype("<f8").tobytes())
        return digest.hexdigest()

    @property
    def content(self) -> list[Any]:
        """Changes if the target does. Computed numbers are not hashed, as processors differ."""
        recorded = pd.DataFrame([member.recorded for member in self.members]).mean().dropna()
        return [self.digest, self.need.tolist(), recorded.to_dict()]


def _arrays_in(value: Any) -> list[np.ndarray]:
    if isinstance(value, list | tuple):
        return [array for item in value for array in _arrays_in(item)]
    return [np.asarray(value)]


def load_targets(plan: Plan) -> tuple[Target, Target | None]:
    """The target and the held-out set, each checked against the model and against the other."""
    settings = plan.settings
    with errors_about(plan.source.label):
        if not settings.target:
            raise InputError('there is nothing to aim at. Add [fit], with target = "wcs:odd".')
        has_speakers = is_survey(settings.target) or is_survey(settings.held_out)
        for key in ("examples", "speakers"):
            if getattr(settings, key) and not (has_speakers and settings.by == "likelihood"):
                raise refusal(f"fit.{key}", "it is for the likelihood of survey speakers")
        space = only_space(plan)
        with errors_about("fit.target"):
            target = _load(settings.target, plan, space)
        with errors_about("fit.held_out"):
            held_out = _load(settings.held_out, plan, space) if settings.held_out else None
        files = [*target.files, *(held_out.files if held_out else ())]
        plan.inputs.check_columns(*(file for file in files if isinstance(file, TextFile)))
        if held_out:
            _refuse_overlap(target, held_out)
    return target, held_out


def only_space(plan: Plan) -> Space:
    """The colours that the model names, whatever its sweep and its ranges do."""
    lows = plan.ranges.values_at([0] * len(plan.ranges.each))
    space, *others = (each.space for at in (plan.middle, lows) for each in plan.setups_at(at))
    if not all(same_colours(space, other) for other in others):
        raise InputError("a target names one set of colours, so the runs' colours may not vary.")
    return space


def _load(name: str, plan: Plan, space: Space) -> Target:
    given = plan.aims.get(name)
    if isinstance(given, Results):
        return _from_results(given, plan, space)
    if given is not None:
        return _from_table(replace(given, columns=tuple(plan.inputs.columns.items())), plan, space)
    if is_survey(name):
        return _from_survey(name, plan, space)
    path = plan.path_of(name)
    if path.is_dir():
        return _from_results(load_results(path), plan, space)
    if not path.exists():
        raise InputError(
            f"{path}: does not exist. Give a results folder, a naming table, or survey languages "
            "such as wcs:odd."
        )
    return _from_table(TextFile.read(path, plan.inputs.columns), plan, space)


def _on_survey_chips(plan: Plan, space: Space) -> bool:
    uses_survey = f"{SURVEY}palette" in plan.inputs.files
    return uses_survey and same_colours(space, plan.inputs.survey.palette)


def _from_survey(name: str, plan: Plan, space: Space) -> Target:
    if not _on_survey_chips(plan, space):
        raise InputError(SURVEY_CHIPS)
    survey = plan.inputs.survey
    members = [
        Member(survey.names.get(number, f"Language {number}"), {0: system}, language=number)
        for number, system in survey_systems(survey, survey.choose(name)).items()
    ]
    if plan.settings.by == "likelihood":
        examples, seed = plan.settings.examples or SURVEY_EXAMPLES, Design(plan.document).seed
        found = survey_participants(
            survey, survey.choose(name), examples, seed, plan.settings.speakers
        )
        people = _people_by("language", *found)
        members = [
            replace(each, people=people[each.language])
            for each in members
            if each.language in people
        ]
    return Target(name, "language", space, members, survey.need, as_the_survey=True)


def _people_by(
    column: str, who: pd.DataFrame, everyone: list[Participant]
) -> dict[Any, tuple[Participant, ...]]:
    groups = who.groupby(column, sort=False).groups
    return {name: tuple(everyone[row] for row in rows) for name, rows in groups.items()}


def _from_results(results: Results, plan: Plan, space: Space) -> Target:
    require_same_colours(results, space)
    runs = results.runs.set_index("run")
    systems: dict[str, dict[int, NamingSystem]] = {run: {} for run in runs.index}
    generations = None
    if results.answered:
        if len(results.answered) < len(runs):
            raise InputError(
                f"{results.label}: only some of its runs are laboratory chains, and a target is "
                "all of one kind. Run those on their own."
            )
        generations = sorted(set(results.read("answers", columns=["generation"])["generation"]))
    # A lab's chains may differ in length, which needs no warning here.
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        for run, generation, system in run_systems(
            results, dict.fromkeys(systems, space), generations
        ):
            systems[run][generation] = system
    firsts = dict.fromkeys(first_runs(results).values())
    need = np.mean([results.need(run, max(systems[run])) for run in firsts], axis=0)
    people: dict[str, tuple[Participant, ...]] = dict.fromkeys(systems, ())
    if plan.settings.by == "likelihood":
        people = _people_by("run", *load_participants(results))
    if results.answered:
        names = runs["chain"] if results.imported else runs.index.to_series()
        chains = [
            Member(f"Chain {names[run]}", systems[run], people=people[run])
            for run in systems
            if run in people
        ]
        table = results.provenance["inputs"].get(results.imported)
        files = (table["sha256"],) if table else ()
        return Target(results.label, "chain", space, chains, need, files=files)
    recorded = {}
    if "generations" in results.tables:
        rows = results.read("generations", columns=["run", *results.measures])
        last = rows.drop_duplicates("run", keep="last").set_index("run")
        recorded = last.astype(float).to_dict("index")
    members = [Member(run, systems[run], recorded.get(run, {})) for run in systems]
    return Target(results.label, "run", space, members, need, as_the_survey=True)


def _from_table(file: TextFile, plan: Plan, space: Space) -> Target:
    if (palette := space.palette) is None:
        raise InputError(
            f"{file.name}: a naming table can be a target only on chips. Make a results folder of "
            "it with `huechain import`, and aim at that."
        )
    chains: dict[str, dict[Any, TableSystem]] = {}
    for found in read_naming_systems(file, palette):
        generation = found.origin.get("generation", 0)
        if not isinstance(generation, int | float):
            raise InputError(
                "the last generation is the target, so `generation` must hold numbers."
            )
        chains.setdefault(repr(found.origin | {"generation": None}), {})[generation] = found
    members = [
        Member(
            chain[max(chain)].name,
            {then: table_system(found, palette, SURVEY_SPEAKERS) for then, found in chain.items()},
        )
        for chain in chains.values()
    ]
    need = plan.inputs.survey.need if _on_survey_chips(plan, space) else np.ones(space.size)
    return Target(file.name, "system", space, members, need / need.sum(), files=(file,))


def _refuse_overlap(target: Target, held_out: Target) -> None:
    """Members are compared by their answers, so a copy of a language in a table is found too."""
    pairs = itertools.product(target.members, held_out.members)
    shared = dict.fromkeys(one.name for one, other in pairs if _are_copies(one, other))
    if shared:
        raise InputError(
            f"fit.held_out overlaps fit.target: both hold {counted(len(shared), 'system')} "
            f"({listing(shared, 4)}). Choose sets apart, such as wcs:odd and wcs:even."
        )


def _are_copies(one: Member, other: Member) -> bool:
    """Two chains can well end in the same clear-cut system, but hardly in the same shares.

    So clear-cut systems count only under one name, and only if they are alike in every generation
    that both have. The first is left out, since it is often the same start.
    """
    at_the_end = _alike_shares(one.last, other.last)
    if at_the_end > _SHARES_THAT_TELL:
        return True
    # A table's name for a chain has the last generation after an @.
    if one.name.partition("@")[0] != other.name.partition("@")[0]:
        return False
    both = one.systems.keys() & other.systems.keys()
    if len(one.systems) > 1 and len(other.systems) > 1:
        both.discard(min(*one.systems, *other.systems))
    if not both:
        return at_the_end > 0
    return all(_alike_shares(one.systems[then], other.systems[then]) for then in both)


def _alike_shares(one: NamingSystem, other: NamingSystem) -> int:
    """How many different shares two systems have, if they are alike on the colours in common.

    Otherwise it is 0. The order and the spelling of their words make no difference.
    """
    ours = one.shares[np.isin(one.colours, other.colours)]
    theirs = other.shares[np.isin(other.colours, one.colours)]
    certainty = (ours**2).sum(axis=1)
    if not np.allclose(certainty, (theirs**2).sum(axis=1)):
        return 0
    return (
        len(np.unique(certainty.round(9))) if np.allclose(ours @ ours.T, theirs @ theirs.T) else 0
    )


def leaks(plan: Plan, held_out: Target) -> list[str]:
    """The keys, with their values, by which a model takes its need or start from a held-out set."""
    taken: dict[tuple[str, str], None] = {}
    copies = set()
    for setup in plan.setups_at(plan.middle):
        for settings in setup.timeline.values():
            if isinstance(settings.space.need, str):
                taken["space.need", settings.space.need] = None
        for group, built in zip(setup.groups, setup.world.phases[0].groups, strict=True):
            taken["start.system", group.start.system] = None
            if isinstance(built.start, Written) and _is_among(built.start, held_out):
                copies.add(group.start.system)
    hashes = [file.sha256 if isinstance(file, TextFile) else file for file in held_out.files]

    def is_held_out(name: str) -> bool:
        if is_survey(name):
            used = plan.inputs.survey.choose("wcs" if name == f"{SURVEY}need" else name)
            return not set(used).isdisjoint(held_out.languages)
        return name in plan.inputs.files and plan.inputs.files[name].sha256 in hashes

    return [f"{key} = {shown(name)}" for key, name in taken if name in copies or is_held_out(name)]


def _is_among(start: Written, held_out: Target) -> bool:
    """Whether a start has the shares of a held-out member, however its file is laid out."""
    shares = start.system.membership.T
    system = NamingSystem(np.arange(len(shares)), shares, ())
    return any(_alike_shares(system, each.last) > _SHARES_THAT_TELL for each in held_out.members)
