// A place is where the reader was in one entry of the history: how far each list
// was opened, how far each pane was scrolled, and which link had the focus.

// step is how many rows a list starts with, and grows by.
export const step = 200;

const panes = [document.scrollingElement, document.getElementById("canvas"), document.getElementById("panel")];
const links = () => [...document.querySelectorAll("main a, aside a")];

let entry;
let place;
// The panes still hold the last view until this one is drawn, and that must not be taken for its place.
let drawn = false;

export const lengthOf = (list) => place.lengths[list] ?? step;

export const lengths = () => Object.fromEntries(Object.entries(place.lengths).map(([id, n]) => [`show-${id}`, n]));

export function lengthen(list) {
  place.lengths[list] = lengthOf(list) + step;
}

export function remember() {
  if (!drawn) return;
  place.scroll = panes.map((pane) => pane.scrollTop);
  place.focus = links().indexOf(document.activeElement);
  try {
    sessionStorage.setItem(entry, JSON.stringify(place));
  } catch {
    // Without storage, Back leads to the top of a view.
  }
}

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(entry));
  } catch {
    return null;
  }
}

// arrive leaves the last entry of the history for the current one.
export function arrive() {
  remember();
  entry = history.state?.entry ?? `place-${crypto.randomUUID()}`;
  history.replaceState({ entry }, "");
  place = recall() ?? { lengths: {} };
  drawn = false;
}

// restore reports whether the reader has been here before.
export function restore() {
  drawn = true;
  links()[place.focus]?.focus({ preventScroll: true });
  panes.forEach((pane, i) => { pane.scrollTop = place.scroll?.[i] ?? 0; });
  return place.scroll !== undefined;
}

history.scrollRestoration = "manual";
addEventListener("pagehide", remember);
