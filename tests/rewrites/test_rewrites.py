"""The rewrites and patches of --why under Oclgrind, which needs no gain to be measured."""

import os
import re
import shutil
import subprocess
import tomllib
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
    assert check_rewrites("--experiment=pair.toml", folder=folder).count("passed") >= 8


def at_check_values(folder, copy):
    shutil.copytree(folder, copy)
    text = (copy / "pair.toml").read_text()
    for name, value in tomllib.loads(text).get("check", {}).items():
        text = re.sub(rf"^{name} = .*", f"{name} = {value!r}", text, flags=re.MULTILINE)
    (copy / "pair.toml").write_text(text)
    return copy


def patch_and_check(folder):
    """Returns the diff of every fix, once the patched experiment has been found clean."""
    notes = check_rewrites("--experiment=pair.toml", "--why", "--why_patch=fix.diff", folder=folder)
    for note in notes.splitlines():
        is_inexact = re.search("built-ins|floating-point|double|denormals", note) and "be wrong" in note
        assert "verified" in note or is_inexact or "reshapes the same launch" in note, notes
    assert "fuzz" not in run("patch", "-p1", "--binary", "-i", "fix.diff", folder=folder).stdout
    assert (
        "0 faulty, 0 skipped"
        in run(BUILD / "bench", "--check", "--experiment=pair.toml", folder=folder).stdout
    )
    return (folder / "fix.diff").read_bytes().decode()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_patch_of_a_pair_applies_and_verifies(folder, tmp_path):
    assert "\n+" in patch_and_check(at_check_values(folder, tmp_path / "copy"))


KERNEL = """\
#define SCALE 0.5 // é
kernel void scale(global const float* in, global float* out, const int n) {
\tconst int x = get_global_id(1), y = get_global_id(0);
\tout[y * n + x] = in[y * n + x] * SCALE;
}"""
HEAD = """\
name = "Mine"
source = "my kernel.cl"
buffers.in = { type = "float", count = 8192, fill = "random" }
buffers.out = { type = "float", count = 8192, output = true }
"""
LAUNCH = ['kernel = "scale"', 'args = ["in", "out", 128]', 'global = [64, "2*64"]', "local = [32, 2]"]
STYLES = {
    "inline": "variant = [{ name = 'é', " + ", ".join(LAUNCH) + " }]",
    "options_and_defines": "[[variant]]\n"
    + "\n".join(LAUNCH)
    + "\noptions = '-w' # quiet\ndefines = { A = 1 }",
    "tables": "[[variant]]\noptions = ['-w']\n[variant.defines]\nA = 1\n[[variant.launch]]\n  "
    + "\n  ".join(LAUNCH),
    "dotted": "[[variant]]\ndefines.A = 1\n" + "\n".join(LAUNCH[:3]) + " # rows first\n",
    "shared_kernel": "".join(f"[[variant]]\nname = '{name}'\n" + "\n".join(LAUNCH) + "\n" for name in "ab"),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_a_patch_keeps_the_formatting(tmp_path, style, mark, line_end):
    for name, text in {"my kernel.cl": KERNEL, "pair.toml": HEAD + STYLES[style]}.items():
        (tmp_path / name).write_text(mark + text, newline=line_end)
    diff = patch_and_check(tmp_path)
    assert f"+{mark}#define SCALE 0.5f // é{line_end}" in diff
    assert f"+\tn = SCALE_N;{line_end}" in diff
    patched = (tmp_path / "pair.toml").read_bytes().decode()
    assert patched.count('global = ["2*64", 64]') == STYLES[style].count("global")
    assert "SCALE_N = 128" in patched and "-cl-fast-relaxed-math" in patched
    assert patched.count("\n") == patched.count(line_end)


def test_a_patch_leaves_other_kernels_alone(tmp_path):
    shared = """\
#define ROW get_global_id(0)
#define COLUMN get_global_id(1)
#define AT(n) (ROW * (n) + COLUMN)
#define THIRD 0.25
kernel void other(global double* out) { out[AT(8)] = THIRD; }
"""
    own = """kernel void scale(global const float* in, global float* out, int n) {
  out[AT(n)] = in[AT(n)] * THIRD;
}
"""
    (tmp_path / "my kernel.cl").write_text(shared + own)
    (tmp_path / "pair.toml").write_text(HEAD + STYLES["inline"])
    diff = patch_and_check(tmp_path)
    assert "0.25f" in diff and "(get_global_id(1) * (n) + get_global_id(0))" in diff
    assert (tmp_path / "my kernel.cl").read_text().startswith(shared)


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


def test_unused_local_memory_does_not_fix_the_group(tmp_path):
    assert "[other groups for k] Launch it in groups of 128." in rewrites_of(
        "sum = in[i];", tmp_path, ", local float* spare", ", { local_bytes = 4 }"
    )
