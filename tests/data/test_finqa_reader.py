"""FinQA's reader and submission format, on made-up files in the publisher's layout."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zoo.data import read_examples
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.numeric.finqa import FinQA
from zoo.errors import DataError, DownloadError
from zoo.metrics.evaluation import evaluate
from zoo.programs.language import parse_program
from zoo.tables.page import Page, PageTable

PAGE = {
    "pre_text": ["the mill had 40 looms .", "."],
    "post_text": ["it closed in may ."],
    "table": [["", "2031", "2030"], ["cloth", "$ 8", "$ 5"]],
}
LABELS = [
    {"question": "how much more cloth?", "program": "subtract(8, 5)", "exe_ans": 3.0, "gold_inds": {"table_1": "x"}},
    {"question": "over 8 looms?", "program": "greater(40, 8)", "exe_ans": "yes", "gold_inds": {"text_0": "y"}},
]
RECORDS = [PAGE | {"id": f"mill-{number}", "qa": labels} for number, labels in enumerate(LABELS, 1)]
WHOLE = json.dumps(RECORDS).encode()
FIRST = {"id": "mill-1", "predicted": ["subtract(", "8", "5", ")", "EOF"]}
SECOND = {"id": "mill-2", "predicted": ["greater(", "40", "8", ")", "EOF"]}


@pytest.fixture
def folder(data_folder):
    (data_folder / "finqa").mkdir(parents=True)
    for split in FinQA.splits:
        (data_folder / "finqa" / f"{split}.json").write_bytes(WHOLE)
    return data_folder / "finqa"


@pytest.fixture
def publisher(data_folder, monkeypatch):
    """A server on loopback that stands in for the publisher's."""

    class Handler(BaseHTTPRequestHandler):
        status, body = 200, WHOLE

        def do_GET(self):
            Handler.paths.append(self.path)
            self.send_response(self.status)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    Handler.paths = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(FinQA, "url", f"http://127.0.0.1:{server.server_port}/dataset")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ZOO_OFFLINE")
        yield Handler
        server.shutdown()


def test_questions_share_their_page_and_keep_only_the_keys_of_their_facts(folder):
    first, second = read_examples("finqa")
    table = PageTable((("", "2031", "2030"), ("cloth", "$ 8", "$ 5")), after=2)
    page = Page(("the mill had 40 looms .", ".", "it closed in may ."), (table,))
    assert first == PageQuestion("mill-1", page, "how much more cloth?", "subtract(8, 5)", 3.0, ("table_1",))
    assert second.page is first.page


def test_questions_without_labels_are_read(folder):
    (folder / "test.json").write_text(json.dumps([PAGE | {"id": "mill-1", "qa": {"question": "how many?"}}]))
    assert [example.labelled for example in read_examples("finqa")] == [False]


@pytest.mark.parametrize(
    "content",
    [WHOLE[:-20], b"", b"[]", b"7", json.dumps(RECORDS[0]).encode(), json.dumps([PAGE]).encode()],
    ids=["cut off", "nothing", "empty list", "number", "no list", "no question"],
)
def test_a_damaged_file_is_named(content, folder):
    (folder / "dev.json").write_bytes(content)
    with pytest.raises(DataError, match=r"dev\.json is .* a fresh copy"):
        read_examples("finqa", "dev")


def test_each_file_is_downloaded_once(publisher, data_folder):
    assert [len(read_examples("finqa", split)) for split in ("dev", "test")] == [2, 2]
    assert publisher.paths == ["/dataset/train.json", "/dataset/dev.json", "/dataset/test.json"]
    assert sorted(path.name for path in (data_folder / "finqa").iterdir()) == ["dev.json", "test.json", "train.json"]


@pytest.mark.parametrize(
    ("status", "body"), [(404, b""), (200, b"<html>Quota</html>"), (200, WHOLE[:-20])], ids=["refusal", "page", "part"]
)
def test_a_failed_download_leaves_nothing(status, body, publisher, data_folder):
    publisher.status, publisher.body = status, body
    with pytest.raises(DownloadError, match=r"save it as .*train\.json"):
        read_examples("finqa")
    assert [path for path in data_folder.rglob("*") if path.is_file()] == []


def test_a_submission_gets_the_scores_of_the_run(folder, tmp_path, command):
    examples = read_examples("finqa")
    predictions = [
        NumericPrediction(3.0, steps=parse_program("subtract(8, 5)"), retrieved=("text_2", "table_1")),
        NumericPrediction(error="No program runs."),
    ]
    text = FinQA().format_submission(predictions, examples)
    assert json.loads(text) == [FIRST | {"retrieved": ["text_2", "table_1"]}, SECOND | {"predicted": ["none", "EOF"]}]

    (tmp_path / "own.json").write_text(text)
    status, out, _ = command("score", "finqa", tmp_path / "own.json", "--json")
    scores = evaluate(FinQA.metrics, predictions, examples).scores
    assert (status, json.loads(out)) == (0, scores)
    assert (scores["execution"], scores["program"], scores["recall_at_3"]) == (50, 50, 50)


def test_records_are_found_by_their_id(folder):
    assert FinQA().parse_submission(json.dumps([SECOND, FIRST]), read_examples("finqa")) == [FIRST, SECOND]


def test_a_missing_prediction_is_wrong_with_a_warning(folder, tmp_path, command):
    (tmp_path / "half.json").write_text(json.dumps([SECOND]))
    status, out, err = command("score", "finqa", tmp_path / "half.json", "--json")
    assert (status, json.loads(out)["execution"]) == (0, 50)
    assert "missing for 1 of the questions" in err


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not a JSON list"),
        ("[" * 100_000, "not a JSON list"),
        (f"{json.dumps(FIRST)}\n{json.dumps(SECOND)}", "not a JSON list"),
        (FIRST, "not a JSON list"),
        ([FIRST, "add(1, 2)"], "Entry 2 of the predictions is not an object"),
        ([FIRST | {"id": ["mill-1"]}], 'a text as its "id"'),
        ([FIRST | {"id": "mill-3"}], "'mill-3', which no question has. Check the data and the split"),
        ([FIRST, SECOND, FIRST], "Entry 3 of the predictions repeats the id 'mill-1'"),
        ([{"id": "mill-1"}], 'no list of texts as "predicted"'),
        ([FIRST | {"predicted": "subtract(8, 5)"}], 'no list of texts as "predicted"'),
        ([FIRST | {"predicted": ["subtract(", 8, 5, ")", "EOF"]}], 'no list of texts as "predicted"'),
        ([FIRST | {"retrieved": "table_1"}], 'no list of texts as "retrieved"'),
    ],
    ids=lambda given: str(given)[:30],
)
def test_a_malformed_submission_is_refused(content, reason, folder, tmp_path, refused):
    (tmp_path / "bad.json").write_text(content if isinstance(content, str) else json.dumps(content))
    assert reason in refused("score", "finqa", tmp_path / "bad.json")
