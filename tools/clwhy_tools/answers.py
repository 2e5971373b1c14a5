"""What one run says: the answers to the questions, and the costs that matter most."""

from dataclasses import dataclass
from enum import StrEnum

from . import words
from .model import Case, Comparison, Run, Verdict, grouped, magnitude
from .questions import Figure, Point, Question

MOST_COSTS = 12
MOST_COSTS_A_FIXTURE = 2
# Comparisons between different jobs or different machines, which are no cost that a kernel could avoid.
NOT_A_COST = (
    *("tuned", "gain", "product_gain", "against_product", "transfers"),
    *("launch", "line_removed", "beyond_the_knee", "below_the_knee"),
)


class Agreement(StrEnum):
    REPRODUCED = "reproduced"
    WEAKER = "same direction, much weaker"
    STRONGER = "same direction, much stronger"
    NOT_REPRODUCED = "not reproduced"
    OPPOSITE = "not reproduced: the opposite"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Finding:
    point: Point
    cases: list[Case]  # one for each size, or none if the run lacks the comparison
    chosen: Case | None

    @property
    def comparison(self) -> Comparison | None:
        return self.chosen.comparison if self.chosen else None

    @property
    def sentence(self) -> str:
        if self.comparison is None:
            return ""
        if self.comparison.verdict == Verdict.SAME:
            relation = "practically as fast as"
        elif self.comparison.verdict == Verdict.INCONCLUSIVE:
            relation = f"not clearly different ({words.interval(self.comparison)} the time) from"
        else:
            relation = f"{words.verdict(self.comparison)} than"
        return self.point.sentence.format(relation)

    @property
    def agreement(self) -> Agreement | None:
        return agreement(self.point.asker, self.comparison) if self.point.asker and self.comparison else None


@dataclass(frozen=True)
class Answer:
    run: Run
    findings: list[Finding]
    figures: list[tuple[Figure, Case | None]]

    @property
    def is_in_run(self) -> bool:
        return any(finding.cases for finding in self.findings) or any(case for _, case in self.figures)

    @property
    def asked(self) -> dict[Agreement, list[Finding]]:
        """The measured results that the asker has a figure for, by how far the two agree."""
        found = {way: [own for own in self.findings if own.agreement == way] for way in Agreement}
        return {way: own for way, own in found.items() if own}


def agreement(asker: float, ours: Comparison) -> Agreement:
    """Reproduced means the same direction, and from half to twice the asker's difference."""
    if ours.verdict == Verdict.SAME:
        return Agreement.NOT_REPRODUCED
    if ours.verdict == Verdict.INCONCLUSIVE:
        return Agreement.UNDECIDED
    if (ours.verdict == Verdict.SLOWER) != (asker > 1):
        return Agreement.OPPOSITE
    strength = (ours.factor - 1) / (max(asker, 1 / asker) - 1)
    if strength < 0.5:
        return Agreement.WEAKER
    return Agreement.STRONGER if strength > 2 else Agreement.REPRODUCED


def choose(cases: list[Case], smallest: bool) -> Case | None:
    ordered = sorted(
        cases, key=lambda case: [magnitude(value) or 0 for _, value in case.name.keys], reverse=not smallest
    )
    return ordered[0] if ordered else None


def answer(question: Question, run: Run) -> Answer:
    def matching(pattern: str) -> list[Case]:
        return run.matching(f"^{question.fixture}/{pattern}")

    findings = []
    for point in question.points:
        cases = matching(point.pattern)
        findings.append(Finding(point, cases, choose(cases, point.smallest)))
    figures = []
    for figure in question.figures:
        cases = matching(figure.pattern)
        if figure.same_problem_as:
            problems = {case.name.keys for case in matching(f"{figure.same_problem_as}/")}
            cases = [case for case in cases if case.name.keys in problems] or cases
        figures.append((figure, choose(cases, figure.smallest)))
    return Answer(run, findings, figures)


def factor_of(case: Case) -> float:
    return case.comparison.factor if case.comparison else 1


def ranked_costs(run: Run) -> list[Case]:
    """The largest measured differences. Effects change one thing each, so they are preferred to workloads."""
    costs = [
        case
        for case in run.cases.values()
        if case.comparison
        and case.comparison.verdict in (Verdict.SLOWER, Verdict.FASTER)
        and not case.name.variant.startswith(NOT_A_COST)
    ]
    costs = [case for case in costs if case.name.fixture not in run.workloads] or costs
    costs.sort(key=factor_of, reverse=True)
    worst = [own[0] for own in grouped(costs, lambda case: (case.name.fixture, case.name.variant)).values()]
    by_fixture = grouped(worst, lambda case: case.name.fixture)
    if len(by_fixture) >= MOST_COSTS // MOST_COSTS_A_FIXTURE:
        worst = [case for own in by_fixture.values() for case in own[:MOST_COSTS_A_FIXTURE]]
    return sorted(worst, key=factor_of, reverse=True)[:MOST_COSTS]
