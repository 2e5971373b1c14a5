"""--capture passes each signal on once, changes none of the program's, and leaves no orphan."""

import fcntl
import os
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from program import BUILD

COUNT_INTERRUPTS = """
import os, signal, sys
if sys.argv[1:]:
    os.setpgid(0, 0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
count = 0
while signal.sigtimedwait([signal.SIGINT], 1 if count else 60):
    count += 1
print(count)
"""


def start(bench, *command, **options):
    return subprocess.Popen(
        [BUILD / "bench", "--capture=seen", "--", *command],
        cwd=bench.folder,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def is_gone(process_id):
    deadline = time.monotonic() + 30
    while Path(f"/proc/{process_id}").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return not Path(f"/proc/{process_id}").exists()


@pytest.mark.parametrize("own_group", [[], ["own group"]])
@pytest.mark.parametrize("way", ["terminal", "group", "clwhy", "clwhy and group"])
def test_an_interrupt_reaches_the_program_once(bench, way, own_group):
    keyboard, terminal = os.openpty()
    clwhy = start(
        bench,
        *[sys.executable, "-c", COUNT_INTERRUPTS, *own_group],
        stdin=terminal,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    assert clwhy.stdout.readline() == "ready\n"
    if way == "terminal":
        os.write(keyboard, b"\x03")
    if "clwhy" in way:
        clwhy.send_signal(signal.SIGINT)
    if "group" in way:
        os.killpg(clwhy.pid, signal.SIGINT)
    assert (clwhy.communicate(timeout=90)[0], clwhy.returncode) == ("1\n", 0)
    assert bench.json("seen/profile.json")["exit_code"] == 0
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGKILL])
def test_a_signal_that_ends_clwhy_leaves_no_orphan(bench, number):
    family = """sleep 300 & plain=$!; setsid sleep 300 & detached=$!
    trap '' TERM HUP; sleep 300 & trap - TERM HUP
    echo $$ $plain $detached $!; wait"""
    clwhy = start(bench, "sh", "-c", family, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    processes = clwhy.stdout.readline().split()
    clwhy.send_signal(number)
    clwhy.communicate(timeout=60)
    assert clwhy.returncode == -number
    assert [is_gone(process) for process in processes] == [True] * 4
    assert not (bench.folder / "seen/.spool").exists()


def test_a_program_that_ends_by_itself_keeps_its_background_process(bench):
    clwhy = start(bench, "sh", "-c", "sleep 300 >/dev/null 2>&1 & echo $!")
    left = int(clwhy.communicate(timeout=60)[0])
    assert Path(f"/proc/{left}/cmdline").read_text() != ""
    os.kill(left, signal.SIGKILL)


@pytest.mark.parametrize("ignored", [[], [signal.SIGINT, signal.SIGHUP, signal.SIGXFSZ, signal.SIGCHLD]])
def test_the_program_inherits_what_it_would_alone(bench, ignored):
    def arrange():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)

    command = ["grep", "-E", "^(SigBlk|SigIgn|Umask)", "/proc/self/status"]
    alone = subprocess.run(command, capture_output=True, text=True, preexec_fn=arrange).stdout
    assert start(bench, *command, preexec_fn=arrange).communicate(timeout=60)[0] == alone != ""
