import pytest

from zoo.models.components.pretraining.column_labels import STAR_SLOT, schema_state
from zoo.models.sql.star.losses import semantic_similarity, structural_similarity
from zoo.sql.parsing import parse_sql


@pytest.fixture
def parsed(shop):
    return lambda sql: parse_sql(sql, shop.schema)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT city, COUNT(*) FROM customers WHERE age > 9 GROUP BY city ORDER BY COUNT(*) DESC LIMIT 1",
            {"city": "select group by", "age": "where >", "*": "select count order by count descending limit"},
        ),
        (
            "SELECT DISTINCT name FROM customers WHERE age < 20 OR city = 'Oslo' AND id NOT IN "
            "(SELECT customer_id FROM orders)",
            {
                "name": "select",
                "age": "where or <",
                "city": "where or =",
                "id": "where not in",
                "customer_id": "nested select",
            },
        ),
        (
            "SELECT price * stock FROM products EXCEPT "
            "SELECT MAX(year) FROM orders JOIN products ON product_id = products.id",
            {"price": "select", "stock": "select", "year": "except select max"},
        ),
    ],
)
def test_the_state_of_a_query(sql, expected, parsed, shop):
    state = schema_state(parsed(sql))
    assert {"*" if s == STAR_SLOT else shop.schema.columns[s].name: " ".join(k) for s, k in state.items()} == expected


def test_semantic_similarity_is_the_mean_jaccard_of_the_used_slots():
    assert semantic_similarity({1: ("select",)}, {1: ("select",), 2: ("where", ">")}) == 0.5
    assert semantic_similarity({1: ("select", "where", "=")}, {1: ("where", ">")}) == 0.25
    assert semantic_similarity({}, {}) == 1


def test_structural_similarity_is_the_normalised_subtree_kernel(parsed):
    plain, filtered = parsed("SELECT name FROM customers"), parsed("SELECT name FROM customers WHERE age > 3")
    assert structural_similarity(plain, filtered) == pytest.approx(12 / (20 * 38) ** 0.5)
    assert structural_similarity(filtered, parsed("SELECT id FROM orders WHERE year > 2020")) == pytest.approx(1)
