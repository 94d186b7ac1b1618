"""Serve a page on which trained models answer about your files, on this machine only."""

import argparse
import webbrowser
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from zoo.cli import flags
from zoo.errors import ConfigError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+", help="a run's folder, an export, or hf://owner/name")
    parser.add_argument("--port", metavar="N", type=int, default=7860, help="by default 7860; 0 takes a free one")
    parser.add_argument("--open", action="store_true", help="show the page in your browser")
    flags.add(parser, "--device", "--trust")


def run(arguments: argparse.Namespace) -> None:
    if not find_spec("gradio"):
        raise ConfigError("The demo needs Gradio. In TableZoo's checkout, run: pip install '.[demo]'")
    from zoo.serving.demo.server import listening, serve

    def ready(address: str) -> None:
        print(f"The demo is at {address}. Ctrl-C stops it.", flush=True)
        if arguments.open:  # Python waits for some browsers to end, while they wait for the page.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    each = [argparse.Namespace(**vars(arguments), run=run) for run in arguments.runs]
    for one in each:  # A mistake in the last shows before the first is loaded.
        flags.find_export(one)
    with listening(arguments.port) as socket:
        serve(dict(zip(run_names(arguments.runs), map(flags.load_run, each), strict=True)), socket, ready)


def _name(run: str) -> str:
    from zoo.artifacts import hub

    folder = Path(run).resolve()
    return (
        run.removeprefix(hub.SCHEME) if hub.on_hub(run) else (folder.parent if folder.name == "model" else folder).name
    )


def run_names(runs: list[str]) -> list[str]:
    """Each by its folder, since visitors should not see paths. Runs of one name are numbered in their order."""
    names = list(map(_name, runs))
    counts = Counter(names)
    return [f"{name} ({place})" if counts[name] > 1 else name for place, name in enumerate(names, 1)]
