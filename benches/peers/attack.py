"""Loading ATT&CK in MITRE's own library."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
from mitreattack.stix20 import MitreAttackData

from common import Array, Job, Json


def mitreattack_python(given: Json) -> Job:
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "bundle.json").write_bytes(gzip.decompress(Path(given).read_bytes()))

    def work() -> Array:
        data = MitreAttackData(str(Path(folder.name, "bundle.json")))
        lists = [data.get_groups, data.get_techniques, data.get_campaigns]
        return np.array([len(own(remove_revoked_deprecated=True)) for own in lists])

    return work
