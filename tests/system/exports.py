"""Makes scanner exports, and reads back what a session recorded."""

import contextlib
import io
import json
import socket
import struct

import nibabel as nib
import numpy as np
import pydicom

import images
from program import generated_messages, run, run_json


def edited(path, **tags):
    """The bytes of a DICOM file with other values in some tags."""
    dataset = pydicom.dcmread(path)
    for name, value in tags.items():
        setattr(dataset, name, value)
    buffer = io.BytesIO()
    dataset.save_as(buffer)
    return buffer.getvalue()


def converted(folder, output, *words):
    run("convert", folder, "-o", output, "--force", *words)
    return nib.load(output)


def assert_same_scan(found, expected, corner_mm=0.01):
    found, expected = map(nib.as_closest_canonical, (found, expected))
    ours, theirs = (i.get_fdata().reshape(*i.shape[:3], -1) for i in (found, expected))
    assert ours.shape == theirs.shape
    assert np.abs(ours - theirs).max() <= 1e-5 * np.abs(theirs).max()
    corners = np.array(list(np.ndindex(2, 2, 2))) * (np.array(found.shape[:3]) - 1)
    apart = nib.affines.apply_affine(found.affine - expected.affine, corners)
    assert np.linalg.norm(apart, axis=1).max() <= corner_mm


def files_in_order(case):
    groups = json.loads((case / "case.json").read_text())["files_by_volume"]
    if not groups:
        return sorted((case / "in").iterdir())
    return [case / "in" / name.removesuffix(".gz") for group in groups for name in group]


def recorded_runs(daemon):
    """From the journals: for each run, its volumes by number, and its affine."""
    runs = []
    for journal in sorted(daemon.data.glob("*/session.journal")):
        content, at = journal.read_bytes(), 12
        while at + 8 <= len(content):
            (length,) = struct.unpack_from("<I", content, at)
            at += 8 + length
            if at > len(content):
                break
            record = generated_messages().JournalRecord.FromString(content[at - length : at])
            if record.HasField("run_start"):
                grid = record.run_start.grid
                runs.append(({}, np.reshape([*grid.index_to_world, 0, 0, 0, 1], (4, 4))))
            if record.HasField("volume"):
                volume = record.volume
                stored = np.frombuffer(volume.voxels, ["", "<i2", "<u2", "<f4"][volume.type])
                voxels = stored.reshape(grid.size, order="F") * volume.slope + volume.intercept
                runs[-1][0][volume.number] = voxels
    return runs


def alarms(daemon):
    return [
        alarm
        for folder in daemon.data.iterdir()
        for each in run_json("inspect", folder)["runs"]
        for alarm in each["alarms"]
    ]


def vsend(address, volume, affine, number, total, *, prefix, mosaic, corrected=False, tr_ms=2000):
    x, y, z = volume.shape
    if mosaic:
        side = int(np.ceil(np.sqrt(z)))
        tiles = np.pad(volume, [(0, 0), (0, 0), (0, side * side - z)])
        volume = tiles.reshape(x, y, side, side, order="F").transpose(0, 2, 1, 3)
    pixels = volume.astype("<i2").tobytes("F")
    header = struct.pack(
        "<8si64s64s16s256s16s??2x4d3i16f4i?5s6x6d",
        b"ERTI",
        4,
        b"1.2.3",
        b"EPI",
        b"3Dt",
        b"",
        b"int16_t",
        True,
        mosaic,
        3,
        3,
        3,
        0,
        x,
        y,
        z,
        *affine.flat,
        tr_ms,
        0,
        number + 1,
        total,
        corrected,
        b"",
        *[0] * 6,
    )
    host, port = address.split(":")
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(struct.pack("<2i", len(header), len(pixels)) * prefix + header + pixels)


def export_niftis(bold, folder, name, numbers):
    """As a scanner that writes a NIfTI file for each volume, counted from 0."""
    voxels, affine = images.load(bold)
    for number in numbers:
        part = images.save(folder / ".part.nii", voxels[..., [number]], affine)
        part.rename(folder / f"{name}_{number:03}.nii")


@contextlib.contextmanager
def bridge(daemon, folder):
    """A `send --follow` that is killed in the end."""
    with daemon.start("send", "--follow", folder) as process:
        try:
            assert process.stderr.readline().startswith("Following")
            yield process
        finally:
            process.kill()
