"""The probes of --why under Oclgrind, which needs no gain to be measured."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLWHY_BUILD", ROOT / "build"))
FOLDERS = sorted(path.parent for path in ROOT.glob("tests/pairs/*/pair.toml"))

KNOWN_LIMITS = (
    # Oclgrind has no 128-bit integers, which the optimiser makes of this unrolled loop.
    r"TensorError/tuned.* leaving loops rolled .* Unsupported unsigned int size: 16 bytes"
)


def run(program, *flags, folder=ROOT):
    done = subprocess.run([program, *flags], cwd=folder, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def check_rewrites(*flags, folder=ROOT):
    done = run(BUILD / "check_rewrites", *flags, folder=folder)
    assert "Invalid " not in done.stderr and "divergence" not in done.stderr, done.stderr
    failed = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert [line for line in failed if not re.search(KNOWN_LIMITS, line)] == []
    return done.stdout


@pytest.mark.parametrize("kernels", ["gpu", "cpu"])
@pytest.mark.parametrize("names", ["^(Convolution|BoxBlur)", "-^(Convolution|BoxBlur)"])
def test_rewrites_of_the_built_in_kernels(kernels, names):
    assert check_rewrites(f"--kernels={kernels}", f"--benchmark_filter={names}").count("passed") > 100


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_rewrites_of_a_pair(folder):
    assert check_rewrites("--experiment=pair.toml", folder=folder).count("passed") >= 5


def probes_for_a_cpu(case, *flags):
    lines = check_rewrites(
        "--experiment=e.toml", "--kernels=cpu", *flags, folder=ROOT / "tests/diagnoses" / case
    )
    return "\n".join(line for line in lines.splitlines() if line.startswith("passed"))


def test_a_grid_stride_loop_is_not_told_to_transpose():
    probes = probes_for_a_cpu("grid-stride-cpu", "--set=N=2048", "--set=G=256")
    assert probes.count("Give each work-item one element") == 2 and "transpos" not in probes


def test_an_address_that_is_fixed_in_the_loop_has_no_stride():
    probes = probes_for_a_cpu("phantom-stride", "--set=N=16")
    assert "loads of x" in probes and not re.search(r"(of|to) y\b", probes)


def test_a_macro_of_the_device_is_followed_through_another():
    assert "[leaving out pow]" in probes_for_a_cpu("indirect-macro", "--set=N=256")


def rewrites_of(body, folder, parameters="", arguments=""):
    """The rewrites for a GPU that pass, of a kernel around `body`."""
    (folder / "k.cl").write_text(f"""
kernel void k(global const float* in, global float* out{parameters}) {{
  const int i = get_global_id(0);
  float sum = 0;
  {body}
  out[i] = sum;
}}""")
    (folder / "e.toml").write_text(f"""
source = "k.cl"
name = "Mine"
buffers.in = {{ type = "float", count = 256, fill = "random" }}
buffers.out = {{ type = "float", count = 256, output = true }}
variant = [{{ kernel = "k", args = ["in", "out"{arguments}], global = 256, local = 64 }}]
""")
    lines = check_rewrites("--experiment=e.toml", "--kernels=gpu", folder=folder).splitlines()
    return "\n".join(line for line in lines if line.startswith("passed"))


@pytest.mark.parametrize(
    "inner",
    [
        "for (int n = 0; n < LENGTH; ++n) sum += in[n];",
        '_Pragma("unroll 1") for (int n = 0; n < 99; ++n) if (n == LENGTH) break; else sum += in[n];',
        "for (int n = 0;; ++n) { switch (i / 64) { case 1: sum += 1; break; } if (n == LENGTH) break; }",
        "int n = 0; do sum = sum * sum + in[k]; while (++n < LENGTH);",
    ],
    ids=["for", "break", "endless", "do"],
)
def test_an_inner_loop_diverges_though_its_totals_are_even(tmp_path, inner):
    inner = inner.replace("LENGTH", "((i + k) % 8 ? 1 : 24)")
    passed = rewrites_of(f"for (int k = 0; k < 8; ++k) {{ {inner} }}", tmp_path)
    assert passed.count("[the divergent loop]") == 1 and "uneven" not in passed


def test_a_bound_evens_out_the_loops_around_a_divergent_one(tmp_path):
    nest = "for (int k = 0; k < (i % 64 < 32 ? 9 : 1); ++k) for (int n = 0; n < (i % 32 ? 1 : 9); ++n)"
    assert "[the uneven loops around" in rewrites_of(f"{nest} sum += in[k + n];", tmp_path)


@pytest.mark.parametrize("event", ["event_t e =", "event_t e; e ="])
def test_a_bound_on_barriers_leaves_out_small_asynchronous_copies(tmp_path, event):
    body = f"""local float staged[2];
  for (int k = 0; k < 4; ++k) {{
    {event} async_work_group_copy(staged, in + 2 * k, 2, 0);
    wait_group_events(1, &e);
    sum += staged[0] * staged[1];
    barrier(CLK_LOCAL_MEM_FENCE);
  }}"""
    assert "Each iteration stages only a few values" in rewrites_of(body, tmp_path)
