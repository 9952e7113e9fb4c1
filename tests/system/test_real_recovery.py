"""A daemon that is killed goes on as if it had not been."""

import os
import random
import re
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

import images
from program import PROGRAM, Daemon, failure, finish, rows, run
from relay import until
from studies import Head, blocks, column, feedback_tables, opennft_study

FAULTS = Path(PROGRAM).with_name("libdisk_faults.so")


class Mortal:
    """A daemon that comes back on the same port."""

    def __init__(self, served, folder, *words, sync_s=None):
        faults = {} if sync_s is None else {"LD_PRELOAD": str(FAULTS), "SYNC_S": str(sync_s)}
        self.begin = lambda **more: Daemon(served, folder, *words, env=os.environ | faults, **more)
        self.now = self.begin()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.now.__exit__()

    def kill(self, power_cut=False):
        self.now.process.kill()
        self.now.process.communicate()
        for journal in self.now.data.glob("*/session.journal") if power_cut else ():
            synced = journal.with_suffix(".journal.synced")
            lengths = synced.read_text().split() if synced.exists() else []
            os.truncate(journal, min(int((lengths or [0])[-1]), journal.stat().st_size))

    def restart(self):
        self.now = self.begin(address=self.now.address)


def journal_size(daemon):
    return sum(path.stat().st_size for path in daemon.data.glob("*/session.journal"))


@pytest.fixture(scope="module")
def uninterrupted(decnef):
    return run("decode", decnef.models[2], decnef.runs[2])


def kill_throughout_a_run(decnef, folder, chance, power_cut):
    """Returns what the display printed, and how many kills fell within the run."""
    volume_bytes, kills = 64 * 64 * 34 * 2, 0
    with Mortal(decnef.models[2], folder, sync_s=0.01 if power_cut else None) as daemon:
        display = daemon.now.listen()
        sender = daemon.now.send(decnef.runs[2], speed=60)
        # The first falls where the run aligns, and the others while it is decoded and written.
        for volume in [4, *sorted(chance.sample(range(5, 200), 30))]:
            until(lambda: journal_size(daemon.now) > volume * volume_bytes)
            time.sleep(chance.uniform(0, 0.03))
            daemon.kill(power_cut)
            daemon.restart()
            if any(run["volumes"] == 209 for one in daemon.now.sessions() for run in one["runs"]):
                break
            kills += 1
        table = finish(display)[0]
        finish(sender)
    return table, kills


@pytest.mark.parametrize("power_cut", [False, True])
def test_fifty_kills_at_random_moments_change_no_value(decnef, uninterrupted, tmp_path, power_cut):
    chance, total = random.Random(power_cut), 0
    while total < 50:
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        table, kills = kill_throughout_a_run(decnef, folder, chance, power_cut)
        (session,) = (journal.parent for journal in folder.glob("sessions/*/session.journal"))
        assert table == uninterrupted == run("inspect", session, "--decisions")
        assert rows(run("session", "replay", session))[0]["differing_volumes"] == "0"
        assert kills > 0
        total += kills


def test_feedback_does_not_wait_for_a_sync_of_two_seconds(decnef, uninterrupted, tmp_path):
    with Mortal(decnef.models[2], tmp_path, sync_s=2) as daemon:
        display = daemon.now.listen()
        sender = daemon.now.send(decnef.runs[2], speed=60)
        seen = [display.stdout.readline() for _ in range(150)]
        (synced,) = daemon.now.data.glob("*/*.synced")
        assert int(synced.read_text().split()[-1]) < journal_size(daemon.now)
        daemon.kill(power_cut=True)
        daemon.restart()
        assert "".join(seen) + display.stdout.read() == uninterrupted
        finish(sender)


def test_values_that_waited_for_the_restart_are_marked_delayed(decnef, tmp_path):
    with Mortal(decnef.models[2], tmp_path) as daemon:
        sender = daemon.now.send(decnef.runs[2], "--run", "r", "--tr", 0.5, speed=1)
        until(
            lambda: any(run["volumes"] > 2 for one in daemon.now.sessions() for run in one["runs"])
        )
        daemon.kill()
        time.sleep(3)
        daemon.restart()
        resumed = int(re.search(r"from volume (\d+)", daemon.now.log.read_text())[1])
        for volume in range(resumed, resumed + 3):
            assert daemon.now.get("feedback", run="r", volume=volume, wait_s=30)["delayed"]
        sender.kill()


def test_a_watched_folder_is_read_again(data, opennft, tmp_path):
    export = tmp_path / "export"
    export.mkdir()
    tables = []
    for name, pauses in (("whole", ()), ("broken", (40, 100))):
        (tmp_path / name).mkdir()
        with Mortal(opennft_study(data, tmp_path), tmp_path / name, "--watch", export) as daemon:
            daemon.now.session("open", "1")
            daemon.now.session("start", "nfb")
            for number, file in enumerate(opennft.files):
                if number in pauses:
                    until(lambda: daemon.now.last_run()["volumes"] > number - 10)
                    daemon.kill()
                shutil.copyfile(file, export / f"{name}-{file.name}")
                if number - 20 in pauses:
                    daemon.restart()
            until(lambda: daemon.now.last_run()["volumes"] == 155)
            daemon.now.session("close")
        (table,) = feedback_tables(daemon.now.data).values()
        tables.append(column(table, "sent"))
    np.testing.assert_array_equal(*tables)
    assert np.isfinite(tables[0]).sum() > 60


def test_a_blinded_run_goes_on_in_its_arm_with_its_markers_and_scale(study, tmp_path):
    head = Head(study.yesterday[0])
    file = head.study(
        tmp_path,
        "markers = true",
        feedback="adapt_s = 30",
        more="[arms.a]\nfeedback = 'yoked'\n[arms.b]\nfeedback = 'yoked'",
    )
    keyed = ("--key", tmp_path / "key", "--data-dir", tmp_path / "sessions")
    run("study", "allocate", file, "--count", 1, *keyed)
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Mortal(file, tmp_path, sync_s=0) as daemon:
        daemon.now.session("open", "01")
        seen = []
        for _ in range(2):
            daemon.now.session("start", "feedback")
            daemon.now.session("trigger")
            for onset, condition in ((20, "regulate"), (40, "rest"), (60, "regulate")):
                daemon.now.session("mark", condition, "--at", onset)
            daemon.kill(power_cut=True)
            daemon.restart()
            display, sender = daemon.now.listen(), daemon.now.send(bold, speed=40)
            until(lambda: daemon.now.last_run()["feedback_values"] > 3)
            daemon.kill(power_cut=True)
            daemon.restart()
            seen.append(rows(finish(display)[0]))
            finish(sender)
            assert (
                daemon.now.last_run()["triggered"]
                and "interrupted" in daemon.now.last_run()["alarms"][0]
            )
        daemon.kill()
        daemon.restart()
        assert [row["differing_volumes"] for row in rows(daemon.now.session("replay"))] == [
            "0",
            "0",
        ]
        daemon.now.session("close")
    assert rows(run("study", "status", *keyed[2:]))[0]["runs"] == "2"
    run("study", "unblind", "--reason", "done", *keyed)
    for table, shown in zip(feedback_tables(daemon.now.data).values(), seen, strict=True):
        assert np.isfinite(column(shown, "feedback")).sum() == 30
        np.testing.assert_array_equal(column(shown, "feedback"), column(table, "yoked"))
    np.testing.assert_array_equal(
        images.load(next(daemon.now.data.glob("bids/sub-01/*/*/*.gz")))[0], images.load(bold)[0]
    )


def test_a_data_folder_has_one_daemon_and_another_model_leaves_a_session_alone(decnef, tmp_path):
    with Mortal(decnef.models[2], tmp_path) as daemon:
        assert "another daemon" in failure(
            "serve", "--grpc", "127.0.0.1:0", "--data-dir", daemon.now.data
        )
        daemon.now.stream(decnef.runs[2])
        daemon.kill()
        size = journal_size(daemon.now)
        with Daemon(decnef.models[0], tmp_path) as other:
            assert other.sessions() == [] and "is not recovered" in other.log.read_text()
        assert journal_size(daemon.now) == size
        slip = ("--model", decnef.models[2], "--grpc", "127.0.0.1:0", "--watch", tmp_path / "none")
        assert "cannot watch it" in failure("serve", "--data-dir", daemon.now.data, *slip)
        daemon.restart()
        assert daemon.now.last_run()["outcome"] == "RUN_OUTCOME_COMPLETE"
    with Daemon(decnef.models[2], tmp_path) as later:
        assert later.sessions() == []
