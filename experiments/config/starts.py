"""From `[start]` to the founders of generation 0."""

import numpy as np

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.named_files import written_system
from huechain.experiments.config.schema import StartSettings
from huechain.experiments.errors import InputError, errors_about
from huechain.learners.base import Lexicon
from huechain.learners.spaces.space import Space
from huechain.simulation.settings import SpaceSettings
from huechain.simulation.starts import AtRandom, OneWordEach, Start, Untrained, Written


def build_start(
    start: StartSettings,
    space_settings: SpaceSettings,
    space: Space,
    inputs: Inputs,
    words: dict[str, int],
) -> Start:
    """`words` numbers the spellings, and any that is new joins it."""
    if start.system == "none":
        return OneWordEach()
    if start.system == "untrained":
        spellings = [f"w{number}" for number in range(1, start.n_terms + 1)]
        return Untrained(tuple(sorted(words.setdefault(word, len(words)) for word in spellings)))
    if start.system == "random":
        if start.n_terms > space.size:
            raise InputError(f"start.n_terms must be at most the {space.size} colours.")
        return AtRandom(start.n_terms)
    with errors_about("start.system"):
        system = written_system(start.system, space_settings, space, inputs)
    terms = np.array([words.setdefault(term, len(words)) for term in system])
    order = terms.argsort()
    return Written(Lexicon(terms[order], np.array(list(system.values()))[order]))


def idle_in_start(start: StartSettings) -> dict[str, str]:
    """The keys of `[start]` that nothing would use, each with the reason."""
    if start.system in ("random", "untrained"):
        return {}
    return {"n_terms": "start.system is not random or untrained"}


def start_phrase(start: StartSettings) -> str:
    """What the founders spoke, for the methods paragraph."""
    if start.system.startswith("wcs:"):
        return f"language {start.system.removeprefix('wcs:')} of the World Color Survey"
    return {
        "english": "the English terms",
        "none": "one word of their own each",
        "random": f"{start.n_terms} words assigned at random",
        "untrained": f"{start.n_terms} words of which they had no example",
    }.get(start.system, f"the system of {start.system}")
