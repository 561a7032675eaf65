importScripts("highlight/highlight.min.js");

const maxText = 2_000_000;
const maxLine = 2000;

onmessage = ({ data: { path, text } }) => {
  const language = path.split(/[./]/).at(-1).toLowerCase();
  try {
    const known = hljs.getLanguage(language) && text.length <= maxText;
    postMessage(known ? tokens(hljs.highlight(text, { language, ignoreIllegals: true }).value) : []);
  } catch {
    postMessage([]); // the file is still readable without colours
  }
};

// tokens turns the highlighter's markup into "LENGTH:CLASS,…" for each line.
function tokens(markup) {
  const open = [""];
  return markup.split("\n").map((line) => {
    const found = [];
    for (const [piece, kind] of line.matchAll(/<span class="([^" ]*)[^>]*>|<\/span>|[^<]+/g)) {
      if (kind !== undefined) open.push(kind);
      else if (piece === "</span>") open.pop();
      else found.push(`${piece.replace(/&[#\w]+;/g, "&").length}:${open.at(-1)}`);
    }
    return found.length > maxLine ? "" : found.join(",");
  });
}
