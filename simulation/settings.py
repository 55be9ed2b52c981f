"""The sections of a config that describe a model. Each key is declared here and nowhere else.

The keys of a learner, a space or another component are in that component's `Settings`.
"""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from huechain.learners.component import Section, Share, setting
from huechain.learners.spaces.space import MAX_COLOURS, Label, Space

MAX_AGENTS = 10_000
MAX_BOTTLENECK = 100_000
MAX_EXPOSURES = 1000
MAX_ROUNDS = 100_000
NETWORKS = ("complete", "ring", "lattice", "small_world", "scale_free")
KEYS_OF_SPEECH = ("transmission.", "noise.", "communication.", "population.contact")
"""How the dotted keys start that act only when agents talk, which generation 0 does not."""
SCORE_KEYS = ("informativeness", "frequency", "sharpness")
"""The keys of `[transmission]` that belong to a speaker, so that a kind may have its own."""
NAME_PATTERN = r"^[^.]+$"
"""A group's or kind's name is a part of dotted keys."""
DEFAULT_KIND = "default"
"""The kind of agent that has the share which the listed kinds leave over."""

Size = Annotated[int, Field(ge=1, le=MAX_AGENTS)]
Exposures = (
    Annotated[int, Field(ge=1, le=MAX_EXPOSURES)]
    | list[Annotated[int, Field(ge=0, le=MAX_EXPOSURES)]]
)


class OpenSection(Section):
    """A section that names a component. Keys that it does not know may be that component's."""

    model_config = ConfigDict(extra="allow")

    @property
    def other_keys(self) -> dict[str, Any]:
        """The keys that only a component could know, as they were given."""
        return dict(self.model_extra or {})


class SpaceSettings(OpenSection):
    """What words name, and how often each colour is talked about."""

    kind: str = setting("hue", "Space", "What words name.")
    need: str | list[Annotated[float, Field(ge=0)]] = setting(
        "uniform",
        "Need",
        "How often each colour is talked about: `uniform`, `wcs`, some of the survey's languages "
        "(`wcs:odd`, `wcs:even`, `wcs:1,5,9`), a list of weights, or a file.",
        can_be_scheduled=True,
    )
    need_smoothing: Share = setting(
        0.0, "Need smoothing (share)", "The share of uniform need mixed in.", can_be_scheduled=True
    )
    need_variation: float = setting(
        0.0,
        "Need variation",
        "Each run's need is multiplied by exp(s·f) for this s, and normalised. f is the run's own "
        "smooth noise over the colours, with variance 1.",
        clause="each run then multiplied that need by exp(s f) with s = {need_variation} and "
        "normalised it, where f was the run's own white noise over the colours, smoothed by a "
        "Gaussian of deviation {width} {unit} and scaled to variance 1",
        can_be_scheduled=True,
        slider=(0, 2, 0.05),
        ge=0,
        le=5,
    )

    def unused(self) -> dict[str, str]:
        """Keys that have no effect beside the others, each with the reason."""
        is_uniform = self.need == "uniform"
        return {"space.need_smoothing": "the need is uniform already"} if is_uniform else {}


class StartSettings(Section):
    """What generation 0 speaks."""

    system: str = setting(
        "english",
        "Start",
        "`english`, `none`, `random`, `untrained`, a file, or a survey language such as `wcs:12`. "
        "Off the hue circle the default is `random`.",
    )
    n_terms: int = setting(
        12,
        "Terms at the start",
        "How many words `random` or `untrained` has. With `random` the default never passes the "
        "number of colours.",
        ge=1,
        le=MAX_COLOURS,
    )

    def unused(self) -> dict[str, str]:
        """Keys that have no effect beside the others, each with the reason."""
        if self.system in ("random", "untrained"):
            return {}
        return {"n_terms": "start.system is not random or untrained"}


class GroupSettings(Section):
    """One group, with the keys in which it differs."""

    name: str = Field(
        pattern=NAME_PATTERN, description="Its name in tables and keys. It has no dot."
    )
    size: Size = setting(10, "Group size (agents)", "Its number of agents.", can_be_scheduled=True)
    learner: dict[str, Any] = setting({}, "Learner", "Keys that differ from `[learner]`.")
    start: StartSettings = setting(StartSettings(), "Start", "Keys that differ from `[start]`.")
    contact: Share = setting(
        0.0,
        "Contact (probability)",
        "The chance that an utterance which this group hears is from another group. The default "
        "is `population.contact`.",
        can_be_scheduled=True,
    )
    frozen: bool = setting(
        False,
        "Frozen",
        "The group speaks its start for ever, as a donor language. The whole population's "
        "measures and interviews leave it out.",
    )


class KindSettings(Section):
    """One kind of agent, with the keys in which it differs."""

    name: str = Field(
        pattern=NAME_PATTERN, description="Its name in tables and keys. It has no dot."
    )
    share: Share = setting(
        ..., "Share of births", "The chance that a newborn is of this kind.", slider=(0, 1, 0.01)
    )
    space: dict[str, Any] = setting(
        {}, "Perception", "Keys of perception that differ from `[space]`."
    )
    learner: dict[str, Any] = setting({}, "Learner", "Keys that differ from `[learner]`.")
    transmission: dict[str, Any] = setting(
        {}, "Speaker's score", "Its own `informativeness`, `frequency` or `sharpness`."
    )


class IntroductionSettings(Section):
    """A word that some adults hear from outside the population, once."""

    term: str = Field(description="The word. It may be one of the start's.")
    colours: list[Label] = Field(min_length=1, description="The colours that it is heard with.")
    speakers: Share = setting(
        1.0, "Adults who hear the word (share)", "The share of the adults who hear it."
    )
    examples: int = setting(
        1,
        "Examples of the word",
        "How often each of those adults hears it, with the colours in turn, in a random order.",
        ge=1,
        le=MAX_BOTTLENECK,
    )
    group: str = setting("", "Group", "The group whose adults hear it. Empty means everyone's.")


class PopulationSettings(OpenSection):
    """The agents, how they turn over, and who can hear whom."""

    size: Size = setting(
        10,
        "Population size (agents)",
        "The number of agents. In `laboratory` it is 1.",
        clause="the population had {size:agent}",
        always_stated=True,
        can_be_scheduled=True,
        slider=(1, 100, 1),
    )
    scheme: str = setting("generations", "Scheme", "How agents turn over.")
    network: str = setting(
        "complete",
        "Network",
        "`complete`, `ring`, `lattice`, `small_world`, `scale_free`, or a file of edges. With "
        "`replacement` the default is `ring`.",
    )
    degree: int = setting(
        4,
        "Degree (neighbours)",
        "The number of neighbours in a `ring`, where the default is 2, and the mean number in "
        "`small_world`. In `scale_free` the mean is degree × (1 − degree / (2 × size)).",
        ge=2,
        le=100,
        multiple_of=2,
    )
    rewiring: Share = setting(
        0.1, "Rewiring (probability)", "The chance that `small_world` moves an edge."
    )
    connected: bool = setting(
        False,
        "Connected",
        "Draw a `small_world` again until it is in one piece, and refuse a file of edges that is "
        "not.",
    )
    teachers: Annotated[int, Field(ge=1, le=1000)] | Literal["all"] = setting(
        "all",
        "Teachers",
        "How many of its neighbours a learner hears, drawn at its birth.",
        clause="a learner was given at most {teachers:teacher} at its birth",
        off_clause="",
    )
    contact: Share = setting(
        0.0,
        "Contact (probability)",
        "The chance that an utterance is from another group.",
        clause="an utterance was from another group with probability {contact}",
        always_stated=True,
        can_be_scheduled=True,
    )
    groups: list[GroupSettings] = setting([], "Groups", "Groups, in place of one `size`.")
    kinds: list[KindSettings] = setting(
        [], "Kinds", "Kinds of agent, drawn at birth. The share left over is the kind `default`."
    )

    @property
    def sizes(self) -> list[int]:
        """The size of each group. A population with no groups is one."""
        return [group.size for group in self.groups] or [self.size]

    @property
    def shares(self) -> dict[str, float]:
        """Each kind's share of the births, with the default first. It is empty with no kinds."""
        listed = {kind.name: kind.share for kind in self.kinds}
        # Shares such as 0.7, 0.2 and 0.1 must leave nothing over.
        return {DEFAULT_KIND: round(1 - sum(listed.values()), 12)} | listed if listed else {}

    @property
    def parts(self) -> list[str]:
        """The names of all that is measured apart: each group, and each kind that can be born."""
        kinds = [name for name, share in self.shares.items() if share]
        return [group.name for group in self.groups] + kinds

    @property
    def columns(self) -> list[str]:
        """Which of `group` and `kind` tell its agents apart."""
        return [name for name, some in (("group", self.groups), ("kind", self.kinds)) if some]

    def noun_of(self, part: str) -> str:
        """Whether one of `parts` is a `group` or a `kind`."""
        return "kind" if part in self.shares else "group"

    def contact_of(self, group: GroupSettings) -> float:
        """The chance that what a group hears is from another. A frozen group hears nothing."""
        if group.frozen or len(self.groups) < 2:
            return 0.0
        return group.contact if "contact" in group.model_fields_set else self.contact

    def unused(self) -> dict[str, str]:
        """Keys that have no effect beside the others, each with the reason."""
        unused = {}
        if self.groups:
            unused["population.size"] = "each group has its own size"
        if len(self.groups) < 2:
            unused["population.contact"] = "there is only one group"
        elif all(each.frozen or "contact" in each.model_fields_set for each in self.groups):
            unused["population.contact"] = "every group that learns sets its own"
        for group in self.groups:
            if group.frozen or len(self.groups) < 2:
                why = "a frozen group hears nothing" if group.frozen else "there is only one group"
                unused[f"population.groups.{group.name}.contact"] = why
        return unused


class Transmission(OpenSection):
    """How much a learner hears, and how its teachers choose their words."""

    bottleneck: int = setting(
        40,
        "Bottleneck (examples)",
        "Examples that a learner remembers in its life. In `laboratory`, the number of different "
        "colours that it is shown.",
        clause="a learner remembered {bottleneck:example} from its teachers",
        always_stated=True,
        can_be_scheduled=True,
        slider=(0, 200, 1),
        ge=0,
        le=MAX_BOTTLENECK,
    )
    exposures: Exposures = setting(
        1,
        "Exposures (showings)",
        "In `laboratory`, how often each of those colours is shown: one number for all, or a list "
        "with a count for every colour of the space.",
        can_be_scheduled=True,
    )
    production: str = setting(
        "best",
        "Production",
        "`best`: the word of highest score. `match`: a word in proportion to its score. "
        "`hypothesis`: a random word first, then a colour by need × membership.",
    )
    informativeness: float = setting(
        0.0,
        "Informativeness",
        "A word's score is its membership, divided by its size to this power.",
        clause="to score a word, its membership was divided by its size to the power "
        "{informativeness}",
        can_be_scheduled=True,
        ge=0,
        le=100,
    )
    frequency: float = setting(
        0.0,
        "Weight of frequency",
        "The score is multiplied by the word's number of examples to this power.",
        clause="to score a word, its membership was multiplied by its number of examples to the "
        "power {frequency}",
        can_be_scheduled=True,
        ge=0,
        le=100,
    )
    sharpness: float = setting(
        1.0,
        "Sharpness",
        "`match` raises the scores to this power before it draws.",
        clause="scores were raised to the power {sharpness} before a word was drawn",
        can_be_scheduled=True,
        gt=0,
    )
    consistency: float = setting(
        0.0,
        "Consistency",
        "In `laboratory`, how strongly a participant's earlier answers draw similar colours to "
        "the same words.",
        clause="a participant answered in a random order, and each word's chance was multiplied by "
        "(1 + the summed closeness of the colours already given that word) to the power "
        "{consistency}, where closeness was exp(−10 × distance / greatest distance)",
        can_be_scheduled=True,
        ge=0,
        le=20,
    )
    invention: Share = setting(
        0.002,
        "Invention (probability)",
        "The chance that an utterance is a new word.",
        clause="an utterance was a new word with probability {invention}",
        always_stated=True,
        can_be_scheduled=True,
        slider=(0, 0.05, 0.001),
    )
    fixed_terms: bool = setting(
        False,
        "Fixed terms",
        "Nothing is invented, and every learner knows the start's words.",
        clause="every learner knew the founders' words, and none was invented",
        off_clause="",
    )
    examples_per_term: int = setting(
        0,
        "Examples of each term",
        "Above 0, this replaces the bottleneck: the speaker takes each word in turn, and draws "
        "this many colours by need × membership. It needs `fixed_terms`.",
        clause="a learner remembered {examples_per_term:example} of each term from its teachers",
        off_clause="",
        can_be_scheduled=True,
        ge=0,
        le=MAX_BOTTLENECK,
    )

    @property
    def weighs_words(self) -> bool:
        """Whether a word's score is anything but its membership."""
        return bool(self.informativeness or self.frequency)

    @property
    def most_examples(self) -> int:
        """The bottleneck, with each colour counted as often as it can be shown."""
        if isinstance(self.exposures, list):
            return sum(sorted(self.exposures, reverse=True)[: self.bottleneck])
        return self.bottleneck * self.exposures

    @property
    def invention_rate(self) -> float:
        return 0.0 if self.fixed_terms else self.invention

    def unused(self) -> dict[str, str]:
        """Keys that have no effect beside the others, each with the reason."""
        unused = {}
        if self.fixed_terms:
            unused["transmission.invention"] = "the terms are fixed"
            unused["communication.invention"] = "the terms are fixed"
        if self.examples_per_term:
            for key in ("transmission.production", "transmission.bottleneck"):
                unused[key] = "transmission.examples_per_term replaces it"
        return unused


class Noise(Section):
    """What can go wrong between a teacher and a learner."""

    colour: Share = setting(
        0.1,
        "Colour noise (probability)",
        "The chance that the hearer pairs the word with a random colour. In `laboratory` the "
        "default is 0.",
        clause="a word was paired with a random colour with probability {colour}",
        always_stated=True,
        can_be_scheduled=True,
        slider=(0, 1, 0.01),
    )
    word: Share = setting(
        0.0,
        "Word noise (probability)",
        "The chance that the speaker says another word it knows.",
        clause="a speaker said another of its words with probability {word}",
        can_be_scheduled=True,
    )
    jitter: float = setting(
        0.0,
        "Jitter (distance)",
        "The hearer misperceives the colour by up to this distance: hues, CIELAB units, height in "
        "the tree, or steps on the grid.",
        clause="hearers misperceived colours by up to {jitter} {unit}",
        can_be_scheduled=True,
        ge=0,
        le=10_000,
    )


class Communication(OpenSection):
    """The games that peers play after each generation's learning."""

    rounds: int = setting(
        0,
        "Rounds of games",
        "Rounds after the learning of each generation.",
        clause="each generation played {rounds:round} of games",
        off_clause="no games were played",
        can_be_scheduled=True,
        ge=0,
        le=MAX_ROUNDS,
    )
    games: int = setting(
        10,
        "Games in a round",
        "Games that each adult starts in a round, each with a random neighbour.",
        clause="in a round, each adult started {games:game} with {partner}",
        always_stated=True,
        can_be_scheduled=True,
        ge=1,
        le=MAX_ROUNDS,
    )
    game: str = setting(
        "guess",
        "Game",
        "`guess`: the hearer guesses the colour. `discriminate`: it picks the colour from those "
        "on show.",
    )
    tolerance: Annotated[float, Field(gt=0)] | Literal["auto"] = setting(
        "auto",
        "Tolerance (distance)",
        "How far off a guess may be: the σ of `guess` and of `success`. `auto` is hues / 20, √500 "
        "on chips, and elsewhere a fifth of the greatest distance.",
    )
    context: int = setting(
        2, "Colours on show", "Colours on show in `discriminate`, the topic included.", ge=2
    )
    least_distance: float = setting(
        0.0,
        "Least distance on show (distance)",
        "The colours on show in `discriminate` are at least this far apart, whatever agents "
        "perceive. Every colour that can be a topic must have such a display.",
        clause="the colours on show were at least {least_distance} {unit} apart",
        off_clause="",
        can_be_scheduled=True,
        ge=0,
    )
    feedback: Literal["success", "always"] = setting(
        "success",
        "Feedback",
        "When the hearer remembers the word with the topic. Some learners, such as "
        "`moving_prototype`, always remember a word that is new to them.",
    )
    invention: Share = setting(
        0.0,
        "Invention in games (probability)",
        "The chance that the word in a game is a new one. Some learners, such as "
        "`moving_prototype`, invent only when their word does not single out the topic.",
        clause="the word in a game was new with probability {invention}",
        can_be_scheduled=True,
    )

    def tolerance_on(self, space: Space) -> float:
        """The tolerance as a distance in the space."""
        return space.tolerance if self.tolerance == "auto" else self.tolerance

    def unused(self) -> dict[str, str]:
        """Keys that have no effect beside the others, each with the reason."""
        if self.rounds:
            return {}
        keys = (type(self).model_fields.keys() | self.other_keys.keys()) - {"rounds"}
        return {f"communication.{key}": "communication.rounds is 0" for key in keys}


SECTIONS: dict[str, type[Section]] = {
    "space": SpaceSettings,
    "population": PopulationSettings,
    "transmission": Transmission,
    "noise": Noise,
    "communication": Communication,
    "start": StartSettings,
}
