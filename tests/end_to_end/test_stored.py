"""Files that earlier releases wrote still open. tests/stored holds them unchanged."""

import html
import json
import subprocess
import sys
from pathlib import Path

import pytest
from outcomes import verified
from program import mock

pytestmark = pytest.mark.cpu_only

STORED = Path(__file__).resolve().parents[1] / "stored"
FIRST = STORED / "bfede9d"
SECOND = STORED / "898b4d9"
BLUR = f"--experiment={FIRST}/examples/blur/blur.toml"


def listed(run):
    assert run.returncode == 0, run.stderr
    return {name.removesuffix("/manual_time") for name in run.stdout.split()}


def test_stored_case_names_are_all_there(bench):
    # Some names follow the device's memory, so these are the devices that made the lists.
    on_cpu = mock(memory_mib=16384, cache_mib=32)
    names = listed(bench("--benchmark_list_tests", env=on_cpu)) | listed(
        bench("--benchmark_list_tests", "--quick", env=on_cpu)
    )
    assert set((FIRST / "case_names_cpu.txt").read_text().split()) - names == set()
    h100 = mock(memory_mib=80000, buffer_mib=20000, compute_units=132, local_kib=48, group_limit=1024)
    names = listed(bench("--benchmark_list_tests", "--device=gpu", "--size_for=64700,3017", env=h100))
    assert set((FIRST / "case_names_gpu.txt").read_text().split()) - names == set()


@pytest.mark.parametrize("example", ["blur", "sum", "decay"])
def test_stored_experiments_open(bench, example):
    assert (
        len(
            listed(
                bench(
                    f"--experiment={FIRST}/examples/{example}/{example}.toml",
                    "--benchmark_list_tests",
                    full_size=True,
                )
            )
        )
        >= 3
    )


def tool(bench, name, *arguments):
    command = [Path(sys.executable).with_name(f"clwhy-{name}"), *arguments]
    run = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def report_of(bench, *files):
    tool(bench, "report", *files, "-o", "page.html")
    return html.unescape((bench.folder / "page.html").read_text())


@pytest.mark.parametrize(
    ("release", "words"), [(FIRST, "blur_tiled, against blur_plain"), (SECOND, "blur_tiled vs blur_plain")]
)
def test_a_tuning_file_is_used_and_a_result_compares_with_a_new_one(bench, release, words):
    tuning = json.loads((release / "tuning.json").read_text())
    ((winners,),) = (drivers.values() for drivers in tuning["winners"].values())
    bench.measure("--size=9", "--benchmark_filter=Transpose/gather")
    context = bench.json("out.json")["context"]
    tuning["winners"] = {context["device"]: {context["driver"]: winners}}
    (bench.folder / "tuning.json").write_text(json.dumps(tuning))
    _, rows = bench.measure(BLUR, "--tuning_file=tuning.json", "--benchmark_filter=-TILE")
    for name, saved in winners.items():
        values = saved if tuning["format_version"] == 1 else saved[0]["values"]
        assert f"TILE={values['TILE']} (from the tuning file)" in rows[name]["label"]

    assert "3 same" in tool(bench, "compare", release / "result.json", "out.json", "--threshold=1e6")
    assert words in report_of(bench, release / "result.json")


@pytest.mark.parametrize("file", [FIRST / "explain.json", SECOND / "explain.json", SECOND / "why.json"])
def test_the_report_has_every_case_of_a_diagnosis(bench, file):
    names = [case["name"] for case in json.loads(file.read_text())["cases"]]
    page = report_of(bench, file)
    assert names and all(name in page for name in names)


@pytest.mark.parametrize("name", ["why.json", "why_h100.json"])
def test_the_report_has_every_finding_of_why(bench, name):
    cases = json.loads((SECOND / name).read_text())["cases"]
    titles = [finding["title"] for case in cases for finding in case["findings"]]
    page = report_of(bench, SECOND / name)
    assert titles and all(title in page for title in titles)


def test_a_description_is_reported_and_modelled(bench):
    description = json.loads((SECOND / "describe.json").read_text())
    assert description["context"]["device"] in report_of(bench, SECOND / "describe.json")
    run = bench(BLUR, "--explain", "--benchmark_list_tests", f"--explain_device={SECOND / 'describe.json'}")
    assert (run.returncode, run.stderr) == (0, ""), "it warns of any width that it cannot read"


def test_a_captured_experiment_still_verifies(bench):
    (kernel,) = json.loads((SECOND / "capture/profile.json").read_text())["kernels"]
    rows = verified(bench, f"--experiment={SECOND / 'capture' / kernel['experiment']}")
    assert [row["max_error"] for row in rows.values()] == [0]
