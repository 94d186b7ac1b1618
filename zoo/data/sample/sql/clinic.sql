CREATE TABLE doctor (id INTEGER PRIMARY KEY, name TEXT NOT NULL, specialty TEXT, salary INTEGER, start_year INTEGER);
CREATE TABLE patient (id INTEGER PRIMARY KEY, name TEXT NOT NULL, town TEXT, age INTEGER, weight REAL, blood_type TEXT);
CREATE TABLE appointment (
    id INTEGER PRIMARY KEY,
    doctor_id INTEGER REFERENCES doctor (id),
    patient_id INTEGER REFERENCES patient (id),
    date DATE,
    reason TEXT,
    duration INTEGER,
    fee REAL
);

INSERT INTO doctor VALUES
    (1, 'Helen Marsh', 'Cardiology', 128000, 2009), (2, 'Ravi Menon', 'Dermatology', 104000, 2016),
    (3, 'Sara Lindqvist', 'Paediatrics', 97000, 2019), (4, 'Omar Haddad', 'Cardiology', 135000, 2004),
    (5, 'Julia Brandt', 'Orthopaedics', 118000, 2012), (6, 'Kofi Mensah', 'Paediatrics', 92000, 2021),
    (7, 'Elena Rusu', 'Dermatology', 99000, 2019), (8, 'Paul Renner', 'Cardiology', 110000, 2023);
INSERT INTO patient VALUES
    (1, 'Arthur Penn', 'Millbrook', 74, 81.5, 'O'), (2, 'Mia Castell', 'Eastwick', 8, 26, 'B'),
    (3, 'Noah Field', 'Millbrook', 35, 88, 'AB'), (4, 'Irene Gault', 'Harlow', 66, 63.5, 'O'),
    (5, 'Sam Okafor', 'Eastwick', 12, 41, 'O'), (6, 'Lena Roth', 'Harlow', 29, 59, 'B'),
    (7, 'Victor Salas', 'Millbrook', 58, 95, 'AB'), (8, 'Tess Whitlock', 'Redfern', 43, 70, 'O'),
    (9, 'Hugo Blanc', 'Redfern', 21, 76.5, 'B'), (10, 'Edith Crane', 'Millbrook', 81, 55, 'O');
INSERT INTO appointment VALUES
    (1, 1, 1, '2025-01-07', 'checkup', 30, 90), (2, 3, 2, '2025-01-09', 'vaccination', 10, 25),
    (3, 5, 3, '2025-01-16', 'injury', 45, 140), (4, 4, 4, '2025-01-23', 'checkup', 30, 95),
    (5, 6, 5, '2025-02-04', 'injury', 25, 70), (6, 2, 6, '2025-02-11', 'allergy', 20, 65),
    (7, 1, 1, '2025-02-18', 'screening', 60, 210), (8, 1, 7, '2025-03-03', 'checkup', 30, 90),
    (9, 7, 8, '2025-03-12', 'screening', 40, 120), (10, 3, 5, '2025-03-20', 'vaccination', 10, 25),
    (11, 5, 3, '2025-04-01', 'checkup', 15, 55), (12, 1, 1, '2025-04-15', 'checkup', 20, 75),
    (13, 2, 2, '2025-04-24', 'allergy', 20, 60), (14, 4, 7, '2025-05-06', 'screening', 50, 190);
