"""A participant gets what `evaluate` promises: real runs through the daemon, with the defaults."""

import numpy as np
import pytest

import images
from program import Daemon, balanced_accuracy, events_of, finish, rows, run, run_json, start
from studies import column, own_events_study


def serve(study, number, bold):
    """What a display gets in a new participant's first run."""
    with Daemon(study, study.parent) as daemon:
        daemon.session("open", "1")
        return daemon.play(f"feedback{number}", bold)


@pytest.fixture(scope="module")
def seen(decnef, tmp_path_factory):
    tables = []
    for number, (model, bold) in enumerate(zip(decnef.models, decnef.runs)):
        study = own_events_study(tmp_path_factory.mktemp("seen") / "s.toml", decnef.runs, model)
        tables.append(serve(study, number, bold))
        assert tables[-1] == rows(
            run("decode", "--study", study, "--protocol", f"feedback{number}", bold)
        )
    return tables


def test_decnef_in_a_study_scores_what_evaluate_says(decnef, seen):
    promised = run_json("evaluate", *decnef.runs)
    print("in a study:", promised["in_study"], "without a schedule:", promised["balanced_accuracy"])
    assert balanced_accuracy(decnef.runs, seen) == pytest.approx(promised["in_study"], abs=1e-12)
    assert promised["in_study"] >= 0.92
    assert promised["in_study"] == promised["study"]["balanced_accuracy"]


def test_the_bar_has_room_to_rise_and_to_fall(seen):
    held = [row for table in seen for row in table if row["feedback"] != "n/a"]
    bars = column(held, "feedback")
    print("quartiles of the bar:", np.percentile(bars, [25, 50, 75]), (bars > 0.97).mean())
    assert (bars > 0.97).mean() < 0.1
    assert 0.55 < np.median(bars) < 0.9
    # The bar keeps the decoder's order of the classes, and its probabilities stay calibrated.
    for row in held:
        assert (
            max(("dog", "noise", "scissors"), key=lambda c: float(row[f"signal_{c}"]))
            == row["label"]
        )
        assert (
            float(row[f"probability_{row['label']}"]) >= float(row[f"signal_{row['label']}"]) - 1e-6
        )


@pytest.mark.parametrize(
    "words, least, in_study", [((), 0.737, 0.74), (("--persistence-s", 0), 0.644, 0.65)]
)
def test_haxby_in_a_study_and_without_a_schedule(data, tmp_path, words, least, in_study):
    bolds = sorted(data.glob("haxby/*_bold.nii*"))
    options = ("--label-delay", 0, "--mask", data / "haxby/mask.nii.gz", *words)
    promised = run_json("evaluate", *bolds, *options)
    print("in a study:", promised["in_study"], "without a schedule:", promised["balanced_accuracy"])
    assert promised["balanced_accuracy"] >= least and promised["in_study"] >= in_study
    # The first fold has a reference of its own, and the last has the most motion.
    for number in (0, 11):
        folder = tmp_path / str(number)
        folder.mkdir()
        run("train", *bolds[:number], *bolds[number + 1 :], *options, "-o", folder / "model")
        study = own_events_study(folder / "s.toml", bolds, folder / "model", tr=2.5, delay=0)
        table = serve(study, number, bolds[number])
        assert balanced_accuracy([bolds[number]], [table], 2.5, delay=0) == pytest.approx(
            promised["folds"][number]["in_study"], abs=1e-12
        )


def test_a_model_from_the_localisers_has_the_score_that_a_study_gets(decnef, tmp_path):
    with Daemon(own_events_study(tmp_path / "s.toml", decnef.runs), tmp_path) as daemon:
        daemon.session("open", "1")
        for number in (0, 1):
            daemon.play(f"localiser{number}", decnef.runs[number])
        daemon.session("train")
        (model,) = daemon.sessions()[0]["sources"]
        table = daemon.play("feedback2", decnef.runs[2])
    assert model["validation_accuracy"] == run_json("evaluate", *decnef.runs[:2])["in_study"]
    promised = run_json("evaluate", *decnef.runs)["folds"][2]["in_study"]
    assert balanced_accuracy(decnef.runs[2:], [table]) == pytest.approx(promised, abs=1e-12)


def test_a_model_from_a_file_is_scored_on_the_days_localiser(decnef, tmp_path):
    wrong = {"dog": "noise", "noise": "scissors", "scissors": "dog"}
    study = study_with_localiser(
        decnef, tmp_path, lambda onset, duration, name: [f"{onset},{duration},{wrong[name]}"]
    )
    with Daemon(study, tmp_path) as daemon:

        def model():
            return daemon.sessions()[0]["sources"][0]

        daemon.session("open", "1")
        # It was trained on this run, which can therefore not test it.
        daemon.play("localiser0", decnef.runs[0])
        daemon.session("start", "feedback2")
        daemon.session("stop")
        own = run_json("inspect", decnef.models[2])["provenance"]["scheduled_validation_accuracy"]
        assert model()["validation_accuracy"] == own and not model()["scored_on"]

        daemon.play("changed", decnef.runs[2])
        assert "not known to be above chance" in daemon.refusal("start", "feedback2")
        assert model()["validation_accuracy"] < 0.6
        daemon.session("abort", "--reason", "wrong protocol")

        daemon.play("localiser2", decnef.runs[2])
        table = daemon.play("feedback2", decnef.runs[2])
        assert "on the localiser" in daemon.session("status")
        assert model()["p_value"] < 0.01 and model()["is_above_chance"]
        assert model()["validation_accuracy"] == pytest.approx(
            balanced_accuracy(decnef.runs[2:], [table]), abs=0.02
        )


def study_with_localiser(decnef, folder, change):
    """Its protocol `changed` has the events of the third run, each as `change` gives them."""
    study = own_events_study(folder / "s.toml", decnef.runs, decnef.models[2])
    lines = ["onset,duration,trial_type"]
    for row in rows(events_of(decnef.runs[2]).read_text()):
        lines += change(row["onset"], row["duration"], row["trial_type"])
    (folder / "changed.csv").write_text("\n".join(lines))
    study.write_text(
        study.read_text() + '\nprotocols.changed = { kind = "localiser", events = "changed.csv" }'
    )
    return study


@pytest.mark.parametrize("dog, scissors", [("dog", "scissors"), ("scissors", "dog")])
def test_a_localiser_with_some_of_the_classes_scores_those(decnef, tmp_path, dog, scissors):
    names = {"dog": dog, "scissors": scissors}

    def change(onset, duration, name):
        return [f"{onset},{duration},{names[name]}"] if name in names else []

    with Daemon(study_with_localiser(decnef, tmp_path, change), tmp_path) as daemon:
        daemon.session("open", "1")
        daemon.play("changed", decnef.runs[2])
        daemon.session("start", "feedback2", "--override", "A test.")
        (model,) = daemon.sessions()[0]["sources"]
    assert model["scored_on"] and model["is_above_chance"] == (dog == "dog")


def test_a_localiser_of_another_head_scores_nothing_and_says_so(decnef, tmp_path):
    stranger, affine = images.load(decnef.stranger)
    volumes = stranger[..., 2 + np.arange(209) % 6]
    bold = images.save(tmp_path / "stranger.nii", volumes, affine)
    with Daemon(
        own_events_study(tmp_path / "s.toml", decnef.runs, decnef.models[2]), tmp_path
    ) as daemon:
        daemon.session("open", "1")
        daemon.play("localiser2", bold)
        said = daemon.session("start", "feedback2")
        assert "not scored on the localiser" in said and "another person's head" in said


def test_short_rests_bring_the_baseline_back_after_a_jump(decnef, tmp_path):
    """The head jumps at volume 58 of this run."""
    study = own_events_study(tmp_path / "s.toml", decnef.runs, decnef.models[0], delay=6)
    blocks = (
        "kind = 'feedback', first = { rest = 20 }, blocks = { dog = 12, rest = 4 }, repeat = 24"
    )
    study.write_text(study.read_text() + f"\nprotocols.close = {{ {blocks} }}")
    table, said = finish(start("decode", "--study", study, "--protocol", "close", decnef.runs[0]))
    assert "delay of 4 s" in said
    assert np.isfinite(column(rows(table), "feedback")).sum() > 0.75 * 144
