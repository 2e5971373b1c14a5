"""Decides from case names alone which plots some runs get. Nothing here draws."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from . import words
from .model import Case, Keys, Name, Run, grouped, magnitude

FEWEST_POINTS = 3
MOST_CURVES = 7  # one for each colour
MOST_ROWS = 48
LONGEST_STEM = 120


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
    names: tuple[Name, ...]
    subject: str = ""  # a sweep's key, or a heat map's variant
    fixed: Keys = ()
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
        return [run.cases[name.text] for name in self.names if name.text in run.cases]


def plan_charts(runs: Sequence[Run]) -> list[Chart]:
    names = list(dict.fromkeys(case.name for run in runs for case in run.cases.values()))
    measured = {name for run in runs for name, case in run.cases.items() if case.timing}
    charts = [
        chart
        for fixture, own in grouped(names, lambda name: name.fixture).items()
        for chart in fixture_charts(fixture, own)
        if any(name.text in measured for name in chart.names)
    ]
    on_roofline = dict.fromkeys(case.name for run in runs for case in roofline_cases(run))
    if on_roofline:
        charts.insert(0, Chart(Kind.ROOFLINE, "", tuple(on_roofline)))
    return with_stems(charts)


def fixture_charts(fixture: str, names: list[Name]) -> Iterator[Chart]:
    plain = [name for name in names if not name.is_comparison]
    curves = [*heat_maps(fixture, plain), *sweeps(fixture, plain)]
    shown = {name for chart in curves for name in chart.names}
    for problem, rungs in grouped(plain, lambda name: name.without("group")).items():
        variants = {name.variant for name in rungs}
        # Curves already show most problems; bars are for the rest, and for a tuned kernel among rivals.
        is_contest = "tuned" in variants and len(variants) > FEWEST_POINTS
        fewest = 2 if variants & {"naive", "tuned"} else FEWEST_POINTS
        if is_contest or (len(variants) >= fewest and not shown.issuperset(rungs)):
            yield from paged(Chart(Kind.LADDER, fixture, tuple(rungs), fixed=problem))
            shown.update(rungs)
    yield from curves
    yield from paged(Chart(Kind.CASES, fixture, tuple(name for name in plain if name not in shown)))
    yield from paged(Chart(Kind.VERDICTS, fixture, tuple(name for name in names if name.is_comparison)))


def paged(chart: Chart) -> Iterator[Chart]:
    for first in range(0, len(chart.names), MOST_ROWS):
        yield replace(chart, names=chart.names[first : first + MOST_ROWS])


def is_shape(key: str, value: str) -> bool:
    return key == "group" and "x" in value and bool(magnitude(value))


def heat_maps(fixture: str, names: list[Name]) -> Iterator[Chart]:
    shaped = [name for name in names if is_shape("group", name.value("group"))]
    for variant, own in grouped(shaped, lambda name: name.variant).items():
        columns = [
            column
            for column in grouped(own, lambda name: name.without("group")).values()
            if len(column) >= FEWEST_POINTS
        ]
        for first in range(0, len(columns), 4):
            cells = tuple(name for column in columns[first : first + 4] for name in column)
            yield Chart(Kind.GROUPS, fixture, cells, variant)


def is_curve(key: str, names: list[Name]) -> bool:
    values = [name.value(key) for name in names]
    sizes = {size for value in values if (size := magnitude(value)) is not None}
    if len(sizes) < FEWEST_POINTS:
        return False
    # Sizes as close as 6400x6400 and 6401x6401 are separate problems, not a trend.
    return not any("x" in value for value in values) or max(sizes) >= 4 * min(sizes)


def sweeps(fixture: str, names: list[Name]) -> Iterator[Chart]:
    points = [(key, name) for name in names for key, value in name.keys if not is_shape(key, value)]
    for (key, fixed), own in grouped(points, lambda point: (point[0], point[1].without(point[0]))).items():
        by_variant = grouped((name for _, name in own), lambda name: name.variant)
        curves = [curve for curve in by_variant.values() if is_curve(key, curve)]
        for first in range(0, len(curves), MOST_CURVES):
            drawn = tuple(name for curve in curves[first : first + MOST_CURVES] for name in curve)
            yield Chart(Kind.SWEEP, fixture, drawn, key, fixed)


def roofline_cases(run: Run) -> list[Case]:
    """The naive and the tuned kernel of each workload's problems, at the largest size and fastest group."""
    if not {"copy_GBps", "fma_GFLOPS"} <= run.ceilings.keys():
        return []
    ends = [
        case
        for case in run.cases.values()
        if case.name.variant in ("naive", "tuned") and case.counters.get("GBps") and not case.comparison
    ]
    problems = grouped(
        ends, lambda case: (case.name.fixture, case.name.variant, case.name.without("size", "batch", "group"))
    )
    return [max(own, key=lambda case: (case.name.scale, case.counters["GBps"])) for own in problems.values()]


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
