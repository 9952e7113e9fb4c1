"""Study files, and runs whose truth is known to the last voxel."""

import re

import numpy as np
from scipy.stats import gamma

import images
from program import events_of, rows

REGIONS = """
name = "Test"
[scanner]
repetition_time_s = {tr}
{scanner}
[regions.left]
mask = "left.nii"
reference = "reference.nii"
[regions.right]
mask = "right.nii"
reference = "reference.nii"
[signals.left]
kind = "percent_change"
region = "left"
range = [-1, 3]
[signals.right]
kind = "percent_change"
region = "right"
range = [-1, 3]
[feedback]
signal = "left"
{feedback}
[conditions.regulate]
cue = "Up"
{more}
[protocols.feedback]
{schedule}
"""
SHORT = "first = [{ rest = 20 }]\nblocks = [{ regulate = 20 }, { rest = 20 }]\nrepeat = 2"


class Head:
    """A still head with a ball in each hemisphere, whose signal a test sets."""

    def __init__(self, bold):
        voxels, self.affine = images.load(bold)
        self.volume = voxels[..., 4:12].mean(axis=3)
        at = images.positions(voxels.shape, self.affine)
        middle = np.average(at.reshape(-1, 3), axis=0, weights=self.volume.ravel())
        self.left, self.right = (
            np.linalg.norm(at - middle - [side, -15, 8], axis=3) < 13 for side in (-32, 32)
        )

    def study(self, folder, schedule=SHORT, tr=2, scanner="", feedback="", more=""):
        images.save(folder / "reference.nii", self.volume, self.affine)
        for name in ("left", "right"):
            images.save(folder / f"{name}.nii", getattr(self, name).astype(np.uint8), self.affine)
        path = folder / "study.toml"
        path.write_text(REGIONS.format(**locals()))
        return path

    def voxels(self, left, right=0, drift=0, seed=0, noise=8):
        """Each signal is in percent. The drift is the regions' alone, so no gain can remove it."""
        count = len(left)
        random = np.random.default_rng(seed)
        voxels = np.repeat(self.volume[..., None], count, axis=3)
        voxels[self.left] *= 1 + (left + drift * np.arange(count) / count) / 100
        voxels[self.right] *= 1 + (right - drift * np.arange(count) / count) / 100
        return voxels + noise * random.standard_normal(voxels.shape, np.float32)

    def run(self, path, left, tr=2.0, **options):
        return images.save(path, self.voxels(left, **options), self.affine, tr)


def blocks(onsets, length, count, tr=2.0, delay=4.0):
    times = np.arange(count) * tr - delay
    return np.any([(onset <= times) & (times < onset + length) for onset in onsets], axis=0) * 1.0


def response(onsets, length, count, tr=2.0):
    """SPM's canonical response to these blocks. It settles at 1."""
    since = np.arange(count)[:, None] * tr - np.array(onsets)

    def step(time):
        return (6 * gamma.cdf(time, 6) - gamma.cdf(time, 16)) / 5

    return (step(since) - step(since - length)).sum(axis=1)


def own_events_study(path, bolds, model="", tr=2, delay=4):
    """Each run's events are a protocol, in which every class earns feedback for itself."""
    classes = sorted({event["trial_type"] for event in rows(events_of(bolds[0]).read_text())})
    lines = [
        'name = "Own events"',
        f"scanner = {{ repetition_time_s = {tr}, cues = false }}",
        f"feedback.delay_s = {delay}",
        f'models.main.file = "{model}"' if model else "models.main = {}",
    ]
    for name in classes:
        lines.append(f'signals.{name} = {{ kind = "probability", class = "{name}" }}')
        lines.append(f'conditions.{name} = {{ role = "regulate", signal = "{name}" }}')
    for number, bold in enumerate(bolds):
        for kind in ("feedback", "localiser"):
            settings = f'kind = "{kind}", events = "{events_of(bold)}"'
            lines.append(f"protocols.{kind}{number} = {{ {settings} }}")
    path.write_text("\n".join(lines))
    return path


def reported_success(page, signal):
    """The report's mean success of each run that has this signal."""
    section = page.split(f"<h3>{signal}, in")[1].split("<h3>")[0].split("<h2>")[0]
    found = re.findall(
        r"<td[^>]*>visit \d+, [^<]*(?:<td[^>]*>[^<]*){3}<td[^>]*>(-?[\d.]+)", section
    )
    return [float(value) for value in found]


def column(table, name):
    return np.array([float(row[name].replace("n/a", "nan")) for row in table])


def feedback_tables(data):
    files = sorted(data.glob("bids/derivatives/**/*desc-feedback_timeseries.tsv"))
    return {file.name.split("_desc")[0]: rows(file.read_text()) for file in files}


def opennft_study(data, folder):
    scans = data / "opennft"
    path = folder / "study.toml"
    path.write_text(
        f"""
        name = "OpenNFT"
        scanner = {{ repetition_time_s = 1.97, dummy_volumes = 5, cues = false }}
        regions.left = {{ mask = "{scans}/lROI_1.nii", reference = "{scans}/roi_reference.nii" }}
        regions.right = {{ mask = "{scans}/rROI_2.nii", reference = "{scans}/roi_reference.nii" }}
        signals.left = {{ kind = "percent_change", region = "left" }}
        signals.right = {{ kind = "percent_change", region = "right" }}
        feedback.signal = "left"
        conditions.regulate = {{}}
        protocols.nfb = {{ kind = "feedback", events = "{scans}/sub-1_task-nfb_events.tsv" }}
        """
    )
    return path


def regulation_effect(table, signal):
    """The mean over blocks of regulation less the whole rest before it, by the delayed labels."""
    values = column(table, f"signal_{signal}")
    regulating = np.array([row["delayed_condition"] == "regulate" for row in table])
    means = [np.nanmean(part) for part in np.split(values, np.flatnonzero(np.diff(regulating)) + 1)]
    return np.mean(np.diff(means)[::2])
