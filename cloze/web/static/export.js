// The Export view, and the download buttons of every view.

import { sheetFile } from "./mark.js";
import { announce, attempt, element, on, problem } from "./screen.js";
import { ask, download, modelReady } from "./server.js";
import { work } from "./work.js";

export async function draw() {
  const hasExam = work.text.trim() !== "";
  element("export").classList.toggle("filled", hasExam);
  element("formats").hidden = !hasExam;
  element("export-unkeyed").querySelector("input").checked = work.modelKey;
  problem("export");
  if (!hasExam) {
    element("export-about").textContent = "For Word, Moodle, Canvas or a spreadsheet.";
    return;
  }
  try {
    const { blanks, keyed } = await ask("/exam", { text: work.text });
    const count = `${blanks.toLocaleString("en")} blank${blanks === 1 ? "" : "s"}`;
    element("export-about").textContent = [work.title, count].filter(Boolean).join(" · ");
    element("export-unkeyed").hidden = keyed === blanks;
  } catch (error) {
    element("formats").hidden = true;
    problem("export", new Error(`${error.message} Correct it under Check.`));
  }
}

on(document.body, "click", "[data-download]", (button) => {
  const { download: path, ending } = button.dataset;
  const { text, title, modelKey } = work;
  const name = (title.trim() || "Cloze test") + ending;
  attempt(work.view, `Preparing ${name}…`, async () => {
    if (path === "check" || modelKey) await modelReady();
    await download(path, { text, title, modelKey }, path.startsWith("marks/") ? sheetFile() : null, name);
    announce(`Downloaded ${name}.`);
  });
});
