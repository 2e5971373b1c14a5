"""Kernels under a device's two roofs, with a panel for each run."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .. import words
from ..charts import Chart, problem_keys, roofline_cases
from ..model import Case, Run, Step, grouped
from .labels import label_points
from .style import INK, add_legend, clipped, colour, new_figure, settle_layout, tick_in_words

NOTE = (
    "Each problem at its largest size. Hollow: a workload's naive kernel; filled: its tuned one, or yours. "
    "FLOPs are nominal, so a kernel that saves operations or runs from cache can pass a roof."
)
MOST_LABELS = 80  # in one panel; more could not be read
ROOF_INCHES = 4.4


def intensity(case: Case) -> float:
    return case.counters.get("GFLOPS", 0) / case.counters["GBps"]


def label(case: Case, among: list[Case]) -> str:
    """The variant, and the keys that tell its point from its fixture's others."""
    if not case.id.step:  # one of a user's cases stands for its variant
        return clipped(f"{case.id.variant} {words.keys(case.id.keys)}".strip(), 40)
    own = [problem_keys(other.id) for other in among if other.id.fixture == case.id.fixture]
    telling = tuple(pair for pair in problem_keys(case.id) if not all(pair in keys for keys in own))
    return clipped(f"{case.id.variant} {words.keys(telling)}".strip(), 32)


def mark(axes: Axes, x: float, y: float, case: Case, shades: dict[str, str]) -> None:
    shade = shades[case.id.fixture]
    fill = "none" if case.id.step == Step.FIRST else shade
    axes.plot(x, y, "o", color=shade, markerfacecolor=fill, markersize=6)


def draw_roofs(axes: Axes, run: Run, cases: list[Case], shades: dict[str, str]) -> Line2D:
    bandwidth, peak = run.ceilings["copy_GBps"], run.ceilings["fma_GFLOPS"]
    ridge_point = peak / bandwidth
    spread = [ridge_point, *map(intensity, cases)]
    left, right = min(spread) / 4, max(spread) * 4
    (roofs,) = axes.plot([left, ridge_point, right], [left * bandwidth, peak, peak], color=INK, linewidth=1.2)
    for case in cases:
        mark(axes, intensity(case), case.counters["GFLOPS"], case, shades)
    ceilings = f"{words.number(bandwidth)} GB/s, {words.number(peak)} GFLOPS"
    axes.set_title(
        f"{ceilings}; ridge point at {words.number(ridge_point)} FLOPs per byte", loc="right", size=8.5
    )
    axes.set(xscale="log", yscale="log", xlabel="FLOPs per useful byte", ylabel="nominal GFLOPS")
    axes.margins(x=0, y=0.08)
    axes.grid()
    tick_in_words(axes.xaxis, words.number)
    tick_in_words(axes.yaxis, words.number)
    return roofs


def problems_without_flops(run: Run) -> dict[str, list[Case]]:
    cases = [case for case in roofline_cases(run) if not intensity(case)]
    return grouped(cases, lambda case: f"{case.id.fixture} {words.keys(problem_keys(case.id))}".strip())


def draw_bandwidths(axes: Axes, run: Run, shades: dict[str, str]) -> None:
    """A workload that counts no FLOPs has no place on a logarithmic axis of them, so it gets a row."""
    problems = problems_without_flops(run)
    for y, cases in enumerate(problems.values()):
        for case in cases:
            mark(axes, case.counters["GBps"], y, case, shades)
    axes.axvline(run.ceilings["copy_GBps"], color=INK, linewidth=1.2)
    axes.set_yticks(range(len(problems)), [clipped(problem, 36) for problem in problems], size=8)
    axes.set(xscale="log", ylim=(len(problems) - 0.4, -0.6))
    axes.set_xlabel("useful GB/s, where no FLOPs are counted; the line is the copy ceiling")
    axes.grid()
    tick_in_words(axes.xaxis, words.number)


def panel_heights(run: Run) -> tuple[float, float]:
    """Of the roofs and of the rows below them, in inches; zero for a panel with nothing to show."""
    rows = len(problems_without_flops(run))
    return ROOF_INCHES * any(map(intensity, roofline_cases(run))), 0.9 + 0.18 * rows if rows else 0


def draw_roofline(chart: Chart, runs: Sequence[Run]) -> Figure:
    fixtures = dict.fromkeys(case.id.fixture for run in runs for case in roofline_cases(run))
    shades = {fixture: colour(index) for index, fixture in enumerate(fixtures)}
    heights = [height for run in runs for height in panel_heights(run) if height]
    figure = new_figure(chart, runs, 0.4 + sum(heights), NOTE)
    # A grid for each panel, so that the rows' long labels do not narrow the roofs.
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    places = (grid[row].subgridspec(1, 1)[0] for row in range(len(heights)))

    def next_panel(run: Run) -> Axes:
        axes = figure.add_subplot(next(places))
        axes.set_title(clipped(run.title, 20) if len(runs) > 1 else "", loc="left", size=9, weight="bold")
        return axes

    to_label = []
    for run in runs:
        if cases := [case for case in roofline_cases(run) if intensity(case)]:
            axes = next_panel(run)
            labels = [
                (intensity(case), case.counters["GFLOPS"], label(case, cases)) for case in cases[:MOST_LABELS]
            ]
            to_label.append((axes, labels, draw_roofs(axes, run, cases, shades)))
        if problems_without_flops(run):
            draw_bandwidths(next_panel(run), run, shades)
    dots = [
        (Line2D([], [], color=shade, marker="o", linestyle="none"), clipped(name, 32))
        for name, shade in shades.items()
    ]
    add_legend(figure, dots[:20])
    settle_layout(figure)  # labels are placed by where the points fall on the page
    for axes, labels, roofs in to_label:
        label_points(axes, labels, roofs, figure.dpi)
    return figure
