// The Mark view: a class's sheet, and its marks.

import { changeKey } from "./check.js";
import { attempt, element, on, onFile, problem, replace, toast } from "./screen.js";
import { ask, modelReady, modelWasReady, requireWithinLimit } from "./server.js";
import { update, updateWithUndo, work } from "./work.js";

let latestDrawing = 0;

/** The sheet is kept as text, as sessionStorage holds nothing else. */
export function sheetFile() {
  const bytes = Uint8Array.from(atob(work.sheet.base64), (character) => character.charCodeAt(0));
  return new File([bytes], work.sheet.name);
}

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} could not be opened. Choose it again.`));
    reader.readAsDataURL(new Blob([file]));
  });
}

export async function draw() {
  const drawing = ++latestDrawing;
  const hasExam = work.text.trim() !== "";
  const hasSheet = hasExam && work.sheet !== null;
  element("mark").classList.toggle("filled", hasExam);
  element("sheet-prompt").hidden = !hasExam || hasSheet;
  element("sheet-actions").hidden = !hasSheet;
  element("mark-about").textContent = hasSheet
    ? [work.title, work.sheet.name].filter(Boolean).join(" · ")
    : "A score for each pupil, and how each question did.";
  problem("mark");
  if (!hasSheet) return element("marks").replaceChildren();

  const show = async () => {
    const { html } = await ask("/marks", { text: work.text, modelKey: work.modelKey }, sheetFile());
    if (drawing === latestDrawing) replace(element("marks"), html);
    element("marks").inert = false;
  };
  try {
    const isLoading = !modelWasReady();
    if (!isLoading || !work.modelKey) await show();
    // Marks do not wait for the model, but its flags are added once it is there.
    if (isLoading && ((await modelReady()) || work.modelKey) && drawing === latestDrawing) await show();
  } catch (error) {
    if (drawing !== latestDrawing) return;
    element("marks").replaceChildren();
    problem("mark", error);
    update({ modelKey: false });
  }
}

export async function openFile(file) {
  let sheet;
  await attempt("mark", `Reading ${file.name}…`, async () => {
    requireWithinLimit(file);
    sheet = { name: file.name, base64: await base64Of(file) };
  });
  if (!sheet) return;
  element("marks").replaceChildren();
  if (work.sheet) return updateWithUndo({ sheet }, `Opened ${file.name}.`, draw);
  update({ sheet });
  return draw();
}

document.addEventListener("paste", (event) => {
  const cells = event.clipboardData.getData("text/plain");
  if (work.view === "mark" && work.text.trim() && cells.trim()) openFile(new File([cells], "The pasted sheet"));
});
element("remove-sheet").addEventListener("click", () => updateWithUndo({ sheet: null }, "The sheet was removed.", draw));
on(element("marks"), "click", "[data-blank]", (button) =>
  attempt("mark", "Changing the key…", async () => {
    await changeKey(Number(button.dataset.blank), Number(button.dataset.option), button.dataset.key);
    toast("The key was changed, and the class marked again.");
    draw();
  }),
);
onFile("sheet-file", openFile);
