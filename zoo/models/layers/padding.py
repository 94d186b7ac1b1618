"""Arrays of different shapes as one tensor."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def pad(arrays: Sequence[np.ndarray], fill: int = 0) -> Tensor:
    """Stack arrays of any shapes, filling up each to the largest."""
    stacked = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), fill, dtype=arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)
