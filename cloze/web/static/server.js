// Calls to `cloze serve`. Each throws an Error whose message says what to do.

import { element } from "./screen.js";

const POLL_MILLISECONDS = 400;
const STOPPED = "cloze is no longer running. Start it again with “cloze serve”, then reload this page. Your work is kept.";

async function call(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error(STOPPED);
  }
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? `cloze refused that (${response.statusText}). Try a smaller file.`);
}

export function requireWithinLimit(file) {
  const limit = Number(document.body.dataset.mostBytes);
  if (file.size > limit) {
    throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB. Save a smaller part of it.`);
  }
}

function send(path, fields, file) {
  const body = new FormData();
  body.append("work", new Blob([JSON.stringify(fields)]));
  if (file) {
    requireWithinLimit(file);
    body.append("file", file);
  }
  return call(path, { method: "POST", body });
}

export async function ask(path, fields, file) {
  return (await send(path, fields, file)).json();
}

export async function fetchText(path) {
  return (await call(path)).text();
}

export async function download(path, fields, file, name) {
  const content = await (await send(`/download/${path}`, fields, file)).blob();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

let watching = null;
let lastState = "loading";

export const modelWasReady = () => lastState === "ready";

/** Resolves to whether the model can be used, and shows its progress until then. */
export function modelReady() {
  watching ??= watchModel().finally(() => (watching = null));
  return watching;
}

export async function reloadModel() {
  await call("/model", { method: "POST" });
  return modelReady();
}

async function watchModel() {
  for (;;) {
    const status = await (await call("/model")).json();
    showModel(status);
    if (status.state !== "loading") return status.state === "ready";
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

function showModel({ state, step, done, total, error }) {
  const failed = state === "failed";
  lastState = state;
  // Opening takes seconds, and gets a word in the header. A download or a failure gets the panel.
  element("status").textContent = state === "loading" ? "Opening the model…" : "Nothing leaves this computer";
  if (state === "ready" || failed || total) element("model").hidden = state === "ready";
  element("model").classList.toggle("failed", failed);
  element("model-retry").hidden = !failed;
  const line = failed ? `The model could not be opened. ${error}` : `${step}…`;
  if (element("model-step").textContent !== line) element("model-step").textContent = line;
  element("model-share").textContent = total ? `${Math.floor((100 * done) / total)}%` : "";
  element("model-hint").textContent = failed
    ? "Reading, marking and exporting work without it."
    : "This happens only once. Meanwhile you can read, mark and export.";
  const bar = element("model-progress");
  bar.hidden = failed;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}
