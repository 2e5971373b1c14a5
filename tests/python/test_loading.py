import json

import pytest
from clwhy_tools.loading import load_run, load_runs
from made_up import aggregates, error, paired, row, tool, write


def only_case(tmp_path, rows):
    (case,) = load_run(write(tmp_path / "run.json", rows)).cases.values()
    return case


@pytest.mark.parametrize(("unit", "time"), [("ns", 2e6), ("us", 2e3), ("ms", 2), ("s", 2e-3)])
def test_every_time_unit_gives_seconds(tmp_path, unit, time):
    assert only_case(tmp_path, [row("F/a", time, time_unit=unit)]).timing.median == pytest.approx(2e-3)


def test_a_bom_crlf_and_nan_are_read(tmp_path):
    path = write(tmp_path / "run.json", [row("F/a", 7, max_error=float("nan"))])
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_run(path).cases["F/a"].timing.median == pytest.approx(7e-6)


def test_repetitions_and_their_aggregates_alone_give_one_timing(tmp_path):
    summary = aggregates("F/a", 20, 10, repetitions=3)
    for rows in ([row("F/a", time) for time in (10, 30, 20)] + summary, summary):
        case = only_case(tmp_path, rows)
        assert (case.timing.median, case.timing.deviation) == pytest.approx((20e-6, 10e-6))
        assert (case.name.text, case.timing.repetitions, case.counters["GBps"]) == ("F/a", 3, 2500)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([error("F/a", "skipped: why")], "skipped"),
        ([row("F/a", skipped=True, skip_message="skipped: why")], "skipped"),
        ([row("F/a"), error("F/a", "why")], "failed"),
    ],
)
def test_skips_of_every_library_version_differ_from_failures(tmp_path, rows, status):
    case = only_case(tmp_path, rows)
    assert (case.status, case.message, case.timing) == (status, "why", None)


def test_repetitions_that_disagree_are_inconclusive_and_have_no_cause(tmp_path):
    rows = [paired("F/compare/a", "slower", 1.2, cause="banks"), paired("F/compare/a", "faster", 0.8)]
    found = only_case(tmp_path, rows).comparison
    assert (found.verdict, found.cause) == ("inconclusive", "")


def test_the_pooled_verdict_of_repetitions_is_the_case_s(tmp_path):
    each = [paired("F/compare/a", "inconclusive", 1.2, spread=1.3)] * 3
    pooled = paired("F/compare/a", "slower", 1.2) | {"run_type": "aggregate", "aggregate_name": "median"}
    found = only_case(tmp_path, [*each, pooled]).comparison
    assert (found.verdict, found.high) == ("slower", pytest.approx(1.212))


def test_runs_get_titles_that_tell_them_apart(tmp_path):
    paths = [write(tmp_path / name, [row("F/a")]) for name in ("h100/result.json", "a/x.json", "b/x.json")]
    assert [run.title for run in load_runs(paths)] == ["h100", "x (2)", "x (3)"]


def document(*rows, **context):
    return json.dumps({"context": context, "benchmarks": rows}).encode()


BAD_FILES = {
    "empty": b"",
    "cut short": document(row("F/a"))[:-9],
    "not JSON;": b"name,iterations\n",
    "not JSON text": b"\x89PNG\xff\xfe",
    "needs a": b"[1, 2]",
    "nested": b"[" * 200_000,
    "no cases": document(),
    "no name": document(3),
    "another Google Benchmark": document({"name": "BM_Sort/8", "real_time": 1, "time_unit": "ns"}),
    "format_version": document(row("F/a"), format_version=2),
    "real_time": document(row("F/a", real_time="fast")),
    "time_unit": document(row("F/a", time_unit=["us"])),
    "ratio": document(row("F/compare/a")),
}


@pytest.mark.parametrize("cause", BAD_FILES)
@pytest.mark.parametrize("name", ["plot", "report", "compare"])
def test_bad_input_gets_one_line_and_loses_nothing(tmp_path, capsys, name, cause):
    bad, output = tmp_path / "bad.json", tmp_path / "output"
    bad.write_bytes(BAD_FILES[cause])
    output.write_text("kept")
    result = tool(capsys, name, bad, *([bad] if name == "compare" else ["-o", output]))
    (line,) = result.errors.splitlines()
    assert cause in line.removeprefix(f"error: {bad}: ")
    assert (result.code, output.read_text()) == (2, "kept")


def test_an_output_never_replaces_an_input(tmp_path, capsys):
    path = write(tmp_path / "run.json", [row("F/a")])
    assert tool(capsys, "report", path, "-o", path).code == 2
    assert "F/a" in load_run(path).cases
