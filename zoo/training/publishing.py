"""Putting a trained model on the Hub: its export without any path, its scores, and a card."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from zoo.artifacts import hub
from zoo.artifacts.card import is_stage, model_card, training_text
from zoo.artifacts.export import CALIBRATION, CONFIG, RESULT, WEIGHTS, Export
from zoo.errors import ConfigError, RunError
from zoo.files import without_folders
from zoo.models.loading import load
from zoo.models.predictor import ZooPredictor
from zoo.models.registry import MODELS, MODULES
from zoo.progress import log
from zoo.training.results import read_result, scored_parts

_SHARED_FACTS = ("model", "preset", "seed", "commit", "minutes", "hardware", "precision", "parameters", "split")


def push(path: str | Path, address: str, public: bool = False, trust: bool = False) -> str:
    """Upload the model of a run or an export, once it has been seen to load. Gives the repository's URL."""
    repository, revision = hub.parse_address(address)
    if revision:
        raise ConfigError(f"A push makes a new revision, and takes none. Give {repository} alone.")
    export = Export.find(path)
    if not isinstance(model := load(export.folder, "cpu", trust), ZooPredictor):
        raise RunError(f"{path} holds an earlier stage, which predicts nothing. Give a run's own folder.")
    vocabulary, result = _without_paths(stored := export.vocabulary()), _shared_result(export.folder)
    shared = replace(export, settings=without_folders(export.settings), trained_on=without_folders(export.trained_on))
    calibration = asdict(model.calibration) | {"data": without_folders(model.calibration.data)}
    texts = training_text(export.settings, stored)
    paper = export.module.partition("-")[0]  # A model's class for another task has no citation of its own.
    citation = MODELS.find(paper, ZooPredictor).citation if paper in MODELS.paths else model.citation
    contents = {CONFIG: shared.config(), CALIBRATION: calibration} | ({RESULT: result} if result else {})
    contents |= {f"{name}.json": content for name, content in vocabulary.items()}
    card = model_card(repository, shared, result, texts, citation, outside=not MODULES.is_ours(export.module))
    files: dict[str, Path | bytes] = {name: json.dumps(content).encode() for name, content in contents.items()}
    if texts:
        readers = "anyone" if public else f"whoever may read {repository}"
        log.warning(f"This model's files hold training text, which {readers} will see: {'; '.join(texts)}.")
    return hub.upload(repository, files | {WEIGHTS: export.folder / WEIGHTS}, card, public, CALIBRATION)


def _without_paths(vocabulary: dict[str, Any]) -> dict[str, Any]:
    """Only the settings of a stage that it holds can have one."""
    return {
        name: entry
        | {"settings": without_folders(entry["settings"]), "vocabulary": _without_paths(entry["vocabulary"])}
        if is_stage(entry)
        else entry
        for name, entry in vocabulary.items()
    }


def _shared_result(export: Path) -> dict[str, Any]:
    """The totals of the run that an export belongs to. The command and the breakdowns may name a user's files."""
    run = export.resolve().parent if export.resolve().name == "model" and not (export / RESULT).exists() else export
    if not (run / RESULT).is_file():
        return {}
    result, parts = read_result(run), {without_folders(part.data): part for part in scored_parts(run)}
    return without_folders({name: result.get(name) for name in _SHARED_FACTS}) | {
        "data": "+".join(parts),
        "splits": {data: part.split for data, part in parts.items()},
        "scores": {
            data: {name: score for name, score in part.scores.items() if isinstance(score, int | float)}
            for data, part in parts.items()
        },
    }
