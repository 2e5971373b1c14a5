"""Runs a program under --capture."""

import subprocess

from program import DEVICE, MOCK_DRIVER, ROOT

OPENCV = {"OPENCV_OPENCL_DEVICE": ":GPU:" if DEVICE not in (None, "cpu") else ":CPU:"}


def compiled(name, tmp_path_factory):
    """Returns a function that gives the command for tests/hosts/NAME.c with some arguments."""
    program = tmp_path_factory.mktemp("host") / name
    subprocess.run(["cc", ROOT / f"tests/hosts/{name}.c", "-o", program, "-pthread", "-lOpenCL"], check=True)
    return lambda *arguments: [program, DEVICE or "cpu", *map(str, arguments)]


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
