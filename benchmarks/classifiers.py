"""Accuracy and speed of every classifier."""

from pathlib import Path
from typing import Any

from measuring import HAXBY, RUNS, pipeline, report, usage
from program import CLASSIFIERS, ENSEMBLE, PROGRAM, run, run_json
from tables import header, row

COMPARED = ["nn", "svm", "svm-rbf", "crf", "sbc-lin", "sbc", "rs-sbc"]
PREPROCESSING = ("--fwhm-mm", 0, "--drift-s", "inf")


def score_cell(result: Any) -> str:
    low, high = result["interval"]
    lag = result["lag_volumes"]
    return f"{result['balanced_accuracy']:.3f} ({low:.2f} to {high:.2f}), {lag:.1f}"


def measure_accuracy(folder: Path) -> None:
    def evaluate(*options: object) -> list[Any]:
        return [
            run_json("evaluate", *words, "--classifier", *options) for words in (RUNS, HAXBY)
        ]

    def both_uses(options: str, results: list[Any]) -> None:
        row(f"`{options}`, in a study", *(score_cell(one["study"]) for one in results))
        row(f"`{options}`, without a schedule", *map(score_cell, results))

    header("`--classifier`", "decnef (chance 0.333)", "haxby (chance 0.125)")
    for options in (("auto",), ("auto", "--persistence-s", "0")):
        results = [one["classifiers"][0] for one in evaluate(*options)]
        both_uses(" ".join(options), results)
    summaries = evaluate("svm", "--permutations", 30)
    results = [one["classifiers"][0] for one in summaries]
    both_uses("svm", results)
    shuffled = (f"{one['permutations']['mean_accuracy']:.3f}" for one in results)
    row("`svm` on shuffled blocks, mean of 30", *shuffled)
    motion = (f"{one['motion_only']['balanced_accuracy']:.3f}" for one in summaries)
    row("Head motion alone", *motion)


def compare_published(folder: Path) -> None:
    simulated = run("simulate", folder / "data", "--sessions", 1, "--runs", 3).split()
    options = ("--classifier", ",".join(COMPARED), *PREPROCESSING, *ENSEMBLE)
    header("Data", *COMPARED)
    for name, words in {"decnef": RUNS, "haxby": HAXBY, "simulated": simulated}.items():
        results = run_json("evaluate", *words, *options)["classifiers"]
        row(name, *(f"{one['balanced_accuracy']:.2f} ({one['auc']:.2f})" for one in results))


def compare_speed(folder: Path) -> None:
    times_ms = []
    for words in CLASSIFIERS:
        options = ("--classifier", *words, "--fwhm-mm", 4, "--drift-s", "inf")
        run("train", *RUNS[:2], *options, "-o", folder / "model", "--force")
        times_ms.append(pipeline(folder / "model", RUNS[2])["volume_ms"])
    times = pipeline("sbc")
    report("One SBC, 228,000 voxels", times["sbc_s"], "One Gram matrix", times["gram_s"], "s")
    peak_mb = usage(Path(PROGRAM).with_name("pipeline_benchmark"), "sbc")[1]
    header("Classifiers", "Figure")
    row("A volume, fastest to slowest", f"{min(times_ms):.2f} to {max(times_ms):.2f} ms")
    row("Peak memory of an RS-SBC of 100 members, 228,000 voxels", f"{peak_mb:.0f} MB")
