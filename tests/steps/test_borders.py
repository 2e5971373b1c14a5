"""Blocks of outputs in a stencil's interior run without its tests and clamps."""

import pytest
from stepping import check_steps, faults_in, kernel, patch_in, write_experiment

IDS = "const int x = get_global_id(0), y = get_global_id(1);\nif (x >= n || y >= n) return;\nfloat s = 0;\n"
WINDOW = "for (int j = -RADIUS; j <= RADIUS; ++j) for (int i = -RADIUS; i <= RADIUS; ++i) {\n"
HEAD = """#define RADIUS 2
#define AT_LEAST(a, b) ((a) < (b) ? (b) : (a))
float fetch(global const float* in, int x, int y, int n) {
  return in[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)];
}
"""
STENCILS = {
    "clamp": WINDOW + "s += in[clamp(y + j, 0, n - 1) * n + min(max(x + i, 0), n - 1)];\n}",
    "helper": WINDOW + "s += fetch(in, x + i, y + j, n);\n}",
    "macro": WINDOW + "s += in[AT_LEAST(y + j, 0) * n + AT_LEAST(x + i, 0)];\n}",
    "correction": WINDOW
    + "int u = x + i, v = y + j;\nif (u < 0) u = 0;\nif (v < 0) v = 0;\ns += in[v * n + u];\n}",
    "continue": WINDOW
    + "if (x + i < 0 || y + j < 0 || y + j >= n) continue;\ns += in[(y + j) * n + x + i];\n}",
    "unsigned": WINDOW + "const uint u = x + i, v = y + j;\nif (u < n && v < n) s += in[v * n + u];\n}",
    "loop around the id": "for (int v = y - 2; v <= y + 2; ++v) if (v >= 0) s += in[v * n + x];",
    "clamped range": "const int top = max(y - RADIUS, 0), end = min(n, y + RADIUS + 1);\n"
    "for (int v = top; v < end; ++v)\n"
    "for (int u = x < 2 ? 0 : x - 2; u <= (x + 2 >= n ? n - 1 : x + 2); ++u) s += in[v * n + u];",
    "early return": "if (y == 0 || y == n - 1) {\nout[y * n + x] = 0;\nreturn;\n}\n"
    "s = in[(y - 1) * n + x] + in[y * n + x] + in[(y + 1) * n + x];",
}


@pytest.mark.parametrize("form", STENCILS)
def test_the_interior_has_no_test_left(form, tmp_path):
    source = HEAD + kernel(IDS + STENCILS[form] + "\nout[y * n + x] = s;")
    experiment = write_experiment(tmp_path, source, launch="global = ['M', 'M']")
    output = check_steps("coarsen", experiment)
    assert faults_in(output) == [] and "\npassed " in output, output
    patch = patch_in(output)
    interior = patch[patch.rindex("+    return;") :]
    assert "is_interior" in patch and "s[dy]" in interior, patch
    assert not any(word in interior for word in ["if (", "clamp(", "min(", "max(", "?", "fetch("]), patch


def test_a_loop_that_the_outputs_cannot_share_loses_its_tests_too(tmp_path):
    loops = "for (int j = 0; j < 2 + y % 2; ++j) if (x > 0) s += in[(y + j) * n + x - 1] + in[y * n + x];"
    source = kernel(IDS + loops + "\nout[y * n + x] = s + in[(y + 1) * n + x];")
    output = check_steps("coarsen", write_experiment(tmp_path, source, launch="global = ['M', 'M']"))
    assert faults_in(output) == [] and "is_interior" in output and "if (1)" not in output, output


def test_a_test_that_goes_both_ways_stays(tmp_path):
    source = kernel(IDS + "if (y < 20) s = in[y * n + x] + in[(y + 1) * n + x];\nout[y * n + x] = s;")
    output = check_steps("coarsen", write_experiment(tmp_path, source, launch="global = ['N', 'N']"))
    assert faults_in(output) == [] and "\npassed " in output and "is_interior" not in output, output
