import subprocess

import pytest
from clwhy_tools.answers import answer
from clwhy_tools.loading import parse_run
from clwhy_tools.questions import QUESTIONS
from clwhy_tools.ranking import ranked_costs
from made_up import BENCH, document, new, old

SAME = "no practical difference"
VERDICTS = {0.1: "faster", 0.5: "faster", 1: SAME, 1.03: "inconclusive", 2: "slower"}
PROBLEMS = {2: "/type:f32", 3: "/type:u8", 4: "/n:3", 5: "/group:256x1"}


def sentence(number, rows, **context):
    found = answer(QUESTIONS[number - 1], parse_run("run", document(rows, **context)))
    return found.sentence.replace("\N{MULTIPLICATION SIGN}", "x")


@pytest.mark.parametrize(
    ("number", "ratios", "start"),
    [
        (1, {"launch": 2, "local_tile": 2}, "Staging the image in local memory saves less than it costs: a"),
        (1, {"local_tile": 0.5}, "Here the naive kernel is not the fastest: a local tile is 2x faster"),
        (1, {"gain": 0.5, "blocking": 2}, "Register blocking: 2x slower."),
        (2, {"separability": 0.5, "staging": 2}, "The gain is separability, not local memory: two passes"),
        (2, {"separability": 0.5, "staging": 0.5}, "Separability and local memory both help"),
        (2, {"separability": 0.5, "staging": 1.03}, "Separability helps"),
        (3, {"as_asked": 2, "staging": 0.5}, "The cost is how the halo is loaded"),
        (3, {"as_asked": 2, "staging": 2}, "Here the tile is a cost however it is loaded"),
        (3, {"as_asked": 2, "staging": 1.03}, "The asker's tile is 2x slower than no tile."),
        (3, {"as_asked": 1}, "The slowdown does not appear"),
        (4, {"accumulation": 1, "tuned_vs_naive": 0.1}, "The cost is the kernel's structure, not the line"),
        (4, {"accumulation": 0.5, "tuned_vs_naive": 0.1}, "The kernel is slow, not the device: the tuned"),
        (
            5,
            {"group_shape": 2, "pitch": 2},
            "A flat work-group scatters its writes, and the odd size does not",
        ),
        (5, {"group_shape": 2, "pitch": 0.5}, "A flat work-group scatters its writes, which costs less"),
    ],
)
def test_a_conclusion_needs_its_evidence(rows, number, ratios, start):
    fixture, problem = QUESTIONS[number - 1].fixture, PROBLEMS.get(number, "")
    pairs = [
        rows.paired(f"{fixture}/compare/{name}{problem}", VERDICTS[ratio], ratio)
        for name, ratio in ratios.items()
    ]
    if rows is new:
        pairs = [pair | {"role": "baseline"} if pair["variant"] == "gain" else pair for pair in pairs]
    assert sentence(number, pairs).startswith(start)


def test_a_launch_bound_blur_is_called_too_small_except_on_a_simulator(rows):
    pair = rows.paired("Convolution/compare/launch", "slower", 1.2, bound="launch-bound")
    assert sentence(1, [pair]).startswith("The image is so small")
    assert sentence(1, [pair], device_kind="simulator").startswith("The naive kernel is 1.2x slower")


def test_a_question_whose_comparisons_failed_has_no_answer(rows):
    assert "no answer, since the comparisons failed" in sentence(
        1, [rows.failed("Convolution/compare/launch", "")]
    )


def test_a_question_selects_by_fields_and_not_by_name():
    fields = {"fixture": "BoxBlur", "variant": "as_asked", "role": "workload", "params": {"type": "u8"}}
    renamed = new.paired("Any/compare/name", "slower", 2, **fields)
    assert sentence(3, [renamed]) == "The asker's tile is 2x slower than no tile."
    for other in ({"params": {"type": "f32"}}, {"role": "user"}, {"variant": "as_asked_again"}):
        assert "no answer" in sentence(3, [renamed | other])


def test_every_comparison_of_the_questions_is_a_case_of_the_suite():
    names = subprocess.check_output([BENCH, "--benchmark_list_tests"], text=True).replace("/manual_time", "")
    suite = parse_run("suite", document([old.skipped(name, "only listed") for name in names.split()]))
    parts = [(question, part) for question in QUESTIONS for part in (*question.points, *question.figures)]
    assert [part for question, part in parts if not question.cases(suite, part.selection)] == []


def ranking(rows):
    costs = ranked_costs(parse_run("run", document(rows)))
    return {role: [case.id.name for case in cases] for role, cases in costs.items()}


def test_a_user_s_variants_and_a_new_fixture_are_ranked_among_many_larger_costs(rows):
    role = {"role": "user"} if rows is new else {}
    mine = [
        rows.paired(f"Mine/compare/{name}/size:8", "faster", 0.9, **role) for name in ("tuned_v2", "gain")
    ]
    added = rows.paired("Added/compare/tuned/size:8", "slower", 1.1)
    larger = [rows.paired(f"Coalescing/compare/v{ratio}", "slower", ratio) for ratio in range(2, 40)]
    ranked = ranking([*larger, *mine, added])
    assert ranked["user"][:2] == ["Mine/compare/tuned_v2/size:8", "Mine/compare/gain/size:8"]
    assert ranked["effect"][:2] == ["Coalescing/compare/v39", "Coalescing/compare/v38"]
    names = [name for own in ranked.values() for name in own]
    assert "Added/compare/tuned/size:8" in names and len(names) == 16


def test_baselines_and_unavoidable_differences_are_not_costs():
    fields = {"a": {"role": "baseline"}, "b": {"avoidable": False}, "launch": {"role": "workload"}}
    pairs = [new.paired(f"F/compare/{name}", "slower", 2, **own) for name, own in fields.items()]
    assert ranking(pairs) == {"workload": ["F/compare/launch"]}
