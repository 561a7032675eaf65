import { count, element, link, moduleName, state } from "./dom.js";
import { arrive, lengthen, lengths, remember, restore } from "./place.js";
import { ask, Failure, working } from "./server.js";
import { failureView, viewOf } from "./views.js";

const [canvas, legend, panel, search, tabs, trail] = ["canvas", "legend", "panel", "search", "sessions", "trail"]
  .map((id) => document.getElementById(id));

let repository = "";
let latest = 0;
let shown;
let shownQuery;
let afterSearch;
let drawnWidth;
let byKeyboard = false;
// The sessions as the panel last showed them, and why some lack their latest edits.
let shownSessions;
let behind = new Map();

function showTabs(sessions, current = "") {
  const tab = (name, ...label) =>
    element("a", { href: link({ session: name }), ariaCurrent: name === current ? "page" : null }, ...label);
  const badge = (total) => element("small", { title: count(total, "change") }, `${total}`);
  tabs.replaceChildren(tab("", "checkout"), ...sessions.map(({ name, total }) => tab(name, name, badge(total))));
  Object.assign(document.getElementById("review"), { href: `review/${link({ session: current })}`, hidden: !current });
  const chosen = tabs.querySelector("[aria-current]");
  if (chosen) tabs.scrollLeft = chosen.offsetLeft - (tabs.clientWidth - chosen.offsetWidth) / 2;
}

function showTrail({ trail: folders, module }) {
  const steps = [{ path: ".", href: link({}) }];
  for (const { path } of folders.filter(({ path }) => path !== ".")) steps.push({ path, href: link({ folder: path }) });
  if (module && module !== steps.at(-1).path) steps.push({ path: module, href: link({ module }) });
  const label = (path, above) => (above.path === "." ? moduleName(path) : path.slice(above.path.length + 1));
  trail.replaceChildren(...steps.map(({ path, href }, i) =>
    element("a", { href }, i === 0 ? repository : label(path, steps[i - 1]))));
}

function draw() {
  drawnWidth = canvas.clientWidth;
  legend.textContent = shown.draw?.(canvas) ?? "";
  if (!shown.draw) canvas.replaceChildren();
}

async function load(view) {
  const parameters = { ...view, ...lengths() };
  const sessions = await ask("sessions", parameters);
  const session = sessions.find(({ name }) => name === view.session);
  try {
    if (session?.problem) throw new Failure("Nothing to show", session.problem);
    const overview = await ask("overview", parameters);
    repository = overview.repository;
    return { sessions, ...await viewOf(parameters, overview, session) };
  } catch (error) {
    return { sessions, ...failureView(error) };
  }
}

const fingerprint = (sessions) => sessions?.map(({ version }) => version).join();

function show(next, view) {
  [shown, shownQuery] = [next, view.q];
  document.title = [next.title, view.session, repository, "code graph"].filter(Boolean).join(" · ");
  document.getElementById("repository").textContent = repository || "Code graph";
  document.body.classList.toggle("lists-only", Boolean(next.listsOnly));
  document.body.classList.toggle("failed", Boolean(next.failed));
  if (next.sessions) showTabs(next.sessions, view.session);
  shownSessions = fingerprint(next.sessions);
  showTrail(next);
  panel.replaceChildren(...next.panel);
  if (behind.has(view.session)) {
    panel.prepend(element("p", { className: "warning" }, `The latest edits are missing: ${behind.get(view.session)}`));
  }
  draw();
  if (document.activeElement !== search) search.value = view.q ?? "";
}

async function render() {
  const [view, turn] = [state(), ++latest];
  document.body.ariaBusy = "true";
  const next = await working("Loading…", "A large index takes a while to read.", () => load(view)).catch(failureView);
  // A slow answer must not replace the view that was asked for after it.
  if (turn !== latest) return;
  remember();
  const onMap = canvas.contains(document.activeElement);
  show(next, view);
  const known = restore();
  const chosen = canvas.querySelector("[aria-current]");
  if (!known) chosen?.scrollIntoView({ block: "nearest" });
  // The link that was followed is gone, and the keyboard would otherwise start again from the top.
  if (turn > 1 && document.activeElement === document.body) {
    const start = onMap ? chosen ?? canvas.querySelector(".card") : null;
    (start?.offsetParent && byKeyboard ? start : panel).focus({ preventScroll: true });
  }
  document.body.ariaBusy = null;
  if (view.q && afterSearch?.query === view.q) afterSearch.resolve();
}

// catchUp has the server index what was edited outside a turn, and shows it if there was any.
async function catchUp() {
  const excuse = "A session's files are being indexed.";
  // A failure is left for the next view to report.
  const sessions = await working("Looking for edits…", excuse, () => ask("sessions", { fresh: 1 })).catch(() => null);
  if (!sessions) return;
  behind = new Map(sessions.filter((session) => session.behind).map((session) => [session.name, session.behind]));
  if (fingerprint(sessions) !== shownSessions || behind.has(state().session)) await render();
}

async function showMore(button) {
  const section = button.parentElement;
  const rows = section.querySelectorAll(".row").length;
  lengthen(button.value);
  await render();
  document.getElementById(section.id)?.querySelectorAll(".row")[rows]?.focus({ preventScroll: true });
}

// moveInPanel lets the arrow keys walk from the search field through the rows.
function moveInPanel(event) {
  const stops = [search, ...panel.querySelectorAll("a.row, .more")];
  const at = stops.indexOf(document.activeElement);
  if (at < 0 && document.activeElement !== panel) return;
  event.preventDefault();
  stops[Math.max(at, 0) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

// openFirstMatch waits for the matches of all that has been typed.
async function openFirstMatch() {
  const query = search.value.trim();
  if (!query) return;
  if (shownQuery !== query) await new Promise((resolve) => { afterSearch = { query, resolve }; });
  search.blur();
  panel.querySelector("a.row")?.click();
}

addEventListener("pointerdown", () => { byKeyboard = false; });
addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    moveInPanel(event);
  } else if (event.key === "Enter" && event.target === search) {
    openFirstMatch();
  } else if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

panel.addEventListener("click", ({ target }) => {
  if (target.matches(".more")) showMore(target);
  if (target.matches(".again")) render();
});

search.addEventListener("input", () => {
  const target = link({ q: search.value.trim() });
  // One search is one step of history, however many keys it takes.
  if (state().q) location.replace(target);
  else location.hash = target;
});

new ResizeObserver(() => {
  if (shown && canvas.clientWidth !== drawnWidth) draw();
}).observe(canvas);

addEventListener("hashchange", () => {
  arrive();
  render();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) catchUp();
});
arrive();
render().then(catchUp);
