"""Running a study's cells one after another."""

from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from zoo.errors import ConfigError, RunError, ZooError
from zoo.progress import log
from zoo.training import loop
from zoo.training.config.ignored import Ignored, ignored_settings, refuse_ignored
from zoo.training.config.resolving import RunConfig
from zoo.training.digests import code_digests, data_digests
from zoo.training.distributed import has_launcher
from zoo.training.folder import RunFolder
from zoo.training.results import RESULT, Scored, scored_parts
from zoo.training.stages import check_stages
from zoo.training.studies.folder import StudyFolder
from zoo.training.studies.plan import Study
from zoo.training.studies.table import compare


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
