// The Check view: the exam's text, how it was understood, and its key.

import { announce, attempt, element, on, onFile, problem, replace, toast } from "./screen.js";
import { ask, fetchText, modelReady } from "./server.js";
import { NO_EXAM, update, updateWithUndo, work } from "./work.js";

const TYPING_PAUSE = 500; // milliseconds
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LONGEST_OPEN_TEXT = 300_000; // characters. A browser takes seconds to lay out a longer one.

let latestDrawing = 0;
let typingTimer;
let keyChanges = Promise.resolve();

export function draw() {
  drawFrame();
  return drawExam();
}

function drawFrame() {
  const isFilled = work.text.trim() !== "";
  const isEditing = work.editing || !isFilled;
  element("check").classList.toggle("filled", isFilled);
  element("check").classList.toggle("editing", isEditing);
  element("editor").hidden = !isEditing;
  element("toggle-text").textContent = isEditing ? "Hide the text" : "Edit the text";
  element("toggle-text").ariaExpanded = String(isEditing);
  element("title").value = work.title;
  element("restore-text").hidden = !work.ownText;
  if (isEditing && element("text").value !== work.text) element("text").value = work.text;
}

/** Shows the exam at once, and again as each passage is answered. A newer call takes over from an older. */
async function drawExam() {
  const drawing = ++latestDrawing;
  const exam = element("exam");
  if (!work.text.trim()) {
    problem("check");
    exam.replaceChildren();
    return;
  }
  const { text, changes, part } = work;
  let solve = false;
  try {
    for (;;) {
      const reply = await ask("/exam", { text, changes, part, solve });
      if (drawing !== latestDrawing) return;
      if (!solve) problem("check");
      exam.inert = false;
      replace(exam, reply.html);
      exam.querySelectorAll("[data-in-text]").forEach(offerLine);
      if (reply.answered === reply.shown) {
        if (solve) announce(exam.querySelector(".second-look h2, .all-well")?.textContent ?? "Checked.");
        return;
      }
      solve = solve || (await modelReady());
      if (!solve || drawing !== latestDrawing) return;
    }
  } catch (error) {
    if (drawing !== latestDrawing) return;
    problem("check", error);
    if (solve) return;
    offerLine(element("check-problem"));
    exam.inert = true; // It shows an earlier text.
    update({ editing: work.text.length < LONGEST_OPEN_TEXT });
    drawFrame();
  }
}

/** If a message names a line of the text, adds a button that selects it. */
function offerLine(message) {
  const line = Number(message.textContent.match(/\bline (\d+)/)?.[1]);
  if (!line) return;
  const button = Object.assign(document.createElement("button"), { className: "link", textContent: "Show me" });
  button.addEventListener("click", () => {
    update({ editing: true });
    drawFrame();
    const text = element("text");
    const lines = text.value.split("\n", line);
    const end = lines.join("\n").length;
    text.setSelectionRange(end, end);
    text.focus(); // This scrolls to a caret, but not to a selection.
    text.setSelectionRange(end - lines.at(-1).length, end);
  });
  message.append(button);
}

/** Puts another exam in the place of this one. */
export function useExam(fields, message, redraw = draw) {
  const changes = { ...NO_EXAM, ...fields };
  element("exam").replaceChildren();
  if (work.text.trim()) return updateWithUndo(changes, message, redraw);
  toast(); // An earlier undo would now lose this exam.
  update(changes);
  return redraw();
}

export function openFile(file) {
  return attempt("check", `Reading ${file.name}…`, async () => {
    const { text, broken } = await ask("/exam/open", {}, file);
    const title = file.name.replace(/\.\w+$/, "");
    useExam({ text, title, editing: broken && text.length < LONGEST_OPEN_TEXT }, `Opened ${file.name}.`);
  });
}

/** The server writes an exam under headings of its own. The teacher's own wording is kept, to go back to. */
function rewrittenAs(text) {
  return work.text.startsWith("== ") ? { text } : { text, ownText: work.text };
}

/** Changes run in turn, as each rewrites the text that the one before it left. */
export function changeKey(blank, option, oldLetter) {
  latestDrawing++;
  const change = async () => {
    const sent = work.text;
    const { text } = await ask("/exam/key", { text: sent, blank, option });
    if (work.text !== sent) return;
    const changes = { [blank]: oldLetter, ...work.changes };
    if (changes[blank] === LETTERS[option]) delete changes[blank];
    update({ ...rewrittenAs(text), changes });
  };
  keyChanges = keyChanges.then(change, change);
  return keyChanges;
}

async function chooseKey(radio) {
  const change = changeKey(Number(radio.dataset.blank), Number(radio.value), radio.dataset.key);
  try {
    await change;
    if (change === keyChanges) draw();
  } catch (error) {
    radio.checked = false;
    problem("check", error);
  }
}

function addKey(file) {
  return attempt("check", `Reading ${file.name}…`, async () => {
    const { text } = await ask("/exam/key-file", { text: work.text }, file);
    updateWithUndo({ ...rewrittenAs(text), changes: {} }, `The key is now that of ${file.name}.`, draw);
  });
}

element("text").addEventListener("input", (event) => {
  latestDrawing++;
  update({ text: event.target.value, changes: {}, editing: true });
  element("exam").inert = true;
  toast(); // An undo would now lose what was typed.
  clearTimeout(typingTimer);
  typingTimer = setTimeout(draw, event.inputType === "insertFromPaste" ? 0 : TYPING_PAUSE);
});
element("title").addEventListener("input", (event) => update({ title: event.target.value }));
element("toggle-text").addEventListener("click", () => {
  update({ editing: !work.editing });
  drawFrame();
  if (work.editing) element("text").focus();
});
element("restore-text").addEventListener("click", () =>
  updateWithUndo({ text: work.ownText, ownText: "", changes: {} }, "Your own text is back, with its own key.", draw),
);
element("start-again").addEventListener("click", () => {
  useExam({}, "The exam was cleared.");
  element("text").focus();
});
element("example").addEventListener("click", () =>
  attempt("check", "Opening the example…", async () => {
    useExam({ text: await fetchText("/static/example.txt"), title: "The train to the coast" });
    element("toggle-text").focus();
  }),
);
on(element("exam"), "change", "[data-blank]", chooseKey);
on(element("exam"), "click", "[data-part]", (button) => {
  update({ part: Number(button.dataset.part) });
  draw();
});
onFile("exam-file", openFile);
onFile("key-file", addKey);
