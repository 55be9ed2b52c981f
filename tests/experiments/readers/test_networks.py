"""Networks as networkx, igraph, SNAP, Gephi, R, NumPy and pandas write them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from running import INPUTS

from huechain.experiments import InputError, InputWarning
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.text import TextFile

pytestmark = pytest.mark.filterwarnings("error::huechain.experiments.errors.InputWarning")
PATH = [[place, place + 1] for place in range(11)]
WRITERS = {
    "n.graphml": nx.write_graphml,
    "n.gml": nx.write_gml,
    "n.gexf": nx.write_gexf,
    "n.net": nx.write_pajek,
    "n.txt": nx.write_edgelist,
    "weighted.txt": nx.write_weighted_edgelist,
    "commas.csv": lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
    "n.csv": lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
    "n.xlsx": lambda graph, path: nx.to_pandas_edgelist(graph).to_excel(path),
}
UNWEIGHTED_WRITERS = {
    "n.adjlist": nx.write_adjlist,
    "bare.txt": lambda graph, path: nx.write_edgelist(graph, path, data=False),
    "numpy.txt": lambda graph, path: np.savetxt(path, list(graph.edges)),
    "unnamed.csv": lambda graph, path: pd.DataFrame(list(graph.edges)).to_csv(path),
}


def written(name, tmp_path, last_weight=2.0):
    graph = nx.Graph()
    graph.add_edges_from(PATH, weight=2.0)
    graph.edges[10, 11]["weight"] = last_weight
    (WRITERS | UNWEIGHTED_WRITERS)[name](graph, tmp_path / name)
    return TextFile.read(tmp_path / name)


def edges(text, name="n.csv", **columns):
    return read_edges(TextFile(name, text.encode(), tuple(columns.items())), 3).tolist()


@pytest.mark.parametrize("name", WRITERS | UNWEIGHTED_WRITERS)
def test_each_writer(name, tmp_path):
    assert read_edges(written(name, tmp_path), 12).tolist() == PATH


@pytest.mark.parametrize("name", ["igraph-path.gml", "igraph-path.graphml"])
def test_igraphs_own_files(name):
    assert read_edges(TextFile.read(INPUTS / name), 12).tolist() == PATH


@pytest.mark.parametrize("name", WRITERS)
def test_weights_are_refused_by_name(name, tmp_path):
    with pytest.raises(InputError, match=r"those of `weight` differ.*--column weight="):
        read_edges(written(name, tmp_path, last_weight=0.5), 12)


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2"\n"1",1,2\n"2",2,3\n',
        "V1,V2\n1,2\n2,3\n",
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n',
        "Var1,Var2,Freq\na,a,0\nb,a,1\nc,a,0\na,b,1\nc,b,1\n",
        "from,to,tie\na,b,TRUE\na,c,FALSE\nb,c,TRUE\n",
        "Source,Target,Type,Weight\n0,1,Undirected,1.0\n1,2,Undirected,1.0\n",
        "% sym unweighted\n1 2\n2 3\n",
        "ann bo\nbo cy\n",
    ],
)
def test_other_lists(text):
    assert edges(text) == PATH[:2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Source,Target,Type\n0,1,Directed\n1,2,Directed\n", "running both ways"),
        ("from,to,value\n0,1,1\n1,0,0\n1,2,1\n", "running both ways"),
        ("from,to,years\n0,1,3\n1,2,9\n", "left out the column `years`"),
        ("0 1 {'years': 3}\n1 2 {}\n", "left out the column `years`"),
        ("from,to\n0,1\n1,NA\n", "`na` counted as agents too"),
    ],
)
def test_what_is_not_used_is_said(text, message):
    with pytest.warns(InputWarning, match=message):
        assert edges(text) == PATH[:2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.csv", "from,to,value\n1,2,1\n2,3,0\n", "3 would have no neighbour"),
        ("n.csv", "0 1 2\n1 2\n", "line 2: is not an edge like the others"),
        ("n.csv", "0 1 {'weight': heavy}\n1 2 {}\n", "line 1: .* cannot be read"),
        ("n.csv", "giver,taker\n1,2\n2,3\n", "`giver` and `taker`.*--column source=HEADING"),
        ("n.csv", "# nothing\n", "line 1 is not the header"),
        ("n.gml", "graph [ node [ id 1 ] node [ id 2 ] ]", "has no edges"),
        ("n.gml", "1,2\n2,3\n", "cannot be read as a .gml file"),
        ("n.graphml", "<graphml", "cannot be read as a .graphml file"),
        ("n.adjlist", "1 2\n3\n", "3 would have no neighbour"),
    ],
)
def test_bad_networks(name, text, message):
    with pytest.raises(InputError, match=message):
        edges(text, name)


def test_weights_can_be_set_aside():
    with pytest.warns(InputWarning, match="left out the column `value`"):
        assert edges("a,b,value\n1,2,5\n2,3,7\n", source="a", target="b", weight="") == PATH[:2]
