"""A wrong kernel gets no time however it is wrong, and a right one is not blamed."""

import struct

import pytest
from experiments import OUT, variant, write, writer
from program import made_up_times

PLAIN = writer("plain", "out[i] = i;")
COUNTER = 'next = { type = "uint", count = 1, scratch = true }'


def with_counter(body):
    return f"kernel void counted(global float* out, global uint* next) {{ {body} }}\n"


QUEUE = with_counter("for (uint i; (i = atomic_inc(next)) < 64;) out[i] = i;")
COUNTED = variant("counted", '"out", "next"', "global = 4\nlocal = 1")


def test_a_copy_past_the_end_fails_and_the_rounding_is_named(bench):
    source = (
        "kernel void copy(global const float* in, global float* out) "
        "{ out[get_global_id(0)] = in[get_global_id(0)]; }"
    )
    buffers = 'in = { type = "float", count = 60, fill = "random" }\n' + OUT.replace("64", "60")
    run, rows = bench.measure(
        write(bench, source, "[buffers]", buffers, variant("copy", '"in", "out"', "global = 60\nlocal = 16"))
    )
    assert run.returncode == 1
    assert "past the end of buffer out" in rows["Mine/copy"]["reason"]
    assert "global was rounded up from 60 to 64" in run.stderr


@pytest.mark.parametrize("control", [variant("plain"), ""], ids=["with_a_control", "alone"])
def test_a_kernel_that_works_only_once_fails(bench, control):
    run, rows = bench.measure(write(bench, PLAIN + QUEUE, "[buffers]", OUT, COUNTER, control, COUNTED))
    assert run.returncode == 1
    assert "GBps" not in rows["Mine/counted"]
    assert "after timing" in run.stderr
    assert "left in next: a scratch buffer with a fill" in run.stderr


def test_with_a_fill_its_scratch_buffer_is_reset_for_every_run(bench):
    filled = COUNTER.replace("scratch", "fill = 0, scratch")
    run, rows = bench.measure(
        write(bench, PLAIN + QUEUE, "[buffers]", OUT, filled, variant("plain"), COUNTED)
    )
    assert run.returncode == 0, run.stderr
    assert rows["Mine/compare/counted"]["max_error"] == 0


@pytest.mark.parametrize("period", [5, 25])
def test_a_fault_in_some_runs_only_fails_every_repetition(bench, period):
    # The counter starts poisoned, at -1, so the first run is right.
    body = (
        f"const bool slips = ++*next % {period} == {period - 1}; "
        "for (int i = 0; i < 64; ++i) out[i] = i + slips;"
    )
    launch = variant("counted", '"out", "next"', "global = 1")
    flag = write(bench, PLAIN + with_counter(body), "[buffers]", OUT, COUNTER, variant("plain"), launch)
    run = bench(flag, "--quick", "--benchmark_repetitions=2", "--benchmark_out=out.json", env=made_up_times())
    assert run.returncode == 1
    for row in bench.json("out.json")["benchmarks"]:
        assert row["status"] == ("measured" if row["variant"] == "plain" else "failed")


@pytest.mark.parametrize(
    ("declaration", "element"),
    [
        ("", "float3"),
        ("typedef float3 Vector;", "Vector"),
        ("typedef struct { float4 at; float3 ways[2], up; } Body;", "Body"),
    ],
    ids=["plain", "typedef", "member"],
)
@pytest.mark.parametrize(("z", "code"), [(3, 0), (4, 1)])
def test_the_fourth_lane_of_a_3_vector_is_passed_over_and_the_third_is_not(
    bench, declaration, element, z, code
):
    def kernel(name, value):
        if element == "Body":
            body = "".join(
                f"out[i].{member}.xyz = (float3)(1, 2, {value}); " for member in ("ways[0]", "ways[1]", "up")
            )
            return writer(name, f"if (i < 4) {{ out[i].at = 1; {body} }}", element)
        return writer(name, f"out[i].x = 1; out[i].y = 2; out[i].z = {value};", element)

    source = declaration + kernel("one", 3) + kernel("two", z)
    source = source.replace("out[i].x = 1;", "((global float*)out)[4 * i + 3] = 7; out[i].x = 1;", 1)
    launches = (variant(name, more="global = 16") for name in ("one", "two"))
    run, _ = bench.measure(write(bench, source, "[buffers]", OUT, *launches))
    assert run.returncode == code, run.stderr


@pytest.mark.parametrize(("value", "is_rounding"), [("100.01f", True), ("150", False)])
def test_a_mismatch_blames_neither_variant_and_a_small_one_points_to_tolerance(bench, value, is_rounding):
    source = writer("one", "out[i] = 100;") + writer("two", f"out[i] = {value};")
    tables = ("[buffers]", OUT, variant("one"), variant("two"))
    run, _ = bench.measure(write(bench, source, *tables))
    assert run.returncode == 1
    assert "Either can be at fault" in run.stderr
    assert "wrong" not in run.stderr
    assert ("tolerance" in run.stderr) == is_rounding
    if is_rounding:
        advice = run.stderr.split("set ")[1].splitlines()[0]
        assert bench.measure(write(bench, source, advice, *tables))[0].returncode == 0


def test_with_expected_values_the_variant_is_the_wrong_one(bench):
    (bench.folder / "right.bin").write_bytes(struct.pack("64f", *[1] * 64))
    out = OUT.replace("output", 'expect = "right.bin", output')
    run, _ = bench.measure(write(bench, PLAIN, "[buffers]", out, variant("plain")))
    assert "wrong result: 63 of 64 elements of out differ; the first, out[0] is 0, expected 1" in run.stderr
