"""Training, alignment and decoding beside AFNI, ANTs and nilearn."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import images
from measuring import RUNS, VOLUMES, pipeline, report, seconds
from program import PROGRAM, SOURCE, Daemon, events_of, finish, rows, run
from tables import header, row


def volreg_ms(folder: Path) -> float:
    """From uncompressed files and without writing volumes, which favours the peer."""
    total = 0.0
    for i, bold in enumerate(RUNS):
        plain = images.save(folder / "plain.nii", *images.load(bold))
        words = ("-cubic", "-base", 1, "-prefix", "NULL", "-1Dfile", folder / f"motion{i}.1D")
        total += seconds("3dvolreg", *words, plain, one_thread=True)
    return 1000 * total / (len(RUNS) * VOLUMES)


def compare_training(folder: Path) -> None:
    ours = seconds(PROGRAM, "train", *RUNS[:2], "-o", folder / "model")
    theirs, pairs = 0.0, []
    for i, bold in enumerate(RUNS[:2]):
        pairs += [folder / f"realigned{i}.nii", events_of(bold)]
        theirs += seconds(
            "3dvolreg", "-cubic", "-base", f"{RUNS[0]}[1]", "-prefix", pairs[-2], bold
        )
    theirs += seconds(sys.executable, SOURCE / "benchmarks/nilearn_decoder.py", *pairs)
    report("Train on two runs, both cores", ours, "`3dvolreg` and nilearn", theirs, "s")


def compare_alignment(folder: Path) -> None:
    voxels, affine = images.load(RUNS[2])
    move = images.movement(images.centre(voxels.shape, affine), 15, 10)
    moved = images.resampled(voxels[..., :20], affine, move, voxels.shape[:3], affine)
    ours = pipeline(folder / "model", images.save(folder / "moved.nii", moved, affine))
    fixed, moving = folder / "fixed.nii", images.save(folder / "moving.nii", moved[..., 6], affine)
    run("inspect", folder / "model", "--reference", fixed)
    theirs = seconds(
        *("antsRegistration", "-d", 3, "-o", folder / "ants", "-r", f"[{fixed},{moving},1]"),
        *("-t", "Rigid[0.1]", "-m", f"MI[{fixed},{moving},1,32,Regular,0.25]"),
        *("-c", "[1000x500x250,1e-6,10]", "-f", "4x2x1", "-s", "2x1x0vox"),
        one_thread=True,
    )
    ours_s = ours["alignment_ms"] / 1000
    report("Align across 15 mm and 10 degrees", ours_s, "`antsRegistration`", theirs, "s")


def latencies_ms(folder: Path) -> tuple[Any, float]:
    """Every volume of a three-run session, those that align included; and the peak memory."""
    found = []
    with Daemon(folder / "model", folder) as daemon:
        for bold in RUNS:
            display = daemon.listen("--latency")
            sender = daemon.send(bold, speed=20)
            found += [float(one["latency_ms"]) for one in rows(finish(display)[0])]
            finish(sender)
        return np.array(found), daemon.memory_mb("VmHWM")


def compare_motion(folder: Path) -> None:
    header("Run", "x", "y", "z, mm", "Pitch", "Roll", "Yaw, degrees")
    for i, bold in enumerate(RUNS):
        table = rows(run("realign", bold, "--reference-volume", 1))
        ours = np.array([[float(cell) for cell in list(one.values())[:6]] for one in table])
        ours[:, 3:] = np.degrees(ours[:, 3:])
        # AFNI lists roll, pitch, yaw, dS, dL, dP, and gives the correction, not the movement.
        theirs = np.loadtxt(folder / f"motion{i}.1D")[:, [4, 5, 3, 1, 2, 0]] * [1, 1, -1, 1, 1, -1]
        row(i + 1, *(f"{error:.3f}" for error in np.sqrt(np.mean((ours - theirs) ** 2, axis=0))))


def measure_sizes() -> None:
    header("Simulated grid", "Per volume", "Per voxel", "Alignment")
    for size in ((64, 64, 34), (104, 90, 72), (160, 160, 120)):
        times = pipeline(*size)
        row(
            "x".join(map(str, size)),
            f"{times['volume_ms']:.2f} ms",
            f"{1e6 * times['volume_ms'] / np.prod(size):.1f} ns",
            f"{times['alignment_ms'] / 1000:.2f} s",
        )


def compare_decoding(folder: Path) -> None:
    compare_training(folder)
    compare_alignment(folder)
    peer = ("`3dvolreg -cubic`", volreg_ms(folder), "ms")
    report("Realign and decode a volume", pipeline(folder / "model", RUNS[2])["volume_ms"], *peer)
    latencies, peak_mb = latencies_ms(folder)
    report("From sender to display, p99", float(np.percentile(latencies, 99)), *peer)
    header("Serving", "Median latency", "The volume that aligns", "Peak memory")
    row(
        "Three decnef runs",
        *(f"{np.median(latencies):.1f} ms", f"{latencies.max():.0f} ms", f"{peak_mb:.0f} MB"),
    )
    compare_motion(folder)
    measure_sizes()
