"""Check that TableZoo works on this machine's GPU, and write one JSON file. Without a GPU, it runs at reduced size."""

import argparse
import json
import os
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

import zoo
from experiments.gpu.contract import check_contract
from experiments.gpu.processes import isolated, preload
from zoo.files import write_text

PARTS = ("contract", "presets", "resuming", "export")
ONE_OF_EACH_KIND = ("star", "sqar", "mgcc", "transcharttext", "t5")
"""Unless models are named, these are killed and exported."""
GIGABYTES_PER_PRESET = 13
GIGABYTES_PER_TINY_RUN = 2
PRELOADED = ("experiments.gpu.presets", "experiments.gpu.surviving", "transformers.models.bert.modeling_bert")


class Report:
    """Written anew after each check, so that a run which is cut short leaves what it has found."""

    def __init__(self, path: Path, facts: dict[str, Any]) -> None:
        self.path = path
        self.content = facts | {"failed": [], "checks": {}}
        self._started, self._writing = time.monotonic(), threading.Lock()

    def run(self, name: str, check: Callable[[], dict[str, Any]]) -> None:
        """An error is a result like any other."""
        started = time.monotonic()
        try:
            found = check()
        except Exception:
            found = {"error": traceback.format_exc()}
        with self._writing:
            self.content["checks"][name] = found | {"seconds": round(time.monotonic() - started)}
            self.content["failed"] += [name] if "error" in found else []
            self.content["minutes"] = round((time.monotonic() - self._started) / 60, 1)
            write_text(self.path, json.dumps(self.content, indent=2) + "\n")
            print(f"{name}: {'FAILED' if 'error' in found else 'passed'}", file=sys.stderr)

    def run_all(self, checks: dict[str, Callable[[], dict[str, Any]]], workers: int) -> None:
        """So many at a time."""
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(self.run, checks, checks.values()))


def check(arguments: argparse.Namespace, folder: Path) -> list[str]:
    """The names of the checks that failed. The imports are here because libraries read the environment on import."""
    import torch

    from experiments.gpu import networks, presets, surviving
    from zoo.devices import default_device
    from zoo.training import hardware
    from zoo.training.folder import checkout_commit

    device, models, cores = default_device(), arguments.models or zoo.list_models(), len(os.sched_getaffinity(0))
    gigabytes = (torch.cuda.mem_get_info()[1] if device == "cuda" else psutil.virtual_memory().total) / 1e9
    facts = {
        "command": " ".join(["python -m experiments.gpu", *sys.argv[1:]]).replace(f" --out {arguments.out}", ""),
        "commit": checkout_commit(),
        "hardware": hardware.describe(torch.device(device)),
        "cores": cores,
        "precision": hardware.fastest_precision(device),
        "versions": {name: version(name) for name in ("torch", "lightning", "transformers")},
    }
    report, workers = Report(arguments.out, facts), max(min(cores, int(gigabytes / GIGABYTES_PER_TINY_RUN)), 1)
    tiny = (
        {"contract": partial(check_contract, models, folder, device, workers)} if "contract" in arguments.parts else {}
    )
    for part, function in {"resuming": surviving.check_resuming, "export": surviving.check_export}.items():
        for model in arguments.models or ONE_OF_EACH_KIND if part in arguments.parts else ():
            tiny[f"{part}/{model}"] = partial(function, model, folder / part / model, device)
    report.run_all(tiny, workers)
    if "presets" in arguments.parts:
        bench = presets.Bench(folder, device, reduced=device == "cpu")

        def preset(model: str) -> dict[str, Any]:
            for name in presets.networks_of(model):
                isolated(networks.provide_network, name, folder, device, bench.reduced)
            return isolated(presets.check_preset, model, bench)

        workers = workers if bench.reduced else max(min(cores // 3, int(gigabytes / GIGABYTES_PER_PRESET)), 1)
        longest_first = sorted(models, key=lambda model: -len(presets.paper_stages(model)))
        report.run_all({f"presets/{model}": partial(preset, model) for model in longest_first}, workers)
    return report.content["failed"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m experiments.gpu", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=zoo.list_models(), metavar="MODEL", help="by default all")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--out", type=Path, default=Path("gpu-check.json"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="zoo-gpu-check-") as scratch:
        os.environ.update(ZOO_OFFLINE="1", HF_HUB_OFFLINE="1", WANDB_MODE="disabled", OMP_NUM_THREADS="1")
        os.environ["ZOO_CACHE"] = f"{scratch}/cache"
        preload(*PRELOADED)
        failed = check(arguments, Path(scratch))
    print(f"{len(failed) or 'No'} checks failed. {arguments.out} has the details.")
    sys.exit(bool(failed))
