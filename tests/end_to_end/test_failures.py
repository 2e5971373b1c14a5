"""A wrong, broken, endless or interrupted case never costs the results of the others."""

import json
import signal
import time

import pytest

FLAGS = (
    "--device=cpu",  # where a bad address ends the process, and an endless kernel does not hold a GPU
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
    assert names(bench.json("out.json")) == ["naive", "flat", "tuned"]


@pytest.mark.parametrize(
    ("body", "code", "event"),
    [(ENDLESS, 124, "timed out"), ("*(volatile global float*)8 = 0;", -signal.SIGSEGV, "crashed")],
)
def test_the_end_of_the_process_leaves_valid_json(bench, body, code, event):
    edit = bench.edit_kernel(FILE, FLAT_STORE, body)
    run = bench(*FLAGS, edit, "--launch_timeout=10", "--benchmark_out=out.json", "--benchmark_format=json")
    assert run.returncode == code
    assert event in run.stderr
    assert "while running Transpose/flat" in run.stderr
    assert names(bench.json("out.json")) == names(json.loads(run.stdout)) == ["naive"]


def test_ctrl_c_leaves_valid_json(bench):
    process = bench.start(*FLAGS, bench.edit_kernel(FILE, FLAT_STORE, ENDLESS), "--benchmark_out=out.json")
    while not (bench.folder / "out.json").exists() or not names(bench.json("out.json")):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate()[1]
    assert process.returncode == -signal.SIGINT
    assert names(bench.json("out.json")) == ["naive"]
