// The keys. Each presses the control that names it in `aria-keyshortcuts`, if that can be seen.

import { html, onClick, openDialog, part } from "./dom.js";
import { focusGrid } from "./grid.js";

const KEYS = [
  ["1, 2, 3", "Play, Study, Learn"],
  ["b", "Go to the board: the arrows then choose a point, Enter plays there, and Esc leaves"],
  ["p, u, h", "Pass, take back, hint"],
  ["←, →, Home, End", "Move through the game"],
  ["v", "The next variation"],
  [", and .", "The previous and the next mistake"],
  ["r", "Try a mistake again"],
  ["a", "Turn the analysis on or off"],
  ["n, o, g", "New game, open a record, your games"],
  ["s, d", "Save to the file, download as SGF"],
];

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isArrow = event.key.startsWith("Arrow");
  const fields = `dialog, textarea, select, input:not([type=checkbox]${isArrow ? "" : ", [type=radio]"})`;
  const isTyping = event.target instanceof Element && event.target.closest(fields);
  if (event.key === "Escape" && event.target === part("comment")) part("comment").blur();
  if (isTyping || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  const controls = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[aria-keyshortcuts]")]);
  const control = controls.find((each) => each.getAttribute("aria-keyshortcuts") === event.key && each.offsetParent);
  if (control) control.click();
  else if (event.key === "b") focusGrid();
  else return;
  event.preventDefault();
}

export function startKeys() {
  part("keys").append(...KEYS.flatMap(([keys, words]) => [html("dt", {}, keys), html("dd", {}, words)]));
  onClick("help", () => openDialog("help-dialog"));
  addEventListener("keydown", onKey);
}
