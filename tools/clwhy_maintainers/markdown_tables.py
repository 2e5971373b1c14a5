"""The kinds of table that the manual can ask for, with a column for each run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clwhy_tools import words
from clwhy_tools.command import Refusal
from clwhy_tools.model import AxisKind, Case, Identity, Keys, Run, Verdict, grouped

Table = list[list[str]]


@dataclass(frozen=True)
class Row:
    cases: dict[Run, Case]

    @property
    def id(self) -> Identity:
        return next(iter(self.cases.values())).id

    @property
    def has_one_scale(self) -> bool:
        return len({case.id for case in self.cases.values()}) == 1

    @property
    def keys(self) -> Keys:
        return self.id.keys if self.has_one_scale else self.id.without(AxisKind.SCALE)

    @property
    def change(self) -> str:
        changes = (case.change for case in self.cases.values() if case.change)
        return next(changes, self.id.variant)


def rows_of(runs: Sequence[Run], pattern: str, comparisons: bool) -> list[Row]:
    found = [
        (run, case) for run in runs for case in run.matching(pattern) if case.id.is_comparison == comparisons
    ]
    if not found:
        raise Refusal(f"no {'comparison' if comparisons else 'plain case'} matches {pattern}")
    families = grouped(
        found, lambda pair: (pair[1].id.fixture, pair[1].id.variant, pair[1].id.without(AxisKind.SCALE))
    )
    rows = [part for family in families.values() for row in by_scale(family) for part in by_change(row)]
    order = {name: place for place, name in enumerate(dict.fromkeys(case.id for _, case in found))}
    return sorted(rows, key=lambda row: order[row.id])


def by_scale(family: list[tuple[Run, Case]]) -> list[Row]:
    """A row for each size, except that the sizes which runs do not share join if each run has just one."""
    rows = [Row(dict(pairs)) for pairs in grouped(family, lambda pair: pair[1].id).values()]
    run_count = len({run for run, _ in family})
    unshared = [pair for row in rows if len(row.cases) < run_count for pair in row.cases.items()]
    if not unshared or len(dict(unshared)) < len(unshared):
        return rows
    return [row for row in rows if len(row.cases) == run_count] + [Row(dict(unshared))]


def by_change(row: Row) -> list[Row]:
    """One name can stand for different changes, such as reserving as much local memory as a device has."""
    parts = grouped(row.cases.items(), lambda pair: pair[1].change or row.change)
    return [Row(dict(pairs)) for pairs in parts.values()]


def varying_keys(rows: list[Row]) -> set[str]:
    keys = {key for row in rows for key, _ in row.keys}
    return {key for key in keys if len({dict(row.keys).get(key) for row in rows}) > 1}


def with_keys(text: str, row: Row, keys: set[str]) -> str:
    return words.with_keys(text, tuple(pair for pair in row.keys if pair[0] in keys))


def comparison_headings(rows: list[Row]) -> list[str]:
    # An effect's change names its own keys. A workload's does not say which problem it was tried on.
    varying = varying_keys(rows)
    of_alike = {change: varying_keys(own) for change, own in grouped(rows, lambda row: row.change).items()}
    is_mixed = len({row.id.fixture for row in rows}) > 1
    return [
        with_keys(
            f"{row.id.fixture}: " * is_mixed + row.change,
            row,
            varying if row.id.only(AxisKind.SCALE) else of_alike[row.change],
        )
        for row in rows
    ]


def case_headings(rows: list[Row]) -> list[str]:
    keys = varying_keys(rows)
    is_mixed = len({row.id.fixture for row in rows}) > 1
    return [with_keys(f"{row.id.fixture}/" * is_mixed + row.id.variant, row, keys) for row in rows]


def verdict_cell(_: Run, case: Case) -> str:
    return words.verdict(case.comparison) if case.comparison else case.status


def ratio_cell(_: Run, case: Case) -> str:
    if case.comparison is None:
        return case.status
    speed = 1 / case.comparison.ratio
    text = f"{speed:.1%}" if speed < 1 else words.factor(speed)
    return f"{text} (inconclusive)" if case.comparison.verdict == Verdict.INCONCLUSIVE else text


def time_cell(run: Run, case: Case) -> str:
    if case.timing is None:
        return case.status
    parts = (words.duration(case.timing.median), words.rate(run, case), words.share_of_limit(case))
    return ", ".join(filter(None, parts))


def share_cell(run: Run, case: Case) -> str:
    return ratio_cell(run, case) if case.id.is_comparison else words.share_of_limit(case) or case.status


def cells(row: Row, runs: Sequence[Run], cell: Callable[[Run, Case], str]) -> list[str]:
    def text(run: Run, case: Case) -> str:
        # A shape such as 64x64 needs no name.
        sizes = (value if "x" in value else f"{key}={value}" for key, value in case.id.only(AxisKind.SCALE))
        return cell(run, case) + ("" if row.has_one_scale else f" at {', '.join(sizes)}")

    return [text(run, row.cases[run]) if run in row.cases else words.DASH for run in runs]


def ceiling_cell(run: Run, key: str, unit: str) -> str:
    if key in run.ceilings:
        return f"{words.number(run.ceilings[key])} {unit}"
    return f"not measured: {run.missing_ceilings[key]}" if key in run.missing_ceilings else words.DASH


def ceilings_table(runs: Sequence[Run]) -> Table:
    facts = {"device": "Device", "platform": "Platform", "driver": "Driver", "compute_units": "Compute units"}
    table = [[label, *(run.context.get(key, words.DASH) for run in runs)] for key, label in facts.items()]
    for key, (label, unit) in words.CEILINGS.items():
        table.append([label, *(ceiling_cell(run, key, unit) for run in runs)])
    if any(run.ceilings_are_cached for run in runs):
        table.append(
            ["Ceilings are the cache's", *("yes" if run.ceilings_are_cached else "no" for run in runs)]
        )
    return table


def escaped(text: str) -> str:
    # An underscore inside a word is plain text in Markdown already.
    return re.sub(r"[\\`*|\[\]&~$]|<(?![0-9])|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", text)


def markdown(head: list[str], body: Table) -> str:
    return "".join(f"| {' | '.join(map(escaped, line))} |\n" for line in [head, ["---"] * len(head), *body])


def sizes_table(pattern: str, runs: Sequence[Run]) -> str:
    """A column for each run: a comparison's ratio, or a plain case's share of its limit."""
    found = [(run, case) for run in runs for case in run.matching(pattern)]
    if not found:
        raise Refusal(f"no case matches {pattern}")
    families = grouped(
        found, lambda pair: (pair[1].id.fixture, pair[1].id.variant, pair[1].id.without(AxisKind.SCALE))
    )
    body = []
    for (fixture, variant, keys), pairs in families.items():
        cases = dict(pairs)
        heading = f"{fixture}: {pairs[0][1].change or f'{variant}, of its limit'}"
        own = [share_cell(run, cases[run]) if run in cases else words.DASH for run in runs]
        body.append([words.with_keys(heading, keys), *own])
    return markdown(["", *(run.title for run in runs)], body)


def markdown_table(kind: str, pattern: str, runs: Sequence[Run]) -> str:
    cell_of = {"verdicts": verdict_cell, "ratios": ratio_cell, "times": time_cell}
    if kind == "ceilings":
        corner, body = "", ceilings_table(runs)
    elif kind in cell_of:
        rows = rows_of(runs, pattern, comparisons=kind != "times")
        corner, headings = ("case", case_headings) if kind == "times" else ("change", comparison_headings)
        corner = with_keys(corner, rows[0], {key for key, _ in rows[0].keys} - varying_keys(rows))
        body = [
            [heading, *cells(row, runs, cell_of[kind])]
            for heading, row in zip(headings(rows), rows, strict=True)
        ]
    else:
        kinds = ", ".join([*cell_of, "ceilings", "sizes", "why_score or explain_score"])
        raise Refusal(f"no table is of the kind {kind}; use {kinds}")
    return markdown([corner, *(run.title for run in runs)], body)
