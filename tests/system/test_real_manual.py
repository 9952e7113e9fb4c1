"""The manual's first session, with a real export as the scanner."""

from manual import Terminal, accuracy_in, blocks
from program import rows


def test_the_first_session_gives_feedback(opennft, tmp_path):
    (tmp_path / "localiser").symlink_to(opennft.folder)
    (tmp_path / "localiser_events.tsv").symlink_to(opennft.events)
    with Terminal(tmp_path) as terminal:
        for block in blocks("docs/first-session.md"):
            terminal.type(block)
            terminal.wait_for_displays()

    assert (tmp_path / "localiser.nii.gz").exists()
    assert accuracy_in(terminal.output_of("evaluate")) > 0.7
    assert accuracy_in(terminal.output_of("evaluate"), "in a study") > 0.7
    assert "complete" in terminal.output_of("session status")
    rehearsal = rows((tmp_path / "rehearsal.tsv").read_text())
    assert rehearsal == rows(opennft.decisions)
    assert sum(row["status"] == "ok" for row in rehearsal) > 145
    assert len(list(tmp_path.glob("boldloop-data/*/session.journal"))) == 1
