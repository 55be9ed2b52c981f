"""The model that users get: the engine with each generation's measures, and a measure's view."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from huechain.experiments.analysis.catalogue import ALWAYS, RESERVED, Measure, MeasurePlan
from huechain.experiments.analysis.measures import NO_MAP, Measured, agreement_between, measure
from huechain.experiments.analysis.typology import ATTESTED, Typology, classify, system_type
from huechain.learners.arrays import Floats, Ints, read_only
from huechain.learners.component import name_the_plugin, note_plugin
from huechain.learners.spaces.space import Space
from huechain.simulation.agents import Speaker
from huechain.simulation.model import ColourModel
from huechain.simulation.production import Snapshot
from huechain.simulation.world import Introduction, Phase, World


class View:
    """One generation's adults, read-only. There is at least one, but there may be no word."""

    __slots__ = ("_measured", "_model", "_snapshot")

    def __init__(self, model: "MeasuredModel", snapshot: Snapshot, measured: Measured) -> None:
        self._model, self._snapshot, self._measured = model, snapshot, measured

    @property
    def generation(self) -> int:
        """0 is the start."""
        return self._model.generation

    @property
    def terms(self) -> tuple[str, ...]:
        """The words that any adult knows, oldest first."""
        return tuple(map(self._model.world.spell, self._measured.terms.tolist()))

    @property
    def shares(self) -> Floats:
        """Terms × colours: the part of the adults who use the term for the colour."""
        return read_only(self._measured.share)

    @property
    def need(self) -> Floats:
        """How often each colour is talked about. It sums to 1."""
        return read_only(self._snapshot.need)

    @property
    def space(self) -> Space:
        """It has `kind`, `size`, `labels`, `distances` and `hex`."""
        return self._model.world.space

    @property
    def agents(self) -> tuple[Speaker, ...]:
        """The adults. Each has `group`, `kind`, `membership()` and `learner.lexicon()`."""
        return tuple(self._model.adults())

    @property
    def modal_map(self) -> Ints:
        """The number of each colour's commonest word. It is empty if nobody has a word."""
        return read_only(self._measured.modal_map)

    @property
    def first_modal_map(self) -> Ints:
        """That of generation 0."""
        return read_only(self._model.first_modal_map)

    @property
    def snapshot(self) -> Snapshot:
        """Every adult's memberships and use of its words, as rows of two tables.

        In a laboratory chain, both tables hold the participant's answers, as ones and zeros.
        """
        return Snapshot._make(map(read_only, self._snapshot))

    @property
    def learned(self) -> Snapshot:
        """As `snapshot`, but a participant too has its memberships and its chance of each word."""
        return Snapshot._make(map(read_only, self._model.snapshot_of(self.agents)))

    @property
    def phase(self) -> Phase:
        """The settings in force."""
        return self._model.phase

    @property
    def introductions(self) -> tuple[Introduction, ...]:
        """The words that the schedule ever introduces, with their `term` and `colours`."""
        phases = self._model.world.phases.values()
        return tuple(word for phase in phases for word in phase.introductions)

    @property
    def reward_table(self) -> Floats:
        """The reward of the guessing game for each topic and guess."""
        return self._model.reward_table

    def edges(self, group: str) -> Ints | None:
        """Pairs of a group's adults who are neighbours, by index in `agents`. `None` if all are."""
        model = self._model
        community = next(each for each in model.communities if each.group.name == group)
        if community.network.edges is None:
            return None
        indices = {agent: index for index, agent in enumerate(model.adults())}
        at_place = np.array([indices.get(model.places[place], -1) for place in community.places])
        pairs = at_place[community.network.edges]
        return np.asarray(pairs[(pairs >= 0).all(axis=1)])


class MeasuredModel(ColourModel):
    """A Mesa model of iterated learning. One `step` is one generation."""

    def __init__(self, world: World, seed: int, plan: MeasurePlan) -> None:
        super().__init__(world, seed)
        self.plan = plan
        self._previous_map = NO_MAP
        self._latest: tuple[Snapshot | None, Measured] | None = None
        self.first_modal_map = self.measured().modal_map

    def step(self) -> None:
        """Go on to the next generation."""
        # `change` needs this generation's modal map, whether or not anybody has looked at it.
        modal_map = (self._latest[1] if self._latest else self.measured()).modal_map
        super().step()
        self._previous_map, self._latest = modal_map, None

    def measures(self) -> dict[str, Any]:
        """This generation's row of the table `generations`. An undefined number is NaN."""
        measured = self.measured()
        row = {name: getattr(measured, name) for name in ALWAYS}
        if measured.n_agents:
            row["n_terms"] = int(measured.n_terms)
        row = {"generation": self.generation, **row, "n_agents": measured.n_agents}
        return row | self.type_columns(measured, self.typology()) | self.extra_measures(measured)

    def measured(self) -> Measured:
        """The measures that are always taken, with what the other tables need of each term."""
        try:
            snapshot = self.snapshot()
        except Exception as error:
            name_the_plugin(error, self.world.plugins)
            raise
        if self._latest is None or self._latest[0] is not snapshot:
            self._latest = snapshot, self.measure_adults(snapshot, self._previous_map)
        return self._latest[1]

    def measure_adults(self, snapshot: Snapshot | None, last_map: Ints) -> Measured:
        """Measure all the adults or some. `last_map` is their modal map of a generation ago."""
        distances = self.world.space.distances
        measured = measure(snapshot, last_map, distances)
        if self.session and snapshot:
            # Answers tell nothing of these two, so they come from what the participant learned.
            learned = measure(self.snapshot_of(self.places), NO_MAP, distances)
            measured = measured._replace(coverage=learned.coverage, overlap=learned.overlap)
        return measured

    def typology(self) -> Typology | None:
        """The types of the adults' terms, if there are unique hues and adults."""
        if self.plan.unique_hues and (adults := self.adults()):
            return classify(adults, list(self.plan.unique_hues))
        return None

    def type_columns(self, measured: Measured, typology: Typology | None) -> dict[str, Any]:
        """The columns that unique hues or foci add. With no adult they are `None`."""
        if self.plan.foci is not None:
            kind = system_type(measured.modal_map, self.plan.foci) if measured.n_agents else None
            return {"system_type": kind}
        if not self.plan.unique_hues:
            return {}
        if typology is None:
            return dict.fromkeys(("n_basic", "system_type", "attested"))
        kind = typology.system
        return {"n_basic": len(typology.basic), "system_type": kind, "attested": kind in ATTESTED}

    def extra_measures(self, measured: Measured) -> dict[str, float]:
        """The columns of `record.measures`. With no adult, no measure is called."""
        if not self.plan.extra:
            return {}
        snapshot = self.snapshot()
        if snapshot is None:
            return {each.column: math.nan for each in self.plan.extra if not each.plugin}
        view = View(self, snapshot, measured)
        columns: dict[str, float] = {}
        for each in self.plan.extra:
            try:
                columns |= self._take(each, view, columns)
            except Exception as error:
                if each.plugin:
                    note_plugin(error, each.plugin)
                raise
        return columns

    def _take(self, each: Measure, view: View, taken: Mapping[str, float]) -> dict[str, float]:
        if not each.plugin:
            return {each.column: each.function(view)}
        state = self.rng.bit_generator.state
        found = each.function(view)
        if self.rng.bit_generator.state != state:
            raise ValueError("a measure must not draw from the model's generator")
        values = found if isinstance(found, Mapping) else {each.column: found}
        built_in = [other.column for other in self.plan.extra if not other.plugin]
        for name, value in values.items():
            if not isinstance(name, str) or name in RESERVED or name in taken or name in built_in:
                raise ValueError(f"a measure cannot have the column {name!r}. Choose another name")
            if not (value is None or isinstance(value, int | float | np.number | np.bool_)):
                raise ValueError(
                    "a measure must give a number or a dict of numbers, "
                    f"and {name} is of the type {type(value).__name__}"
                )
        return {name: math.nan if each is None else float(each) for name, each in values.items()}


class PartMeasurer:
    """Measures each group and each kind of agent apart, for the table `groups`."""

    def __init__(self, model: MeasuredModel) -> None:
        self._model, population = model, model.phase.population
        self._names, self._kinds = population.parts, population.shares.keys()
        self.latest: dict[str, Measured] = {}

    def measure(self) -> None:
        """Call it once in each generation, since `change` goes by the call before."""
        for name in self._names:
            last_map = self.latest[name].modal_map if name in self.latest else NO_MAP
            self.latest[name] = self._model.measure_adults(self._model.snapshot(name), last_map)

    def agreement_between(self, name: str) -> float:
        """A group is set beside the other groups, and a kind beside the other kinds."""
        others = [
            measured
            for other, measured in self.latest.items()
            if other != name and (other in self._kinds) == (name in self._kinds)
        ]
        return agreement_between(self.latest[name], others, self._model.phase.need)
