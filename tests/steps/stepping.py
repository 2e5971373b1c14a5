"""Runs check_steps, whose own first lines say what it does."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLWHY_BUILD", ROOT / "build"))
DEVICE = os.environ.get("CLWHY_TEST_DEVICE", "oclgrind")


def check_steps(plan, *experiments, kind="gpu", device=DEVICE):
    command = [BUILD / "check_steps", plan, kind, device, *experiments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=1200)
    return done.stdout.decode() + (f"FAILED with status {done.returncode}\n" if done.returncode else "")


def faults_in(output):
    """Wrong results, and Oclgrind's findings with their steps. The trace races on purpose."""
    faults, finding = [], None
    for line in output.splitlines():
        if line == "traced it":
            finding = None
        elif (
            line.startswith(("Invalid ", "Read-write data race", "Write-write data race"))
            or "divergence" in line
        ):
            finding = finding or line
        elif line.startswith("FAILED") or (finding and line.startswith(("passed", "ran "))):
            faults.append(f"{line} {finding or ''}")
            finding = None
    return faults


def write_experiment(
    folder, source, launch="global = 'N'\nlocal = 16", fill="{ random = [-1, 1] }", element="float"
):
    """Around a kernel k(in, out, n)."""
    (folder / "k.cl").write_text(source)
    (folder / "e.toml").write_text(f"""name = "Mine"
source = "k.cl"
params = {{ N = 48, M = 35 }}

[buffers]
in = {{ type = "{element}", count = 4096, fill = {fill} }}
out = {{ type = "{element}", count = 4096, fill = 1, output = true }}

[[variant]]
kernel = "k"
args = ["in", "out", "M"]
{launch}
""")
    return folder / "e.toml"


def patch_in(output):
    found = re.search(r"^--- .*?^(?=note: )", output, flags=re.MULTILINE | re.DOTALL)
    return found[0] if found else ""


def kernel(body, element="float"):
    head = f"kernel void k(global const {element}* in, global {element}* out, int n)"
    return f"{head} {{\n{textwrap.indent(body, '  ')}\n}}\n"
