"""Makes one case of its rows in a result file: repetitions, aggregates or both."""

import re
import statistics
from dataclasses import replace

from .command import Refusal, printable
from .fields import Fields, Row
from .model import (
    Axis,
    AxisKind,
    Bound,
    Case,
    Clock,
    Comparison,
    Identity,
    Pair,
    Residency,
    Role,
    Size,
    Status,
    Step,
    Timing,
    Verdict,
    grouped,
)

SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
VERDICTS = {
    "slower": Verdict.SLOWER,
    "faster": Verdict.FASTER,
    "no practical difference": Verdict.SAME,
    "inconclusive": Verdict.INCONCLUSIVE,
}
PRACTICAL_DIFFERENCE = 0.03  # as in the harness
NOT_COUNTERS = re.compile(r".*_index|repetitions|threads|iterations|real_time|cpu_time|problem_bytes")


def parse_case(name: str, rows: list[Row]) -> Case:
    by_status = grouped((Fields(name, row) for row in rows), lambda row: row.word("status", Status))
    case = described_case(name, Fields(name, rows[0]))
    for status in (Status.FAILED, Status.SKIPPED):
        if status in by_status:
            return replace(
                case, status=status, reason=by_status[status][0].text("reason", "") or "no reason given"
            )
    return measured_case(case, by_status[Status.MEASURED])


def described_case(name: str, row: Fields) -> Case:
    """What every row says, measured or not."""
    params = row.part("params")
    identity = Identity(
        name=name,
        fixture=row.text("fixture"),
        variant=row.text("variant"),
        is_comparison=row.flag("is_comparison"),
        axes=tuple(parse_axis(axis, params) for axis in row.parts("axes")),
        role=row.word("role", Role),
        step=row.word("step", Step) if "step" in row else None,
        description=row.text("description", ""),
    )
    pair = Pair(
        row.text("control", ""),
        row.text("treatment", ""),
        row.text("change", ""),
        row.flag("avoidable", True),
    )
    return Case(
        id=identity,
        params={printable(key): params.text_or_number(key) for key in params.row},
        pair=pair if identity.is_comparison else None,
        status=Status.MEASURED,
        size=Size(problem_bytes=row.amount("problem_bytes")),
    )


def parse_axis(axis: Fields, params: Fields) -> Axis:
    name = axis.text("name")
    return Axis(name, params.text_or_number(axis.row["name"]), axis.text("unit"), axis.word("kind", AxisKind))


def measured_case(case: Case, rows: list[Fields]) -> Case:
    repetitions = [one for one in rows if one.row.get("run_type") != "aggregate"]
    aggregates = {
        str(one.row.get("aggregate_name")): one for one in rows if one.row.get("run_type") == "aggregate"
    }
    typical = repetitions or [aggregates[kind] for kind in ("median", "mean") if kind in aggregates][:1]
    if not typical:
        raise Refusal(f"{case.id.name} has no repetition, median or mean")
    times = [seconds(one) for one in typical]
    if repetitions:
        deviation = statistics.stdev(times) if len(times) > 1 else 0
        timing = Timing(statistics.median(times), statistics.fmean(times), deviation, len(times))
    else:
        timing = aggregate_timing(times[0], aggregates)
    if min(*times, timing.mean) == 0:
        return replace(case, status=Status.FAILED, reason="its time is zero")

    first = typical[0]
    pooled = [aggregates["median"]] if "median" in aggregates else typical
    return replace(
        case,
        timing=timing,
        counters=median_counters(typical),
        size=replace(case.size, useful_bytes=work_done(first, "GBps"), flops=work_done(first, "GFLOPS")),
        bound=first.word("bound", Bound, Bound.UNKNOWN),
        residency=first.word("residency", Residency, Residency.UNSTATED),
        clock=first.word("clock", Clock, Clock.EVENTS),
        events_distrusted=any(one.flag("events_distrusted", False) for one in typical),
        notes=first.texts("notes"),
        comparison=parse_comparison(pooled) if case.id.is_comparison else None,
    )


def median_counters(rows: list[Fields]) -> dict[str, float]:
    keys = dict.fromkeys(key for one in rows for key in one.amounts if not NOT_COUNTERS.fullmatch(key))
    return {key: statistics.median([one.amounts[key] for one in rows if key in one.amounts]) for key in keys}


def work_done(one: Fields, giga_rate: str) -> float:
    return one.amounts.get(giga_rate, 0) * 1e9 * seconds(one)


def seconds(one: Fields) -> float:
    time, unit = one.amounts.get("real_time"), str(one.row.get("time_unit"))
    if time is None:
        raise Refusal(f"{one.owner} has no valid real_time")
    if unit not in SECONDS_IN:
        raise Refusal(f"{one.owner} has a time_unit other than {', '.join(SECONDS_IN)}")
    return time * SECONDS_IN[unit]


def aggregate_timing(median: float, aggregates: dict[str, Fields]) -> Timing:
    mean = seconds(aggregates["mean"]) if "mean" in aggregates else median
    if "stddev" not in aggregates:
        return Timing(median, mean, 0, 1)
    repetitions = int(aggregates["stddev"].amounts.get("repetitions", 1))
    return Timing(median, mean, seconds(aggregates["stddev"]), repetitions)


def parse_comparison(rows: list[Fields]) -> Comparison:
    ratios, lows, highs = (
        [one.amounts.get(key, 0) for one in rows] for key in ("ratio", "ratio_low", "ratio_high")
    )
    if not all(ratios + lows + highs):
        raise Refusal(f"{rows[0].owner} lacks a positive ratio, ratio_low or ratio_high")
    low, high = min(lows), max(highs)
    verdict, cause = rows[0].one_of("verdict", VERDICTS), rows[0].text("cause", "")
    # Without the pooled row, a verdict is one repetition's. It stands only if all their intervals agree.
    borne_out = {
        Verdict.SLOWER: low > 1 + PRACTICAL_DIFFERENCE,
        Verdict.FASTER: high < 1 - PRACTICAL_DIFFERENCE,
        Verdict.SAME: low >= 1 - PRACTICAL_DIFFERENCE and high <= 1 + PRACTICAL_DIFFERENCE,
    }
    if not borne_out.get(verdict):
        verdict, cause = Verdict.INCONCLUSIVE, ""
    return Comparison(verdict, statistics.median(ratios), low, high, cause)
