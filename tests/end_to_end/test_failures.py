"""A wrong, broken, endless or interrupted case never costs the results of the others."""

import json
import re
import signal
import time

import pytest
from experiments import OUT, variant, write, writer
from program import made_up_times

FLAGS = (
    "--quick",
    "--size=97x61",
    "--group=8x8",
    "--benchmark_filter=Transpose/(naive|flat|tuned)",
)
FILE = "workloads/transpose.cl"
FLAT_STORE = "if (y < height) out[x * height + y] = in[i];"
ENDLESS = "while (((volatile global const float*)in)[0] < 2) {}"


def names(result):
    return [row["name"].split("/")[1] for row in result["benchmarks"]]


def test_a_wrong_result_gets_no_time_and_the_rest_run(bench):
    edit = bench.edit_kernel(FILE, FLAT_STORE, FLAT_STORE.replace("in[i]", "in[0]"))
    run = bench(*FLAGS, edit, "--benchmark_out=out.json", "--benchmark_repetitions=2")
    assert run.returncode == 1
    assert "Transpose/flat/size:97x61/group:64x1 failed: wrong result" in run.stderr
    for row in bench.json("out.json")["benchmarks"]:
        assert ("GBps" in row) == ("flat" not in row["name"])
    assert "tuned" in names(bench.json("out.json"))


def test_a_kernel_that_does_not_build_shows_its_log(bench):
    run = bench(*FLAGS, bench.edit_kernel(FILE, FLAT_STORE, "misspelt;"), "--benchmark_out=out.json")
    assert run.returncode == 1
    assert "misspelt" in run.stderr
    assert run.stderr.count("identifier 'misspelt'") == 1, "a repeated error is printed once"
    assert names(bench.json("out.json")) == ["naive", "flat", "tuned"]


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("body", "code", "event"),
    [
        ("while (((volatile global float*)out)[0] != 2) {}", 124, "timed out"),
        ("*(volatile global float*)8 = 0;", -signal.SIGSEGV, "crashed"),
        ("volatile float big[1 << 28]; big[i] = i; out[i] = big[i];", -signal.SIGSEGV, "crashed"),
    ],
    ids=["endless", "wild_write", "stack_overflow"],
)
def test_a_kernel_that_ends_its_process_gets_a_failed_row_and_the_rest_run(bench, body, code, event):
    source = writer("fine", "out[i] = 1;") + writer("fatal", body) + writer("last", "out[i] = 1;")
    flag = write(bench, source, "[buffers]", OUT, *map(variant, ["fine", "fatal", "last"]))
    env = made_up_times({"kernel=fatal": 5000} if event == "timed out" else {})
    run, rows = bench.measure(flag, "--launch_timeout=4", "--benchmark_format=json", env=env)
    assert run.returncode == code
    assert len(re.findall(f"{event}.* while running Mine/fatal", run.stderr)) == 1
    assert [row["status"] for row in rows.values()] == [
        "measured",
        "failed",
        "measured",
        "failed",
        "measured",
    ]
    assert event in rows["Mine/fatal"]["error_message"]
    assert json.loads(run.stdout)["benchmarks"] == list(rows.values())
    assert bench.json("out.json")["context"]["complete"]


@pytest.mark.cpu_only
def test_a_control_that_crashes_is_run_once_and_named(bench):
    source = writer("fatal", "if (i >= 60) *(volatile global float*)8 = 0;") + writer("fine", "out[i] = 1;")
    flag = write(
        bench, source, "[buffers]", OUT, variant("fatal", more="global = 60\nlocal = 16"), variant("fine")
    )
    run, rows = bench.measure(flag, "--benchmark_filter=fine")
    assert run.returncode == -signal.SIGSEGV
    assert all("while running Mine/fatal" in row["reason"] for row in rows.values())
    assert run.stderr.count("global was rounded up from 60 to 64") == 1


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("mode", "report", "code"), [("--check", "1 clean, 0 faulty", 3), ("--explain", "Mine/fine", 124)]
)
def test_the_simulator_goes_on_after_a_time_out_too(bench, mode, report, code):
    # Slow instructions, or --explain could reach its limit of them before the watchdog looks.
    endless = """volatile global float* stop = out;
    float16 x = *stop;
    while (*stop != 2) x = tgamma(cos(tgamma(cos(tgamma(cos(tgamma(cos(x))))))));
    vstore16(x, 0, out);"""
    source = writer("fatal", endless) + writer("fine", "out[i] = 0;")
    (bench.folder / "right.bin").write_bytes(bytes(256))
    out = OUT.replace("output", 'fill = 0, expect = "right.bin", output')
    flag = write(bench, source, "[buffers]", out, variant("fatal"), variant("fine"))
    run = bench(flag, mode, "--case_timeout=1.5", env=made_up_times({"kernel=fatal": 2000}))
    assert run.returncode == code
    assert "timed out" in run.stdout + run.stderr
    assert report in run.stdout


@pytest.mark.cpu_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_valid_json_that_says_so(bench, number):
    process = bench.start(
        *FLAGS,
        bench.edit_kernel(FILE, FLAT_STORE, ENDLESS),
        "--benchmark_out=out.json",
        "--benchmark_format=csv",
    )
    while not (bench.folder / "out.json").exists() or not names(bench.json("out.json")):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(number)
    printed, errors = process.communicate(timeout=60)  # it ends only once the worker has, too
    assert process.returncode == -number
    if number == signal.SIGINT:
        assert "interrupted" in errors
        assert "it reached 1 of 3 cases" in printed.splitlines()[-1]
    result = bench.json("out.json")
    assert names(result) == ["naive"]
    assert (result["context"]["complete"], result["context"]["cases_planned"]) == (False, 3)
