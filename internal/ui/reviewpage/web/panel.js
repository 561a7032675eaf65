import { get, query, route } from "./api.js";
import { $, button, count, element, faint, fill, lineRange, number, span } from "./dom.js";
import { remover, sideOf, stateBadge } from "./comments.js";
import { goTo, viewOf } from "./diff.js";

// placeLink leads into the diff, if that has the file.
function placeLink(path, line, side, label = line ? `${path}:${line}` : path) {
  return viewOf(path, side) ? button(label, () => goTo(path, line, side), "place quiet") : span("place", label);
}

const item = (...children) => element("div", { className: "item" }, ...children);
const head = (...children) => element("div", { className: "head" }, ...children);
const list = (id, items, otherwise) => fill(id, ...(items.length > 0 ? items : [faint(otherwise)]));

export function badge(id, text, tone = text) {
  Object.assign($(id), { textContent: text, className: `badge ${tone}` });
}

export function showComments(comments) {
  const items = comments.map((comment) => {
    const at = comment.now ?? comment;
    const link = placeLink(at.path, at.end, sideOf(comment), `${at.path}:${lineRange(at)}`);
    return item(head(link, stateBadge(comment), remover(comment)), element("p", {}, comment.text));
  });
  list("comments", items, "Click a line's number to comment on it.");
}

export const verdicts = { passed: "passed", failed: "failed", stale: "out of date", missing: "not verified" };

export function showFacts({ summary, cost }) {
  const { state, verdict } = summary.verification;
  badge("verdict", verdicts[state], state);
  fill("checks", ...(verdict?.checks ?? []).map((check) => item(
    head(span("name", check.name), span(state === "stale" ? "faint" : check.state, check.state),
      span("faint", `${check.seconds.toFixed(1)} s`)),
    element("p", { className: "place" }, check.command),
    check.output && element("pre", {}, check.output))));

  const risks = (summary.risks ?? []).map(({ what, path, line }) => item(
    element("p", { className: "modified" }, what), path && placeLink(path, line)));
  list("risks", risks, "None found.");

  const hosts = (summary.refused_hosts ?? []).map(({ host, count: times, reason }) => item(
    head(span("name", host), span("faint", count(times, "request"))), reason && faint(reason)));
  const commands = (summary.refused_commands ?? []).map(({ reason }) => item(element("p", {}, reason)));
  list("refused", [...hosts, ...commands], "No host and no command.");
  fill("cost", ...costOf(summary, cost));
}

function costOf({ usage, estimate, models }, cost) {
  if (usage.replies === 0) return [faint("No model has replied.")];
  const tokens = ({ sum, unknown }) => {
    if (!unknown) return number(sum);
    return sum ? `at least ${number(sum)}` : "unknown";
  };
  const figures = {
    Replies: number(usage.replies),
    "Tokens in": tokens(usage.input),
    "Tokens out": tokens(usage.output),
    "Cache read": tokens(usage.cache_read),
    "Cache write": tokens(usage.cache_write),
    Estimate: cost,
  };
  const basis = estimate.amount === null ? "Your settings have no [prices.MODEL] for" : "From your own prices for";
  return [
    ...Object.entries(figures).map(([name, figure]) => head(span("label", name), figure)),
    faint(`${basis} ${models.map(({ name }) => name || "an unnamed model").join(", ")}.`),
  ];
}

let impact = { of: null };

// showSymbols asks again only when the session's files have changed, since that has the pod parse them.
export async function showSymbols({ summary }) {
  const of = [summary.session, summary.fork, summary.tree].join();
  if (summary.files.length === 0) {
    impact = { of: null };
    return fill("symbols", faint("None."));
  }
  if (impact.of !== of) {
    fill("symbols", faint("Asking the code graph…"));
    impact = { of, answer: get("impact") };
  }
  try {
    const answer = await impact.answer;
    if (impact.of === of) fill("symbols", ...symbolsOf(answer));
  } catch (error) {
    if (impact.of !== of) return;
    impact = { of: null };
    fill("symbols", faint(error.message));
  }
}

function symbolsOf({ symbols, total, caveat }) {
  const here = symbols.filter(({ file }) => viewOf(file) || viewOf(file, "old"));
  const [reaching, others] = [here.filter((s) => s.unchanged > 0), here.filter((s) => s.unchanged === 0)];
  const rest = element("details", { open: others.length <= 5 },
    element("summary", { className: "faint" }, `${number(others.length)} with no unchanged caller`),
    ...others.map(changedSymbol));
  return [
    ...reaching.map(changedSymbol),
    others.length > 0 && rest,
    here.length === 0 && faint("None that the code graph knows."),
    total > symbols.length && faint(`The code graph lists ${number(total - symbols.length)} more.`),
    caveat && faint(caveat),
  ];
}

const graphLink = ({ file, index }) => `../#${query({ session: route().session, file, index })}`;

function changedSymbol(symbol) {
  const { name, file, line, status, callers, unchanged } = symbol;
  const side = status === "removed" ? "old" : "new";
  const title = head(span("name", placeLink(file, line, side, name)), span(status, status));
  if (unchanged === 0) return title;
  const rows = callers.map((caller) => element("a", { className: "caller", href: graphLink(caller) },
    span("name", caller.name), span("place", `${caller.ambiguous ? "perhaps, " : ""}${caller.file}:${caller.line}`)));
  return item(title, element("details", { open: unchanged <= 5 },
    element("summary", { className: "faint" }, `${count(unchanged, "caller")} not changed`), ...rows,
    unchanged > callers.length && faint(`The code graph has the other ${number(unchanged - callers.length)}.`)));
}
