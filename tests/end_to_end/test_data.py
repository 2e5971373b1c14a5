"""An experiment's data: NumPy files, indices, and outputs of two precisions."""

import numpy as np
import pytest
from experiments import variant, write
from outcomes import expecting, refusal, verified, why

RANDOM = np.random.default_rng(7)


COPY = """kernel void copy(global const {0}* in, global {0}* out) {{
  out[get_global_id(0)] = in[get_global_id(0)]; }}"""
GRID = np.arange(24).reshape(2, 3, 4)


def copying(bench, values, element, right=None):
    np.save(bench.folder / "in.npy", values)
    (GRID if right is None else right).astype({"float": "f4", "uchar": "u1"}[element]).tofile(
        bench.folder / "right.bin"
    )
    return write(
        bench,
        COPY.format(element),
        f'[buffers]\nin = {{ type = "{element}", count = 24, fill = {{ file = "in.npy" }} }}',
        f'out = {{ type = "{element}", count = 24, output = true, expect = "right.bin" }}',
        variant("copy", '"in", "out"', "global = 24"),
    )


@pytest.mark.parametrize(
    "values",
    [GRID, GRID.astype("f8"), GRID.astype(">f4"), np.asfortranarray(GRID), GRID.astype("f4").view("c8")],
    ids=["long", "double", "big-endian", "column-major", "complex"],
)
def test_npy_files_as_numpy_saves_them(bench, values):
    verified(bench, copying(bench, values, "float"))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_files_of_every_format(bench, version):
    flag = copying(bench, GRID, "float")
    values = np.asfortranarray(GRID.reshape(2, *[1] * 28, 3, 4).astype(">f8"))
    with (bench.folder / "in.npy").open("wb") as file:
        np.lib.format.write_array(file, values, version)
    verified(bench, flag)


def with_header(text, values=b"", major=1):
    length = len(text).to_bytes(2 if major == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([major, 0]) + length + text.encode() + values


@pytest.mark.parametrize(
    ("header", "major"),
    [
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 12L), }\n", 1),
        ('{"shape":(24,),"fortran_order":False,"descr":"<f4"}\n', 1),
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (24,), }".ljust(1011) + "\n", 1),
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (24,), }".ljust(70003) + "\n", 2),
    ],
    ids=["python-2", "another-writer", "long", "past-64-kib"],
)
def test_npy_headers_as_other_programs_write_them(bench, header, major):
    flag = copying(bench, GRID, "float")
    (bench.folder / "in.npy").write_bytes(with_header(header, GRID.astype("<f4").tobytes(), major))
    verified(bench, flag)


def test_npy_files_that_do_not_fit(bench):
    assert "has 12 values, in the shape (3, 4)" in refusal(bench, copying(bench, GRID[0], "float"))
    assert "plain numbers" in refusal(bench, copying(bench, np.zeros(24, "i4,f4"), "float"))
    run = bench(copying(bench, GRID - 1, "uchar"), "--quick")
    assert run.returncode != 0 and "holds -1, which is no uchar" in run.stderr
    flag = copying(bench, GRID, "float")
    whole = (bench.folder / "in.npy").read_bytes()
    for content, words in [
        (whole[:-1], "cut short"),
        (whole[:20], "cut short"),
        (b"1,2,3\n" * 40, "not a .npy file"),
        (with_header("{}", major=4), "version 4"),
        (with_header("{'descr': '<f4', 'fortran_order': False}"), "has no shape"),
        (with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (-24,)}"), "other than sizes"),
        (with_header("{'descr': '<f4', 'fortran_order': 1, 'shape': (24,)}"), "neither True nor False"),
        (with_header("{'descr': '|O', 'fortran_order': False, 'shape': (24,)}"), "its dtype is |O"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header claims"),
    ]:
        (bench.folder / "in.npy").write_bytes(content)
        assert words in refusal(bench, flag)


def test_index_data(bench):
    source = """kernel void look(global const int* order, global const uint* starts, global float* out) {
      const int i = get_global_id(0);
      int moved = 0;
      for (int k = 0; k < 64; ++k) moved += order[k] != k;
      out[order[i]] = moved > 32 && starts[0] == 0 && starts[i] <= starts[i + 1] &&
                      starts[64] == 1000 && starts[32] > 99; }"""
    flag = write(
        bench,
        source,
        '[buffers]\norder = { type = "int", count = 64, fill = "permutation" }',
        'starts = { type = "uint", count = 65, fill = { sorted = [0, 1000] } }',
        expecting(bench, np.ones(64)),
        variant("look", '"order", "starts", "out"'),
    )
    verified(bench, flag)


def two_precisions(bench, single="sqrt(in[i])", order=1):
    body = """kernel void in_{0}(global const {0}* in, global {0}* out) {{
      int i = get_global_id(0); out[i] = {1}; }}\n"""
    types = ["double", "float"][::order]
    return write(
        bench,
        body.format("double", "sqrt(in[i])") + body.format("float", single),
        "[buffers]",
        *(f'in_{name} = {{ type = "{name}", count = 64, fill = "random" }}' for name in types),
        *(f'out_{name} = {{ type = "{name}", count = 64, output = true }}' for name in types),
        *(variant(f"in_{name}", f'"in_{name}", "out_{name}"') for name in types),
    )


@pytest.mark.parametrize("order", [1, -1])
def test_an_output_of_another_float_type_is_checked_against_the_controls(bench, order):
    assert len(verified(bench, two_precisions(bench, order=order))) == 3
    run = bench(two_precisions(bench, "sqrt(in[i]) * 1.01f", order), "--quick")
    assert run.returncode == 1 and "differs from the control's" in run.stderr
    why(bench, two_precisions(bench, order=order))
    assert bench(two_precisions(bench, order=order), "--check").returncode == 0
