"""Activation maps on simulated runs."""

import shutil

import numpy as np
import pytest
from scipy import linalg

import activation
import images
from activation import METHODS
from program import FIXED, events_of, failure, finish, rows, run, run_json, start

KERNELS = "linear parabolic gaussian inverse bounded-linear square tanh mixed-tanh".split()


def case(folder, seed, strength, **noise):
    rng = np.random.default_rng(seed)
    voxels = activation.synthetic_noise(rng, **noise)
    return activation.write_case(
        folder, voxels, np.ones(voxels.shape[:3], bool), activation.AFFINE, rng, strength
    )


@pytest.mark.parametrize("rho", [0, 0.3, 0.6])
def test_the_glm_has_five_percent_false_positives(tmp_path, rho):
    words = case(tmp_path, 1, 0, shape=(40, 40, 30), volumes=200, rho=rho)
    run(*words, "--fwhm-mm", 0)
    z = images.load(tmp_path / "map.nii")[0]
    rates = np.mean(z > 1.645), np.mean(np.abs(z) > 1.96)
    print(f"rho {rho}: {100 * rates[0]:.1f}% on one side, {100 * rates[1]:.1f}% on both")
    assert 0.04 <= min(rates) and max(rates) <= 0.06


def test_the_glm_is_generalised_least_squares(tmp_path):
    run(*case(tmp_path, 2, 1, shape=(6, 6, 6)), "--fwhm-mm", 0, "--plain-ar1")
    design = np.array(activation.read_design(tmp_path / "map_design-1.tsv").tolist())
    contrast = np.eye(design.shape[1])[0] - np.eye(design.shape[1])[1]
    series = images.load(tmp_path / "case_bold.nii")[0].reshape(-1, len(design)).astype(float)
    for y, t in list(zip(series, images.load(tmp_path / "map_t.nii")[0].ravel()))[::9]:
        rest = y - design @ np.linalg.lstsq(design, y, rcond=None)[0]
        rho = round(rest[1:] @ rest[:-1] / (rest @ rest), 2)
        whiten = np.linalg.inv(np.linalg.cholesky(linalg.toeplitz(rho ** np.arange(len(y)))))
        x = whiten @ design
        beta, squares = np.linalg.lstsq(x, whiten @ y, rcond=None)[:2]
        variance = squares[0] / (len(y) - len(beta)) * contrast @ np.linalg.inv(x.T @ x) @ contrast
        assert t == pytest.approx(contrast @ beta / np.sqrt(variance), abs=0.01)


@pytest.mark.parametrize("method", METHODS, ids=" ".join)
def test_noise_alone_seldom_passes_and_scores_chance(tmp_path, method):
    passed, rates, areas = 0, [], []
    for seed in range(30):
        words = case(tmp_path, seed, 0, shape=(14, 14, 10), networks=10 * (seed % 2))
        result = run_json(*words, "--method", *method, "--min-voxels", 1)
        passed += bool(result["clusters"])
        rates.append(
            np.mean(images.load(tmp_path / "map.nii")[0] > result["thresholds"]["uncorrected"])
        )
        areas.append(result["partial_roc_area"]["truth"])
    print(f"{' '.join(method)}: {passed} of 30 pass; {100 * np.mean(rates):.1f}% uncorrected")
    assert passed <= 5  # At 5%, more would happen once in 300 times.
    assert 0.035 < np.mean(rates) < 0.065 and 0.035 < np.mean(areas) < 0.065


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("way", ["derivative", "pseudo-inverse"])
def test_each_tuned_kernel_finds_the_activation_again(tmp_path, kernel, way):
    words = (
        *case(tmp_path, 3, 1, shape=(16, 16, 10)),
        "--method",
        "kcca",
        "--kernel",
        kernel,
        "--reconstruction",
        way,
    )
    tuned = run_json(*words, "--draws", 12)
    assert tuned["partial_roc_area"]["truth"] > 0.5
    parameters = ",".join(map(repr, tuned["parameters"]))
    fixed = ("--gamma", tuned["gamma"], *([f"--parameters={parameters}"] if parameters else []))
    assert run_json(*words, *fixed)["peak"] == pytest.approx(tuned["peak"], rel=1e-4)


@pytest.mark.parametrize("method", METHODS, ids=" ".join)
def test_the_mask_is_where_the_condition_acts_and_trains_as_it_is(study, tmp_path, method):
    runs = [*study.yesterday, *study.today]
    truth = next(study.folder.glob("derivatives/truth/*/ses-1/*/*run-1*faces*"))
    words = (
        "--contrast",
        "faces - (places + tools) / 2",
        "--method",
        *method,
        "-o",
        tmp_path / "faces.nii.gz",
    )
    result = run_json(
        "map", *runs, *words, "--truth", f"{truth}:0.3", "--grey-matter", f"{truth}:0.05"
    )
    assert (
        result["partial_roc_area"]["truth"] > 0.9 > result["partial_roc_area"]["grey_matter"] > 0.3
    )
    labels, response = images.load(tmp_path / "faces_mask.nii.gz")[0], images.load(truth)[0]
    table = rows((tmp_path / "faces_clusters.tsv").read_text())
    assert [int(row["voxels"]) for row in table] == list(
        np.bincount(labels.astype(int).ravel())[1:]
    )
    assert sorted(np.sign(float(row["peak_x"])) for row in table) == [-1, 1]
    assert np.mean(response[labels > 0] > 0.05) > 0.9
    mask = tmp_path / "faces_mask.nii.gz"
    train = ("train", *study.yesterday, *FIXED, "-o", tmp_path / "model", "--force")
    assert run_json(*train, "--mask", mask)["mask_voxels"] == (labels > 0).sum()
    assert run_json(*train, "--mask", f"{mask}:2")["mask_voxels"] == (labels == 2).sum()


def test_mistakes_are_named(study, tmp_path):
    bold = shutil.copy(study.yesterday[0], tmp_path / "x_bold.nii.gz")
    clean = events_of(study.yesterday[0]).read_text()
    events_of(bold).write_text(clean)
    words = ("map", bold, "-o", tmp_path / "map.nii", "--force", "--contrast")
    assert 'called "cats". The conditions are faces, places, tools' in failure(
        *words, "faces - cats"
    )
    assert "sum to 1" in finish(start(*words, "faces + places - tools"))[1]
    assert "need --method kcca" in failure(*words, "faces", "--method", "glm", "--kernel", "tanh")
    assert "takes 2 --parameters" in failure(
        *words, "faces", "--method", "kcca", "--kernel", "tanh", "--parameters", 1
    )
    assert "one of the inputs" in failure("map", bold, "-o", bold, "--force", "--contrast", "faces")
    assert "first run's head" in failure(*words, "faces", study.stranger)
    assert "same voxels" in failure(*words, "faces", study.yesterday[0])

    every = "".join(line.rsplit("\t", 1)[0] + "\tpicture\n" for line in clean.splitlines()[1:])
    events_of(bold).write_text(clean + every)
    assert "rank deficient: 'tools' cannot be told from faces, picture, places" in failure(
        *words, "faces - tools"
    )
    peak = run_json(*words, "faces - tools", "--ignore", "picture")["peak"]
    events_of(bold).write_text(clean + "".join(clean.splitlines(True)[1:3]))
    assert run_json(*words, "faces - tools")["peak"] == peak
    assert "one of the inputs" in failure(*words, "faces", "--mask", tmp_path / "map_mask.nii")
    events_of(bold).write_text(clean + "-100\t900\talways\n")
    assert "'always' cannot be told from the baseline" in failure(*words, "faces")
    events_of(bold).write_text(clean + "170\t10\tlate\n")
    assert "no run holds every condition" in failure(*words, "late - faces")
    assert (tmp_path / "map.nii").exists()


def test_a_run_that_barely_holds_the_contrast_does_no_harm(study, tmp_path):
    bold = shutil.copy(study.today[0], tmp_path / "x_bold.nii.gz")
    events_of(bold).write_text("onset\tduration\ttrial_type\n16\t16\ttools\n156\t16\tfaces\n")
    words = (
        "--contrast",
        "faces - tools",
        "--method",
        "glm",
        "-o",
        tmp_path / "map.nii",
        "--force",
    )
    with_it = run_json("map", *study.yesterday, bold, *words)
    assert with_it["runs"] == 3
    assert with_it["peak"] > 0.95 * run_json("map", *study.yesterday, *words)["peak"]
    assert not (tmp_path / "map_design-3.tsv").exists()
    assert run_json("map", study.yesterday[0], *words[:2], *words[4:])["method"] == "kcca"
    assert not (tmp_path / "map_t.nii").exists()
