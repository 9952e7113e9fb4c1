"""A daemon with a watched folder that stops, or crashes at an awkward moment."""

import time

import pytest

from displays import begin
from exports import export_niftis
from mortal import Mortal
from program import Daemon, finish, rows, run
from studies import blocks
from waiting import until


def test_sigterm_keeps_a_watched_run_that_has_all_its_volumes(head, tmp_path, watched):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path, "--watch", watched) as daemon:
        begin(daemon)
        export_niftis(bold, watched, "a", range(50))
        until(lambda: daemon.volumes() == 50)
    assert rows(run("study", "status", "--data-dir", daemon.data))[0]["runs"] == "1"


def test_a_protocol_ends_a_watched_run_whose_files_give_no_length(head, tmp_path, watched):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path, "--watch", watched) as daemon:
        begin(daemon)
        display = daemon.listen()
        daemon.post("trigger")
        export_niftis(bold, watched, "a", range(50))
        assert len(rows(finish(display)[0])) == 50
        assert daemon.last_run()["alarms"] == []


def test_a_stopped_scan_does_not_use_up_its_repeat_after_a_crash(head, tmp_path, watched):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Mortal(head.study(tmp_path), tmp_path, "--watch", watched) as daemon:
        begin(daemon.now)
        export_niftis(bold, watched, "a", range(10))
        until(lambda: daemon.now.volumes() == 10)
        daemon.now.session("repeat", "--reason", "a cough")
        time.sleep(0.05)  # Files' times are coarse.
        export_niftis(bold, watched, "a", (10, 11))
        daemon.kill()
        daemon.restart()
        until(lambda: "are passed over" in daemon.now.log.read_text())
        export_niftis(bold, watched, "b", range(50))
        until(lambda: daemon.now.volumes() == 60)
        assert daemon.now.last_run()["feedback_values"] == 20


def test_a_run_that_took_over_from_another_goes_on_after_a_crash(study, tmp_path, watched):
    with Mortal(study.model, tmp_path, "--watch", watched) as daemon:
        for name, bold in zip("ba", study.today):
            export_niftis(bold, watched, name, range(12))
            until(lambda: daemon.now.volumes() >= (12 if name == "b" else 24))
        daemon.now.session("replay")  # It waits for the disk.
        daemon.kill()
        export_niftis(study.today[1], watched, "a", range(12, 20))
        daemon.restart()
        until(lambda: daemon.now.volumes() >= 32)
        runs = daemon.now.sessions()[0]["runs"]
        assert [(one["volumes"], one["missing_volumes"]) for one in runs] == [(12, 0), (20, 0)]


def test_a_scan_that_began_in_the_outage_is_marked_delayed(study, tmp_path, watched):
    with Mortal(study.model, tmp_path, "--watch", watched, "--tr", 0.05) as daemon:
        finish(daemon.now.send(study.today[0], "--session", "s"))
        daemon.kill()
        export_niftis(study.today[1], watched, "a", range(12))
        time.sleep(1)
        daemon.restart()
        until(lambda: daemon.now.volumes() == 92)
        key = {"run": daemon.now.last_run()["run"]}
        assert daemon.now.get("feedback", volume=0, **key)["delayed"]


def test_markers_from_the_outage_come_before_its_volumes_or_raise_an_alarm(head, tmp_path, watched):
    bold = head.run(tmp_path / "run.nii", blocks([20], 20, 25))
    with Mortal(head.study(tmp_path, "markers = true"), tmp_path, "--watch", watched) as daemon:
        begin(daemon.now)
        daemon.now.post("trigger")
        export_niftis(bold, watched, "a", range(8))
        until(lambda: daemon.now.volumes() == 8)
        daemon.now.post("replay_session")  # It waits for the disk.
        daemon.kill()
        export_niftis(bold, watched, "a", range(8, 25))
        daemon.restart()
        time.sleep(0.5)
        daemon.now.post("mark", condition="regulate", since_trigger_s=20)
        until(lambda: daemon.now.volumes() == 25)
        assert daemon.now.get("feedback", run="1-feedback", volume=10)["condition"] == "regulate"
        daemon.now.post("mark", condition="rest", since_trigger_s=40)
        (late,) = [alarm for alarm in daemon.now.last_run()["alarms"] if "marker" in alarm]
        assert '"rest" came late, so 5 of its volumes' in late


@pytest.mark.parametrize("is_triggered, words", [(True, "from volume 0"), (False, "run waited")])
def test_a_crash_before_the_first_volume_raises_an_alarm(head, tmp_path, is_triggered, words):
    with Mortal(head.study(tmp_path), tmp_path) as daemon:
        begin(daemon.now)
        if is_triggered:
            daemon.now.post("trigger")
        daemon.now.post("replay_session")  # It waits for the disk.
        daemon.kill()
        daemon.restart()
        (alarm,) = daemon.now.last_run()["alarms"]
        assert "the daemon was interrupted" in alarm and words in alarm
