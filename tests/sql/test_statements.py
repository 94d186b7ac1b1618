import random
import re
import tracemalloc
from pathlib import Path

import pytest

from zoo.data import Database
from zoo.errors import DataError
from zoo.sql.sources.ddl import scripts
from zoo.sql.sources.ddl.statements import read_statements

FOLDER = Path(__file__).parent / "dumps"
"""`pg_dump.sql` is PostgreSQL 15's dump of `postgres_source.sql`, `mysqldump.sql` MySQL 9.6's of `mysql_source.sql`,
both without some comments and settings. `sqlite3.sql` is a dump of SQLite 3.40. The others are model-written."""

DUMPS = {
    "plain": """
        CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, "full name" TEXT) WITHOUT ROWID;
        create table if not exists visits (no int primary key, host int references people, day date);
        INSERT INTO people VALUES (1, 'CREATE TABLE decoy (a)');
    """,
    "pg_dump": """
\\restrict abc
SET client_encoding = 'UTF8';
CREATE FUNCTION f() RETURNS TABLE (a int) AS $$ SELECT 1; CREATE TABLE decoy (a int); $$ LANGUAGE sql;
CREATE TABLE public.people (id serial NOT NULL, "full name" character varying(80) DEFAULT ''::character varying);
ALTER TABLE public.people OWNER TO postgres;
CREATE TABLE public.visits (no bigint, host integer, day timestamp with time zone DEFAULT now());
ALTER TABLE ONLY public.visits ALTER COLUMN no SET DEFAULT nextval('public.seq'::regclass);
COPY public.people (id, "full name") FROM stdin;
1\tO'Neil
\\.
ALTER TABLE ONLY public.people ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visits ADD CONSTRAINT visits_pkey PRIMARY KEY (no);
ALTER TABLE ONLY public.visits ADD CONSTRAINT k FOREIGN KEY (host) REFERENCES public.people(id) ON DELETE CASCADE;
    """,
    "mysqldump": r"""
        /*!40101 SET NAMES utf8 */;
        DROP TABLE IF EXISTS `people`;
        CREATE TABLE `people` (`id` int(11) unsigned NOT NULL AUTO_INCREMENT, `full name` varchar(80) COMMENT 'it\'s',
          PRIMARY KEY (`id`), KEY `by_name` (`full name`(10))) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
        CREATE TABLE `visits` (`no` int, `host` int, `day` datetime ON UPDATE CURRENT_TIMESTAMP, PRIMARY KEY (`no`),
          CONSTRAINT `k` FOREIGN KEY (`host`) REFERENCES `people` (`id`));
    """,
    "sql server": """
CREATE TABLE [dbo].[people]([id] [int] IDENTITY(1,1) NOT NULL, [full name] [nvarchar](max) NULL,
 CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
GO
CREATE TABLE [dbo].[visits]([no] [int] PRIMARY KEY, [host] [int], [day] [datetime2](7))
GO
ALTER TABLE [dbo].[visits] WITH CHECK ADD CONSTRAINT [k] FOREIGN KEY([host]) REFERENCES [dbo].[people] ([id])
GO
    """,
}


@pytest.fixture
def opened(tmp_path):
    def run(text):
        (tmp_path / "schema.sql").write_text(text)
        return Database.open(tmp_path / "schema.sql")

    return run


@pytest.mark.parametrize("dump", DUMPS)
def test_each_databases_dump_gives_the_same_schema(dump, opened, capsys):
    database = opened(DUMPS[dump])
    schema = database.schema
    assert [(schema.full_name(c), own.kind, own.primary) for c, own in enumerate(schema.columns)] == [
        ("people.id", "number", True),
        ("people.full name", "text", False),
        ("visits.no", "number", True),
        ("visits.host", "number", False),
        ("visits.day", "time", False),
    ]
    assert schema.key_pairs == ((3, 0),)
    assert (database.has_rows, database.run('SELECT "full name" FROM people').rows) == (False, [])
    assert capsys.readouterr() == ("", "")


SIGNS = {"number": "#", "text": "$", "time": "@", "boolean": "?", "other": ""}


def outline(schema):
    """`t(*a# b$)` is a table with a primary key of numbers and a column of text. The foreign keys come last."""
    columns = [f"{'*' * own.primary}{own.name}{SIGNS[own.kind]}" for own in schema.columns]
    tables = [f"{t.name}({' '.join(columns[c] for c in schema.columns_of(i))})" for i, t in enumerate(schema.tables)]
    return [*sorted(tables), *sorted(">".join(map(schema.full_name, pair)) for pair in schema.key_pairs)]


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "schema.sql").write_text(text)
        return " ".join(outline(read_statements(tmp_path / "schema.sql")))

    return run


def warnings(caplog):
    return [record.message.partition(".sql, ")[2] for record in caplog.records if record.levelname == "WARNING"]


POSTGRES = """Orders(*shop# *no# user_id# total# wait doc twice#) addresses(street$ *zip#) auth.users(*id$ email$)
    capitals(name$ people# country$) lines(shop# no#) sessions(*token$ user_id$ during) towns(name$ people#)
    users(*id# login$ Nick "name"$ tags key$ index# like# state$) visits(day@ user_id#) visits_2024(day@ user_id#)
    Orders.user_id>users.id lines.no>Orders.no lines.shop>Orders.shop sessions.user_id>auth.users.id
    users.login>auth.users.id visits.user_id>users.id"""
MYSQL = """archive.orders(*id# user_id#) archive.users(*id# gone@) shop.orders(*id# user_id# old_user# total#)
    shop.users(*id# key$ date@ kind$ rights$ bio$ photo place upper_key$) visits(year@ hits#)
    archive.orders.user_id>archive.users.id shop.orders.old_user>archive.users.id shop.orders.user_id>shop.users.id"""
FILES = {
    "ms_nonclustered": "crew(*crew_id# name$)",
    "my_escape_bare": "a(id# t$) b(id# a_id#) c(id# t$)",
    "my_key": "posts(id# date@)",
    "my_proc": "sales(id# amount#)",
    "mysql_source": MYSQL,
    "mysqldump": MYSQL,
    "oracle": "TEAMS(*ID# NAME$) players(team# born@ height#) players.team>TEAMS.ID",
    "pg_dump": POSTGRES,
    "pg_inherit": "events(id# at@) events_2024(id# at@)",
    "pg_inherit2": "capitals(name$ people# country$) towns(name$ people#)",
    "pg_two_schemas": "auth.users(*id# email$) users(*id# nickname$)",
    "pgadmin": "Teams(*Id# name$ grade$) players(team# joined@ home) players.team>Teams.Id",
    "pgadmin_identity": "t(id# name$)",
    "phpmyadmin": "authors(*id# name$ extra$) latest(id# date@) posts(*id# author# date@) posts.author>authors.id",
    "postgres_source": f"{POSTGRES} visits_2024.user_id>users.id",
    "sqlite3": "late(item# seen?) notes(*item# body) order items(*id# key path$ big# begin@ end@) "
    "notes.item>order items.id",
    "sqlite_types2": "notes(*id# body$ x$)",
    "ssms": "People(*No## Buyer$ Twice owner$ paid#) Sales.People(*Id$ Buyer's [name]$ Active? From@ To@) "
    "People.Buyer>Sales.People.Id",
}


@pytest.mark.parametrize("name", FILES)
def test_a_dump_gives_all_its_tables_and_no_others(name, caplog):
    assert " ".join(outline(read_statements(FOLDER / f"{name}.sql"))) == " ".join(FILES[name].split())
    assert warnings(caplog) == []


A, B = "CREATE TABLE a (x int);\n", "CREATE TABLE b (y int);\n"


@pytest.mark.parametrize(
    "between",
    [
        r"INSERT INTO a VALUES ('C:\'), ('it\'s'), ('D:\');",
        r"""INSERT INTO a VALUES ("say \"hi\"; it's"), ('boys\''), ('\\');""",
        r"INSERT INTO a VALUES (replace('a', '\', ', '));",
        r"INSERT INTO a VALUES (E'\'); CREATE TABLE decoy (z int); --');",
        "# Bo's table\nINSERT INTO a VALUES (1); #it's one",
        "SELECT doc #>> '{a}', 'x\nCREATE TABLE decoy (z int);' FROM a;",
        "/* old /* Bo's */ CREATE TABLE decoy (z int); */",
        "/* all of logs/* */",
        "\\copy a from stdin\nBo's\n\\.",
        "COPY a FROM '/tmp/a.csv';",
        'COPY a (x)\nFROM STDIN WITH (FORMAT csv);\nCREATE TABLE decoy (z int); "\n\\.',
        "CREATE PROCEDURE p() BEGIN IF 1 THEN SELECT 1; END IF; CASE 1 WHEN 1 THEN SELECT 1; END CASE;\n"
        "CREATE TABLE decoy (z int); END;",
        "CREATE TRIGGER t AFTER UPDATE OF begin ON a FOR EACH ROW EXECUTE FUNCTION f();",
        "CREATE FUNCTION f() RETURNS void AS 'CREATE TABLE decoy (z int);' LANGUAGE sql;",
        "CREATE FUNCTION f() RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql",
        "DELIMITER ;;\nCREATE DEFINER=`a b`@`%` PROCEDURE p() BEGIN SELECT 1; CREATE TABLE decoy (z int); END;;\n"
        "/*!50003 CREATE*/ /*!50003 PROCEDURE q() BEGIN /* x */ CREATE TABLE decoy (z int); END */;;\nDELIMITER ;",
        "GRANT CREATE TABLE, CREATE PROCEDURE TO bo; SHOW CREATE TABLE a;",
        "CREATE TABLE IF NOT EXISTS a (z int);",
    ],
)
def test_what_stands_between_tables_neither_hides_one_nor_adds_one(between, read, caplog):
    assert read(f"{A}{between}\n{B}INSERT INTO b VALUES ('x');") == "a(x#) b(y#)"
    assert warnings(caplog) == []


@pytest.mark.parametrize("escapes", [True, False])
def test_backslashes_are_read_as_they_were_meant_though_nothing_names_the_engine(escapes, read):
    rng = random.Random(0)

    def text():
        value = "".join(rng.choices(["'", "\\", ", ", "a", "b", " ", ")", '"', "--"], k=rng.randrange(5)))
        return "'" + (value.replace("\\", "\\\\").replace("'", "\\'") if escapes else value.replace("'", "''")) + "'"

    script = "".join(f"CREATE TABLE t{n} (x int);\nINSERT INTO t{n} VALUES ({text()}, {text()});\n" for n in range(300))
    assert read(script).split() == sorted(f"t{n}(x#)" for n in range(300))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CREATE TABLE t (a int, key varchar(9), KEY i (a), INDEX (a), KEY text (a(9)))", "t(a# key$)"),
        (
            "CREATE TABLE t (max int, key nvarchar(max), index geometry(Point, 1), period int)",
            "t(max# key$ index period#)",
        ),
        ("CREATE TABLE t (a STRUCT<b INT64, c STRING>, d Nullable(Int32), e date[])", "t(a d# e)"),
        ("CREATE TABLE t (a int) CREATE TABLE u (b int)\nINSERT INTO u VALUES (1)", "t(a#) u(b#)"),
        (f"CREATE TABLE t (a int DEFAULT {'(' * 5000}1{')' * 5000})", "t(a#)"),
        ("CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE u LIKE t", "t(*a#) u(*a#)"),
        ("CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE u (b date, LIKE t INCLUDING DEFAULTS)", "t(*a#) u(b@ a#)"),
        ("CREATE TABLE t (a int); CREATE TABLE u () INHERITS (t); ALTER TABLE t ADD b date", "t(a# b@) u(a# b@)"),
        ("CREATE TABLE t (a int); CREATE TABLE u AS TABLE t WITH NO DATA", "t(a#) u(a#)"),
        (
            "CREATE TABLE t (a int, b date); CREATE TABLE u AS SELECT x.*, b AS c, count(*) n FROM t x GROUP BY a, b",
            "t(a# b@) u(a# b@ c@ n#)",
        ),
        ("CREATE TABLE t (a int); CREATE TABLE u (b date) SELECT a FROM t", "t(a#) u(b@ a#)"),
        ("CREATE TABLE t (a int)\nSELECT 1 AS b", "t(a#)"),
        ("CREATE EXTERNAL TABLE t (a string) PARTITIONED BY (day date) STORED AS ORC", "t(a$ day@)"),
        ("CREATE TABLE t (a int); CREATE OR REPLACE TABLE t (b int)", "t(b#)"),
        ("CREATE TABLE t (a int); DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (b int)", "t(b#)"),
        ("CREATE TABLE t (a int);\n-- migrate:down\nDROP TABLE t;", "t(a#)"),
        (
            "CREATE TABLE t (a int PRIMARY KEY, b int, c int); CREATE TABLE u (r int REFERENCES t (a));"
            "ALTER TABLE t RENAME TO v; ALTER TABLE v RENAME COLUMN a TO id;"
            "ALTER TABLE v DROP COLUMN b, ALTER c TYPE date, ADD d text, OWNER TO bo;",
            "u(r#) v(*id# c@ d$) u.r>v.id",
        ),
        ("CREATE TABLE t (a int); ALTER TABLE t CHANGE a b date, ENGINE=InnoDB; RENAME TABLE t TO u", "u(b@)"),
        ("CREATE TABLE t (a int)\nEXEC sp_rename 'dbo.t.a', 'b', 'COLUMN'\nEXEC sp_rename N't', N'u'", "u(b#)"),
        (
            "CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE u (r int REFERENCES t);"
            "CREATE TABLE new_t (a int PRIMARY KEY, b text); DROP TABLE t; ALTER TABLE new_t RENAME TO t",
            "t(*a# b$) u(r#) u.r>t.a",
        ),
        (
            "CREATE TABLE t (a int PRIMARY KEY, b int CONSTRAINT k REFERENCES t, c int);"
            "ALTER TABLE t DROP CONSTRAINT k;"
            "DO $$ BEGIN ALTER TABLE t ADD FOREIGN KEY (c) REFERENCES t; EXCEPTION WHEN others THEN null; END $$;"
            "DO $$ BEGIN END $$; CREATE TABLE u (d int)",
            "t(*a# b# c#) u(d#) t.c>t.a",
        ),
        (
            "SET search_path = auth, pg_catalog; CREATE TABLE t (a int); SET search_path = public, pg_catalog;"
            "CREATE TABLE t (b int PRIMARY KEY); SET search_path TO auth;"
            "ALTER TABLE t ADD PRIMARY KEY (a), ADD c int REFERENCES t, ADD d int REFERENCES public.t",
            "auth.t(*a# c# d#) t(*b#) auth.t.c>auth.t.a auth.t.d>t.b",
        ),
        ("CREATE TABLE users (id int PRIMARY KEY, a int REFERENCES auth.users (id))", "users(*id# a#)"),
        (
            'CREATE TABLE public."T" (a int); CREATE TABLE public.t (b int); ALTER TABLE t ADD c int',
            "T(a#) public.t(b# c#)",
        ),
        (
            "\\connect a\nCREATE TABLE a.t (x int); CREATE TABLE public.t (y int);\n"
            "\\c b\nCREATE TABLE public.t (z int)",
            "a.a.t(x#) a.public.t(y#) b.public.t(z#)",
        ),
    ],
    ids=lambda each: each[-30:],
)
def test_tables_are_as_the_script_leaves_them(text, expected, read, caplog):
    assert read(text) == expected
    assert warnings(caplog) == []


@pytest.mark.parametrize(
    ("statement", "notice"),
    [
        ("CREATE TABLE c (x int,, y (;", "c, since a bracket is never closed"),
        ("CREATE TABLE c (x int DEFAULT 1), y int);", "c, since a bracket is closed too early"),
        ("CREATE TABLE c (x text DEFAULT 'open);", "c, since a quote is never closed"),
        ("CREATE TABLE c (x int\n  y text);", "c, since a comma is missing before y"),
        ("CREATE TABLE c (x int, = y);", "c, since a column has no name"),
        ("CREATE TABLE (x int);", "a table, since a name is missing"),
        ("CREATE TABLE c ();", "c, since it has no columns"),
        ("CREATE TABLE c LIKE d;", "c, since it takes its columns from d, which is not among the tables before it"),
        (
            "CREATE TABLE c AS SELECT x + 1 FROM a;",
            "c, since its columns are those of a query that does not name them all",
        ),
        ("CREATE VIRTUAL TABLE c USING fts5(x);", "c, since it is a virtual table"),
        (f"CREATE TABLE c ({', '.join(f'x{n}' for n in range(2001))});", "c, since it has more than 2,000 columns"),
        ("CREATE TABLE c (x int); DROP TABLE c;", "c, since it is dropped later"),
        ("CREATE TABLE A (z int);", "A, since it was created already on line 1"),
        ("ALTER TABLE a ADD (z int;", "the change to a, since a bracket is never closed"),
        ("INSERT INTO a VALUES ('O'Neil');", "a statement, since a quote is never closed"),
        ("/* never closed", "a statement, since a comment is never closed"),
    ],
    ids=lambda each: each[:40],
)
def test_a_statement_that_cannot_be_read_is_left_out_by_name_and_line(statement, notice, read, caplog):
    assert read(f"{A}{statement}\n{B}INSERT INTO b VALUES ('x');") == "a(x#) b(y#)"
    assert warnings(caplog) == [f"line 2: left out {notice}."]


def test_a_table_keeps_its_other_columns_if_some_cannot_be_had(read, caplog):
    assert read('CREATE TABLE a ("X" int, x text, y int) INHERITS (gone)') == "a(X# y#)"
    assert [notice.partition(", since")[0] for notice in warnings(caplog)] == [
        "line 1: left out a.x",
        "line 1: left out what a inherits",
    ]


def test_the_blobs_in_a_mysqldump_do_not_spoil_its_names(tmp_path):
    blob = re.sub(rb"['\\\0]", b"", random.Random(0).randbytes(5000))
    head = "/*!50503 SET NAMES utf8mb4 */;\nCREATE TABLE `größe` (x blob);\nINSERT INTO `größe` VALUES (_binary '"
    (tmp_path / "s.sql").write_bytes(head.encode() + blob + f"');\n{B}".encode())
    assert outline(read_statements(tmp_path / "s.sql")) == ["b(y#)", "größe(x)"]


def test_rows_are_passed_over_without_a_token_for_each_value(read, monkeypatch):
    tokens, make = [], scripts.Token
    monkeypatch.setattr(scripts, "Token", lambda *parts, **more: tokens.append(1) or make(*parts, **more))
    rows = ",".join(f"""({n},'Bo\\'s; {n}',NULL,-1.5,"a",'it''s')""" for n in range(5000))
    text = f"{A}INSERT INTO audit (id, show) VALUES {rows};\n{B}"
    tracemalloc.start()
    try:
        assert read(text) == "a(x#) b(y#)"
        assert tracemalloc.get_traced_memory()[1] < 20 * len(text)
    finally:
        tracemalloc.stop()
    assert len(tokens) < 500


def test_columns_may_lack_types_and_be_added_later(opened):
    schema = opened("CREATE TABLE t (a, b, PRIMARY KEY (a, b)); ALTER TABLE t ADD c TEXT").schema
    assert [(column.name, column.primary) for column in schema.columns] == [("a", True), ("b", True), ("c", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT 1", "no CREATE TABLE"),
        ("\n\nCREATE TABLE b (x int,, y (;", "line 3: left out b, since a bracket is never closed. No table is left"),
        ("CREATE TABLE a (x text DEFAULT 'open)", "never closed"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_dump_is_refused_with_the_cause(text, message, opened):
    with pytest.raises(DataError, match=message):
        opened(text)


def test_a_damaged_dump_gives_a_schema_or_a_message(opened):
    rng, outcomes = random.Random(0), set()
    texts = [*DUMPS.values(), *(path.read_text() for path in sorted(FOLDER.glob("*.sql")))]
    for _ in range(150):
        words = rng.choice(texts).split(" ")
        for _ in range(rng.randint(1, 4)):
            words[rng.randrange(len(words))] = rng.choice(["", "(", ")", ",", ";", "KEY", "TABLE", "REFERENCES", "1"])
        try:
            outcomes.add(opened(" ".join(words)).run("SELECT 1").rows == [(1,)])
        except DataError:
            outcomes.add(None)
    assert outcomes == {True, None}
