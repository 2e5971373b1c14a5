"""One variant's times for each shape of work-group."""

import math
from collections.abc import Sequence

from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .. import words
from ..charts import Chart
from ..model import AxisKind, Run, grouped
from .style import INK, LONGEST_DESCRIPTION, clipped, new_figure, tick_in_words

MOST_LABELLED_SHAPES = 128


def flatness(shape: str) -> tuple[float, float]:
    width, height = map(float, shape.split("x")[:2])
    return width / height, width


def draw_groups(chart: Chart, runs: Sequence[Run]) -> Figure:
    shapes = sorted({one.group for one in chart.ids}, key=flatness)
    columns = [
        (run, problem, {case.id.group: case for case in cases})
        for run in runs
        for problem, cases in grouped(chart.cases(run), lambda case: case.id.without(AxisKind.GROUP)).items()
    ]
    step = math.ceil(len(shapes) / MOST_LABELLED_SHAPES)
    description = clipped(chart.description(chart.subject), LONGEST_DESCRIPTION)
    note = f"{clipped(chart.subject)}: {description}" if description else ""
    figure = new_figure(chart, runs, 1.2 + 0.33 * len(shapes) / step, note)
    axes = figure.add_subplot()
    slowdowns = [[math.nan] * len(columns) for _ in shapes]
    texts = []
    for x, (_, _, cases) in enumerate(columns):
        best = min((case.timing.median for case in cases.values() if case.timing), default=1)
        for y, shape in enumerate(shapes):
            case = cases.get(shape)
            if case and case.timing:
                slowdowns[y][x] = case.timing.median / best
                ratio = f" ({words.factor(slowdowns[y][x])})" if len(columns) <= 4 else ""
                texts.append((x, y, words.duration(case.timing.median) + ratio))
            else:
                texts.append((x, y, case.status if case else words.DASH))
    worst = max(2, *(value for row in slowdowns for value in row if not math.isnan(value)))
    image = axes.pcolormesh(slowdowns, cmap="cividis_r", norm=LogNorm(1, worst), edgecolor="white")
    for x, y, text in texts if step == 1 else []:
        shade = "white" if slowdowns[y][x] > worst**0.42 else INK
        axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", size=9, color=shade)
    headings = [
        [run.title] * (len(runs) > 1) + [f"{key}={value}" for key, value in problem]
        for run, problem, _ in columns
    ]
    axes.set_xticks(
        [x + 0.5 for x in range(len(columns))],
        ["\n".join(clipped(line, 20) for line in heading[:5]) for heading in headings],
        size=9 if len(columns) <= 4 else 7,
    )
    axes.set_yticks([y + 0.5 for y in range(0, len(shapes), step)], shapes[::step])
    axes.set(ylim=(len(shapes), 0), ylabel="work-items, width x height")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(image, label="time vs the column's fastest")
    tick_in_words(bar.ax.yaxis, words.factor)
    return figure
