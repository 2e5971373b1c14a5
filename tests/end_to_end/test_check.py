"""What --check says of each variant, and what it leaves unsaid."""

import re

import pytest
from experiments import OUT, variant, write, writer
from program import made_up_times

IN = 'in = { type = "float", count = 64, fill = 1 }'
TAKES_IN = (
    "kernel void k(global const float* in, global float* out) {{ const int i = get_global_id(0);\n{} }}"
)


def check(bench, body, head="", out=OUT, top="", flags=()):
    source = head + TAKES_IN.format(body)
    return bench(
        write(bench, source, top + "[buffers]", IN, out, variant("k", '"in", "out"')), "--check", *flags
    )


def entries(run):
    return re.findall(r"^    (\S+:\d+: [a-z ]+):", run.stdout, re.MULTILINE)


@pytest.mark.parametrize("flags", [[], ["--benchmark_filter=Mine/(tile|right)"]], ids=["all", "filtered"])
def test_a_faulty_control_neither_hides_a_variants_faults_nor_lends_it_any(bench, flags):
    bodies = {
        "control": "out[i + 1] = 1;",
        "tile": "local float t[4]; t[i] = 1; out[i] = 1;",
        "right": "out[i] = 1;",
    }
    source = "\n".join(writer(name, body) for name, body in bodies.items())
    run = bench(write(bench, source, "[buffers]", OUT, *map(variant, bodies)), "--check", *flags)
    assert run.returncode == 1
    tile = run.stdout.split("FAULTY   Mine/tile")[1]
    assert "in kernel tile" in tile and "in kernel control" not in tile
    assert "clean    Mine/right (output unverified, since the control is not clean)" in tile


def test_one_mistake_is_one_entry(bench):
    assert entries(check(bench, "float x = in[i + 1];\nif (x > 0) x = 2;\nout[i] = x;")) == [
        "mine.cl:2: out of bounds"
    ]
    assert entries(check(bench, "out[0] += in[i];\nout[i] = out[0];")) == ["mine.cl:2: race"]


def test_lines_after_an_include_are_quoted_rightly(bench):
    (bench.folder / "get.h").write_text("\n\nfloat get(global const float* p) { return p[64]; }\n")
    run = check(bench, "out[i] = get(in) + in[-1];", head='#include "get.h"\n')
    assert "3 | float get(" in run.stdout and "3 | out[i] = get(in)" in run.stdout
    edit = bench.edit_kernel(
        "effects/ceiling.cl", "out[i] = in[i];\n  } else", "out[i] = in[i + 99999];\n  } else"
    )
    run = bench("--check", edit, "--kernels=gpu", "--benchmark_filter=Ceiling/copy/kib:128")
    assert re.search(r"\d+ \|\s+out\[i\] = in\[i \+ 99999\];", run.stdout)


@pytest.mark.parametrize("wait", ["", "wait_group_events(1, &e);"], ids=["never", "awaited"])
def test_a_copy_out_of_bounds_is_called_that(bench, wait):
    run = check(
        bench, f"local float t[8]; event_t e = async_work_group_copy(t, in + 60, 8, 0);\n{wait} out[i] = 1;"
    )
    assert "mine.cl:2: out of bounds: an asynchronous copy" in run.stdout
    assert ("copy not awaited" in run.stdout) == (not wait) and len(entries(run)) == 1 + (not wait)


def test_a_float_add_by_compare_exchange_is_a_note(bench):
    body = """uint old; do old = as_uint(*out);
    while (atomic_cmpxchg((volatile global uint*)out, old, as_uint(as_float(old) + in[i])) != old);"""
    run = check(bench, body, out='out = { type = "float", count = 1, output = true, fill = 0 }')
    assert run.returncode == 0 and entries(run) == ["mine.cl:2: note"]


def test_what_the_simulator_cannot_run_is_neither_clean_nor_faulty(bench):
    run = check(bench, "out[i] = work_group_reduce_add(in[i]);", top='options = "-cl-std=CL2.0"\n')
    assert run.returncode == 3 and "FATAL" not in run.stdout + run.stderr
    assert re.search("not checked  Mine/k: .*work_group_reduce_add\n", run.stdout)


def test_a_slow_or_large_case_costs_only_itself(bench):
    source = writer("slow", "float x = 0; for (int k = 0; k < 1e9; ++k) x += k; out[i] = x;")
    source += writer("fast", "if (i < 64) out[i] = 1;")
    large = variant("fast", more='global = 1e6\nname = "large"')
    run = bench(
        write(bench, source, "[buffers]", OUT, variant("slow"), large, variant("fast")),
        "--check",
        "--launch_timeout=2",
        env=made_up_times({"kernel=slow": 3000}),
    )
    assert run.returncode == 3 and "1 clean, 0 faulty, 0 skipped, 2 not checked" in run.stdout
    assert run.stdout.count("Give smaller values in a [check] table") == 2


def test_without_oclgrind_it_says_how_to_get_it(bench):
    run = bench("--check", env={"PATH": str(bench.folder)})
    assert run.returncode == 2
    assert "apt install oclgrind" in run.stderr and "github.com/jrprice/Oclgrind" in run.stderr
