"""The runs and exports of every format version open whole."""

import json
import tarfile
from difflib import SequenceMatcher
from pathlib import Path

import pytest

import zoo
from tests.formats.record import RUNS
from zoo.artifacts.export import FORMAT_VERSION, Export

HERE = Path(__file__).parent


def unpacked(archive, folder):
    with tarfile.open(archive) as file:
        file.extractall(folder / "run", filter="data")
    return folder / "run"


def archives(finished):
    found = [path for path in sorted(HERE.glob("version-*/*.tar.xz")) if path.name.startswith("unfinished") != finished]
    return pytest.mark.parametrize("archive", found, ids=lambda path: f"{path.parent.name}-{path.name}")


def test_each_released_model_has_a_run_in_the_present_format():
    assert [name for name in RUNS if not (HERE / f"version-{FORMAT_VERSION}/{name}.tar.xz").exists()] == []


@archives(finished=True)
def test_a_stored_run_opens_and_predicts_what_it_did(archive, tmp_path, command):
    run = unpacked(archive, tmp_path)
    assert "Saved in" in command("resume", run)[1]
    for stage in run.glob("stages/*"):
        assert zoo.load(stage).state_dict().keys() == Export.find(stage).weights().keys()
    (then,) = (path for path in run.glob("predictions/*") if "verdicts" not in path.name)
    assert command("evaluate", run / "model", "--device", "cpu", "--out", now := tmp_path / then.name)[0] == 0
    # Another CPU rounds otherwise, and so small a model has near ties.
    assert SequenceMatcher(None, *(path.read_text().splitlines() for path in (then, now)), False).ratio() >= 0.9


@pytest.mark.parametrize(
    ("name", "gone"), [("star", {"unknown_words", "unused_names"}), ("mgcc", {"unknown_words", "uncited_words"})]
)
def test_a_stored_calibration_keeps_all_but_the_weights_of_the_word_lists(name, gone, tmp_path):
    run = unpacked(HERE / f"version-1/{name}.tar.xz", tmp_path)
    stored, loaded = json.loads((run / "model/calibration.json").read_text()), zoo.load(run).calibration
    assert gone <= stored["weights"].keys()
    kept = {sign: weight for sign, weight in stored["weights"].items() if sign not in gone}
    assert loaded.weights == kept | {"screened": -2}
    assert (loaded.answers, loaded.threshold) == (stored["answers"], 0.5)


@archives(finished=False)
def test_a_stored_checkpoint_resumes(archive, tmp_path, command):
    assert command("resume", run := unpacked(archive, tmp_path))[0] == 0
    assert json.loads((run / "result.json").read_text())["scores"]["rouge_l"] > 0
