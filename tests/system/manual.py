"""Reads the manual's commands, and types them as its reader would."""

import os
import re
import subprocess

from program import PROGRAM, SOURCE, finish

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]

# Keeps the commands off the default ports, which may be somebody's, and spares the waiting.
WRAPPER = """#!/bin/sh
case "$1 $* " in
  send*" --speed "*) ;;
  send*) set -- "$@" --speed max ;;
esac
case "$1 $* " in
  *" --grpc "* | *" --server "*) ;;
  serve* | doctor*) set -- "$@" --grpc 127.0.0.1:0 ;;
  send* | listen* | session*) set -- "$@" --server "${MANUAL_SERVER:?no daemon was started}" ;;
esac
exec "$MANUAL_PROGRAM" "$@"
"""


def blocks(page, after="", language="sh"):
    """The lines of each code block that follows the given words on a page."""
    text = (SOURCE / page).read_text()
    found = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S).findall(text, text.index(after))
    return [block.replace("\\\n", "").strip().splitlines() for block in found]


class Terminal:
    """A shell in a folder, for a with block. Every command must succeed."""

    def __init__(self, folder):
        wrapper = folder / "bin/boldloop"
        wrapper.parent.mkdir()
        wrapper.write_text(WRAPPER)
        wrapper.chmod(0o755)
        self.folder = folder
        self.environment = {
            **os.environ,
            "PATH": f"{wrapper.parent}:{os.environ['PATH']}",
            "MANUAL_PROGRAM": os.path.abspath(PROGRAM),
        }
        self.daemon = None
        self.displays = []
        self.outputs = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for display in self.displays:
            display.kill()
            display.communicate()
        if self.daemon:
            self.daemon.terminate()
            finish(self.daemon)

    def type(self, lines):
        """As a reader does, it lets a background job get ready before it goes on."""
        for line in lines:
            command = line.split(" #")[0].strip()
            if command.startswith("boldloop serve"):
                assert command.endswith("&"), command
                self.daemon = self._start(command)
                ready = self.daemon.stdout.readline()
                assert ready.startswith("grpc "), self.daemon.stderr.read()
                self.environment["MANUAL_SERVER"] = ready.split()[1]
            elif command.endswith("&"):
                self.displays.append(self._start(command))
                assert self.displays[-1].stderr.readline().startswith("Listening"), command
            elif command:
                self.outputs[command] = finish(self._start(command))[0]

    def wait_for_displays(self):
        while self.displays:
            finish(self.displays.pop())

    def output_of(self, words):
        """What the one command with these words printed."""
        (output,) = (text for command, text in self.outputs.items() if words in command)
        return output

    def _start(self, command):
        return subprocess.Popen(
            ["bash", "-c", "exec " + command.removesuffix("&")],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


def accuracy_in(evaluation, served="without a schedule"):
    return float(re.search(rf"{served}: balanced accuracy ([\d.]+)", evaluation)[1])
