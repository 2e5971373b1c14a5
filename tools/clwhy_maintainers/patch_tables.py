"""A score of --why as Markdown: what its patches gain, beside what the pairs' own fixes do."""

import statistics
from collections.abc import Sequence

from clwhy_tools import words

from .markdown_tables import markdown
from .score_file import Score, ScoredPair
from .score_tables import met, share, with_notes

WORTH_FIXING = 1.5
MEAN_SHARE = 0.75
NEARLY = 0.8
NEARLY_SHARE = 0.6


def patch_gain(pair: ScoredPair) -> float:
    return pair.slow.patch_speedup if pair.slow else 1


def averages(gains: Sequence[float]) -> str:
    median, mean = words.factor(statistics.median(gains)), words.factor(statistics.geometric_mean(gains))
    return f"{median} (median) or {mean} (geometric mean)"


def patch_targets(score: Score) -> str:
    gains = {
        pair.name: (patch_gain(pair), pair.real_gain)
        for pair in score.pairs
        if pair.real_gain and pair.real_gain >= WORTH_FIXING
    }
    shares = {name: patch / expert for name, (patch, expert) in gains.items()}
    mean = statistics.geometric_mean(shares.values()) if shares else 0
    near = sum(value >= NEARLY for value in shares.values())
    table = markdown(
        ["", "target", "measured", "met"],
        [
            [
                "the patch's gain as a share of the expert's (geometric mean)",
                f"≥ {MEAN_SHARE:.0%}",
                f"{mean:.0%}" if shares else words.DASH,
                met(len(shares), mean >= MEAN_SHARE),
            ],
            [
                f"kernels on which the patch reaches {NEARLY:.0%} of the expert's gain",
                f"≥ {NEARLY_SHARE:.0%}",
                share(near, len(shares)),
                met(len(shares), near >= NEARLY_SHARE * len(shares)),
            ],
        ],
    )
    summary = (
        f"Of {len(score.pairs)} pairs on {score.device or 'no device'}, the {len(shares)} count "
        f"whose expert version gains {words.factor(WORTH_FIXING)} or more."
    )
    if gains:
        patches, experts = zip(*gains.values(), strict=True)
        summary += (
            f" The patches gain {averages(patches)}, and the experts {averages(experts)}."
            f" The median share is {statistics.median(shares.values()):.0%}."
        )
    missed = [f"{name} ({value:.0%})" for name, value in shares.items() if value < NEARLY]
    return with_notes(table, summary, {"Missed": missed})


def patch_row(pair: ScoredPair) -> list[str]:
    steps = ((pair.row.get("why") or {}).get("best_fix") or {}).get("steps", [])
    origin = pair.labels.origin
    expert = words.factor(pair.real_gain) if pair.real_gain else words.DASH
    return [
        f"{origin.kernel} of {origin.repository} ({origin.size})" if origin else pair.name,
        words.duration(pair.real_seconds) if pair.real_seconds else words.DASH,
        f"{expert}, {origin.expert}" if origin else expert,
        words.factor(patch_gain(pair)),
        f"{patch_gain(pair) / pair.real_gain:.0%}" if pair.real_gain else words.DASH,
        pair.failure or ", ".join(step.get("transform", step["kind"]) for step in steps) or words.DASH,
    ]


def patch_pairs(score: Score) -> str:
    return markdown(["pair", "time", "expert", "patch", "share", "steps"], list(map(patch_row, score.pairs)))
