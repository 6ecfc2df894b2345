// Runs once for each panel, with Gradio's `element` and `trigger` in scope.

element.addEventListener("click", (event) => {
  const button = event.target.closest("[data-act]");
  if (!button || (button.dataset.confirm && !window.confirm(button.dataset.confirm))) return;
  const fields = {};
  for (const input of element.querySelectorAll("[data-field]")) {
    fields[input.dataset.field] = input.value;
    if (input.dataset.enter === button.dataset.act) {
      input.value = "";
      input.blur(); // so that the number keys label again
    }
  }
  // What the panel was drawn for goes along, so that a stale page never acts on something else.
  trigger("submit", { ...button.closest("[data-dataset]")?.dataset, ...button.dataset, fields });
});

element.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.dataset.enter && !event.isComposing) {
    element.querySelector(`[data-act="${event.target.dataset.enter}"]`)?.click();
  }
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest?.("input:not([type=radio], [type=checkbox]), textarea, select");
  if (typing || event.altKey || event.repeat || element.offsetParent === null) return;
  const control = event.ctrlKey || event.metaKey;
  const key = (control ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "") + event.key.toLowerCase();
  const button = [...element.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
