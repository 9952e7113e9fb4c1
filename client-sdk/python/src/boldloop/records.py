"""What the daemon says, as plain values. The .proto files explain each field at length."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

State = Literal["waiting", "fresh", "withheld", "delayed", "stale", "ended", "failed"]


@dataclass(frozen=True)
class Block:
    condition: str
    #: From the schedule's time 0, which is Run.lead_s after the trigger.
    onset_s: float
    duration_s: float


@dataclass(frozen=True)
class Condition:
    name: str
    #: "rest", "regulate", "show" or "task".
    role: str
    #: Words for the participant.
    text: str


@dataclass(frozen=True)
class Cue(Block):
    """A block that has begun. The last has an empty condition: the schedule is over."""

    role: str
    text: str


@dataclass(frozen=True)
class Run:
    session: str
    run: str
    repetition_time_s: float
    classes: tuple[str, ...]
    #: The rest is set in a study.
    protocol: str
    #: "reference", "localiser", "feedback", "transfer" or "unplanned".
    kind: str
    blocks: tuple[Block, ...]
    conditions: tuple[Condition, ...]
    by_markers: bool
    planned_volumes: int
    dummy_volumes: int
    lead_s: float
    intermittent: bool
    blinded: bool


@dataclass(frozen=True)
class Measurement:
    """What the model measured. While a study is blinded it has only status and motion."""

    status: str
    label: str
    #: By class.
    decisions: dict[str, float]
    probabilities: dict[str, float]
    #: A regression's.
    prediction: float | None
    #: A study's, in their own units.
    signals: dict[str, float]
    translation_mm: tuple[float, ...]
    rotation_rad: tuple[float, ...]
    framewise_displacement_mm: float | None
    #: Why the status is "refused".
    refusal: str | None


@dataclass(frozen=True)
class Update:
    #: The scanner's volume number, from 0.
    volume: int
    #: From 0 to 1, or None unless the status is "ok".
    value: float | None
    #: Such as "ok", "warming_up", "moving", "missing" or "idle".
    status: str
    #: The volume waited behind an alignment or a backlog: the value is right but not fresh.
    delayed: bool
    condition: str
    #: Of "high_motion", "spike" and "partial".
    flags: tuple[str, ...]
    score: float | None
    measurement: Measurement | None


@dataclass(frozen=True)
class Latest:
    """How things stand at one moment."""

    state: State
    #: The newest update's value if the state is "fresh", and otherwise None.
    value: float | None
    update: Update | None
    #: Since the daemon published that update; infinite if there is none.
    age_s: float
    #: The newest update that had a value, however long ago.
    last_with_value: Update | None
    last_with_value_age_s: float
    cue: Cue | None
    connected: bool

    @property
    def over(self) -> bool:
        """Whether nothing more will come."""
        return self.state in ("ended", "failed")


@dataclass(frozen=True)
class Ending:
    #: "complete" or "aborted".
    outcome: str
    volumes: int
    #: How many of them had a value.
    decided_volumes: int
    refusal: str | None


@dataclass(frozen=True)
class Receipt:
    """What the daemon has of a run that is being sent."""

    session: str
    run: str
    #: Volumes numbered below this are decoded and on disk.
    next_volume: int
    decided_volumes: int
    #: "running", "complete" or "aborted".
    outcome: str
    #: Why the model does not fit. The volumes are still recorded.
    refusal: str | None
    #: Why the volumes are not on disk after all.
    journal_failure: str | None
