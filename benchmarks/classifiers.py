"""Accuracy and speed of every classifier. Start it with benchmarks/run."""

import resource
from pathlib import Path

from measuring import RUNS, pipeline
from program import CLASSIFIERS, DATA, ENSEMBLE, run, run_json

COMPARED = "nn,svm,svm-rbf,crf,sbc-lin,sbc,rs-sbc"
PREPROCESSING = ("--fwhm-mm", 0, "--drift-s", "inf")


def compare_accuracy(folder: Path) -> None:
    haxby = sorted(DATA.glob("haxby/*_bold.nii*"))
    datasets = {
        "decnef": RUNS,
        "haxby": [*haxby, "--mask", DATA / "haxby/mask.nii.gz", "--label-delay", 0],
        "simulated": run("simulate", folder / "data", "--sessions", 1, "--runs", 3).split(),
    }
    print(f"\n| Data | {COMPARED.replace(',', ' | ')} |\n" + "|---" * 8 + "|")
    for name, words in datasets.items():
        result = run_json("evaluate", *words, "--classifier", COMPARED, *PREPROCESSING, *ENSEMBLE)
        cells = [f"{c['balanced_accuracy']:.2f} ({c['auc']:.2f})" for c in result["classifiers"]]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def compare_speed(folder: Path) -> None:
    print("\n| Served model | Per volume |\n|---|---|")
    for words in CLASSIFIERS:
        run("train", *RUNS[:2], "--classifier", *words, "-o", folder / "model", "--force")
        milliseconds = pipeline(folder / "model", RUNS[2])["volume_ms"]
        print(f"| {' '.join(words)} | {milliseconds:.2f} ms |", flush=True)
    times = pipeline("sbc")
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"\nOn 228,000 voxels by 200 volumes: one SBC {times['sbc_s']:.2f} s, one Gram matrix "
        f"{times['gram_s']:.2f} s. Peak memory, with an ensemble of 100: {peak_mb:.0f} MB."
    )
