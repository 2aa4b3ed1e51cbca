"""The manual shows real output, and its links lead somewhere."""

import os
import re
import subprocess

import pytest

from conftest import PROGRAM, ROOT

FOLDERS = {
    "README.md": ".",
    "docs/tutorial.md": "crates/attrib/examples",
    "docs/inca.md": "crates/inca-em-lp/examples",
}


@pytest.mark.parametrize("name", FOLDERS)
def test_each_command_prints_what_is_shown(name):
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)
    runs = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    assert runs
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    for command, shown in runs:
        printed = subprocess.check_output(
            command, shell=True, cwd=ROOT / FOLDERS[name], env=environment, text=True
        )
        pattern = ".*".join(map(re.escape, shown.split("…\n")))
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text()):
        target = path.parent / name if name else path
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)
