"""Steps apply to code as people write it."""

import pytest
from stepping import check_steps, faults_in, kernel, patch_in, write_experiment

ID = "const int i = get_global_id(0);\n"
ROW = ID + "float s = 0;\nglobal const float* p = in + i * n;\n"
STORE = "\nout[i] = s;"
LOOPS = {
    "pointer in the body": "for (int j = 0; j < n; ++j) s += *p++;",
    "pointer in the head": "for (int j = 0; j < n; j++, p += 2) s += *p;",
    "index in the head": "for (int j = 1, at = i; j <= n; ++j, at += 48) s += in[at];",
    "countdown": "int left = n;\nwhile (left-- > 0) s += *++p;",
    "down to zero": "for (int j = n - 1; j >= 0; --j) { s += j * p[0]; ++p; }",
    "up to an end": "for (global const float* end = p + n; p < end; ++p) s += *p;",
    "across two loops": "for (int y = 0; y < n; ++y) for (int x = 0; x < y % 3; ++x) s += *p++;",
    "shadowed name": "for (int j = 0; j < n; ++j) { const int i = j + 1; s += p[i]; }",
}


def patch_of(plan, *experiments):
    output = check_steps(plan, *experiments)
    assert faults_in(output) == [] and output.count("\npassed ") == len(experiments), output
    assert "Left out" not in output, output
    return patch_in(output)


@pytest.mark.parametrize("form", sorted(LOOPS.keys() - {"across two loops"}))
def test_a_sum_is_split_however_its_loop_advances(form, tmp_path):
    assert "+= PARTS" in patch_of("split", write_experiment(tmp_path, kernel(ROW + LOOPS[form] + STORE)))


@pytest.mark.parametrize("form", LOOPS)
def test_coarsened_outputs_share_the_loop(form, tmp_path):
    source = kernel(ROW + LOOPS[form] + "\ns += *p;" + STORE)
    assert "s[output] +=" in patch_of("coarsen", write_experiment(tmp_path, source))


@pytest.mark.parametrize("plan", ["coarsen", "more_groups,coarsen", "split"])
def test_a_grid_stride_loop_becomes_one_iteration(plan, tmp_path):
    source = kernel(
        "for (int i = get_global_id(0); i < 3 * n; i += get_global_size(0)) {\n"
        "  float s = 0;\n  for (int j = 0; j < n; ++j) s += j * in[i];\n  out[i] = s;\n}"
    )
    assert "max(3 * M, 1)" in patch_of(plan, write_experiment(tmp_path, source))


@pytest.mark.parametrize("plan", ["coarsen", "split", "split,specialise"])
def test_the_new_kernel_is_right_under_other_defines_too(plan, tmp_path):
    loop = """for (int j = 0; j < n; ++j) {
#ifdef DAMPED
  s = s / 2 + p[j];
#elif ORDER > 1
  s += p[j] * p[j];
#else
  s += p[j];
#endif
}"""
    own = write_experiment(tmp_path, kernel(ROW + loop + STORE))
    others = [tmp_path / "damped.toml", tmp_path / "squared.toml"]
    for other, options in zip(others, ["-DDAMPED", "-DORDER=2"], strict=True):
        other.write_text(f'{own.read_text()}options = "{options}"\n')
    assert "+#if !defined(DAMPED) && !(ORDER > 1)\n" in patch_of(plan, own, *others)


def test_each_operation_of_a_buffers_atomics_gets_its_own_copy(tmp_path):
    source = "#define TOP 1\n" + kernel(ID + "atomic_inc(out);\natomic_max(&out[TOP], in[i]);", "int")
    patch = patch_of(
        "privatise", write_experiment(tmp_path, source, element="int", fill="{ random = [0, 64] }")
    )
    assert "add_in_out(" in patch and "max_in_out(" in patch


def test_merged_groups_get_copies_of_local_memory_from_the_host(tmp_path):
    source = """kernel void k(global const float* in, global float* out, local float* parts) {
  const int lane = get_local_id(0);
  parts[lane] = in[get_global_id(0)];
  for (int apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < apart) parts[lane] += parts[lane + apart];
  }
  if (lane == 0) out[get_group_id(0)] = parts[0] / get_num_groups(0);
}
"""
    experiment = write_experiment(tmp_path, source)
    experiment.write_text(experiment.read_text().replace('"M"]', "{ local_bytes = 64 }]"))
    assert "{ local_bytes = 256 }, 128" in patch_of("merge_groups", experiment)


@pytest.mark.parametrize("plan", ["coarsen", "stage", "coarsen,stage", "split"])
def test_vectors_and_their_literals(plan, tmp_path):
    body = """const float4 own = in[i] * (float4)(n);
float4 s = 0, t;
t = (float4)(0.5f);
for (int j = 0; j < n; ++j) s += in[j].wzyx * own + t;
out[i] = s;"""
    source = kernel(ID + body, "float4")
    assert "k_fast" in patch_of(plan, write_experiment(tmp_path, source))
