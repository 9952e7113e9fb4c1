"""One person over several days: progressive training, and how each day was scanned."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import images
from program import (
    FIXED,
    SOURCE,
    balanced_accuracy,
    events_of,
    failure,
    finish,
    rows,
    run,
    run_json,
    start,
)


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    """Four sessions of one run; the second is on a coarser grid."""
    folder = tmp_path_factory.mktemp("days")
    runs = run(
        "simulate", folder, "--sessions", 4, "--runs", 1, "--volumes", 80, "--seed", 3
    ).split()
    voxels, affine = images.load(runs[1])
    shape, coarse = (54, 54, 31), affine @ np.diag([3.5 / 3, 3.5 / 3, 4 / 3.5, 1])
    images.save(runs[1], images.resampled(voxels, affine, np.eye(4), shape, coarse), coarse)
    yield runs
    shutil.rmtree(folder)


def accuracy(model, bolds):
    return balanced_accuracy(bolds, [rows(run("decode", model, bold)) for bold in bolds])


def test_two_runs_beat_one_together_or_in_turn(days, tmp_path):
    scores = {"one": [], "together": [], "in turn": []}
    one, two = tmp_path / "one", tmp_path / "two"
    for i in range(4):
        first, second, *rest = days[i:] + days[:i]
        run("train", first, "-o", one, "--force")
        scores["one"].append(accuracy(one, rest))
        run("train", first, second, "-o", two, "--force")
        scores["together"].append(accuracy(two, rest))
        summary = run_json("train", second, "--from", one, "-o", two, "--force")
        scores["in turn"].append(accuracy(two, rest))
    means = {name: np.mean(each) for name, each in scores.items()}
    print({name: round(mean, 3) for name, mean in means.items()})
    assert min(means["together"], means["in turn"]) > means["one"]
    assert summary["provenance"]["continued_from"] == run_json("inspect", one)["checksum"]
    assert len(summary["provenance"]["runs"]) == 2


def test_what_cannot_be_continued_says_why(days, study, tmp_path):
    base, output = tmp_path / "base", ("-o", tmp_path / "new")
    run("train", days[0], *FIXED, "-o", base)
    assert "already" in failure("train", days[0], "--from", base, *output)
    assert "one head" in failure("train", study.stranger, "--from", base, *output)
    assert "cannot continue" in failure(
        "train", days[1], "--from", base, "--classifier", "nn", *output
    )
    run("train", days[0], *FIXED[2:], "--classifier", "svm-rbf", "-o", base, "--force")
    assert "only a linear model" in failure("train", days[1], "--from", base, *output)


def test_whole_sessions_are_left_out(study, days):
    result = run_json("evaluate", study.folder, "--leave-out", "session", *FIXED)
    assert [fold["held_out"] for fold in result["folds"]] == ["ses-1", "ses-2"]
    assert result["left_out"] == "session" and result["balanced_accuracy"] > 0.8
    assert run_json("evaluate", *days, "--leave-out", "session", *FIXED)["balanced_accuracy"] > 0.8
    assert "one session" in failure("evaluate", *study.today, "--leave-out", "session")
    continued = run_json("evaluate", *study.today, "--from", study.model)
    assert "--keep" in continued["folds"][0]["options"] and continued["balanced_accuracy"] > 0.85


def test_a_model_of_2_s_works_at_1_s(study, tmp_path):
    bold = run("simulate", tmp_path / "fast", "--tr", 1, "--volumes", 160, "--runs", 1).split()[1]
    table, log = finish(start("decode", study.model, bold))
    fast = balanced_accuracy([bold], [rows(table)], tr=1)
    print(f"TR 1 s: {fast:.3f}; TR 2 s: {accuracy(study.model, study.today[:1]):.3f}")
    assert fast > 0.85 and "TR 1 s" in log


def test_training_and_sessions_compare_how_runs_were_measured(study, tmp_path):
    (stored,) = run_json("inspect", study.model)["acquisitions"]
    assert stored == {"repetition_time_s": 2, "echo_time_ms": 30, "phase_encoding": "A>P"}
    voxels, affine = images.load(study.today[0])
    flip = np.diag([1, -1, 1, 1.0])
    flip[1, 3] = voxels.shape[1] - 1
    bold = images.save(tmp_path / "x_bold.nii", voxels[:, ::-1], affine @ flip)
    shutil.copy(events_of(study.today[0]), events_of(bold))

    def describe(**sidecar):
        (tmp_path / "x_bold.json").write_text(json.dumps(sidecar))

    describe(PhaseEncodingDirection="j", EchoTime=0.045)  # On this grid, that is A>P.
    assert "TE 45 ms" in finish(start("decode", study.model, bold))[1]
    for direction, name in (("j-", "P>A"), ("i", "L>R")):
        describe(PhaseEncodingDirection=direction)
        assert name in failure("decode", study.model, bold)
    train = ("train", study.yesterday[0], bold, *FIXED, "-o", tmp_path / "model")
    assert "phase encoding" in failure(*train)
    assert len(run_json(*train, "--allow-phase-encoding")["acquisitions"]) == 2


def test_what_the_first_release_stored_opens_whole(tmp_path):
    shutil.unpack_archive(SOURCE / "tests/system/format-1.tar.xz", tmp_path)
    session, table = tmp_path / "session", (tmp_path / "decisions.tsv").read_text()
    assert run("inspect", session, "--decisions") == table
    model = next(session.glob("*.model"))
    summary, stored = run_json("inspect", model), json.loads(
        Path(tmp_path / "model.json").read_text()
    )
    assert summary["format_version"] == 1
    assert stored.pop("provenance").items() <= summary["provenance"].items()
    assert stored.items() <= summary.items()
    for now, then in zip(
        rows(run("decode", model, tmp_path / "run.nii")), rows(table), strict=True
    ):
        assert now["label"] == then["label"]
        if now["status"] == "ok":
            assert float(now["decision_faces"]) == pytest.approx(
                float(then["decision_faces"]), abs=0.02
            )
