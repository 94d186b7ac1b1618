"""SQAR as people use it: asking, teaching, its switches and its first stage."""

import csv
import json
import shutil

import lightning
import numpy as np
import pytest
import torch

import zoo
from zoo.data import ZooDataModule, read_examples
from zoo.data.sample.tables import sample_table
from zoo.data.sql.wikisql import WikiSQL
from zoo.errors import ConfigError, DataError, DownloadError
from zoo.metrics import LogicalForm
from zoo.models import SQAR
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import form_of
from zoo.training.config.request import Request, fetch_or_fall_back

NEW = "Sum the goals for age below 31, goals below 9, team below Z and country below T"
NEW_SQL = "SELECT SUM(Goals) FROM players WHERE Age < 31 AND Goals < 9 AND Team < 'Z' AND Country < 'T'"
CONVERSATIONS = "zoo.data.sample.conversations.ConversationSample"
SHORT = {"trainer.max_steps": 4, "data.size": 30, "trainer.log_every_n_steps": 1}


def pattern_of(query, example):
    return str(form_of(query, example.database.schema).pattern)


def lessons(folder, *pairs):
    shutil.copy(sample_table("players"), folder)
    lines = ({"database": "players.csv", "turns": [{"utterance": q, "sql": sql}]} for q, sql in pairs)
    (folder / "lessons.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder / "lessons.jsonl"


def test_it_learns_the_sample_and_reports_its_parts(sqar_run):
    scores = sqar_run.scores
    assert 15 < scores["logical_form"] <= min(scores["pattern"], scores["execution"])
    assert scores["logical_form"] < scores["logical_form_given_gold_pattern"]


def test_the_control_classifies_its_patterns_and_cannot_be_taught(tmp_path):
    examples = read_examples("table-sample", "train")[::60]
    model = SQAR.from_preset("tiny", classifier=True, swap_to=0)
    trainer = lightning.Trainer(max_steps=60, limit_val_batches=0, barebones=True, accelerator="cpu")
    trainer.fit(model, datamodule=ZooDataModule(examples, batch_size=len(examples)))
    predictions = model.predict(examples)
    assert LogicalForm()(predictions, examples)["pattern"] == 100
    assert {answer.borrowed for (answer,) in predictions} == {()}
    assert model.featurizer.stored == []
    (votes,) = model.classifier.votes(torch.zeros(1, model.settings.syntax_size), [1])
    assert {len(vote.pattern.operators) for vote in votes} == {0, 1}
    assert sum(vote.share for vote in votes) == pytest.approx(1)
    with pytest.raises(ConfigError, match="cannot be taught"):
        model.add_examples(lessons(tmp_path, (NEW, NEW_SQL)))


def test_the_gold_pattern_is_the_only_label_given(sqar_run):
    model, examples = zoo.load(sqar_run.path), read_examples("table-sample")
    predictions = model.predict(examples)
    helped = model.predict_with_gold(examples, predictions)["gold_pattern"]
    assert LogicalForm()(predictions, examples)["pattern"] < LogicalForm()(helped, examples)["pattern"] == 100


def test_ask_on_a_csv_shows_the_questions_whose_pattern_it_borrowed(sqar_run, command, tmp_path):
    question, clean = "What is the age when the country is sweden?", sample_table("players")
    (answer,) = json.loads(command("ask", sqar_run.path, clean, question, "--json")[1])["answers"]
    assert answer["sql"] == "SELECT Age FROM players WHERE Country = 'Sweden'"
    assert [24] in answer["rows"]
    patterns = {e.turns[0].utterance: pattern_of(e.turns[0].query, e) for e in read_examples("table-sample", "train")}
    assert {patterns[borrowed] for borrowed in answer["borrowed"]} == {"none ="}
    assert f"Pattern borrowed from: {answer['borrowed'][0]}" in command("ask", sqar_run.path, clean, question)[1]
    saved = tmp_path / "players.CSV"
    saved.write_text("Our squad\n\n" + clean.read_text().replace(",", ";"), encoding="utf-16")
    assert json.loads(command("ask", sqar_run.path, saved, question, "--json")[1])["answers"] == [answer]


def test_in_a_database_it_answers_from_the_likeliest_table(sqar_run, shop):
    answer = zoo.load(sqar_run.path).ask(shop.path, "What is the age of customers in Oslo?")
    assert "FROM customers" in answer.sql
    assert answer.pruned


def test_of_a_wide_table_it_sees_the_columns_that_the_question_links_to(sqar_run):
    model, names = zoo.load(sqar_run.path), [f"c{n}" for n in range(300)]
    wide = TableDatabase("t", "t", names, ["text"] * 300, [[f"in{name}" for name in names]])
    question = "What is the c250 of inc123?"
    seen = model.featurizer.read_best_table(question, wide).columns
    assert ({123, 250} < set(seen), len(seen)) == (True, 16)
    answer = model.ask(wide, question)
    assert (answer.error, answer.pruned) == (None, True)


def test_what_it_cannot_read_whole_is_an_error(sqar_run, squad):
    model = zoo.load(sqar_run.path)
    assert "Shorten the question" in model.ask(squad, "a " * 900).error
    assert "no word" in model.ask(squad, "\u200b").error


@pytest.mark.slow
def test_withheld_patterns_are_learned_from_examples_with_the_weights_unchanged(tmp_path):
    train = read_examples("table-sample", "train")
    withheld = [each for each in train if pattern_of(each.turns[0].query, each) == "max ="]
    others = [(sample_table(e.database.name), e.turns[0]) for e in train if e not in withheld]
    lines = ({"database": str(path), "turns": [{"utterance": t.utterance, "sql": t.sql}]} for path, t in others)
    (tmp_path / "others.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run = zoo.train(
        "sqar", preset="tiny", data=tmp_path / "others.jsonl", out=tmp_path / "run", settings={"trainer.max_steps": 250}
    )
    model = zoo.load(run.path)
    weights = {name: weight.clone() for name, weight in model.named_parameters()}
    taught, asked = withheld[:5], withheld[5:]
    assert LogicalForm()(model.predict(asked), asked)["pattern"] == 0
    assert (model.add_examples(taught), model.add_examples(taught)) == (5, 0)
    assert LogicalForm()(model.predict(asked), asked)["logical_form"] > 40
    assert all(torch.equal(weight, weights[name]) for name, weight in model.named_parameters())


def test_teach_saves_a_copy_that_writes_a_pattern_it_never_trained_on(sqar_run, command, tmp_path):
    before = {path: path.read_bytes() for path in (sqar_run.path / "model").iterdir()}
    status, out, _ = command("teach", sqar_run.path, lessons(tmp_path, (NEW, NEW_SQL)), "--out", tmp_path / "taught")
    assert (status, out.split()[:2]) == (0, ["Added", "1"])
    old, new = (zoo.load(path, settings={"model.neighbours": 1}) for path in (sqar_run.path, tmp_path / "taught"))
    assert old.ask(sample_table("players"), NEW).sql.count(" < ") < 4
    answer = new.ask(sample_table("players"), NEW)
    assert (answer.sql.count(" < "), answer.borrowed) == (4, [NEW])
    assert all(map(torch.equal, old.parameters(), new.parameters()))
    assert all(path.read_bytes() == content for path, content in before.items())


def test_one_bad_lesson_teaches_nothing(sqar_run, star_run, refused, tmp_path):
    bad = lessons(tmp_path, (NEW, NEW_SQL), ("Oldest first", "SELECT Player FROM players ORDER BY Age"))
    model = zoo.load(sqar_run.path)
    with pytest.raises(DataError, match=r"lessons\.jsonl line 2"):
        model.add_examples(bad)
    assert len(model.featurizer.stored) == len(model.retriever.vectors) == 600
    assert "one column of one table" in refused("teach", sqar_run.path, bad, "--out", tmp_path / "out")
    assert "not an empty folder" in refused("teach", sqar_run.path, bad, "--out", sqar_run.path / "model")
    assert "not a file" in refused("teach", sqar_run.path, tmp_path / "none.jsonl", "--out", tmp_path / "out")
    assert "no model with an index" in refused("teach", star_run.path, bad, "--out", tmp_path / "out")
    misspelt = lessons(tmp_path, ("Ages?", "SELECT Aeg FROM players"))
    assert "no such column: Aeg" in refused("teach", sqar_run.path, misspelt, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_lesson_that_is_outvoted_is_named(sqar_run, tmp_path, caplog):
    lesson = ("What is the age when the country is Sweden?", "SELECT MAX(Age) FROM players WHERE Country = 'Sweden'")
    zoo.load(sqar_run.path, settings={"model.neighbours": 1}).add_examples(lessons(tmp_path, lesson))
    assert "outvote" not in caplog.text
    zoo.load(sqar_run.path, settings={"model.temperature": None}).add_examples(lessons(tmp_path, lesson))
    assert "outvote 1 of the examples, such as lessons.jsonl line 1" in caplog.text


def test_scoring_stored_questions_is_flagged(sqar_run, caplog):
    model, examples = zoo.load(sqar_run.path), read_examples("table-sample", "train")[:3]
    model.predict_with_gold(examples, model.predict(examples))
    assert "3 of these questions are in the index" in caplog.text


def test_decoding_settings_can_be_changed_on_a_trained_model(sqar_run, command, refused):
    guided = json.loads(command("evaluate", sqar_run.path, "--model.execution_guided", "true", "--json")[1])
    assert guided["execution"] > sqar_run.scores["execution"]
    assert json.loads(command("evaluate", sqar_run.path, "--json")[1]) == sqar_run.scores
    assert "Choose from: model.neighbours" in refused("evaluate", sqar_run.path, "--model.cells", "false")
    assert "It takes bool" in refused("evaluate", sqar_run.path, "--model.execution_guided", "perhaps")
    assert "above 0" in refused("evaluate", sqar_run.path, "--model.beam", "0")


def test_the_papers_design_trains_every_weight_and_reads_no_cells():
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    model, examples = (
        SQAR.from_preset("paper", encoder="random", encoder_config=sizes),
        read_examples("table-sample")[:8],
    )
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    features = [each for example in examples for each in model.featurizer.encode(example)]
    batch = model.featurizer.collate(features, np.random.default_rng(0))
    losses = model.losses(batch)
    model.total_loss(losses).backward()
    assert (list(losses), batch.labels.drawn.rows.shape) == (["retrieval", "grounding"], (8, 6))
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert not any(each.linked.cells or each.linked.numeric for each in features)


def test_the_default_is_a_random_881_of_wikisql_and_all_of_other_data():
    def data(**arguments):
        return {name: stage.data for name, stage in Request("sqar", **arguments).resolve().stages.items()}

    assert [data()["finetune"][key] for key in ("name", "subset", "size")] == ["wikisql", "random", 881]
    assert data(settings={"data.size": "null"})["finetune"]["size"] is None
    assert data(data="spider")["finetune"]["size"] is None
    assert [data(data="spider", settings={"data.size": 9})["paraphrase"][k] for k in ("name", "size")] == [
        "quora",
        None,
    ]
    assert data(data="sample")["paraphrase"]["name"] == "sample"


def test_data_without_a_query_that_it_can_write_is_refused(tmp_path):
    own = lessons(tmp_path, ("Oldest first", "SELECT Player FROM players ORDER BY Age"))
    with pytest.raises(DataError, match="one column of one table"):
        lightning.Trainer(logger=False).fit(SQAR.from_preset("tiny"), datamodule=ZooDataModule(str(own)))
    with pytest.raises(ConfigError, match="paraphrase task"):
        zoo.train("sqar", preset="tiny", data="paraphrase-sample", out=tmp_path / "run")


def test_only_a_missing_wikisql_falls_back_to_the_sample(monkeypatch, tmp_path):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path))
    request = Request("sqar", settings={"stages.paraphrase.skip": False})
    assert {stage.data["name"] for stage in fetch_or_fall_back(request, request.resolve()).stages.values()} == {
        "sample"
    }
    monkeypatch.setattr(WikiSQL, "read", lambda *_: read_examples("table-sample"))
    with pytest.raises(DownloadError, match="quora"):
        fetch_or_fall_back(request, request.resolve())


@pytest.mark.slow
def test_the_paraphrase_stage_hands_on_its_encoder(tmp_path, caplog):
    frozen = {"stages.paraphrase.skip": False, "model.encoder_lr": 0.0, "model.weight_decay": 0.0}
    run = zoo.train("sqar", preset="tiny", out=tmp_path / "run", settings=SHORT | frozen)
    first, last = (zoo.load(path) for path in (run.path / "stages" / "paraphrase", run.path))
    torch.testing.assert_close(first.abstractor.encoder.state_dict(), last.abstractor.encoder.state_dict())
    assert last.trained_on == ["paraphrase-sample", "table-sample"]
    assert "only on the bundled sample" in caplog.records[-1].message
    assert ["paraphrase", "loss/retrieval"] in [row[::2] for row in csv.reader((run.path / "metrics.csv").open())]


@pytest.mark.slow
def test_training_on_keeps_the_stored_questions_and_encodes_them_again(sqar_run, tmp_path):
    own = lessons(tmp_path, (NEW, NEW_SQL))
    run = zoo.train("sqar", preset="tiny", data=own, init=sqar_run.path, out=tmp_path / "run", settings=SHORT)
    old, new = zoo.load(sqar_run.path), zoo.load(run.path)
    assert new.featurizer.stored[:-1] == old.featurizer.stored
    assert len(new.retriever.vectors) == 601
    assert not torch.allclose(new.retriever.vectors[:600], old.retriever.vectors)


@pytest.mark.slow
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    settings = SHORT | {"checkpoint_every": 2, "trainer.val_check_interval": 2, "trainer.limit_val_batches": 1}
    unbroken = zoo.train("sqar", preset="tiny", out=tmp_path / "unbroken", settings=settings)
    losses = SQAR.losses
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SQAR, "losses", lambda self, batch: 1 / 0 if self.global_step == 3 else losses(self, batch))
        zoo.train("sqar", preset="tiny", out=tmp_path / "broken", settings=settings)
    resumed = zoo.train("sqar", preset="tiny", out=tmp_path / "broken", settings=settings, resume=True)
    assert len({(run.path / "model" / "model.safetensors").read_bytes() for run in (unbroken, resumed)}) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "data", "key"), [("star", "table-sample", "logical_form"), ("sqar", CONVERSATIONS, "execution")]
)
def test_either_sql_model_trains_on_the_others_data(name, data, key, tmp_path):
    settings = {"data.size": 200, "trainer.max_steps": 60} | ({"stages.pretrain.skip": True} if name == "star" else {})
    assert zoo.train(name, preset="tiny", data=data, out=tmp_path / "run", settings=settings).scores[key] > 0


@pytest.mark.slow
def test_star_trains_on_wikisql(benchmarks, tmp_path):
    model, data = zoo.models.STAR.from_preset("tiny", beam=1), ZooDataModule("wikisql", size=50)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "num_sanity_val_steps": 0}
    trainer = lightning.Trainer(max_epochs=1, limit_val_batches=1, **quiet)
    trainer.fit(model, datamodule=data)
    assert trainer.callback_metrics["val/questions"] == 64
    assert "val/execution" not in trainer.callback_metrics
