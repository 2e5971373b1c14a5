"""Holds what --why said of a pair against its labels and its real gain."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from .diagnoses import Evidence, Finding, Place
from .pairs import Labels
from .score_file import Measurement

COSTLY = 1.2
HARMLESS = 1.05
CLOSE = 0.25
LOWEST_BOUND = 0.9
ALARM = 1.15


@dataclass(frozen=True)
class Judgement:
    pair: Measurement
    failure: str
    is_costly: bool
    is_harmless: bool
    first: Finding | None
    is_first_right: bool
    error: float | None  # of the estimate over the real gain, with its sign
    combined_error: float | None  # the same of the combination, where several findings share the kind
    bounds: list[Finding]
    violations: list[Finding]
    false_alarms: list[Finding]
    other_alarms: list[Finding]


def is_right(finding: Finding, labels: Labels) -> bool:
    # A header can be reported as ./name.h.
    named = (Place(PurePosixPath(place.file).name, place.line) for place in finding.places)
    is_on_line = not labels.slow_lines or any(place in labels.slow_lines for place in named)
    return finding.kind in labels.kinds and is_on_line


def judge(pair: Measurement) -> Judgement:
    gain, case = pair.real_gain, pair.diagnosis
    findings = case.findings if case and gain else []
    own = [finding for finding in findings if finding.kind in pair.labels.kinds]
    is_costly, is_harmless = bool(gain and gain >= COSTLY), bool(gain and gain < HARMLESS)

    error = combined_error = None
    if gain and is_costly and own and own[0].gain.evidence != Evidence.UPPER_BOUND:
        error = own[0].gain.speedup / gain - 1
        if case and case.combined and sum(finding.kind == own[0].kind for finding in own) > 1:
            combined_error = case.combined.gain.speedup / gain - 1

    bounds = [finding for finding in own if finding.gain.evidence == Evidence.UPPER_BOUND]
    alarms = [finding for finding in findings if is_harmless and finding.gain.speedup >= ALARM]
    return Judgement(
        pair=pair,
        failure=pair.error or (f"{case.status}: {case.reason}" if case and case.reason else ""),
        is_costly=is_costly,
        is_harmless=is_harmless,
        first=findings[0] if findings else None,
        is_first_right=bool(findings) and is_right(findings[0], pair.labels),
        error=error,
        combined_error=combined_error,
        bounds=bounds,
        violations=[bound for bound in bounds if gain and bound.gain.speedup < LOWEST_BOUND * gain],
        false_alarms=[alarm for alarm in alarms if alarm in own],
        other_alarms=[alarm for alarm in alarms if alarm not in own],
    )
