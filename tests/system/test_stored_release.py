"""What version 0.3.0 stored: two models, and a blinded study with a session left open."""

import json
import shutil
import tarfile
import time
from pathlib import Path

import numpy as np
import pytest

import images
from mortal import Mortal
from program import Daemon, rows, run, run_json
from studies import column, feedback_tables


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("release-0.3.0.tar.xz")) as archive:
        archive.extractall(tmp_path)
    shutil.copy(
        next(tmp_path.glob("sessions/bids/sub-02/*/*/*localiser*.gz")), tmp_path / "run_bold.nii.gz"
    )
    return tmp_path


@pytest.mark.parametrize("name", ["individual", "group"])
def test_a_model_opens_whole_and_decodes_as_it_did(stored, name):
    model = stored / f"{name}.model"
    summary, then = run_json("inspect", model), json.loads((stored / f"{name}.json").read_text())
    assert then.pop("provenance").items() <= summary["provenance"].items()
    assert then.items() <= summary.items() and not summary["has_scheduled_fit"]
    now, then = rows(run("decode", model, stored / "run_bold.nii.gz")), rows(
        (stored / f"{name}.tsv").read_text()
    )
    assert [row["label"] for row in now] == [row["label"] for row in then]
    np.testing.assert_allclose(
        column(now, "probability_faces"), column(then, "probability_faces"), atol=0.02
    )


def test_in_a_study_it_keeps_its_baseline_and_the_operator_is_told(stored):
    study, model, bold = (
        stored / "new.toml",
        stored / "individual.model",
        stored / "run_bold.nii.gz",
    )
    study.write_text(
        """
        name = "New"
        scanner.repetition_time_s = 2
        models.main.file = "individual.model"
        signals.faces = { kind = "probability", class = "faces" }
        conditions.regulate = {}
        protocols.feedback.first = { rest = 16 }
        protocols.feedback.blocks = { regulate = 40, rest = 30 }
        protocols.feedback.repeat = 2
        """
    )
    (stored / "new").mkdir()
    with Daemon(study, stored / "new") as daemon:
        daemon.session("open", "01")
        for said in (daemon.session("start", "feedback"), daemon.session("status")):
            assert "Train it again" in said and "to keep 100%" in said
            assert 30 < int(said.split("leaves about ")[1][:2]) < 70
        table = daemon.play(None, bold)
    alone = rows(run("decode", model, bold))
    # Only the temporal filter starts otherwise.
    np.testing.assert_allclose(
        column(table, "signal_faces")[12:], column(alone, "probability_faces")[12:], atol=0.002
    )


def daemon_of_that_day(stored):
    """Its clock is set back, or the open session would have timed out."""
    left_s = next(stored.glob("sessions/*sub-02*/session.journal")).stat().st_mtime
    return Mortal(stored / "study.toml", stored, clock_s=left_s + 60 - time.time())


def test_the_study_goes_on_and_its_records_keep_their_values(stored):
    data, then = stored / "sessions", json.loads((stored / "status.json").read_text())
    voxels, affine = images.load(stored / "run_bold.nii.gz")
    short = images.save(stored / "short.nii", voxels[..., :20], affine)
    with daemon_of_that_day(stored) as mortal:
        daemon = mortal.now
        (now,) = daemon.sessions()
        assert now["participant"] == "02" and now["blinded"]
        for source, earlier in zip(now["sources"], then["sources"], strict=True):
            assert earlier.items() <= source.items()
        assert "feedback 2" in daemon.session("start", "feedback")
        seen = daemon.play(None, short)
        daemon.session("close")
        assert "visit 2" in daemon.session("open", "01")
        assert np.isfinite(column(daemon.play("feedback", short), "feedback")).sum() == 8
        daemon.session("close")

    sent = json.loads((stored / "feedback.json").read_text())
    assert [row["feedback"] for row in seen] == sent["01"]
    key = ("--key", stored / "unblinding.key", "--reason", "All have finished.")
    assert run("study", "unblind", *key, "--data-dir", data) == (stored / "arms.tsv").read_text()
    tables = feedback_tables(data)
    for person in ("01", "02"):
        assert [row["sent"] for row in tables[f"sub-{person}_ses-1_task-feedback_run-1"]] == sent[
            person
        ]
    run("report", data, "-o", stored / "report.html")
    page = (stored / "report.html").read_text()
    assert "Runs that count: 5." in page and "different versions of boldloop (0.3.0, " in page
    assert "a straight line through rest" in page and "Kalman filter" in page


def test_doctor_says_that_its_open_session_can_be_recovered(stored):
    where = ("--study", stored / "study.toml", "--data-dir", stored / "sessions")
    said = run("doctor", *where, "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0")
    assert "Start the daemon, and it recovers them" in said


def test_its_open_session_is_recovered_run_by_run(stored):
    then = json.loads((stored / "status.json").read_text())
    with daemon_of_that_day(stored) as mortal:
        daemon = mortal.now
        (now,) = daemon.sessions()
        assert now["session"] == then["session"]
        for one, earlier in zip(now["runs"], then["runs"], strict=True):
            for field in (
                "identity",
                "outcome",
                "volumes",
                "feedback_values",
                "shown_values",
                "quality",
            ):
                assert one[field] == earlier[field]
        daemon.session("abort", "--run", 1, "--reason", "Asleep.")
        assert "Train it again" in daemon.refusal("start", "feedback")
