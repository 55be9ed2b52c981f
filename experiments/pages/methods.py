"""A methods paragraph that is true of every condition and group of the stored runs.

`methods_clauses.py` words one set of settings, and `clauses.py` joins what is said of each.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath

from huechain.experiments.analysis.intervals import INTERVAL_METHOD
from huechain.experiments.analysis.latex import escaped
from huechain.experiments.config.design import Point, canonical
from huechain.experiments.config.keys import Document, dotted, overlap
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.setup import stored_values
from huechain.experiments.config.vary import drawn_key, read_vary
from huechain.experiments.errors import counted, listing
from huechain.experiments.pages.clauses import (
    NOTHING,
    Clause,
    all_of,
    one_of,
    over_conditions,
    over_time,
)
from huechain.experiments.pages.drawn import at_both_ends, timeline_with_ranges
from huechain.experiments.pages.methods_clauses import MethodsWording
from huechain.experiments.plots.experiment import Condition, StoredExperiment
from huechain.experiments.readers.published import source_of
from huechain.experiments.store.results import Results, ResultsOrPath, opened
from huechain.experiments.store.systems import shown_colours
from huechain.learners.spaces.space import Space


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
    results: Results, wording: type[MethodsWording] = MethodsWording
) -> tuple[dict[str, list[str]], list[str]]:
    """Whole sentences by topic, from `design` to `intervals`, and the works that they cite."""
    experiment, plugins = StoredExperiment(results), results.provenance["components"]
    shown = defaultdict(list)
    for (chain, _), colours in shown_colours(results).items():
        shown[chain].append(colours)

    said, values, teaches = {}, {}, []
    for condition in experiment.conditions:
        point, timeline = condition.point, condition.timeline
        if condition.settings.vary:
            timeline = timeline_with_ranges(experiment.design.settings_at(point), plugins)
        stages = {
            generation: wording(then, timeline[0], condition.space, plugins)
            for generation, then in timeline.items()
            if generation <= timeline[0].generations
        }
        if results.imported:
            said[point] = stages[0].on_people(
                [each for run in condition.runs for each in shown[run]]
            )
        else:
            said[point] = _over_the_run(stages, timeline[0].generations)
            teaches.append(_teaches(stages, timeline[0].generations))
            values[point] = _values(timeline[0], condition.space, plugins)

    sentences = {"design": list(_design(results, experiment.conditions, all(teaches)))}
    if len(values) > 1:
        sentences["design"].append(f"conditions differed in {_differences(values)}")
    for topic in _topics(said.values()):
        by_point = {point: own.get(topic, NOTHING) for point, own in said.items()}
        sentences[topic] = list(over_conditions(by_point))
    for own in sentences.values():
        own[:] = [_finished(sentence, results.provenance["inputs"]) for sentence in own]
    if any(len(each.runs) > 1 for each in experiment.conditions):
        sentences["intervals"] = [INTERVAL_METHOD]
    works = {work for own in said.values() for each in own.values() for work in each.works}
    if source := source_of(results.imported):
        works.add(source.citation)
    return sentences, sorted(works)


def _topics(said: Iterable[Mapping[str, Clause]]) -> list[str]:
    """Each topic once, in the order in which they first come up."""
    return list(dict.fromkeys(topic for own in said for topic in own))


def _over_the_run(stages: Mapping[int, MethodsWording], generations: int) -> dict[str, Clause]:
    """Where a schedule changes a topic's clause, each form of it says when it held."""
    by_stage = {generation: stage.on_agents() for generation, stage in stages.items()}
    clauses = {}
    for topic in _topics(by_stage.values()):
        forms = {generation: said.get(topic, NOTHING) for generation, said in by_stage.items()}
        if stages[0].needs_speech(topic):
            forms[0] = forms.pop(1, forms[0] if generations else NOTHING)
        clauses[topic] = over_time(forms)
    return clauses


def _teaches(stages: Mapping[int, MethodsWording], generations: int) -> bool:
    """Whether anyone is taught. The first settings count only if they last into generation 1."""
    first = 0 if generations and 1 not in stages else 1
    return any(stage.teaches for generation, stage in stages.items() if generation >= first)


def _finished(sentence: str, files: Iterable[str]) -> str:
    """With its capital and its stop, and without the folders of the author's machine."""
    for name in sorted(files, key=len, reverse=True):
        if "/" in name or "\\" in name:
            sentence = sentence.replace(name, PureWindowsPath(name).name)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _design(results: Results, conditions: Sequence[Condition], all_teach: bool) -> Iterator[str]:
    source, replicates = source_of(results.imported), [len(each.runs) for each in conditions]
    model = "iterated learning" if all_teach else "an agent-based model"
    made = f"we made {counted(sum(replicates), 'run')} of {model}"
    if results.imported:
        made = f"we read {counted(sum(replicates), 'chain')} of naming from a table"
    if source:
        made = f"we took {counted(sum(replicates), 'chain')} of people from {source.authors}"
    if len(replicates) > 1:
        each = one_of(map(str, sorted(replicates)))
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


def _values(settings: RunSettings, space: Space, plugins: Mapping[str, Document]) -> Document:
    """Every setting by its dotted key. A group's or kind's go by its name and by its place."""
    # Pydantic warns of a `Drawn` number, so one end stands in until the range replaces it below.
    values = stored_values(at_both_ends(settings)[1], space, plugins)[0]
    for tables in ("groups", "kinds"):
        for place, table in enumerate(getattr(settings.population, tables)):
            named, placed = (f"population.{tables}.{each}." for each in (table.name, place))
            for key in [key for key in values if key.startswith(named)]:
                values.setdefault(key.replace(named, placed), values[key])
    for place, entry in enumerate(settings.schedule):
        values |= dotted(entry, f"schedule.{place}.")
    return values | {one.key: str(one) for one in read_vary(settings.vary)}


def _differences(values: Mapping[Point, Document]) -> str:
    """Of the keys that the design sets, those whose values are not the same in all the runs."""
    differing = []
    keys = (drawn_key(key) or key for point in values for key in point.changes | point.swept)
    for key in dict.fromkeys(keys):
        held = [
            {name: v for name, v in own.items() if overlap(name, key)} for own in values.values()
        ]
        if len({canonical(each) for each in held if each}) > 1:
            differing.append(key)
    return all_of(differing) or "name only"
