"""The settings of the Bayesian learner. Every extension is off by default."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from huechain.learners.base import LearnerSettings
from huechain.learners.component import Section, Share, setting
from huechain.learners.spaces.space import Label, Space

Decision = Literal["average", "sample", "map"]
Sampling = Literal["strong", "weak"]


class HypothesisSpace(Section):
    """One member of a union of hypothesis spaces."""

    name: str = Field(default="", description="A label for the reader.")
    weight: float = Field(default=1.0, gt=0, description="Its share of the prior, before any cue.")
    sets: list[Annotated[list[Label], Field(min_length=1)]] = Field(
        default=[], description="Each hypothesis as a list of colours. Empty means the space's own."
    )
    prior: list[Annotated[float, Field(gt=0)]] = Field(
        default=[], description="A weight for each of `sets`. Empty means equal weights."
    )
    cues: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(
        default={},
        description="The chance of each linguistic cue, if the word's meaning is of this kind.",
    )


class CommonSettings(LearnerSettings):
    """The keys of `bayes` and its variants.

    `decision` and `sampling` are keys or constants, by the kind, so that no key can undo a kind.
    """

    if TYPE_CHECKING:

        @property
        def decision(self) -> Decision: ...
        @property
        def sampling(self) -> Sampling: ...

    reliability: Share | Literal["infer"] = setting(
        0.8,
        "Assumed reliability",
        "The paper's p: what the learner assumes of its input, whatever the noise "
        'really is. `"infer"` sums it out. On a taxonomy the default is 1.',
        always_stated=True,
        slider=(0, 1, 0.01),
    )
    knows_need: bool = Field(default=False, description="Whether sizes are sums of the need.")
    exponent: float = Field(
        default=1.0, gt=0, le=1000, description="The power to which the posterior is raised first."
    )
    near_miss: float = Field(
        default=0.0,
        ge=0,
        description="Above 0, a wrong example strays by a Gaussian of this deviation.",
    )
    exclusivity: float = Field(
        default=0.0,
        ge=0,
        le=1000,
        description="The weight of other terms' examples, as negative ones.",
    )
    secondary: list[str] = Field(
        default=[], description="Terms that neither exert nor feel exclusivity."
    )
    contrast: Share = Field(
        default=0.0, description="The bias against the meanings of earlier words."
    )
    prior: str = Field(
        default="",
        description='`"module:function"`, from the hypotheses\' sizes and members to their '
        "weights. Empty means the space's own prior.",
    )
    width_bias: float = Field(
        default=0.0,
        ge=-20,
        le=20,
        description="Multiplies the prior by size to this power. Above 0 it favours broad terms.",
    )
    basic_bias: float = Field(
        default=1.0,
        gt=0,
        le=1e6,
        description="Multiplies the prior of a taxonomy's basic-level nodes.",
    )
    hypotheses: list[HypothesisSpace] = Field(
        default=[], description="A union of hypothesis spaces, in place of the space's own."
    )

    function_keys: ClassVar[tuple[str, ...]] = ("prior",)

    def unused(self, space: Space) -> dict[str, str]:
        unused = super().unused(space)
        if not self.exclusivity:
            unused["secondary"] = "learner.exclusivity is 0"
        if self.decision == "map":
            unused["exponent"] = "the best hypothesis is the same at any power"
        if self.reliability == 1:
            unused["near_miss"] = "no example is taken to be wrong at learner.reliability = 1"
        if not space.has_basic_level:
            unused["basic_bias"] = "the space marks no basic level"
        elif self.hypotheses and all(part.sets for part in self.hypotheses):
            unused["basic_bias"] = "no space in learner.hypotheses is the tree's own"
        if self.sampling == "weak":
            unused["knows_need"] = "weak sampling ignores sizes"
        elif space.has_fixed_sizes and not self.hypotheses and not self.near_miss:
            unused["knows_need"] = "a node's size is its height"
        return unused


class _AnyDecision(Section):
    """Makes `decision` a key."""

    decision: Decision = Field(
        default="average", description="Average over, draw from, or take the top of the posterior."
    )


class _AnySampling(Section):
    """Makes `sampling` a key."""

    sampling: Sampling = Field(default="strong", description='`"weak"` drops the size principle.')


class BayesSettings(_AnySampling, _AnyDecision, CommonSettings):
    """The keys of `bayes`."""


class WeakSettings(_AnyDecision, CommonSettings):
    """The keys of `weak_bayes`."""

    sampling: ClassVar[Sampling] = "weak"


class MapSettings(_AnySampling, CommonSettings):
    """The keys of `map`."""

    decision: ClassVar[Decision] = "map"
