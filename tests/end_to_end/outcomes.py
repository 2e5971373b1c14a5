"""Runs an experiment, and asserts how it ends."""

from itertools import filterfalse

import numpy as np
import pytest


def verified(bench, flag, *more):
    """Runs it, and returns the rows."""
    run, rows = bench.measure(flag, *more)
    assert run.returncode == 0, run.stderr
    for row in rows.values():
        if "the device has no" in row.get("reason", ""):
            pytest.skip(row["reason"])
        assert row["status"] == "measured", row["reason"]
        assert "max_error" in row
    return rows


def refusal(bench, flag, *more):
    run = bench(flag, "--quick", *more)
    assert run.returncode == 2, run.stdout
    return run.stderr


def expecting(bench, values, keys='type = "float"'):
    np.save(bench.folder / "right.npy", values)
    return f'out = {{ {keys}, count = {values.size}, output = true, expect = "right.npy" }}'


def is_timed(remark):
    """Whether its rewrite ran. What the times then say differs from run to run, so no test asks."""
    return "slower than the kernel" in remark["reason"] or "too noisy" in remark["reason"]


def why(bench, flag, *more):
    run = bench(flag, "--why", "--why_out=why.json", "--why_budget=90", *more)
    assert run.returncode == 0, run.stderr
    case = bench.json("why.json")["cases"][0]
    for remark in filterfalse(is_timed, case["not_tried"]):
        assert "rewrite" not in remark["reason"] and "traced" not in remark["reason"], remark
        assert not remark["text"].startswith("the kernel "), remark
    return case
