"""--describe, and what takes its file."""

import json

import pytest

MISALIGNED = "--benchmark_filter=Misalignment/read/offset:4"


def test_it_describes_the_device_beside_the_drivers_claims(bench):
    run = bench("--describe", "--describe_out=device.json")
    assert run.returncode == 0, run.stderr
    assert "The driver says" in run.stdout
    described = bench.json("device.json")
    assert {"simd_width", "bank_count", "line_bytes", "fetch_bytes", "work_items_to_fill"} <= set(described)
    assert all(len(points) > 0 for name, points in described["curves"].items() if name != "readers")
    sizes = [cache["bytes"] for cache in described["caches"]]
    assert sizes == sorted(sizes)
    assert bench("--describe", "--describe_out=missing/device.json").returncode == 2


def description(bench, wrap=lambda facts: facts):
    facts = {"describe_format": 1, "simd_width": 64, "fetch_bytes": 64, "bank_count": None}
    (bench.folder / "device.json").write_text(json.dumps(wrap(facts)))
    return "--explain_device=device.json"


@pytest.mark.parametrize("wrap", [lambda facts: facts, lambda facts: {"context": {"description": facts}}])
def test_explain_takes_its_widths_from_a_description(bench, wrap):
    run = bench("--explain", "--quick", MISALIGNED, description(bench, wrap), "--sector_size=16")
    assert "warps of 64 lanes, sectors of 16 bytes, 32 banks" in run.stdout
    assert "has no bank_count" in run.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[1]", "does not describe a device"),
        ("{", "is not JSON"),
        ("[" * 9999, "nested more than 16 deep"),
        ('{"describe_format": 2}', "later release"),
    ],
    ids=["list", "cut", "deep", "later"],
)
def test_explain_refuses_another_file(bench, text, words):
    (bench.folder / "device.json").write_text(text)
    run = bench("--explain", MISALIGNED, "--explain_device=device.json")
    assert run.returncode == 2 and words in run.stderr
