"""Reads result files into runs."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from .command import Refusal, printable
from .descriptions import parse_description
from .fields import Fields, amounts
from .loading_cases import parse_case
from .model import Run, grouped
from .upgrade import upgraded_context, upgraded_rows

Parsed = TypeVar("Parsed")

FORMAT_VERSION = 1
LARGEST_FILE_MIB = 128
LONGEST_NAME = 1000
# Google Benchmark appends this to a case's name.
LIBRARY_SUFFIX = re.compile(r"(/(min_time|iterations|repeats):[0-9.]+)*/manual_time$")


def load_runs(paths: Sequence[Path]) -> list[Run]:
    return told_apart([load_run(path) for path in paths])


def told_apart(runs: Sequence[Run]) -> list[Run]:
    uses = Counter(run.title for run in runs)
    return [
        replace(run, title=f"{run.title} ({number})") if uses[run.title] > 1 else run
        for number, run in enumerate(runs, 1)
    ]


def load_run(path: Path) -> Run:
    return load(path, parse_run)


def load(path: Path, parse: Callable[[str, Any], Parsed]) -> Parsed:
    is_named_by_folder = path.stem in ("result", "profile") or (
        path.stem == "why" and path.with_name("profile.json").exists()
    )
    title = path.absolute().parent.name if is_named_by_folder else path.stem
    try:
        return parse(printable(title), read_document(path))
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None


def read_document(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read((LARGEST_FILE_MIB << 20) + 1)
    if len(content) > LARGEST_FILE_MIB << 20:
        raise Refusal(f"the file is larger than {LARGEST_FILE_MIB} MiB")
    if not content.strip():
        raise Refusal("the file is empty")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise Refusal("not JSON; write results with --benchmark_out=FILE") from None
        raise Refusal(f"the JSON is cut short or damaged at line {error.lineno}") from None
    except RecursionError:
        raise Refusal("the JSON is nested far deeper than a result file") from None
    except ValueError:
        raise Refusal("not JSON text; write results with --benchmark_out=FILE") from None


def parse_run(title: str, document: Any) -> Run:
    match document:
        case {"context": dict(context), "benchmarks": list(rows)}:
            pass
        case {"explain_format": _}:
            raise Refusal("it has the counts of --explain_out and no times; only the report takes those")
        case {"why_format": _}:
            raise Refusal("it has the findings of --why_out; only the report takes those")
        case {"capture_format": _}:
            raise Refusal("it is the profile of a capture; only the report takes it")
        case {"describe_format": _}:
            raise Refusal("it is a device's description and has no cases; only the report takes it")
        case {"why_score_format": _} | {"explain_score_format": _}:
            raise Refusal("it is a score, which tools/score-why show prints")
        case _:
            raise Refusal('not a clwhy result: it needs a "context" and a list of "benchmarks"')
    if context.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise Refusal(f"its format_version is not {FORMAT_VERSION}, which these tools read")
    context = upgraded_context(context)
    facts = Fields("the context", context)
    is_complete = facts.flag("complete", True)
    if not rows and is_complete:
        raise Refusal("the run has no cases")
    by_name = grouped(rows, lambda row: LIBRARY_SUFFIX.sub("", name_of(row)))
    if "device" not in context and not any(LIBRARY_SUFFIX.search(name_of(row)) for row in rows):
        raise Refusal("not a clwhy result: another Google Benchmark program wrote it")
    ceilings = amounts(context["ceilings"]) if type(context.get("ceilings")) is dict else {}
    missing = facts.part("missing_ceilings", {})
    return Run(
        title=title,
        context={
            key: printable(str(value)) for key, value in context.items() if isinstance(value, str | int)
        },
        cases={name: parse_case(name, own) for name, own in upgraded_rows(by_name).items()},
        ceilings={key: value for key, value in ceilings.items() if value},
        missing_ceilings={printable(key): missing.text(key) for key in missing.row},
        ceilings_are_cached=facts.flag("ceilings_are_cached", False),
        is_complete=is_complete,
        cases_planned=facts.count("cases_planned") if "cases_planned" in facts else None,
        description=parse_description(facts.part("description")) if "description" in facts else None,
    )


def name_of(row: Any) -> str:
    name = row.get("run_name", row.get("name")) if isinstance(row, dict) else None
    if not name or not isinstance(name, str):
        raise Refusal('a row of "benchmarks" has no name')
    if len(name) > LONGEST_NAME:
        raise Refusal(f"a case's name is longer than {LONGEST_NAME} characters")
    return printable(name)
