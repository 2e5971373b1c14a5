"""The values that the arithmetic rewrites compute, against the built-ins' own, on PoCL."""

import pytest
from stepping import check_steps, faults_in, kernel, write_experiment

# Each work-item takes one base. The outputs are logarithms and classes, so that every size counts alike.
BASES = """constant float bases[] = {0.0f, -0.0f, 1, -1, 0.3f, -0.3f, 2.5f, -2.5f, 1e-3f, 977.3f, -977.3f,
  1e-12f, 7e12f, 3e15f, 1e-19f, 1e19f, 1e-30f, 1e30f, INFINITY, -INFINITY, 0.0f / 0.0f};
void describe(float value, global float* out) {
  out[0] = isnan(value) ? 0 : isinf(value) ? 1 : value == 0 ? 2 : 3;
  out[1] = isnan(value) ? 0 : signbit(value);
  out[2] = isnormal(value) ? log2(fabs(value)) : 0;
}
"""
POWERS = [f"pow(x, {exponent:.1f}f)" for exponent in (2, 3, 7, -1, -2, -3, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5)]
OTHERS = [
    "pown(x, 5)",
    "pown(x, -2)",
    "powr(x, 2.0f)",
    "powr(x, -1.5f)",
    "pow((float2)(x), (float2)(1.5f)).y",
    "3 / sqrt(x)",
]


@pytest.mark.parametrize(
    ("plan", "expression"),
    [*(("cheaper_built_ins", one) for one in POWERS + OTHERS), ("float_literals", "x * 0.1 + 0.7")],
)
def test_a_rewrite_keeps_the_range_and_the_special_values(plan, expression, tmp_path):
    body = f"const int i = get_global_id(0);\nconst float x = bases[i];\ndescribe({expression}, out + 3 * i);"
    output = check_steps(plan, write_experiment(tmp_path, BASES + kernel(body), "global = 21"), device="cpu")
    assert faults_in(output) == [] and "\npassed " in output and "Left out" not in output, output


@pytest.mark.parametrize(
    "expression",
    ["in[i] * 1e-60 * 1e60", "in[i] * 1.5 * in[i] / (in[i] * 1.5 * in[i])", "(in[i] + 1e9) - 1e9"],
)
def test_literals_stay_double_where_a_float_has_not_the_range(expression, tmp_path):
    source = kernel(f"const int i = get_global_id(0);\nout[i] = {expression};")
    output = check_steps("float_literals", write_experiment(tmp_path, source))
    assert output.endswith("traced it\n"), output
