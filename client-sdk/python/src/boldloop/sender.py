"""The scanner's role."""

from __future__ import annotations

import contextlib
import time
import uuid
from typing import Any

from . import _encode
from ._connection import Connection
from ._upload import Upload
from .endpoint import Endpoint, Error
from .records import Receipt
from .scan import Scan

_ABORT_TIMEOUT_S = 5


class Sender:
    """Sends one run, from one thread. A with block finishes it, or aborts it on an exception.

    `study` is an opaque token that differs between scanner studies; never a name or a patient ID.
    """

    def __init__(
        self,
        scan: Scan,
        endpoint: Endpoint | str | None = None,
        *,
        session: str = "",
        run: str = "",
        study: str = "",
    ) -> None:
        self._scan = scan
        self._next_volume = 0
        self._is_closed = False
        key = {"session": session, "run": run or uuid.uuid4().hex[:12]}
        start = {"key": key, "study": study, **_encode.start(scan)}
        self._connection = Connection(endpoint)
        try:
            self._upload = Upload(self._connection, start)
            self._upload.wait(lambda: self._upload.receipt)
        except BaseException:
            self._connection.close()
            raise

    @property
    def receipt(self) -> Receipt:
        """The daemon's latest."""
        assert self._upload.receipt
        return self._upload.receipt

    def send(self, data: Any, number: int | None = None) -> None:
        """Copies and queues an array indexed [i, j, k], or a nibabel image.

        With a fourth axis, that is several volumes. `number` is the scanner's number for the first,
        by default the next; those that it skips are missing.
        """
        if number is not None and number < self._next_volume:
            raise ValueError(f"volume {number}: the next must be {self._next_volume} or later.")
        first = self._next_volume if number is None else int(number)
        for number, volume in enumerate(_encode.volumes(data, self._scan), first):
            volume.update(number=number, sent_unix_ns=time.time_ns())
            self._upload.write(number + 1, volume=volume)
            self._next_volume = number + 1

    def skip_to(self, next_volume: int) -> None:
        """Says that the volumes before this one will never come, so that no display waits."""
        if next_volume > self._next_volume:
            self._upload.write(next_volume, gap={"next_volume": int(next_volume)})
            self._next_volume = int(next_volume)

    def raise_alarm(self, text: str) -> None:
        """Tells the operator, in up to 500 bytes without patient details."""
        self._upload.write(alarm={"text": text.encode()[:500].decode(errors="ignore")})

    def finish(self) -> Receipt:
        """Returns once the whole run is on disk."""
        self._end("RUN_OUTCOME_COMPLETE", None)
        return self.receipt

    def abort(self) -> None:
        """Ends the run as aborted, if the daemon can be told within a few seconds."""
        with contextlib.suppress(Error):
            self._end("RUN_OUTCOME_ABORTED", _ABORT_TIMEOUT_S)

    def __enter__(self) -> Sender:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self.abort()
        else:
            self.finish()

    def _end(self, outcome: str, timeout_s: float | None) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        try:
            self._upload.end(outcome, timeout_s)
        finally:
            self._connection.close()
