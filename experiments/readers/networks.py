"""A user's network, as a table of edges or as networkx, igraph, SNAP and Gephi write one."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from huechain.experiments.errors import InputError, how_to_name, listing, quoted, warn
from huechain.experiments.readers.columns import (
    DIRECTION,
    SOURCE,
    TARGET,
    TIE_WEIGHT,
    NoHeaderError,
    read_sheet,
    take_columns,
)
from huechain.experiments.readers.sheet import Sheet, lines_of, split
from huechain.experiments.readers.table import Table, warn_of_twins, without_point
from huechain.experiments.readers.text import TextFile
from huechain.learners.arrays import Bools, Ints
from huechain.learners.spaces.space import sorted_labels

_GRAPH_SUFFIXES = (".graphml", ".gml", ".gexf", ".net", ".adjlist")
# A spreadsheet's error, such as #N/A or #REF!, starts no comment.
_COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")
_Edge = Mapping[str, Any]
"""An edge's `source`, its `target`, and whatever else the file says of it."""


def read_edges(file: TextFile, size: int) -> Ints:
    """The pairs of places that a file links, which must be those of exactly `size` agents.

    Agents take their places in the order of their numbers, or else of their names.
    """
    table = take_columns(_network_sheet(file), [SOURCE, TARGET], [TIE_WEIGHT, DIRECTION])
    ends = [
        without_point(end.casefold()) for end in table.filled("source") + table.filled("target")
    ]
    names = sorted(set(ends))
    warn_of_twins(f"{file.name}:", names, "agents")
    numbered = sorted_labels(names) != names
    words = [name for name in names if not name.isdecimal()]
    if 0 < len(words) < len(names) / 2:
        warn(f"{file.name}: most agents are numbers, but {quoted(words)} counted as agents too.")
    labels, places = np.unique(
        [int(end) for end in ends] if numbered else ends, return_inverse=True
    )
    pairs, tied = np.sort(places.reshape(2, -1).T, axis=1), _ties(table)
    for row in np.flatnonzero((pairs[:, 0] == pairs[:, 1]) & tied).tolist():
        raise table.error(row, "an agent is no neighbour of its own. Remove this edge.")
    edges = np.unique(pairs[tied], axis=0)
    if len(lonely := np.delete(labels, edges.ravel())):
        raise InputError(f"{file.name}: {listing(lonely)} would have no neighbour. Add a tie.")
    denied = set(map(tuple, pairs[~tied].tolist())) & set(map(tuple, edges.tolist()))
    kinds = {cell.casefold() for cell in table.columns.get("type", ())} - {"", "undirected"}
    if denied or "directed" in kinds:
        warn(f"{file.name}: its ties have a direction, and each was read as running both ways.")
    elif kinds:
        warn(f"{file.name}: left out the column `{table.headings['type']}`. All ties are alike.")
    if (linked := len(labels)) != size:
        left_over = f", so {size - linked} would have no neighbour" if linked < size else ""
        raise InputError(
            f"{file.name}: links {linked} agents, but the size is {size}{left_over}. "
            f"Change the edges, or set the size to {linked}."
        )
    return edges


def _ties(table: Table) -> Bools:
    """Which rows are ties. A weight of 0 is none, and the other weights must be equal."""
    if not table.has_values("weight"):
        return np.ones(len(table.lines), dtype=bool)
    if table.holds_truths("weight"):
        return table.truths("weight", empty=True)
    remedy = f"To make every row an equal tie, use {how_to_name('weight', '')}."
    try:
        weights = table.numbers("weight", low=0)
    except InputError as error:
        raise InputError(f"{error} {remedy}") from None
    if len(set(weights) - {0}) > 1:
        raise InputError(
            f"{table.name}: edges cannot have weights, and those of `{table.headings['weight']}` "
            f"differ. Give 1 for a tie and 0 for none. {remedy}"
        )
    return weights > 0


def _network_sheet(file: TextFile) -> Sheet:
    """A row for each edge, from a graph file, a table, or a list of edges with no header."""
    if file.suffix in _GRAPH_SUFFIXES:
        return _sheet(file, dict(enumerate(_graph_edges(file), 1)))
    try:
        return read_sheet(file, [SOURCE, TARGET])
    except NoHeaderError:
        edges = _listed_edges(file)
        if edges is None:
            raise
    return _sheet(file, edges)


def _sheet(file: TextFile, edges: Mapping[int, _Edge]) -> Sheet:
    header = list(dict.fromkeys(key for edge in edges.values() for key in edge))
    # To networkx and Gephi, an edge with no weight has a weight of 1.
    unstated = {key: 1 if key == "weight" else "" for key in header}
    rows = {
        line: [str(value) for value in (unstated | dict(edge)).values()]
        for line, edge in edges.items()
    }
    return Sheet(file, ",", header, rows)


def _graph_edges(file: TextFile) -> list[_Edge]:
    import networkx as nx

    graph = _read_graph(file)
    names = _node_names(graph)
    if not graph.number_of_edges():
        raise InputError(f"{file.name}: has no edges.")
    if lonely := [names[node] for node in nx.isolates(graph)]:
        raise InputError(f"{file.name}: {listing(lonely)} would have no neighbour. Add a tie.")
    edges: list[_Edge] = []
    for source, target, attributes in graph.edges(data=True):
        edge = {key: value for key, value in attributes.items() if key != "id"}
        if graph.is_directed():
            edge["type"] = "directed"
        edges.append(edge | {"source": names[source], "target": names[target]})
    return edges


def _read_graph(file: TextFile) -> Any:
    import networkx as nx

    try:
        match file.suffix:
            case ".graphml":
                return nx.read_graphml(io.BytesIO(file.content))
            case ".gexf":
                return nx.read_gexf(io.BytesIO(file.content))
            case ".gml":
                return nx.parse_gml(file.text, label="id")
            case ".net":
                return nx.parse_pajek(file.text.splitlines())
        return nx.parse_adjlist(filter(str.strip, file.text.splitlines()))
    except InputError:
        raise
    # On a damaged file networkx's readers raise errors of many kinds.
    except Exception as error:
        raise InputError(
            f"{file.name}: cannot be read as a {file.suffix} file ({error})."
        ) from None


def _node_names(graph: Any) -> dict[Any, str]:
    """The names that the user gave the nodes, or else their ids."""
    for key in ("name", "label"):
        names = {node: str(name) for node, name in graph.nodes(data=key) if name is not None}
        if len({name.casefold() for name in names.values()} - {""}) == len(graph):
            return names
    # igraph numbers its nodes n0, n1 and so on, in which n10 would come before n2.
    if all(re.fullmatch(r"n\d+", str(node)) for node in graph):
        return {node: node[1:] for node in graph}
    return {node: str(node) for node in graph}


def _listed_edges(file: TextFile) -> dict[int, _Edge] | None:
    """The edges by their lines, or None if the first line is more likely an unknown header."""
    lines = {
        number: line.strip()
        for number, line in enumerate(lines_of(file), 1)
        if line.strip(",; \t\n") and not _COMMENT.match(line)
    }
    if lines.get(1) == ",0,1":
        # pandas numbers the rows, and the columns too where they have no names.
        lines = {number: line.partition(",")[2] for number, line in lines.items() if number > 1}
    first = next(iter(lines.values()), "")
    separator = next((mark for mark in ",;\t|" if mark in first.partition("{")[0]), " ")
    rows = {number: _cells(line, separator) for number, line in lines.items()}
    opening, *others = list(rows.values()) or [[]]
    named_again = set(opening[:2]) & {name for cells in others for name in cells[:2]}
    numbered = all(name.isdecimal() for name in opening[:2])
    if len(opening) < 2 or not (numbered or named_again or first.endswith("}")):
        return None
    edges: dict[int, _Edge] = {}
    for number, cells in rows.items():
        if len(cells) != len(opening) or len(cells) > 3:
            raise InputError(
                f"{file.name}, line {number}: is not an edge like the others. With no header, "
                "every line is two agents, or every line is two agents and a weight. "
                "Save an adjacency matrix as a list of edges."
            )
        edge = dict(zip(("source", "target", "weight"), cells, strict=False))
        edges[number] = _attributes(file, number, lines[number]) | edge
    return edges


def _cells(line: str, separator: str) -> list[str]:
    cells = split(line.partition("{")[0].strip(), separator)
    while cells and not cells[-1]:
        cells.pop()
    return [without_point(cell) for cell in cells]


def _attributes(file: TextFile, number: int, line: str) -> dict[str, Any]:
    """What networkx writes after an edge, as in `{'weight': 2}`."""
    _, brace, rest = line.partition("{")
    if brace + rest in ("", "{}"):
        return {}
    import networkx as nx

    try:
        graph = nx.parse_edgelist([f"a b {brace}{rest}"], comments=None)
    except TypeError:
        raise InputError(f"{file.name}, line {number}: {brace}{rest} cannot be read.") from None
    return {str(key): value for key, value in graph.edges["a", "b"].items()}
