from clwhy_tools.diagnoses import Place
from clwhy_tools.score_explain import Explained, ExplainedPair, ExplainScore, explain_table

LINE = [Place("k.cl", 3)]
CLEAN = Explained("", [], 1e-4)


def pair(name, gain, slow, fixed=CLEAN):
    return ExplainedPair(name, ("bank_conflicts",), LINE, gain, gain * 1e-4, slow, fixed)


def test_a_hit_needs_the_kind_and_the_line_and_an_alarm_is_any_major_finding():
    found = Explained("bank_conflict", LINE, 2e-4)
    pairs = [
        pair("hit", 2, found),
        pair("elsewhere", 2, Explained("bank_conflict", [Place("k.cl", 9)], 2e-4)),
        pair("other", 2, Explained("atomics", LINE, 9e-4), fixed=found),
        pair("harmless", 1, found),
        pair("between", 1.1, found),
    ]
    table = explain_table(ExplainScore("GPU", pairs))
    for expected in ("1 of 3 (33%) | no", "2 of 6 (33%) | no", "9 of 10", "elsewhere (bank", "other/fixed"):
        assert expected in table
