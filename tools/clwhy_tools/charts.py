"""Decides from the cases' axes and roles which plots some runs get. Nothing here draws."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from . import words
from .model import Axis, AxisKind, Case, Identity, Keys, Role, Run, Step, grouped, magnitude

FEWEST_POINTS = 3
MOST_CURVES = 7  # one for each colour
MOST_ROWS = 48
LONGEST_STEM = 120

Controls = dict[str, list[Identity]]  # by the treatment's name


class Kind(StrEnum):
    LADDER = "ladder"
    GROUPS = "groups"
    SWEEP = "sweep"
    CASES = "cases"
    VERDICTS = "verdicts"
    ROOFLINE = "roofline"


@dataclass(frozen=True)
class Chart:
    kind: Kind
    fixture: str
    ids: tuple[Identity, ...]
    subject: str = ""  # a sweep's axis, or a heat map's variant
    fixed: Keys = ()
    controls: frozenset[Identity] = frozenset()  # those of the ids that the others were compared with
    stem: str = ""  # of its file

    @property
    def title(self) -> str:
        what = {
            Kind.LADDER: "variants",
            Kind.GROUPS: f"{self.subject} by work-group shape",
            Kind.SWEEP: f"by {self.subject}",
            Kind.CASES: "times",
            Kind.VERDICTS: "paired comparisons",
            Kind.ROOFLINE: "Roofline",
        }[self.kind]
        return f"{self.fixture} {what}".strip() + (f" at {words.keys(self.fixed)}" if self.fixed else "")

    def cases(self, run: Run) -> list[Case]:
        """Under the chart's identities, since two runs may describe one name differently."""
        return [replace(run.cases[one.name], id=one) for one in self.ids if one.name in run.cases]

    def description(self, variant: str) -> str:
        """What the variant is, unless that differs from case to case."""
        texts = {one.description for one in self.ids if one.variant == variant and one.description}
        return texts.pop() if len(texts) == 1 else ""


def plan_charts(runs: Sequence[Run]) -> list[Chart]:
    ids = identities(runs)
    controls = controls_of(runs, ids)
    measured = {case.id for run in runs for case in run.cases.values() if case.timing}
    charts = [
        chart
        for fixture, own in grouped(ids.values(), lambda one: one.fixture).items()
        for chart in fixture_charts(fixture, own, controls)
        if not measured.isdisjoint(chart.ids)
    ]
    on_roofline = dict.fromkeys(case.id for run in runs for case in roofline_cases(run))
    if on_roofline:
        charts.insert(0, Chart(Kind.ROOFLINE, "", tuple(on_roofline)))
    return with_stems(charts)


def identities(runs: Sequence[Run]) -> dict[str, Identity]:
    """One for each name; of several runs', the first that has a description."""
    by_name = grouped((case.id for run in runs for case in run.cases.values()), lambda one: one.name)
    return {name: next((one for one in own if one.description), own[0]) for name, own in by_name.items()}


def controls_of(runs: Sequence[Run], ids: dict[str, Identity]) -> Controls:
    pairs = [
        case.pair
        for run in runs
        for case in run.cases.values()
        if case.pair and case.id.role != Role.BASELINE and case.pair.control in ids
    ]
    by_treatment = grouped(pairs, lambda pair: pair.treatment)
    return {treatment: [ids[pair.control] for pair in own] for treatment, own in by_treatment.items()}


def fixture_charts(fixture: str, ids: list[Identity], controls: Controls) -> Iterator[Chart]:
    plain = [one for one in ids if not one.is_comparison]
    curves = [*heat_maps(fixture, plain), *sweeps(fixture, plain)]
    shown = {one for chart in curves for one in chart.ids}
    curves = [with_controls(chart, controls) if chart.kind == Kind.SWEEP else chart for chart in curves]
    for problem, steps in grouped(plain, lambda one: one.without(AxisKind.GROUP)).items():
        variants = {one.variant for one in steps}
        # Curves already show most problems; bars are for the rest, and for a tuned kernel among rivals.
        is_contest = any(one.step == Step.LAST for one in steps) and len(variants) > FEWEST_POINTS
        fewest = 2 if any(one.step or one.role == Role.USER for one in steps) else FEWEST_POINTS
        if is_contest or (len(variants) >= fewest and not shown.issuperset(steps)):
            yield from paged(Chart(Kind.LADDER, fixture, tuple(steps), fixed=problem))
            shown.update(steps)
    yield from curves
    shown.update(one for chart in curves for one in chart.controls)
    yield from paged(Chart(Kind.CASES, fixture, tuple(one for one in plain if one not in shown)))
    yield from paged(Chart(Kind.VERDICTS, fixture, tuple(one for one in ids if one.is_comparison)))


def paged(chart: Chart) -> Iterator[Chart]:
    for first in range(0, len(chart.ids), MOST_ROWS):
        yield replace(chart, ids=chart.ids[first : first + MOST_ROWS])


def is_shape(value: str) -> bool:
    return "x" in value and bool(magnitude(value))


def heat_maps(fixture: str, ids: list[Identity]) -> Iterator[Chart]:
    for variant, own in grouped((one for one in ids if is_shape(one.group)), lambda one: one.variant).items():
        columns = [
            column
            for column in grouped(own, lambda one: one.without(AxisKind.GROUP)).values()
            if len(column) >= FEWEST_POINTS
        ]
        for first in range(0, len(columns), 4):
            cells = tuple(one for column in columns[first : first + 4] for one in column)
            yield Chart(Kind.GROUPS, fixture, cells, variant)


def is_curve(key: str, ids: list[Identity]) -> bool:
    values = [one.value(key) for one in ids]
    sizes = {size for value in values if (size := magnitude(value)) is not None}
    if len(sizes) < FEWEST_POINTS:
        return False
    # Sizes as close as 6400x6400 and 6401x6401 are separate problems, not a trend.
    return not any("x" in value for value in values) or max(sizes) >= 4 * min(sizes)


def can_be_swept(axis: Axis) -> bool:
    return not (axis.kind == AxisKind.GROUP and is_shape(axis.value))


def sweeps(fixture: str, ids: list[Identity]) -> Iterator[Chart]:
    points = [(axis.name, one) for one in ids for axis in one.axes if can_be_swept(axis)]
    for (key, fixed), own in grouped(points, lambda point: (point[0], point[1].apart_from(point[0]))).items():
        by_variant = grouped((one for _, one in own), lambda one: one.variant)
        curves = [curve for curve in by_variant.values() if is_curve(key, curve)]
        for first in range(0, len(curves), MOST_CURVES):
            drawn = tuple(one for curve in curves[first : first + MOST_CURVES] for one in curve)
            yield Chart(Kind.SWEEP, fixture, drawn, key, fixed)


def with_controls(sweep: Chart, controls: Controls) -> Chart:
    """Adds the cases that the sweep's points were compared with, where they share its other keys."""
    own = [
        control
        for one in sweep.ids
        for control in controls.get(one.name, [])
        if control.apart_from(sweep.subject) == sweep.fixed and not control.is_comparison
    ]
    return replace(sweep, ids=tuple(dict.fromkeys([*sweep.ids, *own])), controls=frozenset(own))


def roofline_cases(run: Run) -> list[Case]:
    """A workload's first and last step for each problem, and each of a user's variants that counts FLOPs."""
    if run.ridge_point is None:
        return []
    cases = [
        case
        for case in run.cases.values()
        if case.counters.get("GBps")
        and not case.id.is_comparison
        and (case.id.step or (case.id.role == Role.USER and case.counters.get("GFLOPS")))
    ]
    points = grouped(
        cases, lambda case: (case.id.fixture, case.id.variant, problem_keys(case.id) if case.id.step else ())
    )
    return [
        max(own, key=lambda case: (case.id.scale, case.size.problem_bytes, case.counters["GBps"]))
        for own in points.values()
    ]


def problem_keys(identity: Identity) -> Keys:
    return identity.only(AxisKind.PLAIN)


def with_stems(charts: list[Chart]) -> list[Chart]:
    uses: Counter[str] = Counter()
    named = []
    for chart in charts:
        parts = [chart.fixture, chart.kind, chart.subject, *(f"{key}_{value}" for key, value in chart.fixed)]
        stem = "-".join(re.sub(r"\W", "_", part, flags=re.ASCII) for part in parts if part)[:LONGEST_STEM]
        uses[stem.lower()] += 1  # some file systems ignore case
        page = uses[stem.lower()]
        named.append(replace(chart, stem=stem if page == 1 else f"{stem}.{page}"))
    return named
