"""CAPTAIN's closed form in NumPy."""

import numpy as np

from common import Array, Job, Json, in_batches, one_hot


def already_encoded(given: Json) -> Job:
    """Less than we do: the incidents become one-hot outside the clock."""
    return closed_form(given, is_encoded=True)


def closed_form(given: Json, is_encoded: bool = False) -> Job:
    """Sequences in one order that share k techniques have common subsequences of k·2^(k−1)."""
    groups = given["model"]["state"]["campaigns"]
    sequences = [campaign["sequence"] for group in groups for campaign in group]
    positions = {name: at for at, name in enumerate(sorted({t for s in sequences for t in s}))}
    campaigns = one_hot(sequences, positions).T.astype(np.float32)
    listed = [incident["techniques"] for incident in given["incidents"]]
    encoded = one_hot(listed, positions).astype(np.float32)

    lengths = np.arange(512) * 2.0 ** (np.arange(512) - 1)
    own = lengths[[len(techniques) for techniques in listed]][:, None]
    theirs = lengths[[len(sequence) for sequence in sequences]]
    sizes = np.array([len(group) for group in groups])
    starts = np.cumsum(sizes) - sizes

    def work(rows: slice) -> Array:
        incidents = encoded[rows] if is_encoded else one_hot(listed[rows], positions, np.float32)
        shared = (incidents @ campaigns).astype(np.intp)
        similarities = lengths[shared] / (own[rows] + theirs)
        scores: Array = np.add.reduceat(similarities, starts, axis=1) / sizes
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    return in_batches(len(listed), work)
