CREATE TABLE suppliers (supplier_id INTEGER PRIMARY KEY, supplier_name TEXT NOT NULL, country TEXT, rating REAL);
CREATE TABLE ingredients (
    ingredient_id INTEGER PRIMARY KEY,
    ingredient_name TEXT NOT NULL,
    supplier_id INTEGER REFERENCES suppliers (supplier_id),
    storage_type TEXT,
    unit_cost REAL
);
CREATE TABLE recipes (
    recipe_id INTEGER PRIMARY KEY,
    recipe_name TEXT NOT NULL,
    category TEXT,
    oven_temperature INTEGER,
    price REAL
);
CREATE TABLE recipe_items (
    recipe_id INTEGER REFERENCES recipes (recipe_id),
    ingredient_id INTEGER REFERENCES ingredients (ingredient_id),
    weight INTEGER,
    PRIMARY KEY (recipe_id, ingredient_id)
);

INSERT INTO suppliers VALUES
    (1, 'Stonewheel Mills', 'Denmark', 4.7), (2, 'Clover Dairy', 'Denmark', 4.4), (3, 'Verger Morel', 'France', 4.1),
    (4, 'Casa Almendra', 'Spain', 4.8), (5, 'Dune Spice Traders', 'Morocco', 3.9), (6, 'Maison Feve', 'France', 4.5),
    (7, 'Hilltop Hens', 'Denmark', 4.2), (8, 'Huerta Clara', 'Spain', 3.6);
INSERT INTO ingredients VALUES
    (1, 'Wheat Flour', 1, 'dry', 0.9), (2, 'Rye Flour', 1, 'dry', 1.2), (3, 'Butter', 2, 'chilled', 8.5),
    (4, 'Cream', 2, 'chilled', 4.2), (5, 'Apples', 3, 'chilled', 2.1), (6, 'Almonds', 4, 'dry', 11),
    (7, 'Cinnamon', 5, 'dry', 16), (8, 'Dark Chocolate', 6, 'dry', 13.5), (9, 'Eggs', 7, 'chilled', 3.8),
    (10, 'Raspberries', 3, 'frozen', 7), (11, 'Blueberries', 3, 'frozen', 6.4);
INSERT INTO recipes VALUES
    (1, 'Country Loaf', 'Bread', 240, 5.5), (2, 'Dark Rye', 'Bread', 190, 6), (3, 'Cinnamon Bun', 'Pastry', 210, 3.2),
    (4, 'Almond Croissant', 'Pastry', 200, 3.9), (5, 'Apple Cake', 'Cake', 175, 18),
    (6, 'Chocolate Torte', 'Cake', 165, 26), (7, 'Raspberry Slice', 'Pastry', 180, 2.8),
    (8, 'Breakfast Roll', 'Bread', 225, 1.1);
INSERT INTO recipe_items VALUES
    (1, 1, 600), (1, 2, 100), (2, 2, 750), (3, 1, 60), (3, 3, 20), (3, 7, 3), (4, 1, 55), (4, 3, 35), (4, 6, 25),
    (5, 1, 250), (5, 5, 500), (5, 7, 8), (5, 9, 180), (6, 4, 200), (6, 8, 300), (6, 9, 240), (7, 1, 45),
    (7, 10, 30), (8, 1, 70);
