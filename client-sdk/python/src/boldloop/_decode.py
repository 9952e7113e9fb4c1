"""From the API's messages to records."""

from __future__ import annotations

from typing import Any

from ._wire import word
from .records import Block, Condition, Cue, Ending, Measurement, Receipt, Run, Update


def _optional(message: Any, name: str) -> float | None:
    return float(getattr(message, name)) if message.HasField(name) else None


def run(started: Any) -> Run:
    protocol = started.protocol
    return Run(
        session=started.key.session,
        run=started.key.run,
        repetition_time_s=started.repetition_time_s,
        classes=tuple(started.classes),
        protocol=protocol.name,
        kind=word("Protocol.Kind", protocol.kind),
        blocks=tuple(Block(one.condition, one.onset_s, one.duration_s) for one in protocol.blocks),
        conditions=tuple(
            Condition(one.name, word("Condition.Role", one.role), one.cue)
            for one in started.conditions
        ),
        by_markers=protocol.by_markers,
        planned_volumes=protocol.volumes,
        dummy_volumes=started.dummy_volumes,
        lead_s=started.lead_s,
        intermittent=started.intermittent,
        blinded=started.blinded,
    )


def cue(message: Any) -> Cue:
    block, role = message.block, word("Condition.Role", message.role)
    return Cue(block.condition, block.onset_s, block.duration_s, role, message.text)


def _measurement(message: Any, classes: tuple[str, ...]) -> Measurement:
    return Measurement(
        status=word("Status", message.status),
        label=message.label,
        decisions=dict(zip(classes, message.decisions)),
        probabilities=dict(zip(classes, message.probabilities)),
        prediction=_optional(message, "value"),
        signals={one.name: one.value for one in message.signals},
        translation_mm=tuple(message.motion.translation_mm),
        rotation_rad=tuple(message.motion.rotation_rad),
        framewise_displacement_mm=_optional(message.motion, "framewise_displacement_mm"),
        refusal=message.refusal.reason or None,
    )


def update(message: Any, classes: tuple[str, ...]) -> Update:
    feedback, is_measured = message.feedback, message.HasField("measurement")
    status = word("Status", feedback.status)
    return Update(
        volume=message.volume,
        value=_optional(feedback, "value") if status == "ok" else None,
        status=status,
        delayed=feedback.delayed,
        condition=feedback.condition,
        flags=tuple(word("Feedback.Flag", flag) for flag in feedback.flags),
        score=_optional(feedback, "score"),
        measurement=_measurement(message.measurement, classes) if is_measured else None,
    )


def ending(ended: Any) -> Ending:
    outcome = word("RunOutcome", ended.outcome)
    return Ending(outcome, ended.volumes, ended.decided_volumes, ended.refusal.reason or None)


def receipt(message: Any) -> Receipt:
    return Receipt(
        session=message.key.session,
        run=message.key.run,
        next_volume=message.next_volume,
        decided_volumes=message.decided_volumes,
        outcome=word("RunOutcome", message.outcome) if message.outcome else "running",
        refusal=message.refusal.reason or None,
        journal_failure=message.journal_failure or None,
    )
