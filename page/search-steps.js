// A finished search as a sequence of steps, each with a sentence. The tree's order of visits gives the sequence.

import { view } from "./state.js";
import { player, plural } from "./words.js";

/**
 * @typedef {object} Walk
 * @property {SearchTree} tree
 * @property {string} method
 * @property {number[][]} children
 * @property {{ node: number, isReturn: boolean }[]} steps
 * @property {number[]} seenAt For each node, the step from which it is drawn.
 * @property {number[]} valuedAt And from which its value is known.
 */

const RATE_EACH_MOVE = new Set(["greedy", "corner", "priority"]);

/**
 * @param {SearchTree} tree
 * @param {string} method
 * @returns {Walk}
 */
export function walkOf(tree, method) {
  const { nodes } = tree;
  const children = nodes.map(() => /** @type {number[]} */ ([]));
  nodes.forEach(({ parent }, index) => parent !== null && children[parent].push(index));
  /** @param {number} index */
  const visitOf = (index) => (index === 0 ? -1 : (nodes[index].visit ?? Number.NaN));
  const order = [...nodes.keys()].filter((index) => !Number.isNaN(visitOf(index))).toSorted((a, b) => visitOf(a) - visitOf(b));
  // A node's value is known after the last visit below it. Monte Carlo's figures change until the very end.
  const lastBelow = nodes.map(() => 0);
  order.forEach((index) => pathOf(tree, index).forEach((above) => (lastBelow[above] = index)));
  /** @type {Walk} */
  const walk = { tree, method, children, steps: [], seenAt: [], valuedAt: [] };
  for (const node of order) {
    const step = walk.steps.push({ node, isReturn: false }) - 1;
    const upwards = pathOf(tree, node).toReversed();
    upwards.forEach((above) => (walk.seenAt[above] ??= step));
    for (const above of upwards.filter((each) => lastBelow[each] === node && (method !== "mcts" || each === 0))) {
      walk.valuedAt[above] = children[above].length > 0 ? walk.steps.push({ node: above, isReturn: true }) - 1 : step;
    }
  }
  nodes.forEach(({ parent }, index) => {
    walk.valuedAt[index] ??= walk.valuedAt[parent ?? 0];
    walk.seenAt[index] ??= walk.valuedAt[index];
  });
  return walk;
}

/**
 * The nodes from the root to one of them.
 * @param {SearchTree} tree
 * @param {number} index
 * @returns {number[]}
 */
export function pathOf(tree, index) {
  const { parent } = tree.nodes[index];
  return parent === null ? [index] : [...pathOf(tree, parent), index];
}

/** @param {SearchNode} node */
export function valueText({ relation, value }) {
  return value ? `${{ "=": "", ">=": "≥ ", "<=": "≤ " }[relation ?? "="]}${value.text}` : "";
}

/** @param {SearchNode} node */
export function figureTexts({ figures }) {
  return Object.entries(figures).map(([name, { text }]) => `${{ alpha: "α", beta: "β" }[name] ?? name} ${text}`);
}

/**
 * Whether it was left unseen because it could not matter.
 * @param {SearchNode} node
 */
export function isCut(node) {
  return node.parent !== null && node.visit === null;
}

/**
 * @param {Walk} walk
 * @param {number} index
 */
function returning({ tree, method, children }, index) {
  const node = tree.nodes[index];
  const best = children[index].map((child) => tree.nodes[child]).find((child) => child.best);
  const cut = children[index].filter((child) => isCut(tree.nodes[child])).length;
  if (index === 0) {
    const value = best?.value && tree.view === "max" ? `, at ${valueText(best)}` : "";
    const why = method === "mcts" ? "The move with the most visits" : "The best move";
    return best ? `${why} is ${best.move}${value}.` : "This round has reached no goal within its bound.";
  }
  if (method === "ida") return `Nothing more lies within the bound below ${node.move}, or a goal has been found there.`;
  const rule = tree.view === "mover" ? "takes the highest of its children's values, negated" : `takes the ${node.level === "max" ? "highest" : "lowest"} value below`;
  const skipped = cut > 0 ? ` It skips ${plural(cut, "move")}: what is known already shows that they cannot change the choice.` : "";
  return `Back at ${node.move}, ${tree.view === "mover" ? "the mover" : node.level.toUpperCase()} ${rule}${node.value ? `: ${valueText(node)}` : ""}.${skipped}`;
}

/**
 * @param {Walk} walk
 * @param {number} step
 */
export function narration(walk, step) {
  const { tree, method, children, steps } = walk;
  const { node: index, isReturn } = steps[step];
  const node = tree.nodes[index];
  const mover = player(view.position.to_move);
  if (isReturn) return returning(walk, index);
  if (index === 0) {
    if (method === "mcts") return `${mover} is to move. Each simulation goes down the tree, adds a node, and plays a random game from there.`;
    return tree.view === "mover" ? `${mover} is to move. Each value is for the side to move at its node.` : `${mover} is to move, and is MAX. Values are for MAX.`;
  }
  const path = pathOf(tree, index).slice(1).map((each) => tree.nodes[each].move).join(" ");
  const details = figureTexts(node).join(", ");
  if (method === "mcts") return `Simulation ${node.visit} selects ${path}, plays a random game, and adds the result to each node on the way.`;
  if (RATE_EACH_MOVE.has(method)) return `${path} is rated ${valueText(node)}${details ? ` (${details})` : ""}.`;
  const start = `Visit ${node.visit}: ${path}${details ? `, with ${details}` : ""}.`;
  if (children[index].length > 0 || !node.value) return start;
  return `${start} ${node.ply === tree.cut_at ? "Below what is drawn, the search finds" : "The search goes no deeper:"} ${valueText(node)}.`;
}
