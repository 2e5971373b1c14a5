"""Builds result files with known contents, and runs the tools on them."""

import importlib
import json
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
CEILINGS = {"copy_GBps": 1000, "fma_GFLOPS": 20000, "launch_us": 5}


def row(name, microseconds=100, label="memory-bound, not cached", **fields):
    name += "/manual_time"
    counters = {"GBps": 50000 / microseconds, "GFLOPS": 0, "pct_of_limit": 5000 / microseconds}
    times = {"run_type": "iteration", "real_time": microseconds, "time_unit": "us"}
    return {"name": name, "run_name": name, **times, "label": label, **counters, **fields}


def paired(name, verdict, ratio, change="A change, against none", cause="", spread=1.01):
    parts = [verdict, change, *[f"inferred cause: {cause}"] * bool(cause), "control: a", "treatment: b"]
    return row(name, label="; ".join(parts), ratio=ratio, ratio_low=ratio / spread, ratio_high=ratio * spread)


def error(name, message):
    return row(name, error_occurred=True, error_message=message, real_time=0)


def aggregates(name, mean, deviation, repetitions=5):
    kinds = {"mean": mean, "median": mean, "stddev": deviation, "cv": deviation / mean}
    return [
        row(name, time, run_type="aggregate", aggregate_name=kind, repetitions=repetitions)
        | {"name": f"{name}/manual_time_{kind}"}
        for kind, time in kinds.items()
    ]


def write(path, rows, **context):
    path.parent.mkdir(parents=True, exist_ok=True)
    context = {
        "format_version": 1,
        "device": "Test GPU",
        "device_kind": "gpu",
        "ceilings": CEILINGS,
    } | context
    path.write_text(json.dumps({"context": context, "benchmarks": rows}, indent=1))
    return path


def tool(capsys, name, *arguments):
    with mock.patch.object(sys, "argv", [name, *map(str, arguments)]):
        code = importlib.import_module(f"clwhy_tools.{name}").main()
    out, errors = capsys.readouterr()
    return SimpleNamespace(code=code, out=out, errors=errors)
