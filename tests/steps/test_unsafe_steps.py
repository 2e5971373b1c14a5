"""Each transform refuses, with its reason, a kernel that it could break."""

import pytest
from stepping import check_steps, kernel, write_experiment

ID = "const int i = get_global_id(0);\n"
CALLER = "kernel void other(global const float* in, global float* out) { k(in, out, 1); }\n"
SQUARE = {"launch": "global = ['N', 'N']\nlocal = [16, 16]"}
INTEGERS = {"element": "int", "fill": "{ random = [0, 64] }"}
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);\n"
GROUP = f"local float parts[2048];\nconst int lane = get_local_id(0);\nparts[lane] = in[lane];\n{BARRIER}"
TILE = """local float tile[32][32];
const int x = get_local_id(0);
for (int j = 0; j < 32; ++j) tile[x][j] = in[j];
"""
SWAPPED = "const int y = get_global_id(0), x = get_global_id(1);\nout[y * 48 + x] = 1;"
TABLE = kernel(ID + "out[i] = in[i];").replace("global const", "constant")

UNSAFE = [
    ("float_literals", kernel(ID + "out[i] = in[i] * 0.1;") + CALLER, {}, "calls the kernel"),
    (
        "float_literals",
        kernel(ID + "const float at = fabs(in[i]) * 0.1;\nout[i] = in[(int)at];"),
        {},
        "address",
    ),
    ("cheaper_built_ins", kernel(ID + "out[i] = in[(int)pow(in[i], 2.0f)];"), {}, "address"),
    ("float_variables", kernel(ID + "const double v = in[i];\nout[i] = in[(int)(v * v)];"), {}, "address"),
    ("native_built_ins", kernel(ID + "out[i] = in[(int)exp(in[i])];"), {}, "address"),
    ("math_options", kernel(ID + "out[i] = in[(int)(in[i] + 2)];"), {}, "address"),
    ("global_table", TABLE + CALLER.replace("global const", "constant"), {}, "calls the kernel"),
    (
        "accumulate",
        kernel(ID + "for (int j = 0; j < n; ++j) if (in[j] > 0) out[i] += 1;"),
        {},
        "may never write",
    ),
    (
        "accumulate",
        kernel(ID + "for (int j = 0; j < n; ++j) out[i * n + 3] += out[i * n + j];"),
        {},
        "same element",
    ),
    (
        "pad_rows",
        kernel(TILE + BARRIER + "local float* flat = &tile[0][0];\nout[x] = flat[x * 32 + 1];"),
        {"launch": "global = 32\nlocal = 32"},
        "address is taken",
    ),
    (
        "carry",
        kernel(
            ID + "for (int j = 1; j < n; ++j) { out[i * n + j] = out[i * n + j - 1]; out[i * n + 3] = j; }"
        ),
        {},
        "another store",
    ),
    ("unflatten", kernel(ID + "out[i] = i / 6 + get_global_size(0);"), {}, "size of its launch"),
    *[
        (step, kernel(ID + f"for (int j = 1; j < n; ++j) {body}"), {}, reason)
        for step in ["load_ahead", "stage"]
        for body, reason in [
            ("out[i * n + j] = out[i * n + j - 1] + in[j];", "two iterations"),
            ("{ out[i * n + j] = 2; out[i * n + j] += in[j]; }", "that it has written"),
        ]
    ],
    ("shrink_array", kernel(GROUP + "out[get_global_id(0)] = parts[lane % n];"), {}, "cannot be shown"),
    *[
        (
            "share_loop",
            kernel(GROUP + f"if (lane == 0) for (int j = 1; j < 16; ++j) {body}\n" + BARRIER),
            {"launch": "global = 16\nlocal = 16"},
            reason,
        )
        for body, reason in [
            ("parts[j] += parts[j - 1];", "two iterations"),
            ("parts[j] = in[get_global_id(0) + j];", "only the first work-item"),
            ("out[j] = in[j - 1];", "passed twice"),
            ("parts[j] = 1;\nelse parts[0] = 1;", "more in it"),
        ]
    ],
    (
        "tree_sum",
        kernel(
            GROUP + "if (lane == 0) {\nfloat s = 0;\nfor (int j = 0; j < 16; ++j) s += parts[j];\n"
            "out[get_group_id(0)] = s + parts[3];\n}"
        ),
        {},
        "again afterwards",
    ),
    (
        "more_groups",
        kernel(
            "float s = 0;\nfor (int i = get_global_id(0); i < 900; i += get_global_size(0)) s += in[i];\n"
            "out[get_global_id(0)] = s;"
        ),
        {},
        "size of the launch",
    ),
    ("privatise", kernel(ID + "if (atomic_inc(&out[in[i]]) < 0) return;", "int"), INTEGERS, "returns"),
    (
        "privatise",
        kernel(ID + "atomic_inc(&out[in[i]]);\nout[i + 99] = 1;", "int"),
        INTEGERS,
        "without an atomic",
    ),
    (
        "spread",
        kernel(ID + "for (int j = 1; j < n; ++j) out[i * n + j] += out[i * n + j - 1];"),
        {},
        "same element",
    ),
    (
        "spread",
        kernel(ID + "float s = 0;\nfor (int j = 0; j < n; ++j) out[i * n + j] = s += in[j];"),
        {},
        "carries a value",
    ),
    ("swap_dimensions", kernel(SWAPPED.replace("id(1)", "id(n > 0)")), SQUARE, "not a constant"),
    (
        "split",
        kernel(ID + "float s = 0;\nfor (int j = 0; j < n; ++j) s = s / 2 + in[j];\nout[i] = s;"),
        {},
        "no loop only adds",
    ),
    (
        "split",
        kernel(
            ID + "float s = 0;\nfor (int j = 0; j < n; ++j) { if (s > 2) break; s += in[j]; }\nout[i] = s;"
        ),
        {},
        "no loop only adds",
    ),
    ("coarsen", kernel(GROUP + "out[get_global_id(0)] = parts[15 - lane];"), {}, "share local memory"),
    ("coarsen", kernel(ID + "#ifdef WAIT\n" + BARRIER + "#endif\nout[i] = 1;"), {}, "#if"),
    (
        "coarsen",
        kernel(ID + "float t[2];\nt[0] = t[1] = in[i];\nout[i] = t[1] + sizeof(t);"),
        {},
        "size of t",
    ),
    (
        "coarsen",
        "#ifdef FEW\nkernel void k(global float* in, global float* out, short n) {\n#else\n"
        + kernel("#endif\n" + ID + "out[i] = 1;"),
        {},
        "chooses the head",
    ),
    (
        "merge_groups",
        kernel("if (get_global_id(0) >= 48) return;\n" + GROUP + "out[get_global_id(0)] = parts[15 - lane];"),
        {},
        "return ahead of a barrier",
    ),
    (
        "merge_groups",
        "int where(void) { if (get_local_id(0) > 99) return 0; return get_global_id(0); }\n"
        + kernel(GROUP + "out[where()] = parts[15 - lane];"),
        {},
        "helper",
    ),
    (
        "privatise",
        kernel(ID + "atomic_max(&out[in[i]], 0);\natomic_inc(&out[3]);", "int"),
        INTEGERS,
        "one element",
    ),
    (
        "interchange",
        kernel(
            ID
            + "float s = 0;\nfor (int x = 0; x < 8; ++x) for (int y = 0; y < n; ++y) s = s / 2 + in[x + y];\n"
            "out[i] = s;"
        ),
        {},
        "carries a value",
    ),
    (
        "interchange",
        kernel(ID + "for (int x = 0; x < 8; ++x) for (int y = 0; y < x; ++y) out[i * 64 + x * 8 + y] = 1;"),
        {},
        "depends on the outer",
    ),
    (
        "stage",
        kernel(ID + "float s = 0;\nfor (int j = 0; j < n; ++j) s += in[(int)(in[i] + j + 1)];\nout[i] = s;"),
        {},
        "no access",
    ),
    (
        "regroup",
        kernel("out[get_global_id(0)] = get_local_id(0);"),
        {"launch": "global = 1024\nlocal = 4"},
        "local or group ids",
    ),
    ("round_up", kernel(ID + BARRIER + "out[i] = 1;"), {"launch": "global = 47"}, "wait for each other"),
    ("specialise", kernel(ID + "local float t[4];\nout[i] = sizeof(t) + i % n;"), {}, "takes the size"),
    ("restrict_pointers", kernel(ID + "out[i] = in[i];") + CALLER, {}, "calls the kernel"),
    (
        "unroll",
        "#ifdef FEW\n#define EACH for (int j = 0; j < 2; ++j)\n#else\n"
        "#define EACH for (int j = 0; j < n; ++j)\n#endif\n"
        + kernel(ID + "EACH out[i] += in[j];")
        + "kernel void other(global float* out, int n) { EACH out[j] = 1; }\n",
        {},
        "defines",
    ),
]


@pytest.mark.parametrize(("plan", "source", "settings", "reason"), UNSAFE, ids=[row[0] for row in UNSAFE])
def test_it_refuses(plan, source, settings, reason, tmp_path):
    output = check_steps(plan, write_experiment(tmp_path, source, **settings))
    refusals = [line for line in output.splitlines() if line.startswith("refused")]
    assert refusals and reason in refusals[0] and "\npassed" not in output and "FAILED" not in output, output
