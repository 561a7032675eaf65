// A symbol between its callers and its callees.
import { element, symbolLink } from "./dom.js";
import { wire } from "./wires.js";

const maxColumn = 12;

function card(symbol, kind) {
  const className = `card ${kind}${symbol.ambiguous ? " ambiguous" : ""}`;
  const name = symbol.kind === "file" ? symbol.name.split("/").at(-1) : symbol.name;
  const parts = [element("b", {}, name), element("small", {}, symbol.file)];
  return element("a", { className, href: symbolLink(symbol), title: `${symbol.name}\n${symbol.file}` }, ...parts);
}

// drawCalls fills the canvas, and returns the legend.
export function drawCalls(canvas, { symbol, callers, callees }) {
  const cards = ({ symbols = [] }, kind) => symbols.slice(0, maxColumn).map((other) => card(other, kind));
  const [left, centre, right] = [cards(callers, "user"), card(symbol, "centre"), cards(callees, "used")];
  const columns = [left, [centre], right].map((column) => element("div", { className: "column" }, ...column));
  const board = element("div", { className: "board calls" }, ...columns);
  canvas.replaceChildren(board);

  const doubt = (node) => (node.classList.contains("ambiguous") ? " ambiguous" : "");
  wire(board, [
    ...left.map((node) => ({ stops: [node, centre], kind: `user${doubt(node)}` })),
    ...right.map((node) => ({ stops: [centre, node], kind: `used${doubt(node)}` })),
  ], { sideways: true });
  const cut = Math.max(callers.total, callees.total) > maxColumn ? ` The first ${maxColumn} of each are drawn.` : "";
  return `Callers are on the left, and callees on the right. Dashed: the call may go elsewhere.${cut}`;
}
