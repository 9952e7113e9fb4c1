// Feedback, motion and DVARS against the protocol's blocks.

import { byId, element, fill } from "./dom.js";

/** @type {any} */
const { Chart } = /** @type {any} */ (window);
const BLOCK_COLOURS = ["#3fb970", "#d2a8ff", "#e3b341", "#ff9b72", "#56d4dd", "#f778ba"];
const FEEDBACK = "#58a6ff";
const SIGNAL = "#d5dce5";
const HIGH_MOTION = "#ff6b63";

Chart.defaults.color = "#8d9aab";
Chart.defaults.borderColor = "#222b36";
Chart.defaults.font.size = parseFloat(getComputedStyle(document.body).fontSize) - 2;

let bands = [];
const shading = {
  id: "shading",
  beforeDatasetsDraw({ ctx, chartArea: area, scales: { x } }) {
    for (const { colour, from, to } of bands) {
      const left = Math.max(x.getPixelForValue(from), area.left);
      ctx.fillStyle = `${colour}2b`;
      ctx.fillRect(
        left,
        area.top,
        Math.max(Math.min(x.getPixelForValue(to), area.right) - left, 0),
        area.height,
      );
    }
  },
};

function makeChart(id, y, more = {}) {
  const x = {
    type: "linear",
    min: 0,
    grid: { display: false },
    ticks: { maxRotation: 0, includeBounds: false, callback: (seconds) => `${seconds} s` },
  };
  return new Chart(byId(id).querySelector("canvas"), {
    type: "line",
    plugins: [shading],
    options: {
      animation: false,
      parsing: false,
      events: [],
      maintainAspectRatio: false,
      elements: { point: { radius: 0 }, line: { borderWidth: 1.5 } },
      plugins: { legend: { display: false } },
      scales: { x, y: { ticks: { maxTicksLimit: 5 }, ...y }, ...more },
    },
  });
}

const charts = {
  feedback: makeChart(
    "feedback",
    { min: 0, max: 1 },
    {
      signal: {
        position: "right",
        display: "auto",
        grid: { display: false },
        ticks: { maxTicksLimit: 5 },
      },
    },
  ),
  motion: makeChart("motion", { min: 0 }),
  dvars: makeChart("dvars", { min: 0, suggestedMax: 2 }),
};

/** What the feedback is, if a model is served without a study. */
function servedSignal({ model, run }) {
  const [signal] = run.started.signals;
  if (!model?.classes.length) return signal;
  return `the probability of ${model.classes.includes(signal) ? signal : "the decoded class"}`;
}

/** The feedback chart's lines. While blinded, it can show only which volumes earned a value. */
function feedbackLines(state, series, dots) {
  if (!state.givesFeedback && !state.run?.started.signals.length) return [];
  if (state.current?.blinded) {
    return [
      {
        label: "a value was sent (blinded)",
        ...dots(
          FEEDBACK,
          (row) => row.has_value,
          () => 0.5,
        ),
      },
    ];
  }
  const lines = [];
  if (state.givesFeedback) {
    const sent = state.run.started.intermittent
      ? dots(
          FEEDBACK,
          (row) => row.has_value,
          (row) => row.value,
          5,
        )
      : { data: series((row) => row.value), borderColor: FEEDBACK, borderWidth: 2.5 };
    lines.push({
      label: state.study ? "as sent" : `as sent: ${servedSignal(state)}`,
      ...sent,
    });
  }
  for (const signal of new Set(state.study?.conditions.map((one) => one.signal).filter(Boolean)))
    lines.push({
      label: `${signal}, right axis`,
      data: series((row) => row.signals[signal]),
      borderColor: SIGNAL,
      borderWidth: 1,
      yAxisID: "signal",
    });
  return lines;
}

export function drawCharts(state) {
  const tr = state.run?.started.repetition_time_s ?? 1;
  const points = (value) =>
    state.rows.map((row, volume) => ({ x: volume * tr, y: value(row) ?? NaN }));
  const dots = (colour, wanted, value, pointRadius = 2.5) => ({
    data: points(value).filter((_, volume) => wanted(state.rows[volume])),
    showLine: false,
    pointRadius,
    borderColor: colour,
    backgroundColor: colour,
  });
  const blocks = state.blocks.filter(({ condition }) => condition !== "rest");
  const conditions = [...new Set(blocks.map(({ condition }) => condition))];
  const colourOf = (condition) =>
    BLOCK_COLOURS[conditions.indexOf(condition) % BLOCK_COLOURS.length];
  bands = blocks.map((block) => ({ ...block, colour: colourOf(block.condition) }));
  const length =
    tr *
    Math.max(
      state.status?.planned_volumes || 50 * Math.ceil((state.rows.length + 1) / 50),
      state.rows.length,
    );
  const limit = [0, length].map((x) => ({ x, y: state.motionLimit }));

  const lines = {
    feedback: feedbackLines(state, points, dots),
    motion: [
      dots(
        HIGH_MOTION,
        (row) => row.high_motion,
        (row) => row.displacement ?? state.motionLimit,
      ),
      { data: points((row) => row.displacement), borderColor: SIGNAL },
      { data: limit, borderColor: HIGH_MOTION, borderDash: [4, 4], borderWidth: 1 },
    ],
    dvars: [{ data: points((row) => row.dvars), borderColor: SIGNAL }],
  };
  charts.feedback.options.scales.y.display = !state.current?.blinded;
  charts.motion.options.scales.y.suggestedMax = 1.2 * state.motionLimit;
  for (const [name, chart] of Object.entries(charts)) {
    chart.data.datasets = lines[name];
    chart.options.scales.x.max = length;
    chart.update("none");
  }

  const legend = [
    ...lines.feedback.map((line) => [line.label, line.borderColor]),
    ...conditions.map((name) => [name, `${colourOf(name)}70`]),
  ];
  fill(byId("legend"), legend, () =>
    legend.map(([name, colour]) =>
      element("span", {}, element("i", { style: `background: ${colour}` }), name),
    ),
  );
}
