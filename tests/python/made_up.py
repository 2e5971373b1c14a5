"""Builds result files with known contents, and runs the tools on them.

`Old` makes rows as clwhy 0.1.0 wrote them, with the facts in names and labels. `New` makes the same rows
with fields, and with a label that says nothing, so that a tool which reads it fails its test.
"""

import contextlib
import html
import importlib
import io
import json
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
BENCH = Path(os.environ.get("CLWHY_BUILD", ROOT / "build")) / "bench"
CEILINGS = {"copy_GBps": 1000, "fma_GFLOPS": 20000, "launch_us": 5}
MARKUP = "<img src=x onerror=alert(1)>{{ 7*7 }}</script>"


def timed_row(name, microseconds, size=1):
    name += "/manual_time"
    counters = {"GBps": size * 50000 / microseconds, "GFLOPS": 0, "pct_of_limit": size * 5000 / microseconds}
    times = {"run_type": "iteration", "real_time": microseconds, "time_unit": "us"}
    return {"name": name, "run_name": name, **times, **counters}


def ratios(ratio, spread):
    return {"ratio": ratio, "ratio_low": ratio / spread, "ratio_high": ratio * spread}


class Rows:
    def aggregates(self, name, mean, deviation, repetitions=5):
        kinds = {"mean": mean, "median": mean, "stddev": deviation, "cv": deviation / mean}
        return [
            self.row(name, time, run_type="aggregate", aggregate_name=kind, repetitions=repetitions)
            | {"name": f"{name}/manual_time_{kind}"}
            for kind, time in kinds.items()
        ]

    def repeated(self, *times):
        return [self.row("F/a", time) for time in times]


class Old(Rows):
    def row(self, name, microseconds=100, bound="memory-bound", notes=(), size=1, **fields):
        label = "; ".join([f"{bound}, not cached", *notes])
        return timed_row(name, microseconds, size) | {"label": label} | fields

    def paired(self, name, verdict, ratio, change="A vs B", cause="", spread=1.01, sides=("a", "b"), **more):
        parts = [verdict, change, *[f"inferred cause: {cause}"] * bool(cause)]
        parts += [f"control: {sides[0]}", f"treatment: {sides[1]}", *more.values()]
        return self.row(name, label="; ".join(parts), **ratios(ratio, spread))

    def failed(self, name, reason):
        return self.row(name, error_occurred=True, error_message=reason, real_time=0)

    def skipped(self, name, reason):
        return self.failed(name, f"skipped: {reason}")


class New(Rows):
    """A name gives the defaults of the fields, which any test can override."""

    def identity(self, name):
        fixture, *parts = name.split("/")
        is_comparison = parts[0] == "compare"
        variant = "/".join(part for part in parts[is_comparison:] if ":" not in part)
        keys = dict(part.split(":") for part in parts if ":" in part)
        kinds = {"size": "scale", "group": "group"}
        role = "workload" if fixture in ("BoxBlur", "Convolution", "TensorError", "Transpose") else "effect"
        fields = {
            "fixture": fixture,
            "variant": variant,
            "is_comparison": is_comparison,
            "params": {key: int(value) if value.isdigit() else value for key, value in keys.items()},
            "axes": [{"name": key, "unit": "", "kind": kinds.get(key, "plain")} for key in keys],
            "problem_bytes": 50_000_000,
            "role": "baseline" if variant.startswith("peer_") else role,
            "description": "",
        }
        if is_comparison:
            return fields | {"control": "a", "treatment": "b", "change": "", "avoidable": True}
        steps = {"naive": "first", "tuned": "last"}
        return fields | ({"step": steps[variant]} if variant in steps else {})

    def row(self, name, microseconds=100, bound="memory-bound", notes=(), size=1, **fields):
        measured = {
            "status": "measured",
            "problem_bytes": size * 50_000_000,
            "bound": bound,
            "residency": "not cached",
            "clock": "events",
            "events_distrusted": False,
            "notes": list(notes),
            "label": "reworded",
        }
        return timed_row(name, microseconds, size) | self.identity(name) | measured | fields

    def paired(self, name, verdict, ratio, change="A vs B", cause="", spread=1.01, sides=("a", "b"), **more):
        pair = {
            "verdict": verdict,
            "change": change,
            "cause": cause,
            "control": sides[0],
            "treatment": sides[1],
        }
        return self.row(name, **ratios(ratio, spread), **pair) | more

    def failed(self, name, reason, **fields):
        return {"name": name, **self.identity(name), "status": "failed", "reason": reason, **fields}

    def skipped(self, name, reason, **fields):
        return self.failed(name, reason, status="skipped", **fields)


old, new = Old(), New()


def without_limit(row):
    return {key: value for key, value in row.items() if key != "pct_of_limit"}


def document(rows, **context):
    usual = {"format_version": 1, "device": "Test GPU", "device_kind": "gpu", "ceilings": CEILINGS}
    return {"context": usual | context, "benchmarks": rows}


def write(path, rows, **context):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document(rows, **context), indent=1))
    return path


def tool(name, *arguments):
    """Runs the tool in this process."""
    package = "clwhy_maintainers" if name in ("score", "tables") else "clwhy_tools"
    out, errors = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", [name, *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
    ):
        code = importlib.import_module(f"{package}.{name}").main()
    return SimpleNamespace(code=code, out=out.getvalue(), errors=errors.getvalue())


def text_of(markup):
    """What a reader sees of some HTML, with an x for each multiplication sign."""
    text = html.unescape(re.sub(r"<[^>]*>", " ", markup))
    return " ".join(text.replace("\N{MULTIPLICATION SIGN}", "x").split())
