"""A patch applies to files as people write them, and leaves the rest of them alone."""

import subprocess

import pytest
from stepping import BUILD, check_steps, faults_in, kernel, patch_in, write_experiment

KERNEL = """\
#define SCALE 0.5 // é
kernel void scale(global const float* in, global float* out, const int n) {
\tconst int x = get_global_id(1), y = get_global_id(0);
\tout[y * n + x] = in[y * n + x] * SCALE;
}"""
HEAD = """\
name = "Mine"
source = "my kernel.cl"
buffers.in = { type = "float", count = 1024, fill = "random" }
buffers.out = { type = "float", count = 1024, output = true }
"""
LAUNCH = ['kernel = "scale"', 'args = ["in", "out", 16]', 'global = [64, "2*8"]', "local = [32, 2]"]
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


def patch_and_check(plan, experiment, folder):
    """Returns the diff, once the patched experiment has been found clean."""
    output = check_steps(plan, experiment)
    assert faults_in(output) == [] and "verified" in output and "Left out" not in output, output
    patched = subprocess.run(
        ["patch", "-p1", "--binary"], input=patch_in(output).encode(), cwd=folder, capture_output=True
    )
    assert patched.returncode == 0 and b"fuzz" not in patched.stdout, patched.stdout
    checked = subprocess.run(
        [BUILD / "bench", "--check", f"--experiment={experiment}"], capture_output=True, text=True
    )
    assert "0 faulty, 0 skipped" in checked.stdout, checked.stdout + checked.stderr
    return patch_in(output)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_a_patch_keeps_the_formatting(tmp_path, style, mark, line_end):
    for name, text in {"my kernel.cl": KERNEL, "e.toml": HEAD + STYLES[style]}.items():
        (tmp_path / name).write_text(mark + text, newline=line_end)
    patch_and_check("float_literals,math_options:1,swap_dimensions,specialise", tmp_path / "e.toml", tmp_path)
    source, patched = ((tmp_path / name).read_bytes().decode() for name in ("my kernel.cl", "e.toml"))
    assert source.startswith(f"{mark}#define SCALE 0.5 // é{line_end}") and "(float)SCALE" in source
    assert f"{line_end}\tif (n == USUAL_N) {{{line_end}" in source
    assert patched.count("global = [16, 64]") == 1 and "-cl-fast-relaxed-math" in patched
    assert all(text.count("\n") == text.count(line_end) for text in (source, patched))


def test_a_patch_leaves_shared_macros_and_calling_kernels_alone(tmp_path):
    shared = """\
#define ROW get_global_id(0)
#define COLUMN get_global_id(1)
#define AT(n) (ROW * (n) + COLUMN)
kernel void other(global double* out) { out[AT(8)] = 1; }
kernel void scale(global const float* in, global float* out, int n) {
  out[AT(n)] = in[AT(n)] * 3;
}
"""
    caller = "kernel void caller(global float* both) { scale(both, both, 4); }\n"
    (tmp_path / "my kernel.cl").write_text(shared + caller)
    (tmp_path / "e.toml").write_text(HEAD + STYLES["inline"])
    assert "scale_fast" in patch_and_check("swap_dimensions", tmp_path / "e.toml", tmp_path)
    patched = (tmp_path / "my kernel.cl").read_text()
    assert patched.startswith(shared) and patched.endswith(caller)


def test_a_patch_applies_where_the_source_is_a_link(tmp_path):
    (tmp_path / "trial").mkdir()
    experiment = write_experiment(
        tmp_path / "trial", kernel("out[get_global_id(0)] = in[get_global_id(0) % n];")
    )
    source = (tmp_path / "trial/k.cl").rename(tmp_path / "real.cl")
    (tmp_path / "trial/k.cl").symlink_to(source)
    patch_and_check("specialise", experiment, tmp_path)
    assert "USUAL_N" in source.read_text() and (tmp_path / "trial/k.cl").is_symlink()
