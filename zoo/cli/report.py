"""Write one HTML file about some runs, which works offline."""

import argparse
from pathlib import Path

from zoo.cli import flags
from zoo.errors import ConfigError
from zoo.text.printable import printable

DEFAULT = Path("report.html")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+", help="finished runs")
    flags.add_output(parser, f"{DEFAULT} by default")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.out or DEFAULT
    if path.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"A report is HTML. Give --out a name that ends in .html, and not {path}.")
    out = flags.Output(path, arguments.overwrite or (arguments.out is None and _is_report(path)))

    from zoo.artifacts.export import local_run
    from zoo.training.report.page import render

    out.write(render(list(map(local_run, arguments.runs))))
    print(printable(f"Wrote {path}."))


def _is_report(path: Path) -> bool:
    return path.is_file() and b"<title>TableZoo report</title>" in path.read_bytes()
