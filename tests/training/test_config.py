import numpy as np
import pytest
import yaml

from zoo.errors import ConfigError
from zoo.training.config.request import Request
from zoo.training.config.resolving import read_config, resolve


def resolved(**settings):
    return Request("star", "sample", "tiny", settings=settings).resolve().stages


def test_flags_reach_every_stage_the_last_or_one():
    flags = {
        "trainer.max_steps": "7",
        "data.batch_size": "3",
        "model.lr": "3e-5",
        "stages.pretrain.trainer.max_steps": 2,
    }
    first, last = resolved(**flags).values()
    assert (first.trainer["max_steps"], last.trainer["max_steps"]) == (2, 7)
    assert (first.data["batch_size"], last.data["batch_size"]) == (3, 3)
    assert (first.model["lr"], last.model["lr"]) == (3e-3, 3e-5)


@pytest.mark.parametrize(("given", "kind"), [(1, int), ("1", int), (1.0, float), ("1.0", float)])
def test_one_batch_is_not_all_batches(given, kind):
    assert type(resolved(**{"trainer.limit_val_batches": given})["finetune"].trainer["limit_val_batches"]) is kind


def test_a_runs_own_settings_take_their_types():
    flags = {"checkpoint_every": "null", "wandb_text": "True", "stages.pretrain.own_data": "yes", "data.batch_size": 3}
    config = Request("star", preset="tiny", seed=np.int64(3), settings=flags).resolve()
    assert (type(config.seed), config.checkpoint_every, config.wandb_text) == (int, None, True)
    assert [stage.data["batch_size"] == 3 for stage in config.stages.values()] == [False, True]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("seed", None),
        ("seed", True),
        ("seed", 2**32),
        ("checkpoint_every", 1.5),
        ("wandb_text", None),
        ("metrics", "f1"),
    ],
)
def test_a_runs_own_setting_of_the_wrong_type_is_named(key, value):
    with pytest.raises(ConfigError, match=f"^{key} "):
        resolved(**{key: value})


def test_the_encoder_is_set_for_both_stages():
    stages = resolved(**{"model.encoder": "other", "model.encoder_config.hidden_size": "32"}).values()
    assert [(s.model["encoder"], s.model["encoder_config"]["hidden_size"]) for s in stages] == [("other", 32)] * 2


def test_flags_beat_the_file_which_beats_the_preset(tmp_path):
    (tmp_path / "own.yaml").write_text("name: star\npreset: tiny\nseed: 4\nmodel: {lr: 3e-5, beam: 2}\n")
    config = Request(None, config=tmp_path / "own.yaml", settings={"model.beam": 3}).resolve()
    assert (config.seed, config.last.model["lr"], config.last.model["beam"], config.last.model["width"]) == (
        4,
        3e-5,
        3,
        64,
    )


def test_the_resolved_file_resolves_to_itself(tmp_path):
    config = Request("star", "sample", seed=3, settings={"stages.pretrain.skip": "true"}).resolve()
    (tmp_path / "config.yaml").write_text(config.to_yaml())
    assert Request(None, config=tmp_path / "config.yaml").resolve() == config
    assert resolve(read_config(tmp_path / "config.yaml"), stored=True) == config
    assert yaml.safe_load(config.to_yaml())["stages"]["finetune"]["model"]["heads"] == 8


@pytest.mark.parametrize("name", ["transcharttext", "chen2019"])
def test_a_runs_file_that_is_older_than_a_setting_gets_its_default_and_not_the_presets(name, tmp_path):
    written = yaml.safe_load(Request(name, preset="tiny").resolve().to_yaml())
    assert written["stages"]["train"]["model"].pop("gated") is True
    own = {"name": name, "preset": "tiny", "stages": {"train": {"model": {"width": 32}}}}
    for file, gated in ((written, False), (own, True)):
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(file))
        assert Request(None, config=tmp_path / "config.yaml").resolve().last.model["gated"] is gated


def test_init_holds_beside_a_resolved_file_and_under_another_preset(star_run, tmp_path):
    config = Request(None, config=star_run.path / "config.yaml", init=star_run.path).resolve()
    assert (config.stages["pretrain"].skip, config.last.init) == (True, str(star_run.path))
    config = Request("star", preset="small", init=star_run.path).resolve()
    assert config.last.model["encoder_config"] == resolved()["finetune"].model["encoder_config"]
    (tmp_path / "config.yaml").write_text(config.to_yaml())
    assert Request(None, config=tmp_path / "config.yaml").resolve() == config


def test_the_sample_has_a_short_schedule():
    steps = [Request("star", data).resolve().last.trainer["max_steps"] for data in ("sample", "sparc")]
    assert steps[0] * 10 < steps[1]


def test_the_recorded_command_holds_no_absolute_path(tmp_path):
    request = Request("star", f"sparc+{tmp_path}/own.jsonl", init=tmp_path / "run", settings={"model.lr": 0.1})
    assert request.command == "zoo train star --data sparc+own.jsonl --init run --model.lr 0.1"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model.dropuot 0.1", "Did you mean model.dropout?"),
        ("--model.lr fast", "It takes float"),
        ("--model.lr", "needs a value"),
        ("--model.lr -1", "lr must be at least 0"),
        ("--model.heads 5", "multiple of heads"),
        ("--model.schema_sample 0", "schema_sample"),
        ("--model.encoder_config.hiden_size 8", "hiden_size"),
        ("--model.encoder_config.hidden_size 65", "encoder_config"),
        ("--model.encoder_config.hidden_size big", "encoder_config"),
        ("--model.max_length 600", "at most 512"),
        ("--data.batch_size 0", "at least 1"),
        ("--data nowhere.jsonl", "not a file"),
        ("--data sprac", "Choose from: sparc"),
        ("--preset huge", "Choose from: best, paper"),
        ("--trainer.max_epochs 3", "max_steps"),
        ("--trainer.max_steps 0", "max_steps"),
        ("--trainer.accelerator abacus", "abacus"),
        ("--stages.pretrain.trainer.devices 2", "the same devices"),
        ("--stages.pretrian.skip true", "Choose from: pretrain"),
        ("--stages.pretrain.lr 1", "stages.pretrain.model.lr"),
        ("--stages.pretrain.skip maybe", "true or false"),
        ("--stages.finetune.skip true", "cannot be skipped"),
        ("--stages.pretrain.model.marks false", "marks"),
        ("--model.pretrained elsewhere", "--stages.pretrain.skip true"),
        ("--seed -1", "whole number"),
        ("--init nowhere", "no trained model"),
        ("--config nowhere.yaml", "cannot be read"),
        ("--sede 1", "--sede"),
    ],
)
def test_a_mistake_stops_the_run_before_any_work(flags, message, refused, tmp_path):
    assert message in refused("train", "star", "--preset", "tiny", "--out", tmp_path / "run", *flags.split())
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("text", ["a: [", "- 1", "modle: {}", "model: 3", "stages: {finetune: 1}", "name: 7"])
def test_a_bad_file_is_refused(text, refused, tmp_path):
    (tmp_path / "own.yaml").write_text(text)
    assert refused("train", "--config", tmp_path / "own.yaml", "--out", tmp_path / "run")


@pytest.mark.parametrize("name", ["star", "sqar", "mgcc", "finqanet", "t5"])
@pytest.mark.parametrize("preset", ["tiny", "small"])
def test_a_presets_encoder_config_is_for_its_own_encoder(name, preset):
    def configs(**flags):
        return [
            each.model["encoder_config"]
            for each in Request(name, preset=preset, settings=flags).resolve().stages.values()
        ]

    own = Request(name, preset=preset).resolve().last.model
    assert own["encoder_config"]
    assert configs(**{"model.encoder": own["encoder"]})[-1] == own["encoder_config"]
    assert set(configs(**{"model.encoder": "other/name"})) == {None}
    assert configs(**{"model.encoder": "other/name", "model.encoder_config.x": 1})[-1] == {"x": 1}


@pytest.mark.parametrize(("named", "kept"), [("", {"x": 1}), ("encoder: first/name, ", None)])
def test_a_files_encoder_config_is_for_the_encoder_that_it_names(named, kept, tmp_path):
    (tmp_path / "own.yaml").write_text(f"model: {{{named}encoder_config: {{x: 1}}}}")
    config = Request("mgcc", config=tmp_path / "own.yaml", settings={"model.encoder": "other/name"}).resolve()
    assert [stage.model["encoder_config"] for stage in config.stages.values()] == [kept] * 2


def test_one_stages_encoder_leaves_the_other_its_configuration():
    flags = {"stages.generator.model.encoder": "other/name", "model.from_retriever": False}
    retriever, generator = Request("mgcc", settings=flags).resolve().stages.values()
    assert (retriever.model["encoder_config"]["num_hidden_layers"], generator.model["encoder_config"]) == (4, None)


def test_a_folder_is_the_same_encoder_by_any_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "encoder").mkdir()
    (tmp_path / "own.yaml").write_text(f"model: {{encoder: {tmp_path / 'encoder'}, encoder_config: {{x: 1}}}}")
    config = Request("mgcc", config="own.yaml", settings={"model.encoder": "./encoder"}).resolve()
    assert config.last.model["encoder_config"] == {"x": 1}


@pytest.mark.parametrize("name", ["star", "mgcc", "t5"])
def test_the_printed_settings_read_back_and_nothing_is_fetched_or_made(name, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("ZOO_DATA", "ZOO_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / "empty"))
    flags = {"model.lr": "3e-5", "trainer.devices": "8", "trainer.accelerator": "cuda", "monitor": "execution"}
    words = (f"--{key}={value}" for key, value in flags.items())
    status, printed, notices = command("train", name, *words, "--encoding", "cp1252", "--out", "run", "--print_config")
    assert (status, notices, list(tmp_path.iterdir())) == (0, "", [])
    (tmp_path / "own.yaml").write_text(printed)
    expected = Request(name, settings=flags | {"data.encoding": "cp1252"}).resolve()
    assert Request(None, config="own.yaml").resolve() == expected
    assert command("train", "--config", "own.yaml", "--print_config")[1] == printed


def test_settings_that_a_run_would_refuse_are_not_printed(refused):
    assert "would ignore model.encoder_lr" in refused("train", "t5", "--model.encoder_lr", 0.1, "--print_config")


def test_a_stage_takes_each_argument_from_the_latest_stage_that_gives_it():
    def sources(**flags):
        config = Request("delta", preset="tiny", settings=flags).resolve()
        return [config.sources(name) for name in ("rewriter", "dual", "finetune")]

    assert sources() == [
        {},
        {"parser": "parser", "pretrained": "rewriter"},
        {"pretrained": "parser", "rewriter": "dual"},
    ]
    assert sources(**{"stages.dual.skip": True})[-1] == {"pretrained": "parser", "rewriter": "rewriter"}
    with pytest.raises(ConfigError, match="feeds 'parser', which is no later stage"):
        sources(**{"stages.dual.feeds.parser": "pretrained"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stages.parser.skip": True}, "dual needs the stage parser. Skip both"),
        ({"stages.rewriter.skip": True}, "dual needs the stage rewriter. Skip both"),
        ({"stages.rewriter.model.encoder": "other"}, "rewriter and dual must agree on encoder"),
    ],
)
def test_a_stage_that_could_not_use_its_input_is_refused_before_any_training(settings, message):
    with pytest.raises(ConfigError, match=message):
        Request("delta", settings=settings).resolve()
    assert Request("delta", settings=settings | {"stages.dual.skip": True}).resolve().stages["dual"].skip


@pytest.mark.parametrize(("name", "stage", "key"), [("delta", "dual", "judge"), ("r2sql", "reranker", "reranker")])
def test_the_folder_of_a_further_network_is_found_from_anywhere(name, stage, key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "network").mkdir()
    config = Request(name, settings={f"stages.{stage}.model.{key}": "network"}).resolve()
    assert config.stages[stage].model[key] == str(tmp_path.resolve() / "network")


def test_shared_settings_pass_by_a_stage_with_a_model_of_its_own():
    stages = Request("delta", settings={"model.encoder": "other", "model.width": 64}).resolve().stages
    assert [stage.model["encoder"] for stage in stages.values()] == ["other", *["google-t5/t5-small"] * 2, "other"]
    assert stages["parser"].model["width"] == 64


@pytest.mark.parametrize("stage", ["", "stages.finetune."])
@pytest.mark.parametrize("order", [1, -1])
def test_a_name_for_the_data_and_its_other_keys_both_hold(stage, order):
    data = resolved(**dict([(f"{stage}data", "cosql"), (f"{stage}data.size", 4)][::order]))["finetune"].data
    assert (data["name"], data["size"]) == ("cosql", 4)


def test_only_an_earlier_stage_has_a_seed_and_it_has_the_range_of_a_runs():
    with pytest.raises(ConfigError, match="The last stage has the run's seed"):
        resolved(**{"stages.finetune.seed": 0})
    with pytest.raises(ConfigError, match=r"stages\.pretrain\.seed must be a whole number from 0"):
        resolved(**{"stages.pretrain.seed": -1})
