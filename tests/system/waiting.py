"""Waits for what another process does."""

import time


def until(condition, passing=(), timeout_s=400):
    """The first true result of the condition. The exceptions in `passing` mean "not yet"."""
    deadline = time.monotonic() + timeout_s
    while True:
        try:
            if result := condition():
                return result
        except passing:
            pass
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
