// Marking spans word by word, with the mouse or the keyboard. A span is [start, end, label], and
// counts code points, as Python does.

const TOKEN = /\p{L}[\p{L}\p{M}\u00ad\u200c\u200d]*|\p{Nd}+|\s+|.\p{M}*/gsu;

function element(tag, properties = {}, ...children) {
  const result = Object.assign(document.createElement(tag), properties);
  result.append(...children);
  return result;
}

function tagged(text, spans) {
  const signs = Array.from(text);
  for (const [start, end, label] of spans.toSorted((a, b) => a[1] - a[0] - (b[1] - b[0]))) {
    signs[start] = `<${label}>${signs[start]}`;
    signs[end - 1] += `</${label}>`;
  }
  return signs.join("");
}

// `owner` gives `spans()`, and is told of `mark(start, end)`, `remove(start, end)` and `close()`.
function spanEditor(text, owner) {
  const box = element("div", { className: "entities editor", tabIndex: 0, dir: "auto" });
  box.setAttribute("role", "application");
  box.setAttribute("aria-label", "Arrow keys move, and Enter marks the first word and then the last");
  const words = [];
  let at = 0, first = null;
  for (const [token] of text.matchAll(TOKEN)) {
    const start = at, end = at += Array.from(token).length;
    const node = token.trim() ? element("span", {}, token) : token;
    if (token.trim()) words.push({ start, end, node });
    box.append(node);
  }
  let cursor = Math.max(words.findIndex(word => word.end > (owner.spans()[0]?.[0] ?? 0)), 0);

  function draw() {
    const spans = owner.spans();
    words.forEach((word, i) => {
      const span = spans.find(([start, end]) => start < word.end && word.start < end);
      const isPicked = first !== null && Math.min(first, cursor) <= i && i <= Math.max(first, cursor);
      word.node.className = [span && "inside", isPicked && "picked", i === cursor && "cursor"]
        .filter(Boolean).join(" ");
      word.node.dataset.label = span && span[1] <= word.end ? span[2] : "";
    });
  }

  function pick() {
    const other = first;
    first = other === null ? cursor : null;
    if (other === null) return;
    owner.mark(words[Math.min(other, cursor)].start, words[Math.max(other, cursor)].end);
  }

  const remove = () => { first = null; owner.remove(words[cursor].start, words[cursor].end); };
  const move = step => () => cursor = Math.min(Math.max(cursor + step, 0), words.length - 1);
  const forward = () => getComputedStyle(box).direction === "rtl" ? -1 : 1;
  const keys = {
    ArrowRight: () => move(forward())(), ArrowLeft: () => move(-forward())(),
    ArrowDown: move(10), ArrowUp: move(-10), Home: move(-Infinity), End: move(Infinity),
    Enter: pick, " ": pick, Delete: remove, Backspace: remove,
    Escape: () => first === null ? owner.close() : first = null,
  };
  box.addEventListener("keydown", event => {
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
    draw();
    words[cursor].node.scrollIntoView({ block: "nearest" });
  });
  box.addEventListener("click", event => {
    const clicked = words.findIndex(word => word.node === event.target);
    if (clicked < 0) return;
    cursor = clicked;
    pick();
    draw();
  });
  const unmark = element("button", { type: "button", onclick: () => { remove(); draw(); } }, "Unmark");
  const hint = element("p", { className: "quiet" },
    "Click the first word and then the last, or use the arrow keys and Enter. ",
    unmark, " or Delete frees the word that you are on.");
  return { node: element("div", { className: "marking" }, box, hint), box, draw };
}
