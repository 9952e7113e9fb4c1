"""`send --follow` after its own crash, and after a long outage of the daemon."""

import numpy as np

from exports import bridge, export_niftis
from mortal import Mortal
from program import Daemon, finish, rows, run
from studies import blocks, column
from waiting import until


def test_a_bridge_that_is_restarted_goes_on_with_its_run_and_no_other(head, tmp_path, watched):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        daemon.session("open", "01")
        unbroken = daemon.play("feedback", bold)
        daemon.session("start", "feedback")
        display = daemon.listen()
        export_niftis(bold, watched, "earlier", range(5))
        with bridge(daemon, watched):
            export_niftis(bold, watched, "a", range(15))
            until(lambda: daemon.volumes() == 65)
        export_niftis(bold, watched, "a", range(15, 25))
        with bridge(daemon, watched):
            export_niftis(bold, watched, "a", range(25, 50))
            until(lambda: daemon.volumes() >= 100)
            daemon.session("stop")
            table = rows(finish(display)[0])
        runs = daemon.sessions()[0]["runs"]
    assert [(one["volumes"], one["missing_volumes"]) for one in runs] == [(50, 0)] * 2
    np.testing.assert_allclose(column(table, "feedback"), column(unbroken, "feedback"), atol=0.01)
    assert np.isfinite(column(table, "feedback")).sum() == 20


def test_a_new_scan_with_an_interrupted_runs_file_names_is_a_new_run(study, daemon, watched):
    with bridge(daemon, watched):
        export_niftis(study.today[0], watched, "a", range(15))
        until(lambda: daemon.volumes() == 15)
    for file in watched.iterdir():
        file.unlink()
    with bridge(daemon, watched):
        export_niftis(study.today[1], watched, "a", range(20))
        until(lambda: daemon.volumes() == 35)
    assert [one["volumes"] for session in daemon.sessions() for one in session["runs"]] == [15, 20]


def test_a_bridge_outlasts_an_outage_of_more_than_a_minute(study, tmp_path, watched):
    bold = study.today[0]
    with Mortal(study.model, tmp_path) as daemon, bridge(daemon.now, watched) as sender:
        export_niftis(bold, watched, "a", range(15))
        until(lambda: daemon.now.volumes() == 15)
        daemon.now.post("replay_session")  # It waits for the disk.
        daemon.kill()
        export_niftis(bold, watched, "a", range(15, 80))
        assert any("the daemon is gone" in line for line in sender.stderr)
        daemon.restart()
        until(lambda: daemon.now.volumes() == 80)
        daemon.now.session("stop")
        (session,) = daemon.now.data.iterdir()
    assert run("inspect", session, "--decisions") == run("decode", study.model, bold)
