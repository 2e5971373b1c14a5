"""A finding, whether --why measured it or --explain estimated it, and its reader."""

from dataclasses import dataclass, field
from enum import StrEnum

from .fields import Fields


class Evidence(StrEnum):
    FIX = "fix"
    WHAT_IF = "what_if"
    UPPER_BOUND = "upper_bound"
    ESTIMATE = "estimate"


class Mode(StrEnum):
    """The flag that produced a finding."""

    WHY = "why"
    EXPLAIN = "explain"


@dataclass(frozen=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Gain:
    evidence: Evidence
    speedup: float | None = None  # scores and early files of --explain have no figure
    interval: tuple[float, float] | None = None  # only a measurement has one


@dataclass(frozen=True)
class Caveats:
    """What a change asks of its user."""

    is_inexact: bool = False
    gives_up: str = ""
    host_change: str = ""


@dataclass(frozen=True)
class Finding:
    kind: str
    places: list[Place]
    gain: Gain
    title: str = ""
    advice: str = ""
    fixture: str = ""
    is_minor: bool = False
    caveats: Caveats = field(default_factory=Caveats)

    @property
    def speedup(self) -> float:
        """Without a figure, a finding promises no gain."""
        return self.gain.speedup or 1


def parse_places(row: Fields, key: str) -> list[Place]:
    return [Place(place.text("file"), place.count("line")) for place in row.parts(key)]


def parse_measured_gain(row: Fields) -> Gain:
    speedup, low, high = map(row.positive, ("speedup", "speedup_low", "speedup_high"))
    return Gain(row.word("evidence", Evidence), speedup, (low, high))


def parse_caveats(row: Fields) -> Caveats:
    return Caveats(row.flag("inexact", False), row.text("gives_up", ""), row.text("host", ""))


def parse_finding(row: Fields, mode: Mode) -> Finding:
    if mode == Mode.WHY:
        gain, title_key, advice_key = parse_measured_gain(row), "title", "advice"
    else:
        gain = Gain(Evidence.ESTIMATE, row.amount("estimated_speedup") or None)
        title_key, advice_key = "text", "cure"
    # The first files of --explain give a finding one line, and no "places".
    places = parse_places(row, "places") if "places" in row else [Place(row.text("file"), row.count("line"))]
    return Finding(
        kind=row.text("kind"),
        places=places,
        gain=gain,
        title=row.text(title_key),
        advice=row.text(advice_key, ""),
        fixture=row.text("fixture", ""),
        is_minor=row.flag("minor", False),
        caveats=parse_caveats(row),
    )


def parse_findings(case: Fields, mode: Mode) -> list[Finding]:
    return [parse_finding(row, mode) for row in case.parts("findings")]
