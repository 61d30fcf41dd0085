const data = JSON.parse(document.getElementById("data").textContent);
const panel = document.getElementById("reasons");
let opener = null;

async function unpackTables(explanation) {
  const bytes = Uint8Array.from(atob(explanation.dataset.tables), sign => sign.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const tables = await new Response(stream).json();
  explanation.querySelectorAll("table").forEach((table, i) => table.outerHTML = tables[i]);
}

function openReasons(control) {
  const top = control.getBoundingClientRect().top;
  opener?.setAttribute("aria-expanded", false);
  opener = control;
  opener.setAttribute("aria-expanded", true);
  const templates = control.dataset.reasons.split(" ").map(
    id => document.getElementById(id) ?? document.getElementById("left-out"));
  panel.lastChild.replaceChildren(...[...new Set(templates)].map(x => x.content.cloneNode(true)));
  panel.querySelectorAll("[data-tables]").forEach(unpackTables);
  // Next to its text in the document, so that Tab goes on from there.
  control.closest("article").after(panel);
  panel.show();
  panel.querySelector("h2").focus({ preventScroll: true });
  panel.scrollTop = 0;
  // The page has made room for the panel. Keep the entity where it was, and in view.
  scrollBy(0, control.getBoundingClientRect().top - top);
  control.closest("article:has(footer)")?.scrollIntoView({ block: "nearest" });
  control.scrollIntoView({ block: "nearest" });
}

function closeReasons() {
  if (!panel.open) return;
  const top = opener.getBoundingClientRect().top;
  panel.close();
  opener.setAttribute("aria-expanded", false);
  opener.focus({ preventScroll: true });
  scrollBy(0, opener.getBoundingClientRect().top - top);
}

panel.querySelector("button").addEventListener("click", closeReasons);
document.addEventListener("click", event => {
  const control = event.target.closest("[data-reasons]");
  if (control) openReasons(control);
});
document.addEventListener("keydown", event => {
  if (event.key === "Escape") closeReasons();
  if (["Enter", " "].includes(event.key) && event.target.matches("mark[data-reasons]")) {
    event.preventDefault();
    openReasons(event.target);
  }
});
// A list that is folded takes the panel out of sight with it.
document.addEventListener("toggle", event => {
  if (!event.target.open && event.target.contains(panel)) closeReasons();
  const number = event.target.dataset.text;
  if (number) event.target.lastChild.textContent = data.wholeTexts[number];
}, true);

for (const select of document.querySelectorAll(".precision")) {
  const output = select.closest("p").querySelector("output");
  select.addEventListener("change", () => output.value = select.value);
}

// An item's keys are pairs of a label's number and a kind.
const filters = document.querySelector(".filters");
filters.addEventListener("change", event => {
  closeReasons();
  event.target.focus();
  const label = filters.label.value, kind = filters.kind.value;
  const passes = key => (!label || key.startsWith(`${label}:`)) && (!kind || key.endsWith(`:${kind}`));
  for (const item of document.querySelectorAll("[data-keys]")) {
    item.hidden = !item.dataset.keys.split(",").some(passes);
  }
  const count = within => within.querySelectorAll("article[data-keys]:not([hidden])").length;
  for (const listing of document.querySelectorAll(".listing:has([data-keys])")) {
    listing.querySelector(".no-match").hidden = count(listing) > 0;
    const more = listing.querySelector(".more");
    if (more) more.open = more.firstChild.hidden = Boolean(label || kind);
  }
  const lists = document.getElementById("lists");
  // The other lists show the same cases again.
  const nShown = lists.querySelectorAll("article:not([hidden]):has(.decide)").length;
  const nLeftOut = Object.entries(data.leftOut).reduce(
    (sum, [keys, n]) => sum + n * keys.split(",").some(passes), 0);
  const total = nLeftOut ? ` of ${nShown + nLeftOut}` : "";
  filters.shown.value = label || kind ? `${nShown}${total} to check` : "";
  if (lists.getBoundingClientRect().top < 0) scrollBy(0, lists.getBoundingClientRect().top);
});
