"""`decode --study`: what a participant would have seen, without a daemon."""

import shutil

import numpy as np

from program import FIXED, SOURCE, Daemon, events_of, failure, finish, rows, run, run_json, start
from studies import blocks, column


def pilot(study, *words, protocol="feedback"):
    return rows(run("decode", "--study", study, "--protocol", protocol, *words))


def test_it_prints_what_a_display_gets_and_carries_the_range_over(head, tmp_path):
    study = head.study(tmp_path, scanner="dummy_volumes = 2", feedback="adapt_s = 30")
    bolds = [head.run(tmp_path / f"{i}.nii", 2 * blocks([24, 64], 20, 52), seed=i) for i in (1, 2)]
    with Daemon(study, tmp_path) as daemon:
        daemon.session("open", "01")
        seen = [row for bold in bolds for row in daemon.play("feedback", bold)]
    assert pilot(study, *bolds) == seen


def test_markers_come_from_the_events_file(head, tmp_path):
    bold = head.run(tmp_path / "run_bold.nii", 2 * blocks([26, 66], 20, 53))
    fixed = pilot(head.study(tmp_path, scanner="dummy_volumes = 3"), bold)
    marked = head.study(tmp_path, "markers = true", scanner="dummy_volumes = 3")
    assert "no events file" in failure("decode", "--study", marked, "--protocol", "feedback", bold)
    events_of(bold).write_text(
        "onset,duration,trial_type\n66,20,Regulate\n26,20,regulate\n46,20,rest"
    )
    assert pilot(marked, bold) == fixed
    events_of(bold).write_text("onset,duration,trial_type\n26,20,regulate\n66,20,n/a")
    decoding = start("decode", "--study", marked, "--protocol", "feedback", bold)
    assert "line 3 lacks" in finish(decoding)[1]
    events_of(bold).write_text("onset,duration,trial_type\n26,20,imagine")
    assert "no condition" in failure("decode", "--study", marked, "--protocol", "feedback", bold)
    for events, cause in [
        ("26,20,regulate\n30,1,rest", "within another"),
        ("26,0,regulate", "no event"),
    ]:
        events_of(bold).write_text("onset,duration,trial_type\n" + events)
        assert cause in failure("decode", "--study", marked, "--protocol", "feedback", bold)


def test_a_localiser_without_rest_is_warned_of(head, tmp_path):
    def check(blocks):
        more = f'[conditions.look]\nrole = "task"\n[protocols.localiser]\nblocks = {blocks}'
        return finish(start("study", "check", head.study(tmp_path, more=more)))

    assert "Begin it with a rest" in "".join(check("{ look = 200, rest = 20 }"))
    assert "Begin it with a rest" not in "".join(check("{ rest = 20, look = 200 }"))


def test_the_preset_takes_a_model_and_shows_a_graded_bar(tmp_path):
    study = shutil.copy(SOURCE / "config/decoder.toml", tmp_path)
    words = ("--study", study, "--runs", 1, "--sessions", 1)
    localiser, feedback, _ = run("simulate", tmp_path / "scans", *words).split()
    run("train", localiser, "-o", tmp_path / "model")
    table = pilot(study, tmp_path / "model", feedback)
    assert table == pilot(study, "--use", f"main={tmp_path}/model", feedback)
    bars = column(table, "feedback")
    bars = bars[np.isfinite(bars)]
    assert len(bars) > 65 and 0.5 < np.median(bars) < 0.9 and (bars > 0.97).mean() < 0.1

    def refusal(*words):
        return failure("decode", "--study", study, *words)

    assert "--use main=FILE" in refusal("--protocol", "feedback", feedback)
    assert "--protocol" in refusal(feedback)
    assert "the study has localiser" in refusal("--protocol", "feedbck", feedback)
    assert "study's is 2 s" in refusal("--protocol", "feedback", feedback, "--tr", 1.5)
    assert "NAME=FILE" in refusal("--protocol", "feedback", "--use", "mian=x", feedback)


def test_runs_without_rest_give_no_fit_for_a_study(study, tmp_path):
    events = tmp_path / "events.tsv"
    events.write_text(
        "onset\tduration\ttrial_type\n"
        + "".join(f"{20 * i}\t20\t{'ab'[i % 2]}\n" for i in range(8))
    )
    words = ("train", study.yesterday[0], "--events", events, "-o", tmp_path / "model")
    assert "no fit for runs with a schedule" in finish(start(*words))[1]
    assert not run_json("inspect", tmp_path / "model")["has_scheduled_fit"]
    assert run_json("inspect", study.model)["has_scheduled_fit"]


def test_rest_may_be_named_unnamed_or_left_out(study, tmp_path):
    events = rows(events_of(study.yesterday[0]).read_text())
    lines = [f"{row['onset']},{row['duration']},{row['trial_type']}" for row in events]
    ends = [0] + [float(row["onset"]) + float(row["duration"]) for row in events]
    classes = ",".join(sorted({row["trial_type"] for row in events}))

    def accuracy(name):
        gaps = [
            f"{end},{float(row['onset']) - end},{name}" for end, row in zip(ends, events) if name
        ]
        (tmp_path / "events.csv").write_text(
            "\n".join(["onset,duration,trial_type", *lines, *gaps])
        )
        words = ("--events", tmp_path / "events.csv", "--classes", classes, *FIXED)
        return run_json("evaluate", study.yesterday[0], *words)["study"]

    assert accuracy("") == accuracy("n/a") == accuracy("ITI") == accuracy("Fixation")
