// Puts the parts of a folder in rows, each below those that use it.

// Past these, arrows are a thicket, and a plain grid reads better.
const maxParts = 80;
const maxArrows = 60;

// backbone keeps the edges that tell the order. The lighter edge of a cycle
// gives way, and so does an edge that a longer way already implies.
function backbone(parts, edges) {
  const below = new Map(parts.map((part) => [part, new Set()]));
  const kept = [];
  for (const edge of edges.toSorted((a, b) => b.weight - a.weight)) {
    if (below.get(edge.to).has(edge.from)) continue;
    kept.push(edge);
    for (const [part, reached] of below) {
      if (part !== edge.from && !reached.has(edge.from)) continue;
      for (const other of [edge.to, ...below.get(edge.to)]) reached.add(other);
    }
  }
  const implied = (edge) => kept.some(({ from, to }) => from === edge.from && below.get(to).has(edge.to));
  return { arrows: kept.filter((edge) => !implied(edge)), below };
}

function assignRows(parts, arrows, below, perRow) {
  const rows = [];
  const depths = new Map();
  const put = (part, least) => {
    let depth = least;
    while (rows[depth]?.length >= perRow) depth++;
    (rows[depth] ??= []).push(part);
    depths.set(part, depth);
  };
  const joined = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  // A part reaches more than anything that it uses, so this order has users first.
  for (const part of [...joined].sort((a, b) => below.get(b).size - below.get(a).size)) {
    const users = arrows.filter(({ to }) => to === part).map(({ from }) => depths.get(from));
    put(part, 1 + Math.max(-1, ...users));
  }
  const last = rows.length;
  for (const part of parts.filter((part) => !joined.has(part))) put(part, last);
  return { rows, depths };
}

// route gives an arrow a gap in each row that it crosses, so that it runs behind no card.
function route({ from, to }, rows, depths) {
  const stops = [from];
  for (let depth = depths.get(from) + 1; depth < depths.get(to); depth++) {
    const gap = { gap: true };
    rows[depth].push(gap);
    stops.push(gap);
  }
  return [...stops, to];
}

// untangle moves everything towards its neighbours, down and up in turn, which undoes most crossings.
function untangle(rows, routes) {
  const links = routes.flatMap((stops) => stops.slice(1).map((stop, i) => [stops[i], stop]));
  const x = new Map();
  const measure = (row) => row.forEach((stop, i) => x.set(stop, (i + 0.5) / row.length));
  rows.forEach(measure);
  for (const near of [1, 0, 1, 0, 1]) {
    const pull = (stop) => {
      const others = links.filter((link) => link[near] === stop).map((link) => x.get(link[1 - near]));
      return others.length ? others.reduce((a, b) => a + b) / others.length : x.get(stop);
    };
    for (const row of near ? rows : rows.toReversed()) measure(row.sort((a, b) => pull(a) - pull(b)));
  }
}

// arrange returns rows of parts and gaps, and for each arrow the stops that it passes.
export function arrange(parts, edges, perRow) {
  const { arrows, below } = backbone(parts, parts.length > maxParts ? [] : edges);
  const { rows, depths } = assignRows(parts, arrows, below, perRow);
  const routes = arrows.length > maxArrows ? [] : arrows.map((arrow) => route(arrow, rows, depths));
  untangle(rows, routes);
  return { rows, routes };
}
