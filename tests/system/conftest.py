import os
import shutil
from types import SimpleNamespace

import pytest

from program import DATA, Daemon, run


@pytest.fixture
def tmp_path(tmp_path):
    """Journals and resampled runs are large, so none is kept."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A simulated person on two days, a model of the first day, and a stranger."""
    folder = tmp_path_factory.mktemp("study")
    runs = run("simulate", folder / "data", "--volumes", 80).split()
    stranger = run("simulate", folder / "other", "--seed", 2, "--sessions", 1, "--runs", 1,
                   "--volumes", 40).strip()
    run("train", *runs[:2], "-o", folder / "model")
    yield SimpleNamespace(folder=folder / "data", yesterday=runs[:2], today=runs[2:],
                          stranger=stranger, model=folder / "model")
    shutil.rmtree(folder)


@pytest.fixture
def daemon(study, tmp_path):
    with Daemon(study.model, tmp_path) as started:
        yield started


@pytest.fixture(scope="session")
def data():
    if not DATA.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real scans in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def decnef(data, tmp_path_factory):
    """The three runs, and for each a model trained on the other two."""
    runs = sorted(data.glob("decnef/*_bold.nii.gz"))
    folder = tmp_path_factory.mktemp("decnef")
    for held_out in runs:
        run("train", *(r for r in runs if r != held_out), "-o", folder / held_out.name)
    return SimpleNamespace(runs=runs, models=[folder / r.name for r in runs],
                           stranger=data / "decnef/other_person_8_volumes.nii.gz")
