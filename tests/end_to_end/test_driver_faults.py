"""Timers and drivers that go wrong, faked by tests/mock/driver.cpp."""

import pytest
from experiments import OUT, variant, write, writer
from program import made_up_times, mock

pytestmark = pytest.mark.cpu_only

TRANSPOSES = ("--size=64", "--group=8x8", "--benchmark_filter=Transpose/(naive|gather)")
SPEEDS = {"kernel=mine_short": 3.1, "kernel=mine_long": 9.3}


def two_speeds(bench, *tables):
    source = writer("mine_short", "out[i] = 1;") + writer("mine_long", "out[i] = 1;")
    launches = (variant(name, more="global = 64\nlocal = 64") for name in ("mine_short", "mine_long"))
    return write(bench, source, *tables, "[buffers]", OUT, *launches)


@pytest.mark.parametrize(
    "fault",
    [
        {"time_scale": 0},
        {"time_scale": 0.5},
        {"time_scale": 2},
        {"tick_ns": 1_000_000},
        {"no_profiling": 1},
        {"time_scale": 0.02, "after": 6},
    ],
    ids=str,
)
def test_a_timer_that_goes_wrong_in_mid_run_gives_way_to_the_host(bench, fault):
    run, rows = bench.measure(two_speeds(bench), env=made_up_times(SPEEDS, kernel="mine", **fault))
    assert run.returncode == 0
    row = rows["Mine/compare/mine_long"]
    assert (row["clock"], row["events_distrusted"], row["verdict"]) == ("host", True, "slower")
    assert "event times disagree with the host clock" in run.stdout
    assert rows["Mine/mine_long"]["clock"] == "host"
    assert row["GBps"] < 1


def test_both_sides_change_clocks_when_one_is_mistimed(bench):
    _, rows = bench.measure(two_speeds(bench), env=made_up_times(SPEEDS, kernel="mine_long", time_scale=0.1))
    assert rows["Mine/compare/mine_long"]["verdict"] == "slower"


def test_a_timer_that_is_wrong_from_the_start_spoils_no_ceiling(bench):
    run, rows = bench.measure(*TRANSPOSES, env=made_up_times(time_scale=1 / 42))
    context = bench.json("out.json")["context"]
    assert (context["clock"], context["missing_ceilings"]) == ("host", {})
    assert {row["clock"] for row in rows.values()} == {"host"}
    assert "the host's" in run.stdout


def test_tuning_finds_the_winner_without_a_timer(bench):
    flag = two_speeds(bench, "[defines]\nROUNDS = [20000, 100]")
    env = made_up_times({"-DROUNDS=20000": 3}, kernel="mine", time_scale=0)
    _, rows = bench.measure(flag, "--tune", "--benchmark_filter=Mine/mine_short", env=env)
    assert "ROUNDS=100 " in rows["Mine/mine_short"]["label"]


def test_a_ceiling_that_was_too_low_is_measured_again(bench):
    source = (
        "kernel void mine(global float16* a, global float16* b) "
        "{ b[get_global_id(0)] = a[get_global_id(0)]; }"
    )
    buffers = f"[buffers]\n{OUT}\n{OUT.replace('out =', 'a =').replace('output = true', 'fill = 1')}"
    launch = variant("mine", '"a", "out"', "global = 131072\nlocal = 1024")
    # As many bytes as the probe moves in the same time.
    flag = write(bench, source, 'bytes = "2^23"', buffers.replace("64", '"2^21"'), launch)
    _, rows = bench.measure(flag, env=made_up_times(kernel="mine", slow_start=1, memory_mib=32, cache_mib=1))
    (row,) = rows.values()
    assert row["GBps"] > 1.1 * bench.json("out.json")["context"]["ceilings"]["copy_GBps"]
    assert row["bound"] != "impossible"


def test_ceilings_within_the_cache_are_called_so(bench):
    run, rows = bench.measure(*TRANSPOSES, env=mock(memory_mib=16, cache_mib=32))
    assert "these bandwidths are the cache's" in " ".join(run.stdout.split())
    assert bench.json("out.json")["context"]["ceilings_are_cached"]
    assert {row["residency"] for row in rows.values()} == {"in cache"}


def test_ceilings_that_the_device_refuses_are_left_out(bench):
    run, rows = bench.measure(*TRANSPOSES, "--device=gpu", env=mock(group_limit=256, kernel_group_limit=128))
    assert run.returncode == 0
    context = bench.json("out.json")["context"]
    assert "refuses groups of 256" in context["missing_ceilings"]["copy_GBps"]
    assert list(context["ceilings"]) == ["launch_us"]
    assert "left out" in run.stdout and "speed cannot be measured" in run.stderr
    assert [("GBps" in row, "pct_of_limit" in row) for row in rows.values()] == [(True, False)] * 2


def test_a_probe_with_a_wrong_result_costs_its_own_ceiling_alone(bench):
    edit = bench.edit_kernel(
        "effects/ceiling.cl",
        "kernel void fma_chains",
        "kernel void fma_chains(global float* out, float a, float b, int n) {}\nkernel void unused",
    )
    run, rows = bench.measure(*TRANSPOSES, edit, "--cache=cold")  # cached rows have no share
    assert run.returncode == 0
    missing = bench.json("out.json")["context"]["missing_ceilings"]
    assert list(missing) == ["fma_GFLOPS"]
    assert "wrong result" in missing["fma_GFLOPS"]
    assert all("pct_of_limit" in row for row in rows.values())


def test_a_platform_that_returns_errors_is_left_out(bench):
    run, rows = bench.measure(*TRANSPOSES, env=mock(broken_platform=1))
    assert (run.returncode, len(rows)) == (0, 2)
    assert run.stderr.count("leaving out the platform 0") == 1


@pytest.mark.parametrize("error", [1, 2], ids=["one_launch", "lost_context"])
@pytest.mark.parametrize("after", [1, 10])
def test_a_launch_error_after_a_launch_that_worked_is_a_failure(bench, error, after):
    run, rows = bench.measure(*TRANSPOSES, env=mock(kernel="naive", launch_error=error, after=after))
    assert run.returncode == 1
    assert [row["status"] for row in rows.values()] == ["failed", "measured"]
    assert "CL_OUT_OF_RESOURCES" in run.stderr
    assert "refuses groups" not in run.stdout
