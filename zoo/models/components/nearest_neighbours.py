"""Exact search for the nearest vectors."""

import sys

import numpy as np
import torch
from torch import Tensor


class NearestNeighbours:
    """A flat faiss index. On macOS the wheels of faiss and torch bring clashing OpenMP runtimes, so torch searches."""

    def __init__(self, vectors: Tensor, use_faiss: bool = sys.platform != "darwin") -> None:
        self.vectors = vectors
        self.index = None
        if use_faiss:
            import faiss

            self.index = faiss.IndexFlatL2(vectors.shape[1])
            self.index.add(vectors.numpy())

    def search(self, queries: Tensor, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The Euclidean distances and positions of each query's nearest vectors, the nearest first."""
        count = min(count, len(self.vectors))  # faiss would fill the rest with -1.
        if self.index is None:
            distances, places = torch.cdist(queries, self.vectors).topk(count, largest=False)
            return distances.numpy(), places.numpy()
        squared, found = self.index.search(queries.numpy(), count)
        return np.sqrt(np.maximum(squared, 0)), found
