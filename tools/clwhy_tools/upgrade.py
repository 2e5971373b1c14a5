"""Gives the files of clwhy 0.1.0 the fields that later ones have.

Those files hold their facts in names and labels. No other module may parse either, and this one needs no
change for a new fixture, since a new fixture's rows have the fields already.
"""

import re

from .command import printable
from .fields import Row
from .model import AxisKind, Bound, Clock, Residency, Role, Status, Step

EFFECTS = {
    *("Arithmetic", "AsyncCopy", "BankConflict", "Ceiling", "Coalescing", "HaloDivergence"),
    *("Intensity", "LocalStaging", "Misalignment", "Occupancy", "PitchAliasing", "RegisterReuse"),
}
WORKLOADS = {"BoxBlur", "Convolution", "TensorError", "Transpose"}
STEPS = {"naive": Step.FIRST, "tuned": Step.LAST}
BASELINES = {"copy", "eigen", "plain_loop", "product_eigen", "product_loop"}
BASELINE_COMPARISONS = re.compile(
    r"gain|product_gain|transfers|naive_vs_eigen|tuned_vs_(clblast|copy|cublas|eigen|npp|opencv)"
)
# These compare different jobs, or many changes at once.
UNAVOIDABLE = {
    *("against_product", "below_the_knee", "beyond_the_knee", "launch", "line_removed"),
    *("tuned", "tuned_vs_naive"),
}
AXIS_KINDS = {"size": AxisKind.SCALE, "batch": AxisKind.SCALE, "group": AxisKind.GROUP}
UNITS = {
    "batch": "candidates",
    "bytes": "bytes per access",
    "filter": "taps per side",
    "items": "work-items",
    "kib": "KiB",
    "loads": "loads per work-item",
    "offset": "bytes",
    "outputs": "outputs per work-item",
    "pitch": "floats per row",
    "radius": "pixels",
    "reuse": "reads per element",
    "row": "floats",
    "size": "elements",
    "steps": "steps per element",
    "stride": "elements",
    "ways": "paths through the branch",
}
VERDICTS = ("slower", "faster", "no practical difference")
COMPARISON_PARTS = {"inferred cause": "cause", "control": "control", "treatment": "treatment"}
HOST_CLOCK = "host clock"
CLOCKS_DISAGREE = "event times disagree with the host clock"
SIZE_NOTE = re.compile(r"(?P<size>[0-9x]+) (outputs|floats)(, groups (of )?(?P<group>[0-9x]+))?")


def is_old(row: Row) -> bool:
    return "fixture" not in row


def upgraded_context(context: Row) -> Row:
    is_simulator = context.get("device_kind") == "other" and context.get("platform") == "Oclgrind"
    return context | {"device_kind": "simulator"} if is_simulator else context


def upgraded_rows(cases: dict[str, list[Row]]) -> dict[str, list[Row]]:
    """Takes and returns the rows of each case, by the case's name."""
    made = {name: [upgraded(name, row) if is_old(row) else row for row in own] for name, own in cases.items()}
    old = {name: made[name][0] for name, own in cases.items() if is_old(own[0])}
    describe_workloads(old)
    return made


def upgraded(name: str, row: Row) -> Row:
    identity = identity_from_name(name)
    outcome = outcome_from_messages(row)
    if outcome["status"] != Status.MEASURED:
        return row | identity | outcome
    parts = [part for part in printable(str(row.get("label") or "")).split("; ") if part]
    if identity["is_comparison"]:
        verdict, parts = verdict_from_label(parts)
        outcome |= verdict
    outcome |= measurement_from_label(parts)
    identity["params"] = size_from_notes(outcome["notes"]) | identity["params"]
    return row | identity | outcome


def identity_from_name(name: str) -> Row:
    """From Fixture/variant/key:value/..., or Fixture/compare/variant/key:value/..."""
    fixture, *parts = name.split("/")
    is_comparison = parts[:1] == ["compare"]
    variant = "/".join(part for part in parts[is_comparison:] if ":" not in part) or fixture
    params = {key: value for key, colon, value in (part.partition(":") for part in parts) if colon}
    is_built_in = fixture in EFFECTS | WORKLOADS
    units = UNITS if is_built_in else {}
    role = role_of(fixture, variant, is_comparison)
    identity = {
        "fixture": fixture,
        "variant": variant,
        "is_comparison": is_comparison,
        "params": params,
        "axes": [
            {"name": key, "unit": units.get(key, ""), "kind": AXIS_KINDS.get(key, AxisKind.PLAIN)}
            for key in params
        ],
        "role": role,
    }
    if is_comparison:
        identity["avoidable"] = role != Role.BASELINE and not (is_built_in and variant in UNAVOIDABLE)
    elif variant in STEPS:
        identity["step"] = STEPS[variant]
    return identity


def role_of(fixture: str, variant: str, is_comparison: bool) -> Role:
    if fixture in EFFECTS:
        return Role.EFFECT
    if fixture not in WORKLOADS:
        # An old file does not tell an experiment from a fixture that its user added.
        return Role.BASELINE if variant.startswith("peer_") and not is_comparison else Role.USER
    if is_comparison:
        return Role.BASELINE if BASELINE_COMPARISONS.fullmatch(variant) else Role.WORKLOAD
    return Role.BASELINE if variant.startswith("peer_") or variant in BASELINES else Role.WORKLOAD


def outcome_from_messages(row: Row) -> Row:
    if not (row.get("error_occurred") or row.get("skipped")):
        return {"status": Status.MEASURED}
    # Google Benchmark 1.7 has no skips, so there they are errors that say so.
    message = str(row.get("error_message") or row.get("skip_message") or "")
    is_skipped = message.startswith("skipped: ") or not row.get("error_occurred")
    return {
        "status": Status.SKIPPED if is_skipped else Status.FAILED,
        "reason": message.removeprefix("skipped: "),
    }


def verdict_from_label(parts: list[str]) -> tuple[Row, list[str]]:
    """The comparison's fields, and the parts of the label that are left."""
    verdict, change = [*parts, "", ""][:2]
    fields = {"verdict": verdict if verdict in VERDICTS else "inconclusive", "change": change}
    rest = []
    for part in parts[2:]:
        start, _, text = part.partition(": ")
        if start in COMPARISON_PARTS:
            fields[COMPARISON_PARTS[start]] = text
        else:
            rest.append(part)
    return fields, rest


def measurement_from_label(parts: list[str]) -> Row:
    fields: Row = {
        "clock": Clock.HOST if HOST_CLOCK in parts else Clock.EVENTS,
        "events_distrusted": CLOCKS_DISAGREE in parts,
    }
    notes = [part for part in parts if part not in (HOST_CLOCK, CLOCKS_DISAGREE)]
    bound, _, residency = notes[0].replace(": ", ", ").partition(", ") if notes else ("", "", "")
    if bound in list(Bound):
        fields |= {"bound": bound, "residency": residency if residency in list(Residency) else ""}
        del notes[0]
    return fields | {"notes": notes}


def size_from_notes(notes: list[str]) -> Row:
    sizes = (size.groupdict() for note in notes if (size := SIZE_NOTE.fullmatch(note)))
    return {key: value for key, value in next(sizes, {}).items() if value}


def describe_workloads(rows: dict[str, Row]) -> None:
    """A workload's comparison reads "A, against B", which describes the step A or the baseline B."""
    descriptions: dict[tuple[str, str], str] = {}
    for comparison in rows.values():
        if not comparison["is_comparison"] or comparison["fixture"] not in WORKLOADS:
            continue
        treatment, separator, control = str(comparison.get("change", "")).partition(", against ")
        side, text = ("control", control) if comparison["role"] == Role.BASELINE else ("treatment", treatment)
        row = rows.get(str(comparison.get(side)))
        if separator and row and "step" not in row and (comparison["avoidable"] or side == "control"):
            descriptions.setdefault((row["fixture"], row["variant"]), text)
    for row in rows.values():
        if not row["is_comparison"]:
            row["description"] = descriptions.get((row["fixture"], row["variant"]), "")
