import { attempt, get, post, query } from "./api.js";
import { button, count, element, faint, span, tally } from "./dom.js";
import { Lines, rowHeight } from "./lines.js";
import { rangesIn } from "./comments.js";

const submodule = "160000";
const kinds = { 100644: "plain file", 100755: "executable", 120000: "link", [submodule]: "submodule" };

const views = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && views.get(target).open) views.get(target).load();
  }
}, { root: document.getElementById("diff"), rootMargin: "2000px" });

export const viewAround = (node) => views.get(node.closest(".file"));

export function statusOf(file) {
  if (!file.old) return "added";
  if (!file.new) return "removed";
  return file.old.path === file.new.path ? "modified" : "renamed";
}

function tagsOf({ old, new: now, binary, generated }) {
  const tags = [!old && "new", !now && "deleted", binary && "binary", generated && "generated"];
  if (old && now && old.mode !== now.mode) tags.push(`${kinds[old.mode]} → ${kinds[now.mode]}`);
  else if ((now ?? old).mode !== "100644") tags.push(kinds[(now ?? old).mode]);
  return tags.filter(Boolean).map((tag) => span("badge", tag));
}

// A FileView is one file of the diff. It asks for its text when it comes near the window.
export class FileView {
  constructor(file, split, onSeen) {
    Object.assign(this, { file, split, onSeen });
    this.toggle = button("", () => this.setOpen(!this.open), "toggle quiet");
    this.toggle.ariaLabel = `Show ${file.path}`;
    this.box = element("input", { type: "checkbox", checked: Boolean(file.seen) });
    this.box.onchange = () => this.markSeen(this.box.checked);
    const from = statusOf(file) === "renamed" && span("faint", `${file.old.path} → `);
    const head = element("h3", {}, this.toggle, span("path", from, file.path), ...tagsOf(file), tally(file),
      element("label", {}, this.box, "Seen"));

    this.body = element("div", { className: "body" });
    this.body.style.height = `${(file.added + file.deleted + 4) * rowHeight}px`;
    this.node = element("section", { className: "file" }, head, this.body);
    views.set(this.node, this);
    this.open = !file.seen && (!file.generated || rangesIn(file).length > 0);
    this.showOpen();
    watcher.observe(this.node);
  }

  close() {
    watcher.unobserve(this.node);
    this.lines?.close();
  }

  showOpen() {
    this.body.hidden = !this.open;
    this.toggle.ariaExpanded = this.open;
  }

  setOpen(open) {
    this.open = open;
    this.showOpen();
    if (open) return this.load();
    this.node.scrollIntoView({ block: "nearest" });
  }

  markSeen(seen) {
    const { path, new: now } = this.file;
    this.file.seen = this.box.checked = seen;
    this.setOpen(!seen);
    this.onSeen();
    attempt(() => post("seen", { path, version: seen ? `${now?.mode ?? ""}:${now?.id ?? ""}` : "" }));
  }

  load() {
    this.loading ??= this.content().catch((error) => {
      const again = () => {
        this.loading = null;
        this.load();
      };
      return faint(error.message, " ", button("Try again", again, "quiet"));
    }).then((content) => {
      this.body.style.height = "";
      this.body.replaceChildren(content);
    });
    return this.loading;
  }

  async content() {
    const { old, new: now, binary } = this.file;
    if (old?.mode === submodule || now?.mode === submodule) {
      return faint([old, now].map((side) => side?.id.slice(0, 12) ?? "nothing").join(" → "));
    }
    if (old?.id === now?.id) return faint("The content is the same.");
    if (binary) return element("div", { className: "binary" }, figure("Before", old), figure("After", now));
    if (!old?.size && !now?.size) return faint("The file is empty.");
    this.lines = new Lines(this.file, await get("text", { old: old?.id, new: now?.id }), this.split);
    return this.lines.node;
  }

  async reveal(side, line) {
    await this.setOpen(true);
    const row = line && this.lines?.reveal(side, line);
    (row || this.node).scrollIntoView({ block: row ? "center" : "start" });
    if (row) row.animate({ filter: ["invert(.25)", "none"] }, 900);
  }
}

function figure(title, side) {
  if (!side) return null;
  const isImage = /\.(png|jpe?g|gif|webp|bmp|ico)$/i.test(side.path);
  const image = isImage && element("img", { src: `api/image?${query({ id: side.id })}`, alt: "" });
  return element("figure", {}, image, element("figcaption", {}, `${title}: ${count(side.size, "byte")}`));
}
