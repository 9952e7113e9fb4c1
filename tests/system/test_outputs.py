"""Other tools' protocols byte for byte, the JSON API, and the C++ display."""

import json
import math
import socket
import struct
import subprocess
import time
from pathlib import Path
from urllib.error import HTTPError

import numpy as np
import pytest

import images
from browser import operator_state
from program import PROGRAM, Daemon, failure, finish, generated_messages, rows
from raw_client import END, Client
from studies import blocks, column, feedback_tables


def bound(kind):
    port = socket.socket(type=kind)
    port.bind(("127.0.0.1", 0))
    port.settimeout(60)
    return port


def received(server):
    with server.accept()[0].makefile("rb") as stream:
        return stream.read()


def ask_pyneal(daemon, request):
    host, port = daemon.port("pyneal").split(":")
    with socket.create_connection((host, port), 60) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_a_served_model_has_outputs_quality_and_a_signal_too(study, tmp_path):
    script = bound(socket.SOCK_STREAM)
    script.listen()
    (tmp_path / "site.toml").write_text(
        f'[outputs.3dsvm]\naddress = "127.0.0.1:{script.getsockname()[1]}"\nrange = [-1, 1]'
    )
    with Daemon(
        study.model, tmp_path, "--target", "faces", "--config", tmp_path / "site.toml"
    ) as daemon:
        table = rows(daemon.stream(study.today[0]))
        sent = [float(value) for value in received(script).split(b"\0")[:-1]]
        assert daemon.last_run()["quality"]["tsnr"] > 20
    expected = np.nan_to_num(2 * column(table, "probability_faces") - 1)
    np.testing.assert_allclose(sent, expected, atol=1e-4)

    with Daemon(study.model, tmp_path, "--output", "Pyneal=127.0.0.1:0") as daemon:
        table = rows(daemon.stream(study.today[0]))
        reply = json.loads(ask_pyneal(daemon, b"0040"))
    assert reply["average"] == pytest.approx(
        float(table[40]["probability_" + table[40]["label"]]), abs=1e-5
    )
    assert "there are 3dsvm" in failure("serve", "--model", study.model, "--output", "tbv")
    assert "need --model" in failure("serve", "--output", "afni")


def test_each_protocol_has_a_record_for_every_volume(head, tmp_path):
    ports = {name: bound(socket.SOCK_STREAM) for name in ("3dsvm", "afni")}
    ports |= {name: bound(socket.SOCK_DGRAM) for name in ("opennft", "pyopennft")}
    more = "".join(
        f'[outputs.{name}]\naddress = "127.0.0.1:{port.getsockname()[1]}"\n'
        for name, port in ports.items()
    )
    more += 'range = [0, 100]\n[outputs.pyneal]\naddress = "127.0.0.1:0"'
    voxels = head.voxels(2 * blocks([20, 60], 20, 50))
    move = images.movement(images.centre(voxels.shape, head.affine), 0.25, 0.1)
    voxels[..., 45:] = images.resampled(
        voxels[..., 45:], head.affine, move, voxels.shape[:3], head.affine
    )
    ports["afni"].listen()
    with Daemon(head.study(tmp_path, more=more), tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.session("start", "feedback")
        key = daemon.get("run")["run"]["key"]
        assert ask_pyneal(daemon, b"0000") == b'{"foundResults": false}\n'
        scanner = Client(
            generated_messages(), daemon, images.save(tmp_path / "run.nii", voxels, head.affine)
        )

        def export():
            yield scanner.start(session="")
            yield from map(scanner.volume, [*range(13), *range(15, 50)])
            while not any("3dsvm" in alarm for alarm in daemon.last_run()["alarms"]):
                time.sleep(0.05)
            ports["3dsvm"].listen()  # Its script starts late.
            while operator_state(daemon)["displays"] < 3:
                daemon.get("run")
            yield END

        scanner.send_from(export())
        replies = [ask_pyneal(daemon, request) for request in (b"0012", b"13\n", b"0050", b"what")]
        updates = [daemon.get("feedback", **key, volume=volume) for volume in range(50)]
    values = [update["value"] for update in updates]
    assert [value is None for value in values[12:16]] == [False, True, True, False]

    assert received(ports["3dsvm"]) == b"".join(
        b"%6.4f\0" % (0.5 if value is None else value) for value in values
    )
    expected, motion = b"\xab\xcd\xef\xac" + struct.pack("<i", 1), [0] * 6
    for update, value in zip(updates, values):
        if moved := update["update"]["measurement"].get("motion"):
            (x, y, z), (pitch, yaw, roll) = moved["translation_mm"], map(
                math.degrees, moved["rotation_rad"]
            )
            motion = [-z, x, y, -roll, pitch, yaw]
        expected += struct.pack("<7f", *motion, value or 0)
    assert received(ports["afni"]) == expected + b"\xde\xad\xde\xad"
    assert max(map(abs, motion)) > 0.1

    datagrams = [b"#"]
    for update, value in zip(updates, values):
        published = int(update["update"]["feedback"]["published_unix_ns"]) / 1e9
        datagrams += [struct.pack("<f", published), struct.pack("<f", value or 0)]
    assert [ports["opennft"].recv(99) for _ in range(102)] == [*datagrams, b"#"]
    assert [ports["pyopennft"].recv(99) for _ in values] == [
        struct.pack(">f", 100 * (value or 0)) for value in values
    ]
    assert replies == [
        b'{"foundResults": true, "average": %r, "status": "ok"}\n' % values[12],
        b'{"foundResults": true, "average": 0.0, "status": "missing"}\n',
        *[b'{"foundResults": false}\n'] * 2,
    ]


def test_the_json_api_says_what_is_wrong_and_serves_no_other_site(daemon, study):
    def refusal(call, *words, **parameters):
        with pytest.raises(HTTPError) as error:
            call(*words, **parameters)
        return error.value.code, json.load(error.value)["error"]

    assert daemon.get("run", wait_s=0.1) == {"run": None}
    assert refusal(daemon.get, "feedback")[0] == 409
    assert refusal(daemon.get, "run", wait_s="soon") == (
        400,
        "wait_s must be a number from 0 to 30.",
    )
    assert refusal(daemon.get, "close_session")[0] == 405
    assert refusal(daemon.post, "mark", colour="red")[0] == 400
    assert refusal(daemon.http, "/api/v1/close_session", b'\n{"session": "none"}')[0] == 409
    assert refusal(daemon.http, "/api/v1/close_session?session=none", b"{}")[0] == 400
    assert "--study" in daemon.post("open_session", participant="01", errors=200)["error"]
    table = rows(daemon.stream(study.today[0], "--run", "first"))
    latest = daemon.get("feedback", run="first")
    assert (latest["volume"], latest["ended"], latest["outcome"]) == (79, True, "complete")
    assert latest["value"] == pytest.approx(
        float(table[-1][f"probability_{table[-1]['label']}"]), abs=1e-6
    )
    for headers in (
        {"Origin": "http://example.org"},
        {"Host": "example.org"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert refusal(daemon.http, "/api/v1/close_session", b"", headers)[0] == 403
        assert refusal(daemon.http, "/stream/operator", None, headers)[0] == 403
    assert len(daemon.get("list_sessions")["sessions"]) == 1


def test_the_cpp_display_triggers_draws_and_acknowledges(head, tmp_path):
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.session("start", "feedback")
        example = [Path(PROGRAM).with_name("frame_loop"), daemon.address]
        display = subprocess.Popen(
            example, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        print("5", file=display.stdin, flush=True)
        assert display.stdout.readline() == "triggered\n" and daemon.last_run()["triggered"]
        finish(daemon.send(head.run(tmp_path / "run.nii", 2 * blocks([20, 60], 20, 50)), speed=30))
        *lines, last = finish(display)[0].splitlines()
    (table,) = feedback_tables(daemon.data).values()
    volumes, drawn = np.loadtxt(lines, ndmin=2).T
    assert last == "the run began in rest"
    for name in ("sent", "shown"):
        np.testing.assert_allclose(column(table, name)[volumes.astype(int)], drawn, atol=1e-5)
