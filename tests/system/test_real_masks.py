"""Masks from other spaces, on a head made from the MNI brain by a known warp."""

import shutil
from types import SimpleNamespace

import nibabel as nib
import numpy as np
import pytest
from scipy import ndimage

import images
from program import FIXED, events_of, failure, finish, run, run_json, start

AMYGDALAE = {18: (-24, -4, -18), 54: (24, -4, -18)}


@pytest.fixture(scope="module")
def head(data, tmp_path_factory):
    """A BIDS person with a T1 that has a scalp, an EPI run 12 mm from it, and an MNI atlas."""
    folder = tmp_path_factory.mktemp("head")
    mni = data / "templates/mni152_2009a_sym_T1_brain_2mm.nii.gz"
    t1, affine = images.load(mni)
    at = images.positions(t1.shape, affine)
    atlas = sum(
        label * (np.linalg.norm(at - centre, axis=3) < 7.5) for label, centre in AMYGDALAE.items()
    )
    to_mni = (at + images.smooth_shifts(t1.shape, affine, 1, 4, 22)) * 1.12 + [0, 2, 0]
    t1, true = images.sample(t1, affine, to_mni) / t1.max(), images.sample(atlas, affine, to_mni, 0)
    outside = 2 * ndimage.distance_transform_edt(t1 < 0.05)
    (folder / "sub-1/anat").mkdir(parents=True)
    (folder / "sub-1/func").mkdir()
    t1_affine = images.movement(np.zeros(3), 12, 8) @ affine
    images.save(
        folder / "sub-1/anat/sub-1_T1w.nii", t1 + 1.0 * ((outside > 5) & (outside < 11)), t1_affine
    )

    epi = ndimage.gaussian_filter(np.where(t1 > 0.05, 1500 - 800 * t1, 0), 0.8)
    scan_affine = nib.affines.from_matvec(3 * np.eye(3), [-93, -120, -66])
    volume = images.sample(epi, affine, images.positions((63, 70, 50), scan_affine))
    noise = np.random.default_rng(0).normal(30, 9, (*volume.shape, 40))
    bold = images.save(
        folder / "sub-1/func/sub-1_task-x_bold.nii",
        (volume[..., None] + noise).astype("f4"),
        scan_affine,
    )
    blocks = "".join(f"{6 + 8 * i}\t8\t{'ab'[i % 2]}\n" for i in range(8))
    events_of(bold).write_text("onset\tduration\ttrial_type\n" + blocks)
    yield SimpleNamespace(
        bold=bold,
        mni=mni,
        atlas=images.save(folder / "atlas.nii", atlas.astype("i2"), affine),
        t1=folder / "sub-1/anat/sub-1_T1w.nii",
        in_t1=images.save(folder / "in_t1.nii", (true == 18).astype("u1"), t1_affine),
        centres={label: at[true == label].mean(axis=0) for label in AMYGDALAE},
    )
    shutil.rmtree(folder)


def placed(folder, *words):
    """The centre of a model's voxels, its summary, and the log."""
    model = folder / "model"
    fixed = ("--classifier", "lda", "--fwhm-mm", 0, "--drift-s", "inf", "--voxels", 100000)
    log = finish(start(*words, *fixed, "-o", model, "--force"))[1]
    summary = run_json("inspect", model, "--weights", folder / "w.nii", "--force")
    weights, affine = images.load(folder / "w.nii")
    return images.positions(weights.shape, affine)[weights[..., 0] != 0].mean(axis=0), summary, log


def test_mni_labels_travel_through_the_t1_or_straight(head, tmp_path):
    alone = shutil.copy(head.bold, tmp_path)
    shutil.copy(events_of(head.bold), tmp_path)
    for bold, way in ((head.bold, "through the T1"), (alone, "to the EPI")):
        for label, true in head.centres.items():
            centre, summary, log = placed(
                tmp_path, "train", bold, "--mask", f"mni:{head.atlas}:{label}", "--mni", head.mni
            )
            print(f"{way}, label {label}: {np.linalg.norm(centre - true):.1f} mm off")
            assert way in log and np.linalg.norm(centre - true) < 2
    (report,) = summary["provenance"]["masks"]
    assert report["name"] == "atlas.nii:54" and report["coverage"] == 1
    assert 90 < report["tsnr"] < 150  # About 1,000 over noise of 9, a little smoothed.


def test_a_mask_is_never_taken_for_one_of_another_space(head, tmp_path):
    train = ("train", head.bold, *FIXED, "-o", tmp_path / "model")
    assert "Declare its space" in failure(*train, "--mask", head.atlas)
    cropped = nib.load(head.atlas).slicer[20:50, 50:80, 15:40]
    for name, words in (("roi_MNI.nii", ()), ("roi.nii", ("--mni", head.mni))):
        cropped.to_filename(tmp_path / name)
        assert "Declare its space" in failure(*train, "--mask", tmp_path / name, *words)
    assert "needs --mni" in failure(*train, "--mask", f"mni:{head.atlas}")
    assert "label 17" in failure(*train, "--mask", f"mni:{head.atlas}:17", "--mni", head.mni)
    assert "not a mask" in failure(*train, "--mask", f"talairach:{head.atlas}")
    assert "no such space" in failure(*train, "--mask", f"template:{head.atlas}")


def test_probabilities_and_dropout(head, tmp_path):
    voxels, affine = images.load(head.bold)
    distance = np.linalg.norm(images.positions(voxels.shape, affine) - [0, -20, 10], axis=3)
    shares = np.exp(-((distance / 12) ** 2)).astype("f4")
    for scale in (1, 100):
        mask = images.save(tmp_path / "p.nii", scale * shares, affine)
        summary = placed(tmp_path, "train", head.bold, "--mask", f"{mask}:0.25")[1]
        assert summary["mask_voxels"] == (shares >= 0.25).sum()
    whole = images.save(tmp_path / "whole.nii", np.round(100 * shares), affine)
    for text in (f"{whole}:25", f"native:{whole}"):
        assert "FILE:25%" in failure("train", head.bold, "--mask", text, "-o", tmp_path / "x")
    assert (
        placed(tmp_path, "train", head.bold, "--mask", f"{mask}:25%")[1]["mask_voxels"]
        == summary["mask_voxels"]
    )
    voxels[distance < 13] *= 0.1
    dark = images.save(tmp_path / "dark.nii", voxels, affine)
    assert "dropout" in failure(
        "train",
        dark,
        "--events",
        events_of(head.bold),
        "--mask",
        f"{mask}:0.25",
        "-o",
        tmp_path / "x",
    )


def test_a_mask_travels_from_a_model_of_another_day(study, tmp_path):
    run("inspect", study.model, "--reference", tmp_path / "reference.nii")
    reference, affine = images.load(tmp_path / "reference.nii")
    truths = [
        next(study.folder.glob(f"derivatives/truth/*/ses-{day}/*/*run-1*faces*")) for day in (1, 2)
    ]
    at = images.positions(reference.shape, affine)
    yesterday, today = ((images.load(path)[0] > 0.2) & (at[..., 0] > 0) for path in truths)
    mask = images.save(tmp_path / "mask.nii", yesterday.astype("u1"), affine)
    centre = placed(tmp_path, "train", study.today[0], "--mask", f"{study.model}:{mask}")[0]
    assert np.linalg.norm(at[yesterday].mean(axis=0) - at[today].mean(axis=0)) > 3
    assert np.linalg.norm(centre - at[today].mean(axis=0)) < 1.5  # Half a voxel.


def test_a_cohort_template_keeps_its_way_to_mni(head, tmp_path):
    people = tmp_path / "people"
    voxels, affine = images.load(head.bold)
    for person in (1, 2):
        (people / f"sub-{person}/func").mkdir(parents=True)
        noise = np.random.default_rng(person).normal(0, 5, voxels.shape).astype("f4")
        bold = images.save(
            people / f"sub-{person}/func/sub-{person}_task-x_bold.nii", voxels + noise, affine
        )
        shutil.copy(events_of(head.bold), events_of(bold))
    (people / "dataset_description.json").write_text("{}")
    group = ("group", people, "--work-dir", tmp_path / "work", "--mask", f"mni:{head.atlas}:18")
    assert "needs --mni" in failure(*group, "-o", tmp_path / "x")
    centre, summary, _ = placed(tmp_path, *group, "--mni", head.mni)
    assert summary["has_mni_transform"]
    run("inspect", tmp_path / "model", "--reference", tmp_path / "template.nii")
    template, template_affine = images.load(tmp_path / "template.nii")
    origin = images.positions(template.shape, template_affine)[template > 0].mean(axis=0)
    own = images.positions(voxels.shape, affine)[voxels[..., 0] > 500].mean(axis=0)
    assert np.linalg.norm((centre - origin) - (head.centres[18] - own)) < 3

    centre = placed(tmp_path, *group, "--template", head.mni)[0]
    assert np.linalg.norm(centre - AMYGDALAE[18]) < 1

    # A lesion that was drawn on the T1 lands on the same amygdala.
    adapt = (
        "adapt",
        tmp_path / "model",
        head.bold,
        "-o",
        tmp_path / "own",
        "--lesion",
        f"native:{head.in_t1}",
    )
    assert "the lesion takes" in failure(*adapt, "--t1", head.t1)
    assert run_json(*adapt)["lesion_weight"] < 0.3
