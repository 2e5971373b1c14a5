"""What --explain concludes of kernels at a GPU's sizes."""

import json
import re

import pytest
from experiments import write

ITEMS = 1 << 23
HEAD = """kernel void {}(global const float* in, global float* out, int n) {{ int i = get_global_id(0);
{} }}
"""


def launch(kernel, number=0, items=ITEMS, more=""):
    return f'kernel = "{kernel}"\nargs = ["in", "out", {number}]\nglobal = {items}\nlocal = 256\n{more}'


def explain(bench, bodies, *variants, flags=()):
    flag = write(
        bench,
        "".join(HEAD.format(name, body) for name, body in bodies.items()),
        "[buffers]",
        f'in = {{ type = "float", count = {ITEMS + 1}, fill = 0.5 }}',
        f'out = {{ type = "float", count = {ITEMS}, output = true }}',
        *(f"[[variant]]\n{variant}" for variant in variants),
    )
    printed, cases = bench.explain(flag, *flags)
    return printed, list(cases.values())


def major(case):
    return [finding["kind"] for finding in case["findings"] if not finding["minor"]]


def test_a_fault_behind_the_bound_is_minor_and_one_in_front_of_it_is_major(bench):
    body = "float x = in[i + 1]; for (int k = 0; k < n; ++k) x *= 0.9; out[i] = x;"
    variants = [f'name = "{name}"\n' + launch("k", steps) for name, steps in (("once", 1), ("often", 200))]
    printed, (once, often) = explain(bench, {"k": body}, *variants)
    assert (once["verdict"], once["bound"], major(once)) == ("clean", "memory bandwidth", [])
    assert {finding["kind"] for finding in once["findings"]} == {"misaligned", "double_precision"}
    assert (often["bound"], major(often)) == ("arithmetic", ["double_precision"])
    assert "cannot see registers" in printed and re.search(
        r"Minor: .*misaligned on in \(mine.cl:2\)", printed
    )
    assert re.search(r"Summary.*Mine/once .* clean.*Mine/often .* double precision", printed, re.DOTALL)


def test_launches_are_ranked_together_and_those_alike_are_told_once(bench):
    bodies = {"first": "out[8 * i] = n;", "add": "atomic_inc((global int*)out);"}
    steps = ["[[variant.launch]]\n" + launch("first", step, 256) for step in range(40)]
    both = 'name = "both"\n' + steps[0] + "[[variant.launch]]\n" + launch("add")
    _, (both, many) = explain(bench, bodies, both, 'name = "many"\n' + "".join(steps))
    assert major(both) == ["atomics"]
    assert major(many)[0] == "launch_overhead"
    assert [kernel["repeats"] for kernel in many["kernels"]] == [40]


@pytest.mark.parametrize("inside", ["", "barrier(CLK_LOCAL_MEM_FENCE);"], ids=["free", "barrier"])
def test_long_loops_are_counted_from_some_trips(bench, inside):
    body = f"""float x = 0;
    for (int j = 0; j < n; ++j) for (int k = n; k > 0; k -= 2) {{ x += in[i + 32 * k]; {inside} }}
    out[i * 8] = x;"""
    _, (case,) = explain(bench, {"k": body}, launch("k", 3000, 1024))
    assert case["verdict"] == "findings" and case["kernels"][0]["skips_trips"]
    assert case["totals"]["global_load_requests"] == 32 * 3000 * 1500
    assert case["totals"]["global_store_sectors"] == 1024


@pytest.mark.parametrize(("items", "verdict"), [(1 << 17, "findings"), (ITEMS, "unknown")])
def test_indices_from_an_earlier_launch_are_real_or_unknown(bench, items, verdict):
    bodies = {"make": "out[i] = i * 7919u % n;", "take": "out[i] = in[(int)out[i]];"}
    launches = "".join("[[variant.launch]]\n" + launch(name, items, items) for name in bodies)
    _, (case,) = explain(bench, bodies, launches)
    assert (
        (case["verdict"] == "unknown")
        == ("or conditions from out" in case["unknown"])
        == (verdict == "unknown")
    )
    if verdict == "findings":
        assert case["kernels"][1]["totals"]["global_load_sectors"] == items * 1.125


@pytest.mark.parametrize(
    ("tile", "at", "pitch"),
    [
        ("[16][{}]", "[y][15 - x]", 19),
        ("[32 * {}]", "[i % 32 * {} + y]", 32),
        ("[32][{}]", "[i % 32][y]", 36),
    ],
)
def test_the_advised_pitch_removes_the_conflict(bench, tile, at, pitch):
    def conflicts(row):
        body = f"local float t{tile}; int x = i % 16, y = i / 16 % 16; t{at} = 1; barrier(1); out[i] = t{at};"
        _, (case,) = explain(bench, {"k": body.replace("{}", str(row))}, launch("k"))
        return [finding["cure"] for finding in case["findings"] if finding["kind"] == "bank_conflict"]

    (cure,) = conflicts(pitch)
    assert "removes the conflict" in cure
    assert conflicts(re.search(r"rows of t (\d+) elements", cure)[1]) == []


def test_a_result_file_gives_the_costs(bench):
    run = json.loads((bench.root / "results/h100/result.json").read_text())
    run["context"]["device"] = "Slow Doubles"
    for row in run["benchmarks"]:
        if row["name"].startswith("Arithmetic/double_literal/steps:512"):
            row["GFLOPS"] /= 30
    (bench.folder / "slow.json").write_text(json.dumps(run))
    kernel = {"k": "out[i] = in[i] * 0.9;"}, launch("k")
    assert major(explain(bench, *kernel)[1][0]) == []
    printed, (case,) = explain(bench, *kernel, flags=["--explain_device=slow.json"])
    assert major(case) == ["double_precision"] and "Slow Doubles" in printed


def test_an_index_that_a_sample_never_wrote_is_no_fault(bench):
    bodies = {"make": "out[i] = 1;", "take": "out[i] = in[out[n - 1 - i] > 0 ? 0 : -9];"}
    launches = "".join("[[variant.launch]]\n" + launch(name, ITEMS) for name in bodies)
    assert explain(bench, bodies, launches)[1][0]["verdict"] == "unknown"


def test_the_first_group_is_seen_and_stands_for_itself_alone(bench):
    body = "float x = 0; if (i == 0) for (int k = 0; k < n; ++k) x += in[k]; out[i] = x;"
    _, (case,) = explain(bench, {"k": body}, launch("k", ITEMS))
    assert (major(case)[0], case["bound"]) == ("divergence", "latency")
    assert case["totals"]["global_load_requests"] == ITEMS


def test_a_naive_matrix_product_repeats_its_loads(bench):
    body = "float x = 0; for (int k = 0; k < n; ++k) x += in[i / n * n + k] * in[k * n + i % n]; out[i] = x;"
    assert major(explain(bench, {"k": body}, launch("k", 2048, 2048**2))[1][0]) == ["repeated_loads"]
