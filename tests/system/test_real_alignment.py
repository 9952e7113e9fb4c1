"""Each held-out run is changed, and served with the model of the other two."""

import shutil

import nibabel as nib
import numpy as np
import pytest

import images
from program import CLASSIFIERS, Daemon, balanced_accuracy, rows, run


def moved(millimetres, degrees):
    def change(voxels, affine):
        move = images.movement(images.centre(voxels.shape, affine), millimetres, degrees)
        return images.resampled(voxels, affine, move, voxels.shape[:3], affine), affine, move

    return change


def other_voxel_size(voxels, affine):
    shape = (76, 76, 42)
    finer = affine @ np.diag([2.5 / 3, 2.5 / 3, 2.8 / 3.5, 1])
    finer[:3, 3] += images.centre(voxels.shape, affine) - images.centre(shape, finer)
    return images.resampled(voxels, affine, np.eye(4), shape, finer), finer, np.eye(4)


def reordered(axes):
    def change(voxels, affine):
        image = nib.Nifti1Image(voxels, affine).as_reoriented(np.array(axes))
        return np.asarray(image.dataobj), image.affine, np.eye(4)

    return change


def brighter(voxels, affine):
    return 1.7 * voxels, affine, np.eye(4)


def serve(model, bolds, folder):
    """The last run's table, and where the session put the model in it."""
    with Daemon(model, folder) as daemon:
        tables = [daemon.stream(bold, "--session", "one") for bold in bolds]
        return rows(tables[-1]), daemon.sessions()[0]["runs"][-1]["alignment"]


def transform_of(alignment):
    return np.vstack([np.reshape(alignment["model_to_reference"], (3, 4)), [0, 0, 0, 1]])


@pytest.fixture(scope="module")
def unchanged(decnef, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unchanged")
    return [serve(model, [bold], folder) for model, bold in zip(decnef.models, decnef.runs)]


@pytest.mark.parametrize(
    "change, in_session",
    [
        pytest.param(moved(15, 10), False, id="15 mm and 10 degrees"),
        pytest.param(other_voxel_size, False, id="other voxel size"),
        pytest.param(reordered([[0, -1], [1, 1], [2, -1]]), False, id="flipped"),
        pytest.param(reordered([[2, 1], [0, -1], [1, 1]]), False, id="permuted"),
        pytest.param(brighter, False, id="gain 1.7"),
        pytest.param(moved(3, 0), True, id="3 mm between runs"),
        pytest.param(moved(8, 0), True, id="8 mm between runs"),
        pytest.param(moved(20, 0), True, id="20 mm between runs"),
    ],
)
def test_accuracy_and_transform_survive(decnef, unchanged, tmp_path, change, in_session):
    tables, errors = [], []
    for model, bold, (_, before) in zip(decnef.models, decnef.runs, unchanged):
        voxels, affine = images.load(bold)
        changed, new_affine, move = change(voxels, affine)
        path = images.save(tmp_path / "changed.nii", changed, new_affine)
        earlier = [images.save(tmp_path / "earlier.nii", voxels[..., :20], affine)] * in_session
        table, after = serve(model, [*earlier, path], tmp_path)
        assert after["registered"]
        tables.append(table)
        errors.append(
            images.mean_distance_mm(
                transform_of(after), move @ transform_of(before), voxels[..., 5], affine
            )
        )
    accuracy = balanced_accuracy(decnef.runs, tables)
    print(f"accuracy {accuracy:.3f}, transform errors {np.round(errors, 2)} mm")
    assert accuracy >= balanced_accuracy(decnef.runs, [table for table, _ in unchanged]) - 0.03
    assert max(errors) < 0.3


@pytest.fixture(scope="module")
def moved_runs(decnef, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved")
    yield [
        images.save(folder / bold.stem, *moved(15, 10)(*images.load(bold))[:2])
        for bold in decnef.runs
    ]
    shutil.rmtree(folder)


@pytest.mark.parametrize("words", CLASSIFIERS[:-1], ids=" ".join)
def test_a_moved_head_costs_each_classifier_little(decnef, moved_runs, tmp_path, words):
    tables = []
    for bold, moved_run in zip(decnef.runs, moved_runs):
        others = [other for other in decnef.runs if other != bold]
        run("train", *others, "--classifier", *words, "-o", tmp_path / "model", "--force")
        tables.append([rows(run("decode", tmp_path / "model", each)) for each in (bold, moved_run)])
    before, after = (balanced_accuracy(decnef.runs, each) for each in zip(*tables))
    print(f"{words[0]}: accuracy {before:.3f}, moved {after:.3f}")
    assert after >= before - 0.03
