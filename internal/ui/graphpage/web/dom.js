// Names come from code that an agent wrote, so they only ever enter the page as text nodes.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// The fragment holds the whole state, so the back button and bookmarks work.
export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// link leads to a view of the session that is on show, unless it names another.
export function link(view) {
  const given = Object.entries({ session: state().session, ...view }).filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(given)}`;
}

export const symbolLink = ({ file, index }) => link({ file, index });

export const heading = (title, ...notes) => [element("h1", {}, title), ...notes.map((note) => element("p", {}, note))];

export function list(title, { symbols = [], total }, tagOf = (symbol) => symbol.kind) {
  const rows = symbols.map((symbol) => row(symbol, symbol.ambiguous ? "ambiguous" : tagOf(symbol)));
  if (total > symbols.length) rows.push(element("p", {}, `and ${total - symbols.length} more`));
  if (total === 0) rows.push(element("p", {}, "None."));
  return element("section", {}, element("h2", {}, `${title} · ${total}`), ...rows);
}

function row(symbol, tag) {
  const parts = [
    element("span", { className: "name", title: symbol.name }, symbol.name),
    element("span", { className: `tag ${symbol.status ?? ""}` }, tag),
    element("span", { className: "place" }, `${symbol.file}:${symbol.line}`),
  ];
  if (symbol.status === "removed") return element("div", { className: "row" }, ...parts);
  return element("a", { className: "row", href: symbolLink(symbol) }, ...parts);
}
