"""The docs' examples run, their links lead somewhere, and the recorded results hold."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import zoo
from experiments.results_page import results_page
from zoo.cli import _parse
from zoo.data import read_examples
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.training.config.request import Request
from zoo.training.studies.plan import read_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("zoo/models/**/README.md"))]
RUNS = sorted(
    path.parent for path in ROOT.glob("experiments/results/*/predictions.xz") if "-seed" not in path.parent.name
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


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
    for code in blocks("docs/library.md", "python"):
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
    exec(*blocks("README.md", "python"), {})


@pytest.mark.slow
def test_the_example_objective_is_used_from_a_flag(tmp_path, monkeypatch):
    (tmp_path / "objective.py").write_text(*blocks("zoo/models/sql/star/README.md", "python"))
    monkeypatch.syspath_prepend(tmp_path)
    short = {"trainer.max_steps": 2, "trainer.log_every_n_steps": 1, "data.size": 5, "model.beam": 1}
    settings = short | {"stages.pretrain.module": "objective.WithLength"}
    run = zoo.train("star", preset="tiny", out=tmp_path / "run", settings=settings)
    assert all(f"pretrain,1,{name}/length," in (run.path / "metrics.csv").read_text() for name in ("loss", "sigma"))


def test_the_example_model_reader_and_metric_work_from_outside(tmp_path, monkeypatch, command):
    (tmp_path / "presets").mkdir()
    (tmp_path / "presets" / "small.yaml").write_text(*blocks("docs/plugins.md", "yaml"))
    (tmp_path / "mine.py").write_text(*blocks("docs/plugins.md", "python"))
    monkeypatch.syspath_prepend(tmp_path)
    run = zoo.train("mine.Picker", out=tmp_path / "run")
    assert run.scores == {"same": 100}
    assert json.loads(command("evaluate", run.path, "--trust", "--data", "mine.Trends", "--json")[1]) == run.scores


def test_the_example_study_has_its_cells(tmp_path):
    (tmp_path / "own.yaml").write_text(*blocks("docs/comparing.md", "yaml"))
    study = read_study(tmp_path / "own.yaml")
    assert [study.request(cell, 0).resolve().last.model["dropout"] for cell in study.cells] == [0.1, 0.3, 0.1, 0.3]


def test_the_results_page_is_what_the_recorded_results_give():
    assert (ROOT / "docs" / "results.md").read_text() == results_page(), "Run `python -m experiments.results_page`."


def test_the_recorded_results_are_json():
    results = [json.loads(path.read_bytes()) for path in ROOT.glob("experiments/results/*/*.json")]
    assert results
    assert all(isinstance(result, dict) for result in results)


def test_the_example_lines_are_labelled_examples(shop, tmp_path):
    for path in (shop.path, sample_table("players"), sample_table("exports"), sample_page("report")):
        shutil.copy(path, tmp_path)
    for lines in blocks("docs/own-examples.md", "json")[:3]:
        (tmp_path / "own.jsonl").write_text(lines)
        assert [example.labelled for example in read_examples(tmp_path / "own.jsonl")] == [True, True]


def test_the_example_configuration_resolves(tmp_path):
    (tmp_path / "own.yaml").write_text(*blocks("docs/configuration.md", "yaml"))
    assert Request(None, config=tmp_path / "own.yaml").resolve().stages["pretrain"].model["udt"] is False


@pytest.mark.slow
@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_recorded_predictions_give_the_recorded_scores(folder, benchmarks, command):
    result = json.loads((folder / "result.json").read_text())
    _, out, _ = command("score", result["data"], folder / "predictions.xz", "--split", result["split"], "--json")
    assert json.loads(out) == {key: score for key, score in result["scores"].items() if "_given_" not in key}
