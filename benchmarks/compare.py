"""Runs the parts of the benchmark. Start it with benchmarks/run."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Callable

import classifiers
import decoding
import feedback
import maps
import normalisation
import scanner_input
import waits
from measuring import BESIDE_PEERS
from program import SOURCE
from tables import header, row


def run_script(name: str, folder: Path) -> None:
    """In the distribution's Python, which has the browser's driver and gRPC."""
    subprocess.run(["/usr/bin/python3", "-B", SOURCE / "benchmarks" / name], check=True)


PARTS: dict[str, Callable[[Path], None]] = {
    "decoding": decoding.compare_decoding,
    "exports": scanner_input.compare_exports,
    "waits": waits.measure_waits,
    "accuracy": classifiers.measure_accuracy,
    "published": classifiers.compare_published,
    "classifiers": classifiers.compare_speed,
    "normalisation": normalisation.compare_normalisation,
    "groups": normalisation.measure_groups,
    "glm": maps.compare_glm,
    "maps": maps.compare_methods,
    "regions": feedback.compare_regions,
    "study": feedback.measure_study,
    "recovery": feedback.measure_recovery,
    "screens": partial(run_script, "screens.py"),
    "soak": partial(run_script, "soak.py"),
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
        print(f"The part {part} took {time.monotonic() - start:.0f} s.", file=sys.stderr)
    if BESIDE_PEERS:
        header("Work", "boldloop", "Peer", "Its time", "Ratio")
    for cells in BESIDE_PEERS:
        row(*cells)
