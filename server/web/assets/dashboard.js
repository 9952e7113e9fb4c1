// The operator's screen.

import { drawAlarms } from "./alarms.js";
import { drawCharts } from "./charts.js";
import { drawControls, wireControls } from "./controls.js";
import { follow } from "./daemon.js";
import { byId, element, fill } from "./dom.js";
import { drawLamps } from "./lamps.js";
import { drawPictures } from "./pictures.js";
import { State, sessionName } from "./state.js";

const state = new State();

function drawHeader() {
  const { sessions, current } = state;
  byId("study").textContent = state.study?.name ?? state.model?.name ?? "boldloop";
  byId("sessions").hidden = sessions.length === 0;
  fill(byId("sessions"), [state.session, sessions.map(sessionName)], () => [
    ...(current ? [] : [element("option", { value: "" }, "Other open sessions")]),
    ...sessions.map((one) =>
      element("option", { value: one.session, selected: one === current }, sessionName(one)),
    ),
  ]);
  byId("blinded").hidden = !current?.blinded;
  byId("display-link").hidden = Boolean(state.study?.blind);
  Object.assign(byId("session-report"), {
    hidden: !current,
    href: `/report?${new URLSearchParams({ session: state.session })}`,
  });
  byId("study-report").hidden = !state.study;
  document.querySelector("main").classList.toggle("lost", !state.isConnected);
}

function draw() {
  drawHeader();
  drawAlarms(state);
  drawLamps(state);
  drawControls(state);
  drawPictures(state);
}

const reconnect = follow(
  () => `/stream/operator${location.search}`,
  (message) => {
    state.take(message);
    if (!message.rows) return;
    // So that the page never turns to another participant by itself.
    if (state.current?.participant && !location.search) show(state.session);
    draw();
    if (message.rows.length > 0 || "run" in message) drawCharts(state);
  },
  () => {
    state.isConnected = false;
    draw();
  },
);

function show(session) {
  history.replaceState(null, "", `?${new URLSearchParams({ session })}`);
  reconnect();
}

byId("sessions").onchange = ({ target }) => show(target.value);
wireControls(state, show);
