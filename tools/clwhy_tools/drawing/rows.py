"""Plots with a row for each case: ladders, times and verdicts."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .. import words
from ..charts import Chart
from ..model import Case, Name, Run, Verdict
from .style import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALE,
    SKY,
    VERMILION,
    Metric,
    add_legend,
    clipped,
    colour,
    new_figure,
    runs_in,
    tick_in_words,
)

VERDICT_COLOURS = {
    Verdict.SLOWER: VERMILION,
    Verdict.FASTER: BLUE,
    Verdict.SAME: GREY,
    Verdict.INCONCLUSIVE: ORANGE,
}
ROLE_COLOURS = {"variant": SKY, "tuned": BLUE, "peer": ORANGE, "plain copy": GREY}


class Rows:
    """Axes with a labelled row for each of a chart's names, and a line within it for each run."""

    def __init__(self, chart: Chart, runs: Sequence[Run], labels: list[str], note: str = "") -> None:
        self.chart, self.runs, self.is_overlay = chart, runs_in(chart, runs), len(runs) > 1
        lines = max(len(self.runs), *(label.count("\n") * 0.6 + 1 for label in labels))
        self.figure = new_figure(chart, runs, 1 + 0.25 * lines * len(labels), note)
        self.axes: Axes = self.figure.add_subplot()
        self.axes.set_yticks(range(len(labels)), labels, size=9)
        self.axes.set_ylim(len(labels) - 0.5, -0.5)
        self.axes.tick_params(axis="y", length=0)
        self.axes.grid(axis="x")
        self.thickness = 0.76 / len(self.runs)

    def lines(self) -> Iterator[tuple[float, int, Case]]:
        """The height, the run's index and the case of each line."""
        for place, (index, run) in enumerate(self.runs.items()):
            for row, name in enumerate(self.chart.names):
                if name.text in run.cases:
                    yield (
                        row + (place - (len(self.runs) - 1) / 2) * self.thickness,
                        index,
                        run.cases[name.text],
                    )

    def remark(self, y: float, text: str) -> None:
        self.axes.text(1.015, y, text, transform=self.axes.get_yaxis_transform(), va="center", size=8.5)

    def dot(self, y: float, index: int, x: float, low: float, high: float, own_colour: str) -> None:
        shade = colour(index) if self.is_overlay else own_colour
        self.axes.plot([low, high], [y, y], color=shade)
        self.axes.plot(x, y, MARKERS[index % len(MARKERS)], color=shade, markersize=5)

    def run_legend(self) -> list[tuple[Artist, str]]:
        return [
            (Patch(color=colour(index)), run.title) for index, run in self.runs.items() if self.is_overlay
        ]


def role(name: Name) -> str:
    if name.variant.startswith("peer_") or name.variant.endswith("eigen"):
        return "peer"
    return {"tuned": "tuned", "copy": "plain copy"}.get(name.variant, "variant")


def in_ladder_order(chart: Chart, runs: Sequence[Run]) -> Chart:
    """By role, with the naive kernel on top, and then from slow to fast."""
    seconds = {
        case.name: case.timing.median for run in runs[::-1] for case in chart.cases(run) if case.timing
    }

    def place(name: Name) -> tuple[int, bool, float]:
        return list(ROLE_COLOURS).index(role(name)), name.variant != "naive", -seconds.get(name, 0)

    return replace(chart, names=tuple(sorted(chart.names, key=place)))


def ladder_remark(case: Case) -> str:
    if case.timing is None:
        return case.status
    share = words.share_of_limit(case)
    where = f", {share} of limit" if share else ", on the host" if "on the host" in case.notes else ""
    if any(note.startswith("launch-bound") for note in case.notes):
        where += ", launch-bound"
    return words.duration(case.timing.median) + where


def passes_limit_in_cache(case: Case) -> bool:
    is_cached = any(note.endswith(("in cache", "partly cached")) for note in case.notes)
    return is_cached and case.counters.get("pct_of_limit", 0) > 105


def draw_ladder(chart: Chart, runs: Sequence[Run]) -> Figure:
    chart = in_ladder_order(chart, runs)
    labels = [clipped(f"{name.variant} {name.value('group')}".strip(), 36) for name in chart.names]
    metric = Metric.suiting(chart, runs)
    shown = runs_in(chart, runs).values()
    if metric.counter and len({run.device for run in shown}) > 1:
        metric = Metric("pct_of_limit")  # on one scale of speed, a CPU's bars would vanish beside a GPU's
    cases = [case for run in shown for case in chart.cases(run)]
    shares = [case.counters["pct_of_limit"] for case in cases if "pct_of_limit" in case.counters]
    is_limit_far = bool(shares) and max(shares) < 10
    note = "The limit is too far off to draw." if is_limit_far else ""
    if any(map(passes_limit_in_cache, cases)):
        note = "The limit is for data in main memory, so data in cache can pass it."
    rows = Rows(chart, runs, labels, note)
    limits = []
    for y, index, case in rows.lines():
        rows.remark(y, ladder_remark(case))
        value, error = metric.value(case), metric.error(case)
        if not value:
            continue
        shade = colour(index) if rows.is_overlay else ROLE_COLOURS[role(case.name)]
        rows.axes.barh(y, value, rows.thickness, color=shade, xerr=error or None, ecolor=INK)
        if metric.counter and not is_limit_far and (percent := case.counters.get("pct_of_limit")):
            limits.append((y, 100 * value / percent))
    roles = dict.fromkeys(role(case.name) for _, _, case in rows.lines() if case.timing)
    legend = rows.run_legend() or [
        (Patch(color=ROLE_COLOURS[name]), name) for name in roles if len(roles) > 1
    ]
    if limits:
        heights, ends = zip(*limits, strict=True)
        rows.axes.barh(heights, ends, rows.thickness, color=PALE, zorder=0.9)
        half = rows.thickness / 2
        rows.axes.vlines(ends, [y - half for y in heights], [y + half for y in heights], color=INK)
        legend.append((Line2D([], [], color=INK, marker="|", markersize=10, linestyle="none"), "limit"))
    rows.axes.set_xlabel(metric.label)
    rows.axes.locator_params(axis="x", nbins=6)
    tick_in_words(rows.axes.xaxis, metric.in_words)
    add_legend(rows.figure, legend)
    return rows.figure


def draw_cases(chart: Chart, runs: Sequence[Run]) -> Figure:
    rows = Rows(chart, runs, [clipped(name.within_fixture) for name in chart.names])
    rows.axes.set(xscale="log", xlabel="time (log scale), lower is faster")
    time = Metric()
    times = [time.value(case) for _, _, case in rows.lines() if case.timing]
    rows.axes.set_xlim(min(times) / 2.3, max(times) * 2.3)
    for y, index, case in rows.lines():
        value, error = time.value(case), time.error(case)
        speed = words.rate(runs[index], case)
        rows.remark(y, f"{words.duration(value)}, {speed}".rstrip(", ") if value else case.status)
        if value:
            rows.dot(y, index, value, value - error, value + error, BLUE)
    rows.axes.tick_params(axis="x", labelsize=8)
    tick_in_words(rows.axes.xaxis, words.duration)
    add_legend(rows.figure, rows.run_legend())
    return rows.figure


def verdict_label(name: Name, runs: Sequence[Run]) -> str:
    cases = [run.cases[name.text] for run in runs if name.text in run.cases]
    changes = {case.comparison.change for case in cases if case.comparison}
    if len(changes) != 1:
        return clipped(name.within_fixture)
    keys = f" ({words.keys(name.keys)})" if name.keys else ""
    return textwrap.fill(clipped(changes.pop() + keys, 150), 58)


def draw_verdicts(chart: Chart, runs: Sequence[Run]) -> Figure:
    rows = Rows(chart, runs, [verdict_label(name, runs) for name in chart.names], "Lines: 95% intervals.")
    rows.axes.set(xscale="log", xlabel="time over the control's (log scale)")
    for y, index, case in rows.lines():
        found = case.comparison
        rows.remark(y, words.verdict(found) if found else case.status)
        if found:
            rows.dot(y, index, found.ratio, found.low, found.high, VERDICT_COLOURS[found.verdict])
    rows.axes.axvline(1, color=INK, linewidth=0.8)
    low, high = rows.axes.get_xlim()
    rows.axes.set_xlim(min(low, 0.44), max(high, 2.3))
    rows.axes.tick_params(labelsize=8)
    tick_in_words(rows.axes.xaxis, words.factor)
    add_legend(rows.figure, rows.run_legend())
    return rows.figure
