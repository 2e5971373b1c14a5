"""A run and its cases, as the tools see them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

Keys = tuple[tuple[str, str], ...]
Item = TypeVar("Item")
Group = TypeVar("Group", bound=Hashable)

# The keys whose defaults are larger on a GPU than on a CPU.
SCALE_KEYS = ("size", "batch")


class Status(StrEnum):
    MEASURED = "measured"
    SKIPPED = "skipped"
    FAILED = "failed"


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    INCONCLUSIVE = "inconclusive"


def grouped(items: Iterable[Item], key: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def magnitude(value: str) -> float | None:
    """A key's value as a number: 8 for "8", 32 for "4x8", and none for "random"."""
    if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?(x[0-9]{1,15}){0,2}", value):
        return None
    return math.prod(float(side) for side in value.split("x"))


@dataclass(frozen=True)
class Name:
    """Fixture/variant/key:value/..., or Fixture/compare/variant/key:value/..."""

    text: str
    fixture: str
    variant: str
    keys: Keys
    is_comparison: bool

    @classmethod
    def parse(cls, text: str) -> "Name":
        fixture, *parts = text.split("/")
        is_comparison = parts[:1] == ["compare"]
        variant = "/".join(part for part in parts[is_comparison:] if ":" not in part)
        keys = tuple((key, value) for key, colon, value in (part.partition(":") for part in parts) if colon)
        return cls(text, fixture, variant or fixture, keys, is_comparison)

    @property
    def within_fixture(self) -> str:
        return self.text.partition("/")[2].removeprefix("compare/") or self.text

    @property
    def scale(self) -> float:
        return math.prod(magnitude(value) or 1 for _, value in self.only(*SCALE_KEYS))

    def value(self, key: str) -> str:
        return dict(self.keys).get(key, "")

    def only(self, *keys: str) -> Keys:
        return tuple(pair for pair in self.keys if pair[0] in keys)

    def without(self, *keys: str) -> Keys:
        return tuple(pair for pair in self.keys if pair[0] not in keys)


@dataclass(frozen=True)
class Timing:
    """Seconds, over a case's repetitions."""

    median: float
    mean: float
    deviation: float
    repetitions: int


@dataclass(frozen=True)
class Comparison:
    """The treatment's time over the control's, with its interval."""

    verdict: Verdict
    ratio: float
    low: float
    high: float
    change: str
    cause: str = ""
    control: str = ""
    treatment: str = ""

    @property
    def factor(self) -> float:
        return max(self.ratio, 1 / self.ratio)


@dataclass(frozen=True)
class Case:
    name: Name
    status: Status
    message: str = ""  # why it was skipped or failed
    timing: Timing | None = None
    counters: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # the label, less what the comparison holds
    comparison: Comparison | None = None


@dataclass(frozen=True, eq=False)
class Run:
    title: str  # short, and unlike that of any run loaded with it
    context: dict[str, str]
    ceilings: dict[str, float]
    cases: dict[str, Case]

    @property
    def device(self) -> str:
        return self.context.get("device") or "unnamed device"

    @property
    def kind(self) -> str:
        return self.context.get("device_kind", "").upper()

    @cached_property
    def workloads(self) -> set[str]:
        """The fixtures that are real kernels; the others isolate one effect each."""
        return {
            case.name.fixture
            for case in self.cases.values()
            if case.name.variant in ("naive", "tuned") or case.name.only(*SCALE_KEYS)
        }

    def matching(self, pattern: str) -> list[Case]:
        search = re.compile(pattern).search
        return [case for name, case in self.cases.items() if search(name)]
