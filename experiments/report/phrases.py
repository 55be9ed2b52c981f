"""One set of settings as clauses of the methods paragraph. Components supply their own."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from huechain.experiments.analysis import catalogue
from huechain.experiments.config.keys import Document, dotted, shown
from huechain.experiments.config.learners import DEFAULT_KIND, choose_learner, takes_rewards
from huechain.experiments.config.parts import (
    GAME,
    PRODUCTION,
    SCHEME,
    SPACE,
    Role,
    described,
    description_of,
)
from huechain.experiments.config.resolved import Timeline, groups_of
from huechain.experiments.config.schedule import changes_by_generation
from huechain.experiments.config.schema import GroupSettings
from huechain.experiments.config.starts import start_phrase
from huechain.experiments.errors import listing
from huechain.learners.references import KAY_MAFFI
from huechain.learners.registry import BUILT_IN
from huechain.learners.spaces.space import Space
from huechain.simulation.graphs import shape_of
from huechain.simulation.production import EachWord

_UNITS = {"hue": "hues", "chips": "CIELAB units", "taxonomy": "units of the tree's height"}
_ALWAYS_STATED = ("reliability", "background_salience")


class Value(str):
    """A setting's value within a clause. Those of a sweep can be listed in its place."""


class Clause(NamedTuple):
    """A sentence, without its capital or its stop, as fixed words and `Value`s."""

    parts: tuple[str, ...]
    works: tuple[str, ...] = ()
    goes_without_saying: bool = False
    """True of what is switched off, which is stated only beside runs in which it is on."""


def clause(*parts: object, works: Sequence[str] = (), off: bool = False) -> Clause:
    """Any part that is not text becomes a `Value`."""
    texts = [part if isinstance(part, str) else _value(part) for part in parts]
    return Clause(tuple(texts), tuple(works), off)


def _value(value: object) -> Value:
    return Value(f"{value:g}" if isinstance(value, float) and value.is_integer() else shown(value))


class Phrases:
    """The clauses for one set of settings. `plugins` holds what each plug-in said of itself."""

    def __init__(self, timeline: Timeline, space: Space, plugins: Mapping[str, Document]) -> None:
        self._timeline, self._space, self._plugins = timeline, space, plugins
        self._settings = timeline[0]
        self._groups = groups_of(self._settings, space.size)
        self._units = space.unit

    def clauses(self) -> list[Clause]:
        """Always the same topics, in the same order."""
        settings = self._settings
        noise, transmission = settings.noise, settings.transmission
        return [
            clause("a run ended at generation ", settings.generations),
            self._colours(),
            self._need(),
            self._population(),
            self._network(),
            self._part(SCHEME, "over time, "),
            self._by_group(self._learner),
            self._by_group(self._start),
            self._examples(),
            self._production(),
            self._score(),
            self._vocabulary(),
            clause("a word was paired with a random colour with probability ", noise.colour),
            clause("a speaker said another word with probability ", noise.word, off=not noise.word),
            clause(
                *("hearers misperceived colours by up to ", noise.jitter, f" {self._units}"),
                off=not noise.jitter,
            ),
            *self._games(transmission.fixed_terms),
            self._schedule(),
            self._types(),
            self._measures(),
        ]

    def clauses_on_people(self) -> list[Clause]:
        """For a lab's own chains: only their colours, and how they were measured, are known."""
        return [self._colours("participants"), self._need("in the measures, "), self._types()]

    def _colours(self, who: str = "agents") -> Clause:
        text, works = self._space.describe()
        values = described(SPACE, self._settings.space.kind, self._plugins)["settings"]
        values |= self._settings.space.other_keys | {"size": self._space.size}
        return clause(f"{who} named ", text.format_map(values), works=works)

    def _need(self, opening: str = "") -> Clause:
        need, smoothing = self._settings.space.need, self._settings.space.need_smoothing
        if need == "uniform":
            return clause(f"{opening}every colour was needed equally often")
        if isinstance(need, list):
            source = "a list of weights"
        elif need == "wcs":
            source = "the World Color Survey"
        elif need.startswith("wcs:"):
            source = f"the World Color Survey's languages ({need.removeprefix('wcs:')})"
        else:
            source = need
        mixed = [", mixed with ", smoothing, " of a uniform one"] if smoothing else []
        return clause(f"{opening}the need came from ", Value(source), *mixed)

    def _population(self) -> Clause:
        population = self._settings.population
        if not population.groups:
            return clause("the population's size was ", population.size)
        parts: list[object] = ["the population's groups were "]
        for index, group in enumerate(population.groups):
            parts += [_separator(index, len(population.groups)), group.name]
            parts += [" (of size ", group.size, ")"]
        if len(population.groups) > 1:
            parts += [", and an utterance was from another group with probability "]
            parts += [population.contact]
        return clause(*parts)

    def _network(self) -> Clause:
        population = self._settings.population
        shapes = [shape_of(population, group.size).phrase() for group in self._groups]
        parts: list[object] = ["agents lived on ", Value(shapes[0])]
        if len(set(shapes)) > 1:
            each = [f"{shape} ({g.name})" for shape, g in zip(shapes, self._groups, strict=True)]
            parts = ["the groups lived on ", listing(each, most=len(each))]
        elif len(shapes) > 1:
            parts[0] = "each group lived on "
        if population.teachers != "all":
            parts += [", where a learner heard at most ", population.teachers, " of its neighbours"]
        return clause(*parts)

    def _by_group(self, describe: Callable[[GroupSettings], Clause]) -> Clause:
        each = [describe(group) for group in self._groups]
        if len(set(each)) == 1:
            return each[0]
        parts: list[str] = []
        for index, (group, own) in enumerate(zip(self._groups, each, strict=True)):
            parts += ["; " if index else "", f"in the group {group.name}, ", *own.parts]
        return clause(*parts, works=[work for own in each for work in own.works])

    def _learner(self, group: GroupSettings) -> Clause:
        kind = group.learner.get("kind", DEFAULT_KIND)
        if kind in BUILT_IN:
            choice = choose_learner(group.learner, self._space, None)
            phrase = choice.learner.phrase_on(self._space.kind) or f"the learner {kind}"
            works = choice.learner.citations_on(self._space.kind)
            keys = {
                key: value
                for key, value in choice.resolved().items()
                if key not in ("kind", *choice.idle)
                and (key in _ALWAYS_STATED or value != choice.defaults[key])
            }
        else:
            said = self._plugins.get(kind, {})
            phrase, works = f"the plug-in learner {kind}", said.get("citations", ())
            if "phrase" in said:
                phrase = f"{said['phrase']} ({phrase})"
            # A folder of format 1 does not say which keys its plug-in has.
            known = said.get("settings", group.learner)
            keys = {key: group.learner.get(key, known[key]) for key in known if key != "kind"}
            if not keys.get("salient_hues"):
                keys.pop("salient_hues", None)
                keys.pop("background_salience", None)
        return clause("each agent was ", phrase, *_with(keys), works=works)

    def _start(self, group: GroupSettings) -> Clause:
        return clause("the founders spoke ", Value(start_phrase(group.start)))

    def _examples(self) -> Clause:
        transmission = self._settings.transmission
        if transmission.examples_per_term:
            each = transmission.examples_per_term
            return clause("a learner remembered ", each, " examples of each term")
        return clause("a learner remembered ", transmission.bottleneck, " examples")

    def _production(self) -> Clause:
        if self._settings.transmission.examples_per_term:
            return clause("speakers ", description_of(EachWord)["phrase"])
        return self._part(PRODUCTION, "speakers ")

    def _score(self) -> Clause:
        transmission = self._settings.transmission
        frequency, informativeness = transmission.frequency, transmission.informativeness
        return clause(
            *("a word's score was its membership, times its number of examples to the power ",),
            *(frequency, ", over its size to the power ", informativeness),
            off=not (frequency or informativeness),
        )

    def _vocabulary(self) -> Clause:
        transmission = self._settings.transmission
        if transmission.fixed_terms:
            return clause("every learner knew the founders' words, and none was invented")
        return clause("an utterance was a new word with probability ", transmission.invention)

    def _games(self, fixed_terms: bool) -> list[Clause]:
        games = self._settings.communication
        last = self._settings.generations
        if not any(then.communication.rounds for at, then in self._timeline.items() if at <= last):
            return [clause("no games were played", off=True), Clause((), (), True)]
        remembered = "both players remembered a success"
        if games.feedback == "always":
            remembered = "the hearer remembered every game, and the speaker its successes"
        alone = all(
            sum(group.size for group in groups_of(then, self._space.size)) == 1
            for then in self._timeline.values()
        )
        partners = " with itself" if alone else " with its neighbours"
        amount = clause(
            *("after each generation's learning, the rounds of games numbered ", games.rounds),
            *(", and in each an adult started ", games.games, partners),
        )
        game = self._part(GAME, "in a game, ")
        parts: list[object] = [*game.parts, f"; {remembered}"]
        rewarded = [g.name for g in self._groups if takes_rewards(g.learner, self._plugins)]
        if len(rewarded) == len(self._groups):
            parts = [
                "in a game, the hearer guessed a colour, and both players learned from a reward "
                "that fell with its error as a Gaussian of deviation ",
                *(float(f"{games.tolerance_on(self._space):.4g}"), f" {self._units}"),
            ]
        elif rewarded:
            parts += [
                f"; agents of {listing(rewarded, most=len(rewarded))} instead made their own "
            ]
            parts += ["guesses, and learned from that chance as a reward"]
        if games.invention and not fixed_terms:
            parts += ["; the word was new with probability ", games.invention]
        return [amount, clause(*parts, works=game.works)]

    def _part(self, role: Role, opening: str) -> Clause:
        """A component's own phrase, in which `{key}` stands for a setting."""
        name, settings = role.name_in(self._settings), self._settings
        said, given = described(role, name, self._plugins), role.own_keys_in(settings)
        own = {key: given.get(key, default) for key, default in said["settings"].items()}
        transmission = settings.transmission
        weighted = transmission.informativeness or transmission.frequency
        tolerance = float(f"{settings.communication.tolerance_on(self._space):.4g}")
        fillers: dict[str, list[object]] = {
            **{key: [value] for key, value in dict(getattr(settings, role.section)).items()},
            **{key: [value] for key, value in own.items()},
            "tolerance": [tolerance, f" {self._units}"],
            "score": ["score" if weighted else "membership"],
            "to_the_sharpness": [],
        }
        if transmission.sharpness != 1:
            fillers["to_the_sharpness"] = [" to the power ", transmission.sharpness]
        parts: list[object] = [opening]
        for index, piece in enumerate(re.split(r"\{(\w+)\}", said["phrase"])):
            parts += fillers.get(piece, [f"{{{piece}}}"]) if index % 2 else [piece]
        unstated = {key: value for key, value in own.items() if f"{{{key}}}" not in said["phrase"]}
        if not said["phrase"]:
            parts = [f"the {role.noun} was {name}"]
        elif name not in role.built_in:
            parts.append(f" (the {role.noun} {name})")
        return clause(*parts, *_with(unstated), works=said["citations"])

    def _schedule(self) -> Clause:
        schedule = changes_by_generation(self._settings.schedule)
        changes = [
            f"{key} to {shown(value)} at generation {generation}"
            for generation, keys in schedule.items()
            for key, value in dotted(keys).items()
            if generation <= self._settings.generations
        ]
        if not changes:
            return clause("no setting changed during a run", off=True)
        changed = listing(changes, most=max(20, len(changes)))
        return clause("those were the first settings, and a schedule changed ", changed)

    def _types(self) -> Clause:
        space = self._settings.space
        if space.kind == "hue" and space.unique_hues:
            text = "terms and systems were classified by the types of Kay & Maffi"
            return clause(text, works=[KAY_MAFFI])
        if space.kind == "chips" and space.foci:
            return clause("systems were classified by which of six focal chips shared a word")
        return Clause((), (), True)

    def _measures(self) -> Clause:
        named = []
        for name in self._settings.record.measures:
            if name not in catalogue.ALWAYS:
                named.append(name if name in catalogue.BUILT_IN else f"the plug-in {name}")
        if not named:
            return Clause((), (), True)
        return clause("we also measured ", listing(named, most=len(named)))


def _with(keys: Document) -> list[object]:
    parts: list[object] = []
    for index, (key, value) in enumerate(keys.items()):
        parts += [_separator(index, len(keys)) or ", with ", f"{key} = ", _value(value)]
    return parts


def _separator(index: int, count: int) -> str:
    """What comes before an item of `a, b and c`."""
    if index == 0:
        return ""
    return " and " if index == count - 1 else ", "
