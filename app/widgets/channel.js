// Sends a tab's actions to the server in order, one at a time, each with the tab's state.
// It runs once a tab, with Gradio's `element`, `props`, `watch` and `trigger` in scope, and with
// TAB, ROUTES and UPLOAD_BYTES. controls.js follows it, in the same scope.

const root = element.closest(".gs-tab");
const storageKey = `graphshot-${TAB}${location.search}`;
const problem = (text) => `<p class="gs-problem" role="alert">${text}</p>`;
const NO_ANSWER = problem("The server did not answer, so that may not have been done. Try again.");
const RETRY = 3000; // ms

// Each request has `message()`, which gives what to send when its turn comes, and may have an
// `origin` element, an `id` that later ones replace, a time `notBefore`, and `quiet`.
const waiting = [];
let inFlight = null;
let serial = 0;
let timer = 0;
let askAgainAfter = 0;
let notice = null;
// The state belongs to this browser tab alone, and outlives a reload.
let state = sessionStorage.getItem(storageKey) ?? "{}";
let isOpen = false;

const isShown = () => root.offsetWidth > 0;
const shownDataset = () => JSON.parse(state).dataset;

function enqueue(request) {
  const stale = (other) => other.quiet || (request.id && other.id === request.id);
  waiting.splice(0, waiting.length, ...waiting.filter((other) => !stale(other)), request);
  sendNext();
}

function sendNext() {
  clearTimeout(timer);
  if (inFlight || !waiting.length || !window.graphshotHasWorkspace) return;
  const delay = waiting.length > 1 ? 0 : (waiting[0].notBefore ?? 0) - performance.now();
  if (delay > 0) {
    timer = setTimeout(sendNext, delay);
    return;
  }
  const request = waiting.shift();
  const message = request.message();
  if (!message) return carryOn();
  inFlight = { ...request, sent: message, serial: ++serial };
  root.ariaBusy = String(!request.quiet);
  trigger(ROUTES[message.act], { ...message, state, serial });
}

function receive(reply) {
  const request = inFlight;
  inFlight = null;
  root.ariaBusy = "false";
  if (reply.state) sessionStorage.setItem(storageKey, (state = reply.state));
  if (reply.notice || !request.keepsNotice) showNotice(reply.notice, request);
  if (reply.download) save(reply.download);
  // What was typed ahead of a failure or a question was meant for something else.
  if (reply.interrupts) waiting.splice(0, waiting.length, ...waiting.filter((each) => each.id));
  askAgainAfter = reply.again;
  carryOn();
}

function carryOn() {
  if (waiting.length) return sendNext();
  restoreControls();
  if (askAgainAfter) tick(askAgainAfter);
}

// Ask again after a while, for a job's progress or for what a click did not wait for.
function tick(milliseconds) {
  const message = () => isShown() && { act: "tick" };
  enqueue({ message, notBefore: performance.now() + milliseconds, quiet: true, keepsNotice: true });
}

// Catch up with what has changed elsewhere. The first time, the page is empty and needs it all.
function refresh() {
  if (!isShown()) return;
  const message = () => ({ act: isOpen ? "show" : "open" });
  enqueue({ message, id: "refresh", keepsNotice: true });
}

// A message stands right under the control that caused it, and covers nothing.
function showNotice(html, request) {
  notice?.element.remove();
  notice = null;
  if (!html) return;
  const host = request.origin?.offsetHeight ? request.origin : root.querySelector(".gs-panel");
  const box = Object.assign(document.createElement("div"), { className: "gs-notice", innerHTML: html });
  host.append(box);
  notice = { element: box, request };
  box.querySelector("[data-answer=no]")?.focus();
  if (!request.quiet) box.scrollIntoView({ block: "nearest" });
}

function answer(yes) {
  const { sent, origin } = notice.request;
  showNotice(null);
  if (yes) enqueue({ message: () => ({ ...sent, confirmed: true }), origin });
}

function save({ path, name }) {
  const href = `gradio_api/file=${encodeURIComponent(path).replaceAll("%2F", "/")}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

watch("reply", () => {
  const reply = props.reply;
  // The other components are redrawn in the same turn, and the next key must find them so.
  setTimeout(() => {
    if (!reply || reply.serial !== inFlight?.serial) return;
    isOpen ||= inFlight.sent.act === "open";
    receive(reply);
  });
});

window.addEventListener(`graphshot-failed-${TAB}`, () => {
  if (!inFlight) return;
  receive({ notice: NO_ANSWER, interrupts: true, again: inFlight.quiet ? RETRY : 0 });
});
window.addEventListener("graphshot-workspace", sendNext);
document.addEventListener("visibilitychange", () => document.hidden || refresh());

let wasShown = false;
new ResizeObserver(() => {
  if (isShown() && !wasShown) refresh();
  if (!isShown()) showNotice(null);
  wasShown = isShown();
}).observe(root);
