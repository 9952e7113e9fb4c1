"""50,000 volumes in 100 runs: memory, files and latency. It needs the tests' packages."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import images
from measuring import RUNS
from program import Daemon, finish, rows, run
from studies import Head, blocks, column
from tables import header, row

RUN_COUNT, RUN_VOLUMES, VOLUMES_A_SECOND = 100, 500, 500


def play(daemon: Any, bold: Path, session: str, speed: float, protocol: str) -> list[float]:
    """One run. Gives its latencies' median and p99, and what the daemon holds after it."""
    if protocol:
        daemon.session("start", protocol)
    display = daemon.listen("--session", session, "--latency")
    sender = daemon.send(bold, "--session", session, speed=speed)
    table = rows(finish(display)[0])
    finish(sender)
    assert len(table) == RUN_VOLUMES and sum(one["status"] == "ok" for one in table) > 450
    # The first volumes wait for the alignment.
    median, p99 = (float(np.percentile(column(table, "latency_ms")[100:], q)) for q in (50, 99))
    now = daemon.metrics()
    memory_mb = now["process_resident_memory_bytes"] / 2**20
    return [median, p99, memory_mb, now["process_open_fds"], now["process_threads"]]


def soak(title: str, daemon: Any, bold: Path, scanners: int = 1, protocol: str = "") -> None:
    speed = 2 * VOLUMES_A_SECOND / scanners

    def scan(scanner: int) -> list[list[float]]:
        count = RUN_COUNT // scanners
        return [play(daemon, bold, f"{scanner + 1:02}", speed, protocol) for _ in range(count)]

    with ThreadPoolExecutor(scanners) as pool:
        by_run = np.stack(list(pool.map(scan, range(scanners))), axis=1).reshape(RUN_COUNT, -1)
    fifths = np.median(by_run.reshape(5, RUN_COUNT // 5, -1), axis=1)[[0, 2, 4]].T
    cells = [
        ", ".join(f"{value:.{digits}f}" for value in values)
        for values, digits in zip(fifths, (1, 1, 0, 0, 0))
    ]
    row(title, *cells)


def soak_model(folder: Path, scanners: int) -> None:
    run("train", *RUNS[:2], "-o", folder / "model")
    voxels, affine = images.load(RUNS[2])
    there_and_back = np.pad(np.arange(5, voxels.shape[3]), (0, RUN_VOLUMES), "reflect")
    long_run = voxels[..., there_and_back[:RUN_VOLUMES]].astype(np.int16)
    bold = images.save(folder / "run.nii", long_run, affine)
    with Daemon(folder / "model", folder) as daemon:
        soak(f"A model, {scanners} at once", daemon, bold, scanners)


def soak_study(folder: Path) -> None:
    """On every second voxel, so that compressing the dataset keeps up."""
    voxels, affine = images.load(RUNS[2])
    coarse = affine @ np.diag([2, 2, 2, 1])
    head = Head(images.save(folder / "head.nii", voxels[::2, ::2, ::2], coarse))
    study = head.study(folder, "blocks = [{ rest = 20 }, { regulate = 20 }]\nrepeat = 25")
    signal = head.voxels(blocks(range(20, 1000, 40), 20, RUN_VOLUMES), noise=2)
    bold = images.save(folder / "run.nii", signal.astype(np.int16), coarse)
    with Daemon(study, folder) as daemon:
        daemon.session("open", "01")
        soak("A study", daemon, bold, protocol="feedback")


if __name__ == "__main__":
    header("Soak", "Median, ms", "p99, ms", "Memory, MB", "Open files", "Threads")
    for scanner_count in (1, 4):
        with tempfile.TemporaryDirectory() as scratch:
            soak_model(Path(scratch), scanner_count)
    with tempfile.TemporaryDirectory() as scratch:
        soak_study(Path(scratch))
