"""Puts a label beside each point of a scatter plot, clear of the other labels, the points and a line."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Bbox

from .style import GREY

FONT_SIZE = 7
LETTER_WIDTH = 0.6 * FONT_SIZE
LINE_HEIGHT = 1.2 * FONT_SIZE
MARKER_RADIUS = 4.5
# In lines above the point, nearest first.
RISES = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5)


def label_points(axes: Axes, labels: list[tuple[float, float, str]], line: Line2D, dpi: float) -> None:
    """The figure's layout must be final. Lengths here are in typographic points."""
    scale = 72 / dpi
    frame = Bbox(axes.bbox.get_points() * scale)
    spots = [axes.transData.transform((x, y)) * scale for x, y, _ in labels]
    taken = [Bbox([spot - MARKER_RADIUS + 1, spot + MARKER_RADIUS - 1]) for spot in spots]
    path = line.get_path().transformed(axes.transData + Affine2D().scale(scale))

    def badness(box: Bbox) -> int:
        is_inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
        crosses_line = path.intersects_bbox(box, filled=False)
        return 2 * box.count_overlaps(taken) + crosses_line + (0 if is_inside else 4)

    for (x, y, text), (across, up) in zip(labels, spots, strict=True):
        width = LETTER_WIDTH * len(text)
        boxes = {
            (side, rise): Bbox.from_bounds(
                across + side * (MARKER_RADIUS + 2 * abs(rise)) + (side - 1) * width / 2,
                up + (rise - 0.5) * LINE_HEIGHT,
                width,
                LINE_HEIGHT,
            )
            for rise in RISES
            for side in (1, -1)
        }
        side, rise = min(boxes, key=lambda place: badness(boxes[place]))
        box = boxes[side, rise]
        taken.append(box)
        pointer = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 4}
        axes.annotate(
            text,
            (x, y),
            ((box.x0 if side > 0 else box.x1) - across, rise * LINE_HEIGHT),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            size=FONT_SIZE,
            arrowprops=pointer | {"relpos": (side < 0, 0.5)} if rise else None,
        )
