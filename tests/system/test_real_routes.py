"""The opennft run by every route."""

import shutil
import signal
import subprocess

import nibabel as nib
import numpy as np
import pytest

from exports import bridge, edited, vsend
from program import Daemon, failure, finish, rows, run, start
from waiting import until


@pytest.fixture
def daemon(opennft, tmp_path):
    (tmp_path / "export").mkdir()
    (tmp_path / "site.toml").write_text(
        'export_timeout_s = 1\nwatch = "export"\ndicom = "127.0.0.1:0"\nvsend = "127.0.0.1:0"\n'
    )
    with Daemon(opennft.model, tmp_path, "--config", tmp_path / "site.toml") as started:
        started.ports = dict(started.process.stdout.readline().split() for _ in range(2))
        yield started


def test_the_folder_as_a_run_equals_its_nifti(opennft):
    assert len(rows(opennft.decisions)) == 155
    assert sum(row["status"] == "ok" for row in rows(opennft.decisions)) > 140
    assert run("decode", opennft.model, opennft.folder) == opennft.decisions
    assert run("realign", opennft.folder) == run("realign", opennft.nifti)


@pytest.mark.parametrize("source", ["folder", "nifti"])
def test_by_watched_folder(opennft, daemon, tmp_path, source):
    display = daemon.listen()
    play = ("send", getattr(opennft, source), "--to", tmp_path / "export/new/deeper")
    run(*play, "--speed", 100)
    assert finish(display)[0] == opennft.decisions
    assert "--force" in failure(*play)


def test_by_bridge_without_change_events(opennft, daemon, tmp_path):
    (tmp_path / "console").mkdir()
    sender = start("send", "--follow", tmp_path / "console", "--poll", *daemon.server)
    assert sender.stderr.readline().startswith("Following")
    display = daemon.listen()
    shutil.copytree(opennft.folder, tmp_path / "console/series")
    assert finish(display)[0] == opennft.decisions
    sender.send_signal(signal.SIGINT)
    assert "ALARM" in finish(sender)[1]


def test_by_a_bridge_that_is_killed_and_started_again(opennft, daemon, tmp_path):
    def export(files):
        for file in files:
            shutil.copy(file, tmp_path / "console")

    (tmp_path / "console").mkdir()
    display = daemon.listen()
    with bridge(daemon, tmp_path / "console"):
        export(opennft.files[:40])
        until(lambda: daemon.volumes() == 40)
    export(opennft.files[40:70])
    with bridge(daemon, tmp_path / "console"):
        export(opennft.files[70:])
        until(lambda: daemon.volumes() == 155)
        daemon.session("stop")
        assert finish(display)[0] == opennft.decisions


@pytest.mark.parametrize("syntax", ["--propose-little", "--propose-implicit"])
def test_by_c_store(opennft, daemon, syntax):
    peer = daemon.ports["dicom"].split(":")
    subprocess.run(["echoscu", *peer], check=True)
    display = daemon.listen()
    subprocess.run(
        ["storescu", syntax, *peer, *opennft.files],
        check=True,
        env={"PATH": "/usr/bin", "TCP_NODELAY": "1"},
    )
    assert finish(display)[0] == opennft.decisions


@pytest.mark.parametrize("prefix, mosaic", [(True, True), (False, False)])
def test_by_vsend(opennft, daemon, prefix, mosaic):
    image = nib.load(opennft.nifti)
    display = daemon.listen()
    for number, volume in enumerate(np.moveaxis(np.asarray(image.dataobj), 3, 0)):
        for corrected in (True, False):
            vsend(
                daemon.ports["vsend"],
                volume + corrected,
                image.affine,
                number,
                155,
                prefix=prefix,
                mosaic=mosaic,
                corrected=corrected,
                tr_ms=1970,
            )
    assert finish(display)[0] == opennft.decisions


def test_no_patient_detail_leaves_the_reader(opennft, daemon, tmp_path):
    secrets = {
        "PatientName": "Zzname^Zzgiven",
        "PatientID": "Zz4711",
        "PatientBirthDate": "19310917",
    }
    export = tmp_path / "19310917.Zzname.Zz4711"
    export.mkdir()
    for i, path in enumerate(opennft.files[:70]):
        (export / f"Zzname.MR.{i:04}.IMA").write_bytes(edited(path, **secrets))
    (export / "Zzname.txt").write_text("Zzname " * 50)
    (export / "Zzname_cut.IMA").write_bytes(edited(opennft.files[70], **secrets)[:9000])
    (export / "Zzname_1.nii").write_bytes(opennft.nifti.read_bytes()[:500])
    said = finish(start("convert", export, "-o", tmp_path / "out.nii"))
    said += finish(start("train", export, "--events", opennft.events, "-o", tmp_path / "model"))
    run("send", export, "--to", tmp_path / "rehearsal", "--speed", "max")
    shutil.copytree(export, tmp_path / "export" / export.name)
    until(lambda: "the file with inode" in daemon.log.read_text())
    written = [daemon.log, tmp_path / "out.nii", tmp_path / "model", *daemon.data.glob("*/*")]
    everything = " ".join(
        [*said, str(daemon.sessions()), *map(str, written), *map(str, tmp_path.glob("rehearsal/*"))]
    ).encode()
    everything += b"".join(path.read_bytes() for path in written)
    for secret in (b"Zzname", b"Zzgiven", b"Zz4711", b"19310917"):
        assert secret not in everything
