"""Reads and writes the scores of --why and --explain. Their files differ, and are read into one type."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from clwhy_tools.command import Refusal
from clwhy_tools.diagnoses import parse_diagnosis
from clwhy_tools.fields import Fields, Row
from clwhy_tools.findings import Evidence, Finding, Gain, Mode, parse_places
from clwhy_tools.loading import load

from .pairs import Labels, Pair, parse_labels

FORMAT_VERSION = 1
PROSE = ("text", "title", "advice", "host", "gives_up")


@dataclass(frozen=True)
class Answer:
    """What a mode said of one kernel."""

    findings: list[Finding]  # the major ones, best first
    combined_speedup: float | None = None
    estimated_seconds: float | None = None
    patch_speedup: float = 1


@dataclass(frozen=True)
class ScoredPair:
    name: str
    labels: Labels
    real_gain: float | None
    real_seconds: float | None  # of the slow kernel
    slow: Answer | None
    fixed: Answer | None  # only --explain is asked about the fixed kernel
    failure: str
    row: Row  # as the file has it, so that a rewritten file loses no field


@dataclass(frozen=True)
class Score:
    mode: Mode
    device: str
    pair_count: int  # of all pairs, so that a part cannot pass for the whole
    pairs: list[ScoredPair]

    @property
    def is_complete(self) -> bool:
        return len(self.pairs) >= self.pair_count


def format_key(mode: Mode) -> str:
    return f"{mode}_score_format"


def encoded(score: Score) -> bytes:
    head: Row = {format_key(score.mode): FORMAT_VERSION, "device": score.device}
    if score.mode == Mode.WHY:  # a score of --explain is only ever written whole
        head["pair_count"] = score.pair_count
    return (json.dumps(head | {"pairs": [pair.row for pair in score.pairs]}, indent=1) + "\n").encode()


def why_labels(pair: Pair) -> Row:
    lines = [asdict(place) for place in pair.labels.slow_lines]
    origin = {"origin": asdict(pair.labels.origin)} if pair.labels.origin else {}
    return {"kinds": list(pair.labels.kinds), "harmless": pair.meant_harmless, "slow_lines": lines} | origin


def without_prose(value: Any) -> Any:
    """A diagnosis quotes the kernel, and a score must hold nothing of someone else's source."""
    if isinstance(value, dict):
        return {key: "" if key in PROSE else without_prose(part) for key, part in value.items()}
    return [without_prose(part) for part in value] if isinstance(value, list) else value


def why_pair(pair: Pair, real_gain: float | None, case: Row | None, commit: str, error: str) -> ScoredPair:
    """The case is as --why_out has it. The error says why it or the gain is missing."""
    if case and pair.labels.origin:
        case = without_prose(case | {"harmless": [], "not_tried": []})
    outcome = {"real_gain": real_gain, "commit": commit, "error": error, "why": case}
    return parse_pair({"name": pair.name, "digest": pair.digest} | why_labels(pair) | outcome, Mode.WHY)


def relabelled(scored: ScoredPair, pair: Pair) -> ScoredPair:
    return parse_pair(scored.row | why_labels(pair), Mode.WHY)


def explain_pair(pair: Pair, real: ScoredPair, slow: Answer, fixed: Answer) -> ScoredPair:
    def first_finding(answer: Answer) -> Row:
        kind, places = (answer.findings[0].kind, answer.findings[0].places) if answer.findings else ("", [])
        lines = [asdict(place) for place in places]
        return {"kind": kind, "places": lines, "estimated_seconds": answer.estimated_seconds}

    row = {
        "name": pair.name,
        "kinds": list(pair.labels.kinds),
        "slow_lines": [asdict(place) for place in pair.labels.slow_lines],
        "real_gain": real.real_gain,
        "real_seconds": real.real_seconds,
        "slow": first_finding(slow),
        "fixed": first_finding(fixed),
    }
    return parse_pair(row, Mode.EXPLAIN)


def parse_score(_: str, document: Any) -> Score:
    modes = [mode for mode in Mode if isinstance(document, dict) and format_key(mode) in document]
    if not modes:
        raise Refusal("not a file of score-why")
    mode, file = modes[0], Fields("the file", document)
    file.require_format(format_key(mode), FORMAT_VERSION)
    pairs = [parse_pair(pair.row, mode) for pair in file.parts("pairs")]
    return Score(
        mode, file.text("device"), file.count("pair_count") if mode == Mode.WHY else len(pairs), pairs
    )


def load_score(path: Path, mode: Mode) -> Score:
    score = load(path, parse_score)
    if score.mode != mode:
        raise Refusal(f"{path}: it is a score of --{score.mode}, not of --{mode}")
    return score


def parse_pair(row: Row, mode: Mode) -> ScoredPair:
    name = Fields('"pairs" of the file', row).text("name")
    pair = Fields(name, row)
    labels = parse_labels(pair, parse_places(pair, "slow_lines"))
    if mode == Mode.EXPLAIN:
        slow, fixed = parse_first_finding(pair.part("slow")), parse_first_finding(pair.part("fixed"))
        return ScoredPair(
            name, labels, pair.positive("real_gain"), pair.positive("real_seconds"), slow, fixed, "", row
        )
    gain, error = pair.positive_or_none("real_gain"), pair.text("error", "")
    if row.get("why") is None:
        return ScoredPair(name, labels, gain, None, None, None, error, row)
    case = parse_diagnosis(pair.part("why"))
    answer = Answer(
        case.findings,
        combined_speedup=case.combined.gain.speedup if case.combined else None,
        patch_speedup=(case.best_fix and case.best_fix.gain.speedup) or 1,
    )
    failure = error or (f"{case.status}: {case.reason}" if case.reason else "")
    return ScoredPair(name, labels, gain, case.seconds, answer, None, failure, row)


def parse_first_finding(row: Fields) -> Answer:
    first = Finding(row.text("kind"), parse_places(row, "places"), Gain(Evidence.ESTIMATE))
    return Answer([first] if first.kind else [], estimated_seconds=row.positive("estimated_seconds"))
