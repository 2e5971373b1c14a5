"""Plots with a row for each case: ladders, times and verdicts."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .. import words
from ..charts import Chart
from ..model import Bound, Case, Identity, Residency, Role, Run, Step, Verdict
from .style import (
    BLUE,
    GREY,
    INK,
    LONGEST_DESCRIPTION,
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
    relative_error,
    runs_in,
    tick_in_words,
)

VERDICT_COLOURS = {
    Verdict.SLOWER: VERMILION,
    Verdict.FASTER: BLUE,
    Verdict.SAME: GREY,
    Verdict.INCONCLUSIVE: ORANGE,
}
BAR_COLOURS = {"variant": SKY, "tuned": BLUE, "baseline": ORANGE}
DESCRIPTION_WIDTH = 48


def descriptions(chart: Chart) -> list[str]:
    """For each row, what its case is, unless an earlier row says the same of the same variant."""
    first_rows = {(one.variant, one.description): one for one in reversed(chart.ids)}
    return [
        textwrap.fill(clipped(one.description, LONGEST_DESCRIPTION), DESCRIPTION_WIDTH)
        if first_rows[one.variant, one.description] == one and not one.is_comparison
        else ""
        for one in chart.ids
    ]


class Rows:
    """Axes with a labelled row for each of a chart's cases, and a line within it for each run."""

    def __init__(self, chart: Chart, runs: Sequence[Run], labels: list[str], note: str = "") -> None:
        self.chart, self.runs, self.is_overlay = chart, runs_in(chart, runs), len(runs) > 1
        captions = descriptions(chart)
        # In lines of text. A row is as tall as its label and description need.
        self.heights = [
            max(len(self.runs), 1 + 0.6 * label.count("\n") + 0.55 * len(caption.splitlines()))
            for label, caption in zip(labels, captions, strict=True)
        ]
        self.middles = [
            end - height / 2 for end, height in zip(accumulate(self.heights), self.heights, strict=True)
        ]
        self.figure = new_figure(chart, runs, 1 + 0.25 * sum(self.heights), note)
        self.axes: Axes = self.figure.add_subplot()
        ticks = [
            y - 0.275 * len(caption.splitlines()) for y, caption in zip(self.middles, captions, strict=True)
        ]
        self.axes.set_yticks(ticks, labels, size=9)
        for y, caption in zip(ticks, captions, strict=True):
            if caption:
                self.caption(y, caption)
        self.axes.set_ylim(sum(self.heights), 0)
        self.axes.tick_params(axis="y", length=0)
        self.axes.grid(axis="x")
        self.thickness = 0.76

    def lines(self) -> Iterator[tuple[float, int, Case]]:
        """The height, the run's index and the case of each line."""
        middles = dict(zip(self.chart.ids, self.middles, strict=True))
        for place, (index, run) in enumerate(self.runs.items()):
            for case in self.chart.cases(run):
                yield middles[case.id] + (place - (len(self.runs) - 1) / 2) * self.thickness, index, case

    def caption(self, y: float, text: str) -> None:
        self.axes.annotate(
            text,
            (0, y),
            (-3.5, -7),
            xycoords=self.axes.get_yaxis_transform(),
            textcoords="offset points",
            ha="right",
            va="top",
            size=7.5,
            color=GREY,
        )

    def remark(self, y: float, text: str) -> None:
        self.axes.text(1.015, y, text, transform=self.axes.get_yaxis_transform(), va="center", size=8.5)

    def dot(self, y: float, index: int, x: float, low: float, high: float, own_colour: str) -> None:
        shade = colour(index) if self.is_overlay else own_colour
        self.axes.plot([low, high], [y, y], color=shade)
        self.axes.plot(x, y, MARKERS[index % len(MARKERS)], color=shade, markersize=5)

    def run_legend(self) -> list[tuple[Artist, str]]:
        return [
            (Patch(color=colour(index)), clipped(run.title, 32))
            for index, run in self.runs.items()
            if self.is_overlay
        ]


def bar_kind(identity: Identity) -> str:
    if identity.role == Role.BASELINE:
        return "baseline"
    return "tuned" if identity.step == Step.LAST else "variant"


def in_ladder_order(chart: Chart, runs: Sequence[Run]) -> Chart:
    """By kind, with the first step on top, and then from slow to fast."""
    seconds = {case.id: case.timing.median for run in runs[::-1] for case in chart.cases(run) if case.timing}

    def place(one: Identity) -> tuple[int, bool, float]:
        return list(BAR_COLOURS).index(bar_kind(one)), one.step != Step.FIRST, -seconds.get(one, 0)

    return replace(chart, ids=tuple(sorted(chart.ids, key=place)))


def ladder_remark(case: Case) -> str:
    if case.timing is None:
        return case.status
    parts = [words.duration(case.timing.median)]
    if share := words.share_of_limit(case):
        parts.append(f"{share} of limit")
    if case.bound in (Bound.ON_HOST, Bound.LAUNCH, Bound.IMPOSSIBLE):
        parts.append(case.bound)
    return ", ".join(parts)


def passes_limit_in_cache(case: Case) -> bool:
    is_cached = case.residency in (Residency.IN_CACHE, Residency.PARTLY_CACHED)
    return is_cached and case.counters.get("pct_of_limit", 0) > 105


def add_bars(rows: Rows, length: Callable[[int, Case], float]) -> list[tuple[Artist, str]]:
    """Takes a bar's length from its run's index and its case, and returns the legend."""
    for y, index, case in rows.lines():
        rows.remark(y, ladder_remark(case))
        if value := length(index, case):
            shade = colour(index) if rows.is_overlay else BAR_COLOURS[bar_kind(case.id)]
            error = value * relative_error(case)
            rows.axes.barh(y, value, rows.thickness, color=shade, xerr=error or None, ecolor=INK)
    kinds = dict.fromkeys(bar_kind(case.id) for _, _, case in rows.lines() if case.timing)
    return rows.run_legend() or [(Patch(color=BAR_COLOURS[kind]), kind) for kind in kinds if len(kinds) > 1]


def add_limits(rows: Rows, metric: Metric) -> list[tuple[Artist, str]]:
    limits = [
        (y, 100 * metric.value(case) / percent)
        for y, _, case in rows.lines()
        if (percent := case.counters.get("pct_of_limit"))
    ]
    if not limits:
        return []
    heights, ends = zip(*limits, strict=True)
    rows.axes.barh(heights, ends, rows.thickness, color=PALE, zorder=0.9)
    half = rows.thickness / 2
    rows.axes.vlines(ends, [y - half for y in heights], [y + half for y in heights], color=INK)
    return [(Line2D([], [], color=INK, marker="|", markersize=10, linestyle="none"), "limit")]


def ladder_of_one_device(chart: Chart, runs: Sequence[Run], labels: list[str]) -> Figure:
    metric = Metric.suiting(chart, runs)
    cases = [case for run in runs for case in chart.cases(run)]
    shares = [case.counters["pct_of_limit"] for case in cases if "pct_of_limit" in case.counters]
    is_limit_far = bool(shares) and max(shares) < 10
    note = "The limit is too far off to draw." if is_limit_far else ""
    if any(map(passes_limit_in_cache, cases)):
        note = "The limit is for data in main memory, so data in cache can pass it."
    rows = Rows(chart, runs, labels, note)
    legend = add_bars(rows, lambda _, case: metric.value(case))
    if metric.counter and not is_limit_far:
        legend += add_limits(rows, metric)
    rows.axes.set_xlabel(metric.label)
    rows.axes.locator_params(axis="x", nbins=5)
    tick_in_words(rows.axes.xaxis, metric.in_words)
    add_legend(rows.figure, legend)
    return rows.figure


def ladder_of_several_devices(chart: Chart, runs: Sequence[Run], labels: list[str]) -> Figure:
    """On any one scale of time or rate, one device's bars would vanish beside another's."""
    rows = Rows(chart, runs, labels, "Each run has its own scale: compare devices by the times on the right.")
    fastest = {
        index: min((case.timing.median for case in chart.cases(run) if case.timing), default=0)
        for index, run in rows.runs.items()
    }
    legend = add_bars(
        rows, lambda index, case: 100 * fastest[index] / case.timing.median if case.timing else 0
    )
    rows.axes.set_xlabel("speed (% of each run's fastest)")
    add_legend(rows.figure, legend)
    return rows.figure


def draw_ladder(chart: Chart, runs: Sequence[Run]) -> Figure:
    chart = in_ladder_order(chart, runs)
    labels = [clipped(f"{one.variant} {one.group}".strip(), 36) for one in chart.ids]
    devices = {(run.device, run.context.get("platform")) for run in runs_in(chart, runs).values()}
    draw = ladder_of_several_devices if len(devices) > 1 else ladder_of_one_device
    return draw(chart, runs, labels)


def draw_cases(chart: Chart, runs: Sequence[Run]) -> Figure:
    rows = Rows(chart, runs, [clipped(words.variant_at(one)) for one in chart.ids])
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


def verdict_label(identity: Identity, runs: Sequence[Run]) -> str:
    changes = {run.cases[identity.name].change for run in runs if identity.name in run.cases} - {""}
    if len(changes) != 1:
        return clipped(words.variant_at(identity))
    return textwrap.fill(clipped(words.with_keys(changes.pop(), identity.keys), 150), 58)


def draw_verdicts(chart: Chart, runs: Sequence[Run]) -> Figure:
    rows = Rows(chart, runs, [verdict_label(one, runs) for one in chart.ids], "Lines: 95% intervals.")
    rows.axes.set(xscale="log", xlabel="time vs the control's (log scale)")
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
