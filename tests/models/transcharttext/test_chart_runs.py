import json
import shutil
from pathlib import Path

import lightning
import pandas
import pytest

import zoo
from zoo.data import Chart, ZooDataModule, read_examples
from zoo.data.caption.files import as_chart
from zoo.data.sample.tables import sample_table
from zoo.models import TransChartText

EXPORTS, TITLE = sample_table("exports"), "Exports in Isling 2018 to 2024"
CLEAN = "Region,Sales,Share\nCoast,$1234.5,12.5%\nTromsø,$80,7%\n"


@pytest.fixture(scope="module")
def run(tiny_runs):
    return tiny_runs("transcharttext")


def test_a_run_reports_its_scores_size_and_speed(run):
    result = json.loads((run.path / "result.json").read_text())
    assert result["parameters"] == sum(parameter.numel() for parameter in zoo.load(run.path).parameters())
    assert result["seconds_per_example"] > 0
    assert run.scores["bleu"] > 30


def test_the_command_and_the_library_agree(run, command):
    status, out, _ = command("caption", run.path, EXPORTS, "--title", TITLE, "--json")
    caption = json.loads(out)
    assert (status, list(caption), caption["unsupported"]) == (0, ["text", "cells", "unsupported", "fallback"], [])
    assert {"row": 6, "column": 0, "label": "2024", "header": "Year", "value": "2024"} in caption["cells"]
    model, frame = zoo.load(run.path), pandas.read_csv(EXPORTS)
    for table in (EXPORTS, str(EXPORTS), frame, frame.set_index("Year"), frame[::-1], frame.iloc[:, ::-1]):
        assert model.caption(table, title=TITLE).text == caption["text"]
    assert " ." not in caption["text"]
    assert command("caption", run.path, EXPORTS, "--title", TITLE)[1].startswith(f"{caption['text']}\nFrom:\n")


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        ("Region;Sales;Share\r\nCoast;$1.234,50;12,5 %\r\n\r\nTromsø;$80,00;7 %\r\n".encode("cp1252"), "cp1252"),
        ('Region\tSales\tShare\nCoast\t"$1,234.50"\t12.50%\nTromsø\t$80\t7.0%\n'.encode("utf-16"), None),
    ],
)
def test_a_file_as_people_save_it_is_the_same_chart(saved, encoding, tmp_path):
    path = tmp_path / "boat-sales.csv"
    path.write_text(CLEAN)
    clean = as_chart(path)
    assert (clean.title, clean.header) == ("Boat sales", ("Region", "Sales in dollars", "Share"))
    assert clean.rows == (("Coast", "1234.5", "12.5%"), ("Tromsø", "80", "7%"))
    path.write_bytes(saved)
    assert as_chart(path, encoding=encoding) == clean
    path.write_text(f"Boats by region\n\n{CLEAN}")
    assert (as_chart(path).title, as_chart(path, "Own").title) == ("Boats by region", "Own")


def test_a_frame_keeps_its_years_and_loses_its_rounding_noise():
    frame = pandas.DataFrame(
        {("Sales", "north"): [0.1 + 0.2, None], ("Sales", "south"): [4 / 3, 2]}, index=[2019, 2020]
    )
    chart = as_chart(frame)
    assert chart.header == ("", "Sales north", "Sales south")
    assert chart.rows == (("2019", "0.3", "1.3333"), ("2020", "", "2"))


@pytest.mark.parametrize("header", ["Sales in million Euro", "Sales (€)"])
def test_a_currency_is_not_named_twice(header):
    assert as_chart(pandas.DataFrame({"Town": ["Oslo"], header: ["€5"]})).header == ("Town", header)


def test_a_chart_of_numbers_is_refused():
    with pytest.raises(zoo.DataError, match="not text"):
        as_chart(Chart("own", "Sales", ("Year", "Sales"), ((2020, 5),)))


def test_a_variant_is_chosen_by_flags(command, tmp_path):
    flags = ["--model.position_layer", "[]", "--model.beam", 1, "--trainer.max_steps", 1, "--model.max_length", 3]
    assert command("train", "transcharttext", "--preset", "tiny", "--out", tmp_path / "v2", *flags)[0] == 0
    assert not any(name.startswith("position") for name in zoo.load(tmp_path / "v2").state_dict())


def test_a_long_table_gets_a_warning(caplog):
    as_chart(pandas.DataFrame({"Year": [2020, 2020], "Town": ["Oslo", "Lima"], "Sales": [1, 2]}))
    assert "2 rows are named '2020'" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "Year,Sales\n", "too little"),
        ("t.csv", "Year\n2019\n2020\n", "too little"),
        ("t.csv", "", "empty"),
        ("t.csv", "Town,Sales\n" + "Oslo,1\n" * 10_001, "limit of 20,000"),
        ("t.csv", f"Town,Sales\n{'a' * 2001},1\n", "2,000 characters"),
        ("t.pdf", CLEAN, "is no table"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_captioned_is_refused(name, text, cause, tmp_path, refused, run):
    (tmp_path / name).write_text(text)
    assert cause in refused("caption", run.path, tmp_path / name)


def test_a_model_of_another_task_is_refused(star_run, run, refused):
    assert "no model that writes captions" in refused("caption", star_run.path, EXPORTS)
    assert "no model that answers" in refused("ask", run.path, EXPORTS, "How many?")


@pytest.mark.parametrize(
    "rows",
    [
        (("", ""),),
        (("<end>", "<pad>"), ("<unknown>", "9" * 400), ("²", "1e+300")),
        (("2019", "0"), ("Total", "-"), *((str(year), "0.0000001") for year in range(2000, 2010))),
        (("東京", "٣"), ("\ud800", "NaN")),
    ],
)
def test_odd_tables_get_a_caption(rows, run):
    assert zoo.load(run.path).caption(Chart("odd", "", ("", ""), rows)).text


def test_a_cell_cannot_steer_the_terminal(run, tmp_path, command):
    (tmp_path / "t.csv").write_text("Region,Exports\n\x1b[2JCoast,9\n\x1b[31mHills,8\n")
    _, out, _ = command("caption", run.path, tmp_path / "t.csv", "--title", "Exports in \x1b[2JIsling 2020 , by region")
    assert "\x1b" not in out and "\\x1b" in out


@pytest.mark.slow
@pytest.mark.parametrize("data", ["statista", "wikibio", "rotowire"])
def test_a_short_run_on_the_partial_copies(data, benchmarks, monkeypatch, tmp_path):
    """Two copies have only a test split. It stands in for the others, so no score here means anything."""
    examples = list(read_examples(data, "test")[:2])
    if data != "wikibio":
        shutil.copytree(benchmarks / data, tmp_path / data)
        monkeypatch.setenv("ZOO_DATA", str(tmp_path))
        for path in list(Path(tmp_path / data).rglob("test*")):
            shutil.copy(path, path.with_name(path.name.replace("test", "train")))
    model, losses = TransChartText.from_preset("tiny", max_records=96), []

    class Watching(lightning.Callback):
        def on_train_batch_end(self, trainer, *_):
            losses.append(trainer.callback_metrics["loss/generation"].item())

    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "limit_val_batches": 0}
    trainer = lightning.Trainer(accelerator="cpu", max_steps=20, callbacks=Watching(), **quiet)
    trainer.fit(model, datamodule=ZooDataModule(data, size=8, batch_size=8))
    assert losses[-1] < losses[0] - 1
    assert all(prediction.text for prediction in model.predict(examples))


@pytest.mark.parametrize(
    ("cells", "header", "values"), [("92 mm,0mm", "Rain (mm)", ["92", "0"]), ("92 mm,4 cm", "Rain", ["92 mm", "4 cm"])]
)
def test_a_unit_that_all_cells_share_moves_into_the_header(cells, header, values):
    chart = as_chart(pandas.DataFrame({"Month": ["Jan", "Feb"], "Rain": cells.split(",")}))
    assert (chart.header[1], [row[1] for row in chart.rows]) == (header, values)
