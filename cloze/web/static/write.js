// The Write view: a text becomes a draft, whose blanks and options can be changed.

import { attempt, element, on, onFile, problem, replace, toast } from "./screen.js";
import { ask, modelReady, modelWasReady } from "./server.js";
import { update, updateWithUndo, work } from "./work.js";

const FIELDS = { story: "story", "blank-count": "blankCount", difficulty: "difficulty", words: "words" };
const PRESSES = ["Enter", " "]; // A word is no <button>, as a line could then break before its comma.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

let moving = null; // the index of the blank that waits for its new word
let examText = "";

const isBusy = () => element("write").ariaBusy === "true";

/** The draft as an exam's text, once it has been shown. */
export const draftText = () => examText;

export async function draw() {
  drawFrame();
  if (!work.draft) return element("draft").replaceChildren();
  const { draft } = work;
  const redraw = async () => {
    const reply = await ask("/draft/show", { draft });
    if (work.draft === draft) show(reply);
  };
  try {
    const isLoading = !modelWasReady();
    await redraw();
    if (isLoading && (await modelReady())) await redraw(); // Only the model knows which words can be blanked.
  } catch (error) {
    problem("write", error);
  }
}

function drawFrame() {
  for (const [id, name] of Object.entries(FIELDS)) element(id).value = work[name];
  const isEditing = work.editingStory || !work.draft;
  element("story-form").hidden = element("write-about").hidden = !isEditing;
  element("draft-actions").hidden = !work.draft;
  element("change-story").textContent = isEditing ? "Hide the text" : "Change the text";
  element("change-story").ariaExpanded = String(isEditing);
}

function show({ html, text }) {
  examText = text;
  setMoving(null);
  replace(element("draft"), html);
  const words = element("draft-text");
  (words.querySelector(":focus") ?? words.querySelector(".word")).tabIndex = 0;
}

function accept(reply, message) {
  const changes = { draft: reply.draft, editingStory: false };
  if (work.draft) return updateWithUndo(changes, message, draw);
  update(changes);
  drawFrame();
  show(reply);
  element("use-draft").focus();
}

function write(seed) {
  if (isBusy()) return;
  const { story, difficulty, words } = work;
  attempt("write", "Writing the exam, and checking each item…", async () => {
    await modelReady();
    const reply = await ask("/draft/new", { story, difficulty, words, seed, blanks: Number(work.blankCount) });
    await accept(reply, "This is a new version.");
  });
}

async function edit(name, fields, message) {
  if (isBusy()) return;
  setMoving(null);
  await attempt("write", "Checking every item again…", async () => {
    await modelReady();
    await accept(await ask(`/draft/edit/${name}`, { draft: work.draft, ...fields }), message);
  });
}

function setMoving(index) {
  if (moving !== null) toast();
  moving = index;
  for (const gap of element("draft").querySelectorAll(".gap")) {
    gap.classList.toggle("moving", gap.dataset.move === String(index));
  }
  if (index === null) return;
  toast(`Choose the new word for blank ${index + 1}.`, { label: "Cancel", action: () => setMoving(null), stays: true });
  focusWord(element("draft").querySelector(".moving"));
}

/** The text is one stop for the Tab key, and the arrows go from word to word. */
function focusWord(word) {
  for (const other of element("draft-text").querySelectorAll("[tabindex='0']")) other.tabIndex = -1;
  word.tabIndex = 0;
  word.focus();
}

export function openFile(file) {
  return attempt("write", `Reading ${file.name}…`, async () => {
    const { story } = await ask("/draft/open", {}, file);
    updateWithUndo({ story, editingStory: true }, `Opened ${file.name}.`, drawFrame);
  });
}

for (const [id, name] of Object.entries(FIELDS)) {
  element(id).addEventListener("input", (event) => update({ [name]: event.target.value }));
}
element("story-form").addEventListener("submit", (event) => {
  event.preventDefault();
  write(0);
});
element("another-draft").addEventListener("click", () => write(work.draft.request.seed + 1));
element("change-story").addEventListener("click", () => {
  update({ editingStory: !work.editingStory });
  drawFrame();
});
on(element("draft"), "click", "[data-start]", (word) => {
  const start = Number(word.dataset.start);
  if (moving === null) edit("add", { start }, `“${word.textContent}” is now a blank.`);
  else edit("move", { blank: moving, start }, `The blank is now at “${word.textContent}”.`);
});
on(element("draft"), "click", "[data-move]", (button) => {
  const index = Number(button.dataset.move);
  setMoving(index === moving ? null : index);
});
on(element("draft"), "click", "[data-remove]", (button) =>
  edit("remove", { blank: Number(button.dataset.remove) }, "The blank was removed."),
);
on(element("draft"), "click", "[data-swap]", (button) =>
  edit("swap", { blank: Number(button.dataset.swap), option: Number(button.dataset.option) }, "The option was swapped."),
);
on(element("draft"), "keydown", ".word", (word, event) => {
  if (!(event.key in STEPS) && !PRESSES.includes(event.key)) return;
  event.preventDefault();
  if (PRESSES.includes(event.key)) return word.click();
  const words = [...element("draft-text").querySelectorAll(".word")];
  focusWord(words[words.indexOf(word) + STEPS[event.key]] ?? word);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && setMoving(null));
onFile("story-file", openFile);
