"""Sends a display's triggers, markers and acknowledgements in order, on a thread of its own."""

from __future__ import annotations

import threading
import time
from collections import deque
from typing import Any, Callable

import grpc

from ._connection import Connection, Unreachable, log
from ._wire import message_class
from .endpoint import Error

_MOST_WAITING = 20000
_MOST_ERRORS = 100
_LATE_S = 0.5


class Reporter:
    def __init__(self, connection: Connection, key: Callable[[], dict[str, str]]) -> None:
        self._connection = connection
        self._key = key
        self._changed = threading.Condition()
        self._waiting: deque[tuple[str, Callable[[], object]]] = deque()
        self._errors: list[Error] = []
        self._closed = False
        self._shown: set[int] = set()
        #: When the run's first pulse came, by time.monotonic().
        self.trigger_time: float | None = None
        threading.Thread(target=self._work, name="boldloop reports", daemon=True).start()

    def trigger(self, age_s: float) -> None:
        pulse_time = time.monotonic() - age_s
        self._add("trigger", lambda: self._send_trigger(pulse_time))

    def mark(self, condition: str, since_trigger_s: float | None) -> None:
        now = time.monotonic()
        marker = message_class("Marker")(condition=condition, since_trigger_s=since_trigger_s)
        self._add(f"marker {condition!r}", lambda: self._send_marker(marker, now))

    def acknowledge(self, volume: int, value: float, modality: str) -> None:
        if volume in self._shown:
            return
        shown = message_class("Shown")(
            volume=volume, value=value, shown_unix_ns=time.time_ns(), modality=modality
        )
        self._shown.add(volume)
        self._add(
            f"acknowledgement of volume {volume}",
            lambda: self._call("Acknowledge", shown, "AcknowledgeResponse"),
        )

    def flush(self, timeout_s: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting, timeout_s)

    def take_errors(self) -> list[Error]:
        with self._changed:
            errors, self._errors = self._errors, []
        return errors

    def close(self) -> None:
        with self._changed:
            self._closed = True
        self._drop_all("the display was closed before the daemon answered.")

    def _add(self, name: str, send: Callable[[], object]) -> None:
        with self._changed:
            if self._closed:
                raise Error(f"{name}: the display is closed.")
            if len(self._waiting) < _MOST_WAITING:
                self._waiting.append((name, send))
                self._changed.notify_all()
                return
        self._complain(f"{name}: not sent, since {_MOST_WAITING} reports are waiting.")

    def _complain(self, text: str) -> None:
        log.error("%s", text)
        with self._changed:
            if len(self._errors) < _MOST_ERRORS:
                self._errors.append(Error(text))

    def _drop_all(self, reason: str) -> None:
        with self._changed:
            if self._waiting:
                name, more = self._waiting[0][0], len(self._waiting) - 1
                self._complain(f"{name} and {more} more may not be recorded: {reason}")
            self._waiting.clear()
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                name, send = self._waiting[0]
            try:
                self._deliver(send)
            except Unreachable as error:
                self._drop_all(str(error))
                continue
            except Exception as error:
                if not self._closed:
                    self._complain(f"{name}: {error}")
            with self._changed:
                if not self._closed:
                    self._waiting.popleft()
                self._changed.notify_all()

    def _deliver(self, send: Callable[[], object]) -> None:
        while True:
            try:
                send()
                return
            except grpc.RpcError as failure:
                self._connection.recover_from(failure)

    def _call(self, method: str, request: Any, response: str) -> Any:
        request.key.CopyFrom(message_class("RunKey")(**self._key()))
        return self._connection.call(method, request, response)

    def _send_trigger(self, pulse_time: float) -> None:
        # The time that connecting takes must be part of the pulse's age.
        self._connection.wait_until_connected()
        now = time.monotonic()
        request = message_class("TriggerRequest")(age_s=now - pulse_time)
        try:
            response = self._call("Trigger", request, "TriggerResponse")
        except grpc.RpcError:
            # Later pulses only tell the daemon that the scanner runs, and may outlast the run.
            if self.trigger_time is None:
                raise
        if self.trigger_time is None:
            self.trigger_time = now - response.since_trigger_s

    def _send_marker(self, marker: Any, call_time: float) -> None:
        if self.trigger_time is not None and not marker.HasField("since_trigger_s"):
            marker.since_trigger_s = max(0, call_time - self.trigger_time)
        self._call("Mark", marker, "MarkResponse")
        late_s = time.monotonic() - call_time
        if late_s > _LATE_S and not marker.HasField("since_trigger_s"):
            raise Error(
                f"it may be recorded up to {late_s:.1f} s late. Send the trigger from this "
                "display, or give since_trigger_s."
            )
