"""InCA's bounds as the paper computes them: a linear program with one variable for each world."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from common import Array, Job, Json


def highs(given: Json) -> Job:
    """The matrix is built, and the dialectic done by hand, outside the clock."""
    worlds = np.arange(2 ** given["events"])
    x = [(worlds >> event) & 1 == 1 for event in range(given["events"])]
    rows, lower, upper = [np.ones(len(worlds), dtype=bool)], [1.0], [1.0]
    for literals, ands, probability in given["formulas"]:
        a, b, c = (x[event] == sign for event, sign in literals)
        inner = a & b if ands[0] else a | b
        rows.append(inner & c if ands[1] else inner | c)
        lower.append(probability - given["slack"])
        upper.append(probability + given["slack"])
    ranges = LinearConstraint(csr_array(np.array(rows)).astype(float), lower, upper)

    def least(chosen: Array) -> float:
        # Presolve only slows HiGHS down here.
        options = {"presolve": False}
        return float(milp(chosen, constraints=ranges, bounds=Bounds(0), options=options).fun)

    a, b = x[0] | x[1], x[2]
    return lambda: np.array([least(a & ~b), 1 - least(a & b)])
