import { span } from "./dom.js";

// A grammar can take long over a large or odd file, so it runs apart from the page.
const worker = new Worker("worker.js");
const waiting = [];
worker.onmessage = ({ data }) => waiting.shift()(data);

// tokensOf resolves to a string for each line, as worker.js writes them, or to none for an unknown language.
export function tokensOf(path, text) {
  worker.postMessage({ path, text });
  return new Promise((resolve) => waiting.push(resolve));
}

// paint cuts a line into spans. The text is the file's own: the highlighter gives only lengths and classes.
export function paint(line, tokens = "", marked = null) {
  const pieces = [];
  let at = 0;
  const take = (end, kind) => {
    for (const stop of [...(marked ?? []), end]) {
      if (stop <= at || stop > end) continue;
      const inside = marked && at >= marked[0] && stop <= marked[1];
      const classes = `${kind}${inside ? " word" : ""}`;
      pieces.push(classes ? span(classes, line.slice(at, stop)) : line.slice(at, stop));
      at = stop;
    }
  };
  for (const token of tokens.split(",").filter(Boolean)) {
    const [length, kind] = token.split(":");
    take(Math.min(at + Number(length), line.length), kind);
  }
  take(line.length, "");
  return pieces;
}
