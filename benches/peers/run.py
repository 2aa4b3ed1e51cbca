"""Times one peer: `run.py MODULE.FUNCTION INPUT.json` prints its seconds and its answer."""

import importlib
import json
import sys
import time
from pathlib import Path

ENOUGH_SECONDS = 2.0


def main() -> None:
    module, function = sys.argv[1].split(".")
    job = getattr(importlib.import_module(module), function)(
        json.loads(Path(sys.argv[2]).read_text())
    )
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    json.dump({"seconds": min(times), "answer": answer.ravel().tolist()}, sys.stdout)


if __name__ == "__main__":
    main()
