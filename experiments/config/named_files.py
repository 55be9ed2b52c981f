"""The start system and the network that a config names, read from their files."""

from collections.abc import Collection

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.spaces import require_survey_chips
from huechain.experiments.errors import InputError, errors_about
from huechain.experiments.readers.edges import read_edges
from huechain.experiments.readers.systems import read_start
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import Space
from huechain.simulation.settings import NETWORKS, SpaceSettings
from huechain.simulation.starts import english


def written_system(
    name: str, settings: SpaceSettings, space: Space, inputs: Inputs
) -> dict[str, Floats]:
    """Each term's share of every colour, oldest term first."""
    if name == "english":
        if name not in space.starts:
            raise InputError('"english" is on the hue circle only. Use "random" or a file.')
        return english(space.size)
    require_survey_chips(name, settings, space)
    file = inputs.file(name, '"english", "none", "random", "untrained", "wcs:NUMBER" or a file')
    return inputs.parsed(read_start, file, space)


def network_edges(name: str, sizes: Collection[int], inputs: Inputs) -> Ints:
    """The pairs of places that a file links, for groups of each of `sizes`."""
    with errors_about("population.network"):
        file = inputs.file(name, f"{', '.join(NETWORKS)} or a file of edges")
        # A file fits one size only, so this refuses groups and schedules with any other.
        edges = [inputs.parsed(read_edges, file, size) for size in sorted(sizes)]
    return edges[0]
