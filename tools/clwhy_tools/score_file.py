"""Reads and writes the file of measurements that --why is scored from."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from .command import Refusal
from .diagnoses import Diagnosis, parse_diagnosis, parse_places, positive_or_none
from .fields import Fields, Row
from .pairs import Labels, parse_labels

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Measurement:
    name: str
    digest: str
    labels: Labels
    real_gain: float | None
    why: Row | None  # the case as --why_out has it, so that a later score can use any field
    commit: str  # of the program that diagnosed it
    error: str  # why the gain or the case is missing

    @property
    def diagnosis(self) -> Diagnosis | None:
        return None if self.why is None else parse_diagnosis(Fields(self.name, self.why))


@dataclass(frozen=True)
class Measurements:
    device: str
    pair_count: int  # of all pairs, so that a part cannot pass for the whole
    pairs: list[Measurement]

    @property
    def is_complete(self) -> bool:
        return len(self.pairs) >= self.pair_count


def encoded(score: Measurements) -> bytes:
    rows = [
        {
            "name": pair.name,
            "digest": pair.digest,
            "kinds": pair.labels.kinds,
            "harmless": pair.labels.meant_harmless,
            "slow_lines": [asdict(place) for place in pair.labels.slow_lines],
            "real_gain": pair.real_gain,
            "commit": pair.commit,
            "error": pair.error,
            "why": pair.why,
        }
        for pair in score.pairs
    ]
    head = {"why_score_format": FORMAT_VERSION, "device": score.device, "pair_count": score.pair_count}
    return (json.dumps(head | {"pairs": rows}, indent=1) + "\n").encode()


def parse_measurements(_: str, document: Any) -> Measurements:
    if not isinstance(document, dict) or "why_score_format" not in document:
        raise Refusal("not a file of score-why measure")
    file = Fields("the file", document)
    if (version := file.count("why_score_format")) != FORMAT_VERSION:
        raise Refusal(f"its why_score_format is {version}, and these tools read {FORMAT_VERSION}")
    pairs = [parse_measurement(Fields(row.text("name"), row.row)) for row in file.parts("pairs")]
    return Measurements(file.text("device"), file.count("pair_count"), pairs)


def parse_measurement(row: Fields) -> Measurement:
    why = None if row.row.get("why") is None else row.part("why")
    if why is not None:
        parse_diagnosis(why)  # to refuse a damaged one while the file's name is known
    return Measurement(
        name=row.text("name"),
        digest=row.text("digest"),
        labels=parse_labels(row, parse_places(row, "slow_lines")),
        real_gain=positive_or_none(row, "real_gain"),
        why=None if why is None else why.row,
        commit=row.text("commit", ""),
        error=row.text("error", ""),
    )
