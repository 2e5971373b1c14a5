"""What a question is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .charts import Chart, Kind
from .model import Bound, Case, Role, Run, Verdict

# A conclusion may call a difference negligible below the first factor, and large above the second.
NEGLIGIBLE_FACTOR = 1.3
LARGE_FACTOR = 2


@dataclass(frozen=True, eq=False)
class Selection:
    """A variant's cases, at any of the given values of each given parameter."""

    variant: str
    is_comparison: bool
    params: dict[str, str | tuple[str, ...]]

    def admits(self, case: Case) -> bool:
        return (case.id.variant, case.id.is_comparison) == (self.variant, self.is_comparison) and all(
            case.params.get(key) in ((wanted,) if isinstance(wanted, str) else wanted)
            for key, wanted in self.params.items()
        )


def compared(variant: str, **params: str | tuple[str, ...]) -> Selection:
    return Selection(variant, True, params)


def timed(variant: str, **params: str | tuple[str, ...]) -> Selection:
    return Selection(variant, False, params)


@dataclass(frozen=True)
class Point:
    """One comparison that bears on a question."""

    topic: str
    selection: Selection
    clause: str = ""  # for the answer; {} becomes, say, "twice as slow as"
    asker: float | None = None  # the asker's time for the treatment over the control's
    smallest: bool = False  # of several sizes, speak of the smallest, not the largest


@dataclass(frozen=True)
class Figure:
    """A time of the asker's, and the plain case that is nearest to it."""

    what: str
    asker: str
    selection: Selection
    smallest: bool = False
    same_problem_as: str = ""  # a variant whose keys the case must share


@dataclass(frozen=True)
class Conclusion:
    """What a run shows if each of these points was measured and passes its test."""

    text: str
    evidence: dict[Point, Callable[[Case], bool]]


@dataclass(frozen=True)
class Plot:
    """Of the charts that fit, the one with the most cases is shown."""

    kind: Kind
    subject: str = ""
    fixed: dict[str, str] = field(default_factory=dict)

    def admits(self, chart: Chart) -> bool:
        is_alike = (chart.kind, chart.subject) == (self.kind, self.subject)
        return is_alike and self.fixed.items() <= set(chart.fixed)


@dataclass(frozen=True)
class Question:
    short_title: str
    title: str
    story: str
    asker_kind: str
    fixture: str
    conclusions: tuple[Conclusion, ...]  # the first that holds is the answer
    points: tuple[Point, ...]
    figures: tuple[Figure, ...]
    plots: tuple[Plot, ...]
    caveat: str = ""

    def cases(self, run: Run, selection: Selection) -> list[Case]:
        return [
            case
            for case in run.cases.values()
            if case.id.fixture == self.fixture and case.id.role != Role.USER and selection.admits(case)
        ]


def has_verdict(*verdicts: Verdict) -> Callable[[Case], bool]:
    return lambda case: case.comparison is not None and case.comparison.verdict in verdicts


slower = has_verdict(Verdict.SLOWER)
faster = has_verdict(Verdict.FASTER)
no_slower = has_verdict(Verdict.FASTER, Verdict.SAME)
no_faster = has_verdict(Verdict.SLOWER, Verdict.SAME)


def launch_bound(case: Case) -> bool:
    return case.bound == Bound.LAUNCH


def much_faster(case: Case) -> bool:
    return case.comparison is not None and case.comparison.high < 1 / LARGE_FACTOR


def nearly_same(case: Case) -> bool:
    found = case.comparison
    return found is not None and found.low > 1 / NEGLIGIBLE_FACTOR and found.high < NEGLIGIBLE_FACTOR
