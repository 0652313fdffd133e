// Small ways to change what is shown. The only HTML that is ever inserted comes from the server's templates.

const TOAST_SECONDS = 12;
let toastTimer;

export const element = (id) => document.getElementById(id);

/** Calls `handler` with the matching element, also for one that is added later. */
export function on(container, type, selector, handler) {
  container.addEventListener(type, (event) => {
    const target = event.target.closest(selector);
    if (target) handler(target, event);
  });
}

export function onFile(inputId, handler) {
  const input = element(inputId);
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) handler(file);
  });
}

/** Replaces a container's HTML. What had the focus keeps it, and stays where it was on the screen. */
export function replace(container, html) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const top = focused?.getBoundingClientRect().top;
  container.innerHTML = html;
  if (!focused) return;
  const successor = element(focused.id);
  if (successor) {
    successor.focus({ preventScroll: true });
    scrollBy(0, successor.getBoundingClientRect().top - top);
  } else {
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }
}

/** Shows an error in a view, or with none, clears it. */
export function problem(view, error) {
  const box = element(`${view}-problem`);
  const isNew = error && box.hidden;
  box.hidden = !error;
  box.textContent = error?.message ?? "";
  if (isNew && !document.activeElement.matches("textarea")) box.scrollIntoView({ block: "nearest" });
}

export function announce(message) {
  element("announcer").textContent = message;
}

/** A line at the foot of the screen, perhaps with a button. With no message, it goes. */
export function toast(message, { label, action, stays } = {}) {
  clearTimeout(toastTimer);
  element("toast").hidden = !message;
  element("toast-text").textContent = message ?? "";
  announce(message ?? "");
  const button = element("toast-action");
  button.hidden = !action;
  button.textContent = label ?? "";
  button.onclick = () => {
    toast();
    action();
  };
  if (message && !stays) toastTimer = setTimeout(toast, TOAST_SECONDS * 1000);
}

/** Shows that a slow job is under way, and its error in `view` if it fails. */
export async function attempt(view, message, job) {
  problem(view);
  const timer = setTimeout(() => toast(message, { stays: true }), 300);
  element(view).ariaBusy = "true";
  try {
    await job();
  } catch (error) {
    problem(view, error);
  } finally {
    clearTimeout(timer);
    element(view).ariaBusy = "false";
    if (element("toast-text").textContent === message) toast();
  }
}
