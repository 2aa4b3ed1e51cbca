"""What the peers share."""

from collections.abc import Callable, Mapping
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = Any
Array = NDArray[Any]
Job = Callable[[], Array]
"""A peer sets up outside the clock, and returns the work to time."""


def one_hot(lists: list[list[str]], positions: Mapping[str, int], dtype: type = float) -> Array:
    """One row for each list. Values outside `positions` are skipped."""
    matrix: Array = np.zeros((len(lists), len(positions) + 1), dtype)
    columns = np.fromiter(map(positions.get, chain(*lists), repeat(-1)), np.intp)
    matrix[np.repeat(np.arange(len(lists)), [len(values) for values in lists]), columns] = 1
    return matrix[:, :-1]


def in_batches(count: int, work: Callable[[slice], Array], size: int = 200) -> Job:
    """Batches that fit the cache are faster than one large one."""
    return lambda: np.concatenate([work(slice(at, at + size)) for at in range(0, count, size)])
