"""`benchmarks/run --write` puts each row where it belongs, and touches nothing else."""

import subprocess
import sys

from program import SOURCE

PAGE = "Text | a\n\n| Run | x |\n|---|---|\n| 1 | old |\n\n| Run | y |\n|---|---|\n| 1 | old |\n"


def write(folder, printed):
    (folder / "page").write_text(PAGE)
    (folder / "printed").write_text(printed)
    words = [sys.executable, "-B", SOURCE / "benchmarks/tables.py", "page", "printed"]
    log = subprocess.run(words, cwd=folder, capture_output=True, text=True).stderr
    return (folder / "page").read_text(), log


def test_a_row_replaces_the_one_with_its_header_and_first_cell(tmp_path):
    page, _ = write(tmp_path, "\n| Run | y |\n|---|---|\n| 1 | new |\n")
    assert page == PAGE.removesuffix("old |\n") + "new |\n"


def test_a_row_without_a_place_changes_nothing(tmp_path):
    page, log = write(tmp_path, "| Run | y |\n|---|---|\n| 1 | new |\n| 2 | new |\n")
    assert page == PAGE and "| 2 | new |" in log
