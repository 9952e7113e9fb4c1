"""A visit with one run, and what it recorded of a display."""

import contextlib

import numpy as np
import pytest

from browser import operator_state
from credentials import acting, guarded_daemon
from mortal import Mortal
from program import finish, rows
from studies import column, feedback_tables
from waiting import until


def thermometer_study(head, folder):
    """29 volumes, of which the last ten have values. The first cue is "Ready"."""
    schedule = "blocks = [{ ready = 18 }, { rest = 20 }, { regulate = 20 }]"
    return head.study(folder, schedule, more='[conditions.ready]\ncue = "Ready"')


def begin(daemon):
    daemon.session("open", "01")
    daemon.session("start", "feedback")


def recorded(daemon):
    daemon.session("close")
    (table,) = feedback_tables(daemon.data).values()
    return table


def shown_values(daemon):
    shown = column(recorded(daemon), "shown")
    return {volume: f"{shown[volume]:.6f}" for volume in np.flatnonzero(shown >= 0)}


def regulation_block(daemon):
    """Its onset and end."""
    (events,) = daemon.data.glob("bids/sub-01/**/*_events.tsv")
    (block,) = [row for row in rows(events.read_text()) if row["trial_type"] == "regulate"]
    return float(block["onset"]), float(block["onset"]) + float(block["duration"])


@contextlib.contextmanager
def slow_marker_run(head, folder):
    """For a display that sends a trigger and the markers regulate and rest, to a disk that hangs.

    Gives the daemon, and a function that waits until those have acted, and then cuts the power.
    In the end the daemon must have them again, with their times.
    """

    def markers():
        return operator_state(daemon.now)["run"]["markers"]

    def lose_markers():
        until(lambda: len(markers()) == 2)
        first.extend(markers())
        daemon.kill(power_cut=True)
        daemon.set(sync_s=0)
        daemon.restart()

    first = []
    with Mortal(head.study(folder, "markers = true"), folder) as daemon:
        begin(daemon.now)
        daemon.set(sync_s=600)
        yield daemon, lose_markers
        assert [marker["condition"] for marker in first] == ["regulate", "rest"]
        daemon.kill(power_cut=True)
        daemon.restart()
        # Octave reads the last digit of a JSON number inexactly.
        assert markers() == [pytest.approx(marker, abs=1e-6) for marker in first]
        assert daemon.now.last_run()["triggered"]


@contextlib.contextmanager
def guarded_run(study, folder):
    """A daemon with credentials that holds the run "r", its certificate, and the display token."""
    with guarded_daemon(study.model, folder) as guarded:
        finish(guarded.daemon.send(study.today[0], "--run", "r", *acting(guarded, "scanner")))
        yield guarded.daemon, guarded.ca, (guarded.keys / "display.token").read_text()
