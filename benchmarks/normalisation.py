"""Normalisation beside ANTs, and group builds at two sizes."""

from pathlib import Path
from typing import Any

import numpy as np

import heads
import images
from measuring import pipeline, report, seconds, usage
from program import PROGRAM, run
from tables import header, row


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


def register_all(folder: Path, pairs: Any) -> dict[tuple[str, str], Any]:
    return {(a, b): both(folder / f"{a}.nii", folder / f"{b}.nii", folder) for a, b in pairs}


def amygdalae_apart(ours: Any, theirs: Any) -> str:
    distances = np.linalg.norm(heads.amygdalae(ours) - heads.amygdalae(theirs), axis=1)
    return f"{distances[0]:.1f}, {distances[1]:.1f} mm"


def after_n4(folder: Path) -> dict[tuple[str, str], Any]:
    """From MNI to each head, once its coil shading is removed."""
    heads.write_heads(folder)
    for name in heads.SCANS:
        path = folder / f"{name}.nii"
        volume, affine = images.load(path)
        mask = images.save(folder / "mask.nii", (volume > 0).astype("u1"), affine)
        settings = ("-s", 2, "-b", "[100]", "-c", "[50x50x50,0]")
        seconds("N4BiasFieldCorrection", "-i", path, "-x", mask, *settings, "-o", path)
    return register_all(folder, heads.PAIRS[:3])


def compare_heads(folder: Path, found: dict[tuple[str, str], Any], corrected: Any) -> None:
    header("Fixed, moving", "Overlap", "Least Jacobian", "Time", "Amygdalae apart", "After N4")
    for pair, (ours, theirs, ours_s, theirs_s) in found.items():
        fixed, moving = (folder / f"{name}.nii" for name in pair)
        volume, affine = images.load(fixed)
        apart = ["n/a"] * 2
        if pair in corrected:
            apart = [amygdalae_apart(*each[pair][:2]) for each in (found, corrected)]
        overlaps = [heads.overlap(field, fixed, moving) for field in (ours, theirs)]
        row(
            ", ".join(pair),
            f"{overlaps[0]:.3f} ({overlaps[1]:.3f})",
            f"{images.least_jacobian(ours, affine, volume > 0):.2f}",
            f"{ours_s:.1f} s ({theirs_s:.1f} s)",
            *apart,
        )
    ours_s, theirs_s = np.mean([found[pair][2:] for pair in corrected], axis=0)
    report("Normalise an EPI to MNI space", ours_s, "`antsRegistrationSyNQuick.sh`", theirs_s, "s")


def known_warp_errors_mm(folder: Path) -> Any:
    errors = []
    for name in heads.SCANS:
        head, bent = folder / f"{name}.nii", folder / "bent.nii"
        true = heads.known_warp(head, bent)
        fields = both(bent, head, folder)[:2]
        errors.append([heads.mean_distance(field, true, bent) for field in fields])
    return np.mean(errors, axis=0)


def compare_poses(folder: Path) -> None:
    ours, theirs = heads.register_poses(folder), {}
    for fixed, moving in ours:
        words = ("-d", 3, "-t", "r", "-f", fixed, "-m", moving, "-o", folder / "r", "-e", 1)
        seconds("antsRegistrationSyNQuick.sh", *words)
        field = ants_field(fixed, folder, folder / "r0GenericAffine.mat")
        theirs[fixed, moving] = heads.as_affine(field, fixed)
    loops = (np.mean(heads.loop_errors_mm(each)) for each in (ours, theirs))
    row("Four poses of one head, around loops of three", *(f"{mm:.2f} mm" for mm in loops))
    apart = [images.mean_distance_mm(ours[p], theirs[p], *images.load(p[0])) for p in ours]
    row("Those poses, from ANTs's rigid result", f"{np.mean(apart):.2f} mm", "n/a")
    row("The worst of their twelve pairs", f"{max(apart):.2f} mm", "n/a")


def compare_normalisation(folder: Path) -> None:
    corrected = after_n4(folder)
    heads.write_heads(folder)
    found = register_all(folder, heads.PAIRS)
    compare_heads(folder, found, corrected)
    header("Mean error", "boldloop", "ANTs")
    loops = []
    for tool in (0, 1):
        fields = {pair: each[tool] for pair, each in found.items()}
        loops.append(np.mean([loop_mm(fields, a, b, folder) for a, b in heads.PAIRS[3:]]))
    row("Amygdalae, straight from MNI or by another head", *(f"{mm:.2f} mm" for mm in loops))
    row("A known warp of 4 mm RMS", *(f"{mm:.2f} mm" for mm in known_warp_errors_mm(folder)))
    compare_poses(folder)


def measure_groups(folder: Path) -> None:
    header("People", "Build", "Peak memory", "Again, from the cache", "Aligning one", "A volume")
    for count in (10, 100):
        people, model = folder / f"people{count}", folder / f"model{count}"
        sizes = ("--subjects", count, "--sessions", 1, "--runs", 1)
        bolds = run("simulate", people, *sizes, "--cohort").split()
        words = (PROGRAM, "group", people, "--work-dir", folder / f"work{count}", "-o", model)
        (elapsed, peak_mb), again = usage(*words), seconds(*words, "--force")
        live = pipeline(model, bolds[-1])
        row(
            *(count, f"{elapsed:.0f} s", f"{peak_mb:.0f} MB", f"{again:.0f} s"),
            *(f"{live['alignment_ms'] / 1000:.1f} s", f"{live['volume_ms']:.2f} ms"),
        )
