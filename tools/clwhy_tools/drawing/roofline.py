"""The workloads under the device's two roofs."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .. import words
from ..charts import Chart, roofline_cases
from ..model import Case, Run
from .style import DASHES, INK, MARKERS, add_legend, clipped, colour, new_figure, tick_in_words

NOTE = (
    "Each problem at its largest size. Hollow: naive. Filled: tuned. Any labels are the values of keys. "
    "FLOPs are nominal, so a kernel that saves operations or runs from cache can pass a roof."
)


def intensity(case: Case) -> float:
    return case.counters.get("GFLOPS", 0) / case.counters["GBps"]


def mark(axes: Axes, x: float, y: float, case: Case, shade: str, marker: str) -> None:
    fill = shade if case.name.variant == "tuned" else "none"
    axes.plot(x, y, marker, color=shade, markerfacecolor=fill, markersize=6)


def draw_roofline(chart: Chart, runs: Sequence[Run]) -> Figure:
    points = {index: cases for index, run in enumerate(runs) if (cases := roofline_cases(run))}
    everything = [case for cases in points.values() for case in cases]
    fixtures = list(dict.fromkeys(case.name.fixture for case in everything))
    # A workload that counts no FLOPs has no place on a logarithmic axis of them, so it stands beside it.
    movers = list(dict.fromkeys(case.name.fixture for case in everything if not intensity(case)))
    figure = new_figure(chart, runs, 4.4, NOTE)
    grid = figure.add_gridspec(1, 2, width_ratios=(3, 1))
    axes = figure.add_subplot(grid[0] if movers else grid[:])
    side = figure.add_subplot(grid[1]) if movers else None
    knees = [runs[index].ceilings["fma_GFLOPS"] / runs[index].ceilings["copy_GBps"] for index in points]
    spread = knees + [intensity(case) for case in everything if intensity(case)]
    left, right = min(spread) / 4, max(spread) * 4
    legend: list[tuple[Artist, str]] = []
    for (index, cases), knee in zip(points.items(), knees, strict=True):
        run, dashes, marker = runs[index], DASHES[index % len(DASHES)], MARKERS[index % len(MARKERS)]
        bandwidth, peak = run.ceilings["copy_GBps"], run.ceilings["fma_GFLOPS"]
        axes.plot([left, knee, right], [left * bandwidth, peak, peak], dashes, color=INK, linewidth=1.2)
        roofs = f"{words.number(bandwidth)} GB/s, {words.number(peak)} GFLOPS"
        axes.annotate(roofs, (right, peak), (0, 4), textcoords="offset points", ha="right", size=8.5)
        if len(runs) > 1:
            legend.append((Line2D([], [], color=INK, linestyle=dashes, marker=marker), run.title))
        if side:
            side.axhline(bandwidth, color=INK, linestyle=dashes, linewidth=1.2)
        for case in cases:
            shade = colour(fixtures.index(case.name.fixture))
            if intensity(case):
                mark(axes, intensity(case), case.counters["GFLOPS"], case, shade, marker)
                if len(runs) == 1 and case.name.variant == "tuned" and len(cases) <= 60:
                    keys = ",".join(value for _, value in case.name.without("size", "batch", "group"))
                    place = (intensity(case), case.counters["GFLOPS"])
                    axes.annotate(
                        clipped(keys, 16), place, (0, -12), textcoords="offset points", ha="center", size=7
                    )
            elif side:
                x = movers.index(case.name.fixture) + (0.15 if case.name.variant == "tuned" else -0.15)
                mark(side, x, case.counters["GBps"], case, shade, marker)
    axes.set(xscale="log", yscale="log", xlabel="FLOPs a useful byte", ylabel="nominal GFLOPS")
    axes.margins(x=0, y=0.08)
    axes.grid()
    tick_in_words(axes.xaxis, words.number)
    tick_in_words(axes.yaxis, words.number)
    if side:
        side.set(
            yscale="log", xlim=(-0.6, len(movers) - 0.4), xlabel="no FLOPs counted", ylabel="useful GB/s"
        )
        side.set_xticks(range(len(movers)), [clipped(name, 14) for name in movers], size=8)
        side.grid(axis="y")
        tick_in_words(side.yaxis, words.number)
    for index, name in enumerate(fixtures[:20]):
        legend.append((Line2D([], [], color=colour(index), marker="o", linestyle="none"), name))
    add_legend(figure, legend)
    return figure
