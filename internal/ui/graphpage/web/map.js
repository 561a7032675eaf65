// The map of one folder: a card for each of its parts, between what uses it and what it uses.
import { count, element, link, moduleName } from "./dom.js";
import { edgesAmong, within } from "./folders.js";
import { arrange } from "./layout.js";
import { wire } from "./wires.js";

const cardWidth = 150;
const fewChips = 12;
const maxChips = 30;

function card(part, changed) {
  const sum = (measure) => part.modules.reduce((total, module) => total + measure(module), 0);
  const size = part.opens ? count(part.modules.length, "module") : count(sum(({ symbols }) => symbols), "symbol");
  const changes = sum(({ path }) => changed.get(path) ?? 0);
  const facts = element("small", {}, part.own ? "its own files" : size);
  if (part.modules.some(({ entry }) => entry)) facts.append(" · entry");
  if (changes) facts.append(" · ", element("span", { className: "modified" }, count(changes, "change")));
  return element(
    "a",
    {
      className: `card${part.opens ? " folder" : ""}${changes ? " changed" : ""}`,
      href: link(part.opens ? { folder: part.path } : { module: part.path }),
      title: moduleName(part.path),
    },
    element("b", {}, part.opens ? `${part.name}/` : part.name),
    facts,
    element("span", { className: "roles" }),
  );
}

// branchOf is the first folder on the way to a path that is not also on the way to this folder.
function branchOf(path, folder) {
  const steps = path.split("/");
  const ways = steps.map((_, i) => steps.slice(0, i + 1).join("/"));
  return ways.find((way) => !within(folder.path, way)) ?? path;
}

function chip([branch, paths]) {
  const [module, ...others] = paths;
  if (others.length === 0) return element("a", { className: "chip", href: link({ module }) }, moduleName(module));
  const size = element("small", {}, ` ${paths.length}`);
  const title = `${count(paths.length, "module")} in ${branch}`;
  return element("a", { className: "chip", href: link({ folder: branch }), title }, `${branch}/`, size);
}

// strip names the modules beyond the open folder, or their folders if they are many. The panel lists each one.
function strip(kind, title, related, folder) {
  const outside = related.map(({ path }) => path).filter((path) => !within(path, folder.path)).sort();
  if (outside.length === 0) return [];
  const groups = new Map();
  for (const path of outside) {
    const key = outside.length > fewChips ? branchOf(path, folder) : path;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(path);
  }
  const chips = [...groups].slice(0, maxChips).map(chip);
  if (groups.size > maxChips) chips.push(element("span", {}, "and more, which the list has"));
  return [element("div", { className: `strip ${kind}` }, element("h2", {}, title), ...chips)];
}

// mark says on a card how it stands to the chosen one, in words as well as in colour.
function mark(node, part, { uses, users }) {
  const roles = [["user", users], ["used", uses]].flatMap(([kind, related]) => {
    const n = part.modules.filter(({ path }) => related.has(path)).length;
    node.classList.toggle(kind, n > 0);
    const word = kind === "user" ? "uses it" : "used";
    return n ? [element("span", { className: kind }, part.opens ? `${word}: ${n}` : word)] : [];
  });
  node.querySelector(".roles").replaceChildren(...roles);
}

function mainArrow(stops, edges) {
  return { stops, mutual: edges.some(({ from, to }) => from === stops.at(-1) && to === stops[0]) };
}

// arrowsOf keeps what a part uses to the right and its users to the left. Cards in its own row have only their marks.
function arrowsOf(centre, edges, rows) {
  const rowOf = (part) => rows.findIndex((row) => row.includes(part));
  return edges.filter(({ from, to }) => from === centre || to === centre).flatMap(({ from, to }) => {
    const [kind, side] = from === centre ? ["used", 1] : ["user", -1];
    const apart = Math.abs(rowOf(from) - rowOf(to));
    return apart === 0 ? [] : [{ stops: [from, to], kind, ...(apart > 1 ? { side } : { shift: 5 * side }) }];
  });
}

// drawMap fills the canvas, and returns the legend.
export function drawMap(canvas, { folders, folder, picked, changed }) {
  const parts = folders.parts(folder);
  const edges = edgesAmong(parts);
  const perRow = Math.max(2, Math.floor((canvas.clientWidth - 64) / cardWidth));
  const { rows, routes } = arrange(parts, edges, perRow);
  const nodes = new Map(rows.flat().map((stop) => [stop, stop.gap ? element("i", {}) : card(stop, changed)]));
  const lines = rows.map((row) => element("div", { className: "line" }, ...row.map((stop) => nodes.get(stop))));
  const board = element("div", { className: "board" }, ...lines);

  const chosen = parts.find((part) => !part.opens && part.path === picked);
  const { uses, users } = folders.relations(chosen?.modules ?? folder.modules);
  const subject = chosen?.name ?? "this folder";
  canvas.replaceChildren(
    ...strip("user", `Outside, these use ${subject}`, users, folder),
    board,
    ...strip("used", `Outside, ${subject} uses`, uses, folder),
  );

  const highlight = (centre) => {
    const related = folders.relations(centre?.modules ?? []);
    const paths = (side) => new Set(side.map(({ path }) => path));
    const sides = { uses: paths(related.uses), users: paths(related.users) };
    for (const part of parts) {
      mark(nodes.get(part), part, sides);
      nodes.get(part).classList.toggle("centre", part === centre);
    }
    board.classList.toggle("focused", centre !== undefined);
    const arrows = centre ? arrowsOf(centre, edges, rows) : routes.map((stops) => mainArrow(stops, edges));
    wire(board, arrows.map((arrow) => ({ ...arrow, stops: arrow.stops.map((stop) => nodes.get(stop)) })));
  };
  highlight(chosen);
  if (chosen) {
    nodes.get(chosen).ariaCurrent = "true";
    return "Violet uses the chosen module, and green is used by it.";
  }
  for (const part of parts) {
    const node = nodes.get(part);
    node.onmouseenter = node.onfocus = () => highlight(part);
    node.onmouseleave = node.onblur = () => highlight(undefined);
  }
  if (edges.length === 0) return "Nothing here uses anything else here.";
  const drawn = routes.reduce((sum, stops) => sum + (mainArrow(stops, edges).mutual ? 2 : 1), 0);
  const cut = drawn < edges.length ? ` Of ${edges.length}, the ${drawn} that tell the order are drawn.` : "";
  return `Arrows lead to what is used.${cut} Point at a card for all of its own, or open it.`;
}
