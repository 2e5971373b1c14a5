"""Reads the slow and fixed pairs that --why and --explain are scored on, with their labels."""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from clwhy_tools.command import Refusal
from clwhy_tools.fields import Fields
from clwhy_tools.findings import Place

EXPERIMENT = "pair.toml"
MARK = re.compile(rb"\S.*// slow\s*$")


@dataclass(frozen=True)
class Origin:
    """Where someone else's kernel is from."""

    repository: str
    kernel: str
    size: str
    expert: str  # who wrote the fixed version


@dataclass(frozen=True)
class Labels:
    kinds: tuple[str, ...]
    slow_lines: list[Place]
    origin: Origin | None


@dataclass(frozen=True)
class Pair:
    name: str
    labels: Labels
    meant_harmless: bool
    slow: str
    fixed: str
    folder: Path | None  # none for a step of the suite's ladders
    digest: str  # tells whether an earlier measurement was of this pair


def load_pairs(root: Path) -> list[Pair]:
    path = root / "causes.toml"
    try:
        causes = Fields("the file", tomllib.loads(path.read_text(encoding="utf-8")))
        own, ladders = causes.part("pairs", {}), causes.part("ladders", {})
        if twice := own.row.keys() & ladders.row.keys():
            raise Refusal(f"{min(twice)} is both a pair and a ladder")
        if unlabelled := {file.parent.name for file in root.glob(f"*/{EXPERIMENT}")} - own.row.keys():
            raise Refusal(f"{min(unlabelled)} has no labels")
        return [
            *(own_pair(root / name, own.part(name)) for name in own.row),
            *(ladder(name, ladders.part(name)) for name in ladders.row),
        ]
    except (Refusal, ValueError) as error:
        raise Refusal(f"{path}: {error}") from None


def parse_origin(row: Fields) -> Origin:
    return Origin(row.text("repository"), row.text("kernel"), row.text("size"), row.text("expert"))


def parse_labels(row: Fields, slow_lines: list[Place]) -> Labels:
    if not row.texts("kinds"):
        raise row.refusal("kinds", "a list of one or more kinds")
    return Labels(
        row.texts("kinds"), slow_lines, parse_origin(row.part("origin")) if "origin" in row else None
    )


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def own_pair(folder: Path, row: Fields) -> Pair:
    name = folder.name
    if not (folder / EXPERIMENT).is_file():
        raise Refusal(f"{name} has no {EXPERIMENT}")
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".cl", ".h", ".toml"))
    files = {path.name: path.read_bytes() for path in paths}
    marked = [
        Place(file, number)
        for file, content in files.items()
        for number, line in enumerate(content.splitlines(), 1)
        if MARK.search(line)
    ]
    labels, is_harmless = parse_labels(row, marked), row.flag("harmless")
    return Pair(name, labels, is_harmless, f"{name}/slow", f"{name}/fixed", folder, digest_of(files))


def ladder(name: str, row: Fields) -> Pair:
    slow, fixed = row.text("slow"), row.text("fixed")
    return Pair(
        name, parse_labels(row, []), row.flag("harmless"), slow, fixed, None, digest_of((slow, fixed))
    )
