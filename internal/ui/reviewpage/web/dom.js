// Code, names and messages are an agent's, so they only ever enter the page as text nodes.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean).flatMap((child) => (typeof child === "string" ? spelt(child) : child)));
  return node;
}

// These draw nothing, or reorder their neighbours, so that code reads otherwise than it runs.
const hidden = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u115f\u1160\u3164\uffa0\u{e0100}-\u{e01ef}])/u;

function spelt(text) {
  return text.split(hidden).map((part, i) => {
    if (i % 2 === 0) return part;
    const code = part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return element("span", { className: "unseen" }, `U+${code}`);
  });
}

export const $ = (id) => document.getElementById(id);
export const fill = (id, ...children) => $(id).replaceChildren(...element("div", {}, ...children).childNodes);
export const span = (className, ...children) => element("span", { className }, ...children);
export const faint = (...children) => element("p", { className: "faint" }, ...children);
export const button = (label, onclick, className = "") => element("button", { onclick, className }, label);

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const lineRange = ({ start, end }) => (start === end ? `${start}` : `${start}–${end}`);

export function tally({ added, deleted }) {
  const plus = added > 0 && span("added", `+${number(added)}`);
  return span("tally", plus, deleted > 0 && span("removed", `−${number(deleted)}`));
}

export function press(group, value) {
  for (const choice of group.children) choice.ariaPressed = choice.value === value;
}
