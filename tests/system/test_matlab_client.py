"""The MATLAB client, in Octave, against the daemon."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time

import numpy as np
import pytest

from displays import (
    begin,
    guarded_run,
    recorded,
    regulation_block,
    shown_values,
    slow_marker_run,
    thermometer_study,
)
from program import SOURCE, Daemon, finish, generated_messages
from raw_client import END, Client
from relay import Relay
from studies import blocks, column
from waiting import until

CLIENT = SOURCE / "client-sdk/matlab"
OCTAVE = ("octave-cli", "--norc", "--no-history", "--quiet", "--path", CLIENT)
PATIENT = "'timeout_s', 30, 'retry_s', 0.05, 'poll_s', 0"


class OctaveError(Exception):
    pass


@contextlib.contextmanager
def start_octave(*words, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*OCTAVE, *words], env={**os.environ, **environment}, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def tell(process, code):
    """Runs statements, and returns the `r` that they set."""
    print(
        f"try; r = []; {code}; out = struct('r', {{r}});",
        "catch problem; out = struct('error', problem.message); end;",
        "disp(jsonencode(out)); fflush(stdout);",
        file=process.stdin,
        flush=True,
    )
    answer = json.loads(process.stdout.readline())
    if "error" in answer:
        raise OctaveError(answer["error"])
    return answer["r"]


@pytest.fixture
def octave():
    """With a proxy that must not be used."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        with start_octave(http_proxy=proxy, no_proxy="", NO_PROXY="") as process:
            yield lambda code: tell(process, code)


@contextlib.contextmanager
def serving(study, head, folder, signal_percent):
    """A daemon whose run has been started, and a function that sends it volumes."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with Daemon(study, folder, "--http", address) as daemon:
        daemon.web_address = address
        client = Client(generated_messages(), daemon, head.run(folder / "run.nii", signal_percent))

        def send(numbers, *more):
            client.send(client.start(session=""), *map(client.volume, numbers), *more)

        yield daemon, send


def test_every_volume_is_the_one_recorded(octave, head, tmp_path):
    with serving(head.study(tmp_path), head, tmp_path, blocks([20, 60], 20, 50)) as (daemon, send):
        octave(f"feed = boldloop.Display('{daemon.web_address}', {PATIENT})")
        assert octave("r = {feed.latest().state, feed.waitFor(0, 0.05)}") == ["waiting", []]
        begin(daemon)
        assert octave("r = feed.waitForRun().protocol.name") == "feedback"
        assert octave("feed.trigger(25); r = feed.latest().cue.text") == "Up"
        assert octave("r = feed.waitFor(0, 0.05)") == []
        send([*range(15), *range(16, 50)], END)
        views = octave(
            "r = {}; for v = 0:49; r{end + 1} = feed.waitFor(v);"
            "feed.acknowledge(v, r{end}.value, 'disc'); end"
        )
        assert octave("r = feed.waitFor(50)") == []
        last = octave("r = feed.latest(); feed.close()")
        table = recorded(daemon)
    assert [view["volume"] for view in views] == list(range(50))
    assert views[15]["status"] == "missing"
    values = [np.nan if view["value"] == [] else view["value"] for view in views]
    assert np.isfinite(values).sum() == 19
    for name in ("sent", "shown"):
        np.testing.assert_allclose(values, column(table, name), atol=1e-6)
    assert (last["state"], last["over"], last["value"], last["cue"]) == ("ended", True, [], [])
    assert (last["last_value_volume"], last["last_value"]) == (39, values[39])


def test_a_lost_daemon_gives_no_error_and_no_stale_value(octave, head, tmp_path):
    study = thermometer_study(head, tmp_path)
    with serving(study, head, tmp_path, np.zeros(29)) as (daemon, send):
        begin(daemon)
        with Relay(daemon.web_address) as relay:
            octave(
                f"patient = boldloop.Display('{relay.address}', {PATIENT}, 'max_age_s', 600);"
                f"hasty = boldloop.Display('{relay.address}', {PATIENT}, 'max_age_s', 0.5)"
            )
            send(range(19))
            assert octave("patient.waitFor(18); r = patient.latest().state") == "withheld"
            for volume in range(19, 29):
                send([volume])
                sent = octave(f"r = patient.waitFor({volume})")
                if not sent["delayed"]:
                    break
            now = octave("hasty.latest(); r = patient.latest()")
            assert (now["state"], now["value"]) == ("fresh", sent["value"])
            late = "struct('volume', 1, 'value', 0.5, 'age_s', 0, 'delayed', true)"
            now = octave(f"r = boldloop.judge({late}, 0, 4, 0)")
            assert (now["state"], now["value"]) == ("delayed", [])

            relay.cut()
            now = octave("pause(0.5); r = hasty.latest()")
            assert (now["state"], now["value"], now["connected"]) == ("stale", [], False)
            assert octave("r = hasty.waitFor(0, 0.1)") == []
            relay.mend()
            until(lambda: octave("r = hasty.latest().connected"))
            assert octave("r = hasty.latest().state") == "stale"

        octave(f"feed = boldloop.Display('{daemon.web_address}', 'reconnect_timeout_s', 0)")
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            until(lambda: octave("feed.trigger(); r = feed.latest().state") == "failed")
            with pytest.raises(OctaveError, match="did not return"):
                octave("feed.waitFor(28)")
            with pytest.raises(OctaveError, match="trigger and .* more may not be recorded"):
                octave("feed.close(0)")
        finally:
            daemon.process.send_signal(signal.SIGCONT)


def test_reports_keep_their_order_and_times_across_an_outage(octave, head, tmp_path):
    study = head.study(tmp_path, "markers = true")
    with serving(study, head, tmp_path, np.zeros(25)) as (daemon, send):
        begin(daemon)
        with Relay(daemon.web_address) as relay:
            octave(f"feed = boldloop.Display('{relay.address}', {PATIENT})")
            relay.cut()
            before = time.monotonic()
            octave("feed.trigger(20); feed.mark('regulate')")
            calls_s = time.monotonic() - before
            assert not octave("feed.mark('a&b c'); feed.mark('rest', 40); r = feed.flush(1)")
            relay.answers_to_lose = 1
            relay.mend()
            (refusal,) = octave("feed.flush(60); r = feed.takeErrors()")
            assert "a&b c" in refusal
            send(range(25), END)
            with pytest.raises(OctaveError, match="no update yet"):
                octave("feed.waitFor(24); feed.acknowledge(30, 0.5); feed.close()")
        daemon.session("close")
    onset_s, end_s = regulation_block(daemon)
    assert onset_s == pytest.approx(20, abs=calls_s + 0.5)
    assert end_s == pytest.approx(40, abs=0.01)


def test_markers_act_at_once_and_outlast_a_power_cut(octave, head, tmp_path):
    with slow_marker_run(head, tmp_path) as (daemon, lose_markers):
        octave(f"feed = boldloop.Display('{daemon.now.port('http')}', {PATIENT})")
        octave("feed.trigger(); feed.mark('regulate'); feed.mark('rest')")
        assert not octave("r = feed.flush(0.5)")
        lose_markers()
        octave("feed.close(60)")


def test_a_token_travels_by_tls_alone(study, tmp_path):
    with guarded_run(study, tmp_path) as (daemon, ca, token):
        address = daemon.port("http")
        with start_octave(BOLDLOOP_TOKEN=token, CURLOPT_CAINFO=str(ca)) as process:
            follow = f"boldloop.Display('https://{address}', 'run', 'r', {PATIENT})"
            assert tell(process, f"feed = {follow}; feed.latest(); r = feed.run.key.run") == "r"
            with pytest.raises(OctaveError, match="needs TLS"):
                tell(process, f"boldloop.Display('{address}')")


def test_slips_are_named(octave):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(OctaveError, match="maxage is no setting"):
            octave(f"boldloop.Display('{address}', 'maxage', 1)")
        with pytest.raises(OctaveError, match="no daemon answers"):
            octave(f"boldloop.Display('{address}')")


# Presses 5 at the first frame, and prints each text and level that differs from the last.
PSYCHTOOLBOX = {
    "r = KbName(name)": "r = 1 + strcmp(name, '5%');",
    "KbQueueCreate(~)": "",
    "KbQueueStart(~)": "",
    "KbQueueRelease(~)": "",
    "r = GetSecs()": "r = 1;",
    "[r, at] = KbQueueCheck(~)": "persistent n = 0; n++; r = n == 1; at = [0, r];",
    "DrawFormattedText(~, text, varargin)": "show(1, char(text));",
    "[r, area] = Screen(name, varargin)": """r = 0; area = [0, 0, 1, 1]; pause(0.002);
        if strcmp(name, 'FillRect') show(2, sprintf('%.6f', (0.85 - varargin{3}(2)) / 0.6)); end""",
    "show(i, text)": """persistent last = {'', ''};
        if ~strcmp(last{i}, text) disp(text); fflush(stdout); end; last{i} = text;""",
}


def test_the_psychtoolbox_example(octave, head, tmp_path):
    for signature, body in PSYCHTOOLBOX.items():
        name = signature.split("(")[0].split()[-1]
        (tmp_path / f"{name}.m").write_text(f"function {signature}\n{body}\nend\n")
    study = thermometer_study(head, tmp_path)
    with serving(study, head, tmp_path, blocks([34], 30, 29)) as (daemon, send):
        begin(daemon)
        arguments = f"('{daemon.web_address}', {PATIENT})"
        paths = ("--path", tmp_path, "--path", CLIENT / "examples")
        with start_octave(*paths, "--eval", f"psychtoolbox_thermometer{arguments}") as script:
            assert "Ready\n" in iter(script.stdout.readline, "")
            octave(f"feed = boldloop.Display{arguments}")
            send(range(19))
            drawn = {}
            for volume in range(19, 29):
                send([volume])
                view = octave(f"r = feed.waitFor({volume})")
                if not view["delayed"]:
                    drawn[volume] = f"{view['value']:.6f}"
                    assert f"{drawn[volume]}\n" in iter(script.stdout.readline, "")
            send([], END)
            finish(script)
        assert shown_values(daemon) == drawn != {}
