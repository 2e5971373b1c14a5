"""The built program, and the device that the tests give it."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLWHY_BUILD", ROOT / "build"))

# PoCL 5 can fail a build when two processes compile one program into one cache.
os.environ["POCL_CACHE_DIR"] = str(BUILD / "pocl" / os.environ.get("PYTEST_XDIST_WORKER", "pytest"))


# What tools/test --device=D gives. Without it the tests use the CPU, where faults do no harm.
DEVICE = os.environ.get("CLWHY_TEST_DEVICE")


HAS_SIMULATOR = shutil.which("oclgrind") is not None


MOCK_DRIVER = BUILD / "tests/libmock_driver.so"
EMPTY_LAUNCH_MS = 0.05


def mock(**settings):
    """The environment in which tests/mock/driver.cpp has these faults."""
    variables = {f"MOCK_{name.upper()}": str(value) for name, value in settings.items()}
    return {"LD_PRELOAD": str(MOCK_DRIVER), **variables}


def made_up_times(times=None, **settings):
    """The same, with the mock's clock. A launch takes a millisecond, or what `times` says.

    Its keys are texts in "kernel=NAME global=ITEMS local=ITEMS OPTIONS SOURCE", and its values milliseconds.
    """
    times = {**(times or {}), "kernel=empty ": EMPTY_LAUNCH_MS}
    lines = (f"{round(1000 * milliseconds)} {text}" for text, milliseconds in times.items())
    return mock(**{"clock": 1000, "times": "\n".join(lines), **settings})


# With so little memory, and each probe really run only once, the ceilings take a moment.
SMALL_DEVICE = made_up_times(memory_mib=64, cache_mib=1, skip_repeats='"effects/ceiling.cl"')
SMALL_DEVICE_IN_REAL_TIME = mock(memory_mib=64, cache_mib=1)


class Bench:
    """The built program, run in a test's own folder and with no tuning file of the user's."""

    root = ROOT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder

    def start(self, *flags, program=BUILD / "bench", env=None, full_size=False, real_time=False, **pipes):
        is_simulated = "--check" in flags or "--explain" in flags
        if DEVICE and is_simulated:
            pytest.skip("it runs on the simulator, whatever the device")
        if is_simulated and not HAS_SIMULATOR:
            pytest.skip("Oclgrind is not installed")
        waits_for_a_program = any(str(flag).startswith("--capture=") for flag in flags)
        small = SMALL_DEVICE_IN_REAL_TIME if real_time or waits_for_a_program else SMALL_DEVICE
        if DEVICE or is_simulated or full_size:
            small = {}
        own = {"XDG_CONFIG_HOME": str(self.folder / "config")}
        if not DEVICE:  # a mock GPU's gauge must not outlive its test
            own["XDG_CACHE_HOME"] = str(self.folder / "cache")
        environment = {**os.environ, **own, **small, **(env or {})}
        if is_simulated and "MOCK_CLOCK" in environment:
            environment["PATH"] = f"{self.simulator_behind_the_mock(program)}:{environment['PATH']}"
        flags = (f"--device={DEVICE or 'cpu'}", *flags)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **pipes}
        return subprocess.Popen([program, *flags], cwd=self.folder, env=environment, text=True, **pipes)

    def simulator_behind_the_mock(self, program):
        """Returns a folder with another oclgrind. The real one preloads its driver in front of the mock."""
        mock_first = shlex.quote(f'LD_PRELOAD="{MOCK_DRIVER}:$LD_PRELOAD" exec "$0" "$@"')
        script = self.folder / "bin/oclgrind"
        script.parent.mkdir(exist_ok=True)
        script.write_text(f"""#!/usr/bin/env bash
            until [[ $1 -ef "{program}" ]]; do flags+=("$1") && shift; done
            exec {shutil.which("oclgrind")} "${{flags[@]}}" sh -c {mock_first} "$@"
            """)
        script.chmod(0o755)
        return script.parent

    def __call__(self, *flags, **options):
        process = self.start(*flags, **options)
        out, errors = process.communicate(timeout=900)
        return subprocess.CompletedProcess(flags, process.returncode, out, errors)

    def json(self, name):
        return json.loads((self.folder / name).read_text(), parse_constant=pytest.fail)

    def measure(self, *flags, **options):
        """Returns a quick run, and its rows by name."""
        run = self(*flags, "--quick", "--benchmark_out=out.json", **options)
        assert run.returncode != 2, run.stderr
        rows = self.json("out.json")["benchmarks"]
        return run, {row["name"].removesuffix("/manual_time"): row for row in rows}

    def explain(self, *flags):
        """Returns the printed report, and the cases of the JSON by name."""
        run = self("--explain", "--explain_out=counts.json", *flags)
        assert run.returncode == 0, run.stderr
        return run.stdout, {case["name"]: case for case in self.json("counts.json")["cases"]}

    def edit_kernel(self, file, old, new):
        """Returns the flag that makes a run use the edited file."""
        source = (ROOT / "kernels" / file).read_text()
        assert old in source
        edited = self.folder / "kernels" / file
        edited.parent.mkdir(parents=True, exist_ok=True)
        edited.write_text(source.replace(old, new, 1))
        return "--kernel_dir=kernels"
