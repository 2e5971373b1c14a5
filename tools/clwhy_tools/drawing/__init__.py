"""Turns a chart into an image."""

import io
import warnings
from collections.abc import Sequence

from ..charts import Chart, Kind
from ..model import Run
from .curves import draw_sweep
from .heat_map import draw_groups
from .roofline import draw_roofline
from .rows import draw_cases, draw_ladder, draw_verdicts
from .style import house_style, settle_layout

DRAW = {
    Kind.LADDER: draw_ladder,
    Kind.GROUPS: draw_groups,
    Kind.SWEEP: draw_sweep,
    Kind.CASES: draw_cases,
    Kind.VERDICTS: draw_verdicts,
    Kind.ROOFLINE: draw_roofline,
}


def render(chart: Chart, runs: Sequence[Run], image_format: str) -> bytes:
    image = io.BytesIO()
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the box drawn in its place says as much
        figure = DRAW[chart.kind](chart, runs)
        settle_layout(figure)
        # Without a date, the same results give the same file.
        figure.savefig(image, format=image_format, metadata={"Date": None})
    return image.getvalue()
