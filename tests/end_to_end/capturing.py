"""Runs a program under --capture."""

from program import DEVICE, MOCK_DRIVER

OPENCV = {"OPENCV_OPENCL_DEVICE": ":GPU:" if DEVICE not in (None, "cpu") else ":CPU:"}


def on_the_mocks_clock(command):
    """The command with the mock driver as a layer below the capture's, which then sees made-up times."""
    return ["sh", "-c", 'OPENCL_LAYERS="$0:$OPENCL_LAYERS" exec "$@"', MOCK_DRIVER, *command]


def capture(bench, command, *flags, env=None):
    """Returns the run, and the profile's kernels by name."""
    run = bench(
        "--capture=seen", *flags, "--", "env", "-u", "LD_PRELOAD", *command, env=env
    )  # the mock is for bench alone
    assert (bench.folder / "seen/profile.json").exists(), run.stderr
    return run, {kernel["name"]: kernel for kernel in bench.json("seen/profile.json")["kernels"]}
