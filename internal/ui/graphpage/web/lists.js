import { element, link, moduleName, number, symbolLink } from "./dom.js";
import { lengthOf, step } from "./place.js";

// A list has an id, under which the server and the history know how much of it is shown.
function list(id, title, rows, total) {
  const left = total - rows.length;
  const section = element("section", { id }, element("h2", {}, `${title} · ${number(total)}`), ...rows);
  if (total === 0) section.append(element("p", {}, "None."));
  if (left > 0) {
    const label = left > step ? `Show ${step} more of ${number(left)}` : `Show the last ${number(left)}`;
    section.append(element("button", { className: "more", value: id }, label));
  }
  return section;
}

function row(href, name, tag, place, status = "") {
  const parts = [
    element("span", { className: "name" }, name),
    element("span", { className: `tag ${status}` }, tag),
  ];
  if (place) parts.push(element("span", { className: "place" }, place));
  return href ? element("a", { className: "row", href }, ...parts) : element("div", { className: "row" }, ...parts);
}

function symbolRow(symbol, tag) {
  const href = symbol.status === "removed" ? "" : symbolLink(symbol);
  if (symbol.kind === "file") return row(href, symbol.name.split("/").at(-1), tag, symbol.file, symbol.status);
  return row(href, symbol.name, tag, `${symbol.file}:${symbol.line}`, symbol.status);
}

export function symbolList(id, title, { symbols = [], total }, tagOf = (symbol) => symbol.kind) {
  const rows = symbols.map((symbol) => symbolRow(symbol, symbol.ambiguous ? "ambiguous" : tagOf(symbol)));
  return list(id, title, rows, total);
}

export function moduleList(id, title, modules, tagOf, folder = ".") {
  const name = (path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : moduleName(path));
  const rows = modules.slice(0, lengthOf(id))
    .map((module) => row(link({ module: module.path }), name(module.path), tagOf(module)));
  return list(id, title, rows, modules.length);
}
