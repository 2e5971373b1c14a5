"""Numbers and verdicts as text, the same in plots, pages and tables."""

import math

from .model import Case, Comparison, Keys, Run, Verdict

TIMES = "\N{MULTIPLICATION SIGN}"
DASH = "\N{EN DASH}"
CEILINGS = {
    "copy_GBps": ("Copy", "GB/s"),
    "read_GBps": ("Read", "GB/s"),
    "write_GBps": ("Write", "GB/s"),
    "fma_GFLOPS": ("Float FMA", "GFLOPS"),
    "launch_us": ("Empty launch", "µs"),
    "cache_MiB": ("Cache size", "MiB"),
    "cache_read_GBps": ("Cache read", "GB/s"),
}


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{value:.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{number(seconds / size)} {unit}"
    return f"{number(seconds / 1e-9)} ns"


def count(value: float) -> str:
    power = min(max(int(math.log10(value or 1) // 3), 0), 3)
    return f"{number(value / 1000**power)} {' kMG'[power]}".strip()


def factor(ratio: float) -> str:
    return number(ratio) + TIMES


def difference(ratio: float) -> str:
    return f"{factor(ratio)} slower" if ratio >= 1 else f"{factor(1 / ratio)} faster"


def verdict(comparison: Comparison) -> str:
    if comparison.verdict == Verdict.SAME:
        return "same"
    if comparison.verdict == Verdict.INCONCLUSIVE:
        return f"inconclusive ({comparison.ratio:.2f}{TIMES})"
    return difference(comparison.ratio)


def interval(comparison: Comparison) -> str:
    """In the same terms as the verdict: a speed-up's interval is of the speed-up."""
    low, high = comparison.low, comparison.high
    if comparison.verdict == Verdict.FASTER:
        low, high = 1 / high, 1 / low
    return f"{number(low)}{DASH}{factor(high)}"


def keys(pairs: Keys) -> str:
    return ", ".join(f"{key}={value}" for key, value in pairs)


def rate_counter(run: Run, case: Case) -> str:
    """The counter that best says how fast the case is, or nothing if it has none."""
    for name in case.counters:
        if name.endswith("_per_second") and case.counters[name]:
            return name
    gigabytes, gigaflops = case.counters.get("GBps", 0), case.counters.get("GFLOPS", 0)
    bound = case.notes[0] if case.notes else ""
    if bound.startswith(("arithmetic-bound", "below arithmetic")):
        is_arithmetic = True
    elif bound.startswith(("memory-bound", "below memory")):
        is_arithmetic = False
    else:
        is_arithmetic = gigaflops * run.ceilings.get("copy_GBps", 0) > gigabytes * run.ceilings.get(
            "fma_GFLOPS", 0
        )
    if gigaflops and (is_arithmetic or not gigabytes):
        return "GFLOPS"
    return "GBps" if gigabytes else ""


def unit(counter: str) -> str:
    return "GB/s" if counter == "GBps" else counter.replace("_per_second", "/s")


def rate(run: Run, case: Case) -> str:
    counter = rate_counter(run, case)
    if not counter:
        return ""
    amount = count if counter.endswith("_per_second") else number
    return f"{amount(case.counters[counter])} {unit(counter)}"


def share_of_limit(case: Case) -> str:
    percent = case.counters.get("pct_of_limit")
    if percent is None:
        return ""
    return "<1%" if percent < 1 else f"{percent:.0f}%"
