"""--explain on a user's kernels, whose right counts can be worked out by hand."""

import re
from typing import NamedTuple

import pytest
from program import Bench

COPY = "out[i] = in[i];"
CONFLICT = """local float tile[4096];
    tile[l * 32] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[4064 - l * 32];"""
FIRST_LINE = 5  # of a body


class Kernel(NamedTuple):
    body: str
    items: str = "16384"
    group: str | None = "128"
    before: str = ""
    floats: int = 1 << 19  # in each buffer


def experiment(bench, *kernels):
    """Writes an experiment with a variant for each kernel. Their buffers must be of one size."""
    (floats,) = {kernel.floats for kernel in kernels}
    text = f"""name = "Mine"
        [buffers]
        in = {{ type = "float", count = {floats}, fill = "random" }}
        out = {{ type = "float", count = {floats}, output = true }}"""
    for index, kernel in enumerate(kernels):
        (bench.folder / f"{index}_mine.cl").write_text(f"""{kernel.before}
        kernel void mine(global const float* in, global float* out) {{
          const int i = get_global_id(0);
          const int l = get_local_id(0);
          {kernel.body}
        }}""")
        text += f"""
        [[variant]]
        name = "mine_{index}"
        source = "{index}_mine.cl"
        kernel = "mine"
        args = ["in", "out"]
        global = {kernel.items}
        {f"local = {kernel.group}" if kernel.group else ""}"""
    (bench.folder / "mine.toml").write_text(text)
    return "--experiment=mine.toml"


def explain(bench, kernels, *flags):
    """Each kernel's case, and what a run of it alone would print."""
    printed, cases = bench.explain(experiment(bench, *kernels), *flags)
    preface, *reports = printed.split("\nSummary")[0].split("\nMine/")
    return {
        kernel: (preface + report, case)
        for kernel, report, case in zip(kernels, reports, cases.values(), strict=True)
    }


# Starting the simulator takes longer than most of these kernels, so they share one run.
SHARED: list[Kernel] = []
shares_the_run = pytest.mark.xdist_group("explain_kernels")


def shared(body, **launch):
    kernel = Kernel(body, **launch)
    if kernel not in SHARED:
        SHARED.append(kernel)
    return kernel


def given(body, **launch):
    """Gives a test the parameter `kernel`, which is among those of `explained`."""
    parameter = pytest.param(shared(body, **launch), marks=shares_the_run, id="shared")
    return pytest.mark.parametrize("kernel", [parameter])


@pytest.fixture(scope="module")
def module_bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("explain"))


@pytest.fixture(scope="module")
def explained(module_bench):
    results = {}
    for floats in {kernel.floats for kernel in SHARED}:
        results |= explain(module_bench, [kernel for kernel in SHARED if kernel.floats == floats])
    return results


def faults(case):
    """These kernels are too small to outlast a launch, which is a finding too."""
    return [finding for finding in case["findings"] if finding["kind"] != "small_job"]


def counts(case, access):
    cost = "sectors" if access.startswith("global") else "passes"
    return case["totals"][f"{access}_requests"], case["totals"][f"{access}_{cost}"]


@given(COPY, items="65536")
def test_counts_are_not_called_times(explained, kernel):
    printed, case = explained[kernel]
    assert "not timings" in printed and "--why" in printed and "simulated whole" in printed
    assert faults(case) == [] and not case["sampled"]
    assert counts(case, "global_load") == counts(case, "global_store") == (2048, 8192)
    assert [(line["line"], line["source"].strip()) for line in case["lines"]] == [(FIRST_LINE, COPY)]


FAULTS = {
    "uncoalesced": shared("out[i] = in[8 * i];"),
    "split_vector": shared("((global float4*)out)[i] = vload4(i, in);"),
    "misaligned": shared("out[i] = in[i + 1];"),
    "divergence": shared(
        "float x = in[i]; if (l % 8 == 0) for (int k = 0; k < l + 9; ++k) x *= x; out[i] = x;"
    ),
    "double_precision": shared("out[i] = in[i] * 0.1;"),
    "division": shared("float x = in[i]; for (int k = 0; k < 9; ++k) x = k / x; out[i] = x;"),
    "constant": shared("out[i] = table[l % 4];", before="constant float table[] = {3, 1, 4, 2};"),
    "repeated_loads": shared(
        "float x = 0; for (int k = 0; k < 9; ++k) x += in[i ^ 32 * k]; out[i] = x;", floats=16384
    ),
    "partial_warps": shared(COPY, group="16"),
    "occupancy": shared("local float t[14000]; t[l] = in[i]; barrier(1); out[i] = t[l ^ 1];"),
    "small_groups": shared(COPY, group="32"),
    "few_work_items": shared(
        "float x = in[i]; for (int k = 0; k < 900; ++k) x = x * x + 1; out[i] = x;", items="256"
    ),
    "gather": shared("out[i] = in[(int)(in[i] * 99999)];"),
    "array_of_structs": shared("out[i] = ((global const float4*)in)[i].y;"),
    "atomics": shared("atomic_add((global int*)out + l % 2, 1);"),
    "built_ins": shared("out[i] = pow(in[i], 3.3f);"),
    "integer_division": shared("out[i] = get_global_id(0) / get_num_groups(0);"),
    "private_array": shared("float h[9] = {0}; h[l % 9] = in[i]; out[i] = h[i % 7];"),
    "store_in_loop": shared("for (int k = 0; k < get_local_size(0); ++k) out[i] += in[k];"),
    "reloads": shared("for (int k = 0; k < get_local_size(0) / 8; ++k) out[i + 16384 * k] = in[0];"),
    "barriers": shared(
        "for (int k = 0; k < get_local_size(0) / 8; ++k) barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;"
    ),
    "loop_overhead": shared(
        'float x = in[i]; _Pragma("unroll 1") for (int k = 0; k < 9; ++k) x *= x; out[i] = x;'
    ),
}


@shares_the_run
@pytest.mark.parametrize(("kind", "kernel"), FAULTS.items(), ids=FAULTS)
def test_each_fault_is_found_alone(explained, kind, kernel):
    printed, case = explained[kernel]
    (finding,) = [one for one in faults(case) if one["kind"] == kind or one["kind"] != "few_work_items"]
    assert (finding["kind"], finding["line"]) == (kind, FIRST_LINE)
    assert finding["lines"] == [FIRST_LINE]
    if finding["minor"]:
        assert re.search(rf"Minor: .*{kind.replace('_', ' ')}.*mine.cl:{FIRST_LINE}", printed)
    else:
        assert finding["text"] in printed and f"Fix: {finding['cure']}" in printed
        assert f"mine.cl:{FIRST_LINE} | {kernel.body}" in printed
        assert f"--benchmark_filter='{finding['fixture']}'" in printed


@shares_the_run
def test_every_kind_of_finding_has_a_filter_that_selects_cases(bench, explained):
    findings = [finding for _, case in explained.values() for finding in case["findings"]]
    table = (bench.root / "docs/explain.md").read_text().split("## Findings")[1].split("\n## ")[0]
    assert {finding["kind"] for finding in findings} | {"launch_overhead"} == set(
        re.findall(r"^\| `(\w+)`", table, re.MULTILINE)
    )
    assert [finding["kind"] for finding in findings if not finding["fixture"]] == []
    filters = sorted({finding["fixture"] for finding in findings})
    run = bench("--benchmark_list_tests", f"--benchmark_filter={'|'.join(filters)}")
    assert run.returncode == 0, run.stderr
    assert [pattern for pattern in filters if not re.search(pattern, run.stdout)] == []
    assert all("/compare/" in name for name in run.stdout.split())


@given("float x = in[2 * i];\nout[32 * i] = x;\nout[4 * i + 1] = x;")
def test_a_cause_is_one_finding_for_each_buffer_with_all_its_lines_and_the_worst_first(explained, kernel):
    _, case = explained[kernel]
    found = [(finding["buffer"], finding["line"], finding["lines"]) for finding in faults(case)]
    assert found == [
        ("out", FIRST_LINE + 1, [FIRST_LINE + 1, FIRST_LINE + 2]),
        ("in", FIRST_LINE, [FIRST_LINE]),
    ]


@given(CONFLICT)
@pytest.mark.parametrize(
    ("flags", "sectors", "passes"),
    [
        ([], (512, 2048), (512, 512 * 32)),
        (["--warp_width=64"], (256, 2048), (256, 256 * 64)),
        (["--sector_size=128"], (512, 512), (512, 512 * 32)),
        (["--bank_count=64"], (512, 2048), (512, 512 * 16)),
    ],
)
def test_the_model_follows_its_flags(bench, explained, kernel, flags, sectors, passes):
    _, case = (explain(bench, [kernel], *flags) if flags else explained)[kernel]
    assert (counts(case, "global_load"), counts(case, "local_load")) == (sectors, passes)
    assert [finding["kind"] for finding in faults(case)] == ["bank_conflict"]
    assert case["totals"]["barriers"] == 16384


@given(CONFLICT)
def test_a_bank_conflict_is_named_by_its_ways(explained, kernel):
    printed, case = explained[kernel]
    assert (
        "32-way bank conflict: local loads and stores of tile take 32 passes per request (ideal 1)"
        in faults(case)[0]["text"]
    )
    assert "global loads 4 sectors per request (ideal 4)" in printed


@given(
    """float x = 0;
    for (int k = 0; k < 4; ++k) {
      if ((l + k) % 2) x = f(x + 1, l % 3);
      x += in[i + 16384 * k];
      if (l % 32 == 31 && k == 1) break;
    }
    out[i] = x;""",
    before="__attribute__((noinline)) float f(float x, int n) { while (n--) x *= x; return x; }",
)
def test_lanes_meet_again_after_a_branch_a_loop_and_a_call(explained, kernel):
    _, case = explained[kernel]
    assert counts(case, "global_load") == (4 * 512, 16 * 512)
    assert counts(case, "global_store") == (512, 2048)


@given("((global float4*)out)[i] = (float4)(in[i], i, l, 2);")
def test_a_vector_that_is_put_together_is_one_store(explained, kernel):
    _, case = explained[kernel]
    assert counts(case, "global_store") == (512, 16 * 512)
    assert faults(case) == []


IDIOMS = [
    "float4 v = ((global const float4*)in)[i]; out[i] = v.x + v.y + v.z + v.w;",
    "((global float3*)out)[i] = 3 * ((global const float3*)in)[i];",
    "typedef struct __attribute__((aligned(8))) { float a, b; } Pair;"
    "global const Pair* p = (global const Pair*)in; out[i] = p[i].a + p[i].b;",
    "int s = in[i] * 9 - 4; out[i] = s < 0 ? -s : s;",
    "uint u = as_uint(in[i]); out[i] = (u << 5 | u >> 27) + (u > 7 ? u - 7 : 0) + !(u & (u - 1));",
    "float x = in[i]; if (x < 0.25) x = 0; out[i] = x * 0.5;",
    "float x = in[i]; for (int k = 0; k < 9; ++k) x = x / 4 + 1; out[i] = x;",
    'if (i == 0) printf("%f\\n", in[0]); out[i] = in[i];',
]


@shares_the_run
@pytest.mark.parametrize("kernel", [shared(body) for body in IDIOMS])
def test_common_idioms_are_clean(explained, kernel):
    _, case = explained[kernel]
    assert faults(case) == []
    assert case["totals"]["global_store_requests"] == 512


@given("((global float4*)out)[i].y = 1;")
def test_an_assignment_to_one_component_is_a_store_of_that_alone(explained, kernel):
    _, case = explained[kernel]
    assert (counts(case, "global_load"), counts(case, "global_store")) == ((0, 0), (512, 16 * 512))
    assert case["totals"]["global_store_least"] == 4 * 512


@given(
    """switch (i & 3) {
    case 0: out[i] = sin(in[i]); break;
    case 1: out[i] = cos(in[i]); break;
    case 2: out[i] = exp(in[i]); break;
    case 3: out[i] = log(in[i]); break; }"""
)
def test_each_way_of_a_switch_has_its_own_lanes_and_line(explained, kernel):
    _, case = explained[kernel]
    stores = [line for line in case["lines"] if line["global_store_requests"]]
    assert [(line["line"] - FIRST_LINE, line["global_store_requests"]) for line in stores] == [
        (way, 512) for way in (1, 2, 3, 4)
    ]
    assert faults(case)[0]["kind"] == "divergence"


@given("if (i / 64 == 9) out[i] = in[8 * i];", items="64000000", group="256")
def test_a_sample_that_touches_no_memory_is_not_called_clean(explained, kernel):
    _, case = explained[kernel]
    assert [finding["kind"] for finding in faults(case)] == ["idle_sample"]
    assert case["verdict"] == "unknown"


@given(
    """local float tile[80];
    event_t copy = async_work_group_strided_copy(tile, in + get_group_id(0) * 160, 80, 2, 0);
    wait_group_events(1, &copy);
    copy = async_work_group_copy(out + get_group_id(0) * 64, tile, 64, 0);
    wait_group_events(1, &copy);""",
    group="64",
)
def test_an_asynchronous_copy_counts_as_a_loop_of_the_group(explained, kernel):
    _, case = explained[kernel]
    assert counts(case, "global_load") == (3 * 256, 20 * 256)
    assert counts(case, "local_store") == (3 * 256, 3 * 256)
    assert counts(case, "global_store") == (512, 2048)


@given(
    """if (get_group_id(0) % (get_num_groups(0) - 1) && get_group_id(1) % (get_num_groups(1) - 1) &&
    get_global_size(1) == 1000000) out[l] = in[8 * l];""",
    items="[64000000, 1000000]",
    group="[64, 1]",
)
def test_a_huge_launch_is_sampled_inside_and_at_its_true_size(explained, kernel):
    printed, case = explained[kernel]
    assert case["sampled"] and "sampled: 64 of 1000000000000 groups" in printed
    assert counts(case, "global_load") == pytest.approx((2e12, 64e12), rel=0.05)


@given("while (in[i] < 2) ((volatile global float*)out)[2 * i] = 1;")
def test_a_kernel_that_never_ends_is_cut_short(explained, kernel):
    printed, case = explained[kernel]
    assert case["kernels"][0]["cut_short"] and "too long to finish" in printed
    assert case["verdict"] == "unknown" and "clean" not in printed
    requests, sectors = counts(case, "global_store")
    assert sectors == 8 * requests > 0


@given(COPY, group=None)
def test_a_group_left_to_the_driver_is_assumed(explained, kernel):
    printed, case = explained[kernel]
    assert "groups of 256 (assumed)" in printed
    assert counts(case, "global_load") == (512, 2048)


@given(COPY, items="500000", group=None)
def test_an_assumed_group_divides_the_launch_in_whole_warps(explained, kernel):
    printed, case = explained[kernel]
    assert "groups of 160 (assumed)" in printed and faults(case) == []


def test_an_invalid_access_fails_the_case_at_its_line(bench):
    run = bench("--explain", experiment(bench, Kernel("out[i] = in[i + 10000000];")))
    assert run.returncode == 1
    assert f"mine.cl:{FIRST_LINE}: out of bounds" in run.stderr
    assert "clean" not in run.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--explain", "--warp_width=0"], "--warp_width"),
        (["--explain", "--sector_size=many"], "--sector_size"),
        (["--explain", "--check"], "excludes"),
        (["--explain", "--explain_out=no/such/folder.json"], "no/such"),
        (["--explain", "--benchmark_filter=Nothing"], "matches no case"),
        (["--explain", "--benchmark_filter=Transpose/eigen"], "has a kernel"),
        ([], "requires --explain"),
    ],
)
def test_refusals_keep_the_old_file(bench, flags, cause):
    (bench.folder / "counts.json").write_text("old")
    run = bench("--explain_out=counts.json", *flags)
    assert run.returncode == 2
    assert cause in run.stderr
    assert (bench.folder / "counts.json").read_text() == "old"
