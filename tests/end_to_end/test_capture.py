"""--capture, on real libraries and on small pyopencl programs that each do one awkward thing."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap

import pytest
from capturing import OPENCV, capture, on_the_mocks_clock
from program import BUILD, DEVICE, ROOT, made_up_times

PRELUDE = """
import os, sys
import numpy as np
import pyopencl as cl

kind = cl.device_type.GPU if os.environ.get("CLWHY_TEST_DEVICE", "cpu") != "cpu" else cl.device_type.CPU
device = next(one for platform in cl.get_platforms() for one in platform.get_devices() if one.type & kind)
context = cl.Context([device])
queue = cl.CommandQueue(context)
FILL = "kernel void fill(global int* out, int value) { out[get_global_id(0)] = value + get_global_id(0); }"

def build(source, options=""):
    return cl.Program(context, source).build(options)

def upload(values, flags=0):
    return cl.Buffer(context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

def ints(count=1024):
    return upload(np.arange(count, dtype="i4"))
"""


def script(bench, body):
    (bench.folder / "host.py").write_text(PRELUDE + textwrap.dedent(body))
    return [sys.executable, "host.py"]


def replays(bench, command, *flags, env=None):
    """Every experiment must verify after a move, and the program must print what it prints alone."""
    alone = subprocess.run(
        command, cwd=bench.folder, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )
    run, kernels = capture(bench, command, *flags, env=env)
    assert (run.returncode, run.stdout) == (0, alone.stdout), run.stderr
    hottest = list(kernels.values())[:5]
    assert hottest and all(kernel["verified"] for kernel in hottest), run.stderr
    (bench.folder / "seen").rename(bench.folder / "moved here")
    _, rows = bench.measure(f"--experiment=moved here/{hottest[0]['experiment']}")
    assert [(row["status"], "max_error" in row) for row in rows.values()] == [("measured", True)]
    return kernels


def experiment(bench, kernel):
    return (bench.folder / "moved here" / kernel / "experiment.toml").read_text()


def test_from_a_pyopencl_script_to_its_slow_line(bench):
    command = on_the_mocks_clock([sys.executable, ROOT / "examples/capture/smooth.py"])
    env = made_up_times({"y = get_global_id(1)": 1}, clock=20_000, skip_repeats="#line")  # not the script's
    run, kernels = capture(bench, command, "--why", "--why_out=seen/why.json", "--why_budget=60", env=env)
    assert run.returncode == 0 and run.stdout.startswith("mean 0.02"), run.stderr
    assert [(name, kernel["calls"], kernel["verified"]) for name, kernel in kernels.items()] == [
        ("smooth", 20, True),
        ("scale_rows", 1, True),
    ]
    assert sum(kernel["share"] for kernel in kernels.values()) == pytest.approx(1)
    profile = bench.json("seen/profile.json")
    assert profile["transfers"]["calls"] == 2 and profile["builds"]["calls"] == 1
    assert "uncoalesced" in [one["kind"] for one in bench.json("seen/why.json")["cases"][0]["findings"]]
    assert sorted(path.name for path in (bench.folder / "seen/smooth").iterdir()) == [
        "experiment.toml",
        "in.bin",
        "out.expected.bin",
        "smooth.cl",
    ]
    if not DEVICE:
        assert bench("--experiment=seen/smooth/experiment.toml", "--check").returncode == 0


def test_every_hot_kernel_is_diagnosed_and_the_closing_commands_try_the_patch(bench):
    body = """
    text = "kernel void NAME(global int* out, int side) {\\n"
    text += "  const int y = get_global_id(0), x = get_global_id(1);\\n  out[y * side + x] += x;\\n}\\n"
    data = ints(256 * 256)
    for name in ("first", "second"):
        kernel = getattr(build(text.replace("NAME", name)), name)
        for side, group in [(256, 64)] * 10 + [(120, 8)]:
            kernel(queue, (side, side), (group, 1), data, np.int32(side))
    build(FILL).fill(queue, (8,), None, data, np.int32(1)).wait()
    """
    env = made_up_times({"y = get_global_id(1)": 1}, clock=20_000, skip_repeats="#line")
    run, _ = capture(
        bench, on_the_mocks_clock(script(bench, body)), "--why", "--why_patch=my fix.diff", env=env
    )
    assert [case["name"] for case in bench.json("seen/why.json")["cases"]] == [
        "first/captured",
        "second/captured",
    ]
    apply, trial = run.stdout.splitlines()[-2:]
    commands = f"{apply} && {trial.replace(' -- ', ' --try_pairs=0 --try_out=try.json -- ', 1)}"
    assert subprocess.run(commands, shell=True, cwd=bench.folder).returncode == 0
    tried = [
        (one["replacement"], one["replaced"], one["verified"]) for one in bench.json("try.json")["kernels"]
    ]
    assert tried == [("first_fast", 11, True), ("second_fast", 11, True)]


def test_opencv(bench):
    assert len(replays(bench, [BUILD / "tests/opencv_filters"], env=OPENCV)) >= 4


def test_clblast(bench):
    kernels = replays(bench, [BUILD / "tests/clblast_products", DEVICE or "cpu"])
    assert kernels["Xgemv"]["calls"] == 2
    assert "count = 1000000" in experiment(bench, "Xgemv")


def test_clfft(bench):
    sizes = ["clFFT-client", "-c" if DEVICE in (None, "cpu") else "-g", "-x", "256", "-y", "64", "-p", "1"]
    if DEVICE and subprocess.run(sizes, capture_output=True, cwd=bench.folder).returncode != 0:
        pytest.skip("clFFT's client does not find the device, even without capture")
    run, kernels = capture(bench, sizes)
    assert run.returncode == 0 and kernels["fft_fwd"]["verified"], run.stderr


def test_every_kind_of_argument(bench):
    body = '''
    program = build("""typedef struct { char tag; float2 at; } Mark;
    kernel void mixed(read_only image2d_t in, sampler_t how, write_only image2d_t out, global float* whole,
        global int* tail, global const float* absent, local float* spare,
        Mark mark, float3 scale, ulong seed, float gain) {
      const int x = get_global_id(0) - 2, y = get_global_id(1);
      spare[get_local_id(0)] = gain;
      write_imagef(out, (int2)(x, y), read_imagef(in, how, (float2)(x - 0.3f, y)) * spare[get_local_id(0)]);
      whole[y * 16 + x] += mark.at.y * scale.z + mark.tag + (absent == 0);
      tail[y * 16 + x] = seed % 1000; }""")
    pixels = np.arange(16 * 8 * 4, dtype="u1").reshape(8, 16, 4)
    image = cl.image_from_array(context, pixels, 4, norm_int=True)
    floats = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    out = cl.create_image(context, cl.mem_flags.WRITE_ONLY, floats, (16, 8))
    whole = upload(np.ones(4096, "f4"), cl.mem_flags.HOST_NO_ACCESS)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR)
    mark, scale = np.array([5, 0, 1, 2], "f4"), np.array([1, 2, 0.1, 0], "f4")
    program.mixed(queue, (16, 8), (4, 1), image, sampler, out, whole, whole[4096:8192], None,
                  cl.LocalMemory(16), mark.tobytes(), scale.tobytes(), np.uint64(2**63 + 1), np.float32(0.7),
                  global_offset=(2, 0))
    queue.finish()
    '''
    replays(bench, script(bench, body))
    text = experiment(bench, "mixed")
    assert '{ buffer = "whole", offset = 1024, cast = true }' in text and "[1.0, 2.0, 0.1]" in text
    trial = ["--try=moved here", "--try_pairs=0", "--", "env", "-u", "LD_PRELOAD", *script(bench, body)]
    assert bench(*trial, real_time=True).returncode == 0
    source = bench.folder / "moved here/mixed/mixed.cl"
    source.write_text(source.read_text().replace("x - 0.3f", "x - 0.4f"))
    assert "elements of out differ" in " ".join(bench(*trial, real_time=True).stderr.split())


def test_headers_binaries_and_links(bench):
    body = """
    import pathlib, shutil
    folder = pathlib.Path("gone/deep").absolute()
    folder.mkdir(parents=True)
    outer = '#pragma once\\n#include "../inner.h"\\nint twice(int x) { return TWO * x; }'
    (folder / "outer.h").write_text(outer)
    (folder.parent / "inner.h").write_text("#define TWO 2")
    source = '#include <outer.h>\\nkernel void doubled(global int* a) { a[0] = twice(a[1]) + EXTRA; }'
    binaries = build(source, f"-I {folder} -D EXTRA=3").binaries
    shutil.rmtree("gone")
    cl.Program(context, [device], binaries).build().doubled(queue, (1,), None, ints())
    parts = ["int one(void) { return 1; }",
             "int one(void); kernel void linked(global int* a) { a[0] = one(); }"]
    compiled = [cl.Program(context, part).compile() for part in parts]
    cl.link_program(context, compiled).linked(queue, (1,), None, ints())
    queue.finish()
    """
    assert len(replays(bench, script(bench, body))) == 2
    assert str(bench.folder) not in experiment(bench, "doubled")


@pytest.mark.cpu_only
def test_a_replay_keeps_the_language_and_the_link_options_and_names_a_program_variable(bench):
    body = """
    linear = build("kernel void linear(global int* a) { a[get_global_linear_id()] += 1; }").linear
    linear(queue, (8,), None, ints())
    part = cl.Program(context, "kernel void relaxed(global int* a) { a[0] += 1; }").compile()
    library = cl.link_program(context, [part], "-create-library -enable-link-options -cl-denorms-are-zero")
    cl.link_program(context, [library]).relaxed(queue, (1,), None, ints())
    counter = "global int total = 0; kernel void kept(global int* a) { a[0] = ++total; }"
    kept = build(counter, "-cl-std=CL2.0").kept
    for _ in range(8):
        kept(queue, (1,), None, ints()).wait()
    """
    run, kernels = capture(bench, script(bench, body))
    assert kernels["linear"]["verified"] and kernels["relaxed"]["verified"], run.stderr
    assert "-cl-denorms-are-zero" in (bench.folder / "seen/relaxed/experiment.toml").read_text()
    assert "program-scope variable total" in kernels["kept"]["reason"] and "--time_wrong" not in run.stderr


def test_threads_queues_contexts_and_children(bench):
    body = """
    import subprocess, threading
    def work(value):
        own = cl.Context([device])
        mixed = device.queue_properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        queues = [cl.CommandQueue(own), cl.CommandQueue(own, properties=mixed)]
        with building:
            fill = cl.Program(own, FILL).build().fill
        out, last = cl.Buffer(own, 0, 4096), []
        for turn in range(50):
            last = [fill(queues[turn % 2], (1024,), None, out, np.int32(value), wait_for=last)]
            queues[turn % 2].flush()
        last[0].wait()
    building = threading.Lock()
    threads = [threading.Thread(target=work, args=(value,)) for value in range(3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    if len(sys.argv) == 1:
        subprocess.run([sys.executable, "host.py", "child"], cwd=".", check=True)
    os._exit(0)
    """
    kernel = replays(bench, script(bench, body))["fill"]
    assert (kernel["calls"], kernel["untimed_calls"]) == (300, 0)


def test_a_queue_without_profiling_stays_so(bench):
    body = """
    event = build(FILL).fill(queue, (1024,), None, ints(), np.int32(1))
    event.wait()
    try:
        print(event.profile.end > 0)
    except cl.RuntimeError as error:
        print(queue.properties, error)
    """
    assert replays(bench, script(bench, body))["fill"]["seconds"] > 0


def test_times_are_the_programs_own_and_a_warm_up_is_passed_over(bench):
    body = '''
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    spin = build("""kernel void spin(global uint* a, int turns) {
      for (int i = 0; i < turns; ++i) a[get_global_id(0)] = a[get_global_id(0)] * 3 + i; }""").spin
    data = ints()
    launches = [(8, 1), (1024, 1)] + [(1024, 20000)] * 9
    events = []
    for items, turns in launches:
        os.environ["MOCK_CLOCK"] = str(turns)  # in microseconds
        events.append(spin(queue, (items,), None, data, np.int32(turns)))
    queue.finish()
    times = [1e-9 * (event.profile.end - event.profile.start) for event in events]
    print(sum(times), np.median(times))
    '''
    run, kernels = capture(bench, on_the_mocks_clock(script(bench, body)), env=made_up_times())
    total, median = map(float, run.stdout.split())
    assert kernels["spin"]["seconds"] == pytest.approx(total) and total == pytest.approx(0.180002)
    assert kernels["spin"]["median_seconds"] == pytest.approx(median, rel=0.01)
    assert "20000," in (bench.folder / "seen/spin/experiment.toml").read_text()


def test_what_cannot_be_replayed_has_its_reason(bench):
    alone = 'open("binary", "wb").write(build(FILL.replace("fill", "foreign")).binaries[0])'
    subprocess.run(script(bench, alone), cwd=bench.folder, check=True)
    body = """
    def named(name):
        return getattr(build(FILL.replace("fill", name)), name)
    loaded = cl.Program(context, [device], [open("binary", "rb").read()]).build()
    loaded.foreign(queue, (8,), None, ints(), np.int32(1))
    named("large")(queue, (8,), None, ints(1 << 19), np.int32(1))
    shared = cl.SVM(cl.csvm_empty(context, 8, "i4"))
    named("shared")(queue, (8,), None, shared, np.int32(1))
    queue.finish()
    """
    run, kernels = capture(bench, script(bench, body), "--capture_limit=1")
    assert run.returncode == 0
    for name, words in {"foreign": "binary", "large": "2 MiB", "shared": "SVM"}.items():
        assert words in kernels[name]["reason"] and words in run.stderr
        assert kernels[name]["experiment"] is None and kernels[name]["calls"] == 1


@pytest.mark.parametrize(
    ("flags", "count"), [([], 5), (["--capture_filter=k[0-5]"], 6), (["--capture_filter=none"], 0)]
)
def test_the_five_hottest_or_the_named(bench, flags, count):
    body = """
    for kernel in build("".join(FILL.replace("fill", f"k{i}") for i in range(7))).all_kernels():
        kernel(queue, (8,), None, ints(), np.int32(1))
    queue.finish()
    """
    _, kernels = capture(bench, script(bench, body), *flags)
    seconds = [kernel["seconds"] for kernel in kernels.values()]
    assert len(seconds) == 7 and seconds == sorted(seconds, reverse=True)
    assert len(list((bench.folder / "seen").iterdir())) == count + 1


@pytest.mark.parametrize(
    ("ending", "status"), [("sys.exit(7)", 7), ("os.kill(os.getpid(), 15)", -signal.SIGTERM)]
)
def test_the_programs_ending_is_kept(bench, ending, status):
    run, kernels = capture(
        bench, script(bench, f"build(FILL).fill(queue, (8,), None, ints(), np.int32(1)).wait()\n{ending}")
    )
    assert run.returncode == status and kernels["fill"]["verified"]


def test_memory_does_not_grow_with_launches(bench):
    body = """
    fill, out = build(FILL).fill, ints()
    def pages(launches):
        for turn in range(launches):
            fill(queue, (8 + turn % 50,), (1,), out, np.int32(turn))
            if turn % 100 == 99:
                queue.finish()
        return int(open("/proc/self/statm").read().split()[1])
    first = pages(5000)
    print(pages(60000) - first)
    """
    run, kernels = capture(bench, script(bench, body))
    assert kernels["fill"]["calls"] == 65000
    assert int(run.stdout) < 128


def test_nothing_seen_says_why(bench):
    run, kernels = capture(bench, ["sh", "-c", "echo --why; exit 3"])
    assert (run.returncode, run.stdout, kernels) == (3, "--why\n", {})
    assert "No OpenCL call was seen before the program failed" in run.stderr
    shutil.rmtree(bench.folder / "seen")
    run, _ = capture(bench, ["true"])
    assert run.returncode == 0 and "LD_PRELOAD" in run.stderr
    shutil.rmtree(bench.folder / "seen")
    run, _ = capture(bench, script(bench, ""), "--why")
    assert run.returncode == 1 and "launched no kernel" in run.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--capture=full", "--", "touch", "ran"], "new or empty"),
        (["--capture=full/kept", "--", "touch", "ran"], "new or empty"),
        (["--capture=new", "--capture_filter=(", "--", "touch", "ran"], "not a regular expression"),
        (["--capture=new", "--why", "--why_out=no/such.json", "--", "touch", "ran"], "cannot write"),
        (["--capture=new", "--", "no-such-program"], "cannot run no-such-program"),
        (["--capture=new", "touch", "ran"], "after two dashes"),
        (["--", "touch", "ran"], "requires --capture"),
    ],
)
def test_a_mistake_runs_and_leaves_nothing(bench, flags, words):
    (bench.folder / "full").mkdir()
    (bench.folder / "full/kept").write_text("mine")
    run = bench(*flags)
    assert run.returncode == 2 and words in run.stderr
    assert sorted(path.name for path in bench.folder.rglob("*")) == ["full", "kept"]
