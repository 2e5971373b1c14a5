"""Says which cases became faster or slower between two runs.

Exits with 1 if a case is slower, newly fails or is missing from an incomplete run, and with 2 on bad input.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

from . import words
from .cautions import device_cautions, incompleteness
from .command import Refusal, exit_code, warn
from .loading import load_runs
from .model import Case, Role, Run, Status, Timing, Verdict

ONE_SIDED_LEVEL = 0.025  # each end of a 95% interval
NEWLY_FAILING = "newly failing"
DIFFERENT_SIZE = "different size"
NOT_REACHED = "not reached"
SIZE_TOLERANCE = 0.01  # for a size that is worked out from a rate and a time
CONDITIONS = ("device", "platform", "driver", "kernels", "cache", "clock", "quick", "build_type")


def is_repeated(timing: Timing) -> bool:
    return timing.repetitions > 1


def exceeds(first: Timing, first_scale: float, second: Timing, second_scale: float) -> bool:
    """Whether the first time, scaled, is surely longer than the second, scaled."""
    if not (first.deviation or second.deviation):
        return first.mean * first_scale > second.mean * second_scale
    from scipy.stats import ttest_ind_from_stats  # here, since it takes a second to import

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


def changed_params(old: Case, new: Case) -> dict[str, str]:
    return {
        key: f"{key} {old.params[key]} -> {value}"
        for key, value in new.params.items()
        if old.params.get(key, value) != value
    }


def steps_of(case: Case) -> float:
    return case.counters.get("steps_per_second", 0) * (case.timing.mean if case.timing else 0)


def work_difference(old: Case, new: Case) -> str:
    # An aggregate's rate times its time is off by about the squared coefficient of variation.
    spread = sum((case.timing.deviation / case.timing.mean) ** 2 for case in (old, new) if case.timing)
    for what, before, after, in_words in (
        ("useful bytes", old.size.useful_bytes, new.size.useful_bytes, words.byte_size),
        ("FLOPs", old.size.flops, new.size.flops, words.count),
        ("steps", steps_of(old), steps_of(new), words.count),
    ):
        if before and after and not math.isclose(before, after, rel_tol=SIZE_TOLERANCE + min(spread, 0.25)):
            return f"{what} {in_words(before)} -> {in_words(after)}"
    return ""


def size_difference(old: Case, new: Case) -> str:
    """How two cases of one name differ in their real size, or nothing if they do not."""
    before, after = old.size.problem_bytes, new.size.problem_bytes
    changed = changed_params(old, new)
    # An old file's size comes from a label, and may count other things than a later file's does.
    are_labels = not (before or after)
    # A user may call any parameter "size".
    are_built_in = before and after and new.id.role != Role.USER
    if "size" in changed and (are_labels or are_built_in):
        return changed["size"]
    if not (before and after):
        return work_difference(old, new)
    if before != after:
        return ", ".join(
            [*changed.values(), f"buffers {words.byte_size(before)} -> {words.byte_size(after)}"]
        )
    # A parameter that changes neither the buffers nor the work, such as a tile's side, is a change to judge.
    work = work_difference(old, new) if changed else ""
    return ", ".join([*changed.values(), work]) if work else ""


def outcome(name: str, old_run: Run, new_run: Run, threshold: float) -> tuple[str, str]:
    """What became of a case, and the details."""
    old, new = old_run.cases.get(name), new_run.cases.get(name)
    if new is None:
        return (NOT_REACHED, "the new run is incomplete") if new_run.lacks_cases else ("only in old", "")
    if new.status == Status.FAILED:
        return "still failing" if old and old.status == Status.FAILED else NEWLY_FAILING, new.reason
    if old is None:
        return (NOT_REACHED, "the old run is incomplete") if old_run.lacks_cases else ("only in new", "")
    if new.timing is None:
        return "still skipped" if old.status == Status.SKIPPED else "newly skipped", new.reason
    if old.timing is None:
        return "newly running", words.duration(new.timing.mean)
    if difference := size_difference(old, new):
        return DIFFERENT_SIZE, difference
    # A slow GPU can get fewer rounds on the same buffers.
    is_resized = old_run.context.get("sized_for") != new_run.context.get("sized_for")
    if is_resized and (difference := work_difference(old, new)):
        return DIFFERENT_SIZE, difference
    before, after = old.timing.mean, new.timing.mean
    times = f"{words.duration(before)} -> {words.duration(after)} ({after / before - 1:+.1%})"
    return judge(old.timing, new.timing, threshold), ", ".join([times, *changed_params(old, new).values()])


def warn_of_conditions(old: Run, new: Run) -> None:
    for side, run in (("old", old), ("new", new)):
        for caution in device_cautions(run):
            warn(f"the {side} run: {caution}")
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
    lacks_cases = old.lacks_cases or new.lacks_cases
    if old.cases.keys().isdisjoint(new.cases) and not lacks_cases:
        raise Refusal(f"{old_path} and {new_path} have no case in common")
    alarms = [
        f"the {side} run is INCOMPLETE. {incompleteness(run)}"
        for side, run in (("old", old), ("new", new))
        if not run.is_complete
    ]
    for alarm in alarms:
        warn(alarm)
    warn_of_conditions(old, new)
    outcomes = {name: outcome(name, old, new, threshold) for name in new.cases | old.cases}
    totals = Counter(word for word, _ in outcomes.values())
    word_width = max(len(word) for word in (NEWLY_FAILING, *totals))
    name_width = min(max(map(len, outcomes), default=0), 80)
    for name, (word, details) in outcomes.items():
        print(f"{word:<{word_width}} {name:<{name_width}}  {details}".rstrip())
    summary = ", ".join(f"{total} {word}" for word, total in totals.most_common()) or "no cases"
    print(f"\n{summary} (threshold {100 * threshold:g}%)")
    for alarm in alarms:  # again, where a long list ends and a log of stdout shows it
        print(alarm[0].upper() + alarm[1:])
    return 1 if totals[Verdict.SLOWER] or totals[NEWLY_FAILING] or lacks_cases else 0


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
        "--threshold", type=percent, default=5, metavar="PERCENT", help="the smallest change that counts (5)"
    )
    options = parser.parse_args()
    return exit_code(lambda: compare(options.old, options.new, options.threshold / 100))
