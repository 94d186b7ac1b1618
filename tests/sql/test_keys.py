import pandas
import pytest

from zoo.data import Database


def joins(database):
    return {" = ".join(map(database.schema.full_name, pair)) for pair in database.schema.key_pairs}


def of_frames(**tables):
    return Database.open({name: pandas.DataFrame(columns) for name, columns in tables.items()})


CUSTOMERS = {"id": [1, 2, 3], "name": ["Ada", "Bo", "Cy"], "price": [5, 6, 7]}


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ({"id": [1, 2, 3], "customer_id": [1, 1, 9]}, {"orders.customer_id = customers.id"}),
        ({"CustomerID": [1, 1, 2]}, {"orders.CustomerID = customers.id"}),
        ({"customerid": [1, 1, 2]}, {"orders.customerid = customers.id"}),
        ({"Cust No": [1, 1, 2]}, {"orders.Cust No = customers.id"}),
        ({"Customer": ["Bo", "Bo"]}, {"orders.Customer = customers.name"}),
        ({"buyer": ["Ada", "Bo", "Cy", "Bo"]}, {"orders.buyer = customers.name"}),
        (
            {"paying_customer_id": [1, 1], "receiving_customer_id": [2, 2]},
            {"orders.paying_customer_id = customers.id", "orders.receiving_customer_id = customers.id"},
        ),
        ({"id": [1, 2, 3], "quantity": [1, 2, 3], "price": [5, 5, 6]}, set()),
        ({"customer_id": [7, 8, 9]}, set()),
        ({"customers": [1, 1, 2], "num_customers": [1, 1, 2], "rank_customer": [1, 1, 2]}, set()),
        ({"customer": [1, 1, 2]}, {"orders.customer = customers.id"}),
    ],
)
def test_joins_follow_from_names_and_values(orders, expected):
    assert joins(of_frames(customers=CUSTOMERS, orders=orders)) == expected


def test_a_shared_code_points_at_the_table_where_it_is_unique():
    database = of_frames(sales={"SKU": ["a1", "a1", "b2"]}, catalogue={"sku": ["a1", "b2"]})
    assert joins(database) == {"sales.SKU = catalogue.sku"}
    assert [column.primary for column in database.schema.columns] == [False, True]


def test_codes_under_other_names_join_if_they_are_no_mere_counts():
    staff = {"badge_no": [1001, 1002, 1003, 1004]}
    assert joins(of_frames(staff=staff, tickets={"owner_id": [1001, 1001, 1002, 1004]})) == {
        "tickets.owner_id = staff.badge_no"
    }


def test_a_link_table_joins_both_its_ends_and_a_whole_name_beats_a_short_form():
    ids = {"id": [1, 2]}
    links = {"user_id": [1, 1, 2], "product_id": [1, 2, 2]}
    assert joins(of_frames(production=ids, users=ids, products=ids, user_products=links)) == {
        "user_products.user_id = users.id",
        "user_products.product_id = products.id",
    }


def test_dates_are_no_keys(make_database):
    days = "SELECT '2024-01-0' || column1 AS day FROM (VALUES (1), (2), (3))"
    assert joins(make_database(f"CREATE TABLE a AS {days}; CREATE TABLE b AS {days}")) == set()


def test_a_declared_key_stands_and_names_decide_without_rows(make_database):
    database = make_database("""
        CREATE TABLE authors (id INTEGER PRIMARY KEY); CREATE TABLE racks (rack_id INT);
        CREATE TABLE books (editor REFERENCES authors, author_id INT, rack_id INT)
    """)
    assert joins(database) == {
        "books.editor = authors.id",
        "books.author_id = authors.id",
        "books.rack_id = racks.rack_id",
    }
