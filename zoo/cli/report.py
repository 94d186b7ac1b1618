"""Write one HTML file about some runs, which works offline."""

import argparse
from pathlib import Path

from zoo.cli.terminal import printable
from zoo.errors import ConfigError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", type=Path, nargs="+", help="finished runs")
    parser.add_argument("--out", metavar="FILE", type=Path, default=Path("report.html"), help="report.html by default")


def run(arguments: argparse.Namespace) -> None:
    from zoo.files import write_text
    from zoo.training.report.page import render

    if arguments.out.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"{arguments.out} would be overwritten with HTML. Give --out a name that ends in .html.")
    write_text(arguments.out, render(arguments.runs))
    print(printable(f"Wrote {arguments.out}."))
