"""Finds keys that are set away from their defaults to no effect."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from huechain.experiments.config.components import NOT_A_KEY, defaults_of
from huechain.experiments.config.design import Point
from huechain.experiments.config.keys import Document, by_name, dotted, flatten, overlap
from huechain.experiments.config.population import KindChoice, speaks_as_written
from huechain.experiments.config.schema import built_in_defaults
from huechain.experiments.config.setup import Setup, changes_by_generation
from huechain.experiments.config.vary import drawn_key
from huechain.experiments.errors import InputError
from huechain.simulation.networks import shape_of
from huechain.simulation.settings import KEYS_OF_SPEECH, Communication, StartSettings

DEFAULTS = built_in_defaults()
_INHERITED = ("space", "learner", "transmission", "start")
_ALWAYS_GIVEN = ("population.groups.*.size", "population.kinds.*.share")
"""A table gives these as a matter of course, swept or not."""


class Usage:
    """Follows each key, wherever it was set, over all the runs."""

    def __init__(self, base: Document) -> None:
        self._base = flatten(base)
        self._used: set[str] = set()
        self._unused: dict[str, str] = {}

    def add(self, point: Point, setup: Setup) -> None:
        """Note which keys one set of settings uses."""
        idle, defaults = idle_keys(setup), _defaults(setup)

        def note(key: str, value: object, where: str, reason: str | None) -> None:
            if reason is None:
                self._used.add(key + where)
            elif key not in defaults or not any(value == each for each in defaults[key]):
                self._unused.setdefault(key + where, reason)

        varied = {
            " in [sweep]": point.swept,
            f" in the condition {point.condition!r}": point.changes,
        }
        replaced, drawn = [], setup.draw.values
        for where, values in varied.items():
            named = {by_name(key, setup.document): value for key, value in values.items()}
            for key, value in flatten(named).items():
                note(key, value, where, _reason(key, idle))
                replaced.append(key)
        for key, value in self._base.items():
            is_needed = any(fnmatchcase(key, pattern) for pattern in _ALWAYS_GIVEN)
            if key in drawn and not is_needed:
                note(key, value, "", "[vary] draws it for each run")
            elif {key, drawn_key(key)}.intersection(replaced) and not is_needed:
                is_an_end = drawn_key(key) and key in replaced
                what = f"its `{key.rpartition('.')[2]}`" if is_an_end else "it"
                note(key, value, "", f"the sweep or the conditions always replace {what}")
            else:
                note(key, value, "", _reason(key, idle))

    def unused(self) -> dict[str, str]:
        """The keys that were set, and that no run uses, each with the reason."""
        return {key: reason for key, reason in self._unused.items() if key not in self._used}

    def check(self) -> None:
        """Raise `InputError` for the first of them."""
        for key, reason in self.unused().items():
            raise refusal(key, reason)


def refusal(key: str, reason: str) -> InputError:
    """The error for a key that is set to no effect."""
    if drawn := drawn_key(key.partition(" in ")[0]):
        key = f"{drawn} in [vary]" + "".join(key.partition(" in ")[1:])
    if reason.startswith(NOT_A_KEY):
        return InputError(f"{key} {reason}")
    stop = "" if reason.endswith((".", "?")) else ". Remove it."
    return InputError(f"{key} is set, but nothing would use it: {reason}{stop}")


def _reason(key: str, idle: dict[str, str]) -> str | None:
    key = drawn_key(key) or key
    return next((reason for other, reason in idle.items() if overlap(key, other)), None)


def _defaults(setup: Setup) -> dict[str, list[object]]:
    """For each key, the values that mean the same as leaving it out."""
    defaults = DEFAULTS | setup.dependent_defaults
    for role, _, chosen, _ in setup.components:
        defaults |= dotted(defaults_of(type(chosen.settings)), f"{role.section}.")
    defaults |= dotted(setup.learners[0].defaults, "learner.")
    for group, choice in zip(setup.settings.population.groups, setup.learners, strict=False):
        own = {
            "learner": choice.defaults,
            "start": StartSettings().model_dump(),
            "size": DEFAULTS["population.size"],
            "contact": 0,
        }
        defaults |= dotted(own, f"population.groups.{group.name}.")
    same = {key: [value] for key, value in defaults.items()}
    same["communication.tolerance"].append(Communication().tolerance_on(setup.space))
    return same


def idle_keys(setup: Setup) -> dict[str, str]:
    """The keys that have no effect on one run, each with the reason."""
    first, *later = (_idle(setup, generation) for generation in setup.timeline)
    idle = {key: why for key, why in first.items() if all(key in then for then in later)}
    schedule = changes_by_generation(setup.settings.schedule)
    for (generation, changes), then in zip(schedule.items(), later, strict=True):
        for key in changes.keys() & then.keys():
            raise refusal(f"{key} in [[schedule]]", then[key])
        if generation > setup.settings.generations:
            idle["schedule"] = f"the run ends before generation {generation}"
    # Generation 0 hears nothing and plays no games.
    read_at_start = setup.world.phases[0].scheme.kind.reads_at_start
    for key in schedule.get(1, ()):
        if key.startswith(KEYS_OF_SPEECH) and key not in read_at_start:
            idle[key] = "the schedule replaces it from generation 1"
    return _idle_for_every_agent(setup, idle) | idle


def _idle(setup: Setup, generation: int) -> dict[str, str]:
    """Ask each section and each component what it leaves unused in one phase."""
    settings, phase = setup.timeline[generation], setup.world.phases[generation]
    idle = settings.space.unused()
    first, *others = (each.idle_in_space for each in setup.kinds)
    idle |= {key: why for key, why in first.items() if all(key in each for each in others)}
    for chosen in (phase.scheme, phase.production, phase.game):
        idle |= chosen.kind.unused(phase)
    idle |= shape_of(settings.population, settings.population.size).unused()
    for section in (settings.population, settings.transmission, settings.communication):
        idle |= section.unused()
    learning = [kind for group in phase.groups if not group.is_frozen for kind in group.kinds]
    if all(kind.takes_rewards for kind in learning if kind.share):
        idle.setdefault("communication.feedback", "the learner takes each game's reward itself")
    for each in setup.components:
        idle |= each.idle
    for measure in setup.measures.extra:
        idle = {key: why for key, why in idle.items() if key not in measure.reads}
    return idle


def _idle_for_every_agent(setup: Setup, idle: dict[str, str]) -> dict[str, str]:
    """A kind's keys override its group's, and those the population's. A key must reach somebody.

    `idle` has the keys that have no effect on anybody.
    """
    reasons: dict[str, list[str | None]] = defaultdict(list)
    for each in setup.kinds:
        if each.is_default and not each.own.share:
            continue
        own = dotted(each.learner.idle, "learner.") | dotted(each.group.start.unused(), "start.")
        own = idle | each.idle_in_space | own
        if each.group.frozen and speaks_as_written(each.group):
            own["learner"] = "a frozen group learns nothing"
        for prefix, noun, keys in _layers(setup, each):
            for key in keys:
                reasons[prefix + key].append(_reason(key, own))
            own |= dict.fromkeys(keys, f"every {noun} sets its own")
    return {key: str(whys[0]) for key, whys in reasons.items() if all(whys)}


def _layers(setup: Setup, kind: KindChoice) -> Iterator[tuple[str, str, list[str]]]:
    """Each table that gives a kind its keys, the strongest first: its prefix, noun and keys."""
    given = flatten(setup.document)
    for prefix, noun in (
        (f"population.kinds.{kind.own.name}.", "kind"),
        (f"population.groups.{kind.group.name}.", "group"),
        ("", ""),
    ):
        sections = tuple(f"{prefix}{section}." for section in _INHERITED)
        yield prefix, noun, [key.removeprefix(prefix) for key in given if key.startswith(sections)]
