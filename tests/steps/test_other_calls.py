"""A patch that is right for the measured call is right for one that its author did not think of."""

import pytest
from stepping import check_steps, faults_in, kernel, write_experiment

ID = "const int i = get_global_id(0);\n"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);\n"
ROW = ID + "for (int j = 1; j < n; ++j) out[i * n + j] = in[j - 1] / 2 + i + 1;"
ALONE_AND_IN_PLACE = {'["in", "out"': '["out", "out"', "global = 'N'\nlocal = 16": "global = 1"}
FROM_N = "for (int j = n; j <= 80; ++j)"
CALLS = {
    **{
        f"an empty range from the largest int, under {step}": (
            step,
            kernel(body),
            {"M = 35": "M = 2147483647"},
        )
        for step, body in {
            "split": f"{ID}float s = 0;\n{FROM_N} s += in[i * 80 + j];\nout[i] = s;",
            "spread": f"{ID}{FROM_N} out[i * 81 + j] = i;",
            "share_loop": f"local float t[81];\nt[50] = 1;\n{BARRIER}"
            f"if (get_local_id(0) == 0) {FROM_N} t[j] = in[j];\n"
            f"{BARRIER}out[get_global_id(0)] = t[50];",
        }.items()
    },
    "a window without end": (
        "coarsen",
        kernel(ID + "float s = 0;\nfor (int j = max(i - (n - 33), 0); j <= i; ++j) s += in[j];\nout[i] = s;"),
        {"M = 35": "M = 2147483647"},
    ),
    "an empty range with a wide step": (
        "load_ahead",
        kernel("for (int i = get_global_id(0); i < 40 * n - 1; i += get_global_size(0)) out[i] = in[i + 1];"),
        {"M = 35": "M = 0"},
    ),
    "a define without parentheses": (
        "coarsen",
        "#define TAPS 5\n#define RADIUS TAPS>>1\n"
        + kernel(
            ID + "float s = 0;\nfor (int d = 0; d <= RADIUS; ++d) s += in[min(i + d, n + 24)];\nout[i] = s;"
        ),
        {"M = 35": "M = 23"},
    ),
    "one row loaded ahead in place": ("load_ahead", kernel(ROW), ALONE_AND_IN_PLACE),
    "one row staged in place": ("stage", kernel(ROW), ALONE_AND_IN_PLACE),
    "an index that the loop assigns": (
        "carry",
        kernel(
            ID
            + "int j, at;\nfor (j = 1; j < n; ++j) {\nat = i * n + j;\nout[at] = out[at - 1] / 2 + in[at];\n}"
        ),
        {"M = 35": "M = 2"},
    ),
    "a flag that becomes a vector": (
        "coarsen",
        kernel(ID + "const int has_left = i > 0;\nout[i] = in[i] + in[i + 1] + ((float2)has_left).x;"),
        {"N = 48": "N = 16"},
    ),
}


@pytest.mark.parametrize("call", CALLS)
def test_the_other_call(call, tmp_path):
    plan, source, changes = CALLS[call]
    measured = write_experiment(tmp_path, source)
    text = measured.read_text()
    for old, new in changes.items():
        text = text.replace(old, new)
    (tmp_path / "other.toml").write_text(text)
    output = check_steps(plan, measured, tmp_path / "other.toml")
    assert faults_in(output) == [] and output.count("\npassed ") == 2, output
