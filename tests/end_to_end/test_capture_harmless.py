"""--capture neither hangs nor crashes a program, and saves a launch that stands for its run."""

import array
import os
import stat
import subprocess

import pytest
from capturing import capture, compiled, on_the_mocks_clock
from program import BUILD, made_up_times


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return compiled("awkward_host", tmp_path_factory)


def finishes(bench, command, *flags, env=None):
    run, kernels = capture(bench, command, *flags, env=env)
    assert (run.returncode, run.stdout) == (0, "done\n"), run.stderr
    return run, kernels


def first_int(bench, file):
    return array.array("i", (bench.folder / "seen" / file).read_bytes()[:4])[0]


@pytest.mark.parametrize(
    "case",
    [
        "lock_and_callback",
        "launch_from_callback",
        "behind_user_event",
        "unrelated_user_event",
        "overwritten_at_once",
        "freed_at_once",
        "forks",
    ],
)
def test_an_awkward_program_ends_and_its_launches_are_saved_and_verified(bench, host, case):
    run, kernels = finishes(bench, host(case))
    assert kernels and all(
        one["verified"] and not one["untimed_calls"] for one in kernels.values()
    ), run.stderr
    run = bench("--try=seen", "--try_pairs=0", "--", "env", "-u", "LD_PRELOAD", *host(case), real_time=True)
    assert (run.returncode, run.stdout) == (0, "done\n"), run.stderr


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("case", "waiting", "words"),
    [
        ("behind_reading_kernel", "await_host", "host changed"),
        ("behind_writing_kernel", "take_turn", "does not end"),
    ],
)
def test_a_kernel_that_waits_for_the_host_is_only_profiled(bench, host, case, waiting, words):
    flags = ["--launch_timeout=2", "--capture_filter=take_turn"] if waiting == "take_turn" else []
    _, kernels = finishes(bench, host(case), *flags)
    assert kernels[waiting]["experiment"] is None and words in kernels[waiting]["reason"]
    assert kernels[waiting]["seconds"] > 0 and kernels["later"]["verified"] == (not flags)


@pytest.mark.cpu_only
@pytest.mark.parametrize(("case", "words"), [("never_started", "program exited"), ("cancelled", "failed")])
def test_a_launch_that_never_runs_is_only_counted(bench, host, case, words):
    count = finishes(bench, host(case))[1]["count"]
    assert (count["calls"], count["experiment"]) == (1, None) and words in count["reason"]


def test_a_file_size_limit_costs_only_the_experiment(bench, host):
    _, kernels = finishes(bench, host("file_size_limit"))
    assert kernels["count"]["verified"]
    assert kernels["later"]["seconds"] > 0 and "file-size limit" in kernels["later"]["reason"]


@pytest.mark.parametrize("before", ["true", "cat /dev/zero >seen/filler 2>/dev/null"], ids=["small", "full"])
def test_a_full_disk_costs_only_the_experiment(bench, host, before):
    (bench.folder / "seen").mkdir()
    on_small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none seen && exec "$@"', "sh"]
    if subprocess.run([*on_small_disk, "true"], cwd=bench.folder).returncode != 0:
        pytest.skip("this user cannot mount a small disk")
    program = ["sh", "-c", f'{before}; exec "$@"', "sh", *host("overwritten_at_once")]
    command = [*on_small_disk, BUILD / "bench", "--capture=seen", "--", *program]
    run = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "done\n"), run.stderr
    assert "\ncount " in run.stderr and "no experiment: the disk is full" in run.stderr


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_the_folder(bench, host, exists):
    folder = bench.folder / "seen"
    check = 'umask >mask; "$@" && find seen -perm /077 >readable'
    before = os.umask(0)
    try:
        if exists:
            folder.mkdir()
        finishes(bench, ["sh", "-c", check, "sh", *host("unrelated_user_event")])
    finally:
        os.umask(before)
    assert [(bench.folder / name).read_text() for name in ("mask", "readable")] == ["0000\n", ""]
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in [folder, *folder.rglob("*")]}
    assert modes == {(True, 0o700), (False, 0o600)}


@pytest.mark.parametrize("case", ["simulation", "simulation_far_ahead"])
def test_the_data_is_from_the_middle_of_the_run(bench, host, case):
    assert finishes(bench, on_the_mocks_clock(host(case)), env=made_up_times())[1]["count"]["verified"]
    assert 50 <= first_int(bench, "count/a.bin") <= 150


@pytest.mark.parametrize("case", ["rare_work", "rare_work_far_ahead"])
def test_the_saved_launch_does_the_work(bench, host, case):
    assert finishes(bench, on_the_mocks_clock(host(case)), env=made_up_times())[1]["rebuild"]["verified"]
    assert first_int(bench, "rebuild/is_needed.bin") == 1


def test_a_replay_that_misses_the_work_says_so(bench, host):
    run, kernels = finishes(bench, on_the_mocks_clock(host("work_at_the_very_end")), env=made_up_times())
    assert first_int(bench, "rebuild/is_needed.bin") == 0
    assert kernels["rebuild"]["replay_time_differs"] and "very different time" in run.stderr
