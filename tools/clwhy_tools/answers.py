"""What one run says about a question."""

from dataclasses import dataclass
from enum import StrEnum

from . import words
from .model import Case, Comparison, Role, Run, Status, Verdict, magnitude
from .question_parts import Figure, Point, Question, timed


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
    def clause(self) -> str:
        if self.comparison is None:
            return ""
        if self.comparison.verdict == Verdict.SAME:
            relation = "practically as fast as"
        elif self.comparison.verdict == Verdict.INCONCLUSIVE:
            relation = f"not clearly different ({words.interval(self.comparison)} the time) from"
        else:
            relation = f"{words.verdict(self.comparison)} than"
        if not self.point.clause:
            return f"{self.point.topic}: {words.verdict(self.comparison)}"
        return self.point.clause.format(relation)

    @property
    def sentence(self) -> str:
        return f"{self.clause[:1].upper()}{self.clause[1:]}."

    @property
    def agreement(self) -> Agreement | None:
        return agreement(self.point.asker, self.comparison) if self.point.asker and self.comparison else None


@dataclass(frozen=True)
class Answer:
    question: Question
    run: Run
    findings: list[Finding]
    figures: list[tuple[Figure, Case | None]]

    @property
    def is_in_run(self) -> bool:
        return any(finding.cases for finding in self.findings) or any(case for _, case in self.figures)

    @property
    def sentence(self) -> str:
        """The first conclusion that the run bears out, with its evidence; else what was measured."""
        measured = {finding.point: finding for finding in self.findings if finding.comparison}
        cases = {point: finding.chosen for point, finding in measured.items() if finding.chosen}
        for conclusion in () if self.run.is_simulated else self.question.conclusions:
            if all(point in cases and holds(cases[point]) for point, holds in conclusion.evidence.items()):
                evidence = ", and ".join(measured[point].clause for point in conclusion.evidence)
                return f"{conclusion.text}: {evidence}."
        if measured:
            best = min(measured, key=lambda point: (cases[point].id.role == Role.BASELINE, not point.clause))
            return measured[best].sentence
        statuses = {case.status for finding in self.findings for case in finding.cases}
        reason = "failed" if Status.FAILED in statuses else "were skipped" if statuses else "were not run"
        return f"This run has no answer, since the comparisons {reason}."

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
        cases, key=lambda case: [magnitude(value) or 0 for _, value in case.id.keys], reverse=not smallest
    )
    return ordered[0] if ordered else None


def answer(question: Question, run: Run) -> Answer:
    findings = []
    for point in question.points:
        cases = question.cases(run, point.selection)
        findings.append(Finding(point, cases, choose(cases, point.smallest)))
    figures = []
    for figure in question.figures:
        cases = question.cases(run, figure.selection)
        if figure.same_problem_as:
            problems = {case.id.keys for case in question.cases(run, timed(figure.same_problem_as))}
            cases = [case for case in cases if case.id.keys in problems] or cases
        figures.append((figure, choose(cases, figure.smallest)))
    return Answer(question, run, findings, figures)
