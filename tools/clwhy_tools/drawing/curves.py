"""A sweep over one key, with a curve for each variant."""

import math
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..charts import Chart
from ..model import Run, grouped, magnitude
from .style import (
    DASHES,
    GREY,
    INK,
    MARKERS,
    Metric,
    add_legend,
    clipped,
    colour,
    new_figure,
    runs_in,
    stopped_note,
    tick_in_words,
)

KEY_UNITS = {
    "kib": "KiB",
    "bytes": "bytes an access",
    "offset": "offset (bytes)",
    "stride": "stride (elements)",
    "pitch": "pitch (elements a row)",
    "row": "row (elements)",
    "size": "size (elements)",
    "radius": "radius (pixels)",
    "filter": "filter (taps a side)",
    "batch": "batch (candidates)",
    "items": "work-items",
    "reuse": "reuse (reads an element)",
    "steps": "steps an element",
    "loads": "loads a work-item",
    "outputs": "outputs a work-item",
    "ways": "ways of the branch",
}
CEILING_OF = {"GBps": ("copy_GBps", "copy ceiling"), "GFLOPS": ("fma_GFLOPS", "FMA ceiling")}
MOST_TICKS = 34


def place_values(axes: Axes, key: str, values: set[str]) -> dict[str, float]:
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
    axes.set_xlabel(KEY_UNITS.get(key, clipped(key)) + scale)
    return places


def draw_sweep(chart: Chart, runs: Sequence[Run]) -> Figure:
    figure = new_figure(chart, runs, 3.9, stopped_note(chart, runs))
    axes = figure.add_subplot()
    metric, key = Metric.suiting(chart, runs), chart.subject
    places = place_values(axes, key, {name.value(key) for name in chart.names})
    variants = list(dict.fromkeys(name.variant for name in chart.names))
    legend: dict[str, Artist] = {}
    run_legend: list[tuple[Artist, str]] = []
    heights = []
    ceiling_name, ceiling_words = CEILING_OF.get(metric.counter, ("", ""))
    for index, run in runs_in(chart, runs).items():
        dashes = DASHES[index % len(DASHES)]
        measured = [case for case in chart.cases(run) if case.timing]
        measured.sort(key=lambda case: places[case.name.value(key)])
        heights += [metric.value(case) for case in measured]
        # A value that is no number, such as "random", stands alone.
        for (variant, is_apart), curve in grouped(
            measured, lambda case: (case.name.variant, magnitude(case.name.value(key)) is None)
        ).items():
            shade, marker = colour(variants.index(variant)), MARKERS[variants.index(variant)]
            errors = [metric.error(case) for case in curve]
            axes.errorbar(
                [places[case.name.value(key)] for case in curve],
                [metric.value(case) for case in curve],
                errors if any(errors) else None,
                color=shade,
                marker=marker,
                markersize=7 if variant == variants[0] else 4,  # so that it shows under an equal curve
                linestyle="none" if is_apart else dashes,
            )
            legend[variant] = Line2D([], [], color=shade, marker=marker, markersize=4.5)
        if ceiling := run.ceilings.get(ceiling_name):
            axes.axhline(ceiling, color=GREY, linestyle=dashes, linewidth=0.9, zorder=1)
            heights.append(ceiling)
        if len(runs) > 1:
            run_legend.append((Line2D([], [], color=INK, linestyle=dashes), run.title))
    entries = [(legend[variant], variant) for variant in variants if variant in legend]
    if any(ceiling_name in run.ceilings for run in runs):
        entries.append((Line2D([], [], color=GREY, linewidth=0.9), ceiling_words))
    if max(heights) > 40 * min(heights):
        axes.set(yscale="log", ylabel=metric.label + "\n(log scale)")
    else:
        axes.set(ylim=(0, 1.05 * axes.get_ylim()[1]), ylabel=metric.label)
    axes.grid(axis="y")
    tick_in_words(axes.yaxis, metric.in_words)
    add_legend(figure, entries + run_legend)
    return figure
