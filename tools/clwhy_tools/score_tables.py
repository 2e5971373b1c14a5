"""The score of --why as Markdown: against its targets, and pair by pair."""

import statistics

from . import words
from .diagnoses import Finding
from .markdown_tables import escaped, markdown
from .score_file import Measurements
from .scoring import ALARM, CLOSE, COSTLY, LOWEST_BOUND, Judgement, judge

RIGHT_SHARE = 0.9
CLOSE_SHARE = 0.85
MEDIAN_ERROR = 0.1


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else words.DASH


def met(total: int, holds: bool) -> str:
    return words.DASH if not total else "yes" if holds else "no"


def accuracy(errors: list[float]) -> tuple[str, str]:
    if not errors:
        return words.DASH, words.DASH
    close, median = sum(abs(error) <= CLOSE for error in errors), statistics.median(map(abs, errors))
    holds = close / len(errors) >= CLOSE_SHARE and median <= MEDIAN_ERROR
    return f"{share(close, len(errors))}, median error {median:.1%}", met(len(errors), holds)


def never(count: int, total: int) -> list[str]:
    return ["never", f"{count} of {total}", met(total, count == 0), ""]


def brief(finding: Finding) -> str:
    return f"{finding.kind} at {words.factor(finding.gain.speedup)}"


def notes(score: Measurements, pairs: list[Judgement]) -> list[str]:
    listed = {
        "Costly, with no fix or what-if as the best finding of their kind, and so not in the second row": [
            one.pair.name for one in pairs if one.is_costly and one.error is None
        ],
        f"Findings of other kinds at {words.factor(ALARM)} or more on harmless pairs": [
            f"{one.pair.name} ({brief(alarm)})" for one in pairs for alarm in one.other_alarms
        ],
        "Not measured, or not diagnosed": [one.pair.name for one in pairs if one.failure],
    }
    costly, harmless = sum(one.is_costly for one in pairs), sum(one.is_harmless for one in pairs)
    count = f"{len(pairs)}" if score.is_complete else f"Only {len(pairs)} of {score.pair_count}"
    return [
        f"{count} pairs on {score.device or 'no device'}: {costly} measured costly and {harmless} harmless.",
        *(f"{heading}: {', '.join(names)}." for heading, names in listed.items() if names),
    ]


def targets_table(score: Measurements) -> str:
    pairs = [judge(pair) for pair in score.pairs]
    costly = [one for one in pairs if one.is_costly]
    right = sum(one.is_first_right for one in costly)
    errors = [one.error for one in costly if one.error is not None]
    with_combined = [
        one.error if one.combined_error is None else one.combined_error
        for one in costly
        if one.error is not None
    ]
    # A pair that was not diagnosed raised no alarm, but that is no credit.
    harmless = [one for one in pairs if one.is_harmless and not one.failure]
    table = markdown(
        ["", "target", "measured", "met", "with combinations (not scored)"],
        [
            [
                f"the first finding is the real cause, where a fix gains {words.factor(COSTLY)} or more",
                f"≥ {RIGHT_SHARE:.0%}",
                share(right, len(costly)),
                met(len(costly), right / max(len(costly), 1) >= RIGHT_SHARE),
                "",
            ],
            [
                f"a fix or what-if is within {CLOSE:.0%} of the real gain",
                f"≥ {CLOSE_SHARE:.0%}, median error ≤ {MEDIAN_ERROR:.0%}",
                *accuracy(errors),
                accuracy(with_combined)[0],
            ],
            [
                f"an upper bound is below the real gain by more than {1 - LOWEST_BOUND:.0%}",
                *never(sum(len(one.violations) for one in pairs), sum(len(one.bounds) for one in pairs)),
            ],
            [
                f"a harmless fault is reported at {words.factor(ALARM)} or more",
                *never(sum(bool(one.false_alarms) for one in harmless), len(harmless)),
            ],
        ],
    )
    return table + "\n" + "".join(f"- {escaped(note)}\n" for note in notes(score, pairs))


def misses(one: Judgement) -> list[str]:
    found = []
    if one.is_costly and not one.is_first_right:
        if one.first is None:
            found.append(one.failure or "no finding")
        else:
            found.append("wrong line" if one.first.kind in one.pair.labels.kinds else "wrong cause")
    if one.error is not None and abs(one.error) > CLOSE:
        found.append(f"off by over {CLOSE:.0%}")
    found += [f"bound of {words.factor(bound.gain.speedup)} too low" for bound in one.violations]
    return found + [f"false alarm, {brief(alarm)}" for alarm in one.false_alarms]


def outcome(one: Judgement) -> str:
    if missed := misses(one):
        return "miss: " + "; ".join(missed)
    if one.failure:
        return f"not scored: {one.failure}"
    return "hit" if one.is_costly else "hit: no alarm" if one.is_harmless else "not scored: a small gain"


def pair_row(one: Judgement) -> list[str]:
    first, gain = one.first, one.pair.real_gain
    found = [first.kind, first.gain.evidence, words.factor(first.gain.speedup)] if first else [words.DASH] * 3
    return [
        one.pair.name,
        " or ".join(one.pair.labels.kinds),
        words.factor(gain) if gain else words.DASH,
        *found,
        *(words.DASH if error is None else f"{error:+.0%}" for error in (one.error, one.combined_error)),
        outcome(one),
    ]


def pairs_table(score: Measurements) -> str:
    head = [
        "pair",
        "cause",
        "real gain",
        "first finding",
        "evidence",
        "speed-up",
        "error",
        "combined",
        "outcome",
    ]
    return markdown(head, [pair_row(judge(pair)) for pair in score.pairs])


SCORE_TABLES = {"why_score": targets_table, "why_pairs": pairs_table}
