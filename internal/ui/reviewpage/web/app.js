import { attempt, get, post, query, route } from "./api.js";
import { $, count, element, fill, press } from "./dom.js";
import { abandon, isWriting, onComments, reloadComments, useView } from "./comments.js";
import { fileViews, showDiff } from "./diff.js";
import { confirmMerge } from "./landing.js";
import { badge, showComments, showFacts, showSymbols } from "./panel.js";

const pulseInterval = 1500;
const narrow = matchMedia("(max-width: 62rem)");

let pulse = null;
let view = null;
// stamp is that of the pulse before the view was asked for.
let stamp = "";
// shown is the fragment that the view answers.
let shown = null;
// asked counts the requests for a view, so that a slow answer never replaces a later one.
let asked = 0;
// acting is the verb that this page is waiting for.
let acting = "";
let unread = false;

// What is kept in the tab survives a reload, and belongs to one session.
const tab = {
  get: (name) => sessionStorage.getItem(`${name} ${route().session}`) ?? "",
  set: (name, value) => sessionStorage.setItem(`${name} ${route().session}`, value),
};

function trouble(error) {
  $("trouble").hidden = !error;
  fill("trouble", error?.message);
}

async function load() {
  const mine = ++asked;
  const scope = route().scope ?? "";
  let next = await get("view", { scope });
  // The agent's answer to a review is shown apart from what had been read before.
  const sent = tab.get("sent");
  if (mine === asked && sent && sent !== next.summary.tree && next.has_since && pulse.attention !== "working") {
    tab.set("sent", "");
    history.pushState(null, "", `#${query({ ...route(), scope: "since" })}`);
    next = await get("view", { scope: "since" });
  }
  if (mine !== asked) return;
  if (isWriting()) {
    stamp = "";
    return;
  }
  unread ||= next.summary.tree !== view?.summary.tree;
  view = next;
  shown = location.hash;
  useView(view);
  draw();
}

function draw() {
  const layout = localStorage.getItem("layout") ?? "unified";
  press($("layout"), layout);
  showScopes();
  const whole = $("scope").value === "";
  const empty = whole ? `${pulse.session} has nothing that ${view.summary.base_branch || "HEAD"} lacks.` : "No change.";
  showDiff(view, layout === "split" && !narrow.matches, empty);
  showFacts(view);
  showSymbols(view);
  drawComments();
}

function drawComments() {
  for (const { lines } of fileViews()) {
    lines?.drawNear();
    lines?.redraw();
  }
  showComments(view.comments);
  showButtons();
}

function showScopes() {
  const option = (value, label, disabled = false) => element("option", { value, disabled }, label);
  const turns = view.turns.toReversed().map(({ number, kind, time, undone }) => {
    const at = new Date(time).toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit" });
    const what = { turn: "Turn", sync: "Sync", edits: "Edits" }[kind] ?? kind;
    return option(number, `${what} ${number}, ${at}${undone ? ", undone" : ""}`);
  });
  fill("scope", option("", "The whole session"), option("since", "Since you last looked", !view.has_since), ...turns);
  const scope = route().scope ?? "";
  $("scope").value = scope === "since" && !view.has_since ? "" : scope;
}

function showPulse() {
  const { repository, session, sessions, attention, queued, task, last_message: says, outcome } = pulse;
  document.title = `${session}, ${attention} · Review · ${repository}`;
  fill("repository", repository);
  fill("sessions", ...sessions.map((name) => element("a", {
    href: `#${query({ session: name })}`, ariaCurrent: name === session ? "page" : null,
  }, name)));
  $("graph").href = `../#${query({ session })}`;
  badge("need", queued ? `${attention}, ${queued} queued` : attention, attention);
  fill("task", task);
  fill("says", says, attention === "question" && `\n\nAnswer it with git omh s attach ${session}`);
  // That the agent has the message is no news once it has answered.
  const past = outcome?.verb === "send" && !outcome.failed && attention !== "working";
  const told = outcome?.text && !past;
  Object.assign($("outcome"), { hidden: !told, className: outcome?.failed ? "failed" : "" });
  fill("outcome", outcome?.text);
  showButtons();
}

function showButtons() {
  const busy = acting || pulse?.busy;
  const drafts = view?.comments.filter(({ sent }) => !sent).length ?? 0;
  const idle = view && !busy;
  const between = idle && pulse.attention !== "working";
  const set = (id, label, doing, enabled) => {
    Object.assign($(id), { textContent: busy === id ? doing : label, disabled: !enabled });
  };
  const what = drafts > 0 ? `${count(drafts, "comment")} ` : "";
  set("send", `Send ${what}to the agent`, "Sending…", idle && !isWriting() && (drafts || $("summary").value.trim()));
  set("verify", "Verify", "Verifying…", between);
  set("merge", "Merge…", "Merging…", between && view.summary.files.length > 0);
}

async function beat() {
  const { session } = route();
  const next = await get("pulse");
  if (session !== route().session) return;
  if (!session) history.replaceState(null, "", `#${query({ session: next.session })}`);
  // Drawing it again would undo a selection of its text.
  const same = JSON.stringify(next) === JSON.stringify(pulse);
  pulse = next;
  if (!same) showPulse();
  const moved = pulse.stamp !== "" && pulse.stamp !== stamp && !isWriting() && !$("landing").open;
  if (view && shown === location.hash && !moved) return;
  await load();
  if (!isWriting()) stamp = next.stamp;
}

const refresh = (work = beat) => work().then(() => trouble(null), trouble);

async function act(verb, request, succeeded = () => {}) {
  acting = verb;
  showButtons();
  await attempt(async () => {
    const outcome = await post(verb, request);
    if (!outcome.failed) succeeded();
    await reloadComments();
  });
  await refresh();
  acting = "";
  showButtons();
  $("outcome").scrollIntoView({ block: "nearest" });
}

$("send").onclick = () => {
  const { tree } = view.summary;
  act("send", { tree, summary: $("summary").value }, () => {
    $("summary").value = "";
    tab.set("summary", "");
    tab.set("sent", tree);
  });
};
$("verify").onclick = () => act("verify", {});
$("merge").onclick = () => confirmMerge(view, (request) => act("merge", request, () => {
  $("message").value = "";
  location.hash = query({ session: route().session });
}));
$("summary").oninput = () => {
  tab.set("summary", $("summary").value);
  showButtons();
};
$("scope").onchange = () => (location.hash = query({ ...route(), scope: $("scope").value }));
$("layout").onclick = ({ target }) => {
  if (target.value) localStorage.setItem("layout", target.value);
  if (view) draw();
};
$("panes").onclick = ({ target }) => {
  if (!target.value) return;
  document.body.dataset.pane = target.value;
  press($("panes"), target.value);
};
narrow.onchange = () => view && draw();
onComments(drawComments);

// A page that is only open has not been looked at.
for (const type of ["pointerdown", "wheel", "keydown"]) {
  addEventListener(type, () => {
    if (!unread || !view || view.to !== view.summary.tree) return;
    unread = false;
    attempt(() => post("looked", { tree: view.to }));
  }, { passive: true });
}

onhashchange = () => {
  abandon();
  shown = null;
  $("summary").value = tab.get("summary");
  $("diff").scrollTop = 0;
  fill("totals", "Loading…");
  if (view?.summary.session !== route().session) view = null;
  showButtons();
  refresh();
};

$("summary").value = tab.get("summary");
for (;;) {
  if (!document.hidden || !view) await refresh();
  await new Promise((resolve) => setTimeout(resolve, pulseInterval));
}
