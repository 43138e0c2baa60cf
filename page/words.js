// Points, players and values in words.

import { view } from "./state.js";

/** @type {Color[]} */
export const COLORS = ["black", "white"];
/** As chess players write them. */
export const GLYPHS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** @param {string} stone */
export function colorOf(stone) {
  return stone === "." ? null : COLORS["XO".indexOf(stone)];
}

/** @param {Color} color */
export function stoneOf(color) {
  return color === "black" ? "X" : "O";
}

/**
 * @param {Color} color
 * @param {string} [kind] The game.
 */
export function player(color, kind = view.game.kind) {
  return kind === "tictactoe" ? stoneOf(color) : { black: "Black", white: "White" }[color];
}

/**
 * papan's own sentences call every game's players Black and White.
 * @param {string} sentence
 */
export function inGameTerms(sentence) {
  return sentence.replaceAll("Black", player("black")).replaceAll("White", player("white"));
}

/** @param {number} point */
export function vertex(point) {
  const { columns, rows } = view.game;
  return point < 0 ? "pass" : columns[point % columns.length] + rows[Math.floor(point / columns.length)];
}

/**
 * The inverse.
 * @param {string} name
 */
export function pointOf(name) {
  const { columns, rows } = view.game;
  return name === "pass" ? -1 : rows.indexOf(Number(name.slice(1))) * columns.length + columns.indexOf(name[0]);
}

/** @param {number} place In the tree's lists. */
export function stepName(place) {
  return place === 0 ? "start" : (view.tree.names[place] ?? vertex(view.tree.points[place]));
}

/**
 * @param {number} number
 * @param {number} digits
 */
export function signed(number, digits) {
  const text = Math.abs(number).toFixed(digits);
  return Number(text) === 0 ? text : (number > 0 ? "+" : "−") + text;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/**
 * With commas between its thousands. `toLocaleString` would delay the first board, while its tables load.
 * @param {number} count
 */
export function grouped(count) {
  return String(count).replaceAll(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Who stands better.
 * @param {Assessment} assessment
 */
export function standing({ win_rate, lead, is_exact, forced }) {
  if (forced) return `${player(forced.winner)} wins${forced.plies > 0 ? ` in ${plural(forced.plies, "move")}` : ""}`;
  if (is_exact)
    return lead ? `${player(lead > 0 ? "black" : "white")} wins by ${Math.abs(lead)}` : "A draw with best play";
  const color = (lead ?? win_rate - 0.5) >= 0 ? "black" : "white";
  const chance = percent(color === "black" ? win_rate : 1 - win_rate);
  // Othello's chance is only a curve of its lead.
  if (lead !== null && view.game.kind === "othello") return `${player(color)} ${signed(Math.abs(lead), 1)} discs`;
  return lead === null ? `${player(color)} ${chance}` : `${player(color)} ${signed(Math.abs(lead), 1)} · ${chance}`;
}

/**
 * A move's value for the player who makes it: the main figure, and a second one or nothing.
 * @param {Assessment} assessment
 * @param {Color} mover
 */
export function figures({ win_rate, lead, is_exact, forced }, mover) {
  const chance = percent(mover === "black" ? win_rate : 1 - win_rate);
  if (forced) return [forced.winner === mover ? "win" : "loss", forced.plies > 0 ? `in ${forced.plies}` : ""];
  if (lead === null) return [is_exact ? "draw" : chance, ""];
  const margin = mover === "black" ? lead : -lead;
  return is_exact ? [signed(margin, 0), "exact"] : [signed(margin, 1), view.game.kind === "othello" ? "" : chance];
}
