"""Scores --explain on the pairs, by the real times in a score of --why."""

import json
import statistics
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import words
from .command import Refusal, printable, replace_file
from .diagnoses import Place, parse_places, positive
from .fields import Fields, Row
from .markdown_tables import escaped, markdown
from .pairs import Pair
from .score_file import Measurements
from .score_runs import Bench, exactly
from .score_tables import met, share
from .scoring import COSTLY, HARMLESS

FORMAT_VERSION = 1
RIGHT_SHARE = 0.85
ALARM_SHARE = 0.15

# The pairs are labelled with the kinds of --why.
AS_IN_WHY = {
    "bank_conflict": "bank_conflicts",
    "constant": "constant_memory",
    "division": "built_ins",
    "few_work_items": "underfilled",
    "integer_division": "run_time_arguments",
    "misaligned": "uncoalesced",
    "partial_warps": "group_shape",
    "reloads": "aliasing",
    "small_groups": "group_shape",
    "split_vector": "array_of_structs",
    "store_in_loop": "aliasing",
}


@dataclass(frozen=True)
class Explained:
    kind: str  # of the first major finding, if there is one
    places: list[Place]
    estimated_seconds: float


@dataclass(frozen=True)
class ExplainedPair:
    name: str
    kinds: tuple[str, ...]
    slow_lines: list[Place]
    real_gain: float
    real_seconds: float
    slow: Explained
    fixed: Explained

    @property
    def is_right(self) -> bool:
        is_there = not self.slow_lines or not set(self.slow_lines).isdisjoint(self.slow.places)
        return is_there and not {self.slow.kind, AS_IN_WHY.get(self.slow.kind)}.isdisjoint(self.kinds)


@dataclass(frozen=True)
class ExplainScore:
    device: str
    pairs: list[ExplainedPair]


def first_of(case: Row) -> Explained:
    major = [finding for finding in case["findings"] if not finding["minor"]]
    places = parse_places(Fields("a finding", major[0]), "places") if major else []
    return Explained(major[0]["kind"] if major else "", places, case["estimated_seconds"])


def explain_pairs(bench: Bench, pairs: list[Pair], real: Measurements, output: Path) -> None:
    measured = {(row.name, row.digest): row for row in real.pairs}
    rows = []
    for pair in pairs:
        row = measured.get((pair.name, pair.digest))
        if not row or not row.real_gain or not row.diagnosis or not row.diagnosis.seconds:
            raise Refusal(f"the score of --why has no times of {pair.name} as it is now")
        flags = ["--explain", exactly([pair.slow, pair.fixed])]
        cases = bench.output(flags, "--explain_out", pair.folder, lambda _, file: file["cases"])
        slow, fixed = (
            {case["name"]: first_of(case) for case in cases}[name] for name in (pair.slow, pair.fixed)
        )
        labels = pair.labels
        rows.append(
            ExplainedPair(
                pair.name, labels.kinds, labels.slow_lines, row.real_gain, row.diagnosis.seconds, slow, fixed
            )
        )
        print(
            printable(f"{len(rows)}/{len(pairs)} {pair.name}: {slow.kind or 'no finding'}"), file=sys.stderr
        )
    document = {"explain_score_format": FORMAT_VERSION} | asdict(ExplainScore(real.device, rows))
    replace_file(output, (json.dumps(document, indent=1) + "\n").encode())


def parse_explained(row: Fields) -> Explained:
    return Explained(row.text("kind"), parse_places(row, "places"), positive(row, "estimated_seconds"))


def parse_explain_score(_: str, document: Any) -> ExplainScore:
    if not isinstance(document, dict) or document.get("explain_score_format") != FORMAT_VERSION:
        raise Refusal("not a file of score-why explain")
    file = Fields("the file", document)
    pairs = [
        ExplainedPair(
            row.text("name"),
            row.texts("kinds"),
            parse_places(row, "slow_lines"),
            positive(row, "real_gain"),
            positive(row, "real_seconds"),
            parse_explained(row.part("slow")),
            parse_explained(row.part("fixed")),
        )
        for row in file.parts("pairs")
    ]
    return ExplainScore(file.text("device"), pairs)


def explain_table(score: ExplainScore) -> str:
    costly = [pair for pair in score.pairs if pair.real_gain >= COSTLY]
    missed = [f"{pair.name} ({pair.slow.kind or 'no finding'})" for pair in costly if not pair.is_right]
    sound = {f"{pair.name}/slow": pair.slow for pair in score.pairs if pair.real_gain < HARMLESS}
    sound |= {f"{pair.name}/fixed": pair.fixed for pair in score.pairs}
    alarms = [f"{name} ({one.kind})" for name, one in sound.items() if one.kind]
    ratios = [pair.slow.estimated_seconds / pair.real_seconds for pair in score.pairs]
    ratios += [pair.fixed.estimated_seconds * pair.real_gain / pair.real_seconds for pair in score.pairs]
    errors = [max(ratio, 1 / ratio) for ratio in ratios]
    right = len(costly) - len(missed)
    table = markdown(
        ["", "target", "measured", "met"],
        [
            [
                "the first finding is the real cause, of a costly kernel",
                f"≥ {RIGHT_SHARE:.0%}",
                share(right, len(costly)),
                met(len(costly), right >= RIGHT_SHARE * len(costly)),
            ],
            [
                "a harmless or fixed kernel gets a major finding",
                f"≤ {ALARM_SHARE:.0%}",
                share(len(alarms), len(sound)),
                met(len(sound), len(alarms) <= ALARM_SHARE * len(sound)),
            ],
            [
                "the estimated time is within a factor of two",
                "",
                share(sum(error <= 2 for error in errors), len(errors)),
                "",
            ],
        ],
    )
    median = words.factor(statistics.median(errors or [1]))
    notes = [f"Judged by times on {score.device}. The median estimate is off by {median}."]
    notes += [
        f"{head}: {', '.join(names)}." for head, names in (("Missed", missed), ("Alarms", alarms)) if names
    ]
    return table + "\n" + "".join(f"- {escaped(note)}\n" for note in notes)
