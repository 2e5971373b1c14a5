"""A mistake in an experiment is refused by its file and line, before anything is measured."""

import pytest

SOURCE = """
kernel void fine(global const float* in, global float* out, uint count) { out[0] = in[0]; }
"""
FILE = """name = "Mine"
source = "mine.cl"
[params]
N = 64
[defines]
TILE = [8, 16]
[buffers]
in = { type = "float", count = "N", fill = "random" }
out = { type = "float", count = "N*1", output = true }
[[variant]]
kernel = "fine"
args = ["in", "out", "N"]
global = ["N"]
local = ["TILE"]
"""
SECOND = '[[variant]]\nkernel = "fine"\nargs = []\nglobal = 1\n[[variant]]'


def write(bench, old="", new=""):
    assert old in FILE
    (bench.folder / "mine.cl").write_text(SOURCE)
    (bench.folder / "mine.toml").write_text(FILE.replace(old, new, 1))
    return "--experiment=mine.toml"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("N = 64", "N = ", 4, "value"),
        ("global", "gobal", 13, 'unknown key "gobal". The nearest is "global"'),
        ("[params]", "[parms]", 3, 'The nearest is "params"'),
        ("[buffers]", "[check]\nM = 1\n[buffers]", 8, 'unknown key "M"'),
        ('global = ["N"]', "", 10, 'needs the key "global"'),
        ('global = ["N"]', "flops = 2", 13, "above the first table"),
        ('"Mine"', '"=cmd()"', 1, "a name must be"),
        ("mine.cl", "other.cl", 2, "there is no file other.cl"),
        ('"fine"', '"fin"', 11, 'unknown kernel "fin". The nearest is "fine"'),
        ('["in",', '["inn",', 12, 'The nearest is "in"'),
        ('"out", "N"]', '"out"]', 12, "takes 3 arguments, and args has 2"),
        ('"out", "N"]', '"N", "N"]', 12, "never gets the output out"),
        ('["in",', "[1,", 12, "argument 1 of fine, `float* in`, takes the name of a buffer"),
        ('"out", "N"]', '"out", "in"]', 12, "takes a number"),
        ('"out", "N"]', '"out", -1]', 12, "`uint count`, cannot hold -1"),
        ('"out", "N"]', '"out", 1.5]', 12, "cannot hold 1.5"),
        ('"float"', '"int"', 12, "the buffer in, whose type is int"),
        ('"float"', '"flaot"', 8, 'The nearest is "float"'),
        ("N*1", "N*(1", 9, 'cannot evaluate "N*(1"'),
        ("N*1", "tile*2", 9, 'The nearest is "TILE"'),
        ("N*1", "1,024", 9, "comma"),
        ("N*1", "N/0", 9, "inf"),
        ("N*1", "N/3", 9, "ceil()"),
        ("N*1", "N-70", 9, "N-70 = -6, and must be at least 1"),
        ("N*1", "2^64", 9, "at most 2^40"),
        ("N*1", "2^39", 9, "too large"),
        ("N*1", "(" * 2000, 9, "up to 1000 characters"),
        ('"random"', '"randum"', 8, 'The nearest is "random"'),
        ('"random"', "1e300", 8, "cannot hold"),
        ('"random"', "{ random = [2, 1] }", 8, "[low, high]"),
        ('"random"', '{ file = "mine.cl" }', 8, "in needs 256"),
        (', fill = "random"', "", 8, "needs a fill"),
        ("true", "true, tolerance = -1", 9, "not negative"),
        ("[8, 16]", "[8, 8]", 6, "twice"),
        ("[8, 16]", "[]", 6, "has 0 entries"),
        ("N = 64", f"N = {list(range(1, 601))}", 6, "1200 cases, and the limit is 1024"),
        ("N = 64", "N = 64\nTILE = 1", 7, "already names"),
        ('["TILE"]', "[8, 8]", 14, "local has 2 dimensions, and global has 1"),
        ("[[variant]]", SECOND, 14, "the name fine is taken"),
        ("N = 64", "N = " + "[" * 5000, 4, "nested"),
        ("[params]", "a." * 30000 + "a = 1", 3, "unknown key"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_and_nothing_is_lost(bench, old, new, line, cause):
    kept = bench.folder / "kept.json"
    kept.write_text("earlier results")
    run = bench(write(bench, old, new), "--benchmark_out=kept.json")
    assert (run.returncode, run.stdout) == (2, "")
    assert f"mine.toml:{line}: " in run.stderr
    assert cause in run.stderr
    assert kept.read_text() == "earlier results"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(FILE.encode("utf-16"), "Save it as UTF-8"), (b"#" * 70000, "limit of 64 KiB"), (b"", '"name"')],
    ids=["utf-16", "large", "empty"],
)
def test_an_unreadable_file_is_refused(bench, content, cause):
    (bench.folder / "mine.toml").write_bytes(content)
    run = bench("--experiment=mine.toml")
    assert run.returncode == 2
    assert cause in run.stderr


@pytest.mark.parametrize(
    ("edit", "flags", "cause"),
    [
        ((), ["--size=64"], "excludes"),
        ((), ["--check", "--benchmark_out=out.json"], "excludes"),
        (("[8, 16]", "8"), ["--tune"], "nothing to search"),
    ],
)
def test_flags_that_cannot_apply_are_refused(bench, edit, flags, cause):
    run = bench(write(bench, *edit), *flags)
    assert run.returncode == 2
    assert cause in run.stderr
