"""The HTML report in Chromium."""

import json

from playwright.sync_api import expect


def show(page, tmp_path, html):
    """Returns every address that the page asks for."""
    requests, file = [], tmp_path / "report.html"
    file.write_text(html)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    return requests


def test_the_report_has_every_part_and_needs_no_network(attributor, page, tmp_path):
    pipeline = "--pipeline=false-flag/all-methods.toml"
    html = attributor("rank", "false-flag/incident.json", pipeline, "--format=html")
    assert len(show(page, tmp_path, html)) == 1
    expect(page.locator(".judgement")).to_contain_text("Sandworm Team")
    for heading in ["Ranking", "each kind", "by group", "rules conclude", "kill chain", "hunt"]:
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.locator(".tree").first).to_be_visible()
    expect(page.locator("footer")).to_contain_text("Enterprise ATT&CK")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_come_out_as_text(attributor, page, tmp_path):
    name = '<script>alert(1)</script><img src=x onerror="alert(1)">'
    incident = {"id": name, "tlp": name, "techniques": [{"id": "T1005", "source": name}, name]}
    show(page, tmp_path, attributor("rank", "-", "--format=html", given=json.dumps(incident)))
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("script, img")).to_have_count(0)
