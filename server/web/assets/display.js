// The participant's screen. Whatever goes wrong, it shows a fixation cross and nothing else.

import { follow, post } from "./daemon.js";
import { Scene } from "./display_scene.js";
import { byId } from "./dom.js";

const query = new URLSearchParams(location.search);
const session = query.get("session") ?? "";
const form = byId("settings");
const setting = (name) => form.elements[name].value;
const scene = new Scene();
let isConnected = false;
/** It stays set if the daemon is lost in the middle of a run. */
let isScanning = false;
let acknowledged = null;
let pointerMovedAt = performance.now();

/** Tries again while the daemon is away. `make` gets the seconds since the first try. */
async function report(path, make, since = performance.now()) {
  for (let attempt = 0; attempt < 40; attempt++) {
    try {
      return await post(path, make(Math.max(performance.now() - since, 0) / 1000));
    } catch (error) {
      if (!(error instanceof TypeError)) return; // Refused, as a pulse between runs is.
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
  }
}

function draw({ text, hasGauge, update = undefined, score = undefined }) {
  const value = update?.value ?? 0;
  byId("cue").textContent = text;
  for (const style of ["thermometer", "disc", "number"]) {
    byId(style).classList.toggle("off", !hasGauge || setting("style") !== style);
    byId(style).classList.toggle("empty", !update);
  }
  byId("column").setAttribute("y", 30 - 60 * value);
  byId("column").setAttribute("height", 60 * value);
  byId("filling").setAttribute("r", 30 * value);
  byId("number").textContent = update ? Math.round(100 * value) : "";
  byId("fixation").classList.toggle(
    "off",
    hasGauge && setting("style") === "number" && Boolean(update),
  );
  byId("score").textContent =
    setting("score") === "on" && score !== undefined ? Math.round(10 * score) : "";
  const sign = (axis) => ([axis, "both"].includes(setting("mirror")) ? -1 : 1);
  byId("stage").style.transform = `scale(${sign("horizontal")}, ${sign("vertical")})`;
}

function acknowledge(update) {
  const { key } = scene.run;
  const name = JSON.stringify([key, update.volume]);
  if (name === acknowledged) return;
  acknowledged = name;
  const value = setting("style") === "number" ? Math.round(100 * update.value) / 100 : update.value;
  const shown = {
    key,
    volume: update.volume,
    value,
    modality: setting("style"),
    shown_unix_ns: `${Date.now()}000000`,
  };
  report("/api/v1/acknowledge", () => shown);
}

function frame() {
  requestAnimationFrame(frame);
  const now = performance.now();
  const view = scene.at(now);
  draw(view);
  if (view.update) acknowledge(view.update);
  const isSetting = !isScanning && (now - pointerMovedAt < 4000 || form.matches(":hover"));
  form.classList.toggle("off", !isSetting);
  document.body.classList.toggle("setting", isSetting);
  byId("state").textContent = isConnected ? "Connected" : "Connecting…";
}

for (const [name, value] of query) {
  const field = form.elements.namedItem(name);
  if (field && (!field.options || [...field.options].some((option) => option.value === value)))
    field.value = value;
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  query.set(target.name, target.value);
  history.replaceState(null, "", `?${query}`);
  target.blur(); // Or the trigger box would type into it.
});
byId("full").addEventListener("click", () => document.documentElement.requestFullscreen());
addEventListener("pointermove", () => (pointerMovedAt = performance.now()));
addEventListener("keydown", (event) => {
  const isTyping = event.target === form.elements.keys;
  if (
    isTyping ||
    event.repeat ||
    event.key.length > 1 ||
    !setting("keys").toLowerCase().includes(event.key.toLowerCase())
  )
    return;
  event.preventDefault();
  const key = scene.run?.key ?? { session };
  report("/api/v1/trigger", (age_s) => ({ key, age_s }), event.timeStamp);
});

follow(
  () => `/stream/display?${new URLSearchParams({ session })}`,
  (message) => {
    isConnected = true;
    scene.take(message, performance.now());
    isScanning = Boolean(scene.latest || scene.cue);
  },
  () => {
    isConnected = false;
    scene.forget();
  },
);
frame();
