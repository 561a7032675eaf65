import { attempt, get, post } from "./api.js";
import { button, element, lineRange, span } from "./dom.js";

// view has the comments. The editor is the one that is being written: its file, side, lines and text box.
let view = { comments: [] };
let editor = null;
let changed = () => {};

export const onComments = (listener) => (changed = listener);
export const useView = (next) => (view = next);
export const isWriting = () => editor !== null;
export const sideOf = (comment) => (comment.removed ? "old" : "new");

// What was being typed when the diff gave way to another is offered in the next editor.
let leftover = "";

export function abandon() {
  leftover = editor?.box.value ?? leftover;
  editor = null;
}

addEventListener("beforeunload", (event) => editor?.box.value.trim() && event.preventDefault());

// rangesIn lists the lines of a file that have a comment, or the editor.
export function rangesIn(file) {
  const ranges = view.comments
    .filter((comment) => comment.now && comment.now.path === file[sideOf(comment)]?.path && comment.id !== editor?.id)
    .map((comment) => ({ ...comment.now, side: sideOf(comment), comment }));
  return editor?.file.path === file.path ? [...ranges, editor] : ranges;
}

export const threadsAt = (ranges) => ranges.map((range) => (range.comment ? thread(range) : editor.node));

function thread({ comment, ...range }) {
  const edit = () => {
    const file = view.files.find((each) => each[range.side]?.path === range.path);
    abandon();
    write({ file, ...range, id: comment.id }, comment.text);
  };
  const head = element("div", { className: "head" }, span("faint", title(range)), stateBadge(comment),
    comment.outdated && span("badge", "lines changed"),
    !comment.sent && button("Edit", edit, "quiet"), remover(comment));
  const quote = comment.outdated && element("pre", {}, comment.quote.join("\n"));
  return element("div", { className: "thread" }, head, quote, element("p", {}, comment.text));
}

export const stateBadge = ({ sent }) => (sent ? span("badge", "sent") : span("badge draft", "draft"));

export function remover({ id, sent }) {
  const remove = async () => {
    await post("uncomment", { id });
    await reloadComments();
  };
  return button(sent ? "Resolve" : "Delete", () => attempt(remove), "quiet");
}

function title({ side, start, end }) {
  return `${side === "old" ? "Old line" : "Line"}${start === end ? "" : "s"} ${lineRange({ start, end })}`;
}

export async function reloadComments() {
  const asked = view;
  asked.comments = await get("comments", { from: asked.from, to: asked.to });
  changed();
}

// pick puts the editor on a line, or stretches it there. What has been typed goes with it.
export function pick(file, side, line, extend) {
  const stretch = extend && editor?.file.path === file.path && editor.side === side && !editor.id;
  const anchor = stretch ? editor.anchor : line;
  const text = editor?.box.value ?? leftover;
  leftover = "";
  write({ file, side, anchor, start: Math.min(anchor, line), end: Math.max(anchor, line) }, text);
}

function write(place, text) {
  const box = element("textarea", { rows: 3, value: text, ariaLabel: "Comment" });
  box.placeholder = "What should change? Shift-click another line for a range. Ctrl-Enter saves.";
  box.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) attempt(save);
    if (key === "Escape" && box.value.trim() === "") cancel();
  };
  const buttons = element("div", { className: "buttons" },
    button("Cancel", cancel), button("Save", () => attempt(save), "primary"));
  const node = element("div", { className: "thread editor" }, span("faint", title(place)), box, buttons);
  editor = { ...place, box, node, tree: place.side === "old" ? view.from : view.to };
  changed();
  box.focus();
}

function cancel() {
  editor = null;
  changed();
}

async function save() {
  const written = editor;
  const { id, file, side, start, end, tree, box } = written;
  if (box.value.trim() === "") return cancel();
  if (box.readOnly) return;
  box.readOnly = true;
  try {
    const { path, id: blob } = file[side];
    await post("comment", { id, path, blob, tree, start, end, removed: side === "old", text: box.value });
  } finally {
    box.readOnly = false;
  }
  if (editor === written) editor = null;
  await reloadComments();
}
