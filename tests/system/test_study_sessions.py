"""The operator's day: starting, repeating, training, and what carries over."""

import errno
import json
import re
import urllib.error

import numpy as np
import pytest

import images
from mortal import Mortal
from program import FIXED, Daemon, events_of, failure, finish, generated_messages
from program import rows, run, run_json
from raw_client import Client
from studies import blocks, column, feedback_tables
from validator import assert_valid_names


@pytest.fixture
def bold(head, tmp_path):
    return head.run(tmp_path / "run.nii", 2 * blocks([20, 60], 20, 50))


def changes(daemon, participant="01"):
    people = run_json("study", "status", "--data-dir", daemon.data)["participants"]
    return "\n".join(next(one["log"] for one in people if one["participant"] == participant))


def test_a_repeat_starts_afresh_and_the_attempt_is_kept_aside(head, tmp_path, bold):
    more = "[arms.real]\n[arms.yoked]\n[allocation]\nblock_size = 2\nblind = false"
    study = head.study(tmp_path, feedback="adapt_s = 30", more=more)
    run("study", "allocate", study, "--count", 2, "--data-dir", tmp_path / "sessions")
    arms = {
        row["arm"]: row["participant"]
        for row in rows(run("study", "status", "--data-dir", tmp_path / "sessions"))
    }
    other = head.run(tmp_path / "other.nii", -blocks([20, 60], 20, 50), seed=5)
    with Daemon(study, tmp_path) as daemon:
        sent = {}
        for arm in ("real", "yoked"):
            daemon.session("open", arms[arm])
            first = daemon.play("feedback", bold)
            daemon.session("repeat", "--reason", "the screen was off")
            daemon.play(None, other)
            daemon.session("repeat", "--reason", "asleep")
            sender = daemon.send(other, "--trigger", speed=20)
            while daemon.last_run()["feedback_values"] < 2:
                assert sender.poll() is None
            daemon.session("repeat", "--reason", "coughing")
            assert "had ended" in finish(sender, 1)[1]
            sent[arm] = daemon.play(None, bold)
            for name in ("feedback", "score", "signal_left"):
                np.testing.assert_allclose(column(sent[arm], name), column(first, name), atol=0.02)
            assert len(rows(daemon.session("replay"))) == 4
            daemon.session("close")
    assert [row["feedback"] for row in sent["yoked"]] == [row["feedback"] for row in sent["real"]]
    assert (
        len(feedback_tables(daemon.data)) == len(list(daemon.data.glob("bids/sub-*/*/*/*.gz"))) == 2
    )
    aside = sorted(daemon.data.glob("bids/sourcedata/**/*_bold.json"))
    reasons = [json.loads(file.read_text())["Neurofeedback"]["SetAside"] for file in aside]
    assert reasons == ["the screen was off", "asleep", "coughing"] * 2
    assert "set aside" in failure(
        "train", str(aside[0]).replace(".json", ".nii.gz"), "--with-feedback", "-o", tmp_path / "m"
    )
    run("report", daemon.data, "-o", tmp_path / "report.html")
    assert "Runs that count: 2." in (tmp_path / "report.html").read_text()


def test_a_repeat_that_is_sent_twice_sets_one_run_aside(head, tmp_path, bold):
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.play("feedback", bold)
        assert daemon.post("repeat_run", reason="asleep", ordinal=1)["ordinal"] == 2
        with pytest.raises(urllib.error.HTTPError) as refused:
            daemon.post("repeat_run", reason="asleep", ordinal=1)
        assert b"run 1 is not the latest" in refused.value.read()
        assert [one["set_aside"] for one in daemon.sessions()[0]["runs"]] == ["asleep", ""]


def test_masks_scale_and_visit_carry_over_a_restart(head, tmp_path, bold):
    study = head.study(tmp_path, feedback="adapt_s = 20")
    days = []
    for visit, typed in ((1, "01"), (2, "SUB-1")):
        with Daemon(study, tmp_path) as daemon:
            assert f"participant 01, visit {visit}" in daemon.session("open", typed)
            days.append(daemon.play("feedback", bold))
            if visit == 1:
                daemon.session("close", "--session", "1")
        (tmp_path / "left.nii").unlink(missing_ok=True)
    np.testing.assert_array_equal(*(column(day, "signal_left") for day in days))
    plans = [
        json.loads(file.read_text())["Neurofeedback"]["Plan"]
        for file in sorted(daemon.data.glob("bids/sub-01/*/*/*.json"))
    ]
    assert plans[0]["sources"] == plans[1]["sources"]
    assert plans[0]["ranges"][0] == {"low": -1, "high": 3} != plans[1]["ranges"][0]
    low, high = plans[1]["ranges"][0].values()
    assert column(days[1], "feedback")[10] == pytest.approx(
        np.clip((column(days[1], "signal_left")[10] - low) / (high - low), 0, 1), abs=1e-5
    )

    with Daemon(study, tmp_path) as daemon:
        assert "interrupted" in daemon.refusal("open", "01")
        assert "visit 2" in daemon.session("open", "01", "--visit", 2)
        daemon.session("use", "left", tmp_path / "right.nii", "--reference", bold)
        assert "feedback 2" in daemon.session("start", "feedback")
        assert abs(np.nanmean(column(daemon.play(None, bold), "signal_left"))) < 0.1
    assert re.findall(r"region 'left' is now \w+, (from the \w+)", changes(daemon)) == [
        "from the study",
        "from the operator",
    ]


DECODER = """
name = "Faces"
scanner.repetition_time_s = 2
models.main = {  classes = ["faces", "places", "tools"] }
signals.faces = { kind = "probability", class = "faces" }
conditions = { faces = {}, places = {}, tools = {}, regulate = {} }
protocols.localiser.markers = true
protocols.feedback.markers = true
"""


def play_with_markers(daemon, protocol, bold, names=None, speed="max"):
    daemon.session("start", protocol)
    for event in rows(events_of(bold).read_text()):
        name = (names or {}).get(event["trial_type"], event["trial_type"])
        for _ in range(2):
            daemon.session("mark", name, "--at", event["onset"])
        daemon.session("mark", "rest", "--at", float(event["onset"]) + float(event["duration"]))
    return daemon.listen(), daemon.send(bold, speed=speed)


def played(display, sender):
    table = rows(finish(display)[0])
    finish(sender)
    return table


def test_training_switches_the_model_between_runs_and_leaves_a_live_run_alone(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    bold, names = study.today[0], {"faces": "regulate"}
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon:
        daemon.session("open", "01")
        assert "has no model 'main' yet" in daemon.refusal("start", "feedback")
        assert "no finished localiser" in daemon.refusal("train")
        for localiser in study.yesterday:
            played(*play_with_markers(daemon, "localiser", localiser))
        assert "accuracy" in daemon.session("train")
        alone = played(*play_with_markers(daemon, "feedback", bold, names))
        display, sender = play_with_markers(daemon, "feedback", bold, names, speed=20)
        daemon.session("train", "--with-feedback")
        during = played(display, sender)
        after = played(*play_with_markers(daemon, "feedback", bold, names))
        assert [row["differing_volumes"] for row in rows(daemon.session("replay"))] == ["0"] * 5
    np.testing.assert_allclose(column(during, "feedback"), column(alone, "feedback"), atol=0.02)
    assert np.nanmax(abs(column(after, "decision_faces") - column(alone, "decision_faces"))) > 0.2
    assert np.nanmean(column(alone, "feedback")) > 0.6
    both = "visit 1, localiser 1; visit 1, localiser 2"
    assert re.findall("trained on (.*)[.]", changes(daemon)) == [
        both,
        f"{both}; visit 1, feedback 1",
    ]

    recorded = sorted(daemon.data.glob("bids/sub-01/*/*/*.nii.gz"))
    np.testing.assert_array_equal(images.load(recorded[-1])[0], images.load(study.yesterday[1])[0])
    trained = run_json(
        "train", *recorded, *FIXED, "--classes", "faces,places", "-o", tmp_path / "m"
    )
    assert [one["file_name"] for one in trained["provenance"]["runs"]] == [
        path.name for path in recorded[-2:]
    ]


def test_training_leaves_out_a_run_that_a_full_disk_lost(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    with Mortal(tmp_path / "study.toml", tmp_path) as mortal:
        daemon = mortal.now
        daemon.session("open", "01")
        played(*play_with_markers(daemon, "localiser", study.yesterday[0]))
        daemon.session("export")
        mortal.set(sync_errno=errno.ENOSPC)
        daemon.session("start", "localiser")
        assert "No space left" in finish(daemon.send(study.yesterday[1]), 1)[1]
        mortal.set(sync_errno=0)
        daemon.session("close")
        daemon.session("open", "01", "--visit", 1)
        played(*play_with_markers(daemon, "localiser", study.yesterday[1]))
        daemon.session("train")
    assert re.findall("trained on (.*)[.]", changes(daemon)) == [
        "visit 1, localiser 1; visit 1, localiser 3"
    ]


def test_another_participants_model_is_refused(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    nameless = tmp_path / "nameless_bold.nii.gz"
    nameless.symlink_to(study.yesterday[0])
    run("train", nameless, "--events", events_of(study.yesterday[0]), *FIXED, "-o", tmp_path / "m")
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon:
        daemon.session("open", "02")
        assert "participant 01's, not 02's" in daemon.refusal("use", "main", study.model)
        daemon.session("use", "main", tmp_path / "m")
        daemon.session("start", "feedback", "--override", "one run is little")
        assert "another person's head" in finish(daemon.send(study.stranger), 1)[1]
        assert "refused" in daemon.last_run()["set_aside"]
        daemon.session("allow-other-head", "--reason", "a test")
        daemon.session("start", "feedback")
        finish(daemon.send(study.stranger))
        daemon.session("replay")
        daemon.session("open", "03")
        assert "participant 02's, not 03's" in daemon.refusal(
            "use", "main", tmp_path / "m", "--session", "03"
        )


def test_a_localiser_of_another_head_is_refused_and_an_open_ended_one_is_kept(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.session("start", "localiser")
        scanner = Client(generated_messages(), daemon, study.yesterday[0])
        scanner.send(scanner.start(session=""), *map(scanner.volume, [*range(30), *range(33, 40)]))
        while daemon.last_run()["volumes"] < 40:
            pass
        assert daemon.last_run()["missing_volumes"] == 3
        assert "has not ended" in daemon.refusal("train")
        daemon.session("close")
        daemon.session("open", "01")
        daemon.session("start", "localiser")
        assert "not the head that this participant" in finish(daemon.send(study.stranger), 1)[1]
        played(*play_with_markers(daemon, "localiser", study.today[0]))
        played(*play_with_markers(daemon, "localiser", study.today[1]))
        daemon.session("abort", "--run", 2, "--reason", "asleep")
    kept = sorted(path.name for path in daemon.data.glob("bids/sub-01/*/*/*.gz"))
    assert kept == [f"sub-01_ses-{n}_task-localiser_run-{n}_bold.nii.gz" for n in (1, 2)]


def test_a_model_from_a_run_that_is_set_aside_gives_no_feedback(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon:
        daemon.session("open", "01")
        for localiser in study.yesterday:
            played(*play_with_markers(daemon, "localiser", localiser))
        daemon.session("train")
        daemon.session("repeat", "--reason", "asleep")
        daemon.session("abort", "--reason", "one more is not needed")
        played(*play_with_markers(daemon, "localiser", study.today[0]))
        assert "set aside" in daemon.refusal("start", "feedback", "--override", "no matter")
        assert "Train it again" in daemon.session("status")
        daemon.session("train")
        assert "Train it again" not in daemon.session("start", "feedback")


def test_a_model_at_chance_needs_a_logged_override(study, tmp_path):
    (tmp_path / "study.toml").write_text(DECODER)
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon:
        daemon.session("open", "01")
        # The second run's labels are turned, so that nothing learned on one holds in the other.
        turned = {"faces": "places", "places": "tools", "tools": "faces"}
        for localiser, names in zip(study.yesterday, ({}, turned)):
            played(*play_with_markers(daemon, "localiser", localiser, names))
        assert "NOT ABOVE CHANCE" in daemon.session("train")
        assert "--override" in daemon.refusal("start", "feedback")
        daemon.session("start", "feedback", "--override", "only a pilot")
        daemon.session("repeat", "--reason", "it holds from now on")
    assert "only a pilot" in changes(daemon)


def test_unblinding_reaches_a_session_that_is_open(head, tmp_path, bold):
    study = head.study(tmp_path, more="[arms.real]\n[arms.yoked]")
    keyed = ("--key", tmp_path / "key", "--data-dir", tmp_path / "sessions")
    run("study", "allocate", study, "--count", 1, *keyed)
    with Daemon(study, tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.play("feedback", bold)
        run("study", "unblind", "--reason", "done", *keyed)
        daemon.play("feedback", bold)
    assert ["sent" in table[0] for table in feedback_tables(daemon.data).values()] == [True, True]


def test_runs_that_nobody_started_are_recorded_with_an_alarm(head, tmp_path, bold):
    (tmp_path / "sessions").mkdir(0o755)
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        assert {row["feedback"] for row in daemon.play(None, bold)} == {"n/a"}
        assert "nobody started" in daemon.last_run()["alarms"][0]
        daemon.session("open", "01")
        daemon.session("start", "feedback")
        daemon.stream(bold, "--tr", 1.9)
        assert [alarm.split(",")[0] for alarm in daemon.last_run()["alarms"]] == [
            "the scanner's TR is 1.9 s",
            "no trigger came",
        ]
    assert {folder.stat().st_mode & 0o777 for folder in daemon.data.iterdir()} == {0o700}
    (kept,) = daemon.data.glob("bids/sourcedata/**/*.nii.gz")
    np.testing.assert_array_equal(images.load(kept)[0], images.load(bold)[0])


def test_a_daemon_without_model_or_study_records(tmp_path, bold):
    with Daemon(None, tmp_path) as daemon:
        assert len(rows(daemon.stream(bold))) == 50
        assert "--study" in daemon.refusal("open", "01")
    (folder,) = daemon.data.iterdir()
    np.testing.assert_array_equal(
        images.load(run("session", "export", folder).strip())[0], images.load(bold)[0]
    )


def test_a_session_with_one_model_has_a_replay_and_a_report(daemon, study, tmp_path):
    daemon.stream(study.today[0])
    assert rows(daemon.session("replay"))[0]["differing_volumes"] == "0"
    run("report", daemon.data, "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 2


def test_names_stay_text_or_are_refused(head, tmp_path, bold):
    for name in ("<script>", "../x"):
        folder = tmp_path / str(len(name))
        folder.mkdir()
        study = head.study(
            folder,
            f'blocks = [{{ rest = 20, "{name}" = 20, rest2 = 60 }}]',
            more=f'[conditions."{name}"]\nrole = "regulate"\n'
            '[conditions.rest2]\n[report]\nsharing = "<script>"',
        )
        study.write_text(study.read_text().replace('"Test"', '"<script>"'))
        with Daemon(study, folder) as daemon:
            for participant in ("<script>", "=1+1", "../x"):
                assert "cannot name a participant" in daemon.refusal("open", participant)
            daemon.session("open", "01")
            daemon.play("feedback", bold)
            daemon.session("repeat", "--reason", "<script>")
            assert daemon.play(None, bold)[10]["condition"] == name
        run("report", daemon.data, "-o", folder / "report.html")
        page = (folder / "report.html").read_text()
        assert "<script" not in page and page.count("&lt;script&gt;") >= 4
        assert next(iter(feedback_tables(daemon.data).values()))[10]["condition"] == name
        assert_valid_names(daemon.data / "bids")
    for table in (
        'conditions."=1+1"',
        'protocols."../x"',
        'signals."=1+1"',
        'regions."../x"',
        'arms."=1+1"',
    ):
        assert re.search(
            r"study.toml, line \d+",
            failure("study", "check", head.study(tmp_path, more=f"[{table}]")),
        )
