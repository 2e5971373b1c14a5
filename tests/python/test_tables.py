import pytest
from made_up import ROOT, error, paired, row, tool, write


@pytest.fixture
def table(tmp_path, capsys):
    def generate(block, gpu, cpu):
        write(tmp_path / "results/z-gpu/result.json", gpu)
        write(tmp_path / "results/a-cpu/result.json", cpu, device_kind="cpu", device="A|B")
        page = tmp_path / "README.md"
        page.write_text(f"Before\n<!-- table: {block} -->\nstale\n<!-- end -->\nAfter\n")
        codes = [
            tool(capsys, "tables", "--root", tmp_path, *flags).code
            for flags in (["--check"], [], ["--check"])
        ]
        lines = (
            page.read_text().replace("\N{MULTIPLICATION SIGN}", "x").replace("\N{EN DASH}", "-").splitlines()
        )
        assert (codes, lines[0], lines[-1]) == ([1, 0, 0], "Before", "After")
        assert lines[2].endswith("| z-gpu | a-cpu |")
        return lines[4:-2]

    return generate


def test_verdicts_share_a_row_across_default_sizes(table):
    def tile(size, verdict, ratio):
        return paired(f"F/compare/tile/size:{size}", verdict, ratio, "A tile")

    gpu = [tile("2x2", "slower", 3.48), tile("8x8", "faster", 1 / 2.8), error("F/compare/b", "skipped: no")]
    cpu = [tile("2x2", "no practical difference", 1), tile("4x4", "inconclusive", 1.02)]
    assert table("verdicts ^F/", gpu, cpu) == [
        "| A tile (size=2x2) | 3.48x slower | same |",
        "| A tile | 2.8x faster at 8x8 | inconclusive (1.02x) at 4x4 |",
        "| b | skipped | - |",
    ]


def test_a_workload_s_row_names_its_problem(table, tmp_path):
    rows = [
        paired(f"F/compare/{name}/size:8x8/filter:{side}", "slower", 2, name)
        for name, side in (("a", 3), ("b", 11))
    ]
    assert [line.split(" | ")[0] for line in table("verdicts F", rows, rows)] == [
        "| a (filter=3)",
        "| b (filter=11)",
    ]
    assert "| change (size=8x8) |" in (tmp_path / "README.md").read_text()


def test_different_changes_under_one_name_get_a_row_each(table):
    gpu, cpu = ([paired("F/compare/a", "slower", 2, change)] for change in ("47 KiB", "31 KiB"))
    assert table("verdicts F", gpu, cpu) == ["| 47 KiB | 2x slower | - |", "| 31 KiB | - | 2x slower |"]


def test_times_use_the_rate_that_suits_the_case(table):
    gpu = [row("F/a", 100), row("F/b", 2000, candidates_per_second=3e6)]
    cpu = [row("F/a", 50, "arithmetic-bound", GFLOPS=80)]
    assert table("times /[ab]$", gpu, cpu) == [
        "| a | 100 µs, 500 GB/s, 50% | 50 µs, 80 GFLOPS, 100% |",
        "| b | 2 ms, 3 M candidates/s, 2% | - |",
    ]


def test_ratios_are_speeds(table):
    rows = [
        paired("F/compare/tuned_vs_copy", "slower", 1.25, "C"),
        paired("F/compare/x", "faster", 0.25, "X"),
    ]
    assert table("ratios F", rows, rows) == ["| C | 80.0% | 80.0% |", "| X | 4x | 4x |"]


def test_ceilings_come_from_the_contexts(table):
    lines = table("ceilings", [row("F/a")], [row("F/a")])
    assert {"| Device | Test GPU | A\\|B |", "| Copy | 1000 GB/s | 1000 GB/s |"} <= set(lines)


@pytest.mark.parametrize(
    "block", ["times ( -->\n<!-- end", "times G -->\n<!-- end", "odd F -->\n<!-- end", "times F"]
)
def test_a_bad_block_is_named_and_nothing_changes(tmp_path, capsys, block):
    write(tmp_path / "results/gpu/result.json", [row("F/a")])
    text = f"Title\n<!-- table: {block} -->\nProse\n<!-- table: times F -->\n<!-- end -->\n"
    (tmp_path / "README.md").write_text(text)
    result = tool(capsys, "tables", "--root", tmp_path)
    assert "README.md:2: " in result.errors
    assert (result.code, (tmp_path / "README.md").read_text()) == (2, text)


def test_the_manual_is_in_step_with_the_results(capsys):
    result = tool(capsys, "tables", "--root", ROOT, "--check")
    assert (result.code, result.out, result.errors) == (0, "", "")
