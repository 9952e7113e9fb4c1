"""Normalisation beside ANTs, and group builds at two sizes. Start it with benchmarks/run."""

from pathlib import Path
from typing import Any

import numpy as np

import heads
import images
from measuring import pipeline, seconds, usage
from program import PROGRAM, run


def ants_field(fixed: Path, folder: Path, *transforms: Path) -> Any:
    listed = [word for transform in transforms for word in ("-t", transform)]
    seconds("antsApplyTransforms", "-d", 3, "-r", fixed, *listed, "-o", f"[{folder}/ants.nii,1]")
    return images.field_targets(folder / "ants.nii")


def both(fixed: Path, moving: Path, folder: Path) -> tuple[Any, Any, float, float]:
    """Our warp and theirs, then our time and theirs."""
    warp = folder / "ours.nii"
    ours = seconds(
        PROGRAM, "normalise", moving, "--template", fixed, "-o", warp, "--force", one_thread=True
    )
    words = ("-d", 3, "-f", fixed, "-m", moving, "-o", folder / "a", "-n", 1, "-e", 1)
    theirs = seconds("antsRegistrationSyNQuick.sh", *words, one_thread=True)
    field = ants_field(fixed, folder, folder / "a1Warp.nii.gz", folder / "a0GenericAffine.mat")
    return images.field_targets(warp), field, ours, theirs


def loop_mm(fields: dict[tuple[str, str], Any], first: str, second: str, folder: Path) -> float:
    """How far apart the amygdalae land in the second head: straight from MNI, or by the first."""
    affine = images.load(folder / f"{first}.nii")[1]
    onward = [
        images.sample(fields[first, second][..., i], affine, fields["mni", first]) for i in range(3)
    ]
    apart = heads.amygdalae(np.stack(onward, axis=3)) - heads.amygdalae(fields["mni", second])
    return float(np.linalg.norm(apart, axis=1).mean())


def compare_heads(folder: Path) -> None:
    print(
        "| Fixed, moving | Overlap | Least Jacobian | Amygdalae apart | Time |\n" + "|---" * 5 + "|"
    )
    fields: tuple[dict[tuple[str, str], Any], ...] = ({}, {})
    for pair in heads.PAIRS:
        fixed, moving = (folder / f"{name}.nii" for name in pair)
        fields[0][pair], fields[1][pair], ours_s, theirs_s = both(fixed, moving, folder)
        ours, theirs = (each[pair] for each in fields)
        volume, affine = images.load(fixed)
        apart = ""
        if pair[0] == "mni":
            distances = np.linalg.norm(heads.amygdalae(ours) - heads.amygdalae(theirs), axis=1)
            apart = f"{distances[0]:.1f}, {distances[1]:.1f} mm"
        print(
            f"| {', '.join(pair)} "
            f"| {heads.overlap(ours, fixed, moving):.3f} "
            f"({heads.overlap(theirs, fixed, moving):.3f}) "
            f"| {images.least_jacobian(ours, affine, volume > 0):.2f} | {apart} "
            f"| {ours_s:.1f} s ({theirs_s:.1f} s) |",
            flush=True,
        )
    loops = [np.mean([loop_mm(each, a, b, folder) for a, b in heads.PAIRS[3:]]) for each in fields]
    print(f"\nAmygdalae, straight or by another head: {loops[0]:.1f} mm ({loops[1]:.1f} mm)")
    for name in heads.SCANS:
        bent = folder / "bent.nii"
        true = heads.known_warp(folder / f"{name}.nii", bent)
        errors = [
            heads.mean_distance(found, true, bent)
            for found in both(bent, folder / f"{name}.nii", folder)[:2]
        ]
        print(f"Known warp of {name}: {errors[0]:.2f} mm off ({errors[1]:.2f} mm)\n", flush=True)


def compare_poses(folder: Path) -> None:
    ours, theirs = heads.register_poses(folder), {}
    for fixed, moving in ours:
        seconds(
            "antsRegistrationSyNQuick.sh",
            "-d",
            3,
            "-t",
            "r",
            "-f",
            fixed,
            "-m",
            moving,
            "-o",
            folder / "r",
            "-e",
            1,
        )
        theirs[fixed, moving] = heads.as_affine(
            ants_field(fixed, folder, folder / "r0GenericAffine.mat"), fixed
        )
    apart = [
        images.mean_distance_mm(ours[pair], theirs[pair], *images.load(pair[0])) for pair in ours
    ]
    loops = [np.mean(heads.loop_errors_mm(each)) for each in (ours, theirs)]
    print(
        f"Four poses, twelve pairs: {min(apart):.2f} to {max(apart):.2f} mm from ANTs rigid; "
        f"mean loop error {loops[0]:.2f} mm ({loops[1]:.2f} mm)"
    )


def compare_normalisation(folder: Path) -> None:
    heads.write_heads(folder)
    print("\nAs scanned; ANTs in brackets.\n")
    compare_heads(folder)
    for name in heads.SCANS:
        path = folder / f"{name}.nii"
        volume, affine = images.load(path)
        mask = images.save(folder / "mask.nii", (volume > 0).astype("u1"), affine)
        seconds(
            "N4BiasFieldCorrection",
            "-i",
            path,
            "-x",
            mask,
            "-s",
            2,
            "-b",
            "[100]",
            "-c",
            "[50x50x50,0]",
            "-o",
            path,
        )
    print("\nAfter N4 bias correction.\n")
    compare_heads(folder)
    compare_poses(folder)


def measure_groups(folder: Path) -> None:
    print("\n| People | Build | Peak memory | Again, from the cache |\n" + "|---" * 4 + "|")
    for count in (10, 100):
        people, model = folder / f"people{count}", folder / f"model{count}"
        bolds = run(
            "simulate", people, "--subjects", count, "--sessions", 1, "--runs", 1, "--cohort"
        ).split()
        words = [
            PROGRAM,
            "group",
            people,
            "--work-dir",
            folder / f"work{count}",
            "-o",
            model,
            "--force",
        ]
        (elapsed, peak_mb), again = usage(*words), seconds(*words)
        print(f"| {count} | {elapsed:.0f} s | {peak_mb:.0f} MB | {again:.0f} s |", flush=True)
    run("train", bolds[10], "-o", folder / "own")
    for name in ("model10", "own"):
        print(f"\n{name} on someone's run: {pipeline(folder / name, bolds[10])}")
