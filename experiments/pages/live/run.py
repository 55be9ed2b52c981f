"""A tab's model and the one learner that the user teaches, as data for the page to draw."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from huechain.experiments.analysis import catalogue
from huechain.experiments.analysis.measures import Measured
from huechain.experiments.analysis.model import PartMeasurer
from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.config.keys import Document
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputError
from huechain.experiments.pages.live.settings import LiveConfig
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.interviews import (
    SURVEY_SPEAKERS,
    adults_of,
    interview_adults,
    interview_shares,
)
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.plots.modal_maps import central
from huechain.experiments.readers.wcs import Survey
from huechain.learners.arrays import TIE
from huechain.learners.base import Examples, Learner

EVERYONE = ""
"""Stands for the whole population, where a group is asked for."""
Example = tuple[str, NonNegativeInt]
"""A word, and a colour's place in the space."""

_MOST_CURVES = 24
_NOT_IN_THE_CATALOGUE = {
    "system_type": catalogue.About(
        "Type of system", definition="Which of the unique hues or foci share a word."
    ),
    "n_agents": catalogue.About("Adults", definition="The agents who are measured."),
}


class LiveRun:
    """Replicate 0 of a config. `history` has a row a generation, for everyone and by group."""

    def __init__(self, config: LiveConfig) -> None:
        self.config = config
        self.model = config.setup.model(config.run_seed)
        self.history: dict[str, list[Document]] = {name: [] for name in (EVERYONE, *config.groups)}
        self._first_words = set(self.model.snapshot_of(self.model.places).terms.tolist())
        self._measured: dict[str, Measured] = {}
        self._apart = PartMeasurer(self.model)
        self._measurer: SystemMeasurer | None = None
        self._observe()

    def step(self) -> None:
        self.model.step()
        self._observe()

    def present(self, group: str, agent: int) -> Document:
        """What the page shows of this generation alone. `agent` counts the group's from 0."""
        measured, model = self._measured[group], self.model
        # A kind may have no living agent, and anyone is then shown.
        living = [
            each for each in model.places if group and group in (each.group, each.kind)
        ] or model.places
        place = min(agent, len(living) - 1)
        columns = self.history[group][-1]["measures"]
        return {
            "measures": [_about_measure(column, self.config.setup) for column in columns],
            "shares": measured.share.max(axis=0, initial=0).tolist(),
            "n_words": len(measured.terms),
            "nearest": None if model.world.space.palette is None else self._nearest_language(group),
            "agent": {
                "place": place,
                "of": len(living),
                "group": living[place].group,
                "kind": living[place].kind,
                "is_founder": living[place].is_founder,
                "is_adult": living[place] in model.grown(),
                **_shown_learner(living[place].learner, model.world.spell),
            },
        }

    def _observe(self) -> None:
        """Take the rows of the tables `generations` and `groups`."""
        model = self.model
        rows = {EVERYONE: model.measures()}
        self._apart.measure()
        for name, own in self._apart.latest.items():
            rows[name] = {key: getattr(own, key) for key in (*catalogue.ALWAYS, "n_agents")}
            rows[name]["agreement_between"] = self._apart.agreement_between(name)
        self._measured = {EVERYONE: model.measured(), **self._apart.latest}
        for name, measured in self._measured.items():
            self.history[name].append(self._system(measured) | {"measures": _in_json(rows[name])})

    def _system(self, measured: Measured) -> Document:
        """The terms that are the commonest for any colour, and which of them each colour has."""
        rows = np.flatnonzero(measured.modal)
        terms = [
            {
                "term": self.model.world.spell(term),
                "number": term,
                "peak": int(measured.prototype[row]),
                "usage": float(measured.usage[row]),
                "is_new": term not in self._first_words,
            }
            for row, term in zip(rows, measured.terms[rows].tolist(), strict=True)
        ]
        modal = np.searchsorted(measured.terms[rows], measured.modal_map)
        return {"terms": terms, "modal": modal.tolist()}

    def _nearest_language(self, group: str) -> Document:
        """Its name, gNID and map, or else what is `lacking`.

        The adults are interviewed as `huechain compare` would have them if the run ended here.
        """
        try:
            survey = self.config.survey()
        except InputError as error:
            return {"lacking": str(error)}
        model, seed = self.model, self.config.run_seed
        if group in model.phase.frozen:
            own, noise = self._measured[group], model.phase.noise.word
            spellings = list(map(model.world.spell, own.terms.tolist()))
            shares = NamingSystem(np.arange(model.world.space.size), own.share.T, spellings)
            system = interview_shares(
                shares,
                seed,
                SURVEY_SPEAKERS,
                generation=model.generation,
                group=group,
                word_noise=noise,
            )
        else:
            adults = adults_of(model, seed)
            system = interview_adults(
                adults, seed, model.generation, SURVEY_SPEAKERS, group or None
            )
        if not system.terms:
            return {"lacking": "No adult has a word yet."}
        if self._measurer is None:
            languages = {number: each.to_numpy() for number, each in survey.languages.items()}
            self._measurer = SystemMeasurer(survey.palette, survey.need, languages)
        found = self._measurer.nearest(system.shares)
        if found["nearest_language"] is None:
            return {"lacking": "This system shares nothing with any language, so none is nearest."}
        number = int(found["nearest_language"])
        name = survey.names.get(number, f"Language {number}")
        return {"number": number, "name": name, "gnid": found["gnid"]} | _map_of(survey, number)


def taught(config: LiveConfig, group: str, examples: Sequence[Example]) -> Document:
    """What a learner of a group or kind makes of some examples, as `huechain learn` would say."""
    setup, kind = config.setup, config.kind_in(group)
    choice = kind.learner
    words = tuple(dict.fromkeys(word for word, _ in examples))
    if not examples:
        return {"kind": choice.kind, "curves": [], "n_examples": 0}
    if len(words) > _MOST_CURVES:
        raise InputError(
            f"the page teaches at most {_MOST_CURVES} words. `huechain learn` takes more."
        )
    if max(colour for _, colour in examples) >= setup.space.size:
        raise InputError("an example is of a colour that this space lacks.")
    blueprint = choice.blueprint(kind.space, setup.world.phases[0].need, words)
    learner = choice.learner(blueprint, config.document["seed"])
    terms = np.array([words.index(word) for word, _ in examples])
    learner.learn(Examples(terms, np.array([colour for _, colour in examples])))
    membership = learner.lexicon().membership
    if not ((membership >= 0) & (membership <= 1)).all():
        raise choice.refusal(ValueError("a membership is not a number from 0 to 1"))
    return {"kind": choice.kind} | _shown_learner(learner, words.__getitem__)


def _shown_learner(learner: Learner, spell: Callable[[int], str]) -> Document:
    """Its curves and examples. Of very many terms, it has those that were heard most."""
    terms, membership = learner.lexicon()
    examples = learner.examples
    times_heard = np.bincount(np.searchsorted(terms, examples.term), minlength=len(terms))
    curves = []
    for row in np.sort(np.argsort(-times_heard, kind="stable")[:_MOST_CURVES]):
        own = examples.colour[examples.term == terms[row]]
        colours, counts = np.unique(own, return_counts=True)
        curves.append(
            {
                "term": spell(int(terms[row])),
                "number": int(terms[row]),
                "peak": central(learner.space, membership[row] >= membership[row].max() * TIE),
                "membership": membership[row].tolist(),
                "examples": list(zip(colours.tolist(), counts.tolist(), strict=True)),
            }
        )
    return {"curves": curves, "n_terms": len(terms), "n_examples": len(examples.term)}


def _map_of(survey: Survey, number: int) -> Document:
    """A language's modal map. A term is painted as the most central chip that it names."""
    language = survey.languages[number]
    columns, modal = np.unique(modal_map(language.to_numpy()), return_inverse=True)
    terms = [
        {"term": str(term), "peak": central(survey.palette, modal == place)}
        for place, term in enumerate(language.columns[columns])
    ]
    return {"terms": terms, "modal": modal.tolist()}


def _in_json(row: Mapping[str, Any]) -> Document:
    """JSON has no NaN or infinity, so a measure that is undefined becomes None."""
    return {
        column: None if isinstance(value, float) and not math.isfinite(value) else value
        for column, value in row.items()
        if column != "generation"
    }


def _about_measure(column: str, setup: Setup) -> Document:
    """A column's label and definition, and whether it is a count or a share."""
    about = _NOT_IN_THE_CATALOGUE.get(column, catalogue.about(column))
    own = [each.definition for each in setup.measures.extra if each.column == column]
    return {
        "column": column,
        "label": about.label or column,
        "definition": own[0] if own else about.definition,
        "is_count": column in ("n_terms", "n_basic", "n_agents"),
        "is_share": about.limits == catalogue.SHARE,
    }
