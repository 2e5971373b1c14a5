"""What was written for the first release, or by it, still works. tests/released holds it unchanged."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from program import BUILD, mock

pytestmark = pytest.mark.cpu_only

RELEASED = Path(__file__).resolve().parents[1] / "released"
FIXTURES = BUILD / "tests/released_fixtures"


def listed(run):
    assert run.returncode == 0, run.stderr
    return {name.removesuffix("/manual_time") for name in run.stdout.split()}


def test_its_fixtures_build_and_run(bench):
    chosen = "--benchmark_filter=Hypothesis|ReleasedStaging/.*reuse:4"
    run, rows = bench.measure(
        f"--kernel_dir={RELEASED / 'kernels'}", "--size=300x7", chosen, program=FIXTURES
    )
    assert run.returncode == 0, run.stderr
    assert [row["max_error"] for row in rows.values()] == [0] * 10
    row = rows["Hypothesis/compare/treatment/size:300x7/each:16"]
    assert (row["fixture"], row["variant"], row["params"]) == (
        "Hypothesis",
        "treatment",
        {"size": "300x7", "each": 16},
    )


def test_its_fixtures_still_read_the_workloads_flags(bench):
    flags = (
        "--radius=5",
        "--tensor=3x23",
        "--filter_size=7",
        "--batch=9",
        "--benchmark_filter=SettingsReader",
    )
    _, rows = bench.measure(*flags, program=FIXTURES)
    (row,) = rows.values()
    assert row["params"].items() >= {"radius": 5, "n": 3, "filter": 7, "batch": 9}.items()


def test_its_case_names_are_all_there(bench):
    # Some names follow the device's memory, so these are the devices that made the lists.
    on_cpu = mock(memory_mib=16384, cache_mib=32)
    names = listed(bench("--benchmark_list_tests", env=on_cpu)) | listed(
        bench("--benchmark_list_tests", "--quick", env=on_cpu)
    )
    assert set((RELEASED / "case_names_cpu.txt").read_text().split()) - names == set()
    h100 = mock(memory_mib=80000, buffer_mib=20000, compute_units=132, local_kib=48, group_limit=1024)
    names = listed(bench("--benchmark_list_tests", "--device=gpu", "--size_for=64700,3017", env=h100))
    assert set((RELEASED / "case_names_gpu.txt").read_text().split()) - names == set()


@pytest.mark.parametrize("example", ["blur", "sum", "decay"])
def test_its_experiments_open(bench, example):
    assert (
        len(
            listed(
                bench(
                    f"--experiment={RELEASED}/examples/{example}/{example}.toml",
                    "--benchmark_list_tests",
                    full_size=True,
                )
            )
        )
        >= 3
    )


def test_its_tuning_file_is_used_and_its_result_compares_with_a_new_one(bench):
    experiment = f"--experiment={RELEASED}/examples/blur/blur.toml"
    tuning = json.loads((RELEASED / "tuning.json").read_text())
    ((winners,),) = (drivers.values() for drivers in tuning["winners"].values())
    bench.measure("--size=9", "--benchmark_filter=Transpose/gather")
    context = bench.json("out.json")["context"]
    tuning["winners"] = {context["device"]: {context["driver"]: winners}}
    (bench.folder / "tuning.json").write_text(json.dumps(tuning))
    _, rows = bench.measure(experiment, "--tuning_file=tuning.json", "--benchmark_filter=-TILE")
    for name, values in winners.items():
        assert f"TILE={values['TILE']} (from the tuning file)" in rows[name]["label"]

    tools = Path(sys.executable).parent
    shutil.copy(RELEASED / "result.json", bench.folder / "old.json")
    compared = subprocess.run(
        [tools / "clwhy-compare", "old.json", "out.json", "--threshold=1e6"],
        cwd=bench.folder,
        capture_output=True,
        text=True,
    )
    assert (compared.returncode, "3 same" in compared.stdout) == (0, True), compared.stdout + compared.stderr
    subprocess.run(
        [tools / "clwhy-report", "old.json", "out.json", RELEASED / "explain.json", "-o", "page.html"],
        cwd=bench.folder,
        check=True,
    )
    page = (bench.folder / "page.html").read_text()
    assert all(
        text in page
        for text in ("blur_tiled, against blur_plain", "blur_tiled vs blur_plain", "Sum/two_passes")
    )
