"""Activation maps beside nilearn and against known truth."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import activation
import images
from measuring import RUNS, report, usage
from program import PROGRAM, SOURCE, events_of, run
from tables import header, row

KERNELS = "linear parabolic gaussian inverse bounded-linear square tanh mixed-tanh".split()


def nilearn(bold: Path, mask: Path, motion: object, contrast: str) -> tuple[Any, float]:
    output = bold.with_name("nilearn.nii")
    script = SOURCE / "benchmarks/nilearn_glm.py"
    words = [sys.executable, script, bold, mask, motion, output, contrast]
    printed = subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout
    return images.load(output)[0], float(printed.split()[-1])


def compare_glm(folder: Path) -> None:
    header("Run", "Correlation and slope, `--plain-ar1`", "By default", "Peak z", "False positives")
    rng, noises = np.random.default_rng(0), activation.real_noise(RUNS, folder)
    bold, null = folder / "run_bold.nii", folder / "null_bold.nii"
    output = ("-o", folder / "z.nii", "--force")
    for number, source in enumerate(RUNS, 1):
        voxels, affine, motion = activation.realign(source, folder)
        inside = images.brain_of(voxels[..., 5])
        mask = images.save(folder / "mask.nii", inside.astype("u1"), affine)
        images.save(bold, voxels, affine)
        shutil.copy(events_of(source), events_of(bold))
        same = ("--realigned", "--mask", mask, "--fwhm-mm", 5, "--censor-mm", "inf", *output)
        words = ("map", bold, "--motion", motion, "--contrast", activation.OBJECTS, *same)
        theirs = nilearn(bold, mask, motion, activation.OBJECTS)[0][inside]
        cells = []
        for model in (("--plain-ar1",), ()):
            run(*words, *model)
            ours = images.load(folder / "z.nii")[0][inside]
            cells.append(
                f"{np.corrcoef(ours, theirs)[0, 1]:.3f}, {np.polyfit(theirs, ours, 1)[0]:.3f}"
            )

        noise = noises[number - 1][0]
        images.save(null, noise, affine)
        rates = []
        for _ in range(4):
            activation.write_blocks(null, noise.shape[3], rng)
            run("map", null, "--contrast", "a - b", *same)
            both = images.load(folder / "z.nii")[0], nilearn(null, mask, "", "a - b")[0]
            rates.append([100 * np.mean(np.abs(z[inside]) > 1.96) for z in both])
        rate = np.mean(rates, axis=0)
        peaks = f"{ours.max():.1f} ({theirs.max():.1f})"
        row(number, *cells, peaks, f"{rate[0]:.1f}% ({rate[1]:.1f}%)")

    theirs_s = min(nilearn(bold, mask, motion, activation.OBJECTS)[1] for _ in range(3))
    header("`--method`", "Time", "Peak memory")
    for method in (*activation.METHODS, ("kcca", "--kernel", "mixed-tanh")):
        seconds, peak_mb = min(usage(PROGRAM, *words, "--method", *method) for _ in range(3))
        row(f"`{' '.join(method)}`", f"{seconds:.2f} s", f"{peak_mb:.0f} MB")
        if method == ("glm",):
            report("GLM map of a run, both cores", seconds, "nilearn", theirs_s, "s")


def cases(folder: Path, kind: str) -> Any:
    """Yields the words that map each of six data sets."""
    noises = activation.real_noise(RUNS, folder) if kind == "decnef" else []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        if kind != "decnef":
            noise = activation.synthetic_noise(rng, networks=20 * (kind == "networks"))
            yield activation.write_case(
                folder, noise, np.ones(noise.shape[:3], bool), activation.AFFINE, rng, 0.45
            )
            continue
        whole, affine = noises[seed // 2]
        brain = images.brain_of(whole[..., 5])
        slab = np.s_[:, :, 10:17] if seed % 2 == 0 else np.s_[:, :, 19:26]
        yield activation.write_case(folder, whole[slab], brain[slab], affine, rng, 0.45)


def compare_methods(folder: Path) -> None:
    methods = ["glm", "cca", "cca --constrained", "kcca", "kcca --gamma 0.1", "kcca --gamma 10"]
    lines = {f"`{method}`": [method] for method in methods}
    for kernel in KERNELS:
        ways = ("derivative", "pseudo-inverse")[: 1 if kernel == "linear" else 2]
        tuned = f"kcca --kernel {kernel} --draws 40 --reconstruction "
        lines[f"Tuned `{kernel}`"] = [tuned + way for way in ways]
    every = ["correlation", *(method for line in lines.values() for method in line)]
    columns = []
    for kind in ("plain", "networks", "decnef"):
        areas = [
            [activation.area(*case, "--method", *method.split()) for method in every]
            for case in cases(folder, kind)
        ]
        columns.append(dict(zip(every, np.mean(areas, axis=0))))
    header("Method", "AR(1) noise", "With 20 slow networks", "decnef residuals")
    row("`correlation`", *(f"{area['correlation']:.3f}" for area in columns))
    for title, line in lines.items():
        gains = ([area[one] / area["correlation"] - 1 for one in line] for area in columns)
        row(title, *(", ".join(f"{gain:+.0%}" for gain in cell) for cell in gains))
