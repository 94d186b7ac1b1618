CREATE TABLE port (port_id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT, depth REAL);
CREATE TABLE ferry (
    ferry_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    port_id INTEGER REFERENCES port (port_id),
    fuel_type TEXT,
    capacity INTEGER,
    launch_year INTEGER
);
CREATE TABLE captain (captain_id INTEGER PRIMARY KEY, name TEXT NOT NULL, nationality TEXT, age INTEGER);
CREATE TABLE crossing (
    crossing_id INTEGER PRIMARY KEY,
    ferry_id INTEGER REFERENCES ferry (ferry_id),
    captain_id INTEGER REFERENCES captain (captain_id),
    destination TEXT,
    departure_date DATE,
    passenger_count INTEGER,
    delay INTEGER
);

INSERT INTO port VALUES
    (1, 'Kelp Harbour', 'Outer Isles', 7.5), (2, 'Grey Quay', 'Mainland', 12), (3, 'Skerry End', 'Outer Isles', 5),
    (4, 'Port Ansel', 'Mainland', 14.5), (5, 'Mussel Bay', 'Inner Sound', 6), (6, 'Tern Landing', 'Inner Sound', 4.5),
    (7, 'Old Slip', 'Mainland', 8), (8, 'Whale Haven', 'Outer Isles', 10);
INSERT INTO ferry VALUES
    (1, 'Morning Tern', 2, 'diesel', 420, 1998), (2, 'Sea Otter', 5, 'electric', 150, 2021),
    (3, 'North Star', 4, 'diesel', 800, 2005), (4, 'Little Auk', 3, 'electric', 60, 2023),
    (5, 'Island Rose', 2, 'hybrid', 350, 2016), (6, 'Storm Petrel', 1, 'diesel', 220, 1991),
    (7, 'Silver Herring', 2, 'hybrid', 300, 2018), (8, 'Blue Heron', 4, 'electric', 180, 2021);
INSERT INTO captain VALUES
    (1, 'Moira Galt', 'Scottish', 54), (2, 'Aksel Holm', 'Danish', 47), (3, 'Eero Laine', 'Finnish', 61),
    (4, 'Isla Munro', 'Scottish', 33), (5, 'Signe Krag', 'Danish', 38), (6, 'Aino Salmi', 'Finnish', 42),
    (7, 'Fergus Bain', 'Scottish', 58), (8, 'Mads Thorup', 'Danish', 29);
INSERT INTO crossing VALUES
    (1, 1, 1, 'Holmsay', '2025-05-02', 310, 0), (2, 3, 3, 'Varra', '2025-05-03', 655, 25),
    (3, 2, 4, 'Lunna', '2025-05-10', 98, 0), (4, 1, 1, 'Varra', '2025-05-17', 388, 10),
    (5, 5, 2, 'Holmsay', '2025-06-01', 274, 5), (6, 6, 7, 'Rinsey', '2025-06-08', 120, 45),
    (7, 4, 5, 'Lunna', '2025-06-15', 52, 0), (8, 3, 3, 'Holmsay', '2025-06-21', 790, 15),
    (9, 1, 2, 'Holmsay', '2025-07-05', 415, 30), (10, 7, 6, 'Rinsey', '2025-07-12', 233, 0),
    (11, 2, 4, 'Lunna', '2025-07-19', 147, 5), (12, 5, 1, 'Varra', '2025-08-02', 301, 60),
    (13, 1, 1, 'Holmsay', '2025-08-16', 360, 0);
