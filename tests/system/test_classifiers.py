"""Each classifier from training to the daemon, on simulated runs."""

import os
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest

import images
from program import (
    CLASSIFIERS,
    Daemon,
    balanced_accuracy,
    events_of,
    failure,
    finish,
    rows,
    run,
    run_json,
    start,
    true_labels,
)

QUICK = ("--fwhm-mm", 4, "--drift-s", 120)


@pytest.mark.parametrize("words", CLASSIFIERS, ids=" ".join)
def test_serving_equals_decoding_and_probabilities_are_calibrated(study, tmp_path, words):
    run("train", *study.yesterday, "--classifier", *words, *QUICK, "-o", tmp_path / "model")
    table = run("decode", tmp_path / "model", study.today[0])
    with Daemon(tmp_path / "model", tmp_path) as daemon:
        assert daemon.stream(study.today[0]) == table
    accuracy = balanced_accuracy(study.today[:1], [rows(table)])
    assert accuracy > 0.55
    confidence = np.mean(
        [
            float(row["probability_" + row["label"]])
            for row, truth in zip(rows(table), true_labels(study.today[0], 80))
            if truth
        ]
    )
    assert confidence == pytest.approx(accuracy, abs=0.35)


def test_the_printed_options_pin_autos_choice_on_any_number_of_cores(study, tmp_path):
    options = run_json("inspect", study.model)["options"].split()
    one_core = {min(os.sched_getaffinity(0))}
    finish(
        start(
            "train",
            *study.yesterday,
            *options,
            "-o",
            tmp_path / "model",
            preexec_fn=lambda: os.sched_setaffinity(0, one_core),
        )
    )
    assert run("decode", tmp_path / "model", study.today[0]) == run(
        "decode", study.model, study.today[0]
    )


def test_regression_predicts_a_column_live(study, tmp_path):
    amounts = {"faces": 10, "places": 20.5, "tools": 30}
    bolds = [shutil.copy(bold, tmp_path) for bold in study.yesterday]
    for source, bold in zip(study.yesterday, bolds):
        lines = [
            f"{e['onset']};{e['duration']};{amounts[e['trial_type']]}\n".replace(".", ",")
            for e in rows(events_of(source).read_text())
        ]
        events_of(bold).write_text("onset;duration;Rating\n" + "".join(lines))
    words = (*bolds, "--classifier", "svr", "--target", "rating", *QUICK)
    assert run_json("evaluate", *words)["correlation"] > 0.5
    run("train", *words, "-o", tmp_path / "model")
    table = run("decode", tmp_path / "model", study.today[0])
    with Daemon(tmp_path / "model", tmp_path) as daemon:
        assert daemon.stream(study.today[0]) == table
    errors = [
        float(row["value"]) - amounts[truth]
        for row, truth in zip(rows(table), true_labels(study.today[0], 80))
        if truth
    ]
    assert np.sqrt(np.mean(np.square(errors))) < 6

    # In a study, the default range would leave its bar full.
    text = """name = "Rating"
        scanner.repetition_time_s = 2
        models.main.file = "model"
        conditions.regulate = {}
        protocols.feedback.blocks = { rest = 20, regulate = 20 }
        signals.rating.kind = "decision"
        """
    pilot = ("decode", "--study", tmp_path / "s.toml", "--protocol", "feedback", study.today[0])
    (tmp_path / "s.toml").write_text(text)
    assert "predicts 10 to 30" in failure(*pilot)
    (tmp_path / "s.toml").write_text(text + "signals.rating.range = [10, 30]")
    assert any(row["feedback"] != "n/a" for row in rows(run(*pilot)))
    assert "not a number" in failure(
        "train", *study.yesterday, "--classifier", "svr", "-o", tmp_path / "x"
    )


def test_3dsvm_label_files_equal_events(study, tmp_path):
    words = []
    for i, bold in enumerate(study.yesterday):
        codes = [
            {"faces": 1, "places": 2, "tools": 3, None: 9999}[t] for t in true_labels(bold, 80)
        ]
        (tmp_path / f"{i}.1D").write_text("# labels\n" + "".join(f" {code}\r\n" for code in codes))
        words += ["--labels", tmp_path / f"{i}.1D"]
    common = ("evaluate", *study.yesterday, "--classifier", "lda", *QUICK)
    assert run_json(*common, *words)["confusion"] == run_json(*common)["confusion"]
    (tmp_path / "0.1D").write_text("1\n2\n")
    assert "80 volumes" in failure(*common, *words)


def test_an_exported_map_imports_to_the_same_decisions(study, tmp_path):
    run(
        "train",
        *study.yesterday,
        "--classifier",
        "svm",
        "--classes",
        "faces,tools",
        *QUICK,
        "-o",
        tmp_path / "own",
    )
    run(
        "inspect",
        tmp_path / "own",
        "--weights",
        tmp_path / "w.nii",
        "--reference",
        tmp_path / "r.nii",
    )
    words = (
        "import",
        tmp_path / "w.nii",
        "--reference",
        tmp_path / "r.nii",
        "--classes",
        "faces,tools",
        "--drift-s",
        120,
        "-o",
        tmp_path / "imported",
        "--force",
    )
    found = []
    for model, bias in (("own", 0), ("imported", 0), ("imported", -0.5)):
        run(*words, f"--bias={bias}")
        table = rows(run("decode", tmp_path / model, study.today[0]))
        found.append(np.array([float(row["decision_faces"]) for row in table[10:]]))
    assert np.ptp(found[0] - found[1]) < 1e-3
    assert np.allclose(found[2], found[1] - 0.5, atol=1e-5)
    assert "outweigh" in failure(*words, "--bias", 5000)
    run("train", *study.yesterday, "--classifier", "svm", *QUICK, "-o", tmp_path / "pairs")
    run("inspect", tmp_path / "pairs", "--weights", tmp_path / "w.nii", "--force")
    assert "do not each stand for a class" in failure(*words)


def test_regions_narrow_the_mask_and_the_predictive_map_lies_in_them(study, tmp_path):
    relative = str(Path(study.yesterday[0]).relative_to(study.folder))
    truth = study.folder / "derivatives/truth" / relative.replace("bold", "label-faces_probseg")
    response, affine = images.load(truth)
    nib.Nifti1Image((response > 0.01).astype(np.uint8), affine).to_filename(tmp_path / "region.nii")
    summary = run_json(
        "train",
        *study.yesterday,
        "--classes",
        "faces,places+tools",
        *QUICK,
        "--regions",
        tmp_path / "region.nii",
        "--classifier",
        "rs-sbc",
        "--members",
        10,
        "--predictive-map",
        tmp_path / "map.nii",
        "--map-repeats",
        3,
        "-o",
        tmp_path / "m",
    )
    assert 100 < summary["mask_voxels"] <= (response > 0.01).sum() * 1.05
    assert response.flat[np.argmax(images.load(tmp_path / "map.nii")[0])] > 0.3


def test_a_comparison_with_its_page(study, tmp_path):
    bolds = [shutil.copy(bold, tmp_path) for bold in study.yesterday]
    for source, bold in zip(study.yesterday, bolds):
        events_of(bold).write_text(events_of(source).read_text().replace("faces", "<script>"))
    result = run_json(
        "evaluate", *bolds, "--classifier", "lda,svm-rbf", *QUICK, "--html", tmp_path / "page.html"
    )
    assert [each["classifier"] for each in result["classifiers"]] == ["lda", "svm-rbf"]
    for each in result["classifiers"]:
        assert each["interval"][0] <= each["balanced_accuracy"] <= each["interval"][1]
        assert each["auc"] > 0.8 and each["p_value"] < 0.05 and len(each["folds"]) == 2
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "http" not in page
    assert page.count("data:image/png") == 4


def test_motion_that_follows_the_task_is_reported(study, tmp_path):
    bolds = []
    for bold in study.yesterday:
        voxels, affine = images.load(bold)
        for i, truth in enumerate(true_labels(bold, 80)):
            axis = {"faces": 0, "places": 1, "tools": 2}.get(truth)
            if axis is not None:
                voxels[..., i] += 0.12 * (np.roll(voxels[..., i], 1, axis) - voxels[..., i])
        bolds.append(images.save(tmp_path / Path(bold).stem, voxels, affine))
        shutil.copy(events_of(bold), tmp_path)
    motion = [
        run_json("evaluate", *runs, "--classifier", "lda", *QUICK)["motion_only"]
        for runs in (bolds, study.yesterday)
    ]
    assert motion[0]["above_chance"] and motion[0]["balanced_accuracy"] > 0.8
    assert motion[1]["balanced_accuracy"] < 0.6
