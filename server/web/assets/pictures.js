// The live slices and the alignment. Each is fetched when its subject changes, one at a time.

import { byId } from "./dom.js";

const SHORTEST_INTERVAL_MS = 500;

function picture(id, path) {
  const image = byId(id).querySelector("img");
  let shown = null;
  let isLoading = false;
  for (const outcome of ["load", "error"]) {
    image.addEventListener(outcome, () => {
      image.hidden = outcome === "error" || shown === null;
      setTimeout(() => (isLoading = false), SHORTEST_INTERVAL_MS);
    });
  }
  return (session, subject) => {
    const wanted = subject ? `${path}?${new URLSearchParams({ session, at: subject })}` : null;
    if (wanted === null) {
      image.hidden = true;
      shown = null;
    } else if (wanted !== shown && !isLoading) {
      isLoading = true;
      image.src = shown = wanted;
    }
  };
}

const slices = picture("slices", "/view/slices.png");
const alignment = picture("alignment", "/view/alignment.png");

export function drawPictures(state) {
  const runs = state.current?.runs ?? [];
  const scanned = runs.filter((run) => run.volumes > 0).pop();
  slices(state.session, scanned && `${scanned.ordinal}.${scanned.volumes}`);
  alignment(state.session, scanned?.alignment && `${scanned.ordinal}.${scanned.alignment.volume}`);
}
