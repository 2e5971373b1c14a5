import pytest
from made_up import ROOT, new, tool, write


@pytest.fixture
def table(tmp_path):
    def generate(block, gpu, cpu, **context):
        write(tmp_path / "results/z-gpu/result.json", gpu, **context)
        write(tmp_path / "results/a-cpu/result.json", cpu, device_kind="cpu", device="A|B")
        page = tmp_path / "README.md"
        page.write_text(f"Before\n<!-- table: {block} -->\nstale\n<!-- end -->\nAfter\n")
        codes = [tool("tables", "--root", tmp_path, *flags).code for flags in (["--check"], [], ["--check"])]
        lines = (
            page.read_text().replace("\N{MULTIPLICATION SIGN}", "x").replace("\N{EN DASH}", "-").splitlines()
        )
        assert (codes, lines[0], lines[-1]) == ([1, 0, 0], "Before", "After")
        assert lines[2].endswith("| z-gpu | a-cpu |")
        return lines[4:-2]

    return generate


def test_verdicts_share_a_row_across_default_sizes(table, rows):
    def tile(size, verdict, ratio):
        return rows.paired(f"F/compare/tile/size:{size}", verdict, ratio, "A tile")

    gpu = [tile("2x2", "slower", 3.48), tile("8x8", "faster", 1 / 2.8), rows.skipped("F/compare/b", "no")]
    cpu = [tile("2x2", "no practical difference", 1), tile("4x4", "inconclusive", 1.02)]
    assert table("verdicts ^F/", gpu, cpu) == [
        "| A tile (size=2x2) | 3.48x slower | same |",
        "| A tile | 2.8x faster at 8x8 | inconclusive (1.02x) at 4x4 |",
        "| b | skipped | - |",
    ]


def test_a_workload_s_row_names_its_problem(table, tmp_path, rows):
    both = [
        rows.paired(f"F/compare/{name}/size:8x8/filter:{side}", "slower", 2, name)
        for name, side in (("a", 3), ("b", 11))
    ]
    assert [line.split(" | ")[0] for line in table("verdicts F", both, both)] == [
        "| a (filter=3)",
        "| b (filter=11)",
    ]
    assert "| change (size=8x8) |" in (tmp_path / "README.md").read_text()


def test_different_changes_under_one_name_get_a_row_each(table, rows):
    gpu, cpu = ([rows.paired("F/compare/a", "slower", 2, change)] for change in ("47 KiB", "31 KiB"))
    assert table("verdicts F", gpu, cpu) == ["| 47 KiB | 2x slower | - |", "| 31 KiB | - | 2x slower |"]


def test_times_use_the_rate_that_suits_the_case(table, rows):
    gpu = [rows.row("F/a", 100), rows.row("F/b", 2000, candidates_per_second=3e6)]
    cpu = [rows.row("F/a", 50, "arithmetic-bound", GFLOPS=80)]
    assert table("times /[ab]$", gpu, cpu) == [
        "| a | 100 µs, 500 GB/s, 50% | 50 µs, 80 GFLOPS, 100% |",
        "| b | 2 ms, 3 M candidates/s, 2% | - |",
    ]


def test_ratios_are_speeds(table, rows):
    both = [
        rows.paired("F/compare/tuned_vs_copy", "slower", 1.25, "C"),
        rows.paired("F/compare/x", "faster", 0.25, "X"),
    ]
    assert table("ratios F", both, both) == ["| C | 80.0% | 80.0% |", "| X | 4x | 4x |"]


def test_ceilings_come_from_the_contexts(table, rows):
    lines = table("ceilings", [rows.row("F/a")], [rows.row("F/a")])
    assert {"| Device | Test GPU | A\\|B |", "| Copy | 1000 GB/s | 1000 GB/s |"} <= set(lines)


def test_missing_and_cached_ceilings_are_named(table):
    context = {"ceilings": {}, "missing_ceilings": {"copy_GBps": "wrong result"}, "ceilings_are_cached": True}
    lines = table("ceilings", [new.row("F/a")], [new.row("F/a")], **context)
    assert "| Copy | not measured: wrong result | 1000 GB/s |" in lines
    assert "| Ceilings are the cache's | yes | no |" in lines


def test_any_scale_axis_joins_rows_and_a_skipped_comparison_keeps_its_change(table):
    fields = {"change": "A *tile*", "axes": [{"name": "cells", "unit": "", "kind": "scale"}]}
    gpu = [new.paired("F/compare/a/cells:8", "slower", 2) | fields]
    cpu = [new.skipped("F/compare/a/cells:2", "no", **fields)]
    assert table("verdicts F", gpu, cpu) == ["| A \\*tile\\* | 2x slower at cells=8 | skipped at cells=2 |"]


def test_sizes_get_a_column_each(tmp_path):
    write(tmp_path / "results/h100/result.json", [new.row("F/a")])
    for size, ratio in (("2x2", 2), ("8x8", 1.25)):
        cases = [
            new.paired(f"F/compare/a/size:{size}", "slower", ratio, "A"),
            new.row(f"F/b/size:{size}", 100),
        ]
        write(tmp_path / f"results/h100/sizes/{size}.json", cases)
    page = tmp_path / "README.md"
    page.write_text("<!-- table: sizes F -->\n<!-- end -->\n")
    assert tool("tables", "--root", tmp_path).code == 0
    head, _, *body = page.read_text().splitlines()[1:-1]
    assert (head, body) == (
        "|  | 2x2 | 8x8 |",
        ["| F: A | 50.0% | 80.0% |", "| F: b, of its limit | 50% | 50% |"],
    )


def test_an_incomplete_result_is_not_published(tmp_path):
    write(tmp_path / "results/gpu/result.json", [new.row("F/a")], complete=False, cases_planned=2)
    result = tool("tables", "--root", tmp_path)
    assert (result.code, "results/gpu is incomplete" in result.errors) == (2, True)


@pytest.mark.parametrize(
    "block", ["times ( -->\n<!-- end", "times G -->\n<!-- end", "odd F -->\n<!-- end", "times F"]
)
def test_a_bad_block_is_named_and_nothing_changes(tmp_path, block):
    write(tmp_path / "results/gpu/result.json", [new.row("F/a")])
    text = f"Title\n<!-- table: {block} -->\nProse\n<!-- table: times F -->\n<!-- end -->\n"
    (tmp_path / "README.md").write_text(text)
    result = tool("tables", "--root", tmp_path)
    assert "README.md:2: " in result.errors
    assert (result.code, (tmp_path / "README.md").read_text()) == (2, text)


def test_the_manual_is_in_step_with_the_results():
    result = tool("tables", "--root", ROOT, "--check")
    assert (result.code, result.out, result.errors) == (0, "", "")
