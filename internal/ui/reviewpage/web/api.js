import { $, button, element, span } from "./dom.js";

// The fragment says what is on show, so the back button and a reload work.
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const isGiven = ([, value]) => value || value === 0;
export const query = (fields) => new URLSearchParams(Object.entries(fields).filter(isGiven));

export const get = (name, fields) => request(name, fields);

export function post(name, body) {
  const headers = { "Content-Type": "application/json" };
  return request(name, {}, { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(name, fields, options) {
  let response;
  try {
    response = await fetch(`api/${name}?${query({ session: route().session, ...fields })}`, options);
  } catch {
    throw new Error("The page's server has stopped. Saved comments are kept.\ngit omh s review starts it again.");
  }
  if (response.headers.get("Content-Type") !== "application/json") throw new Error(await response.text());
  const reply = await response.json();
  reply.notices?.forEach(notify);
  if (reply.error) throw new Error([reply.error, reply.hint].filter(Boolean).join("\n"));
  return reply.value;
}

const told = new Set();

function notify(notice) {
  if (told.has(notice.text)) return;
  told.add(notice.text);
  banner(notice);
}

function banner({ text, detail, hint }) {
  const words = span("", [text, detail, hint].filter(Boolean).join("\n"));
  const row = element("p", {}, words, button("Dismiss", () => row.remove(), "quiet"));
  $("notices").append(row);
}

// attempt shows what goes wrong with something that the user asked for.
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    banner({ text: error.message });
  }
}
