"""A run's settings with every default filled in: the one place where defaults are derived."""

from collections.abc import Callable, Mapping

from huechain.experiments.config.keys import Document, assigned, flatten
from huechain.experiments.config.messages import validated
from huechain.experiments.config.parts import ROLES, Role, described
from huechain.experiments.config.schedule import changes_by_generation
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.errors import InputError, errors_about
from huechain.simulation.graphs import SHAPES, Shape
from huechain.simulation.settings import GroupSettings

Timeline = dict[int, RunSettings]
"""The settings in force from each generation at which they change, from 0."""
Describe = Callable[[Role, str], Document]


def resolve(document: Document, describe: Describe) -> tuple[Timeline, Document]:
    """The timeline, and the defaults that depend on other keys, whether or not they were set."""
    first, given = validated(RunSettings, document), flatten(document)
    defaults = _dependent_defaults(first, given, describe)
    if unset := {key: value for key, value in defaults.items() if key not in given}:
        document = assigned(document, unset)
        first = validated(RunSettings, document)
    timeline = {0: first}
    for generation, changes in changes_by_generation(first.schedule).items():
        with errors_about(f"[[schedule]] at generation {generation}"):
            document = assigned(document, changes)
            timeline[generation] = validated(RunSettings, document)
    return timeline, defaults


def stored_timeline(document: Document, plugins: Mapping[str, Document]) -> Timeline:
    """The timeline of a stored run, from what its plug-ins said. It runs none of their code."""
    return resolve(document, lambda role, name: described(role, name, plugins))[0]


def groups_of(settings: RunSettings, colours: int) -> list[GroupSettings]:
    """Each group with all that it inherits. A population with no groups is one with no name."""
    groups = settings.population.groups
    if len({group.name for group in groups}) < len(groups):
        raise InputError("each of [[population.groups]] needs a `name` of its own.")
    whole = []
    for group in groups or [GroupSettings.model_construct(name="", size=settings.population.size)]:
        start = settings.start.model_copy(update=group.start.model_dump(exclude_unset=True))
        if start.system == "random" and "n_terms" not in start.model_fields_set:
            start = start.model_copy(update={"n_terms": min(start.n_terms, colours)})
        inherited = {"learner": settings.learner | group.learner, "start": start}
        whole.append(group.model_copy(update=inherited))
    return whole


def _dependent_defaults(settings: RunSettings, given: Document, describe: Describe) -> Document:
    defaults: Document = {}
    for role in ROLES:
        defaults |= describe(role, role.name_in(settings))["defaults"]
    network = (defaults | given).get("population.network", settings.population.network)
    return SHAPES.get(network, Shape).defaults | defaults
