"""CAPTAIN's closed form in NumPy, from incidents that are already one-hot."""

import numpy as np

from common import Array, Job, Json, in_batches, one_hot


def closed_form(given: Json) -> Job:
    """Sequences in one order that share k techniques have common subsequences of k·2^(k−1)."""
    groups = given["model"]["state"]["campaigns"]
    sequences = [campaign["sequence"] for group in groups for campaign in group]
    positions = {name: at for at, name in enumerate(sorted({t for s in sequences for t in s}))}
    campaigns = one_hot(sequences, positions).T.astype(np.float32)
    listed = [incident["techniques"] for incident in given["incidents"]]
    incidents = one_hot(listed, positions).astype(np.float32)

    lengths = np.arange(512) * 2.0 ** (np.arange(512) - 1)
    own = lengths[[len(techniques) for techniques in listed]][:, None]
    theirs = lengths[[len(sequence) for sequence in sequences]]
    sizes = np.array([len(group) for group in groups])
    starts = np.cumsum(sizes) - sizes

    def work(rows: slice) -> Array:
        shared = (incidents[rows] @ campaigns).astype(np.intp)
        similarities = lengths[shared] / (own[rows] + theirs)
        scores: Array = np.add.reduceat(similarities, starts, axis=1) / sizes
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    return in_batches(len(incidents), work)
