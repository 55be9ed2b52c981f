"""What a learner is told, and the interface that every learner has, built in or plugged in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from huechain.learners.arrays import Bools, Floats, Ints, read_only
from huechain.learners.component import Component, Section, Share, setting
from huechain.learners.fast import plain_only
from huechain.learners.spaces.space import Label, Space

if TYPE_CHECKING:
    from huechain.learners.fast.twins import Twin

_UNSTATED = {"reliability": np.nan, "positive": True, "cue": ""}


class Examples(NamedTuple):
    """Pairings of a term with a colour, as columns, in the order in which they were heard.

    Terms are numbers, lowest for the oldest word. Colours are indices into the space, or real
    hues for a learner that takes them. The last three columns are `None` unless they were given.
    """

    term: Ints
    colour: NDArray[Any]
    reliability: Floats | None = None
    positive: Bools | None = None
    cue: NDArray[np.str_] | None = None

    @property
    def plain(self) -> bool:
        """Whether there is nothing but terms and colours."""
        return self.reliability is None and self.positive is None and self.cue is None

    def column(self, name: str) -> NDArray[Any]:
        """A column, with NaN, true or no cue standing in for one that was not given."""
        values: NDArray[Any] | None = getattr(self, name)
        return np.full(len(self.term), _UNSTATED[name]) if values is None else values

    def where(self, rows: Bools | Ints) -> "Examples":
        """Some of the examples."""
        return Examples._make(None if column is None else column[rows] for column in self)

    @staticmethod
    def joined(batches: Sequence["Examples"]) -> "Examples":
        """One batch after another."""
        if all(batch.plain for batch in batches):
            terms, colours, *_ = zip(*batches, strict=True)
            return Examples(np.concatenate(terms), np.concatenate(colours))
        return Examples._make(
            np.concatenate([batch.column(name) for batch in batches])
            if any(getattr(batch, name) is not None for batch in batches)
            else None
            for name in Examples._fields
        )


NO_EXAMPLES = Examples(np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64))


class LearnerSettings(Section):
    """The `[learner]` keys that every learner has. Subclass it to add your own."""

    salient_hues: list[Label] = Field(default=[], description="Colours that are always remembered.")
    background_salience: Share = setting(
        0.05,
        "Background salience",
        "The chance of remembering any other colour, once some are salient.",
        always_stated=True,
    )

    function_keys: ClassVar[tuple[str, ...]] = ()
    """Keys whose value names a user's function, which the blueprint then holds."""

    @classmethod
    def defaults_on(cls, space: Space) -> dict[str, Any]:
        """Defaults that differ on this space."""
        return {
            key: value for key, value in space.learner_defaults.items() if key in cls.model_fields
        }

    def unused(self, space: Space) -> dict[str, str]:
        """Keys that have no effect beside the other settings, each with the reason."""
        return {} if self.salient_hues else {"background_salience": "no hue is salient"}


class Lexicon(NamedTuple):
    """A learner's terms, oldest first, and a row of memberships for each."""

    terms: Ints
    membership: Floats


@dataclass(frozen=True, eq=False)
class Blueprint:
    """What the learners of one group have in common. Raises `ValueError` if it does not fit."""

    learner: type["Learner"]
    settings: Any
    """An instance of the learner's own `Settings`."""
    space: Space
    need: Floats
    words: tuple[str, ...] = ()
    """The spellings of the first terms: those of the start system or of a table of examples."""
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """The functions that the settings' `function_keys` name, by key."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "need", read_only(np.asarray(self.need)))
        if not self.learner.fits(self.space):
            raise ValueError(
                f"this learner does not fit the {self.space.kind} space. "
                f"Set space.kind to {' or '.join(self.learner.spaces)}, or choose another learner"
            )
        if not self.salience @ self.need > 0:
            raise ValueError("no colour is both needed and remembered. Raise background_salience")
        self.learner.check(self)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the shared tables, which are computed again when they are needed."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A blueprint never changes, so copies of a learner share it."""
        return self

    def indices(self, key: str) -> list[int]:
        """The colours that a setting lists."""
        try:
            return [self.space.index(label) for label in getattr(self.settings, key)]
        except ValueError as error:
            raise ValueError(f"in learner.{key}, {error}") from None

    @cached_property
    def salience(self) -> Floats:
        """The chance that each colour is remembered."""
        salient = self.indices("salient_hues")
        salience = np.full(self.space.size, self.settings.background_salience if salient else 1.0)
        salience[salient] = 1
        return read_only(salience)

    @cached_property
    def shared(self) -> Any:
        """What the learner's `prepare` computed."""
        return self.learner.prepare(self)

    @cached_property
    def twin(self) -> "Twin | None":
        """The compiled stand-in for the learner's `fit`. It is the core's one way into `fast/`."""
        from huechain.learners.fast.twins import twin_of

        return twin_of(self)


class Learner(Component):
    """Remembers examples, and turns them into the membership of each colour in each term.

    A subclass writes `curve`, or `fit` if its terms affect one another. Either must depend only
    on its arguments, the settings and `self.rng()`, so that looking at an agent changes nothing.
    To keep state from one example to the next, subclass `StepwiseLearner`.
    """

    Settings: ClassVar[type[LearnerSettings]] = LearnerSettings
    spaces: ClassVar[tuple[str, ...]] = ()
    """The kinds of space that it fits. Empty means every kind, a user's included."""
    reads: ClassVar[tuple[str, ...]] = ()
    """Which of the columns `reliability`, `positive` and `cue` it understands."""
    real_hues: ClassVar[bool] = False
    """Whether it takes hues between the whole numbers."""
    invents_when_needed: ClassVar[bool] = False
    """Whether, in a game, it invents only if its word fits another colour on show as well as the
    topic, or it has no word. The chance is then `communication.invention`."""

    def __init__(self, blueprint: Blueprint, seed: int = 0, known: Sequence[int] = ()) -> None:
        self.blueprint = blueprint
        self.space = blueprint.space
        self.settings = blueprint.settings
        self.seed = seed
        self._known = known
        self._examples = NO_EXAMPLES
        self._unstored: list[Any] = []
        """Examples not yet stored, flat: term, colour, term, ..."""
        self._lexicon: Lexicon | None = None
        """`None` whenever it has heard something since it was last fitted."""

    def __init_subclass__(cls) -> None:
        """A changed learner is no longer the one that its parent's phrase describes."""
        super().__init_subclass__()
        if "phrase" not in vars(cls):
            cls.phrase = ""
            if "citations" not in vars(cls):
                cls.citations = ()

    def curve(self, colours: NDArray[Any]) -> Floats:
        """The membership of every colour in a term, given one or more examples of it."""
        raise NotImplementedError(f"{type(self).__name__} must define `curve` or `fit`")

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        """A row of memberships for each of `terms`. One that was never heard is 0.5 throughout."""
        membership = np.full((len(terms), self.space.size), 0.5)
        for row, term in enumerate(terms):
            colours = examples.colour[examples.term == term]
            if len(colours):
                membership[row] = self._checked(self.curve(colours), (self.space.size,))
        return membership

    @classmethod
    def fits(cls, space: Space) -> bool:
        """Whether it can learn on this space."""
        return not cls.spaces or space.kind in cls.spaces

    @classmethod
    def phrase_on(cls, space_kind: str) -> str:
        """What the methods paragraph calls it on this kind of space."""
        return cls.phrase

    @classmethod
    def details_on(cls, space: Space, settings: Any) -> str:
        """Its `details`, where `{key}` names a key and `{meanings}` stands for the space's."""
        return cls.details

    @classmethod
    def citations_on(cls, space_kind: str) -> tuple[str, ...]:
        """The full references of the works that `phrase_on` names."""
        return cls.citations

    @classmethod
    def check(cls, blueprint: Blueprint) -> None:
        """Raise `ValueError` if the settings do not fit the space. Runs before any run starts."""

    @classmethod
    def check_input(cls, blueprint: Blueprint, most: int, whole_hues: bool) -> None:
        """Raise `ValueError` if a life of `most` examples, whole hues or not, could fail."""

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Any:
        """Compute, once, what every learner will read as `self.shared` and never change."""

    @property
    def shared(self) -> Any:
        """What `prepare` computed."""
        return self.blueprint.shared

    def rng(self) -> np.random.Generator:
        """A generator of this learner's own, which starts alike until it hears something more."""
        return np.random.default_rng([self.seed, len(self.examples.term)])

    def learn(self, examples: Examples) -> None:
        """Remember a batch of examples."""
        earlier = self.examples
        self._examples = (
            examples if earlier is NO_EXAMPLES else Examples.joined([earlier, examples])
        )
        self._lexicon = None

    def hear(self, term: int, colour: Any) -> None:
        """Remember one example."""
        self._unstored += term, colour
        self._lexicon = None

    def take_games(self, games: Examples, kept: Bools) -> None:
        """What the engine calls after a round, with every word and topic, and which to remember."""
        if kept.any():
            self.learn(games.where(kept))

    @property
    def examples(self) -> Examples:
        """All that it remembers."""
        if self._unstored:
            terms, colours = self._unstored[::2], self._unstored[1::2]
            self._unstored = []
            batch = Examples(np.array(terms), np.array(colours))
            self._examples = Examples.joined([self._examples, batch])
        return self._examples

    def lexicon(self) -> Lexicon:
        """Every term that it knows, with its memberships."""
        if self._lexicon is None and (twin := self._twin()):
            twin.fit([self])
        if self._lexicon is None:
            examples = self.examples
            terms = np.array(sorted({*examples.term.tolist(), *self._known}), dtype=np.int64)
            shape = (len(terms), self.space.size)
            membership = self.fit(examples, terms) if len(terms) else np.zeros(shape)
            self._lexicon = Lexicon(terms, self._checked(membership, shape))
        return self._lexicon

    def log_membership(self) -> Floats:
        """The log of the lexicon's memberships. Override it if one can be too small for a float."""
        with np.errstate(divide="ignore"):
            return np.log(self.lexicon().membership)

    def _twin(self) -> "Twin | None":
        """The twin that may fit it, which is declared for an exact class."""
        if plain_only() or type(self) is not self.blueprint.learner:
            return None
        return self.blueprint.twin

    def _checked(self, membership: Floats, shape: tuple[int, ...]) -> Floats:
        membership = np.ascontiguousarray(membership, dtype=float)
        if membership.shape != shape:
            raise ValueError(
                f"memberships have the shape {membership.shape}, and must have {shape}"
            )
        return membership


def private_draw(seed: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
    """A number in [0, 1) that is fixed by a learner's seed and two whole numbers.

    It is the mix of SplitMix64 (Steele, Lea & Flood, 2014). Arrays broadcast.
    """
    state = np.asarray(seed).astype(np.uint64)
    with np.errstate(over="ignore"):
        for part in (first, second):
            state = state + (np.asarray(part) + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
            state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            state = state ^ (state >> np.uint64(31))
    return np.asarray((state >> np.uint64(11)) / 2.0**53)
