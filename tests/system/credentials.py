"""A daemon with TLS and tokens."""

import contextlib
from types import SimpleNamespace

from program import Daemon, run

ROLES = ("scanner", "display", "operator")


@contextlib.contextmanager
def guarded_daemon(model, folder):
    keys = folder / "keys"
    run("credentials", keys, "--host", "console.example,192.0.2.7")
    tokens = {role: (keys / f"{role}.token").read_text().strip() for role in ROLES}
    with Daemon(model, folder, "--credentials", keys) as daemon:
        yield SimpleNamespace(daemon=daemon, keys=keys, tokens=tokens, ca=keys / "certificate.pem")


def acting(guarded, role):
    return "--ca-file", guarded.ca, "--token-file", guarded.keys / f"{role}.token"
