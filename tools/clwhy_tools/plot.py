"""Draws the plots of one run, or of several overlaid."""

import argparse
from fnmatch import fnmatchcase
from pathlib import Path

from .charts import plan_charts
from .command import Refusal, exit_code, printable, replace_file
from .drawing import render
from .loading import load_runs


def plot(paths: list[Path], folder: Path, image_format: str, only: list[str]) -> int:
    runs = load_runs(paths)
    charts = plan_charts(runs)
    if not charts:
        raise Refusal("nothing to plot: every case was skipped, failed or not reached")
    for pattern in only:
        if not any(fnmatchcase(chart.stem, pattern) for chart in charts):
            raise Refusal(f"no plot of these results is named {pattern}")
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder}: not a folder")
    for chart in charts:
        if not only or any(fnmatchcase(chart.stem, pattern) for pattern in only):
            path = folder / f"{chart.stem}.{image_format}"
            replace_file(path, render(chart, runs, image_format), paths)
            print(printable(str(path)))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULT.json")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--format", choices=("png", "svg"), default="png")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="GLOB",
        help="draw only the plots so named, without the extension; may be repeated",
    )
    options = parser.parse_args()
    return exit_code(lambda: plot(options.results, options.output, options.format, options.only))
