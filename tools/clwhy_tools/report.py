"""Writes one self-contained HTML page of runs, captures, and the files of --why, --explain and --describe."""

import argparse
import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from . import line_costs, words
from .answers import Answer, answer
from .captures import Capture, files_in_capture, parse_capture
from .cautions import device_cautions, incompleteness, timing_cautions
from .charts import Chart, Kind, plan_charts
from .command import exit_code, replace_file
from .descriptions import Description, parse_description
from .diagnoses import Diagnoses, parse_diagnoses
from .explanations import Explanation, parse_explanation
from .fields import Fields
from .loading import load, parse_run, told_apart
from .model import Case, Role, Run, Status, Verdict, grouped
from .question_parts import Plot, Question
from .questions import QUESTIONS
from .ranking import factor_of, ranked_costs


@dataclass(frozen=True)
class Image:
    chart: Chart
    source: str


@dataclass(frozen=True)
class Section:
    """A question, with the answer of each run that has its cases."""

    number: int
    question: Question
    answers: list[Answer]
    images: list[Image]


def embedded(chart: Chart, runs: Sequence[Run]) -> Image:
    from .drawing import render  # here, since a page without plots need not wait for Matplotlib

    # As an image and not as markup, so that nothing in a plot can act on the page.
    return Image(chart, "data:image/svg+xml;base64," + base64.b64encode(render(chart, runs, "svg")).decode())


def images_for(question: Question, answers: list[Answer], images: list[Image]) -> list[Image]:
    """The question's own plots; from a filtered run, whichever shows the cases that it has."""
    images = [image for image in images if image.chart.fixture == question.fixture]

    def fullest(plot: Plot) -> list[Image]:
        matches = [image for image in images if plot.admits(image.chart)]
        return sorted(matches, key=lambda image: -len(image.chart.ids))[:1]

    own = list(dict.fromkeys(image for plot in question.plots for image in fullest(plot)))
    cases = {case.id for one in answers for _, case in one.figures if case}
    return own or [image for image in images if not cases.isdisjoint(image.chart.ids)][:1]


def question_sections(runs: Sequence[Run], images: list[Image]) -> list[Section]:
    sections = []
    for number, question in enumerate(QUESTIONS, 1):
        if answers := [one for run in runs if (one := answer(question, run)).is_in_run]:
            sections.append(Section(number, question, answers, images_for(question, answers, images)))
    return sections


def tally(cases: list[Case]) -> dict[str, int]:
    """How many cases gave no clear result, by reason."""
    totals = Counter[str](case.comparison.verdict if case.comparison else case.status for case in cases)
    return {
        word: totals[word] for word in (Status.FAILED, Status.SKIPPED, Verdict.INCONCLUSIVE) if totals[word]
    }


def bar_percent(case: Case, run_costs: dict[Role, list[Case]]) -> float:
    return words.bar_percent(factor_of(case), [factor_of(own[0]) for own in run_costs.values()])


@cache
def page_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clwhy_tools"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        line_costs=line_costs,
        tally=tally,
        bar_percent=bar_percent,
        incompleteness=incompleteness,
        device_cautions=device_cautions,
        timing_cautions=timing_cautions,
    )
    return environment.get_template("report.html")


def build_page(
    runs: Sequence[Run],
    explanations: Sequence[Explanation],
    diagnoses: Sequence[Diagnoses],
    descriptions: Sequence[Description] = (),
    captures: Sequence[Capture] = (),
) -> str:
    # The page gives verdicts as tables, which can be searched and read aloud.
    images = [embedded(chart, runs) for chart in plan_charts(runs) if chart.kind != Kind.VERDICTS]
    cases = [(run, case) for run in runs for case in run.cases.values()]
    fixtures = {
        fixture: {run: [case for _, case in own] for run, own in grouped(pairs, lambda pair: pair[0]).items()}
        for fixture, pairs in grouped(cases, lambda pair: pair[1].id.fixture).items()
    }
    return page_template().render(
        runs=runs,
        explanations=explanations,
        diagnoses=diagnoses,
        descriptions=descriptions,
        captures=captures,
        devices=list(
            dict.fromkeys(
                file.device
                for files in (runs, captures, diagnoses, descriptions)
                for file in files
                if file.device
            )
        ),
        costs={run: ranked_costs(run) for run in runs},
        sections=question_sections(runs, images),
        fixtures=fixtures,
        anchors={fixture: number for number, fixture in enumerate(fixtures, 1)},
        images=grouped(images, lambda image: image.chart.fixture),
    )


def parse_any(title: str, document: Any) -> Run | Explanation | Diagnoses | Description | Capture:
    match document:
        case {"capture_format": _}:
            return parse_capture(title, document)
        case {"describe_format": _}:
            return parse_description(Fields("the file", document))
        case {"explain_format": _}:
            return parse_explanation(title, document)
        case {"why_format": _}:
            return parse_diagnoses(title, document)
    return parse_run(title, document)


def report(paths: list[Path], output: Path) -> int:
    paths = [file for path in paths for file in (files_in_capture(path) if path.is_dir() else [path])]
    files = [load(path, parse_any) for path in paths]
    runs = told_apart([file for file in files if isinstance(file, Run)])
    explanations = [file for file in files if isinstance(file, Explanation)]
    diagnoses = [file for file in files if isinstance(file, Diagnoses)]
    descriptions = [file for file in files if isinstance(file, Description)]
    captures = [file for file in files if isinstance(file, Capture)]
    replace_file(output, build_page(runs, explanations, diagnoses, descriptions, captures).encode(), paths)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULT.json", help="or a capture's folder")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    options = parser.parse_args()
    return exit_code(lambda: report(options.results, options.output))
