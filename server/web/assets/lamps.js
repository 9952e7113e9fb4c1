// The four answers at a glance, and the figures of quality. Each lamp is [tone, headline, detail].

import { byId, element, fill, fixed, percent } from "./dom.js";

const RECENT_VOLUMES = 10;

function scanner(state) {
  const { status } = state;
  if (!status) return ["quiet", "Idle", "No run yet"];
  const planned = status.planned_volumes ? ` of ${status.planned_volumes}` : "";
  const progress = `${status.volumes}${planned} volumes${status.missing_volumes ? `, ${status.missing_volumes} missing` : ""}`;
  if (!state.isGoing) return ["quiet", "Idle", `Ended at ${progress}`];
  if (state.isSilent)
    return [
      "bad",
      "Silent",
      state.rows.length
        ? `No volume for ${Math.round(state.silence_s)} s`
        : "No volume since the trigger",
    ];
  if (status.volumes === 0)
    return [
      "warn",
      "Waiting",
      status.triggered ? "Triggered; no volume yet" : "Start the scan now",
    ];
  return [status.missing_volumes ? "warn" : "good", "Sending", progress];
}

function display(state) {
  const { status, displays } = state;
  if (displays === 0)
    return [
      state.isGoing && state.givesFeedback ? "bad" : "warn",
      "None",
      "No display is connected",
    ];
  const shown = status?.shown_values
    ? `${status.shown_values} of ${status.feedback_values} values shown`
    : "";
  return ["good", displays === 1 ? "Connected" : `${displays} connected`, shown];
}

function alignment(state) {
  const { status } = state;
  if (status?.refusal) return ["bad", "Refused", status.refusal.reason];
  if (!status?.alignment)
    return [
      "quiet",
      "Not yet",
      state.isGoing && status.decided_volumes > 0
        ? "This run needs none"
        : "It follows the first volumes",
    ];
  const all = status.alignments.length ? status.alignments : [status.alignment];
  const least = (field) => Math.min(...all.map((one) => one[field]));
  const detail = `Similarity ${fixed(least("similarity"), 2)}, ${percent(least("retained_weight"))} in view`;
  return least("retained_weight") < 0.95
    ? ["warn", "Partly in view", detail]
    : ["good", "Aligned", detail];
}

function motion(state) {
  const recent = state.rows.slice(-RECENT_VOLUMES);
  const latest = recent.at(-1);
  if (!state.status?.followed_volumes) return ["quiet", "Not yet", "It follows the first volumes"];
  const moved = state.rows.filter((row) => row.high_motion).length;
  const detail = `Mean ${fixed(state.status.mean_displacement_mm, 2)} mm, ${moved} over the limit`;
  if (!state.isGoing) return ["quiet", "Idle", detail];
  if (state.isSilent) return ["quiet", "Unknown", detail];
  if (latest?.status === "recovering") return ["bad", "Jumped", "Values wait for a new baseline"];
  if (recent.slice(-3).some((row) => row.high_motion)) return ["bad", "Moving", detail];
  return recent.some((row) => row.high_motion)
    ? ["warn", "Restless", detail]
    : ["good", "Still", detail];
}

function figures(state) {
  const quality = state.status?.quality ?? {};
  const latencies = state.rows
    .filter((row) => row.status === "ok")
    .map((row) => row.latency)
    .sort((a, b) => a - b);
  const at = (share) => fixed(latencies[Math.round(share * (latencies.length - 1))], 1);
  const decimals = state.current?.blinded ? 1 : 2;
  const classes = state.run?.started.classes ?? state.model?.classes ?? [];
  const decoded = [[`Decoded, of ${classes.join(", ")}`, state.rows.at(-1)?.label || "–"]];
  return [
    ...(classes.length ? decoded : []),
    ["tSNR", fixed(quality.tsnr, 0)],
    ["Global signal", fixed(quality.global_signal, 0)],
    ["Signal's r with motion", fixed(quality.motion_correlation, decimals)],
    ["with global signal", fixed(quality.global_correlation, decimals)],
    ["Latency, median and p99", latencies.length ? `${at(0.5)}, ${at(0.99)} ms` : "–"],
  ];
}

export function drawLamps(state) {
  for (const [name, judge] of Object.entries({ scanner, display, alignment, motion })) {
    const [tone, headline, detail] = state.isConnected ? judge(state) : ["quiet", "Unknown", ""];
    const lamp = byId(`${name}-lamp`);
    lamp.className = tone;
    lamp.querySelector("b").textContent = headline;
    lamp.querySelector("span").textContent = lamp.title = detail;
  }
  const rows = figures(state);
  fill(byId("numbers").querySelector("dl"), rows, () =>
    rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}
