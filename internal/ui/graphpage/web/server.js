const status = document.getElementById("status");
const patience = 5000;
const jobs = new Set();

// A Failure is something that the page can't show, with what to do about it.
export class Failure extends Error {
  constructor(title, ...advice) {
    super(title);
    this.advice = advice;
  }
}

export async function ask(endpoint, parameters) {
  let response, text;
  try {
    response = await fetch(`api/${endpoint}?${new URLSearchParams(parameters)}`);
    text = await response.text();
  } catch {
    throw new Failure(
      "The page's server is not answering",
      "It may have been stopped. Run git omh graph in the repository, and open the address that it prints.",
    );
  }
  if (response.ok) return JSON.parse(text);
  throw new Failure("Nothing to show", text.trim() || `The server answered with status ${response.status}.`);
}

function report() {
  status.textContent = [...jobs].at(-1)?.label ?? "";
}

// working says what the page is waiting for until the work is done, and why if that takes long.
export async function working(label, excuse, work) {
  const job = { label };
  const timer = setTimeout(() => {
    job.label = `${label} ${excuse}`;
    report();
  }, patience);
  jobs.add(job);
  report();
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    jobs.delete(job);
    report();
  }
}
