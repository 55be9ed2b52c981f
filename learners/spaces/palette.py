"""Chips in CIELAB, such as those of the World Color Survey, and how they look to agents."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from huechain.learners.arrays import Bools, Floats, Ints, read_only
from huechain.learners.component import Section, Share, setting
from huechain.learners.references import WORLD_COLOR_SURVEY
from huechain.learners.spaces.cielab import TYPICAL_HEX, lab_to_srgb, srgb_to_hex, typical_lab
from huechain.learners.spaces.space import Label, Layout, Read, Space, balls, plain_spelling

NAMED_FOCI = {
    "english": ("A0", "J0", "G3", "C9", "F17", "F29"),
    "wcs": ("A0", "J0", "G1", "C9", "F17", "F29"),
}
"""White, black, red, yellow, green and blue, as cells of the survey's grid.

Each of `english` is among the best examples of that word in Berlin & Kay (1969). `wcs` has the
cells that the survey's speakers most often chose as best examples.
"""
_BALL_RADII = np.geomspace(8, 140, 24)
_UNCHANGED_CHROMA = 30


class ChipSettings(Section):
    """Which chips there are, whoever sees them."""

    palette: str = setting("", "Palette", "A file of chips. Empty means the survey's 330.")
    foci: list[int | str] | Literal["english", "wcs"] = setting(
        [],
        "Foci",
        "Six chips: white, black, red, yellow, green and blue. `wcs` means the survey's commonest "
        "best examples: A0, J0, G1, C9, F17 and F29. `english` means Berlin & Kay's, whose red is "
        "G3. They give each system a `system_type`, and change no run.",
    )


class Perception(Section):
    """Weights on the axes, a knee in chroma, a pull on hue, and lighter warm colours, in turn.

    The defaults do nothing.
    """

    lightness: float = setting(
        1.0,
        "Weight of L*",
        "Agents perceive L* as multiplied by this. Below 1, lightness counts for less than in "
        "CIELAB.",
        clause="agents perceived L* as multiplied by {lightness}",
        ge=0,
        le=10,
    )
    red_green: float = setting(
        1.0,
        "Weight of a*",
        "Agents perceive a* as multiplied by this. At 0 they have no red-green signal, roughly as "
        "a dichromat has none.",
        clause="agents perceived a* as multiplied by {red_green}",
        ge=0,
        le=10,
    )
    blue_yellow: float = setting(
        1.0,
        "Weight of b*",
        "Agents perceive b* as multiplied by this. Below 1, the blue-yellow signal is weaker than "
        "CIELAB has it.",
        clause="agents perceived b* as multiplied by {blue_yellow}",
        ge=0,
        le=10,
    )
    chroma_knee: float = setting(
        0.0,
        "Chroma knee (CIELAB units)",
        "Agents perceive a chroma C as 30·ln(1 + C/k)/ln(1 + 30/k) for this k. 0 turns it off. "
        "Measures stay in plain CIELAB.",
        clause="agents perceived a chroma C as 30 ln(1 + C/k)/ln(1 + 30/k) with k = {chroma_knee}",
        off_clause="",
        ge=0,
    )
    # Past 1, hues would change places.
    hue_pull: Share = setting(
        0.0,
        "Hue pull",
        "Agents perceive a hue angle h as h − pull·sin(h − `pull_towards`), so that the hues near "
        "that one look more alike. It acts after the weights and the knee.",
        clause="agents perceived a hue angle h as h − s sin(h − t), in radians, with "
        "s = {hue_pull} and t = {pull_towards}°",
    )
    pull_towards: float = setting(
        225.0,
        "Pull towards (degrees)",
        "A hue angle in degrees: −a* (green) is 180, and −b* (blue) is 270.",
        ge=0,
        le=360,
    )
    warm_lightness: float = setting(
        0.0,
        "Lightness of warm colours",
        "Agents perceive L* as raised by w·C·(1 − cos(h − `pull_towards`)) for this w, so that "
        "vivid colours of the opposite hues look lighter. It acts last.",
        clause="agents perceived L* as raised by w C (1 − cos(h − t)), for their chroma C and hue "
        "angle h, with w = {warm_lightness} and t = {pull_towards}°",
        off_clause="",
        ge=0,
        le=10,
    )

    def apply(self, lab: Floats) -> Floats:
        """Where rows of L*, a* and b* seem to lie."""
        seen: Floats = lab * np.array([self.lightness, self.red_green, self.blue_yellow])
        if self.chroma_knee:
            seen[:, 1:] *= self._compression(np.hypot(seen[:, 1], seen[:, 2]))[:, None]
        chroma, hue = np.hypot(seen[:, 1], seen[:, 2]), np.arctan2(seen[:, 2], seen[:, 1])
        coolest = np.radians(self.pull_towards)
        if self.hue_pull:
            hue -= self.hue_pull * np.sin(hue - coolest)
            seen[:, 1], seen[:, 2] = chroma * np.cos(hue), chroma * np.sin(hue)
        seen[:, 0] += self.warm_lightness * chroma * (1 - np.cos(hue - coolest))
        return seen

    def _compression(self, chroma: Floats) -> Floats:
        """What the knee multiplies each chroma by."""
        perceived = (
            _UNCHANGED_CHROMA
            * np.log1p(chroma / self.chroma_knee)
            / np.log1p(_UNCHANGED_CHROMA / self.chroma_knee)
        )
        return np.asarray(perceived / np.where(chroma > 0, chroma, 1))


class PaletteSettings(Perception, ChipSettings):
    """The keys of chips."""


PLAIN = Perception()
PERCEPTION_KEYS = tuple(f"space.{key}" for key in Perception.model_fields)
"""They change what agents see, and no measure."""


class Palette(Space):
    """Chips at positions in CIELAB. `grid` gives each one's Munsell row (A is 0) and column.

    `perception` moves the chips as learners see them, and so changes their hypotheses. `lab`,
    `distances` and `hex` stay plain CIELAB.
    """

    Settings = PaletteSettings
    kind = "chips"
    noun = "chip"
    unit = "CIELAB units"
    meanings = (
        "the distinct sets of chips within a perceived radius of some chip, for 24 radii from 8 to "
        "140 in equal ratios, all equally likely"
    )
    has_colours = True

    def __init__(
        self,
        labels: Sequence[Label],
        lab: Floats,
        grid: Ints | None = None,
        perception: Perception = PLAIN,
    ) -> None:
        super().__init__(labels)
        self.lab = read_only(lab)
        self.grid = None if grid is None else read_only(grid)
        self.perception = perception
        self._plain: Palette | None = None

    @property
    def plain(self) -> "Palette":
        """The chips as their file has them. All perceptions of them share what they have alike."""
        return self._plain or self

    @classmethod
    def from_settings(cls, settings: PaletteSettings, read: Read) -> "Palette":
        chips = read("palette", settings.palette)
        perception = Perception(**{key: getattr(settings, key) for key in Perception.model_fields})
        palette = cls(chips.labels, chips.lab, chips.grid, perception)
        if cls is Palette:
            palette._plain = chips
        palette.foci, palette.is_survey = palette.find_foci(settings.foci), not settings.palette
        return palette

    @classmethod
    def unused(cls, settings: PaletteSettings, /) -> dict[str, str]:
        if settings.hue_pull or settings.warm_lightness:
            return {}
        return {"space.pull_towards": "space.hue_pull and space.warm_lightness are 0"}

    def describe(self) -> tuple[str, tuple[str, ...]]:
        if self.is_survey:
            text = "the {size} chips of the World Color Survey (Kay et al., 2009)"
            return text, (WORLD_COLOR_SURVEY,)
        return "the {size} chips of {palette}", ()

    def find_foci(self, foci: str | Sequence[Label]) -> Ints | None:
        """The indices of the chips that a value of `space.foci` names, if it names any."""
        if not foci:
            return None
        names = NAMED_FOCI[foci] if isinstance(foci, str) else foci
        try:
            indices = [self.index(name) for name in names]
        except ValueError as error:
            raise ValueError(f"space.foci: the chip {error}") from None
        if not len(indices) == len(set(indices)) == 6:
            raise ValueError(
                "space.foci must be six different chips: white, black, red, yellow, green and blue"
            )
        return np.array(indices)

    @property
    def palette(self) -> "Palette":
        return self

    @cached_property
    def distances(self) -> Floats:
        return _distances_between(self.lab) if self.plain is self else self.plain.distances

    @cached_property
    def perceived_distances(self) -> Floats:
        if self.perception == PLAIN:
            return self.distances
        return _distances_between(self.perceived_lab)

    @cached_property
    def perceived_lab(self) -> Floats:
        """The positions as learners see them."""
        return read_only(self.perception.apply(self.lab))

    @property
    def tolerance(self) -> float:
        """The σ of the similarity exp(−0.001 d²) in Regier, Kay & Khetarpal (2007)."""
        return math.sqrt(500)

    def sets(self) -> Bools:
        """The distinct sets of chips within one of 24 radii of a chip."""
        return balls(self.perceived_distances, _BALL_RADII)

    @cached_property
    def layout(self) -> Layout:
        """The Munsell grid, if each chip has a cell of its own. Its first column is the greys."""
        if self.grid is None or len(set(self.cells)) < self.size:
            return Layout.tiles(self.size)
        rows = [chr(ord("A") + row) for row in range(self.grid[:, 0].max() + 1)]
        return Layout(self.grid, "Lightness row", "Hue column", rows, breaks=(1,))

    @property
    def names(self) -> list[str]:
        return self.cells if self.layout.form == "grid" else super().names

    @cached_property
    def hex(self) -> list[str]:
        return srgb_to_hex(lab_to_srgb(self.lab)) if self.plain is self else self.plain.hex

    def landmarks(self) -> dict[str, int]:
        nearest = np.linalg.norm(typical_lab(TYPICAL_HEX)[:, None] - self.lab, axis=2).argmin(
            axis=1
        )
        return dict(zip(TYPICAL_HEX, nearest.tolist(), strict=True))

    @cached_property
    def cells(self) -> list[str]:
        """Each chip's grid cell, such as `F17`; empty without a grid."""
        if self.grid is None:
            return []
        return [f"{chr(ord('A') + row)}{column}" for row, column in self.grid]

    @cached_property
    def _indices(self) -> dict[str, int]:
        if self.plain is not self:
            return self.plain._indices
        counts = Counter(self.hex)
        codes = [(index, code) for index, code in enumerate(self.hex) if counts[code] == 1]
        names = (*codes, *enumerate(self.cells), *enumerate(self.labels))
        return {plain_spelling(name): index for index, name in names}

    def _expected(self) -> str:
        return super()._expected() + (", or a grid cell such as F17" if self.cells else "")


def _distances_between(lab: Floats) -> Floats:
    return read_only(np.asarray(np.linalg.norm(lab[:, None] - lab, axis=2)))
