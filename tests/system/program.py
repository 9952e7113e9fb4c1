"""Drives the built program as a user does."""

import csv
import functools
import importlib
import io
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("BOLDLOOP", SOURCE / "build/bin/boldloop")
DATA = Path(os.environ.get("BOLDLOOP_DATA", SOURCE.parent / "shared/data"))
SANITIZED = bool(os.environ.get("BOLDLOOP_SANITIZE"))
FIXED = ("--classifier", "svm", "--fwhm-mm", 4, "--drift-s", "inf", "--voxels", 300, "--cost", 1)
# rs-sbc's own search for its size takes minutes, so here it is fixed. On a whole brain with
# few informative voxels, sbc-lin is at chance, so it gets a selection.
ENSEMBLE = ("--members", "20", "--subspace", "0.15")
CLASSIFIERS = [
    ("svm",),
    ("svm-rbf",),
    ("lda",),
    ("logistic",),
    ("nn",),
    ("crf",),
    ("sbc",),
    ("sbc-lin", "--voxels", "1000"),
    ("rs-sbc", *ENSEMBLE),
    ("rs-sbc", *ENSEMBLE, "--vote"),
    ("auto",),
]


def start(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([PROGRAM, *map(str, words)], **options)


def finish(process, code=0):
    """Waits for the process, checks its exit code, and returns its output and its log."""
    try:
        output, log = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == code, log
    return output, log


def run(*words):
    return finish(start(*words))[0]


def run_json(*words):
    return json.loads(run(*words, "--json"))


def failure(*words, code=1):
    """The one error message of a command that must fail."""
    log = finish(start(*words), code)[1]
    assert log.count("error: ") == 1, log
    return log[log.index("error: ") :]


def rows(table):
    return list(csv.DictReader(io.StringIO(table), delimiter="\t"))


@functools.cache
def generated_messages():
    """Python classes for the .proto files, straight from protoc."""
    protos = list((SOURCE / "proto/boldloop/v1").iterdir())
    names = {}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["protoc", "-I", SOURCE / "proto", f"--python_out={folder}", *protos], check=True
        )
        sys.path.insert(0, folder)
        for proto in protos:
            names.update(vars(importlib.import_module(f"boldloop.v1.{proto.stem}_pb2")))
    return SimpleNamespace(**names)


def events_of(bold):
    return Path(str(bold).split("_bold.nii")[0] + "_events.tsv")


def true_labels(bold, count, tr=2.0, delay=4.0):
    events = [
        (float(e["onset"]), float(e["duration"]), e["trial_type"])
        for e in rows(events_of(bold).read_text())
    ]
    return [
        next(
            (name for onset, length, name in events if onset <= i * tr - delay < onset + length),
            None,
        )
        for i in range(count)
    ]


def balanced_accuracy(bolds, tables, tr=2.0, first_volume=0, delay=4.0):
    """Pooled over runs, from the rows that decode or listen printed for each."""
    hits = {}
    for bold, table in zip(bolds, tables, strict=True):
        truths = true_labels(bold, len(table), tr, delay)
        for truth, row in list(zip(truths, table))[first_volume:]:
            if truth:
                hits.setdefault(truth, []).append(row["label"] == truth)
    return sum(sum(h) / len(h) for h in hits.values()) / len(hits)


class Daemon:
    """`boldloop serve` with a model or a study, on a free loopback port, for a with block."""

    def __init__(self, model, folder, *words, address="127.0.0.1:0", **options):
        self.data = Path(folder) / "sessions"
        self.log = Path(folder) / "daemon.log"
        with self.log.open("a") as log:
            self.process = start(
                "serve",
                *(
                    ("--study" if str(model).endswith(".toml") else "--model", model)
                    if model
                    else ()
                ),
                "--grpc",
                address,
                "--data-dir",
                self.data,
                *words,
                **{"stderr": log, **options},
            )
        self.address = self.process.stdout.readline().removeprefix("grpc ").strip()
        assert self.address, self.log.read_text()
        self.server = ("--server", self.address)
        self.ports = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        finish(self.process)

    def listen(self, *words):
        """A display that is sure to be subscribed."""
        process = start("listen", *self.server, *words)
        assert process.stderr.readline().startswith("Listening")
        return process

    def send(self, bold, *words, speed="max"):
        return start("send", bold, *self.server, "--speed", speed, *words)

    def stream(self, bold, *words):
        """Sends a run, and returns what a display printed."""
        display = self.listen()
        sender = self.send(bold, *words)
        table = finish(display)[0]
        finish(sender)
        return table

    def port(self, name):
        """The address of another port, from the lines that follow the first."""
        while name not in self.ports:
            self.ports.update([self.process.stdout.readline().split()])
        return self.ports[name]

    def read(self, path, body=None, headers={}):
        request = urllib.request.Request(f"http://{self.port('http')}{path}", body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.read()

    def http(self, *request, **options):
        return json.loads(self.read(*request, **options))

    def get(self, call, **parameters):
        return self.http(f"/api/v1/{call}?{urlencode(parameters)}")

    def post(self, call, **parameters):
        return self.http(f"/api/v1/{call}", urlencode(parameters).encode())

    def start(self, *words, **options):
        return start(*words, *self.server, **options)

    def session(self, *words):
        return run("session", *words, *self.server)

    def refusal(self, *words):
        return failure("session", *words, *self.server)

    def play(self, protocol, bold, *words):
        """Starts a study's protocol, plays the scanner, and returns the rows that a display got."""
        if protocol:
            self.session("start", protocol)
        display = self.listen(*words)
        sender = self.send(bold, "--trigger")
        table = finish(display)[0]
        finish(sender)
        return rows(table)

    def volumes(self):
        """Of all open sessions' runs."""
        sessions = self.get("list_sessions")["sessions"]
        return sum(run["volumes"] for session in sessions for run in session["runs"])

    def last_run(self):
        return self.sessions()[-1]["runs"][-1]

    def sessions(self):
        return run_json("session", "status", *self.server)["sessions"]

    def metrics(self):
        """By name, and by the value of their one label if they have it."""
        from prometheus_client.parser import text_string_to_metric_families

        return {
            ":".join([sample.name, *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(self.read("/metrics").decode())
            for sample in family.samples
        }

    def memory_mb(self, field="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) / 1024
