// Each view fetches what it needs, and returns its title, its panel, its folder and a way to draw it.
import { drawCalls } from "./calls.js";
import { count, element, heading, link, moduleName } from "./dom.js";
import { Folders } from "./folders.js";
import { moduleList, symbolList } from "./lists.js";
import { drawMap } from "./map.js";
import { ask, Failure } from "./server.js";

const size = ({ symbols }) => count(symbols, "symbol");
const references = ({ weight }) => count(weight, "reference");

function onMap({ folders, session }, path, picked) {
  const folder = folders.around(path);
  const changed = new Map(Object.entries(session?.modules ?? {}));
  return { trail: folders.trail(folder), draw: (canvas) => drawMap(canvas, { folders, folder, picked, changed }) };
}

function relationLists(folders, modules) {
  const { uses, users } = folders.relations(modules);
  return [moduleList("users", "Used by", users, references), moduleList("uses", "Uses", uses, references)];
}

function homeView(context) {
  const { overview, session, folders } = context;
  const totals = [count(folders.modules.length, "module"), count(overview.files, "file"), size(overview)];
  const unindexed = Object.entries(overview.unindexed).map(([language, files]) => `${language} (${files})`);
  const panel = heading(session?.name ?? "Overview", totals.join(" · "));
  if (unindexed.length) panel.push(element("p", {}, `Not indexed: ${unindexed.join(", ")}`));
  if (session) {
    const changes = { symbols: session.changes, total: session.total };
    panel.push(symbolList("changes", "Changed", changes, ({ status }) => status));
  }
  if (overview.entries.total) panel.push(symbolList("entries", "Entry points", overview.entries));
  panel.push(symbolList("hubs", "Hubs", overview.hubs, ({ callers }) => count(callers, "caller")));
  return { ...onMap(context, "."), title: session ? "Changes" : "Overview", panel };
}

function unknown(kind, path, folders) {
  const name = path.split("/").findLast(Boolean)?.toLowerCase() ?? "";
  const similar = folders.modules.filter((module) => module.path.toLowerCase().includes(name));
  const advice = ["It may have been renamed, or hold no source that the graph reads. Search for a part of its name."];
  if (similar.length) advice.push(moduleList("similar", "Similar names", similar, size));
  return new Failure(`There is no ${kind} ${path}`, ...advice);
}

function folderView(context, path) {
  const { folders } = context;
  if (!folders.has(path)) throw unknown("folder", path, folders);
  const { path: opened, modules } = folders.around(path);
  const symbols = modules.reduce((sum, module) => sum + module.symbols, 0);
  const title = `${moduleName(opened)}/`;
  const panel = [
    ...heading(title, `${count(modules.length, "module")} · ${size({ symbols })}`),
    moduleList("modules", "Modules", modules, size, opened),
    ...relationLists(folders, modules),
  ];
  return { ...onMap(context, path), title, panel };
}

async function moduleView(context, path) {
  const { folders, parameters } = context;
  const module = folders.byPath.get(path);
  if (!module && folders.has(path)) return folderView(context, path);
  if (!module) throw unknown("module", path, folders);
  const { files, symbols } = await ask("search", parameters);
  const panel = [
    ...heading(moduleName(path), `${count(files.total, "file")} · ${size(module)}`),
    ...relationLists(folders, [module]),
    symbolList("files", "Files", files),
    symbolList("symbols", "Symbols", symbols),
  ];
  return { ...onMap(context, path, path), title: moduleName(path), panel };
}

async function searchView(context, query) {
  const { files, symbols } = await ask("search", context.parameters);
  const words = query.toLowerCase().split(/\s+/).map((word) => word.replace(/^\.\/|\/$/g, ""));
  const modules = context.folders.modules
    .filter(({ path }) => words.every((word) => path.toLowerCase().includes(word)))
    .sort((a, b) => a.path.length - b.path.length);
  const panel = heading("Search");
  if (modules.length) panel.push(moduleList("modules", "Modules", modules, size));
  if (symbols.total) panel.push(symbolList("symbols", "Symbols", symbols));
  if (files.total) panel.push(symbolList("files", "Files", files));
  if (modules.length + files.total + symbols.total === 0) {
    const advice = "The graph holds modules, files, types and functions, but no variables or strings.";
    panel.push(element("p", {}, `Nothing matches. ${advice}`));
  }
  return { ...onMap(context, "."), title: `Search for ${query}`, panel, listsOnly: true };
}

async function symbolView({ folders, parameters }) {
  const found = await ask("symbol", parameters);
  const { name, kind, file, line, module } = found.symbol;
  const inModule = element("a", { href: link({ module }) }, moduleName(module));
  const inFile = element("a", { href: link({ file, index: 0 }) }, `${file}:${line}`);
  const panel = [
    element("h1", {}, name),
    element("p", {}, `${kind} in `, kind === "file" ? inModule : inFile),
    ...(kind === "file" ? [symbolList("defines", "Defines", found.defines)] : []),
    symbolList("callers", "Callers", found.callers),
    symbolList("callees", "Callees", found.callees),
  ];
  const trail = folders.has(module) ? folders.trail(folders.around(module)) : [];
  return { title: name, panel, trail, module, listsOnly: true, draw: (canvas) => drawCalls(canvas, found) };
}

export async function viewOf(parameters, overview, session) {
  const context = { parameters, overview, session, folders: new Folders(overview.modules ?? []) };
  if (parameters.file) return symbolView(context);
  if (parameters.module) return moduleView(context, parameters.module);
  if (parameters.folder) return folderView(context, parameters.folder);
  if (parameters.q) return searchView(context, parameters.q);
  return homeView(context);
}

export function failureView(error) {
  const restart = "Reload the page. If that doesn't help, run git omh graph --stop, then git omh graph.";
  const advice = error.advice ?? [restart];
  const panel = [
    element("h1", {}, error.message),
    ...advice.map((part) => (typeof part === "string" ? element("p", {}, part) : part)),
    element("p", { className: "ways" },
      element("button", { className: "again" }, "Try again"),
      element("a", { href: "#" }, "Go to the map")),
  ];
  return { title: error.message, panel, trail: [], failed: true, listsOnly: true };
}
