import { $, count, element, faint, fill, number, span, tally } from "./dom.js";
import { FileView, statusOf, viewAround } from "./file.js";
import { pick } from "./comments.js";

let views = new Map();

export const fileViews = () => [...views.values()];

// showDiff keeps the files that are as they were, and with them the reader's place.
export function showDiff(view, split, whenEmpty) {
  const earlier = views;
  views = new Map();
  for (const file of view.files) {
    const key = JSON.stringify([file.old, file.new, split]);
    views.set(key, earlier.get(key) ?? new FileView(file, split, showTree));
    earlier.delete(key);
  }
  earlier.forEach((gone) => gone.close());

  const nodes = fileViews().map(({ node }) => node);
  if (view.unlisted) nodes.push(faint(`${count(view.unlisted, "more file")} can be read with git omh s diff.`));
  if (nodes.length === 0) nodes.push(element("p", { className: "empty" }, whenEmpty));
  const kept = new Set(nodes);
  [...$("diff").children].filter((node) => !kept.has(node)).forEach((node) => node.remove());
  let next = $("diff").firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else $("diff").insertBefore(node, next);
  }
  showTree();
}

export function viewOf(path, side = "new") {
  return fileViews().find(({ file }) => file[side]?.path === path || file.path === path);
}

export function goTo(path, line, side = "new") {
  $("panes").querySelector("[value=diff]").click();
  return viewOf(path, side)?.reveal(side, line);
}

const closedFolders = new Set();

function showTree() {
  const files = fileViews().map(({ file }) => file);
  const sum = (key) => files.reduce((total, file) => total + file[key], 0);
  const seen = files.filter((file) => file.seen).length;
  const lines = tally({ added: sum("added"), deleted: sum("deleted") });
  fill("totals", count(files.length, "file"), lines, seen > 0 && `${number(seen)} seen`);

  const wanted = $("filter").value.toLowerCase();
  fill("tree", ...branches(files.filter(({ path }) => path.toLowerCase().includes(wanted)), ""));
}

function branches(files, prefix) {
  const groups = Map.groupBy(files, ({ path }) => path.slice(0, path.indexOf("/", prefix.length) + 1));
  const parts = [];
  for (const [folder, inside] of groups) {
    if (folder === "") parts.push(...inside.map((file) => [file.path, leaf(file, prefix)]));
    else parts.push([folder, branch(inside, prefix)]);
  }
  // The tree is in the order of the diff.
  return parts.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, node]) => node);
}

// branch joins the folders that hold nothing but each other.
function branch(files, prefix) {
  let folder = files[0].path;
  do folder = folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
  while (!files.every(({ path }) => path.startsWith(folder)));
  const node = element("details", { open: !closedFolders.has(folder) },
    element("summary", {}, folder.slice(prefix.length, -1)), ...branches(files, folder));
  node.ontoggle = () => closedFolders[node.open ? "delete" : "add"](folder);
  return node;
}

function leaf(file, prefix) {
  const status = statusOf(file);
  const mark = { added: "A", removed: "D", modified: "M", renamed: "R" }[status];
  const properties = { className: `leaf ${file.seen ? "seen" : ""}`, title: file.path, onclick: () => goTo(file.path) };
  return element("button", properties, span(`mark ${status}`, file.seen ? "✓" : mark),
    span("name", file.path.slice(prefix.length)), tally(file));
}

$("filter").oninput = showTree;

// A click on a line's number starts a comment. A drag, or a click with Shift, makes it a range.
const numberIn = (event) => event.target.closest?.("button.number");

// A row may be drawn again between a press and its release, so its line is kept and not its element.
function lineAt(event) {
  const cell = numberIn(event);
  return cell && { file: viewAround(cell).file, side: cell.dataset.side, line: Number(cell.dataset.line) };
}

function pickLines(first, last, extend) {
  if (!first || first.file !== last?.file) return;
  pick(first.file, first.side, first.line, extend);
  if (last.side === first.side && last.line !== first.line) pick(last.file, last.side, last.line, true);
}

let pressed = null;
$("diff").onmousedown = (event) => {
  pressed = event.button === 0 && lineAt(event);
};
$("diff").onmouseup = (event) => pickLines(pressed, lineAt(event), event.shiftKey);
$("diff").onclick = (event) => {
  const byKeyboard = event.detail === 0;
  if (byKeyboard) pickLines(lineAt(event), lineAt(event), event.shiftKey);
};

function moveAmongLines(cell, step) {
  const rows = [...$("diff").querySelectorAll(".row")];
  const numbers = rows[rows.indexOf(cell.parentNode) + step]?.querySelectorAll("button.number") ?? [];
  ([...numbers].find(({ dataset }) => dataset.side === cell.dataset.side) ?? numbers[0])?.focus();
}

// A file that is short and last never reaches the top, so the keys keep their own place until the reader moves.
let current = null;
for (const type of ["wheel", "pointerdown", "touchstart"]) addEventListener(type, () => (current = null));

function step(key) {
  const all = fileViews();
  const top = $("diff").getBoundingClientRect().top;
  let at = all.indexOf(current);
  if (at < 0) at = all.findIndex(({ node }) => node.getBoundingClientRect().bottom > top + 30);
  if (key === "v") all[at]?.markSeen(!all[at].file.seen);
  current = all[at + (key === "p" ? -1 : 1)] ?? all[at];
  current?.node.scrollIntoView();
  current?.toggle.focus({ preventScroll: true });
}

// The browser searches only what is drawn.
function drawAll() {
  for (const view of fileViews().filter(({ open }) => open)) view.load().then(() => view.lines?.drawAll());
}

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (key === "f" && (ctrlKey || metaKey)) drawAll();
  if (ctrlKey || metaKey || altKey || target.matches("textarea, select, [type=search], dialog *")) return;
  if (numberIn(event) && (key === "ArrowDown" || key === "ArrowUp")) {
    event.preventDefault();
    moveAmongLines(target, key === "ArrowDown" ? 1 : -1);
  } else if (["n", "p", "v"].includes(key)) {
    step(key);
  } else {
    current = null;
  }
});
