import numpy as np
import pytest
import torch

from zoo.errors import ConfigError
from zoo.models import GrammarParser
from zoo.models.components.grammar_parser.graph import LINK_RELATIONS, RELATIONS, Relation
from zoo.models.components.grammar_parser.line_graph import LineGraphLayers, line_graph
from zoo.models.components.linking.schema import Link

TABLE, KEY, COLUMN, WORD, NEXT = range(5)
WIDTH, HEADS, SIZE = 8, 4, 2


@pytest.fixture
def relations():
    """A table with two columns, and two words of which the first links to both columns."""
    made = np.zeros((5, 5), dtype=int)
    made[KEY, TABLE], made[TABLE, KEY] = Relation.KEY_OF, Relation.HAS_KEY
    made[COLUMN, TABLE], made[TABLE, COLUMN] = Relation.COLUMN_OF, Relation.HAS_COLUMN
    made[KEY, COLUMN] = made[COLUMN, KEY] = Relation.SAME_TABLE
    made[WORD, NEXT], made[NEXT, WORD] = Relation.ONE_AFTER, Relation.ONE_BEFORE
    made[WORD, [KEY, COLUMN]], made[[KEY, COLUMN], WORD] = LINK_RELATIONS[Link.WHOLE_NAME][::4]
    np.fill_diagonal(made, Relation.SELF)
    return made


def paths(lines):
    ends = (lines.sources[lines.earlier], lines.sources[lines.later], lines.targets[lines.later])
    return set(zip(*(each.tolist() for each in ends), strict=True))


def test_no_edge_leads_to_its_reverse_and_no_link_to_a_link(relations):
    one_way = {(KEY, TABLE, COLUMN), (TABLE, KEY, WORD), (TABLE, COLUMN, WORD), (KEY, WORD, NEXT), (COLUMN, WORD, NEXT)}
    both = one_way | {path[::-1] for path in one_way}
    assert paths(line_graph([relations])) == both
    assert paths(line_graph([relations[:2, :2], relations])) == {tuple(5 + node for node in path) for path in both}


def attend(query, pairs):
    weights = torch.stack([query @ key / SIZE**0.5 for key, _ in pairs]).softmax(0)
    return sum(weight * value for weight, (_, value) in zip(weights, pairs, strict=True))


def plain_nodes(update, nodes, edges, table, relations):
    (queries, keys, values), attended = update.split(nodes), torch.zeros(5, HEADS, SIZE)
    for node, head in np.ndindex(5, HEADS):
        near = {source: vector for (source, target), vector in edges.items() if target == node}
        seen = near if head < HEADS // 2 else {other: table[relations[node, other]] for other in range(5)}
        pairs = [(keys[other, head] + vector, values[other, head] + vector) for other, vector in seen.items()]
        attended[node, head] = attend(queries[node, head], pairs)
    return update(nodes, attended)


def plain_edge(update, edge, edges, nodes, leading):
    between, attended = nodes[edge[0]].view(HEADS, SIZE), torch.zeros(HEADS, SIZE)
    before = [update.split(edges[path[:2]]) for path in leading if path[1:] == edge]
    for head in range(HEADS):
        pairs = [(keys[head], values[head] + between[head]) for _, keys, values in before]
        attended[head] = attend(update.split(edges[edge])[0, head] + between[head], pairs) if pairs else 0
    return update(edges[edge], attended)


@torch.no_grad()
def test_the_layers_give_what_a_plain_loop_does(relations):
    torch.manual_seed(0)
    layers, nodes, lines = (
        LineGraphLayers(WIDTH, HEADS, 2, 0.0, RELATIONS),
        torch.randn(5, WIDTH),
        line_graph([relations]),
    )
    table = layers.relations.weight
    assert table.shape == (RELATIONS, SIZE)
    ends = zip(lines.sources.tolist(), lines.targets.tolist(), strict=True)
    edges = {(source, target): table[relations[target, source]] for source, target in ends}
    updated = {edge: plain_edge(layers.edges[0], edge, edges, nodes, paths(lines)) for edge in edges}
    first = plain_nodes(layers.nodes[0], nodes, edges, table, relations)
    found = layers(nodes[None], torch.from_numpy(relations)[None], torch.ones(1, 5, dtype=torch.bool), lines)
    torch.testing.assert_close(found[0], plain_nodes(layers.nodes[1], first, updated, table, relations))


@pytest.mark.parametrize("sizes", [{"relation_layers": 1}, {"heads": 1}])
def test_sizes_that_leave_no_line_graph_are_refused(sizes):
    with pytest.raises(ConfigError, match="line_graph needs"):
        GrammarParser(line_graph=True, **sizes)
