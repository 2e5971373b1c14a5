"""Reads what --describe measured of a device, from its own file or from a full run's context."""

from dataclasses import dataclass

from .fields import Fields

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Width:
    label: str
    unit: str
    measured: float | None
    claimed: float | None = None
    claim: str = "the driver says"


@dataclass(frozen=True)
class Level:
    name: str
    bytes: float | None
    latency_ns: float
    read_gbps: float | None


@dataclass(frozen=True)
class Description:
    device: str
    widths: list[Width]
    levels: list[Level]
    claimed_cache_bytes: float | None


def optional(row: Fields, key: str) -> float | None:
    return None if row.row.get(key) is None else row.amount(key)


def parse_level(name: str, row: Fields) -> Level:
    return Level(name, optional(row, "bytes"), row.amount("latency_ns"), optional(row, "read_GBps"))


def parse_description(file: Fields) -> Description:
    file.require_format("describe_format", FORMAT_VERSION)
    claims = file.part("driver_claims", {})
    levels = [parse_level(f"Cache {number}", row) for number, row in enumerate(file.parts("caches"), 1)]
    if file.row.get("memory") is not None:
        levels.append(parse_level("Memory", file.part("memory")))
    for name, key in (("Local memory", "local_latency_ns"), ("Constant memory", "constant_latency_ns")):
        if latency := optional(file, key):
            levels.append(Level(name, None, latency, None))
    to_fill = optional(file, "work_items_to_fill")
    widths = [
        Width(
            "SIMD width",
            "work-items",
            optional(file, "simd_width"),
            optional(claims, "group_multiple"),
            "the driver likes groups in multiples of",
        ),
        Width("Local banks", "of 4 bytes", optional(file, "bank_count")),
        Width("Cache line", "bytes", optional(file, "line_bytes"), optional(claims, "line_bytes")),
        Width("Fetched on a miss", "bytes", optional(file, "fetch_bytes")),
        Width("Filled by", "work-item" if to_fill == 1 else "work-items", to_fill),
    ]
    return Description(file.part("context").text("device"), widths, levels, optional(claims, "cache_bytes"))
