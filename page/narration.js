// A sentence for each step of a textbook search.

import { figureTexts, isCut, pathOf, valueText } from "./search-steps.js";
import { view } from "./state.js";
import { player, plural } from "./words.js";

/** @typedef {import("./search-steps.js").Walk} Walk */

/**
 * What the values mean, for the methods in which they are not simply MAX's.
 * @type {Record<string, string>}
 */
const OPENINGS = {
  negamax: "Each value is for the side to move at its node.",
  mcts: "Each simulation goes down the tree, adds a node, and plays a random game from there.",
  ida: "A move of theirs costs f = g + h, and is followed only if that is within the bound.",
  greedy: "Each move is rated alone, and the highest rating wins.",
  priority: "Each move is rated by the first rule that applies to it, and the highest rating wins.",
  corner: "Each move is rated by its distance from a corner, and the least wins.",
};

/** @type {Record<string, string>} */
const IDA_VERDICTS = {
  succeeds: "succeeds within the bound",
  fails: "does not succeed within the bound",
  met: "is a reply that can be met within the bound",
  refutes: "is a reply that cannot be met within the bound",
};

/** @param {Walk} walk */
function conclusion({ tree, method, children }) {
  const moves = children[0].map((child) => tree.nodes[child]);
  const best = moves.find((move) => move.best);
  if (!best)
    return method === "ida"
      ? "This round has found no new move that succeeds within its bound."
      : "The search has ended.";
  if (method === "ida") return `${best.move} is the first move to succeed within the bound.`;
  if (method === "mcts") return `The move with the most visits is ${best.move}.`;
  const value = best.value && tree.view === "max" ? `: ${valueText(best)}` : "";
  return `Of the ${plural(moves.length, "move")} that were considered, the best is ${best.move}${value}.`;
}

/**
 * @param {Walk} walk
 * @param {number} index
 */
function returning({ tree, method, children }, index) {
  const node = tree.nodes[index];
  const value = valueText(node);
  if (method === "ida") return `${node.move} ${IDA_VERDICTS[value] ?? "has been searched"}.`;
  if (method === "bnb")
    return `That was the last visit below ${node.move}, which is left at ${value || "no value"}. The queue says which line is next.`;
  const rule =
    tree.view === "mover"
      ? "the mover negates each child's value and takes the highest"
      : `${node.level.toUpperCase()} takes the ${node.level === "max" ? "highest" : "lowest"} value below`;
  const cut = children[index].filter((child) => isCut(tree.nodes[child])).length;
  const skipped = cut > 0 ? ` It skips ${plural(cut, "move")}, which could not change the choice above.` : "";
  return `Back at ${node.move}, ${rule}${value && `: ${value}`}.${skipped}`;
}

/**
 * @param {Walk} walk
 * @param {number} index
 */
function visiting({ tree, method, children }, index) {
  const node = tree.nodes[index];
  const path = pathOf(tree, index)
    .slice(1)
    .map((each) => tree.nodes[each].move)
    .join(" ");
  const [value, details] = [valueText(node), figureTexts(node).join(", ")];
  if (method === "mcts")
    return `Simulation ${node.visit} selects ${path}, plays a random game, and adds the result to each node on the way.`;
  if (["greedy", "corner", "priority"].includes(method)) return `${path} is rated ${value}.`;
  const start = `Visit ${node.visit}: ${path}${details && `, with ${details}`}.`;
  if (children[index].length > 0 || !value) return start;
  if (method === "ida") return `${start} It ${IDA_VERDICTS[value] ?? value}.`;
  return `${start} Its value is ${value}${node.ply === tree.cut_at ? ", from a search that is not drawn" : ""}.`;
}

/**
 * @param {Walk} walk
 * @param {number} step
 */
export function narration(walk, step) {
  const { node, isReturn } = walk.steps[step];
  if (node > 0) return isReturn ? returning(walk, node) : visiting(walk, node);
  const meaning = OPENINGS[walk.method] ?? "They are MAX, and all values are theirs.";
  return isReturn ? conclusion(walk) : `${player(view.position.to_move)} is to move. ${meaning}`;
}
