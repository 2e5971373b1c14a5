"""Scores --why and --explain on pairs of a slow kernel and its fix."""

import argparse
import re
import sys
import time
from pathlib import Path

from clwhy_tools.command import Refusal, exit_code, printable, replace_file
from clwhy_tools.findings import Mode
from clwhy_tools.loading import load

from .pairs import Pair, load_pairs
from .patch_tables import patch_pairs, patch_targets
from .score_file import (
    Score,
    ScoredPair,
    encoded,
    explain_pair,
    load_score,
    parse_score,
    relabelled,
    why_pair,
)
from .score_runs import Bench, NoResult, without_folders
from .score_tables import outcome, pairs_table, targets_table
from .scoring import judge


def measured(bench: Bench, pair: Pair, gain: float | None) -> ScoredPair:
    why, commit, error = None, "", ""
    try:
        gain = gain or bench.real_gain(pair)
        why, commit = bench.why(pair)
    except NoResult as cause:
        error = without_folders(str(cause), pair.folder)
    return why_pair(pair, gain, why, commit, error)


def unchanged(score: Score, pairs: list[Pair]) -> dict[str, ScoredPair]:
    """The rows of the pairs whose files are as they were, with today's labels."""
    return {
        pair.name: relabelled(scored, pair)
        for pair in pairs
        for scored in score.pairs
        if (scored.name, scored.row.get("digest")) == (pair.name, pair.digest)
    }


def earlier(path: Path | None, pairs: list[Pair], devices: set[str]) -> dict[str, ScoredPair]:
    """The file's rows of unchanged pairs. Its device joins `devices`."""
    if path is None:
        return {}
    score = load_score(path, Mode.WHY)
    devices.update(filter(None, [score.device]))
    return unchanged(score, pairs)


def one_device(names: set[str]) -> str:
    if len(names) > 1:
        raise Refusal(f"a score is of one device, not of {' and '.join(sorted(names))}")
    return next(iter(names), "")


def save_score(path: Path, rows: dict[str, ScoredPair], pairs: list[Pair], devices: set[str]) -> None:
    in_order = [rows[pair.name] for pair in pairs if pair.name in rows]
    replace_file(path, encoded(Score(Mode.WHY, one_device(devices), len(pairs), in_order)))


def matching(pairs: list[Pair], pattern: str) -> list[Pair]:
    try:
        found = [pair for pair in pairs if re.search(pattern, pair.name)]
    except re.error as error:
        raise Refusal(f"--only: {error}") from None
    if not found:
        raise Refusal(f"no pair matches {pattern}")
    return found


def measure(options: argparse.Namespace) -> int:
    pairs = load_pairs(options.pairs)
    devices: set[str] = set()
    rows = earlier(options.keep, pairs, devices)
    gains = {name: row.real_gain for name, row in earlier(options.gains, pairs, devices).items()}
    if options.gains and options.output.exists() and options.output.samefile(options.gains):
        raise Refusal(f"{options.output}: the output would overwrite the file of --gains")
    if options.only:
        chosen = matching(pairs, options.only)
    else:
        chosen = [pair for pair in pairs if pair.name not in rows or rows[pair.name].failure]
    ladders = [pair for pair in chosen if pair.folder is None and not gains.get(pair.name)]
    why_flags = [f"--why_budget={options.budget:g}"] if options.budget else []
    bench = Bench(options.bench, options.device, ladders, why_flags)
    bench.check_device()

    def save() -> None:
        save_score(options.output, rows, pairs, devices | bench.device_names)

    for number, pair in enumerate(chosen, 1):
        start = time.monotonic()
        row = rows[pair.name] = measured(bench, pair, gains.get(pair.name))
        save()
        gain = f"real gain {row.real_gain:.3g}" if row.real_gain else "no real gain"
        facts = f"{gain}, {outcome(judge(row))} ({time.monotonic() - start:.1f} s)"
        print(printable(f"{number}/{len(chosen)} {pair.name}: {facts}"), file=sys.stderr)
    if not chosen:
        save()
    return int(any(rows[pair.name].failure for pair in chosen))


def merge(options: argparse.Namespace) -> int:
    pairs = load_pairs(options.pairs)
    devices: set[str] = set()
    rows = {name: row for part in options.parts for name, row in earlier(part, pairs, devices).items()}
    save_score(options.output, rows, pairs, devices)
    return 0


def explain(options: argparse.Namespace) -> int:
    if options.output.exists() and options.output.samefile(options.score):
        raise Refusal(f"{options.output}: the output would overwrite the score of --why")
    pairs, real = load_pairs(options.pairs), load_score(options.score, Mode.WHY)
    timed = {name: row for name, row in unchanged(real, pairs).items() if row.real_gain and row.real_seconds}
    for pair in pairs:
        if pair.name not in timed:
            raise Refusal(f"the score of --why has no times of {pair.name} as it is now")
    bench = Bench(options.bench, "cpu", [], [])
    rows = []
    for number, pair in enumerate(pairs, 1):
        try:
            rows.append(explain_pair(pair, timed[pair.name], *bench.explain(pair)))
        except NoResult as cause:
            raise Refusal(f"{pair.name}: {cause}") from None
        print(printable(f"{number}/{len(pairs)} {pair.name}: {outcome(judge(rows[-1]))}"), file=sys.stderr)
    score = Score(Mode.EXPLAIN, real.device, len(pairs), rows)
    replace_file(options.output, encoded(score))
    print(targets_table(score), end="")
    return 0


def show(options: argparse.Namespace) -> int:
    score = load(options.score, parse_score)
    tables = (patch_targets, patch_pairs) if options.patches else (targets_table, pairs_table)
    print(*(table(score) for table in tables), sep="\n", end="")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="score-why", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    measuring = commands.add_parser("measure", help="time each pair, and run --why on its slow kernel")
    measuring.set_defaults(run=measure)
    add = measuring.add_argument
    add("--bench", type=Path, required=True, metavar="PATH", help="the program")
    add("--device", required=True, metavar="D", help="as the program's --device")
    add("--only", metavar="REGEX", help="measure the pairs whose names match")
    add("--gains", type=Path, metavar="OLD.json", help="reuse its real gains")
    add(
        "--keep", type=Path, metavar="OLD.json", help="keep its rows, and measure the rest or those of --only"
    )
    add("--budget", type=float, metavar="SECONDS", help="the --why_budget of each pair")

    merging = commands.add_parser("merge", help="join scores of one device; a later file's row wins")
    merging.set_defaults(run=merge)
    merging.add_argument("parts", type=Path, nargs="+", metavar="PART.json")

    explaining = commands.add_parser("explain", help="score --explain by the real times in a score of --why")
    explaining.set_defaults(run=explain)
    explaining.add_argument("--bench", type=Path, required=True, metavar="PATH", help="the program")
    explaining.add_argument("score", type=Path, metavar="WHY_SCORE.json")

    for writing in (measuring, merging, explaining):
        add = writing.add_argument
        add("-o", "--output", type=Path, required=True, metavar="SCORE.json")
        add("--pairs", type=Path, default=Path(__file__).parents[2] / "tests/pairs", metavar="DIR")

    showing = commands.add_parser("show", help="print a score of either kind as Markdown")
    showing.set_defaults(run=show)
    showing.add_argument("--patches", action="store_true", help="score the patches' gains, not the findings")
    showing.add_argument("score", type=Path, metavar="SCORE.json")

    options = parser.parse_args()
    return exit_code(lambda: options.run(options))


if __name__ == "__main__":
    sys.exit(main())
