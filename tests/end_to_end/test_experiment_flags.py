"""--set, --time_wrong and --init."""

import pytest
from experiments import OUT, variant, write, writer


def with_settings(bench):
    tables = [
        "[params]\nN = 64\n[defines]\nSTEP = [1, 2]\n[check]\nN = 8",
        '[buffers]\nout = { type = "float", count = "N", output = true }',
    ]
    return write(
        bench,
        writer("k", "out[i] = STEP * OWN;"),
        *tables,
        variant("k", more='global = "N"\ndefines = { OWN = 1 }'),
    )


def test_set_overrides_parameters_and_defines(bench):
    flag = with_settings(bench)
    _, rows = bench.measure(flag, "--set", "N=2^7", "--set=STEP=3,5", "--set", "OWN=2.5")
    assert list(rows) == ["Mine/k/STEP:3", "Mine/k/STEP:5"]
    assert rows["Mine/k/STEP:3"]["params"]["N"] == 128
    assert bench(flag, "--set=STEP=4", "--benchmark_list_tests").stdout == "Mine/k/STEP:4/manual_time\n"
    assert "work-items in a launch" in bench(flag, "--check", "--set=N=1000000").stdout


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("STPE=1", "STEP"),
        ("N", "expected NAME=VALUE"),
        ("N=", "cannot evaluate"),
        ("N=big", "big"),
        ("OWN=1,2", "can sweep a list"),
    ],
)
def test_a_bad_setting_is_refused(bench, setting, words):
    run = bench(with_settings(bench), "--set", setting)
    assert run.returncode == 2
    assert words in run.stderr and "--set" in run.stderr


def rivals(bench, control, other):
    source = writer("control", control) + writer("other", other) + writer("last", "out[i] = i;")
    return write(
        bench,
        source,
        "[defines]\nUNUSED = [1]\n[buffers]",
        OUT,
        variant("control"),
        variant("other"),
        variant("last"),
    )


@pytest.mark.parametrize("body", ["out[i] = i + 1;", "if (i) out[i] = i;", "out[i] = i; out[64] = 0;"])
@pytest.mark.parametrize("more", [[], ["--tune", "--benchmark_repetitions=2"]])
def test_a_wrong_kernel_is_timed_and_marked(bench, body, more):
    run, rows = bench.measure(rivals(bench, "out[i] = i;", body), "--time_wrong", *more)
    rows = {name.removesuffix("/UNUSED:1"): row for name, row in rows.items()}
    assert run.returncode == 1
    wrong = rows["Mine/other"]
    assert wrong["wrong"] and wrong["error_occurred"] and wrong["status"] == "failed"
    assert wrong["real_time"] > 0 and wrong["label"].startswith("WRONG RESULT")
    assert "WRONG RESULT" in run.stdout
    assert "verdict" not in rows["Mine/compare/other"] and "verdict" in rows["Mine/compare/last"]


def test_nothing_counts_as_right_beside_a_wrong_control(bench):
    run, rows = bench.measure(rivals(bench, "if (i) out[i] = i;", "out[i] = i;"), "--time_wrong")
    assert run.returncode == 1
    assert [row.get("wrong", False) for row in rows.values()] == [True, True, True, False, False]
    assert not any("verdict" in row for row in rows.values())


def test_a_comparison_alone_gives_a_wrong_kernel_no_verdict(bench):
    run, rows = bench.measure(
        rivals(bench, "out[i] = i;", "out[i] = 0;"), "--time_wrong", "--benchmark_filter=compare/other"
    )
    assert run.returncode == 1
    assert [row["status"] for row in rows.values()] == ["failed"]


def test_why_takes_a_wrong_kernel_and_writes_no_patch(bench):
    flags = [
        "--why",
        "--time_wrong",
        "--why_out=why.json",
        "--why_patch=fix.diff",
        "--benchmark_filter=Mine/other",
    ]
    run = bench(rivals(bench, "out[i] = i;", "out[i] = 0;"), *flags)
    assert run.returncode == 1 and "WRONG RESULT" in run.stdout
    case = bench.json("why.json")["cases"][0]
    assert case["wrong"] and case["status"] == "failed" and case["seconds"] > 0
    assert not (bench.folder / "fix.diff").exists()


KERNELS = {
    "arrays": """typedef float real; typedef struct { float4 at; int kind; } Body;
        kernel void push(global real* x, global const Body* bodies, constant int* order, local float2* spare,
                         int n, float4 by, Body one) {
          const int i = get_global_id(0);
          spare[get_local_id(0)] = by.xy;
          if (i < n) x[i] += bodies[order[i & 255]].at.x + spare[get_local_id(0)].y + one.kind; }""",
    "rivals": """kernel void plain(global float* in, global float* out, int width, int height) {
          const int x = get_global_id(0), y = get_global_id(1);
          if (x < width && y < height) out[y * width + x] = in[x * height + y]; }
        kernel __attribute__((reqd_work_group_size(8, 4, 1)))
        void fixed(global float* in, global float* out, int width, int height) {
          out[get_global_id(1) * width + get_global_id(0)] =
              in[get_global_id(0) * height + get_global_id(1)]; }
        kernel void unrelated(global uint* N) { N[get_global_id(0)] = 0; }""",
    "images": """kernel void shade(read_only image2d_t in, write_only image2d_t out, sampler_t how) {
          const int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imageui(out, at, read_imageui(in, how, at) / 2); }""",
}


@pytest.mark.parametrize("name", KERNELS)
def test_init_writes_an_experiment_that_runs(bench, name):
    (bench.folder / "my kernels.cl").write_text(KERNELS[name])
    assert bench("--init=my kernels.cl").returncode == 0
    run, rows = bench.measure("--experiment=my kernels.toml")
    assert run.returncode == 0, run.stderr
    assert [row["status"] for row in rows.values()] == ["measured"] * (3 if name == "rivals" else 1)
    assert bench("--experiment=my kernels.toml", "--check").returncode == 0


def test_init_launches_a_work_item_for_each_element(bench):
    (bench.folder / "k.cl").write_text(writer("k", "out[i] = 1;"))
    assert bench("--init=k.cl").returncode == 0
    written = bench.folder / "k.toml"
    assert 'global = ["N"]' in written.read_text()


def test_init_overwrites_nothing_and_asks_for_defines(bench):
    (bench.folder / "k.cl").write_text(writer("k", "out[i] = TILE;"))
    run = bench("--init=k.cl")
    assert run.returncode == 2 and "TILE" in run.stderr and "--set NAME=VALUE" in run.stderr
    assert not (bench.folder / "k.toml").exists()
    assert bench("--init=k.cl", "--set=TILE=8,16").returncode == 0
    written = (bench.folder / "k.toml").read_text()
    assert "TILE = [8, 16]" in written
    run = bench("--init=k.cl", "--set=TILE=4")
    assert run.returncode == 2 and "overwrites nothing" in run.stderr
    assert (bench.folder / "k.toml").read_text() == written


def test_why_inexact_needs_why(bench):
    run = bench("--why_inexact")
    assert run.returncode == 2 and "requires --why" in run.stderr
    assert bench("--why", "--why_inexact", "--benchmark_list_tests").returncode == 0
