// What each game plays with, and the marks that go on its points.

import { svg } from "./dom.js";
import { view } from "./state.js";

/**
 * The shape's id in the page's definitions.
 * @param {Color} color
 */
export function piece(color) {
  return `#${color}-${{ othello: "disc", tictactoe: "mark" }[view.game.kind] ?? "stone"}`;
}

/**
 * A small piece, to stand beside text.
 * @param {Color} color
 */
export function chip(color) {
  const isMark = view.game.kind === "tictactoe";
  const shapes = isMark
    ? [svg("use", { href: piece(color) })]
    : [svg("use", { href: `#${color}-stone` }), svg("circle", { class: "rim", r: 48 })];
  return svg(
    "svg",
    { class: "chip", viewBox: isMark ? "-35 -35 70 70" : "-50 -50 100 100", "aria-hidden": true },
    ...shapes,
  );
}

/**
 * @param {number} side
 * @param {Record<string, number>} [more]
 */
function square(side, more = {}) {
  return svg("rect", { x: -side / 2, y: -side / 2, width: side, height: side, ...more });
}

/**
 * The shapes of a mark, about the middle of its point.
 * @param {Mark} mark
 * @returns {SVGElement[]}
 */
export function shapesOf({ kind, text = "", small = "", share = 1 }) {
  const { is_in_squares, columns, kind: game } = view.game;
  // The squares of a small board are so large that marks need not fill them.
  const scale = is_in_squares ? Math.min(0.84, 0.3 + columns.length / 14) : 1;
  /** @type {(words: string, size: number, more?: Record<string, string | number>) => SVGElement} */
  const label = (words, size, more) => svg("text", { "font-size": size * scale, ...more }, words);
  const isOpenMark = game === "tictactoe";
  switch (kind) {
    case "last":
      return [isOpenMark ? square(92, { rx: 8 }) : svg("circle", { r: 22 * scale })];
    case "winning":
      return [svg("circle", { r: 16 * scale })];
    case "legal":
      return [svg("circle", { r: 13 * scale })];
    case "forbidden":
      return [svg("path", { d: "M-19-19 19 19M19-19-19 19" })];
    case "next":
      return [svg("circle", { r: 50 * scale })];
    case "chosen":
      return [square(46)];
    case "hint":
      return [svg("circle", { r: 40 * scale }), label(text, 44)];
    case "owned":
      return [square(40 * Math.sqrt(share), { rx: 5, opacity: 0.3 + 0.45 * share })];
    case "number":
      return [isOpenMark ? label(text, 34, { x: 38, y: -38 }) : label(text, 48)];
    case "label":
      return [svg("circle", { r: 36 * scale }), label(text, text.length > 2 ? 36 : 58)];
    case "grade":
      return [svg("circle", { cx: 34, cy: -34, r: 28 * scale }), label(text, 34, { x: 34, y: -34 })];
    case "candidate": {
      const main = label(text, text.length > 4 ? 29 : 33, { y: small ? -11 * scale : 0 });
      return [svg("circle", { r: 46 * scale }), main, label(small, 25, { y: 20 * scale, class: "small" })];
    }
  }
}
