import random

import pytest

from zoo.data import Database
from zoo.errors import DataError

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
CREATE TABLE public.visits_2024 PARTITION OF public.visits FOR VALUES FROM (1) TO (2);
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


def test_an_index_is_no_column_and_a_change_that_is_not_applied_is_named(opened, caplog):
    schema = opened("CREATE TABLE t (a int, key varchar(9), KEY i (a), INDEX j (a)); ALTER TABLE t RENAME TO u").schema
    assert [column.name for column in schema.columns] == ["a", "key"]
    assert "not applied" in caplog.text


def test_columns_may_lack_types_and_be_added_later(opened):
    schema = opened("CREATE TABLE t (a, b, PRIMARY KEY (a, b)); ALTER TABLE t ADD c TEXT").schema
    assert [(column.name, column.primary) for column in schema.columns] == [("a", True), ("b", True), ("c", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT 1", "no CREATE TABLE"),
        ("CREATE TABLE a (x int);\n\nCREATE TABLE b (x int,, y (;", "line 3: this statement cannot be read"),
        ("CREATE TABLE a (x text DEFAULT 'open)", "never closed"),
        ("CREATE TABLE a (x int); CREATE TABLE other.A (y int)", "two tables named A"),
        ("CREATE TABLE a (x int, X int)", "duplicate column"),
        (f"CREATE TABLE a (x int DEFAULT {'(' * 500}1{')' * 500})", "more than 100 deep"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_dump_is_refused_with_the_cause(text, message, opened):
    with pytest.raises(DataError, match=message):
        opened(text)


def test_a_damaged_dump_gives_a_schema_or_a_message(opened):
    rng, outcomes = random.Random(0), set()
    for _ in range(150):
        words = rng.choice(list(DUMPS.values())).split(" ")
        for _ in range(rng.randint(1, 4)):
            words[rng.randrange(len(words))] = rng.choice(["", "(", ")", ",", ";", "KEY", "TABLE", "REFERENCES", "1"])
        try:
            outcomes.add(bool(opened(" ".join(words)).schema.columns))
        except DataError:
            outcomes.add(None)
    assert outcomes == {True, None}
