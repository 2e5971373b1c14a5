import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import HAS_SIMULATOR, SMALL_DEVICE_IN_REAL_TIME


@pytest.fixture
def checkout(bench):
    """A copy of the sources, so that the real ones and their build stay as they are."""
    copy = bench.folder / "checkout"
    left_out = shutil.ignore_patterns(".*", "build", "build[-_]*", "results", "__pycache__")
    shutil.copytree(bench.root, copy, ignore=left_out)
    return copy


def new_fixture(checkout, name):
    return subprocess.run([checkout / "tools/new-fixture", name], capture_output=True, text=True)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_bad_or_taken_name_is_refused_and_nothing_is_overwritten(checkout):
    (checkout / "bench/effects/my_notes.cpp").write_text("// mine")
    before = files_of(checkout)
    causes = dict.fromkeys(["", "lower", "Two Words", "../Up", "Été", "A" * 41], "must be a capital")
    causes |= {
        "Transpose": "is taken",
        "TRANSPOSE": "is taken",
        "TransposeTwice": "contain",
        "Trans": "contain",
        "MyNotes": "exists",
    }
    for name, cause in causes.items():
        run = new_fixture(checkout, name)
        assert run.returncode == 2
        assert cause in run.stderr
    assert files_of(checkout) == before

    assert new_fixture(checkout, "MyIdea").returncode == 0
    added = {str(path.relative_to(checkout)) for path in files_of(checkout).keys() - before.keys()}
    assert added == {"bench/effects/my_idea.cpp", "kernels/effects/my_idea.cl"}
    assert "is taken" in new_fixture(checkout, "MyIdea").stderr


@pytest.mark.cpu_only
@pytest.mark.full
@pytest.mark.skipif(not HAS_SIMULATOR, reason="its last step needs Oclgrind")
def test_the_guide_goes_from_a_hypothesis_to_its_verdict(bench, checkout):
    steps = re.findall(r"```sh\n(.*?)```", (checkout / "docs/new-fixture.md").read_text(), re.DOTALL)
    environment = (
        os.environ
        | SMALL_DEVICE_IN_REAL_TIME
        | {
            "CMAKE_CXX_COMPILER_LAUNCHER": str(Path(__file__).with_name("reuse_object.sh")),
            "ORIGINAL": str(bench.root),
            "COPY": str(checkout),
            "BUILT": str(bench.build.resolve()),
            "CLWHY_BUILD": str(checkout / "build"),
            "XDG_CONFIG_HOME": str(bench.folder / "config"),
        }
    )
    printed = []
    for step in steps:
        # Any verdict will do, so the timed runs need neither their full size nor their full time.
        script = (
            step if "--check" in step else step.replace("--benchmark_filter", "--quick --benchmark_filter")
        )
        run = subprocess.run(
            ["bash", "-ec", script], cwd=checkout, env=environment, capture_output=True, text=True
        )
        assert run.returncode == 0, script + run.stdout + run.stderr
        printed.append(run.stdout)

    _, first_run, edited_run, checks = printed
    verdict = (
        r"16 vs 1 elements per work-item: "
        r"(\d+(\.\d+)?\N{MULTIPLICATION SIGN} (faster|slower)|no practical difference|inconclusive)"
    )
    assert re.search(verdict, first_run)
    assert re.search(verdict, edited_run)
    assert "step * get_global_size(0)" in (checkout / "kernels/effects/coarsening.cl").read_text()
    assert "4 clean, 0 faulty" in checks
    assert re.search(r"PASSED  \] [1-9]", checks)
    rows = json.loads((checkout / "coarsening.json").read_text())["benchmarks"]
    assert [row["max_error"] for row in rows] == [0] * 7
