"""A run and its cases, as the tools see them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from .descriptions import Description

Keys = tuple[tuple[str, str], ...]
Item = TypeVar("Item")
Group = TypeVar("Group", bound=Hashable)


class Status(StrEnum):
    MEASURED = "measured"
    SKIPPED = "skipped"
    FAILED = "failed"


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    INCONCLUSIVE = "inconclusive"


class Role(StrEnum):
    USER = "user"
    EFFECT = "effect"
    WORKLOAD = "workload"
    BASELINE = "baseline"


class Step(StrEnum):
    """A workload's naive kernel, or its tuned one."""

    FIRST = "first"
    LAST = "last"


class AxisKind(StrEnum):
    PLAIN = "plain"
    SCALE = "scale"  # its default is larger on a GPU than on a CPU
    GROUP = "group"  # a work-group's shape


class Bound(StrEnum):
    LAUNCH = "launch-bound"
    MEMORY = "memory-bound"
    COMPUTE = "arithmetic-bound"
    BELOW_MEMORY = "below memory limit"
    BELOW_COMPUTE = "below arithmetic limit"
    UNKNOWN = "bound unknown"
    IMPOSSIBLE = "impossible"
    OFF_ROOFLINE = "off the roofline"
    ON_HOST = "on the host"


class Residency(StrEnum):
    IN_CACHE = "in cache"
    PARTLY_CACHED = "partly cached"
    NOT_CACHED = "not cached"
    COLD = "cold cache"
    UNSTATED = ""


class Clock(StrEnum):
    EVENTS = "events"
    HOST = "host"


def grouped(items: Iterable[Item], key: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def magnitude(value: str) -> float | None:
    """A parameter's value as a number: 8 for "8", 32 for "4x8", and none for "random"."""
    if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?(e[-+]?[0-9]{1,2})?(x[0-9]{1,15}){0,2}", value):
        return None
    return math.prod(float(side) for side in value.split("x"))


@dataclass(frozen=True)
class Axis:
    """A parameter that is part of a case's name, with the case's value of it."""

    name: str
    value: str
    unit: str
    kind: AxisKind


@dataclass(frozen=True)
class Identity:
    """What a case is. The name alone tells cases apart, in one run and across runs."""

    name: str
    fixture: str = field(compare=False)
    variant: str = field(compare=False)
    is_comparison: bool = field(compare=False)
    axes: tuple[Axis, ...] = field(compare=False)
    role: Role = field(compare=False)
    step: Step | None = field(compare=False)
    description: str = field(compare=False)

    @property
    def keys(self) -> Keys:
        return self.without()

    @property
    def scale(self) -> float:
        return math.prod(magnitude(value) or 1 for _, value in self.only(AxisKind.SCALE))

    @property
    def group(self) -> str:
        return next((value for _, value in self.only(AxisKind.GROUP)), "")

    def value(self, key: str) -> str:
        return dict(self.keys).get(key, "")

    def only(self, kind: AxisKind) -> Keys:
        return tuple((axis.name, axis.value) for axis in self.axes if axis.kind == kind)

    def without(self, *kinds: AxisKind) -> Keys:
        return tuple((axis.name, axis.value) for axis in self.axes if axis.kind not in kinds)

    def apart_from(self, key: str) -> Keys:
        return tuple(pair for pair in self.keys if pair[0] != key)


@dataclass(frozen=True)
class Timing:
    """Seconds, over a case's repetitions."""

    median: float
    mean: float
    deviation: float
    repetitions: int


@dataclass(frozen=True)
class Size:
    """How large a case's problem was. Zero stands for what the file does not say."""

    problem_bytes: float = 0  # of its buffers
    useful_bytes: float = 0
    flops: float = 0


@dataclass(frozen=True)
class Pair:
    """What a comparison compares, whether or not it was measured."""

    control: str
    treatment: str
    change: str
    is_avoidable: bool


@dataclass(frozen=True)
class Comparison:
    """The treatment's time over the control's, with its interval."""

    verdict: Verdict
    ratio: float
    low: float
    high: float
    cause: str = ""

    @property
    def factor(self) -> float:
        return max(self.ratio, 1 / self.ratio)


@dataclass(frozen=True)
class Case:
    id: Identity
    params: dict[str, str]
    pair: Pair | None
    status: Status
    reason: str = ""  # why it was skipped or failed
    timing: Timing | None = None
    counters: dict[str, float] = field(default_factory=dict)
    size: Size = field(default_factory=Size)
    bound: Bound = Bound.UNKNOWN
    residency: Residency = Residency.UNSTATED
    clock: Clock = Clock.EVENTS
    events_distrusted: bool = False
    notes: tuple[str, ...] = ()  # for people only
    comparison: Comparison | None = None

    @property
    def change(self) -> str:
        return self.pair.change if self.pair else ""


@dataclass(frozen=True, eq=False)
class Run:
    title: str  # short, and unlike that of any run loaded with it
    context: dict[str, str]
    cases: dict[str, Case]
    ceilings: dict[str, float]
    missing_ceilings: dict[str, str]  # with the reason for each
    ceilings_are_cached: bool
    is_complete: bool
    cases_planned: int | None
    description: Description | None = None

    @property
    def device(self) -> str:
        return self.context.get("device") or "unnamed device"

    @property
    def kind(self) -> str:
        return self.context.get("device_kind", "")

    @property
    def is_simulated(self) -> bool:
        return self.kind == "simulator"

    @property
    def ridge_point(self) -> float | None:
        """The FLOPs per byte at which the two roofs meet, if both were measured."""
        peak, bandwidth = self.ceilings.get("fma_GFLOPS"), self.ceilings.get("copy_GBps")
        return peak / bandwidth if peak and bandwidth else None

    @property
    def lacks_cases(self) -> bool:
        """Whether it stopped before it reached every case."""
        return not self.is_complete and (self.cases_planned is None or len(self.cases) < self.cases_planned)

    def matching(self, pattern: str) -> list[Case]:
        """For filters that a person types."""
        search = re.compile(pattern).search
        return [case for name, case in self.cases.items() if search(name)]
