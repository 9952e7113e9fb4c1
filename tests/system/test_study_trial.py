"""A randomised, double-blind study through the public commands alone."""

import gzip
import json
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from program import FIXED, SOURCE, Daemon, failure, finish, generated_messages
from program import rows, run, run_json, start
from studies import Head, blocks, column, feedback_tables
from validator import assert_valid, assert_valid_names

PEOPLE = ["01", "02", "03", "04"]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """The decoder preset with shorter runs: four people on two days."""
    folder = tmp_path_factory.mktemp("trial")
    study = folder / "study.toml"
    preset = (SOURCE / "config/decoder.toml").read_text()
    study.write_text(re.sub("repeat = [36]", "repeat = 2", preset))
    scans = run(
        "simulate", folder / "scans", "--study", study, "--subjects", 4, "--runs", 1
    ).split()
    data = ("--data-dir", folder / "sessions")
    assert (
        run("study", "allocate", study, "--count", 4, "--key", folder / "key", *data).split()
        == PEOPLE
    )
    seen = {}
    for visit in (1, 2):
        with Daemon(study, folder) as daemon:
            for person in PEOPLE:
                localiser, feedback, transfer = (
                    s for s in scans if f"sub-{person}_ses-{visit}" in s
                )
                daemon.session("open", person)
                if visit == 1:
                    daemon.play("localiser", localiser)
                    daemon.session("train")
                seen[person, visit] = daemon.play("feedback", feedback, "--acknowledge")
                if visit == 2:
                    assert {row["feedback"] for row in daemon.play("transfer", transfer)} == {"n/a"}
                daemon.session("close")
    run("report", daemon.data, "-o", folder / "blinded.html")
    blinded_tables = feedback_tables(daemon.data)
    (folder / "wrong").write_text("1234")
    refusal = failure("study", "unblind", "--key", folder / "wrong", "--reason", "curious", *data)
    arms = rows(run("study", "unblind", "--key", folder / "key", "--reason", "all done", *data))
    run("report", daemon.data, "-o", folder / "report.html")
    yield SimpleNamespace(
        folder=folder,
        data=daemon.data,
        seen=seen,
        arms={row["participant"]: row["arm"] for row in arms},
        blinded_tables=blinded_tables,
        tables=feedback_tables(daemon.data),
        refusal=refusal,
    )
    shutil.rmtree(folder)


def test_each_arm_gets_its_feedback(trial):
    assert sorted(trial.arms.values()) == ["real", "real", "sham", "sham"]
    for (person, visit), seen in trial.seen.items():
        name = f"sub-{person}_ses-{visit}_task-feedback_run-1"
        table = trial.tables[name]
        sent = column(table, "sent")
        assert np.isfinite(sent).sum() >= 22
        np.testing.assert_array_equal(sent, column(seen, "feedback"))
        np.testing.assert_array_equal(sent, column(table, "shown"))
        source = column(table, "real" if trial.arms[person] == "real" else "yoked")
        np.testing.assert_array_equal(sent[np.isfinite(sent)], source[np.isfinite(sent)])
        plan = json.loads(next(trial.data.rglob(f"{name}_bold.json")).read_text())["Neurofeedback"][
            "Plan"
        ]
        assert ("donor" in plan) == ((person, visit) != ("01", 1))
        if trial.arms[person] == "sham" and visit == 2:
            donor = plan["donor"]
            assert trial.arms[donor["participant"]] == "real"
            given = column(trial.seen[donor["participant"], donor["visit"]], "feedback")
            both = np.isfinite(sent + given)
            np.testing.assert_array_equal(sent[both], given[both])


def test_the_report_tells_all_only_after_unblinding(trial):
    blinded, page = ((trial.folder / name).read_text() for name in ("blinded.html", "report.html"))
    assert "Regulation success</h2>" not in blinded and ", arm " not in blinded
    assert all("sent" not in table[0] for table in trial.blinded_tables.values())
    assert "not this study's key" in trial.refusal
    for words in (
        "wrong key",
        "all done",
        "real (n = 2)",
        "randomised 1:1",
        "a number in a terminal",
        "Yoked to",
    ):
        assert words in page
    assert all(
        f"Participant {person}, visit 2, arm {arm}" in page for person, arm in trial.arms.items()
    )
    run("report", trial.data, "--without", "sub-2", "-o", trial.folder / "fewer.html")
    assert "Sessions: 6." in (trial.folder / "fewer.html").read_text()
    assert not re.search(r'(src|href)="(?!data:)', page)

    # The real arm's success, from the dataset's own tables.
    def success(table):
        signal, last, changes = column(table, "signal_faces"), 0, []
        regulating = np.array([row["delayed_condition"] == "imagine" for row in table])
        rest = column(table, "in_baseline") > 0
        for first, end in np.flatnonzero(np.diff(regulating)).reshape(-1, 2) + 1:
            changes.append(
                np.nanmean(signal[first:end]) - np.nanmean(signal[last:first][rest[last:first]])
            )
            last = first
        return np.mean(changes)

    real = [
        success(table)
        for name, table in trial.tables.items()
        if "task-feedback" in name and trial.arms[name[4:6]] == "real"
    ]
    assert np.mean(real) > 0.3
    assert float(re.search(r"<td>feedback<td>real<td>2<td>(\S+)", page)[1]) == pytest.approx(
        np.mean(real), abs=0.006
    )


def test_a_replay_is_exact_and_notices_another_model(trial, tmp_path):
    sessions = sorted(trial.data.glob("*_sub-*"))
    results = [row for session in sessions for row in rows(run("session", "replay", session))]
    assert len(results) == 16 and {row["differing_volumes"] for row in results} == {"0"}
    shutil.copytree(trial.data / "study", tmp_path / "study")
    copy = shutil.copytree(sessions[0], tmp_path / "copy")
    model = max(copy.glob("*.model"), key=lambda path: path.stat().st_size)
    run(
        "train",
        *trial.folder.glob("scans/sub-01/ses-2/*/*localiser*.gz"),
        *FIXED,
        "-o",
        model,
        "--force",
    )
    assert "came out otherwise" in failure("session", "replay", copy)


def test_the_dataset_has_valid_names_and_a_group_trains_on_its_localisers(trial):
    assert_valid_names(trial.data / "bids")
    assert rows((trial.data / "bids/participants.tsv").read_text()) == [
        {"participant_id": f"sub-{person}", "arm": arm} for person, arm in trial.arms.items()
    ]
    model = trial.folder / "group.model"
    run(
        "group",
        trial.data / "bids",
        "--classes",
        "faces,places",
        "--classifier",
        "lda",
        "--normalise",
        "affine",
        "--work-dir",
        trial.folder / "work",
        "-o",
        model,
    )
    names = [one["file_name"] for one in run_json("inspect", model)["provenance"]["runs"]]
    assert names and all("task-localiser" in name for name in names)


def test_the_bids_validator_accepts_the_dataset(trial):
    assert_valid(trial.data / "bids")


def journal_view(session):
    """What the journal shows without the seal: each record's open part, and its sealed length."""
    v1, content, found = generated_messages(), (session / "session.journal").read_bytes()[12:], []
    view = memoryview(content)
    while view:
        length = int.from_bytes(view[:4], "little")
        record = v1.JournalRecord.FromString(bytes(view[8 : 8 + length]))
        view = view[8 + length :]
        if record.sealed:
            sent = record.update.feedback
            shown = (sent.HasField("value"), sent.HasField("score"), record.shown.HasField("value"))
            plan = record.run_plan
            assert not (any(shown) or record.update.measurement.signals or plan.HasField("arm"))
            assert not (record.HasField("arm_values") or plan.yoked_values)
            found.append(len(record.sealed) - 2 * sent.delayed)
    return sorted(found)


def operator_view(study, folder, bold):
    """All that an operator is shown about one visit, and the feedback that was sent."""
    data = ("--data-dir", folder / "sessions")
    with Daemon(study, folder) as daemon:
        said = [daemon.session("open", "me")]
        seen = daemon.play("feedback", bold, "--acknowledge")
        said += [
            daemon.session(*words)
            for words in (["export"], ["replay"], ["status"], ["status", "--json"])
        ]
    (session,) = daemon.data.glob("*_sub-me*")
    run("report", session, "-o", folder / "report.html")
    said += [
        run("inspect", session),
        run("inspect", session, "--json"),
        run("study", "status", *data),
        run("study", "status", "--json", *data),
    ]
    said += [
        daemon.log.read_text(),
        re.sub(r"<td>[\d.]+, [\d.]+</table>", "", (folder / "report.html").read_text()),
    ]
    for file in sorted(path for path in daemon.data.glob("bids/**/*") if path.is_file()):
        if file.suffix == ".gz":
            said.append(str(hash(gzip.decompress(file.read_bytes()))))
        elif "desc-feedback" in file.name:
            said.append(
                str(
                    [
                        {k: v for k, v in row.items() if not k.endswith("_ms")}
                        for row in rows(file.read_text())
                    ]
                )
            )
        else:
            said.append(file.read_text())
    feedback = np.array([column(seen, name) for name in ("feedback", "score")])
    said.append(str([{**row, "feedback": row["feedback"] == "n/a", "score": 0} for row in seen]))
    text = "\n".join(said).replace(str(folder), "")
    chance = r"\d{4}-\d\d-\d\d[ _][\d:.]+|\d\d:\d\d:\d\d[.\d]*|127.0.0.1:\d+|(\b|_)[0-9a-f]{8,64}\b"
    return re.sub(chance, "", text), feedback, journal_view(session)


def test_nothing_that_an_operator_sees_tells_the_arms_apart(study, tmp_path):
    head = Head(study.yesterday[0])
    arms = "[arms.real]\n[arms.yoked]\n[arms.control]"
    file = head.study(tmp_path, feedback='control = "right"\nadapt_s = 60\nspike_sd = 5', more=arms)
    rise = 2 * blocks([20, 60], 20, 50)
    rise[35] = 9
    bold = head.run(tmp_path / "run.nii", rise)
    views = {}
    for attempt in range(100):
        folder = tmp_path / f"{attempt:03}"
        folder.mkdir()
        key = ("--key", folder / "key")
        run(
            "study",
            "allocate",
            file,
            "--participants",
            "me",
            *key,
            "--data-dir",
            folder / "sessions",
        )
        copy = shutil.copytree(folder / "sessions", folder / "copy")
        arm = rows(run("study", "unblind", *key, "--reason", "a test", "--data-dir", copy))[0][
            "arm"
        ]
        if arm not in views:
            views[arm] = operator_view(file, folder, bold)
        if len(views) == 3:
            break
    (text, feedback, lengths), *others = views.values()
    assert len(others) == 2 and "spike" in text
    for other_text, other_feedback, other_lengths in others:
        assert other_text == text
        assert other_lengths == lengths
        assert np.nanmax(abs(other_feedback - feedback)) > 0.2


def test_an_allocation_guards_its_study(trial, tmp_path):
    study, data = trial.folder / "study.toml", ("--data-dir", tmp_path / "data")
    assert "nobody is allocated" in failure("serve", "--study", study, *data)
    assert "--key" in failure("study", "allocate", study, "--count", 2, *data)
    assert "outside" in failure(
        "study", "allocate", study, "--count", 2, "--key", tmp_path / "data/key", *data
    )
    run("study", "allocate", study, "--count", 3, "--key", tmp_path / "key", *data)
    assert "allocated already" in failure(
        "study", "allocate", study, "--participants", "9,1", *data
    )
    assert run("study", "allocate", study, "--count", 37, *data).split()[0] == "04"
    assert {row["arm"] for row in rows(run("study", "status", *data))} == {"n/a"}
    edited = tmp_path / "edited.toml"
    for change in (('"yoked"', '"real"'), ("true", "false"), ("size = 4", "size = 8")):
        edited.write_text(study.read_text().replace(*change))
        assert "not those that were allocated" in failure("serve", "--study", edited, *data)
    daemon = start("serve", "--study", study, "--grpc", "127.0.0.1:0", *data)
    server = ("--server", daemon.stdout.readline().split()[1])
    assert "not allocated" in failure("session", "open", "41", *server)
    assert "blinded" in run("session", "open", "40", *server)
    daemon.terminate()
    finish(daemon)

    unblind = ("study", "unblind", "--key", tmp_path / "key", *data, "--reason")
    assert len(rows(run(*unblind, "a seizure", "--participant", "7"))) == 1
    status = run_json("study", "status", *data)
    assert status["blinded"] and "participant 07 was revealed" in status["log"][-1]
    (tmp_path / "data/study/secret").unlink()
    places = np.array([row["arm"] == "real" for row in rows(run(*unblind, "done"))]).reshape(10, 4)
    assert set(places.sum(axis=1)) == {2} and len(np.unique(places, axis=0)) > 1
