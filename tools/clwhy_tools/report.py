"""Writes one self-contained HTML page about runs, and about the counts of --explain_out."""

import argparse
import base64
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from . import words
from .answers import answer, ranked_costs
from .charts import Chart, Kind, plan_charts
from .command import exit_code, replace_file
from .drawing import render
from .explanations import Explanation, parse_explanation
from .loading import load, parse_run, told_apart
from .model import Case, Run, Status, Verdict, grouped
from .questions import QUESTIONS, Question


@dataclass(frozen=True)
class Image:
    chart: Chart
    source: str


def embedded(chart: Chart, runs: Sequence[Run]) -> Image:
    # As an image and not as markup, so that nothing in a plot can act on the page.
    return Image(chart, "data:image/svg+xml;base64," + base64.b64encode(render(chart, runs, "svg")).decode())


def images_for(question: Question, images: list[Image]) -> list[Image]:
    """The question's own plots; from a filtered run, whichever shows the cases that it has."""

    def fullest(pattern: str) -> list[Image]:
        matches = [image for image in images if re.match(pattern, image.chart.stem)]
        return sorted(matches, key=lambda image: -len(image.chart.names))[:1]

    own = list(dict.fromkeys(image for pattern in question.plots for image in fullest(pattern)))
    cases = re.compile("|".join(f"{question.fixture}/{figure.pattern}" for figure in question.figures))
    return own or [image for image in images if any(cases.match(name.text) for name in image.chart.names)][:1]


def tally(cases: list[Case]) -> dict[str, int]:
    """How many cases gave no clear result, by reason."""
    totals = Counter[str](case.comparison.verdict if case.comparison else case.status for case in cases)
    return {
        word: totals[word] for word in (Status.FAILED, Status.SKIPPED, Verdict.INCONCLUSIVE) if totals[word]
    }


def cautions(run: Run) -> list[str]:
    notes = {note for case in run.cases.values() for note in case.notes}
    conditions = {
        "A quick run: small sizes fit in cache and are close to launch overhead, so effects can look "
        "smaller than they are.": run.context.get("quick") == "True",
        "The device is a simulator, so its times say nothing about hardware.": run.kind == "SIMULATOR",
        "Some cases beat a ceiling by more than is possible; see their notes below.": any(
            note.startswith("impossible") for note in notes
        ),
        "Some event times disagree with the host's clock; see the notes below.": any(
            "disagree with the host clock" in note for note in notes
        ),
    }
    return [text for text, applies in conditions.items() if applies]


def build_page(runs: Sequence[Run], explanations: Sequence[Explanation]) -> str:
    # The page gives verdicts as tables, which can be searched and read aloud.
    images = [embedded(chart, runs) for chart in plan_charts(runs) if chart.kind != Kind.VERDICTS]
    cases = [(run, case) for run in runs for case in run.cases.values()]
    fixtures = {
        fixture: {run: [case for _, case in own] for run, own in grouped(pairs, lambda pair: pair[0]).items()}
        for fixture, pairs in grouped(cases, lambda pair: pair[1].name.fixture).items()
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clwhy_tools"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(words=words, tally=tally, cautions=cautions, log=math.log)
    return environment.get_template("report.html").render(
        runs=runs,
        explanations=explanations,
        costs={run: ranked_costs(run) for run in runs},
        questions=[
            (question, [answer(question, run) for run in runs], images_for(question, images))
            for question in QUESTIONS
        ],
        fixtures=fixtures,
        anchors={fixture: number for number, fixture in enumerate(fixtures, 1)},
        images=grouped(images, lambda image: image.chart.fixture),
    )


def parse_either(title: str, document: Any) -> Run | Explanation:
    is_counts = isinstance(document, dict) and "explain_format" in document
    return parse_explanation(title, document) if is_counts else parse_run(title, document)


def report(paths: list[Path], output: Path) -> int:
    files = [load(path, parse_either) for path in paths]
    runs = told_apart([file for file in files if isinstance(file, Run)])
    explanations = [file for file in files if isinstance(file, Explanation)]
    replace_file(output, build_page(runs, explanations).encode(), paths)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULT.json")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    options = parser.parse_args()
    return exit_code(lambda: report(options.results, options.output))
