import os
import re

import pytest
from made_up import MARKUP, new, old, text_of, tool, without_limit, write
from playwright.sync_api import sync_playwright

SHAPES = "Transpose/compare/group_shape/size:64x64"


def mixed(rows):
    return [
        rows.paired("BankConflict/compare/a", "slower", 3, "Small cost"),
        rows.paired("Coalescing/compare/a", "slower", 9, "Large cost", "whole sectors move"),
        rows.paired("Coalescing/compare/b", "inconclusive", 20, "Noisy", spread=30),
        rows.paired(SHAPES, "slower", 20),
        rows.row("Transpose/naive/size:6400x6400/group:4x64", 123, GBps=0),
        rows.failed("Transpose/compare/scattered_reads/size:64x64", "wrong at element 3"),
        rows.skipped("Transpose/peer_cublas/size:64x64", "no CUDA"),
    ]


def write_report(folder, *runs, **context):
    paths = [write(folder / f"run{index}.json", rows, **context) for index, rows in enumerate(runs)]
    assert tool("report", *paths, "-o", folder / "report.html").code == 0
    return folder / "report.html"


@pytest.fixture
def report(tmp_path):
    return lambda *runs, **context: write_report(tmp_path, *runs, **context).read_text()


def part(page, start, end):
    return text_of("<" + page.split(start, 1)[1].split(end, 1)[0])


@pytest.mark.full
def test_in_a_browser_the_page_fits_its_plots_load_and_names_stay_text(tmp_path):
    odd = "Odd" + "x" * 200 + "/" + MARKUP
    texts = dict.fromkeys(("variant", "description", "change", "cause"), MARKUP)
    axes = {"params": {MARKUP: MARKUP}, "axes": [{"name": MARKUP, "unit": MARKUP, "kind": "plain"}]}
    later = [
        *mixed(new)[:4],
        new.paired("F/compare/a", "slower", 2) | texts | axes | {"fixture": MARKUP, "notes": [MARKUP]},
        new.failed("F/b", MARKUP, description=MARKUP),
    ]
    context = {"device": MARKUP, "missing_ceilings": {MARKUP: MARKUP}, "complete": False}
    output = write_report(tmp_path, [*mixed(old), old.row(odd, label=MARKUP)], later, **context)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=os.environ.get("CLWHY_CHROMIUM")).new_page(
            offline=True
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(output.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [output.as_uri()]
        for width in (360, 1400):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("document.images.length > 0 && [...document.images].every(i => i.naturalWidth)")
        assert page.locator("script, [onerror]").count() == 0
        assert page.locator("h2").first.inner_text() == MARKUP
        assert MARKUP in page.inner_text("#fixtures")
        assert page.locator(".alarm").first.bounding_box()["y"] < 400


def test_costs_are_ranked_and_unclear_cases_are_shown_as_such(report, rows):
    page = report(mixed(rows))
    large, small = map(text_of, page.split('"costs effect"')[1].split("</ol>")[0].split("<li>")[1:])
    assert "Large cost" in large and "Inferred cause: whole sectors move" in large
    assert "Small cost" in small and "cause" not in small
    assert "20x slower" in part(page, '"costs workload"', "</ol>")
    assert "1 failed 1 skipped 1 inconclusive" in part(page, 'class="device"', "</section>")
    assert "no CUDA" in part(page, 'id="fixtures"', "</section>")
    assert "failed wrong at element 3" in part(page, 'class="answer"', "</ul>")
    assert "24 ms 123 µs" in part(page, 'id="question-5"', "</section>")
    assert "not in this run" in part(page, 'id="question-5"', "</section>")
    assert set(re.findall(r"question-(\d)", page)) == {"5"}
    assert 'class="alarm"' not in page and "simulator" not in page


@pytest.mark.parametrize(
    ("verdict", "ratio", "sentence", "agreement"),
    [
        ("slower", 20, "20x slower than 8x32", "Reproduced."),
        ("slower", 3, "3x slower than 8x32", "Same direction, much weaker."),
        ("faster", 0.5, "2x faster than 8x32", "Not reproduced: the opposite."),
        ("no practical difference", 1, "practically as fast as 8x32", "Not reproduced."),
        ("inconclusive", 1.03, "not clearly different", "Undecided."),
    ],
)
def test_the_answer_opens_the_question_and_follows_the_measurement(
    report, rows, verdict, ratio, sentence, agreement
):
    page = report([rows.paired(SHAPES, verdict, ratio)])
    opening = re.search(r'id="question-5">\s*<h2>.*?</h2>\s*<p class="lead">(.*?)</p>', page)[1]
    assert sentence in text_of(opening)
    details = part(page, 'class="answer"', "<table")
    assert sentence in details and agreement in details


def test_only_runs_with_a_question_s_rows_answer_it(report):
    page = report([new.paired("F/compare/a", "slower", 2)], [new.paired(SHAPES, "slower", 2)])
    assert re.findall(r'class="lead"><b>(\w+)', page) == ["run1"]


@pytest.mark.parametrize(
    ("context", "fields", "caution"),
    [
        ({"device_kind": "simulator"}, {}, "is a simulator"),
        ({"device_kind": "other", "platform": "Oclgrind"}, {}, "is a simulator"),
        ({"ceilings_are_cached": True}, {}, "ceilings are the cache's"),
        ({"quick": True}, {}, "A quick run"),
        ({}, {"bound": "impossible"}, "beat a ceiling"),
        ({}, {"events_distrusted": True}, "event times disagree"),
        ({}, {"notes": ["impossible", "event times disagree with the host clock"]}, ""),
    ],
)
def test_cautions_come_from_fields(report, context, fields, caution):
    page = report([new.paired("F/compare/a", "slower", 2, **fields)], **context)
    cautions = re.findall(r'<p class="caution">(.*?)</p>', page)
    assert [caution in text_of(text) for text in cautions] == [True] * bool(caution)


@pytest.mark.parametrize("reached", [0, 1])
def test_an_incomplete_run_is_announced_first(report, reached):
    page = report([new.paired("F/compare/a", "slower", 2)] * reached, complete=False, cases_planned=9)
    top = text_of(page.split("<main>")[1].split("<section")[0])
    assert top.startswith("This run is incomplete.") and f"{reached} of 9 cases" in top


def test_a_run_without_ceilings_is_reported_with_the_reasons(report):
    row = without_limit(new.row("F/tuned", bound="bound unknown", GFLOPS=7, description="Four at once"))
    page = report([row], ceilings={}, missing_ceilings={"copy_GBps": "groups of 256 are refused"})
    assert "“Copy” was not measured: groups of 256 are refused" in text_of(page)
    assert "not measured" in part(page, 'class="ceilings"', "</dl>")
    assert "F/tuned Four at once bound unknown · not cached 100 µs 500 GB/s" in text_of(page)
    assert "of limit" not in page and "Roofline" not in page
