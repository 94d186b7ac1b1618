"""Running a study's cells one after another, in a folder that holds their runs and two summaries."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import count, product
from pathlib import Path
from typing import Any

from zoo.artifacts.export import RESULT
from zoo.errors import ConfigError, RunError, ZooError
from zoo.files import write_text
from zoo.progress import log
from zoo.training import loop
from zoo.training.config.ignored import Ignored, ignored_settings, refuse_ignored
from zoo.training.config.resolving import RunConfig, read_config
from zoo.training.digests import Digests, changed, code_digests, data_digests
from zoo.training.distributed import has_launcher
from zoo.training.folder import RunFolder, locked
from zoo.training.results import Scored, scored_parts
from zoo.training.stages import check_stages
from zoo.training.studies.plan import Study
from zoo.training.studies.table import as_markdown, compare, is_table

TABLE = "table.md"
SUPERSEDED = "superseded"


class StudyFolder:
    """It may hold a user's files too, unless they have the summaries' names."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._aside: Path | None = None
        if RunFolder.holds_run(path):
            raise ConfigError(f"{path} holds a run. Give the study a folder of its own.")
        if path.exists() and not path.is_dir():
            raise ConfigError(f"{path} is not a folder. Choose another --out.")
        self._check_summaries()

    def _check_summaries(self) -> None:
        for file in (self.path / RESULT, self.path / TABLE):
            if file.is_symlink() or (file.exists() and not _is_summary(file)):
                raise ConfigError(
                    f"{file} is not as a study wrote it, and would be replaced. Move it, or choose another --out."
                )

    def write(self, result: Mapping[str, Any]) -> None:
        """The comparison, as JSON and as a table."""
        self._check_summaries()  # Hours may have passed.
        write_text(self.path / RESULT, json.dumps(result, indent=2) + "\n")
        write_text(self.path / TABLE, as_markdown(result))

    def run_path(self, cell: str, seed: int, split: str) -> Path:
        """A run's name has its split only beside a run that is scored on another, from which it takes its weights."""
        plain, named = self.path / f"{cell}-seed{seed}", self.path / f"{cell}-seed{seed}-{split}"
        return named if named.exists() or _split_of(plain) not in (None, split) else plain

    def set_aside_if_stale(self, run: Path, digests: Digests) -> None:
        """Move a run, finished or not, that was made from anything else. Nothing is deleted."""
        if not RunFolder.holds_run(run):
            return
        then = RunFolder.read_record(run).get("digests")
        if then and not (differing := changed(then, digests)):
            return
        with locked(run):  # Another process may be training it.
            aside = self._aside = self._aside or self._new_aside()
        run.rename(aside / run.name)
        cause = f"has other {' and '.join(differing)}" if then else "does not say what code and data it had"
        log.warning(f"{run} {cause}, so it is trained again. The earlier run is kept as {aside / run.name}.")

    def _new_aside(self) -> Path:
        """Each command has one, which also gets the summaries as they stood."""
        folder = next(path for number in count(1) if not (path := self.path / SUPERSEDED / str(number)).exists())
        folder.mkdir(parents=True)
        for name in (RESULT, TABLE):
            with suppress(FileNotFoundError):
                shutil.move(self.path / name, folder / name)
        return folder


def _split_of(run: Path) -> str | None:
    """The split that a run scores, if there is one that a study may take. Any other is set aside."""
    if not RunFolder.holds_run(run) or "digests" not in RunFolder.read_record(run):
        return None
    return read_config(run / "config.yaml").get("split")


def _is_summary(file: Path) -> bool:
    try:
        text = file.read_text(encoding="utf-8")
        if file.name == TABLE:
            return is_table(text)
        return {"study", "preset", "seeds", "cells"} <= json.loads(text).keys()
    except (OSError, ValueError, AttributeError):
        return False


def run_study(study: Study, out: Path) -> dict[str, Any]:
    """Train what `out` lacks, and write the comparison there. Each seed goes through all cells before the next."""
    if has_launcher():
        raise ConfigError("A study starts its own processes, on one machine. Run it without srun or torchrun.")
    folder, configs = StudyFolder(out), _checked(study)
    # The process keeps the code that it has imported, whatever is edited while it runs. Data is read by each run.
    code = {cell: code_digests(config) for cell, config in configs.items()}
    known: dict[Any, str] = {}
    data = {cell: data_digests(config, known) for cell, config in configs.items()}
    order = [(seed, cell, folder.run_path(cell, seed, study.split)) for seed, cell in product(study.seeds, study.cells)]
    for _, cell, path in order:
        folder.set_aside_if_stale(path, code[cell] | data[cell])
    finished = _finished_runs(out)
    runs: dict[str, list[Scored]] = {cell: [] for cell in study.cells}
    for number, (seed, cell, path) in enumerate(order, 1):
        log.info(f"{study.name}: {cell}, seed {seed} ({number} of {len(order)})")
        training = not (path / RESULT).exists()
        loop.train(study.request(cell, seed), path, True, out.resolve().name, finished, code[cell] | data[cell], cell)
        if training and data_digests(configs[cell]) != data[cell]:
            RunFolder.open(path).forget_digests()
            raise RunError(f"The data or the input files of {cell} changed while the study ran. Run it again.")
        finished.append(RunFolder.open(path))
        runs[cell] += scored_parts(path)
        if number == 1:  # Only a run tells which scores there are, so a wrong name shows now.
            compare(study, {cell: runs[cell]})
    folder.write(result := compare(study, runs))
    return result


def _finished_runs(out: Path) -> list[RunFolder]:
    """The runs whose stages may be reused. One that names a plugin or a setting that is gone is passed over."""
    runs = []
    for path in sorted(out.glob(f"*-seed*/{RESULT}")):
        with suppress(ZooError):
            runs.append(RunFolder.open(path.parent))
    return runs


def _checked(study: Study) -> dict[str, RunConfig]:
    """Each cell's settings. A mistake in the last shows before the first is trained."""
    data, configs = set(), {}
    for cell in study.cells:
        try:
            for seed in study.seeds:
                config = configs[cell] = (request := study.request(cell, seed)).resolve()
            ignored = ignored_settings(request, config, check_stages(config))
            refuse_ignored(setting for setting in ignored if not _is_used(setting, study))
            loop.check_scoring(config)
        except ConfigError as error:
            raise ConfigError(f"In the cell {cell}: {error}") from error
        reader, *others = config.last.readers()
        data.add((config.last.data["name"], reader.name))  # `sample` is another data set to each model.
    if len(data) > 1 or others:
        raise ConfigError("The cells of a study must all be scored on one data set. Give them the same `data`.")
    if not all(example.labelled for example in reader.read(study.split)):
        raise ConfigError(f"The {study.split} split of {reader.name} lacks labels. Add them, or give another --split.")
    return configs


def _is_used(setting: Ignored, study: Study) -> bool:
    """Whether another cell has a use for the same value, as when one turns off a loss whose weight they all share."""
    for cell in study.cells | study.left_out:
        stage = study.request(cell, 0).resolve().stages.get(setting.stage)
        if not stage or stage.skip or getattr(stage, setting.section).get(setting.key) != setting.value:
            continue
        if setting.section != "model" or setting.key not in stage.module_class(**stage.model).ignored_settings():
            return True
    return False
