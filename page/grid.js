// The board for the mouse, fingers, keys and screen readers: an unseen cell over each point.

import { choosePoint } from "./moves.js";
import { html, part } from "./dom.js";
import { local, setLocal, view } from "./state.js";
import { colorOf, player, vertex } from "./words.js";

/** In pixels. A finger hides a smaller point, so the first tap only aims. */
const SURE_TOUCH = 28;

/** @type {HTMLElement[]} */
let cells = [];
let pointerKind = "";

/** @param {Event} event */
function pointAt({ target }) {
  const point = cells.findIndex((cell) => cell === target);
  return point < 0 ? null : point;
}

export function layGrid() {
  const { columns, rows } = view.game;
  const byRow = rows.map(() => columns.map(() => html("div", { role: "gridcell", tabindex: -1 })));
  part("grid").replaceChildren(...byRow.map((row) => html("div", { role: "row" }, ...row)));
  cells = byRow.flat();
  byRow[rows.length >> 1][columns.length >> 1].tabIndex = 0;
}

/** @param {Scene} scene */
export function labelGrid({ stones, marks, dead }) {
  const labels = [...stones].map((stone, point) => {
    const color = colorOf(stone);
    return `${vertex(point)}, ${color ? player(color) : "empty"}${dead.includes(point) ? ", dead" : ""}`;
  });
  for (const { point, words } of marks) {
    if (words && point >= 0) labels[point] += `, ${words}`;
  }
  cells.forEach((cell, point) => {
    if (cell.getAttribute("aria-label") !== labels[point]) cell.setAttribute("aria-label", labels[point]);
  });
}

/** @param {number} [point] By default, where the focus last was. */
export function focusGrid(point = cells.findIndex((cell) => cell.tabIndex === 0)) {
  cells.forEach((cell, index) => (cell.tabIndex = index === point ? 0 : -1));
  cells[point].focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const point = pointAt(event);
  if (point === null || event.altKey || event.ctrlKey || event.metaKey) return;
  const width = view.game.columns.length;
  const first = point - (point % width);
  const target = {
    ArrowLeft: Math.max(point - 1, first),
    ArrowRight: Math.min(point + 1, first + width - 1),
    ArrowUp: point >= width ? point - width : point,
    ArrowDown: point + width < cells.length ? point + width : point,
    Home: first,
    End: first + width - 1,
  }[event.key];
  if (target !== undefined) focusGrid(target);
  else if (event.key === "Enter" || event.key === " ") choosePoint(point);
  else if (event.key === "Escape") cells[point].blur();
  else return;
  event.preventDefault();
}

export function startGrid() {
  const grid = part("grid");
  grid.addEventListener("pointerdown", (event) => (pointerKind = event.pointerType));
  grid.addEventListener("pointerover", (event) => event.pointerType !== "touch" && setLocal({ aim: pointAt(event) }));
  grid.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && setLocal({ aim: null }));
  grid.addEventListener("mousedown", (event) => {
    // After a click the arrow keys should still move through the game, so it leaves the focus nowhere.
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  });
  grid.addEventListener("click", (event) => {
    const point = pointAt(event);
    if (point === null) return;
    const isForAStone = view.position.stones[point] === "." && local.draft === null;
    const isUnsure = pointerKind === "touch" && cells[point].offsetWidth < SURE_TOUCH && isForAStone;
    if (isUnsure && local.aim !== point) setLocal({ aim: point });
    else choosePoint(point);
  });
  grid.addEventListener("keydown", onKey);
}
