"""The docs' examples run, their links lead somewhere, and the recorded results hold."""

import importlib
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import zoo
from experiments import leaderboard
from experiments.claims.__main__ import claims_page
from experiments.results_page import results_page
from zoo.cli import _parse
from zoo.data import read_examples
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.metrics.evaluation import flatten
from zoo.training.config.request import Request
from zoo.training.studies.plan import read_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("zoo/models/**/README.md"))]
VARIANT = re.compile("-(seed|headers|guided)|^board-(?!editsql)|^datatrans-rotowire|-checked$")
"""Further runs of a model on the same data, which would take minutes to score again."""
RUNS = sorted(
    path.parent for path in ROOT.glob("experiments/results/*/predictions.xz") if not VARIANT.search(path.parent.name)
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def released(page, language):
    """The examples that a page had in the first release."""
    return json.loads((ROOT / "tests" / "released_examples.json").read_text())[page][language]


def old_and_new(page, then=None):
    """A page's Python examples, and those of the release that it no longer has."""
    return list(dict.fromkeys([*blocks(page, "python"), *released(then or page, "python")]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.slow
def test_the_library_examples_run(shop, tmp_path, monkeypatch):
    shutil.copy(shop.path, tmp_path / "shop.sqlite")
    shutil.copy(sample_table("players"), tmp_path)
    shutil.copy(sample_page("report"), tmp_path)
    monkeypatch.chdir(tmp_path)
    for code in old_and_new("docs/library.md"):
        exec(code, {})
    assert (tmp_path / "my-star" / "model.safetensors").exists()


def commands(page):
    """The words after `zoo` in a page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:srun \S+ )?(?:\.venv/bin/)?zoo (.*)", line) for line in lines)
    return [shlex.split(each[1], comments=True) for each in found if each]


def test_the_commands_of_every_page_are_understood():
    parsed = [_parse(words) for page in PAGES for words in commands(page)]
    assert {"train", "ask", "study", "report"} <= {name for name, _ in parsed}


@pytest.mark.slow
def test_the_readmes_examples_run(tiny_runs, shop, tmp_path, monkeypatch, command):
    (tmp_path / "runs").mkdir()
    for folder, model in {"star": "star", "sqar": "sqar", "mgcc": "mgcc", "captions": "transcharttext"}.items():
        (tmp_path / "runs" / folder).symlink_to(tiny_runs(model).path)
    shutil.copytree(ROOT / "zoo/data/sample", tmp_path / "zoo/data/sample")
    shutil.copy(shop.path, tmp_path / "shop.sqlite")
    monkeypatch.chdir(tmp_path)
    assert [command(*words)[0] for words in commands("README.md")] == [0] * 4
    for code in old_and_new("README.md"):
        exec(code, {})


@pytest.mark.slow
@pytest.mark.parametrize("code", old_and_new("zoo/models/sql/star/README.md", "zoo/models/star/README.md"), ids=len)
def test_the_example_objective_is_used_from_a_flag(code, plugin, tmp_path):
    plugin("objective", code)
    short = {"trainer.max_steps": 2, "trainer.log_every_n_steps": 1, "data.size": 5, "model.beam": 1}
    settings = short | {"stages.pretrain.module": "objective.WithLength"}
    run = zoo.train("star", preset="tiny", out=tmp_path / "run", settings=settings)
    assert all(f"pretrain,1,{name}/length," in (run.path / "metrics.csv").read_text() for name in ("loss", "sigma"))


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Saves a module and its preset where they can be imported."""

    def save(name, code, preset=None):
        (tmp_path / f"{name}.py").write_text(code)
        if preset:
            (tmp_path / "presets").mkdir()
            (tmp_path / "presets" / "small.yaml").write_text(preset)
        monkeypatch.syspath_prepend(tmp_path)
        names.append(name)

    names = []
    yield save
    for name in names:
        sys.modules.pop(name, None)


def test_the_guides_model_is_trained_scored_and_asked(plugin, tmp_path):
    plugin("mine", blocks("docs/plugins.md", "python")[0], blocks("docs/plugins.md", "yaml")[0])
    run = zoo.train("mine.Keywords", out=tmp_path / "run", settings={"model.dropout": 0.2})
    assert run.scores["execution"] > 20
    model = zoo.load(run.path, trust=True)
    assert (model.settings.dropout, model.calibration.data) == (0.2, "table-sample")
    chat = model.chat(sample_table("players"))
    first, second = chat.ask("What is the highest age in Sweden?"), chat.ask("And the average goals?")
    assert first.sql == "SELECT MAX(Age) FROM players WHERE Country = 'Sweden'"
    assert second.sql == "SELECT AVG(Goals) FROM players WHERE Country = 'Sweden'"
    assert 0 < first.confidence < 1


def test_the_example_parser_has_its_input_and_its_loss(plugin):
    plugin("keys", *blocks("zoo/models/components/grammar_parser/README.md", "python"))
    model, examples = importlib.import_module("keys").WithKeys.from_preset("tiny"), read_examples("sample")[:1]
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    batch = model.featurizer.collate(model.featurizer.encode(examples[0]), np.random.default_rng(0))
    assert model.featurizer.pieces("key")[0] in batch.turns.pieces
    assert tuple(model(batch)) == ("actions", "relevance", "norm")


def test_the_guides_reader_and_metric_score_a_file(plugin, tmp_path, command):
    plugin("trends", blocks("docs/plugins.md", "python")[-1])
    (tmp_path / "captions.txt").write_text("Rents rose .\nRents rose .\n")
    assert json.loads(command("score", "trends.Trends", tmp_path / "captions.txt", "--json")[1]) == {"same": 50}


def test_the_released_guides_model_reader_and_metric_still_work(plugin, tmp_path, command):
    plugin("mine", *released("docs/plugins.md", "python"), *released("docs/plugins.md", "yaml"))
    run = zoo.train("mine.Picker", out=tmp_path / "run")
    assert run.scores == {"same": 100}
    assert json.loads(command("evaluate", run.path, "--trust", "--data", "mine.Trends", "--json")[1]) == run.scores


def test_the_example_study_has_its_cells(tmp_path):
    (tmp_path / "own.yaml").write_text(*blocks("docs/comparing.md", "yaml"))
    study = read_study(tmp_path / "own.yaml")
    assert [study.request(cell, 0).resolve().last.model["dropout"] for cell in study.cells] == [0.1, 0.3, 0.1, 0.3]


def test_the_results_page_is_what_the_recorded_results_give():
    assert (ROOT / "docs" / "results.md").read_text() == results_page(), "Run `python -m experiments.results_page`."


def test_the_claims_page_is_what_the_recorded_studies_give():
    assert (ROOT / "docs" / "claims.md").read_text() == claims_page(), "Run `python -m experiments.claims`."


def test_the_leaderboard_has_each_cell_of_its_study_as_it_was_recorded():
    assert set(leaderboard.FURTHER_DATA) == set(read_study(ROOT / "experiments/studies/sparc-leaderboard.yaml").cells)
    assert leaderboard.table() in (ROOT / "README.md").read_text(), "Run `python -m experiments.leaderboard`."
    assert [page for page, text in leaderboard.pages().items() if page.read_text() != text] == []
    assert len({(run["hardware"], run["precision"]) for run in leaderboard.recorded().values()}) == 1


def test_the_recorded_results_are_json():
    results = [json.loads(path.read_bytes()) for path in ROOT.glob("experiments/results/*/*.json")]
    assert results
    assert all(isinstance(result, dict) for result in results)


def test_the_example_lines_are_labelled_examples(shop, tmp_path):
    for path in (shop.path, sample_table("players"), sample_table("exports"), sample_page("report")):
        shutil.copy(path, tmp_path)
    for lines in blocks("docs/own-examples.md", "json")[:3]:
        (tmp_path / "own.jsonl").write_text(lines)
        assert [example.labelled for example in read_examples(tmp_path / "own.jsonl")] == [True] * len(
            lines.splitlines()
        )


def test_the_example_configuration_resolves(tmp_path):
    (tmp_path / "own.yaml").write_text(*blocks("docs/configuration.md", "yaml"))
    assert Request(None, config=tmp_path / "own.yaml").resolve().stages["pretrain"].model["udt"] is False


@pytest.mark.slow
@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_recorded_predictions_give_the_recorded_scores(folder, benchmarks, command):
    result = json.loads((folder / "result.json").read_text())
    _, out, _ = command("score", result["data"], folder / "predictions.xz", "--split", result["split"], "--json")
    scored, recorded = json.loads(out), {key: score for key, score in result["scores"].items() if "_given_" not in key}
    if result["data"].startswith("everyday"):  # It is written as shown, and a query with casts has no question match.
        scored, recorded = flatten(scored), flatten(recorded)
        for key in [key for key in recorded if key.endswith("_match")]:
            assert scored.pop(key) <= recorded.pop(key)
    assert scored == recorded
