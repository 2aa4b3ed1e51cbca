"""The chain programs in ProbLog, with their dialectic worked out by hand."""

import itertools
import re

import numpy as np
from problog import get_evaluatable
from problog.program import PrologString

from common import Array, Job, Json


def problog(given: Json) -> Job:
    """`h` holds if some `e` does, none of whose `f`s holds without its `g`."""
    clauses = ["query(h)."]
    for node in given["network"]:
        rows = itertools.product(["", "\\+"], repeat=len(node["parents"]))
        for signs, chance in zip(rows, node["table"][::2], strict=True):
            body = ", ".join(map("".join, zip(signs, node["parents"], strict=True)))
            clauses.append(f"{chance}::{node['name']} :- {body or 'true'}.")
    for fact, event in re.findall(r"^(\w+) @ (.*)\.$", given["program"], re.MULTILINE):
        clauses.append(f"{fact} :- " + event.replace("not ", "\\+") + ".")
        if fact.startswith("e"):
            clauses.append(f"h :- {fact}, \\+defeated{fact[1:]}.")
        elif fact.startswith("f"):
            clauses.append(f"defeated{fact[1:].split('_')[0]} :- {fact}, \\+g{fact[1:]}.")
    text = "\n".join(clauses)

    def work() -> Array:
        compiled = get_evaluatable("sdd").create_from(PrologString(text))
        return np.array(list(compiled.evaluate().values()))

    return work
