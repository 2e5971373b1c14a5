"""Defines that are text, and captured experiments on another device."""

import numpy as np
import pytest
from experiments import OUT, variant, write, writer
from program import SMALL_DEVICE

TYPED = writer("k", "const T value = (T)(STEP); out[i] = sizeof(value) * STEP + sizeof(STEP);")


def typed(bench, defines, own=""):
    np.full(64, 16 * 0.5 + 4, "f4").tofile(bench.folder / "right.bin")
    out = OUT.replace(" }", ', expect = "right.bin" }')
    return write(
        bench, TYPED, f"[defines]\n{defines}\n[buffers]", out, variant("k", more=f"global = 64\n{own}")
    )


def test_a_define_can_be_a_type_or_a_literal(bench):
    flag = typed(bench, 'T = ["float4", "int4"]', 'defines = { STEP = "0.5f" }')
    run, rows = bench.measure(flag)
    assert run.returncode == 0 and list(rows) == ["Mine/k/T:float4", "Mine/k/T:int4"]
    listed = bench(flag, "--set=T=uint4,double2", "--benchmark_list_tests").stdout.split()
    assert listed == ["Mine/k/T:uint4/manual_time", "Mine/k/T:double2/manual_time"]
    assert "wrong result" in bench.measure(flag, "--set=T=float2")[0].stderr


@pytest.mark.parametrize(
    ("defines", "cause"),
    [
        ('T = "float4"\nSTEP = "T*2"', 'name "T"'),
        ('T = "unsigned int"\nSTEP = 1', "cannot evaluate"),
        ('T = ["float", "float"]\nSTEP = 1', "twice"),
        ('T = ["float", "2*3"]\nSTEP = 1', 'words such as "float4"'),
    ],
)
def test_other_text_is_refused_by_its_line(bench, defines, cause):
    run = bench(typed(bench, defines))
    assert run.returncode == 2 and cause in run.stderr and "mine.toml:" in run.stderr, run.stderr


def captured(bench, *variants):
    """Its device got 3 of the 64 values wrong by 0.5."""
    (np.arange(64) + 0.5 * (np.arange(64) < 3)).astype("f4").tofile(bench.folder / "out.bin")
    source = writer("captured", "out[i] = i;") + writer("mine", "out[i] = i + 0.5f * (i < 3);")
    out = OUT.replace(" }", ', expect = "out.bin" }')
    return write(bench, source, 'captured_on = "Theirs"\n[buffers]', out, *map(variant, variants))


def test_on_another_device_the_captured_kernel_is_the_reference(bench):
    difference = "3 of its 64 elements differ from the captured ones, by up to 0.5"
    run, rows = bench.measure(captured(bench, "captured"))
    assert run.returncode == 0 and difference in rows["Mine/captured"]["label"]
    run = bench(captured(bench, "captured"), "--why", "--why_out=why.json")
    assert run.returncode == 0 and difference in bench.json("why.json")["cases"][0]["captured_difference"]
    run, _ = bench.measure(captured(bench, "captured", "mine"))
    assert run.returncode == 1 and "differs from the control's" in run.stderr


def test_on_its_own_device_the_captured_output_is_the_reference(bench):
    run, _ = bench.measure(captured(bench, "captured"), env=SMALL_DEVICE | {"MOCK_NAME": "Theirs"})
    assert run.returncode == 1 and "wrong result: 3 of 64" in run.stderr
