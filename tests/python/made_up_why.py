"""Builds files of --why_out, --explain_out and score-why with known contents."""

import json


def places(*lines, file="kernel.cl"):
    return {"file": file, "lines": list(lines), "places": [{"file": file, "line": line} for line in lines]}


def gain(speedup, evidence="fix", text="all of them"):
    spread = {"speedup_low": speedup * 0.98, "speedup_high": speedup * 1.02}
    return {"evidence": evidence, "speedup": speedup, **spread, "text": text}


def finding(kind, speedup, evidence="fix", line=2, file="kernel.cl", **fields):
    words = {"kind": kind, "title": f"{kind} on q", "advice": "Change it."}
    return gain(speedup, evidence) | places(line, file=file) | words | fields


def case(name, *findings, **fields):
    return {
        "name": name,
        "status": "measured",
        "reason": "",
        "seconds": 0.00438,
        "wall_seconds": 7.1,
        "bound": "Local memory limits it.",
        "findings": list(findings),
        "combined": None,
        "best_fix": None,
        "harmless": [],
        "not_tried": [],
        "sources": {"kernel.cl": "one\ntwo\nthree\n"},
    } | fields


def why_document(*cases, **fields):
    context = {"device": "Test GPU", "device_kind": "gpu", "commit": "abc"}
    return {"why_format": 1, "complete": True, "context": context, "cases": list(cases)} | fields


def scored(name, real_gain, *findings, lines=(2,), error="", **fields):
    """A pair whose cause is atomics."""
    labels = {"kinds": ["atomics"], "harmless": False, "slow_lines": places(*lines)["places"]}
    why = None if error else case(f"{name}/slow", *findings, **fields)
    return {"name": name, "digest": "0", **labels, "real_gain": real_gain, "error": error, "why": why}


def score_document(*pairs, **fields):
    return {"why_score_format": 1, "device": "Test GPU", "pair_count": len(pairs), "pairs": pairs} | fields


def estimate(kind, speedup, line=2, **fields):
    words = {"kind": kind, "text": f"{kind} on q", "cure": "change it", "fixture": ""}
    return places(line) | words | {"estimated_speedup": speedup, "minor": False, "launch": 0} | fields


def explain_document(*findings, names=("A/b",)):
    model = {"warp_width": 32, "sector_size": 32, "bank_count": 32}
    counts = {"estimated_seconds": 0.004, "findings": findings, "kernels": [], "lines": []}
    cases = [{"name": name, **counts} for name in names]
    return {"explain_format": 1, "model": model, "cases": cases, "unexplained": [], "sources": {}}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path
