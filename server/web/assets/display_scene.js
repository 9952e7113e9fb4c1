// What the participant is to see, from the daemon's messages and the time.

/** How long an intermittent value stays, if the protocol has no block to show it in. */
const FLASH_MS = 2000;
const FRESH_TRS = 2;

export class Scene {
  run = null;
  cue = null;
  /** The latest update, and the latest that had a value; each with the time `at` which it was made. */
  latest = null;
  valued = null;
  /** Without cues: the block of the latest volume, and the last volume that was of regulation. */
  block = "";
  regulated = -1;

  take(message, now) {
    if (message.started || message.ended) this.forget(message.started);
    if (message.cue) this.cue = message.cue;
    if (message.update) {
      this.latest = {
        ...message.update.feedback,
        volume: message.update.volume,
        at: now - 1000 * message.update.age_s,
      };
      if (this.latest.value !== undefined) this.valued = this.latest;
      // An intermittent value names the block that earned it, not its volume's.
      if (this.run.intermittent && this.valued === this.latest) return;
      this.block = this.latest.condition;
      if (this.conditionNamed(this.block)?.role === "ROLE_REGULATE")
        this.regulated = this.latest.volume;
    }
  }

  forget(run = null) {
    Object.assign(this, { run, cue: null, latest: null, valued: null, block: "", regulated: -1 });
  }

  conditionNamed(name) {
    return this.run.conditions.find((condition) => condition.name === name);
  }

  /** The cue's words, whether there is a gauge, and the update whose value fills it, if any. */
  at(now) {
    if (!this.run) return { text: "", hasGauge: false };
    const { role, text } = this.condition(now);
    const gives = (this.run.protocol?.kind ?? "KIND_FEEDBACK") === "KIND_FEEDBACK";
    const score = gives ? this.latest?.score : undefined;
    if (gives && this.run.intermittent) {
      const update = this.intermittentValue(role, now);
      return {
        text,
        hasGauge: role === "ROLE_SHOW" || Boolean(update),
        update,
        score: update?.score,
      };
    }
    const hasGauge = gives && role === "ROLE_REGULATE";
    const isLive =
      hasGauge &&
      this.isFresh(now) &&
      this.latest.value !== undefined &&
      !this.latest.delayed &&
      this.isOfBlock();
    return { text, hasGauge, update: isLive ? this.latest : undefined, score };
  }

  isFresh(now) {
    return (
      this.latest !== null && now - this.latest.at < 1000 * FRESH_TRS * this.run.repetition_time_s
    );
  }

  /** Without cues, the volumes tell the condition. Outside a study it is always regulation. */
  condition(now) {
    if (this.cue)
      return { role: this.cue.block.condition ? this.cue.role : "", text: this.cue.text };
    if (!this.run.protocol) return { role: "ROLE_REGULATE", text: "" };
    const found = this.conditionNamed(this.isFresh(now) && !this.run.sends_cues ? this.block : "");
    return { role: found?.role ?? "", text: found?.cue ?? "" };
  }

  startOf(update) {
    return (update.volume - this.run.dummy_volumes) * this.run.repetition_time_s + 1e-3;
  }

  /** A slow export can bring an earlier block's volumes into this one. */
  isOfBlock() {
    return !this.cue || this.startOf(this.latest) >= this.cue.block.onset_s;
  }

  intermittentValue(role, now) {
    if (!this.valued) return undefined;
    const { blocks } = this.run.protocol;
    const roleOf = (block) => this.conditionNamed(block.condition).role;
    const roles = blocks.length ? blocks.map(roleOf) : this.run.conditions.map((one) => one.role);
    if (!roles.includes("ROLE_SHOW"))
      return now - this.valued.at < FLASH_MS && !this.valued.delayed ? this.valued : undefined;
    if (role !== "ROLE_SHOW") return undefined;
    if (!this.cue) return this.valued.volume >= this.regulated ? this.valued : undefined;
    // It must be the value of the trial just past, which comes with the delayed block's last volume.
    const trial = blocks
      .filter(
        (block) => roleOf(block) === "ROLE_REGULATE" && block.onset_s < this.cue.block.onset_s,
      )
      .pop();
    const acquired = this.startOf(this.valued) + this.run.repetition_time_s - this.run.delay_s;
    const isOfTrial = trial && acquired >= trial.onset_s + trial.duration_s;
    return isOfTrial ? this.valued : undefined;
  }
}
