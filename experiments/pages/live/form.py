"""The form that holds the page's controls: which are in sight, and what a change of one does."""

from collections.abc import Iterable
from typing import Any

from huechain.experiments.config.keys import Document, shown
from huechain.experiments.config.population import introductions_of
from huechain.experiments.config.setup import changes_by_generation
from huechain.experiments.config.vary import read_vary
from huechain.experiments.errors import InputError, counted, listing
from huechain.experiments.pages.live.controls import Control, controls_of, label_of
from huechain.experiments.pages.live.settings import Choice, LiveConfig, Served, outside_group

_MAIN = (
    *("transmission.bottleneck", "population.size", "noise.colour", "transmission.invention"),
    *("learner.kind", "learner.reliability", "transmission.production", "start.system"),
    *("space.kind", "generations", "seed"),
)
"""The controls that come first."""


class Form:
    """The settings in one view: the experiment's menus, the main controls, and the rest."""

    def __init__(self, config: LiveConfig, served: Served, view: str, group: str) -> None:
        self.config, self.group = config, group
        self._presets = {preset.name: preset for preset in served.presets}
        self._is_lesson = view == "lesson"
        self._controls = controls_of(config)
        self._menus = self._menus_of(config.choice)

    def described(self) -> Document:
        """What the page needs to draw it."""
        config, remarks = self.config, _remarks(self.config)
        controls = [self._described(each, remarks.get(each.key, "")) for each in self._in_sight()]
        can_run = not self._is_lesson and not config.refusal
        return {
            "experiment": config.choice.preset.name,
            "menus": [self._described(menu) for menu in self._menus.values()],
            "notes": config.choice.notes() + _introductions(config) if can_run else [],
            "warnings": config.warnings,
            "controls": controls,
        }

    def choice_after(self, key: str, text: str) -> Choice:
        """The settings once a control holds some text, or `InputError`."""
        choice, control = self.config.choice, self._menus.get(key) or self._controls.get(key)
        if control is None:
            raise InputError(f"{key} is not a setting of this page.")
        value = control.parse(text, self.config.setup.space)
        if key not in self._menus:
            return choice.with_edits({key: value})
        if key == "experiment":
            return Choice.opening(self._presets[value])
        if key == "condition":
            return choice.with_condition(value)
        return choice if value is None else choice.with_swept(key.removeprefix("sweep."), value)

    def may_make_way(self, changed: str, keys: Iterable[str]) -> list[str]:
        """The keys whose values may not block a change.

        They are those that the user cannot see, and those that belong to a learner or a space
        which the change replaces.
        """
        if changed == "experiment":
            return []
        changed = changed.removeprefix("sweep.")
        of_the_old_kind = (changed.removesuffix("kind"),) if changed.endswith(".kind") else ()
        in_sight = {control.key for control in self._in_sight()}
        return [
            key
            for key in keys
            if key != changed
            and outside_group(key) != "name"
            and (
                key not in in_sight
                or key.startswith(of_the_old_kind)
                or (changed, outside_group(key)) == ("space.kind", "start.system")
            )
        ]

    def _in_sight(self) -> list[Control]:
        """In their order. A lesson has only the keys of its space and of its own learner."""
        controls = list(self._controls.values())
        if self._is_lesson:
            of_the_kind = (
                f"population.kinds.{self.group}.{each}." for each in ("space", "learner")
            )
            prefixes = ("space.", f"{self._taught}learner.", *of_the_kind, "seed")
            controls = [each for each in controls if each.key.startswith(prefixes)]
        places = {key: place for place, key in enumerate(_MAIN)}
        return sorted(controls, key=lambda each: places.get(self._short(each.key), len(places)))

    @property
    def _taught(self) -> str:
        """What begins the keys of the group whose learner is taught."""
        group = self.config.kind_in(self.group).group.name
        return f"population.groups.{group}." if self._is_lesson and group else ""

    def _short(self, key: str) -> str:
        return key.removeprefix(self._taught)

    def _described(self, control: Control, remark: str = "") -> Document:
        key = self._short(control.key)
        parts = key.split(".")
        section = parts[0] if outside_group(key) == key else f"{parts[1][:-1]} {parts[2]}"
        return {
            "key": control.key,
            "section": "" if key in _MAIN else section,
            "label": control.label,
            "slider": control.slider,
            "kind": control.kind,
            "text": control.text,
            "choices": list(control.choices.items()),
            "help": control.schema.get("description", ""),
            "remark": f"No effect: {control.idle}." if control.idle else remark,
            "idle": bool(control.idle),
        }

    def _menus_of(self, choice: Choice) -> dict[str, Control]:
        """One for the experiments, one for the conditions, and one for each swept key."""
        design, menus = choice.preset.design, {}

        def add(key: str, label: str, value: Any, options: dict[Any, str], about: str = "") -> None:
            schema, offered = {"description": about}, list(options.items())
            menus[key] = Control(key, label, value, schema, "a choice", offered=offered)

        names = {name: name for name in self._presets}
        add("experiment", "Experiment", choice.preset.name, names, choice.preset.about)
        if choice.condition:
            add("condition", "Condition", choice.condition, {n: n for n in design.conditions})
        for key, values in design.sweep.items():
            options: dict[int | None, str] = {n: label_of(v, {}) for n, v in enumerate(values)}
            place = None if choice.is_edited(key) else choice.swept[key]
            options.setdefault(place, "(set below)")
            label = self._controls[key].label if key in self._controls else key
            add(f"sweep.{key}", f"Swept: {label}", place, options)
        return menus


def _introductions(config: LiveConfig) -> list[str]:
    """A sentence on each word that the schedule introduces."""
    return [
        f"At the end of generation {generation}, {100 * word.speakers:g}% of the adults"
        f"{f' of {word.group}' if word.group else ''} hear “{word.term}” "
        f"{counted(word.examples, 'time')} each, for {listing(word.colours)}."
        for generation, words in introductions_of(config.setup.settings).items()
        for word in words
    ]


def _remarks(config: LiveConfig) -> dict[str, str]:
    """What there is to say of each key that the run drew, or that the schedule changes."""
    settings = config.setup.settings
    remarks = {
        one.key: f"Each run draws it, {one}. Another seed draws again, and a change here fixes it."
        for one in read_vary(settings.vary)
    }
    changes: dict[str, list[str]] = {}
    for generation, values in changes_by_generation(settings.schedule).items():
        for key, value in values.items():
            changes.setdefault(key, []).append(f"{shown(value)} from generation {generation}")
    for key, then in changes.items():
        remarks[key] = f"{remarks.get(key, '')} The schedule makes it {', '.join(then)}.".lstrip()
    return remarks
