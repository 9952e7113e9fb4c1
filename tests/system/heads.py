"""Real heads for normalisation, with brain masks made without the program."""

import itertools

import numpy as np

import images
from program import DATA, run_json

POSES = sorted(DATA.glob("repositioned/*.nii.gz"))
SCANS = {
    "decnef": DATA / "decnef/sub-1_task-perception_run-1_bold.nii.gz",
    "other": DATA / "decnef/other_person_8_volumes.nii.gz",
    "opennft": DATA / "opennft/roi_reference.nii",
}
MNI = DATA / "templates/mni152_2009a_sym_T1_brain_3mm.nii.gz"
PAIRS = [("mni", name) for name in SCANS] + [
    ("decnef", "other"),
    ("other", "opennft"),
    ("opennft", "decnef"),
]


def write_heads(folder):
    """NAME.nii without its skull, and NAME-whole.nii with it."""
    for name, path in SCANS.items():
        voxels, affine = images.load(path)
        volume = voxels[..., 5] if voxels.ndim == 4 else voxels
        images.save(folder / f"{name}-whole.nii", volume, affine)
        images.save(folder / f"{name}.nii", volume * images.brain_of(volume), affine)
    images.save(folder / "mni.nii", *images.load(MNI))


def normalise(fixed, moving, folder, *words):
    """Where each voxel of `fixed` lies in `moving`."""
    run_json("normalise", moving, "--template", fixed, "-o", folder / "warp.nii", "--force", *words)
    return images.field_targets(folder / "warp.nii")


def overlap(targets, fixed, moving):
    volume, affine = images.load(moving)
    return images.overlap(targets, images.load(fixed)[0] > 0, volume > 0, affine)


def known_warp(path, output):
    """Writes a deformed copy, and returns where each of its voxels lies in the original."""
    volume, affine = images.load(path)
    targets = images.positions(volume.shape, affine) + images.smooth_shifts(volume.shape, affine, 0)
    images.save(output, images.sample(volume, affine, targets), affine)
    return targets


def mean_distance(first, second, fixed):
    return np.linalg.norm(first - second, axis=3)[images.load(fixed)[0] > 0].mean()


def amygdalae(targets):
    """The centres of the left and the right one, carried from MNI space."""
    volume, affine = images.load(MNI)
    at = images.positions(volume.shape, affine)
    balls = [np.linalg.norm(at - [x, -4, -18], axis=3) < 7.5 for x in (-24, 24)]
    return np.array([targets[ball].mean(axis=0) for ball in balls])


def as_affine(targets, fixed):
    volume, affine = images.load(fixed)
    points = images.positions(volume.shape, affine).reshape(-1, 3)
    rows = np.linalg.lstsq(np.c_[points, np.ones(len(points))], targets.reshape(-1, 3), rcond=None)[
        0
    ]
    return np.vstack([rows.T, [0, 0, 0, 1]])


def register_poses(folder):
    return {
        (a, b): as_affine(normalise(a, b, folder, "--same-head"), a)
        for a, b in itertools.permutations(POSES, 2)
    }


def loop_errors_mm(transforms):
    return [
        images.mean_distance_mm(
            transforms[c, a] @ transforms[b, c] @ transforms[a, b], np.eye(4), *images.load(a)
        )
        for a, b, c in itertools.permutations(POSES, 3)
    ]
