"""Region feedback on a real neurofeedback run, from the files that its scanner exported."""

import numpy as np
import pytest

import images
from program import Daemon, finish, rows, run
from studies import column, feedback_tables, opennft_study, regulation_effect
from validator import assert_valid


@pytest.fixture(scope="module")
def recorded(data, opennft, tmp_path_factory):
    folder = tmp_path_factory.mktemp("regions")
    (folder / "export").mkdir()
    with Daemon(opennft_study(data, folder), folder, "--watch", folder / "export") as daemon:
        daemon.session("open", "1")
        daemon.session("start", "nfb")
        display = daemon.listen()
        run("send", opennft.folder, "--to", folder / "export", "--speed", "max")
        while daemon.last_run()["volumes"] < 155:
            assert display.poll() in (None, 0)
        daemon.session("stop")
        finish(display)
    return daemon.data


@pytest.mark.parametrize("name, file", [("left", "lROI_1.nii"), ("right", "rROI_2.nii")])
def test_regions_follow_scipy_and_rise_in_regulation(data, opennft, recorded, name, file):
    (table,) = feedback_tables(recorded).values()
    mask, affine = images.load(data / "opennft" / file)
    points = images.positions(mask.shape, affine)[mask > 0]
    # The masks' reference goes first, so that offline realignment is to it.
    reference = images.load(data / "opennft/roi_reference.nii")[0]
    voxels = images.on_grid_of(opennft.nifti, data / "opennft/roi_reference.nii")
    series = images.save(
        recorded / f"{name}.nii", np.concatenate([reference[..., None], voxels], axis=3), affine
    )
    motion = rows(run("realign", series, "--reference-volume", 0))[1:]
    moves = [
        images.head_motion([float(cell) for cell in list(row.values())[:6]], mask.shape, affine)
        for row in motion
    ]
    expected = np.array(
        [
            images.sample(voxels[..., i], np.linalg.inv(move) @ affine, points).mean()
            for i, move in enumerate(moves)
        ]
    )
    ours = column(table, f"region_{name}")
    known = np.isfinite(ours)
    print(
        name,
        known.sum(),
        np.corrcoef(ours[known], expected[known])[0, 1],
        regulation_effect(table, name),
    )
    assert known.sum() > 140 and np.corrcoef(ours[known], expected[known])[0, 1] > 0.97
    assert regulation_effect(table, name) > 0.4


def test_its_record_replays_exactly(recorded):
    (session,) = recorded.glob("*_sub-*")
    assert rows(run("session", "replay", session))[0]["differing_volumes"] == "0"


def test_the_bids_validator_accepts_it(recorded):
    assert_valid(recorded / "bids")


def test_a_template_region_is_warped_once_and_then_carries_over(data, decnef, tmp_path):
    template = next(data.glob("templates/*brain_2mm*"))
    voxels, affine = images.load(template)
    ball = np.linalg.norm(images.positions(voxels.shape, affine) - [-38, -22, 30], axis=3) < 9
    mask = images.save(tmp_path / "ball.nii", ball.astype(np.uint8), affine)
    study = tmp_path / "study.toml"
    study.write_text(
        f"""
        name = "Template"
        scanner.repetition_time_s = 2
        regions.ball = {{ mask = "{mask}", template = "{template}" }}
        signals.ball.kind = "percent_change"
        conditions.regulate = {{}}
        protocols.feedback.blocks = [{{ rest = 60, regulate = 20 }}]
        """
    )
    # Offline training carries the same mask by its own route. A rise goes where that puts it.
    model, weights = tmp_path / "model", tmp_path / "weights.nii"
    run(
        "train",
        decnef.runs[0],
        "--mask",
        f"mni:{mask}",
        "--mni",
        template,
        "--classifier",
        "lda",
        "--fwhm-mm",
        0,
        "--voxels",
        10000,
        "-o",
        model,
    )
    run("inspect", model, "--weights", weights)
    scan, affine = images.load(decnef.runs[0])
    risen = scan[..., :40].copy()
    risen[images.load(weights)[0].any(axis=3), 32:] *= 1.05
    runs = [
        images.save(tmp_path / f"{i}.nii", each, affine)
        for i, each in enumerate((scan[..., :40], risen))
    ]
    signals = []
    for bold in runs:
        with Daemon(study, tmp_path) as daemon:
            daemon.session("open", "1")
            signals.append(column(daemon.play("feedback", bold), "signal_ball"))
            daemon.session("replay")
            daemon.session("close")
    print("rise seen:", np.nanmean((signals[1] - signals[0])[32:]))
    assert np.nanmean((signals[1] - signals[0])[32:]) > 3
    np.testing.assert_allclose(signals[0][:32], signals[1][:32], atol=0.01)
    assert run("study", "status", "--json", "--data-dir", daemon.data).count("with its warp") == 1
