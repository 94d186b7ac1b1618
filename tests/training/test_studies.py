import json
import shutil
from pathlib import Path
from statistics import fmean, stdev

import pytest
import yaml

import zoo
from zoo.artifacts.export import Export
from zoo.cli import _parse
from zoo.data import Reader
from zoo.errors import ConfigError
from zoo.models.components.encoder import MINILM
from zoo.training import loop
from zoo.training.config.request import Request
from zoo.training.results import Scored
from zoo.training.stage_reuse import _deciding_settings
from zoo.training.stages import check_stages
from zoo.training.studies.plan import Study, read_study
from zoo.training.studies.table import as_latex, as_markdown, compare

STUDIES = sorted((Path(__file__).parents[2] / "experiments" / "studies").glob("*.yaml"))
LEADERBOARD = STUDIES[0].with_name("sparc-leaderboard.yaml")
RECORDED = [path for path in STUDIES if (path.parents[1] / "results" / path.stem).exists()]
OWN = {
    "model": "star",
    "seeds": [0, 1],
    "settings": {"trainer.max_steps": 2, "data.size": 4, "model.beam": 1, "data": "sample"},
    "cells": {"plain": None, "wider": {"model.width": 32}, "beam": {"model.beam": 2}},
}


@pytest.fixture(autouse=True)
def short_dev_splits(monkeypatch):
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda own, split: read(own, split)[: None if split == "train" else 4])


def written(tmp_path, study):
    (path := tmp_path / "own.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return path


@pytest.mark.slow
def test_a_study_shares_stages_skips_finished_runs_and_writes_one_table(tmp_path, command, monkeypatch):
    trained, train_stage = [], loop.train_stage
    monkeypatch.setattr(
        loop, "train_stage", lambda *own: trained.append((own[0].path.name, own[1])) or train_stage(*own)
    )
    words = "study", written(tmp_path, OWN), "--preset", "tiny", "--out", (out := tmp_path / "my-study")
    assert command(*words, "--seeds", 0)[0] == 0
    assert trained == [("plain-seed0", "pretrain"), ("plain-seed0", "finetune"), ("wider-seed0", "finetune")]
    assert json.loads((out / "beam-seed0" / "model" / "config.json").read_text())["settings"]["beam"] == 2
    lent, borrowed = (json.loads((out / name / "result.json").read_text()) for name in ("plain-seed0", "beam-seed0"))
    assert borrowed["minutes"] >= sum(lent["stage_minutes"].values()) > 0
    assert borrowed["wandb_group"] == "my-study"

    status, table, _ = command(*words)
    assert (status, {name[-1] for name, _ in trained[3:]}) == (0, {"1"})
    assert table == (out / "table.md").read_text()
    scores = [
        json.loads(path.read_text())["scores"]["question_match"] for path in sorted(out.glob("wider-*/result.json"))
    ]
    assert f"| wider | {fmean(scores):.1f} ± {stdev(scores):.1f} |" in table

    before = len(trained)
    more = written(tmp_path, OWN | {"cells": {"later": {"model.beam": 3}}})
    assert command("study", more, *words[2:], "--seeds", 0)[0] == 0
    assert len(trained) == before
    monkeypatch.setattr("zoo.training.folder.checkout_commit", lambda: "another")
    shutil.rmtree(out / "later-seed0")
    assert command("study", more, *words[2:], "--seeds", 0)[0] == 0
    assert trained[before:] == [("later-seed0", "pretrain"), ("later-seed0", "finetune")]


@pytest.mark.slow
def test_a_stage_with_a_seed_of_its_own_is_trained_once_for_all_seeds(tmp_path, command):
    settings = OWN["settings"] | {"stages.pretrain.seed": 1}
    own = written(tmp_path, OWN | {"settings": settings, "cells": {"once": {}}})
    status, _, err = command("study", own, "--preset", "tiny", "--out", tmp_path / "out")
    assert (status, err.count("Stage pretrain"), err.count("Stage finetune")) == (0, 1, 2)
    usual = zoo.train("star", preset="tiny", seed=1, out=tmp_path / "usual", settings=OWN["settings"])
    runs = usual.path, tmp_path / "out" / "once-seed1", tmp_path / "out" / "once-seed0"
    pretrained, tuned = ([Export.find(run / part).weights_sha256 for run in runs] for part in ("stages/pretrain", ""))
    assert len(set(pretrained)) == 1
    assert tuned[0] == tuned[1] != tuned[2]


def test_a_study_scores_dev_alone_and_then_test_with_the_same_weights(
    tmp_path, shop, command, refused, monkeypatch, wandb_start
):
    (data := tmp_path / "own_data").mkdir()
    for split in ("train", "dev", "test"):
        line = {"database": str(shop.path), "question": f"Names in {split}?", "sql": "SELECT name FROM customers"}
        (data / f"{split}.jsonl").write_text(json.dumps(line))
    trained, train_stage = [], loop.train_stage
    monkeypatch.setattr(loop, "train_stage", lambda *own: trained.append(own[0].path.name) or train_stage(*own))
    monkeypatch.setattr("zoo.training.folder.checkout_commit", lambda: "abc123")
    study = {"model": "sqar", "settings": {"data": str(data), "trainer.max_steps": 1}, "cells": {"my_cell": {}}}
    words = "study", written(tmp_path, study), "--preset", "tiny", "--out", (out := tmp_path / "out")

    def scored():
        return sorted((path.parts[-3], path.name.partition(".")[0]) for path in out.rglob("*.verdicts.jsonl"))

    assert "Give --split one of: train, dev, test" in refused(*words, "--split", "tset")
    assert "Give one of them" in refused(*words, "--latex", "--json")
    assert json.loads(command(*words, "--json")[1])["split"] == "dev"
    assert scored() == [("my_cell-seed0", "own_data-dev")]
    config = wandb_start.call_args.kwargs["config"]
    assert [config[key] for key in ("data", "study", "cell", "commit")] == ["own_data", "out", "my_cell", "abc123"]
    assert str(tmp_path) not in str(config)

    (data / "test.jsonl").write_text(json.dumps(line | {"question": "Who?"}))  # The runs on dev do not depend on it.
    assert "test split" in (table := command(*words, "--split", "test", "--latex")[1])
    assert "\nmy\\_cell & " in table
    assert "dev split" in command(*words)[1]
    assert scored() == [("my_cell-seed0", "own_data-dev"), ("my_cell-seed0-test", "own_data-test")]
    assert trained == ["my_cell-seed0"]
    (data / "test.jsonl").write_text(json.dumps(line))
    assert "my_cell-seed0-test has other data" in command(*words, "--split", "test")[2]


def test_latex_has_the_figures_and_prints_names_as_they_are():
    def cell(mean):
        return {"scores": {"f_1": {"mean": mean, "spread": 0.5}}, "minutes": 2}

    worse = cell(8) | {"difference": -2, "interval": [-3, -1], "verdict": "worse"}
    facts = {"study": "R&D #1\n\n{50%}", "data": r"\a$^~<|>", "preset": "tiny", "split": "dev", "seeds": [0, 1]}
    lines = as_latex(facts | {"cells": {"a_b": cell(10), "lr--1": worse}}).splitlines()
    assert lines[2:10] == [
        r"\begin{tabular}{lrrrrl}",
        r"\hline",
        r"Cell & F 1 & Minutes & Difference & 95\% interval & Verdict \\",
        r"\hline",
        r"a\_b & 10.0 $\pm$ 0.5 & 2.0 &  &  & baseline \\",
        r"lr-{}-1 & 8.0 $\pm$ 0.5 & 2.0 & $-$2.0 & $-$3.0 to $-$1.0 & worse \\",
        r"\hline",
        r"\end{tabular}",
    ]
    assert lines[10].startswith(
        r"\caption{R\&D \#1 \{50\%\}, on \textbackslash{}a\$\textasciicircum{}\textasciitilde{}\textless{}\textbar{}"
    )


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_a_recorded_study_names_the_command_that_repeats_it(path):
    result = json.loads((path.parents[1] / "results" / path.stem / "result.json").read_text())
    (words,) = (line.split()[2:] for line in path.read_text().splitlines() if line.startswith("# zoo study "))
    _, asked = _parse(words)
    assert (asked.file.name, asked.split or "dev", asked.seeds) == (path.name, result["split"], result["seeds"])
    assert (asked.only or list(read_study(path).cells)) == list(result["cells"])


def test_the_verdict_follows_the_side_of_the_interval(tmp_path):
    def scored(name, right):
        (path := tmp_path / name / "predictions").mkdir(parents=True)
        lines = (json.dumps({"id": number, "execution": number in right}) for number in range(100))
        (path / "sample-dev.verdicts.jsonl").write_text("\n".join(lines))
        result = dict.fromkeys(("minutes", "command", "commit", "hardware", "precision"), 0)
        return [Scored(path.parent, result, "sample", "dev", {"execution": float(len(right))})]

    cells = {"plain": range(50), "up": range(80), "down": range(20), "other": range(48, 100)}
    result = compare(Study("own", "tiny", [0], [], {}), {name: scored(name, right) for name, right in cells.items()})
    _, *others = result["cells"].values()
    assert [(own["difference"], own["verdict"]) for own in others] == [(30, "better"), (-30, "worse"), (2, "undecided")]

    runs = {name: scored(f"again/{name}", right) for name, right in cells.items()}
    result = compare(Study("own", "tiny", [0], [], {}, baselines={"other": "down", "down": "down"}), runs)
    assert [cell.get("difference") for cell in result["cells"].values()] == [None, 30, None, 32]
    assert "| better, against down |" in as_markdown(result)

    del runs["down"]
    result = compare(Study("own", "tiny", [0], [], {}, baselines={"other": "down"}), runs)
    assert [cell.get("difference") for cell in result["cells"].values()] == [None, 30, 2]


@pytest.mark.slow
def test_a_score_that_the_runs_lack_stops_the_study_after_its_first(tmp_path, refused):
    study, out = written(tmp_path, OWN | {"scores": ["question_mach"]}), tmp_path / "out"
    assert "no score 'question_mach'" in refused("study", study, "--preset", "tiny", "--out", out)
    assert [path.name for path in out.iterdir()] == ["plain-seed0"]


def test_a_trainers_flag_replaces_the_studys_for_each_stage():
    (path,) = (path for path in STUDIES if path.stem == "mgcc-losses")
    stages = read_study(path, flags={"trainer.max_steps": "1700"}).request("all", 0).resolve().stages
    assert [stage.trainer["max_steps"] for stage in stages.values()] == [1700, 1700]


def test_a_beam_that_training_may_read_is_not_shared(monkeypatch):
    first, second = (Request("star", preset="tiny", settings={"model.beam": beam}).resolve() for beam in (1, 2))
    assert _deciding_settings(first, "finetune") == _deciding_settings(second, "finetune")
    monkeypatch.setattr(first.last.module_class, "setting_names", lambda _: ())
    assert _deciding_settings(first, "finetune") != _deciding_settings(second, "finetune")


def test_a_stage_is_shared_only_if_all_that_leads_to_it_is():
    first, second = (Request("delta", settings={"stages.parser.model.lr": lr}).resolve() for lr in (0.1, 0.2))
    shared = [_deciding_settings(first, name) == _deciding_settings(second, name) for name in first.stages]
    assert shared == [False, True, False, False]
    first, second = (Request("r2sql", settings={"model.beam": beam}).resolve() for beam in (1, 2))
    assert _deciding_settings(first, "reranker") != _deciding_settings(second, "reranker")


def test_a_nested_setting_changes_only_itself(tmp_path):
    parts = {"settings": {"trainer": {"max_steps": 7}}, "cells": {"a": {"trainer": {"gradient_clip_val": 2.5}}}}
    study = read_study(written(tmp_path, OWN | parts | {"grid": {"model.encoder": ["some/name"]}}), "tiny")
    assert study.request("a-some_name", 0).resolve().last.trainer == {"max_steps": 7, "gradient_clip_val": 2.5}


def test_cells_are_crossed_with_the_grid_under_the_presets_part(tmp_path):
    parts = {"grid": {"data.size": [5, 6]}, "presets": {"tiny": {"grid": {"data.size": [7, 8]}}}}
    study = read_study(written(tmp_path, OWN | parts), "tiny", {"only": ["beam-8", "plain-7"]}, {"model.lr": "0.5"})
    assert list(study.cells) == ["beam-8", "plain-7"]
    last = study.request("beam-8", 3).resolve().last
    assert (last.data["size"], last.model["beam"], last.model["lr"]) == (8, 2, 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cell": {}}, "Did you mean cells?"),
        ({"settings": {"seed": 1}}, "--seeds and --preset"),
        ({"grid": {"preset": ["tiny", "small"]}}, "--seeds and --preset"),
        ({"cells": {"a": {"split": "test"}}}, "Give it with --split"),
        ({"baselines": {"wider": "plane"}}, "no cell 'plane'"),
        ({"seeds": 3}, "seeds must be a list"),
        ({"seeds": [0, -1]}, "seed must be a whole number"),
        ({"cells": {"a": {}, "b": {"model.bean": 2}}}, "In the cell b: There is no setting model.bean"),
        ({"cells": {"../up": {}}}, "cannot name a cell's folder"),
        ({"cells": {"a": {}, "b": {"data": "table-sample"}}}, "one data set"),
        ({"grid": {"model.beam": list(range(1, 100)), "data.size": list(range(1, 100))}}, "more than 1,000 runs"),
    ],
)
def test_a_mistake_stops_a_study_before_any_run(change, message, tmp_path, refused):
    assert message in refused("study", written(tmp_path, OWN | change), "--preset", "tiny", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("path", "preset"),
    [
        pytest.param(path, preset, id=f"{path.stem}-{preset}")
        for path in STUDIES
        for preset in ("small", "paper")
        if preset == "small" or not path.stem.startswith("additions-")  # `paper` has none to take out.
    ],
)
def test_the_cells_of_a_paper_are_valid_and_differ(path, preset):
    study = read_study(path, preset)
    configs = [study.request(cell, 0).resolve() for cell in study.cells]
    assert len({config.to_yaml() for config in configs}) == len(configs) > 1
    for config in configs:
        check_stages(config)


def test_no_model_on_the_leaderboard_has_a_switch_or_an_encoder_that_the_others_lack():
    study = read_study(LEADERBOARD, flags={"data": "cosql"})
    stages = [(cell, stage) for cell in study.cells for stage in study.request(cell, 0).resolve().stages.values()]
    switches = ("marks", "pointer_cues", "state_noise", "sst_weight", "line_graph")
    assert [(cell, key) for cell, stage in stages for key in switches if stage.model.get(key)] == []
    assert {cell for cell, stage in stages if stage.data["goals"]} == {"delta"}  # Its rewrite pairs are goals.
    assert {stage.model["encoder"] for _, stage in stages} == {MINILM, "google-t5/t5-small"}
    assert {(stage.data["name"], stage.trainer.get("precision")) for _, stage in stages} == {("cosql", None)}


def test_the_data_flag_holds_for_every_cell(refused, monkeypatch):
    def stop(study, _):
        raise ConfigError(" ".join({study.request(cell, 0).resolve().last.data["name"] for cell in study.cells}))

    monkeypatch.setattr("zoo.training.studies.running.run_study", stop)
    assert refused("study", LEADERBOARD, "--preset", "tiny", "--data", "cosql") == "zoo: cosql\n"


@pytest.mark.slow
def test_the_leaderboard_scores_picard_on_the_weights_of_t5(tmp_path, command):
    words = "--preset", "tiny", "--only", "t5", "picard", "--trainer.max_steps", 2, "--model.max_target", 40
    status, _, err = command("study", LEADERBOARD, *words, "--out", tmp_path)
    assert (status, err.count("Stage train")) == (0, 1)
    t5, picard = (Export.find(tmp_path / f"{cell}-seed0") for cell in ("t5", "picard"))
    assert (picard.module, picard.settings["checking"], picard.weights_sha256) == (
        "picard",
        "guards",
        t5.weights_sha256,
    )


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in STUDIES if path != LEADERBOARD], ids=lambda path: path.stem)
def test_each_paper_runs_at_tiny_size(path, tmp_path, command):
    words = "--preset", "tiny", "--seeds", 0, "--trainer.max_steps", 2, "--out", tmp_path, "--json"
    status, out, err = command("study", path, *words)
    assert status == 0, err
    _, *others = json.loads(out)["cells"].values()
    assert len(others) == len(read_study(path, "tiny").cells) - 1
    for cell in (
        cell for cell in others if "interval" in cell
    ):  # A reported BLEU is rounded to ten places, and a sample's is not.
        assert cell["interval"][0] - 1e-9 <= cell["difference"] <= cell["interval"][1] + 1e-9
