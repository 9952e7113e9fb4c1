"""The database of people: choosing from it, its faults, and the cache of each person's step."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import images
import slurm
from program import FIXED, failure, finish, run, run_json, start
from waiting import until


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    run("simulate", folder, "--subjects", 6, "--sessions", 1, "--volumes", 50, "--cohort")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def people(source, tmp_path):
    """A name that a shell would trip over."""
    return Path(shutil.copytree(source, tmp_path / "it's $HOME 100%"))


def group_words(people, name, *words):
    template = people / "derivatives/truth/template.nii.gz"
    work, model = people / f"{name} work", people / name
    return (
        "group",
        people,
        "--template",
        template,
        "--work-dir",
        work,
        "-o",
        model,
        "--force",
        *FIXED,
        *words,
    )


def weights(model):
    run("inspect", model, "--weights", f"{model}.nii", "--force")
    return images.load(f"{model}.nii")[0]


def results(people, name):
    return {path: path.stat().st_mtime_ns for path in people.glob(f"{name} work/*/*/result")}


def bold_of(people, person, number=1):
    return next(people.glob(f"sub-0{person}/*/func/*run-{number}_bold.nii.gz"))


def test_local_slurm_and_resumed_builds_give_one_model(people):
    run(*group_words(people, "local"))
    with slurm.cluster() as env:
        words = group_words(people, "cluster", "--executor", "slurm")
        refused = finish(start(*words, "--sbatch=--partition=absent", env=env), 1)[1]
        assert "sbatch refused" in refused
        finish(start(*words, "--sbatch=--time=10", env=env))
    assert len(list(people.glob("cluster work/*/slurm-*/*.log"))) == 6
    assert np.array_equal(weights(people / "cluster"), weights(people / "local"))

    build = start(*group_words(people, "resumed"))
    until(lambda: results(people, "resumed"))
    build.kill()
    build.communicate()
    done = results(people, "resumed")
    assert len(done) < 6 and not (people / "resumed").exists()
    run(*group_words(people, "resumed"))
    assert done.items() < results(people, "resumed").items()
    assert np.array_equal(weights(people / "resumed"), weights(people / "local"))


def test_a_new_person_costs_only_their_own_step(people):
    words = (
        "group",
        people,
        "--work-dir",
        people / "own work",
        "-o",
        people / "model",
        "--force",
        *FIXED,
    )
    for person in ("sub-01", "sub-05", "sub-06"):
        shutil.move(people / person, people / f"later-{person}")
    run(*words)
    before = results(people, "own")
    shutil.move(people / "later-sub-01", people / "sub-01")
    log = finish(start(*words, "--classes", "faces,tools"))[1]
    assert "3 of 4 people are done already; to do: sub-01\n" in log
    assert before.items() < results(people, "own").items() and len(results(people, "own")) == 4

    bold_of(people, 2, 2).touch()
    assert "to do: sub-02\n" in finish(start(*words))[1]


def test_faults_are_named_and_lose_nothing_else(people):
    cut = bold_of(people, 1)
    cut.write_bytes(cut.read_bytes()[:-200000])
    bold_of(people, 2, 2).write_text("not an image")
    next(people.glob("sub-03/*/func/*run-1_events.tsv")).write_text("<b>nothing</b>\n")
    for number in (1, 2):
        voxels, affine = images.load(bold_of(people, 4, number))
        for volume in range(12, 50, 2):
            voxels[..., volume] = 0.7 * voxels[..., volume] + 0.3 * np.roll(
                voxels[..., volume], 1, 1
            )
        images.save(bold_of(people, 4, number), voxels, affine, 2.5)
        images.save(bold_of(people, 5, number), *images.phantom(bold_of(people, 5), 50, number))

    summary = run_json(*group_words(people, "model", "--report", people / "report.html"))
    assert summary["provenance"]["people"] == ["sub-01", "sub-02", "sub-03", "sub-06"]
    assert len(summary["provenance"]["runs"]) == 5
    reasons = {}
    for entry in summary["excluded"]:
        reasons.setdefault(entry["person"], entry["reason"])
    for person, words in enumerate(["cut short", "NIfTI", "header", "motion", "normalisation"], 1):
        assert words in reasons[f"sub-0{person}"]
    page = (people / "report.html").read_text()
    assert page.count("data:image") == 6 and page.index("<h2 class") < page.index("<h2>")


def test_datasets_tasks_and_selections(people, tmp_path):
    second = tmp_path / "second"
    second.mkdir()
    for name in ("dataset_description.json", "task-localiser_bold.json"):
        shutil.copy(people / name, second)
    for person in ("sub-05", "sub-06"):
        shutil.move(people / person, second)
    (people / "participants.tsv").write_text(
        "Stroke study\r\n\r\nParticipant_ID;Group\r\n"
        "1;Recovered\r\nSUB-02;recovered \r\n03;chronic\r\n"
    )
    (second / "participants.tsv").write_text(
        "participant_id\tgroup\nsub-05\trecovered\nsub-06\tn/a\n"
    )
    shutil.copy(bold_of(people, 1), str(bold_of(people, 1)).replace("localiser", "rest"))
    words = group_words(people, "model", second)
    summary = run_json(*words, "--select", "group=recovered")
    assert [Path(name).name for name in summary["provenance"]["people"]] == [
        "sub-01",
        "sub-02",
        "sub-05",
    ]
    assert [Path(entry["person"]).name for entry in summary["excluded"]] == ["sub-04", "sub-06"]
    assert len(summary["acquisitions"]) == 2

    assert "not nn" in failure("group", people, "--classifier", "nn", "-o", tmp_path / "x")
    assert "no column is named 'arm'" in failure(*words, "--select", "arm=1")
    assert "nobody is selected" in failure(*words, "--select", "group=recovered,cured")
    (people / "sub-01/sub-01_task-localiser_bold.json").write_text(
        '{"PhaseEncodingDirection": "j"}'
    )
    assert "P>A" in run_json(*words, "--select", "group=recovered")["excluded"][-1]["reason"]
    events = next(people.glob("sub-02/*/func/*events.tsv"))
    events.write_text(events.read_text().replace("faces", "face"))
    assert "sub-02 have the label 'face'" in failure(*words)
    assert "not a BIDS dataset" in failure(*words, people / "sub-01")
    shutil.copy(next(people.glob("sub-01/*/func/*events.tsv")), people / "task-rest_events.tsv")
    assert "several tasks: localiser, rest" in failure(*words)
