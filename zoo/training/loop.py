"""The one loop: run a model's stages in order, then score its export."""

import re
import shlex
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from zoo.artifacts.export import Export
from zoo.data.registry import split_mixture
from zoo.errors import ConfigError, RunError
from zoo.metrics.base import Scores
from zoo.metrics.evaluation import flatten
from zoo.models.loading import load
from zoo.progress import log
from zoo.training import hardware
from zoo.training.calibrating import fit_on_dev, with_confidence
from zoo.training.checkpoints import discard
from zoo.training.config.ignored import ignored_settings, refuse_ignored
from zoo.training.config.request import Request, fetch_or_fall_back
from zoo.training.config.resolving import RunConfig
from zoo.training.digests import Digests, changed, code_digests, data_digests
from zoo.training.distributed import Processes, has_launcher, is_main_process, started_processes
from zoo.training.evaluation import as_predictor, costs_of, predict_split, scores_of
from zoo.training.folder import Run, RunFolder, locked, reading_copy
from zoo.training.interruptions import failures_explained, stoppable
from zoo.training.selection import monitored_mode
from zoo.training.stage_reuse import reuse_stage
from zoo.training.stages import check_stages, stage_modules, topology_of, train_stage
from zoo.training.tracking.tracker import Tracker, tracking


def train(
    request: Request,
    out: Path | None = None,
    resume: bool = False,
    group: str | None = None,
    reusable: Sequence[RunFolder] = (),
    digests: Digests | None = None,
    cell: str | None = None,
) -> Run:
    """Start a run, or with `resume` continue the one in `out` if there is one.

    A study gives its name as the W&B `group`, the run's `cell`, and its finished runs as `reusable` for the stages
    that they share. The run records the `digests` of its code and data, by which the study knows later whether it
    still holds.
    """
    started = time.monotonic()
    with request.on_disk() as (request, examples):
        config = request.resolve()
        if resume and out is None:
            raise RunError("--resume needs --out, the folder of the run to continue.")
        if not is_main_process():
            folder = None
        elif resume and out is not None and RunFolder.holds_run(out):
            folder = _reopened(out, request, config, examples)
            folder = folder if digests else _outside_study(folder)
        else:
            modules = check_stages(config)
            if group is None:  # A study has checked its cells together, since one may have no use for what they share.
                refuse_ignored(ignored_settings(request, config, modules))
            config = fetch_or_fall_back(request, config)
            check_scoring(config)
            path, minutes = out or _new_path(config), (time.monotonic() - started) / 60
            facts = {key: value for key, value in {"digests": digests, "cell": cell}.items() if value}
            folder = RunFolder.create(path, config, request.command, minutes, group, examples, **facts)
    return _complete(folder, reusable) if folder else _join_as_worker(config)


def _reopened(path: Path, request: Request, config: RunConfig, examples: Path | None) -> RunFolder:
    """The run in a folder, if it is the one that a request asks for."""
    folder, cure = RunFolder.open(path), f"Use `zoo resume {path}`, or choose another --out."
    if examples and not folder.keeps(examples):
        raise RunError(f"{path} was started with other examples. {cure}")
    choices = reading_copy(config, path), *(request.fallbacks() if request.may_fall_back else ())
    if not any(_continues(folder.config, asked) for asked in choices):
        raise RunError(f"{path} was started with other settings. {cure}")
    return folder


def check_scoring(config: RunConfig) -> None:
    """Refuse a split that the data lacks, and a score that cannot be monitored."""
    if config.split:
        readers = config.last.readers()
        for reader in [reader for reader in readers if reader.reported_split] or readers:
            if not reader.reported_split:
                raise ConfigError(f"{reader.name} has no held-out split to score. Add one, such as dev.jsonl.")
            if config.split not in reader.splits:
                splits = ", ".join(reader.splits)
                raise ConfigError(f"{reader.name} has no split {config.split!r}. Give --split one of: {splits}.")
    if config.monitor:
        monitored_mode(config)


def preview(request: Request) -> RunConfig:
    """The settings that a new run would have, checked as far as that needs neither its data nor its devices."""
    config = request.resolve()
    refuse_ignored(ignored_settings(request, config, stage_modules(config)))
    return config


def _continues(held: RunConfig, asked: RunConfig) -> bool:
    """Two settings change no weight, so a run keeps its own where they are not asked for.

    The cure for running out of memory is to turn on gradient checkpointing in the run's own file.
    """
    return held == replace(
        asked,
        gradient_checkpointing=asked.gradient_checkpointing or held.gradient_checkpointing,
        checkpoint_every=asked.checkpoint_every or held.checkpoint_every,
    )


def resume(path: Path) -> Run:
    """Continue a run from its last checkpoint. A finished one is returned as it is."""
    folder = RunFolder.open(path)
    return _complete(_outside_study(folder)) if is_main_process() else _join_as_worker(folder.config)


def _outside_study(folder: RunFolder) -> RunFolder:
    """A study's run may be continued by itself, and with other code or data than it began with."""
    then = None if folder.finished else folder.record.get("digests")
    if then and changed(then, code_digests(folder.config) | data_digests(folder.config)):
        with locked(folder.path):
            folder.forget_digests()
    return folder


def work(processes: Processes) -> Path:
    """Train each stage that the main process names, and give the run's folder."""
    with stoppable(""), failures_explained("The run can be resumed."):
        path = Path(processes.broadcast())
        while name := processes.broadcast():
            train_stage(RunFolder.open(path), name, processes)
    return path


def _join_as_worker(config: RunConfig) -> Run:
    """A launcher's worker. Only the main process gets the scores."""
    with started_processes(topology_of(config)) as processes:
        return Run(work(processes), {})


def _new_path(config: RunConfig) -> Path:
    """The folder is made at once, so that jobs which start in the same second get one each."""
    data = "+".join(Path(part).stem for part in split_mixture(config.last.data["name"]))
    name = re.sub(r"[^\w+-]", "_", f"{config.name.rpartition('.')[2]}-{data}-{time.strftime('%Y%m%d-%H%M%S')}")
    path, number = Path("runs") / name, 1
    path.parent.mkdir(exist_ok=True)
    while True:
        with suppress(FileExistsError):
            path.mkdir()
            return path
        path = path.with_name(f"{name}-{(number := number + 1)}")


def _complete(folder: RunFolder, reusable: Sequence[RunFolder] = ()) -> Run:
    if folder.finished:
        if has_launcher():  # The other processes are waiting to be told.
            with started_processes(topology_of(folder.config)) as processes:
                processes.broadcast(str(folder.path.resolve()))
        return folder.finished
    cure = f"To continue: zoo resume {shlex.quote(str(folder.path))}"
    with stoppable(cure), failures_explained(cure), locked(folder.path):
        log.info(f"Run: {folder.path}")
        known = folder.record.get("wandb_id"), folder.record.get("wandb_group")
        with tracking(folder.path, _described(folder), *known) as tracker:
            folder.save_record(wandb_id=tracker.version)
            _train_stages(folder, tracker, reusable)
            return _score(folder, tracker)


def _described(folder: RunFolder) -> dict[str, Any]:
    """W&B's config: the settings, and at their top level what runs are grouped by."""
    data, record = "+".join(reader.name for reader in folder.config.last.readers()), folder.record
    facts = {"data": data, "study": record.get("wandb_group"), "cell": record.get("cell"), "commit": record["commit"]}
    return asdict(folder.config) | facts


def _train_stages(folder: RunFolder, tracker: Tracker, reusable: Sequence[RunFolder]) -> None:
    left = [name for name, stage in folder.config.stages.items() if not (stage.skip or folder.export(name).exists())]
    needed = left or has_launcher()
    with started_processes(topology_of(folder.config)) if needed else nullcontext(Processes()) as processes:
        processes.broadcast(str(folder.path.resolve()))
        for name in folder.config.stages:
            if name in left and not reuse_stage(folder, name, reusable):
                train_stage(folder, processes.broadcast(name), processes, tracker)
            discard(folder.checkpoints(name))


def _score(folder: RunFolder, tracker: Tracker) -> Run:
    """The export is scored, not the module in memory, so that `zoo evaluate` gives the same figures."""
    config = folder.config
    model = as_predictor(load(folder.path, hardware.available_device(folder.record["device"]), trust=True))
    readers = config.last.readers()
    outcomes = [
        predict_split(model, reader, split, config.metrics)
        for reader in readers
        if (split := config.scored_split(reader))
    ]
    for outcome in outcomes:  # They may have taken long, and calibrating predicts again.
        outcome.save(folder.path / "predictions")
    tracker.begin("scores")
    tracker.log_metrics(costs := costs_of(model, outcomes))
    Export.find(folder.path).write_calibration(calibration := fit_on_dev(model, readers, outcomes))
    confidence: Scores = {}
    for outcome, report in (with_confidence(outcome, calibration) for outcome in outcomes):
        outcome.save(folder.path / "predictions")
        confidence |= {outcome.reader.name: report} if report else {}
        if outcome.evaluation:
            name = f"{outcome.reader.name}/{outcome.split}"
            tracker.log_metrics(flatten(outcome.evaluation.scores | {"confidence": report}, f"{name}/"))
            if outcome.reader.public or config.wandb_text:
                tracker.log_table(f"predictions/{name}", outcome.evaluation.verdicts)
    if config.wandb_export:
        tracker.log_export(Export.find(folder.path).folder)
    return folder.finish(
        model=config.name,
        preset=config.preset,
        seed=config.seed,
        data="+".join(reader.name for reader in readers),
        split="+".join(dict.fromkeys(outcome.split for outcome in outcomes)) or None,
        **costs,
        scores=scores_of(outcomes, len(readers) > 1),
        confidence=confidence if len(readers) > 1 else next(iter(confidence.values()), {}),
    )
