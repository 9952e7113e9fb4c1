"""A gRPC channel, and the rule for which failures are worth another call."""

from __future__ import annotations

import logging
import time
from pathlib import Path
from typing import Any, Iterator

import grpc

from ._wire import message_class
from .endpoint import Endpoint, Error

log = logging.getLogger("boldloop")

_OPTIONS = [
    # Brain images must not follow an http_proxy variable to some other host.
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 6000),
    ("grpc.http2.ping_timeout_ms", 6000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.enable_retries", 0),
    # A display must not queue behind the volumes of a sender in the same process.
    ("grpc.use_local_subchannel_pool", 1),
]
_CALL_TIMEOUT_S = 5


def is_broken(failure: Any) -> bool:
    """Whether the connection failed, as opposed to the daemon saying no."""
    if failure.code().name == "UNKNOWN":
        return "Stream removed" in failure.details()
    return failure.code().name in ("UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED")


def _open_channel(endpoint: Endpoint) -> Any:
    if not endpoint.ca_file:
        return grpc.insecure_channel(endpoint.address, _OPTIONS)
    try:
        credentials = grpc.ssl_channel_credentials(Path(endpoint.ca_file).read_bytes())
    except OSError as error:
        raise Error(f"{endpoint.ca_file}: {error.strerror}. Give a PEM file as ca_file.") from None
    return grpc.secure_channel(endpoint.address, credentials, _OPTIONS)


class Unreachable(Error):
    pass


class Connection:
    """After close(), calls raise ValueError, as gRPC's own do."""

    def __init__(self, endpoint: Endpoint | str | None) -> None:
        if not isinstance(endpoint, Endpoint):
            endpoint = Endpoint(endpoint) if endpoint else Endpoint()
        self.endpoint = endpoint
        token = (endpoint.token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise Error("the token has characters that are not printable ASCII. Copy it again.")
        if token and not endpoint.ca_file:
            raise Error(
                "a token needs TLS, or anyone could read it. Give the daemon's certificate as "
                "ca_file or BOLDLOOP_CA_FILE."
            )
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._channel = _open_channel(endpoint)
        if not self._answers(endpoint.connect_timeout_s):
            self.close()
            raise Unreachable(
                f"{endpoint.address}: no daemon answers. Start `boldloop serve`, or check the "
                "HOST:PORT, and that ca_file is given just if the daemon uses TLS."
            )

    def call(self, method: str, request: Any, response: str) -> Any:
        call = self._channel.unary_unary(
            f"/boldloop.v1.DisplayService/{method}", None, message_class(response).FromString
        )
        return call(request.SerializeToString(), _CALL_TIMEOUT_S, self._metadata)

    def subscribe(self, request: Any) -> Any:
        call = self._channel.unary_stream(
            "/boldloop.v1.DisplayService/Subscribe",
            None,
            message_class("DisplayMessage").FromString,
        )
        return call(request.SerializeToString(), metadata=self._metadata)

    def send_run(self, messages: Iterator[bytes]) -> Any:
        call = self._channel.stream_stream(
            "/boldloop.v1.ScannerService/SendRun", None, message_class("Acknowledgement").FromString
        )
        return call(messages, metadata=self._metadata)

    def recover_from(self, failure: Any) -> None:
        """Returns when another call makes sense, and raises Error if none does."""
        if failure and not is_broken(failure):
            raise Error(f"{self.endpoint.address}: {failure.details()}") from None
        time.sleep(0.05)  # Never spin on a closing daemon.
        self.wait_until_connected()

    def wait_until_connected(self) -> None:
        if not self._answers(self.endpoint.reconnect_timeout_s):
            raise Unreachable(
                f"{self.endpoint.address}: the daemon went away and did not return. See its log."
            )

    def close(self) -> None:
        self._channel.close()

    def _answers(self, timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline:
            try:
                check = self._channel.unary_unary("/grpc.health.v1.Health/Check")
                check(b"", min(timeout_s, _CALL_TIMEOUT_S), self._metadata, wait_for_ready=True)
                return True
            except grpc.RpcError as failure:
                if not is_broken(failure):
                    return True
            time.sleep(0.05)
        return False
