"""Numbers and verdicts as text, the same in plots, pages and tables."""

import math

from .findings import Evidence, Gain, Place
from .model import Bound, Case, Clock, Comparison, Identity, Keys, Role, Run, Verdict, grouped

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
BOUNDS = {Bound.COMPUTE: "compute-bound", Bound.BELOW_COMPUTE: "below compute limit"}
DEVICE_KINDS = {"gpu": "GPU", "cpu": "CPU"}
ROLES = {Role.USER: "Your kernels", Role.EFFECT: "Effects", Role.WORKLOAD: "Workloads"}
EVIDENCE = {
    Evidence.FIX: "verified fix",
    Evidence.WHAT_IF: "what-if",
    Evidence.UPPER_BOUND: "upper bound",
    Evidence.ESTIMATE: "estimate",
}
HEDGES = {Evidence.WHAT_IF: "about ", Evidence.UPPER_BOUND: "at most ", Evidence.ESTIMATE: "about "}


def ceiling_name(key: str) -> str:
    return CEILINGS[key][0] if key in CEILINGS else key


def device_kind(kind: str) -> str:
    return DEVICE_KINDS.get(kind, kind)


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


def byte_size(value: float) -> str:
    power = min(max(int(math.log2(value or 1) // 10), 0), 3)
    return f"{value / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def factor(ratio: float) -> str:
    return number(ratio) + TIMES


def bar_percent(ratio: float, ratios: list[float]) -> float:
    """On a logarithmic scale that reaches 2 at least, so that a small ratio looks small."""
    return round(100 * math.log(max(ratio, 1)) / math.log(max([2, *ratios])), 1)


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


def speedup(gain: Gain) -> str:
    if gain.speedup is None:
        return DASH
    # A model's figure does not deserve three digits.
    shown = float(f"{gain.speedup:.2g}") if gain.evidence == Evidence.ESTIMATE else gain.speedup
    return HEDGES.get(gain.evidence, "") + factor(shown)


def promise(gain: Gain) -> str:
    return f"{speedup(gain)} faster" + ("" if gain.evidence == Evidence.FIX else " if fixed")


def places(named: list[Place]) -> str:
    return "; ".join(
        f"{file}:{', '.join(map(str, sorted(place.line for place in own)))}"
        for file, own in grouped(named, lambda place: place.file).items()
    )


def sentence(text: str) -> str:
    return text.removesuffix(".") + "."


def keys(pairs: Keys) -> str:
    return ", ".join(f"{key}={value}" for key, value in pairs)


def with_keys(text: str, pairs: Keys) -> str:
    return f"{text} ({keys(pairs)})" if pairs else text


def variant_at(identity: Identity) -> str:
    return with_keys(identity.variant, identity.keys)


def change(case: Case) -> str:
    return case.change or case.id.variant


def warnings(case: Case) -> list[str]:
    """What makes a time say less than it seems to."""
    found = [str(case.bound)] if case.bound in (Bound.LAUNCH, Bound.IMPOSSIBLE) else []
    return found + ["event times disagree with the host clock"] * case.events_distrusted


def remarks(case: Case) -> list[str]:
    """Everything that is known of a measurement besides its figures."""
    if case.timing is None:
        return []
    # A comparison's bound is its treatment's, which has a row of its own.
    place = [] if case.id.is_comparison else [BOUNDS.get(case.bound, case.bound), case.residency]
    clock = "host clock" if case.clock == Clock.HOST else ""
    return list(dict.fromkeys(filter(None, [*place, *warnings(case), *case.notes, clock])))


def rate_counter(run: Run, case: Case) -> str:
    """The counter that best says how fast the case is, or nothing if it has none."""
    for name in case.counters:
        if name.endswith("_per_second") and case.counters[name]:
            return name
    gigabytes, gigaflops = case.counters.get("GBps", 0), case.counters.get("GFLOPS", 0)
    if case.bound in (Bound.COMPUTE, Bound.BELOW_COMPUTE):
        is_compute = True
    elif case.bound in (Bound.MEMORY, Bound.BELOW_MEMORY) or run.ridge_point is None:
        is_compute = False
    else:
        is_compute = gigaflops > gigabytes * run.ridge_point
    if gigaflops and (is_compute or not gigabytes):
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
