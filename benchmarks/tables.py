"""Markdown tables, as the benchmarks print them and docs/measurements.md holds them."""

import sys
from pathlib import Path
from typing import Iterable


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def keyed(lines: Iterable[str]) -> Iterable[tuple[tuple[str, str] | None, str]]:
    """Each line; and for a table's row, its header and its first cell."""
    head = ""
    for line in lines:
        is_row = line.startswith("| ") and head != ""
        yield ((head, line.split(" | ")[0]) if is_row else None), line
        head = head or line if line.startswith("|") else ""


def updated(page: str, printed: Iterable[str]) -> str:
    """The page with each printed row in its place."""
    fresh = {key: line for key, line in keyed(printed) if key}
    lines = [fresh.pop(key, line) if key else line for key, line in keyed(page.split("\n"))]
    if fresh:
        raise ValueError(f"The page has no place for these rows; add them: {[*fresh.values()]}")
    return "\n".join(lines)


if __name__ == "__main__":
    page, printed = map(Path, sys.argv[1:])
    page.write_text(updated(page.read_text(), printed.read_text().split("\n")))
