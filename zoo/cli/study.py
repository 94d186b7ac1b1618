"""Run a grid of settings and seeds, and compare each cell with the first."""

import argparse
import json
from pathlib import Path

from zoo.cli import flags
from zoo.errors import ConfigError
from zoo.progress import log
from zoo.text.printable import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a study, such as one in experiments/studies/")
    flags.add(parser, "--data", "--preset")
    parser.add_argument("--seeds", metavar="N", type=int, nargs="+", help="in place of the file's")
    parser.add_argument("--only", metavar="CELL", nargs="+", help="run these cells, with the first as the baseline")
    parser.add_argument("--out", metavar="DIR", type=Path, help="by default runs/STUDY-PRESET; finished runs are kept")
    flags.add(parser, "--json")
    parser.add_argument("--split", help="the only split that is scored; dev by default")
    parser.add_argument("--latex", action="store_true", help="print the table as LaTeX")
    parser.epilog = "Any setting of `zoo train` is a flag too, and holds for every cell."


def run(arguments: argparse.Namespace) -> None:
    from zoo.training.hardware import tune_process
    from zoo.training.studies.plan import read_study
    from zoo.training.studies.running import TABLE, run_study
    from zoo.training.studies.table import as_latex, as_markdown

    if arguments.json and arguments.latex:
        raise ConfigError("--json and --latex each take all of the output. Give one of them.")
    tune_process()
    changes = {key: value for key in ("seeds", "only", "split") if (value := getattr(arguments, key))}
    settings = ({"data": arguments.data} if arguments.data else {}) | arguments.settings
    study = read_study(arguments.file, arguments.preset, changes, settings)
    out = arguments.out or Path("runs") / f"{study.name}-{study.preset}"
    result = run_study(study, out)
    table = (as_latex if arguments.latex else as_markdown)(result)
    print(json.dumps(result) if arguments.json else printable(table.rstrip(), lines=True))
    log.info(f"Saved as {out / TABLE}.")
