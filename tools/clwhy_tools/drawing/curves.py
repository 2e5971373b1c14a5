"""A sweep along one axis, with a curve for each variant."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..charts import Chart
from ..model import Case, Run, grouped, magnitude
from .style import (
    DASHES,
    GREY,
    INK,
    MARKERS,
    Dashes,
    Metric,
    add_legend,
    clipped,
    colour,
    new_figure,
    runs_in,
    stopped_note,
    tick_in_words,
)

CEILING_OF = {"GBps": ("copy_GBps", "copy ceiling"), "GFLOPS": ("fma_GFLOPS", "FMA ceiling")}
MOST_TICKS = 34
RING: dict[str, Any] = {
    "marker": "o",
    "markersize": 13,
    "fillstyle": "none",
    "color": INK,
    "linestyle": "none",
}


def axis_label(chart: Chart) -> str:
    units = (axis.unit for one in chart.ids for axis in one.axes if axis.name == chart.subject and axis.unit)
    name, unit = clipped(chart.subject), clipped(next(units, ""))
    return f"{name} ({unit})" if unit and unit.lower() != name.lower() else unit or name


def place_values(axes: Axes, label: str, values: set[str]) -> dict[str, float]:
    """Labels the x axis and returns each value's position on it."""
    sizes = {value: size for value in sorted(values) if (size := magnitude(value)) is not None}
    ordered = sorted(sizes, key=lambda value: sizes[value])
    low, high = sizes[ordered[0]], sizes[ordered[-1]]
    is_log = low > 0 and high >= 16 * low
    places = {value: math.log(sizes[value]) if is_log else sizes[value] for value in ordered}
    gaps = [after - before for before, after in pairwise(places.values())]
    scale = ", log scale" if is_log else ""
    # To scale, 4096 and 4097 would be one point, and the step between them is what such a sweep is for.
    is_bunched = min(gaps) < sum(gaps) / 40
    if len(values) > len(sizes) or (is_bunched and not is_log and len(gaps) < MOST_TICKS):
        places = {value: index for index, value in enumerate(ordered + sorted(values - sizes.keys()))}
        scale = ", in order, not to scale"
    ticks = list(places)[:: math.ceil(len(places) / MOST_TICKS)]
    powers_of_two = [value for value in ordered if is_log and math.log2(sizes[value]).is_integer()]
    if is_bunched and len(powers_of_two) > 2 and len(values) == len(sizes):
        ticks = powers_of_two
    labels = [clipped(value, 16) for value in ticks]
    is_crowded = len(labels) * (max(map(len, labels)) + 0.4) > 85
    axes.set_xticks([places[value] for value in ticks], labels, size=8, rotation=90 if is_crowded else 0)
    axes.set_xlabel(label + scale)
    return places


def is_control_throughout(chart: Chart, variant: str) -> bool:
    return chart.controls.issuperset(one for one in chart.ids if one.variant == variant)


def legend_label(chart: Chart, variant: str) -> str:
    label = clipped(variant, 32) + " (control)" * is_control_throughout(chart, variant)
    return f"{label}: {description}" if (description := chart.description(variant)) else label


class Sweep:
    """The axes, and what each run adds to them."""

    def __init__(self, chart: Chart, runs: Sequence[Run], figure: Figure) -> None:
        self.chart, self.metric, self.axes = chart, Metric.suiting(chart, runs), figure.add_subplot()
        values = {one.value(chart.subject) for one in chart.ids} - {""}
        self.places = place_values(self.axes, axis_label(chart), values)
        self.variants = list(dict.fromkeys(one.variant for one in chart.ids))
        self.handles: dict[str, Artist] = {}
        self.heights: list[float] = []
        self.has_rings = False

    def value(self, case: Case) -> str:
        return case.id.value(self.chart.subject)

    def add_cases(self, cases: list[Case], dashes: Dashes) -> None:
        self.heights += [self.metric.value(case) for case in cases]
        on_axis = sorted(filter(self.value, cases), key=lambda case: self.places[self.value(case)])
        # A value that is no number, such as "random", stands alone.
        curves = grouped(on_axis, lambda case: (case.id.variant, magnitude(self.value(case)) is None))
        for (variant, is_apart), curve in curves.items():
            self.add_curve(variant, curve, "none" if is_apart else dashes)
        for case in cases:
            if not self.value(case):  # a control that the axis does not apply to
                shade = colour(self.variants.index(case.id.variant))
                self.axes.axhline(self.metric.value(case), color=shade, linestyle=dashes)
                self.handles.setdefault(case.id.variant, Line2D([], [], color=shade))
            elif case.id in self.chart.controls and not is_control_throughout(self.chart, case.id.variant):
                self.axes.plot(self.places[self.value(case)], self.metric.value(case), **RING)
                self.has_rings = True

    def add_curve(self, variant: str, curve: list[Case], dashes: str) -> None:
        index = self.variants.index(variant)
        shade, marker = colour(index), MARKERS[index % len(MARKERS)]
        errors = [self.metric.error(case) for case in curve]
        self.axes.errorbar(
            [self.places[self.value(case)] for case in curve],
            [self.metric.value(case) for case in curve],
            errors if any(errors) else None,
            color=shade,
            marker=marker,
            markersize=7 if index == 0 or len(curve) == 1 else 4,  # so that it shows under an equal curve
            linestyle=dashes,
        )
        self.handles[variant] = Line2D([], [], color=shade, marker=marker, markersize=4.5)

    def add_ceiling(self, ceiling: float, dashes: Dashes) -> None:
        self.axes.axhline(ceiling, color=GREY, linestyle=dashes, linewidth=0.9, zorder=1)
        self.heights.append(ceiling)

    def scale_heights(self, widest_linear_range: float) -> None:
        if max(self.heights) > widest_linear_range * min(self.heights):
            self.axes.set(yscale="log", ylabel=self.metric.label + "\n(log scale)")
        else:
            self.axes.set(ylim=(0, 1.05 * self.axes.get_ylim()[1]), ylabel=self.metric.label)
        self.axes.grid(axis="y")
        tick_in_words(self.axes.yaxis, self.metric.in_words)

    def legend(self) -> list[tuple[Artist, str]]:
        drawn = [variant for variant in self.variants if variant in self.handles]
        entries = [(self.handles[variant], legend_label(self.chart, variant)) for variant in drawn]
        return entries + [(Line2D([], [], **RING), "control")] * self.has_rings


def draw_sweep(chart: Chart, runs: Sequence[Run]) -> Figure:
    described = {one.variant for one in chart.ids if chart.description(one.variant)}
    legend_height = 0.2 * (len({one.variant for one in chart.ids}) + len(runs)) if described else 0
    figure = new_figure(chart, runs, 3.9 + legend_height, stopped_note(chart, runs))
    sweep = Sweep(chart, runs, figure)
    ceiling_name, ceiling_words = CEILING_OF.get(sweep.metric.counter, ("", ""))
    shown = runs_in(chart, runs)
    legend: list[tuple[Artist, str]] = []
    if any(ceiling_name in run.ceilings for run in shown.values()):
        legend.append((Line2D([], [], color=GREY, linewidth=0.9), ceiling_words))
    for index, run in shown.items():
        dashes = DASHES[index % len(DASHES)]
        sweep.add_cases([case for case in chart.cases(run) if case.timing], dashes)
        if ceiling := run.ceilings.get(ceiling_name):
            sweep.add_ceiling(ceiling, dashes)
        if len(runs) > 1:
            legend.append((Line2D([], [], color=INK, linestyle=dashes), clipped(run.title, 32)))
    # On a linear scale, one device's curves would flatten another's.
    sweep.scale_heights(widest_linear_range=8 if len(shown) > 1 else 40)
    add_legend(figure, sweep.legend() + legend)
    return figure
