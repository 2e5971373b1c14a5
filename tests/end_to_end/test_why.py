"""--why as a user runs it. No test here depends on a gain: tests/rewrites checks the rewrites themselves."""

import re

import pytest
from experiments import OUT, variant, write, writer
from program import made_up_times

BUFFERS = """[buffers]
at = { type = "int", count = 65536, fill = { random = [0, 256] } }
in = { type = "float", count = 65536, fill = "random" }
out = { type = "float", count = 256, output = true }"""
ROWS = """
#define AT(k) at[(k) * 256 + i]
kernel void rows(global const int* at, global const float* in, global float* out) {
  const int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 256; ++k) sum += in[k * 256 + AT(k)];
  out[i] = sum;
}
"""


def rows(bench):
    return write(bench, ROWS, BUFFERS, variant("rows", '"at", "in", "out"', "global = 256\nlocal = 64"))


def test_every_cause_is_accounted_for_and_no_file_changes(bench):
    experiment = rows(bench)
    env = made_up_times({"local=128 ": 0.5})
    run = bench(experiment, "--why", "--why_out=why.json", "--why_patch=fix.diff", env=env)
    assert run.returncode == 0, run.stderr
    document = bench.json("why.json")
    assert document["why_format"] == 1 and document["complete"]
    (case,) = document["cases"]
    assert (case["name"], case["sources"]) == ("Mine/rows", {"mine.cl": ROWS}) and case["seconds"] > 0
    entries = case["findings"] + case["harmless"] + case["not_tried"]
    combined = [kind for key in ("combined", "best_fix") if case[key] for kind in case[key]["kinds"]]
    assert {"aliasing", "loop_overhead", "group_shape"} <= {*(entry["kind"] for entry in entries), *combined}
    speedups = [finding["speedup"] for finding in case["findings"]]
    assert speedups and speedups == sorted(speedups, reverse=True)
    assert all(1 < one["speedup_low"] <= one["speedup"] <= one["speedup_high"] for one in case["findings"])
    assert (bench.folder / "mine.cl").read_text() == ROWS and (bench.folder / "fix.diff").exists()
    if document["context"]["device_kind"] == "cpu":
        assert not re.search("warp|bank|sector", run.stdout)
        (unsafe,) = (one for one in case["not_tried"] if one["text"] == "the loads of at")
        assert unsafe["lines"] == [6] and "feed an address" in unsafe["reason"]


def test_a_stored_vector_is_no_index(bench):
    source = """kernel void spread(global const float* in, global float* out) {
      const int i = get_global_id(0);
      vstore4(vload4(i, in), 16 * i, out);
    }"""
    buffers = """[buffers]
    in = { type = "float", count = 4096, fill = "random" }
    out = { type = "float", count = 65536, output = true }"""
    experiment = write(bench, source, buffers, variant("spread", '"in", "out"', "global = 1024\nlocal = 64"))
    run = bench(experiment, "--why", "--why_out=why.json")
    assert run.returncode == 0, run.stderr
    (case,) = bench.json("why.json")["cases"]
    entries = case["findings"] + case["harmless"] + case["not_tried"]
    assert {one["kind"] for one in entries if "stores to out" in one["text"]} == {"uncoalesced"}


@pytest.mark.parametrize(
    ("use", "is_shared"),
    [
        ("if (n == 0) out[i] = tile[0];", False),
        ("if (n == 0) tile[0] = i;", True),
        ("if (n == 0) atomic_inc((local int*)tile);", True),
        ("if (n == 0) vstore2((float2)(i), 0, tile);", True),
        ("if (n == 0) out[i] = fract(out[i], tile);", True),
    ],
)
def test_other_groups_are_tried_unless_local_memory_is_written(bench, use, is_shared):
    source = f"""kernel void fill(global float* out, int n) {{
      local float tile[2];
      const int i = get_global_id(0);
      out[i] = i;
      {use}
    }}"""
    buffers = '[buffers]\nout = { type = "float", count = 4096, output = true }'
    experiment = write(bench, source, buffers, variant("fill", '"out", 1', "global = 4096\nlocal = 8"))
    run = bench(experiment, "--why", "--why_out=why.json")
    assert run.returncode == 0, run.stderr
    (case,) = bench.json("why.json")["cases"]
    assert any("share local memory" in one["reason"] for one in case["not_tried"]) == is_shared


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--why_out=why.json"], "requires --why"),
        (["--why", "--why_patch=mine.cl"], "would overwrite"),
        (["--why", "--why_out=mine.toml"], "would overwrite"),
        (["--why", "--why_out=a", "--why_patch=./a"], "the same file"),
        (["--why", "--why_out=missing/why.json"], "missing/why.json"),
        (["--why", "--why_budget=0"], "--why_budget"),
        (["--why", "--why_budget=0.001"], "could be timed"),
        (["--why", "--tune"], "excludes"),
    ],
)
def test_refusals(bench, flags, cause):
    run = bench(rows(bench), *flags)
    assert run.returncode == 2 and cause in run.stderr, run.stderr
    assert (bench.folder / "mine.cl").read_text() == ROWS


def test_without_libclang_it_says_what_to_install(bench):
    run = bench(rows(bench), "--why", env={"CLWHY_LIBCLANG": "absent.so"})
    assert run.returncode == 2 and "libclang-dev" in run.stderr


def test_a_wrong_kernel_gets_no_diagnosis(bench):
    source = writer("right", "out[i] = i;") + writer("wrong", "out[i] = -i;")
    experiment = write(bench, source, "[buffers]", OUT, variant("right"), variant("wrong"))
    run = bench(experiment, "--why", "--benchmark_filter=Mine/wrong", "--why_out=why.json")
    assert run.returncode == 1 and "differs from the control's" in run.stderr
    (case,) = bench.json("why.json")["cases"]
    assert (case["status"], case["findings"]) == ("failed", [])
