import json
from pathlib import Path

from made_up import MARKUP, text_of, tool

RESULTS = Path(__file__).resolve().parents[2] / "results"
FACTS = {
    "describe_format": 1,
    "context": {"device": MARKUP},
    "simd_width": 32,
    "bank_count": None,
    "line_bytes": 128,
    "caches": [{"bytes": 262144, "latency_ns": 20.5, "read_GBps": None}],
    "memory": {"latency_ns": 400, "read_GBps": 3000},
    "driver_claims": {"line_bytes": 64},
}


def report(folder, document):
    (folder / "in.json").write_text(json.dumps(document))
    done = tool("report", folder / "in.json", "-o", folder / "report.html")
    return done.code, "" if done.code else (folder / "report.html").read_text()


def test_a_description_has_a_page(tmp_path):
    _, page = report(tmp_path, FACTS)
    assert MARKUP not in page
    for words in ("SIMD width 32", "not shown", "128 bytes the driver says 64", "Cache 1 256 KiB 20.5 ns"):
        assert words in text_of(page)


def test_a_run_shows_its_description_before_its_costs(tmp_path):
    run = json.loads((RESULTS / "pocl/result.json").read_text())
    run["benchmarks"] = run["benchmarks"][:1]
    run["context"]["description"] = FACTS
    _, page = report(tmp_path, run)
    assert page.index("SIMD width") < page.index("What matters most")


def test_a_damaged_description_is_refused(tmp_path):
    for change in ({"describe_format": 2}, {"caches": 3}, {"simd_width": "wide"}):
        assert report(tmp_path, FACTS | change)[0] == 2
