// Turns clicks, choices and keys in a tab into actions. It follows channel.js, in the same scope.
//
//   data-act      on a button, list or search box: the action that it sends, with its other data-*
//   data-field    its value goes along with every action of the tab
//   data-enter    on a text box: the action whose button Enter presses
//   data-form     around a text box and its button, where several buttons send one action
//   data-clear    on a text box: it is emptied and left once that button is pressed
//   data-key      on a button: the key that presses it
//   data-repeat   on a button: quick clicks each count. Any other takes a double click as one.
//   data-reveal   on a button: the id of the panel to scroll to
//   data-dataset  on anything around a control: the dataset that it was drawn for

const TYPING_PAUSE = 350; // ms, before a search or a choice by arrow keys is sent
const drawnOptions = new WeakMap();
let steppedAt = -Infinity;

function fields() {
  const values = {};
  for (const input of root.querySelectorAll("[data-field]")) {
    values[input.dataset.field] = input.type === "checkbox" ? (input.checked ? "on" : "") : input.value;
  }
  return values;
}

// An action names the dataset that the person saw, so that it never lands on another.
function describe(control, values = control.dataset) {
  const all = fields();
  const dataset = control.closest("[data-dataset]")?.dataset.dataset ?? all.dataset ?? shownDataset();
  return { dataset, ...values, fields: all };
}

const originOf = (control) => control.closest(".gs-panel, .gs-figures");

function press(button) {
  const message = describe(button);
  const id = JSON.stringify(message);
  const isRepeat = [inFlight, ...waiting].some((request) => request?.pressed === id);
  if (isRepeat && !("repeat" in button.dataset)) return;
  for (const input of root.querySelectorAll(`[data-clear][data-enter="${button.dataset.act}"]`)) {
    input.value = "";
    input.blur(); // so that the number keys label again
  }
  enqueue({ message: () => message, origin: originOf(button), pressed: id });
  document.getElementById(button.dataset.reveal)?.scrollIntoView({ block: "center", behavior: "smooth" });
}

function choose(control, pause) {
  const message = describe(control);
  const notBefore = performance.now() + pause;
  enqueue({ message: () => message, origin: originOf(control), id: control.dataset.field, notBefore });
}

// A key finds its button only when its turn comes, so that quick keys label one node after another.
function pressByKey(key) {
  const find = () => root.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!find()) return false;
  const { dataset } = describe(find());
  const message = () => find()?.disabled === false && { ...describe(find()), dataset };
  enqueue({ message, origin: originOf(find()) });
  return true;
}

// A list that sends an action shows what the server drew, also after a refusal. Any other list is
// the person's own, until its options change.
function restoreControls() {
  for (const list of root.querySelectorAll("select[data-field]")) {
    if (list.dataset.act || (drawnOptions.get(list) ?? list.innerHTML) !== list.innerHTML) {
      list.selectedIndex = Math.max(0, [...list.options].findIndex((option) => option.defaultSelected));
    }
    drawnOptions.set(list, list.innerHTML);
  }
  for (const input of root.querySelectorAll("input[data-value]")) {
    if (input !== document.activeElement) input.value = input.dataset.value;
  }
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-act], button[data-answer]");
  if (!button || (event.detail > 1 && !("repeat" in button.dataset))) return;
  if (button.dataset.answer) answer(button.dataset.answer === "yes");
  else press(button);
});

root.addEventListener("change", (event) => {
  if (!event.target.matches("select[data-act]")) return;
  const isStepping = performance.now() - steppedAt < 50;
  choose(event.target, isStepping ? TYPING_PAUSE : 0);
  if (!isStepping) event.target.blur();
});

root.addEventListener("input", (event) => {
  if (event.target.matches("input[data-act]")) choose(event.target, TYPING_PAUSE);
});

root.addEventListener("graphshot-action", (event) => {
  const message = describe(event.target, event.detail);
  enqueue({ message: () => message, origin: originOf(event.target) });
});

// Gradio's own limit must let a whole workspace in. A dataset's file is refused before it is sent.
function refuseLargeFile(event) {
  const form = event.target.closest(".gs-upload, .gs-classify, .gs-adding");
  const [file] = event.dataTransfer?.files ?? event.target.files ?? [];
  if (!form || !(file?.size > UPLOAD_BYTES)) return;
  event.preventDefault();
  event.stopPropagation();
  const limit = `A file may have ${Math.round(UPLOAD_BYTES / 2 ** 20)} MB here.`;
  showNotice(problem(`${limit} Compress it with gzip, or use less.`), { origin: form.querySelector(".gs-panel") });
}
root.addEventListener("change", refuseLargeFile, { capture: true });
root.addEventListener("drop", refuseLargeFile, { capture: true });

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (!isShown() || event.altKey || event.isComposing) return;
  if (target.matches("select")) steppedAt = performance.now();
  if (event.key === "Escape") {
    showNotice(null);
    target.blur();
  } else if (event.key === "Enter" && target.dataset.enter) {
    const form = target.closest("[data-form]") ?? root;
    form.querySelector(`button[data-act="${target.dataset.enter}"]`)?.click();
  } else if (!event.repeat && !target.matches("input:not([type=checkbox]), textarea, select")) {
    const control = event.shiftKey ? "ctrl+shift+" : "ctrl+";
    const key = (event.ctrlKey || event.metaKey ? control : "") + event.key.toLowerCase();
    if (pressByKey(key)) event.preventDefault();
  }
});
