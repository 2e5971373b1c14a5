import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLWHY_BUILD", ROOT / "build"))

# PoCL 5 can fail a build when two processes compile one program into one cache.
os.environ["POCL_CACHE_DIR"] = str(BUILD / "pocl" / os.environ.get("PYTEST_XDIST_WORKER", "pytest"))


class Bench:
    """The built program, run in a test's own folder and with no tuning file of the user's."""

    root = ROOT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder

    def start(self, *flags, program=BUILD / "bench", env=None, **pipes):
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder / "config"), **(env or {})}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **pipes}
        return subprocess.Popen([program, *flags], cwd=self.folder, env=environment, text=True, **pipes)

    def __call__(self, *flags, **options):
        process = self.start(*flags, **options)
        out, errors = process.communicate(timeout=900)
        return subprocess.CompletedProcess(flags, process.returncode, out, errors)

    def json(self, name):
        return json.loads((self.folder / name).read_text(), parse_constant=pytest.fail)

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


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
