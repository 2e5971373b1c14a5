"""Files of clwhy 0.1.0, whose facts are in names and labels."""

import json

import pytest
from clwhy_tools.answers import answer
from clwhy_tools.charts import plan_charts
from clwhy_tools.loading import parse_run
from clwhy_tools.questions import QUESTIONS
from made_up import ROOT, document, new, old


def case_of(row):
    (case,) = parse_run("run", document([row])).cases.values()
    return case


def test_a_plain_row_gets_every_field():
    notes = ["4096 outputs, groups of 256", "host clock", "event times disagree with the host clock"]
    case = case_of(old.row("Misalignment/read/offset:4", bound="below memory limit", notes=notes))
    assert (case.id.fixture, case.id.variant, case.id.role) == ("Misalignment", "read", "effect")
    assert [(axis.name, axis.unit, axis.kind) for axis in case.id.axes] == [("offset", "bytes", "plain")]
    assert case.params == {"offset": "4", "size": "4096", "group": "256"}
    assert (case.bound, case.residency) == ("below memory limit", "not cached")
    assert (case.clock, case.events_distrusted, case.notes) == ("host", True, (notes[0],))


def test_a_comparison_gets_the_fields_of_a_new_one():
    facts = ("Transpose/compare/padding/size:8x8", "faster", 0.5, "Padded vs not", "banks: none")
    upgraded, written = case_of(old.paired(*facts)), case_of(new.paired(*facts))
    assert vars(upgraded.id) | {"axes": ()} == vars(written.id) | {"axes": ()}
    assert (upgraded.pair, upgraded.comparison) == (written.pair, written.comparison)


@pytest.mark.parametrize(
    ("label", "bound"),
    [("impossible: above the ceiling", "impossible"), ("on the host", "on the host"), ("", "bound unknown")],
)
def test_a_label_s_keyword_is_the_bound(label, bound):
    assert case_of(old.row("F/a", label=label)).bound == bound


@pytest.mark.parametrize(
    ("name", "role", "is_avoidable"),
    [
        ("Transpose/compare/padding", "workload", True),
        ("Transpose/compare/tuned_vs_copy", "baseline", False),
        ("Convolution/compare/gain", "baseline", False),
        ("TensorError/compare/tuned_vs_naive", "workload", False),
        ("Intensity/compare/beyond_the_knee", "effect", False),
        ("Mine/compare/tuned", "user", True),
        ("Mine/compare/tuned_v2", "user", True),
    ],
)
def test_only_the_released_names_have_a_meaning(name, role, is_avoidable):
    case = case_of(old.paired(name, "slower", 2))
    assert (case.id.role, case.pair.is_avoidable) == (role, is_avoidable)


def test_a_workload_s_variants_are_described_by_its_comparisons():
    names = [f"Transpose/{variant}" for variant in ("naive", "tiled", "peer_cublas", "tuned")]
    comparisons = [
        old.paired("Transpose/compare/local_tile", "faster", 0.5, "A tile, against none", sides=names[:2]),
        old.paired("Transpose/compare/tuned_vs_cublas", "faster", 0.5, "Ours, against geam", sides=names[2:]),
    ]
    cases = parse_run("run", document([*map(old.row, names), *comparisons])).cases
    assert [cases[name].id.description for name in names] == ["", "A tile", "geam", ""]


@pytest.mark.parametrize(("platform", "is_simulated"), [("Oclgrind", True), ("An FPGA", False)])
def test_oclgrind_is_a_simulator(platform, is_simulated):
    run = parse_run("run", document([old.row("F/a")], device_kind="other", platform=platform))
    assert (run.is_simulated, run.is_complete) == (is_simulated, True)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("results/*/result.json")), ids=lambda path: path.parent.name
)
def test_a_published_result_opens_whole(path):
    content = json.loads(path.read_text())
    run = parse_run("run", content)
    assert set(run.cases) == {row["run_name"].removesuffix("/manual_time") for row in content["benchmarks"]}
    assert "user" not in {case.id.role for case in run.cases.values()}
    charts = plan_charts([run])
    plotted = {one for chart in charts for one in chart.ids}
    assert [name for name, case in run.cases.items() if case.timing and case.id not in plotted] == []
    assert {image.stem for image in path.parent.glob("*.png")} <= {chart.stem for chart in charts}
    for question in QUESTIONS:
        found = answer(question, run)
        assert all(finding.chosen for finding in found.findings) and all(case for _, case in found.figures)
        own = [chart for chart in charts if chart.fixture == question.fixture]
        assert all(any(map(plot.admits, own)) for plot in question.plots)
