// Builds the page from elements and text nodes alone, so that users' words stay text.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

/** @returns {any} */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

/** Builds a node's children again only if `key` has changed, so that a click is never lost. */
export function fill(node, key, build) {
  const text = JSON.stringify(key);
  if (node.dataset.key === text) return;
  node.dataset.key = text;
  node.replaceChildren(...build());
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const fixed = (value, decimals) => (Number.isFinite(value) ? value.toFixed(decimals) : "–");
export const percent = (share) => `${Math.round(100 * share)}%`;
