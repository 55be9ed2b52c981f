"""A methods paragraph that is true of every condition and group of the stored runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from huechain.experiments.analysis.intervals import INTERVAL_METHOD
from huechain.experiments.analysis.latex import escaped
from huechain.experiments.config.design import Design, Point
from huechain.experiments.config.keys import Document, dotted, shown
from huechain.experiments.errors import counted, listing
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.report.phrases import Clause, Phrases, Value
from huechain.experiments.store.results import Results
from huechain.experiments.store.several import ResultsOrPath, opened

_MOST_VALUES = 20


class _Said(NamedTuple):
    """What there is to say on one topic at one point of the design."""

    point: Point
    clause: Clause


def methods_paragraph(results: ResultsOrPath, *, latex: bool = False) -> str:
    """A paragraph on how the runs were made, and then the full references of the works it cites.

    With `latex` it is ready to paste into a document. It runs no plug-in's code.
    """
    paragraph, works = _paragraph(opened(results))
    if not latex:
        return "\n\n".join([paragraph, *works]) + "\n"
    lines = [escaped(paragraph)]
    if works:
        items = [rf"\bibitem{{huechain{n}}} {escaped(work)}" for n, work in enumerate(works, 1)]
        lines += ["", r"\begin{thebibliography}{9}", *items, r"\end{thebibliography}"]
    return "\n".join(lines) + "\n"


def methods(experiment: StoredExperiment) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    return _paragraph(experiment.results)


def _paragraph(results: Results) -> tuple[str, list[str]]:
    design, stored = Design(results.config), set(results.runs["run"])
    runs = [run for run in design.runs() if run.id in stored]
    plugins = results.provenance["components"]
    topics: dict[int, list[_Said]] = defaultdict(list)
    for point, run in {run.point: run.id for run in runs}.items():
        phrases = Phrases(results.timeline(run), results.space(run), plugins)
        clauses = phrases.clauses_on_people() if results.imported else phrases.clauses()
        for topic, clause in enumerate(clauses):
            topics[topic].append(_Said(design.points[point], clause))
    sentences = [
        *_design(results, Counter(run.point for run in runs)),
        *(sentence for said in topics.values() for sentence in _sentences(said)),
    ]
    works = {work for said in topics.values() for each in said for work in each.clause.works}
    text = " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
    return f"{text} {INTERVAL_METHOD}", sorted(works)


def _design(results: Results, runs_at_point: Counter[int]) -> Iterator[str]:
    made = f"we made {counted(runs_at_point.total(), 'run')} of iterated learning"
    if results.imported:
        made = f"we read {counted(runs_at_point.total(), 'chain')} of naming from a table"
    if len(runs_at_point) > 1:
        replicates = _alternatives(map(str, sorted(runs_at_point.values())))
        made += f", {replicates} in each of {len(runs_at_point):,} conditions"
    yield made
    versions = _alternatives(each["huechain"] for each in results.provenance["environments"])
    if results.imported:
        yield f"we analysed them with huechain {versions}, in which each chain counts as a run"
        return
    yield f"we used huechain {versions} and the seed {results.config['seed']}"
    if len(runs_at_point) > 1:
        yield f"conditions differed in {listing(_varied(results.config), most=_MOST_VALUES)}"


def _varied(config: Document) -> list[str]:
    keys = [key for each in config.get("conditions", ()) for key in dotted(each) if key != "name"]
    keys += [key for key, values in config.get("sweep", {}).items() if len(values) > 1]
    return list(dict.fromkeys(keys)) or ["name only"]


def _sentences(said: Sequence[_Said]) -> Iterator[str]:
    """One topic's sentences. Each that is not true of all the named conditions says of which."""
    by_name: dict[str | None, list[_Said]] = defaultdict(list)
    for each in said:
        by_name[each.point.condition].append(each)
    if all(each.clause.goes_without_saying for each in said):
        return
    names_by_text: dict[str, list[str | None]] = defaultdict(list)
    for name, own in by_name.items():
        for text in _over_the_sweep(own):
            names_by_text[text].append(name)
    for text, names in names_by_text.items():
        if len(names) == len(by_name):
            yield text
        else:
            noun = "condition" if len(names) == 1 else "conditions"
            quoted = listing((f"“{name}”" for name in names), most=len(names))
            yield f"in the {noun} {quoted}, {text}"


def _over_the_sweep(said: Sequence[_Said]) -> Iterator[str]:
    """Clauses that differ only in their values are merged. Others say where they hold."""
    by_wording: dict[tuple[str | None, ...], list[_Said]] = defaultdict(list)
    for each in said:
        wording = tuple(None if isinstance(part, Value) else part for part in each.clause.parts)
        by_wording[wording].append(each)
    for wording, alike in by_wording.items():
        if wording:
            columns = zip(*(each.clause.parts for each in alike), strict=True)
            yield _where(alike, said) + "".join(map(_alternatives, columns))


def _where(some: Sequence[_Said], every: Sequence[_Said]) -> str:
    """The swept values that set `some` apart."""
    limits = []
    for key in every[0].point.swept:
        own = [shown(each.point.swept[key]) for each in some]
        if set(own) != {shown(each.point.swept[key]) for each in every}:
            limits.append(f"{key} was {_alternatives(own)}")
    if limits:
        return f"where {listing(limits)}, "
    return "" if len(some) == len(every) else "for some of the swept values, "


def _alternatives(values: Iterable[str]) -> str:
    """The distinct values, as `a, b or c`."""
    *others, last = dict.fromkeys(values)
    if len(others) >= _MOST_VALUES:
        others, last = others[: _MOST_VALUES - 1], f"one of {len(others) - _MOST_VALUES + 2:,} more"
    return f"{', '.join(others)} or {last}" if others else last
