"""Examples a second in training, and where the time goes."""

from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from experiments.speed import arithmetic
from experiments.speed.trainers import Plain, ours, peer
from experiments.speed.turns import Contestant, contest
from experiments.speed.workload import WARM_UP, Workload

_IDEAS = {
    "buckets": {"bucketed": True},
    "buckets_tuned": {"bucketed": True, "tuned": True},
    "buckets_tuned_compiled": {"bucketed": True, "tuned": True, "compiled": True},
}


def measure(workload: Workload, out: Path, ideas: bool) -> dict[str, Any]:
    """The zoo's run is left in `out`."""
    examples, useful, spent = arithmetic.count(workload)
    trainers: dict[str, Contestant] = {"zoo": partial(ours, workload, out), "baseline": Plain(workload)}
    if workload.request.model == "t5":
        trainers["peer"] = partial(peer, workload)
    if workload.config().last.model.get("schema_sample"):
        trainers["baseline_whole_schemas"] = Plain(workload, whole_schemas=True)
    trainers |= {name: Plain(workload, **switches) for name, switches in _IDEAS.items() if ideas}
    found = contest(trainers | {"machine": arithmetic.products}, workload.rounds)
    seconds = {name: sum(found[name][0][WARM_UP:]) for name in trainers}
    times, operations = found["machine"]
    ceiling = operations / median(times)
    return {
        "examples": examples,
        "examples_per_second": {name: examples / own for name, own in seconds.items()},
        "warm_up_seconds": {name: sum(found[name][0][:WARM_UP]) for name in trainers},
        "machine_gflops": ceiling / 1e9,
        "useful_arithmetic": 100 * useful / seconds["zoo"] / ceiling,
        "padding": 100 * (1 - useful / spent),
        "waiting_for_data": 100 * sum(found["zoo"][1][WARM_UP : workload.rounds]) / seconds["zoo"],
    }
