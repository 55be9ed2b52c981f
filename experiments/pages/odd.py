"""The model of some stored runs, in the ODD protocol (Grimm et al., 2020).

This file has the outline, and says where each topic goes. `odd_clauses.py` words the topics that
the methods paragraph lacks, and `methods.py` makes each true of every condition.
"""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from huechain.experiments.analysis.catalogue import definition
from huechain.experiments.analysis.latex import escaped
from huechain.experiments.errors import InputError
from huechain.experiments.pages.clauses import all_of
from huechain.experiments.pages.methods import bibliography, sentences_and_works
from huechain.experiments.pages.odd_clauses import OddWording
from huechain.experiments.readers.text import SURVEY
from huechain.experiments.store.results import Results, ResultsOrPath, opened

GRIMM = (
    "Grimm, V., Railsback, S. F., Vincenot, C. E., Berger, U., Gallagher, C., DeAngelis, D. L., "
    "Edmonds, B., Ge, J., Giske, J., Groeneveld, J., Johnston, A. S. A., Milles, A., "
    "Nabe-Nielsen, J., Polhill, J. G., Radchuk, V., Rohwäder, M.-S., Stillman, R. A., Thiele, "
    "J. C. & Ayllón, D. (2020). The ODD protocol for describing agent-based and other simulation "
    "models: A second update to improve clarity, replication, and structural realism. Journal of "
    "Artificial Societies and Social Simulation, 23(2), 7."
)
Sentences = Mapping[str, Sequence[str]]


class Block(NamedTuple):
    """Some topics, which may have a `*` in their names, as a paragraph or a list."""

    topics: str
    form: Literal["paragraph", "paragraphs", "bullets"] = "paragraph"
    opening: str = ""
    """It is left out with the block, if no topic has anything to say."""


_OPENING = (
    "This description follows the ODD (Overview, Design concepts, Details) protocol "
    "(Grimm et al., 2020)."
)
_OUTLINE: dict[str, list[Block | str]] = {
    "": [Block("design", opening=_OPENING)],
    "1 Purpose and patterns": [
        "[AUTHOR: state the purpose. Which question is the model to answer?]",
        "[AUTHOR: state the patterns. By which observations do you judge that the model is "
        "realistic enough for that purpose?]",
    ],
    "2 Entities, state variables, and scales": [
        Block(
            "space population.size groups frozen kinds",
            opening="The entities were agents and their words.",
        ),
        Block("state example membership"),
        Block(
            "generations unit",
            opening="Time ran in discrete generations, from the founders at generation 0. Agents "
            "had no location beyond their place in the population.",
        ),
        "[AUTHOR: say what an agent and a generation stand for, and how long a generation lasts.]",
    ],
    "3 Process overview and scheduling": [
        "Each generation after 0 took the following steps, in this order.",
        Block("schedule.step", opening="Settings."),
        Block("scheme", opening="Turnover and teaching."),
        Block("scheme.details frozen.details", "paragraphs"),
        Block("communication.rounds communication.games communication.order", opening="Games."),
        Block("introductions", opening="Introduced words."),
        "Observation. The generation was measured, as section 4.11 says.",
    ],
    "4 Design concepts": [],
    "4.1 Basic principles": [
        Block("transmission.principle communication.principle"),
        "[AUTHOR: name the theories or hypotheses that the design rests on.]",
    ],
    "4.2 Emergence": [Block("emergence")],
    "4.3 Adaptation": [
        Block("transmission.decision transmission.production communication.decision")
    ],
    "4.4 Objectives": [Block("transmission.objective communication.objective")],
    "4.5 Learning": [Block("learner")],
    "4.6 Prediction": [Block("prediction")],
    "4.7 Sensing": [Block("sensing perception")],
    "4.8 Interaction": [
        Block(
            "interaction network transmission.teachers population.teachers communication.partners "
            "population.contact communication.contact"
        )
    ],
    "4.9 Stochasticity": [
        "Each run had a seed of its own, derived from the experiment's, which fixed all its draws.",
        Block(
            "chance.vary chance.need chance.network chance.start chance.kinds chance.introductions "
            "transmission.chance.teaching transmission.chance.errors transmission.chance.invention "
            "communication.chance.games other_draws",
            "bullets",
            "Chance decided:",
        ),
    ],
    "4.10 Collectives": [Block("collectives")],
    "4.11 Observation": [
        Block(
            "observation measures types intervals",
            opening="We measured the adults: every living agent, "
            "unless section 2 or 3 says otherwise.",
        ),
        Block("definitions", "bullets", "These measures were recorded, each where it applied:"),
        "[AUTHOR: describe any later analysis, such as a comparison with real languages.]",
    ],
    "5 Initialization": [
        Block("start start.details start.as_written network.details"),
        Block("vary"),
    ],
    "6 Input data": [Block("schedule.keys files")],
    "7 Submodels": ["[AUTHOR: say where the values below came from: a source, a fit or a choice.]"],
    "7.1 Need": [
        Block("need salience", opening="The need was how often each item was talked about.")
    ],
    "7.2 Speaking": [
        Block(
            "transmission.production transmission.production.details transmission.informativeness "
            "transmission.size transmission.frequency transmission.sharpness "
            "transmission.consistency"
        )
    ],
    "7.3 Teaching": [
        Block(
            "transmission.bottleneck transmission.examples_per_term transmission.exposures "
            "transmission.fixed_terms transmission.teaching noise.word transmission.invention "
            "noise.colour noise.colour.details noise.jitter"
        )
    ],
    "7.4 Learning": [
        Block("learner.details.*", "paragraphs"),
        Block(
            "learner.key.*",
            "bullets",
            "These settings complete that account, and prevail where they differ from it:",
        ),
    ],
    "7.5 Games": [
        Block(
            "communication.topic communication.invention communication.game "
            "communication.game.details communication.least_distance communication.dead_end"
        )
    ],
}
_REST = "7.6 Other settings"
"""For any topic that the outline has no place for, so that none is lost."""
_EMPTY = "This played no part in these runs."


def odd_description(results: ResultsOrPath, *, latex: bool = False) -> str:
    """The model of these runs in the ODD protocol, with the references of the works it cites.

    Each gap that only the author can fill reads `[AUTHOR: ...]`. With `latex` the text is ready to
    paste into a document. It runs no plug-in's code.
    """
    results = opened(results)
    if results.imported:
        raise InputError(
            f"{results.label}: holds people's chains, and ODD describes a model. For these, use "
            "the methods paragraph."
        )
    sentences, works = sentences_and_works(results, OddWording)
    sentences |= {"definitions": _definitions(results), "files": _files(results)}
    works = sorted([*works, GRIMM])
    pieces = []
    for heading, blocks in _outline_for(sentences).items():
        pieces += [_heading(heading, latex)] if heading else []
        body = [text for block in blocks for text in _written(block, sentences, latex)]
        pieces += body or ([_EMPTY] if blocks else [])
    pieces += [bibliography(works)] if latex else [_heading("References", latex), *works]
    return "\n\n".join(pieces) + "\n"


def _outline_for(sentences: Sentences) -> dict[str, list[Block | str]]:
    blocks = [block for own in _OUTLINE.values() for block in own if isinstance(block, Block)]
    placed = {topic for block in blocks for topic in _topics_of(block, sentences)}
    rest = [topic for topic, own in sentences.items() if own and topic not in placed]
    return _OUTLINE | ({_REST: [Block(" ".join(rest))]} if rest else {})


def _topics_of(block: Block, sentences: Sentences) -> list[str]:
    names = block.topics.split()
    return [topic for name in names for topic in sentences if fnmatchcase(topic, name)]


def _written(block: Block | str, sentences: Sentences, latex: bool) -> Iterator[str]:
    """A block's paragraphs."""
    shown = escaped if latex else str
    if isinstance(block, str):
        yield shown(block)
        return
    said = [sentence for topic in _topics_of(block, sentences) for sentence in sentences[topic]]
    if not said:
        return
    opening = [shown(block.opening)] if block.opening else []
    # A gap that ends a sentence has its own stop.
    said = [shown(sentence.replace(".].", ".]")) for sentence in said]
    if block.form == "paragraph":
        yield " ".join(opening + said)
    elif block.form == "paragraphs":
        yield from opening + said
    elif latex:
        items = [rf"\item {sentence}" for sentence in said]
        yield "\n".join([*opening, r"\begin{itemize}", *items, r"\end{itemize}"])
    else:
        yield "\n".join([*opening, *(f"- {sentence}" for sentence in said)])


def _heading(heading: str, latex: bool) -> str:
    """LaTeX does not number them, since the text refers to these numbers."""
    is_minor = "." in heading
    if latex:
        return rf"\{'subsubsection' if is_minor else 'subsection'}*{{{heading}}}"
    return f"{heading}\n{('-' if is_minor else '=') * len(heading)}"


def _definitions(results: Results) -> list[str]:
    found = results.definitions
    if "groups" in results.tables:
        found["agreement_between"] = definition("agreement_between")
    return [f"{name}: {text or '[AUTHOR: define it.]'}" for name, text in found.items()]


def _files(results: Results) -> list[str]:
    """The user's own. What came from the survey is cited where it is used."""
    names = [name for name in results.provenance["inputs"] if not name.startswith(SURVEY)]
    if not names:
        return []
    files = all_of(PureWindowsPath(name).name for name in names)
    return [f"Before the runs, we read {files}.", "[AUTHOR: give the source of each file.]"]
