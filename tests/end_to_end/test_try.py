"""--try, on a program whose kernel is compiled into it."""

import shutil
import signal
import subprocess

import pytest
from capturing import capture, compiled, on_the_mocks_clock
from program import Bench, made_up_times

BODY = "  out[i] = WEIGHT * in[count - 1 - i] + frame;\n"
IN_PAIRS = "  for (int j = 2 * i; j < 2 * i + 2; ++j) out[j] = WEIGHT * in[count - 1 - j] + frame;\n"


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    command = compiled("tried_host", tmp_path_factory)
    return lambda frames, *sizes, options="-I .": command(options, frames, *sizes)


@pytest.fixture(scope="session")
def captured(tmp_path_factory, host):
    bench = Bench(tmp_path_factory.mktemp("captured"))
    (bench.folder / "weight.h").write_text("#define WEIGHT 0.5f\n")
    assert capture(bench, host(1, "1024/64"))[1]["advance"]["verified"]
    (bench.folder / "runs").unlink()
    return bench.folder


@pytest.fixture
def edit(bench, captured):
    """Gives the test a capture of its own, and a function that changes one of its files."""
    shutil.copytree(captured, bench.folder, dirs_exist_ok=True)

    def replace(file, old, new):
        path = bench.folder / "seen/advance" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace


def tried(bench, command, pairs=0):
    flags = ["--try=seen", f"--try_pairs={pairs}", "--try_out=try.json"]
    run = bench(*flags, "--", "env", "-u", "LD_PRELOAD", *command, real_time=True)
    assert (bench.folder / "try.json").exists(), run.stderr
    result = bench.json("try.json")
    return run, result, next(iter(result["kernels"]), None)


def runs_of(bench):
    return (bench.folder / "runs").read_text().count("\n")


def alone(bench, command):
    return subprocess.run(command, cwd=bench.folder, capture_output=True, text=True, check=True).stdout


def test_a_changed_launch_is_verified_and_timed_at_every_size_that_it_fits(bench, host, edit):
    edit("advance.cl", BODY, IN_PAIRS)
    edit("experiment.toml", 'global = ["GLOBAL_0"]', 'global = ["GLOBAL_0 / 2"]')
    times = made_up_times({"2 * i + 2": 1}, clock=4000)
    settings = [f"{name}={value}" for name, value in times.items() if name.startswith("MOCK")]
    command = on_the_mocks_clock(host(3, "1024/64", "256/32", "192/64"))
    run, result, kernel = tried(bench, [*settings, *command], 6)
    assert (run.returncode, result["verified"]) == (0, True), run.stderr
    assert runs_of(bench) == result["runs"] == 13 and "will run 13 times" in run.stderr
    assert run.stdout == alone(bench, host(3, "1024/64", "256/32", "192/64"))
    assert (kernel["replaced"], kernel["checked"], kernel["unfit"]) == (6, 6, 3)
    assert [kernel[key] for key in ("speedup_low", "speedup", "speedup_high")] == pytest.approx([36 / 18] * 3)
    assert result["speedup_low"] <= result["speedup"] <= result["speedup_high"]
    assert "advance 2.00\N{MULTIPLICATION SIGN} faster; the program" in run.stderr
    assert "96 is not whole groups of 64" in kernel["text"]


def test_a_timed_run_gets_the_replacements_results(bench, host, edit):
    edit("weight.h", "0.5f", "0.75f")
    edit("experiment.toml", "\n\n[params]", "\ntolerance = 100\n\n[params]")
    command = ["sh", "-c", '"$@" >>sums', "sh", *host(1, "64/64")]
    assert tried(bench, command, 6)[0].returncode == 0
    sums = (bench.folder / "sums").read_text().splitlines()
    assert [line != sums[0] for line in sums] == [False] + [False, True, True, False] * 3


@pytest.mark.parametrize(
    ("fault", "launch"),
    [
        ("count == 256", "launch 201, with global 256, local 32, count = 256, frame = 0"),
        ("frame > 160", "count = 1024"),
    ],
    ids=["another_size", "late"],
)
def test_a_mismatch_names_the_launch_and_the_program_keeps_the_originals_results(
    bench, host, edit, fault, launch
):
    edit("advance.cl", "+ frame;", f"+ frame + (i == 7 && {fault});")
    command = host(200, "1024/64", "256/32")
    run, result, kernel = tried(bench, command, 6)
    assert (run.returncode, result["verified"], result["speedup"], runs_of(bench)) == (1, False, None, 1)
    assert launch in kernel["text"] and "the first, out[7]," in kernel["text"] and "MISMATCH" in run.stderr
    assert run.stdout == alone(bench, command)


def test_a_write_past_the_end_is_a_mismatch(bench, host, edit):
    edit("advance.cl", BODY, BODY + "  if (count == 256) out[i + 1024] = 0;\n")
    run, _, kernel = tried(bench, host(1, "256/64"))
    assert run.returncode == 1 and "writes past the end of out" in kernel["text"]


def test_formulas_follow_the_programs_arguments_and_rounding_passes(bench, host, edit):
    edit("advance.cl", "int frame)", "int frame, int last, local float* spare)")
    edit(
        "advance.cl",
        BODY,
        "  spare[0] = 0;\n  if (i <= last) out[i] = 1.000001f * (WEIGHT * in[last - i] + frame);\n",
    )
    edit("experiment.toml", "[params]", "[params]\nN = 1024\n#")
    edit("experiment.toml", "  1024, ", '  "N", ')
    edit("experiment.toml", "]\nglobal", '"N - 1", { local_bytes = "N / 2" }]\nglobal')
    edit("experiment.toml", "local = [64]", "local = [128]")
    run, result, kernel = tried(bench, host(2, "1024/64", "200/8"))
    assert (run.returncode, result["verified"], kernel["replaced"]) == (0, True, 4), run.stderr


def test_another_source_runs_the_original_and_is_counted(bench, host, edit):
    edit("advance.cl", "+ frame;", "- 1;")
    run, result, kernel = tried(bench, host(5, "64/64", options="-I . -DOTHER"), 6)
    assert (run.returncode, result["verified"], runs_of(bench)) == (3, False, 1)
    assert (kernel["other_source"], kernel["replaced"]) == (5, 0)


@pytest.mark.cpu_only
def test_a_replacement_that_crashes_never_reaches_the_program(bench, host, edit):
    edit("advance.cl", "out[i] =", "out[i - (1L << 40)] =")
    run, result, _ = tried(bench, host(1, "64/64"))
    assert (run.returncode, result["verified"]) == (1, False) and not (bench.folder / "runs").exists()


@pytest.mark.parametrize(("ending", "status"), [("exit 5", 5), ("test $(wc -l <runs) = 1", 1)])
def test_a_run_that_fails_ends_the_trial(bench, host, edit, ending, status):
    run, result, _ = tried(bench, ["sh", "-c", f'"$@"; {ending}', "sh", *host(1, "64/64")], 6)
    assert (run.returncode, result["speedup"]) == (status, None) and "exit code" in result["failure"]


def test_an_interruption_ends_the_trial_even_if_the_program_exits_with_0(bench, host, edit):
    command = ["sh", "-c", '"$@"; trap "exit 0" TERM; echo ready; while :; do sleep 0.05; done', "sh"]
    process = bench.start("--try=seen", "--", *command, *host(1, "64/64"), real_time=True)
    assert "ready\n" in iter(process.stdout.readline, "")
    process.terminate()
    process.communicate(timeout=60)
    assert (process.returncode, runs_of(bench)) == (-signal.SIGTERM, 1)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("advance.cl", "out[i]", "out[j]", "does not build"),
        ("advance.cl", "kernel void", "global int calls;\nkernel void", "program-scope variable calls"),
        ("experiment.toml", "GLOBAL_0 = 1024", "GLOBAL_0 = 512", "write the new launch as a formula"),
        ("experiment.toml", "GLOBAL_0 = 1024", "GLOBAL_0 = [1024, 512]", "one value"),
        ("experiment.toml", '["GLOBAL_0"]', '["GLOBAL_0 + sin(0)"]', "no function sin"),
        ("experiment.toml", '"in", ', "{ null = true }, ", "is not one of the program's"),
        ("../profile.json", '"origin"', '"unknown"', "Capture the program again"),
        ("../profile.json", '"kernels": [', '"kernels": ', "no profile of a capture"),
    ],
)
def test_a_mistake_runs_nothing(bench, host, edit, file, old, new, words):
    edit(file, old, new)
    run = bench("--try=seen", "--", *host(1, "64/64"), real_time=True)
    assert run.returncode == 2 and words in run.stderr and not (bench.folder / "runs").exists(), run.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--try=."], "after two dashes"),
        (["--try=.", "--", "true"], "profile.json"),
        (["--try=.", "--try_pairs=3", "--", "true"], "6 to 1000"),
        (["--try=.", "--try_out=no/such.json", "--", "true"], "cannot write"),
    ],
)
def test_bad_flags_are_refused(bench, flags, words):
    run = bench(*flags)
    assert run.returncode == 2 and words in run.stderr


def test_a_define_that_is_a_word_reaches_the_replacement(bench, host, edit):
    edit("advance.cl", "+ frame;", "+ (STEP)frame + (SHIFT)0;")
    edit("experiment.toml", "[buffers.in]", '[defines]\nSTEP = "float"\n\n[buffers.in]')
    edit("experiment.toml", 'kernel = "advance"', 'kernel = "advance"\ndefines = { SHIFT = "float" }')
    run, result, kernel = tried(bench, host(2, "1024/64"))
    assert (run.returncode, result["verified"], kernel["replaced"]) == (0, True, 2), run.stderr
