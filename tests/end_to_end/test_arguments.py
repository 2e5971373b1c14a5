"""What real kernels take: images, values, offsets and repeats. NumPy gives the right results."""

import subprocess

import numpy as np
import pytest
from experiments import OUT, variant, write, writer
from outcomes import expecting, refusal, verified, why
from program import made_up_times

RANDOM = np.random.default_rng(7)


@pytest.mark.parametrize(
    ("sides", "element", "channels", "normalized"),
    [
        ([37], "float", "rgba", False),
        ([13, 7], "float", "r", False),
        ([13, 7], "half", "rgba", False),
        ([13, 7], "uchar", "rgba", True),
        ([13, 7], "ushort", "rgba", False),
        ([5, 4, 3], "int", "rgba", False),
    ],
)
def test_images_are_read_and_written(bench, sides, element, channels, normalized):
    dtype = {"float": "f4", "half": "f2", "uchar": "u1", "ushort": "u2", "int": "i4"}[element]
    pixels = RANDOM.integers(0, 200, [*reversed(sides), len(channels)]).astype(dtype)
    np.save(bench.folder / "in.npy", pixels)
    np.save(bench.folder / "right.npy", np.flip(pixels, axis=-2))
    call = "f" if normalized or dtype[0] == "f" else "ui" if dtype[0] == "u" else "i"
    at = ["{}", "(int2)({}, get_global_id(1))", "(int4)({}, get_global_id(1), get_global_id(2), 0)"][
        len(sides) - 1
    ]
    source = f"""#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
    kernel void mirror(read_only image{len(sides)}d_t in, write_only image{len(sides)}d_t out) {{
      const int x = get_global_id(0), other = get_image_width(in) - 1 - x;
      write_image{call}(out, {at.format("x")}, read_image{call}(in, {at.format("other")}));
    }}"""
    keys = f'type = "{element}", image = {sides}, channels = "{channels}"'
    keys += ", normalized = true" if normalized else ""
    flag = write(
        bench,
        source,
        "[buffers]",
        f'in = {{ {keys}, fill = {{ file = "in.npy" }} }}',
        f'out = {{ {keys}, output = true, expect = "right.npy" }}',
        variant("mirror", '"in", "out"', f"global = {sides}"),
    )
    verified(bench, flag)
    np.save(bench.folder / "right.npy", pixels)
    assert bench(flag, "--quick").returncode == 1


def test_an_image_is_not_counted_as_a_buffer(bench):
    case = bench.explain(f"--experiment={bench.root}/examples/heat/heat.toml")[1]["Heat/by_columns"]
    assert case["totals"]["image_accesses"] == 6 * 4 * 1024**2
    assert case["totals"]["constant_load_requests"] == case["totals"]["global_store_requests"] == 0
    assert {finding["buffer"] for finding in case["findings"]} <= {""}


def test_a_kernel_in_opencl_c_1_1_is_rewritten(bench):
    source = writer("old", "out[i] = i;")
    why(bench, write(bench, source, 'options = "-cl-std=CL1.1"\n[buffers]', OUT, variant("old")))


def test_a_sampler_argument_filters_and_wraps(bench):
    source = """kernel void half_step(read_only image2d_t in, sampler_t how, global float* out) {
      out[get_global_id(0)] = read_imagef(in, how, (float2)((get_global_id(0) + 1) / 8.0f, 0.5f)).x; }"""
    row = np.arange(8.0)
    flag = write(
        bench,
        source,
        "tolerance = 0.05\n[buffers]",
        'in = { type = "float", image = [8, 1], fill = "counting" }',
        expecting(bench, (row + np.roll(row, -1)) / 2),
        variant(
            "half_step",
            '"in", { sampler = "linear", addressing = "repeat", normalized = true }, "out"',
            "global = 8",
        ),
    )
    verified(bench, flag)


@pytest.mark.parametrize(
    ("buffer", "words"),
    [
        ('type = "float", count = 64', 'Give in its sides, as image = ["W", "H"]'),
        ('type = "float", image = [64]', "takes a 2-D image"),
        ('type = "uchar", image = [8, 8]', "needs read_imageui"),
        ('type = "double", image = [8, 8]', "no image has type double"),
        ('type = "float", image = [8, 8], count = 64', "an image has no count"),
        ('type = "float", image = [8, 8], channels = "rbga"', "rgba"),
    ],
)
def test_an_image_that_does_not_fit_is_refused(bench, buffer, words):
    source = (
        "kernel void k(read_only image2d_t in, global float* out) { out[0] = read_imagef(in, (int2)0).x; }"
    )
    flag = write(
        bench, source, "[buffers]", f"in = {{ {buffer}, fill = 1 }}", OUT, variant("k", '"in", "out"')
    )
    assert words in refusal(bench, flag)


BY_VALUE = """typedef struct {
  char tag; float3 place; ushort sizes[2]; struct { long big; float small; } inner;
} Body;
typedef int2 Pair;
kernel void unpack(global float* out, float4 quad, uchar3 triple, Pair pair, Body body,
                   global const int* absent) {
  const float all[] = {quad.x, quad.w, triple.x, triple.z, pair.x, pair.y, body.tag, body.place.z,
                       body.sizes[1], body.inner.big, body.inner.small, absent == 0};
  out[get_global_id(0)] = all[get_global_id(0)];
}"""
BODY = '[-3, [1, 2, "G/2"], [7, 8], [5000000000, 0.1]]'


def by_value(bench, quad="[1, 2, 3, 4.5]", triple='{ raw = "01 02 fe 00" }', pair='"-G"', body=BODY):
    right = np.array([1, 4.5, 1, 254, -5, -5, -3, 2.5, 8, 5e9, 0.1, 1])
    arguments = f'"out", {quad}, {triple}, {pair}, {body}, {{ null = true }}'
    return write(
        bench,
        BY_VALUE,
        "[params]\nG = 5\n[buffers]",
        expecting(bench, right),
        variant("unpack", arguments, "global = 12"),
    )


def test_vectors_and_structs_pass_by_value(bench):
    flag = by_value(bench)
    verified(bench, flag)
    why(bench, flag)
    assert bench(flag, "--check").returncode == 0
    bench.explain(flag)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"quad": "[1, 2, 3]"}, "takes 4 numbers, and is given 3"),
        ({"triple": "[1, 2, 256]"}, "cannot hold 256"),
        ({"triple": '{ raw = "0102" }'}, "takes 4 bytes, and is given 2"),
        ({"triple": '{ raw = "0g" }'}, "hexadecimal"),
        ({"pair": "[1.5, 2]"}, "cannot hold 1.5"),
        ({"body": "3"}, "takes a list of its members"),
        ({"body": "[1, [1, 2, 3], [7, 8]]"}, "missing field 'inner'"),
        ({"body": BODY[:-1] + ", 9]"}, "excess elements"),
        ({"body": BODY.replace("-3", "300")}, "changes value from 300"),
        ({"body": BODY.replace("7", "7.5")}, "changes value from 7.5"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(bench, change, words):
    assert words in refusal(bench, by_value(bench, **change))


def with_offsets(bench, offset):
    source = """kernel void gaps(global const float* high, global const float* low,
        global const int* bits, global float* out) {
      const int i = get_global_id(0), j = get_global_id(1), at = (i - 16) * 64 + j - 3;
      out[at] = high[at] - 2 * low[at] + (bits[at] == 0); }"""
    low = np.arange(2048.0)
    arguments = f'{{ buffer = "in", offset = {offset} }}, "in", {{ buffer = "in", cast = true }}, "out"'
    return write(
        bench,
        source,
        '[buffers]\nin = { type = "float", count = 3072, fill = "counting" }',
        expecting(bench, offset - low + (low == 0)),
        variant("gaps", arguments, "global = [32, 64]\nlocal = [32, 1]\nglobal_offset = [16, 3]"),
    )


def test_offsets_into_one_buffer_and_into_the_launch(bench):
    flag = with_offsets(bench, 1024)
    verified(bench, flag)
    why(bench, flag)
    assert bench(flag, "--check").returncode == 0
    bench.explain(flag)


def test_an_offset_that_the_device_cannot_take_is_skipped(bench):
    _, rows = bench.measure(with_offsets(bench, 3))
    assert "takes only multiples of" in rows["Mine/gaps"]["reason"]
    assert "has only 3072 elements" in refusal(bench, with_offsets(bench, 3072))


def test_a_launch_that_is_not_rounded_up_runs_exactly_or_is_skipped(bench):
    sizes = 'global = 100\nlocal = 64\nround_up = false\noptions = "-cl-std=CL2.0"'
    flag = write(
        bench,
        writer("ids", "out[i] = i;"),
        "[buffers]",
        expecting(bench, np.arange(100)),
        variant("ids", more=sizes),
    )
    run, rows = bench.measure(flag)
    assert run.returncode == 0
    row = rows["Mine/ids"]
    assert row["status"] == "measured" or "non-uniform" in row["reason"] or "lacks OpenCL C" in row["reason"]
    assert bench(flag, "--check").returncode == 0
    assert bench.explain(flag)[1]["Mine/ids"]["kernels"][0]["groups"] == 2


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_a_later_opencl_c_runs_where_the_device_has_it(bench, version):
    source = writer("version", "out[i] = __OPENCL_C_VERSION__ + get_global_linear_id();")
    right = expecting(bench, 100 * float(version) + np.arange(64))
    run, rows = bench.measure(
        write(bench, source, f'options = "-cl-std=CL{version}"\n[buffers]', right, variant("version"))
    )
    assert run.returncode == 0
    assert rows["Mine/version"].get("max_error") == 0 or "lacks OpenCL C" in rows["Mine/version"]["reason"]


STEPS = """kernel void advance(global const uint* from, global uint* to, int n) {
  const int i = get_global_id(0);
  to[i] = from[(i + 1) % n] * 3 + from[i] % n; }"""


def stepping(bench, steps):
    state = np.arange(256, dtype="u4")
    for _ in range(steps):
        state = np.roll(state, -1) * 3 + state % 256
    launch = '[[variant.launch]]\nkernel = "advance"\nargs = [{}, 256]\nglobal = 256\n'
    return write(
        bench,
        STEPS,
        f"[params]\nSTEPS = {steps}\n[buffers]",
        expecting(bench, state, 'type = "uint", fill = "counting"'),
        'other = { type = "uint", count = 256, scratch = true }',
        variant("advance", '"out", "other", 256', 'global = 256\nrepeat = "STEPS"\nswap = ["out", "other"]'),
        '[[variant]]\nname = "pair"\nrepeat = "STEPS/2"',
        launch.format('"out", "other"'),
        launch.format('"other", "out"'),
    )


def test_a_ping_pong_pair_repeats(bench):
    flag = stepping(bench, 200)
    rows = verified(bench, flag)
    assert len(rows) == 3
    for row in rows.values():
        assert row["GBps"] * row["real_time"] * 1e3 == pytest.approx(200 * 2 * 256 * 4)
    assert "and the limit is 10000" in refusal(bench, flag, "--set=STEPS=1e9")
    why(bench, flag, "--benchmark_filter=Mine/advance")
    assert [kernel["repeats"] for kernel in bench.explain(flag)[1]["Mine/pair"]["kernels"]] == [200]


@pytest.mark.parametrize(
    ("arguments", "more", "floats"),
    [
        ('{ buffer = "out", offset = 1024 }, "spare"', "", 2 * 2048),
        ('"out", "spare"', "repeat = 2", 2 * (2 * 2048 + 2 * 64)),
        ('"out", { buffer = "out", offset = 1024 }', "", 2048),
    ],
    ids=["at an offset", "beside scratch", "in two halves"],
)
def test_a_buffer_counts_twice_only_if_it_is_updated_in_place(bench, arguments, more, floats):
    source = "kernel void k(global float* a, global float* b) { a[get_global_id(0)] *= 2; }"
    buffers = (
        '[buffers]\nout = { type = "float", count = 2048, output = true, fill = 1 }'
        + '\nspare = { type = "float", count = 64, scratch = true }' * ("spare" in arguments)
    )
    _, rows = bench.measure(write(bench, source, buffers, variant("k", arguments, f"global = 64\n{more}")))
    assert rows["Mine/k"]["GBps"] * rows["Mine/k"]["real_time"] * 1e3 == pytest.approx(4 * floats)


def test_the_patch_of_a_repeated_launch_applies_once(bench):
    source = """kernel void grow(global float* out) {
  const int i = get_global_id(0) * 64 + get_global_id(1) - 7;
  out[i] = out[i] * 0.5f + 1;
}
"""
    sizes = "global = [256, 64]\nlocal = [256, 1]\nglobal_offset = [0, 7]\nrepeat = 3"
    right = expecting(bench, np.full(256 * 64, 1.75), 'type = "float", fill = 0')
    flag = write(bench, source, "[buffers]", right, variant("grow", more=sizes))
    run = bench(flag, "--why", "--why_patch=fix.diff", env=made_up_times({"local=512 ": 0.5}))
    assert run.returncode == 0, run.stderr
    assert "+++ b/mine.toml" in (bench.folder / "fix.diff").read_text()
    subprocess.run(["patch", "-p1", "-i", "fix.diff"], cwd=bench.folder, check=True)
    verified(bench, flag)


def test_a_call_that_never_runs_does_not_hide_a_helpers_loads(bench):
    source = """float load(global const float* in, int i) { return in[i]; }
    kernel void k(global const float* in, global float* out, int turned) {
      const int i = get_global_id(0);
      out[i] = turned ? load(in, 63 - i) : load(in, i); }"""
    inputs = 'in = { type = "float", count = 64, fill = 1 }'
    case = why(bench, write(bench, source, "[buffers]", inputs, OUT, variant("k", '"in", "out", 0')))
    assert "the loads of in" in [remark["text"] for remark in case["harmless"]]


@pytest.mark.parametrize(
    ("fill", "arguments", "more", "words"),
    [
        ('"a.npy"', "1", "", 'fill = { file = "a.npy" }'),
        ("1", '"0.75f"', "", "takes no suffix such as f"),
        ("1", "W*H", "", "go in quotes"),
        ("1", "1", 'repeat = 2\nswap = ["in", "out"]', "would write to the input in"),
    ],
)
def test_a_common_slip_gets_its_remedy(bench, fill, arguments, more, words):
    source = "kernel void k(global float* in, global float* out, float x) { out[get_global_id(0)] = x; }"
    inputs = f'in = {{ type = "float", count = 64, fill = {fill} }}'
    launch = variant("k", f'"in", "out", {arguments}', "global = 64\n" + more)
    assert words in refusal(bench, write(bench, source, "[buffers]", inputs, OUT, launch))
