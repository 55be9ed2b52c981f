"""What the ODD description says of one set of settings, beyond the methods paragraph's clauses.

Components word themselves, in their `details`. What is said here is true of the engine. Where it
may not be true of a plug-in, a gap for the author takes its place.
"""

import re
from collections.abc import Iterator
from typing import Any

from huechain.experiments.config.components import (
    DEFAULT_KIND,
    GAME,
    PRODUCTION,
    SCHEME,
    SPACE,
    Role,
    choose_learner,
    learner_traits,
    stored_learner,
)
from huechain.experiments.config.keys import Document
from huechain.experiments.config.population import kinds_in, speaks_as_written
from huechain.experiments.config.setup import changes_by_generation
from huechain.experiments.pages.clauses import (
    NOTHING,
    Clause,
    Value,
    after,
    all_of,
    apart,
    clause,
    in_full,
)
from huechain.experiments.pages.methods_clauses import MethodsWording
from huechain.learners.base import LearnerSettings
from huechain.learners.component import keys_of
from huechain.learners.registry import BUILT_IN
from huechain.learners.spaces.cielab import ENGLISH_STARTS
from huechain.simulation.networks import shape_of
from huechain.simulation.settings import GroupSettings

_AS_WRITTEN = "the founders spoke as given, whatever the rule for speaking, and learned nothing"

Texts = dict[str, str | Clause]
"""By topic, a template or a clause. A topic that does not apply is empty, or is left out."""


class OddWording(MethodsWording):
    """A topic of speech is named as the keys of speech are, so that generation 0 is left out."""

    def on_agents(self) -> dict[str, Clause]:
        said = super().on_agents()
        self._in_use = {topic for topic, own in said.items() if not own.goes_without_saying}
        texts = self._at_the_start() | self._chance()
        if self._settings.generations:
            texts |= (
                self._processes() | self._concepts() | self._teaching() | self._learning_rules()
            )
            if self._settings.communication.rounds:
                texts |= self._games()
        for topic, text in texts.items():
            if text:
                said[topic] = self._fill(text) if isinstance(text, str) else text
        return said

    def _at_the_start(self) -> Texts:
        population = self._settings.population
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
        kept = clause("every generation")
        if (every := self._settings.record.every) > 1:
            kept = clause("the last generation, and each whose number was a multiple of ", every)
        collectives = "there were no collectives"
        if population.groups:
            collectives = (
                "the groups of section 2 were imposed, and had no state or behaviour beyond those "
                "of their agents"
            )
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
            "observation": clause("we kept the measures of ", kept),
            "collectives": collectives,
        }

    def _start_details(self, group: GroupSettings) -> Clause:
        starts = all_of(f"{at} for {term}" for term, at in ENGLISH_STARTS.items())
        text = {
            "english": f"each term was an arc, and in hundredths of the circle these began "
            f"at {starts}",
            "random": "the founders all had the same word for a colour, and used every word",
            "none": "each founder had one example of its word, at a colour drawn uniformly",
        }.get(group.start.system)
        return self._fill(text) if text else NOTHING

    def _chance(self) -> Texts:
        """What chance decided, apart from teaching and games."""
        settings, texts = self._settings, Texts()
        if settings.vary:
            texts["chance.vary"] = "the settings that each run drew (section 5)"
        if settings.space.need_variation:
            texts["chance.need"] = "each run's own need"
        if self._network_shape("is_random"):
            texts["chance.network"] = "the links of the network"
        if any(group.start.system in ("random", "none") for group in self._groups):
            texts["chance.start"] = "the founders' language"
        if settings.population.kinds:
            texts["chance.kinds"] = "the kind of each agent"
        if "introductions" in self._in_use:
            texts["chance.introductions"] = "which adults heard an introduced word"
        return texts

    def _processes(self) -> Texts:
        """What happened in each generation, whether or not anyone was taught or played."""
        settings = self._settings
        texts: Texts = {
            "scheme.details": self._details(SCHEME),
            "transmission.production.details": self._details(PRODUCTION),
            "other_draws": "whatever else sections 3 and 7 leave to a draw, such as a choice "
            "between words",
        }
        if schedule := self._changes():
            step = "any change that was scheduled for the generation took effect"
            if any(key.endswith(".size") for keys in schedule.values() for key in keys):
                step += (
                    "; on a change of size, the agents were spread evenly over the new places: any "
                    "that were left over died, and each further place got a new agent"
                )
            texts["schedule.step"] = step
        if "frozen" in self._in_use:
            texts["frozen.details"] = "a frozen group only spoke"
        if "transmission.informativeness" in self._in_use:
            texts["transmission.size"] = (
                "a word's size was its mean membership over the speaker's topics"
            )
        in_teaching = self.teaches and settings.transmission.invention
        in_games = settings.communication.rounds and settings.communication.invention
        if (in_teaching or in_games) and not settings.transmission.fixed_terms:
            texts["transmission.chance.invention"] = "when a word was invented"
        return texts

    def _concepts(self) -> Texts:
        words = "the set of words, " if self._settings.transmission.fixed_terms else ""
        texts: Texts = {
            "emergence": f"the need, the founders' language, {words}and the rules of speaking and "
            "learning were imposed; which colours each word came to name, and how far the agents "
            "agreed, emerged",
            "transmission.decision": "an agent decided which word to say",
            "transmission.objective": "a speaker judged a word by its {score} for the colour",
            "communication.objective": "no agent corrected or rewarded another",
            "prediction": "agents did not predict future conditions",
            "sensing": "an agent sensed words and colours, subject to any noise of section 7.3, "
            "and nothing of another agent's state",
            "interaction": "agents interacted directly, one speaker with one hearer",
        }
        if self._settings.communication.rounds:
            texts["communication.objective"] = (
                "success in a game changed only what the players learned, and never who was "
                "replaced"
            )
        plugins = [role for role in (SCHEME, PRODUCTION, GAME) if not self._built_in(role)]
        if PRODUCTION in plugins:
            texts["transmission.objective"] = _gap("say how a speaker judged its words")
        if SCHEME in plugins:
            texts["communication.objective"] = _gap(
                "say whether anything that agents did was rewarded"
            )
            texts["sensing"] = _gap("say what agents sensed of one another")
        learners = {table.get("kind", DEFAULT_KIND) for table in self._learners().values()}
        if plugins or learners - set(BUILT_IN):
            texts["prediction"] = _gap("say whether any plug-in predicted future conditions")
        return texts

    def _teaching(self) -> Texts:
        noise, texts = self._settings.noise, Texts()
        # A scheme that teaches in another way says what the bottleneck means to it.
        if "transmission.bottleneck" not in self._reworded:
            texts["transmission.teaching"] = self._turns()
            if any(table.get("salient_hues") for table in self._learners().values()):
                texts["salience"] = (
                    "wherever a colour was drawn by need, the need was first multiplied by the "
                    "hearer's salience; for a learner with salient_hues, that was 1 for those "
                    "colours and background_salience for the others"
                )
        if not self.teaches:
            return texts
        texts["transmission.principle"] = (
            "a new agent had to infer the meanings of words from a limited sample of speech, as in "
            "iterated learning"
        )
        texts["transmission.teachers"] = self._teachers()
        texts["transmission.chance.teaching"] = "the sample that a learner heard"
        if noise.word or noise.colour or noise.jitter:
            texts["transmission.chance.errors"] = "the errors of speakers or hearers"
        if noise.colour:
            texts["noise.colour.details"] = "that random colour was drawn by need"
        return texts

    def _games(self) -> Texts:
        texts: Texts = {
            "communication.order": "all the games of a round used what the players knew at its "
            "start, and the players were told of them at its end, in the order of play",
            "communication.principle": "agents adapted their words to one another by playing "
            "language games",
            "communication.decision": "in a game, the hearer also decided how to respond, as "
            "section 7.5 says",
            "communication.chance.games": "the partners and topics of games",
            "communication.topic": "the topic of a game was drawn by need, and was named and "
            "perceived without noise",
        }
        if "network" in self._in_use:
            texts["communication.partners"] = (
                f"{self._within}a partner in a game was a neighbour, drawn uniformly"
            )
        traits = [learner_traits(table, self._plugins) for table in self._learners().values()]
        if not all("takes_rewards" in own for own in traits):
            texts["communication.game.details"] = self._details(GAME)
        if "communication.least_distance" in self._in_use:
            texts["communication.dead_end"] = (
                "if no colour was far enough from those already on show, all but the topic were "
                "drawn again"
            )
        return texts

    @property
    def _within(self) -> str:
        return "within a group, " if len(self._groups) > 1 else ""

    def _details(self, role: Role) -> Clause | str:
        said, own = self._described(role)
        if self._built_in(role):
            return str(said.get("details", ""))
        name = f"the {role.noun} {role.name_in(self._settings)}"
        check = f"check that the rest of this description is true of {name}"
        if "details" in said:
            return clause(self._fill(said["details"], own), ". ", _gap(check))
        return _gap(f"describe how it works, and {check}")

    def _network_shape(self, fact: str) -> Any:
        """Two agents are each other's neighbours, whatever the shape."""
        size = max(group.size for group in self._learning)
        return size > 2 and getattr(shape_of(self._settings.population, size), fact)

    def _teachers(self) -> str:
        scheme = self._built_in(SCHEME)
        if not scheme:
            return ""
        sources = ["the neighbours of its place"] if "network" in self._in_use else []
        sources += ["the last holder of its place"] if scheme.hears_own_place else []
        return f"{self._within}a learner could be taught by {' and by '.join(sources)}"

    def _turns(self) -> str:
        if not self.teaches:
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
            f"{key} at generation{'s' * (len(own) > 1)} {all_of(own)}" for key, own in when.items()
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

    def _learning_rules(self) -> Texts:
        """A topic for each way of learning, and for each key that it reads."""
        tables = self._learners()
        who_has: dict[tuple[str, Clause], list[str]] = {}
        for who, table in tables.items():
            for statement in self._how_it_learns(table):
                who_has.setdefault(statement, []).append(who)
        texts: Texts = {}
        for (topic, text), some in who_has.items():
            if len(some) < len(tables):
                text = after(f"in {all_of(some)}, ", text)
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
            yield "learner.details", _gap(f"describe how the learner {name} works")
            return
        words = {key: f"“{key}”" for key in _keys_in(details) if key in values}
        hypotheses = self._space.meanings if self._built_in(SPACE) else "[AUTHOR: describe them.]"
        text = "".join(self._fill(details, words | {"meanings": hypotheses}).parts)
        yield "learner.details", clause(text)
        for key in [*words, *meanings]:
            meaning = f". {meanings[key]}".removesuffix(".") if key in meanings else ""
            said = clause(f"“{key}” was ", Value(in_full(values[key])), meaning)
            yield f"learner.key.{key}", said


def _keys_in(template: str) -> list[str]:
    return re.findall(r"\{(\w+)\}", template)


def _gap(task: str) -> Clause:
    """Marks what only the author can write."""
    return clause(f"[AUTHOR: {task}.]")
