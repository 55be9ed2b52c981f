"""From one set of settings to a model's `World`: the schedule, the defaults and the files."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from huechain.experiments.analysis.wording import round_for_display
from huechain.experiments.config.components import (
    GAME,
    PRODUCTION,
    ROLES,
    SPACE,
    Role,
    choose_component,
    described,
    description_of,
    find_component,
    plan_measures,
    stored_learner,
    values_of,
)
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import (
    Document,
    assigned,
    by_name,
    dotted,
    flatten,
    overlap,
    with_defaults,
)
from huechain.experiments.config.population import (
    build_introductions,
    check_population,
    choose_kind,
    groups_of,
    kinds_in,
)
from huechain.experiments.config.schema import (
    TOP_LEVEL,
    RunSettings,
    Timeline,
    built_in_defaults,
    suggestion,
    validated,
)
from huechain.experiments.config.spaces import build_need, load_space, require_survey_chips
from huechain.experiments.config.vary import Draw, Range, Values, as_typed, read_vary
from huechain.experiments.errors import InputError, errors_about, listing
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.systems import read_start
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Lexicon
from huechain.learners.component import keys_of
from huechain.learners.registry import BUILT_IN
from huechain.learners.spaces.space import Space
from huechain.simulation.networks import SHAPES, Shape
from huechain.simulation.settings import (
    NETWORKS,
    SECTIONS,
    GroupSettings,
    SpaceSettings,
    StartSettings,
)
from huechain.simulation.world import (
    AtRandom,
    Group,
    Kind,
    OneWordEach,
    Phase,
    Start,
    Untrained,
    World,
    Written,
    english,
)

if TYPE_CHECKING:
    from huechain.experiments.analysis.model import MeasuredModel


Describe = Callable[[Role, str], Document]
_JUST_ABOVE = 0.001
_CHANGEABLE = [
    f"{section}.{name}"
    for section, settings in (SECTIONS | {"population.groups.*": GroupSettings}).items()
    for name, key in keys_of(settings).items()
    if key.can_be_scheduled
]


class Setup:
    """The resolved settings of a run, and its world. The checks, runner and store all take this.

    Without a `draw` it stands for all the replicates, at the middle of each range of `[vary]`, and
    `for_run` gives one run's own. Raises `InputError` at the first key or file that is wrong in
    itself.
    """

    def __init__(self, document: Document, inputs: Inputs, draw: Draw | None = None) -> None:
        self.ranges = () if draw else _checked_ranges(document, inputs)
        """Those of `[vary]` that are still to be drawn from."""
        self.draw = draw or Draw({one.key: one.value_at(0.5) for one in self.ranges})
        if self.draw.values:
            document = assigned(document, self.draw.values)
        self.document, self._inputs = document, inputs
        self.timeline, self.dependent_defaults = resolve(document, self._describe)
        self.settings = settings = self.timeline[0]
        self.components = [choose_component(role, settings, inputs) for role in ROLES]
        self.chosen_space = self.components[ROLES.index(SPACE)].chosen
        self.space = space = load_space(settings.space.kind, self.chosen_space, inputs)
        check_population(self.timeline)
        self.groups = groups_of(settings, space.size)
        self.kinds = [
            choose_kind(group, kind, settings, space, inputs)
            for group in self.groups
            for kind in kinds_in(group, settings.population)
        ]
        """Every kind of agent in every group, in the order of `Phase.kinds`."""
        self.learners = [each.learner for each in self.kinds if each.is_default]
        """That of each group's default kind."""
        self.measures = plan_measures(self.timeline, space, inputs)
        words: dict[str, int] = {}
        self._starts = [
            _build_start(group.start, settings.space, space, inputs, words) for group in self.groups
        ]
        self._introductions = build_introductions(self.timeline, space, words)
        self._words = tuple(words)
        self._blueprints: dict[bytes, list[Blueprint]] = {}
        phases = {first: self._phase(first, then) for first, then in self.timeline.items()}
        self.world = World(phases, self._edges(phases), settings.generations, self._plugins())

    def model(self, seed: int) -> "MeasuredModel":
        """A model at generation 0."""
        from huechain.experiments.analysis.model import MeasuredModel

        return MeasuredModel(self.for_run(seed).world, seed, self.measures)

    def for_run(self, seed: int) -> "Setup":
        """The setup of the run with this seed. If runs draw nothing, they all share this one."""
        need_varies = any(then.space.need_variation for then in self.timeline.values())
        if self.draw.seed is not None or not (self.ranges or need_varies):
            return self
        return Setup(self.document, self._inputs, Draw.of(self.ranges, seed))

    def extremes(self) -> Iterator["Setup"]:
        """Draws that put each two keys of `[vary]` at each pair of their ends."""
        lows, highs = ({one.key: one.value_at(end) for one in self.ranges} for end in (0, 1))
        corners = [lows, highs]
        for one in self.ranges:
            # Some keys take 0, which turns them off, but nothing just above it.
            above = one.value_at(0) + one.unit if one.unit else one.value_at(_JUST_ABOVE)
            corners += [lows | {one.key: min(above, highs[one.key])}]
            corners += [lows | {one.key: highs[one.key]}, highs | {one.key: lows[one.key]}]
        for values in {str(corner): corner for corner in corners if corner}.values():
            with errors_about(str(draw := Draw(values))):
                setup = Setup(self.document, self._inputs, draw)
            yield setup

    def resolved(self) -> Document:
        """Every setting by its dotted key, defaults included. One yet to be drawn has its range."""
        document = self.settings.model_dump(mode="json", exclude={"vary"})
        for role, _, chosen, _ in self.components:
            for key in role.own_keys_in(self.settings):
                del document[role.section][key]
            document[role.section] |= values_of(chosen.settings)
        population, given = document["population"], self.document.get("population", {})
        for table, group, learner in zip(
            population["groups"], self.groups, self.learners, strict=False
        ):
            table |= _inherited(group, learner.resolved())
        as_given = [*given.get("groups", ()), *given.get("kinds", ())]
        for section, every in (
            ("learner", [each.learner.resolved() for each in self.kinds]),
            ("start", [group.start.model_dump() for group in self.groups]),
        ):
            # Above the groups and kinds stands only what all of them inherit alike.
            document[section] = {
                key: value
                for key, value in every[0].items()
                if all(key in values and values[key] == value for values in every)
                and not any(key in table.get(section, ()) for table in as_given)
            }
        values = flatten(document)
        for one in self.ranges:
            values.pop(one.key, None)
            bounds = {"low": as_typed(one.low), "high": as_typed(one.high), "log": one.log}
            values |= dotted(bounds, f"vary.{one.key}.")
        return values

    def _describe(self, role: Role, name: str) -> Document:
        return description_of(find_component(role, name, self._inputs))

    def _phase(self, generation: int, settings: RunSettings) -> Phase:
        need = build_need(settings.space, self.space, self._inputs, self.draw.seed)
        kinds: dict[str, list[Kind]] = defaultdict(list)
        for each, blueprint in zip(self.kinds, self._blueprints_under(need), strict=True):
            transmission = each.transmission(settings.transmission)
            kinds[each.group.name].append(
                Kind(blueprint, transmission, each.own.name, each.own.share)
            )
        groups = [
            Group(each.name, each.size, tuple(kinds[each.name]), start, each.contact, each.frozen)
            for each, start in zip(groups_of(settings, self.space.size), self._starts, strict=True)
        ]
        components = self.components
        if settings is not self.settings:
            # A schedule can set `examples_per_term`, which replaces the production rule.
            components = [choose_component(role, settings, self._inputs) for role in ROLES]
        return Phase(
            tuple(groups),
            settings.population,
            settings.transmission,
            settings.noise,
            settings.communication,
            **{each.role.key: each.chosen for each in components if each.role is not SPACE},
            introductions=self._introductions.get(generation, ()),
        )

    def _blueprints_under(self, need: Floats) -> list[Blueprint]:
        """One for each kind. Phases with one need share them, so their tables are computed once."""
        if need.tobytes() not in self._blueprints:
            blueprints = []
            for each in self.kinds:
                with errors_about(each.title):
                    blueprints.append(each.learner.blueprint(each.space, need, self._words))
            self._blueprints[need.tobytes()] = blueprints
        return self._blueprints[need.tobytes()]

    def _edges(self, phases: dict[int, Phase]) -> Ints | None:
        name = self.settings.population.network
        if name in SHAPES:
            return None
        sizes = {
            group.size for phase in phases.values() for group in phase.groups if not group.is_frozen
        }
        return network_edges(name, sizes, self._inputs)

    def _plugins(self) -> dict[type, str]:
        plugins: dict[type, str] = {
            each.learner.learner: each.learner.kind
            for each in self.kinds
            if each.learner.kind not in BUILT_IN
        }
        for role, name, _, _ in self.components:
            if name not in role.built_in:
                plugins[find_component(role, name, self._inputs)] = name
        return plugins


def _checked_ranges(document: Document, inputs: Inputs) -> tuple[Range, ...]:
    """The ranges of `[vary]`, if the keys take their ends. Each has its key's unit."""
    if not (ranges := read_vary(document.get("vary", {}))):
        return ()
    lows = {one.key: as_typed(one.low) for one in ranges}
    for key in lows:
        # Under two spellings, a key could be both drawn and swept with nobody the wiser.
        if by_name(key, document) != key:
            raise InputError(f"in [vary], write {key} with the name: {by_name(key, document)}.")

    def setup_at(values: Values) -> Setup:
        return Setup(document, inputs, Draw(lows | values))

    try:
        lowest = setup_at({})
    except InputError as error:
        # This is the first time that the config is resolved, so the fault may lie anywhere in it.
        is_ours = any(key.rpartition(".")[2] in str(error) for key in lows)
        with errors_about("at the low ends of [vary]" if is_ours else ""):
            raise
    with errors_about("at the high ends of [vary]"):
        highest = setup_at({one.key: as_typed(one.high) for one in ranges})
    if not (
        lowest.space.labels == highest.space.labels
        and np.array_equal(lowest.space.distances, highest.space.distances)
    ):
        keys = [key for key in lows if key.removeprefix("space.") not in keys_of(SpaceSettings)]
        raise InputError(
            f"in [vary], {listing(key for key in keys if overlap(key, 'space'))} would change the "
            "colours or their distances, so the runs' tables could not be pooled. Use [sweep]."
        )

    def unit_of(one: Range) -> int:
        return one.find_unit(lambda value: setup_at({one.key: as_typed(value)}))

    return tuple(replace(one, unit=unit_of(one)) for one in ranges)


def changes_by_generation(schedule: list[Document]) -> dict[int, Document]:
    """The keys that change at each generation, earliest first. `introduce` is no such key."""
    changes: dict[int, Document] = {}
    for entry in map(dotted, schedule):
        generation = entry.pop("generation", None)
        if isinstance(generation, float) and round_for_display(generation).is_integer():
            generation = round(generation)
        changed = {key: value for key, value in entry.items() if not overlap(key, "introduce")}
        if entry and not changed and type(generation) is int and generation == 0:
            continue  # Founders who are learners can take a word.
        if type(generation) is not int or generation < 1:
            raise InputError("each of [[schedule]] needs a `generation`, a whole number from 1.")
        earlier = changes.setdefault(generation, {})
        for key in changed:
            if key in earlier:
                raise InputError(f"[[schedule]] sets {key} twice at generation {generation}.")
        earlier |= changed
    return dict(sorted(changes.items()))


def resolve(document: Document, describe: Describe) -> tuple[Timeline, Document]:
    """The timeline, and the defaults that depend on other keys, whether or not they were set."""
    first = validated(RunSettings, document)
    if defaults := _dependent_defaults(first, flatten(document), describe):
        document = with_defaults(document, defaults)
        first = validated(RunSettings, document)
    timeline = {0: first}
    for generation, changes in changes_by_generation(first.schedule).items():
        _check_changes(changes, first, describe)
        with errors_about(f"[[schedule]] at generation {generation}"):
            document = assigned(document, changes)
            timeline[generation] = validated(RunSettings, document)
    return timeline, defaults


def _check_changes(changes: Document, first: RunSettings, describe: Describe) -> None:
    """A rule and a game are built anew when settings change, so their own keys can change too."""
    changeable = _CHANGEABLE + [
        f"{role.section}.{name}"
        for role in (PRODUCTION, GAME)
        for name, key in describe(role, role.name_in(first)).get("keys", {}).items()
        if key["can_be_scheduled"]
    ]
    for key in changes:
        if not any(fnmatchcase(key, pattern) for pattern in changeable):
            moved = suggestion(f"schedule.{key}") if key in TOP_LEVEL else ""
            moved = moved or " It can also `introduce` a word."
            allowed = listing(changeable, most=len(changeable))
            raise InputError(f"[[schedule]] cannot change {key}, only {allowed}.{moved}")


def stored_timeline(document: Document, plugins: Mapping[str, Document]) -> Timeline:
    """The timeline of a stored run, from what its plug-ins said. It runs none of their code."""
    describe = partial(described, plugins=plugins)
    kind = SPACE.name_in(validated(RunSettings, document))
    defaults = dotted(describe(SPACE, kind)["settings"], "space.")
    return resolve(with_defaults(document, defaults), describe)[0]


def stored_values(
    settings: RunSettings, space: Space, plugins: Mapping[str, Document]
) -> tuple[Document, Document]:
    """Every setting of a stored run by its dotted key, and what each would be if left out.

    A key that none of the run's components has is in neither. This runs no plug-in's code.
    """
    values, defaults = flatten(settings.model_dump(mode="json")), dict(built_in_defaults())
    defaults |= _dependent_defaults(settings, values, partial(described, plugins=plugins))
    for role in ROLES:
        own = described(role, role.name_in(settings), plugins)["settings"]
        for key in role.own_keys_in(settings).keys() - own.keys():
            values.pop(f"{role.section}.{key}", None)
        defaults |= dotted(own, f"{role.section}.")
        values = dotted(own, f"{role.section}.") | values
    for group in groups_of(settings, space.size):
        learner, own = stored_learner(group.learner, space, plugins)
        defaults |= dotted(own, "learner.")
        if group.name:
            values |= dotted(_inherited(group, learner), f"population.groups.{group.name}.")
        values = dotted(own, "learner.") | values
    inherited = [key for key in values if key.startswith(("space.", "learner.", "transmission."))]
    for kind in settings.population.kinds:
        values = {f"population.kinds.{kind.name}.{key}": values[key] for key in inherited} | values
    return values, defaults


def _inherited(group: GroupSettings, learner: Document) -> Document:
    """The keys that a group can leave to the population, as it has them."""
    return {"learner": learner, "start": group.start.model_dump(), "contact": group.contact}


def _dependent_defaults(settings: RunSettings, given: Document, describe: Describe) -> Document:
    defaults: Document = {}
    for role in ROLES:
        defaults |= describe(role, role.name_in(settings))["defaults"]
    network = (defaults | given).get("population.network", settings.population.network)
    return SHAPES.get(network, Shape).defaults | defaults


def _build_start(
    start: StartSettings,
    space_settings: SpaceSettings,
    space: Space,
    inputs: Inputs,
    words: dict[str, int],
) -> Start:
    """`words` numbers the spellings, and any that is new joins it."""
    if start.system == "none":
        return OneWordEach()
    if start.system == "untrained":
        spellings = [f"w{number}" for number in range(1, start.n_terms + 1)]
        return Untrained(tuple(sorted(words.setdefault(word, len(words)) for word in spellings)))
    if start.system == "random":
        if start.n_terms > space.size:
            raise InputError(f"start.n_terms must be at most the {space.size} colours.")
        return AtRandom(start.n_terms)
    with errors_about("start.system"):
        system = _written_system(start.system, space_settings, space, inputs)
    terms = np.array([words.setdefault(term, len(words)) for term in system])
    order = terms.argsort()
    return Written(Lexicon(terms[order], np.array(list(system.values()))[order]))


def _written_system(
    name: str, settings: SpaceSettings, space: Space, inputs: Inputs
) -> dict[str, Floats]:
    """Each term's share of every colour, oldest term first."""
    if name == "english":
        if name not in space.starts:
            raise InputError('"english" is on the hue circle only. Use "random" or a file.')
        return english(space.size)
    require_survey_chips(name, settings, space)
    file = inputs.file(name, '"english", "none", "random", "untrained", "wcs:NUMBER" or a file')
    return inputs.parsed_on(read_start, file, space)


def network_edges(name: str, sizes: Collection[int], inputs: Inputs) -> Ints:
    """The pairs of places that a file links, for groups of each of `sizes`."""
    with errors_about("population.network"):
        file = inputs.file(name, f"{', '.join(NETWORKS)} or a file of edges")
        # A file fits one size only, so this refuses groups and schedules with any other.
        edges = [inputs.parsed(read_edges, file, size) for size in sorted(sizes)]
    return edges[0]
