"""Connections, disks and clocks that fail in the middle of a run."""

import errno
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from browser import operator_state
from displays import begin, recorded, slow_marker_run
from mortal import Mortal
from program import PROGRAM, Daemon, finish, generated_messages, rows, run, run_json, start
from raw_client import END, Client
from relay import Relay
from studies import blocks, column, feedback_tables
from waiting import until

MARKING = Path(PROGRAM).with_name("marking_display")


@pytest.fixture(scope="module")
def expected(study):
    return run("decode", study.model, study.today[0])


def through(relay, daemon, bold, speed=40):
    """A display and a sender, with the relay between them and the daemon."""
    far = ("--server", relay.address)
    display = start("listen", *far, "--run", "r")
    sender = start("send", bold, *far, "--run", "r", "--speed", speed)
    until(lambda: daemon.volumes() > 15)
    return display, sender


def test_dropped_connections_lose_and_double_nothing(study, daemon, expected):
    with Relay(daemon.address) as relay:
        relay.most_bytes = 5_000_000
        run("send", study.today[0], "--server", relay.address, "--speed", "max", "--run", "r")
        relay.most_bytes = 4000
        assert run("listen", "--server", relay.address, "--run", "r") == expected
        assert relay.connections > 6


def test_half_open_connections_are_given_up_at_both_ends(study, daemon, expected):
    with Relay(daemon.address) as relay:
        display, sender = through(relay, daemon, study.today[0])
        relay.abandon()
        assert finish(display)[0] == expected
        finish(sender)
        assert relay.connections == 4
        until(lambda: daemon.metrics()["boldloop_displays"] == 0)


def test_values_from_behind_a_stall_are_right_and_marked_delayed(study, daemon, expected):
    client = Client(generated_messages(), daemon, study.today[0])
    with Relay(daemon.address) as relay:
        display, sender = through(relay, daemon, study.today[0])
        relay.flowing.clear()
        time.sleep(5)  # More than two TRs.
        stalled_at = daemon.volumes()
        relay.flowing.set()
        assert finish(display)[0] == expected
        finish(sender)
    late = [message.update.feedback.delayed for message in client.subscribe(session="")[1:-1]]
    assert late[stalled_at]


def test_a_silent_sender_raises_one_alarm(study, daemon):
    client = Client(generated_messages(), daemon, study.today[0])

    def messages():
        yield client.start(tr=0.5)
        time.sleep(6)  # Before the scan, silence is no fault.
        yield from map(client.volume, range(10))
        until(lambda: daemon.volumes() == 10 and daemon.last_run()["alarms"])
        yield from (client.volume(10), END)

    (alarm,) = client.send_from(messages())[-1].alarms
    assert "silent since 10 volumes came" in alarm


def test_a_late_volume_is_marked_delayed_after_a_gap_too(study, daemon):
    client = Client(generated_messages(), daemon, study.today[0])

    def messages():
        yield client.start(tr=0.5)
        yield from map(client.volume, range(10))
        until(lambda: daemon.volumes() == 10)
        time.sleep(2)  # It was due after two TRs, and comes after four.
        yield from (client.volume(11), END)

    client.send_from(messages())
    assert client.subscribe()[-2].update.feedback.delayed


def test_a_frozen_display_and_a_blocked_log_delay_nobody(study, tmp_path, expected):
    with Daemon(study.model, tmp_path, stderr=subprocess.PIPE) as daemon:
        frozen = daemon.listen()
        frozen.send_signal(signal.SIGSTOP)
        client = Client(generated_messages(), daemon, study.today[0])
        for number in range(8):  # More lines than a pipe holds.
            alarms = [{"alarm": {"text": f"{i:500}"}} for i in range(32)]
            client.send(client.start(f"noise{number}"), *alarms, END)
        assert daemon.stream(study.today[0]) == expected
        frozen.kill()


def test_feedback_goes_on_when_a_write_finds_the_disk_full(study, daemon, expected):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))
    display = daemon.listen()
    assert "not recorded" in finish(daemon.send(study.today[0]), 1)[1]
    assert finish(display)[0] == expected
    assert run_json("inspect", next(daemon.data.iterdir()))["runs"][0]["volumes"] > 5


def test_a_study_goes_on_with_an_alarm_when_a_sync_finds_the_disk_full(head, tmp_path):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Mortal(head.study(tmp_path), tmp_path) as daemon:
        daemon.now.session("open", "01")
        before = daemon.now.play("feedback", bold)
        daemon.set(sync_errno=errno.ENOSPC)
        daemon.now.session("start", "feedback")
        display = daemon.now.listen()
        assert "No space left" in finish(daemon.now.send(bold, "--trigger"), 1)[1]
        after = rows(finish(display)[0])
        assert "NOT RECORDED" in daemon.now.session("status")
        assert "recorded only in part" in daemon.now.refusal("export")
        until(lambda: not list(daemon.now.data.glob("*/open")))
        assert daemon.now.metrics()["boldloop_unsafe_sessions"] == 1
    np.testing.assert_allclose(column(after, "feedback"), column(before, "feedback"), atol=0.01)
    assert np.isfinite(column(after, "feedback")).sum() == 20
    (alarm,) = [line for line in daemon.now.log.read_text().splitlines() if "No space" in line]
    assert "ALARM" in alarm and "cannot be recovered" in alarm


def test_a_disk_that_hangs_raises_an_alarm_and_holds_up_only_acknowledgements(head, tmp_path):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Mortal(head.study(tmp_path), tmp_path) as daemon:
        daemon.now.session("open", "01")
        daemon.set(sync_s=600)
        daemon.now.session("start", "feedback")
        assert daemon.now.post("trigger")["is_pending"]
        display, sender = daemon.now.listen(), daemon.now.send(bold, speed=40)
        assert np.isfinite(column(rows(finish(display)[0]), "feedback")).sum() == 20
        assert "SLOW DISK" in daemon.now.session("status") and sender.poll() is None
        assert "has not caught up" in daemon.now.refusal("export")
        assert "cannot be recovered after a crash" in daemon.now.log.read_text()
        daemon.set(sync_s=0)
        finish(sender)
        until(lambda: "the disk has caught up" in daemon.now.log.read_text())
        assert len(recorded(daemon.now)) == 50


def test_markers_from_cpp_act_at_once_and_outlast_a_power_cut(head, tmp_path):
    with slow_marker_run(head, tmp_path) as (daemon, lose_markers):
        display = subprocess.Popen([MARKING, daemon.now.address], stdin=-1, stdout=-1, text=True)
        print("trigger\nregulate\nrest\nflush", file=display.stdin, flush=True)
        lose_markers()
        assert finish(display)[0].split()[-1] == "flush"


def test_markers_from_cpp_count_from_the_runs_first_pulse(head, tmp_path):
    with Daemon(head.study(tmp_path, "markers = true"), tmp_path) as daemon:
        begin(daemon)
        daemon.post("trigger")
        time.sleep(1)
        daemon.post("mark", condition="rest")
        display = subprocess.Popen([MARKING, daemon.address], stdin=-1, stdout=-1, text=True)
        print("trigger\nregulate\nflush", file=display.stdin, flush=True)
        assert [display.stdout.readline() for _ in range(3)][-1] == "flush\n"
        rest, regulate = operator_state(daemon)["run"]["markers"]
        assert regulate["onset_s"] > rest["onset_s"] >= 1
        daemon.session("stop")
        print("trigger\nflush", file=display.stdin, flush=True)  # A pulse may outlast the run.
        finish(display)


@pytest.mark.parametrize("calls", ["regulate\nflush", "follow"])
def test_a_cpp_display_does_not_lose_the_daemon_in_silence(head, tmp_path, calls):
    with Mortal(head.study(tmp_path, "markers = true"), tmp_path) as daemon:
        begin(daemon.now)
        words = [MARKING, daemon.now.address, "1"]
        display = subprocess.Popen(words, stdin=-1, stdout=-1, stderr=-1, text=True)
        print("trigger\nflush", file=display.stdin, flush=True)
        assert [display.stdout.readline() for _ in range(2)][-1] == "flush\n"
        daemon.kill()
        print(calls, file=display.stdin, flush=True)
        assert "went away" in finish(display, 1)[1]
        daemon.restart()


@pytest.mark.parametrize("jump_s", [-7200, 7200])
def test_a_wall_clock_that_jumps_changes_no_value_cue_or_recovery(head, tmp_path, jump_s):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Mortal(head.study(tmp_path), tmp_path) as daemon:
        daemon.now.session("open", "01")
        steady = daemon.now.play("feedback", bold)
        daemon.now.session("start", "feedback")
        began = time.monotonic()
        daemon.now.post("trigger")
        display, sender = daemon.now.listen(), daemon.now.send(bold, speed=30)
        until(lambda: daemon.now.volumes() > 60)
        daemon.set(clock_s=jump_s)
        jumped_at = daemon.now.volumes()
        until(lambda: daemon.now.volumes() > jumped_at + 1)
        daemon.now.post("replay_session")  # It waits for the disk.
        daemon.kill()
        daemon.restart()
        now = daemon.now.get("feedback", run="2-feedback")
        assert 0 < now["since_trigger_s"] < time.monotonic() - began
        jumped = rows(finish(display)[0])
        finish(sender)
        daemon.now.session("close")
        took_ms = 1000 * (time.monotonic() - began)
    np.testing.assert_allclose(column(jumped, "feedback"), column(steady, "feedback"), atol=0.01)
    arrivals = column([*feedback_tables(daemon.now.data).values()][1], "arrival_ms")
    assert 0 < arrivals.min() and arrivals[0] < arrivals[-1] and arrivals.max() < took_ms


def test_sigterm_in_the_middle_of_a_run_leaves_nothing_to_recover(study, tmp_path, expected):
    with Daemon(study.model, tmp_path) as daemon:
        display, sender = daemon.listen(), daemon.send(study.today[0], speed=20)
        until(lambda: daemon.volumes() > 10)
    table, log = finish(display, 1)
    assert "has aborted the run" in finish(sender, 1)[1]
    (folder,) = daemon.data.iterdir()
    assert "aborted" in log and expected.startswith(table)
    assert run("inspect", folder, "--decisions") == table
    assert run_json("inspect", folder)["closed"] and not (folder / "open").exists()
