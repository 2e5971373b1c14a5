"""Holds the findings on a pair against its labels and its real gain."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from clwhy_tools.findings import Evidence, Finding, Place

from .pairs import Labels
from .score_file import ScoredPair

COSTLY = 1.2
HARMLESS = 1.05
CLOSE = 0.25
LOWEST_BOUND = 0.9
ALARM = 1.15

# The pairs are labelled with the kinds of --why, and an estimate can have a finer kind.
LABEL_OF_ESTIMATE = {
    "bank_conflict": "bank_conflicts",
    "constant": "constant_memory",
    "division": "built_ins",
    "few_work_items": "underfilled",
    "integer_division": "run_time_arguments",
    "misaligned": "uncoalesced",
    "partial_warps": "group_shape",
    "reloads": "aliasing",
    "small_groups": "group_shape",
    "split_vector": "array_of_structs",
    "store_in_loop": "aliasing",
}


@dataclass(frozen=True)
class Judgement:
    pair: ScoredPair
    is_costly: bool
    is_harmless: bool
    first: Finding | None
    is_first_right: bool
    error: float | None  # of the measured speed-up over the real gain, with its sign
    combined_error: float | None  # the same of the combination, where several findings share the kind
    bounds: list[Finding]
    violations: list[Finding]
    false_alarms: list[Finding]
    other_alarms: list[Finding]  # measured gains of another kind, which may well be true
    alarms_when_fixed: list[Finding]
    time_errors: list[float]  # the factors by which estimated times are off


def is_estimate(finding: Finding) -> bool:
    return finding.gain.evidence == Evidence.ESTIMATE


def has_right_kind(finding: Finding, labels: Labels) -> bool:
    is_finer = is_estimate(finding) and LABEL_OF_ESTIMATE.get(finding.kind) in labels.kinds
    return finding.kind in labels.kinds or is_finer


def is_right(finding: Finding, labels: Labels) -> bool:
    # A header can be reported as ./name.h.
    named = (Place(PurePosixPath(place.file).name, place.line) for place in finding.places)
    is_on_line = not labels.slow_lines or any(place in labels.slow_lines for place in named)
    return has_right_kind(finding, labels) and is_on_line


def is_alarm(finding: Finding) -> bool:
    """An estimate is major only if it promises a large gain, so every one counts."""
    return is_estimate(finding) or finding.speedup >= ALARM


def time_errors(pair: ScoredPair) -> list[float]:
    if not pair.real_seconds or not pair.real_gain:
        return []
    real_times = ((pair.slow, pair.real_seconds), (pair.fixed, pair.real_seconds / pair.real_gain))
    ratios = [one.estimated_seconds / real for one, real in real_times if one and one.estimated_seconds]
    return [max(ratio, 1 / ratio) for ratio in ratios]


def judge(pair: ScoredPair) -> Judgement:
    gain, slow = pair.real_gain, pair.slow
    findings = slow.findings if slow and gain else []
    own = [finding for finding in findings if has_right_kind(finding, pair.labels)]
    is_costly, is_harmless = bool(gain and gain >= COSTLY), bool(gain and gain < HARMLESS)

    error = combined_error = None
    if gain and is_costly and own and own[0].gain.evidence in (Evidence.FIX, Evidence.WHAT_IF):
        error = own[0].speedup / gain - 1
        if slow and slow.combined_speedup and sum(finding.kind == own[0].kind for finding in own) > 1:
            combined_error = slow.combined_speedup / gain - 1

    bounds = [finding for finding in own if finding.gain.evidence == Evidence.UPPER_BOUND]
    alarms = [finding for finding in findings if is_harmless and is_alarm(finding)]
    false_alarms = [alarm for alarm in alarms if alarm in own or is_estimate(alarm)]
    return Judgement(
        pair=pair,
        is_costly=is_costly,
        is_harmless=is_harmless,
        first=findings[0] if findings else None,
        is_first_right=bool(findings) and is_right(findings[0], pair.labels),
        error=error,
        combined_error=combined_error,
        bounds=bounds,
        violations=[bound for bound in bounds if gain and bound.speedup < LOWEST_BOUND * gain],
        false_alarms=false_alarms,
        other_alarms=[alarm for alarm in alarms if alarm not in false_alarms],
        alarms_when_fixed=list(filter(is_alarm, pair.fixed.findings)) if pair.fixed else [],
        time_errors=time_errors(pair),
    )
