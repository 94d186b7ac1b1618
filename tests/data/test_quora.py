import pytest

from zoo.data import read_examples
from zoo.data.sql.examples import Paraphrase
from zoo.data.sql.paraphrases import Quora
from zoo.errors import ConfigError, DataError

HEADER = "question1\tquestion2\tis_duplicate\n"


@pytest.fixture
def read(data_folder):
    def run(text):
        Quora().path.parent.mkdir(parents=True)
        Quora().path.write_bytes(text.encode())
        return read_examples("quora")

    return run


def test_duplicates_are_read_by_column_name(read):
    lines = [
        "is_duplicate\tquestion2\tqid1\tquestion1",
        '1\t"Is ""tea""\thot?"\t7\t"Is tea\nwarm?"',
        "0\tWho?\t8\tWhere?",
        "1\t \t9\tWhen?",
        "1\tWhen?\t10\t",
        "1\tPourquoi ça?\t11\tWhy?",
    ]
    assert read("\r\n".join(lines)) == [
        Paraphrase("quora-train-0", "Is tea\nwarm?", 'Is "tea"\thot?'),
        Paraphrase("quora-train-4", "Why?", "Pourquoi ça?"),
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("question1\tquestion2\nA\tB\n", "does not name is_duplicate"),
        (HEADER, "holds no pairs"),
        (HEADER + "A\tB\t1\nC\tD\n", "line 3 has no 0 or 1"),
        (HEADER + '"' + "A" * 200_000, "line 2 is malformed"),
    ],
    ids=["column", "empty", "short line", "open quote"],
)
def test_a_broken_file_is_refused(text, reason, read):
    with pytest.raises(DataError, match=reason):
        read(text)


def test_pairs_have_no_submission_format():
    with pytest.raises(ConfigError, match="no submission format"):
        Quora().format_submission([], [])
    with pytest.raises(ConfigError, match="no submission format"):
        Quora().parse_submission("", [])
