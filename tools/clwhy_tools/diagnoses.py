"""Reads the file of --why_out."""

from dataclasses import dataclass
from enum import StrEnum

from .command import Refusal, printable
from .fields import Fields, Row, is_amount
from .model import Status

FORMAT_VERSION = 1


class Evidence(StrEnum):
    FIX = "fix"
    WHAT_IF = "what_if"
    UPPER_BOUND = "upper_bound"


@dataclass(frozen=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Gain:
    evidence: Evidence
    speedup: float
    low: float
    high: float


@dataclass(frozen=True)
class Finding:
    kind: str
    places: list[Place]
    gain: Gain
    title: str
    advice: str
    fixture: str = ""


@dataclass(frozen=True)
class Combination:
    gain: Gain
    text: str


@dataclass(frozen=True)
class Remark:
    """About something that costs nothing, or was not tried."""

    places: list[Place]
    text: str
    reason: str
    speedup: float | None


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


@dataclass(frozen=True)
class Diagnoses:
    title: str
    device: str
    is_complete: bool
    cases: list[Diagnosis]


def parse_diagnoses(title: str, document: Row) -> Diagnoses:
    file = Fields("the file", document)
    if (version := file.count("why_format")) != FORMAT_VERSION:
        raise Refusal(f"its why_format is {version}, and these tools read {FORMAT_VERSION}")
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
        seconds=positive(case, "seconds"),
        bound=case.text("bound", ""),
        findings=[parse_finding(finding) for finding in case.parts("findings")],
        combined=parse_combination(case, "combined"),
        best_fix=parse_combination(case, "best_fix"),
        harmless=[parse_remark(remark) for remark in case.parts("harmless")],
        not_tried=[parse_remark(remark) for remark in case.parts("not_tried")],
        sources=parse_sources(case.part("sources", {})),
    )


def positive(row: Fields, key: str) -> float:
    if not is_amount(row.row.get(key)) or not row.row[key]:
        raise row.refusal(key, "a number above 0")
    return float(row.row[key])


def positive_or_none(row: Fields, key: str) -> float | None:
    return None if row.row.get(key) is None else positive(row, key)


def parse_places(row: Fields, key: str) -> list[Place]:
    return [Place(place.text("file"), place.count("line")) for place in row.parts(key)]


def parse_gain(row: Fields) -> Gain:
    speedups = (positive(row, key) for key in ("speedup", "speedup_low", "speedup_high"))
    return Gain(row.word("evidence", Evidence), *speedups)


def parse_finding(row: Fields) -> Finding:
    return Finding(
        row.text("kind"),
        parse_places(row, "places"),
        parse_gain(row),
        row.text("title"),
        row.text("advice", ""),
        row.text("fixture", ""),
    )


def parse_combination(case: Fields, key: str) -> Combination | None:
    if case.row.get(key) is None:
        return None
    return Combination(parse_gain(case.part(key)), case.part(key).text("text"))


def parse_remark(row: Fields) -> Remark:
    return Remark(
        parse_places(row, "places"),
        row.text("text"),
        row.text("reason", ""),
        positive_or_none(row, "speedup"),
    )


def parse_sources(sources: Fields) -> dict[str, str]:
    # Not Fields.text, which would join the lines.
    for file, text in sources.row.items():
        if not isinstance(text, str):
            raise sources.refusal(file, "text")
    return {printable(file): text for file, text in sources.row.items()}
