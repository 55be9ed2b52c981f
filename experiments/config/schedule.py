"""`[[schedule]]`: settings that change partway through a run."""

from fnmatch import fnmatchcase

from huechain.experiments.config.keys import Document, dotted
from huechain.experiments.config.messages import TOP_LEVEL, suggestion
from huechain.experiments.config.rounding import as_meant
from huechain.experiments.errors import InputError, listing
from huechain.learners.component import keys_of
from huechain.simulation.settings import SECTIONS, GroupSettings

_CHANGEABLE = [
    f"{section}.{name}"
    for section, settings in (SECTIONS | {"population.groups.*": GroupSettings}).items()
    for name, key in keys_of(settings).items()
    if key.can_be_scheduled
]


def changes_by_generation(schedule: list[Document]) -> dict[int, Document]:
    """The keys that change at each generation, earliest first."""
    changes: dict[int, Document] = {}
    for entry in map(dotted, schedule):
        generation = entry.pop("generation", None)
        if isinstance(generation, float) and as_meant(generation).is_integer():
            generation = round(generation)
        if type(generation) is not int or generation < 1:
            raise InputError("each of [[schedule]] needs a `generation`, a whole number from 1.")
        earlier = changes.setdefault(generation, {})
        for key in entry:
            if key in earlier:
                raise InputError(f"[[schedule]] sets {key} twice at generation {generation}.")
            if not any(fnmatchcase(key, pattern) for pattern in _CHANGEABLE):
                moved = suggestion(f"schedule.{key}") if key in TOP_LEVEL else ""
                raise InputError(
                    f"[[schedule]] cannot change {key}, only "
                    f"{listing(_CHANGEABLE, most=20)}.{moved}"
                )
        earlier |= entry
    return dict(sorted(changes.items()))
