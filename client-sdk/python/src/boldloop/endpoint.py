"""Where the daemon is, and how to reach it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field


class Error(Exception):
    """The daemon could not be reached, or refused a call. The message says why."""


@dataclass(frozen=True)
class Endpoint:
    address: str = "127.0.0.1:50051"
    #: Sent with every call. It needs `ca_file`.
    token: str | None = field(default_factory=lambda: os.getenv("BOLDLOOP_TOKEN"), repr=False)
    #: A PEM file of the certificates to trust. With it the connection uses TLS.
    ca_file: str | os.PathLike[str] | None = field(
        default_factory=lambda: os.getenv("BOLDLOOP_CA_FILE")
    )
    #: For the first connection.
    connect_timeout_s: float = 5
    #: After a connection broke.
    reconnect_timeout_s: float = 60
