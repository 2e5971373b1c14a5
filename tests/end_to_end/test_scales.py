"""Each lane of a vector and each member of a struct is compared on a scale of its own."""

import numpy as np
import pytest
from experiments import variant, write

COUNT = 1024
LARGE = "100 * v, 50 + v, 80 - v"
TINY = "v / 65536"
WIDE = "typedef struct { float large[19]; float last; } Wide;"

# What the kernel's parameter points to, the floats in a record, and how it stores one that ends in `last`.
RECORDS = {
    "vector": ("float4", 4, f"out[i] = (float4)({LARGE}, last);"),
    "scalars": ("float", 4, f"vstore4((float4)({LARGE}, last), i, out);"),
    "triples": ("float", 3, "out[3 * i] = 100 * v; out[3 * i + 1] = 50 + v; out[3 * i + 2] = last;"),
    "padded": ("float3", 4, "out[i] = (float3)(100 * v, 50 + v, last);"),
    "struct": ("Wide", 20, "for (int k = 0; k < 19; ++k) out[i].large[k] = 50 + v; out[i].last = last;"),
}


def kernel(name, last, record="vector"):
    pointee, _, store = RECORDS[record]
    return f"""kernel void {name}(global const float* in, global {pointee}* out) {{
      const int i = get_global_id(0); const float v = in[i]; const float last = {last}; {store} }}\n"""


def statuses(bench, source, names, out, fill="{ random = [-1, 1] }", items=COUNT):
    """Whether each variant passed."""
    flag = write(
        bench,
        WIDE + source,
        f'[buffers]\nin = {{ type = "float", count = {COUNT}, fill = {fill} }}',
        f'out = {{ type = "float", output = true, {out} }}',
        *(variant(name, '"in", "out"', f"global = {items}") for name in names),
    )
    _, rows = bench.measure(flag, "--benchmark_filter=-compare")
    return [rows[f"Mine/{name}"]["status"] == "measured" for name in names]


def passes(bench, lasts, record="vector", items=COUNT):
    names = [f"k{index}" for index in range(len(lasts))]
    source = "".join(kernel(name, last, record) for name, last in zip(names, lasts, strict=True))
    return statuses(bench, source, names, f"count = {RECORDS[record][1] * items}", items=items)


@pytest.mark.parametrize("record", RECORDS)
def test_a_small_lane_may_be_rounded_another_way_and_not_be_dropped(bench, record):
    assert passes(bench, [TINY, f"{TINY} * 1.000001f", "0"], record) == [True, True, False]


def test_a_single_vector_has_lanes_too(bench):
    assert passes(bench, [TINY, "0"], items=1) == [True, False]


def test_a_small_constant_is_not_taken_for_rounding(bench):
    assert passes(bench, ["0x1p-16f", "0"]) == [True, False]


FUSED = "fma(50 + v, 80 - v, -fma(50 + v, 80 - v, 0)) / 81"
SUBTRACTED = "(50 + v) - 50 - v"


@pytest.mark.parametrize(
    "control", [FUSED, SUBTRACTED, f"fabs({SUBTRACTED})", "(50 + sin((float)i)) - 50 - sin((float)i)", "0"]
)
def test_a_lane_that_cancels_may_keep_any_rounding_error_and_nothing_larger(bench, control):
    assert passes(bench, [control, FUSED, SUBTRACTED, "0", "0.01f"]) == [True] * 4 + [False]


@pytest.mark.parametrize(("right", "wrong"), [("i + 1000000", "i + 1000001"), ("0", "1")])
def test_an_integer_member_must_be_equal(bench, right, wrong):
    lasts = [f"as_float({value})" for value in (right, right, wrong)]
    assert passes(bench, lasts, "struct") == [True, True, False]


@pytest.mark.parametrize(
    ("last", "kernels", "outcome"),
    [
        (lambda v: v / 65536, [TINY, "0"], [True, False]),
        (lambda v: (50 + v / 3) - 50 - v / 3, [FUSED, "0.01f"], [True, False]),
    ],
    ids=["small", "cancelled"],
)
def test_expected_values_have_lanes_too(bench, last, kernels, outcome):
    v = np.random.default_rng(7).uniform(-1, 1, COUNT).astype("f4").astype("f8")
    np.save(bench.folder / "in.npy", v)
    np.save(bench.folder / "right.npy", np.stack([100 * v, 50 + v, 80 - v, last(v)], axis=1))
    source = kernel("one", kernels[0]) + kernel("two", kernels[1])
    out = f'count = {4 * COUNT}, expect = "right.npy"'
    assert statuses(bench, source, ["one", "two"], out, '{ file = "in.npy" }') == outcome


def test_the_channels_of_an_image_are_lanes(bench):
    source = "".join(
        f"""kernel void {name}(global const float* in, write_only image2d_t out) {{
          const int i = get_global_id(0); const float v = in[i];
          write_imagef(out, (int2)(i, 0), (float4)({LARGE}, {last})); }}\n"""
        for name, last in {"one": TINY, "two": "0"}.items()
    )
    out = 'image = [8, 1], channels = "rgba"'
    assert statuses(bench, source, ["one", "two"], out, items=8) == [True, False]


def test_an_output_that_is_written_in_part_may_be_rounded_another_way_but_keeps_its_zeros(bench):
    bodies = {
        "first": "out[i] = i == 5 ? 1e-5f : in[i];",
        "rounded": "out[i] = i == 5 ? 1.002e-5f : in[i];",
        "wrong": "out[i] = i == 5 ? 1e-3f : in[i];",
        "stray": "out[i] = i == 5 ? 1e-5f : in[i]; if (i == 0) out[9000] = 2e-8f;",
    }
    head = "(global const float* in, global float* out) { const int i = get_global_id(0);"
    source = "".join(f"kernel void {name}{head} {body} }}\n" for name, body in bodies.items())
    assert statuses(bench, source, bodies, "count = 1000000, fill = 0") == [True, True, False, False]
