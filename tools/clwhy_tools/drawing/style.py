"""The look that all plots share, and the quantity that a plot shows."""

import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from .. import words
from ..charts import Chart, Kind
from ..model import Bound, Case, Residency, Run, Status

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, _ = COLOURS
INK, GREY, PALE = "#1c2430", "#66707d", "#e6e9ee"
MARKERS = "osD^vPX"
Dashes = Literal["-", "--", ":", "-."]
DASHES: tuple[Dashes, ...] = ("-", "--", ":", "-.")
WIDTH_INCHES = 8
LONGEST_DESCRIPTION = 160


def house_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "text.parse_math": False,  # a $ in a name is a $
            "text.usetex": False,
            "svg.fonttype": "none",
            "svg.hashsalt": "clwhy",
            "figure.dpi": 120,
            "savefig.dpi": "figure",
            "font.size": 10,
            "text.color": INK,
            "axes.edgecolor": GREY,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "grid.color": PALE,
            "legend.frameon": False,
            "legend.fontsize": 9,
        }
    )


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def clipped(text: str, width: int = 44) -> str:
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def runs_in(chart: Chart, runs: Sequence[Run]) -> dict[int, Run]:
    """Those with a case to show, by their place among all, which gives a run one look in every plot."""
    return {index: run for index, run in enumerate(runs) if chart.cases(run)}


def run_line(run: Run, is_one_of_several: bool) -> str:
    flaws = {"simulated: not hardware times": run.is_simulated, "incomplete run": not run.is_complete}
    device = clipped(f"{run.title}: {run.device}" if is_one_of_several else run.device, 80)
    return device + "".join(f" ({flaw})" for flaw, applies in flaws.items() if applies)


def new_figure(chart: Chart, runs: Sequence[Run], height: float, note: str = "") -> Figure:
    shown = runs_in(chart, runs).values()
    lines = [run_line(run, len(runs) > 1) for run in shown]
    if chart.kind in (Kind.LADDER, Kind.SWEEP, Kind.CASES) and any(
        case.timing and case.timing.repetitions > 1 for run in shown for case in chart.cases(run)
    ):
        note += " Error bars: one standard deviation over repetitions."
    lines += textwrap.wrap(note.strip(), 115)
    header = 0.42 + 0.16 * len(lines)
    total = height + header
    figure = Figure(figsize=(WIDTH_INCHES, total))
    FigureCanvasAgg(figure)  # keeps one renderer for measuring text
    figure.set_layout_engine("constrained", rect=(0.005, 0, 0.985, height / total))
    figure.text(0.015, 1 - 0.1 / total, clipped(chart.title, 72), size=12, weight="bold", va="top")
    figure.text(0.015, 1 - 0.36 / total, "\n".join(lines), size=8.5, color=GREY, va="top", linespacing=1.3)
    return figure


def settle_layout(figure: Figure) -> None:
    """Fixes where the axes are. It also spares saving a trial drawing of everything."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    if entries:
        labels = [textwrap.fill(clipped(label, LONGEST_DESCRIPTION), 105) for _, label in entries]
        fits = sum(len(label) + 8 for label in labels) < 110
        columns = len(labels) if fits else max(1, 110 // (max(map(len, labels)) + 8))
        figure.legend([handle for handle, _ in entries], labels, loc="outside lower center", ncols=columns)


def tick_in_words(axis: Axis, in_words: Callable[[float], str]) -> None:
    if axis.get_scale() == "log":
        low, high = sorted(axis.get_view_interval())
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)
        axis.set_major_locator(LogLocator(subs=steps, numticks=12))
        axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: in_words(value) if value else "0"))


def stopped_note(chart: Chart, runs: Sequence[Run]) -> str:
    totals = Counter(case.status for run in runs for case in chart.cases(run))
    parts = [f"{totals[status]} {status}" for status in (Status.FAILED, Status.SKIPPED) if totals[status]]
    return f"Not drawn: {', '.join(parts)}." if parts else ""


def is_on_roofline(case: Case) -> bool:
    is_cached = case.residency in (Residency.IN_CACHE, Residency.PARTLY_CACHED)
    return "pct_of_limit" in case.counters or case.bound == Bound.UNKNOWN or is_cached


@dataclass(frozen=True)
class Metric:
    counter: str = ""  # time, if empty

    @classmethod
    def suiting(cls, chart: Chart, runs: Sequence[Run]) -> "Metric":
        measured = [(run, case) for run in runs for case in chart.cases(run) if case.timing]
        if measured and all("latency_ns" in case.counters for _, case in measured):
            return cls("latency_ns")
        if not any(is_on_roofline(case) for _, case in measured):
            return cls()  # off the roofline, a rate would say nothing that the time does not
        for counter, _ in Counter(words.rate_counter(run, case) for run, case in measured).most_common():
            if all(case.counters.get(counter) for _, case in measured):
                return cls(counter)
        return cls()

    @property
    def label(self) -> str:
        known = {
            "": "time, lower is faster",
            "latency_ns": "ns per dependent step, lower is faster",
            "GBps": "useful GB/s, higher is faster",
            "GFLOPS": "nominal GFLOPS, higher is faster",
        }
        return known.get(self.counter, f"{clipped(words.unit(self.counter))}, higher is faster")

    def in_words(self, value: float) -> str:
        if not self.counter:
            return words.duration(value)
        return words.count(value) if self.counter.endswith("_per_second") else words.number(value)

    def value(self, case: Case) -> float:
        if case.timing is None:
            return 0
        return case.counters.get(self.counter, 0) if self.counter else case.timing.median

    def error(self, case: Case) -> float:
        return self.value(case) * relative_error(case)


def relative_error(case: Case) -> float:
    # Capped, so that a bar's lower end stays above zero.
    return min(case.timing.deviation / case.timing.mean, 0.99) if case.timing else 0
