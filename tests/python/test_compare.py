import pytest
from made_up import aggregates, error, row, tool, write


@pytest.fixture
def compare(tmp_path, capsys):
    def run(old, new, *flags, **context):
        paths = write(tmp_path / "old.json", old), write(tmp_path / "new.json", new, **context)
        return tool(capsys, "compare", *paths, *flags)

    return run


def repeated(*times):
    return [row("F/a", time) for time in times]


@pytest.mark.parametrize(
    ("new", "word", "code"),
    [
        (repeated(119, 120, 121, 120), "slower", 1),
        (aggregates("F/a", 120, 1), "slower", 1),
        (repeated(150), "slower", 1),
        (repeated(79, 80, 81), "faster", 0),
        (repeated(101, 102, 101, 102), "same", 0),
        (repeated(70, 120, 170), "inconclusive", 0),
        ([error("F/a", "wrong")], "newly failing", 1),
        ([error("F/a", "skipped: no memory")], "newly skipped", 0),
    ],
)
def test_outcomes(compare, new, word, code):
    result = compare(repeated(99, 100, 101, 100, 100), new)
    assert (result.out[:14].strip(), result.code, result.errors) == (word, code, "")


def test_single_measurements_use_the_threshold_and_say_so(compare):
    assert compare(repeated(100), repeated(110)).code == 1
    result = compare(repeated(100), repeated(110), "--threshold", "15")
    assert (result.code, result.out.split()[0]) == (0, "same")
    assert "threshold alone" in result.errors


def test_one_sided_cases_old_failures_and_other_devices_are_named(compare):
    broken = error("F/broken", "\x1b[2Jwrong")
    result = compare([row("F/gone"), broken], [row("F/added"), broken], device="Other")
    assert "only in old   F/gone" in result.out
    assert "only in new   F/added" in result.out
    assert "still failing F/broken" in result.out
    assert "\x1b" not in result.out
    assert "device: Test GPU -> Other" in result.errors
    assert result.code == 0


def test_runs_with_nothing_in_common_do_not_pass(compare):
    assert compare([row("F/a")], [row("F/b")]).code == 2
