CREATE TABLE Parks (ParkId INTEGER PRIMARY KEY, ParkName TEXT NOT NULL, Region TEXT, Area REAL, OpeningYear INTEGER);
CREATE TABLE Trails (
    TrailId INTEGER PRIMARY KEY,
    TrailName TEXT NOT NULL,
    ParkId INTEGER REFERENCES Parks (ParkId),
    Difficulty TEXT,
    Length REAL,
    Ascent INTEGER
);
CREATE TABLE Guides (GuideId INTEGER PRIMARY KEY, Name TEXT NOT NULL, Language TEXT, Age INTEGER);
CREATE TABLE Tours (
    TourId INTEGER PRIMARY KEY,
    TrailId INTEGER REFERENCES Trails (TrailId),
    GuideId INTEGER REFERENCES Guides (GuideId),
    Season TEXT,
    Price REAL,
    GroupSize INTEGER
);

INSERT INTO Parks VALUES
    (1, 'Raven Fell', 'Northmark', 412, 1962), (2, 'Silver Tarn', 'Northmark', 188.5, 1987),
    (3, 'Gannet Cliffs', 'Westshore', 64, 1975), (4, 'Elder Wood', 'Midvale', 230, 1951),
    (5, 'Heron Marsh', 'Westshore', 41.5, 2003), (6, 'Thistle Moor', 'Northmark', 305, 1994),
    (7, 'Amber Gorge', 'Midvale', 97, 2011), (8, 'Seal Point', 'Westshore', 22, 2018);
INSERT INTO Trails VALUES
    (1, 'Summit Ridge', 1, 'hard', 18.5, 1240), (2, 'Shepherd Path', 1, 'moderate', 11, 520),
    (3, 'Tarn Loop', 2, 'easy', 5.5, 90), (4, 'Lighthouse Walk', 3, 'easy', 7, 140),
    (5, 'Old Oak Loop', 4, 'easy', 4, 60), (6, 'Charcoal Road', 4, 'moderate', 14, 380),
    (7, 'Reed Boardwalk', 5, 'easy', 3, 10), (8, 'Three Cairns', 6, 'hard', 22, 980),
    (9, 'Scree Traverse', 1, 'hard', 9.5, 860), (10, 'Waterfall Steps', 7, 'moderate', 6.5, 450);
INSERT INTO Guides VALUES
    (1, 'Anke Voss', 'German', 46), (2, 'Callum Reid', 'English', 31), (3, 'Ines Duarte', 'Spanish', 28),
    (4, 'Marc Tissot', 'French', 57), (5, 'Holly Baines', 'English', 24), (6, 'Jorge Pinal', 'Spanish', 39),
    (7, 'Ruth Ellery', 'English', 62), (8, 'Felix Amann', 'German', 35);
INSERT INTO Tours VALUES
    (1, 1, 2, 'summer', 95, 6), (2, 1, 1, 'autumn', 110, 5), (3, 3, 5, 'spring', 25, 16),
    (4, 4, 3, 'summer', 30, 14), (5, 5, 7, 'autumn', 18, 20), (6, 8, 2, 'summer', 120, 4),
    (7, 7, 7, 'spring', 15, 18), (8, 2, 4, 'winter', 80, 8), (9, 10, 6, 'spring', 45, 10),
    (10, 1, 2, 'winter', 160, 3), (11, 4, 5, 'autumn', 28, 12), (12, 10, 3, 'summer', 50, 10),
    (13, 2, 2, 'summer', 60, 9);
