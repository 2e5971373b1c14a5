import pytest
from made_up import new, old, tool, write


@pytest.fixture
def compare(tmp_path):
    def run(before, after, *flags, old_context=None, **context):
        first = write(tmp_path / "old.json", before, **old_context or {})
        return tool("compare", first, write(tmp_path / "new.json", after, **context), *flags)

    return run


@pytest.mark.parametrize(
    ("after", "word", "code"),
    [
        (lambda rows: rows.repeated(119, 120, 121, 120), "slower", 1),
        (lambda rows: rows.aggregates("F/a", 120, 1), "slower", 1),
        (lambda rows: rows.repeated(150), "slower", 1),
        (lambda rows: rows.repeated(79, 80, 81), "faster", 0),
        (lambda rows: rows.repeated(101, 102, 101, 102), "same", 0),
        (lambda rows: rows.repeated(70, 120, 170), "inconclusive", 0),
        (lambda rows: [rows.failed("F/a", "wrong")], "newly failing", 1),
        (lambda rows: [rows.skipped("F/a", "no memory")], "newly skipped", 0),
    ],
)
def test_outcomes(compare, rows, after, word, code):
    result = compare(rows.repeated(99, 100, 101, 100, 100), after(rows))
    assert (result.out[:14].strip(), result.code, result.errors) == (word, code, "")


@pytest.mark.parametrize(("rate", "word"), [(1e9, "different size"), (1.25e8, "slower")])
def test_a_gpu_that_got_fewer_rounds_is_not_judged(compare, rate, word):
    before = [new.row("F/a", 100, steps_per_second=1e9, GBps=0, GFLOPS=0)]
    after = [new.row("F/a", 800, steps_per_second=rate, GBps=0, GFLOPS=0)]
    result = compare(before, after, old_context={"sized_for": "100,10"})
    assert result.out.startswith(word) and "--size_for=100,10" in result.errors


def test_single_measurements_use_the_threshold_and_say_so(compare, rows):
    assert compare(rows.repeated(100), rows.repeated(110)).code == 1
    result = compare(rows.repeated(100), rows.repeated(110), "--threshold", "15")
    assert (result.code, result.out.split()[0]) == (0, "same")
    assert "threshold alone" in result.errors


def test_one_sided_cases_old_failures_and_other_devices_are_named(compare, rows):
    broken = rows.failed("F/broken", "\x1b[2Jwrong")
    result = compare([rows.row("F/gone"), broken], [rows.row("F/added"), broken], device="Other")
    assert "only in old   F/gone" in result.out
    assert "only in new   F/added" in result.out
    assert "still failing F/broken" in result.out
    assert "\x1b" not in result.out
    assert "device: Test GPU -> Other" in result.errors
    assert result.code == 0


def test_runs_with_nothing_in_common_do_not_pass(compare, rows):
    assert compare([rows.row("F/a")], [rows.row("F/b")]).code == 2


def test_a_crash_in_a_case_that_the_old_run_lacks_fails(compare, rows):
    result = compare([rows.row("F/a")], [new.row("F/a"), new.failed("F/b", "crashed")])
    assert (result.code, result.out.splitlines()[1]) == (1, "newly failing F/b  crashed")


@pytest.mark.parametrize("later", [old, new], ids=["old", "new"])
@pytest.mark.parametrize(("size", "word", "code"), [(4, "different size", 0), (1, "slower", 1)])
def test_a_larger_problem_is_not_a_regression(compare, rows, later, size, word, code):
    result = compare([rows.row("F/a", 100)], [later.row("F/a", 400, size=size)])
    assert (result.out[:14].strip(), result.code) == (word, code)
    assert ("47.68 MiB -> 190.7 MiB" in result.out) == (size == 4)


@pytest.mark.parametrize(
    ("params", "gigaflops", "line"),
    [
        ({"size": "4x16"}, 5, "different size F/a  size 8x8 -> 4x16"),
        ({"steps": 2}, 10, "different size F/a  steps 1 -> 2, FLOPs 1 M -> 2 M"),
        ({"TILE": 32}, 5, "slower        F/a  100 µs -> 200 µs (+100.0%), TILE 16 -> 32"),
    ],
)
def test_only_a_parameter_that_changes_the_problem_is_a_size(compare, params, gigaflops, line):
    usual = {"size": "8x8", "steps": 1, "TILE": 16}
    before = new.row("F/a", 100, params=usual, GFLOPS=10)
    after = new.row("F/a", 200, params=usual | params, GFLOPS=gigaflops)
    assert compare([before], [after]).out.splitlines()[0] == line


def test_a_user_s_parameter_called_size_does_not_hide_a_regression(compare):
    before, after = (new.row("F/a", 100 * side, role="user", params={"size": side}) for side in (1, 2))
    assert compare([before], [after]).code == 1


def test_old_files_without_a_rate_are_sized_by_their_labels(compare):
    before, after = (old.row("F/a", time, notes=[f"{time} outputs, groups of 8"], GBps=0) for time in (1, 4))
    assert compare([before], [after]).out.startswith("different size F/a  size 1 -> 4\n")


@pytest.mark.parametrize("reached", [0, 1])
def test_an_incomplete_run_does_not_pass(compare, rows, reached):
    before = [rows.row("F/a"), rows.row("F/b")]
    result = compare(before, [new.row("F/a")] * reached, complete=False, cases_planned=2)
    assert "not reached   F/b" in result.out
    for line in (result.errors.splitlines()[0], result.out.splitlines()[-1]):
        assert "new run is INCOMPLETE" in line and f"{reached} of 2 cases" in line
    assert result.code == 1


def test_an_incomplete_baseline_does_not_pass(compare):
    both, cut_short = [new.row("F/a"), new.row("F/b")], {"complete": False, "cases_planned": 2}
    result = compare(both[:1], both, old_context=cut_short)
    assert (result.code, "not reached   F/b  the old run is incomplete" in result.out) == (1, True)
    assert compare(both[:1], both[:1], old_context=cut_short, **cut_short).code == 1


def test_an_incomplete_run_that_has_every_case_is_only_announced(compare):
    result = compare([new.row("F/a")], [new.row("F/a")], complete=False, cases_planned=1)
    assert (result.code, "INCOMPLETE" in result.out) == (0, True)


def test_missing_and_cached_ceilings_are_named(compare):
    context = {"ceilings": {}, "missing_ceilings": {"copy_GBps": "wrong result"}, "ceilings_are_cached": True}
    result = compare([new.row("F/a")], [new.row("F/a")], **context)
    assert "“Copy” was not measured: wrong result" in result.errors
    assert "ceilings are the cache's" in result.errors
    assert result.code == 0
