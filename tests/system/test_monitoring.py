"""`doctor`, the log and the metrics."""

import json
import os
import re
import shutil
import socket
import time
from collections import Counter
from datetime import datetime

import numpy as np

import images
from mortal import Mortal
from program import Daemon, finish, rows, run, start
from studies import Head

FREE = ("--grpc", "127.0.0.1:0")


def doctor(*words, code=0, **options):
    """Verdict and text, by subject."""
    result = json.loads(finish(start("doctor", *words, "--json", **options), code)[0])
    assert result["ready"] == (code == 0)
    return {one["subject"]: f"{one['verdict']}: {one['text']}" for one in result["findings"]}


def test_doctor_passes_a_good_site_and_changes_nothing(study, tmp_path):
    voxels, affine = images.load(study.today[0])
    (tmp_path / "export").mkdir()
    images.save(tmp_path / "export/Zzname_1.nii", voxels[..., :1], affine)
    run("credentials", tmp_path / "keys")
    (tmp_path / "site.toml").write_text(
        f'model = "{study.model}"\nwatch = "export"\ncredentials = "keys"\ndata_dir = "new/data"'
    )
    before = sorted(tmp_path.rglob("*"))
    found = doctor("--config", tmp_path / "site.toml", *FREE)
    assert found["Model"].startswith("ok: ") and "faces, places, tools" in found["Model"]
    assert found["Newest file"] == "ok: slices of 64x64 at a TR of 2 s"
    # Whole days are counted, and a second may have passed.
    assert re.fullmatch("ok: the certificate holds for 82[34] more days", found["Credentials"])
    assert "of the TR of 2 s" in found["Speed"] and "hours of scanning" in found["Disk space"]
    assert sorted(tmp_path.rglob("*")) == before

    images.save(tmp_path / "export/Zzname_2.nii", voxels[..., :1], affine, 1.5)
    found = doctor("--config", tmp_path / "site.toml", *FREE)
    assert found["Newest file"].startswith("warning: its TR is 1.5 s, but 2 s")
    os.utime(tmp_path / "export/Zzname_2.nii", (time.time() + 600,) * 2)
    text = run("doctor", "--config", tmp_path / "site.toml", *FREE)
    assert "ahead of this machine's" in text and "Zzname" not in text


def test_doctor_names_every_fault_in_one_go(study, tmp_path):
    (tmp_path / "model").write_bytes(study.model.read_bytes()[:1000])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        found = doctor(
            *("--model", tmp_path / "model", "--watch", tmp_path / "none"),
            *("--data-dir", tmp_path / "model/data", "--http", "0.0.0.0:0", "--vsend", "0.0.0.0:0"),
            *("--grpc", f"127.0.0.1:{taken.getsockname()[1]}"),
            code=1,
        )
    for subject, cause in {
        "Model": "damaged",
        "Export folder": "No such file",
        "Data folder": "no folder",
        "gRPC port": "port is taken",
        "HTTP port": "needs TLS",
        "vsend port": "--peers",
    }.items():
        assert found[subject].startswith("failed: ") and cause in found[subject]
    assert "a simulated volume" in found["Speed"]


def test_doctor_knows_a_running_daemon_an_interrupted_session_and_a_slow_disk(study, tmp_path):
    with Mortal(study.model, tmp_path) as daemon:
        finish(daemon.now.send(study.today[0]))
        site = ("--model", study.model, "--data-dir", daemon.now.data, "--grpc", daemon.now.address)
        found = doctor(*site)
        assert "a daemon is running" in found["Data folder"] and "in use" in found["gRPC port"]
        assert found["Daemon"].startswith("ok: ")
        assert "serves another" in doctor(*site, "--target", "faces", code=1)["Daemon"]
        daemon.kill()
        assert "ran with another" in doctor(*site, "--target", "faces")["Data folder"]
        daemon.set(sync_s=0.6)
        found = doctor(*site, "--tr", 0.5, env=daemon.environment)
        assert found["Data folder"].startswith("warning: interrupted sessions: 1")
        assert "more than a TR" in found["Disk speed"]
        daemon.restart()


def test_doctor_finds_a_daemon_that_does_not_watch_the_export(study, tmp_path, watched):
    (tmp_path / "other").mkdir()
    for words, code in [((), 1), (("--watch", "other"), 1), (("--watch", "export"), 0)]:
        with Daemon(study.model, tmp_path, *words, cwd=tmp_path) as daemon:
            site = ("--model", study.model, "--data-dir", daemon.data, "--grpc", daemon.address)
            found = doctor(*site, "--watch", watched, code=code)
            assert ("does not watch" in found["Daemon"]) == (code == 1)


def test_doctor_checks_a_study_with_its_allocation_and_masks(study, tmp_path):
    arms = "[arms.a]\nfeedback = 'real'\n[arms.b]\nfeedback = 'yoked'"
    file = Head(study.yesterday[0]).study(tmp_path, more=arms)
    file.write_text(file.read_text().replace("right.nii", "{participant}.nii"))
    data = ("--data-dir", tmp_path / "data")
    site = ("--study", file, *data, *FREE)
    assert "nobody is allocated" in doctor(*site, code=1)["Study"]
    run("study", "allocate", file, "--count", 2, "--key", tmp_path / "key", *data)
    found = doctor(*site)
    assert found["Region left"].endswith(" voxels") and "--participant" in found["Region right"]
    assert "not allocated" in doctor(*site, "--participant", 3, code=1)["Study"]
    assert "01.nii" in doctor(*site, "--participant", 1, code=1)["Region right"]
    shutil.copy(tmp_path / "right.nii", tmp_path / "01.nii")
    assert doctor(*site, "--participant", 1)["Region right"].startswith("ok: ")


def test_doctor_checks_the_mask_that_the_daemon_would_use(head, tmp_path):
    file = head.study(tmp_path)
    with Daemon(file, tmp_path) as daemon:
        assert 'Region right: from the study file\'s "right.nii"' in daemon.session("open", "01")
        daemon.session("start", "feedback")
    site = ("--study", file, "--data-dir", daemon.data, "--participant", 1, *FREE)
    before = doctor(*site)["Region right"]
    mask, affine = images.load(tmp_path / "right.nii")
    images.save(tmp_path / "right.nii", mask * (mask.cumsum().reshape(mask.shape) <= 20), affine)
    assert doctor(*site)["Region right"] == "ok: 20 voxels" != before


def test_the_log_and_the_metrics_tell_a_run(study, tmp_path):
    voxels, affine = images.load(study.today[0])
    voxels[..., 30] = 0
    bold = images.save(tmp_path / "run.nii", voxels, affine)
    with Daemon(study.model, tmp_path, "--log-format", "json") as daemon:
        table = rows(daemon.stream(bold, "--session", "s"))
        metrics = daemon.metrics()
    for status, count in Counter(row["status"] for row in table).items():
        assert metrics[f"boldloop_volumes_total:{status}"] == count
    assert metrics["boldloop_feedback_seconds_count"] == 80
    assert metrics["boldloop_journal_sync_seconds_count"] > 0
    assert metrics["boldloop_runs_total:complete"] == metrics["boldloop_sessions"] == 1
    assert metrics["boldloop_open_runs"] == metrics["boldloop_unsafe_sessions"] == 0
    free = shutil.disk_usage(tmp_path).free
    assert np.isclose(metrics["boldloop_disk_free_bytes"], free, rtol=0.5)

    lines = [json.loads(line) for line in daemon.log.read_text().splitlines()]
    assert all(datetime.strptime(line.pop("time"), "%Y-%m-%dT%H:%M:%S.%f%z") for line in lines)
    (warning,) = [line for line in lines if line["level"] != "info"]
    assert "blank" in warning.pop("message")
    assert warning == {"level": "warning", "session": "s", "run": "1", "volume": 30}
    assert lines[-1] == {"level": "info", "session": "s", "message": "closed"}
