"""A methods paragraph that is true of every condition and group of the stored runs.

`clauses.py` words one set of settings. This joins what it says of each into sentences.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from huechain.experiments.analysis.intervals import INTERVAL_METHOD
from huechain.experiments.analysis.latex import escaped
from huechain.experiments.config.design import Design, Point, canonical
from huechain.experiments.config.keys import Document, overlap
from huechain.experiments.config.vary import drawn_key
from huechain.experiments.errors import counted, listing
from huechain.experiments.pages.clauses import Clause, Counted, RunWording, Value, in_full
from huechain.experiments.pages.drawn import timeline_with_ranges
from huechain.experiments.readers.published import source_of
from huechain.experiments.store.results import Results, ResultsOrPath, opened
from huechain.experiments.store.systems import shown_colours

_MOST_VALUES = 20


class _Said(NamedTuple):
    """What there is to say on one topic at one point of the design."""

    point: Point
    clause: Clause


def methods_paragraph(results: ResultsOrPath, *, latex: bool = False) -> str:
    """A paragraph on how the runs were made, and then the full references of the works it cites.

    With `latex` it is ready to paste into a document. It runs no plug-in's code.
    """
    paragraph, works = paragraph_and_works(opened(results))
    if not latex:
        return "\n\n".join([paragraph, *works]) + "\n"
    return "\n\n".join([escaped(paragraph), *([bibliography(works)] if works else [])]) + "\n"


def bibliography(works: Sequence[str]) -> str:
    """Full references, as LaTeX."""
    items = [rf"\bibitem{{huechain{n}}} {escaped(work)}" for n, work in enumerate(works, 1)]
    return "\n".join([r"\begin{thebibliography}{9}", *items, r"\end{thebibliography}"])


def paragraph_and_works(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    sentences, works = sentences_and_works(results)
    return " ".join(sentence for own in sentences.values() for sentence in own), works


def sentences_and_works(
    results: Results, run_wording: type[RunWording] = RunWording
) -> tuple[dict[str, list[str]], list[str]]:
    """Whole sentences by topic, from `design` to `intervals`, and the works that they cite."""
    design, stored = Design(results.config), set(results.runs["run"])
    runs: dict[Point, list[str]] = defaultdict(list)
    for run in design.runs():
        if run.id in stored:
            runs[design.points[run.point]].append(run.id)
    provenance = results.provenance
    shown = defaultdict(list)
    for (chain, _), colours in shown_colours(results).items():
        shown[chain].append(colours)

    topics: dict[str, list[_Said]] = defaultdict(list)
    values = []
    for point, ids in runs.items():
        timeline = results.timeline(ids[0])
        if timeline[0].vary:
            timeline = timeline_with_ranges(design.settings_at(point), provenance["components"])
        wording = run_wording(timeline, results.space(ids[0]), provenance["components"])
        if results.imported:
            clauses = wording.on_people([colours for chain in ids for colours in shown[chain]])
        else:
            clauses = wording.on_agents()
            values.append(wording.values())
        for topic, clause in clauses.items():
            topics[topic].append(_Said(point, clause))

    sentences = {"design": list(_design(results, [len(ids) for ids in runs.values()]))}
    if len(values) > 1:
        sentences["design"].append(f"conditions differed in {_differences(list(runs), values)}")
    sentences |= {topic: list(_sentences(said, list(runs))) for topic, said in topics.items()}
    for own in sentences.values():
        own[:] = [_finished(sentence, provenance["inputs"]) for sentence in own]
    if any(len(ids) > 1 for ids in runs.values()):
        sentences["intervals"] = [INTERVAL_METHOD]
    works = {work for said in topics.values() for each in said for work in each.clause.works}
    if source := source_of(results.imported):
        works.add(source.citation)
    return sentences, sorted(works)


def _finished(sentence: str, files: Iterable[str]) -> str:
    """With its capital and its stop, and without the folders of the author's machine."""
    for name in sorted(files, key=len, reverse=True):
        if "/" in name or "\\" in name:
            sentence = sentence.replace(name, PureWindowsPath(name).name)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _design(results: Results, replicates: list[int]) -> Iterator[str]:
    source = source_of(results.imported)
    made = f"we made {counted(sum(replicates), 'run')} of iterated learning"
    if results.imported:
        made = f"we read {counted(sum(replicates), 'chain')} of naming from a table"
    if source:
        made = f"we took {counted(sum(replicates), 'chain')} of people from {source.authors}"
    if len(replicates) > 1:
        each = _alternatives(map(str, sorted(replicates)))
        made += f", {each} in each of {len(replicates):,} conditions"
    yield made
    if source:
        yield source.procedure
    environments = results.provenance["environments"]
    versions = listing(dict.fromkeys(each["huechain"] for each in environments))
    if results.imported:
        them = "it" if sum(replicates) == 1 else "them"
        yield f"we analysed {them} with huechain {versions}, in which each chain counts as a run"
    else:
        yield f"we used huechain {versions} and the seed {results.config['seed']}"


def _differences(points: Sequence[Point], values: Sequence[Document]) -> str:
    """Of the keys that the design sets, those whose values are not the same in all the runs."""
    differing = []
    keys = (drawn_key(key) or key for point in points for key in point.changes | point.swept)
    for key in dict.fromkeys(keys):
        held = [{name: v for name, v in each.items() if overlap(name, key)} for each in values]
        if len({canonical(each) for each in held if each}) > 1:
            differing.append(key)
    return listing(differing, most=len(differing)) or "name only"


def _sentences(said: Sequence[_Said], points: Sequence[Point]) -> Iterator[str]:
    """One topic's sentences. Each that is not true of all the named conditions says of which."""
    if all(each.clause.goes_without_saying for each in said):
        return
    conditions = dict.fromkeys(point.condition for point in points)
    names_by_text: dict[str, list[str | None]] = defaultdict(list)
    for name in conditions:
        own = [each for each in said if each.point.condition == name]
        for text in _over_the_sweep(own, [point for point in points if point.condition == name]):
            names_by_text[text].append(name)
    for text, names in names_by_text.items():
        if len(names) == len(conditions):
            yield text
        else:
            noun = "condition" if len(names) == 1 else "conditions"
            quoted = listing((f"“{name}”" for name in names), most=len(names))
            yield f"in the {noun} {quoted}, {text}"


def _over_the_sweep(said: Sequence[_Said], points: Sequence[Point]) -> Iterator[str]:
    """Clauses that differ only in their values are merged. Others say where they hold."""
    by_wording: dict[tuple[str | None, ...], list[_Said]] = defaultdict(list)
    for each in said:
        wording = tuple(None if isinstance(part, Value) else part for part in each.clause.parts)
        by_wording[wording].append(each)
    for wording, alike in by_wording.items():
        if wording:
            columns = zip(*(each.clause.parts for each in alike), strict=True)
            some = [each.point for each in alike]
            where = f"where {', or where '.join(_limits(some, points))}, "
            yield (where if len(some) < len(points) else "") + "".join(map(_merged, columns))


def _limits(some: Sequence[Point], every: Sequence[Point]) -> list[str]:
    """The swept values that set `some` apart, as one or more limits that hold of just those."""
    limits = {}
    for key in every[0].swept:
        own = dict.fromkeys(in_full(point.swept[key]) for point in some)
        if len(own) < len({in_full(point.swept[key]) for point in every}):
            limits[key] = own
    within = sum(all(in_full(p.swept[key]) in own for key, own in limits.items()) for p in every)
    if within == len(some):
        return [listing(f"{key} was {_alternatives(own)}" for key, own in limits.items())]
    # No single limit fits, so the points are parted by the first key in which they differ.
    key = next(key for key in every[0].swept if len({in_full(p.swept[key]) for p in some}) > 1)
    parts = defaultdict(list)
    for point in some:
        parts[in_full(point.swept[key])].append(point)
    return [limit for part in parts.values() for limit in _limits(part, every)]


def _merged(parts: Sequence[str]) -> str:
    """One place in a clause, over a sweep. After `1 or 5`, a noun is plural."""
    return max(parts, key=len) if isinstance(parts[0], Counted) else _alternatives(parts)


def _alternatives(values: Iterable[str]) -> str:
    """The distinct values, as `a, b or c`."""
    *others, last = dict.fromkeys(values)
    if len(others) >= _MOST_VALUES:
        others, last = others[: _MOST_VALUES - 1], f"one of {len(others) - _MOST_VALUES + 2:,} more"
    return f"{', '.join(others)} or {last}" if others else last
