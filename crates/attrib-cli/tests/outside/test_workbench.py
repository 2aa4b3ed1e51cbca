"""Each page's main path, in Chromium."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from conftest import PROGRAM, ROOT

MARKUP = "<img src=x onerror=document.title='run'>"


@pytest.fixture
def bench(page):
    command = [PROGRAM, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address, elsewhere = server.stdout.readline().strip(), []
        own = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or elsewhere.append(request))
        page.goto(address)
        expect(page.get_by_text("Who did it?")).to_be_visible()
        yield page
        server.kill()
    assert not elsewhere


def example(page, name, title):
    page.get_by_role("link", name=name, exact=True).click()
    page.locator(f"#page-{name.lower()}").get_by_label("Examples").select_option(label=title)


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def choose(page, button, *files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(files)


def test_an_incident_is_built_doubted_and_exported_by_keyboard(bench, attributor):
    bench.get_by_label("Add a technique").focus()
    for name in ["spearphishing link phishing", "domain fronting", "wellmess"]:
        bench.keyboard.type(name)
        bench.keyboard.press("Enter")
    expect(bench.locator(".judgement")).to_contain_text("APT29")
    bench.keyboard.press("Tab")
    bench.keyboard.press("PageDown")
    expect(bench.locator("#report .evidence")).to_contain_text("90% sure")

    bench.get_by_label("Format to export").select_option("incident")
    incident = saved(bench, "Export")
    for form in ["csv", "markdown", "text", "json", "layer", "html"]:
        bench.get_by_label("Format to export").select_option(form)
        assert saved(bench, "Export").read_text() == attributor("rank", incident, "--format", form)

    bench.get_by_label("Remove WellMess").press("Enter")
    expect(bench.locator("#report header")).to_contain_text("0 software")
    bench.get_by_label("All groups").check()
    expect(bench.locator("#report .ranking tr")).to_have_count(173)


def test_files_are_dropped_and_pasted_and_a_bad_one_loses_nothing(bench):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    bench.evaluate(drop, ["notes.txt", "The malware captured screenshots of the desktop."])
    expect(bench.locator("#indicators")).to_contain_text("inferred")
    bench.get_by_label("or paste").fill("T1190, Mimikatz")
    bench.get_by_role("button", name="Add to this one").click()
    expect(bench.locator("#indicators li")).to_have_count(3)
    bench.evaluate(drop, ["broken.json", '{"techniques": ['])
    expect(bench.locator("#toast")).to_contain_text("broken.json: line 1")
    expect(bench.locator("#indicators li")).to_have_count(3)


def test_a_program_is_edited_asked_and_explored(bench):
    example(bench, "Arguments", "Was the malware planted?")
    expect(bench.locator("#answers label").first).to_have_text("YESdid_it(heron)")
    expect(bench.locator("#explanation .tree li")).to_have_count(5)
    bench.get_by_label("In words").check()
    expect(bench.locator("#explanation")).to_contain_text("beak was planted")
    bench.get_by_label("Defeat graph").check()
    bench.wait_for_selector("#explanation img[style]")

    editor = bench.locator("#program-text")
    editor.fill(editor.input_value().replace("old_server(beak, heron).", "old_server(beak,."))
    expect(bench.locator("#program .messages")).to_contain_text("Line 5")
    editor.fill(editor.input_value().replace("old_server(beak,.", ""))
    expect(bench.locator("#answers label").first).to_have_text("NOdid_it(heron)")


def test_a_large_tree_starts_folded(bench):
    example(bench, "Arguments", "A long debate")
    nodes = bench.locator("#explanation .claim:visible")
    expect(nodes.first).to_be_visible()
    assert nodes.count() < 40
    bench.get_by_role("button", name="Unfold all").click()
    assert nodes.count() > 200


def test_a_mistyped_query_goes_back_to_its_box(bench):
    example(bench, "Uncertainty", "InCA: two suspects and a forgery")
    box = bench.get_by_label("Register a query")
    box.fill("condOp(heron")
    box.press("Enter")
    expect(bench.locator("#register:invalid")).to_have_value("condOp(heron")
    expect(bench.locator("#intervals button").first).to_have_text("0 to 55%")


def test_scenarios_stand_side_by_side(bench):
    example(bench, "Uncertainty", "DeLP3E: has the office been breached?")
    bars = bench.locator("#intervals tr").first.get_by_role("button")
    expect(bars).to_have_text(["56.3 to 81.3%", "0 to 40%", "56.3 to 81.3%"])
    bench.get_by_role("button", name="Add a what-if").click()
    bench.keyboard.type("Alert=no\n")
    expect(bars.nth(3)).to_have_text("1.2 to 91.7%")
    bars.first.click()
    expect(bench.locator("#account .case").first).to_contain_text("Patched=no")

    example(bench, "Uncertainty", "InCA: two suspects and a forgery")
    expect(bench.locator("#remarks-1")).to_contain_text("replaces")
    bars.first.click()
    expect(bench.locator("#account")).to_contain_text("Why it is no lower")


def test_a_long_query_narrows_and_stops(bench):
    example(bench, "Uncertainty", "DeLP3E: a long query that narrows")
    bar = bench.locator("#intervals button")
    expect(bar).to_contain_text("not exact")
    expect(bar).not_to_have_text(bar.inner_text(), timeout=30_000)
    bench.get_by_role("button", name="Stop").click()
    expect(bench.locator("#progress")).to_contain_text("Stopped")


def test_work_survives_a_reload_a_file_and_a_slip(bench):
    example(bench, "Incident", "A false flag")
    expect(bench.locator("#indicators li")).to_have_count(12)
    bench.reload()
    expect(bench.locator("#indicators li")).to_have_count(12)
    file = saved(bench, "Save work")
    for restore in [bench.get_by_text("Undo").click, lambda: choose(bench, "Open work", file)]:
        bench.get_by_role("button", name="Clear").click()
        expect(bench.locator("#indicators li")).to_have_count(0)
        restore()
        expect(bench.locator("#indicators li")).to_have_count(12)
    file.write_text(json.dumps({**json.loads(file.read_text()), "arguments": 1}))
    choose(bench, "Open work", file)
    expect(bench.locator("#toast")).to_contain_text("damaged")


def test_a_file_of_format_version_1_opens(bench):
    choose(bench, "Open work", ROOT / "crates/attrib-cli/tests/stored/v1/work.json")
    expect(bench.locator("#report h1")).to_have_text("case-7")
    bench.get_by_role("link", name="Arguments").click()
    expect(bench.locator("#answers label")).to_have_text("YESbreach")
    bench.get_by_role("link", name="Uncertainty").click()
    expect(bench.locator("#intervals button")).to_have_text(["25 to 100%", "100%"])


def test_text_stays_text(bench):
    item = {"id": "T1190", "source": MARKUP, "inferred": True}
    bench.get_by_label("or paste").fill(json.dumps({"id": MARKUP, "techniques": [item]}))
    bench.get_by_role("button", name="Read as a new").click()
    expect(bench.locator("#report h1")).to_have_text(MARKUP)
    for name, editor in [("Arguments", "#program-text"), ("Uncertainty", "#model-text")]:
        bench.get_by_role("link", name=name).click()
        bench.locator(editor).fill(f'p("{MARKUP}") -< true.')
    bench.locator("#intervals button").click()
    expect(bench.locator("#account .claim")).to_contain_text(MARKUP)
    expect(bench.locator("#explanation .claim")).to_contain_text(MARKUP)
    assert bench.locator("main img").count() == 0 and bench.title() != "run"
