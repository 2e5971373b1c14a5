"""A score as Markdown: against its targets, and pair by pair."""

import statistics

from clwhy_tools import words
from clwhy_tools.findings import Finding, Mode

from .markdown_tables import escaped, markdown
from .score_file import Score
from .scoring import ALARM, CLOSE, COSTLY, LOWEST_BOUND, Judgement, has_right_kind, judge

RIGHT_SHARE = {Mode.WHY: 0.9, Mode.EXPLAIN: 0.85}
ALARM_SHARE = 0.15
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
    return f"{finding.kind} at {words.factor(finding.speedup)}" if finding.gain.speedup else finding.kind


def right_first(mode: Mode, pairs: list[Judgement]) -> list[str]:
    costly = [one for one in pairs if one.is_costly]
    right, wanted = sum(one.is_first_right for one in costly), RIGHT_SHARE[mode]
    holds = right / max(len(costly), 1) >= wanted
    return [f"≥ {wanted:.0%}", share(right, len(costly)), met(len(costly), holds)]


def with_notes(table: str, summary: str, listed: dict[str, list[str]]) -> str:
    notes = [summary, *(f"{heading}: {', '.join(names)}." for heading, names in listed.items() if names)]
    return table + "\n" + "".join(f"- {escaped(note)}\n" for note in notes)


def why_targets(score: Score, pairs: list[Judgement]) -> str:
    errors = [one.error for one in pairs if one.error is not None]
    with_combined = [
        one.error if one.combined_error is None else one.combined_error
        for one in pairs
        if one.error is not None
    ]
    # A pair that was not diagnosed raised no alarm, but that is no credit.
    diagnosed_harmless = [one for one in pairs if one.is_harmless and not one.pair.failure]
    table = markdown(
        ["", "target", "measured", "met", "with combinations (not scored)"],
        [
            [
                f"the first finding is the real cause, where a fix gains {words.factor(COSTLY)} or more",
                *right_first(score.mode, pairs),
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
                *never(sum(bool(one.false_alarms) for one in diagnosed_harmless), len(diagnosed_harmless)),
            ],
        ],
    )
    listed = {
        "Costly, with no fix or what-if as the best finding of their kind, and so not in the second row": [
            one.pair.name for one in pairs if one.is_costly and one.error is None
        ],
        f"Findings of other kinds at {words.factor(ALARM)} or more on harmless pairs": [
            f"{one.pair.name} ({brief(alarm)})" for one in pairs for alarm in one.other_alarms
        ],
        "Not measured, or not diagnosed": [one.pair.name for one in pairs if one.pair.failure],
    }
    costly, harmless = sum(one.is_costly for one in pairs), sum(one.is_harmless for one in pairs)
    count = f"{len(pairs)}" if score.is_complete else f"Only {len(pairs)} of {score.pair_count}"
    summary = (
        f"{count} pairs on {score.device or 'no device'}: {costly} measured costly and {harmless} harmless."
    )
    return with_notes(table, summary, listed)


def explain_targets(score: Score, pairs: list[Judgement]) -> str:
    sound = {f"{one.pair.name}/slow": one.false_alarms for one in pairs if one.is_harmless}
    sound |= {f"{one.pair.name}/fixed": one.alarms_when_fixed for one in pairs}
    alarms = [f"{name} ({brief(found[0])})" for name, found in sound.items() if found]
    errors = [error for one in pairs for error in one.time_errors]
    table = markdown(
        ["", "target", "measured", "met"],
        [
            ["the first finding is the real cause, of a costly kernel", *right_first(score.mode, pairs)],
            [
                "a harmless or fixed kernel gets a major finding",
                f"≤ {ALARM_SHARE:.0%}",
                share(len(alarms), len(sound)),
                met(len(sound), len(alarms) <= ALARM_SHARE * len(sound)),
            ],
            [
                "the estimated time is within a factor of two",
                "",
                share(sum(error <= 2 for error in errors), len(errors)),
                "",
            ],
        ],
    )
    missed = [
        f"{one.pair.name} ({brief(one.first) if one.first else 'no finding'})"
        for one in pairs
        if one.is_costly and not one.is_first_right
    ]
    median = words.factor(statistics.median(errors or [1]))
    summary = f"Judged by times on {score.device}. The median estimate is off by {median}."
    return with_notes(table, summary, {"Missed": missed, "Alarms": alarms})


def targets_table(score: Score) -> str:
    targets = why_targets if score.mode == Mode.WHY else explain_targets
    return targets(score, [judge(pair) for pair in score.pairs])


def misses(one: Judgement) -> list[str]:
    found = []
    if one.is_costly and not one.is_first_right:
        if one.first is None:
            found.append(one.pair.failure or "no finding")
        else:
            found.append("wrong line" if has_right_kind(one.first, one.pair.labels) else "wrong cause")
    if one.error is not None and abs(one.error) > CLOSE:
        found.append(f"off by over {CLOSE:.0%}")
    found += [f"bound of {words.factor(bound.speedup)} too low" for bound in one.violations]
    return found + [f"false alarm, {brief(alarm)}" for alarm in one.false_alarms]


def outcome(one: Judgement) -> str:
    if missed := misses(one):
        return "miss: " + "; ".join(missed)
    if one.pair.failure:
        return f"not scored: {one.pair.failure}"
    return "hit" if one.is_costly else "hit: no alarm" if one.is_harmless else "not scored: a small gain"


def pair_row(one: Judgement) -> list[str]:
    first, gain = one.first, one.pair.real_gain
    found = [first.kind, first.gain.evidence] if first else [words.DASH] * 2
    speedup = first.gain.speedup if first else None
    return [
        one.pair.name,
        " or ".join(one.pair.labels.kinds),
        words.factor(gain) if gain else words.DASH,
        *found,
        words.factor(speedup) if speedup else words.DASH,
        *(words.DASH if error is None else f"{error:+.0%}" for error in (one.error, one.combined_error)),
        outcome(one),
    ]


def pairs_table(score: Score) -> str:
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
