"""What the ODD description says of one set of settings, beyond the methods paragraph's clauses.

Components word themselves, in their `details`. What is said here is true of the engine. Where it
may not be true of a plug-in, a gap for the author takes its place.
"""

import re
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from huechain.experiments.config.components import (
    DEFAULT_KIND,
    GAME,
    PRODUCTION,
    SCHEME,
    SPACE,
    Role,
    choose_learner,
    description_of,
    learner_traits,
    stored_learner,
)
from huechain.experiments.config.keys import Document
from huechain.experiments.config.population import kinds_in, speaks_as_written
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.setup import changes_by_generation
from huechain.experiments.errors import listing
from huechain.experiments.pages.clauses import (
    NOTHING,
    Clause,
    RunWording,
    StageWording,
    Value,
    after,
    apart,
    clause,
    in_full,
)
from huechain.learners.base import LearnerSettings
from huechain.learners.component import keys_of
from huechain.learners.registry import BUILT_IN
from huechain.learners.spaces.cielab import ENGLISH_STARTS
from huechain.simulation.networks import shape_of
from huechain.simulation.production import EachWord
from huechain.simulation.settings import GroupSettings

_AS_WRITTEN = "the founders spoke as given, whatever the rule for speaking, and learned nothing"

Texts = dict[str, Any]
"""By topic, a template or a clause. Anything false stands for a topic that does not apply."""


class OddWording(RunWording):
    """The clauses for one run, with the topics that ODD adds."""

    def _stage(self, settings: RunSettings) -> StageWording:
        return _OddStage(settings, self._first, self._space, self._plugins)


class _OddStage(StageWording):
    """A topic of speech is named as the keys of speech are, so that generation 0 is left out."""

    def on_every_kind(self) -> dict[str, Clause]:
        said = super().on_every_kind()
        self._in_use = {
            topic for topic, own in said.items() if own.parts and not own.goes_without_saying
        }
        texts = self._processes() | self._concepts() | self._chance() | self._submodels()
        if not self._settings.generations:
            texts = {topic: topic.startswith("chance.") and text for topic, text in texts.items()}
        texts |= self._at_the_start()
        return said | {
            topic: text if isinstance(text, Clause) else self.fill(text) if text else NOTHING
            for topic, text in texts.items()
        }

    def _at_the_start(self) -> Texts:
        settings, population = self._settings, self._settings.population
        own = {
            "its place": True,
            "its group": population.groups,
            "its kind": population.kinds,
            "its teachers": population.teachers != "all",
            "the examples that it remembered": True,
        }
        state = ", ".join(part for part, has_it in own.items() if has_it)
        as_written = {
            group.name: clause(_AS_WRITTEN) if speaks_as_written(group) else NOTHING
            for group in self._groups
        }
        every = settings.record.every
        kept: list[object] = ["every generation"]
        if every > 1:
            kept = ["the last generation, and each whose number was a multiple of ", every]
        return {
            "state": f"an agent's state was {state}, and whatever else sections 3 and 7 say that "
            "it kept",
            "example": "an example was a word paired with a colour, and a word was only a label, "
            "with no form",
            "membership": "for each word that it knew, an agent gave each colour a membership "
            "from 0 to 1",
            "unit": "distances between colours were in {unit}",
            "start.details": apart("group", {g.name: self._start_details(g) for g in self._groups}),
            "start.as_written": apart("group", as_written),
            "network.details": self._network_shape("details"),
            "schedule.keys": self._schedule(),
            "observation": clause("we kept the measures of ", *kept),
            "collectives": "the groups of section 2 were imposed, and had no state or "
            "behaviour beyond those of their agents"
            if population.groups
            else "there were no collectives",
        }

    def _start_details(self, group: GroupSettings) -> Clause:
        starts = listing((f"{at} for {term}" for term, at in ENGLISH_STARTS.items()), most=6)
        text = {
            "english": f"each term was an arc, and in hundredths of the circle these began "
            f"at {starts}",
            "random": "the founders all had the same word for a colour, and used every word",
            "none": "each founder had one example of its word, at a colour drawn uniformly",
        }.get(group.start.system)
        return self.fill(text) if text else NOTHING

    def _processes(self) -> Texts:
        schedule = self._changes()
        resized = any(key.endswith(".size") for keys in schedule.values() for key in keys)
        return {
            "schedule.step": schedule
            and "any change that was scheduled for the generation took effect"
            + (
                "; on a change of size, the agents were spread evenly over the new places: any "
                "that were left over died, and each further place got a new agent"
                if resized
                else ""
            ),
            "scheme.details": self._details(SCHEME),
            "frozen.details": "frozen" in self._in_use and "a frozen group only spoke",
            "communication.order": self._plays
            and "all the games of a round used what the players knew at its start, and the players "
            "were told of them at its end, in the order of play",
        }

    def _concepts(self) -> Texts:
        has_own_scheme = self._is_plugin(SCHEME)
        words = "the set of words, " if self._settings.transmission.fixed_terms else ""
        has_plugins = any(map(self._is_plugin, (SCHEME, PRODUCTION, GAME))) or any(
            _learner_name(table) not in BUILT_IN for table in self._learners().values()
        )
        return {
            "transmission.principle": self._teaches
            and "a new agent had to infer the meanings of words from a limited sample of speech, "
            "as in iterated learning",
            "communication.principle": self._plays
            and "agents adapted their words to one another by playing language games",
            "emergence": f"the need, the founders' language, {words}and the rules of speaking and "
            "learning were imposed; which colours each word came to name, and how far the agents "
            "agreed, emerged",
            "transmission.decision": "an agent decided which word to say",
            "communication.decision": self._plays
            and "in a game, the hearer also decided how to respond, as section 7.5 says",
            "transmission.objective": gap("say how a speaker judged its words")
            if self._is_plugin(PRODUCTION)
            else "a speaker judged a word by its {score} for the colour",
            "communication.objective": gap("say whether anything that agents did was rewarded")
            if has_own_scheme
            else "success in a game changed only what the players learned, and never who was "
            "replaced"
            if self._plays
            else "no agent corrected or rewarded another",
            "prediction": gap("say whether any plug-in predicted future conditions")
            if has_plugins
            else "agents did not predict future conditions",
            "sensing": gap("say what agents sensed of one another")
            if has_own_scheme
            else "an agent sensed words and colours, subject to any noise of section 7.3, and "
            "nothing of another agent's state",
            "interaction": "agents interacted directly, one speaker with one hearer",
            "transmission.teachers": self._teachers(),
            "communication.partners": self._plays
            and "network" in self._in_use
            and f"{self._within}a partner in a game was a neighbour, drawn uniformly",
        }

    def _chance(self) -> Texts:
        settings, noise = self._settings, self._settings.noise
        starts = {group.start.system for group in self._groups}
        errs = noise.word or noise.colour or noise.jitter
        invents = not settings.transmission.fixed_terms and (
            (self._teaches and settings.transmission.invention)
            or (self._plays and settings.communication.invention)
        )
        return {
            "chance.vary": settings.vary and "the settings that each run drew (section 5)",
            "chance.need": settings.space.need_variation and "each run's own need",
            "chance.network": self._network_shape("is_random") and "the links of the network",
            "chance.start": starts & {"random", "none"} and "the founders' language",
            "chance.kinds": settings.population.kinds and "the kind of each agent",
            "transmission.chance.teaching": self._teaches and "the sample that a learner heard",
            "transmission.chance.errors": self._teaches
            and errs
            and "the errors of speakers or hearers",
            "transmission.chance.invention": invents and "when a word was invented",
            "communication.chance.games": self._plays and "the partners and topics of games",
            "chance.introductions": "introductions" in self._in_use
            and "which adults heard an introduced word",
            "other_draws": "whatever else sections 3 and 7 leave to a draw, such as a choice "
            "between words",
        }

    def _submodels(self) -> Texts:
        in_the_usual_way = self._teaches_in_the_usual_way
        tables = self._learners()
        own_guesses = all(
            "takes_rewards" in learner_traits(table, self._plugins) for table in tables.values()
        )
        is_salient = any(table.get("salient_hues") for table in tables.values())
        return {
            "salience": is_salient
            and in_the_usual_way
            and "wherever a colour was drawn by need, the need was first multiplied by the "
            "hearer's salience; for a learner with salient_hues, that was 1 for those colours and "
            "background_salience for the others",
            "transmission.production.details": self._details(PRODUCTION),
            "transmission.size": "transmission.informativeness" in self._in_use
            and "a word's size was its mean membership over the speaker's topics",
            "transmission.teaching": in_the_usual_way and self._turns(),
            "noise.colour.details": self._teaches
            and self._settings.noise.colour
            and "that random colour was drawn by need",
            "communication.topic": self._plays
            and "the topic of a game was drawn by need, and was named and perceived without noise",
            "communication.game.details": self._plays and not own_guesses and self._details(GAME),
            "communication.dead_end": "communication.least_distance" in self._in_use
            and "if no colour was far enough from those already on show, all but the topic were "
            "drawn again",
            **self._learner_details(tables),
        }

    @property
    def _plays(self) -> bool:
        return bool(self._settings.communication.rounds)

    @property
    def _teaches(self) -> bool:
        keys = self._settings.transmission
        return bool(keys.examples_per_term or keys.bottleneck)

    @property
    def _teaches_in_the_usual_way(self) -> bool:
        """A scheme that teaches in another way says what the bottleneck means to it."""
        return "transmission.bottleneck" not in self._reworded

    @property
    def _within(self) -> str:
        return "within a group, " if len(self._groups) > 1 else ""

    def _is_plugin(self, role: Role) -> bool:
        return self._built_in(role) is None

    def _built_in(self, role: Role) -> Any:
        """The class in force, or `None` for a plug-in, whose code is never run here."""
        if role is PRODUCTION and self._settings.transmission.examples_per_term:
            return EachWord
        path = role.built_in.get(role.name_in(self._settings))
        return path and resolve_name(path)

    def _details(self, role: Role) -> Clause | str:
        if kind := self._built_in(role):
            return str(description_of(kind).get("details", ""))
        said, own = self._described(role)
        name = f"the {role.noun} {role.name_in(self._settings)}"
        check = f"check that the rest of this description is true of {name}"
        if "details" in said:
            return clause(*self.fill(said["details"], own).parts, ". ", *gap(check).parts)
        return gap(f"describe how it works, and {check}")

    def _network_shape(self, fact: str) -> Any:
        """Two agents are each other's neighbours, whatever the shape."""
        size = max(group.size for group in self._learning)
        return size > 2 and getattr(shape_of(self._settings.population, size), fact)

    def _teachers(self) -> str | None:
        scheme = self._built_in(SCHEME)
        if not (self._teaches and scheme):
            return None
        sources = ["the neighbours of its place"] if "network" in self._in_use else []
        sources += ["the last holder of its place"] if scheme.hears_own_place else []
        return f"{self._within}a learner could be taught by {' and by '.join(sources)}"

    def _turns(self) -> str:
        if not self._teaches:
            return "nobody was taught, so the rates that follow had no effect on the run"
        rule = self._built_in(PRODUCTION)
        turn = "each turn to speak went to one of the learner's teachers, drawn uniformly"
        if "population.contact" in self._in_use:
            turn += ", or by contact to any agent of the other groups"
        if rule and rule.colour_first:
            turn += "; its topic was drawn by need"
        return (
            f"{turn}; a teacher with no word was silent, unless it invented one; and what follows "
            "applied to each utterance, in this order"
        )

    def _changes(self) -> dict[int, Document]:
        changes = changes_by_generation(self._first.schedule)
        return {at: keys for at, keys in changes.items() if keys and at <= self._first.generations}

    def _schedule(self) -> Clause:
        when: dict[str, list[int]] = {}
        for generation, keys in self._changes().items():
            for key in keys:
                when.setdefault(key, []).append(generation)
        changes = [
            f"{key} at generation{'s' * (len(own) > 1)} {listing(own, most=len(own))}"
            for key, own in when.items()
        ]
        if changes:
            return clause("a fixed schedule changed " + ", and ".join(changes))
        if "introductions" in self._in_use:
            return clause("the words that section 3 introduces were the only input during a run")
        return clause("the model used no input data to represent processes that vary over time")

    def _learners(self) -> dict[str, Document]:
        """The `[learner]` of each kind of agent in each group, by the words that single it out."""
        tables = {}
        for group in self._learning:
            for kind in kinds_in(group, self._settings.population):
                if kind.share:
                    names = {"kind": kind.name, "group": group.name}
                    who = " of ".join(f"the {noun} {name}" for noun, name in names.items() if name)
                    tables[who] = group.learner | kind.learner
        return tables

    def _learner_details(self, tables: dict[str, Document]) -> Texts:
        """A topic for each way of learning, and for each key that it reads."""
        who_has: dict[tuple[str, Clause], list[str]] = {}
        for who, table in tables.items():
            for statement in self._how_it_learns(table):
                who_has.setdefault(statement, []).append(who)
        texts: Texts = {}
        for (topic, text), some in who_has.items():
            if len(some) < len(tables):
                text = after(f"in {listing(some, most=len(some))}, ", text)
            texts[f"{topic}.{some[0]}"] = text
        return texts

    def _how_it_learns(self, table: Document) -> Iterator[tuple[str, Clause]]:
        """The `details` name their keys, so that one paragraph serves every value of those."""
        values, defaults = stored_learner(table, self._space, self._plugins)
        name = values.pop("kind")
        details, meanings = self._plugins.get(name, {}).get("details", ""), {}
        if name in BUILT_IN:
            choice = choose_learner(table, self._space, None)
            details = choice.learner.details_on(self._space, choice.settings)
            settings = choice.learner.Settings
            told = [key for key, said in keys_of(settings).items() if said.clause]
            told += [*choice.idle, *LearnerSettings.model_fields, *_keys_in(details)]
            meanings = {
                key: field.description
                for key, field in settings.model_fields.items()
                if key not in told and values[key] != defaults[key]
            }
        if not details:
            yield "learner.details", gap(f"describe how the learner {name} works")
            return
        words = {key: f"“{key}”" for key in _keys_in(details) if key in values}
        is_built_in = self._settings.space.kind in SPACE.built_in
        hypotheses = self._space.meanings if is_built_in else "[AUTHOR: describe them.]"
        text = "".join(self.fill(details, words | {"meanings": hypotheses}).parts)
        yield "learner.details", clause(text)
        for key in [*words, *meanings]:
            meaning = f". {meanings[key]}".removesuffix(".") if key in meanings else ""
            said = clause(f"“{key}” was ", Value(in_full(values[key])), meaning)
            yield f"learner.key.{key}", said


def _keys_in(template: str) -> list[str]:
    return re.findall(r"\{(\w+)\}", template)


def gap(task: str) -> Clause:
    """Marks what only the author can write."""
    return clause(f"[AUTHOR: {task}.]")


def _learner_name(table: Document) -> str:
    return str(table.get("kind", DEFAULT_KIND))
