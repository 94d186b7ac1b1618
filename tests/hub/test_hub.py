"""`zoo push`, and `hf://` in the place of a run."""

import json
import re
import shutil
import socket
from pathlib import Path

import pytest
import yaml
from huggingface_hub import ModelCard, constants
from markdown_it import MarkdownIt

import zoo
from zoo.artifacts.card import training_text
from zoo.artifacts.export import Export
from zoo.data import read_examples
from zoo.data.licences import LICENCES
from zoo.data.registry import READERS
from zoo.files import without_folders
from zoo.models.layers.huggingface import stored_config
from zoo.training.studies.plan import read_study

NAME, ADDRESS = "team/model", "hf://team/model"
CSV = "Year,Sales\n2019,10\n2020,30\n2021,20\n"


@pytest.fixture
def run(tiny_runs):
    return tiny_runs("transcharttext").path


@pytest.fixture
def pushed(hub, run, command):
    assert command("push", run, NAME)[0] == 0
    return hub.repositories[NAME]


def edited(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("sqar", "table-sample", "training questions"),
        ("mgcc", "page-sample", "words of its training data"),
        ("transcharttext", "chart-sample", "titles and captions"),
    ],
)
def test_a_pushed_model_is_private_says_what_it_holds_and_predicts_the_same(name, data, text, hub, tiny_runs, command):
    run, examples = tiny_runs(name), read_examples(data, "dev")[:2]
    status, out, err = command("push", run.path, NAME)
    assert (status, hub.repositories[NAME].private, ADDRESS in out, text in err) == (0, True, True, True)
    assert zoo.load(ADDRESS).predict(examples) == zoo.load(run.path).predict(examples)
    card = ModelCard(hub.repositories[NAME].files["README.md"].decode())
    assert card.data.library_name == "tablezoo"
    for expected in (text, LICENCES[data], f"{next(iter(run.scores.values())):.1f}", zoo.load(run.path).citation):
        assert expected in card.text.replace("\\", "")


def test_the_cards_three_lines_run(pushed, tmp_path, monkeypatch, capsys):
    (code,) = re.findall("```python\n(.*?)```", pushed.files["README.md"].decode(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(CSV)
    exec(code, {})
    assert (len(code.splitlines()), "2021" in capsys.readouterr().out) == (3, True)


def test_no_path_host_name_or_prediction_is_sent(hub, tiny_runs, tmp_path, command):
    run, secret = shutil.copytree(tiny_runs("mgcc").path, tmp_path / "run", symlinks=True), str(tmp_path / "encoder")

    def with_path(entry):
        return entry | {"settings": entry["settings"] | {"encoder": secret}}

    edited(run / "model" / "config.json", lambda config: with_path(config) | {"trained_on": ["<img src=x>|[a](b)"]})
    edited(run / "model" / "retriever.json", with_path)
    edited(run / "result.json", lambda result: result | {"command": "zoo train mgcc --data clients/acme.jsonl"})
    (run / "model" / "notes.json").write_text("{}")
    assert command("push", run, NAME)[0] == 0
    files = hub.repositories[NAME].files
    vocabularies = {f"{name}.json" for name in json.loads(files["config.json"])["vocabularies"]}
    assert set(files) - vocabularies == {
        "README.md",
        "config.json",
        "calibration.json",
        "result.json",
        "model.safetensors",
    }
    sent = b"".join(data for name, data in files.items() if name != "model.safetensors").decode()
    assert [text for text in (str(tmp_path), "acme", f'"{socket.gethostname()}"') if text in sent] == []
    page = MarkdownIt("commonmark").enable("table").render(ModelCard(files["README.md"].decode()).text)
    assert "<td>&lt;img src=x&gt;|[a](b)</td>" in page
    assert zoo.load(ADDRESS).settings.encoder == "encoder"


def test_a_public_repository_is_written_only_when_that_is_asked(pushed, hub, run, command, refused):
    assert command("push", run, NAME, "--public")[0] == 0
    commits = len(pushed.commits)
    assert (pushed.private, "--public" in refused("push", run, NAME), len(pushed.commits)) == (False, True, commits)
    hub.add("team/bert", {"config.json": b"{}", "model.safetensors": b"weights"})
    assert "another library" in refused("push", run, "team/bert", "--public")
    hub.add("team/lora", {"adapter_config.json": b"{}"})
    assert "another library" in refused("push", run, "team/lora", "--public")
    assert "no TableZoo model" in refused("evaluate", "hf://team/bert")
    assert not any(path.endswith("safetensors") for _, path, _ in hub.requests)


def test_a_second_push_replaces_the_first_which_stays_as_a_revision(pushed, tiny_runs, command):
    card = pushed.files["README.md"].replace(b"---\n", b"---\nlicense: mit\n", 1)
    first = pushed.commit(pushed.files | {"README.md": card, "notes.json": b"{}"}).head
    assert command("push", tiny_runs("sqar").path / "model", NAME)[0] == 0
    assert [name in pushed.files for name in ("neighbours.json", "result.json", "notes.json")] == [False, True, True]
    card = ModelCard(pushed.files["README.md"].decode())
    assert (card.data.license, "sqar" in card.text) == ("mit", True)
    assert (zoo.load(ADDRESS).task, zoo.load(f"{ADDRESS}@{first}").task) == ("sql", "caption")


def test_pushing_needs_a_token_that_works(hub, run, refused, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    assert ("hf auth login" in refused("push", run, NAME), hub.requests) == (True, [])
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    assert ("hf auth login" in refused("push", run, NAME), hub.repositories) == (True, {})


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("hf://team/other", "is not on the Hub"),
        (f"{ADDRESS}@v9", "no branch, tag or commit"),
        ("hf://model", "owner/name"),
        (f"{ADDRESS}@../../x", "owner/name"),
        ("hf://team/a--b", "names no repository"),
    ],
)
def test_a_wrong_address_is_named(address, cause, pushed, refused):
    assert cause in refused("evaluate", address)


def test_a_private_model_needs_a_token(pushed, refused, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    assert "closed to you" in refused("evaluate", ADDRESS)


def test_once_fetched_it_opens_offline(pushed, hub, monkeypatch, refused):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "cannot be reached" in refused("evaluate", ADDRESS)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    settings = zoo.load(ADDRESS).settings
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert (zoo.load(ADDRESS).settings, hub.requests) == (settings, [])


def test_a_download_that_is_cut_short_is_not_kept(pushed, hub, refused):
    hub.damage = lambda file, data: data[:-9] if file.endswith("safetensors") else data
    assert "Try again" in refused("evaluate", ADDRESS)
    hub.damage = lambda file, data: data
    assert zoo.load(ADDRESS).task == "caption"


def test_weights_that_arrive_changed_are_refused(pushed, hub, refused):
    hub.damage = lambda file, data: data[:-4] + b"\1\2\3\4" if file.endswith("safetensors") else data
    assert f"hf download {NAME} --revision {pushed.head} --force-download" in refused("evaluate", ADDRESS)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"module": "planted.Model"}, "--trust"), ({"vocabularies": ["../../planted"]}, "does not describe")],
)
def test_a_strangers_model_reaches_no_code_and_no_other_file(change, cause, pushed, refused, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    pushed.commit(pushed.files | {"config.json": json.dumps(json.loads(pushed.files["config.json"]) | change).encode()})
    assert cause in refused("evaluate", ADDRESS)


def test_a_stored_network_names_no_code():
    named = {"auto_map": {"AutoModel": "team/code--net.Net"}, "attn_implementation": "team/kernel"}
    config = stored_config({"model_type": "bert", "hidden_size": 24} | named)
    assert (config.hidden_size, hasattr(config, "auto_map"), config._attn_implementation) == (24, False, None)


def test_an_address_stands_for_a_run_in_each_command(pushed, run, tmp_path, command, refused):
    (table := tmp_path / "sales.csv").write_text(CSV)
    assert command("caption", ADDRESS, table)[:2] == command("caption", run, table)[:2]
    assert command("report", ADDRESS, run, "--out", tmp_path / "report.html")[0] == 0
    assert NAME in (tmp_path / "report.html").read_text()
    assert "--local-dir" in refused("calibrate", ADDRESS)
    flags = "--preset", "tiny", "--trainer.max_steps", 1, "--out", tmp_path / "more"
    assert command("train", "transcharttext", "--init", ADDRESS, *flags)[0] == 0
    assert yaml.safe_load((tmp_path / "more" / "config.yaml").read_text())["stages"]["train"]["init"].endswith(
        pushed.head
    )


def test_a_studys_cells_start_from_the_commit_that_it_began_with(pushed, run, tiny_runs, tmp_path, command):
    (file := tmp_path / "study.yaml").write_text(f"settings: {{init: 'hf://{NAME}'}}\ngrid: {{model.beam: [1, 2]}}")
    study = read_study(file)
    assert command("push", tiny_runs("star").path, NAME)[0] == 0
    assert {Export.find(study.request(cell, 0).init).module for cell in study.cells} == {Export.find(run).module}
    assert Export.find(f"hf://{NAME}").module != Export.find(run).module


def test_an_earlier_stage_is_not_pushed(hub, tiny_runs, refused):
    assert "earlier stage" in refused("push", tiny_runs("mgcc").path / "stages" / "retriever", NAME)
    assert hub.requests == []


def test_only_a_pretrained_tokenizer_holds_no_training_text():
    vocabulary = {"encoder": {"config": {}}, "tokenizer": {"model": {}}, "neighbours": []}
    assert training_text({"encoder": "bert-base-uncased"}, vocabulary) == []
    assert "its tokenizer" in training_text({"encoder": str(Path("encoder").resolve())}, vocabulary)[0]
    assert "in notes.json" in training_text({}, vocabulary | {"notes": ["a plugin's"]})[0]


@pytest.mark.parametrize(
    ("setting", "sent"),
    [("/gone/a+b/acme/net", "net"), ("clients/acme/net", "net"), ("../net", "net"), ("team/net", "team/net")],
)
def test_a_path_that_is_gone_still_loses_its_folders(setting, sent):
    assert without_folders(setting) == sent


def test_every_data_set_has_a_licence():
    assert LICENCES.keys() == READERS.paths.keys()
