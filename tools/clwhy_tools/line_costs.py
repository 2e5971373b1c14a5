"""Lays what --why measured beside the source."""

import re
from dataclasses import dataclass

from . import words
from .command import printable
from .diagnoses import Diagnosis
from .findings import Finding, Place
from .model import grouped

LONGEST_WHOLE_FILE = 120
CONTEXT_LINES = 5


@dataclass(frozen=True)
class CostedLine:
    number: int
    text: str
    findings: dict[int, Finding]  # by rank
    is_harmless: bool
    is_untried: bool


def listings(case: Diagnosis) -> dict[str, list[CostedLine]]:
    return {file: lines for file in case.sources if (lines := listing(case, file))}


def listing(case: Diagnosis, file: str) -> list[CostedLine]:
    """All of a short file, and of a long one the lines near those that have something to say."""
    # Not splitlines, which also breaks at characters that a compiler does not count.
    source = re.split(r"\r\n|\r|\n", case.sources[file].rstrip("\r\n"))
    ranked = grouped(
        ((place, rank, finding) for rank, finding in enumerate(case.findings, 1) for place in finding.places),
        lambda entry: entry[0],
    )
    harmless = {place for remark in case.harmless if not remark.is_routine for place in remark.places}
    untried = {place for remark in case.not_tried if not remark.is_routine for place in remark.places}
    near = {
        place.line + step
        for place in {*ranked, *harmless, *untried}
        if place.file == file
        for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    }
    lines = []
    for number, text in enumerate(source, 1):
        if len(source) <= LONGEST_WHOLE_FILE or number in near:
            place = Place(file, number)
            findings = {rank: finding for _, rank, finding in ranked.get(place, [])}
            text = printable(text.expandtabs(4))
            lines.append(CostedLine(number, text, findings, place in harmless, place in untried))
    return lines


def bar_percent(finding: Finding, case: Diagnosis) -> float:
    return words.bar_percent(finding.speedup, [other.speedup for other in case.findings])
