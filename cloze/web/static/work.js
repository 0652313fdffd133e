// A tab's work. It is kept in sessionStorage, which outlives a reload, is not shared between tabs, and is never sent
// anywhere by the browser itself.

import { toast } from "./screen.js";

const STORE = "cloze-work-1";

export const NO_EXAM = {
  title: "",
  text: "",
  ownText: "", // what was typed, before a change of key rewrote it
  changes: {}, // each changed blank's old letter
  part: 0,
  modelKey: false,
  sheet: null,
  editing: true,
};

export const work = {
  view: "check",
  ...NO_EXAM,
  story: "",
  blankCount: "",
  difficulty: "normal",
  words: "",
  draft: null,
  editingStory: true,
  ...restored(),
};

let hasWarned = false;

function restored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE));
  } catch {
    return {};
  }
}

export function update(changes) {
  Object.assign(work, changes);
  try {
    sessionStorage.setItem(STORE, JSON.stringify(work));
    hasWarned = false;
  } catch {
    if (!hasWarned) toast("The browser cannot keep this much through a reload. Download what you need first.");
    hasWarned = true;
  }
}

/** Makes changes that would lose something, and offers to take them back. `redraw` runs after either. */
export function updateWithUndo(changes, message, redraw) {
  const before = Object.fromEntries(Object.keys(changes).map((name) => [name, work[name]]));
  const undo = () => {
    update(before);
    redraw();
  };
  toast(message, { label: "Undo", action: undo });
  update(changes);
  return redraw();
}
