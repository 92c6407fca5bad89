// Keys, and keeping the briefing current without losing the reader's place.
const one = (selector, within = document) => within?.querySelector(selector);
const stops = () => [...document.querySelectorAll(".card > details > summary, .fold > summary, .fold .more > summary")].filter((stop) => stop.checkVisibility());
const currentStop = () => one("summary", currentCard()) ?? document.activeElement;
const currentCard = () => document.activeElement.closest(".card");
const tickName = (box) => `${box.getAttribute("form")} ${box.value}`;
const DOUBLE_CLICK = 500; // milliseconds
let placeOfLastAction = -1;
let lastClick = { timeStamp: -Infinity };
let waitingRefresh;
let keptOpen = [];
let keptTicked = [];
let keptLoaded = new Map();

function step(by) {
  const all = stops();
  all[Math.max(all.indexOf(currentStop()) + by, 0)]?.focus();
}

function focusOn(place) {
  const all = stops();
  if (place >= 0) all[Math.min(place, all.length - 1)]?.focus({ preventScroll: true });
}

async function refresh(place = -1, isUnattended = false) {
  const briefing = one("#briefing");
  if (!briefing) return;
  const values = isUnattended ? { unattended: 1 } : {};
  placeOfLastAction = place;
  await htmx.ajax("GET", briefing.dataset.source, { source: briefing, target: briefing, values });
  focusOn(place);
}

// Noted when the reply has come, since the reader may open or tick something while it is on its way.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (event.target.id !== "briefing") return;
  keptOpen = [...event.target.querySelectorAll("details[id][open]")].map((fold) => fold.id);
  keptTicked = [...event.target.querySelectorAll(":has(.bulk[open]) .tick :checked")].map(tickName);
  keptLoaded = new Map([...event.target.querySelectorAll("details[open] .lazy")].map((part) => [part.id, part.offsetHeight]));
});

document.addEventListener("htmx:afterSwap", (event) => {
  const isFold = event.target.matches(".lazy");
  if (event.target.id !== "briefing" && !isFold) return;
  // A fold keeps its height while it loads again, or the page would jump.
  if (isFold) event.target.style.minHeight = "";
  else keptLoaded.forEach((height, id) => document.getElementById(id)?.style.setProperty("min-height", `${height}px`));
  keptOpen.forEach((id) => event.target.querySelector(`#${CSS.escape(id)}`)?.setAttribute("open", ""));
  event.target.querySelectorAll(".tick input").forEach((box) => (box.checked = keptTicked.includes(tickName(box))));
  if (isFold && keptLoaded.delete(event.target.id)) focusOn(placeOfLastAction);
});

// New mail waits while the reader has a card open, and the page says so.
function refreshWhenIdle() {
  clearTimeout(waitingRefresh);
  if (one("#briefing :is(.card > details, .bulk, .sender, .menu)[open], #briefing .draft > *")) {
    one("#news")?.classList.add("stale");
    waitingRefresh = setTimeout(refreshWhenIdle, 2000);
  } else refresh(stops().indexOf(currentStop()), true);
}

document.addEventListener("changed", refreshWhenIdle);
document.addEventListener("acted", () => refresh(placeOfLastAction));

// The second click of a double click would act again, or on the card that has moved under the pointer.
document.addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("#briefing button[name=do], #briefing .foot a")) return;
  const distance = Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY);
  if (event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK && distance < 5) event.preventDefault();
  else lastClick = event;
}, true);

document.addEventListener("submit", (event) => {
  const form = event.target;
  // Sent twice, it would offer to undo only the second, which changed nothing.
  if (form.matches("#briefing [hx-post].sent")) return event.preventDefault(), event.stopPropagation();
  if (form.matches("#briefing [hx-post]")) form.classList.add("sent");
  const card = form.closest(".card");
  placeOfLastAction = card ? stops().indexOf(one("summary", card)) : form.closest("#toast") ? placeOfLastAction : -1;
  form.closest(".bulk")?.removeAttribute("open");
}, true);

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, (event) => {
    event.target.classList.remove("sent");
    one("#toast").textContent = event.detail.xhr.status === 403
      ? "Your sign-in has changed, so that was not done. Reload the page."
      : "Nexo Mail did not answer. Check that it is running, and reload the page.";
  });
}

document.addEventListener("click", (event) => {
  document.querySelectorAll(".menu[open]").forEach((menu) => menu.contains(event.target) || menu.removeAttribute("open"));
  if (event.target.matches("[data-opens]")) one(`#${event.target.dataset.opens}`).showModal();
  if (event.target.matches("[data-dismisses]")) one("#toast").replaceChildren();
});

document.addEventListener("keydown", (event) => {
  // Enter in a field would press the form's first button, which is Done.
  if (event.key === "Enter" && event.target.dataset.submits) {
    event.preventDefault();
    one(`[value="${event.target.dataset.submits}"]`, event.target.form).click();
  }
  if (event.key === "Escape") one(".menu[open]")?.removeAttribute("open");
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  const button = `[data-key="${CSS.escape(event.key)}"]`;
  const action = {
    j: () => step(1),
    k: () => step(-1),
    "/": () => (one("input[type=search]") ? one("input[type=search]").focus() : one("#search-link")?.click()),
    "?": () => one("#keys").showModal(),
  }[event.key];
  if (action) event.preventDefault(), action();
  else if (!event.repeat) (one(`.draft ${button}`, currentCard()) ?? one(button, currentCard()) ?? one(`:is(#toast, .finish) ${button}`))?.click();
});

const zone = one("[data-guesses-zone] [name=time_zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && [...zone.options].some((option) => option.value === here)) zone.value = here;
