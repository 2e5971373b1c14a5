"""Reads the file of --why_out."""

from dataclasses import dataclass

from .command import printable
from .fields import Fields, Row
from .findings import (
    Caveats,
    Finding,
    Gain,
    Mode,
    Place,
    parse_caveats,
    parse_findings,
    parse_measured_gain,
    parse_places,
)
from .model import Status

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Step:
    kind: str
    text: str
    speedup: float | None  # of this step with those before it
    fixture: str
    caveats: Caveats


@dataclass(frozen=True)
class Combination:
    gain: Gain
    text: str
    caveats: Caveats
    steps: list[Step]
    diff: list[str]  # the lines of the best fix's


@dataclass(frozen=True)
class Remark:
    """About something that costs nothing, or was not tried."""

    places: list[Place]
    text: str
    reason: str
    speedup: float | None
    is_routine: bool  # it is about no fault that the kernel was seen to have
    is_unknown: bool  # it was timed, and the times do not tell


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Status
    reason: str
    seconds: float | None
    bound: str
    findings: list[Finding]
    combined: Combination | None
    best_fix: Combination | None
    harmless: list[Remark]
    not_tried: list[Remark]
    sources: dict[str, str]
    captured_difference: str = ""


@dataclass(frozen=True)
class Diagnoses:
    title: str
    device: str
    is_complete: bool
    cases: list[Diagnosis]


def parse_diagnoses(title: str, document: Row) -> Diagnoses:
    file = Fields("the file", document)
    file.require_format("why_format", FORMAT_VERSION)
    return Diagnoses(
        title=title,
        device=file.part("context").text("device"),
        is_complete=file.flag("complete", True),
        cases=[parse_diagnosis(case) for case in file.parts("cases")],
    )


def parse_diagnosis(row: Fields) -> Diagnosis:
    name = row.text("name")
    case = Fields(name, row.row)
    status = case.word("status", Status)
    if status != Status.MEASURED:
        reason = case.text("reason", "") or "no reason given"
        return Diagnosis(name, status, reason, None, "", [], None, None, [], [], {})
    return Diagnosis(
        name=name,
        status=status,
        reason="",
        seconds=case.positive("seconds"),
        bound=case.text("bound", ""),
        findings=parse_findings(case, Mode.WHY),
        combined=parse_combination(case, "combined"),
        best_fix=parse_combination(case, "best_fix"),
        harmless=[parse_remark(remark) for remark in case.parts("harmless")],
        not_tried=[parse_remark(remark) for remark in case.parts("not_tried")],
        sources=parse_sources(case.part("sources", {})),
        captured_difference=case.text("captured_difference", ""),
    )


def parse_step(row: Fields) -> Step:
    return Step(
        row.text("kind"),
        row.text("text"),
        row.positive_or_none("speedup"),
        row.text("fixture", ""),
        parse_caveats(row),
    )


def parse_combination(case: Fields, key: str) -> Combination | None:
    if case.row.get(key) is None:
        return None
    row = case.part(key)
    steps = [parse_step(step) for step in row.parts("steps", [])]
    diff = row.row.get("diff", "")
    if not isinstance(diff, str):
        raise row.refusal("diff", "text")
    lines = [printable(line.expandtabs(4)) for line in diff.splitlines()]
    return Combination(parse_measured_gain(row), row.text("text"), parse_caveats(row), steps, lines)


def parse_remark(row: Fields) -> Remark:
    return Remark(
        parse_places(row, "places"),
        row.text("text"),
        row.text("reason", ""),
        row.positive_or_none("speedup"),
        row.flag("routine", False),
        row.flag("unknown", False),
    )


def parse_sources(sources: Fields) -> dict[str, str]:
    # Not Fields.text, which would join the lines.
    for file, text in sources.row.items():
        if not isinstance(text, str):
            raise sources.refusal(file, "text")
    return {printable(file): text for file, text in sources.row.items()}
