"""Reads the file of --explain_out, and lays its counts beside the source."""

from dataclasses import dataclass
from typing import Any

from .command import Refusal, printable
from .fields import Fields, Row
from .findings import Finding, Mode, parse_findings
from .model import grouped

FORMAT_VERSION = 1
CONTEXT_LINES = 3
UNITS = {
    "global_load": "sectors",
    "global_store": "sectors",
    "local_load": "passes",
    "local_store": "passes",
    "constant_load": "passes",
}


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    notes: list[str]
    is_blamed: bool


@dataclass(frozen=True)
class Kernel:
    name: str
    facts: list[str]
    listings: dict[str, list[SourceLine]]


@dataclass(frozen=True)
class ExplainedCase:
    name: str
    findings: list[Finding]
    kernels: list[Kernel]
    bound: str
    unknown: str

    @property
    def has_major_finding(self) -> bool:
        return not all(finding.is_minor for finding in self.findings)


@dataclass(frozen=True)
class Explanation:
    title: str
    model: str
    cases: list[ExplainedCase]
    unexplained: list[str]


def parse_explanation(title: str, document: Row) -> Explanation:
    if document["explain_format"] != FORMAT_VERSION:
        raise Refusal(f"its explain_format is not {FORMAT_VERSION}, which these tools read")
    try:
        model = "warps of {warp_width:d} lanes, sectors of {sector_size:d} bytes, {bank_count:d} banks"
        return Explanation(
            title,
            model.format_map(document["model"])
            + (f", and the costs of {text(costs)}" if (costs := document["model"].get("costs_of")) else ""),
            [parse_case(case, document["sources"]) for case in document["cases"]],
            [text("{name} {outcome}: {reason}".format_map(case)) for case in document["unexplained"]],
        )
    except KeyError as missing:
        raise Refusal(f"the counts of --explain_out lack {missing}") from None
    except (TypeError, ValueError, ArithmeticError, AttributeError) as error:
        raise Refusal(f"the counts of --explain_out are damaged: {error}") from None


def text(value: Any) -> str:
    return printable(str(value).expandtabs(4))


def parse_case(case: Row, sources: Row) -> ExplainedCase:
    findings = parse_findings(Fields(text(case["name"]), case), Mode.EXPLAIN)
    kernels = []
    for launch, kernel in enumerate(case["kernels"]):
        blamed = [
            place
            for finding, row in zip(findings, case["findings"], strict=True)
            if row["launch"] == launch and not finding.is_minor
            for place in finding.places
        ]
        lines = [line for line in case["lines"] if line["launch"] == launch]
        listings = {
            text(file): listing(
                sources[file], own, {place.line for place in blamed if place.file == printable(file)}
            )
            for file, own in grouped(lines, lambda line: line["file"]).items()
        }
        kernels.append(Kernel(text(kernel["name"]), facts(kernel), listings))
    return ExplainedCase(
        text(case["name"]), findings, kernels, text(case.get("bound", "")), text(case.get("unknown", ""))
    )


def listing(source: list[str], lines: list[Row], blamed: set[int]) -> list[SourceLine]:
    """The counted lines, and those near them."""
    notes = {line["line"]: line_notes(line) for line in lines}
    near = {
        number + step for number in {*notes, *blamed} for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    }
    code = dict(enumerate(source, 1))
    return [
        SourceLine(number, text(code.get(number, "")), notes.get(number, []), number in blamed)
        for number in sorted(near)
        if number in code or number in notes
    ]


def access_cost(access: str, spent: float, ideal: float, requests: float) -> str:
    if access.startswith("global"):
        return f"{spent / requests:.3g} sectors per request (ideal {ideal / requests:.3g})"
    if access.startswith("local"):
        return f"{spent / ideal:.3g}-way bank conflict" if spent > ideal else "no bank conflict"
    return f"serialised {spent / ideal:.3g}-way" if spent > ideal else "broadcast"


def line_notes(line: Row) -> list[str]:
    notes = [
        f"{access.replace('_', ' ')}s: "
        + access_cost(access, line[f"{access}_{unit}"], line[f"{access}_least"], requests)
        for access, unit in UNITS.items()
        if (requests := line[f"{access}_requests"])
    ]
    operations = {"double_instructions": "double precision", "divisions": "division", "atomics": "atomic"}
    notes += [words for key, words in operations.items() if line[key]]
    return [*notes, f"{line['active_lanes']:.0%} of lanes active"]


def facts(kernel: Row) -> list[str]:
    totals, items = kernel["totals"], kernel["work_items"]
    simulated, groups = kernel["groups_simulated"], kernel["groups"]
    each = ", ".join(
        f"{key.replace('_', ' ')} {totals[key] / items:.4g}"
        for key in ("double_instructions", "divisions", "barriers")
    )
    return [
        f"{items:,} work-items in groups of {'x'.join(f'{side:d}' for side in kernel['group'])}",
        f"sampled: {simulated:,} of {groups:,} groups" if simulated < groups else "every group simulated",
        *(["long loops are counted from some of their iterations"] if kernel.get("skips_trips") else []),
        *([f"launched {kernel['repeats']:,} times"] if kernel.get("repeats", 1) > 1 else []),
        *(["one group was too long to finish"] if kernel["cut_short"] else []),
        f"{totals['loads_per_output']:.4g} loads per output",
        f"per work-item: {each}",
    ]
