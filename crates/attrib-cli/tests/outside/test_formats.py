"""What we write loads in the tools that it is for, and what spreadsheets write loads here."""

import datetime
import json

import jsonschema
import openpyxl
import pytest
import stix2validator
from mitreattack.navlayers import Layer

from conftest import ROOT

INCIDENTS = [
    json.loads((ROOT / "crates/attrib/examples/incident.json").read_text()),
    {"tlp": "amber+strict", "techniques": [{"id": "T1005", "confidence": 0.37, "source": "EDR"}]},
    {"tlp": "clear", "id": "<script>", "indicators": [{"kind": "hour", "value": 3}]},
]
LINES = "\n".join(map(json.dumps, INCIDENTS))


def test_stix_is_strictly_valid(attributor):
    bundle = attributor("rank", "-", "--format=stix", given=LINES)
    result = stix2validator.validate_string(bundle, stix2validator.ValidationOptions(strict=True))
    assert result.is_valid, [str(error) for error in result.errors]
    assert bundle.count('"attributed-to"') == 1


@pytest.mark.parametrize("incident,score", [(INCIDENTS[0], 100), (INCIDENTS[1], 37)])
def test_the_layer_loads(attributor, incident, score):
    layer = Layer()
    layer.from_str(attributor("rank", "-", "--format=layer", given=json.dumps(incident)))
    rows = layer.layer.techniques
    assert [row.score for row in rows] == [score] * len(incident["techniques"])
    assert len(layer.layer.legendItems) == 4


@pytest.mark.parametrize(
    "schema,command", [("incident", ["read"]), ("result", ["rank", "--explain"])]
)
def test_json_fits_its_schema(attributor, schema, command):
    schema = json.loads((ROOT / f"docs/schemas/{schema}.schema.json").read_text())
    lines = attributor(*command, "-", "--format=json", given=LINES).splitlines()
    assert len(lines) == len(INCIDENTS)
    for line in lines:
        jsonschema.validate(json.loads(line), schema)


def test_a_workbook_reads_as_its_table(attributor, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Cover"
    sheet = book.create_sheet("Cases")
    for row in [["Seen this year"], [], [None, "ID", "Date", "Techniques"]]:
        sheet.append(row)
    sheet.append([None, 7, datetime.date(2025, 3, 1), "T1005\nT1190"])
    sheet["XFD1048576"] = " "
    book.save(tmp_path / "cases.xlsx")
    assert attributor("read", tmp_path / "cases.xlsx", "--format=json") == attributor(
        "read", "-", "--format=json", given='{"id": 7, "year": 2025, "techniques": "T1005, T1190"}'
    )
