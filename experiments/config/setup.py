"""One set of settings, resolved once and built into all that a model needs."""

from typing import TYPE_CHECKING

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document, flatten
from huechain.experiments.config.learners import LearnerChoice, choose_learner
from huechain.experiments.config.measures import plan_measures
from huechain.experiments.config.named_files import network_edges
from huechain.experiments.config.parts import (
    ROLES,
    SPACE,
    Role,
    choose_part,
    description_of,
    find_part,
    values_of,
)
from huechain.experiments.config.resolved import groups_of, resolve
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.spaces import build_need, load_space
from huechain.experiments.config.starts import build_start
from huechain.experiments.errors import errors_about
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint
from huechain.learners.registry import BUILT_IN
from huechain.simulation.graphs import SHAPES
from huechain.simulation.settings import GroupSettings
from huechain.simulation.world import Group, Phase, World

if TYPE_CHECKING:
    from huechain.experiments.analysis.model import MeasuredModel


class Setup:
    """The resolved settings of a run, and its world. The checks, runner and store all take this.

    Raises `InputError` at the first key or file that is wrong in itself.
    """

    def __init__(self, document: Document, inputs: Inputs) -> None:
        self.document, self._inputs = document, inputs
        self.timeline, self.dependent_defaults = resolve(document, self._describe)
        self.settings = settings = self.timeline[0]
        self.parts = [choose_part(role, settings, inputs) for role in ROLES]
        self.chosen_space = self.parts[ROLES.index(SPACE)].chosen
        self.space = space = load_space(settings.space.kind, self.chosen_space, inputs)
        self.groups = groups_of(settings, space.size)
        self.learners = [self._learner(group) for group in self.groups]
        self.measures = plan_measures(self.timeline, space, inputs)
        words: dict[str, int] = {}
        self._starts = [
            build_start(group.start, settings.space, space, inputs, words) for group in self.groups
        ]
        self._words = tuple(words)
        self._blueprints: dict[bytes, list[Blueprint]] = {}
        phases = {generation: self._phase(then) for generation, then in self.timeline.items()}
        self.world = World(phases, self._edges(phases), settings.generations, self._plugins())

    def model(self, seed: int) -> "MeasuredModel":
        """A model at generation 0."""
        from huechain.experiments.analysis.model import MeasuredModel

        return MeasuredModel(self.world, seed, self.measures)

    def resolved(self) -> Document:
        """Every setting by its dotted key, defaults included."""
        document = self.settings.model_dump(mode="json")
        for role, _, chosen, _ in self.parts:
            known = document[role.section].keys() - role.own_keys_in(self.settings).keys()
            common = {key: value for key, value in document[role.section].items() if key in known}
            document[role.section] = common | values_of(chosen.settings)
        groups = document["population"]["groups"]
        own = {
            "learner": [learner.resolved() for learner in self.learners],
            "start": [group.start.model_dump() for group in self.groups],
        }
        as_given = self.document.get("population", {}).get("groups", ())
        for section, by_group in own.items():
            for group, values in zip(groups, by_group, strict=False):
                group[section] = values
            # Above the groups stands only what all of them inherit alike.
            document[section] = {
                key: value
                for key, value in by_group[0].items()
                if all(key in values and values[key] == value for values in by_group)
                and not any(key in group.get(section, ()) for group in as_given)
            }
        return flatten(document)

    def _describe(self, role: Role, name: str) -> Document:
        return description_of(find_part(role, name, self._inputs))

    def _learner(self, group: GroupSettings) -> LearnerChoice:
        with errors_about(f"the group {group.name!r}" if group.name else ""):
            return choose_learner(group.learner, self.space, self._inputs)

    def _phase(self, settings: RunSettings) -> Phase:
        need = build_need(settings.space, self.space, self._inputs)
        sizes = settings.population.sizes
        groups = [
            Group(group.name, size, blueprint, start)
            for group, size, blueprint, start in zip(
                self.groups, sizes, self._blueprints_under(need), self._starts, strict=True
            )
        ]
        parts = self.parts
        if settings is not self.settings:
            # A schedule can set `examples_per_term`, which replaces the production rule.
            parts = [choose_part(role, settings, self._inputs) for role in ROLES]
        return Phase(
            tuple(groups),
            settings.population,
            settings.transmission,
            settings.noise,
            settings.communication,
            **{part.role.key: part.chosen for part in parts if part.role is not SPACE},
        )

    def _blueprints_under(self, need: Floats) -> list[Blueprint]:
        """Phases with one need share them, so that their tables are computed once."""
        if need.tobytes() not in self._blueprints:
            self._blueprints[need.tobytes()] = [
                learner.blueprint(self.space, need, self._words) for learner in self.learners
            ]
        return self._blueprints[need.tobytes()]

    def _edges(self, phases: dict[int, Phase]) -> Ints | None:
        name = self.settings.population.network
        if name in SHAPES:
            return None
        sizes = {group.size for phase in phases.values() for group in phase.groups}
        return network_edges(name, sizes, self._inputs)

    def _plugins(self) -> dict[type, str]:
        plugins: dict[type, str] = {
            each.learner: each.kind for each in self.learners if each.kind not in BUILT_IN
        }
        for role, name, _, _ in self.parts:
            if name not in role.built_in:
                plugins[find_part(role, name, self._inputs)] = name
        return plugins
