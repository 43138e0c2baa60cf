// A finished search as a sequence of steps. The tree's order of visits gives the sequence.

/**
 * @typedef {object} Walk
 * @property {SearchTree} tree
 * @property {string} method
 * @property {number[][]} children
 * @property {{ node: number, isReturn: boolean }[]} steps
 * @property {number[]} seenAt For each node, the step from which it is drawn.
 * @property {number[]} valuedAt And from which its value is known.
 */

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
  const order = [...nodes.keys()]
    .filter((index) => !Number.isNaN(visitOf(index)))
    .toSorted((a, b) => visitOf(a) - visitOf(b));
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
    // A line that waits in the queue of branch and bound is given up only at the end.
    walk.valuedAt[index] ??= walk.valuedAt[method === "bnb" ? 0 : (parent ?? 0)];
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
 * How often Monte Carlo has come to a node by a step. Each simulation adds one node, so they can be counted, unless some
 * are not drawn or ended at a finished game.
 * @param {Walk} walk
 * @param {number} index
 * @param {number} step
 */
export function visitsSoFar({ tree, children, seenAt }, index, step) {
  /** @type {(node: number, until: number) => number} */
  const count = (node, until) => {
    const own = Number(node > 0 && !isCut(tree.nodes[node]) && seenAt[node] <= until);
    return children[node].reduce((sum, child) => sum + count(child, until), own);
  };
  return count(index, Infinity) === tree.nodes[index].figures.visits?.number ? [`visits ${count(index, step)}`] : [];
}
