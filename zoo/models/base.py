"""The LightningModule that every model and stage extends: optimiser, logging and export."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import lightning
import torch
from lightning.fabric.utilities import AttributeDict
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.core.batching import ExampleBatch
from zoo.data.core.featurizer import Featurizer
from zoo.data.registry import SAMPLE
from zoo.errors import ConfigError, RunError
from zoo.files import atomic
from zoo.metrics.base import Scores
from zoo.models.layers.dropout import use_bit_dropout
from zoo.models.layers.huggingface import RANDOM
from zoo.models.layers.linear import use_onednn_linear
from zoo.models.layers.weights import parts_of, take_weights
from zoo.models.optimizer import MuonAdamW, linear_schedule, parameter_groups
from zoo.models.presets import apply_layer, read_preset, under_encoder
from zoo.models.registry import MODELS, MODULES
from zoo.models.settings import NETWORKS, Role, Settings
from zoo.serving.confidence.calibration import Calibration
from zoo.settings import parser_of

ENCODER_RATES = ("encoder_lr", "layer_decay")
Published = Mapping[str, Mapping[str, Scores]]
"""By data and split, such as `sparc/dev`, and then by system."""


class ZooFeaturizer(Featurizer):
    """The base of a featurizer that is given its module's `settings`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def fingerprint(self) -> str:
        """The class, and the settings that shape features."""
        return f"{type(self).__qualname__} {self.settings.fingerprint()}"

    @property
    def fitted(self) -> dict[str, Any]:
        """The vocabulary, once there is one."""
        assert self.vocabulary is not None
        return self.vocabulary


class ZooModule(lightning.LightningModule, ABC):
    """One stage of a model. A subclass sets `task` and `featurizer`, and writes `build` and `losses`.

    The constructor's keywords are the fields of the class with which `settings` is annotated, and any typed
    arguments that a subclass's constructor adds. All of them are in `hparams`.
    """

    settings: Settings
    task: ClassVar[str]
    sample: ClassVar[str] = SAMPLE
    """The bundled data set that the name `sample` means for this module."""
    other_modules: ClassVar[Mapping[str, type["ZooModule"]]] = {}
    """A registered model's earlier stages and its classes for other tasks. Each is named `<model>-<key>`."""
    loss_terms: ClassVar[tuple[str, ...]] = ()
    """The keys that `losses` may give. Each gets a panel in the dashboard."""
    citation: ClassVar[str] = ""
    """The paper, as a line of a bibliography."""
    published: ClassVar[Published] = {}
    """The scores that the paper reports, to show beside ours."""
    trains_as: ClassVar[str] = ""
    """A model from which it differs only in decoding, so that a study trains once for both. It is not inherited."""
    reads_scored_databases: ClassVar[bool] = False
    """Whether its weights depend on the split that is scored, so that a study must train it again for another."""
    needs_training: ClassVar[bool] = True
    """Whether a run of zero steps is refused."""
    trains_in_fp16: ClassVar[bool] = True
    """Whether the loop may choose fp16 on a GPU without bf16."""
    featurizer: Featurizer

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.save_hyperparameters()  # This also takes the arguments of a subclass's constructor, which come first.
        known = (field.name for field in fields(self.settings_class()))
        self.settings = self.settings_class()(
            **settings | {key: self.hparams[key] for key in known if key in self.hparams}
        )
        self.save_hyperparameters(asdict(self.settings))
        self.trained_on: list[str] = []
        """The data of each training that the weights have had, the latest last."""
        self.extra_logs: dict[str, Tensor] = {}
        """Numbers other than losses that a training step wants logged."""
        self.calibration = Calibration()
        """How an answer's confidence follows from its features. The loop fits it on dev, once training is over."""
        self.built = False
        self._start: Export | None = None

    @classmethod
    def settings_class(cls) -> type[Settings]:
        """The annotation of `settings` in this class, or in the nearest that it extends."""
        annotated = (base for base in cls.__mro__ if "settings" in inspect.get_annotations(base))
        return inspect.get_annotations(next(annotated), eval_str=True)["settings"]

    @classmethod
    def setting_names(cls, role: Role) -> tuple[str, ...]:
        """The settings that have a role."""
        return cls.settings_class().names(role)

    @classmethod
    def default_settings(cls) -> dict[str, Any]:
        """What each of the constructor's keywords is if it is not given, as in a run that is older than it."""
        return parser_of(cls).get_defaults().as_dict()

    @classmethod
    def from_preset(cls, preset: str = "small", **settings: Any) -> Self:
        """The module with the settings of its stage in a preset, and any others given here."""
        model = MODULES.name_of(cls).partition("-")[0]  # An earlier stage has its model's presets.
        owner = MODELS.find(model, ZooModule) if model in MODELS.paths else cls
        stages = apply_layer({}, read_preset(owner, preset), cls.setting_names("shared")).values()
        matching = (s for s in stages if "module" not in s or issubclass(cls, MODULES.find(s["module"], ZooModule)))
        module = cls(**under_encoder(next(matching)["model"], settings) | settings)
        for name, reason in module.ignored_settings().items():
            if name in settings and name in ENCODER_RATES:
                raise ConfigError(f"{cls.__name__} would ignore {name}: {reason}. Leave it out.")
        return module

    @classmethod
    def agreed_settings(cls, settings: Mapping[str, Any]) -> tuple[str, ...]:
        """The shared settings in which an earlier stage may not differ from a last stage that has these."""
        return cls.setting_names("shared")

    def ignored_settings(self) -> dict[str, str]:
        """The settings that have no effect beside the others, each with the reason.

        A new run refuses them. The constructor cannot, since stored runs hold every setting.
        """
        # A subclass that sets rates by itself may well read these.
        if any(
            getattr(type(self), key) is not getattr(ZooModule, key) for key in ("own_rates", "configure_optimizers")
        ):
            return {}
        return dict.fromkeys(ENCODER_RATES, "all its weights are trained at lr")

    @abstractmethod
    def build(self, fresh: bool) -> None:
        """Create the network, now that the vocabulary is known. Unless `fresh`, saved weights will replace its own."""

    @abstractmethod
    def losses(self, batch: Any) -> dict[str, Tensor]:
        """The named terms of the training loss."""

    def forward(self, batch: Any) -> Any:
        """The named loss terms of a training batch."""
        if isinstance(batch, ExampleBatch):
            raise RunError(f"{type(self).__name__} is an earlier stage and predicts nothing. Use the last stage.")
        return self.losses(batch)

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """The loss that is minimised."""
        return torch.stack(list(losses.values())).sum()

    def own_rates(self) -> dict[str, float]:
        """Learning rates for single parameters, by name."""
        return {}

    def prepare(self) -> None:
        """Fetch and check whatever `build` will need, before a run starts or ahead of one without a network."""

    def start_from(self, path: str | Path) -> None:
        """Take the vocabulary of an export, and its weights once the network is built."""
        if self.built:
            raise RunError("The model has its weights already. Make a new one to start from an export.")
        export = Export.find(path)
        self.check_agreement(export, self.setting_names("shared"))
        self.featurizer.vocabulary = export.vocabulary()
        self.trained_on = list(export.trained_on)
        self.calibration = export.calibration()
        self._start = export

    def check_agreement(self, export: Export, names: Collection[str]) -> None:
        """Refuse an export that was trained with other values of some settings."""
        stored = export.settings if export.settings.keys() >= set(names) else self.default_settings() | export.settings
        for name in names:
            if stored[name] != self.hparams[name]:
                raise ConfigError(
                    f"{export.folder} was trained with {name}={stored[name]!r}, "
                    f"not {self.hparams[name]!r}. Use the same preset and {name}."
                )

    def fit_vocabulary(self, data: str, examples: Sequence[Any]) -> None:
        """Note what is trained on, and fit the vocabulary unless there is one."""
        self.trained_on = [*(earlier for earlier in self.trained_on if earlier != data), data]
        if self.featurizer.vocabulary is None:
            self.featurizer.fit(examples)

    def derived_examples(self, examples: Sequence[Any], held_out: Callable[[], list[Any]]) -> Sequence[Any]:
        """The examples to train on, once the network is built. An earlier stage's model may rewrite or add some.

        `held_out` gives the databases of the scored split, and none of its questions. A model that calls it must say
        so beside its scores, and set `reads_scored_databases`.
        """
        return examples

    def configure_model(self) -> None:
        """Build the network, once."""
        if self.built or self.featurizer.vocabulary is None:
            return
        self.build(fresh=self._start is None)
        if (start := self._start) is not None:
            weights, same = self.starting_weights(start), MODULES.means(start.module, type(self))
            needed = parts_of([*weights, *self.state_dict()]) if same else self.inherited_parts(start)
            take_weights(self, weights, start.folder, needed)
        self.built = True

    def build_saved(self, vocabulary: dict[str, Any]) -> None:
        """Build the network of a saved vocabulary, for weights that the caller will load."""
        self.featurizer.vocabulary = vocabulary
        self.build(fresh=False)
        self.built = True

    def inherited_parts(self, export: Export) -> Collection[str] | None:
        """If the export is another stage's, the attributes that must get its weights. None for a whole model."""
        return None

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """The weights of the export that the module starts from, under the names that they have here."""
        return export.weights()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Keep the vocabulary, without which the network cannot be built."""
        checkpoint[self.CHECKPOINT_HYPER_PARAMS_KEY] = self._saved_settings()
        checkpoint["zoo"] = {"vocabulary": self.featurizer.vocabulary, "trained_on": self.trained_on}
        checkpoint["zoo"]["calibration"] = asdict(self.calibration)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Build the network that the checkpoint's weights belong to."""
        self.trained_on = checkpoint["zoo"]["trained_on"]
        if "calibration" in checkpoint["zoo"]:
            self.calibration = Calibration(**checkpoint["zoo"]["calibration"])
        if not self.built:
            self.build_saved(checkpoint["zoo"]["vocabulary"])
        elif self.featurizer.vocabulary != checkpoint["zoo"]["vocabulary"]:
            raise RunError(
                "The data, the encoder or the version of Transformers changed after the checkpoint was saved. "
                "Put it back, or start anew."
            )

    @property
    def hparams_initial(self) -> AttributeDict:
        """What a logger records. Paths become text, since YAML would hold them as Python objects."""
        settings = super().hparams_initial.items()
        return AttributeDict({name: str(value) if isinstance(value, Path) else value for name, value in settings})

    def _saved_settings(self) -> dict[str, Any]:
        """A network's folder gets its whole path. Anywhere else, `clients/acme` would pass for a Hugging Face name."""
        saved = {name: value for name, value in self.hparams.items() if name not in self.setting_names("stage")}
        networks = {name: Path(value) for name in NETWORKS if (value := saved.get(name)) and value != RANDOM}
        return saved | {name: str(path.resolve()) for name, path in networks.items() if path.is_dir()}

    def on_fit_start(self) -> None:
        """Turn on the dropout of a loaded model, which Lightning would leave off, and use faster layers on a CPU."""
        if not self.training:
            self.train()
        use_bit_dropout(self)
        use_onednn_linear(self)

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        """Log each loss term and their total."""
        losses = self.losses(batch)
        total = self.total_loss(losses)
        self.log_dict({f"loss/{name}": loss.detach() for name, loss in losses.items()} | self.extra_logs, batch_size=1)
        # A number for the bar is read at every step, which waits for the GPU.
        self.log("loss/total", total.detach(), prog_bar=self.trainer.progress_bar_callback is not None, batch_size=1)
        return total

    def configure_optimizers(self) -> OptimizerLRScheduler:
        """AdamW, and Muon if it is on, with a linear warm-up and decay over the Trainer's steps."""
        groups = parameter_groups(self, self.settings, self.own_rates())
        # Lightning cannot clip the gradients of a fused optimiser under fp16's loss scaling.
        fused = self.device.type in ("cpu", "cuda") and self.trainer.precision != "16-mixed"
        dtype = torch.bfloat16 if self.trainer.precision.startswith("bf16") else torch.float32
        adamw = partial(MuonAdamW, dtype=dtype) if self.settings.muon else torch.optim.AdamW
        optimizer = adamw(groups, fused=fused or None)  # False would also turn off the batched kernels.
        total, warmup = self.trainer.estimated_stepping_batches, self.settings.warmup
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: linear_schedule(step, total, warmup))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def configure_gradient_clipping(
        self,
        optimizer: torch.optim.Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Lightning's own hook refuses a fused optimiser in any mixed precision, although bf16 scales no loss."""
        if gradient_clip_val:
            plugin = self.trainer.precision_plugin
            clip = plugin.clip_grad_by_value if gradient_clip_algorithm == "value" else plugin.clip_grad_by_norm
            clip(optimizer, gradient_clip_val)

    @contextmanager
    def predicting(self) -> Iterator[None]:
        """No dropout, no gradients and full precision, so that a model in training predicts as its export does."""
        if not self.built:
            raise RunError("The model has no weights yet. Train it, or open a trained one with zoo.load.")
        training = [module for module in self.modules() if module.training]
        self.eval()
        use_onednn_linear(self)
        try:
            with torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
                yield
        finally:
            for module in training:
                module.training = True

    def export(self, path: str | Path) -> None:
        """Write a folder that `zoo.load` opens with no network, no training data and no pickle."""
        path = Path(path).resolve()  # A link keeps its place, and the folder that it leads to gets the export.
        if not self.built or self.featurizer.vocabulary is None:
            raise RunError("The model has no weights yet. Train it before exporting it.")
        vocabulary = self.featurizer.vocabulary
        with atomic(path, durable=True) as draft:
            name = MODULES.name_of(type(self))
            export = Export(draft, name, self.task, self._saved_settings(), self.trained_on, list(vocabulary))
            export.write(vocabulary, self.state_dict())
            export.write_calibration(self.calibration)
            self.export_extras(draft)
            export.check_replaces(path)

    def export_extras(self, folder: Path) -> None:
        """Add files to an export."""
