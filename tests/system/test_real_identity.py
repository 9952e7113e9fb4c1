"""Whose head it is: a stranger is refused in every run, and teaches the session nothing."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import images
from mortal import Mortal
from program import FIXED, Daemon, events_of, finish, rows, run
from studies import column

STUDY = """
name = "Identity"
scanner = {{ repetition_time_s = 2, cues = false }}
{source}
feedback.baseline_s = 2
conditions.regulate = {{}}
protocols.reference = {{}}
protocols.feedback.blocks = [{{ rest = 10, regulate = 6 }}]
"""


@pytest.fixture(scope="module")
def heads(data, decnef, tmp_path_factory):
    folder = tmp_path_factory.mktemp("heads")
    voxels, affine = images.load(decnef.runs[1])
    moved = images.movement(images.centre(voxels.shape, affine), 6, 4) @ affine
    template = next(data.glob("templates/*brain_2mm*"))
    atlas = next(data.glob("templates/tian*dseg*"))
    # The group's template must be of real heads, so it is made of one and its mirror image.
    for person, bold in enumerate(decnef.runs[::2]):
        (folder / f"cohort/sub-{person}/func").mkdir(parents=True)
        path = folder / f"cohort/sub-{person}/func/sub-{person}_task-x_bold.nii"
        own, own_affine = images.load(bold)
        images.save(path, own[::-1] if person else own, own_affine)
        shutil.copy(events_of(bold), events_of(path))
    (folder / "cohort/dataset_description.json").write_text("{}")
    run(
        "group",
        folder / "cohort",
        *FIXED,
        "--work-dir",
        folder / "work",
        "-o",
        folder / "group.model",
    )
    return SimpleNamespace(
        own=images.save(folder / "own.nii", voxels[..., :8], affine),
        moved=images.save(folder / "moved.nii", voxels[..., 8:16], moved),
        stranger=images.save(folder / "stranger.nii", *images.load(decnef.stranger)),
        region=f"""regions.main = {{ mask = "{atlas}:10", template = "{template}" }}
            signals.main.kind = "percent_change" """,
        model=f"""models.main.file = "{folder}/group.model"
            signals.main = {{ kind = "probability", class = "dog" }}""",
    )


def study_with(source, folder):
    (folder / "study.toml").write_text(STUDY.format(source=source))
    return folder / "study.toml"


def accepted(daemon, bold):
    daemon.session("start", "feedback", "--override", "Its accuracy does not matter here.")
    table = daemon.play(None, bold)
    assert np.isfinite(column(table, "feedback")).any()
    return table


def assert_refused(daemon, protocol, bold):
    if protocol:
        daemon.session("start", protocol, "--override", "Its accuracy does not matter here.")
    assert "not the head that this participant had" in finish(daemon.send(bold), 1)[1]
    assert daemon.last_run()["feedback_values"] == 0 and daemon.last_run()["set_aside"]


def warps(daemon):
    return run("study", "status", "--json", "--data-dir", daemon.data).count("with its warp")


@pytest.mark.parametrize("source", ["region", "model"])
def test_a_stranger_is_refused_and_the_participant_accepted_afterwards(heads, tmp_path, source):
    with Daemon(study_with(getattr(heads, source), tmp_path), tmp_path) as daemon:
        daemon.session("open", "1")
        daemon.play("reference", heads.own)
        for protocol in ("feedback", "reference", None):
            assert_refused(daemon, protocol, heads.stranger)
        daemon.session("export")
        assert warps(daemon) == 0
        accepted(daemon, heads.moved)
        daemon.session("close")

        daemon.session("open", "1")
        assert_refused(daemon, "feedback", heads.stranger)
        accepted(daemon, heads.own)
        assert {row["differing_volumes"] for row in rows(daemon.session("replay"))} == {"0"}
    assert warps(daemon) == 1


@pytest.mark.parametrize("source", ["region", "model"])
def test_nothing_stays_of_a_stranger_whose_run_is_set_aside(heads, tmp_path, source):
    study = study_with(getattr(heads, source), tmp_path)
    with Mortal(study, tmp_path) as mortal:
        daemon = mortal.now
        daemon.session("open", "2")
        fresh = accepted(daemon, heads.own)
        daemon.session("close")

        # Nothing is known of this participant yet, so the first head passes for theirs.
        daemon.session("open", "1")
        accepted(daemon, heads.stranger)
        assert_refused(daemon, "feedback", heads.own)
        daemon.session("abort", "--run", 1, "--reason", "It was somebody else.")
        daemon.session("export")
        mortal.kill()
        mortal.restart()
        daemon = mortal.now
        again = accepted(daemon, heads.own)
        np.testing.assert_array_equal(column(again, "signal_main"), column(fresh, "signal_main"))
        assert {row["differing_volumes"] for row in rows(daemon.session("replay"))} == {"0"}
        daemon.session("close")

        daemon.session("open", "1")
        assert_refused(daemon, "reference", heads.stranger)
        accepted(daemon, heads.moved)


def test_an_allowed_head_does_not_become_the_participants(heads, tmp_path):
    with Daemon(study_with(heads.region, tmp_path), tmp_path) as daemon:
        daemon.session("open", "1")
        daemon.play("reference", heads.own)
        assert_refused(daemon, "feedback", heads.stranger)
        daemon.session("allow-other-head", "--reason", "A test.")
        accepted(daemon, heads.stranger)
        daemon.session("close")
        assert warps(daemon) == 0
        daemon.session("open", "1")
        accepted(daemon, heads.own)
        assert_refused(daemon, "feedback", heads.stranger)
