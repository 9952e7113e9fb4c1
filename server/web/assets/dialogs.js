// The questions that the dashboard asks. Each resolves to the form's data, or to null if cancelled.

import { element, fixed, percent, sentence } from "./dom.js";

const SIGNIFICANT = 0.05;

function ask(title, content, yes, { isSmall = false, field = null } = {}) {
  const dialog = document.querySelector("dialog");
  const form = dialog.querySelector("form");
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const accept = yes && element("button", { className: "primary", value: "yes" }, yes);
  form.replaceChildren(
    element("h3", {}, title),
    ...content,
    element("footer", {}, field, cancel, accept),
  );
  dialog.className = isSmall ? "small" : "";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? new FormData(form) : null);
  });
}

const reasonField = (placeholder) =>
  element("input", {
    name: "reason",
    required: true,
    pattern: ".*\\S.*",
    maxLength: 500,
    autocomplete: "off",
    placeholder,
    ariaLabel: placeholder,
  });

export function confirm(title, text, yes) {
  return ask(title, [element("p", {}, text)], yes, { isSmall: true });
}

export function askReason(title, text, yes) {
  return ask(title, [element("p", {}, text), reasonField("Why? It goes into the record.")], yes, {
    isSmall: true,
  });
}

function finding(tone, headline, detail) {
  return element("p", {}, element("b", { className: tone }, headline), detail);
}

function scores(status) {
  if (status.is_region) return [];
  const { validation_accuracy: accuracy, p_value: p, motion_accuracy: motion, chance } = status;
  const where = status.scored_on.length ? "On the localiser" : "Held out";
  const basis =
    p === undefined ? "Optimistic, as it chose the settings." : `${where}; p = ${fixed(p, 4)}.`;
  const tone = status.is_above_chance ? "good" : "bad";
  const score = chance ? `${percent(accuracy)} correct` : `r = ${fixed(accuracy, 2)}`;
  const verdict = `${status.is_above_chance ? "Above" : "Not above"} chance${chance ? ` (${percent(chance)})` : ""}. ${basis}`;
  const isMotion = status.motion_p_value < SIGNIFICANT;
  return [
    accuracy === undefined
      ? finding(tone, "No score", "Its accuracy is unknown.")
      : finding(tone, score, verdict),
    motion === undefined
      ? element(
          "p",
          { className: "quiet" },
          "Motion alone was not scored; training in a session does that.",
        )
      : finding(
          isMotion ? "warn" : "good",
          `${percent(motion)} from motion alone`,
          isMotion
            ? "Above chance: the model may be reading head motion."
            : "Head motion does not give the classes away.",
        ),
  ];
}

function placement(alignment) {
  if (!alignment)
    return finding(
      "warn",
      "Not aligned yet",
      "No scan of today counts yet, so this is its own reference. It is aligned in the run's first seconds.",
    );
  if (alignment.refusal) return finding("bad", "Does not fit", sentence(alignment.refusal.reason));
  return finding(
    alignment.retained_weight < 0.95 ? "warn" : "good",
    "Aligned",
    `Similarity ${fixed(alignment.similarity, 2)}, ${percent(alignment.retained_weight)} in view.`,
  );
}

export function askGoAhead(sources) {
  const panels = sources.map(({ status, alignment, outline, overlay }) =>
    element(
      "div",
      { className: "source" },
      element(
        "div",
        {},
        element("h2", {}, `${status.is_region ? "Region" : "Model"} ${status.name}`),
        element("p", { className: "quiet" }, sentence(status.origin)),
        placement(alignment),
        ...scores(status),
        status.advice && finding("warn", "Worth training again", status.advice),
      ),
      element(
        "div",
        {},
        outline && element("img", { src: outline, alt: "Its outline on today's scan" }),
        element("img", { src: overlay, alt: "Where it lies" }),
      ),
    ),
  );
  const needsOverride = sources.some(
    ({ status }) => !status.is_above_chance && !status.override_reason,
  );
  const field = needsOverride
    ? reasonField("Why go on with a model that is not above chance? It is logged.")
    : null;
  return ask("Ready for feedback?", panels, needsOverride ? "Override and start" : "Go ahead", {
    field,
  });
}

export function askContrast(conditions) {
  const choice = (name, chosen) =>
    element(
      "select",
      { name, ariaLabel: name },
      ...conditions.map((one) => element("option", { value: one, selected: one === chosen }, one)),
    );
  const row = element(
    "div",
    { className: "row" },
    choice("first", conditions[1]),
    element("span", { style: "flex: none; align-self: center" }, "more than"),
    choice("second", conditions[0]),
  );
  return ask(
    "Map the localiser",
    [element("p", {}, "Find what responds in this visit's localiser runs."), row],
    "Map",
    { isSmall: true },
  );
}

export function askClusters(region, { clusters, picture }) {
  const choices = clusters
    .slice(0, 9)
    .map(({ voxels, peak, peak_mm: place }, i) =>
      element(
        "label",
        {},
        element("input", { type: "checkbox", name: "cluster", value: i + 1, checked: i === 0 }),
        ` ${i + 1}: ${voxels} voxels, peak ${fixed(peak, 1)}, ${place[0] < 0 ? "left" : "right"}`,
      ),
    );
  const list = element(
    "div",
    { className: "clusters" },
    ...(choices.length
      ? choices
      : ["No cluster passes the threshold. Scan another localiser, or try another contrast."]),
  );
  const image = element("img", { src: `data:image/png;base64,${picture}`, alt: "The clusters" });
  return ask(
    `Choose the region ${region}`,
    [element("div", { className: "source" }, list, image)],
    choices.length > 0 && "Use these",
  );
}
