import subprocess

import pytest
from clwhy_maintainers.score_file import encoded, parse_score
from clwhy_tools.loading import load
from made_up import ROOT, new, tool, write
from made_up_why import finding, gain, places, save, score_document, scored

ATOMICS = finding("atomics", 2)
BOUND = "upper_bound"


@pytest.fixture
def show(tmp_path):
    def text(*pairs, **fields):
        run = tool("score", "show", save(tmp_path / "score.json", score_document(*pairs, **fields)))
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


def test_patches_are_held_against_the_experts(tmp_path):
    steps = [gain(3) | {"kind": "atomics", "transform": "privatise", "fixture": ""}]
    pairs = [
        scored("beaten", 2, best_fix=gain(4) | {"kinds": ["atomics"], "steps": steps}),
        scored("unpatched", 8),
        scored("minor", 1.4),
    ]
    run = tool("score", "show", "--patches", save(tmp_path / "score.json", score_document(*pairs)))
    assert (run.code, run.errors) == (0, "")
    assert "| 50% | no |" in run.out and "| 1 of 2 (50%) | no |" in run.out
    assert "unpatched (12%)" in run.out and "| 200% | privatise |" in run.out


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


def test_an_estimate_needs_the_kind_and_the_line_and_any_major_one_is_an_alarm(tmp_path):
    def first(kind, line=3, seconds=2e-4):
        return {"kind": kind, "places": places(line)["places"], "estimated_seconds": seconds}

    def pair(name, real_gain, slow, fixed=None):
        labels = {"kinds": ["bank_conflicts"], "slow_lines": places(3)["places"]}
        real = {"real_gain": real_gain, "real_seconds": real_gain * 1e-4}
        return {"name": name, **labels, **real, "slow": slow, "fixed": fixed or first("", seconds=1e-4)}

    found = first("bank_conflict")
    pairs = [
        pair("hit", 2, found),
        pair("elsewhere", 2, first("bank_conflict", line=9)),
        pair("other", 2, first("atomics", seconds=9e-4), fixed=found),
        pair("harmless", 1, first("atomics")),
        pair("between", 1.1, found),
    ]
    score = save(tmp_path / "score.json", {"explain_score_format": 1, "device": "GPU", "pairs": pairs})
    text = tool("score", "show", score).out
    for expected in (
        "1 of 3 (33%) | no",
        "2 of 6 (33%) | no",
        "9 of 10",
        "Missed: elsewhere (bank_conflict), other (atomics).",
        "Alarms: harmless/slow (atomics), other/fixed (bank_conflict).",
        "miss: wrong line",
    ):
        assert expected in text


def test_a_measured_finding_needs_the_very_kind_of_its_label(show):
    pair = scored("p", 2, finding("integer_division", 2)) | {"kinds": ["run_time_arguments"]}
    assert show(pair).endswith("miss: wrong cause |\n")


def test_the_published_scores_are_written_back_as_they_were_read():
    paths = list(ROOT.glob("results/**/*_score.json"))
    assert {path.name for path in paths} == {"why_score.json", "explain_score.json"}
    for path in paths:
        assert encoded(load(path, parse_score)) == path.read_bytes(), path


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
    run = tool("score", "show", save(tmp_path / "score.json", document))
    assert run.code == 2 and "score.json: " in run.errors and cause in run.errors


def test_the_manual_takes_only_a_whole_score(tmp_path):
    write(tmp_path / "results/h100/result.json", [new.row("F/a")])
    page, score = tmp_path / "README.md", tmp_path / "results/h100/why_score.json"
    page.write_text("<!-- table: why_score -->\n<!-- end -->\n")
    assert "needs results/h100/why_score.json" in tool("tables", "--root", tmp_path).errors
    save(score, score_document(scored("p", 2, ATOMICS), pair_count=2))
    assert "1 of 2 pairs" in tool("tables", "--root", tmp_path).errors
    save(score, score_document(scored("p", 2, ATOMICS)))
    codes = [tool("tables", "--root", tmp_path, *flags).code for flags in (["--check"], [], ["--check"])]
    assert codes == [1, 0, 0]
    assert "1 of 1 (100%)" in page.read_text()
    assert "score-why show" in tool("report", score, "-o", tmp_path / "report.html").errors


def test_the_scripts_work_from_any_folder(tmp_path):
    save(tmp_path / "score.json", score_document())
    assert b"| pair |" in subprocess.check_output(
        [ROOT / "tools/score-why", "show", "score.json"], cwd=tmp_path
    )
    assert b"--check" in subprocess.check_output([ROOT / "tools/tables", "--help"], cwd=tmp_path)
