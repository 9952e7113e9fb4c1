"""Timing and reporting, for every part of the benchmark."""

import json
import os
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

from program import DATA, PROGRAM

RUNS = sorted(DATA.glob("decnef/*_bold.nii.gz"))
VOLUMES = 209
HAXBY = [
    *sorted(DATA.glob("haxby/*_bold.nii*")),
    *("--mask", DATA / "haxby/mask.nii.gz", "--label-delay", 0),
]
ONE_CORE = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
ONE_THREAD = {"OMP_NUM_THREADS": "1", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1"}
BESIDE_PEERS: list[tuple[str, ...]] = []


def seconds(*words: object, one_thread: bool = False) -> float:
    start = time.perf_counter()
    subprocess.run(
        [*(ONE_CORE if one_thread else ()), *map(str, words)],
        check=True,
        capture_output=True,
        env={**os.environ, **(ONE_THREAD if one_thread else {})},
    )
    return time.perf_counter() - start


def usage(*words: object) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    with tempfile.NamedTemporaryFile("r") as peak_kb:
        elapsed = seconds("time", "--format=%M", "--output", peak_kb.name, *words)
        return elapsed, int(peak_kb.read()) / 1024


def pipeline(*words: object) -> dict[str, float]:
    program = Path(PROGRAM).with_name("pipeline_benchmark")
    output = subprocess.run([*ONE_CORE, program, *map(str, words)], check=True, capture_output=True)
    return dict(json.loads(output.stdout))


def report(work: str, ours: float, peer: str, theirs: float, unit: str) -> None:
    """For the one table of all parts, which comes last."""
    ratio = float(f"{theirs / ours:.2g}")
    BESIDE_PEERS.append((work, f"{ours:.3g} {unit}", peer, f"{theirs:.3g} {unit}", f"{ratio:g}"))


def opennft_export(folder: Path) -> Path:
    with tarfile.open(DATA / "opennft/dicom.tar.xz") as archive:
        archive.extractall(folder)
    return folder / "dicom"
