import copy
import json
import pickle
import shutil
from dataclasses import replace

import lightning
import pytest
import torch

import zoo
from zoo.artifacts.export import Export
from zoo.cli.answers import print_number
from zoo.data import NumericPrediction, Page, PageTable, ZooDataModule, read_examples, read_page
from zoo.data.sample.pages import sample_page
from zoo.models import MGCC, MGCCRetriever
from zoo.models.components.programs import generator
from zoo.models.components.programs.decoder import FIXED, OPTION
from zoo.programs.language import parse_program

GROWTH = "By what percent did sales grow?"
BRIEF = {"trainer.max_steps": 2, "data.size": 6}


@pytest.fixture(scope="module")
def run(tiny_runs):
    return tiny_runs("mgcc").path


@pytest.fixture(scope="module")
def model(run):
    return zoo.load(run)


def retriever_in(path):
    return {name[10:]: w for name, w in Export.find(path).weights().items() if name.startswith("retriever.")}


def test_a_run_reports_recall_gold_facts_and_breakdowns(tiny_runs, command):
    run = tiny_runs("mgcc")
    assert {"execution", "program", "recall_at_3", "execution_given_gold_facts"} < set(run.scores)
    assert {"1", "2"} <= set(run.scores["by_steps"])
    assert {"table", "text"} <= set(run.scores["by_evidence"])
    _, out, _ = command("score", "page-sample", run.path / "predictions" / "page-sample-dev.json", "--json")
    assert json.loads(out) == {key: score for key, score in run.scores.items() if "_given_" not in key}


def test_ask_prints_the_value_the_working_and_the_cells(run, command, monkeypatch):
    def scripted(_, reading):
        known = OPTION | {pointer.operand: option for option, pointer in enumerate(reading.pointers, len(FIXED))}
        return real(
            [([known[t] for t in ("subtract", "1380", "1200", ")", "divide", "#0", "1200", ")")], 0.5)], reading
        )

    real = generator.best_answer
    monkeypatch.setattr(generator, "best_answer", scripted)
    monkeypatch.setattr(
        MGCCRetriever, "rank", lambda self, queries: [[f for f in queries[0].facts if f.key == "table_1"]]
    )
    *lines, confidence, _ = command("ask", run, sample_page("report"), GROWTH)[1].splitlines()
    assert "onfidence" in confidence
    assert lines == [
        f"> {GROWTH}",
        "0.15 (15%)",
        "Program: subtract(1380, 1200), divide(#0, 1200)",
        "  1380 - 1200 = 180",
        "  180 / 1200 = 0.15",
        "From:",
        '  1,380 in table 1, row "Net sales", column "2023" (section "Results")',
        '  1,200 in table 1, row "Net sales", column "2022" (section "Results")',
    ]


@pytest.mark.parametrize(
    ("question", "program", "shown"),
    [
        ("What % is that?", "divide(30, 200)", "0.15 (15%)"),
        ("What is the ratio?", "divide(30, 200)", "0.15"),
        ("After a 5 percent rise, what is the ratio?", "divide(30, 200)", "0.15"),
        ("Average margin in percent?", "divide(0.3, const_2)", "0.15"),
        ("What percent is the rest?", "subtract(0.3, 0.15)", "0.15"),
    ],
)
def test_only_a_share_is_also_shown_as_a_percentage(question, program, shown, capsys):
    print_number(NumericPrediction(0.15, steps=parse_program(program)), question)
    assert capsys.readouterr().out.splitlines()[0] == shown


def test_a_copy_keeps_its_retriever(model):
    examples = read_examples("page-sample")[:8]
    assert copy.deepcopy(model).predict(examples) == model.predict(examples)


def test_the_gold_facts_come_without_the_gold_program(growth, built):
    model = built([growth], unit="cells")
    first, second = (model.predict_with_gold([replace(growth, program=p)], []) for p in ("add(120, 1)", "add(75, 1)"))
    assert first == second


def test_ask_gives_the_same_as_json_and_in_python(run, model, command):
    (answer,) = json.loads(command("ask", run, sample_page("report"), GROWTH, "--json")[1])["answers"]
    own = model.ask(str(sample_page("report")), GROWTH)
    assert list(answer) == ["value", "spans", "scale", "program", "working", "evidence", "confidence", "doubt", "error"]
    assert (answer["value"], answer["program"]) == (own.value, own.program)
    assert answer["evidence"] == [vars(each) for each in own.evidence]


def test_without_a_retriever_word_overlap_reaches_the_second_table(built):
    page = read_page(sample_page("report"))
    example = replace(read_examples("page-sample")[0], page=page, question="Cargo models in the West?")
    model = built([example])
    assert model.predict([example])[0].retrieved[0] == "table_8"
    query = model.featurizer.query(example)
    pointers = model.featurizer.layout.read(query, query.ranked[:3]).pointers
    assert {p.part.fact.row.table for p in pointers if p.operand == "230"} == {1}


def test_another_number_format_gives_the_same_answer(model, tmp_path):
    text = sample_page("report").read_text().replace("1,380", "1,380.5")
    (tmp_path / "point.md").write_text(text)
    (tmp_path / "comma.md").write_bytes(text.replace("1,380.5", "1.380,5").replace("1,200", "1.200").encode("utf-16"))
    point, comma = (model.ask(tmp_path / name, GROWTH) for name in ("point.md", "comma.md"))
    assert (comma.value, comma.program, comma.confidence) == (point.value, point.program, point.confidence)


def test_a_cell_stays_text_in_the_terminal(run, command, tmp_path):
    (tmp_path / "page.md").write_text("| | 2023 | 2022 |\n|-|-|-|\n| \x1b[31m[red] sales | 500 | 400 |\n")
    status, out, _ = command("ask", run, tmp_path / "page.md", GROWTH)
    assert status == 0
    assert "\\x1b[31m[red] sales" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    "page",
    [
        Page(("Nothing to count.",)),
        Page((), (PageTable(((), ("a",), ("", "5", "6"), ("b", "7"))),)),
        Page((), (PageTable(()),)),
    ],
    ids=["no numbers", "ragged", "empty"],
)
def test_an_odd_page_gets_a_value_or_an_error(page, model):
    answer = model.ask(page, GROWTH)
    assert (answer.value is None) != (answer.error is None)


def test_mistakes_are_named(run, model, star_run, shop, refused):
    report = sample_page("report")
    assert "reads no report" in refused("ask", star_run.path, report, GROWTH)
    assert "is no page" in refused("ask", run, shop.path, GROWTH)
    assert "earlier stage" in refused("ask", run / "stages" / "retriever", report, GROWTH)
    assert "not a file that can be read" in refused("ask", run, "absent.md", GROWTH)
    assert "empty" in refused("ask", run, report, " ")
    assert "2,000" in refused("ask", run, report, "why " * 600)
    assert "Shorten the question" in model.ask(report, "? " * 600).error
    assert "numeric task" in refused("train", "mgcc", "--preset", "tiny", "--data", "table-sample")


def test_the_export_holds_its_retriever_unchanged(run, model, tmp_path):
    torch.testing.assert_close(retriever_in(run), Export.find(run / "stages" / "retriever").weights(), rtol=0, atol=0)
    shutil.copytree(run / "model", tmp_path / "alone")
    assert zoo.load(tmp_path / "alone").ask(sample_page("report"), GROWTH) == model.ask(sample_page("report"), GROWTH)


@pytest.mark.parametrize("borrowing", [True, False])
def test_the_encoder_can_start_from_the_retrievers(borrowing, run, built):
    model = built(
        read_examples("page-sample", "train"), retriever=run / "stages" / "retriever", from_retriever=borrowing
    )
    assert torch.equal(model.reader.marks, model.retriever.reader.marks) == borrowing
    assert b"MGCCRetriever" not in pickle.dumps(model.featurizer)  # As a loader's worker is sent it.


def test_a_wrong_retriever_is_refused(run):
    with pytest.raises(zoo.ConfigError, match="holds no retriever"):
        MGCC.from_preset("tiny", retriever=run)
    with pytest.raises(zoo.ConfigError, match="unit='rows'"):
        MGCC.from_preset("tiny", retriever=run / "stages" / "retriever", from_retriever=False, unit="cells")


@pytest.mark.slow
def test_init_keeps_the_retriever_unless_a_new_one_is_trained(run, tmp_path):
    kept = zoo.train("mgcc", preset="tiny", init=run, out=tmp_path / "kept", settings=BRIEF)
    torch.testing.assert_close(retriever_in(kept.path), retriever_in(run))
    settings = BRIEF | {"stages.retriever.skip": False}
    anew = zoo.train("mgcc", preset="tiny", init=run, out=tmp_path / "anew", settings=settings)
    torch.testing.assert_close(retriever_in(anew.path), Export.find(anew.path / "stages" / "retriever").weights())


@pytest.mark.slow
@pytest.mark.parametrize(("name", "changed"), [("finqanet", {}), ("mgcc", {"model.sem": False})])
def test_init_may_drop_contrasts(name, changed, run, tmp_path):
    settings = BRIEF | changed | {"model.lr": 0.0}
    weights = Export.find(
        zoo.train(name, preset="tiny", init=run, out=tmp_path / "a", settings=settings).path
    ).weights()
    assert "cell_maps.sem.weight" not in weights
    assert torch.equal(weights["decoder.fixed"], Export.find(run).weights()["decoder.fixed"])


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["rows", "cells"])
def test_the_papers_design_trains_in_both_units(unit, tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    small = {"model.encoder": "random", "model.encoder_config": sizes, "data.workers": 0, "model.unit": unit}
    checked = {"trainer.val_check_interval": 2, "trainer.log_every_n_steps": 1, "model.pooling": "separator"}
    run = zoo.train("mgcc", data="sample", preset="paper", out=tmp_path / "run", settings=BRIEF | small | checked)
    logged = (run.path / "metrics.csv").read_text()
    assert all(name in logged for name in ("retriever,1,val/recall_at_3", "loss/sem", "loss/val", "val/execution"))


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"packed": False}, {"unit": "cells"}], ids=["packed", "pairs", "cells"])
def test_the_retriever_overfits(settings):
    torch.manual_seed(0)
    model, data = MGCCRetriever.from_preset("tiny", **settings), ZooDataModule("sample", size=4)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "limit_val_batches": 0}
    lightning.Trainer(accelerator="cpu", max_steps=60, **quiet).fit(model, datamodule=data)
    examples = data.training_examples(model)
    rankings = model.rank([model.featurizer.query(example) for example in examples])
    assert all(ranked[0].key in example.facts for ranked, example in zip(rankings, examples, strict=True))
