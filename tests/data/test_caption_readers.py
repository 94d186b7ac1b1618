"""The readers of the caption task, on made-up files in their publishers' layouts."""

import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from zoo.data import datamodule, read_examples
from zoo.data.caption.chart2text import Chart2Text, Statista
from zoo.data.caption.examples import Chart
from zoo.data.caption.rotowire import RotoWire
from zoo.data.caption.wikibio import PARTS, Articles, WikiBio
from zoo.errors import DataError, DownloadError

SPLITS = ("train", "dev", "test")
OPENING = "Wool rose . Did it last ? It did  . Silk fell ."
STATISTA = "statista_dataset/dataset"
INDEX = f"{STATISTA}/dataset_split/test_index_mapping.csv"


def chart_files(root, name, title, table='Cloth,Unnamed: 1\nNone,"1,200"\n'):
    kind, slash, number = name.rpartition("/")
    return {
        f"{root}/{kind}{slash}data/{number}.csv": table,
        f"{root}/{kind}{slash}titles/{number}.txt": f"{title} \n",
        f"{root}/{kind}{slash}captions/{number}.txt": f"{OPENING} Flax held .\n",
    }


def chart2text():
    """The lists leave out chart 10. NumPy's seed 0 permutes ten as 2 8 4 9 1 6 7, 3 0, 5."""
    names = ["0", "1", "10", "2", "3", "4", "5", "6", "7", "multiColumn/0", "multiColumn/1"]
    titles = {name: f"Looms in use at the mills {place}" for place, name in enumerate(names)} | {"0": "Kilns"}
    files = {}
    for name, title in titles.items():
        files |= chart_files("dataset", name, title)
    del titles["10"]
    return files | {
        "data/titleList.txt": "".join(f"{title} \n" for title in titles.values()),
        "data/summaryList.txt": f"{OPENING}\n" * 10,
        "data/test/testSummaryLabel.txt": "1 0\n0 0 1\n",
    }


def statista():
    return (
        chart_files(STATISTA, "7", "Looms")
        | chart_files(STATISTA, "multiColumn/7", "Kilns", "Year,Old,New\n2031,4%,-\n")
        | {INDEX.replace("test_", f"{stem}_"): "File_No\ntwo_col-7.txt\n" for stem in ("train", "val")}
        | {INDEX: "File_No\nmulti_col-7.txt\ntwo_col-7.txt\n"}
    )


def wikibio():
    boxes = [
        "name_1:åsa\tname_2:vik\timage:<none>\tbest_2031_1:2:05\tarticle_title_1:åsa\tarticle_title_2:-lrb-",
        "article_title_1:bo",
        "article_title_1:cy",
    ]
    texts = {"box": "\n".join(boxes), "sent": "åsa -lrb- ran .\nshe won .\nbo sang .\ncy wove .\nhe quit .\n"}
    texts["nb"] = "2\n1\n2\n"
    return {f"{stem}/{stem}.{kind}": text for stem in ("train", "valid", "test") for kind, text in texts.items()}


def game(away="Bergen"):
    players = {
        "10": {"PLAYER_NAME": "Ann Ek", "TEAM_CITY": "Oslo", "MIN": "31", "TO": "2", "START_POSITION": "G"},
        "2": {"PLAYER_NAME": "Bo Li", "TEAM_CITY": away, "MIN": "0", "TO": "0", "START_POSITION": "N/A"},
        "3": {"PLAYER_NAME": "Cy Os", "TEAM_CITY": away, "MIN": "N/A", "TO": "N/A", "START_POSITION": "N/A"},
    }
    return {
        "home_name": "Owls",
        "home_city": "Oslo",
        "home_line": {"TEAM-PTS": "90", "TEAM-TOV": "7"},
        "vis_name": "Bears",
        "vis_city": away,
        "vis_line": {"TEAM-PTS": "80", "TEAM-TOV": "9"},
        "box_score": {key: {number: player[key] for number, player in players.items()} for key in players["2"]},
        "day": "02_03_31",
        "summary": ["Oslo", "won", "."],
    }


def rotowire():
    return {f"{stem}.json": json.dumps([game(), game("Oslo")]) for stem in ("train", "valid", "test")}


FILES = {"chart2text": chart2text(), "statista": statista(), "wikibio": wikibio(), "rotowire": rotowire()}


@pytest.fixture
def lay_out(data_folder):
    """Writes a benchmark with some files changed, or left out where the change is None."""

    def write(name, changes=None):
        for path, text in (FILES[name] | (changes or {})).items():
            (data_folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            if text is not None:
                (data_folder / name / path).write_text(text, encoding="utf-8", errors="surrogateescape")

    return write


def test_the_authors_split_is_derived_from_their_lists(lay_out):
    lay_out("chart2text")
    train, dev, test = (read_examples("chart2text", split) for split in SPLITS)
    assert [chart.id for chart in train] == ["2", "multiColumn/0", "4", "multiColumn/1", "1", "6", "7"]
    assert [(chart.id, chart.content, chart.familiar) for chart in (train[0], *dev, test[0])] == [
        ("2", None, None),
        ("5", None, True),
        ("3", (True, False), True),
    ]
    assert test[1].content == (False, False, True)
    assert test[1].without_labels() == Chart("0", "Kilns", ("Cloth", ""), (("None", "1,200"),))
    assert (test[1].caption, test[1].familiar) == (OPENING, False)


def test_the_seeded_split_has_every_chart_once(lay_out):
    lay_out("chart2text")
    parts = [read_examples("chart2text-80-5-15", split) for split in SPLITS]
    assert [len(part) for part in parts] == [9, 0, 2]
    assert len({chart.id for part in parts for chart in part}) == 11


def test_statista_follows_its_index_and_keeps_whole_captions(lay_out):
    lay_out("statista")
    first, second = read_examples("statista")
    whole = f"{OPENING} Flax held ."
    assert first == Chart("multiColumn/7", "Kilns", ("Year", "Old", "New"), (("2031", "4%", "-"),), whole)
    assert read_examples("statista", "dev") == [second]


def test_an_infobox_is_a_table_with_its_first_sentence(lay_out):
    lay_out("wikibio")
    first, *others = read_examples("wikibio", "dev")
    rows = (("name", "åsa vik"), ("best_2031", "2:05"), ("article_title", "åsa -lrb-"))
    assert first == Chart("wikibio-dev-0", "åsa -lrb-", ("field", "value"), rows, "åsa -lrb- ran .")
    assert [(chart.title, chart.caption) for chart in others] == [("bo", "bo sang ."), ("cy", "cy wove .")]


def test_articles_are_indexed_and_sliced_like_a_list(lay_out):
    lay_out("wikibio")
    articles = WikiBio().read("train")
    listed = list(articles)
    assert (len(articles), articles[-1], articles[1:][0], len(articles[5:])) == (3, listed[2], listed[1], 0)
    assert isinstance(articles[::-2], Articles)
    assert list(articles[::-2]) == listed[::-2]
    with pytest.raises(IndexError):
        articles[3]


@pytest.mark.parametrize(("size", "kind", "count"), [(None, Articles, 3), (9, Articles, 3), (2, list, 2)])
def test_articles_reach_the_model_and_the_store_without_being_listed(size, kind, count, lay_out, monkeypatch):
    lay_out("wikibio")
    seen = []
    monkeypatch.setattr(datamodule, "Trainee", SimpleNamespace)
    monkeypatch.setattr(datamodule, "FeatureStore", lambda _, examples, owner: seen.append(examples))
    monkeypatch.setattr(datamodule, "Batches", lambda *_: None)
    model = SimpleNamespace(
        task="caption", sample="", featurizer=None, fit_vocabulary=lambda _, examples: seen.append(examples)
    )
    model.configure_model, model.derived_examples = lambda: None, lambda examples, _: examples
    data = datamodule.ZooDataModule("wikibio", size=size)
    data.trainer = SimpleNamespace(lightning_module=model)
    data.setup("fit")
    assert [(type(examples), len(examples)) for examples in seen] == [(kind, count)] * 2


def test_a_game_is_a_table_of_the_teams_and_those_who_played(lay_out):
    lay_out("rotowire")
    chart, derby = read_examples("rotowire")
    assert (chart.title, chart.caption) == ("Bergen Bears at Oslo Owls on Monday , February 3 , 2031", "Oslo won .")
    assert [row[:3] for row in chart.rows] == [
        ("Owls", "Oslo", "home"),
        ("Bears", "Bergen", "away"),
        ("Bo Li", "Bergen", "away"),
        ("Ann Ek", "Oslo", "home"),
    ]
    assert [{h: cell for h, cell in zip(chart.header[3:], row[3:], strict=True) if cell} for row in chart.rows] == [
        {"points": "90", "turnovers": "7"},
        {"points": "80", "turnovers": "9"},
        {"minutes": "0", "turnovers": "0"},
        {"minutes": "31", "turnovers": "2", "starting position": "G"},
    ]
    assert [row[2] for row in derby.rows] == ["home", "away", "", ""]


@pytest.mark.parametrize(
    ("name", "path"),
    [("statista", INDEX.replace("test_", "val_")), ("wikibio", "valid/valid.nb"), ("rotowire", "valid.json")],
)
def test_an_absent_split_is_named_and_spares_the_others(name, path, lay_out):
    lay_out(name, {path: None})
    assert len(read_examples(name, "test")) >= 2
    with pytest.raises(DataError, match=f"{path} is missing"):
        read_examples(name, "dev")


@pytest.mark.parametrize(
    ("name", "path", "text", "reason"),
    [
        ("chart2text", "dataset/data/3.csv", "a,b\n1\n", "3.csv is not a header with whole rows"),
        ("chart2text", "dataset/data/3.csv", "", "3.csv is not a header with whole rows"),
        ("chart2text", "dataset/data/3.csv", 'a,b\n1,"2', "3.csv is not a CSV file"),
        ("chart2text", "dataset/data/3.csv", None, "matches line 4"),
        ("chart2text", "dataset/titles/3.txt", None, "3.txt cannot be read"),
        ("chart2text", "dataset/captions/3.txt", "\n", "3.txt is empty"),
        ("chart2text", "data/titleList.txt", "Kilns\n", "differ in length"),
        ("chart2text", "data/summaryList.txt", "", "summaryList.txt is empty"),
        ("chart2text", "data/test/testSummaryLabel.txt", "1 0\n", "for each of 2 charts"),
        ("chart2text", "data/test/testSummaryLabel.txt", "1 0\n0 x\n", "for each of 2 charts"),
        ("statista", INDEX, "", "is not File_No above"),
        ("statista", INDEX, "two_col-7.txt\ntwo_col-7.txt\n", "is not File_No above"),
        ("statista", INDEX, "File_No\ntwo_col-7.txt\ntwo_c", "is not File_No above"),
        ("statista", INDEX, "File_No\ntwo_col-8.txt\n", "8.csv cannot be read"),
        ("wikibio", "test/test.nb", "2\n0\n3\n", "test.nb does not give"),
        ("wikibio", "test/test.nb", "", "test.nb does not give"),
        ("wikibio", "test/test.sent", "a .\nb .\nc .\n", "test.sent has 3 lines, but test.nb calls for 5"),
        ("wikibio", "test/test.box", "a_1:b\n", "test.box has 1 lines"),
        ("wikibio", "test/test.box", "a_1:b\n<html>\na_1:b\n", "test.box, line 2"),
        ("wikibio", "test/test.box", "a_1:b\na_1:b\na_1:\udcff\n", "test.box, line 3"),
        ("rotowire", "test.json", json.dumps([game()])[:-9], "test.json is not in its publisher's format"),
        ("rotowire", "test.json", json.dumps([game() | {"day": "soon"}]), "test.json is not in its publisher's"),
        ("rotowire", "test.json", "[]", "test.json .* holds no records"),
    ],
    ids=lambda given: ascii(given)[:30],
)
def test_a_damaged_file_is_named(name, path, text, reason, lay_out):
    lay_out(name, {path: text})
    with pytest.raises(DataError, match=reason):
        read_examples(name)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(f"top/{path}", content)
    return buffer.getvalue()


def zipped_in_parts(files):
    whole = zipped(files)
    step = len(whole) // len(PARTS) + 1
    return zipped({part: whole[i * step : (i + 1) * step] for i, part in enumerate(PARTS)})


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"rotowire/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("reader", "pack", "count"),
    [(Chart2Text, zipped, 2), (Statista, zipped, 2), (WikiBio, zipped_in_parts, 3), (RotoWire, tarred, 2)],
)
def test_a_benchmark_is_downloaded_once_and_never_offline(reader, pack, count, data_folder, monkeypatch):
    body, requests = pack(FILES[reader.name]), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(reader, "url", f"http://127.0.0.1:{server.server_port}/archive")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(DownloadError, match=f"ZOO_OFFLINE.* save it as .*{reader.name}"):
            reader().prepare()
        monkeypatch.delenv("ZOO_OFFLINE")
        assert [len(reader().read("test")) for _ in range(2)] == [count] * 2
        server.shutdown()
    assert requests == ["/archive"]
    assert [path.name for path in data_folder.iterdir() if path.is_dir()] == [reader.name]


def test_a_game_that_is_trained_on_is_not_tested(lay_out):
    lay_out("rotowire", {"train.json": None, "valid.json": json.dumps([game()])})
    trained, tested = (read_examples("rotowire-valid", split) for split in ("train", "test"))
    assert [[chart.rows[1][1] for chart in split] for split in (trained, tested)] == [["Bergen"], ["Oslo"]]
