"""Whole commands, as a user waits for them."""

import time
from pathlib import Path

from measuring import HAXBY, RUNS, seconds
from program import PROGRAM, SOURCE, Daemon, run
from tables import header, row


def wait(title: str, *words: object) -> None:
    row(title, f"{seconds(PROGRAM, *words):.1f} s")


def measure_waits(folder: Path) -> None:
    header("Command", "Wait")
    wait("`evaluate`, three decnef runs", "evaluate", *RUNS)
    wait("`evaluate`, twelve haxby runs", "evaluate", *HAXBY)
    people, work = folder / "people", ("--work-dir", folder / "work")
    sizes = ("--sessions", 1, "--runs", 1)
    wait("`simulate`, six people", "simulate", people, "--subjects", 6, *sizes, "--cohort")
    wait("`group`, those six", "group", people, *work, "-o", folder / "model")
    wait("`evaluate`, those six after that", "evaluate", people, *work)
    study = SOURCE / "config/decoder.toml"
    localiser = run("simulate", folder / "scans", "--study", study, *sizes).split()[0]
    data = ("--data-dir", folder / "sessions")
    run("study", "allocate", study, "--count", 1, "--key", folder / "key", *data)
    with Daemon(study, folder) as daemon:
        daemon.session("open", "01")
        daemon.play("localiser", localiser)
        start = time.perf_counter()
        daemon.session("train")
        row("`session train`, straight after a localiser", f"{time.perf_counter() - start:.1f} s")
