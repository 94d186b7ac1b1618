CREATE TABLE authors (author_id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT, birth_year INTEGER);
CREATE TABLE books (
    book_id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    author_id INTEGER REFERENCES authors (author_id),
    genre TEXT,
    year INTEGER,
    page_count INTEGER
);
CREATE TABLE members (member_id INTEGER PRIMARY KEY, name TEXT NOT NULL, membership_type TEXT, age INTEGER);
CREATE TABLE loans (
    loan_id INTEGER PRIMARY KEY,
    book_id INTEGER REFERENCES books (book_id),
    member_id INTEGER REFERENCES members (member_id),
    due_date DATE,
    fine REAL
);

INSERT INTO authors VALUES
    (1, 'Maeve Corrigan', 'Ireland', 1961), (2, 'Tunde Afolabi', 'Nigeria', 1978), (3, 'Lucia Ferrand', 'Chile', 1954),
    (4, 'Owen Tierney', 'Ireland', 1985), (5, 'Keiko Marui', 'Japan', 1970), (6, 'Ada Okonjo', 'Nigeria', 1990),
    (7, 'Ramon Ibarra', 'Chile', 1947), (8, 'Niall Devane', 'Ireland', 1973);
INSERT INTO books VALUES
    (1, 'The Salt Ledger', 1, 'Mystery', 2004, 312), (2, 'Low Tide at Carrick', 1, 'Mystery', 2011, 288),
    (3, 'Copper Rain', 2, 'Fantasy', 2016, 540), (4, 'Letters from the Dry Valley', 3, 'History', 1998, 402),
    (5, 'Small Engines', 4, 'Poetry', 2019, 84), (6, 'The Paper Orchard', 5, 'Fantasy', 2011, 466),
    (7, 'Night Ferry South', 1, 'Mystery', 2019, 335), (8, 'Market Songs', 6, 'Poetry', 2021, 96),
    (9, 'Rails and Nitrate', 7, 'History', 1989, 618), (10, 'Glass Harmattan', 2, 'Fantasy', 2021, 505),
    (11, 'The Ninth Lantern', 5, 'Mystery', 2016, 274);
INSERT INTO members VALUES
    (1, 'Priya Raman', 'Adult', 38), (2, 'Tom Ashby', 'Student', 20), (3, 'Greta Olin', 'Senior', 72),
    (4, 'Yusuf Demir', 'Adult', 44), (5, 'Clara Boyd', 'Student', 17), (6, 'Walter Imhof', 'Senior', 68),
    (7, 'Dina Saleh', 'Adult', 29), (8, 'Ben Carver', 'Student', 22), (9, 'Rosa Quill', 'Adult', 51);
INSERT INTO loans VALUES
    (1, 1, 3, '2024-01-15', 0), (2, 3, 2, '2024-02-02', 1.5), (3, 6, 2, '2024-02-20', 0),
    (4, 2, 3, '2024-03-08', 0), (5, 9, 6, '2024-03-29', 4), (6, 3, 5, '2024-04-11', 2.5),
    (7, 7, 1, '2024-05-06', 0), (8, 5, 7, '2024-05-23', 0.5), (9, 7, 3, '2024-06-14', 0),
    (10, 10, 2, '2024-07-01', 6), (11, 4, 6, '2024-08-19', 0), (12, 3, 4, '2024-09-03', 3),
    (13, 11, 3, '2024-10-10', 0), (14, 1, 1, '2024-11-25', 1.5);
