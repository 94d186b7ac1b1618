CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, age INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, category TEXT, price REAL, stock INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER REFERENCES customers (id),
    product_id INTEGER REFERENCES products (id),
    year INTEGER,
    quantity INTEGER,
    status TEXT
);

INSERT INTO customers VALUES
    (1, 'Ingrid Dahl', 'Oslo', 34), (2, 'Jonas Lie', 'Bergen', 52), (3, 'Amina Warsame', 'Oslo', 27),
    (4, 'Petter Moen', 'Trondheim', 45), (5, 'Sofie Haug', 'Bergen', 23), (6, 'Marek Nowak', 'Stavanger', 39),
    (7, 'Liv Strand', 'Oslo', 61), (8, 'Tariq Aziz', 'Trondheim', 30), (9, 'Nora Vik', 'Oslo', 48),
    (10, 'Emil Berge', 'Bergen', 19), (11, 'Hanna Foss', 'Stavanger', 56), (12, 'Linh Tran', 'Oslo', 41);
INSERT INTO products VALUES
    (1, 'Wool Sweater', 'Clothing', 89, 24), (2, 'Rain Jacket', 'Clothing', 140, 12),
    (3, 'Hiking Socks', 'Clothing', 14.5, 80), (4, 'Coffee Grinder', 'Kitchen', 55, 18),
    (5, 'Waffle Iron', 'Kitchen', 48, 9), (6, 'Bread Knife', 'Kitchen', 32, 30),
    (7, 'Head Torch', 'Outdoor', 39, 45), (8, 'Sleeping Bag', 'Outdoor', 175, 7),
    (9, 'Desk Lamp', 'Office', 62, 15), (10, 'Notebook', 'Office', 6.5, 120);
INSERT INTO orders VALUES
    (1, 1, 1, 2022, 1, 'delivered'), (2, 2, 4, 2022, 1, 'delivered'), (3, 1, 3, 2022, 4, 'delivered'),
    (4, 4, 8, 2023, 2, 'returned'), (5, 3, 10, 2023, 6, 'delivered'), (6, 5, 2, 2023, 1, 'delivered'),
    (7, 7, 5, 2023, 1, 'delivered'), (8, 2, 7, 2023, 2, 'delivered'), (9, 1, 2, 2024, 1, 'delivered'),
    (10, 6, 3, 2024, 5, 'delivered'), (11, 8, 7, 2024, 1, 'returned'), (12, 3, 1, 2024, 2, 'delivered'),
    (13, 9, 4, 2024, 1, 'delivered'), (14, 1, 10, 2024, 10, 'shipped'), (15, 2, 3, 2024, 3, 'shipped'),
    (16, 5, 6, 2025, 1, 'shipped'), (17, 12, 3, 2025, 2, 'pending'), (18, 4, 1, 2025, 1, 'pending');
