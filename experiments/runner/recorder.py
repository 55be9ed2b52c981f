"""Steps one model, measures each generation, and keeps what `[record]` asks for."""

from collections import defaultdict

import pyarrow as pa

from huechain.experiments.analysis.history import History
from huechain.experiments.analysis.measures import NO_MAP, Measured, agreement_between, measure
from huechain.experiments.analysis.typology import classify
from huechain.experiments.config.setup import Setup
from huechain.experiments.runner.rows import Observed, Rows
from huechain.learners.arrays import Ints
from huechain.simulation.model import ColourModel, Snapshot

_GENERATIONS_AT_ONCE = 256


def record_run(setup: Setup, seed: int) -> dict[str, pa.Table]:
    """Run one model to its end. The tables lack only the columns that say which run this is."""
    model = ColourModel(setup.world, seed)
    recorder = Recorder(setup, model)
    recorder.observe()
    for _ in range(setup.settings.generations):
        model.step()
        recorder.observe()
    model.remove_all_agents()
    return {"runs": pa.table({"seed": [seed]})} | recorder.tables()


class Recorder:
    """Every generation is measured, kept or not, so that `[record]` changes no value."""

    def __init__(self, setup: Setup, model: ColourModel) -> None:
        settings = setup.settings
        self._model, self._record, self._end = model, settings.record, settings.generations
        self._distances = setup.space.distances
        self._unique_hues = settings.space.unique_hues if setup.space.kind == "hue" else []
        self._groups = [group.name for group in settings.population.groups]
        self._rows = Rows(setup.world, typed=bool(self._unique_hues))
        self._history = History()
        self._last_maps: dict[str | None, Ints] = {}
        self._whole: list[Observed] = []
        self._by_group: list[Observed] = []
        self._parts: dict[str, list[pa.Table]] = defaultdict(list)

    def observe(self) -> None:
        model, generation = self._model, self._model.generation
        snapshot = model.snapshot()
        whole = self._measure(snapshot, None)
        groups = [self._measure(model.snapshot(name), name) for name in self._groups]
        typed = snapshot and self._unique_hues
        typology = classify(model.adults(), self._unique_hues) if typed else None
        self._history.add(generation, whole, typology)
        if generation % self._record.every and generation != self._end:
            return
        if len(self._whole) == _GENERATIONS_AT_ONCE:
            self._flush()
        self._whole.append(Observed(generation, whole, typology))
        for name, group in zip(self._groups, groups, strict=True):
            others = [other for other in groups if other is not group]
            between = agreement_between(group, others, model.phase.need)
            self._by_group.append(Observed(generation, group, None, name, between))
        if self._record.memberships:
            self._parts["memberships"].append(self._rows.memberships(generation, model.adults()))

    def tables(self) -> dict[str, pa.Table]:
        self._flush()
        wanted = self._record.tables
        if "colours" in wanted:
            self._parts["colours"].append(self._rows.colours())
        if "lifetimes" in wanted:
            self._parts["lifetimes"].append(self._rows.lifetimes(self._history))
        if "transitions" in wanted and self._unique_hues:
            self._parts["transitions"].append(self._rows.transitions(self._history))
        return {name: pa.concat_tables(parts) for name, parts in self._parts.items()}

    def _measure(self, snapshot: Snapshot | None, group: str | None) -> Measured:
        measured = measure(snapshot, self._last_maps.get(group, NO_MAP), self._distances)
        self._last_maps[group] = measured.modal_map
        return measured

    def _flush(self) -> None:
        for name, build, observed in (
            ("generations", self._rows.generations, self._whole),
            ("terms", self._rows.terms, self._whole),
            ("naming", self._rows.naming, self._whole),
            ("groups", self._rows.groups, self._by_group),
            ("group_naming", self._rows.naming, self._by_group),
        ):
            if observed and name in self._record.tables:
                self._parts[name].append(build(observed))
        self._whole, self._by_group = [], []
