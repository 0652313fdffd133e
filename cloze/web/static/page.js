// Switches between the views, and handles what they share: dropped files, and the model's loading.

import * as check from "./check.js";
import * as exporting from "./export.js";
import * as mark from "./mark.js";
import { element, on, problem, toast } from "./screen.js";
import { modelReady, reloadModel } from "./server.js";
import { update, work } from "./work.js";
import * as write from "./write.js";

const VIEWS = { check, mark, export: exporting, write };

function draw() {
  for (const name of Object.keys(VIEWS)) element(name).hidden = name !== work.view;
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaCurrent = tab.dataset.view === work.view ? "page" : "false";
  }
  return VIEWS[work.view].draw();
}

function go(view) {
  update({ view });
  toast();
  element("marks").replaceChildren(); // They may be those of an earlier key.
  scrollTo(0, 0);
  draw();
}

function openDropped(file) {
  if (work.view === "write") return write.openFile(file);
  if (work.view === "mark" && work.text.trim()) return mark.openFile(file);
  go("check");
  return check.openFile(file);
}

on(document.body, "click", "[data-view]", (tab) => go(tab.dataset.view));
on(document.body, "click", "[data-go]", (button) => {
  go(button.dataset.go);
  document.querySelector("[aria-current='page']").focus();
});
on(document.body, "click", "[data-choose]", (button) => element(button.dataset.choose).click());
on(document.body, "click", "[data-print]", () => print());
on(document.body, "change", "[data-model-key]", (box) => {
  update({ modelKey: box.checked });
  draw();
});
element("use-draft").addEventListener("click", () => {
  const exam = { text: write.draftText(), editing: false, view: "export" };
  check.useExam(exam, "The new exam has taken the place of the one under Check.", draw);
  document.querySelector("[aria-current='page']").focus();
});
element("model-retry").addEventListener("click", () => reloadModel().then(draw, (error) => problem(work.view, error)));

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    const { files } = event.dataTransfer;
    if (files.length === 1) openDropped(files[0]);
    else problem(work.view, new Error("Drop one file at a time."));
  });
}

modelReady().catch((error) => problem(work.view, error));
draw();
