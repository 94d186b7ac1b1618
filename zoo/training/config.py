"""From a preset, a file and flags to the checked settings of every stage."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from zoo.data.names import SAMPLE, is_path, split_mixture
from zoo.errors import ConfigError
from zoo.files import read_text
from zoo.models.base import ZooModule
from zoo.models.export import Export
from zoo.models.names import MODELS, MODULES
from zoo.models.presets import SECTIONS, Settings, apply_layer, merged, read_preset
from zoo.training.checking import check_keys, check_sections

DEFAULT_PRESET = "small"
DEFAULT_CHECKPOINT_STEPS = 200

_RUN_KEYS = ("name", "preset", "seed", "checkpoint_every", "stages", *SECTIONS)
_STAGE_KEYS = ("module", "argument", "skip", "init", *SECTIONS)


@dataclass(frozen=True)
class Stage:
    """One stage's settings.

    `argument` names the argument by which the last stage takes this one's export. `init` is a run or export whose
    weights the stage starts from; if the stage is skipped, they are passed on as they are.
    """

    module: str
    argument: str | None = None
    skip: bool = False
    init: str | None = None
    model: Settings = field(default_factory=dict)
    data: Settings = field(default_factory=dict)
    trainer: Settings = field(default_factory=dict)

    @property
    def module_class(self) -> type[ZooModule]:
        """The LightningModule that the stage trains."""
        return MODULES.find(self.module, ZooModule)


@dataclass(frozen=True)
class RunConfig:
    """Everything that decides a run. It is what `config.yaml` holds."""

    name: str
    preset: str
    seed: int
    checkpoint_every: int
    stages: dict[str, Stage]

    @property
    def last(self) -> Stage:
        """The stage that gives the model."""
        return list(self.stages.values())[-1]

    def to_yaml(self) -> str:
        """Text that `--config` reads back to the same settings."""
        return yaml.safe_dump(asdict(self), sort_keys=False, allow_unicode=True)


def read_config(path: str | Path) -> Settings:
    """A YAML file of settings."""
    try:
        settings = yaml.safe_load(read_text(Path(path))) or {}
    except yaml.YAMLError as error:
        raise ConfigError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    return _checked_layer(settings)


def nested(flags: Mapping[str, Any]) -> Settings:
    """Settings with dotted keys, such as `trainer.max_steps`, as nested ones."""
    settings: Settings = {}
    for key, value in flags.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        settings = merged(settings, value)
    return _checked_layer(settings)


def _checked_layer(layer: Any) -> Settings:
    check_keys(layer, _RUN_KEYS, "")
    check_keys(layer.get("stages", {}), None, "stages.")
    for prefix, part in {
        "": layer,
        **{f"stages.{name}.": own for name, own in layer.get("stages", {}).items()},
    }.items():
        if prefix:
            check_keys(part, _STAGE_KEYS, prefix)
        if isinstance(part.get("data"), str):
            part["data"] = {"name": part["data"]}
        for section in SECTIONS:
            check_keys(part.get(section, {}), None, f"{prefix}{section}.")
    return dict(layer)


def resolve(layers: list[Settings], init: str | Path | None = None, overlays: tuple[str, ...] = ()) -> RunConfig:
    """Lay the user's settings over the preset, in order, and check every key and type.

    `overlays` name further parts of the preset to apply. With `init`, the model keeps the settings of that run and
    its earlier stages are skipped, unless the layers say otherwise.
    """
    given = {key: value for layer in layers for key, value in layer.items()}
    if "name" not in given:
        raise ConfigError(f"Name a model. Choose from: {', '.join(MODELS.paths)}.")
    name, preset_name = str(given["name"]), str(given.get("preset", DEFAULT_PRESET))
    cls = MODELS.find(name, ZooModule)
    preset = read_preset(cls, preset_name)

    def stack(*between: Settings) -> dict[str, Settings]:
        stages: dict[str, Settings] = {}
        for layer in (preset, *between, *layers):
            stages = apply_layer(stages, layer, cls.shared_settings)
        return stages

    *earlier, (last, settings) = stack().items()
    between = [preset.get(key, {}) for key in ((SAMPLE,) if settings["data"].get("name") == SAMPLE else ()) + overlays]
    if init is not None:
        skipped = {stage: {"skip": True} for stage, _ in earlier}
        between.append({"model": Export.find(init).settings, "stages": skipped | {last: {"init": str(init)}}})
    stages = {key: _stage(key, {"module": name} | own) for key, own in stack(*between).items()}
    if stages[last].skip:
        raise ConfigError(f"The last stage, {last}, cannot be skipped.")
    for key, stage in stages.items():
        differing = [each for each in cls.shared_settings if stage.model.get(each) != stages[last].model[each]]
        if stage.argument and not stage.skip and differing:
            raise ConfigError(f"The stages {key} and {last} must agree on {differing[0]}. Set --model.{differing[0]}.")
    seed, every = _whole("seed", given.get("seed", 0), 0), given.get("checkpoint_every", DEFAULT_CHECKPOINT_STEPS)
    return RunConfig(name, preset_name, seed, _whole("checkpoint_every", every, 1), stages)


def _whole(name: str, value: Any, least: int) -> int:
    if not str(value).isdecimal() or not least <= int(value) < 2**32:
        raise ConfigError(f"{name} must be a whole number from {least} to {2**32 - 1}, not {value!r}.")
    return int(value)


def _stage(name: str, settings: Settings) -> Stage:
    """Paths become absolute, so that the run can be resumed from any folder."""
    skip = str(settings.get("skip", False)).lower()
    if skip not in ("true", "false"):
        raise ConfigError(f"stages.{name}.skip must be true or false, not {settings['skip']!r}.")
    sections = check_sections(name, Stage(settings["module"]).module_class, settings)
    parts = split_mixture(sections["data"]["name"])
    sections["data"]["name"] = "+".join(str(Path(part).resolve()) if is_path(part) else part for part in parts)
    init = settings.get("init") and str(Path(settings["init"]).resolve())
    return Stage(settings["module"], settings.get("argument"), skip == "true", init, **sections)
