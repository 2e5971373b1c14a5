import json

import pytest
from clwhy_tools.command import Refusal
from clwhy_tools.loading import load_run, load_runs, parse_run
from made_up import new, old, tool, write


def only_case(tmp_path, rows):
    (case,) = load_run(write(tmp_path / "run.json", rows)).cases.values()
    return case


@pytest.mark.parametrize(("unit", "time"), [("ns", 2e6), ("us", 2e3), ("ms", 2), ("s", 2e-3)])
def test_every_time_unit_gives_seconds(tmp_path, unit, time):
    assert only_case(tmp_path, [new.row("F/a", time, time_unit=unit)]).timing.median == pytest.approx(2e-3)


def test_a_bom_crlf_and_nan_are_read(tmp_path, rows):
    path = write(tmp_path / "run.json", [rows.row("F/a", 7, max_error=float("nan"))])
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_run(path).cases["F/a"].timing.median == pytest.approx(7e-6)


def test_repetitions_and_their_aggregates_alone_give_one_timing(tmp_path, rows):
    summary = rows.aggregates("F/a", 20, 10, repetitions=3)
    for own in (rows.repeated(10, 30, 20) + summary, summary):
        case = only_case(tmp_path, own)
        assert (case.timing.median, case.timing.deviation) == pytest.approx((20e-6, 10e-6))
        assert (case.id.name, case.timing.repetitions, case.counters["GBps"]) == ("F/a", 3, 2500)


@pytest.mark.parametrize(
    ("own", "status"),
    [
        ([old.skipped("F/a", "why")], "skipped"),
        ([old.row("F/a", skipped=True, skip_message="skipped: why")], "skipped"),
        ([old.row("F/a"), old.failed("F/a", "why")], "failed"),
        ([new.skipped("F/a", "why", error_occurred=True, error_message="reworded")], "skipped"),
        ([new.row("F/a"), new.failed("F/a", "why")], "failed"),
    ],
)
def test_skips_of_every_library_version_differ_from_failures(tmp_path, own, status):
    case = only_case(tmp_path, own)
    assert (case.status, case.reason, case.timing) == (status, "why", None)


def test_repetitions_that_disagree_are_inconclusive_and_have_no_cause(tmp_path, rows):
    own = [
        rows.paired("F/compare/a", "slower", 1.2, cause="banks"),
        rows.paired("F/compare/a", "faster", 0.8),
    ]
    found = only_case(tmp_path, own).comparison
    assert (found.verdict, found.cause) == ("inconclusive", "")


def test_the_pooled_verdict_of_repetitions_is_the_case_s(tmp_path, rows):
    each = [rows.paired("F/compare/a", "inconclusive", 1.2, spread=1.3)] * 3
    pooled = rows.paired("F/compare/a", "slower", 1.2) | {"run_type": "aggregate", "aggregate_name": "median"}
    found = only_case(tmp_path, [*each, pooled]).comparison
    assert (found.verdict, found.high) == ("slower", pytest.approx(1.212))


def test_a_row_s_fields_count_and_its_name_label_and_notes_do_not(tmp_path):
    row = new.row("F/a/k:1", params={"k": 2.0, "size": "4x4"}, notes=["launch-bound; host clock\x1b"])
    name = "Transpose/compare/tuned/batch:9"
    case = only_case(tmp_path, [row | {"run_name": name, "label": "impossible"}])
    assert (case.id.fixture, case.id.variant, case.id.is_comparison, case.id.step) == ("F", "a", False, None)
    assert (case.id.keys, case.params) == ((("k", "2"),), {"k": "2", "size": "4x4"})
    assert (case.bound, case.clock, case.notes) == ("memory-bound", "events", ("launch-bound; host clock ",))
    assert "problem_bytes" not in case.counters


def test_runs_get_titles_that_tell_them_apart(tmp_path):
    paths = [
        write(tmp_path / name, [new.row("F/a")]) for name in ("h100/result.json", "a/x.json", "b/x.json")
    ]
    assert [run.title for run in load_runs(paths)] == ["h100", "x (2)", "x (3)"]


def document(*rows, **context):
    return json.dumps({"context": context, "benchmarks": rows}).encode()


BAD_FILES = {
    "empty": b"",
    "cut short": document(old.row("F/a"))[:-9],
    "not JSON;": b"name,iterations\n",
    "not JSON text": b"\x89PNG\xff\xfe",
    "needs a": b"[1, 2]",
    "nested": b"[" * 200_000,
    "no cases": document(),
    "no name": document(3),
    "another Google Benchmark": document({"name": "BM_Sort/8", "real_time": 1, "time_unit": "ns"}),
    "format_version": document(old.row("F/a"), format_version=2),
    "real_time": document(old.row("F/a", real_time="fast")),
    "time_unit": document(old.row("F/a", time_unit=["us"])),
    "ratio": document(old.row("F/compare/a")),
    '"role"': document(new.row("F/a", role=1)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
@pytest.mark.parametrize("name", ["plot", "report", "compare"])
def test_bad_input_gets_one_line_and_loses_nothing(tmp_path, name, cause):
    bad, output = tmp_path / "bad.json", tmp_path / "output"
    bad.write_bytes(BAD_FILES[cause])
    output.write_text("kept")
    result = tool(name, bad, *([bad] if name == "compare" else ["-o", output]))
    (line,) = result.errors.splitlines()
    assert cause in line.removeprefix(f"error: {bad}: ")
    assert (result.code, output.read_text()) == (2, "kept")


BAD_FIELDS = {
    **dict.fromkeys(("fixture", "variant", "description", "control", "treatment", "change", "cause"), 3),
    **dict.fromkeys(("status", "role", "step", "bound", "residency", "clock", "verdict"), "other"),
    **dict.fromkeys(("is_comparison", "avoidable", "events_distrusted"), "false"),
    "params": [],
    "axes": ["k"],
    "notes": "one",
    "problem_bytes": -1,
}


def refusal(row, **context):
    with pytest.raises(Refusal) as caught:
        parse_run("run", json.loads(document(row, device="D", **context)))
    return str(caught.value)


def test_a_field_of_the_wrong_type_is_refused_by_name():
    row = new.paired("F/compare/a/k:1", "slower", 2)
    for key, usual in BAD_FIELDS.items():
        for wrong in (usual, None, [[]], float("nan")):
            assert refusal(row | {key: wrong}).startswith(f'"{key}" of F/compare/a/k:1 must be ')
    assert '"reason" of F/a must be text, not 3' in refusal(new.failed("F/a", 3))


@pytest.mark.parametrize(
    ("fields", "context", "message"),
    [
        ({"params": {"k": True}}, {}, '"k" of "params" of F/a/k:1 must be a number or text, not true'),
        ({"params": {}}, {}, '"params" of F/a/k:1 lacks "k"'),
        (
            {"axes": [{"name": "k", "unit": 4, "kind": "plain"}]},
            {},
            '"unit" of "axes" of F/a/k:1 must be text',
        ),
        ({"axes": [{"name": "k", "unit": ""}]}, {}, 'lacks "kind", which must be one of "plain", "scale"'),
        ({}, {"complete": "false"}, '"complete" of the context must be true or false, not "false"'),
        ({}, {"cases_planned": 1.5}, '"cases_planned" of the context must be a whole number'),
        ({}, {"missing_ceilings": ["copy_GBps"]}, '"missing_ceilings" of the context must be an object'),
        ({}, {"missing_ceilings": {"copy_GBps": 0}}, '"copy_GBps" of "missing_ceilings"'),
        ({}, {"ceilings_are_cached": 1}, '"ceilings_are_cached" of the context must be true or false'),
    ],
)
def test_a_wrong_part_of_a_field_or_of_the_context_is_refused_by_name(fields, context, message):
    assert message in refusal(new.row("F/a/k:1", **fields), **context)


def test_an_output_never_replaces_an_input(tmp_path):
    path = write(tmp_path / "run.json", [new.row("F/a")])
    assert tool("report", path, "-o", path).code == 2
    assert "F/a" in load_run(path).cases
