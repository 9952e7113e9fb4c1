"""The daemon through a client that knows only the .proto files."""

import grpc
import numpy as np
import pytest

from program import Daemon, generated_messages, rows, run
from raw_client import END, Client


@pytest.fixture(scope="module")
def v1():
    return generated_messages()


@pytest.fixture
def client(v1, daemon, study):
    return Client(v1, daemon, study.today[0])


def test_health_and_reflection(client):
    check = client.channel.unary_unary("/grpc.health.v1.Health/Check")
    assert check(b"") == b"\x08\x01"  # status: SERVING
    ask = client.channel.stream_stream(
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    )
    services = next(ask(iter([b"\x3a\x00"])))  # list_services: ""
    for role in (b"Scanner", b"Display", b"Operator"):
        assert b"boldloop.v1." + role + b"Service" in services


def test_repeats_are_harmless_and_subscriptions_resume(client, study):
    client.send(client.start(), *map(client.volume, range(20)))
    last = client.send(client.start(), *map(client.volume, [*range(30), 7, 29]), END)[-1]
    assert (last.next_volume, last.outcome) == (30, client.v1.RUN_OUTCOME_COMPLETE)
    started, *updates, ended = client.subscribe(from_volume=25)
    assert list(started.started.classes) == ["faces", "places", "tools"]
    assert ended.ended.volumes == 30
    expected = rows(run("decode", study.model, study.today[0]))[25:30]
    assert [f"{u.update.measurement.decisions[0]:.6f}" for u in updates] == [
        row["decision_faces"] for row in expected
    ]


def test_gaps_are_marked_and_numbering_stays_true(client, daemon):
    numbers = [*range(12), 14, 15]
    client.send(client.start(), *map(client.volume, numbers), {"gap": {"next_volume": 18}}, END)
    updates = [message.update for message in client.subscribe()[1:-1]]
    assert [u.volume for u in updates] == list(range(18))
    missing = [u.volume for u in updates if u.feedback.status == client.v1.STATUS_MISSING]
    assert missing == [12, 13, 16, 17]
    assert [u.feedback.HasField("value") for u in updates[11:15]] == [True, False, False, True]
    recorded = rows(run("inspect", next(daemon.data.iterdir()), "--decisions"))
    assert [int(row["volume"]) for row in recorded if row["status"] == "missing"] == missing


def test_a_new_run_aborts_the_unfinished_one(client):
    client.send(client.start("a"), *map(client.volume, range(8)))
    client.send(client.start("b"), *map(client.volume, range(8)), END)
    assert client.subscribe("a")[-1].ended.outcome == client.v1.RUN_OUTCOME_ABORTED
    with pytest.raises(grpc.RpcError, match="not recorded"):
        client.send(client.start("a"), client.volume(8))


def test_bad_messages_are_refused_and_the_run_goes_on(client):
    start = client.start()
    for messages, cause in [
        ([client.volume(0)], "must be a RunStart"),
        ([client.start(tr=float("nan"))], "the TR is nan"),
        ([client.start(run="../x")], "is no id"),
        (
            [
                {
                    "start": {
                        **start["start"],
                        "grid": {"size": [2**32 - 1] * 3, "index_to_world": [1] * 12},
                    }
                }
            ],
            "each side",
        ),
        ([start, client.volume(0, voxels=b"short")], "it has 5 bytes"),
        ([start, client.volume(0, type=0)], "type is not set"),
        ([start, client.volume(0, slope=float("inf"))], "slope"),
        ([start, {"gap": {"next_volume": 2**32 - 1}}], "at most"),
    ]:
        with pytest.raises(grpc.RpcError, match=cause) as refusal:
            client.send(*messages)
        assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert client.send(start, *map(client.volume, range(10)), END)[-1].decided_volumes > 0


def test_a_volume_above_four_megabytes_and_a_target(v1, study, tmp_path):
    with Daemon(study.model, tmp_path, "--target", "Places") as daemon:
        client = Client(v1, daemon, study.today[0])
        client.voxels = client.voxels[..., :10].repeat(2, 0).repeat(2, 1).repeat(2, 2)
        client.affine = client.affine @ np.diag([0.5, 0.5, 0.5, 1])
        client.send(client.start(), *map(client.volume, range(10)), END)
        update = client.subscribe()[-2].update
    assert update.feedback.signal == "places"
    assert update.feedback.value == update.measurement.probabilities[1]
