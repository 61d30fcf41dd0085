// Settling the suspects and the texts to label, and saving that as a sheet for --corrections.
// A decision is a list: of labels, or of spans in the choice's passage.

const MOST_OPTIONS = 40000; // Beyond that, a list of labels is filled only when it is used.
const storageKey = `linclass ${data.name}`;

function stored() {
  try {
    return JSON.parse(localStorage.getItem(storageKey)) ?? {};
  } catch {
    return null;
  }
}

let decisions = stored() ?? {};

function store(id, decision) {
  decisions = stored() ?? decisions; // another tab may have added to them
  if (decision) decisions[id] = decision;
  else delete decisions[id];
  try {
    localStorage.setItem(storageKey, JSON.stringify(decisions));
  } catch {
    stored = () => null;
    document.getElementById("kept").replaceChildren(
      element("strong", {}, "This browser cannot keep your decisions, so save before you leave."));
  }
}

function labelsCell(labels, choice) {
  const needsList = choice.several && labels.some(label => label.includes("|"));
  return needsList ? JSON.stringify(labels) : labels.join("|");
}

function makeChoice(group, _, all) {
  const choice = JSON.parse(group.dataset.choice), { cells, gold, answer } = choice;
  const labels = data.labelLists[choice.labels], text = choice.whole ? cells.text : choice.passage;
  const hasSpans = text !== undefined;
  // Another model's review of the same data may show another passage, where the offsets would be wrong.
  const id = JSON.stringify([cells.id, cells.key, cells.component, cells.start, cells.end, labels[0], hasSpans, choice.passage]);
  const current = () => decisions[id] ?? (gold?.length || (gold && !hasSpans) ? gold : answer);
  const status = element("output"), select = element("select");
  const keys = {};
  let editor = null;

  function decide(decision) {
    store(id, decision);
    draw();
    drawProgress();
  }

  function button(key, name, action, movesOn = true) {
    const node = element("button", { type: "button", onclick: action }, element("kbd", {}, key), " ", name);
    keys[key.toLowerCase()] = () => { action(); if (movesOn) focusNext(group, 1, true); };
    group.append(node);
    return node;
  }

  function fillSelect() {
    if (select.length <= 1) select.append(...labels.map((label, i) => new Option(label, i)));
  }

  function choose() {
    const label = labels[select.value];
    if (label === undefined || choice.whole) return; // there it is the label of the next mark
    if (hasSpans) {
      const [start, end] = current()[0] ?? gold[0] ?? answer[0];
      decide([[start, end, label]]);
    } else if (choice.several) {
      const now = current();
      decide(now.includes(label) ? now.filter(each => each !== label) : [...now, label]);
    } else {
      decide([label]);
    }
  }

  const without = (start, end) => current().filter(span => span[1] <= start || end <= span[0]);
  function toggleEditor() {
    editor?.node.remove();
    editor = editor ? null : spanEditor(text, {
      spans: current,
      mark(start, end) {
        const label = labels[select.value] ?? (current()[0] ?? gold?.[0] ?? answer[0])[2];
        decide([...choice.whole ? without(start, end) : [], [start, end, label]]);
      },
      remove: (start, end) => decide(without(start, end)),
      close: toggleEditor,
    });
    if (editor) group.append(editor.node), editor.draw();
    (editor?.box ?? group).focus();
  }

  const pressed = new Map();
  const offer = (key, name, decision) => pressed.set(button(key, name, () => decide(decision)), decision);
  if (gold) offer("1", "Keep the gold", gold);
  offer("2", "Take the model's", answer);
  const purpose = choice.whole ? "Mark as" : choice.several ? "Add or remove" : "Another label";
  group.append(element("label", {}, element("kbd", {}, "3"), ` ${purpose} `, select));
  if (!choice.whole) select.append(new Option("choose", ""));
  if (choice.whole || labels.length * all.length <= MOST_OPTIONS) fillSelect();
  else for (const name of ["focus", "pointerdown"]) select.addEventListener(name, fillSelect);
  keys["3"] = () => select.focus();
  // Arrow keys change a closed list at each step. To add or remove, Enter must confirm that.
  let isTyping = false;
  select.addEventListener("pointerdown", () => isTyping = false);
  select.addEventListener("change", () => {
    if (choice.several && isTyping) return;
    choose();
    if (choice.several) select.value = "";
  });
  select.addEventListener("keydown", event => {
    isTyping = true;
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (choice.several) choose(), select.value = "";
    (editor?.box ?? group).focus();
  });
  if (hasSpans) button("4", choice.whole ? "Edit" : "Other edges", toggleEditor, false);
  if (hasSpans || choice.several) offer("0", hasSpans ? "No entity" : "No label", []);
  const undo = button("U", "Undo", () => { decide(null); if (!choice.whole) select.value = ""; group.focus(); }, false);
  group.append(status);
  Object.assign(group, { tabIndex: -1, role: "group", ariaLabel: `Settle ${cells.id}` });

  function draw() {
    const decision = decisions[id], signs = hasSpans && decision && Array.from(text);
    const named = decision?.map(x => hasSpans ? `${x[2]} “${signs.slice(x[0], x[1]).join("")}”` : x);
    status.value = decision ? `Settled: ${named.join(", ") || "none"}` : "";
    undo.hidden = !decision;
    group.classList.toggle("settled", Boolean(decision));
    for (const [node, own] of pressed) node.ariaPressed = JSON.stringify(own) === JSON.stringify(decision);
    editor?.draw();
  }

  function row() {
    const decision = decisions[id];
    const spelled = list => hasSpans ? tagged(text, list) : labelsCell(list, choice);
    const before = hasSpans ? gold?.[0]?.[2] : labelsCell(gold ?? [], choice);
    const correction = decision.length ? spelled(decision) : "(none)";
    return { ...cells, gold: before, ...hasSpans && { tagged: spelled(answer) }, correction };
  }

  draw();
  return { id, group, keys, draw, row };
}

const choices = [...document.querySelectorAll(".decide")].map(makeChoice);
const settled = () => choices.filter(each => each.id in decisions);

function drawProgress() {
  const n = settled().length;
  Object.assign(filters.querySelector("progress"), { max: choices.length || 1, value: n });
  filters.settled.value = `${n} of ${choices.length} settled`;
  filters.save.disabled = !n;
  for (const each of document.querySelectorAll(".progress, .how")) each.hidden = !choices.length;
}

function focusNext(from, step, skipsSettled) {
  const shown = choices.map(each => each.group).filter(group => !group.closest("[hidden]"));
  const at = shown.indexOf(from), ahead = step > 0 ? shown.slice(at + 1) : shown.slice(0, Math.max(at, 0)).reverse();
  const next = ahead.find(group => !(skipsSettled && group.matches(".settled")));
  if (!next) return;
  closeReasons();
  const more = next.closest("details");
  if (more) more.open = true;
  next.closest("article").scrollIntoView({ block: "nearest" });
  next.focus();
}

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const key = event.key.toLowerCase();
  const group = event.target.closest(".decide") ?? event.target.closest("article")?.querySelector(".decide");
  const own = choices.find(each => each.group === group)?.keys ?? {};
  const action = key === "j" || key === "k" ? () => focusNext(group, key === "j" ? 1 : -1)
    : Object.hasOwn(own, key) && own[key];
  if (action) event.preventDefault(), action();
});

// As `escaped` in formats/spreadsheet.py, so that no cell is run as a formula.
function csvCell(value) {
  const text = String(value ?? "").replace(/^(?='*[\s=+\-@＝＋－＠])/u, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

filters.save.addEventListener("click", () => {
  const rows = settled().map(each => each.row());
  const names = [...new Set(rows.flatMap(Object.keys))].filter(name => name !== "correction");
  const header = [...names, "correction"];
  const lines = [header, ...rows.map(row => header.map(name => row[name]))];
  const csv = lines.map(cells => cells.map(csvCell).join(",") + "\r\n").join("");
  // With the byte-order mark, Excel takes it for UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  element("a", { href, download: "corrections.csv" }).click();
});

addEventListener("storage", () => {
  decisions = stored() ?? decisions;
  choices.forEach(each => each.draw());
  drawProgress();
});
drawProgress();
