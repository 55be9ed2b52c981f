"""The things that words name, and the sets of them that a word might mean."""

SPACES = {
    "hue": "huechain.learners.spaces.hue_circle:HueCircle",
    "chips": "huechain.learners.spaces.palette:Palette",
    "taxonomy": "huechain.learners.spaces.taxonomy:Taxonomy",
    "grid": "huechain.learners.spaces.grid:Grid",
}
"""The built-in values of `space.kind`. A new space is one file, and one line here."""
