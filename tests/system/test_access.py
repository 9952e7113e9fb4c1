"""TLS, roles and peers. Every connection here stays on loopback."""

import http.client
import os
import shutil
import socket
import ssl
import subprocess
from urllib.error import HTTPError

import grpc
import pytest

from browser import Page, until
from credentials import ROLES, acting, guarded_daemon
from program import Daemon, failure, finish, generated_messages, rows, run
from studies import Head


@pytest.fixture
def guarded(study, tmp_path):
    with guarded_daemon(study.model, tmp_path) as started:
        yield started


def call_name(method):
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in method.name)[1:]


def https(guarded, method, path, headers):
    context = ssl.create_default_context(cafile=guarded.ca)
    connection = http.client.HTTPSConnection(guarded.daemon.port("http"), context=context)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def test_a_run_passes_with_the_right_tokens(guarded, study):
    daemon = guarded.daemon
    display = daemon.listen(*acting(guarded, "display"))
    environment = {"BOLDLOOP_TOKEN": guarded.tokens["scanner"], "BOLDLOOP_CA_FILE": str(guarded.ca)}
    finish(daemon.start("send", study.today[0], "--speed", "max", env=os.environ | environment))
    assert finish(display)[0] == run("decode", study.model, study.today[0])
    assert "needs the operator token, but got the display" in daemon.refusal(
        "status", *acting(guarded, "display")
    )
    assert "needs the scanner token" in failure(
        "send", study.today[0], *daemon.server, *acting(guarded, "operator")
    )
    assert "needs TLS" in daemon.refusal("status", *acting(guarded, "operator")[2:])
    assert len(rows(daemon.session("replay", *acting(guarded, "operator")))) == 1
    assert not any(token in daemon.log.read_text() for token in guarded.tokens.values())
    for private in (
        daemon.data,
        guarded.keys,
        guarded.keys / "key.pem",
        guarded.keys / "operator.token",
    ):
        assert private.stat().st_mode & 0o077 == 0


def test_each_role_is_refused_each_call_that_is_not_its_own(guarded):
    messages = generated_messages()
    files = (messages.RunStart, messages.Marker, messages.RunStatus)
    trust = grpc.ssl_channel_credentials(guarded.ca.read_bytes())
    channel = grpc.secure_channel(guarded.daemon.address, trust, [("grpc.enable_http_proxy", 0)])
    tokens = {**guarded.tokens, "wrong": "0" * 35, "none": None}
    refused = {
        role: grpc.StatusCode.PERMISSION_DENIED
        if role in ROLES
        else grpc.StatusCode.UNAUTHENTICATED
        for role in tokens
    }
    pages = {
        "display": ["run", "feedback", "/stream/display"],
        "operator": [
            "/stream/operator",
            "/report",
            "/view/go_ahead",
            "/view/slices.png",
            "/view/alignment.png",
        ],
    }
    for owner, message in zip(ROLES, files):
        (service,) = message.DESCRIPTOR.file.services_by_name.values()
        for method in service.methods:
            if method.name not in ("SendRun", "ListUnfinishedRuns", "Subscribe"):
                pages[owner].append(call_name(method))
            for role, token in tokens.items():
                metadata = [("authorization", f"Bearer {token}")] if token else []
                call = channel.stream_stream(f"/{service.full_name}/{method.name}")(
                    iter([b"\xff"]), metadata=metadata
                )
                with pytest.raises(grpc.RpcError):
                    next(call)
                is_own = role == owner or (role, method.name) == ("scanner", "Trigger")
                assert (call.code() == refused[role]) != is_own, (role, method.name)
    for owner, paths in pages.items():
        for path in paths:
            for role, token in tokens.items():
                headers = {"Authorization": f"Bearer {token}"} if token else {}
                status = https(
                    guarded, "POST", path if "/" in path else f"/api/v1/{path}", headers
                ).status
                assert (status == (403 if role in ROLES else 401)) == (role != owner), (role, path)
                assert status != 404
    for role, token in tokens.items():
        status = https(guarded, "GET", "/metrics", {"Authorization": f"Bearer {token}"}).status
        assert status == (200 if role in ROLES else 401)
    # The answer comes before any of the body.
    assert https(guarded, "POST", "/api/v1/use_source", {"Content-Length": 10**7}).status == 401


def test_no_text_of_a_client_leads_out_of_the_data_folder(study, tmp_path):
    site, outside = tmp_path / "site", tmp_path / "outside"
    site.mkdir()
    shutil.copy(study.model, outside.with_suffix(".model"))
    file = Head(study.yesterday[0]).study(site, more="[models.decoder]")
    before = sorted(tmp_path.iterdir())
    operator = generated_messages().RunStatus.DESCRIPTOR.file.services_by_name["OperatorService"]
    with Daemon(file, site) as daemon:
        daemon.session("open", "01")
        for path in (*("../" * up + "outside" for up in range(1, 6)), str(outside)):
            for method in operator.methods:
                for field in method.input_type.fields:
                    if field.type == field.TYPE_STRING:
                        with pytest.raises(HTTPError) as refusal:
                            daemon.post(call_name(method), **{field.name: path})
                        assert refusal.value.code in (400, 409)
            for option in ("--session", "--run"):
                assert "no id" in failure("send", study.stranger, *daemon.server, option, path)
            with pytest.raises(HTTPError, match="404"):
                daemon.read(f"/{path}.model")
        assert not any(source["hash"] for source in daemon.sessions()[0]["sources"])
    assert sorted(tmp_path.iterdir()) == before
    assert not list(site.rglob("outside*"))


def test_the_screens_take_their_token_once(guarded, study):
    daemon = guarded.daemon
    with Page(daemon, f"/?token={guarded.tokens['operator']}", scheme="https") as page:
        finish(daemon.send(study.today[0], *acting(guarded, "scanner")))
        page.shows("#runs", "80 volumes")
        until(lambda: page.find("#slices img").get_property("naturalWidth"))
        assert "token" not in page.driver.current_url and page.run("return document.cookie") == ""
        page.driver.get(f"https://{daemon.port('http')}/display")
        page.shows("body", "needs the display token")
        page.driver.get(
            f"https://{daemon.port('http')}/display?style=disc&token={guarded.tokens['display']}"
        )
        page.shows("#state", "Connected")
        assert page.driver.current_url.endswith("/display?style=disc")


def test_an_open_port_needs_credentials_or_peers(tmp_path):
    serve = ("serve", "--data-dir", tmp_path / "data", "--grpc")
    assert "needs TLS and tokens" in failure(*serve, "0.0.0.0:0")
    assert "needs TLS and tokens" in failure(*serve, "127.0.0.1:0", "--http", "0.0.0.0:0")
    for port in ("--dicom", "--vsend"):
        assert "--peers" in failure(*serve, "127.0.0.1:0", port, "0.0.0.0:0")
    assert "no IP address" in failure(
        *serve, "127.0.0.1:0", "--vsend", "127.0.0.1:0", "--peers", "scanner"
    )
    run("credentials", tmp_path / "keys")
    assert "not empty" in failure("credentials", tmp_path / "keys")
    (tmp_path / "keys/key.pem").chmod(0o644)
    assert "others may read it" in failure(
        *serve, "127.0.0.1:0", "--credentials", tmp_path / "keys"
    )

    with Daemon(None, tmp_path, "--dicom", "127.0.0.1:0", "--peers", "127.0.0.1") as daemon:
        host, port = daemon.port("dicom").split(":")
        with socket.create_connection((host, port), 60, ("127.0.0.2", 0)) as stranger:
            assert stranger.recv(1) == b""
        until(lambda: "127.0.0.2, which is not among the peers" in daemon.log.read_text())
        subprocess.run(["echoscu", host, port], check=True)
