"""Latency with many displays, and the dashboard over a long run. It needs the tests' packages."""

import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import grpc
import numpy as np

import images
from browser import Page, until
from measuring import RUNS
from program import PROGRAM, Daemon, finish, run
from studies import Head, blocks
from tables import header, row

WATCH_FRAMES = """
window.gaps = [];
let last = performance.now();
(function frame(now) {
  const [line] = Chart.getChart(document.querySelector("#dvars canvas")).data.datasets;
  gaps.push([line?.data.length ?? 0, now - last]);
  last = now;
  requestAnimationFrame(frame);
})(last);
"""


def reconnect_until(daemon: Any, done: threading.Event) -> None:
    """Ten times a second, with a new connection each time."""
    while not done.wait(0.05):
        with grpc.insecure_channel(daemon.address, [("grpc.enable_http_proxy", 0)]) as channel:
            call = channel.unary_stream("/boldloop.v1.DisplayService/Subscribe")(b"")
            done.wait(0.05)
            call.cancel()


def latencies_ms(folder: Path, count: int) -> Any:
    """Of all volumes that did not wait for the alignment, at each healthy display."""
    with Daemon(folder / "model", folder) as daemon:
        command = [Path(PROGRAM).with_name("display_benchmark"), daemon.address, max(count - 2, 1)]
        healthy = subprocess.Popen(list(map(str, command)), stdout=-1, stderr=-1, text=True)
        assert healthy.stderr and healthy.stderr.readline() == "Listening\n"
        frozen = [daemon.listen() for _ in range(count > 1)]
        done = threading.Event()
        flapping = threading.Thread(target=reconnect_until, args=(daemon, done))
        for display in frozen:
            display.send_signal(signal.SIGSTOP)
            flapping.start()
        finish(daemon.send(RUNS[2], speed=20))
        done.set()
        for display in frozen:
            display.kill()
            flapping.join()
        volumes, found = np.loadtxt(finish(healthy)[0].splitlines()).T
        return found[volumes >= 10]


def measure_displays(folder: Path) -> None:
    run("train", *RUNS[:2], "-o", folder / "model")
    rounds = [[latencies_ms(folder, count) for count in (1, 50)] for _ in range(3)]
    header("Displays", "Median", "p99")
    for count, found in zip((1, 50), zip(*rounds)):
        row(count, f"{np.median(found):.1f} ms", f"{np.percentile(found, 99):.1f} ms")


def measure_dashboard(folder: Path) -> None:
    head = Head(run("simulate", folder / "head", "--sessions", 1, "--runs", 1).strip())
    study = head.study(folder, "blocks = [{ rest = 20, regulate = 20 }]\nrepeat = 100")
    voxels = np.tile(head.voxels(blocks(range(20, 200, 40), 20, 100)).astype(np.int16), 20)
    with Daemon(study, folder) as daemon, Page(daemon, "/") as page:
        daemon.session("open", "01")
        daemon.session("start", "feedback")
        page.run(WATCH_FRAMES)
        finish(daemon.send(images.save(folder / "run.nii", voxels, head.affine), speed=60))
        until(lambda: page.run("return gaps.at(-1)[0]") == 2000)
        volumes, gaps = np.array(page.run("return gaps")).T
    header("Dashboard at volumes", "Frames a second", "Longest frame")
    for first in (50, 1750):
        part = gaps[(first <= volumes) & (volumes < first + 250)]
        row(f"{first} to {first + 250}", f"{1000 / part.mean():.0f}", f"{part.max():.0f} ms")


if __name__ == "__main__":
    for measure in (measure_displays, measure_dashboard):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch))
