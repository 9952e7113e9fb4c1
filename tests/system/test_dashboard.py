"""Whole sessions from the operator's dashboard, in a real browser."""

import re

import numpy as np
import pytest

import images
from browser import Page, operator_state, until
from program import SOURCE, Daemon, finish, generated_messages, rows, run, run_json
from raw_client import Client
from studies import Head, blocks, column, feedback_tables

PLOTTED = """return Chart.getChart(document.querySelector('#%s canvas')).data.datasets.map(
    (line) => line.data.map((point) => (Number.isFinite(point.y) ? point.y : null)))"""


def plotted(page, chart="feedback"):
    return [np.array(line, float) for line in page.run(PLOTTED % chart)]


def has_picture(page, selector):
    return page.find(selector).is_displayed() and page.find(selector).get_property("naturalWidth")


@pytest.fixture(scope="module")
def preset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preset")
    text = (SOURCE / "config/decoder.toml").read_text()
    (folder / "study.toml").write_text(text)
    scans = run(
        "simulate", folder / "scans", "--study", folder / "study.toml", "--runs", 1, "--sessions", 1
    )
    return text, *scans.split()[:2]


def start(page, protocol):
    until(page.find("#start").is_enabled)
    page.choose("#protocol", protocol)
    page.click("Start")


def test_a_whole_session(preset, tmp_path):
    text, localiser, feedback = preset
    (tmp_path / "study.toml").write_text(text.split("[arms.real]")[0])
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon, Page(daemon, "/") as page:
        page.shows("#display-lamp", "None")
        page.photograph("empty")
        page.type("[name=participant]", "<b>\n")
        page.shows("#notice", '"<b>" cannot name a participant')
        page.find("[name=participant]").clear()
        page.type("[name=participant]", "01\n")
        start(page, "feedback")
        page.shows("#notice", "has no model")
        start(page, "localiser")
        page.shows("#scanner-lamp", "Waiting")
        finish(daemon.send(localiser, "--trigger"))
        page.shows("#runs", "complete")
        page.click("Train")
        page.shows("#notice", "Trained:")

        start(page, "feedback")
        page.shows("dialog", "Go ahead")
        model = daemon.sessions()[0]["sources"][0]
        for words in (
            "Aligned",
            f"{model['validation_accuracy']:.0%} correct",
            "chance (33%)",
            f"{model['motion_accuracy']:.0%} from motion alone",
        ):
            assert words in page.text("dialog")
        page.photograph("go-ahead")
        page.click("Go ahead")
        page.shows("#scanner-lamp", "Waiting")
        sender = daemon.send(feedback, "--trigger", speed=20)
        page.shows("#alarms", "No display is connected")
        page.photograph("alarm")
        page.click("Repeat")
        page.type("dialog [name=reason]", "<i>no display\n")
        finish(sender, 1)
        page.shows("#runs", "<i>no display")
        page.shows("#scanner-lamp", "Waiting")

        display = daemon.listen("--acknowledge")
        sender = daemon.send(feedback, "--trigger", speed=20)
        until(lambda: len(plotted(page)[0]) > 40)
        page.driver.refresh()
        for lamp, word in (
            ("scanner", "Sending"),
            ("display", "Connected"),
            ("alignment", "Aligned"),
            ("motion", "Still"),
        ):
            page.shows(f"#{lamp}-lamp", word)
        until(lambda: has_picture(page, "#slices img") and has_picture(page, "#alignment img"))
        assert page.text("#alarms") == ""
        until(lambda: len(plotted(page)[0]) > 100)
        page.photograph("dashboard")
        page.resize(1920, 1080)
        page.photograph("projector")
        seen = rows(finish(display)[0])
        finish(sender)
        until(lambda: len(plotted(page)[0]) == len(seen))
        for line, name in zip(plotted(page), ("feedback", "signal_faces"), strict=True):
            np.testing.assert_allclose(line, column(seen, name), atol=1e-4)
        np.testing.assert_allclose(
            plotted(page, "motion")[1], column(seen, "framewise_displacement"), atol=1e-4
        )

        start(page, "feedback")  # The go-ahead holds.
        page.click("Stop")
        page.shows("#runs", "aborted")
        report = page.find("#session-report").get_attribute("href")
        page.driver.get(report)
        page.shows("body", "Regulation success")
        page.driver.back()
        page.click("Close session")
        page.click("Close", "dialog")
        page.shows("aside", "Open session")
    assert list(feedback_tables(daemon.data)) == ["sub-01_ses-1_task-feedback_run-1"]


def test_mapping_an_override_and_blinding(preset, study, tmp_path):
    text, localiser, feedback = preset
    text += '[regions.spot]\n[signals.spot]\nkind = "percent_change"\n'
    (tmp_path / "study.toml").write_text(text.replace("[feedback]", '[feedback]\nsignal = "spot"'))
    run(
        "study",
        "allocate",
        tmp_path / "study.toml",
        "--count",
        1,
        "--key",
        tmp_path / "key",
        "--data-dir",
        tmp_path / "sessions",
    )
    events = tmp_path / "wrong.tsv"
    events.write_text(
        "onset\tduration\ttrial_type\n"
        + "".join(f"{2 * i}\t2\t{('faces', 'places')[i % 2]}\n" for i in range(150))
    )
    run(
        "train",
        localiser,
        "--events",
        events,
        "--classifier",
        "lda",
        "-o",
        tmp_path / "chance.model",
    )
    with Daemon(tmp_path / "study.toml", tmp_path) as daemon, Page(daemon, "/") as page:
        page.type("[name=participant]", "01\n")
        start(page, "localiser")
        page.shows("#scanner-lamp", "Waiting")
        finish(daemon.send(localiser, "--trigger"))
        page.click("Map the localiser…")
        page.choose("[name=second]", "places")
        page.click("Map", "dialog")
        page.shows("dialog", "voxels, peak")
        page.photograph("clusters")
        page.click("Use these")
        page.shows("#notice", 'cluster 1 of the map "faces - places"')
        page.find("[type=file]").send_keys(str(tmp_path / "chance.model"))
        page.shows("#sources", "from the operator")

        start(page, "feedback")
        page.shows("dialog", "Not above chance")
        page.photograph("override")
        page.click("Override and start")
        assert page.find("dialog").is_displayed()
        page.type("dialog [name=reason]", "it is only recorded\n")
        page.shows("#scanner-lamp", "Waiting")
        finish(daemon.send(feedback, "--trigger"))
        page.shows("#runs", "156 volumes")
        page.shows("#blinded", "Blinded")
        page.photograph("blinded")
        (marks,) = plotted(page)
        assert len(marks) > 60 and set(marks) == {0.5}
        stream = operator_state(daemon)
        assert {(row["value"], len(row["signals"])) for row in stream["rows"]} == {(None, 0)}
    log = run_json("study", "status", "--data-dir", daemon.data)["participants"][0]["log"]
    assert any("it is only recorded" in line for line in log)
    run(
        "study", "unblind", "--key", tmp_path / "key", "--reason", "done", "--data-dir", daemon.data
    )
    (table,) = feedback_tables(daemon.data).values()
    regulating = [row for row in table if row["delayed_condition"] == "imagine"]
    assert np.nanmean(column(regulating, "signal_spot")) > 0.4


def test_trouble_cannot_be_missed(study, tmp_path):
    head = Head(study.yesterday[0])
    voxels = head.voxels(blocks([20], 20, 30))
    voxels[..., 20:] = np.roll(voxels[..., 20:], 1, axis=0)
    with Daemon(head.study(tmp_path), tmp_path) as daemon, Page(daemon, "/") as page:
        finish(daemon.send(study.stranger))
        page.shows("#alarms", "nobody started")
        assert page.driver.title.startswith("ALARM")
        page.click("Seen")
        page.driver.refresh()
        page.type("[name=participant]", "01\n")
        start(page, "feedback")
        page.click("Go ahead")
        page.shows("#scanner-lamp", "Waiting")
        assert page.text("#alarms") == ""
        finish(daemon.send(study.stranger, "--trigger"), 1)
        page.shows("#alarms", "another person's head")
        page.shows("#alignment-lamp", "Refused")
        page.photograph("refused")

        start(page, "feedback")
        page.shows("#scanner-lamp", "Waiting")
        scanner = Client(
            generated_messages(), daemon, images.save(tmp_path / "jolt.nii", voxels, head.affine)
        )
        scanner.send(scanner.start(session=""), *map(scanner.volume, range(25)))
        page.shows("#motion-lamp", "Jumped")
        page.shows("#alarms", "stopped sending")
        assert re.search(r"Silent\nNo volume for \d+ s", page.text("#scanner-lamp"))
        daemon.process.terminate()
        daemon.process.wait()
        page.shows("#alarms", "The daemon does not answer")
        assert "Unknown" in page.text("#scanner-lamp")


def test_a_daemon_with_one_model_has_a_dashboard(daemon, study):
    with Page(daemon, "/") as page:
        table = rows(daemon.stream(study.today[0]))
        until(lambda: len(plotted(page)[0]) == 80 and has_picture(page, "#alignment img"))
        best = np.max(
            [column(table, f"probability_{name}") for name in ("faces", "places", "tools")], axis=0
        )
        np.testing.assert_allclose(plotted(page)[0], best, atol=1e-4)
        assert not page.find("#opening").is_displayed()
        assert page.text("#study") == "model" and "decoded class" in page.text("#legend")
        assert f"faces, places, tools\n{table[-1]['label']}" in page.text("#numbers")
        assert re.search(r"tSNR\n\d+", page.text("#numbers"))
        assert np.isfinite(plotted(page, "dvars")[0]).sum() > 70
        page.photograph("one-model")
