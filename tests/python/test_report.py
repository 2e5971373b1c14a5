import os
import re
import subprocess
from pathlib import Path

import pytest
from clwhy_tools.questions import QUESTIONS
from made_up import ROOT, error, paired, row, tool, write
from playwright.sync_api import sync_playwright

MARKUP = "<img src=x onerror=alert(1)>{{ 7*7 }}</script>"
SHAPES = "Transpose/compare/group_shape/size:64x64"
ROWS = [
    paired("Banks/compare/a", "slower", 3, "Small cost"),
    paired("Sectors/compare/a", "slower", 9, "Large cost", "whole sectors move"),
    paired("Sectors/compare/b", "inconclusive", 20, "Noisy", spread=30),
    paired(SHAPES, "slower", 20),
    row("Transpose/naive/size:6400x6400/group:4x64", 123),
    error("Transpose/compare/scattered_reads/size:64x64", "wrong at element 3"),
    error("Transpose/peer_cublas/size:64x64", "skipped: no CUDA"),
    row("Odd" + "x" * 200 + "/" + MARKUP, label=MARKUP),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CLWHY_CHROMIUM"))


@pytest.fixture
def show(browser, tmp_path, capsys):
    def open_report(*runs, width=1200, **context):
        paths = [write(tmp_path / f"run{index}.json", rows, **context) for index, rows in enumerate(runs)]
        output = tmp_path / "report.html"
        assert tool(capsys, "report", *paths, "-o", output).code == 0
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(output.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [output.as_uri()]
        return page

    return open_report


@pytest.mark.parametrize("width", [360, 1400])
def test_the_page_fits_its_plots_load_and_names_stay_text(show, width):
    page = show(ROWS, ROWS[:4], width=width, device=MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("document.images.length > 0 && [...document.images].every(i => i.naturalWidth)")
    assert page.locator("script, [onerror]").count() == 0
    assert page.locator("h2").first.inner_text() == MARKUP
    assert MARKUP in page.inner_text("#fixtures")


def test_costs_are_ranked_and_unclear_cases_are_shown_as_such(show):
    page = show(ROWS)
    large, small = page.locator(".costs li").all_inner_texts()
    assert "Large cost" in large and "Inferred cause: whole sectors move" in large
    assert "Small cost" in small and "cause" not in small
    assert "1 failed 1 skipped 1 inconclusive" in page.inner_text(".device")
    assert "no CUDA" in page.inner_text("#fixtures")
    assert "failed wrong at element 3" in page.inner_text("#question-5 .answer")
    assert re.search(r"24 ms\s+123 µs", page.inner_text("#question-5"))
    assert "not in this run" in page.inner_text("#question-1")


@pytest.mark.parametrize(
    ("verdict", "ratio", "sentence", "agreement"),
    [
        ("slower", 20, "20. slower than 8x32", "Reproduced."),
        ("slower", 3, "3. slower than 8x32", "Same direction, much weaker."),
        ("faster", 0.5, "2. faster than 8x32", "Not reproduced: the opposite."),
        ("no practical difference", 1, "practically as fast as 8x32", "Not reproduced."),
        ("inconclusive", 1.03, "not clearly different", "Undecided."),
    ],
)
def test_the_answer_follows_the_measurement(show, verdict, ratio, sentence, agreement):
    text = show([paired(SHAPES, verdict, ratio)]).inner_text("#question-5 .answer")
    assert re.search(sentence, text)
    assert agreement in text


def test_every_comparison_of_the_questions_is_a_case_of_the_suite():
    bench = Path(os.environ.get("CLWHY_BUILD", ROOT / "build")) / "bench"
    listed = subprocess.check_output([bench, "--benchmark_list_tests"], text=True).replace("/manual_time", "")
    patterns = [f"^{own.fixture}/{part.pattern}" for own in QUESTIONS for part in (*own.points, *own.figures)]
    assert [pattern for pattern in patterns if not re.search(pattern, listed, re.MULTILINE)] == []
