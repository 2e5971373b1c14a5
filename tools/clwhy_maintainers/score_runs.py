"""Runs the program on pairs: for their real gains, and for what --why and --explain say of them."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from clwhy_tools.command import Refusal, printable
from clwhy_tools.diagnoses import parse_diagnoses
from clwhy_tools.fields import Fields, Row
from clwhy_tools.findings import Mode, parse_findings
from clwhy_tools.loading import parse_run, read_document
from clwhy_tools.model import Case, Run

from .pairs import EXPERIMENT, Pair
from .score_file import Answer

Parsed = TypeVar("Parsed")

FOLDERS = re.compile(r"(?<![^\s\"'(=])/(?:[^\s/\"']+/)+")


class NoResult(Exception):
    """One pair could not be measured, which need not stop the others."""


def exactly(names: Sequence[str]) -> str:
    # Not re.escape, some of whose escapes a POSIX expression forbids.
    escaped = (re.sub(r"[\\.^$|?*+()\[{]", r"\\\g<0>", name) for name in names)
    return f"--benchmark_filter=^({'|'.join(escaped)})(/manual_time)?$"


def without_folders(value: Any, known: Path | None = None) -> Any:
    """A score is published, so it keeps only the names of files. A known folder may have spaces."""
    if isinstance(value, dict):
        return {key: without_folders(part, known) for key, part in value.items()}
    if isinstance(value, list):
        return [without_folders(part, known) for part in value]
    if isinstance(value, str):
        return FOLDERS.sub("", value.replace(f"{known.resolve()}/", "") if known else value)
    return value


def case_of(run: Run, name: str) -> Case:
    if name not in run.cases:
        raise NoResult(f"the device has no case {name}")
    return run.cases[name]


def parse_why(title: str, document: Any) -> Row:
    if not isinstance(document, dict):
        raise Refusal("not an object")
    parse_diagnoses(title, document)
    return document


def parse_estimates(_: str, document: Any) -> dict[str, Answer]:
    if not isinstance(document, dict):
        raise Refusal("not an object")
    return {
        case.text("name"): Answer(
            [finding for finding in parse_findings(case, Mode.EXPLAIN) if not finding.is_minor],
            estimated_seconds=case.positive("estimated_seconds"),
        )
        for case in Fields("the file", document).parts("cases")
    }


class Bench:
    def __init__(self, program: Path, device: str, ladders: Sequence[Pair], why_flags: Sequence[str]) -> None:
        self.command = [str(program.absolute()), f"--device={device}"]
        self.ladders, self.why_flags = ladders, why_flags
        self.ladder_run: Run | None = None
        self.device_names: set[str] = set()

    def call(self, flags: Sequence[str], folder: Path | None = None) -> str:
        """The program's complaint, if it failed."""
        experiment = [f"--experiment={EXPERIMENT}"] if folder else []
        done = subprocess.run(
            [*self.command, *experiment, *flags], cwd=folder, capture_output=True, text=True, errors="replace"
        )
        if done.returncode == 0:
            return ""
        lines = done.stderr.strip().splitlines() or [""]
        cause = next((line for line in lines if "error" in line), lines[-1])
        return printable(f"exit code {done.returncode}: {cause}")

    def check_device(self) -> None:
        if complaint := self.call(["--benchmark_list_tests"]):
            raise Refusal(f"{self.command[0]}: {complaint}")

    def output(
        self, flags: Sequence[str], out_flag: str, folder: Path | None, parse: Callable[[str, Any], Parsed]
    ) -> Parsed:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "out.json")
            complaint = self.call([*flags, f"{out_flag}={path}"], folder)
            if not path.exists():
                raise NoResult(complaint or f"{out_flag} wrote nothing")
            try:
                return parse("", read_document(path))
            except Refusal as refusal:
                raise NoResult(f"{out_flag}: {refusal}") from None

    def timed(self, names: Sequence[str], folder: Path | None) -> Run:
        run = self.output([exactly(names)], "--benchmark_out", folder, parse_run)
        self.device_names.add(run.device)
        return run

    def real_gain(self, pair: Pair) -> float:
        if pair.folder is None:
            return self.seconds(pair.slow) / self.seconds(pair.fixed)
        name = f"{pair.name}/compare/fixed"
        case = case_of(self.timed([name], pair.folder), name)
        if case.comparison is None:
            raise NoResult(f"{case.status}: {case.reason}")
        return 1 / case.comparison.ratio

    def seconds(self, name: str) -> float:
        # All ladders share a run, since every run starts by measuring the ceilings.
        if self.ladder_run is None:
            self.ladder_run = self.timed(
                [side for pair in self.ladders for side in (pair.slow, pair.fixed)], None
            )
        case = case_of(self.ladder_run, name)
        if case.timing is None:
            raise NoResult(f"{case.status}: {case.reason}")
        return case.timing.median

    def why(self, pair: Pair) -> tuple[Row, str]:
        """The slow case without its sources, and the program's commit."""
        flags = ["--why", exactly([pair.slow]), *self.why_flags]
        document = self.output(flags, "--why_out", pair.folder, parse_why)
        self.device_names.add(printable(document["context"]["device"]))
        for case in document["cases"]:
            if case["name"] == pair.slow:
                kept = {key: value for key, value in case.items() if key != "sources"}
                (kept.get("best_fix") or {}).pop("diff", None)
                return without_folders(kept, pair.folder), str(document["context"].get("commit", ""))
        raise NoResult(f"--why_out has no case {pair.slow}")

    def explain(self, pair: Pair) -> tuple[Answer, Answer]:
        """Of the slow case and of the fixed one."""
        names = [pair.slow, pair.fixed]
        answers = self.output(["--explain", exactly(names)], "--explain_out", pair.folder, parse_estimates)
        for name in names:
            if name not in answers:
                raise NoResult(f"--explain_out has no case {name}")
        return answers[pair.slow], answers[pair.fixed]
