"""What a new user does in the wrong order, or types a little otherwise."""

import shutil

import pytest

from displays import begin
from program import FIXED, Daemon, failure, finish, rows, run, run_json, start
from studies import blocks
from waiting import until

QUICK = (*FIXED, "--normalise", "affine", "--voxel-mm", 5, "--force")


def test_a_mistyped_or_bare_command_shows_the_choices():
    assert "The commands are demo, train," in failure("trian", code=2)
    assert "The commands are open, status," in failure("session", "stat", code=2)
    assert "--label-delay" in finish(start("train"), 2)[1]


def test_events_saved_as_csv_are_found(study, tmp_path):
    bold = shutil.copy(study.yesterday[0], tmp_path / "a_bold.nii.gz")
    words = ("train", bold, *FIXED, "-o", tmp_path / "model")
    assert f"Save them as {tmp_path}/a_events.tsv" in failure(*words)
    (tmp_path / "a_events.csv").write_text("onset,duration,trial_type\n20,20,x\n60,30,y\n")
    assert run_json(*words)["provenance"]["class_volumes"] == [10, 15]


def test_nobody_drops_out_of_a_selection_unseen(tmp_path):
    sizes = ("--subjects", 4, "--sessions", 1, "--runs", 1, "--volumes", 50, "--cohort")
    run("simulate", tmp_path / "db", *sizes)
    words = ("group", tmp_path / "db", "--select", "group=well", "--work-dir", tmp_path / "work")
    words += (*QUICK, "-o", tmp_path / "model")

    def write(*cells):
        lines = "".join(f"sub-0{i + 1}\t{cell}\n" for i, cell in enumerate(cells))
        (tmp_path / "db/participants.tsv").write_text("participant_id\tgroup\n" + lines)

    write("well", "well", "well.", "ill")
    assert '"well." may mean group=well' in failure(*words)
    write("well", "“well”", "Ｗell", "")
    output = run(*words)
    assert "3 people" in output and "sub-04: participants.tsv gives no group" in output


@pytest.mark.parametrize("typed, said", [("lost.nii", "is not there"), (r"a\right.nii", "with /")])
def test_study_check_names_a_wrong_path(head, tmp_path, typed, said):
    file = head.study(tmp_path)
    assert finish(start("study", "check", file))[1] == ""
    file.write_text(file.read_text().replace("right.nii", typed))
    assert said in start("study", "check", file).communicate()[1]


def test_the_sender_hears_that_nobody_started_its_run(head, tmp_path):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        assert finish(daemon.send(bold))[1].count("nobody started") == 1


def test_a_rehearsal_is_kept_by_closing_and_can_follow_another_at_once(study, tmp_path):
    (tmp_path / "export").mkdir()
    tables = []
    with Daemon(study.model, tmp_path, "--watch", tmp_path / "export") as daemon:
        for force in ((), ("--force",)):
            display = daemon.listen()
            run("send", study.today[0], "--to", tmp_path / "export", "--speed", "max", *force)
            until(lambda: daemon.volumes() == 80)
            assert "complete" in daemon.session("close")
            tables.append(rows(finish(display)[0]))
    assert tables[0] == tables[1] and len(tables[0]) == 80


def test_a_mask_has_one_hash_for_everybody(head, tmp_path):
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        for person in ("pilot", "01"):
            daemon.session("open", person)
            daemon.session("start", "feedback", "--session", person)
        first, second = ([one["hash"] for one in each["sources"]] for each in daemon.sessions())
    assert first == second and all(first)


def test_a_run_that_was_set_aside_leaves_the_dataset_even_after_a_crash(head, tmp_path):
    bold = head.run(tmp_path / "run.nii", blocks([20, 60], 20, 50))
    with Daemon(head.study(tmp_path), tmp_path) as daemon:
        begin(daemon)
        daemon.play("", bold)
        daemon.session("export")
        shutil.copytree(daemon.data / "bids", tmp_path / "before")
        daemon.session("abort", "--reason", "asleep")
    shutil.rmtree(daemon.data / "bids")
    shutil.copytree(tmp_path / "before", daemon.data / "bids")
    run("session", "export", next(daemon.data.glob("*/session.journal")).parent)
    (left,) = daemon.data.glob("bids/**/*_bold.nii.gz")
    assert "other-runs" in left.parts
