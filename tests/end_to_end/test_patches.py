"""The default patch of --why gives the original's results for a call that the experiment does not make."""

import array
import math
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import DEVICE, made_up_times

CASES = Path(__file__).resolve().parents[1] / "patch_cases"


def with_options(options):
    return [("[[variant]]", f"[[variant]]\noptions = '{options}'")]


def with_inputs(fill):
    return [(r'fill = ("random"|\{ random = .*?\})', f"fill = {fill}")]


# Changes to the experiment, before and after it is patched.
OTHER_CALLS = {
    "arg-modulus": [('"out", 1000', '"out", 16')],
    "restrict-inplace": [
        (r'args = \["m"', 'args = ["acc"'),
        ("fill = 0,", "fill = { random = [0, 9] },"),
        (r"\nm = .*", ""),
    ],
    "relaxed-nan": with_inputs('{ file = "gaps.bin" }'),
    "native-trig": with_inputs("{ random = [1e5, 1e6] }"),
    "denormal-flush": [
        (r'kernel = "likelihood\w*"', 'kernel = "rescale"'),
        (r'"out", .*\]', '"out"]'),
        (r"global = .*", 'global = "N"'),
        *with_inputs("{ random = [1e-39, 2e-39] }"),
    ],
    "double-variance": with_inputs("{ random = [101324, 101326] }"),
    "double-header": [
        ("k.cl", "other.cl"),
        (r'kernel = "shade\w*"', 'kernel = "days"'),
        (r'"out", .*\]', '"out"]'),
        (r"global = .*", 'global = "N"'),
        ('"float"', '"double"'),
        *with_inputs("{ random = [1.7e9, 1.8e9] }"),
    ],
    "pow-overflow": with_inputs("{ random = [8e12, 9e12] }"),
    "pow-define-frozen": with_options("-DGAMMA=2.2f"),
    "swap-macro-frozen": [("WIDTH = 1024", "WIDTH = 2048")],
    "swap-ifdef": with_options("-DFLIP"),
    "pad-flat": [('"out", 64', '"out", 48')],
    "swap-host": [("W = 1024", "W = 640"), ("H = 1024", "H = 480")],
    "group-rounding": [("N = 262144", "N = 1000")],
    "sweep-unchecked": [(r"E = \[.*", "E = 13")],
}


# On the mock's clock, the text that makes a kernel fast, so that the search is drawn to the fix at stake.
UNSAFE = {
    "relaxed-nan": "-cl-fast-relaxed-math",
    "native-trig": "native_",
    "denormal-flush": "denorm",
    "double-variance": "float s = 0",
    "double-header": "float a",
    "pad-flat": "[1025]",
}
SAFE = {
    "arg-modulus": "USUAL_",
    "restrict-inplace": "restrict",
    "group-rounding": "local=256 ",
    **dict.fromkeys(["pow-overflow", "pow-define-frozen", "sweep-unchecked"], "pow_"),
    **dict.fromkeys(["swap-macro-frozen", "swap-ifdef", "swap-host"], "kernel=gain_fast "),
}


def other_call(text, case):
    for pattern, replacement in OTHER_CALLS[case]:
        text = re.sub(re.escape(pattern) if pattern.startswith("[[") else pattern, replacement, text)
    return text


@pytest.mark.full
@pytest.mark.parametrize("case", OTHER_CALLS)
def test_the_default_patch_is_right_for_another_call(bench, case):
    for copy in ("old", "new"):
        shutil.copytree(CASES / case, bench.folder / copy)
    first = ["--benchmark_filter=E:0$"] if case == "sweep-unchecked" else []
    env = None if DEVICE else made_up_times({(SAFE | UNSAFE)[case]: 0.25})
    run = bench(
        "--experiment=new/e.toml", "--why", "--why_patch=fix.diff", "--why_out=why.json", *first, env=env
    )
    if case == "pad-flat" and DEVICE and run.returncode != 0:
        pytest.skip("the device has too little local memory for this kernel")
    assert run.returncode == 0, run.stdout + run.stderr
    diff = (bench.folder / "fix.diff").read_text()
    assert not re.search(r"native_|-cl-|util\.h\n", diff), diff
    assert DEVICE or bool(diff) == (case in SAFE), run.stdout
    (diagnosis,) = bench.json("why.json")["cases"]
    assert not (diagnosis["best_fix"] or {}).get("inexact")
    assert all(one["gives_up"] for one in diagnosis["findings"] if one.get("inexact"))
    assert DEVICE or case in {*SAFE, "pad-flat"} or diagnosis["findings"][0]["inexact"], run.stdout
    if "e.toml" in diff:
        assert "Host:" in run.stdout and "// Host:" in diff
    subprocess.run(["patch", "-p1"], input=diff, text=True, cwd=bench.folder / "new", check=True)

    readings = [math.nan if index % 7 == 0 else index % 5 for index in range(2048 * 256)]
    (bench.folder / "old/gaps.bin").write_bytes(array.array("f", readings))

    # The original is the control of the patched variant.
    old, new = (other_call((bench.folder / copy / "e.toml").read_text(), case) for copy in ("old", "new"))
    new = re.sub(r'name = "[a-z]+"\n', "", new)
    source = re.search(r'source = "(.*)"', new)[1]
    patched = new[new.index("[[variant]]") :].replace(
        "]]", f']]\nname = "patched"\nsource = "../new/{source}"', 1
    )
    (bench.folder / "old/both.toml").write_text(old + "\n" + patched)
    both = bench("--experiment=old/both.toml")
    assert both.returncode == 0 and "patched" in both.stdout, diff + both.stdout + both.stderr
