"""From a preset, a file and flags to the checked settings of every stage.

jsonargparse checks and converts each value. The layers are merged here, since a section may hold for several stages.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import lightning
import yaml
from torchmetrics import Metric

from zoo.artifacts.export import Export, local_run
from zoo.data.core.reader import Reader
from zoo.data.datamodule import ZooDataModule
from zoo.data.registry import READERS, SAMPLE, is_path, open_readers, split_mixture
from zoo.errors import ConfigError
from zoo.files import read_text
from zoo.metrics.evaluation import METRICS
from zoo.models.base import ZooModule
from zoo.models.layers.huggingface import RANDOM
from zoo.models.predictor import ZooPredictor
from zoo.models.presets import SECTIONS, Settings, apply_layer, merged, read_preset
from zoo.models.registry import MODELS, MODULES
from zoo.models.settings import NETWORKS
from zoo.settings import check_keys, convert, parser_of

_OF_A_RUNS_STAGE = {"module", "argument", "skip", "init", "own_data", "model", "data", "trainer"}
"""Every release has written all of these for each stage."""
_NESTED = (*SECTIONS, "stages")
_SET_BY_THE_LOOP = {
    "model": set(),
    "data": {"seed", "stream", "split"},
    "trainer": {
        *("logger", "callbacks", "plugins", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"),
        *("default_root_dir", "max_epochs", "min_epochs", "max_time", "check_val_every_n_epoch", "fast_dev_run"),
        *("limit_train_batches", "overfit_batches", "reload_dataloaders_every_n_epochs", "barebones", "strategy"),
    },
}
DEFAULT_PRESET = "small"
ADAPTING = "adapting"
"""The part of a preset that shortens the schedule for going on from a trained model with a user's own data."""
VALIDATIONS = 10
"""How often a monitored stage is scored on dev, unless it has an interval of its own."""


@dataclass(frozen=True)
class Stage:
    """One stage's settings.

    `argument` names the argument by which the last stage takes this one's export, and `feeds` those by which other
    later stages do. `init` is a run or export whose weights the stage starts from; if the stage is skipped, they are
    passed on as they are. With `own_data`, only the stage's own `data` settings hold for it. With `own_model`, the
    same goes for its `model` settings: it trains another network than the last stage, so they share none. An
    earlier stage may have a `seed` of its own, in the place of the run's.
    """

    module: str
    argument: str | None = None
    feeds: dict[str, str] = field(default_factory=dict)
    skip: bool = False
    init: str | None = None
    own_data: bool = False
    own_model: bool = False
    seed: int | None = None
    model: Settings = field(default_factory=dict)
    data: Settings = field(default_factory=dict)
    trainer: Settings = field(default_factory=dict)

    @property
    def module_class(self) -> type[ZooModule]:
        """The LightningModule that the stage trains."""
        return MODULES.find(self.module, ZooModule)

    def readers(self) -> list[Reader]:
        """The readers of its data."""
        return open_readers(self.data["name"], self.module_class, self.data.get("encoding"))


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    """Everything that decides a run. It is what `config.yaml` holds."""

    name: str
    preset: str = DEFAULT_PRESET
    seed: int = 0
    checkpoint_every: int | None = None
    """The steps between checkpoints. Without it, they are saved by the time that has passed."""
    gradient_checkpointing: bool = False
    """Whether layers are computed again in the backward pass, to save memory."""
    wandb_text: bool = False
    """Whether predictions go to W&B, with their questions, also where the data has no open licence."""
    wandb_export: bool = False
    """Whether the export goes to W&B, as an artifact."""
    monitor: str | None = None
    """The score on dev, such as `val/execution`, whose best weights the last stage exports."""
    patience: int | None = None
    """How many validations in a row may fail to improve that score before the stage stops."""
    split: str | None = None
    """The split that is scored at the end. Without it, each data set's reported one is."""
    metrics: list[str] = field(default_factory=list)
    """Scored at the end, beside the data's own."""
    stages: dict[str, Stage]

    def __post_init__(self) -> None:
        bounded = [(key, getattr(self, key), 1) for key in ("checkpoint_every", "patience")]
        seeds = [(f"stages.{name}.seed", stage.seed, 0) for name, stage in self.stages.items()]
        for key, value, least in (("seed", self.seed, 0), *seeds, *bounded):
            if value is not None and not least <= value < 2**32:
                raise ConfigError(f"{key} must be a whole number from {least} to {2**32 - 1}, not {value}.")
        if self.last.seed is not None:
            raise ConfigError("The last stage has the run's seed. Give it with --seed, or in a study with --seeds.")

    @property
    def last(self) -> Stage:
        """The stage that gives the model."""
        return list(self.stages.values())[-1]

    def seed_of(self, stage: Stage) -> int:
        """What decides the stage's new weights, its subset, its batches and its dropout."""
        return self.seed if stage.seed is None else stage.seed

    def takers(self, name: str) -> dict[str, str]:
        """The stages that take a stage's export, each with its argument."""
        stage = self.stages[name]
        return stage.feeds | ({list(self.stages)[-1]: stage.argument} if stage.argument else {})

    def sources(self, name: str) -> dict[str, str]:
        """For each of a stage's arguments, the latest stage that gives it. A skipped one gives only its `init`."""
        giving = (key for key, stage in self.stages.items() if stage.init or not stage.skip)
        return {argument: key for key in giving if (argument := self.takers(key).get(name))}

    def scored_split(self, reader: Reader) -> str | None:
        """The split of a data set that the run scores. None if it has only training examples."""
        return reader.reported_split and (self.split or reader.reported_split)

    def to_yaml(self, escaped: bool = False) -> str:
        """Text that `--config` reads back to the same settings. If `escaped` it is ASCII, which any terminal keeps."""
        return yaml.safe_dump(asdict(self), sort_keys=False, allow_unicode=not escaped)


def read_yaml(path: str | Path) -> Any:
    """An empty file has no keys."""
    try:
        return yaml.safe_load(read_text(Path(path))) or {}
    except yaml.YAMLError as error:
        raise ConfigError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def read_config(path: str | Path) -> Settings:
    """A YAML file of settings."""
    return _checked_layer(read_yaml(path))


def nested(flags: Mapping[str, Any]) -> Settings:
    """Settings with dotted keys, such as `trainer.max_steps`, as nested ones. A dictionary adds to earlier keys."""
    settings: Settings = {}
    for key, value in flags.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        settings = merged(settings, _checked_layer(value))  # Checking makes `data: NAME` a section that can merge.
    return settings


def _checked_layer(layer: Any) -> Settings:
    """A file's settings or the flags'. What is inside the sections is checked later, once the modules are known."""
    checked = _converted(RunConfig, layer, "")
    if "stages" in checked:
        checked["stages"] = {
            name: _converted(Stage, stage, f"stages.{name}.") for name, stage in checked["stages"].items()
        }
    return checked


def _converted(cls: type, settings: Any, prefix: str) -> Settings:
    """Some fields of RunConfig or Stage, in their types."""
    check_keys(settings, dict.fromkeys((*(known.name for known in fields(cls)), *SECTIONS)), prefix)
    converted = {}
    for key, value in settings.items():
        if key in _NESTED:
            converted[key] = {"name": value} if key == "data" and isinstance(value, str) else value
            check_keys(converted[key], None, f"{prefix}{key}.")
        else:
            # As a flag would spell it: jsonargparse lets None pass for any type, and refuses NumPy's numbers.
            text = "null" if value is None else value if isinstance(value, list | dict) else str(value)
            converted[key] = convert(parser_of(cls), key, text, prefix + key)
    return converted


def resolve(
    file: Settings,
    flags: Settings | None = None,
    init: str | Path | None = None,
    overlays: tuple[str, ...] = (),
    stored: bool = False,
) -> RunConfig:
    """Lay a file's settings and then the flags' over the preset, and check every key and type.

    The preset's part that is named after the data applies too, and those that `overlays` name. With `init`, the
    model's settings start as that run's, and the earlier stages are skipped. A `stored` run's file stands alone, so
    that nothing which the preset has gained since then changes the run.
    """
    given = file | (flags or {})
    if "name" not in given:
        raise ConfigError(f"Name a model. Choose from: {', '.join(MODELS.paths)}.")
    name, preset_name = given["name"], given.get("preset", DEFAULT_PRESET)
    cls = MODELS.find(name, ZooModule)
    preset = {"stages": {key: {} for key in file.get("stages", {})}} if stored else read_preset(cls, preset_name)

    def stack(*layers: Settings) -> dict[str, Settings]:
        stages: dict[str, Settings] = {}
        for layer in (preset, *layers):
            stages = apply_layer(stages, layer, cls.setting_names("shared"))
        return apply_layer(stages, flags or {}, cls.setting_names("shared"), flags=True)

    *earlier, (last, settings) = stack(file).items()
    data = SAMPLE if settings["data"].get("name") == cls.sample else str(settings["data"].get("name"))
    parts = [preset.get(key) or {} for key in ((data,) if data in READERS.paths else ()) + overlays]
    layers = [_encoders(flags or {}), file]
    if init is not None:
        starting = {stage: {"skip": True, "init": None} for stage, _ in earlier} | {last: {"init": str(init)}}
        adapting = (preset.get(ADAPTING) or {}) if all(map(is_path, split_mixture(data))) else {}
        layers = [{"model": _inherited(Export.find(init), cls)}, adapting, *layers, {"stages": starting}]
    stages = {
        key: _stage(key, {"module": _module_for(name, cls, stage)} | stage)
        for key, stage in stack(*parts, _newer_settings(file), *layers).items()
    }
    config = RunConfig(**{key: value for key, value in given.items() if key not in _NESTED}, stages=stages)
    config = replace(
        config,
        monitor=None if config.monitor is None else f"val/{config.monitor.removeprefix('val/')}",
        metrics=[METRICS.name_of(METRICS.find(metric, Metric)) for metric in config.metrics],
    )
    _check_agreement(config, cls.agreed_settings(config.last.model))
    return _with_validation(config)


def _newer_settings(file: Settings) -> Settings:
    """The defaults of the settings that a run's own file is too old to have, so that no preset changes that run."""
    stages = {}
    for name, stage in file.get("stages", {}).items():
        if stage.keys() >= _OF_A_RUNS_STAGE:
            defaults = MODULES.find(stage["module"], ZooModule).default_settings()
            stages[name] = {"model": {key: value for key, value in defaults.items() if key not in stage["model"]}}
    return {"stages": stages}


def _with_validation(config: RunConfig) -> RunConfig:
    """A monitored stage must be scored along the way."""
    if config.patience and not config.monitor:
        raise ConfigError("patience needs a score to watch. Add --monitor KEY, such as --monitor val/execution.")
    name, last = list(config.stages.items())[-1]
    if config.monitor and not last.trainer["max_steps"]:
        raise ConfigError("A run of zero steps has no weights to choose between. Leave out --monitor.")
    if not config.monitor or last.trainer.get("val_check_interval"):
        return config
    batches = max(1, last.trainer["max_steps"] // VALIDATIONS) * last.trainer.get("accumulate_grad_batches", 1)
    last = replace(last, trainer=last.trainer | {"val_check_interval": batches})
    return replace(config, stages=config.stages | {name: last})


def _encoders(flags: Settings) -> Settings:
    """The encoders that flags name. They go under a file, so that its encoder_config holds if it names none."""

    def encoder_of(part: Settings) -> Settings:
        return {"model": {key: value for key, value in part.get("model", {}).items() if key == "encoder"}}

    return encoder_of(flags) | {"stages": {name: encoder_of(stage) for name, stage in flags.get("stages", {}).items()}}


def _module_for(name: str, cls: type[ZooModule], stage: Settings) -> str:
    """The model itself, or its module for the task of the data."""
    if "module" in stage or not (others := other_tasks(cls)):
        return name
    reader, *_ = open_readers(str(stage["data"].get("name")), encoding=stage["data"].get("encoding"))
    return MODULES.name_of(others[reader.task]) if reader.task in others else name


def other_tasks(cls: type[ZooModule]) -> dict[str, type[ZooModule]]:
    """A model's classes for further tasks. A subclass does not inherit them."""
    others = vars(cls).get("other_modules", {}).values()
    return {other.task: other for other in others if issubclass(other, ZooPredictor) and other.task != cls.task}


def _inherited(export: Export, cls: type[ZooModule]) -> Settings:
    """An export's settings, with the default of any newer one. A baseline takes only its own from a larger model."""
    if not MODULES.is_ours(export.module):
        return cls.default_settings() | export.settings if MODULES.means(export.module, cls) else export.settings
    stored = MODULES.find(export.module, ZooModule)
    settings = stored.default_settings() | export.settings
    if stored.task != cls.task or not issubclass(stored.settings_class(), cls.settings_class()):
        return settings
    return {name: value for name, value in settings.items() if name in cls.default_settings()}


def _check_agreement(config: RunConfig, shared: tuple[str, ...]) -> None:
    last = config.last
    if last.skip:
        raise ConfigError("The last stage cannot be skipped.")
    names = list(config.stages)
    for number, (name, stage) in enumerate(config.stages.items(), 1):
        if unknown := [fed for fed in stage.feeds if fed not in names[number:]]:
            raise ConfigError(f"The stage {name} feeds {unknown[0]!r}, which is no later stage. Name one that is.")
        for fed in stage.feeds:
            _check_feeding(config, name, fed)
        if stage.skip:
            continue
        for taker, argument in config.takers(name).items():
            if config.stages[taker].model.get(argument):
                raise ConfigError(f"model.{argument} takes the place of a stage. Add --stages.{name}.skip true.")
        agreed = shared if stage.argument and not stage.own_model else ()
        if differing := [key for key in agreed if stage.model.get(key) != last.model[key]]:
            raise ConfigError(f"All stages must agree on {differing[0]}. Set it with --model.{differing[0]}.")


def _check_feeding(config: RunConfig, name: str, fed: str) -> None:
    """A stage that is fed would otherwise train without its input, or fail once the earlier stages have run."""
    giver, taker = config.stages[name], config.stages[fed]
    if taker.skip:
        return
    if giver.skip and not (giver.init or taker.model.get(giver.feeds[fed])):
        raise ConfigError(f"The stage {fed} needs the stage {name}. Skip both, or add --stages.{name}.init RUN.")
    shared = giver.module_class.setting_names("shared") if giver.module == taker.module and not giver.skip else ()
    if differing := [key for key in shared if giver.model[key] != taker.model[key]]:
        raise ConfigError(f"The stages {name} and {fed} must agree on {differing[0]}. Set it for both.")


def _stage(name: str, settings: Settings) -> Stage:
    """Paths become absolute, so that the run can be resumed from any folder."""
    stage = Stage(**_converted(Stage, settings, f"stages.{name}."))
    sections = _checked_sections(name, stage)
    for key in (*NETWORKS, *stage.module_class.setting_names("stage")):
        if (value := sections["model"].get(key)) and value != RANDOM and (folder := local_run(value)).is_dir():
            sections["model"][key] = str(folder.resolve())
    parts = split_mixture(sections["data"]["name"])
    sections["data"]["name"] = "+".join(str(Path(part).resolve()) if is_path(part) else part for part in parts)
    return replace(stage, init=stage.init and str(local_run(stage.init).resolve()), **sections)


def _checked_sections(name: str, stage: Stage) -> Settings:
    """A stage's `model`, `data` and `trainer` with their values converted, and the defaults of our own classes."""
    if fixed := sorted(_SET_BY_THE_LOOP["trainer"] & set(stage.trainer)):
        raise ConfigError(f"trainer.{fixed[0]} is set by the training loop. A run's length is trainer.max_steps.")
    checked = {}
    for section, cls in {"model": stage.module_class, "data": ZooDataModule, "trainer": lightning.Trainer}.items():
        parser, given = parser_of(cls, frozenset(_SET_BY_THE_LOOP[section])), getattr(stage, section)
        values = parser.get_defaults().as_dict()
        check_keys(given, list(values), f"{section}.")
        for key, value in given.items():
            values[key] = convert(parser, key, value, f"{section}.{key} of the stage {name}")
        checked[section] = {key: values[key] for key in (given if section == "trainer" else values)}
    fewest = int(stage.module_class.needs_training)
    if not checked["data"]["name"] or checked["trainer"].get("max_steps", -1) < fewest:
        raise ConfigError(f"The stage {name} needs data.name, and trainer.max_steps of at least {fewest}.")
    return checked
