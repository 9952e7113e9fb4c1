"""A visit with one run, and what it recorded of a display."""

import numpy as np

from program import rows
from studies import column, feedback_tables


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
