"""Conversions between CIELAB and sRGB, under the D65 white, and where typical colours lie."""

from collections.abc import Iterable, Mapping

import numpy as np

from huechain.learners.arrays import Floats

_RGB_TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
)
_WHITE = _RGB_TO_XYZ.sum(axis=1)
_KNEE = 6 / 29
# Where each English term starts on 100 hues: Berlin & Kay's hue columns, with gaps split evenly.
ENGLISH_STARTS = {"orange": 5, "yellow": 15, "green": 29, "blue": 55, "purple": 76, "red": 98}
TYPICAL_HEX = {
    "red": "#d7263d",
    "orange": "#f28522",
    "yellow": "#f2d21f",
    "green": "#1fa055",
    "blue": "#1f6fd0",
    "purple": "#8a3fb0",
    "black": "#000000",
    "white": "#ffffff",
}


def srgb_to_lab(rgb: Floats) -> Floats:
    """Convert rows of red, green and blue in 0 to 1 to rows of L*, a* and b*."""
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = linear @ _RGB_TO_XYZ.T / _WHITE
    x, y, z = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def lab_to_srgb(lab: Floats, clip: bool = True) -> Floats:
    """Invert `srgb_to_lab`. Unless clipped, colours that a screen cannot show pass 0 or 1."""
    y = (lab[:, 0] + 16) / 116
    roots = np.column_stack([y + lab[:, 1] / 500, y, y - lab[:, 2] / 200])
    xyz = np.where(roots > _KNEE, roots**3, 3 * _KNEE**2 * (roots - 4 / 29)) * _WHITE
    linear = xyz @ np.linalg.inv(_RGB_TO_XYZ).T
    if clip:
        linear = np.clip(linear, 0, 1)
    size = np.abs(linear)
    rgb = np.where(size <= 0.0031308, 12.92 * size, 1.055 * size ** (1 / 2.4) - 0.055)
    return np.asarray(np.sign(linear) * rgb)


def srgb_to_hex(rgb: Floats) -> list[str]:
    """Write rows of red, green and blue in 0 to 1 as `#rrggbb`."""
    return ["#" + bytes(row).hex() for row in np.rint(rgb * 255).astype(np.uint8)]


def hex_to_srgb(codes: Iterable[str]) -> Floats:
    """Invert `srgb_to_hex`."""
    return np.array([[byte / 255 for byte in bytes.fromhex(c.removeprefix("#"))] for c in codes])


def typical_lab(names: Iterable[str]) -> Floats:
    """Where a typical red, green and so on lie in CIELAB."""
    return srgb_to_lab(hex_to_srgb(TYPICAL_HEX[name] for name in names))


def english_centres(size: int) -> dict[str, float]:
    """The middle of each English term on a circle of `size` hues."""
    starts = np.array(list(ENGLISH_STARTS.values()))
    centres = (starts + (np.roll(starts, -1) - starts) % 100 / 2) * size / 100
    return dict(zip(ENGLISH_STARTS, centres.tolist(), strict=True))


def blend_around(anchors: Mapping[str, float], size: int) -> Floats:
    """CIELAB for a circle of `size` places, blended between the typical colours' places."""
    at, paint = list(anchors.values()), typical_lab(anchors).T
    return np.column_stack([np.interp(np.arange(size), at, axis, period=size) for axis in paint])
