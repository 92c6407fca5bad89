// Keys, and keeping the briefing current without losing the reader's place.
const one = (selector, within = document) => within?.querySelector(selector);
const cards = () => [...document.querySelectorAll(".card > details > summary")].filter((card) => card.checkVisibility());
const currentCard = () => document.activeElement.closest(".card");
const tickName = (box) => `${box.getAttribute("form")} ${box.value}`;
let placeOfLastAction = -1;
let waitingRefresh;
let keptOpen = [];
let keptTicked = [];

function step(by) {
  const all = cards();
  const at = all.indexOf(one("summary", currentCard()));
  all[Math.max(at + by, 0)]?.focus();
}

async function refresh(place = -1) {
  const briefing = one("#briefing");
  if (!briefing) return;
  await htmx.ajax("GET", briefing.dataset.source, { source: briefing, target: briefing });
  const all = cards();
  if (place >= 0) all[Math.min(place, all.length - 1)]?.focus({ preventScroll: true });
}

// Noted when the reply has come, since the reader may open or tick something while it is on its way.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (event.target.id !== "briefing") return;
  keptOpen = [...event.target.querySelectorAll("details[id][open]")].map((fold) => fold.id);
  keptTicked = [...event.target.querySelectorAll("section:has(.bulk[open]) .tick :checked")].map(tickName);
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.id !== "briefing") return;
  keptOpen.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  event.target.querySelectorAll(".tick input").forEach((box) => (box.checked = keptTicked.includes(tickName(box))));
});

// New verdicts wait while the reader has a card open.
function refreshWhenIdle() {
  clearTimeout(waitingRefresh);
  if (one("#briefing :is(.card > details, .bulk, .sender)[open]")) waitingRefresh = setTimeout(refreshWhenIdle, 2000);
  else refresh(cards().indexOf(one("summary", currentCard())));
}

document.addEventListener("changed", refreshWhenIdle);
document.addEventListener("acted", () => refresh(placeOfLastAction));
document.addEventListener("submit", (event) => {
  const card = event.target.closest(".card");
  if (card) placeOfLastAction = cards().indexOf(one("summary", card));
  event.target.closest(".bulk")?.removeAttribute("open");
}, true);

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => {
    one("#toast").textContent = "Nexo Mail did not answer. Check that it is running, and reload the page.";
  });
}

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-opens]")) one(`#${event.target.dataset.opens}`).showModal();
  if (event.target.matches("[data-dismisses]")) one("#toast").replaceChildren();
});

document.addEventListener("keydown", (event) => {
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
  else if (!event.repeat) (one(button, currentCard()) ?? one(button, one("#toast")))?.click();
});

const zone = one("[data-guesses-zone] [name=time_zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && [...zone.options].some((option) => option.value === here)) zone.value = here;
