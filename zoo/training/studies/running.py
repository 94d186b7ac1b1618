"""Running a study's cells one after another."""

import json
from itertools import product
from pathlib import Path
from typing import Any

from zoo.data.names import open_readers
from zoo.errors import ConfigError
from zoo.files import write_text
from zoo.progress import log
from zoo.training import loop
from zoo.training.folder import RunFolder
from zoo.training.results import RESULT, Scored, scored_parts
from zoo.training.stages import check_stages
from zoo.training.studies.plan import Study
from zoo.training.studies.table import as_markdown, compare
from zoo.training.team import launched

TABLE = "table.md"


def run_study(study: Study, out: Path) -> dict[str, Any]:
    """Train what `out` lacks, and write the comparison there. Each seed goes through all cells before the next."""
    if launched():
        raise ConfigError("A study starts its own processes, on one machine. Run it without srun or torchrun.")
    _check(study)
    if RunFolder.holds_run(out):
        raise ConfigError(f"{out} holds a run. Give the study a folder of its own.")
    finished = [RunFolder.open(path.parent) for path in sorted(out.glob(f"*-seed*/{RESULT}"))]
    runs: dict[str, list[Scored]] = {cell: [] for cell in study.cells}
    for number, (seed, cell) in enumerate(product(study.seeds, study.cells), 1):
        log.info(f"{study.name}: {cell}, seed {seed} ({number} of {len(study.seeds) * len(runs)})")
        run = loop.train(study.request(cell, seed), out / f"{cell}-seed{seed}", True, out.resolve().name, finished)
        finished.append(RunFolder.open(run.path))
        runs[cell] += scored_parts(run.path)
        if number == 1:  # Only a run tells which scores there are, so a wrong name shows now.
            compare(study, {cell: runs[cell]})
    result = compare(study, runs)
    write_text(out / RESULT, json.dumps(result, indent=2) + "\n")
    write_text(out / TABLE, as_markdown(result))
    return result


def _check(study: Study) -> None:
    """A mistake in the last cell shows before the first is trained."""
    data = set()
    for cell in study.cells:
        try:
            for seed in study.seeds:
                config = study.request(cell, seed).resolve()
            check_stages(config)
            module = config.last.module_class
        except ConfigError as error:
            raise ConfigError(f"In the cell {cell}: {error}") from error
        reader, *others = open_readers(config.last.data["name"], module)
        data.add((config.last.data["name"], reader.name))  # `sample` is another data set to each model.
    if len(data) > 1 or others:
        raise ConfigError("The cells of a study must all be scored on one data set. Give them the same `data`.")
    if not reader.reported_split or not all(example.labelled for example in reader.read(reader.reported_split)):
        raise ConfigError(f"{reader.name} has no held-out split with all its labels, so nothing can be compared on it.")
