"""Input past each limit is refused, under caps on memory and time; a write is all or nothing."""

import gzip
import json
import os
import resource
import subprocess
import zipfile

import pytest

from conftest import PROGRAM, ROOT

MIB = 1 << 20
CAPS = {resource.RLIMIT_AS: 3072 * MIB, resource.RLIMIT_CPU: 60, resource.RLIMIT_CORE: 0}


def run(folder, arguments, caps=CAPS):
    def cap():
        for kind, most in caps.items():
            resource.setrlimit(kind, (most, most))

    return subprocess.run(
        [PROGRAM, *arguments.split()],
        cwd=folder,
        env=os.environ | {"RAYON_NUM_THREADS": "2"},
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )


def text(make):
    return lambda path: path.write_text(make())


def sparse(path):
    with path.open("wb") as file:
        file.truncate(1025 * MIB)


def packed_bundle(path):
    path.write_bytes(gzip.compress(b" " * MIB) * 600)


def workbook(part, start, item):
    """A workbook in which one part unpacks to more than the cap on memory."""
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{link}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{link}"><sheets>'
        '<sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        f'<Relationship Id="a" Type="{link}/worksheet" Target="worksheets/a.xml"/></Relationships>',
    }

    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
            with archive.open(part, "w", force_zip64=True) as stream:
                stream.write(start.encode())
                for _ in range(3100):
                    stream.write(item.format("a" * MIB).encode())

    return write


def wide_network():
    parents = [f"p{at}" for at in range(40)]
    names = "".join(f"variable {n} {{ type discrete [2] {{ y, n }}; }}" for n in [*parents, "c"])
    return f"network n {{}} {names} probability (c | {', '.join(parents)}) {{ default 0.5, 0.5; }}"


def members():
    return json.dumps({"opinions": {f"m{at}": {"A": 0.4, "B": 0.6} for at in range(60)}})


FACTS = "".join(f"n({at}). " for at in range(300))
CELL = '<row><c t="inlineStr"><is><t>{}</t></is></c></row>'
TOO_MUCH = {
    "a document": ("rank in", text(lambda: "T1059 is here.\n" * 5 * MIB), "64 MiB"),
    "a line": ("rank in", text(lambda: json.dumps({"id": "a" * 65 * MIB})), "64 MiB"),
    "nested JSON": ("rank in", text(lambda: '{"techniques":' * 10**5 + "1" + "}" * 10**5), "list"),
    "cells": ("rank in", workbook("xl/worksheets/a.xml", "<worksheet><sheetData>", CELL), "512"),
    "strings": ("rank in", workbook("xl/sharedStrings.xml", "<sst>", "<si><t>{}</t></si>"), "512"),
    "a bundle": ("kb info --attack in", packed_bundle, "512 MiB"),
    "a model": ("rank in --model in", sparse, "1024 MiB"),
    "a pipeline": ("rank in --pipeline in", text(lambda: "members=[{" * 10**5), "recursion"),
    "groups": ("pool in --pool pairing --size 10", text(members), "100000"),
    "a formula": ("inca in a", text(lambda: "a @ " + "not (" * 10**5), "100"),
    "conditions": ("delp in a(1)", text(lambda: f"n(1). a(X) -< {'n(X), ' * 2000}n(X)."), "1000"),
    "steps": ("delp in a", text(lambda: FACTS + "a -< n(A), n(B), n(C), n(D), n(E)."), "budget"),
    "a table": ("network in c", text(wide_network), "50000000"),
    "types": (
        "bandit plan --roster in --tests 1 --types " + ",".join(map(str, range(101))),
        text(lambda: "email\na@example.org\n"),
        "100",
    ),
}


@pytest.mark.parametrize(("arguments", "write", "cause"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_too_much_is_refused(tmp_path, arguments, write, cause):
    write(tmp_path / "in")
    done = run(tmp_path, arguments)
    (tmp_path / "in").unlink()
    assert done.returncode == 1 and cause in done.stderr and len(done.stderr) < 5000, done.stderr


STORED = ROOT / "crates/attrib-cli/tests/stored"
WORM = ROOT / "crates/inca-em-lp/examples/worm.delp"
PROGRAMME = "--roster staff.csv --types invoice --tests 2"
WRITERS = [
    f"rank {STORED}/incidents.jsonl --format html --output out",
    f"read {STORED}/incidents.jsonl --output out",
    f"train {STORED}/incidents.jsonl --attack {STORED}/bundle.json --output out",
    "train-classifier sentences.csv --from-scratch --output out",
    f"inca {WORM} --operation worm123 --output out",
    f"threat {ROOT}/crates/attrib/examples/situation.toml --output out",
    f"bandit plan {PROGRAMME} --format csv --output out",
    f"bandit plan {PROGRAMME} --gophish .",
    "experiment pools --actors 4 --steps 2000 --sample 0 --plots .",
]


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda text: text.split()[0])
def test_a_run_that_dies_while_writing_leaves_the_old_files(tmp_path, arguments):
    """A cap on the size of files kills the process in the middle of its first write."""
    (tmp_path / "staff.csv").write_text("email\na@example.org\nb@example.org\n")
    (tmp_path / "sentences.csv").write_text("text,technique\nran a shell,T1059\nsent mail,T1566\n")
    assert run(tmp_path, arguments).returncode == 0

    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    before = files()
    assert run(tmp_path, arguments, CAPS | {resource.RLIMIT_FSIZE: 16}).returncode != 0
    assert len(before) > 2 and files() == before
