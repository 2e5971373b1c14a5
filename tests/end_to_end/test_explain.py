"""--explain on a user's kernels, whose right counts can be worked out by hand."""

import shutil
import subprocess

import pytest

COPY = "out[i] = in[i];"
CONFLICT = """local float tile[2048];
    tile[l * 32] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[2016 - l * 32];"""
FIRST_LINE = 5  # of a body


def experiment(bench, body, items="16384", group="64", before="", floats=1 << 19):
    (bench.folder / "mine.cl").write_text(f"""{before}
        kernel void mine(global const float* in, global float* out) {{
          const int i = get_global_id(0);
          const int l = get_local_id(0);
          {body}
        }}""")
    (bench.folder / "mine.toml").write_text(f"""name = "Mine"
        source = "mine.cl"
        [buffers]
        in = {{ type = "float", count = {floats}, fill = "random" }}
        out = {{ type = "float", count = {floats}, output = true }}
        [[variant]]
        kernel = "mine"
        args = ["in", "out"]
        global = {items}
        {f"local = {group}" if group else ""}""")
    return "--experiment=mine.toml"


def explain(bench, body, *flags, **launch):
    printed, cases = bench.explain(experiment(bench, body, **launch), *flags)
    return printed, cases["Mine/mine"]


def counts(case, access):
    cost = "sectors" if access.startswith("global") else "passes"
    return case["totals"][f"{access}_requests"], case["totals"][f"{access}_{cost}"]


def test_a_clean_kernel_is_called_clean_and_counts_are_not_called_times(bench):
    printed, case = explain(bench, COPY, items="65536")
    assert "clean" in printed and "not timings" in printed and "simulated whole" in printed
    assert case["findings"] == [] and not case["sampled"]
    assert counts(case, "global_load") == counts(case, "global_store") == (2048, 8192)
    assert [(line["line"], line["source"].strip()) for line in case["lines"]] == [(FIRST_LINE, COPY)]


@pytest.mark.parametrize(
    ("kind", "body", "launch"),
    [
        ("uncoalesced", "out[i] = in[8 * i];", {}),
        ("split_vector", "((global float4*)out)[i] = vload4(i, in);", {}),
        ("misaligned", "out[i] = in[i + 1];", {}),
        (
            "divergence",
            "float x = in[i]; if (l % 8 == 0) for (int k = 0; k < l + 9; ++k) x *= x; out[i] = x;",
            {},
        ),
        ("double_precision", "out[i] = in[i] * 0.1;", {}),
        ("division", "float x = in[i]; for (int k = 0; k < 9; ++k) x = k / x; out[i] = x;", {}),
        ("constant", "out[i] = table[l % 4];", {"before": "constant float table[] = {3, 1, 4, 2};"}),
        (
            "repeated_loads",
            "float x = 0; for (int k = 0; k < 9; ++k) x += in[i ^ 32 * k]; out[i] = x;",
            {"floats": 16384},
        ),
        ("partial_warps", COPY, {"group": "16"}),
        ("few_work_items", COPY, {"items": "256"}),
    ],
)
def test_each_fault_is_found_alone_and_names_a_fixture_that_exists(bench, kind, body, launch):
    printed, case = explain(bench, body, **launch)
    (finding,) = case["findings"]
    assert (finding["kind"], finding["line"]) == (kind, FIRST_LINE)
    assert (
        finding["text"] in printed
        and finding["cure"] in printed
        and f"mine.cl:{FIRST_LINE} | {body}" in printed
    )
    assert bench("--benchmark_list_tests", f"--benchmark_filter={finding['fixture']}").returncode == 0


def test_the_worst_finding_comes_first(bench):
    _, case = explain(bench, "float x = in[2 * i];\nout[32 * i] = x;\nout[4 * i + 1] = x;")
    assert [finding["line"] - FIRST_LINE for finding in case["findings"]] == [1, 2, 0]


@pytest.mark.parametrize(
    ("flags", "sectors", "passes"),
    [
        ([], (512, 2048), (512, 512 * 32)),
        (["--warp_width=64"], (256, 2048), (256, 256 * 64)),
        (["--sector_size=128"], (512, 512), (512, 512 * 32)),
        (["--bank_count=64"], (512, 2048), (512, 512 * 16)),
    ],
)
def test_the_model_follows_its_flags(bench, flags, sectors, passes):
    _, case = explain(bench, CONFLICT, *flags)
    assert (counts(case, "global_load"), counts(case, "local_load")) == (sectors, passes)
    assert [finding["kind"] for finding in case["findings"]] == ["bank_conflict"] * 2
    assert case["totals"]["barriers"] == 16384


def test_lanes_meet_again_after_a_branch_a_loop_and_a_call(bench):
    helper = "__attribute__((noinline)) float f(float x, int n) { while (n--) x *= x; return x; }"
    body = """float x = 0;
        for (int k = 0; k < 4; ++k) {
          if ((l + k) % 2) x = f(x + 1, l % 3);
          x += in[i + 16384 * k];
          if (l % 32 == 31 && k == 1) break;
        }
        out[i] = x;"""
    _, case = explain(bench, body, before=helper)
    assert counts(case, "global_load") == (4 * 512, 16 * 512)
    assert counts(case, "global_store") == (512, 2048)


def test_a_vector_that_is_put_together_is_one_store(bench):
    _, case = explain(bench, "((global float4*)out)[i] = (float4)(in[i], i, l, 2);")
    assert counts(case, "global_store") == (512, 16 * 512)
    assert case["findings"] == []


@pytest.mark.parametrize(
    "body",
    [
        "float4 v = ((global const float4*)in)[i]; out[i] = v.x + v.y + v.z + v.w;",
        "((global float3*)out)[i] = 3 * ((global const float3*)in)[i];",
        "typedef struct __attribute__((aligned(8))) { float a, b; } Pair;"
        "global const Pair* p = (global const Pair*)in; out[i] = p[i].a + p[i].b;",
        "int s = in[i] * 9 - 4; out[i] = s < 0 ? -s : s;",
        "uint u = as_uint(in[i]); out[i] = (u << 5 | u >> 27) + (u > 7 ? u - 7 : 0) + !(u & (u - 1));",
        "float x = in[i]; if (x < 0.25) x = 0; out[i] = x * 0.5;",
        "float x = in[i]; for (int k = 0; k < 9; ++k) x = x / 4 + 1; out[i] = x;",
        'if (i == 0) printf("%f\\n", in[0]); out[i] = in[i];',
    ],
)
def test_common_idioms_are_clean(bench, body):
    _, case = explain(bench, body)
    assert case["findings"] == []
    assert case["totals"]["global_store_requests"] == 512


def test_an_assignment_to_one_component_is_a_store_of_that_alone(bench):
    _, case = explain(bench, "((global float4*)out)[i].y = 1;")
    assert (counts(case, "global_load"), counts(case, "global_store")) == ((0, 0), (512, 16 * 512))
    assert case["totals"]["global_store_least"] == 4 * 512


def test_each_way_of_a_switch_has_its_own_lanes_and_line(bench):
    ways = "".join(
        f"\ncase {way}: out[i] = {name}(in[i]); break;"
        for way, name in enumerate(["sin", "cos", "exp", "log"])
    )
    _, case = explain(bench, f"switch (i & 3) {{{ways} }}")
    stores = [line for line in case["lines"] if line["global_store_requests"]]
    assert [(line["line"] - FIRST_LINE, line["global_store_requests"]) for line in stores] == [
        (way, 512) for way in (1, 2, 3, 4)
    ]
    assert case["findings"][0]["kind"] == "divergence"


def test_a_sample_that_touches_no_memory_is_not_called_clean(bench):
    _, case = explain(bench, "if (i < 64) out[i] = in[8 * i];", items="64000000")
    assert [finding["kind"] for finding in case["findings"]] == ["idle_sample"]


def test_an_asynchronous_copy_counts_as_a_loop_of_the_group(bench):
    body = """local float tile[80];
        event_t copy = async_work_group_strided_copy(tile, in + get_group_id(0) * 160, 80, 2, 0);
        wait_group_events(1, &copy);
        copy = async_work_group_copy(out + get_group_id(0) * 64, tile, 64, 0);
        wait_group_events(1, &copy);"""
    _, case = explain(bench, body)
    assert counts(case, "global_load") == (3 * 256, 20 * 256)
    assert counts(case, "local_store") == (3 * 256, 3 * 256)
    assert counts(case, "global_store") == (512, 2048)


def test_a_huge_launch_is_sampled_inside_and_at_its_true_size(bench):
    inside = "get_group_id(0) % (get_num_groups(0) - 1) && get_group_id(1) % (get_num_groups(1) - 1)"
    body = f"if ({inside} && get_global_size(1) == 1000000) out[l] = in[8 * l];"
    printed, case = explain(bench, body, items="[64000000, 1000000]", group="[64, 1]")
    assert case["sampled"] and "sampled: 64 of 1000000000000 groups" in printed
    assert counts(case, "global_load") == pytest.approx((2e12, 64e12), rel=0.05)


def test_a_kernel_that_never_ends_is_cut_short(bench):
    printed, case = explain(bench, "while (in[i] < 2) ((volatile global float*)out)[2 * i] = 1;")
    assert case["kernels"][0]["cut_short"] and "too long to finish" in printed
    requests, sectors = counts(case, "global_store")
    assert sectors == 8 * requests > 0


def test_a_group_left_to_the_driver_is_assumed(bench):
    printed, case = explain(bench, COPY, group=None)
    assert "groups of 256 (assumed)" in printed
    assert counts(case, "global_load") == (512, 2048)
    printed, case = explain(bench, COPY, items="500000", group=None)
    assert "groups of 160 (assumed)" in printed and case["findings"] == []


def test_an_invalid_access_fails_the_case_at_its_line(bench):
    run = bench("--explain", experiment(bench, "out[i] = in[i + 10000000];"))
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


def test_the_installed_program_finds_the_plugin_and_says_what_to_install_without_it(bench):
    prefix = bench.folder / "prefix"
    subprocess.run(["cmake", "--install", bench.build, "--prefix", prefix], check=True, capture_output=True)
    flags = ["--explain", experiment(bench, COPY)]
    assert "clean" in bench(*flags, program=prefix / "bin/clwhy").stdout
    shutil.rmtree(next(prefix.rglob("clwhy-counters.so")).parent)
    run = bench(*flags, program=prefix / "bin/clwhy")
    assert run.returncode == 2
    assert "liboclgrind-dev" in run.stderr
