"""`ferro.graph`, against NetworkX."""

import os
from random import Random

import networkx
import pytest

import ferro

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))


def random_edges(seed, count, vertices):
    random = Random(seed)
    return [
        (f"v{random.randrange(vertices)}", f"v{random.randrange(vertices)}", random.randrange(4))
        for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_components(strict, seed):
    edges = random_edges(seed, 200, 400)
    parts = networkx.connected_components(networkx.Graph(edge[:2] for edge in edges))
    frame = strict.createDataFrame([*edges, ("alone", None, 1)], "a string, b string, w int")
    got = ferro.graph.components(frame, "a", "b")
    assert dict(got.collect()) == {vertex: min(part) for part in parts for vertex in part}
    got.unpersist()
    assert strict._jsparkSession.sharedState().cacheManager().isEmpty()


def test_a_chain_takes_few_rounds(strict):
    chain, lines = strict.range(2000).selectExpr("int(id) AS src", "id + 1 AS dst"), []
    got = ferro.graph.components(chain, progress=lines.append)
    assert got.groupBy("component").count().collect() == [(0, 2001)]
    assert len(lines) < 15


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_pagerank(strict, seed):
    edges, graph = random_edges(seed, 150, 40), networkx.MultiDiGraph()
    graph.add_weighted_edges_from(edges)
    frame = strict.createDataFrame(edges, "src string, dst string, w int")
    got = ferro.graph.pagerank(frame, weight="w", tolerance=2e-5)
    assert dict(got.collect()) == pytest.approx(networkx.pagerank(graph, tol=2e-5), rel=1e-9)


def test_no_edges_and_bad_input(strict):
    edges = strict.range(3).selectExpr("id AS src", "0L AS dst", "id - 1 AS w")
    for algorithm in (ferro.graph.components, ferro.graph.pagerank):
        assert algorithm(edges.where("src > 5")).collect() == []
    with pytest.raises(ValueError, match="negative"):
        ferro.graph.pagerank(edges, weight="w")
    with pytest.raises(ferro.FerroError, match="not settled in 1 rounds"):
        ferro.graph.pagerank(edges, max_rounds=1)
