"""A scanner's files: converted beside dcm2niix, and watched beside 3dvolreg."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from measuring import opennft_export, report, seconds
from program import DATA, PROGRAM, Daemon, finish, run


def export_latencies_ms(folder: Path, files: list[Path], old_files: int, *words: str) -> Any:
    """From each close to its row at a display, at an interval that polling cannot lock to."""
    export = Path(tempfile.mkdtemp(dir=folder))
    for i in range(old_files):
        (export / f"old{i}.dcm").touch()
    found = []
    with Daemon(folder / "opennft.model", folder, "--watch", export, *words) as daemon:
        display = daemon.listen()
        for file in files:
            time.sleep(0.107)
            (export / file.name).write_bytes(file.read_bytes())
            closed = time.perf_counter()
            while display.stdout.readline().startswith("run"):
                pass
            found.append(1000 * (time.perf_counter() - closed))
    finish(display, 1)
    return np.array(found)


def compare_exports(folder: Path) -> None:
    dicom = opennft_export(folder)
    files = sorted(dicom.iterdir())
    for ending, compress in ((".nii", "n"), (".nii.gz", "y")):
        ours = (PROGRAM, "convert", dicom, "-o", folder / f"ours{ending}", "--force")
        theirs = ("dcm2niix", "-z", compress, "-w", 1, "-f", "peer", "-o", folder, dicom)
        ours_s, theirs_s = (min(seconds(*words) for _ in range(3)) for words in (ours, theirs))
        report(f"`convert` to `{ending}`", ours_s, "`dcm2niix`", theirs_s, "s")
    events = next(DATA.glob("opennft/*.tsv"))
    run("train", dicom, "--events", events, "-o", folder / "opennft.model")
    run_s = seconds("3dvolreg", "-cubic", "-prefix", "NULL", folder / "ours.nii", one_thread=True)
    for mode, words in (("", ()), (", polling", ("--poll",))):
        for folder_kind, old_files in (("", 0), (", among 50,000 old files", 50_000)):
            found = export_latencies_ms(folder, files, old_files, *words)
            work = f"From a file's close to display, p99{mode}{folder_kind}"
            ours_ms = float(np.percentile(found, 99))
            report(work, ours_ms, "`3dvolreg -cubic`", 1000 * run_s / len(files), "ms")
