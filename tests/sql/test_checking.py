import random
from itertools import pairwise

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from zoo.data import read_examples
from zoo.sql.checking.checker import Checker
from zoo.sql.checking.syntax import fixed_words
from zoo.sql.checking.tokens import TokenChecker
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.schema import Column, Schema, Table

MODES = ["off", "lex", "parse", "guards"]
TABLES = {
    "singer": ["id", "name", "age"],
    "song": ["id", "title"],
    "Tour Date": ["count", "Year", "from", "name_id", 'Größe "m"'],
}
SCHEMA = Schema(
    tuple(Table(name, name) for name in TABLES),
    tuple(Column(table, name, name, "text") for table, names in enumerate(TABLES.values()) for name in names),
)


def passes(checker, pieces, whole=True):
    prefix = checker.start
    for piece in pieces:
        if (prefix := checker.feed(prefix, piece)) is None:
            return False
    return not whole or checker.is_complete(prefix)


@pytest.mark.parametrize(
    ("text", "weakest"),
    [
        ("select nam", None),
        ("select nme", "lex"),
        ("select nam$", "lex"),
        ("select nam ", "lex"),
        ("select name from singer where name = 'open$", "lex"),
        ("select name from singer limit 1x", "lex"),
        ("select name from singer -- ?", "lex"),
        ('select "nme', "lex"),
        ("select from singer", "parse"),
        ("select name from$", "parse"),
        ("select name from singer limit 1.5", "parse"),
        ("select name from singer where count(", "parse"),
        ("select name from singer where id in (select id,", "parse"),
        ("select name from singer order by age uni", "parse"),
        ("select name from singer; s", "parse"),
        ("select * from singer as t1 join song as t1", None),  # It may become t12.
        ("select * from singer as t1 join song as t1 where", "parse"),
        ("select * from singer join singer on", "parse"),
        ("select singer.ti", "parse"),
        ("select t1.title from singer as t1 ", "parse"),
        ("select * from singer as t1 where t1.ti", "parse"),
        ("select title from singer", None),  # A join may follow.
        ("select title from singer$", "guards"),
        ("select title from singer wh", "guards"),
        ("select t1.name from singer$", "guards"),
        ("select singer.name from singer as t1$", "guards"),
        ("select id from singer join song$", "guards"),
        ("select id from singer join so", "guards"),
        ("select * from singer where ti", "guards"),
        ("select * from singer as t1 where t2", "guards"),
        ("select * from singer join song on singer.id = t1.id$", "guards"),
        ("select * from singer where id in (select age from song)", "guards"),
        ("select * from singer where id in (select id from song) and title", "guards"),
        ("select name from singer union select name from song$", "guards"),
        ("select title from singer;", "guards"),
    ],
)
def test_the_weakest_mode_that_rejects_a_text(text, weakest):
    """`$` is the end token."""
    expected = [weakest is None or MODES.index(mode) < MODES.index(weakest) for mode in MODES]
    for pieces in ([text.rstrip("$")], text.rstrip("$")):
        assert [passes(Checker(SCHEMA, mode), pieces, text.endswith("$")) for mode in MODES] == expected


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT Name\n  FROM singer WHERE age <> 3 ORDER BY age ASC, id DESC LIMIT 1;",
        "select name from singer where age < = 30 or age <= -1.5e-07 and (id != 1 or id between 2 and 3)",
        "select name from singer where name = 'It''s \"(x\" ; --' or name = '' or name is not null",
        "select name from singer where name not like '%5!%%' escape '!' and id not in (1, -2, 'a')",
        "select cast(age as real) / id, max(age - id), count(distinct name), count (*) from singer",
        'select count, count(count), year, "year", "from", name_id, "Größe ""m""" from "tour date"',
        'select "tour date"."from" from "Tour Date" inner join song on "tour date".count = song.id',
        "select t1.name, t12.age, title from singer as t1 join singer as t12 on t1.id = t12.id join song",
        "select t1.id from singer as t1 where t1.id in (select t1.id from song as t1) and t1.age > 3",
        "select count(*) from (select id from singer except select id from song intersect select id from song)",
        "select age from singer group by age, name having count(*) > (select avg(id) from song)",
    ],
)
def test_every_prefix_of_a_valid_query_passes(sql, make_database):
    script = 'CREATE TABLE singer (id, name, age); CREATE TABLE song (id, title); CREATE TABLE "Tour Date" '
    make_database(script + '(count, Year, "from", name_id, "Größe ""m""")').run(sql.replace("< =", "<="))
    assert all(passes(Checker(SCHEMA, mode), sql) and Checker(SCHEMA, mode).accepts(sql) for mode in MODES)


def test_every_prefix_of_every_training_target_passes_however_it_is_cut():
    rng, examples = random.Random(0), read_examples("sample", "train")[::2]
    targets = {(e.database.schema, turn.gold(e.database.schema)) for e in examples for turn in e.turns}
    checkers = {schema: Checker(schema) for schema in {schema for schema, _ in targets}}
    assert len(targets) > 100
    for schema, query in targets:
        sql = to_sql(query, schema)
        cuts = [0, *sorted(rng.sample(range(len(sql)), len(sql) // 4)), len(sql)]
        assert passes(checkers[schema], sql), sql
        assert passes(checkers[schema], (sql[start:end] for start, end in pairwise(cuts))), sql


def test_whatever_passes_the_guards_can_be_read_as_a_query():
    rng, checker, ended = random.Random(0), Checker(SCHEMA), set()
    words = [*fixed_words(), "singer", "song", "id", "age", "title", "t1", "t2", "7", "'x'"]
    words.remove("escape")  # `to_sql` writes it, but `parse_sql` cannot read it.
    for _ in range(60):
        prefix, sql = checker.start, ""
        while len(sql) < 120:
            rng.shuffle(words)
            word = next((word for word in words if checker.feed(prefix, f"{word} ")), None)
            if word is None:
                break
            prefix, sql = checker.feed(prefix, f"{word} "), f"{sql}{word} "
            if checker.is_complete(prefix):
                ended.add(sql)
    assert len(ended) > 20
    for sql in ended:
        parse_sql(sql, SCHEMA)


def test_hypotheses_share_a_prefix_without_disturbing_each_other():
    checker = Checker(SCHEMA)
    shared = checker.feed(checker.start, "select title from s")
    endings = ["inger", "ong", "inger join song", "inger"]
    assert [checker.is_complete(checker.feed(shared, ending)) for ending in endings] == [False, True, True, False]


def test_a_token_without_text_passes_only_at_the_start_or_in_quotes():
    pieces = ["</s>", "", "select name from singer", " where name = '", "'"]
    judge = TokenChecker(Checker(SCHEMA), lambda tokens: "".join(pieces[token] for token in tokens), end=0)
    asked = {(1,): True, (1, 0): False, (1, 2): True, (1, 2, 0): True, (1, 2, 1): False, (1, 2, 3): True}
    asked |= {(1, 2, 3, 1): True, (1, 2, 3, 0): False, (1, 2, 3, 4): True, (1, 2, 3, 4, 1): False}
    assert {tokens: judge(tokens) for tokens in asked} == asked


def test_a_letter_may_take_several_tokens():
    tokenizer = Tokenizer(models.BPE({sign: n for n, sign in enumerate(pre_tokenizers.ByteLevel.alphabet())}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()

    def accepted(sql):
        judge, ids = TokenChecker(Checker(SCHEMA), tokenizer.decode, end=-1), (*tokenizer.encode(sql).ids, -1)
        return all(judge(ids[:length]) for length in range(1, len(ids) + 1))

    assert accepted('select "größe ""m""" from "tour date" where count = \'東京\'')
    assert not accepted('select "grüße ""m""" from "tour date"')
