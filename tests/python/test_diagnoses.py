import re

import pytest
from made_up import MARKUP, ROOT, new, text_of, tool, write
from made_up_why import case, finding, gain, places, save, why_document


@pytest.fixture
def report(tmp_path):
    def page(*cases, beside=(), **fields):
        path = save(tmp_path / "why.json", why_document(*cases, **fields))
        assert tool("report", path, *beside, "-o", tmp_path / "report.html").code == 0
        return (tmp_path / "report.html").read_text().split("</style>")[1]

    return page


def listing(page):
    return text_of("<" + page.split('class="listing costed"', 1)[1])


def test_a_case_shows_its_findings_and_the_cost_of_each_line(report):
    page = report(
        case(
            "Mine/gram",
            finding("bank_conflicts", 16),
            finding("uncoalesced", 4, "what_if"),
            finding("atomics", 2, "upper_bound", line=1, file="sum.h"),
            combined=gain(20, "what_if", "both"),
            best_fix=gain(16, text="the padding"),
            harmless=[places(1) | {"text": "the loads of a", "speedup": 1.01}],
            not_tried=[places(3) | {"text": "the loads of index", "reason": "they feed an address"}],
            sources={"kernel.cl": "one\r\ntwo\fmore\r\nthree\r\n", "sum.h": "add"},
        )
    )
    for expected in (
        "timed on Test GPU",
        "Mine/gram 4.38 ms 3 findings Local memory limits it. 16x faster verified fix",
        "kernel.cl:2 bank_conflicts on q Advice: Change it. about 4x faster if fixed what-if",
        "Together about 20x faster",
        "the padding",
        "Costs nothing here kernel.cl:1 the loads of a (1.01x)",
        "Not tried kernel.cl:3 the loads of index: they feed an address",
    ):
        assert expected in text_of(page)
    assert listing(page) == (
        "1 one costs nothing 2 two more 1. 16x verified fix 2. about 4x what-if 3 three not tried "
        "sum.h 1 add 3. at most 2x upper bound"
    )
    assert re.findall(r"width: ([0-9.]+)%", page) == ["100.0", "50.0", "25.0"]


def step(kind, text, speedup, **fields):
    return {"kind": kind, "text": text, "speedup": speedup, "inexact": False, "gives_up": ""} | fields


def test_an_inexact_finding_is_marked_and_the_patch_lists_its_steps(report):
    host = "Launch it in groups of 32x8"
    exact = [
        step("group_shape", "new groups", 2),
        step("atomics", "a reduction", 3, gives_up="the sum's order"),
    ]
    native = step("built_ins", "native_exp", 12, inexact=True, gives_up="accuracy")
    page = report(
        case(
            "A/b",
            finding("built_ins", 4, inexact=True, gives_up="accuracy", host=""),
            finding("group_shape", 2, line=1, inexact=False, gives_up="", host=host),
            combined=gain(12) | {"inexact": True, "gives_up": "accuracy", "steps": [*exact, native]},
            best_fix=gain(3, text="two steps") | {"inexact": False, "host": host, "steps": exact},
        )
    )
    first, rest = text_of(page).split("2x faster verified", 1)
    second, rest = rest.split("Together")
    together, patch = rest.split("The patch of --why_patch")
    assert "4x faster inexact" in first and "Gives up: accuracy." in first and "under --why_inexact" in first
    assert f"Change the host program: {host}." in second
    assert "12x faster inexact" in together and "native_exp inexact (12x so far)" in together
    assert (
        "two steps group_shape new groups (2x so far) atomics a reduction (3x so far) "
        f"Gives up: the sum's order. Change the host program: {host}."
    ) in patch
    assert "inexact" not in second + patch.split("kernel.cl")[0]
    assert listing(page) == "1 one 2. 2x verified fix 2 two 1. 4x verified fix inexact 3 three"


def test_the_patch_is_drawn_as_a_ladder_with_its_diff(report):
    steps = [step("repeated_loads", "blocks", 2), step("repeated_loads", "tiles", 8, fixture="Reuse/tiles")]
    diff = f"--- a/k.cl\n+++ b/k.cl\n@@ -1 +1 @@\n-old\n+new {MARKUP}\n"
    page = report(case("A/b", best_fix=gain(8) | {"steps": steps, "diff": diff}))
    assert re.findall(r'class="bar fix" style="width: ([\d.]+)%', page) == ["25.0", "100.0"]
    assert "Reuse/tiles" in page and '<span class="removed">-old</span>' in page
    assert f"+new {MARKUP}" in text_of(page) and "<img" not in page


def test_the_published_example_opens(tmp_path):
    assert tool("report", ROOT / "results/h100/why_example.json", "-o", tmp_path / "report.html").code == 0
    page = text_of((tmp_path / "report.html").read_text())
    assert "Matrix/product" in page and "The patch of --why_patch" in page


def test_one_fix_is_no_combination_and_an_untimed_access_has_no_cost(report):
    alone = gain(16, text="bank_conflicts on q")
    traced = places(1) | {"text": "the loads of a", "reason": "coalesced"}
    page = text_of(report(case("A/b", finding("bank_conflicts", 16), combined=alone, harmless=[traced])))
    assert "Already right kernel.cl:1 the loads of a: coalesced" in page
    assert "Together" not in page and "Costs nothing here" not in page


def test_routine_checks_are_listed_apart_and_mark_no_line(report):
    routine = places(1) | {"text": "restrict", "reason": "it is unsafe", "routine": True}
    noisy = places(2) | {"text": "the barriers", "reason": "too noisy", "unknown": True}
    page = report(case("A/b", not_tried=[routine, noisy]))
    assert (
        "Unknown kernel.cl:2 the barriers: too noisy 1 routine check Not tried kernel.cl:1 restrict"
        in text_of(page)
    )
    assert listing(page) == "1 one 2 two not tried 3 three"


def test_a_long_file_is_cut_to_the_lines_that_matter(report):
    sources = {"kernel.cl": "code\n" * 500, "unused.h": "code\n" * 500}
    page = report(
        case("A/b", finding("atomics", 2, line=300), finding("barriers", 2, line=900), sources=sources)
    )
    assert re.findall(r"(\d+) code", listing(page)) == [str(number) for number in range(295, 306)]
    assert "unused.h" not in page


def test_failures_and_an_incomplete_run_show_beside_results(report, tmp_path):
    failed = case("A/b", status="failed", reason="wrong at element 3", seconds=None)
    times = write(tmp_path / "run.json", [new.row("F/a")])
    page = report(failed, case("A/c"), beside=[times], complete=False)
    for expected in (
        "A/b failed wrong at element 3",
        "A/c 4.38 ms no findings",
        "incomplete",
        "Every fixture",
    ):
        assert expected in text_of(page)


def test_the_user_s_text_stays_text(report):
    odd = f'">{MARKUP}\ud800'
    remark = places(1, file=odd) | {"text": odd, "reason": odd}
    caveats = {"inexact": True, "gives_up": odd, "host": odd}
    combined = gain(3, text=f"all {odd}") | caveats | {"steps": [step(odd, odd, 2, gives_up=f"some {odd}")]}
    fields = {"bound": odd, "combined": combined, "harmless": [remark], "not_tried": [remark]}
    own = finding(odd, 2, line=1, file=odd, title=odd, advice=odd, **caveats)
    page = report(case(odd, own, sources={odd: odd}, **fields), context={"device": odd})
    assert "<img" not in page and '"">' not in page and MARKUP in listing(page)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"why_format": 2}, "why_format is 2, and these tools read 1"),
        ({"cases": 3}, '"cases" of the file must be a list'),
        ({"context": {}}, 'lacks "device"'),
        ({"cases": [{}]}, 'lacks "name"'),
        ({"cases": [case("A/b", seconds=None)]}, '"seconds" of A/b'),
        ({"cases": [case("A/b", finding("atomics", 0))]}, '"speedup" of "findings" of A/b'),
        ({"cases": [case("A/b", finding("atomics", float("nan")))]}, "not NaN"),
        ({"cases": [case("A/b", finding("atomics", 2, "guess"))]}, '"evidence"'),
        ({"cases": [case("A/b", finding("atomics", 2, line="2"))]}, '"line"'),
        ({"cases": [case("A/b", finding("atomics", 2, inexact="yes"))]}, '"inexact" of "findings"'),
        ({"cases": [case("A/b", best_fix=gain(2) | {"steps": [{}]})]}, '"steps" of "best_fix" of A/b lacks'),
        ({"cases": [case("A/b", combined=[])]}, '"combined"'),
        ({"cases": [case("A/b", sources={"k.cl": ["one"]})]}, '"k.cl"'),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, cause):
    run = tool("report", save(tmp_path / "why.json", why_document(**damage)), "-o", tmp_path / "report.html")
    assert run.code == 2 and "why.json: " in run.errors and cause in run.errors
    assert not (tmp_path / "report.html").exists()


def test_tools_that_need_times_say_what_the_file_is(tmp_path):
    run = tool("plot", save(tmp_path / "why.json", why_document()), "-o", tmp_path / "plots")
    assert run.code == 2 and "--why_out; only the report" in run.errors
