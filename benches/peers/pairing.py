"""The Pairing Aggregator in NumPy."""

import numpy as np

from common import Array, Job, Json, in_batches


def gram(given: Json) -> Job:
    """With W = 1/(RRᵀ) and a zero diagonal, the result is proportional to Σ R ⊙ WR."""
    batch = np.array(given["probabilities"]).reshape(given["shape"])
    off_diagonal = 1 - np.eye(batch.shape[1])

    def work(rows: slice) -> Array:
        opinions = batch[rows]
        scales = off_diagonal / (opinions @ opinions.transpose(0, 2, 1))
        pooled: Array = np.einsum("nkc,nkc->nc", opinions, scales @ opinions)
        pooled /= pooled.sum(axis=1, keepdims=True)
        return pooled

    return in_batches(len(batch), work, size=max(1, 50_000 // batch[0].size))
