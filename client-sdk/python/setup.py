"""Compiles the API into a descriptor set, which any version of protobuf can load."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import setup

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"
DESCRIPTORS = HERE / "src/boldloop/api.binpb"
ROLES = ["boldloop/v1/display.proto", "boldloop/v1/scanner.proto"]


def protoc() -> "list[str]":
    if importlib.util.find_spec("grpc_tools"):
        return [sys.executable, "-m", "grpc_tools.protoc"]
    if shutil.which("protoc"):
        return ["protoc"]
    sys.exit("boldloop: the build needs protoc. Install grpcio-tools or protobuf-compiler.")


if (PROTO / ROLES[0]).exists():
    output = f"--descriptor_set_out={DESCRIPTORS}"
    subprocess.run([*protoc(), "-I.", "--include_imports", output, *ROLES], cwd=PROTO, check=True)
elif not DESCRIPTORS.exists():  # A source distribution brings its own.
    sys.exit(
        f"boldloop: {PROTO} is missing. Install from a whole checkout, with pip 21.3 or later."
    )

setup()
