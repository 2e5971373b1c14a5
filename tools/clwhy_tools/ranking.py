"""The measured costs that matter most on a device."""

from .model import Case, Role, Run, Verdict, grouped

WANTED_COSTS = 16


def factor_of(case: Case) -> float:
    return case.comparison.factor if case.comparison else 1


def is_cost(case: Case) -> bool:
    return (
        case.id.role != Role.BASELINE
        and bool(case.pair and case.pair.is_avoidable)
        and bool(case.comparison and case.comparison.verdict in (Verdict.SLOWER, Verdict.FASTER))
    )


def ranked_costs(run: Run) -> dict[Role, list[Case]]:
    """Largest first. Each fixture, and each of a user's variants, has a place however small its cost."""
    costs = sorted(filter(is_cost, run.cases.values()), key=factor_of, reverse=True)
    candidates = [own[0] for own in grouped(costs, lambda case: (case.id.fixture, case.id.variant)).values()]
    chosen = {own[0].id for own in grouped(candidates, lambda case: case.id.fixture).values()}
    chosen |= {case.id for case in candidates if case.id.role == Role.USER}
    others = [case.id for case in candidates if case.id not in chosen]
    chosen.update(others[: max(WANTED_COSTS - len(chosen), 0)])
    by_role = grouped((case for case in candidates if case.id in chosen), lambda case: case.id.role)
    return {role: by_role[role] for role in Role if role in by_role}
