"""Says which cases became faster or slower between two runs.

Exits with 1 if a case is slower or newly fails, and with 2 on bad input.
"""

import argparse
from collections import Counter
from pathlib import Path

from scipy.stats import ttest_ind_from_stats

from . import words
from .command import Refusal, exit_code, warn
from .loading import load_runs
from .model import Case, Run, Status, Timing, Verdict

ONE_SIDED_LEVEL = 0.025  # each end of a 95% interval
NEWLY_FAILING = "newly failing"
CONDITIONS = ("device", "platform", "driver", "kernels", "cache", "clock", "quick", "build_type")


def is_repeated(timing: Timing) -> bool:
    return timing.repetitions > 1


def exceeds(first: Timing, first_scale: float, second: Timing, second_scale: float) -> bool:
    """Whether the first time, scaled, is surely longer than the second, scaled."""
    if not (first.deviation or second.deviation):
        return first.mean * first_scale > second.mean * second_scale
    test = ttest_ind_from_stats(
        *(first.mean * first_scale, first.deviation * first_scale, first.repetitions),
        *(second.mean * second_scale, second.deviation * second_scale, second.repetitions),
        # Welch's test needs a spread on both sides; a single measurement borrows the other side's.
        equal_var=not (is_repeated(first) and is_repeated(second)),
        alternative="greater",
    )
    return bool(test.pvalue < ONE_SIDED_LEVEL)


def judge(old: Timing, new: Timing, threshold: float) -> Verdict:
    above, below = 1 + threshold, 1 - threshold
    if exceeds(new, 1, old, above):
        return Verdict.SLOWER
    if exceeds(old, below, new, 1):
        return Verdict.FASTER
    if exceeds(old, above, new, 1) and exceeds(new, 1, old, below):
        return Verdict.SAME
    return Verdict.INCONCLUSIVE


def outcome(old: Case | None, new: Case | None, threshold: float) -> tuple[str, str]:
    """What became of a case, and the details."""
    if new is None:
        return "only in old", ""
    if new.status == Status.FAILED:
        return "still failing" if old and old.status == Status.FAILED else NEWLY_FAILING, new.message
    if old is None:
        return "only in new", ""
    if new.timing is None:
        return "still skipped" if old.status == Status.SKIPPED else "newly skipped", new.message
    if old.timing is None:
        return "newly running", words.duration(new.timing.mean)
    before, after = old.timing.mean, new.timing.mean
    details = f"{words.duration(before)} -> {words.duration(after)} ({after / before - 1:+.1%})"
    return judge(old.timing, new.timing, threshold), details


def warn_of_conditions(old: Run, new: Run) -> None:
    for key in CONDITIONS:
        before, after = old.context.get(key, "unknown"), new.context.get(key, "unknown")
        if before != after:
            warn(f"the runs differ in {key}: {before} -> {after}")
    pairs = [(case.timing, new.cases[name].timing) for name, case in old.cases.items() if name in new.cases]
    if any(first and second and not (is_repeated(first) or is_repeated(second)) for first, second in pairs):
        warn(
            "cases measured once are judged by the threshold alone, so noise can pass for a change; "
            "run with --benchmark_repetitions=5"
        )


def compare(old_path: Path, new_path: Path, threshold: float) -> int:
    old, new = load_runs([old_path, new_path])
    if old.cases.keys().isdisjoint(new.cases):
        raise Refusal(f"{old_path} and {new_path} have no case in common")
    warn_of_conditions(old, new)
    outcomes = {
        name: outcome(old.cases.get(name), new.cases.get(name), threshold) for name in new.cases | old.cases
    }
    width = min(max(map(len, outcomes)), 80)
    for name, (word, details) in outcomes.items():
        print(f"{word:<14}{name:<{width}}  {details}".rstrip())
    totals = Counter(word for word, _ in outcomes.values())
    summary = ", ".join(f"{total} {word}" for word, total in totals.most_common())
    print(f"\n{summary} (threshold {100 * threshold:g}%)")
    return 1 if totals[Verdict.SLOWER] or totals[NEWLY_FAILING] else 0


def percent(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 < value < float("inf"):
        raise argparse.ArgumentTypeError("must be a percentage above 0")
    return value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, metavar="OLD.json")
    parser.add_argument("new", type=Path, metavar="NEW.json")
    parser.add_argument(
        "--threshold", type=percent, default=5, metavar="PERCENT", help="the least change that counts (5)"
    )
    options = parser.parse_args()
    return exit_code(lambda: compare(options.old, options.new, options.threshold / 100))
