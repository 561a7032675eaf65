import { $, count, element, fill } from "./dom.js";
import { verdicts } from "./panel.js";

// confirmMerge says what is about to land, and calls merge with the request if the user agrees.
export function confirmMerge({ summary, comments }, merge) {
  const { session, base_branch: base, files, uncommitted, risks, verification, tree } = summary;
  const drafts = comments.filter(({ sent }) => !sent).length;
  const fact = (text, className = "") => element("li", { className }, text);
  fill("landing-title", `Merge ${session} into ${base || "HEAD"}?`);
  fill("landing-facts",
    fact(`The whole session lands: ${count(files.length, "file")}${uncommitted ? ", uncommitted work included" : ""}.`),
    fact(`Checks: ${verdicts[verification.state]}.`, verification.state === "passed" ? "" : "modified"),
    risks?.length > 0 && fact(`It has ${count(risks.length, "risk")}.`, "modified"),
    drafts > 0 && fact(`The agent has not had ${count(drafts, "comment")}.`, "modified"));
  $("keep").onclick = () => $("landing").close();
  $("land").onclick = () => {
    $("landing").close();
    merge({ tree, squash: $("squash").checked, message: $("message").value });
  };
  $("landing").showModal();
}
