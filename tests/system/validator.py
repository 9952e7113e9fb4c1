"""The BIDS project's own checks."""

import json
import os
import shutil
import subprocess

import pytest
from bids_validator import BIDSValidator


def assert_valid_names(dataset):
    files = [f"/{path.relative_to(dataset)}" for path in dataset.rglob("*") if path.is_file()]
    assert files and [file for file in files if not BIDSValidator().is_bids(file)] == []


def assert_valid(dataset):
    """By the whole validator, which Debian does not have."""
    if not shutil.which("bids-validator"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("bids-validator is not on the PATH")
    result = subprocess.run(["bids-validator", "--json", dataset], capture_output=True, text=True)
    assert json.loads(result.stdout)["issues"]["errors"] == []
    assert result.returncode == 0
