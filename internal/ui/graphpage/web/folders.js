// The modules as a tree of folders. A folder with one child and no files is merged into
// that child, so src/main/java opens in one step.

export const within = (path, folder) => folder === "." || path === folder || path.startsWith(`${folder}/`);

const parentOf = (path) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".");

export class Folders {
  #nodes = new Map();

  constructor(modules) {
    this.modules = modules.toSorted((a, b) => (a.path < b.path ? -1 : 1));
    this.byPath = new Map(modules.map((module) => [module.path, module]));
    this.#node(".");
    for (const module of this.modules) {
      for (let node = this.#node(module.path); node; node = node.parent) node.modules.push(module);
    }
  }

  #node(path) {
    if (!this.#nodes.has(path)) {
      const parent = path === "." ? null : this.#node(parentOf(path));
      const node = { path, parent, children: [], modules: [] };
      parent?.children.push(node);
      this.#nodes.set(path, node);
    }
    return this.#nodes.get(path);
  }

  #merged(node) {
    const passes = node.children.length === 1 && !this.byPath.has(node.path);
    return passes ? this.#merged(node.children[0]) : node;
  }

  has(path) {
    return this.#nodes.has(path);
  }

  // around returns the folder whose map shows a path: itself, or for a module with nothing below it, one above.
  around(path) {
    let node = this.#merged(this.#nodes.get(path));
    if (node.children.length > 0) return node;
    while (node.parent && node.modules.length === 1) node = node.parent;
    return node;
  }

  // trail lists the folders that were opened on the way to this one.
  trail(folder) {
    const above = [];
    for (let node = folder; node; node = node.parent) above.unshift(node);
    return above.filter((node) => node === folder || this.#merged(node) === node);
  }

  // parts divides a folder into its own files and its subfolders. Those that hold several modules open.
  parts(folder) {
    const prefix = folder.path === "." ? 0 : folder.path.length + 1;
    const parts = folder.children.map((child) => this.#merged(child))
      .map(({ path, modules }) => ({ path, modules, name: path.slice(prefix), opens: modules.length > 1 }));
    const own = this.byPath.get(folder.path);
    const name = prefix ? folder.path.split("/").at(-1) : "(top folder)";
    return own ? [{ path: own.path, modules: [own], name, own: true }, ...parts] : parts;
  }

  // relations lists the other modules that these use, and that use these, each with its count of references.
  relations(modules) {
    const inside = new Set(modules.map(({ path }) => path));
    const [uses, users] = [new Map(), new Map()];
    for (const from of this.modules) {
      for (const [to, weight] of Object.entries(from.uses)) {
        if (inside.has(from.path) === inside.has(to)) continue;
        const [side, other] = inside.has(to) ? [users, from.path] : [uses, to];
        side.set(other, (side.get(other) ?? 0) + weight);
      }
    }
    const heaviestFirst = (side) => [...side].map(([path, weight]) => ({ path, weight }))
      .sort((a, b) => b.weight - a.weight);
    return { uses: heaviestFirst(uses), users: heaviestFirst(users) };
  }
}

// edgesAmong adds up the references between the parts of a folder.
export function edgesAmong(parts) {
  const partOf = new Map(parts.flatMap((part) => part.modules.map(({ path }) => [path, part])));
  return parts.flatMap((from) => {
    const weights = new Map();
    for (const [path, weight] of from.modules.flatMap(({ uses }) => Object.entries(uses))) {
      const to = partOf.get(path);
      if (to && to !== from) weights.set(to, (weights.get(to) ?? 0) + weight);
    }
    return [...weights].map(([to, weight]) => ({ from, to, weight }));
  });
}
