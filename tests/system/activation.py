"""Runs with known activation, in synthetic noise or in decnef's."""

import numpy as np
from scipy import ndimage, signal, stats

import images
from program import events_of, run, run_json

OBJECTS = "(dog + scissors) / 2 - noise"
AFFINE = np.diag([3.0, 3, 3, 1])
METHODS = [("glm",), ("correlation",), ("cca",), ("cca", "--constrained"), ("kcca",)]


def write_blocks(bold, volumes, rng):
    """Blocks of a and b with jitter. Returns the response to a."""
    onsets = 10 + np.cumsum(rng.uniform(20, 28, volumes // 10)) - 20
    onsets = onsets[onsets < 2 * volumes - 20]
    labels = rng.permutation(np.arange(len(onsets)) % 2)
    lines = [f"{onset:.2f}\t12\t{'ab'[label]}\n" for onset, label in zip(onsets, labels)]
    events_of(bold).write_text("onset\tduration\ttrial_type\n" + "".join(lines))
    since = 2.0 * (np.arange(volumes)[:, None] + 0.5) - onsets[labels == 0]

    def step(time):
        return (6 * stats.gamma.cdf(time, 6) - stats.gamma.cdf(time, 16)) / 5

    return (step(since) - step(since - 12)).sum(axis=1)


def ar1(rng, shape, rho):
    """Of unit variance, along the last axis."""
    innovations = rng.normal(size=(*shape[:-1], shape[-1] + 50))
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], innovations)[..., 50:]


def synthetic_noise(rng, networks=0, shape=(24, 24, 12), volumes=160, rho=0.3):
    """Smooth AR(1) noise of about unit variance, perhaps with slow networks."""
    noise = ndimage.gaussian_filter(ar1(rng, (*shape, volumes), rho), [0.5, 0.5, 0.5, 0])
    noise /= noise.std()
    for _ in range(networks):
        field = ndimage.gaussian_filter(rng.normal(size=shape), 2)
        noise += 0.2 * (field / field.std()).clip(0)[..., None] * ar1(rng, (volumes,), 0.85)
    return noise


def thin_patches(rng, mask):
    """8% of the mask, in folded sheets."""
    folds, areas = (ndimage.gaussian_filter(rng.normal(size=mask.shape), s) for s in (2, 3))
    closeness = np.where(mask & (areas > np.quantile(areas[mask], 0.65)), np.abs(folds), np.inf)
    return closeness < np.sort(closeness[mask])[int(0.08 * mask.sum())]


def write_case(folder, noise, mask, affine, rng, strength):
    """The words for `map`. Activation is `strength` times each voxel's own noise."""
    bold, truth = folder / "case_bold.nii", thin_patches(rng, mask)
    response = write_blocks(bold, noise.shape[3], rng)
    added = strength * (truth * noise.std(axis=3))[..., None] * response
    images.save(
        bold, (1000 + noise - noise.mean(axis=3, keepdims=True) + added).astype("f4"), affine
    )
    return (
        "map",
        bold,
        "--realigned",
        "--contrast",
        "a - b",
        "-o",
        folder / "map.nii",
        "--force",
        "--mask",
        images.save(folder / "mask.nii", mask.astype("u1"), affine),
        "--truth",
        images.save(folder / "truth.nii", truth.astype("u1"), affine),
    )


def area(*words):
    return run_json(*words)["partial_roc_area"]["truth"]


def read_design(path):
    return np.genfromtxt(path, names=True, delimiter="\t")


def realign(bold, folder):
    """With SciPy, by our motion estimates. Returns voxels, affine and the motion file."""
    motion = folder / "motion.tsv"
    motion.write_text(run("realign", bold))
    voxels, affine = images.load(bold)
    for i, row in enumerate(read_design(motion)):
        move = images.head_motion(list(row)[:6], voxels.shape, affine)
        voxels[..., i] = ndimage.affine_transform(
            voxels[..., i], np.linalg.inv(affine) @ move @ affine, mode="nearest"
        )
    return voxels, affine, motion


def real_noise(bolds, folder):
    """Each run without what its design explains. Those dimensions would then be free of noise,
    which kernel CCA would find and use, so they get the next run's residuals, backwards."""
    runs = []
    for bold in bolds:
        voxels, affine, _ = realign(bold, folder)
        run(
            "map",
            bold,
            "--contrast",
            OBJECTS,
            "-o",
            folder / "own.nii",
            "--force",
            "--censor-mm",
            "inf",
        )
        columns = np.array(read_design(folder / "own_design-1.tsv").tolist())
        explain = (columns @ np.linalg.pinv(columns)).astype("f4")
        runs.append(
            (voxels - voxels @ explain, explain, voxels.mean(axis=3, keepdims=True), affine)
        )
    return [
        (mean + own + following[0][..., ::-1] @ explain, affine)
        for (own, explain, mean, affine), following in zip(runs, runs[1:] + runs[:1])
    ]
