import subprocess
import sys

import pytest
from made_up import ROOT, new, tool, write
from made_up_why import finding, gain, save, score_document, scored

ATOMICS = finding("atomics", 2)
BOUND = "upper_bound"


@pytest.fixture
def show(tmp_path):
    def text(*pairs, **fields):
        run = tool("score_why", "show", save(tmp_path / "score.json", score_document(*pairs, **fields)))
        assert (run.code, run.errors) == (0, "")
        return run.out.replace("\N{MULTIPLICATION SIGN}", "x").replace("\N{EN DASH}", "-")

    return text


@pytest.mark.parametrize(
    ("pair", "ending"),
    [
        (scored("p", 2, ATOMICS), "2x | atomics | fix | 2x | +0% | - | hit"),
        (scored("p", 2, finding("atomics", 2.5, file="./kernel.cl")), "+25% | - | hit"),
        (scored("p", 2, finding("atomics", 1.4, "what_if")), "-30% | - | miss: off by over 25%"),
        (scored("p", 2, finding("atomics", 2, line=3)), "miss: wrong line"),
        (scored("p", 2, finding("atomics", 2, file="other.h")), "miss: wrong line"),
        (scored("p", 2, finding("atomics", 2, line=3), lines=()), "hit"),
        (
            scored("p", 2, finding("barriers", 3), ATOMICS),
            "barriers | fix | 3x | +0% | - | miss: wrong cause",
        ),
        (scored("p", 1.2), "miss: no finding"),
        (scored("p", 1.19), "not scored: a small gain"),
        (scored("p", 2, finding("atomics", 1.8, BOUND)), "1.8x | - | - | hit"),
        (scored("p", 2, finding("atomics", 1.7, BOUND)), "miss: bound of 1.7x too low"),
        (scored("p", 2, ATOMICS, finding("barriers", 1.1, BOUND)), "hit"),
        (scored("p", 4, ATOMICS, ATOMICS, combined=gain(4.4)), "-50% | +10% | miss: off by over 25%"),
        (scored("p", 2, ATOMICS, finding("barriers", 2), combined=gain(4)), "+0% | - | hit"),
        (scored("p", 1.04, finding("atomics", 1.15)), "miss: false alarm, atomics at 1.15x"),
        (scored("p", 1.04, finding("atomics", 1.14)), "hit: no alarm"),
        (scored("p", 1.05, ATOMICS), "not scored: a small gain"),
        (scored("p", 2, error="exit code 1"), "miss: exit code 1"),
        (scored("p", 2, status="failed", reason="crashed"), "miss: failed: crashed"),
        (scored("p", None, error="no fp64"), "not scored: no fp64"),
    ],
)
def test_a_pair_is_judged_by_its_measured_gain(show, pair, ending):
    assert show(pair).endswith(f" | {ending} |\n")


def test_the_targets_count_misses(show):
    text = show(
        scored("exact", 2, ATOMICS),
        scored("near", 2, finding("atomics", 2.2)),
        scored("split", 4, ATOMICS, ATOMICS, combined=gain(4)),
        scored("low", 9, finding("atomics", 2, BOUND)),
        scored("crash", 2, error="signal"),
        scored("alarm", 1, ATOMICS),
        scored("other", 0.9, finding("barriers", 1.5)),
        scored("silent", 1, error="signal"),
        pair_count=9,
    )
    assert [line.split(" | ", 2)[2] for line in text.splitlines()[2:6]] == [
        "4 of 5 (80%) | no |  |",
        "2 of 3 (67%), median error 10.0% | no | 3 of 3 (100%), median error 0.0% |",
        "1 of 1 | no |  |",
        "1 of 2 | no |  |",
    ]
    for note in ("Only 8 of 9 pairs", "row: low, crash.", "other (barriers at 1.5x)", ": crash, silent."):
        assert note in text


def test_targets_are_met_only_where_there_is_evidence(show):
    pairs = [scored("a", 2, ATOMICS), scored("b", 2, finding("atomics", 3, BOUND)), scored("c", 1)]
    assert (show(*pairs).count("| yes |"), show().count("| yes |")) == (4, 0)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a file of score-why"),
        (score_document(why_score_format=2), "why_score_format is 2"),
        (score_document(scored("p", "2")), '"real_gain" of p'),
        (score_document(scored("p", 2, findings=3)), '"findings" of p/slow'),
    ],
)
def test_a_damaged_score_is_refused(tmp_path, document, cause):
    run = tool("score_why", "show", save(tmp_path / "score.json", document))
    assert run.code == 2 and "score.json: " in run.errors and cause in run.errors


def test_the_manual_takes_only_a_whole_score(tmp_path):
    write(tmp_path / "results/h100/result.json", [new.row("F/a")])
    page, score = tmp_path / "README.md", tmp_path / "results/h100/why_score.json"
    page.write_text("<!-- table: why_score -->\n<!-- end -->\n<!-- table: why_pairs -->\n<!-- end -->\n")
    assert "needs results/h100/why_score.json" in tool("tables", "--root", tmp_path).errors
    save(score, score_document(scored("p", 2, ATOMICS), pair_count=2))
    assert "1 of 2 pairs" in tool("tables", "--root", tmp_path).errors
    save(score, score_document(scored("p", 2, ATOMICS)))
    codes = [tool("tables", "--root", tmp_path, *flags).code for flags in (["--check"], [], ["--check"])]
    assert codes == [1, 0, 0]
    assert "1 of 1 (100%)" in page.read_text() and "| p | atomics |" in page.read_text()
    assert "score-why show" in tool("report", score, "-o", tmp_path / "report.html").errors


def test_it_needs_only_the_standard_library(tmp_path):
    score = save(tmp_path / "score.json", score_document())
    for command in ([sys.executable, "-S", "-m", "clwhy_tools.score_why"], [ROOT / "tools/score-why"]):
        assert b"| pair |" in subprocess.check_output([*command, "show", score], cwd=ROOT / "tools")
