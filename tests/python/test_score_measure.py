import json
import shlex
import subprocess
import sys
import tomllib
from unittest import mock

import pytest
from clwhy_maintainers.pairs import load_pairs
from clwhy_maintainers.score_runs import Bench
from made_up import ROOT, tool

CAUSES = """
[pairs]
good = { kinds = ["atomics"], harmless = false }
broken = { kinds = ["atomics"], harmless = true }
[ladders]
step = { slow = "F/slow", fixed = "F/fast", kinds = ["atomics"], harmless = false }
gone = { slow = "F/absent", fixed = "F/other", kinds = ["atomics"], harmless = false }
"""


@pytest.fixture
def pairs(tmp_path):
    root = tmp_path / "my pairs"
    for name in ("good", "broken"):
        (root / name).mkdir(parents=True)
        (root / name / "pair.toml").touch()
        (root / name / "kernel.cl").write_text("// slow\nadd();  // slow\nrest();  // slower\n")
    (root / "causes.toml").write_text(CAUSES)
    return root


@pytest.fixture
def measure(tmp_path, pairs, monkeypatch):
    bench, log = tmp_path / "bench", tmp_path / "log"
    fake = shlex.join([sys.executable, "-S", str(ROOT / "tests/python/fake_bench.py")])
    bench.write_text(f'#!/bin/sh\nexec {fake} "$@"\n')
    bench.chmod(0o755)
    monkeypatch.setenv("FAKE_LOG", str(log))
    monkeypatch.chdir(tmp_path)

    def run(*flags, output="score.json", device="A"):
        log.write_text("")
        where = ("--bench", "bench", "--pairs", pairs, "--device", device, "-o", output)
        result = tool("score", "measure", *where, *flags)
        result.calls = log.read_text().splitlines()
        result.text = (tmp_path / output).read_text() if (tmp_path / output).exists() else ""
        result.rows = {row["name"]: row for row in json.loads(result.text or "{}").get("pairs", [])}
        return result

    return run


def test_every_pair_gets_a_row_with_no_paths_or_sources(measure, tmp_path):
    run = measure()
    assert run.code == 1
    assert {name: row["real_gain"] for name, row in run.rows.items()} == pytest.approx(
        {"good": 4, "broken": 4, "step": 3, "gone": None}
    )
    assert run.rows["good"]["slow_lines"] == run.rows["good"]["why"]["findings"][0]["places"]
    assert run.rows["broken"]["error"] == "exit code 1: error: kernel.cl includes gone.h"
    assert "sources" not in run.text and str(tmp_path) not in run.text
    assert run.calls[4:] == ["time F/slow F/fast F/absent F/other", "why F/slow"]


def test_someone_elses_kernel_is_credited_and_never_quoted(measure, pairs):
    quoting = measure("--only=good").rows["good"]["why"]["findings"][0]
    origin = 'origin = { repository = "a/b", kernel = "k", size = "64", expert = "published" }'
    (pairs / "causes.toml").write_text(CAUSES.replace("good = {", f"good = {{ {origin},"))
    run = measure("--only=good")
    assert quoting["title"] and quoting["title"] not in run.text
    assert run.rows["good"]["why"]["findings"][0]["speedup"] == quoting["speedup"]
    shown = tool("score", "show", "--patches", "score.json").out
    assert "| k of a/b (64) |" in shown and ", published |" in shown


def test_measuring_needs_only_the_standard_library(measure, pairs, tmp_path):
    flags = ["--bench", tmp_path / "bench", "--pairs", pairs, "--device=A", "-o", tmp_path / "bare.json"]
    command = [sys.executable, "-S", "-m", "clwhy_maintainers.score", "measure", "--only=good|step", *flags]
    subprocess.run(command, cwd=ROOT / "tools", check=True)
    assert (tmp_path / "bare.json").read_text() == measure("--only=good|step").text


def test_gains_are_reused_for_unchanged_pairs_on_the_same_device(measure, pairs):
    measure()
    reuse = ("--gains", "score.json", "--only", "good|step")
    run = measure(*reuse, output="new.json")
    assert (run.code, run.calls) == (0, ["why good/slow", "why F/slow"])
    assert "not of A and B" in measure(*reuse, output="new.json", device="B").errors
    assert "would overwrite" in measure(*reuse).errors
    (pairs / "good/kernel.cl").write_text("changed")
    assert measure(*reuse, output="new.json").calls[0] == "time good/compare/fixed"


def test_an_interrupted_run_keeps_its_rows_and_can_go_on(measure):
    with mock.patch.object(Bench, "real_gain", side_effect=[4, KeyboardInterrupt]):
        run = measure()
    assert (run.code, list(run.rows)) == (130, ["good"])
    run = measure("--keep", "score.json")
    assert len(run.rows) == 4 and "why good/slow" not in run.calls
    run = measure("--keep", "score.json", "--only", "good")
    assert (len(run.rows), run.calls) == (4, ["time good/compare/fixed", "why good/slow"])


def test_parts_of_one_device_merge_into_the_whole(measure, pairs, tmp_path):
    whole = measure().text
    measure("--only", "step|gone", output="a.json")
    measure("--only", "good|broken", output="b.json")
    measure("--only", "good", output="other.json", device="B")
    merge = ("score", "merge", "--pairs", pairs, "-o", "merged.json", "a.json")
    assert tool(*merge, "b.json").code == 0
    assert "not of A and B" in tool(*merge, "other.json").errors
    assert (tmp_path / "merged.json").read_text() == whole


def test_explain_is_scored_by_the_times_of_a_score_of_why(measure, pairs, tmp_path, monkeypatch):
    def explain(score="score.json"):
        return tool("score", "explain", "--bench", "bench", "--pairs", pairs, score, "-o", "explained.json")

    measure()
    assert "no times of broken" in explain().errors
    (pairs / "broken/pair.toml").unlink()
    (pairs / "causes.toml").write_text(CAUSES.replace("broken", "#").replace("gone", "#"))
    run = explain()
    assert (run.code, "2 of 2 (100%) | yes" in run.out, "Alarms: good/fixed (atomics)" in run.out) == (
        0,
        True,
        True,
    )
    written = (tmp_path / "explained.json").read_text()
    lines = [{"file": "kernel.cl", "line": 2}]
    assert json.loads(written)["pairs"][0]["slow"] == {
        "kind": "atomics",
        "places": lines,
        "estimated_seconds": 0.004,
    }

    (tmp_path / "copy.json").write_text(written)
    assert "a score of --explain, not of --why" in explain("copy.json").errors
    monkeypatch.setenv("FAKE_UNEXPLAINED", "good/fixed")
    run = explain()
    assert (run.code, "good: --explain_out has no case good/fixed" in run.errors) == (2, True)
    assert (tmp_path / "explained.json").read_text() == written


def test_a_refused_run_writes_nothing(measure, pairs):
    runs = {
        "no such device": measure(device="none"),
        "no pair matches": measure("--only", "nothing"),
        "--only": measure("--only", "("),
    }
    for cause, text in {
        "good has no labels": CAUSES.replace("good", "#"),
        '"kinds"': CAUSES.replace('["atomics"]', "[]"),
        "causes.toml": "[",
    }.items():
        (pairs / "causes.toml").write_text(text)
        runs[cause] = measure()
    for cause, run in runs.items():
        assert (run.code, cause in run.errors, run.text) == (2, True, "")


def test_the_project_s_pairs_are_as_the_score_expects():
    result = (ROOT / "results/h100/result.json").read_text()
    for pair in load_pairs(ROOT / "tests/pairs"):
        if pair.folder is None:
            assert f'"{pair.slow}/manual_time"' in result and f'"{pair.fixed}/manual_time"' in result
            continue
        experiment = tomllib.loads((pair.folder / "pair.toml").read_text())
        assert experiment["name"] == pair.name and experiment["check"]
        assert [variant["name"] for variant in experiment["variant"]] == ["slow", "fixed"]
        in_launch = pair.labels.kinds[0] in ("group_shape", "underfilled", "launch_overhead")
        assert bool(pair.labels.slow_lines) != in_launch, pair.name
