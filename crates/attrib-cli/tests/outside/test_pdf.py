"""PDFs, as a browser prints them and as they go wrong."""

import json
import random
import subprocess

import pytest
from pypdf import PdfWriter

from conftest import PROGRAM

STEPS = """<p>The attackers sent spearphishing emails with a malicious attachment to the office.
They created a scheduled task to persist. The WellMess backdoor then captured screenshots.</p>
<p>Later they dumped credentials from LSASS memory, and encrypted files for a ransom.</p>"""
REPORT = f"<html><h1>Incident</h1><div style='columns:2;text-align:justify'>{STEPS}</div></html>"


@pytest.fixture
def printed(page, tmp_path):
    def write(html):
        page.set_content(html)
        page.pdf(path=tmp_path / "report.pdf")
        return tmp_path / "report.pdf"

    return write


def read(path):
    command = [PROGRAM, "read", path, "--format=json"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_pdf_in_columns_reads_as_its_page(printed, attributor):
    incident = json.loads(read(printed(REPORT)).stdout)
    assert len(incident["techniques"]) >= 4
    assert incident == json.loads(attributor("read", "-", "--format=json", given=REPORT))


def test_hyphens_in_a_narrow_column_are_undone(printed):
    steps = STEPS.replace("WellMess", "Well&shy;Mess").replace(
        "credentials", "cre&shy;den&shy;tials"
    )
    for width in (110, 130, 150):
        done = read(printed(f"<html><div style='width:{width}px'>{steps}</div></html>"))
        assert "S0514" in done.stdout and "credentials" in done.stdout, width


def test_a_scan_is_refused(printed):
    done = read(printed("<svg><circle r='40'/></svg>"))
    assert done.returncode == 1 and "report.pdf" in done.stderr and "OCR" in done.stderr


@pytest.mark.parametrize("password", ["secret", ""])
def test_encryption_is_refused_if_it_needs_a_password(printed, password):
    path = printed(REPORT)
    writer = PdfWriter(clone_from=path)
    writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(path)
    done = read(path)
    assert ("encrypted" in done.stderr) if password else ("T1566" in done.stdout)


def test_damage_is_an_error_and_never_a_panic(printed):
    path, chance = printed(REPORT), random.Random(0)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "damaged" in read(path).stderr
    for _ in range(100):
        spoilt = bytearray(whole)
        for _ in range(5):
            spoilt[chance.randrange(len(whole))] = chance.randrange(256)
        path.write_bytes(spoilt)
        done = read(path)
        assert done.returncode in (0, 1) and "panicked" not in done.stderr
