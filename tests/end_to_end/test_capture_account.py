"""What --capture counts for its findings. tests/capture_test.cpp judges those on made-up times."""

import pytest
from capturing import capture, compiled

NO_EXPERIMENTS = "--capture_filter=^$"
FRAME_BYTES = 4 << 20


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return compiled("slow_host", tmp_path_factory)


def profile_of(bench, command, *flags):
    run, _ = capture(bench, command, NO_EXPERIMENTS, *flags)
    if run.returncode == 77:
        pytest.skip("the driver lacks the extension")
    assert run.returncode == 0, run.stderr
    return run, bench.json("seen/profile.json")


@pytest.mark.parametrize(
    ("case", "keys", "slow", "fixed", "kind"),
    [
        ("builds", ["builds", "repeated"], 10, 0, "repeated_builds"),
        ("allocations", ["allocations", "after_a_release"], 29, 0, "allocations"),
        ("waits", ["round_trips"], 3000, 1, "waits"),
        ("pageable", ["transfers", "upload_pageable", "bytes"], 30 * FRAME_BYTES, 0, None),
        ("pageable", ["transfers", "download_pinned", "bytes"], 0, FRAME_BYTES, None),
        ("uploads", ["transfers", "repeated_uploads", "calls"], 30, 1, None),  # two buffers start as zeros
    ],
)
@pytest.mark.parametrize("mode", ["slow", "fixed"])
def test_a_habit_is_counted_only_where_the_program_has_it(bench, host, case, keys, slow, fixed, kind, mode):
    _, profile = profile_of(bench, host(case, mode))
    count = profile
    for key in keys:
        count = count[key]
    assert count == (slow if mode == "slow" else fixed)
    assert mode == "slow" or kind not in [finding["kind"] for finding in profile["findings"]]


def test_the_account_adds_up_and_the_trace_has_every_command(bench, host):
    run, profile = profile_of(bench, host("uploads", "slow"), "--capture_trace=trace.json")
    assert sum(line["seconds"] for line in profile["account"]) == pytest.approx(profile["wall_seconds"])
    assert profile["device_busy_seconds"] == profile["account"][0]["seconds"]
    assert profile["transfers"]["copy_host_ptr"]["bytes"] == 2 * FRAME_BYTES
    assert run.stderr.index("The run took") < run.stderr.index(
        "120 MiB uploaded from pageable memory in 30 calls"
    )
    events = [event for event in bench.json("trace.json")["traceEvents"] if event["ph"] == "X"]
    launches = [event for event in events if event["cat"] == "kernel"]
    assert [event["name"] for event in launches] == ["scale"] * 30
    assert sum(event["dur"] for event in launches) == pytest.approx(1e6 * profile["kernels"][0]["seconds"])
    assert sum(event.get("args", {}).get("bytes", 0) for event in events) == 31 * FRAME_BYTES
    assert "clBuildProgram" in {event["name"] for event in events}


def test_a_failed_build_is_reported_with_its_log(bench, host):
    run, profile = profile_of(bench, host("failed_build", "slow"))
    (log,) = profile["builds"]["logs"]
    assert "undeclared_name" in log and "1 build failed" in run.stderr and "no device" not in run.stderr


def test_a_command_buffer_makes_the_profile_incomplete(bench, host):
    run, profile = profile_of(bench, host("command_buffer", "slow"))
    (note,) = profile["incomplete"]
    assert "3 calls of clEnqueueCommandBufferKHR" in note and "incomplete" in run.stderr
