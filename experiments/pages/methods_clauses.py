"""One set of settings as clauses of the methods paragraph. Keys and components supply their own."""

import re
from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from huechain.experiments.analysis import catalogue
from huechain.experiments.config.components import (
    GAME,
    PRODUCTION,
    ROLES,
    SCHEME,
    SPACE,
    Role,
    choose_learner,
    described,
    description_of,
    learner_traits,
    stored_learner,
)
from huechain.experiments.config.keys import Document
from huechain.experiments.config.population import as_kind, groups_of, introductions_of
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.spaces import noise_width
from huechain.experiments.config.vary import read_vary
from huechain.experiments.errors import listing
from huechain.experiments.pages.clauses import (
    NOTHING,
    Clause,
    Counted,
    Value,
    after,
    all_of,
    apart,
    clause,
    in_full,
    joined,
    listed,
)
from huechain.experiments.pages.drawn import at_both_ends, over_the_range
from huechain.experiments.readers.text import SURVEY
from huechain.learners.arrays import Ints
from huechain.learners.component import Key, keys_of
from huechain.learners.references import KAY_MAFFI, WORLD_COLOR_SURVEY
from huechain.learners.registry import BUILT_IN
from huechain.learners.spaces.space import Space
from huechain.simulation.networks import Complete, shape_of
from huechain.simulation.production import EachWord
from huechain.simulation.settings import (
    DEFAULT_KIND,
    KEYS_OF_SPEECH,
    GroupSettings,
    IntroductionSettings,
    PopulationSettings,
    SpaceSettings,
)

_SURVEY = "the World Color Survey (Kay et al., 2009)"


class MethodsWording:
    """The clauses for the settings in force at one time. `first` are those at the start.

    `plugins` holds what each plug-in said of itself.
    """

    def __init__(
        self,
        settings: RunSettings,
        first: RunSettings,
        space: Space,
        plugins: Mapping[str, Document],
    ) -> None:
        self._settings, self._first, self._space, self._plugins = settings, first, space, plugins
        self._groups = groups_of(settings, space.size)
        self._learning = [group for group in self._groups if not group.frozen]
        self._reworded: dict[str, str] = {}
        for role in ROLES:
            self._reworded |= self._described(role)[0].get("clauses", {})
        self._idle = self._idle_keys()

    @property
    def teaches(self) -> bool:
        """Whether a new agent hears any examples."""
        keys = self._settings.transmission
        return bool(keys.examples_per_term or keys.bottleneck)

    def on_agents(self) -> dict[str, Clause]:
        """By topic. A clause that is not true of every kind of agent says of which it is."""
        by_kind = {DEFAULT_KIND: self._on_one_kind()} if self._shares().get(DEFAULT_KIND, 1) else {}
        for kind in self._settings.population.kinds:
            own = as_kind(self._settings, kind)
            wording = MethodsWording(own, self._first, self._space, self._plugins)
            by_kind[kind.name] = wording._on_one_kind()
        return {
            topic: apart("kind", {name: said[topic] for name, said in by_kind.items()})
            for topic in next(iter(by_kind.values()))
        }

    def on_people(self, shown: Sequence[Ints]) -> dict[str, Clause]:
        """For a lab's own chains, of which only the colours `shown` and the measures are known."""
        need = self._settings.space.need
        seen = len(np.unique(np.concatenate(shown)))
        opening: list[object] = ["participants named "]
        if any(len(colours) < seen for colours in shown):
            opening.insert(0, "between them, ")
        items = self._items()
        if seen < self._space.size:
            opening += [seen, " of " if items.parts[0].startswith("the ") else " of the "]
        weights = self._need()
        # Importing turns the need into a list, to give no weight to what nobody was shown.
        if need == "uniform" or (isinstance(need, list) and len(set(need) - {0}) == 1):
            which = (
                "asked about" if need == "uniform" or np.count_nonzero(need) >= seen else "needed"
            )
            weights = self._fill(f"every colour that was {which} counted equally")
        elif isinstance(need, list):
            weights = self._fill("each colour counted by the need that was given for it")
        return {
            "space": clause(*opening, items),
            "need": after("in the measures, ", weights),
            "types": self._types(),
        }

    def needs_speech(self, topic: str) -> bool:
        """Whether a topic is untrue of generation 0, which hears nothing and plays no games."""
        scheme = self._built_in(SCHEME)
        return topic.startswith(KEYS_OF_SPEECH) and not (scheme and topic in scheme.reads_at_start)

    def _on_one_kind(self) -> dict[str, Clause]:
        """By topic, in the paragraph's order. A key's own clause goes by its dotted name."""
        settings = self._settings
        scheme = after("over time, ", self._component(SCHEME))
        transmission, games = self._keys_of("transmission"), self._keys_of("communication")
        games["communication.invention"] = self._inventors(games["communication.invention"])
        return {
            "generations": clause("a run ended at generation ", settings.generations),
            "vary": self._draws(),
            "space": after("agents named ", self._items()),
            "perception": self._perception(),
            "need": self._need(),
            "groups": self._groups_and_sizes(),
            "frozen": self._frozen(),
            **self._keys_of("population"),
            "population.contact": self._contact(),
            "kinds": self._kinds(),
            "network": self._network(),
            "scheme": scheme if settings.generations else NOTHING,
            "learner": self._by_group(self._learner) if settings.generations else NOTHING,
            "start": apart("group", {group.name: self._start(group) for group in self._groups}),
            "transmission.bottleneck": transmission.pop("transmission.bottleneck"),
            "transmission.exposures": transmission.pop("transmission.exposures", NOTHING),
            "transmission.production": self._component(PRODUCTION, "speakers "),
            **transmission,
            **self._keys_of("noise"),
            **games,
            "communication.game": self._game(),
            "communication.contact": self._contact_in_games(),
            "introductions": self._introductions(),
            "types": self._types(),
            "measures": self._measures(),
        }

    def _fill(self, template: str, values: Mapping[str, object] | None = None) -> Clause:
        """Put values in a phrase. Where the items are not colours, they go by their own noun."""
        space = self._space
        tolerance = over_the_range(
            lambda games: float(f"{games.tolerance_on(space):.4g}"), self._settings.communication
        )
        lone = max(self._settings.population.sizes) == 1 and not any(
            group.contact for group in self._groups
        )
        kinds = self._settings.population.kinds
        speakers = [self._settings, *(as_kind(self._settings, kind) for kind in kinds)]
        weighs_words = any(each.transmission.weighs_words for each in speakers)
        words: dict[str, Sequence[object]] = {
            "unit": [space.unit],
            "tolerance": [tolerance, f" {space.unit}"],
            "score": ["score" if weighs_words else "membership"],
            "partner": ["itself" if lone else "randomly drawn partners"],
        }
        if not space.has_colours:
            if space.noun[:1] in "aeiou":
                template = re.sub(r"\b([Aa]) colour\b", r"\1n colour", template)
            template = re.sub(r"(?<!\{)\bcolour(?=s?\b)", lambda _: space.noun, template)
        text, *rest = re.split(r"\{(\w+)(?::(\w+))?\}", template)
        parts: list[object] = [text]
        for key, noun, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if values and key in values:
                value = values[key]
                parts.append(Value(value) if isinstance(value, str) else value)
                if noun:
                    parts.append(Counted(f" {noun}" if value == 1 else f" {noun}s"))
                if noun and isinstance(value, list):
                    parts.append(f", in the order of the {space.noun}s")
            else:
                parts += words.get(key, [f"{{{key}}}"])
            parts.append(following)
        return clause(*parts)

    def _idle_keys(self) -> set[str]:
        """The keys that have no effect, as far as can be told without running a plug-in."""
        settings = self._settings
        sections = (settings.population, settings.transmission, settings.communication)
        idle = {key for section in sections for key in section.unused()}
        for role in (SCHEME, PRODUCTION, GAME):
            # No built-in component reads more of its phase than these sections.
            unused = (self._built_in(role) or role.base).unused(settings)
            idle |= unused.keys() - self._reworded.keys()
        return idle

    def _keys_of(self, name: str) -> dict[str, Clause]:
        """The clause of each key of a section: its own, or the one that a component gives it."""
        section = getattr(self._settings, name)
        values, fields = dict(section), type(section).model_fields
        clauses = {}
        for key, said in keys_of(type(section)).items():
            topic = f"{name}.{key}"
            if topic in self._reworded:
                said = said._replace(clause=self._reworded[topic], always_stated=True)
            elif not said.clause:
                continue
            own = self._key(said, values[key] == fields[key].default, values)
            clauses[topic] = NOTHING if topic in self._idle else own
        return clauses

    def _key(self, key: Key, at_default: bool, values: Document) -> Clause:
        off = at_default and not key.always_stated
        template = key.off_clause if off and key.off_clause is not None else key.clause
        return (
            self._fill(template, values)._replace(goes_without_saying=off) if template else NOTHING
        )

    def _stated_keys(self, said: Document, values: Document) -> list[Clause]:
        """The clauses that a component's own keys have, less those that go without saying."""
        clauses = [
            self._key(Key(**key), values[name] == said["settings"].get(name), values)
            for name, key in said.get("keys", {}).items()
            if name in values
        ]
        return [each for each in clauses if not each.goes_without_saying]

    def _with_keys(self, opening: Clause, said: Document, values: Document, phrase: str) -> Clause:
        """Add the keys that a component's `phrase` lacks, by their clauses or as `key = 1`."""
        worded = {
            name: key["clause"] for name, key in said.get("keys", {}).items() if key["clause"]
        }
        told = " ".join([phrase, *worded.values()])
        rest = [
            clause(f"{key} = ", Value(in_full(value)))
            for key, value in values.items()
            if key not in worded and not re.search(rf"{{{key}\b", told)
        ]
        opening = clause(opening, after(", with ", listed(rest)))
        return joined([opening, *self._stated_keys(said, values)])

    def _built_in(self, role: Role) -> Any:
        """The class in force, or `None` for a plug-in, whose code is never run here."""
        if role is PRODUCTION and self._settings.transmission.examples_per_term:
            return EachWord
        path = role.built_in.get(role.name_in(self._settings))
        return path and resolve_name(path)

    def _described(self, role: Role) -> tuple[Document, Document]:
        """What a component says of itself, and the values of its own keys."""
        kind, name = self._built_in(role), role.name_in(self._settings)
        said = description_of(kind) if kind else described(role, name, self._plugins)
        given = role.own_keys_in(self._settings)
        return said, {key: given.get(key, default) for key, default in said["settings"].items()}

    def _component(self, role: Role, opening: str = "") -> Clause:
        """A component's own phrase, in which `{key}` stands for a setting."""
        name, (said, own) = role.name_in(self._settings), self._described(role)
        text = clause(f"the {role.noun} was {name}")
        if said["phrase"]:
            section = dict(getattr(self._settings, role.section))
            section.pop("tolerance", None)
            text = self._fill(opening + said["phrase"], section | own)
            if not self._built_in(role):
                text = clause(text, f" (the {role.noun} {name})")
        return self._with_keys(clause(text, works=said["citations"]), said, own, said["phrase"])

    def _items(self) -> Clause:
        """What was named, such as `100 hues on a circle`."""
        name, (said, own) = self._settings.space.kind, self._described(SPACE)
        phrase, works = self._space.describe()
        text = clause(self._fill(phrase, {"size": self._space.size} | own), works=works)
        if self._built_in(SPACE):
            return text
        return self._with_keys(clause(text, f" (the space {name})"), said, own, phrase)

    def _perception(self) -> Clause:
        """The clauses of a built-in space's keys."""
        if not self._built_in(SPACE):
            return NOTHING
        return joined(self._stated_keys(*self._described(SPACE)))

    def _draws(self) -> Clause:
        ranges = read_vary(self._settings.vary)
        if not ranges:
            return NOTHING
        keys = listed([clause(f"{one.key} (", Value(one), ")") for one in ranges])
        how = "uniformly and independently" if len(ranges) > 1 else "uniformly"
        return clause(
            "each run drew its own ", keys, f", {how}, in whole numbers where a key takes no others"
        )

    def _need(self) -> Clause:
        shared, variation = self._shared_need(), self._settings.space.need_variation
        if not variation:
            return shared
        width = float(f"{noise_width(self._space):.4g}")
        template = keys_of(SpaceSettings)["need_variation"].clause
        own = self._fill(template, {"need_variation": variation, "width": width})
        return joined([after("before any variation, ", shared), own])

    def _shared_need(self) -> Clause:
        need, smoothing = self._settings.space.need, self._settings.space.need_smoothing
        if need == "uniform":
            return self._fill("every colour was needed equally often")
        works = []
        if isinstance(need, list):
            first = self._first.space.need
            is_another = isinstance(first, list) and need != first
            source = "another list of weights" if is_another else "a list of weights"
        elif need == "wcs" or need.startswith(SURVEY):
            languages = need.removeprefix("wcs").removeprefix(":")
            which = {"": "", "need": "", "odd": "the odd-numbered languages of "}
            which["even"] = "the even-numbered languages of "
            noun = "language" if languages.isdigit() else "languages"
            source = which.get(languages, f"{noun} {languages} of ") + _SURVEY
            works = [WORLD_COLOR_SURVEY]
        else:
            source = need
        mixed = [", mixed with a share of ", smoothing, " of a uniform need"] if smoothing else []
        return clause("the need came from ", Value(source), *mixed, works=works)

    def _groups_and_sizes(self) -> Clause:
        groups = self._settings.population.groups
        if not groups:
            return NOTHING
        sizes = listed([clause(group.name, " (of size ", group.size, ")") for group in groups])
        return clause(
            "the only group was " if len(groups) == 1 else "the population's groups were ", sizes
        )

    def _frozen(self) -> Clause:
        if not (names := [group.name for group in self._groups if group.frozen]):
            return NOTHING
        which = f"group {names[0]} was" if len(names) == 1 else f"groups {all_of(names)} were"
        return clause(
            f"the {which} frozen: those founders were never replaced, learned nothing, and were "
            "left out of the whole population's measures"
        )

    def _contact(self) -> Clause:
        if len(self._groups) == 1:
            return NOTHING
        heard = "an utterance that an agent heard" if self._is_one_sided() else "an utterance"
        opening = f"{heard} was from another group with probability "
        return self._by_group(lambda group: clause(opening, group.contact))

    def _contact_in_games(self) -> Clause:
        if not (self._settings.communication.rounds and self._is_one_sided()):
            return NOTHING
        return clause(
            "in a game, an adult drew an agent of another group at random, spoke to it with the "
            "probability of contact of that agent's group, and otherwise spoke within its own"
        )

    def _is_one_sided(self) -> bool:
        """Whether some groups hear more of the others than others do."""
        return len({group.contact for group in self._groups}) > 1

    def _shares(self) -> dict[str, float]:
        return dict(over_the_range(lambda each: each.shares, self._settings.population))

    def _kinds(self) -> Clause:
        shares = self._shares()
        born = [name for name in shares if name != DEFAULT_KIND]
        if not born:
            return NOTHING
        who = "each agent outside a frozen group" if self._frozen().parts else "each agent"
        chances = [clause(f"of the kind {name} with probability ", shares[name]) for name in born]
        otherwise = f", and otherwise of the kind {DEFAULT_KIND}" if shares[DEFAULT_KIND] else ""
        opening = f"{who}, founder or not, was drawn at its birth to be "
        return clause(opening, listed(chances, last=", "), otherwise)

    def _introductions(self) -> Clause:
        return joined(
            self._introduction(word, generation)
            for generation, words in over_the_range(introductions_of, self._first).items()
            for word in words
            if generation <= self._first.generations
        )

    def _introduction(self, word: IntroductionSettings, generation: int) -> Clause:
        space = self._space
        names = [space.names[space.index(label)] for label in word.colours]
        values = dict(word) | {"generation": generation, "colours": all_of(names)}
        return self._fill(
            "at the end of generation {generation}, a random share of {speakers} of the adults "
            + ("of the group {group} " if word.group else "")
            + "heard the word “{term}” {examples:time} each, with the "
            + (
                "colour {colours}"
                if len(names) == 1
                else "colours {colours} taken in turn, in a random order"
            ),
            values,
        )

    def _network(self) -> Clause:
        population = self._settings.population

        def phrase(population: PopulationSettings, size: int) -> str:
            # Two agents have one neighbour each, whatever degree was asked for.
            return (Complete(population, 2) if size <= 2 else shape_of(population, size)).phrase()

        def network(group: GroupSettings) -> Clause:
            if group.size == 1:
                return NOTHING
            shape = over_the_range(lambda pair: phrase(*pair), [population, group.size])
            who = "the agents of a group" if len(self._groups) > 1 else "agents"
            return clause(f"{who} lived on ", Value(shape))

        return self._by_group(network)

    def _by_group(self, describe: Callable[[GroupSettings], Clause]) -> Clause:
        """Of the groups that learn."""
        return apart("group", {group.name: describe(group) for group in self._learning})

    def _learner(self, group: GroupSettings) -> Clause:
        values, defaults = stored_learner(group.learner, self._space, self._plugins)
        kind = values.pop("kind")
        if kind in BUILT_IN:
            choice, other = (
                choose_learner(table, self._space, None) for table in at_both_ends(group.learner)
            )
            idle = choice.idle.keys() & other.idle.keys()
            phrase = choice.learner.phrase_on(self._space.kind) or f"the learner {kind}"
            said = description_of(choice.learner) | {"settings": defaults}
            works = choice.learner.citations_on(self._space.kind)
            keys = keys_of(choice.learner.Settings)
            values = {
                key: value
                for key, value in values.items()
                if key not in idle and (keys[key].always_stated or value != defaults[key])
            }
        else:
            said = self._plugins.get(kind, {})
            phrase, works = f"the plug-in learner {kind}", said.get("citations", ())
            if "phrase" in said:
                phrase = f"{said['phrase']} ({phrase})"
            if not values.get("salient_hues"):
                values.pop("salient_hues", None)
                values.pop("background_salience", None)
        return self._with_keys(clause("each new agent was ", phrase, works=works), said, values, "")

    def _start(self, group: GroupSettings) -> Clause:
        system = group.start.system
        if system.startswith(SURVEY):
            language = Value(system.removeprefix(SURVEY))
            text = f" of {_SURVEY}"
            return clause(
                "the founders spoke language ", language, text, works=[WORLD_COLOR_SURVEY]
            )
        template = {
            "english": "the founders spoke the English terms",
            "none": "the founders spoke one word of their own each",
            "random": "the founders spoke {n_terms:word} assigned at random",
            "untrained": "the founders knew {n_terms:word}, with no example of any",
        }.get(system, "the founders spoke the system of {system}")
        return self._fill(template, dict(group.start))

    def _has(self, group: GroupSettings, trait: str) -> bool:
        return trait in learner_traits(group.learner, self._plugins)

    def _inventors(self, usual: Clause) -> Clause:
        """`usual` is the clause of `communication.invention`, which some learners narrow."""
        if usual.goes_without_saying:
            return usual
        when_needed = self._fill(
            "in a game, a speaker who had no word, or whose word fitted another colour on show at "
            "least as well as the topic, said a new word with probability {invention}",
            dict(self._settings.communication),
        )
        return self._by_group(
            lambda group: when_needed if self._has(group, "invents_when_needed") else usual
        )

    def _game(self) -> Clause:
        games = self._settings.communication
        if not games.rounds:
            return NOTHING
        rewarded = [group.name for group in self._learning if self._has(group, "takes_rewards")]
        if len(rewarded) == len(self._learning):
            return self._fill(
                "in a game, the hearer guessed a colour, and both players learned from a reward "
                "that fell with its error as a Gaussian of deviation {tolerance}"
            )
        remembered = "both players remembered a success"
        if games.feedback == "always":
            remembered = "the hearer remembered every game, and the speaker its successes"
        clauses = [self._component(GAME, "in a game, "), clause(remembered)]
        if rewarded:
            text = " instead made their own guesses, and learned from that chance as a reward"
            clauses.append(clause(f"agents of {all_of(rewarded)}{text}"))
        return joined(clauses)

    def _types(self) -> Clause:
        space = self._space
        if space.unique_hues:
            text = "terms and systems were classified by the types of Kay & Maffi, with red, "
            hues = Value(listing(space.unique_hues))
            return clause(text + "yellow, green and blue at the hues ", hues, works=[KAY_MAFFI])
        if space.foci is not None:
            foci = Value(listing(space.names[focus] for focus in space.foci))
            return clause("systems were classified by which of the chips ", foci, " shared a word")
        return NOTHING

    def _measures(self) -> Clause:
        names = [name for name in self._settings.record.measures if name not in catalogue.ALWAYS]
        measures = listed([self._measure(name) for name in names])
        return clause("we also measured ", measures) if names else NOTHING

    def _measure(self, name: str) -> Clause:
        if name not in catalogue.BUILT_IN:
            return clause(f"the plug-in {name}")
        if "communication.tolerance" in catalogue.built_in(name).reads:
            return clause(name, self._fill(" (with a tolerance of {tolerance})"))
        return clause(name)
