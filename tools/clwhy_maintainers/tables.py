"""Rewrites the generated tables in the manual from results/*/result.json and the scores."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from clwhy_tools.cautions import incompleteness
from clwhy_tools.command import Refusal, exit_code, printable, replace_file
from clwhy_tools.findings import Mode
from clwhy_tools.loading import load_runs
from clwhy_tools.model import Run

from .markdown_tables import markdown_table, sizes_table
from .patch_tables import patch_pairs, patch_targets
from .score_file import load_score
from .score_tables import targets_table

PAGES = ("README.md", "docs/**/*.md", "results/README.md")
GPU_RESULTS = Path("results/h100")
SCORE_TABLES = {
    "why_score": (Mode.WHY, targets_table),
    "explain_score": (Mode.EXPLAIN, targets_table),
    "patch_score": (Mode.WHY, patch_targets),
    "patch_pairs": (Mode.WHY, patch_pairs),
}

# Fenced code is matched too, so that a block shown there as an example is passed over.
BLOCK = re.compile(
    r"^```.*?^```"
    r"|^(?P<start><!-- table: (?P<kind>\S+) (?P<pattern>[^\n]*?) ?-->)[ \t]*$"
    r"(?P<end>(?:(?!<!-- table:).)*?<!-- end -->)?"
    r"|^(?P<malformed><!-- *table:)",
    re.MULTILINE | re.DOTALL,
)


def complete_runs(paths: Sequence[Path]) -> list[Run]:
    runs = load_runs(paths)
    for run in runs:
        if not run.is_complete:
            raise Refusal(f"results/{run.title} is incomplete. {incompleteness(run)}")
    return runs


def score_table(kind: str, folder: Path, root: Path) -> str:
    mode, score_as_markdown = SCORE_TABLES[kind]
    path = folder / f"{mode}_score.json"
    if not (root / path).exists():
        raise Refusal(f"{kind} needs {path}, which tools/score-why writes")
    score = load_score(root / path, mode)
    if not score.is_complete:
        raise Refusal(f"{path} is incomplete: it has {len(score.pairs)} of {score.pair_count} pairs")
    return score_as_markdown(score)


def table(kind: str, pattern: str, runs: Sequence[Run], root: Path) -> str:
    if kind in SCORE_TABLES:
        return score_table(kind, GPU_RESULTS / pattern, root)  # the pattern names a subfolder, or is empty
    if kind == "sizes":
        return sizes_table(pattern, complete_runs(sorted((root / GPU_RESULTS).glob("sizes/*.json"))))
    return markdown_table(kind, pattern, runs)


def refreshed(page: Path, text: str, runs: Sequence[Run], root: Path) -> str:
    def refresh(block: re.Match[str]) -> str:
        if block[0].startswith("```"):
            return block[0]
        try:
            if block["malformed"] or not block["end"]:
                raise Refusal("a table is a line <!-- table: KIND REGEX -->, and later <!-- end -->")
            return f"{block['start']}\n{table(block['kind'], block['pattern'], runs, root)}<!-- end -->"
        except (Refusal, re.error) as error:
            line = text.count("\n", 0, block.start()) + 1
            raise Refusal(f"{page}:{line}: {error}") from None

    return BLOCK.sub(refresh, text)


def read_page(page: Path) -> str:
    try:
        return page.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        raise Refusal(f"{page}: not UTF-8") from None


def tables(root: Path, check: bool) -> int:
    runs = sorted(
        complete_runs(sorted(root.glob("results/*/result.json"))), key=lambda run: run.kind != "gpu"
    )
    if not runs:
        return 0
    pages = {page: read_page(page) for pattern in PAGES for page in sorted(root.glob(pattern))}
    # Every page is worked out first, so that a bad block leaves them all as they were.
    stale = {page: new for page, old in pages.items() if (new := refreshed(page, old, runs, root)) != old}
    for page, text in stale.items():
        if not check:
            replace_file(page, text.encode())
        state = "is out of step with results/; run tools/tables" if check else "rewritten"
        print(printable(f"{page.relative_to(root)} {state}"))
    return 1 if check and stale else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="tables", description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="change nothing; exit 1 if a page is out of step"
    )
    parser.add_argument("--root", type=Path, default=Path(), metavar="DIR", help="the checkout")
    options = parser.parse_args()
    return exit_code(lambda: tables(options.root, options.check))


if __name__ == "__main__":
    sys.exit(main())
