import csv
import io
import os
import pty
import re
from pathlib import Path

import pytest
from experiments import OUT, variant, write, writer
from program import SMALL_DEVICE, made_up_times

SMALL = ("--quick", "--size=97x61")


def test_listing(bench):
    assert bench("--list_devices").stdout.startswith("0: ")
    names = bench("--benchmark_list_tests", "--benchmark_filter=Transpose").stdout.split()
    assert "Transpose/naive/size:6401x6401/group:4x64/manual_time" in names
    assert "Transpose/compare/padding/size:6400x6400/manual_time" in names
    assert "Transpose" not in bench("--benchmark_list_tests=true", "--benchmark_filter=-Transpose").stdout
    chosen = bench("--benchmark_list_tests", "--benchmark_filter=Transpose/naive", "--size=9", "--group=3X5")
    assert chosen.stdout == "Transpose/naive/size:9x9/group:3x5/manual_time\n"


def test_the_table_and_json_of_interleaved_repetitions(bench):
    run = bench(
        *SMALL,
        "--benchmark_filter=Transpose/(tuned|peer_cublas|compare/padding)",
        "--benchmark_repetitions=3",
        "--benchmark_enable_random_interleaving=true",
        "--benchmark_context=purpose=test",
        "--benchmark_out=out.json",
        real_time=True,
    )
    assert (run.returncode, run.stderr) == (0, "")
    lines = run.stdout.splitlines()
    assert lines[0].startswith("Device")
    assert lines[2].startswith("Ceilings")
    assert max(map(len, lines)) <= 120
    assert "Transpose/compare/padding" in run.stdout.split("Verdicts")[1]

    result = bench.json("out.json")
    context = result["context"]
    assert (context["format_version"], context["purpose"], context["host_name"]) == (1, "test", "")
    assert str(bench.build) not in str(result)
    rows = {row["name"]: row for row in result["benchmarks"]}
    tuned = rows["Transpose/tuned/size:97x61/manual_time"]
    assert tuned["GBps"] == pytest.approx(97 * 61 * 8 / tuned["real_time"] / 1e3)
    share = pytest.approx(100 * tuned["GBps"] / context["ceilings"]["copy_GBps"])
    assert tuned.get("pct_of_limit") in (None, share)  # none if the probes found a cache that holds it
    assert tuned["max_error"] == 0
    padding = rows["Transpose/compare/padding/size:97x61/manual_time"]
    assert padding["iterations"] >= 10
    assert padding["local_bytes"] >= 32 * 33 * 4 or context["driver"].startswith("6.")  # PoCL 6 reports none
    assert padding["ratio_low"] <= padding["ratio"] <= padding["ratio_high"]
    median = rows["Transpose/compare/padding/size:97x61/manual_time_median"]
    assert re.match("slower|faster|no practical difference|inconclusive", median["label"])
    assert median["label"].startswith("faster") == (median["ratio_high"] < 0.97)


def test_every_row_carries_its_identity_as_fields(bench):
    chosen = "Transpose/(tuned|peer_cublas|compare/padding)|Misalignment/read/offset:4"
    _, rows = bench.measure("--size=96x64", f"--benchmark_filter={chosen}")
    effect = rows["Misalignment/read/offset:4"]
    assert (effect["fixture"], effect["variant"], effect["role"]) == ("Misalignment", "read", "effect")
    assert (effect["params"]["offset"], effect["params"]["size"]) == (4, 8192)
    assert effect["axes"] == [{"name": "offset", "unit": "bytes", "kind": "plain"}]
    assert effect["label"].startswith(effect["bound"])
    tuned = rows["Transpose/tuned/size:96x64"]
    assert (tuned["role"], tuned["step"], tuned["params"]) == ("workload", "last", {"size": "96x64"})
    assert rows["Transpose/peer_cublas/size:96x64"]["role"] == "baseline"
    padding = rows["Transpose/compare/padding/size:96x64"]
    assert (padding["variant"], padding["is_comparison"]) == ("padding", True)
    assert padding["control"].startswith("Transpose/tiled/")
    assert padding["treatment"].startswith("Transpose/padded/")
    assert padding["label"].startswith(padding["verdict"])
    assert ("inferred cause" in padding["label"]) == bool(padding["cause"])
    assert bench.json("out.json")["context"]["complete"]


def test_a_long_run_ends_with_its_largest_effects(bench):
    sweep = "[defines]\nROUNDS = [4, 8, 2]\n[params]\nCOPY = [1, 2, 3, 4]\n[buffers]"
    source = writer("brief", "out[i] = 1;") + writer("slow", "out[i] = 1;")
    times = {"kernel=brief": 1} | {f"-DROUNDS={rounds}": rounds for rounds in (2, 4, 8)}
    flag = write(bench, source, sweep, OUT, variant("brief"), variant("slow"))
    run, _ = bench.measure(flag, env=made_up_times(times))
    summary = run.stdout.split("Summary: 36 measured, 0 skipped, 0 failed")[1]
    factors = [float(factor) for factor in re.findall(r"([\d.]+)\N{MULTIPLICATION SIGN} slower", summary)]
    assert factors == [8] * 4 + [4] * 4 + [2] * 2


@pytest.mark.parametrize(
    "flags",
    [
        ["--help"],
        ["--list_devices"],
        ["--benchmark_list_tests"],
        [*SMALL, "--benchmark_filter=Transpose/gather"],
    ],
)
def test_a_failed_write_to_stdout_is_an_error(bench, flags):
    with Path("/dev/full").open("w") as full:
        run = bench(*flags, stdout=full)
    assert run.returncode == 2
    assert "cannot write to stdout" in run.stderr


def test_the_variation_in_csv_is_a_plain_fraction(bench):
    run = bench(
        *SMALL, "--benchmark_filter=Transpose/gather", "--benchmark_format=csv", "--benchmark_repetitions=3"
    )
    times = {
        row["name"].split("_")[-1]: float(row["real_time"]) for row in csv.DictReader(io.StringIO(run.stdout))
    }
    assert times["cv"] == pytest.approx(times["stddev"] / times["mean"], rel=1e-3)


def test_csv_has_the_counters_of_later_rows_and_a_cold_cache_is_named(bench):
    filtered = "--benchmark_filter=Transpose/(gather|compare/padding)"
    run = bench(*SMALL, filtered, "--benchmark_format=csv", "--cache=cold")
    first, second = csv.DictReader(io.StringIO(run.stdout))
    assert first["ratio"] == ""
    assert "cold cache" in first["label"]
    assert float(second["ratio"]) > 0


def test_progress_shows_on_a_terminal(bench):
    ours, theirs = pty.openpty()
    run = bench(*SMALL, "--benchmark_filter=Transpose/gather", stderr=theirs)
    assert run.returncode == 0
    assert b"[1/1] Transpose/gather" in os.read(ours, 65536)


def test_later_runs_use_and_name_the_tuning_file(bench):
    flags = (*SMALL, "--benchmark_filter=Transpose/tuned")
    assert "(tuned in this run)" in bench(*flags, "--tune", "--tune_budget=0.05").stdout
    (drivers,) = bench.json("config/clwhy/tuning.json")["winners"].values()
    assert [list(cases) for cases in drivers.values()] == [["Transpose/tuned/size:97x61"]]
    table = bench(*flags).stdout
    assert "config/clwhy/tuning.json" in table
    assert "(from the tuning file)" in table


@pytest.mark.cpu_only
def test_a_cpus_settings_come_from_a_short_search_that_is_made_once(bench):
    def label(times):
        env = SMALL_DEVICE | made_up_times(times)
        run = bench("--size=96x61", "--radius=3", chosen, "--benchmark_out=out.json", env=env)
        assert run.returncode == 0, run.stderr
        return bench.json("out.json")["benchmarks"][0]["label"]

    chosen = "--benchmark_filter=BoxBlur/tuned/type:f32"
    first = label({"COLUMNS=8192": 0.5})
    assert "COLUMNS=8192" in first and "(from a short search at first use)" in first
    assert "COLUMNS=8192" in label({"COLUMNS=8192": 2})
    (kept,) = (bench.folder / "cache/clwhy/choices").iterdir()
    kept.write_text("damaged")
    assert "COLUMNS=2048" in label({"COLUMNS=8192": 2})


@pytest.mark.cpu_only
def test_the_first_build_of_the_tuned_transposes_and_blurs_prints_no_warning(bench):
    empty_cache = {"POCL_CACHE_DIR": str(bench.folder / "pocl")}
    run = bench("--quick", "--device=cpu", "--benchmark_filter=(Transpose|BoxBlur)/tuned/", env=empty_cache)
    assert (run.returncode, run.stderr) == (0, "")
