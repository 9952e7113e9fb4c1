"""A study's region signals beside 3dvolreg's, and its cost beside decoding alone."""

import time
from pathlib import Path

import numpy as np

import images
from measuring import RUNS, opennft_export, pipeline, report, seconds
from program import DATA, Daemon, events_of, finish, rows, run
from studies import column, opennft_study, regulation_effect
from tables import header, row

EVERYTHING = """
name = "Everything"
scanner.repetition_time_s = 2
models.main.file = "model"
regions.left = {{ mask = "left.nii", reference = "reference.nii" }}
regions.right = {{ mask = "right.nii", reference = "reference.nii" }}
signals.decoded = {{ kind = "probability", class = "{target}" }}
signals.change = {{ kind = "percent_change", region = "left", minus = "right" }}
signals.coupling = {{ kind = "correlation", regions = ["left", "right"], window_s = 20 }}
conditions.regulate = {{}}
protocols.feedback.blocks = [{{ rest = 40, regulate = 150, rest2 = 30, regulate2 = 150 }}]
conditions.rest2.role = "rest"
conditions.regulate2.role = "regulate"
arms = {{ real = {{}}, yoked = {{}}, control = {{}} }}
feedback = {{ signal = "decoded", control = "change", adapt_s = 60, smoothing_s = 3, spike_sd = 5 }}
"""


def compare_regions(folder: Path) -> None:
    dicom = opennft_export(folder)
    with Daemon(opennft_study(DATA, folder), folder) as daemon:
        daemon.session("open", "1")
        daemon.session("start", "nfb")
        finish(daemon.send(dicom))
    table = rows(next(daemon.data.glob("bids/derivatives/**/*desc-feedback*")).read_text())
    reference = DATA / "opennft/roi_reference.nii"
    run("convert", dicom, "-o", folder / "run.nii")
    voxels = images.on_grid_of(folder / "run.nii", reference)
    series = images.save(folder / "series.nii", voxels, images.load(reference)[1])
    words = ("-linear", "-final", "linear", "-base", reference, "-prefix", folder / "volreg.nii")
    seconds("3dvolreg", *words, series)
    realigned = images.load(folder / "volreg.nii")[0]

    header("Region", "r of the two means", "Regulation less rest", "With `3dvolreg`")
    for name, file in (("left", "lROI_1.nii"), ("right", "rROI_2.nii")):
        theirs = realigned[images.load(DATA / "opennft" / file)[0] > 0].mean(axis=0)
        ours = column(table, f"region_{name}")
        known = np.isfinite(ours)
        percent = np.where(known, 100 * theirs / theirs[known].mean(), np.nan)
        peer = [{**one, "signal_peer": str(value)} for one, value in zip(table, percent)]
        effects = regulation_effect(table, name), regulation_effect(peer, "peer")
        correlation = np.corrcoef(ours[known], theirs[known])[0, 1]
        row(name.title(), f"{correlation:.3f}", *(f"{effect:.2f}%" for effect in effects))


def median_latency_ms(served: Path, protocol: str) -> float:
    with Daemon(served, served.parent) as daemon:
        if protocol:
            daemon.session("open", "1")
            daemon.session("start", protocol)
        display = daemon.listen("--latency")
        finish(daemon.send(RUNS[2], speed=40))
        table = rows(finish(display)[0])
        daemon.session("close")
        return float(np.median(column(table, "latency_ms")))


def measure_study(folder: Path) -> None:
    model, study = folder / "model", folder / "study.toml"
    run("train", *RUNS[:2], "-o", model)
    run("inspect", model, "--reference", folder / "reference.nii")
    volume, affine = images.load(folder / "reference.nii")
    at = images.positions(volume.shape, affine) - images.centre(volume.shape, affine)
    for name, side in (("left", -30), ("right", 30)):
        ball = np.linalg.norm(at - [side, -20, 0], axis=3) < 15
        images.save(folder / f"{name}.nii", ball.astype(np.uint8), affine)
    study.write_text(
        EVERYTHING.format(target=rows(events_of(RUNS[0]).read_text())[0]["trial_type"])
    )
    data = folder / "sessions"
    run(
        "study", "allocate", study, "--participants", 1, "--key", folder / "key", "--data-dir", data
    )
    work = [
        (pipeline(model, RUNS[2])["volume_ms"], pipeline(study, data, 1, RUNS[2])["volume_ms"])
        for _ in range(5)
    ]
    latency = [
        (median_latency_ms(model, ""), median_latency_ms(study, "feedback")) for _ in range(3)
    ]
    header("For a volume", "Decoding alone", "The whole study", "Ratio")
    for name, pairs in (("Computing", work), ("From sender to display, median", latency)):
        alone, whole = np.median(pairs, axis=0)
        row(name, f"{alone:.2f} ms", f"{whole:.2f} ms", f"{whole / alone:.2f}")


def measure_recovery(folder: Path) -> None:
    """From starting the daemon until it serves a run that was killed at volume 200."""
    run("train", *RUNS[:2], "-o", folder / "model")
    voxels, affine = images.load(RUNS[2])
    fifty = images.save(folder / "fifty.nii", voxels[..., :50], affine)
    theirs = seconds("3dvolreg", "-cubic", "-prefix", "NULL", fifty, one_thread=True)
    killed = Daemon(folder / "model", folder)
    display, sender = killed.listen(), killed.send(RUNS[2], speed=40)
    while not display.stdout.readline().startswith("1\t202\t"):
        pass
    for process in (killed.process, display, sender):
        process.kill()
        process.wait()
    start = time.perf_counter()
    with Daemon(folder / "model", folder) as daemon:
        ours = time.perf_counter() - start
        assert daemon.last_run()["volumes"] >= 200
    report("Resume a run at volume 200", ours, "`3dvolreg`, 50 volumes", theirs, "s")
