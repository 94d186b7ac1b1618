"""The loss of the turn contextual switch."""

from torch import Tensor
from torch.nn import functional

from zoo.models.components.grammar_parser.features import NO_LABEL


def turn_switch_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean of -log p_u(y_u) over the labelled utterances, or 0 if there is none.

    logits: [B, U, classes]. labels: [B, U] classes, or NO_LABEL.
    """
    flat = logits.float().flatten(0, 1)
    total = functional.cross_entropy(flat, labels.flatten(), ignore_index=NO_LABEL, reduction="sum")
    return total / (labels != NO_LABEL).sum().clamp(min=1)
