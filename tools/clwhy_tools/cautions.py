"""What a reader must know of a run before trusting its figures."""

from . import words
from .model import Bound, Run


def incompleteness(run: Run) -> str:
    """Says how far an incomplete run got, and nothing of a complete one."""
    if run.is_complete:
        return ""
    reached = f"{len(run.cases)} of {run.cases_planned}" if run.cases_planned else f"only {len(run.cases)}"
    return f"It was interrupted or is still running, and has {reached} cases."


def device_cautions(run: Run) -> list[str]:
    cautions = [
        f"The ceiling “{words.ceiling_name(key)}” was not measured: {reason}."
        for key, reason in run.missing_ceilings.items()
    ]
    if run.ceilings_are_cached:
        cautions.append(
            "The device's largest buffer fits in its cache, so the memory ceilings are the cache's."
        )
    if speed := run.context.get("sized_for"):
        cautions.append(
            f"Work is sized for a GPU slower than an H100 (--size_for={speed}). A smaller problem may fit in "
            "cache, which weakens the effects of memory; --size_for=full runs the largest sizes."
        )
    if run.is_simulated:
        cautions.insert(0, "The device is a simulator, so its times say nothing about hardware.")
    return cautions


def timing_cautions(run: Run) -> list[str]:
    cases = run.cases.values()
    conditions = {
        "A quick run: small sizes fit in cache and are close to launch overhead, so effects can look "
        "smaller than they are.": run.context.get("quick") == "True",
        "Some cases beat a ceiling by more than is possible; see their notes below.": any(
            case.bound == Bound.IMPOSSIBLE for case in cases
        ),
        "Some event times disagree with the host's clock; see the notes below.": any(
            case.events_distrusted for case in cases
        ),
    }
    return [text for text, applies in conditions.items() if applies]
