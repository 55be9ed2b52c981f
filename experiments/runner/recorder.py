"""Steps one model, measures each generation, and keeps what `[record]` asks for as tables.

`docs/reference/tables.md` defines their columns.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from huechain.experiments.analysis.catalogue import ALWAYS
from huechain.experiments.analysis.measures import History, Measured
from huechain.experiments.analysis.model import MeasuredModel, PartMeasurer
from huechain.experiments.analysis.typology import Typology
from huechain.experiments.config import checks
from huechain.experiments.config.setup import Setup
from huechain.experiments.people.interviews import adults_table
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Examples
from huechain.simulation.agents import Session, Speaker
from huechain.simulation.twins import has_twin
from huechain.simulation.world import World

_CELLS_AT_ONCE = 500_000
"""Observations wait until their shares are this many, and then become rows together."""
_GENERATIONS_AT_ONCE = 256
_HOPELESS = 4
"""A run stops at once if its present rate would pass the limit of rows this many times over."""
_COLUMN_TYPES = {
    "n_basic": pa.int64(),
    "system_type": pa.string(),
    "attested": pa.bool_(),
    "is_kind": pa.bool_(),
}


def record_run(setup: Setup, seed: int) -> dict[str, pa.Table]:
    """Run one model to its end. The tables lack only the columns that say which run this is."""
    setup = setup.for_run(seed)
    model = setup.model(seed)
    recorder = Recorder(setup, model)
    recorder.observe()
    for _ in range(setup.settings.generations):
        model.step()
        recorder.observe()
    drawn = {key.replace(".", "_"): [value] for key, value in sorted(setup.draw.values.items())}
    tables = {"runs": pa.table({"seed": [seed]} | drawn)} | recorder.tables()
    if "naming" in tables and not model.session:
        tables["adults"] = adults_table(model, seed)
    model.remove_all_agents()
    return tables


class Recorder:
    """Every generation is measured, kept or not, so that `[record]` changes no value."""

    def __init__(self, setup: Setup, model: MeasuredModel) -> None:
        settings = setup.settings
        self._model, self._record, self._end = model, settings.record, settings.generations
        self._last_change = max(setup.timeline)
        self._apart = PartMeasurer(model)
        self._rows = Rows(setup.world, with_term_types=bool(model.plan.unique_hues))
        self._history = History()
        self._whole: list[Observed] = []
        self._by_group: list[Observed] = []
        self._sessions: dict[int, Session] = {}
        self._parts: dict[str, list[pa.Table]] = defaultdict(list)
        self._cells_waiting = self._rows_kept = self._rows_checked = self._generation_checked = 0

    def observe(self) -> None:
        """Call it once in each generation, from 0."""
        model, generation = self._model, self._model.generation
        whole, typology = model.measured(), model.typology()
        types = model.type_columns(whole, typology)
        self._apart.measure()
        self._history.add(generation, whole, types.get("system_type"))
        if generation % self._record.every and generation != self._end:
            return
        more_columns = types | model.extra_measures(whole)
        self._whole.append(Observed(generation, whole, typology, more_columns))
        kinds = model.phase.population.shares
        for name, measured in self._apart.latest.items():
            columns = {"agreement_between": self._apart.agreement_between(name)}
            columns |= {"is_kind": name in kinds} if kinds else {}
            self._by_group.append(Observed(generation, measured, None, columns, name))
        self._cells_waiting += whole.share.size
        if model.session:
            self._sessions[generation] = model.session
            self._cells_waiting += len(model.session.shown.term)
        if self._record.memberships:
            table = self._rows.memberships(generation, model.adults())
            self._keep("memberships", table)
            self._cells_waiting += len(table)
        if self._cells_waiting > _CELLS_AT_ONCE or len(self._whole) == _GENERATIONS_AT_ONCE:
            self._flush()
            self._check_size()

    def tables(self) -> dict[str, pa.Table]:
        """What has been kept so far."""
        self._flush()
        wanted, plan = self._record.tables, self._model.plan
        tables = {
            name: pa.concat_tables(parts, promote_options="default")
            for name, parts in self._parts.items()
        }
        if "colours" in wanted:
            tables["colours"] = self._rows.colours()
        if "lifetimes" in wanted:
            tables["lifetimes"] = self._rows.lifetimes(self._history)
        if "transitions" in wanted and (plan.unique_hues or plan.foci is not None):
            tables["transitions"] = self._rows.transitions(self._history)
        return tables

    def _flush(self) -> None:
        for name, build, observed in (
            ("generations", generations_table, self._whole),
            ("terms", self._rows.terms, self._whole),
            ("naming", self._rows.naming, self._whole),
            ("groups", generations_table, self._by_group),
            ("group_naming", self._rows.naming, self._by_group),
        ):
            if observed and name in self._record.tables:
                self._keep(name, build(observed))
        if self._sessions:
            self._keep("answers", self._rows.answers(self._sessions))
            self._keep("training", self._rows.training(self._sessions))
        self._whole, self._by_group, self._sessions, self._cells_waiting = [], [], {}, 0

    def _keep(self, name: str, table: pa.Table) -> None:
        self._parts[name].append(table)
        self._rows_kept += len(table)

    def _check_size(self) -> None:
        """Stop, with the remedy, long before the run's words exhaust the memory."""
        generation, limit = self._model.generation, checks.MAX_RECORDED_ROWS
        passed = max(1, generation - self._generation_checked)
        rate = (self._rows_kept - self._rows_checked) / passed
        self._rows_checked, self._generation_checked = self._rows_kept, generation
        foreseen = self._rows_kept + rate * (self._end - generation)
        # The first generations still have the start's words, and a schedule may change the rate.
        steady = generation >= max(10, self._last_change)
        if self._rows_kept > limit or (steady and foreseen > _HOPELESS * limit):
            raise MemoryError(
                f"at generation {generation} this run is heading for {foreseen:,.0f} recorded "
                f"rows, since it has so many words, and the limit is {limit:,}. Raise "
                "record.every, leave `naming` out of record.tables, turn record.memberships off, "
                "or lower the invention."
            )


class Observed(NamedTuple):
    """One kept generation, of the whole population or of one group or kind."""

    generation: int
    measured: Measured
    typology: Typology | None
    more_columns: dict[str, Any]
    """Those of `generations` or `groups` that not every run has."""
    group: str | None = None


def generations_table(observed: Sequence[Observed]) -> pa.Table:
    """Rows of `generations`, or of `groups` if that is what was observed."""
    columns = _which(observed, np.arange(len(observed))) | _measures(observed)
    for name in dict.fromkeys(name for each in observed for name in each.more_columns):
        values = [each.more_columns.get(name) for each in observed]
        columns[name] = pa.array(values, _COLUMN_TYPES.get(name, pa.float64()), from_pandas=True)
    return pa.table(columns)


class Rows:
    """Builds the tables that need a world's spellings and labels."""

    def __init__(self, world: World, with_term_types: bool) -> None:
        self._world, self._with_term_types = world, with_term_types
        self._labels = pa.array(world.space.labels)

    def terms(self, observed: Sequence[Observed]) -> pa.Table:
        columns = _which(observed, _owners(observed)) | {
            "term": self._coded(_joined(observed, "terms"), slice(None)).dictionary_decode(),
            **{name: _joined(observed, name) for name in ("modal", "usage", "extent")},
            "prototype": self._labels.take(_joined(observed, "prototype")),
            "speakers": _joined(observed, "speakers"),
        }
        if self._with_term_types:
            rows = [
                (each.typology, t)
                for each in observed
                if each.typology
                for t in each.measured.terms.tolist()
            ]
            columns |= {
                "type": pa.array([of.types.get(term) for of, term in rows], pa.string()),
                "basic": pa.array([term in of.basic for of, term in rows], pa.bool_()),
            }
        return pa.table(columns)

    def naming(self, observed: Sequence[Observed]) -> pa.Table:
        n_terms = np.array([len(each.measured.terms) for each in observed])
        owners, colours, rows, shares = _shares_above_0(_joined(observed, "share"), n_terms)
        return pa.table(
            _which(observed, owners)
            | {
                "colour": self._labels.take(colours),
                "term": self._coded(_joined(observed, "terms"), rows),
                "share": shares,
            }
        )

    def memberships(self, generation: int, adults: Sequence[Speaker]) -> pa.Table:
        lexicons = [agent.learner.lexicon() for agent in adults]
        terms = np.array([term for lexicon in lexicons for term in lexicon.terms], dtype=np.int64)
        owners = np.repeat(np.arange(len(adults)), [len(lexicon.terms) for lexicon in lexicons])
        rows, colours = np.divmod(np.arange(len(terms) * len(self._labels)), len(self._labels))
        parts = {
            column: pa.array([getattr(agent, column) for agent in adults], pa.string()).take(
                owners[rows]
            )
            for column in self._world.phases[0].population.columns
        }
        return pa.table(
            {
                "generation": np.full(len(rows), generation),
                "agent": np.array([agent.unique_id for agent in adults], np.int64)[owners[rows]],
                **parts,
                "term": self._coded(terms, rows),
                "colour": self._labels.take(colours),
                "membership": np.concatenate([[], *(each.membership.ravel() for each in lexicons)]),
            }
        )

    def answers(self, sessions: Mapping[int, Session]) -> pa.Table:
        """As an import has them. The colours that were shown come first, in that order."""
        size, parts = len(self._labels), []
        for shown, answers, _ in sessions.values():
            order = np.array(list(dict.fromkeys([*shown.colour.tolist(), *range(size)])))
            taught = np.zeros(size, dtype=np.int64)
            taught[shown.colour] = shown.term
            times = np.bincount(shown.colour, minlength=size)
            parts.append([order, answers[order], times[order], taught[order]])
        colours, terms, trained, taught = np.concatenate(parts, axis=1)
        return pa.table(
            {
                "generation": np.repeat(list(sessions), size),
                "participant": pa.repeat("", len(terms)),
                "colour": self._labels.take(colours),
                "term": self._spelled(terms),
                "count": np.ones(len(terms)),
                "trained": trained,
                "taught": pc.if_else(trained > 0, self._spelled(taught), None),
            }
        )

    def training(self, sessions: Mapping[int, Session]) -> pa.Table:
        shown = [session.shown for session in sessions.values()]
        trials, lengths = Examples.joined(shown), [len(each.term) for each in shown]
        return pa.table(
            {
                "generation": np.repeat(list(sessions), lengths),
                "trial": np.concatenate([np.arange(1, length + 1) for length in lengths]),
                "colour": self._labels.take(trials.colour),
                "term": self._spelled(trials.term),
            }
        )

    def colours(self) -> pa.Table:
        need = self._world.phases[0].need
        return pa.table({"colour": self._labels, "need": need, "hex": self._world.space.hex})

    def lifetimes(self, history: History) -> pa.Table:
        terms = sorted(history.births)
        births = np.array([history.births[term] for term in terms], dtype=np.int64)
        deaths = np.array([history.death(term) for term in terms], dtype=float)
        return pa.table(
            {
                "term": self._spelled(terms),
                "birth": births,
                "death": _nullable(deaths).cast(pa.int64()),
                "lifetime": _nullable(deaths - births).cast(pa.int64()),
                "ever_modal": pa.array([term in history.ever_modal for term in terms], pa.bool_()),
            }
        )

    def transitions(self, history: History) -> pa.Table:
        moves = sorted(history.transitions)
        return pa.table(
            {
                "from_type": pa.array([before for before, _ in moves], pa.string()),
                "to_type": pa.array([after for _, after in moves], pa.string()),
                "transitions": pa.array([history.transitions[move] for move in moves], pa.int64()),
            }
        )

    def _spelled(self, terms: Iterable[int]) -> pa.Array:
        return pa.array([self._world.spell(term) for term in terms], pa.string())

    def _coded(self, terms: Ints, rows: Ints | slice) -> pa.DictionaryArray:
        """The spellings of `terms[rows]` as a dictionary, which is much faster to store."""
        distinct = sorted(set(terms.tolist()))
        index = np.searchsorted(distinct, terms).astype(np.int32)
        return pa.DictionaryArray.from_arrays(index[rows], self._spelled(distinct), safe=False)


@has_twin("measures")
def _shares_above_0(share: Floats, n_terms: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """Each one's observation, colour, row and value: by observation, colour, and oldest term."""
    rows, colours = share.nonzero()
    owners = np.arange(len(n_terms)).repeat(n_terms)[rows]
    order = np.lexsort((rows, colours, owners))
    return owners[order], colours[order], rows[order], share[rows, colours][order]


def _joined(observed: Sequence[Observed], name: str) -> Any:
    return np.concatenate([getattr(each.measured, name) for each in observed])


def _owners(observed: Sequence[Observed]) -> Ints:
    """For each term of each observation, which observation that is."""
    return np.repeat(np.arange(len(observed)), [len(each.measured.terms) for each in observed])


def _which(observed: Sequence[Observed], owners: Ints) -> dict[str, Any]:
    columns = {"generation": np.array([each.generation for each in observed])[owners]}
    if observed[0].group is not None:
        columns["group"] = pa.array([each.group for each in observed]).take(owners)
    return columns


def _nullable(values: Any) -> pa.Array:
    return pa.array(np.asarray(values, dtype=float), from_pandas=True)


def _measures(observed: Sequence[Observed]) -> dict[str, Any]:
    columns = {
        name: _nullable([getattr(each.measured, name) for each in observed]) for name in ALWAYS
    }
    n_agents = [each.measured.n_agents for each in observed]
    return columns | {"n_terms": columns["n_terms"].cast(pa.int64()), "n_agents": n_agents}
