"""Reads result files. Everything that is known about their format is here."""

import json
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from .command import Refusal, printable
from .model import Case, Comparison, Name, Run, Status, Timing, Verdict, grouped

Row = dict[str, Any]
Parsed = TypeVar("Parsed")

FORMAT_VERSION = 1
LARGEST_FILE_MIB = 128
LONGEST_NAME = 1000
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
VERDICTS = {"slower": Verdict.SLOWER, "faster": Verdict.FASTER, "no practical difference": Verdict.SAME}
PRACTICAL_DIFFERENCE = 0.03  # as in the harness
COMPARISON_PARTS = ("inferred cause: ", "control: ", "treatment: ")
LIBRARY_SUFFIX = re.compile(r"(/(min_time|iterations|repeats):[0-9.]+)*/manual_time$")
LIBRARY_FIELDS = re.compile(r".*_index|repetitions|threads|iterations|real_time|cpu_time")


def load_runs(paths: Sequence[Path]) -> list[Run]:
    return told_apart([load_run(path) for path in paths])


def told_apart(runs: Sequence[Run]) -> list[Run]:
    uses = Counter(run.title for run in runs)
    return [
        replace(run, title=f"{run.title} ({number})") if uses[run.title] > 1 else run
        for number, run in enumerate(runs, 1)
    ]


def load_run(path: Path) -> Run:
    return load(path, parse_run)


def load(path: Path, parse: Callable[[str, Any], Parsed]) -> Parsed:
    title = path.absolute().parent.name if path.stem == "result" else path.stem
    try:
        return parse(printable(title), read_document(path))
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None


def read_document(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read((LARGEST_FILE_MIB << 20) + 1)
    if len(content) > LARGEST_FILE_MIB << 20:
        raise Refusal(f"the file is larger than {LARGEST_FILE_MIB} MiB")
    if not content.strip():
        raise Refusal("the file is empty")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise Refusal("not JSON; write results with --benchmark_out=FILE") from None
        raise Refusal(f"the JSON is cut short or damaged at line {error.lineno}") from None
    except RecursionError:
        raise Refusal("the JSON is nested far deeper than a result file") from None
    except ValueError:
        raise Refusal("not JSON text; write results with --benchmark_out=FILE") from None


def parse_run(title: str, document: Any) -> Run:
    match document:
        case {"context": dict(context), "benchmarks": list(rows)}:
            pass
        case {"explain_format": _}:
            raise Refusal("it has the counts of --explain_out and no times; only the report takes those")
        case _:
            raise Refusal('not a clwhy result: it needs a "context" and a list of "benchmarks"')
    if context.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise Refusal(f"its format_version is not {FORMAT_VERSION}, which these tools read")
    if not rows:
        raise Refusal("the run has no cases")
    by_name = grouped(rows, name_of)
    if "device" not in context and not any(map(LIBRARY_SUFFIX.search, by_name)):
        raise Refusal("not a clwhy result: another Google Benchmark program wrote it")
    cases = [parse_case(Name.parse(LIBRARY_SUFFIX.sub("", name)), own) for name, own in by_name.items()]
    ceilings = context.get("ceilings")
    return Run(
        title,
        {key: printable(str(value)) for key, value in context.items() if isinstance(value, str | int)},
        {key: value for key, value in numbers(ceilings).items() if value} if type(ceilings) is dict else {},
        {case.name.text: case for case in cases},
    )


def name_of(row: Any) -> str:
    name = row.get("run_name", row.get("name")) if isinstance(row, dict) else None
    if not name or not isinstance(name, str):
        raise Refusal('a row of "benchmarks" has no name')
    if len(name) > LONGEST_NAME:
        raise Refusal(f"a case's name is longer than {LONGEST_NAME} characters")
    return printable(name)


def numbers(row: Row) -> dict[str, float]:
    """The fields that can be a measurement, which leaves out NaN and infinity."""
    return {
        printable(key): float(value)
        for key, value in row.items()
        if type(value) in (int, float) and (value == 0 or 1e-30 < value < 1e30)
    }


def parse_case(name: Name, rows: list[Row]) -> Case:
    if stopped := [
        stopped_case(name, row) for row in rows if row.get("error_occurred") or row.get("skipped")
    ]:
        return next((case for case in stopped if case.status == Status.FAILED), stopped[0])
    repetitions = [row for row in rows if row.get("run_type") != "aggregate"]
    aggregates = {str(row.get("aggregate_name")): row for row in rows if row.get("run_type") == "aggregate"}
    typical = repetitions or [aggregates[kind] for kind in ("median", "mean") if kind in aggregates][:1]
    if not typical:
        raise Refusal(f"{name.text} has no repetition, median or mean")
    times = [seconds(name, row) for row in typical]
    if repetitions:
        deviation = statistics.stdev(times) if len(times) > 1 else 0
        timing = Timing(statistics.median(times), statistics.fmean(times), deviation, len(times))
    else:
        timing = aggregate_timing(name, times[0], aggregates)
    if min(*times, timing.mean) == 0:
        return Case(name, Status.FAILED, "its time is zero")

    values = grouped((pair for row in typical for pair in numbers(row).items()), lambda pair: pair[0])
    counters = {
        key: statistics.median(value for _, value in pairs)
        for key, pairs in values.items()
        if not LIBRARY_FIELDS.fullmatch(key)
    }
    notes = label_parts(typical[0])
    pooled = [aggregates["median"]] if "median" in aggregates else typical
    comparison = parse_comparison(name, pooled) if name.is_comparison else None
    if comparison:
        notes = [note for note in notes[2:] if not note.startswith(COMPARISON_PARTS)]
    return Case(name, Status.MEASURED, "", timing, counters, tuple(notes), comparison)


def stopped_case(name: Name, row: Row) -> Case:
    # Google Benchmark 1.7 has no skips, so there they are errors that say so.
    message = printable(str(row.get("error_message") or row.get("skip_message") or "no reason given"))
    if message.startswith("skipped: ") or not row.get("error_occurred"):
        return Case(name, Status.SKIPPED, message.removeprefix("skipped: "))
    return Case(name, Status.FAILED, message)


def seconds(name: Name, row: Row) -> float:
    time, unit = numbers(row).get("real_time"), str(row.get("time_unit"))
    if time is None:
        raise Refusal(f"{name.text} has no valid real_time")
    if unit not in SECONDS_IN:
        raise Refusal(f"{name.text} has a time_unit other than {', '.join(SECONDS_IN)}")
    return time * SECONDS_IN[unit]


def aggregate_timing(name: Name, median: float, aggregates: dict[str, Row]) -> Timing:
    mean = seconds(name, aggregates["mean"]) if "mean" in aggregates else median
    if "stddev" not in aggregates:
        return Timing(median, mean, 0, 1)
    repetitions = int(numbers(aggregates["stddev"]).get("repetitions", 1))
    return Timing(median, mean, seconds(name, aggregates["stddev"]), repetitions)


def label_parts(row: Row) -> list[str]:
    return [part for part in printable(str(row.get("label") or "")).split("; ") if part]


def parse_comparison(name: Name, rows: list[Row]) -> Comparison:
    ratios, lows, highs = (
        [numbers(row).get(key, 0) for row in rows] for key in ("ratio", "ratio_low", "ratio_high")
    )
    if not all(ratios + lows + highs):
        raise Refusal(f"{name.text} lacks a positive ratio, ratio_low or ratio_high")
    low, high = min(lows), max(highs)
    stated, change, *rest = [*label_parts(rows[0]), "", ""]
    cause, control, treatment = (
        next((part.removeprefix(start) for part in rest if part.startswith(start)), "")
        for start in COMPARISON_PARTS
    )
    # Without the pooled row, a label is one repetition's. It stands only if all their intervals agree.
    verdict = VERDICTS.get(stated, Verdict.INCONCLUSIVE)
    borne_out = {
        Verdict.SLOWER: low > 1 + PRACTICAL_DIFFERENCE,
        Verdict.FASTER: high < 1 - PRACTICAL_DIFFERENCE,
        Verdict.SAME: low >= 1 - PRACTICAL_DIFFERENCE and high <= 1 + PRACTICAL_DIFFERENCE,
    }
    if not borne_out.get(verdict):
        verdict, cause = Verdict.INCONCLUSIVE, ""
    ratio = statistics.median(ratios)
    return Comparison(verdict, ratio, low, high, change or name.within_fixture, cause, control, treatment)
