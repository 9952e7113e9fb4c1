"""Feedback displays and volume senders for the boldloop real-time fMRI server."""

from .display import Display
from .endpoint import Endpoint, Error
from .records import Block, Condition, Cue, Ending, Latest, Measurement, Receipt, Run, Update
from .scan import Scan
from .sender import Sender

__all__ = [
    "Block",
    "Condition",
    "Cue",
    "Display",
    "Ending",
    "Endpoint",
    "Error",
    "Latest",
    "Measurement",
    "Receipt",
    "Run",
    "Scan",
    "Sender",
    "Update",
]
