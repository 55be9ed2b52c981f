"""Answers the page's requests, in a tab's own process, which may be killed at any time."""

import time
from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic import BaseModel, NonNegativeInt

from huechain.experiments.config.keys import Document
from huechain.experiments.errors import InputError, listing
from huechain.experiments.pages.live.form import Form
from huechain.experiments.pages.live.run import EVERYONE, Example, LiveRun, taught
from huechain.experiments.pages.live.settings import DEFAULTS, Choice, LiveConfig, Served
from huechain.experiments.pages.picture import shown_space
from huechain.learners.component import plugin_of

_SECONDS_BETWEEN_PICTURES = 0.3


class Request(BaseModel):
    """All that the page wants to see, and perhaps one setting to change first."""

    view: Literal["population", "lesson"] = "population"
    goal: NonNegativeInt = 0
    """The generation to reach. A slow run gets there over several replies."""
    group: str = EVERYONE
    agent: NonNegativeInt = 0
    examples: list[Example] = []
    key: str | None = None
    value: str = ""
    """The text that the control of `key` holds."""


class Screen(NamedTuple):
    """What the page was last sent. Runs repeat exactly, so this brings a tab's model back."""

    choice: Choice
    view: str = ""
    group: str = EVERYONE
    generation: int = 0


class Answerer:
    """Holds the config and the run of the last answer, and builds them again if it lacks them."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._config: LiveConfig | None = None
        self._run: LiveRun | None = None

    def answer(self, served: Served, screen: Screen, request: str) -> tuple[Screen, Document]:
        """The next screen, and the reply to some JSON. A `problem` leaves the screen as it is."""
        try:
            return self._answer(served, screen, Request.model_validate_json(request))
        except Exception as error:
            return screen, {"problem": explained(error)}

    def _answer(self, served: Served, before: Screen, request: Request) -> tuple[Screen, Document]:
        held = config = self._config = self._config or LiveConfig(before.choice, served.wcs)
        reply: Document = {}
        if request.key is not None:
            form = Form(held, served, before.view, before.group)
            config, reply["notice"] = _changed(form, request, served)
        group = _group_of(config, request)
        screen = Screen(config.choice, request.view, group, before.generation * (config is held))
        is_new = config is not held or (screen.view, group) != (before.view, before.group)
        if is_new:
            reply["settings"] = _description(Form(config, served, screen.view, group))
        if screen.view == "lesson":
            # Examples name colours by their places, which mean nothing in another space.
            examples = request.examples if config.has_colours_of(held) else []
            reply["lesson"] = _lesson(config, group, examples)
        elif config.refusal:
            reply["refusal"] = config.refusal
        else:
            earlier = self._run
            run = self._run_towards(request.goal, config, screen.generation)
            first = 0 if is_new or run is not earlier else before.generation + 1
            reply["history"] = {"first": first, "rows": run.history[group][first:]}
            reply["present"] = run.present(group, request.agent)
            screen, self._run = screen._replace(generation=run.model.generation), run
        self._config = config
        reply["has_new_colours"] = not config.has_colours_of(held)
        return screen, reply

    def _run_towards(self, goal: int, config: LiveConfig, on_screen: int) -> LiveRun:
        """Step until the goal, or until it is time to show how far the run has come."""
        run, goal = self._run, min(goal, config.setup.settings.generations)
        if run is None or run.config is not config or run.model.generation > goal:
            run = LiveRun(config)
        else:
            # A step that raises leaves the model unfit to go on.
            self._run = None
        deadline = time.monotonic() + _SECONDS_BETWEEN_PICTURES
        while run.model.generation < goal:
            run.step()
            # A run that is only being brought back must not be seen to start again.
            if run.model.generation >= on_screen and time.monotonic() > deadline:
                break
        return run


def _changed(form: Form, request: Request, served: Served) -> tuple[LiveConfig, str]:
    """The config after a change, and a sentence on any earlier values that had to make way."""
    assert request.key is not None
    choice = form.choice_after(request.key, request.value)
    # Teaching needs no population, and settings that cannot run one may take steps to mend.
    must_run = request.view == "population" and not form.config.refusal

    def config_without(keys: list[str]) -> LiveConfig:
        config = LiveConfig(choice.with_edits(dict.fromkeys(keys)), served.wcs)
        if must_run and config.refusal:
            raise InputError(config.refusal)
        return config

    try:
        return config_without([]), ""
    except InputError as refusal:
        values = choice.values()
        left_out = form.may_make_way(request.key, values)
        try:
            config = config_without(left_out)
        except InputError:
            raise refusal from None
    for key in tuple(left_out):
        with suppress(InputError):
            others = [other for other in left_out if other != key]
            config, left_out = config_without(others), others
    dropped = listing(f"{key} = {values[key]}" for key in left_out)
    return config, f"This change took out {dropped}, which cannot go with it."


def _group_of(config: LiveConfig, request: Request) -> str:
    """One learner is taught, so a lesson is always of one group, if there are any."""
    if request.group in config.groups:
        return request.group
    return config.groups[0] if config.groups and request.view == "lesson" else EVERYONE


def _description(form: Form) -> Document:
    """What stays the same from one generation to the next."""
    config = form.config
    population = config.setup.settings.population
    return {
        "form": form.described(),
        "space": shown_space(config.kind_in(form.group).space),
        "generations": config.setup.settings.generations,
        "headline": config.setup.settings.record.measures,
        "groups": config.groups,
        "kinds": list(population.shares),
        "group_label": " or ".join(population.columns).capitalize(),
        "frozen": [group.name for group in population.groups if group.frozen],
        "group": form.group,
        "toml": config.toml(),
    }


def _lesson(config: LiveConfig, group: str, examples: list[Example]) -> Document:
    """Examples that this learner cannot take are no reason to refuse its settings."""
    try:
        return taught(config, group, examples)
    except Exception as error:
        return {"curves": [], "problem": explained(error)}


def explained(error: Exception) -> str:
    """An error as a sentence for the page."""
    if isinstance(error, InputError):
        return str(error)
    where = f" in the plug-in {plugin_of(error)}" if plugin_of(error) else ""
    return f"the model failed{where}: {type(error).__name__}: {error}"


_OF_THIS_PROCESS = Answerer()


def answer(served: Served, screen: Screen, request: str) -> tuple[Screen, Document]:
    """What the server calls in a tab's process."""
    return _OF_THIS_PROCESS.answer(served, screen, request)


def forget() -> None:
    """Make this process ready for another tab."""
    _OF_THIS_PROCESS.forget()


def warm_up() -> None:
    """Load the compiled code now, so that the user's first step need not wait for it."""
    run = LiveRun(LiveConfig(Choice.opening(DEFAULTS), wcs=None))
    run.step()
    run.step()
