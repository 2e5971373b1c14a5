"""Follows docs/tutorial.md. Made-up times make --why choose the patch that the page shows."""

import re
import shlex
import subprocess
import sys

import pytest
from capturing import on_the_mocks_clock
from program import ROOT, made_up_times

PAGE = (ROOT / "docs/tutorial.md").read_text()
TIMES = {"#define ROWS": 15, "0 <= first_x - 1": 1, "y = get_global_id(1)": 2}


def run_line(bench, line):
    words = [sys.executable if word == "python3" else word for word in shlex.split(line, comments=True)]
    if words[0] != "tools/run":
        command = line.replace("python3", shlex.quote(sys.executable))
        return subprocess.run(command, shell=True, cwd=bench.folder, capture_output=True, text=True)
    flags, command = words[1 : words.index("--")], words[words.index("--") + 1 :]
    unmocked = ["--", "env", "-u", "LD_PRELOAD"]
    if "--try=hot" in flags:
        return bench(*flags, "--try_pairs=0", *unmocked, *command, real_time=True)
    env = made_up_times(TIMES, clock=20_000, skip_repeats="#line")
    return bench(*flags, *unmocked, *on_the_mocks_clock(command), env=env)


def edit(program, diff):
    text = program.read_text()
    for old, new in re.findall(r"^-(.*)\n\+(.*)", diff, re.MULTILINE):
        assert old in text
        text = text.replace(old, new)
    program.write_text(text)


@pytest.mark.cpu_only
@pytest.mark.full
def test_the_tutorial_ends_with_a_patched_program_that_gives_the_same_result(bench):
    (bench.folder / "examples").symlink_to(ROOT / "examples")
    runs = []
    for language, block in re.findall(r"^```(sh|diff)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
        if language == "diff":
            edit(bench.folder / "app.py", block)
            continue
        for line in block.splitlines():
            runs.append(run_line(bench, line))
            assert runs[-1].returncode == 0, line + runs[-1].stdout + runs[-1].stderr

    printed = " ".join(" ".join(run.stdout + run.stderr for run in runs).split())
    assert " ".join(re.search(r"Host: .*?no offset\.", PAGE, re.DOTALL)[0].split()) in printed
    assert "smooth: verified on" in printed
    assert "smooth_fast" in (bench.folder / "app.py").read_text()
    assert (runs[-1].stdout, runs[-1].stderr) == (runs[1].stdout, "") and runs[1].stdout.startswith("mean")
