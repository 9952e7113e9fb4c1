"""Input past a limit is refused, under a cap on memory and processor time, and harms nobody."""

import contextlib
import gzip
import http.client
import os
import resource
import socket
import struct
import subprocess
import zlib

import grpc
import nibabel as nib
import numpy as np
import pytest

from exports import vsend
from hoarder import Hoarder
from program import SANITIZED, Daemon, finish, generated_messages, run, start
from raw_client import END, Client
from studies import Head, blocks
from waiting import until

GB = 2**30
SUBSCRIBE = "/boldloop.v1.DisplayService/Subscribe"
APART = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


@pytest.fixture(scope="module")
def expected(study):
    return run("decode", study.model, study.today[0])


@pytest.fixture
def daemon(study, tmp_path):
    ports = ("--dicom", "127.0.0.1:0", "--vsend", "127.0.0.1:0")
    with Daemon(study.model, tmp_path, *ports) as started:
        yield started


def refusal(*words):
    """The message of a command that must fail within 10 s of processor time and 512 MB."""

    def cap():
        # Libraries reserve memory for each core.
        os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (GB // 2, GB // 2))

    process = start(*words, preexec_fn=cap)
    log = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1, log
    assert SANITIZED or 1024 * usage.ru_maxrss < GB // 4 + own_peak_bytes()
    return log


def own_peak_bytes():
    """A child's peak starts from its parent's."""
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def assert_peak_below(daemon, megabytes):
    assert SANITIZED or daemon.memory_mb("VmHWM") < megabytes


def sparse(path, start, size):
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def nifti_header(shape, dtype="f8", offset=352):
    header = nib.Nifti1Header()
    header.set_data_shape(shape)
    header.set_data_dtype(dtype)
    header.set_sform(np.eye(4), 1)
    header["vox_offset"] = offset
    return header.binaryblock


def deflated_zeros(gigabytes, start):
    """A raw deflate stream. Its blocks stand alone, so one can be repeated."""
    packer = zlib.compressobj(wbits=-15)
    first = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(bytes(GB // 64)) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + block * 64 * gigabytes + packer.flush()


def connect(address, source="127.0.0.1"):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), 60, (source, 0))


def test_nifti_files_that_claim_too_much(tmp_path):
    extension = b"\1\0\0\0" + struct.pack("<2i", 2 * GB - 16, 4)
    for content, cause in [
        (nifti_header((2000, 10, 10, 2)) + bytes(4), "each side"),
        (nifti_header((1024, 1024, 64, 30000)) + bytes(4), "64 GB"),
        (nifti_header((1024, 1024, 64, 2)) + bytes(4000), "cut short"),
        (nifti_header((9, 9, 9, 2), offset=2 * GB - 256) + extension, "64 MB of header"),
    ]:
        (tmp_path / "run.nii.gz").write_bytes(gzip.compress(content))
        assert cause in refusal("realign", tmp_path / "run.nii.gz")


def test_files_that_are_too_large(study, tmp_path):
    model = sparse(tmp_path / "model", study.model.read_bytes()[:100], 2 * GB)
    assert "1024 MB" in refusal("inspect", model)
    events = sparse(tmp_path / "events.tsv", b"onset\tduration\n", GB)
    assert "16 MB" in refusal("train", study.today[0], "--events", events, "-o", tmp_path / "m")
    assert "limit" in refusal("study", "check", sparse(tmp_path / "study.toml", b"", GB))
    convert = ("-o", tmp_path / "out.nii")
    image = sparse(tmp_path / "1.dcm", bytes(128) + b"DICM", 2 * GB)
    assert "1024 MB" in refusal("convert", image, *convert)
    sparse(tmp_path / "1.rec", b"", 100)
    listing = sparse(tmp_path / "1.par", b"# === DATA DESCRIPTION FILE", GB)
    assert "64 MB" in refusal("convert", listing, *convert)


def test_a_dicom_file_that_inflates_without_end(tmp_path):
    syntax = b"1.2.840.10008.1.2.1.99"
    meta = struct.pack("<2H2sH", 2, 0x10, b"UI", len(syntax)) + syntax
    meta = struct.pack("<2H2sHI", 2, 0, b"UL", 4, len(meta)) + meta
    pixels = struct.pack("<2H2s2xI", 0x7FE0, 0x10, b"OW", 3 * GB)
    (tmp_path / "1.dcm").write_bytes(bytes(128) + b"DICM" + meta + deflated_zeros(3, pixels))
    assert "past 1 GB" in refusal("convert", tmp_path / "1.dcm", "-o", tmp_path / "out.nii")


def test_grpc_messages_that_are_too_large_or_compressed(study, daemon, expected):
    channel = grpc.insecure_channel(daemon.address, APART)
    call = channel.unary_unary("/boldloop.v1.DisplayService/Mark")
    with pytest.raises(grpc.RpcError, match="larger than max"):
        call(bytes(300_000_000))
    with pytest.raises(grpc.RpcError, match="disabled"):
        call(bytes(200_000_000), compression=grpc.Compression.Gzip)
    assert_peak_below(daemon, 450)
    display, sender = daemon.listen(), daemon.send(study.today[0], speed=30)
    with pytest.raises(grpc.RpcError) as endless:
        call(bytes(2 * GB - 1000))
    assert endless.value.code() in (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNAVAILABLE)
    assert_peak_below(daemon, 1300)
    assert finish(display)[0] == expected
    finish(sender)


def test_headers_alone_claim_no_memory_on_any_port(daemon):
    if not SANITIZED:
        cap = int(daemon.memory_mb("VmData") + 256) * 2**20
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (cap, cap))
    for path, length, status in [("mark", 10**6, 413), ("use_source", GB, 413)]:
        connection = http.client.HTTPConnection(daemon.port("http"))
        connection.request("POST", f"/api/v1/{path}", headers={"Content-Length": length})
        assert connection.getresponse().status == status
    with contextlib.suppress(ConnectionError):
        flat = np.zeros((2000, 2, 2))
        vsend(daemon.port("vsend"), flat, np.eye(4), 0, 9, prefix=False, mosaic=False)
    until(lambda: "each side must be" in daemon.log.read_text())
    with connect(daemon.port("dicom")) as peer, contextlib.suppress(ConnectionError):
        peer.sendall(struct.pack(">BxI", 1, 3 * GB) + bytes(70000))
        while peer.recv(1000):
            pass
    assert_peak_below(daemon, 150)
    assert "bad_alloc" not in daemon.log.read_text()


def test_a_sender_waits_once_512_mb_are_unacknowledged(tmp_path):
    header = nifti_header((256, 256, 64, 40), "f4") + bytes(4)
    with Hoarder(volumes=33) as daemon:
        bold = sparse(tmp_path / "run.nii", header, len(header) + 40 * GB // 64)
        run("send", bold, "--server", daemon.address, "--speed", "max", "--tr", 2)
    assert (daemon.hoarded, daemon.received) == (33, 40)


def test_silent_and_stalled_connections_lock_nobody_out(study, daemon, expected):
    addresses = {"grpc": daemon.address, **{n: daemon.port(n) for n in ("dicom", "vsend", "http")}}
    before = daemon.metrics()
    with contextlib.ExitStack() as held:
        for name, count in (("grpc", 340), ("http", 280), ("dicom", 140), ("vsend", 140)):
            for _ in range(count):
                held.enter_context(connect(addresses[name]))
        for _ in range(4):
            held.enter_context(connect(addresses["dicom"])).sendall(b"\1")
        subprocess.run(["echoscu", "-ta", "4", *addresses["dicom"].split(":")], check=True)
        assert daemon.stream(study.today[0]) == expected
    until(lambda: daemon.metrics()["process_open_fds"] < before["process_open_fds"] + 8)
    assert "refused" not in daemon.log.read_text()


def test_a_silent_flood_gets_no_threads_and_closes_only_its_own(daemon):
    def threads():
        return len(os.listdir(f"/proc/{daemon.process.pid}/task"))

    address, before = daemon.port("http"), threads()
    with contextlib.ExitStack() as held:
        slow = held.enter_context(connect(address))
        flood = [held.enter_context(connect(address, "127.0.0.2")) for _ in range(400)]
        assert all(closed.recv(1) == b"" for closed in flood[:-127])
        assert threads() < before + 20
        for kept in (slow, flood[-127]):
            kept.sendall(b"GET /icon.svg HTTP/1.1\r\n\r\n")
            assert kept.recv(1000).split()[1] == b"200"


def test_one_machine_cannot_take_a_whole_port(daemon):
    def ask(source):
        peer = held.enter_context(connect(daemon.port("http"), source))
        with contextlib.suppress(ConnectionError):
            peer.sendall(b"GET /icon.svg HTTP/1.1\r\n\r\n")
        return peer.recv(1000)

    with contextlib.ExitStack() as held:
        answers = [ask("127.0.0.2") for _ in range(260)]
        assert [answer.split()[1] for answer in answers] == [b"200"] * 256 + [b"503"] * 4
        assert b"256 connections are the limit" in answers[-1]
        assert f"Content-Length: {len(answers[-1].splitlines()[-1])}".encode() in answers[-1]
        assert daemon.metrics()["boldloop_refusals_total:HTTP connections"] == 4
    assert daemon.log.read_text().count("which is the limit") == 1


def test_a_flood_of_subscriptions_leaves_room_for_others(study, daemon, expected):
    wish = generated_messages().SubscribeRequest(key={"run": "never"}).SerializeToString()
    with grpc.insecure_channel(daemon.address, APART) as channel:
        calls = [channel.unary_stream(SUBSCRIBE)(wish) for _ in range(400)]
        until(lambda: daemon.metrics().get("boldloop_refusals_total:subscriptions") == 400 - 128)
        # The daemon takes the calls in any order, and one with a seat would wait for ever.
        until(lambda: sum(call.done() for call in calls) == 400 - 128)
        for call in filter(lambda call: call.done(), calls):
            with pytest.raises(grpc.RpcError, match="limit for subscriptions is 256"):
                next(call)
        assert daemon.stream(study.today[0]) == expected


def test_a_flood_of_sessions_and_a_wild_volume_number_cost_a_participant_nothing(study, tmp_path):
    head = Head(study.yesterday[0])
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        daemon.session("open", "01")
        client = Client(generated_messages(), daemon, bold)
        for number in range(30):
            client.send(client.start(session=f"s{number}"), END)
        client.send(client.start(), client.volume(0), {"gap": {"next_volume": 3000}}, END)
        daemon.session("export", "--session", "s")
        assert_peak_below(daemon, 250)
        assert len(daemon.sessions()) == 16
        assert sum(row["feedback"] != "n/a" for row in daemon.play("feedback", bold)) == 20
