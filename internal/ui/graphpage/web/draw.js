import { link, symbolLink } from "./dom.js";

const canvas = document.getElementById("canvas");
const legend = document.getElementById("legend");
const maxColumn = 14;
const padding = 36;
let drawn;

new ResizeObserver(() => drawn?.resize().fit(undefined, padding)).observe(canvas);

function styles() {
  const theme = getComputedStyle(document.documentElement);
  const [ink, paper, ground, edge, accent, modified] = ["ink", "paper", "ground", "edge", "accent", "modified"]
    .map((name) => theme.getPropertyValue(`--${name}`));
  return Object.entries({
    node: { label: "data(label)", color: ink, "font-size": 13, "font-family": "system-ui, sans-serif" },
    edge: { width: 1.4, "curve-style": "bezier", "line-color": edge, "target-arrow-color": edge, "target-arrow-shape": "triangle", "arrow-scale": 0.9 },
    ".module": {
      width: "data(size)", height: "data(size)", "background-color": accent, "border-width": 2, "border-color": ground,
      "font-size": 14, "text-valign": "bottom", "text-margin-y": 4, "text-wrap": "wrap", "text-outline-width": 3, "text-outline-color": ground,
    },
    ".use": { width: "data(width)", opacity: 0.6 },
    ".changed": { "background-color": modified },
    ".symbol": {
      shape: "round-rectangle", width: 230, height: 32, "background-color": paper, "border-width": 1, "border-color": edge,
      "text-valign": "center", "text-wrap": "ellipsis", "text-max-width": 214,
    },
    ".centre": { "background-color": accent, "border-width": 0, color: paper, height: 44, "font-weight": 600 },
    ".call": { "curve-style": "round-taxi", "taxi-direction": "rightward" },
    ".ambiguous": { "line-style": "dashed", "border-style": "dashed" },
    ".dim": { opacity: 0.15 },
  }).map(([selector, style]) => ({ selector, style }));
}

export function clear() {
  drawn?.destroy();
  drawn = undefined;
  legend.textContent = "";
}

function draw(elements, caption) {
  clear();
  legend.textContent = caption;
  drawn = cytoscape({ container: canvas, elements, style: styles(), layout: { name: "preset", padding }, maxZoom: 1.3 });
  drawn.on("tap", "node", ({ target }) => { location.hash = target.data("href"); });
  drawn.on("mouseover", "node", ({ target }) => drawn.elements().not(target.closedNeighborhood()).addClass("dim"));
  drawn.on("mouseout", "node", () => drawn.elements().removeClass("dim"));
}

// layers puts each module below those that use it. The lighter edge of a cycle gives way.
function layers(modules, edges) {
  const users = new Map(modules.map(({ path }) => [path, []]));
  const above = (path, other, seen = new Set()) =>
    path === other || (!seen.has(path) && seen.add(path) && users.get(path).some((user) => above(user, other, seen)));
  for (const { from, to } of edges.toSorted((a, b) => b.weight - a.weight)) {
    if (!above(from, to)) users.get(to).push(from);
  }
  const depths = new Map();
  const depth = (path) => {
    if (!depths.has(path)) depths.set(path, 1 + Math.max(-1, ...users.get(path).map(depth)));
    return depths.get(path);
  };
  const rows = [];
  for (const { path } of modules) (rows[depth(path)] ??= []).push(path);
  return { rows, users };
}

// arrange puts each module near its users, and wraps rows that are too long to read.
function arrange({ rows, users }, perRow) {
  const positions = new Map();
  const pull = (path) => users.get(path).reduce((sum, user) => sum + positions.get(user).x, 0) / (users.get(path).length || 1);
  let y = 0;
  for (const [depth, row] of rows.entries()) {
    row.sort((a, b) => pull(a) - pull(b));
    const lines = Math.ceil(row.length / perRow);
    // Short rows lean left and right in turn, so that an edge that skips one doesn't cross its nodes.
    const lean = row.length < perRow / 2 ? (depth % 2 ? 60 : -60) : 0;
    row.forEach((path, i) => {
      positions.set(path, { x: lean + ((i - (row.length - 1) / 2) * 130) / lines, y: y + (i % lines) * 55 });
    });
    y += 20 + lines * 55;
  }
  // Stretching the map to the canvas's shape keeps edges from running through one another.
  const width = 2 * Math.max(75, ...[...positions.values()].map(({ x }) => x));
  const stretch = Math.min(2, Math.max(1, (0.9 * y * canvas.clientWidth) / canvas.clientHeight / width));
  for (const position of positions.values()) position.x *= stretch;
  return positions;
}

export function drawModules({ modules = [], totalModules }, changed, chosen) {
  const ids = new Map(modules.map(({ path }, i) => [path, `m${i}`]));
  const edges = modules.flatMap(({ path, uses }) =>
    Object.entries(uses).filter(([to]) => ids.has(to)).map(([to, weight]) => ({ from: path, to, weight })));
  const positions = arrange(layers(modules, edges), Math.max(6, Math.ceil(1.2 * Math.sqrt(modules.length))));
  const largest = Math.max(1, ...modules.map(({ symbols }) => symbols));
  const cut = totalModules > modules.length ? `The ${modules.length} largest of ${totalModules} modules. ` : "";
  draw([
    ...modules.map(({ path, symbols }) => ({
      classes: changed.has(path) ? "module changed" : "module",
      position: positions.get(path),
      data: { id: ids.get(path), label: shorten(path), size: 14 + 36 * Math.sqrt(symbols / largest), href: link({ module: path }) },
    })),
    ...edges.map(({ from, to, weight }) => ({
      classes: "use",
      data: { source: ids.get(from), target: ids.get(to), width: 0.8 + Math.log10(weight) },
    })),
  ], `${cut}A circle is a folder, sized by its symbols. Arrows lead to what it uses.${changed.size ? " Orange: changed in this session." : ""}`);
  if (ids.has(chosen)) drawn.elements().not(drawn.$id(ids.get(chosen)).closedNeighborhood()).addClass("dim");
}

function shorten(path) {
  if (path === ".") return "(top folder)";
  return path.length > 20 ? path.replace(/\/(?=[^/]*$)/, "/\n").replace(/^.+(.{19}\n)/, "…$1") : path;
}

export function drawNeighbours({ symbol, callers, callees }) {
  const node = (id, { name, ...rest }, x, y, classes) => ({ classes, position: { x, y }, data: { id, label: name, href: symbolLink(rest) } });
  const column = ({ symbols = [] }, side) => symbols.slice(0, maxColumn).flatMap((other, i, shown) => {
    const id = `${side}:${i}`;
    const doubt = other.ambiguous ? " ambiguous" : "";
    return [
      node(id, other, side * 320, (i - (shown.length - 1) / 2) * 44, `symbol${doubt}`),
      { classes: `call${doubt}`, data: side < 0 ? { source: id, target: "centre" } : { source: "centre", target: id } },
    ];
  });
  const cut = Math.max(callers.total, callees.total) > maxColumn ? ` The first ${maxColumn} of each are drawn.` : "";
  draw(
    [node("centre", symbol, 0, 0, "symbol centre"), ...column(callers, -1), ...column(callees, 1)],
    `Callers are on the left, and callees on the right. Dashed: the call may go elsewhere.${cut}`,
  );
}
