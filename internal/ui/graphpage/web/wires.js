// Arrows between elements that the browser has laid out. Text is never scaled, so it reads at any size.

const head = 6;
let watcher;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// boxOf measures along the direction of flow, from start to end, and across it.
function boxOf(node, origin, sideways) {
  const { left, top, width, height } = node.getBoundingClientRect();
  const [x, y] = [left - origin.left, top - origin.top];
  if (sideways) return { start: x, end: x + width, middle: y + height / 2, breadth: height };
  return { start: y, end: y + height, middle: x + width / 2, breadth: width };
}

// port leans an arrow's end towards the other box, so that several arrows don't meet in one point.
function port(box, other) {
  const reach = Math.max(0, box.breadth / 2 - 12);
  return box.middle + Math.max(-reach, Math.min(reach, (other.middle - box.middle) / 5));
}

// tip is the head of an arrow that ends at x and y, going in the direction of dx and dy.
function tip(at, x, y, dx, dy) {
  const [baseX, baseY] = [x - dx * head, y - dy * head];
  const d = `M${at(baseX - 4 * dy, baseY - 4 * dx)}L${at(baseX + 4 * dy, baseY + 4 * dx)}L${at(x, y)}Z`;
  return shape("path", { d, class: "head" });
}

// through leads from one row to the next, by way of the gaps in any rows between.
function through(boxes, at, { mutual, shift = 0 }) {
  const [first, last] = [boxes[0], boxes.at(-1)];
  const direction = last.start >= first.end ? 1 : -1;
  let [x, y] = [port(first, boxes[1]) + shift, direction > 0 ? first.end : first.start];
  const tips = mutual ? [tip(at, x, y, 0, -direction)] : [];
  let d = `M${at(x, y)}`;
  if (mutual) {
    y += direction * head;
    d += `L${at(x, y)}`;
  }
  const curveTo = (nextX, nextY) => {
    const bend = (y + nextY) / 2;
    d += `C${at(x, bend)} ${at(nextX, bend)} ${at(nextX, nextY)}`;
    [x, y] = [nextX, nextY];
  };
  for (const gap of boxes.slice(1, -1)) {
    curveTo(gap.middle, gap.start);
    y = gap.end;
    d += `L${at(x, y)}`;
  }
  const end = direction > 0 ? last.start : last.end;
  curveTo(port(last, boxes.at(-2)) + shift, end - direction * head);
  return [shape("path", { d }), ...tips, tip(at, x, end, 0, direction)];
}

// around leads from the side of one box to the same side of another, bowing out past the rows between.
function around([first, last], at, side, width) {
  const edge = (box) => [box.middle + (side * box.breadth) / 2, (box.start + box.end) / 2];
  const [[fromX, fromY], [toX, toY]] = [edge(first), edge(last)];
  const outermost = side * Math.max(side * fromX, side * toX);
  const bow = Math.max(0, Math.min(width, outermost + side * (30 + Math.abs(toY - fromY) / 2.5)));
  const d = `M${at(fromX, fromY)}C${at(bow, fromY)} ${at(bow, toY)} ${at(toX + side * head, toY)}`;
  return [shape("path", { d }), tip(at, toX, toY, -side, 0)];
}

// wire replaces a board's arrows. Each passes through its stops, which are elements, or goes around a side.
export function wire(board, arrows, { sideways = false } = {}) {
  const at = (across, along) => (sideways ? `${along} ${across}` : `${across} ${along}`);
  const draw = () => {
    const origin = board.getBoundingClientRect();
    const drawn = arrows.map(({ stops, kind = "", side, ...manner }) => {
      const boxes = stops.map((stop) => boxOf(stop, origin, sideways));
      const shapes = side ? around(boxes, at, side, origin.width) : through(boxes, at, manner);
      return shape("g", { class: kind }, ...shapes);
    });
    board.querySelector("svg")?.remove();
    board.prepend(shape("svg", { "aria-hidden": "true" }, ...drawn));
  };
  // Only one board is on show. It moves its cards whenever its size changes.
  watcher?.disconnect();
  watcher = new ResizeObserver(draw);
  watcher.observe(board);
  draw();
}
