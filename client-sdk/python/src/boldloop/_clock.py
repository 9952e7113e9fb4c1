"""Dates updates, so that one from a backlog does not pass for new."""

from __future__ import annotations

import time
from collections import deque

_LIVE_AFTER_S = 0.05


class DaemonClock:
    """Maps the daemon's clock onto time.monotonic(), even if the two machines disagree.

    An update that the stream had to wait for has just been published, so it gives the offset
    between the clocks, plus its time on the way. The least of the recent offsets is the best.
    Until there is one, the machines are taken to agree.
    """

    def __init__(self) -> None:
        self._offsets_s: deque[float] = deque(maxlen=8)

    def date(self, published_unix_ns: int, waited_s: float) -> float:
        """When the update that has just arrived was published."""
        now, published_s = time.monotonic(), published_unix_ns / 1e9
        if waited_s > _LIVE_AFTER_S:
            self._offsets_s.append(now - published_s)
        return min(now, published_s + min(self._offsets_s, default=now - time.time()))
