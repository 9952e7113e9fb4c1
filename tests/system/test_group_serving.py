"""A group's model meets someone whom it has never seen."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import io

import images
from program import (
    FIXED,
    Daemon,
    balanced_accuracy,
    events_of,
    failure,
    finish,
    rows,
    run,
    run_json,
    start,
)


def build(folder, kind, *words):
    """Six people make the model. The seventh is new."""
    size = ("--sessions", 1, "--volumes", 100, kind)
    runs = run("simulate", folder / "people", "--subjects", 7, "--runs", 1, *size).split()
    truth = folder / "people/derivatives/truth"
    first_six = "participant_id=" + ",".join(f"0{i}" for i in range(1, 7))
    run(
        "group",
        folder / "people",
        "--select",
        first_six,
        "--template",
        truth / "template.nii.gz",
        "--work-dir",
        folder / "work",
        "-o",
        folder / "model",
        *words,
    )
    return SimpleNamespace(
        model=folder / "model",
        new=runs[6],
        member=runs[0],
        person=folder / "people/sub-07",
        warp=next(truth.glob("sub-07/*_xfm.nii.gz")),
    )


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    folder = tmp_path_factory.mktemp("group")
    yield build(folder, "--cohort")
    shutil.rmtree(folder)


def accuracy(model, bold):
    return balanced_accuracy([bold], [rows(run("decode", model, bold))])


def test_the_daemon_warps_once_and_equals_decode(group, tmp_path):
    with Daemon(group.model, tmp_path) as daemon:
        table = daemon.stream(group.new)
    assert table == run("decode", group.model, group.new)
    assert balanced_accuracy([group.new], [rows(table)]) > 0.85
    assert run("inspect", next(daemon.data.iterdir()), "--decisions") == table


def test_a_short_scan_prepares_the_session_for_that_head_alone(group, tmp_path):
    voxels, affine = images.load(group.new)
    short = images.save(tmp_path / "short.nii", voxels[..., :8], affine)
    shifted = affine.copy()
    shifted[:3, 3] += [5, -6, 4]
    later = images.save(tmp_path / "later.nii", voxels, shifted)
    with Daemon(group.model, tmp_path) as daemon:
        daemon.stream(short, "--session", "one")
        table = rows(daemon.stream(later, "--session", "one"))
        alignment = daemon.sessions()[0]["runs"][1]["alignment"]
    assert np.allclose(alignment["model_to_reference"][3::4], [5, -6, 4], atol=0.3)
    assert balanced_accuracy([group.new], [table]) > 0.85

    assert "another person's head" in failure("decode", group.model, group.member, group.new)
    both = rows(run("decode", group.model, group.member, group.new, "--allow-other-head"))
    assert balanced_accuracy([group.new], [both[100:]]) == accuracy(group.model, group.new)


def test_an_adapted_model_is_that_persons_own(group, tmp_path):
    own = tmp_path / "own"
    summary = run_json("adapt", group.model, group.new, "-o", own, "--picture", tmp_path / "a.png")
    assert summary["adapted"] and summary["lesion_weight"] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert run("decode", own, group.new) == run("decode", group.model, group.new)
    assert "another person's head" in failure("decode", own, group.member)
    assert "already exists" in failure("adapt", group.model, group.new, "-o", own)
    assert "one person's already" in failure("adapt", own, group.new, "-o", tmp_path / "again")
    assert "replace the group's" in failure(
        "adapt", group.model, group.new, "-o", group.model, "--force"
    )


def test_transforms_load_as_ants_lists_them(group, tmp_path):
    """The true warp, split into a field and an affine as ANTs writes them."""
    lps = np.array([-1, -1, 1])
    targets = images.field_targets(group.warp) * lps
    matrix, shift = np.array([[1.05, 0.1, 0], [-0.1, 1, 0], [0, 0, 0.9]]), np.array([9.0, -14, 6])
    before = (targets - shift) @ np.linalg.inv(matrix).T
    affine = images.load(group.warp)[1]
    moves = before - images.positions(before.shape, affine) * lps
    field = images.save(tmp_path / "1Warp.nii.gz", moves[:, :, :, None].astype("f4"), affine)
    numbers = np.append(matrix, shift)
    contents = {"AffineTransform_double_3_3": numbers[:, None], "fixed": np.zeros((3, 1))}
    io.savemat(tmp_path / "0GenericAffine.mat", contents, format="4")
    (tmp_path / "affine.txt").write_text(
        "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\n"
        f"Parameters: {' '.join(map(str, numbers))}\nFixedParameters: 0 0 0\n"
    )
    adapt = ("adapt", group.model, group.new, "-o", tmp_path / "own", "--force")
    for name in ("0GenericAffine.mat", "affine.txt"):
        run(*adapt, "--transform", field, "--transform", tmp_path / name)
        assert accuracy(tmp_path / "own", group.new) > 0.85
    assert "transform's direction" in failure(*adapt, "--transform", field)
    assert "before" in failure(
        *adapt, "--transform", tmp_path / "0GenericAffine.mat", "--transform", field
    )
    (tmp_path / "fsl.mat").write_text("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
    (tmp_path / "cut.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    for name in ("fsl.mat", "cut.h5"):
        assert "of ITK or ANTs" in failure(*adapt, "--transform", tmp_path / name)


def test_a_phantom_is_refused(group, tmp_path):
    bold = images.save(tmp_path / "phantom.nii", *images.phantom(like=group.new))
    assert "does not fit the group's template" in failure("decode", group.model, bold)
    assert "does not fit" in failure("adapt", group.model, bold, "-o", tmp_path / "own")


def test_a_groups_model_goes_on_learning_from_its_patient(group, tmp_path):
    voxels, affine = images.load(group.new)
    first = images.save(tmp_path / "first.nii", voxels[..., :52], affine)
    events = ("--events", events_of(group.new))
    summary = run_json("train", first, *events, "--from", group.model, "-o", tmp_path / "own")
    assert summary["adapted"] and len(summary["provenance"]["runs"]) == 7
    table = rows(run("decode", tmp_path / "own", group.new))
    assert balanced_accuracy([group.new], [table], first_volume=52) > 0.85


def test_a_session_holds_to_the_phase_encoding(group, tmp_path):
    reverse = tmp_path / "reverse.nii.gz"
    shutil.copy(group.new, reverse)
    (tmp_path / "reverse.json").write_text(json.dumps({"PhaseEncodingDirection": "j"}))
    assert "is P>A, but the model's is A>P" in failure("decode", group.model, reverse)
    allowed = run("decode", group.model, reverse, "--allow-phase-encoding")
    assert allowed == run("decode", group.model, group.new)
    with Daemon(group.model, tmp_path) as daemon:
        assert "P>A" in finish(daemon.send(reverse), 1)[1]
        run("session", "allow-phase-encoding", "--reason", "a pilot", *daemon.server)
        assert [row["label"] for row in rows(daemon.stream(reverse))] == [
            row["label"] for row in rows(allowed)
        ]


def test_a_patient_needs_their_side_and_loses_their_lesion(tmp_path):
    stroke = build(tmp_path, "--lesions", "--mirror-by", "affected_side", *FIXED)
    assert "--affected-side" in failure("decode", stroke.model, stroke.new)
    assert "--affected-side" in finish(start("serve", "--model", stroke.model), 1)[1]
    own = tmp_path / "own"
    adapt = ("adapt", stroke.model, stroke.new, "-o", own, "--force")
    assert "--affected-side" in failure(*adapt)
    lesion = next(stroke.person.glob("*/anat/*lesion*"))
    assert "opposite" in failure(*adapt, "--affected-side", "left", "--lesion", lesion)
    summary = run_json(*adapt, "--affected-side", "Right", "--lesion", lesion)
    assert 0 < summary["lesion_weight"] < 0.3 and accuracy(own, stroke.new) > 0.8

    # Nothing in the lesion reaches a decision.
    (voxels, affine), region = images.load(stroke.new), images.load(lesion)[0]
    core = images.eroded(region > 0.5, 2)
    voxels[core] *= np.where(np.arange(100) // 8 % 2, 1.01, 0.99).astype("f4")
    flicker = images.save(tmp_path / "flicker.nii", voxels, affine)
    tables = [rows(run("decode", own, bold)) for bold in (stroke.new, flicker)]
    assert np.mean([a["label"] == b["label"] for a, b in zip(*tables)]) > 0.95

    half = images.positions(region.shape, affine)[..., 0] > 8
    hemisphere = images.save(
        tmp_path / "half.nii", (half & (voxels[..., 5] > 400)).astype("u1"), affine
    )
    with Daemon(own, tmp_path) as daemon:
        daemon.stream(stroke.new)
        live = daemon.sessions()[0]["runs"][0]["alignment"]["lesion_weight"]
    assert live == pytest.approx(summary["lesion_weight"])
    assert (
        run_json(*adapt, "--affected-side", "right", "--lesion", hemisphere)["lesion_weight"]
        > 2 * live
    )

    table = stroke.person.parent / "participants.tsv"
    table.write_text(table.read_text().replace("sub-07\tA\tright", "sub-07\tA\tleft"))
    template = table.parent / "derivatives/truth/template.nii.gz"
    words = (
        "--mirror-by",
        "affected_side",
        "--template",
        template,
        "--work-dir",
        tmp_path / "work",
        *FIXED,
    )
    (wrong,) = run_json("group", table.parent, *words, "-o", tmp_path / "again")["excluded"]
    assert wrong["person"] == "sub-07" and "opposite" in wrong["reason"]
