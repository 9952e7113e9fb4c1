// All that the dashboard knows. It comes from the daemon alone, so a reload restores it.

export class State {
  isConnected = false;
  /** The study's settings, or null if the daemon has none. */
  study = null;
  /** The name and classes of the model that is served without a study, or null. */
  model = null;
  sessions = [];
  session = "";
  /** The shown session's latest run: its RunStarted and markers, and a row for each volume. */
  run = null;
  rows = [];
  displays = 0;
  silence_s = null;
  since_trigger_s = null;

  take({ rows, first_row: firstRow, ...parts }) {
    Object.assign(this, parts, { isConnected: true });
    if (rows) this.rows = this.rows.slice(0, firstRow).concat(rows);
  }

  get current() {
    return this.sessions.find(({ session }) => session === this.session);
  }

  get status() {
    return this.current?.runs.find(({ ordinal }) => ordinal === this.run?.started.ordinal);
  }

  get isGoing() {
    return this.status?.outcome === "RUN_OUTCOME_UNSPECIFIED";
  }

  get givesFeedback() {
    return (
      this.run !== null && (this.run.started.protocol?.kind ?? "KIND_FEEDBACK") === "KIND_FEEDBACK"
    );
  }

  get motionLimit() {
    return this.study?.feedback.motion_limit_mm ?? 1;
  }

  /** Whether volumes that are still due have stopped coming. */
  get isSilent() {
    const { status } = this;
    if (!this.isGoing || (status.planned_volumes > 0 && status.volumes >= status.planned_volumes))
      return false;
    const { lead_s: lead, repetition_time_s: tr } = this.run.started;
    return this.rows.length > 0
      ? this.silence_s > 2 * tr + 3
      : this.since_trigger_s > lead + tr + 15;
  }

  /** In seconds since the first volume. */
  get blocks() {
    if (!this.run?.started.protocol) return [];
    const { protocol, dummy_volumes: dummies, repetition_time_s: tr } = this.run.started;
    const blocks = protocol.by_markers ? this.run.markers : protocol.blocks;
    return blocks.map(({ condition, onset_s: onset, duration_s: duration }, i) => {
      const end = protocol.by_markers
        ? (blocks[i + 1]?.onset_s ?? this.rows.length * tr)
        : onset + duration;
      return { condition, from: onset + dummies * tr, to: end + dummies * tr };
    });
  }
}

export function runName(run) {
  return run.identity?.number
    ? `${run.identity.protocol} ${run.identity.number}`
    : `run ${run.ordinal}`;
}

export function sessionName(session) {
  return session.participant
    ? `Participant ${session.participant}, visit ${session.visit}`
    : `Session ${session.session}`;
}
