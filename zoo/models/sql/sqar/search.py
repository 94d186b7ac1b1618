"""Beam search over the slots of given patterns. A beam of one is the paper's greedy decoding."""

import math
from collections.abc import Sequence

from lightning.pytorch.utilities import move_data_to_device

from zoo.models.sql.sqar.filling import Filling
from zoo.models.sql.sqar.grounder import Ground, Grounder, pointings

Scored = tuple[float, Filling]
"""A log-probability and its filling."""

MARGIN = math.log(1_000)
"""A hypothesis this far behind the best of its beam is dropped."""


def beam_search(
    grounder: Grounder, ground: Ground, starts: Sequence[tuple[int, Filling]], width: int
) -> list[list[Scored]]:
    """For each (question's row, empty filling), the best ways to fill it, the best first."""
    beams: list[list[Scored]] = [[(0.0, filling)] for _, filling in starts]
    while going := [(n, *scored) for n, beam in enumerate(beams) for scored in beam if not scored[1].done]:
        steps = pointings([[filling] for _, _, filling in going], [starts[n][0] for n, _, _ in going])
        scores = grounder(ground, move_data_to_device(steps, ground.keys.device))
        best, nodes = (part.tolist() for part in scores.topk(min(width, scores.shape[1])))
        grown: dict[int, list[tuple[float, int, Filling]]] = {}
        for (n, score, filling), own, choices in zip(going, best, nodes, strict=True):
            grown.setdefault(n, []).extend((score + s, node, filling) for s, node in zip(own, choices, strict=True))
        for n, options in grown.items():
            kept = sorted(options, key=lambda option: -option[0])[:width]
            beams[n] = [(s, filling.choose(node)) for s, node, filling in kept if not s < kept[0][0] - MARGIN]
    return beams
