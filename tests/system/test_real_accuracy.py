import pytest

import images
from program import SANITIZED, Daemon, balanced_accuracy, failure, finish, rows, run, run_json


def test_svm_on_decnef_and_its_shuffles(decnef):
    result = run_json(
        "evaluate",
        *decnef.runs,
        "--classifier",
        "svm",
        "--classes",
        "dog,noise,scissors",
        "--permutations",
        100
    )
    assert result["balanced_accuracy"] >= 0.90
    assert result["chance"] == pytest.approx(1 / 3)
    assert result["permutations"]["mean_accuracy"] == pytest.approx(1 / 3, abs=0.03)


def test_auto_on_decnef_scores_what_decoding_gives(decnef):
    result = run_json("evaluate", *decnef.runs)
    assert result["classifier"] == "auto" and result["balanced_accuracy"] >= 0.921
    tables = [rows(run("decode", *pair)) for pair in zip(decnef.models, decnef.runs)]
    assert balanced_accuracy(decnef.runs, tables) == pytest.approx(result["balanced_accuracy"])


def test_haxby_accuracy_on_one_slice(data):
    result = run_json(
        "evaluate",
        *sorted(data.glob("haxby/*_bold.nii*")),
        "--label-delay",
        0,
        "--classifier",
        "svm",
        "--mask",
        data / "haxby/mask.nii.gz",
        "--permutations",
        30
    )
    assert result["balanced_accuracy"] >= 0.55
    assert result["permutations"]["mean_accuracy"] == pytest.approx(0.125, abs=0.03)


def test_serving_equals_decoding_over_a_session(decnef, tmp_path):
    with Daemon(decnef.models[2], tmp_path) as daemon:
        live = [row for bold in decnef.runs for row in rows(daemon.stream(bold))]
    assert len(live) == 3 * 209
    assert live == rows(run("decode", decnef.models[2], *decnef.runs))


def test_another_person_is_refused(decnef, tmp_path):
    for model in decnef.models:
        assert "another person's head" in failure("decode", model, decnef.stranger)
    with Daemon(decnef.models[0], tmp_path) as daemon:
        display = daemon.listen()
        assert "another person's head" in finish(daemon.send(decnef.stranger), 1)[1]
        assert [row["label"] for row in rows(finish(display, 1)[0])] == ["n/a"] * 8


def test_a_mirrored_scan_is_refused(decnef, tmp_path):
    voxels, affine = images.load(decnef.runs[2])
    mirrored = images.save(tmp_path / "mirrored.nii", voxels[::-1, ..., :12], affine)
    assert "mirror image" in failure("decode", decnef.models[2], mirrored)


def test_a_run_of_the_wrong_shape_is_refused(decnef, data):
    for bold in [next(data.glob("haxby/*_bold.nii*")), *data.glob("nifti/in/*")]:
        assert bold.name in failure("decode", decnef.models[0], bold)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own memory")
def test_memory_stays_low_and_flat_over_5000_volumes(decnef, tmp_path):
    with Daemon(decnef.models[2], tmp_path) as daemon:
        used = []
        for _ in range(24):
            finish(daemon.send(decnef.runs[2]))
            used.append(daemon.memory_mb())
        assert daemon.memory_mb("VmHWM") < 250
    # How full the bounded queues get varies from run to run; a leak would raise every later run.
    assert min(used[-8:]) < max(used[:8]) + 10
