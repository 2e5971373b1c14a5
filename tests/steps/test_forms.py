"""Steps apply to code as people write it."""

import re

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
    "end set in the head": "global const float* end;\nfor (end = p + n; p < end; ++p) s += *p;",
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
    large = tmp_path / "large.toml"
    large.write_text(experiment.read_text().replace("= 64 }", "= 20000 }"))
    assert "{ local_bytes = 256 }, 128" in patch_of("merge_groups", experiment, large)


@pytest.mark.parametrize("plan", ["coarsen", "stage", "coarsen,stage", "split"])
def test_vectors_and_their_literals(plan, tmp_path):
    body = """const float4 own = in[i] * (float4)(n);
float4 s = 0, t;
t = (float4)(0.5f);
for (int j = 0; j < n; ++j) s += in[j].wzyx * own + t;
out[i] = s;"""
    source = kernel(ID + body, "float4")
    assert "k_fast" in patch_of(plan, write_experiment(tmp_path, source))


IDS = "const int group = get_group_id(0), size = get_local_size(0), lane = get_local_id(0);\n"
TILED = f"""local float tile[SIDE];
{ID}tile[get_local_id(0)] = in[i];
barrier(CLK_LOCAL_MEM_FENCE);
out[i] = tile[15 - get_local_id(0)];"""

# The step, the source, and what another call changes in the experiment.
OTHER_CALLS = {
    "enumerator": (
        "coarsen",
        "enum { STRIDE = SIDE / 16 };\n" + kernel(ID + "out[i] = in[i * STRIDE];"),
        ("SIDE=16", "SIDE=48"),
    ),
    "sizeof": (
        "coarsen",
        kernel(ID + "out[i] = in[i * (sizeof(char[SIDE]) / 16)];"),
        ("SIDE=16", "SIDE=48"),
    ),
    "signed id": (
        "coarsen",
        kernel(IDS + "out[group * size + lane] = (group * size + lane - n) * 0.5f;"),
        ("M = 35", "M = 9"),
    ),
    "largest limit": (
        "coarsen",
        kernel(ID + "if (i > n) return;\nout[i] = 2;"),
        ("M = 35", "M = 2147483647"),
    ),
    "negative limit": (
        "coarsen",
        kernel("const size_t i = get_global_id(0);\nif (i >= n) return;\nout[i] = 2;"),
        ("M = 35", "M = -1"),
    ),
    "private pointer": (
        "coarsen",
        kernel(
            ID + "float s = in[i];\nfloat* to = &s;\nfor (int j = 0; j < n; ++j) *to += in[j];\nout[i] = *to;"
        ),
        ("M = 35", "M = 0"),
    ),
    "array of zeros": (
        "coarsen",
        kernel(
            ID
            + "float s[2] = {0};\nfor (int j = 0; j < n; ++j) s[j % 2] += in[i + j];\nout[i] = s[0] - s[1];"
        ),
        ("M = 35", "M = 1"),
    ),
    "constant table": (
        "coarsen",
        kernel(ID + "constant float w[2] = {1, 2};\nout[i] = w[n % 2] * in[i];"),
        ("M = 35", "M = 2"),
    ),
    "large tile": ("merge_groups", kernel(TILED), ("SIDE=16", "SIDE=8000")),
}


@pytest.mark.parametrize("case", OTHER_CALLS)
def test_the_patch_is_right_for_another_call(case, tmp_path):
    plan, source, change = OTHER_CALLS[case]
    own = write_experiment(tmp_path, source, "global = 'N'\nlocal = 16\noptions = '-DSIDE=16'")
    (tmp_path / "other.toml").write_text(own.read_text().replace(*change))
    assert "k_fast" in patch_of(plan, own, tmp_path / "other.toml")


@pytest.mark.parametrize(
    ("head", "launch", "is_the_group"),
    [
        ("#define SIDE 16\n", "local = 16", True),
        ("", "local = 'SIDE'\ndefines = { SIDE = 16 }", True),
        ("", "local = 16\noptions = '-DSIDE=16'", False),
        ("#define SIDE 16\n", "local = 'N / 3'", False),
    ],
)
def test_a_constant_counts_as_the_group_only_if_it_always_equals_it(head, launch, is_the_group, tmp_path):
    source = head + kernel("out[get_group_id(0) * SIDE + get_local_id(0)] = 2;")
    output = check_steps("coarsen", write_experiment(tmp_path, source, f"global = 'N'\n{launch}"))
    assert faults_in(output) == [], output
    assert ("only where L0 equals SIDE" if is_the_group else "by local or group ids") in output, output


def test_a_group_that_the_driver_may_choose_stays_out_of_the_new_size(tmp_path):
    launch = "global = 'N'\nlocal = 'N % 16 == 0 ? 16 : auto'"
    experiment = write_experiment(tmp_path, kernel(ID + "out[i] = 2;"), launch)
    assert not re.search(r"^\+.*auto", patch_of("coarsen", experiment), flags=re.MULTILINE)
    write_experiment(tmp_path, "#define SIDE 16\n" + kernel(TILED), launch)
    assert "may choose its groups" in check_steps("merge_groups", experiment)


HELPERS = """#define AT(row, j) row[(j) % n]
int where(void) { return get_global_id(0); }
float dot_of(global const float* row, int n) {
  float s = 0, i = 2;
  for (int j = 0; j < n; ++j) s += i * AT(row, j);
  return s;
}
"""


@pytest.mark.parametrize(
    ("plan", "mark"), [("split", "+= PARTS"), ("coarsen", "[output] +="), ("merge_groups", "[output] +=")]
)
def test_a_step_reaches_into_helpers(plan, mark, tmp_path):
    body = "const int i = where();\nfloat s = 1 + dot_of(in + i, n - 1);\nout[i] = s * dot_of(in + i, n);"
    wait = "barrier(CLK_LOCAL_MEM_FENCE);\n" if plan == "merge_groups" else ""
    assert patch_of(plan, write_experiment(tmp_path, HELPERS + kernel(wait + body))).count(mark) == 2


def test_the_parts_of_a_sum_share_a_later_loop_behind_a_test(tmp_path):
    source = kernel(
        ROW + "for (int j = 0; j < 9; ++j) s += p[j];\nfor (int j = 0; j < 9; ++j) out[i + j * n] += s;"
    )
    own = write_experiment(tmp_path, source, "global = 32\nlocal = 16")
    (tmp_path / "flat.toml").write_text(own.read_text().replace("M = 35", "M = 0"))
    assert "if (n != 0) {" in patch_of("split", own, tmp_path / "flat.toml")


def test_a_reordered_sum_may_overflow_in_another_way(tmp_path):
    source = kernel(
        ID + "float s = 0;\nfor (int j = 0; j < 999; ++j) s += in[i + j] * in[j] * in[j + 7];\nout[i] = s;"
    )
    assert "+= PARTS" in patch_of("split", write_experiment(tmp_path, source, "global = 128\nlocal = 16"))


@pytest.mark.parametrize("size", ["M * M", "M * M - 9"])
@pytest.mark.parametrize("guard", ["", "if (id >= n * n - 3) return;\n"])
def test_a_product_with_one_id_gets_tiles(guard, size, tmp_path):
    source = kernel(
        f"const int id = get_global_id(0);\n{guard}"
        "const int row = id / n, column = id - row * n;\nfloat s = 0;\n"
        "for (int j = 0; j < n; ++j) s += in[row * n + j] * in[j * n + column];\nout[id] = s;"
    )
    patch = patch_of("unflatten,coarsen,stage", write_experiment(tmp_path, source, f"global = '{size}'"))
    assert "in_tile2[" in patch


def test_the_members_of_an_element_are_kept_in_registers(tmp_path):
    source = """typedef struct { float mass; float speed; } Body;
#ifdef __cplusplus
extern "C" {
#endif
kernel void k(global const float* in, global Body* out, int n) {
  const int i = get_global_id(0);
  for (int j = 0; j < n; ++j) {
    out[i].mass += in[j];
    out[i].speed = out[i].speed / 2 + out[i].mass;
  }
}
#ifdef __cplusplus
}
#endif
"""
    patch = patch_of("accumulate", write_experiment(tmp_path, source))
    assert "speed_sum = speed_sum / 2 + mass_sum" in patch


def test_pointers_are_compared_before_they_move(tmp_path):
    source = kernel(ID + "in += i * 50;\nout += i * 50 + 1;\nfor (int j = 0; j < n; ++j) out[j] = in[j] + 1;")
    experiment = write_experiment(tmp_path, source)
    experiment.write_text(experiment.read_text().replace('["in", "out"', '["out", "out"'))
    assert "first_in != first_out" in patch_of("load_ahead", experiment)


@pytest.mark.parametrize("guard", ["i < 2 * n", "i > n + 3 && 70 >= i"])
def test_a_guard_on_an_id_with_an_offset_bounds_the_launch(guard, tmp_path):
    source = kernel(
        f"const int i = get_global_id(0) + (n - 5);\nif ({guard}) {{\n  float s = 0;\n"
        "  for (int j = 0; j < n; ++j) s += in[j * 90 + i];\n  out[i] = s;\n}"
    )
    assert "#define OUTPUTS 32" in patch_of("split", write_experiment(tmp_path, source))


def test_a_recurrence_through_memory_gets_tiles(tmp_path):
    source = kernel(
        ID + "for (int j = 1; j < n; ++j) out[i * n + j] = out[i * n + j - 1] / 2 + in[i * n + j];"
    )
    assert "last_out = out_tile[" in patch_of("carry,stage", write_experiment(tmp_path, source))


def test_a_sum_starts_with_the_constant_that_was_stored(tmp_path):
    source = kernel(ID + "out[i] = 0.5f;\nfor (int j = 0; j < n; ++j) out[i] += in[j];")
    patch = patch_of("accumulate", write_experiment(tmp_path, source))
    assert "-  out[i] = 0.5f;" in patch and "+  float sum = 0.5f;" in patch


def test_groups_of_one_work_item_are_split(tmp_path):
    source = kernel(ROW.replace("get_global_id", "get_group_id") + LOOPS["pointer in the body"] + STORE)
    patch = patch_of("split", write_experiment(tmp_path, source, "global = 'N'\nlocal = 1"))
    assert "+= PARTS" in patch and "L0 equals 1" in " ".join(patch.replace("+//", "").split())
    assert "refused" in check_steps(
        "split", write_experiment(tmp_path, source, "global = 'N'\nlocal = 'N / 48'")
    )


def test_a_grid_stride_loop_can_start_from_its_group(tmp_path):
    source = kernel(
        "const int first = get_group_id(0) * get_local_size(0) + get_local_id(0);\n"
        "for (int i = first; i < 20 * n; i += get_num_groups(0) * get_local_size(0)) out[i] = in[i];"
    )
    assert "global = " in patch_of("more_groups", write_experiment(tmp_path, source))


def test_a_wait_for_copies_is_no_barrier_for_a_shared_loop(tmp_path):
    source = kernel(
        "local float t[64];\nevent_t copy = async_work_group_copy(t, in, 64, 0);\n"
        "wait_group_events(1, &copy);\n"
        "if (get_local_id(0) == 0) for (int j = 0; j < n; ++j) t[j] *= 2;\n"
        "barrier(CLK_LOCAL_MEM_FENCE);\nout[get_global_id(0)] = t[get_global_id(0) % n];"
    )
    patch = patch_of("share_loop", write_experiment(tmp_path, source))
    assert "\n   wait_group_events(1, &copy);\n" in patch, patch
    assert "\n+  barrier(CLK_LOCAL_MEM_FENCE);\n+  // Each work-item" in patch, patch
