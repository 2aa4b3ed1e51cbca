"""The command, as other programs and a browser see it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[4]
PROGRAM = Path(os.environ.get("ATTRIBUTOR", ROOT / "target/release/attributor"))


@pytest.fixture(autouse=True)
def embedded_base(monkeypatch, tmp_path):
    monkeypatch.setenv("ATTRIBUTOR_DATA", str(tmp_path))


@pytest.fixture
def attributor():
    def run(*arguments, given=""):
        examples = ROOT / "crates/attrib/examples"
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, input=given, cwd=examples, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    context, errors = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert not errors
