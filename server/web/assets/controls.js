// What the operator can do: open a session, steer its runs, and choose its models and regions.

import { post } from "./daemon.js";
import { askClusters, askContrast, askGoAhead, askReason, confirm } from "./dialogs.js";
import { byId, element, fill, percent, sentence } from "./dom.js";
import { runName } from "./state.js";

const call = (name, message) => post(`/api/v1/${name}`, message);
/** The long calls that are under way. A run can be stopped during them. */
const busy = new Set();

function notify(tone, text) {
  Object.assign(byId("notice"), { className: tone, textContent: text });
}

/** Shows `doing` meanwhile, and then the result or the daemon's refusal. */
async function act(doing, work) {
  if (busy.has(doing)) return;
  busy.add(doing);
  notify("quiet", doing);
  try {
    notify("good", (await work()) ?? "");
  } catch (error) {
    notify("bad", sentence(error.message));
  } finally {
    busy.delete(doing);
  }
}

export function allow(override, session) {
  act("Allowing…", async () => {
    const answer = await askReason(
      "Go on regardless?",
      "Values may be wrong if the refusal is right.",
      "Allow",
    );
    if (answer) await call(override, { session, reason: answer.get("reason") });
  });
}

async function start({ session, study, current }, wanted) {
  const protocol = study.protocols.find(({ name }) => name === wanted);
  let reason = "";
  if (protocol.kind === "KIND_FEEDBACK" && !current.has_go_ahead) {
    const answer = await askGoAhead(
      (await post(`/view/go_ahead?${new URLSearchParams({ session })}`)).sources,
    );
    if (!answer) return;
    reason = answer.get("reason") ?? "";
  }
  await call("start_run", { session, protocol: protocol.name, override_reason: reason });
}

async function stop(state) {
  const { session, status } = state;
  const isEarly = status.volumes > 0 && status.volumes < status.planned_volumes;
  if (
    isEarly &&
    !(await confirm(
      "Stop the run early?",
      "It is kept, and counts. To set it aside and scan it again, use Repeat.",
      "Stop and keep",
    ))
  )
    return;
  await call("stop_run", { session, ordinal: status.ordinal });
}

async function repeat({ session, status, study, current }) {
  const answer = await askReason(
    `Repeat ${runName(status)}?`,
    "This attempt stays on record, and out of training and statistics. Stop the scanner first.",
    "Set aside and repeat",
  );
  if (!answer) return;
  await call("stop_run", { session, ordinal: status.ordinal, abort_reason: answer.get("reason") });
  await start({ session, study, current }, status.identity.protocol);
}

async function close({ session, isGoing }) {
  const text = isGoing
    ? "Its run has not ended, and is cut short."
    : "This ends the participant's visit.";
  if (await confirm("Close the session?", text, "Close")) await call("close_session", { session });
}

async function train({ session }, model) {
  const {
    validation_accuracy: accuracy,
    chance,
    is_above_chance: isAbove,
  } = await call("train_model", { session, model });
  const text = `${percent(accuracy)} correct; chance is ${percent(chance)}.`;
  if (!isAbove) throw new Error(`Trained, but not above chance: ${text}`);
  return `Trained: ${text}`;
}

async function map({ session, study }, name) {
  const names = study.conditions.map((condition) => condition.name);
  const asked = await askContrast(names);
  if (!asked) return;
  const contrast = `${asked.get("first")} - ${asked.get("second")}`;
  const chosen = await askClusters(name, await call("map_runs", { session, contrast }));
  const clusters = chosen?.getAll("cluster").map(Number) ?? [];
  if (clusters.length === 0) return;
  return `The region is now ${(await call("use_source", { session, name, clusters })).origin}.`;
}

async function upload({ session }, name, file) {
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(file));
  await call("use_source", { session, name, model_file: String(reader.result).split(",")[1] });
}

function sourceControls(state, { name, is_region: isRegion, hash, origin }) {
  const options = state.current.choices
    .filter((one) => one.name === name)
    .map((one) => {
      const score =
        one.chance && one.validation_accuracy !== undefined
          ? `${percent(one.validation_accuracy)}, `
          : "";
      return element(
        "option",
        { value: one.hash, selected: one.hash === hash },
        score + one.origin,
      );
    });
  const choice = element(
    "select",
    { ariaLabel: name, disabled: !hash },
    ...(hash ? options : [element("option", {}, origin ? "The study file's" : "None yet")]),
  );
  choice.onchange = () =>
    act("Switching…", async () => {
      const wanted = choice.value;
      choice.value = hash; // Until the daemon says otherwise.
      await call("use_source", { session: state.session, name, hash: wanted });
      return "It holds from the next start.";
    });
  const file = element("input", {
    type: "file",
    hidden: true,
    onchange: () => act("Loading…", () => upload(state, name, file.files[0])),
  });
  const buttons = isRegion
    ? [
        element(
          "button",
          { onclick: () => act("Mapping…", () => map(state, name)) },
          "Map the localiser…",
        ),
      ]
    : [
        element(
          "button",
          { onclick: () => act("Training and scoring…", () => train(state, name)) },
          "Train",
        ),
        element("button", { onclick: () => file.click() }, "From a file…"),
        file,
      ];
  return element(
    "div",
    {},
    element("h2", {}, `${isRegion ? "Region" : "Model"} ${name}`),
    choice,
    element("div", { className: "row" }, ...buttons),
  );
}

function runItem(run) {
  const isGoing = run.outcome === "RUN_OUTCOME_UNSPECIFIED";
  const counts = run.outcome === "RUN_OUTCOME_COMPLETE" && !run.set_aside;
  const [tone, word] = isGoing
    ? ["warn", run.volumes ? "running" : "waiting"]
    : counts
      ? ["good", "complete"]
      : ["quiet", run.set_aside ? "set aside" : "aborted"];
  const alarms = run.alarms.length
    ? `, ${run.alarms.length} ${run.alarms.length > 1 ? "alarms" : "alarm"}`
    : "";
  const detail = element(
    "div",
    { className: "quiet", title: run.alarms.join("\n") },
    run.set_aside || `${run.volumes} volumes${alarms}`,
  );
  return element(
    "li",
    {},
    element("b", {}, sentence(runName(run))),
    element("span", { className: tone }, word),
    detail,
  );
}

export function drawControls(state) {
  const { current, study, status } = state;
  if (byId("notice").dataset.session !== state.session && busy.size === 0) notify("", "");
  byId("notice").dataset.session = state.session;
  byId("opening").hidden = !study || Boolean(current?.participant);
  byId("steering").hidden = !current?.participant;
  byId("close").hidden = !current;
  const protocols = study?.protocols ?? [];
  fill(byId("protocol"), protocols, () =>
    protocols.map(({ name, volumes }) =>
      element("option", { value: name }, sentence(name) + (volumes ? `, ${volumes} volumes` : "")),
    ),
  );
  const latest = `${state.session} ${status?.ordinal}`;
  if (status?.identity?.protocol && byId("protocol").dataset.after !== latest) {
    byId("protocol").dataset.after = latest;
    byId("protocol").value = status.identity.protocol;
  }
  const isWhole = status?.planned_volumes > 0 && status.volumes >= status.planned_volumes;
  byId("start").disabled = !state.isConnected || (state.isGoing && !isWhole);
  byId("stop").disabled = !state.isConnected || !state.isGoing;
  byId("repeat").disabled = !state.isConnected || !status?.identity?.number;
  const sources = current?.sources ?? [];
  fill(byId("sources"), [sources, current?.choices], () =>
    sources.map((source) => sourceControls(state, source)),
  );
  const runs = current?.runs ?? [];
  fill(
    byId("runs"),
    runs.map((run) => [run.ordinal, run.outcome, run.volumes, run.set_aside, run.alarms]),
    () => runs.map(runItem).reverse(),
  );
}

/** `show` is given each session that the operator opens. */
export function wireControls(state, show) {
  byId("opening").addEventListener("submit", (event) => {
    event.preventDefault();
    const { participant, visit } = event.target.elements;
    act("Opening…", async () => {
      show(
        (await call("open_session", { participant: participant.value, visit: Number(visit.value) }))
          .session,
      );
      event.target.reset();
    });
  });
  byId("start").onclick = () => act("Getting ready…", () => start(state, byId("protocol").value));
  byId("stop").onclick = () => act("Stopping…", () => stop(state));
  byId("repeat").onclick = () => act("Repeating…", () => repeat(state));
  byId("close").onclick = () => act("Closing…", () => close(state));
}
