"""What the peers share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = Any
Array = NDArray[Any]
Job = Callable[[], Array]
"""A peer sets up outside the clock, and returns the work to time."""


def one_hot(lists: Iterable[Iterable[str]], positions: Mapping[str, int]) -> Array:
    """One row for each list. Values outside `positions` are skipped."""
    rows = [[positions[v] for v in values if v in positions] for values in lists]
    matrix = np.zeros((len(rows), len(positions)))
    for row, columns in zip(matrix, rows, strict=True):
        row[columns] = 1
    return matrix


def in_batches(count: int, work: Callable[[slice], Array], size: int = 200) -> Job:
    """Batches that fit the cache are faster than one large one."""
    return lambda: np.concatenate([work(slice(at, at + size)) for at in range(0, count, size)])
