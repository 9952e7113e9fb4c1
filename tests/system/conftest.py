import os
import shutil
import tarfile
from types import SimpleNamespace

import pytest

import images
from program import DATA, Daemon, run
from shared_files import copy_of
from studies import Head


@pytest.fixture
def tmp_path(tmp_path):
    """Journals and resampled runs are large, so none is kept."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def make_study(folder):
    runs = run("simulate", folder / "data", "--volumes", 80).split()
    run("simulate", folder / "other", "--seed", 2, "--sessions", 1, "--runs", 1, "--volumes", 40)
    run("train", *runs[:2], "-o", folder / "model")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A simulated person on two days, a model of the first day, and a stranger."""
    folder = copy_of(make_study, tmp_path_factory)
    *runs, stranger = sorted(map(str, folder.glob("*/sub-*/*/func/*_bold.nii.gz")))
    yield SimpleNamespace(
        folder=folder / "data",
        yesterday=runs[:2],
        today=runs[2:],
        stranger=stranger,
        model=folder / "model",
    )
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def head(study):
    return Head(study.yesterday[0])


@pytest.fixture
def daemon(study, tmp_path):
    with Daemon(study.model, tmp_path) as started:
        yield started


@pytest.fixture(scope="session")
def data():
    if not DATA.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real scans in {DATA}")
    return DATA


def make_decnef(folder):
    runs = sorted(DATA.glob("decnef/*_bold.nii.gz"))
    for held_out in runs:
        run("train", *(r for r in runs if r != held_out), "-o", folder / held_out.name)


@pytest.fixture(scope="session")
def decnef(data, tmp_path_factory):
    """The three runs, and for each a model trained on the other two."""
    runs = sorted(data.glob("decnef/*_bold.nii.gz"))
    folder = copy_of(make_decnef, tmp_path_factory)
    return SimpleNamespace(
        runs=runs,
        models=[folder / r.name for r in runs],
        stranger=data / "decnef/other_person_8_volumes.nii.gz",
    )


def make_opennft(folder):
    with tarfile.open(DATA / "opennft/dicom.tar.xz") as archive:
        archive.extractall(folder)
    run("convert", folder / "dicom", "-o", folder / "run.nii")
    events = DATA / "opennft/sub-1_task-nfb_events.tsv"
    run("train", folder / "run.nii", "--events", events, "-o", folder / "model")


@pytest.fixture(scope="session")
def opennft(data, tmp_path_factory):
    """The exported run, its conversion, a model trained on that, and the model's decisions."""
    folder = copy_of(make_opennft, tmp_path_factory)
    scan = SimpleNamespace(
        folder=folder / "dicom",
        files=sorted(folder.glob("dicom/*")),
        nifti=folder / "run.nii",
        model=folder / "model",
        events=data / "opennft/sub-1_task-nfb_events.tsv",
    )
    scan.decisions = run("decode", scan.model, scan.nifti)
    scan.voxels = images.load(scan.nifti)[0]
    yield scan
    shutil.rmtree(folder)


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "export").mkdir()
    return tmp_path / "export"
