import { button, count, element, span } from "./dom.js";
import { paint, tokensOf } from "./highlight.js";
import { differing, linesOf, rowsOf } from "./rows.js";
import { rangesIn, threadsAt } from "./comments.js";

export const rowHeight = 20;
const context = 3;
const chunkRows = 80;

// Only the chunks near the window have rows. The others are empty boxes of the right height.
const chunks = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting, boundingClientRect } of entries) {
    chunks.get(target).approach(isIntersecting, boundingClientRect.height);
  }
}, { root: document.getElementById("diff"), rootMargin: "1200px" });

// Lines draws the text of one file.
export class Lines {
  constructor(file, text, split) {
    Object.assign(this, { file, text, tokens: { old: [], new: [] } });
    this.lines = { old: linesOf(text.old), new: linesOf(text.new) };
    // A file with one side has nothing to put beside it.
    this.split = split && Boolean(file.old && file.new);
    this.rows = rowsOf(text.hunks, this.lines.new.length, this.split);
    this.shown = new Uint8Array(this.rows.length);
    this.rows.forEach((row, i) => row.changed && this.unfold(i - context, i + context));
    this.endingsDiffer = Boolean(file.old && file.new) && text.old.includes("\r\n") !== text.new.includes("\r\n");

    this.chunks = [];
    for (let from = 0; from < this.rows.length; from += chunkRows) this.chunks.push(new Chunk(this, from));
    const className = `lines ${this.split ? "split" : "unified"}`;
    this.node = element("div", { className }, ...this.chunks.map((chunk) => chunk.node));
    this.redraw();
    this.highlight();
  }

  async highlight() {
    const [old, now] = await Promise.all(["old", "new"].map((side) => tokensOf(this.file.path, this.text[side])));
    this.tokens = { old, new: now };
    this.redraw();
  }

  close() {
    for (const chunk of this.chunks) watcher.unobserve(chunk.node);
  }

  unfold(first, last) {
    this.shown.fill(1, Math.max(first, 0), last + 1);
  }

  indexOf(side, line) {
    const index = this.rows.findIndex((row) => row[side] >= line);
    return index < 0 ? this.rows.length - 1 : index;
  }

  redraw() {
    this.ranges = rangesIn(this.file);
    for (const { side, start, end } of this.ranges) {
      this.unfold(this.indexOf(side, start) - 1, this.indexOf(side, end) + 1);
    }
    const focused = this.node.contains(document.activeElement) && document.activeElement;
    for (const chunk of this.chunks) chunk.redraw();
    if (!focused) return;
    const { side, line } = focused.dataset;
    (line ? this.numberAt(side, line) : focused)?.focus({ preventScroll: true });
  }

  numberAt(side, line) {
    return this.node.querySelector(`.number[data-side="${side}"][data-line="${line}"]`);
  }

  // reveal returns the row of a line, once it is unfolded and drawn.
  reveal(side, line) {
    const index = this.indexOf(side, line);
    const chunk = this.chunks[Math.floor(index / chunkRows)];
    if (!chunk) return null;
    this.unfold(index - context, index + context);
    chunk.drawn = true;
    this.redraw();
    return chunk.node.querySelector(`[data-row="${index}"]`);
  }

  drawAll() {
    for (const chunk of this.chunks) chunk.keep();
  }

  // drawNear undoes drawAll, since drawing every row again for each comment would be slow.
  drawNear() {
    for (const chunk of this.chunks.filter(({ kept }) => kept)) chunk.release();
  }

  fold(first) {
    const next = this.shown.indexOf(1, first);
    const last = (next < 0 ? this.rows.length : next) - 1;
    const step = 20;
    const offer = (label, from, to) => button(label, () => {
      this.unfold(from, to);
      this.redraw();
    }, "quiet");
    const long = last - first >= 2 * step;
    return element("div", { className: "fold" },
      offer(count(last - first + 1, "unchanged line"), first, last),
      long && first > 0 && offer(`↓ ${step}`, first, first + step - 1),
      long && next >= 0 && offer(`↑ ${step}`, last - step + 1, last));
  }

  row(index) {
    const row = this.rows[index];
    const cells = this.split
      ? [this.number(row, "old"), this.code(row, "old"), this.number(row, "new"), this.code(row, "new")]
      : [this.number(row, "old"), this.number(row, "new"), this.code(row, row.new ? "new" : "old")];
    const node = element("div", { className: "row" }, ...cells);
    node.dataset.row = index;
    const ending = this.ranges.filter(({ side, end }) => row[side] === end);
    return [node, ...threadsAt(ending)];
  }

  tone(row, side) {
    if (!row.changed) return "";
    if (this.split && !row[side]) return "absent";
    return (this.split ? side === "new" : row.new) ? "plus" : "minus";
  }

  number(row, side) {
    const className = `number ${this.tone(row, side)}`;
    if (!row[side]) return span(className);
    // A comment on a line that both sides have is about the new one.
    const about = row.changed ? side : "new";
    const cell = element("button", { className, tabIndex: -1, ariaLabel: `Comment on ${about} line ${row[about]}` });
    Object.assign(cell.dataset, { side: about, line: row[about], label: row[side] });
    cell.classList.toggle("picked", this.ranges.some((r) => row[r.side] >= r.start && row[r.side] <= r.end));
    return cell;
  }

  code(row, side) {
    const className = `code ${this.tone(row, side)}`;
    if (!row[side]) return span(className);
    const line = this.line(side, row[side]);
    const other = side === "old" ? "new" : "old";
    const marked = row.mates && differing(line, this.line(other, row.mates[other]));
    const unended = row.changed && row[side] === this.lines[side].length && !this.text[side].endsWith("\n");
    const pieces = paint(line, this.tokens[side][row[side] - 1], marked);
    return span(className, ...pieces, unended && span("aside", "no newline"));
  }

  // line hides a carriage return at the end, unless that is what changed.
  line(side, number) {
    const line = this.lines[side][number - 1];
    return this.endingsDiffer ? line : line.replace(/\r$/, "");
  }
}

class Chunk {
  constructor(lines, from) {
    Object.assign(this, { lines, from, to: Math.min(from + chunkRows, lines.rows.length) });
    this.node = element("div", { className: "chunk" });
    chunks.set(this.node, this);
    watcher.observe(this.node);
  }

  keep() {
    if (this.kept) return;
    this.kept = this.drawn = true;
    this.redraw();
    Object.assign(this.node.style, { contentVisibility: "auto", containIntrinsicHeight: `auto ${this.estimate}px` });
  }

  release() {
    this.kept = false;
    this.node.style.contentVisibility = "";
    this.approach(this.near, this.estimate);
  }

  approach(near, height) {
    this.near = near;
    if (near && !this.drawn) {
      this.drawn = true;
      this.redraw();
    } else if (!near && this.drawn && !this.kept && height > 0 && !this.node.querySelector("textarea, :focus")) {
      this.drawn = false;
      this.node.style.height = `${height}px`;
      this.node.replaceChildren();
    }
  }

  redraw() {
    const { shown } = this.lines;
    const items = [];
    for (let i = this.from; i < this.to; i++) {
      if (shown[i] || i === 0 || shown[i - 1]) items.push(i);
    }
    const estimate = items.length * rowHeight;
    if (this.drawn) {
      this.node.style.height = "";
      this.node.replaceChildren(...items.flatMap((i) => (shown[i] ? this.lines.row(i) : this.lines.fold(i))));
      // Tab stops once in a chunk, and the arrows go from line to line.
      this.node.querySelector("button.number")?.setAttribute("tabindex", "0");
    } else if (estimate !== this.estimate) {
      this.node.style.height = `${estimate}px`;
    }
    this.estimate = estimate;
  }
}
