"""What a study measures and sends, against runs with known truth."""

import random
import re
import time

import numpy as np
import pytest

import images
from program import Daemon, finish, generated_messages, rows, run
from raw_client import END, Client
from studies import blocks, column, response


def play(study_file, bold):
    with Daemon(study_file, study_file.parent) as daemon:
        daemon.session("open", "01")
        table = daemon.play("feedback", bold)
        daemon.session("close")
    return table


DECODER = """
[models.main]
file = "sides.model"
[signals.pattern]
kind = "decision"
class = "left"
"""
HELD = "first = [{ rest = 30 }]\nblocks = [{ regulate = 60 }, { rest = 30 }]\nrepeat = 4"
TRIALS = "first = [{ rest = 30 }]\nblocks = [{ regulate = 6 }, { rest = 14 }]\nrepeat = 18"


@pytest.mark.parametrize("schedule, length, period", [(HELD, 60, 90), (TRIALS, 6, 20)])
def test_a_rise_keeps_its_size_to_the_end_of_a_drifting_run(
    head, tmp_path, schedule, length, period
):
    left, right = (blocks(range(first, 200, 64), 16, 110) for first in (16, 48))
    events = "".join(
        f"{onset}\t16\t{('left', 'right')[onset // 32 % 2]}\n" for onset in range(16, 200, 32)
    )
    (tmp_path / "sides_events.tsv").write_text("onset\tduration\ttrial_type\n" + events)
    localiser = head.run(tmp_path / "sides_bold.nii", left, right=right)
    model = tmp_path / "sides.model"
    run("train", localiser, "--classifier", "lda", "--voxels", 500, "-o", model)

    rise = blocks(range(30, 390, period), length, 195)
    bold = head.run(tmp_path / "run.nii", rise, drift=3, seed=1)
    study = head.study(tmp_path, schedule, more=DECODER)
    table = play(study, bold)
    still = play(study, head.run(tmp_path / "still.nii", np.zeros(40), seed=2))
    # What 1% is worth to the decoder shows in a single volume, which no baseline has seen yet.
    single = play(study, head.run(tmp_path / "single.nii", 1.0 * (np.arange(40) == 12), seed=2))
    worth = (column(single, "signal_pattern") - column(still, "signal_pattern"))[12]
    late = np.arange(195) >= 150
    for name, size in (("left", 1), ("pattern", worth)):
        signal = column(table, f"signal_{name}")
        at_rest = np.nanmean(column(still, f"signal_{name}"))
        kept = (signal[late & (rise > 0)].mean() - at_rest) / size
        print(f"{name}, {length} s: kept {kept:.3f}")
        assert 0.9 < kept < 1.1
    assert abs(column(table, "signal_right")[late].mean()) < 0.1


def test_values_come_in_regulation_alone_and_scale_by_the_range(head, tmp_path):
    bold = head.run(tmp_path / "run.nii", 2 * blocks([26, 66], 20, 53))
    table = play(head.study(tmp_path, scanner="dummy_volumes = 3"), bold)
    regulating = blocks([26, 66], 20, 53, delay=0) > 0
    assert [row["condition"] == "regulate" for row in table] == list(regulating)
    feedback, signal = column(table, "feedback"), column(table, "signal_left")
    assert list(np.isfinite(feedback)) == list(regulating)
    np.testing.assert_allclose(feedback[regulating], (signal[regulating] + 1) / 4, atol=1e-5)
    assert column(table, "score")[-1] == pytest.approx(np.nansum(feedback), abs=1e-4)
    # Dummy volumes teach nothing, and the baseline needs 8 s.
    assert [row["status"] for row in table[3:8]] == ["no_baseline"] * 4 + ["ok"]


def test_motion_and_spikes_earn_nothing_and_stay_out_of_the_baseline(head, tmp_path):
    signal = np.zeros(50)
    signal[[7, 14]] = 5  # While the head moves.
    signal[34] = 5
    voxels = head.voxels(signal)
    shift = np.eye(4)
    shift[2, 3] = 0.7
    for volume in (7, 14):
        one = voxels[..., volume : volume + 1]
        one[:] = images.resampled(one, head.affine, shift, one.shape[:3], head.affine)
    bold = images.save(tmp_path / "run.nii", voxels, head.affine)
    table = play(head.study(tmp_path, feedback="spike_sd = 6"), bold)
    flags = {int(row["volume"]): row["flags"] for row in table if row["flags"] != "n/a"}
    assert flags == {**dict.fromkeys([7, 8, 14, 15], "high_motion"), 34: "spike"}
    assert all(table[volume]["feedback"] == "n/a" for volume in flags)
    assert np.nanmax(abs(column(table, "signal_left"))) < 0.25


def test_intermittent_feedback_is_the_mean_of_the_delayed_block(head, tmp_path):
    trial = "{ regulate = 8, wait = 6, show = 2, rest = 8 }"
    schedule = f"first = [{{ rest = 20 }}]\nblocks = [{trial}]\nrepeat = 3"
    more = "[conditions.wait]\n[conditions.show]"
    rise = sum(size * response([20 + 24 * i], 8, 46) for i, size in enumerate((2, 0, 1)))
    means = np.array([rise[blocks([20 + 24 * i], 8, 46) > 0].mean() for i in range(3)])
    study = head.study(tmp_path, schedule, feedback='mode = "intermittent"', more=more)
    table = play(study, head.run(tmp_path / "run.nii", rise))
    sent = {int(row["volume"]): row for row in table if row["feedback"] != "n/a"}
    assert list(sent) == [15, 27, 39]
    assert {row["condition"] for row in sent.values()} == {"regulate"}
    np.testing.assert_allclose(column(sent.values(), "feedback"), (means + 1) / 4, atol=0.03)


def test_a_control_region_is_subtracted_and_a_correlation_is_windowed(head, tmp_path):
    more = """
        [signals.difference]
        kind = "percent_change"
        region = "left"
        minus = "right"
        [signals.coupling]
        kind = "correlation"
        regions = ["left", "right"]
        window_s = 20
        absolute = true
        [signals.rise]
        kind = "correlation"
        regions = ["left", "right"]
        window_s = 20
        """
    left, right = np.random.default_rng(0).normal(size=(2, 50))
    right[25:] = left[25:]
    study = head.study(tmp_path, "blocks = [{ rest = 50 }, { regulate = 50 }]", more=more)
    table = play(study, head.run(tmp_path / "run.nii", left, right=right, noise=1))
    names = ("left", "right", "difference", "coupling", "rise")
    signals = {name: column(table, f"signal_{name}")[9:] for name in names}
    np.testing.assert_allclose(signals["difference"], signals["left"] - signals["right"], atol=1e-5)
    line = np.vander(range(10), 2)
    detrend = np.eye(10) - line @ np.linalg.pinv(line)
    truth = np.array(
        [
            np.corrcoef(detrend @ left[i : i + 10], detrend @ right[i : i + 10])[0, 1]
            for i in range(41)
        ]
    )
    np.testing.assert_allclose(signals["coupling"], truth, atol=0.02)
    assert signals["rise"][-1] == pytest.approx(1 - truth[:16].mean(), abs=0.02)


def test_a_jump_spares_the_feedback_and_the_report_judges_whole_windows(head, tmp_path):
    more = '[signals.coupling]\nkind = "correlation"\nregions = ["left", "right"]\nwindow_s = 30'
    schedule = (
        "blocks = [{ rest = 60, regulate = 60 }]\nrepeat = 2\nlast = [{ rest = 20, regulate = 10 }]"
    )
    left, right = np.random.default_rng(0).normal(0, 0.3, size=(2, 135))
    right = np.where(blocks([60, 180], 60, 135) > 0, left, -left)
    voxels = head.voxels(left, right, noise=1)
    voxels[..., 122:] = np.roll(voxels[..., 122:], 1, axis=0)
    table = play(
        head.study(tmp_path, schedule, more=more),
        images.save(tmp_path / "run.nii", voxels, head.affine),
    )
    assert table[123]["status"] == "recovering"
    assert table[-1]["signal_coupling"] == "n/a" != table[-1]["feedback"]
    run("report", tmp_path / "sessions", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text().split("<h3>coupling")[1]
    assert float(re.search(r"<td>feedback<td>all<td>1<td>([\d.]+)", page)[1]) == pytest.approx(
        2, abs=0.05
    )


def test_a_mask_from_another_day_follows_the_head(head, tmp_path):
    rise = blocks([20, 60], 20, 50)
    move = images.movement(images.centre(head.volume.shape, head.affine), 12, 8)
    bold = images.save(tmp_path / "run.nii", 1.3 * head.voxels(rise), move @ head.affine)
    table = play(head.study(tmp_path), bold)
    assert column(table, "signal_left")[rise > 0].mean() == pytest.approx(1, abs=0.08)
    assert column(table, "signal_right")[rise > 0].mean() == pytest.approx(0, abs=0.08)


def test_quality_is_what_numpy_finds(head, tmp_path):
    swell = np.random.default_rng(1).normal(0, 0.004, 50)
    voxels = head.voxels(np.zeros(50), noise=10) * (1 + swell).astype(np.float32)
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.play("feedback", images.save(tmp_path / "run.nii", voxels, head.affine))
        live = daemon.last_run()["quality"]
    confounds = rows(next(daemon.data.glob("bids/**/*confounds*")).read_text())[5:]
    brain = voxels[images.brain_of(head.volume)][:, 4:]
    dvars = 100 * np.sqrt((np.diff(brain) ** 2).mean(axis=0)) / brain.mean()
    assert np.corrcoef(column(confounds, "global_signal"), swell[5:])[0, 1] > 0.99
    np.testing.assert_allclose(column(confounds, "dvars_percent"), dvars, rtol=0.1)
    assert live["tsnr"] == pytest.approx(
        (brain.mean(axis=1) / brain.std(axis=1, ddof=2)).mean(), rel=0.1
    )
    assert live["global_correlation"] > 0.8 > abs(live["motion_correlation"])


def test_an_export_delay_changes_no_label_and_no_cue(head, tmp_path):
    schedule = "first = [{ rest = 6 }]\nblocks = [{ regulate = 2 }, { rest = 1.5 }]\nrepeat = 2"
    study = head.study(tmp_path, schedule, 0.5, "dummy_volumes = 2", "baseline_s = 1\ndelay_s = 1")
    bold = head.run(tmp_path / "run.nii", blocks([7, 10.5], 2, 28, 0.5, 1), tr=0.5)
    delays = [3, 0, *(random.Random(volume).uniform(0, 3) for volume in range(26))]
    results = []
    with Daemon(study, tmp_path) as daemon:
        scanner = Client(generated_messages(), daemon, bold)
        for person, longest in (("01", 0), ("02", 1)):
            daemon.session("open", person)
            daemon.session("start", "feedback")
            cues = tmp_path / f"{person}.tsv"
            display = daemon.listen("--cues", cues)

            def export():
                daemon.session("trigger")
                began = time.monotonic()
                for volume, delay in enumerate(delays):
                    time.sleep(
                        max(0, began + (volume + 1) / 2 + longest * delay - time.monotonic())
                    )
                    if volume == 0:
                        yield scanner.start(tr=0.5, session="")
                    yield scanner.volume(volume)
                time.sleep(1)
                yield END

            scanner.send_from(export())
            results.append((rows(finish(display)[0]), rows(cues.read_text())))
            daemon.session("close")
    (prompt, prompt_cues), (late, late_cues) = results
    assert prompt == late
    for cues in (prompt_cues, late_cues):
        assert [(cue["onset"], cue["trial_type"]) for cue in cues] == [
            ("0", "rest"),
            ("6", "regulate"),
            ("8", "rest"),
            ("9.5", "regulate"),
            ("11.5", "rest"),
            ("13", "n/a"),
        ]
        assert column(cues, "late_ms").min() > -1
        print("latest cue, ms:", column(cues, "late_ms").max())


def test_cues_need_no_volume_and_a_key_starts_them(head, tmp_path):
    study = head.study(
        tmp_path, more="[protocols.localiser]\nblocks = [{ rest = 0.1, regulate = 0.1 }]"
    )
    with Daemon(study, tmp_path) as daemon:
        daemon.session("open", "01")
        daemon.session("start", "localiser")
        display = daemon.listen("--cues", tmp_path / "cues.tsv")
        box = daemon.start("session", "trigger", "--key", "5", stdin=-1)
        box.stdin.write("1 4")
        box.stdin.flush()
        assert box.stderr.readline().startswith("Waiting") and not daemon.last_run()["triggered"]
        box.communicate("5")
        while len(rows((tmp_path / "cues.tsv").read_text())) < 3:
            assert display.poll() is None
            time.sleep(0.05)
        daemon.session("stop")
        finish(display, 1)
