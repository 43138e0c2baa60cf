// What the board shows at this moment.

import { mayMove } from "./moves.js";
import { childrenOf, local, placeOf, view } from "./state.js";
import { GLYPHS, colorOf, figures, player, stoneOf } from "./words.js";

/** Ownership that is less sure than this, in percent, is not drawn. */
const LEAST_OWNED = 12;

/**
 * @param {number[]} points
 * @param {Omit<Mark, "point">} mark
 * @returns {Mark[]}
 */
function marked(points, mark) {
  return points.map((point) => ({ ...mark, point }));
}

/**
 * A board with the moves that led to it numbered. A point that was played twice has its later number.
 * @param {string} stones
 * @param {number[]} path
 * @param {number} first The number of its first move.
 * @returns {Scene}
 */
function numbered(stones, path, first) {
  /** @type {Mark[]} */
  const marks = path.map((point, index) => ({
    point,
    kind: "number",
    text: String(first + index),
    words: `move ${first + index}`,
  }));
  const isShown = (/** @type {Mark} */ { point }, /** @type {number} */ index) =>
    stones[point] !== "." && path.lastIndexOf(point) === index;
  return { stones, marks: marks.filter(isShown), dead: [], playable: [] };
}

/** @returns {Mark[]} */
function marksOfPlay() {
  const territory = [...(view.play?.count?.territory ?? "")].flatMap((owner, point) => {
    const color = colorOf(owner);
    return color
      ? marked([point], { kind: "owned", style: color, share: 0.6, words: `${player(color)}'s territory` })
      : [];
  });
  return [...territory, ...marked(view.play?.hint?.points ?? [], { kind: "hint", text: "!", words: "hint" })];
}

/**
 * @param {number[]} ownership
 * @returns {Mark[]}
 */
function marksOfOwnership(ownership) {
  return ownership.flatMap((percent, point) => {
    const color = percent > 0 ? "black" : "white";
    if (Math.abs(percent) < LEAST_OWNED || colorOf(view.position.stones[point]) === color) return [];
    return marked([point], {
      kind: "owned",
      style: color,
      share: Math.abs(percent) / 100,
      words: `${Math.abs(percent)}% ${player(color)}'s`,
    });
  });
}

/**
 * @param {StudyView} study
 * @returns {Mark[]}
 */
function marksOfStudy({ live, mistake, finding, quiz }) {
  const { tree, position } = view;
  if (quiz) {
    const played = tree.points[placeOf(quiz.node)];
    return quiz.verdict ? [] : marked([played], { kind: "forbidden", words: "the mistake" });
  }
  const candidates = (live?.candidates ?? []).flatMap(({ point, value }, rank) => {
    if (position.markup.some((label) => label.point === point)) return [];
    const [text, small] = figures(value, position.to_move);
    return marked([point], {
      kind: "candidate",
      style: rank === 0 ? "is-best" : "",
      text,
      small,
      words: `choice ${rank + 1}: ${text} ${small}`,
    });
  });
  const next = childrenOf(placeOf(position.node)).map((place) => tree.points[place]);
  const about = mistake?.about;
  return [
    ...position.markup.flatMap(({ point, text }) => marked([point], { kind: "label", text, words: `marked ${text}` })),
    ...marksOfOwnership((local.shows_ownership && live?.ownership) || []),
    ...(finding || local.tool ? [] : candidates),
    ...marked(next, { kind: "next", words: "next in the record" }),
    ...marked([finding?.point ?? -1], { kind: "chosen", words: "the chosen group" }),
    ...(about
      ? marked([about.point], { kind: "grade", style: about.grade, text: GLYPHS[about.grade], words: about.grade })
      : []),
  ];
}

/** @returns {Scene} */
export function currentScene() {
  const { position, game, study } = view;
  const { draft, preview, visited, pending, tool } = local;
  if (draft !== null) return { stones: draft, marks: [], dead: [], playable: [] };
  if (visited) return numbered(visited.stones, visited.path, 1);
  if (pending !== null) {
    const stones = position.stones.slice(0, pending) + stoneOf(position.to_move) + position.stones.slice(pending + 1);
    return { stones, marks: marked([pending], { kind: "last" }), dead: [], playable: [] };
  }
  if (preview) {
    const frames = preview.line.slice(0, preview.shown);
    return numbered(
      frames[frames.length - 1].stones,
      frames.map((frame) => frame.point),
      position.number + 1,
    );
  }
  const points = tool === "offer" ? (position.choice?.offerable ?? []) : position.legal;
  const playable = mayMove() && tool !== "life" ? points : [];
  // Legal points are marked where they are the exception.
  const isChoosy = game.kind === "othello" || (position.choice && playable.length < position.stones.length / 2);
  const marks = [
    ...marked(isChoosy ? playable : [], { kind: "legal", words: "legal" }),
    ...marked(position.forbidden, { kind: "forbidden", words: "forbidden" }),
    ...marked(position.choice?.offers ?? [], { kind: "hint", text: "5", words: "offered" }),
    ...marked([position.last?.point ?? -1], { kind: "last", words: "last move" }),
    ...marked(position.winning, { kind: "winning", words: "winning row" }),
    ...marksOfPlay(),
    ...(study ? marksOfStudy(study) : []),
  ];
  return { stones: position.stones, marks, dead: view.play?.count?.dead ?? [], playable };
}
