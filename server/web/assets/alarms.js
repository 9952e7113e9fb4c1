// Alarms flash, sound and stay until they are seen. One that passes and returns is new again.

import { allow } from "./controls.js";
import { byId, element, fill, sentence } from "./dom.js";
import { runName, sessionName } from "./state.js";

const OVERRIDES = {
  CAUSE_OTHER_HEAD: "allow_other_head",
  CAUSE_PHASE_ENCODING: "allow_phase_encoding",
};
let seen = new Set(JSON.parse(sessionStorage.getItem("seen") ?? "[]"));
let audio;
let soundedAt = 0;

/** @returns {any[]} */
function alarmsOf(state) {
  if (!state.isConnected)
    return [{ text: "The daemon does not answer. Nothing on this page is live.", lasts: true }];
  const alarms = [];
  for (const session of state.sessions) {
    const who = session.session === state.session ? "" : `${sessionName(session)}: `;
    const add = (text, more) => alarms.push({ who, text, session: session.session, ...more });
    if (session.journal_failure)
      add(`Not recorded, nor safe from a crash: ${session.journal_failure}`);
    if (session.is_disk_slow) add("The disk is slow. What comes now is not safe from a crash.");
    if (session.export_failure) add(`Not exported: ${session.export_failure}`);
    const run = session.runs.at(-1);
    if (!run) continue;
    const name = sentence(runName(run));
    if (run.refusal)
      add(`${name} is refused: ${run.refusal.reason}`, {
        run: run.ordinal,
        override: OVERRIDES[run.refusal.cause],
      });
    for (const text of run.set_aside ? [] : run.alarms)
      add(`${name}: ${text}`, { run: run.ordinal });
  }
  if (state.isSilent)
    alarms.push({ text: "The scanner has stopped sending. Check the scan and its export." });
  if (state.isGoing && state.givesFeedback && state.rows.length > 0 && state.displays === 0) {
    alarms.push({ text: "No display is connected, so the participant gets no feedback." });
  }
  if (state.isGoing && state.rows.slice(-10).filter((row) => row.high_motion).length >= 5) {
    alarms.push({ text: "The participant keeps moving. Ask them to lie still." });
  }
  return alarms;
}

function sound() {
  // Browsers keep a page silent until it has been clicked.
  if (!audio || performance.now() - soundedAt < 5000) return;
  soundedAt = performance.now();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.3);
}

export function drawAlarms(state) {
  const keyOf = ({ session, run, text }) => JSON.stringify([session, run, text]);
  const alarms = alarmsOf(state);
  if (state.isConnected && state.sessions.length)
    seen = new Set(alarms.map(keyOf).filter((key) => seen.has(key)));
  sessionStorage.setItem("seen", JSON.stringify([...seen]));
  const unseen = alarms.filter((alarm) => !seen.has(keyOf(alarm)));
  const dismiss = (alarm) => {
    seen.add(keyOf(alarm));
    drawAlarms(state);
  };
  fill(byId("alarms"), unseen, () =>
    unseen.map((alarm) =>
      element(
        "div",
        {},
        element("span", {}, alarm.who, alarm.text),
        alarm.override &&
          element("button", { onclick: () => allow(alarm.override, alarm.session) }, "Allow…"),
        !alarm.lasts && element("button", { onclick: () => dismiss(alarm) }, "Seen"),
      ),
    ),
  );
  document.title = unseen.length ? "ALARM – boldloop" : "boldloop";
  if (unseen.length) sound();
}

addEventListener("pointerdown", () => (audio ??= new AudioContext()));
