"""The export: a folder that holds all of a model, as JSON and safetensors.

Only its weights need torch, so a command learns the model's task, and can refuse a file, before that slow import.
"""

import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from zoo.artifacts import hub
from zoo.errors import RunError
from zoo.files import checksum, write_text
from zoo.serving.confidence.calibration import STARTING_WEIGHTS, Calibration

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
CALIBRATION = "calibration.json"
RESULT = "result.json"
"""The scores. A run has them beside its export, and a repository of the Hub among its files."""


@dataclass(frozen=True)
class Export:
    """An export's description. `module` is a registry name, or the class path of an outside model."""

    folder: Path
    module: str
    task: str
    settings: dict[str, Any]
    trained_on: list[str]
    vocabularies: list[str]
    weights_sha256: str = ""

    @classmethod
    def find(cls, path: str | Path) -> Self:
        """The export at a path, that of the run at it, or one that is fetched from `hf://owner/name[@revision]`."""
        if hub.on_hub(path):
            return cls._fetched(str(path))
        folder = next((f for f in (Path(path), Path(path) / "model") if (f / CONFIG).is_file()), None)
        if folder is None:
            unfinished = (Path(path) / "config.yaml").is_file()
            cure = f"Finish the run with `zoo resume {path}`." if unfinished else "Give a run's folder or its model/."
            raise RunError(f"{path} holds no trained model. {cure}")
        config = _read_json(folder / CONFIG)
        try:
            if config["format_version"] > FORMAT_VERSION:
                raise RunError(f"{folder} is in format {config['format_version']}, from a newer TableZoo. Upgrade.")
            export = cls(folder, *(config[field.name] for field in fields(cls)[1:]))
            if any(Path(name).name != name for name in export.vocabularies):
                raise LookupError("It names a file outside its folder.")
            return export
        except (LookupError, TypeError) as error:
            raise RunError(f"{folder / CONFIG} does not describe a TableZoo model. Give a run's folder.") from error

    @classmethod
    def _fetched(cls, address: str) -> Self:
        """The description comes first, so that nothing large is fetched from a repository of another kind."""
        if not ((folder := hub.fetch(address, [CONFIG, CALIBRATION])) / CALIBRATION).is_file():
            raise RunError(f"{address} holds no TableZoo model. Name one that `zoo push` has uploaded.")
        export = cls.find(folder)
        files = [WEIGHTS, RESULT, *(f"{name}.json" for name in export.vocabularies)]
        hub.fetch(f"{address.partition('@')[0]}@{folder.name}", files)
        return export

    def vocabulary(self) -> dict[str, Any]:
        """What the model's featurizer fitted."""
        return {name: _read_json(self.folder / f"{name}.json") for name in self.vocabularies}

    def calibration(self) -> Calibration:
        """How the model's confidence follows from an answer's features."""
        try:
            return Calibration(**_migrated(_read_json(self.folder / CALIBRATION)))
        except (TypeError, LookupError, AttributeError) as error:
            raise _damaged(self.folder / CALIBRATION) from error

    def write_calibration(self, calibration: Calibration) -> None:
        """It is fitted with the exported weights, so it can be written after them."""
        write_text(self.folder / CALIBRATION, json.dumps(asdict(calibration), indent=2) + "\n")

    def weights(self) -> dict[str, "Tensor"]:
        """The model's state, on the CPU."""
        from safetensors import SafetensorError, safe_open

        try:
            if checksum(self.folder / WEIGHTS) != self.weights_sha256:
                raise SafetensorError
            with safe_open(self.folder / WEIGHTS, "pt") as file:
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - it is no dictionary
                return weights | {name: weights[first] for name, first in (file.metadata() or {}).items()}
        except (OSError, KeyError, SafetensorError) as error:
            raise _damaged(self.folder / WEIGHTS) from error

    def config(self) -> dict[str, Any]:
        """This description, as it is stored."""
        return {"format_version": FORMAT_VERSION} | {k: v for k, v in vars(self).items() if k != "folder"}

    def write_config(self) -> None:
        """This description."""
        write_text(self.folder / CONFIG, json.dumps(self.config(), indent=2) + "\n")

    def write(self, vocabulary: dict[str, Any], weights: dict[str, "Tensor"]) -> None:
        """Create the folder."""
        from safetensors.torch import save_file

        self.folder.mkdir()
        for name, content in vocabulary.items():
            (self.folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")
        # A tied weight is stored once, and the file's metadata gives its other names.
        firsts: dict[tuple[Any, ...], str] = {}
        names = {name: firsts.setdefault((w.data_ptr(), w.shape, w.stride()), name) for name, w in weights.items()}
        stored = {name: weights[name].detach().cpu().clone().contiguous() for name in firsts.values()}
        save_file(stored, self.folder / WEIGHTS, {name: first for name, first in names.items() if name != first})
        replace(self, weights_sha256=checksum(self.folder / WEIGHTS)).write_config()

    def check_replaces(self, target: Path) -> None:
        """Refuse to take the place of anything but an empty folder, or an export that holds nothing more."""
        if not target.exists() or (target.is_dir() and not any(target.iterdir())):
            return
        refusal = RunError(f"{target} holds more than an earlier export of this model. Choose another folder.")
        if not (target / CONFIG).is_file():
            raise refusal
        try:
            earlier = Export.find(target)
        except RunError as error:  # Such as a Hugging Face model, whose files have the same names.
            raise refusal from error
        written = {path.relative_to(self.folder) for path in self.folder.rglob("*")}
        written -= {Path(f"{name}.json") for name in self.vocabularies if name not in earlier.vocabularies}
        if any(path.relative_to(target) not in written for path in target.rglob("*")):
            raise refusal


def local_run(path: str | Path) -> Path:
    """A path as it is, or the folder that holds the very commit which an address of the Hub now means."""
    return Export.find(path).folder if hub.on_hub(path) else Path(path)


def pinned(address: str) -> str:
    """An address of the Hub with the commit that it now means."""
    return f"{address.partition('@')[0]}@{Export.find(address).folder.name}"


def _migrated(calibration: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 weighed some signs that were counted from lists of words. The screen replaces them."""
    weights, listed = calibration["weights"], {"unknown_words", "unused_names", "uncited_words"}
    if listed.isdisjoint(weights.keys()):
        return calibration
    return calibration | {"weights": STARTING_WEIGHTS | {name: weights[name] for name in weights if name not in listed}}


def _damaged(path: Path) -> RunError:
    repository = hub.cached_repository(path.parent)
    again = f"Fetch it again with `hf download {repository} --revision {path.parent.name} --force-download`."
    return RunError(f"{path} is missing or damaged. {again if repository else 'Copy the model again.'}")


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path) from error
