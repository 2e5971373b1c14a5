"""--why on kernels that it once misjudged, and on source as real programs have it. The times are made up."""

from experiments import OUT, variant, write, writer
from program import ROOT, made_up_times

CASES = ROOT / "tests/diagnoses"
SMALL_DEVICE = {"memory_mib": 64, "cache_mib": 1, "skip_repeats": '"effects/ceiling.cl"'}


def diagnose(bench, *flags, times=None, **settings):
    """Returns the printed report, and its case in the JSON."""
    run = bench(*flags, "--why", "--why_out=why.json", env=made_up_times(times, **SMALL_DEVICE, **settings))
    assert run.returncode == 0, run.stderr
    (case,) = bench.json("why.json")["cases"]
    return run.stdout, case


def stored(name):
    return f"--experiment={CASES / name / 'e.toml'}"


def slow_variant(name, *settings):
    return stored(name), "--benchmark_filter=^[A-Za-z]*/slow", *(f"--set={setting}" for setting in settings)


def summary(finding):
    return finding["kind"], finding["evidence"], round(finding["speedup"], 1)


def remarks(case, words):
    return [remark for remark in case["harmless"] + case["not_tried"] if words in remark["text"]]


def test_a_prime_global_size_is_rounded_up(bench):
    _, case = diagnose(bench, *slow_variant("prime-global", "N=4093"), times={"global=4096 ": 0.1})
    assert summary(case["findings"][0]) == ("group_shape", "fix", 10)


def test_a_launch_of_few_work_items_is_not_bounded_by_its_copies(bench):
    # Four copies take almost four times as long, and an empty launch takes a twentieth of the time.
    flags = slow_variant("lone-softmax", "ROWS=1", "LEN=4")
    _, case = diagnose(bench, *flags, times={"kernel=slow global=4 ": 3.6}, compute_units=64)
    (finding,) = case["findings"]
    assert (
        summary(finding) == ("underfilled", "upper_bound", 20) and "side by side do 1.11" in finding["advice"]
    )


def test_one_byte_per_work_item_is_coarsened(bench):
    text, case = diagnose(bench, *slow_variant("byte-per-item", "N=8192"), times={"kernel=slow_fast": 0.4})
    assert summary(case["findings"][0]) == ("narrow_accesses", "fix", 2.5)
    assert len(text.splitlines()) <= 20 and "Already right" not in text and "Routine checks:" in text


def test_elements_that_are_stored_twice_are_a_finding(bench):
    _, case = diagnose(bench, *slow_variant("done-twice", "N=8192"), times={"(get_global_id(0)) * 2)": 0.4})
    finding = case["findings"][0]
    assert summary(finding) == ("repeated_stores", "what_if", 2.5) and finding["lines"] == [5, 6]
    assert "stored 2 times" in finding["title"] and "multiples of 2" in finding["advice"]
    assert not [remark for remark in case["harmless"] if remark["text"] == "the stores to out"]


def test_strided_loads_on_a_cpu_are_measured_without_scaffolding(bench):
    times = {"clwhy_state": 9, "((__global float*)in)[": 0.2}
    text, case = diagnose(bench, *slow_variant("cost-nothing-stride", "N=1024"), times=times)
    assert summary(case["findings"][0]) == ("uncoalesced", "what_if", 5) and "transpos" not in text


def test_no_access_goes_unmentioned(bench):
    _, case = diagnose(bench, stored("silent-accesses"), times={"clwhy_pixel": 0.1})
    finding = case["findings"][0]
    assert summary(finding) == ("images", "upper_bound", 10) and finding["lines"] == [4]
    assert [remark["lines"] for remark in remarks(case, "the loads of a")] == [[3], [5]]
    assert case["work"]["loads"] == 3 * 65536 and case["work"]["bytes"] == 4 * 4 * 65536


def test_explain_quotes_the_file_that_is_there_whatever_its_line_directives_say(bench):
    text, _ = bench.explain(stored("line-directive"), "--set=N=128")
    assert "k.cl:4 | out[x * n + y] = in[y * n + x];" in text and "flip.cl" not in text


def test_explain_quotes_a_header_as_it_is_too(bench):
    (bench.folder / "flip.h").write_text(
        '#line 70 "generated.h"\nvoid flip(global float* out, int i) {\n  out[i % 64 * 64 + i / 64] = i;\n}\n'
    )
    source = '#include "flip.h"\n' + writer("mine", "flip(out, i);")
    buffers = '[buffers]\nout = { type = "float", count = 4096, output = true }'
    text, _ = bench.explain(write(bench, source, buffers, variant("mine", more="global = 4096\nlocal = 64")))
    assert "flip.h:3" in text and "generated.h" not in text


def test_operations_are_counted_as_they_run_and_costly_ones_are_left_out(bench):
    source = """kernel void mixed(global float* out, int w) {
      const int i = get_global_id(0);
      float4 sum = (float4)native_exp(0.01f * i);
      for (int k = 0; k < i % 2 * 10; ++k) sum = mad(sum, 0.5f, k < 5 ? sum * 0.25f : sum);
      out[i] = pow(sum.x, 2.0f) + i % w;
    }"""
    experiment = write(
        bench, source, "[buffers]", OUT, variant("mixed", '"out", 7', "global = 64\nlocal = 8")
    )
    _, case = diagnose(bench, experiment)
    assert case["work"]["flops"] == 64 * 4 + 32 * (10 * 8 + 5 * 4)
    timed = " ".join(remark["text"] for remark in case["harmless"] if not remark["routine"])
    assert "native_exp" in timed and "integer division" in timed
    assert remarks(case, "mad") and remarks(case, "the loops")


def test_a_kernel_in_an_elif_branch_can_be_rewritten_for_this_build(bench):
    source = """#if WAY == 0
    kernel void k(global float* out, int n) {}
    #elif WAY == 1
    kernel void k(global float* out, int n) { out[get_global_id(0)] = 100 % n; }
    #endif"""
    experiment = write(bench, source, "[defines]\nWAY = 1\n[buffers]", OUT, variant("k", '"out", 7'))
    _, case = diagnose(bench, experiment)
    assert [remark["speedup"] for remark in remarks(case, "passing n")] == [1]
    assert not [remark for remark in case["not_tried"] if "at fault" in remark["reason"]]


VENDOR_CODE = """
#ifdef __OPENCL_VERSION__
#define VERSION __OPENCL_VERSION__
#endif
kernel void other(global int* out) { out[0] = __builtin_popcount(out[1]) + _cl_abs(out[2]); }
kernel void vendor(global float* out) {
  float x = get_global_id(0) + VERSION;
  __typeof__(x) y = _cl_fabs(x);
  __asm__("" : "=X"(y) : "X"(y));
  out[get_global_id(0)] = x;
}
"""


def test_built_ins_macros_and_assembly_of_the_device_lose_no_kernel(bench):
    experiment = write(bench, VENDOR_CODE, "[buffers]", OUT, variant("vendor", more="global = 64\nlocal = 1"))
    _, case = diagnose(bench, experiment, times={"kernel=vendor global=64 local=16 ": 0.25})
    assert [remark["reason"] for remark in remarks(case, "the stores to out")] == ["contiguous"]
    assert summary(case["findings"][0]) == ("group_shape", "what_if", 4)


def test_a_kernel_that_does_not_parse_still_gets_other_groups(bench):
    source = writer("odd", "out[i] = _cl_vload4(0, (constant float*)table).y;")
    source = "constant float table[4] = {1, 2, 3, 4};\n" + source
    experiment = write(bench, source, "[buffers]", OUT, variant("odd", more="global = 64\nlocal = 1"))
    text, case = diagnose(bench, experiment, times={"kernel=odd global=64 local=16 ": 0.25})
    assert "libclang cannot parse it" in text and "groups of 16" in case["findings"][0]["advice"]


def test_a_long_launch_is_screened_in_part_and_its_winner_runs_whole(bench):
    # Each run of the whole would take a second, so the budget would not last for the kernel's other groups.
    source = writer("long_one", "out[i] = i + get_global_size(0);")
    buffers = '[buffers]\nout = { type = "float", count = 270336, output = true }'
    experiment = write(bench, source, buffers, variant("long_one", more="global = 270336\nlocal = 8"))
    times = {
        "long_one global=270336 local=256 ": 400,
        "long_one global=270336 ": 1000,
        "long_one global=4096 local=256 ": 5,
    }
    times |= {"long_one global=32768 ": 120, "kernel=long_one": 15}
    _, case = diagnose(bench, experiment, "--why_budget=50", times=times, compute_units=2)
    assert ("group_shape", "fix", 2.5) in map(summary, case["findings"])
    assert not [remark for remark in case["not_tried"] if "time ran out" in remark["reason"]]


def test_a_launch_that_would_use_up_the_default_budget_still_gets_its_patch(bench):
    source = writer("slow_one", "out[i] = i + get_global_size(0);")
    buffers = '[buffers]\nout = { type = "float", count = 65536, output = true }'
    experiment = write(bench, source, buffers, variant("slow_one", more="global = 65536\nlocal = 8"))
    times = {"slow_one global=65536 ": 50_000, "slow_one global=32768 ": 25_000}
    times |= {"kernel=slow_one_fast": 50, "kernel=slow_one": 195}
    text, case = diagnose(bench, experiment, "--why_patch=fix.diff", times=times, compute_units=2)
    assert round(case["best_fix"]["speedup"]) == 1000 and "faster with the patched files (verified)" in text
