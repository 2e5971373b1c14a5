"""Each transform's patch for one small kernel. With CLWHY_NEW_DIFFS=1 it rewrites those in expected/."""

import os
from pathlib import Path

import pytest
from stepping import check_steps, faults_in, kernel, patch_in, write_experiment

SQUARE = {"launch": "global = ['N', 'N']\nlocal = [16, 16]"}
INTEGERS = {"element": "int", "fill": "{ random = [0, 64] }"}
PRODUCT = """const int column = get_global_id(0), row = get_global_id(1);
if (row >= n || column >= n) return;
float sum = 0;
// One row by one column.
for (int j = 0; j < n; ++j) sum += in[row * n + j] * in[j * n + column];
out[row * n + column] = sum;"""
ROW_SUM = """const int i = get_global_id(0);
float sum = 0;
for (int j = 0; j < n; ++j) sum += in[i * n + j];
out[i] = sum;"""
RUNNING_MEAN = """const int i = get_global_id(0);
float mean = 0;
for (int j = 0; j < n; ++j) {
  mean += 0.25f * (in[i * n + j] - mean);
  out[i * n + j] = mean;
}"""
TRANSPOSE = """const int x = get_global_id(0), y = get_global_id(1);
if (x < n && y < n) out[x * n + y] = in[y * n + x];"""
GROUP_SUM = """local float parts[2048];
parts[get_local_id(0)] = in[get_global_id(0)];
barrier(CLK_LOCAL_MEM_FENCE);
if (get_local_id(0) == 0) {
  float sum = 0;
  for (int j = 0; j < get_local_size(0); ++j) sum += parts[j];
  out[get_group_id(0)] = sum;
}"""

TILED_PRODUCT = """const int x = get_local_id(0), y = get_local_id(1);
local float a[16][16], b[16][16];
float sum = 0;
for (int first = 0; first < 48; first += 16) {
  a[y][x] = in[get_global_id(1) * 48 + first + x];
  b[y][x] = in[(first + y) * 48 + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 16; ++j) sum += a[y][j] * b[j][x];
  barrier(CLK_LOCAL_MEM_FENCE);
}
out[get_global_id(1) * 48 + get_global_id(0)] = sum;"""


def each(expression):
    return kernel(f"const int i = get_global_id(0);\nout[i] = {expression};")


EXAMPLES = {
    "float_literals": ("#define HALF 0.5\n" + each("in[i] * HALF + 0.25"), {}),
    "cheaper_built_ins": (each("pow(in[i], -1.5f) + 1 / sqrt(in[i])"), {"fill": "{ random = [1, 2] }"}),
    "float_variables": (each("(double)in[i] * in[i]"), {}),
    "native_built_ins": (each("3 + sin(in[i])"), {}),
    "math_options": (each("in[i] * 3"), {}),
    "global_table": (each("in[i % n]").replace("global const", "constant"), {}),
    "accumulate": (
        kernel("const int i = get_global_id(0);\nfor (int j = 0; j < n; ++j) out[i] += in[i * n + j];"),
        {},
    ),
    "pad_rows": (
        kernel("""local float tile[32][32];
const int x = get_local_id(0);
for (int j = 0; j < 32; ++j) tile[j][x] = in[j * 32 + x];
barrier(CLK_LOCAL_MEM_FENCE);
for (int j = 0; j < 32; ++j) out[j * 32 + x] = tile[x][j];"""),
        {"launch": "global = 32\nlocal = 32"},
    ),
    "shrink_array": (kernel(GROUP_SUM), {}),
    "tree_sum": (kernel(GROUP_SUM), {}),
    "share_loop": (
        kernel("""local float table[64];
if (get_local_id(0) == 0)
  for (int j = 0; j < n; ++j) table[j] = in[j];
barrier(CLK_LOCAL_MEM_FENCE);
out[get_global_id(0)] = table[get_global_id(0) % n];"""),
        {},
    ),
    "more_groups": (
        kernel("for (int i = get_global_id(0); i < 20 * n; i += get_global_size(0)) out[i] = in[i];"),
        {},
    ),
    "privatise": (kernel("atomic_inc(&out[in[get_global_id(0)]]);", "int"), INTEGERS),
    "spread": (
        kernel(
            "const int i = get_global_id(0);\nfor (int j = 0; j < n; ++j) out[i * n + j] = 2 * in[i * n + j];"
        ),
        {},
    ),
    "swap_dimensions": (kernel(TRANSPOSE.replace("in[y * n + x]", "in[x * n + y]")), SQUARE),
    "split": (kernel(ROW_SUM), {}),
    "coarsen": (each("2 * in[i]"), {}),
    "merge_groups": (kernel(TILED_PRODUCT), SQUARE),
    "unflatten": (
        kernel("const int i = get_global_id(0);\nif (i >= 7 * n) return;\nout[i % n * 7 + i / n] = in[i];"),
        {"launch": "global = '7*M'\nlocal = 16"},
    ),
    "carry": (
        kernel(
            "const int i = get_global_id(0);\n"
            "for (int j = 1; j < n; ++j) out[i * n + j] += out[i * n + j - 1] / 2;"
        ),
        {},
    ),
    "load_ahead": (kernel(RUNNING_MEAN.replace("i * n + j", "j * 48 + i")), {}),
    "stage:1": (kernel(RUNNING_MEAN), {}),
    "interchange": (
        kernel("""const int i = get_global_id(0);
float sum = 0;
for (int x = 0; x < 8; ++x)
  for (int y = 0; y < n; ++y) sum += in[y * 8 + x + i];
out[i] = sum;"""),
        {},
    ),
    "stage": (kernel(TRANSPOSE), SQUARE),
    "coarsen,stage": (kernel(PRODUCT), SQUARE),
    "regroup": (each("2 * in[i]"), {"launch": "global = '16*N'\nlocal = 4"}),
    "round_up": (each("2 * in[i]"), {"launch": "global = 'N - 1'"}),
    "unroll": (kernel(ROW_SUM), {}),
    "specialise": (each("in[i % n]"), {}),
    "restrict_pointers": (each("in[i] + out[i]"), {}),
}


@pytest.mark.parametrize("plan", EXAMPLES)
def test_the_patch_is_the_expected_one(plan, tmp_path):
    source, settings = EXAMPLES[plan]
    output = check_steps(plan, write_experiment(tmp_path, source, **settings))
    assert faults_in(output) == [] and "\npassed " in output and "Left out" not in output, output
    expected = Path(__file__).parent / "expected" / f"{plan.replace(',', '_').replace(':', '_')}.diff"
    if os.environ.get("CLWHY_NEW_DIFFS"):
        expected.write_text(patch_in(output))
    assert patch_in(output) == expected.read_text() != ""


def test_unused_local_memory_does_not_fix_the_group(tmp_path):
    source = kernel("local float spare[4];\nout[get_global_id(0)] = n < 0 ? spare[0] : 1;")
    assert "\npassed " in check_steps(
        "regroup", write_experiment(tmp_path, source, "global = 1024\nlocal = 4")
    )
