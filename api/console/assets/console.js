// Conveniences only: every page works without this file.
"use strict";

const refreshEvery = 5000;
const all = (selector) => [...document.querySelectorAll(selector)];

function stepThroughRows(step) {
  const rows = all(".row-link");
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

const shortcuts = new Map([
  ["j", () => stepThroughRows(1)],
  ["k", () => stepThroughRows(-1)],
  ["/", () => document.querySelector("[role=search] input:not([type=hidden])")?.focus()],
  ["?", () => document.getElementById("shortcuts")?.showModal()],
]);

let previousKey = "";

document.addEventListener("keydown", (event) => {
  const form = event.target.form;
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    // Where the buttons do different things, only the one marked as harmless is pressed.
    const buttons = [...form.elements].filter((control) => control.type === "submit");
    (form.querySelector("[data-default]") ?? (buttons.length === 1 ? buttons[0] : null))?.click();
    event.preventDefault();
    return;
  }
  if (event.target.closest("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const section = previousKey === "g" && all("[data-key]").find((link) => link.dataset.key === event.key);
  previousKey = event.key;
  if (section) {
    section.click();
  } else if (shortcuts.has(event.key)) {
    event.preventDefault();
    shortcuts.get(event.key)();
  }
});

// A part is left alone while somebody reads closely or moves through it.
function inUse(part) {
  return part.contains(document.activeElement) || part.querySelector("details[open], a:hover") || !getSelection().isCollapsed;
}

async function fetchPage() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(3 * refreshEvery) });
  if (reply.redirected) location.reload(); // the session has ended
  if (!reply.ok) throw new Error(reply.statusText);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// refresh keeps current the parts of a page whose ids start with "live".
async function refresh() {
  if (!document.hidden) {
    const fresh = await fetchPage().catch(() => null);
    document.getElementById("stale").hidden = fresh !== null;
    for (const part of all("[id^=live]")) {
      const replacement = fresh?.getElementById(part.id);
      if (replacement && !inUse(part)) part.replaceWith(replacement);
    }
  }
  setTimeout(refresh, refreshEvery);
}

if (document.getElementById("live")) setTimeout(refresh, refreshEvery);
