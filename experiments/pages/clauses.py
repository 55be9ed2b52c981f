"""One set of settings as clauses of the methods paragraph. Keys and components supply their own."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from huechain.experiments.analysis import catalogue
from huechain.experiments.analysis.wording import round_for_display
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
from huechain.experiments.config.keys import Document, dotted
from huechain.experiments.config.population import (
    as_kind,
    groups_of,
    introductions_of,
)
from huechain.experiments.config.schema import RunSettings, Timeline
from huechain.experiments.config.setup import stored_values
from huechain.experiments.config.spaces import noise_width
from huechain.experiments.config.vary import read_vary
from huechain.experiments.errors import listing
from huechain.experiments.pages.drawn import Drawn, at_both_ends, over_the_range, replaced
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


class Value(str):
    """A setting's value within a clause. Those of a sweep can be listed in its place."""


class Counted(Value):
    """The noun after a number, which is plural unless that is 1."""


class Clause(NamedTuple):
    """A sentence, without its capital or its stop, as fixed words and `Value`s."""

    parts: tuple[str, ...]
    works: tuple[str, ...] = ()
    goes_without_saying: bool = False
    """True of what is switched off, which is stated only beside runs in which it is on."""


NOTHING = Clause((), (), True)


def clause(*parts: object, works: Iterable[str] = (), off: bool = False) -> Clause:
    """Any part that is not text becomes a `Value`."""
    texts = [part if isinstance(part, str) else Value(in_full(part)) for part in parts]
    return Clause(tuple(texts), tuple(works), off)


def in_full(value: object) -> str:
    """A value as it would be typed, never cut short. A drawn number is its range."""
    if isinstance(value, Drawn):
        return f"{in_full(value.low)} to {in_full(value.high)}"
    value = replaced(value, in_full)
    text = json.dumps(round_for_display(value), ensure_ascii=False, default=str)
    return text.removesuffix(".0") if isinstance(value, float) else text


def joined(clauses: Sequence[Clause]) -> Clause:
    """Several clauses as one, with semicolons."""
    said = [each for each in clauses if each.parts]
    parts = [part for each in said for part in ("; ", *each.parts)][1:]
    works = [work for each in said for work in each.works]
    return clause(*parts, works=works, off=all(each.goes_without_saying for each in said))


def after(opening: str, said: Clause) -> Clause:
    return said._replace(parts=(opening, *said.parts)) if said.parts else said


def apart(noun: str, by_name: Mapping[str, Clause]) -> Clause:
    """One clause from those of each group or kind, which are named if they differ."""
    if len(set(by_name.values())) == 1:
        return next(iter(by_name.values()))
    return joined([after(f"in the {noun} {name}, ", own) for name, own in by_name.items()])


class RunWording:
    """The clauses for one run, by topic. `plugins` holds what each plug-in said of itself."""

    def __init__(self, timeline: Timeline, space: Space, plugins: Mapping[str, Document]) -> None:
        self._first = first = timeline[0]
        self._space, self._plugins = space, plugins
        self._stages = {
            generation: self._stage(then)
            for generation, then in timeline.items()
            if generation <= first.generations
        }

    def _stage(self, settings: RunSettings) -> "StageWording":
        return StageWording(settings, self._first, self._space, self._plugins)

    def values(self) -> Document:
        """Every setting by its dotted key. A group's or kind's go by its name and by its place."""
        values = stored_values(self._first, self._space, self._plugins)[0]
        for tables in ("groups", "kinds"):
            for place, table in enumerate(getattr(self._first.population, tables)):
                named, placed = (f"population.{tables}.{each}." for each in (table.name, place))
                for key in [key for key in values if key.startswith(named)]:
                    values.setdefault(key.replace(named, placed), values[key])
        for place, entry in enumerate(self._first.schedule):
            values |= dotted(entry, f"schedule.{place}.")
        return values | {one.key: str(one) for one in read_vary(self._first.vary)}

    def on_agents(self) -> dict[str, Clause]:
        """Where a schedule changes a topic's clause, each form of it says when it held."""
        by_stage = {generation: stage.on_every_kind() for generation, stage in self._stages.items()}
        clauses = {}
        for topic in by_stage[0]:
            forms = {generation: said[topic] for generation, said in by_stage.items()}
            if topic.startswith(KEYS_OF_SPEECH) and topic not in self._read_at_start():
                # Generation 0 hears nothing and plays no games.
                first = forms.pop(0)
                forms = {0: forms.pop(1, first if self._first.generations else NOTHING)} | forms
            clauses[topic] = _over_time(forms)
        return clauses

    def on_people(self, shown: Sequence[Ints]) -> dict[str, Clause]:
        """For a lab's own chains, of which only the colours `shown` and the measures are known."""
        stage, need = self._stages[0], self._first.space.need
        seen = len(np.unique(np.concatenate(shown)))
        opening: list[object] = ["participants named "]
        if any(len(colours) < seen for colours in shown):
            opening.insert(0, "between them, ")
        items = stage.items()
        if seen < self._space.size:
            opening += [seen, " of " if items.parts[0].startswith("the ") else " of the "]
        weights = stage.need()
        # Importing turns the need into a list, to give no weight to what nobody was shown.
        if need == "uniform" or (isinstance(need, list) and len(set(need) - {0}) == 1):
            which = (
                "asked about" if need == "uniform" or np.count_nonzero(need) >= seen else "needed"
            )
            weights = stage.fill(f"every colour that was {which} counted equally")
        elif isinstance(need, list):
            weights = stage.fill("each colour counted by the need that was given for it")
        return {
            "space": clause(*opening, *items.parts, works=items.works),
            "need": after("in the measures, ", weights),
            "types": stage.types(),
        }

    def _read_at_start(self) -> Sequence[str]:
        name = SCHEME.name_in(self._first)
        return resolve_name(SCHEME.built_in[name]).reads_at_start if name in SCHEME.built_in else ()


def _over_time(forms: Mapping[int, Clause]) -> Clause:
    """One clause from the forms that it takes from each generation on."""
    changes: dict[int, Clause] = {}
    for generation, form in forms.items():
        if [form] != list(changes.values())[-1:]:
            changes[generation] = form
    if len(changes) == 1:
        return changes[0]
    dated = []
    for (start, form), end in zip(changes.items(), [*list(changes)[1:], None], strict=True):
        if start == 0:
            when = f"before generation {end}"
        elif end is None:
            when = f"from generation {start}"
        elif end == start + 1:
            when = f"in generation {start}"
        else:
            when = f"in generations {start} to {end - 1}"
        dated.append(after(f"{when}, ", form))
    return joined(dated)


class StageWording:
    """The clauses for the settings in force at one time. `first` are those at the start."""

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

    def on_every_kind(self) -> dict[str, Clause]:
        """As `on_agents`. A clause that is not true of every kind of agent says of which it is."""
        population = self._settings.population
        by_kind = {DEFAULT_KIND: self.on_agents()} if self._shares().get(DEFAULT_KIND, 1) else {}
        for kind in population.kinds:
            own = StageWording(
                as_kind(self._settings, kind), self._first, self._space, self._plugins
            )
            by_kind[kind.name] = own.on_agents()
        return {
            topic: apart("kind", {name: said[topic] for name, said in by_kind.items()})
            for topic in next(iter(by_kind.values()))
        }

    def on_agents(self) -> dict[str, Clause]:
        """By topic, in the paragraph's order. A key's own clause goes by its dotted name."""
        settings = self._settings
        scheme = after("over time, ", self._component(SCHEME))
        if settings.transmission.examples_per_term:
            production = self.fill("speakers " + description_of(EachWord)["phrase"])
        else:
            production = self._component(PRODUCTION, "speakers ")
        transmission, games = self._keys_of("transmission"), self._keys_of("communication")
        games["communication.invention"] = self._inventors(games["communication.invention"])
        return {
            "generations": clause("a run ended at generation ", settings.generations),
            "vary": self._draws(),
            "space": after("agents named ", self.items()),
            "perception": self._perception(),
            "need": self.need(),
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
            "transmission.production": production,
            **transmission,
            **self._keys_of("noise"),
            **games,
            "communication.game": self._game(),
            "communication.contact": self._contact_in_games(),
            "introductions": self._introductions(),
            "types": self.types(),
            "measures": self._measures(),
        }

    def fill(self, template: str, values: Mapping[str, object] | None = None) -> Clause:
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
        for role in ROLES:
            if role is not SPACE:
                path = role.built_in.get(role.name_in(settings))
                # No built-in component reads more of its phase than these sections.
                unused = (resolve_name(path) if path else role.base).unused(settings)
                idle |= unused.keys() - self._reworded.keys()
        if settings.transmission.examples_per_term and settings.transmission.sharpness != 1:
            idle.add("transmission.sharpness")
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
            self.fill(template, values)._replace(goes_without_saying=off) if template else NOTHING
        )

    def _own_keys(self, said: Document, values: Document, phrase: str) -> list[object]:
        """What follows a component's phrase: its other keys, by their clauses or as `key = 1`."""
        declared = {name: Key(**key) for name, key in said.get("keys", {}).items() if key["clause"]}
        clauses = [
            self._key(key, values[name] == said["settings"].get(name), values)
            for name, key in declared.items()
            if name in values
        ]
        told = " ".join([phrase, *(key.clause for key in declared.values())])
        rest = [key for key in values if key not in declared and not re.search(rf"{{{key}\b", told)]
        parts: list[object] = []
        for index, key in enumerate(rest):
            parts += [_separator(index, len(rest)) or ", with ", f"{key} = "]
            parts.append(Value(in_full(values[key])))
        for each in clauses:
            parts += [] if each.goes_without_saying else ["; ", *each.parts]
        return parts

    def _described(self, role: Role) -> tuple[Document, Document]:
        """What a component says of itself, and the values of its own keys."""
        said = described(role, role.name_in(self._settings), self._plugins)
        given = role.own_keys_in(self._settings)
        return said, {key: given.get(key, default) for key, default in said["settings"].items()}

    def _component(self, role: Role, opening: str = "") -> Clause:
        """A component's own phrase, in which `{key}` stands for a setting."""
        name, (said, own) = role.name_in(self._settings), self._described(role)
        parts: Sequence[str] = [f"the {role.noun} was {name}"]
        if said["phrase"]:
            section = dict(getattr(self._settings, role.section))
            section.pop("tolerance", None)
            parts = self.fill(opening + said["phrase"], section | own).parts
            if name not in role.built_in:
                parts = [*parts, f" (the {role.noun} {name})"]
        return clause(*parts, *self._own_keys(said, own, said["phrase"]), works=said["citations"])

    def items(self) -> Clause:
        """What was named, such as `100 hues on a circle`."""
        name, (said, own) = self._settings.space.kind, self._described(SPACE)
        phrase, works = self._space.describe()
        parts: list[object] = [*self.fill(phrase, {"size": self._space.size} | own).parts]
        if name not in SPACE.built_in:
            parts += [f" (the space {name})", *self._own_keys(said, own, phrase)]
        return clause(*parts, works=works)

    def _perception(self) -> Clause:
        """The clauses of a built-in space's keys."""
        if self._settings.space.kind not in SPACE.built_in:
            return NOTHING
        said, own = self._described(SPACE)
        clauses = [
            self._key(Key(**key), own[name] == said["settings"][name], own)
            for name, key in said.get("keys", {}).items()
        ]
        return joined([each for each in clauses if not each.goes_without_saying])

    def _draws(self) -> Clause:
        ranges = read_vary(self._settings.vary)
        if not ranges:
            return NOTHING
        parts: list[object] = ["each run drew its own "]
        for index, one in enumerate(ranges):
            parts += [_separator(index, len(ranges)), f"{one.key} (", Value(one), ")"]
        how = "uniformly and independently" if len(ranges) > 1 else "uniformly"
        return clause(*parts, f", {how}, in whole numbers where a key takes no others")

    def need(self) -> Clause:
        shared, variation = self._shared_need(), self._settings.space.need_variation
        if not variation:
            return shared
        width = float(f"{noise_width(self._space):.4g}")
        template = keys_of(SpaceSettings)["need_variation"].clause
        own = self.fill(template, {"need_variation": variation, "width": width})
        return joined([after("before any variation, ", shared), own])

    def _shared_need(self) -> Clause:
        need, smoothing = self._settings.space.need, self._settings.space.need_smoothing
        if need == "uniform":
            return self.fill("every colour was needed equally often")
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
        one = len(groups) == 1
        parts: list[object] = ["the only group was " if one else "the population's groups were "]
        for index, group in enumerate(groups):
            parts += [_separator(index, len(groups)), group.name, " (of size ", group.size, ")"]
        return clause(*parts)

    def _frozen(self) -> Clause:
        if not (names := [group.name for group in self._groups if group.frozen]):
            return NOTHING
        which = f"group {names[0]} was" if len(names) == 1 else f"groups {listing(names, 99)} were"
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
        parts: list[object] = [f"{who}, founder or not, was drawn at its birth to be "]
        for index, name in enumerate(born):
            parts += [", " if index else "", f"of the kind {name} with probability ", shares[name]]
        otherwise = f", and otherwise of the kind {DEFAULT_KIND}" if shares[DEFAULT_KIND] else ""
        return clause(*parts, otherwise)

    def _introductions(self) -> Clause:
        return joined(
            [
                self._introduction(word, generation)
                for generation, words in over_the_range(introductions_of, self._first).items()
                for word in words
                if generation <= self._first.generations
            ]
        )

    def _introduction(self, word: IntroductionSettings, generation: int) -> Clause:
        space = self._space
        names = [space.names[space.index(label)] for label in word.colours]
        values = dict(word) | {"generation": generation, "colours": listing(names, len(names))}
        return self.fill(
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
        return clause("each new agent was ", phrase, *self._own_keys(said, values, ""), works=works)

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
        return self.fill(template, dict(group.start))

    def _has(self, group: GroupSettings, trait: str) -> bool:
        return trait in learner_traits(group.learner, self._plugins)

    def _inventors(self, usual: Clause) -> Clause:
        """`usual` is the clause of `communication.invention`, which some learners narrow."""
        if usual.goes_without_saying:
            return usual
        when_needed = self.fill(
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
            return self.fill(
                "in a game, the hearer guessed a colour, and both players learned from a reward "
                "that fell with its error as a Gaussian of deviation {tolerance}"
            )
        clauses = [
            self._component(GAME, "in a game, "),
            clause("both players remembered a success"),
        ]
        if games.feedback == "always":
            clauses[1] = clause("the hearer remembered every game, and the speaker its successes")
        if rewarded:
            who = f"agents of {listing(rewarded, most=len(rewarded))}"
            text = " instead made their own guesses, and learned from that chance as a reward"
            clauses.append(clause(who + text))
        return joined(clauses)

    def types(self) -> Clause:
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
        parts: list[object] = ["we also measured "]
        for index, name in enumerate(names):
            parts += [_separator(index, len(names))]
            parts += [name if name in catalogue.BUILT_IN else f"the plug-in {name}"]
            reads = catalogue.built_in(name).reads if name in catalogue.BUILT_IN else ()
            if "communication.tolerance" in reads:
                parts += self.fill(" (with a tolerance of {tolerance})").parts
        return clause(*parts) if names else NOTHING


def _separator(index: int, count: int) -> str:
    """What comes before an item of `a, b and c`."""
    if index == 0:
        return ""
    return " and " if index == count - 1 else ", "
