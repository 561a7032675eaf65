import { count, element, heading, link, list, state } from "./dom.js";
import { clear, drawModules, drawNeighbours } from "./draw.js";

const panel = document.getElementById("panel");
const search = document.getElementById("search");
let latest = 0;

async function ask(endpoint, view) {
  const response = await fetch(`api/${endpoint}?${new URLSearchParams(view)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function showSessions(sessions, current = "") {
  const tab = (name, ...label) =>
    element("a", { href: link({ session: name }), ariaCurrent: name === current ? "page" : null }, ...label);
  document.getElementById("sessions").replaceChildren(
    tab("", "checkout"),
    ...sessions.map(({ name, total }) => tab(name, name, element("small", { title: count(total, "change") }, `${total}`))),
  );
}

function summary(overview, session) {
  const unindexed = Object.entries(overview.unindexed).map(([language, files]) => `${language} (${files})`).join(", ");
  const parts = heading(
    session?.name ?? "Overview",
    [count(overview.totalModules, "module"), count(overview.files, "file"), count(overview.symbols, "symbol")].join(" · "),
    ...(unindexed ? [`Not indexed: ${unindexed}`] : []),
  );
  if (session) parts.push(list("Changed", { symbols: session.changes, total: session.total }, ({ status }) => status));
  if (overview.entries.total) parts.push(list("Entry points", overview.entries));
  return [...parts, list("Hubs", overview.hubs, ({ callers }) => count(callers, "caller"))];
}

// prepare fetches what a view needs, and returns the function that shows it.
async function prepare(view, session) {
  const overview = await ask("overview", view);
  document.title = `${overview.repository} · code graph`;
  document.getElementById("repository").textContent = overview.repository;
  if (view.file) {
    const found = await ask("symbol", view);
    const { name, kind, file, line } = found.symbol;
    return () => {
      drawNeighbours(found);
      return [...heading(name, `${kind} in ${file}:${line}`), list("Callers", found.callers), list("Callees", found.callees)];
    };
  }
  const matches = view.q || view.module ? await ask("search", view) : null;
  return () => {
    drawModules(overview, new Set(session?.changes?.map(({ module }) => module)), view.module);
    return matches ? [...heading(view.module ?? "Search"), list("Symbols", matches)] : summary(overview, session);
  };
}

async function render() {
  const [view, turn] = [state(), ++latest];
  let show;
  try {
    const sessions = await ask("sessions", {});
    if (turn === latest) showSessions(sessions, view.session);
    const session = sessions.find(({ name }) => name === view.session);
    if (session?.problem) throw new Error(session.problem);
    show = await prepare(view, session);
  } catch (error) {
    show = () => {
      clear();
      return heading("Nothing to show", error.message);
    };
  }
  // A slow answer must not replace the view that was asked for after it.
  if (turn !== latest) return;
  panel.replaceChildren(...show());
  panel.scrollTop = 0;
  if (document.activeElement !== search) search.value = view.q ?? "";
}

search.addEventListener("input", () => {
  const target = link({ q: search.value.trim() });
  // One search is one step of history, however many keys it takes.
  if (state().q) location.replace(target);
  else location.hash = target;
});
addEventListener("hashchange", render);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
render();
