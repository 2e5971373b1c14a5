"""Each fault is one edit to a right kernel, which stays as the control."""

import re
from pathlib import Path

import pytest

KERNELS = Path(__file__).resolve().parents[1] / "faults"

# The sweep, the buffers' type and counts, and the launch.
SETUPS = {
    "stencil": ("", "float", "8*18", "8*16", "8, 16", "[8, 8]", "[4, 4]"),
    "staged": ("", "float", "40", "40", "40", "[40]", "[16]"),
    "sums": ("M = [7, 23]", "float", "32*M", "32", '"M"', "[32]", "[8]"),
    "bytes": ("H = [10, 6]", "uchar", "10*H", "10*H", '10, "H"', '[10, "H"]', "[4, 4]"),
}
LAST_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);  // before"
PAST_THE_TILE = "if (row == 3) tile[24 + column] = 0; const int at"

# The kernel, the edit, and what must be said of it.
WRONG_RESULTS = {
    "halo_one_row_off": ("stencil", "in[(y + 2) *", "in[(y + 1) *", r"32 of 128 elements .* out\[24\]"),
    "last_row_skipped": ("stencil", "y < height", "y < height - 1", r"8 of 128 elements .* out\[120\]"),
    "vector_bound": (
        "sums",
        "r < terms / 4 * 4;",
        "r < terms / 4;",
        "M:23 failed: its output differs.*: 32 of 32",
    ),
    "truncation": ("bytes", "convert_uchar_rte", "convert_uchar", r"differs.*: \d+ of 100 elements"),
    "no_bounds_guard": ("bytes", "x >= width || y >= height", "false", "wrote past the end of buffer out"),
    "only_square": ("bytes", "in[y * width", "in[y * height", "H:6 failed: its output differs"),
}
RIGHT_AT_ONE_POINT = {"vector_bound": "M:7", "only_square": "H:10"}
FOUND_BY_CHECK = {
    "halo_never_loaded": ("stencil", "if (row == 0)", "if (false)", "faulty.cl:12: uninitialised"),
    "barrier_before_reuse": ("stencil", LAST_BARRIER, "//", "faulty.cl:7: race: .* with faulty.cl:12"),
    "copy_not_awaited": ("staged", "wait_group_events(1, &copy);", "", r"faulty.cl:\d: copy not awaited"),
    "copy_past_the_input": ("staged", "min(16, count - first)", "16", "faulty.cl:5: out of bounds: an asy"),
    "write_past_the_tile": ("stencil", "const int at", PAST_THE_TILE, "faulty.cl:11: out of bounds"),
    "shared_scratch": ("sums", "  float sum[1]", "  local float sum[1]", r"faulty.cl:\d: race"),
    "no_bounds_guard": (*WRONG_RESULTS["no_bounds_guard"][:3], "faulty.cl:5: out of bounds"),
}


def with_fault(bench, kernel, old, new):
    source = (KERNELS / f"{kernel}.cl").read_text()
    assert source.count(old) == 1
    (bench.folder / "right.cl").write_text(source)
    (bench.folder / "faulty.cl").write_text(source.replace(old, new))
    sweep, element, inputs, outputs, scalars, items, group = SETUPS[kernel]
    variants = "".join(
        f"""[[variant]]
        name = "{name}"
        source = "{name}.cl"
        kernel = "subject"
        args = ["in", "out", {scalars}]
        global = {items}
        local = {group}
        """
        for name in ("right", "faulty")
    )
    (bench.folder / "fault.toml").write_text(f"""name = "Fault"
        [params]
        {sweep}
        [buffers]
        in = {{ type = "{element}", count = "{inputs}", fill = "random" }}
        out = {{ type = "{element}", count = "{outputs}", output = true }}
        {variants}""")
    return "--experiment=fault.toml"


@pytest.mark.parametrize("fault", WRONG_RESULTS)
def test_verification_catches(bench, fault):
    *edit, report = WRONG_RESULTS[fault]
    run = bench(with_fault(bench, *edit), "--quick", "--benchmark_out=out.json")
    assert run.returncode == 1
    assert re.search(report, run.stderr)
    for row in bench.json("out.json")["benchmarks"]:
        is_right = "/right" in row["name"] or f"/{RIGHT_AT_ONE_POINT.get(fault)}/" in row["name"]
        assert ("GBps" in row) == is_right


@pytest.mark.parametrize("fault", FOUND_BY_CHECK)
def test_check_catches(bench, fault):
    *edit, report = FOUND_BY_CHECK[fault]
    run = bench(with_fault(bench, *edit), "--check")
    assert run.returncode == 1
    assert re.search(report, run.stdout)
    assert "clean    Fault/right" in run.stdout
    assert "FAULTY   Fault/right" not in run.stdout
    if fault == "write_past_the_tile":
        assert "differ" not in run.stdout
        assert "tile[24 + column] = 0" in run.stdout


@pytest.mark.parametrize("mode", ["--quick", "--check"])
def test_source_that_does_not_compile(bench, mode):
    run = bench(with_fault(bench, "bytes", "3.0f", "three"), mode)
    assert run.returncode == 2
    assert re.search(r"faulty.cl:5:\d+: .*three", run.stderr)


def test_check_does_not_track_what_is_initialised_in_wide_vectors_and_says_so(bench):
    run = bench("--check", "--benchmark_filter=Ceiling/read/")
    assert run.returncode == 0, run.stdout
    assert re.search(r"clean .* \(CPU kernel\) .*cannot check it for uninitialised", run.stdout)


def test_check_accepts_a_maths_function_with_a_second_result(bench):
    guarded_store = "float whole; if (fract(2.0f, &whole) == 0) out[x"
    run = bench(with_fault(bench, "bytes", "out[x", guarded_store), "--check")
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("half", ["^[A-H]", "-^[A-H]"])
def test_check_finds_no_fault_in_any_built_in_case(bench, half):
    run = bench("--check", f"--benchmark_filter={half}")
    assert run.returncode == 0, run.stdout
    assert re.search(r"\d{3} clean, 0 faulty, \d+ skipped\n", run.stdout)
    assert all("the device has no" in line for line in run.stdout.splitlines() if line.startswith("skipped"))
