"""The display's role."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import time
from typing import Callable, Iterator

from ._connection import Connection
from ._reporter import Reporter
from ._subscription import Subscription
from .endpoint import Endpoint, Error
from .records import Ending, Latest, Run, State, Update

_FRESH_TRS = 2
_CUE_GRACE_S = 1


class Display:
    """Follows one run: the named one, the one being sent, or else the next to start.

    Only the constructor, the wait_for methods, iteration, flush() and close() can block.
    A value is stale after `max_age_s`, by default two TRs.
    """

    def __init__(
        self,
        endpoint: Endpoint | str | None = None,
        *,
        session: str = "",
        run: str = "",
        max_age_s: float | None = None,
    ) -> None:
        self._max_age_s = max_age_s
        self._connection = Connection(endpoint)
        self._feed = feed = Subscription(self._connection, session, run)
        self._reporter = Reporter(self._connection, lambda: feed.key)
        self._has_told_failure = False
        atexit.register(self._close_quietly)
        try:
            self._wait(lambda: feed.connected, self._connection.endpoint.connect_timeout_s)
            self._wait(lambda: feed.run, 0.1)  # A refusal follows the headers at once.
        except BaseException:
            self._close_quietly()
            raise

    @property
    def run(self) -> Run | None:
        """None until the run starts."""
        return self._feed.run

    @property
    def ending(self) -> Ending | None:
        """None until the run ends."""
        return self._feed.ending

    @property
    def since_trigger_s(self) -> float | None:
        """The run's clock; None until the daemon has accepted a trigger() of this display."""
        trigger_time = self._reporter.trigger_time
        return None if trigger_time is None else time.monotonic() - trigger_time

    def latest(self) -> Latest:
        """For a frame loop: it neither waits nor raises."""
        feed = self._feed
        with feed.changed:
            now = time.monotonic()
            update = feed.updates[-1] if feed.updates else None
            state = self._state(update, now - feed.update_time)
            cue = None if feed.over else feed.cue
            if cue and cue.condition and now > feed.cue_time + cue.duration_s + _CUE_GRACE_S:
                cue = None
            return Latest(
                state=state,
                value=update.value if update and state == "fresh" else None,
                update=update,
                age_s=now - feed.update_time,
                last_with_value=feed.last_with_value,
                last_with_value_age_s=now - feed.value_time,
                cue=cue,
                connected=feed.connected,
            )

    def wait_for_run(self, timeout: float | None = None) -> Run | None:
        """None if `timeout` seconds pass first."""
        self._wait(lambda: self.run, timeout)
        return self.run

    def wait_for(self, volume: int, timeout: float | None = None) -> Update | None:
        """That volume's update; None if `timeout` seconds pass or the run ends first."""
        if volume < 0:
            raise ValueError(f"volume {volume}: volumes are numbered from 0.")
        updates = self._feed.updates
        self._wait(lambda: volume < len(updates), timeout)
        return updates[volume] if volume < len(updates) else None

    def __iter__(self) -> Iterator[Update]:
        """Every update from volume 0, once and in order, until the run ends."""
        for volume in itertools.count():
            update = self.wait_for(volume)
            if update is None:
                return
            yield update

    def trigger(self, age_s: float = 0) -> None:
        """Reports a pulse of the scanner, which came `age_s` ago. Only a run's first counts."""
        self._reporter.trigger(age_s)

    def mark(self, condition: str, since_trigger_s: float | None = None) -> None:
        """Starts a block, by default now, in a protocol with `markers = true`."""
        self._reporter.mark(condition, since_trigger_s)

    def acknowledge(self, volume: int, value: float, modality: str = "") -> None:
        """Records that a value is on the screen now. Only a volume's first call counts."""
        self._reporter.acknowledge(volume, value, modality)

    def flush(self, timeout: float | None = None) -> bool:
        """Waits until nothing is left to send. False if `timeout` seconds pass first."""
        return self._reporter.flush(timeout)

    def take_errors(self) -> list[Error]:
        """What was refused or lost since the last call. close() raises what nobody took."""
        errors = self._reporter.take_errors()
        if self._feed.error and not self._has_told_failure:
            self._has_told_failure = True
            errors.insert(0, self._feed.error)
        return errors

    def close(self, timeout: float | None = 10) -> None:
        """Sends what is left, for up to `timeout` seconds, and disconnects."""
        atexit.unregister(self._close_quietly)
        try:
            self.flush(timeout)
        finally:
            self._reporter.close()
            self._feed.close()
            self._connection.close()
        errors = self.take_errors()
        if errors:
            raise Error("\n".join(dict.fromkeys(map(str, errors))))

    def __enter__(self) -> Display:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self._close_quietly()
        else:
            self.close()

    def _close_quietly(self) -> None:
        with contextlib.suppress(Error):  # Each was logged when it happened.
            self.close()

    def _state(self, update: Update | None, age_s: float) -> State:
        if self._feed.over:
            return "failed" if self._feed.error and not self.ending else "ended"
        if update is None or self.run is None:
            return "waiting"
        if age_s > (self._max_age_s or _FRESH_TRS * self.run.repetition_time_s):
            return "stale"
        if update.value is None:
            return "withheld"
        return "delayed" if update.delayed else "fresh"

    def _wait(self, has_come: Callable[[], object], timeout_s: float | None) -> None:
        feed = self._feed
        deadline = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        with feed.changed:
            while not (has_come() or feed.over) and time.monotonic() < deadline:
                # In steps, since on Windows Ctrl-C cannot interrupt a wait.
                feed.changed.wait(min(0.2, deadline - time.monotonic()))
            if feed.error and not has_come():
                self._has_told_failure = True
                raise feed.error
