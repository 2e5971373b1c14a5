"""GPUs that we do not have, by their documented limits. PoCL runs their kernels."""

import re

import pytest
from program import BUILD, made_up_times

pytestmark = [pytest.mark.cpu_only, pytest.mark.xdist_group("devices")]

# The walk over all cases has compiled most of their programs into this cache.
WARM = {"POCL_CACHE_DIR": str(BUILD / "pocl/usual_kernels")}
RADEON = {"memory_mib": 8176, "unified_memory": 0, "local_kib": 64}
DEVICES = {
    "integrated": {
        "name": "Intel(R) UHD Graphics 600",
        "platform": "Intel(R) OpenCL Graphics",
        "compute_units": 12,
        "group_limit": 256,
        "local_kib": 64,
        "memory_mib": 1024,
        "buffer_mib": 256,
        "no_doubles": 1,
    },
    "radeon_rocm": RADEON
    | {"name": "gfx1032", "platform": "AMD Accelerated Parallel Processing"}
    | {"compute_units": 14, "group_limit": 256},
    "radeon_rusticl": RADEON
    | {"name": "AMD Radeon RX 6600", "platform": "rusticl", "local_is_global": 1, "no_doubles": 1}
    | {"compute_units": 28, "group_limit": 1024, "buffer_mib": 2047},
    "mali": {
        "name": "Mali-T860 (Panfrost)",
        "platform": "rusticl",
        "compute_units": 4,
        "group_limit": 128,
        "local_kib": 32,
        "local_is_global": 1,
        "memory_mib": 1024,
        "buffer_mib": 256,
        "no_doubles": 1,
    },
}
SMALLEST = DEVICES["mali"] | {"group_limit": 64, "local_kib": 16}
REASONS = "the device has no|refuses groups|of local memory|NVIDIA|built without|OpenCV|CLBlast|NPP|cuBLAS"


def on(device, **more):
    """A launch takes so long that the gauge finds a slow GPU, and a case needs few samples."""
    return made_up_times(**device, clock=20_000, skip_repeats="", **more) | WARM


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
def test_every_case_passes_or_says_why_not(bench, device):
    # The gauge is kept. It sees equal times, and the comparisons then see verdicts of every kind.
    assert bench("--device=gpu", "--benchmark_list_tests", env=on(device)).returncode == 0
    run, rows = bench.measure("--device=gpu", "--benchmark_min_time=0.0001", env=on(device, spread=1))
    assert run.returncode == 0, run.stderr
    context = bench.json("out.json")["context"]
    assert (context["device"], context["missing_ceilings"]) == (device["name"], {})
    skipped = {name: row["reason"] for name, row in rows.items() if row["status"] != "measured"}
    assert [reason for reason in skipped.values() if not re.search(REASONS, reason)] == []
    assert len(skipped) < len(rows) / 6 and not [name for name in skipped if "/tuned/" in name]
    assert ("Arithmetic/double_literal/steps:1" in skipped) == ("no_doubles" in device)
    # PoCL has no banks, and reports the same private memory for every kernel.
    causes = " ".join(row.get("cause", "") + row.get("label", "") for row in rows.values())
    assert not re.search("bank conflict|spill|moves to memory", causes)


@pytest.mark.parametrize(
    "flags",
    [[], ["--size=131x67", "--filter_size=5", "--radius=32", "--tensor=5x20", "--batch=5"]],
    ids=["defaults", "large masks"],
)
def test_tuned_kernels_shrink_to_the_smallest_limits(bench, flags):
    run, rows = bench.measure("--device=gpu", "--benchmark_filter=/tuned/", *flags, env=on(SMALLEST))
    assert run.returncode == 0, run.stderr
    rows = [row for row in rows.values() if "8-bit boxes take" not in row.get("reason", "")]
    assert {row["status"] for row in rows} == {"measured"} and len({row["fixture"] for row in rows}) == 4


def test_a_gauge_with_a_failed_probe_is_not_kept(bench):
    failing = on(DEVICES["radeon_rocm"] | {"kernel": "read_strided", "launch_error": 1})
    assert bench("--device=gpu", "--benchmark_list_tests", env=failing).returncode == 0
    assert list(bench.folder.glob("cache/clwhy/gauge-*")) == []


def test_the_gauge_is_kept_and_sizes_the_work(bench):
    def transposes(*flags):
        run = bench("--device=gpu", "--benchmark_list_tests", *flags, env=on(DEVICES["radeon_rocm"]))
        assert run.returncode == 0, run.stderr
        return re.findall(r"Transpose/tuned/size:(\d+)", run.stdout)

    assert transposes("--size_for=full") == ["6400", "6401", "8192"]
    assert transposes("--size_for=100,10") == ["3200", "3201", "4096"]
    assert len(transposes()) == 3
    (kept,) = bench.folder.glob("cache/clwhy/gauge-*.json")
    kept.write_text(re.sub(r'"bytes_per_second":[^,}]+', '"bytes_per_second":2e9', kept.read_text()))
    assert transposes() == ["1600", "1601", "2048"]
    assert transposes("--benchmark_filter=tuned/size:6400x") == ["6400"]
    kept.write_text("{")
    assert len(transposes()) == 3 and "flops" in kept.read_text()


@pytest.mark.parametrize("speed", ["100", "0,10", "fast", "1,2,3", "100,"])
def test_a_speed_that_is_not_one_is_refused(bench, speed):
    run = bench(f"--size_for={speed}")
    assert run.returncode == 2 and "such as 100,10" in run.stderr
