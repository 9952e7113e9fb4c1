"""The Python SDK, installed by pip, against the daemon."""

import dataclasses
import importlib.util
import os
import shutil
import subprocess
import sys
import time
import zipfile
from types import SimpleNamespace

import nibabel as nib
import numpy as np
import pytest

import images
from displays import (
    begin,
    guarded_run,
    recorded,
    regulation_block,
    shown_values,
    slow_marker_run,
    thermometer_study,
)
from hoarder import Hoarder
from mortal import Mortal
from program import SOURCE, Daemon, finish, rows, run
from relay import Relay
from studies import blocks, column
from waiting import until

EXAMPLES = SOURCE / "client-sdk/python/examples"
OFFLINE = ("--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")


def call(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    checkout, python = folder / "checkout", folder / "venv/bin/python"
    built = shutil.ignore_patterns("build", "*.binpb", "*.egg-info")
    for part in ("proto", "client-sdk/python"):
        shutil.copytree(SOURCE / part, checkout / part, ignore=built)
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")
    call(python, "-m", "pip", "install", *OFFLINE, "./client-sdk/python", cwd=checkout)
    (package,) = folder.glob("venv/lib/*/site-packages/boldloop")
    return SimpleNamespace(checkout=checkout, python=python, package=package)


@pytest.fixture(scope="module")
def sdk(installed):
    """Under another name, since the classes that protoc generates are in `boldloop` too."""
    spec = importlib.util.spec_from_file_location("sdk", installed.package / "__init__.py")
    sys.modules["sdk"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def scan(sdk, head):
    return sdk.Scan(head.volume.shape, head.affine, 2)


@pytest.fixture(scope="module")
def voxels(head):
    return head.voxels(2 * blocks([20, 60], 20, 50))


@pytest.fixture(scope="module")
def decoded(study):
    table = rows(run("decode", study.model, study.today[0]))
    return [{**row, "feedback": row.get(f"probability_{row['label']}", "n/a")} for row in table]


def example(installed, name, *words, **options):
    words = [installed.python, EXAMPLES / name, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(words, text=True, **pipes, **options)


def values_of(updates):
    return [np.nan if update.value is None else update.value for update in updates]


def test_a_wheel_builds_from_a_git_url(installed, tmp_path):
    git = ("git", "-C", installed.checkout, "-c", "user.name=t", "-c", "user.email=t@example.org")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "t"]):
        call(*git, *words)
    assert "binpb" not in call(*git, "ls-files")
    url = f"git+file://{installed.checkout}#subdirectory=client-sdk/python"
    call(installed.python, "-m", "pip", "wheel", *OFFLINE, "--no-deps", "-w", tmp_path, url)
    (wheel,) = tmp_path.glob("boldloop-*-py3-none-any.whl")
    assert {"boldloop/py.typed", "boldloop/api.binpb"} < set(zipfile.ZipFile(wheel).namelist())
    assert wheel.name.split("-")[1] in run("--version")


def test_the_examples_send_and_show_what_decode_gives(installed, daemon, study, decoded):
    with Relay(daemon.address) as proxy:
        proxied = {**os.environ, "grpc_proxy": f"http://{proxy.address}"}
        proxied.update(no_grpc_proxy="", no_proxy="")
        display = example(installed, "text_display.py", daemon.address, env=proxied)
        assert display.stdout.readline().startswith("Waiting")
        sender = example(installed, "send_nifti.py", study.today[0], daemon.address, env=proxied)
        assert "outcome='complete'" in finish(sender)[0]
        lines = finish(display)[0].splitlines()
        assert proxy.connections == 0
    assert [line.split()[:2] for line in lines] == [
        [row["volume"], row["feedback" if row["status"] == "ok" else "status"]] for row in decoded
    ]
    assert daemon.last_run()["shown_values"] == sum("." in line for line in lines)


def test_broken_connections_lose_and_double_nothing(sdk, daemon, study, decoded):
    image = nib.load(study.today[0])
    with Relay(daemon.address) as up, Relay(daemon.address) as down:
        down.most_bytes = 3000
        with sdk.Display(down.address) as display:
            with sdk.Sender(sdk.Scan.of(image), up.address) as sender:
                up.most_bytes = 25 * np.prod(image.shape[:3]) * image.get_data_dtype().itemsize
                sender.send(image)
            updates = list(display)
        assert min(up.connections, down.connections) > 2
    assert [update.volume for update in updates] == list(range(80))
    np.testing.assert_allclose(values_of(updates), column(decoded, "feedback"), atol=1e-6)
    last = updates[-1].measurement
    assert last.label == decoded[-1]["label"]
    assert f"{last.decisions['places']:.6f}" == decoded[-1]["decision_places"]
    assert display.ending == sdk.Ending("complete", 80, sender.receipt.decided_volumes, None)
    assert (display.run.session, display.run.run) == (sender.receipt.session, sender.receipt.run)


def test_every_layout_arrives_as_the_same_voxels(sdk, head, tmp_path):
    truth = np.round(head.voxels(np.zeros(8))).clip(0)
    turned = nib.affines.from_matvec(head.affine[:3, [1, 0, 2]] * [1, 1, -1], [4, 5, 6])
    metres = np.diag([1e-3, 1e-3, 1e-3, 1]) @ turned
    stored = ((truth[..., 6:] - 100) * 2).astype(">i2")
    image = nib.Nifti1Image(stored, metres, nib.Nifti1Header(endianness=">"), dtype=">i2")
    image.header.set_slope_inter(0.5, 100)
    image.header.set_xyzt_units("meter", "msec")
    image.header["pixdim"][4] = 800
    image.to_filename(tmp_path / "scaled.nii")
    image = nib.load(tmp_path / "scaled.nii")
    assert image.dataobj.slope == 0.5
    with Daemon(None, tmp_path) as daemon, sdk.Sender(sdk.Scan.of(image), daemon.address) as sender:
        for number, kind in enumerate(["<i2", ">u2", ">f4", "f8", "i4"]):
            buffer = truth[..., number].astype(kind, order="CF"[number % 2])
            sender.send(buffer)
            buffer[:] = 0
        sender.send(nib.Nifti1Image(truth[..., 5], turned))
        sender.send(image)
        for wrong, words in [
            (truth[..., 0].T, "shape"),
            (truth[..., 0] * 1j, "magnitude"),
            (nib.Nifti1Image(truth[..., 0], head.affine), "affine"),
            (nib.Nifti1Image(truth[..., 0], None), "left and right"),
        ]:
            with pytest.raises(ValueError, match=words):
                sender.send(wrong)
    (folder,) = daemon.data.iterdir()
    kept = nib.load(run("session", "export", folder).strip())
    np.testing.assert_array_equal(kept.get_fdata(), truth)
    np.testing.assert_allclose(kept.affine, turned, atol=1e-4)
    assert kept.header.get_zooms()[3] == pytest.approx(0.8)
    with pytest.raises(ValueError, match="Give repetition_time_s"):
        sdk.Scan.of(nib.Nifti1Image(truth, turned))


def test_gaps_alarms_and_an_abort(sdk, scan, voxels, tmp_path):
    with Daemon(None, tmp_path) as daemon, sdk.Display(daemon.address) as display:
        with pytest.raises(KeyError), sdk.Sender(scan, daemon.address) as sender:
            sender.send(voxels[..., :2])
            sender.send(voxels[..., 3], number=3)
            sender.skip_to(6)
            sender.raise_alarm("the export is slow")
            with pytest.raises(ValueError, match="6 or later"):
                sender.send(voxels[..., 4], number=4)
            assert display.wait_for(5).status == "missing"
            assert display.wait_for(6, timeout=0.01) is None
            raise KeyError
        assert [update.volume for update in display if update.status == "missing"] == [2, 4, 5]
        assert (display.ending.outcome, display.wait_for(6)) == ("aborted", None)
        assert "the export is slow" in daemon.last_run()["alarms"]
        with pytest.raises(sdk.Error, match="finished"):
            sender.send(voxels[..., 6])
        with pytest.raises(sdk.Error, match="is no id"):
            sdk.Sender(scan, daemon.address, run="a b")
        with pytest.raises(sdk.Error, match="is no id"):
            sdk.Display(daemon.address, run="a b").wait_for_run()


def test_latest_tells_fresh_from_withheld_delayed_and_stale(sdk, daemon, study):
    voxels, affine = images.load(study.today[0])
    with Relay(daemon.address) as relay:
        patient, hasty = sdk.Display(daemon.address, max_age_s=600), sdk.Display(relay.address)
        assert (patient.latest().state, patient.wait_for_run(0)) == ("waiting", None)
        with sdk.Sender(sdk.Scan(voxels.shape[:3], affine, 0.5), daemon.address) as sender:
            for volume in range(78):
                sender.send(voxels[..., volume])
                update = patient.wait_for(volume)
                if update.value is not None and not update.delayed:
                    break
            assert (patient.latest().state, patient.latest().value) == ("fresh", update.value)
            assert patient._state(dataclasses.replace(update, delayed=True), 0) == "delayed"
            sender.skip_to(volume + 2)
            assert hasty.wait_for(volume + 1) == patient.wait_for(volume + 1)
            now = patient.latest()
            assert (now.state, now.value, now.last_with_value) == ("withheld", None, update)

            relay.cut()
            sender.send(voxels[..., volume + 2])
            patient.wait_for(volume + 2)
            until(lambda: patient.latest().age_s > 1.5 and not hasty.latest().connected)
            relay.mend()
            assert hasty.wait_for(volume + 2).value is not None
            assert (hasty.latest().state, hasty.latest().value) == ("stale", None)
        with patient, hasty:
            assert list(hasty) == list(patient)
            assert (patient.latest().state, patient.latest().value) == ("ended", None)


@pytest.mark.parametrize("skew_s", [-3600, 3600])
def test_ages_do_not_need_clocks_that_agree_or_stay(sdk, study, tmp_path, skew_s):
    voxels, affine = images.load(study.today[0])
    with Mortal(study.model, tmp_path, clock_s=skew_s) as daemon:
        with sdk.Display(daemon.now.address) as display:
            with sdk.Sender(sdk.Scan(voxels.shape[:3], affine, 2), daemon.now.address) as sender:
                for volume in range(3):
                    sent = time.monotonic()
                    sender.send(voxels[..., volume])
                    display.wait_for(volume)
                    assert 0 <= display.latest().age_s <= time.monotonic() - sent
                    daemon.set(clock_s=-skew_s)


def test_markers_act_at_once_and_outlast_a_power_cut(sdk, head, tmp_path):
    with slow_marker_run(head, tmp_path) as (daemon, lose_markers):
        with sdk.Display(daemon.now.address) as display:
            display.trigger()
            display.mark("regulate")
            display.mark("rest")
            assert not display.flush(timeout=0.5)
            lose_markers()


def test_reports_keep_their_order_and_times_across_an_outage(sdk, head, scan, voxels, tmp_path):
    study = head.study(tmp_path, "markers = true", feedback='mode = "intermittent"')
    with Daemon(study, tmp_path) as daemon, Relay(daemon.address) as relay:
        begin(daemon)
        with sdk.Display(relay.address) as display:
            assert display.wait_for_run().by_markers and display.run.intermittent
            relay.cut()
            before = time.monotonic()
            display.trigger(age_s=20)
            display.mark("regulate")
            calls_s = time.monotonic() - before
            display.mark("juggle")
            display.mark("rest", since_trigger_s=40)
            assert not display.flush(timeout=1)
            relay.answers_to_lose = 1
            relay.mend()
            assert display.flush()
            (refusal,) = display.take_errors()
            assert "marker 'juggle'" in str(refusal)
            with sdk.Sender(scan, daemon.address) as sender:
                sender.send(voxels[..., :30])
            updates = list(display)
            earned = display.latest().last_with_value
            assert [update for update in updates if update.value is not None] == [earned]
            assert earned.volume < 29
            relay.cut()
            display.acknowledge(earned.volume, 0.25, "disc")
            display.trigger()
            relay.mend()
        table = recorded(daemon)
    np.testing.assert_allclose(values_of(updates), column(table, "sent"), atol=1e-6)
    assert column(table, "shown")[earned.volume] == np.nansum(column(table, "shown")) == 0.25
    onset_s, end_s = regulation_block(daemon)
    assert onset_s == pytest.approx(20, abs=calls_s + 0.5)
    assert end_s == pytest.approx(40, abs=0.01)


def test_failures_are_logged_and_raised(sdk, head, scan, voxels, tmp_path, caplog):
    with Daemon(head.study(tmp_path), tmp_path) as daemon, Relay(daemon.address) as relay:
        begin(daemon)
        with pytest.raises(sdk.Error, match="own schedule"), sdk.Display(daemon.address) as display:
            display.mark("regulate")
        assert "own schedule" in caplog.text

        brief = sdk.Endpoint(relay.address, reconnect_timeout_s=0.2)
        display, sender = sdk.Display(brief), sdk.Sender(scan, brief)
        relay.cut()
        display.trigger()
        until(lambda: display.latest().state == "failed")
        for attempt in (lambda: list(display), sender.finish):
            with pytest.raises(sdk.Error, match="did not return"):
                attempt()
        with pytest.raises(sdk.Error, match="trigger and 0 more may not be recorded"):
            display.close()
        with pytest.raises(sdk.Error, match="no daemon answers"):
            sdk.Display(sdk.Endpoint(relay.address, connect_timeout_s=0.1))


def test_a_token_travels_by_tls_alone(sdk, study, tmp_path, monkeypatch):
    with guarded_run(study, tmp_path) as (daemon, ca, token):
        monkeypatch.setenv("BOLDLOOP_TOKEN", token)
        with pytest.raises(sdk.Error, match="needs TLS"):
            sdk.Display(daemon.address)
        monkeypatch.setenv("BOLDLOOP_CA_FILE", str(ca))
        with sdk.Display(daemon.address, run="r") as display:
            assert display.wait_for(79).volume == 79
    assert token.strip() not in repr(sdk.Endpoint())


PSYCHOPY = '''
"""Presses 5 at the first frame, and prints each frame that differs from the last."""
import time
from types import SimpleNamespace

keys, drawn, frames = [["5"]], [], [None]

class Stimulus:
    def __init__(self, window, text="", **fields):
        vars(self).update(fields, text=text)
    def draw(self):
        if self.text or self.fillColor:
            drawn.append(self.text or f"{self.size[1] / 0.6:.6f}")

def flip():
    if drawn != frames[-1]:
        frames.append(drawn.copy())
        print(*drawn, flush=True)
    drawn.clear()
    time.sleep(0.005)

window = SimpleNamespace(flip=flip, close=lambda: None)
visual = SimpleNamespace(Window=lambda **_: window, TextStim=Stimulus, Rect=Stimulus)
event = SimpleNamespace(getKeys=lambda _: keys.pop() if keys else [])
'''


def test_the_psychopy_example(sdk, installed, head, scan, tmp_path):
    voxels = head.voxels(blocks([34], 30, 29))
    (tmp_path / "psychopy.py").write_text(PSYCHOPY)
    with Daemon(thermometer_study(head, tmp_path), tmp_path) as daemon:
        begin(daemon)
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        script = example(installed, "psychopy_thermometer.py", daemon.address, env=environment)
        assert "Ready\n" in iter(script.stdout.readline, "")
        drawn = {}
        with sdk.Display(daemon.address) as display, sdk.Sender(scan, daemon.address) as sender:
            assert until(lambda: display.latest().cue) == sdk.Cue("ready", 0, 18, "task", "Ready")
            for volume in range(29):
                sender.send(voxels[..., volume])
                update = display.wait_for(volume)
                if update.value is not None and not update.delayed:
                    drawn[volume] = f"{update.value:.6f}"
                    assert any(drawn[volume] in line for line in iter(script.stdout.readline, ""))
        finish(script)
        assert shown_values(daemon) == drawn != {}


def test_a_sender_waits_once_512_mb_are_unacknowledged(sdk):
    volume = np.zeros((256, 256, 64), np.float32, order="F")
    with Hoarder(volumes=32) as daemon:
        with sdk.Sender(sdk.Scan(volume.shape, np.eye(4), 2), daemon.address) as sender:
            for _ in range(40):
                sender.send(volume)
    assert (daemon.hoarded, daemon.received) == (32, 40)
