// Names come from code that an agent wrote, so they only ever enter the page as text nodes.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// The fragment names the view, so the back button and bookmarks work.
export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// link leads to a view of the session that is on show, unless it names another.
export function link(view) {
  const given = Object.entries({ session: state().session, ...view }).filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(given)}`;
}

export const symbolLink = ({ file, index }) => link({ file, index });

export const moduleName = (path) => (path === "." ? "(top folder)" : path);

export const heading = (title, ...notes) => [element("h1", {}, title), ...notes.map((note) => element("p", {}, note))];
