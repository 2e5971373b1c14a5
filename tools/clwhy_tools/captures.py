"""Reads the profile.json of --capture."""

from dataclasses import dataclass
from pathlib import Path

from .command import Refusal, printable
from .fields import Fields, Row

FORMAT_VERSION = 1


@dataclass(frozen=True)
class AccountLine:
    part: str
    title: str
    seconds: float
    details: tuple[str, ...]


@dataclass(frozen=True)
class ProgramFinding:
    kind: str
    seconds: float
    is_estimate: bool
    evidence: str
    remedy: str


@dataclass(frozen=True)
class Kernel:
    name: str
    calls: int
    seconds: float
    median_seconds: float
    share_of_run: float
    experiment: str
    is_verified: bool
    reason: str


@dataclass(frozen=True)
class Capture:
    title: str
    device: str
    ending: str  # of a program that failed
    wall_seconds: float  # 0 in a profile without an account
    busy_seconds: float
    capture_seconds: float
    timing_seconds: float
    account: list[AccountLine]
    findings: list[ProgramFinding]
    kernels: list[Kernel]
    incomplete: tuple[str, ...]
    build_logs: list[str]

    def percent(self, seconds: float) -> float:
        return min(100 * seconds / self.wall_seconds, 100) if self.wall_seconds else 0


def files_in_capture(folder: Path) -> list[Path]:
    profile, diagnoses = folder / "profile.json", folder / "why.json"
    if not profile.exists():
        raise Refusal(f"{folder}: a folder must be that of a capture, which has a profile.json")
    return [profile, diagnoses] if diagnoses.exists() else [profile]


def parse_capture(title: str, document: Row) -> Capture:
    file = Fields("the file", document)
    file.require_format("capture_format", FORMAT_VERSION)
    return Capture(
        title=title,
        device=file.text("device", ""),
        ending=parse_ending(file),
        wall_seconds=file.amount("wall_seconds"),
        busy_seconds=file.amount("device_busy_seconds"),
        capture_seconds=file.amount("capture_seconds"),
        timing_seconds=file.amount("estimated_timing_seconds"),
        account=[parse_line(line) for line in file.parts("account", [])],
        findings=[parse_finding(finding) for finding in file.parts("findings", [])],
        kernels=[parse_kernel(kernel) for kernel in file.parts("kernels")],
        incomplete=file.texts("incomplete"),
        build_logs=parse_logs(file.part("builds", {})),
    )


def parse_ending(file: Fields) -> str:
    if file.row.get("signal"):
        return f"signal {file.count('signal')}"
    return f"exit code {file.count('exit_code')}" if file.row.get("exit_code") else ""


def parse_line(row: Fields) -> AccountLine:
    return AccountLine(row.text("part"), row.text("title"), row.amount("seconds"), row.texts("details"))


def parse_finding(row: Fields) -> ProgramFinding:
    return ProgramFinding(
        row.text("kind"),
        row.amount("seconds"),
        row.flag("estimate"),
        row.text("evidence"),
        row.text("remedy"),
    )


def parse_kernel(row: Fields) -> Kernel:
    return Kernel(
        name=row.text("name"),
        calls=row.count("calls"),
        seconds=row.amount("seconds"),
        median_seconds=row.amount("median_seconds"),
        share_of_run=row.amount("share_of_run"),
        experiment=row.text("experiment") if row.row.get("experiment") else "",
        is_verified=row.flag("verified"),
        reason=row.text("reason", ""),
    )


def parse_logs(builds: Fields) -> list[str]:
    # Fields.texts only checks them here, since it would join their lines.
    builds.texts("logs")
    return ["\n".join(map(printable, log.splitlines())) for log in builds.row.get("logs", [])]
