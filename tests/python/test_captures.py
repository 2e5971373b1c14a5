import json
from pathlib import Path

import pytest
from made_up import MARKUP, text_of, tool
from made_up_why import case, finding, why_document

STORED = Path(__file__).parents[1] / "stored/898b4d9/capture"
PROFILE = {
    "capture_format": 1,
    "exit_code": 3,
    "device": "Test GPU",
    "wall_seconds": 2,
    "device_busy_seconds": 0.5,
    "account": [{"part": "transfers", "title": "Transfers", "seconds": 1.5, "details": [MARKUP]}],
    "findings": [
        {"kind": "waits", "seconds": 0.25, "estimate": True, "evidence": MARKUP, "remedy": "Batch."}
    ],
    "kernels": [{"name": MARKUP, "calls": 7, "seconds": 0.5, "share_of_run": 0.25, "verified": False}],
    "builds": {"logs": [f"first line\n{MARKUP}"]},
}


def page_of(folder, tmp_path):
    assert tool("report", folder, "-o", tmp_path / "page.html").code == 0
    return (tmp_path / "page.html").read_text()


def test_a_captures_folder_gives_its_account_findings_and_diagnoses(tmp_path):
    (tmp_path / "profile.json").write_text(json.dumps(PROFILE))
    diagnoses = why_document(case("blur/captured", finding("uncoalesced", 3)), case("sum/captured"))
    (tmp_path / "why.json").write_text(json.dumps(diagnoses))
    page = page_of(tmp_path, tmp_path)
    text = text_of(page)
    for words in ("kernels for 25.0% of it", "75.0%", "an estimated 250 ms at stake", "exit code 3"):
        assert words in text
    assert text.index("Batch.") < text.index("uncoalesced on q") < text.index("sum/captured")
    assert MARKUP not in page and text.count(MARKUP) == 4 and "first line\n" in page


def test_a_profile_without_an_account_shows_its_kernels(tmp_path):
    text = text_of(page_of(STORED, tmp_path))
    assert "spin/experiment.toml" in text and "The run took" not in text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (None, "has a profile.json"),
        ({"capture_format": 2}, "capture_format"),
        ({"findings": [1]}, "findings"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, change, words):
    if change:
        (tmp_path / "profile.json").write_text(json.dumps(PROFILE | change))
    run = tool("report", tmp_path, "-o", tmp_path / "page.html")
    assert run.code == 2 and words in run.errors
