// A search's tree as it stands at one step. MAX's nodes are square and MIN's are round.

import { svg } from "./dom.js";
import { figureTexts, isCut, pathOf, valueText, visitsSoFar } from "./search-steps.js";

/** A larger tree is opened only along the path to the present node. */
const MOST_SHOWN_WHOLE = 48;
const LINE = 13;
const LETTER = 6;
const GAP = 6;
const LEVEL_GAP = 26;

/**
 * Draws it in a frame that scrolls, and brings the present node into view.
 * @param {HTMLElement} frame
 * @param {import("./search-steps.js").Walk} walk
 * @param {number} step
 */
export function drawSearchTree(frame, walk, step) {
  const { tree, method, children, seenAt, valuedAt } = walk;
  const current = walk.steps[step].node;
  const isEnd = step === walk.steps.length - 1;
  const path = pathOf(tree, current);
  /** @param {number} index */
  const isOpen = (index) =>
    tree.nodes.length <= MOST_SHOWN_WHOLE || path.includes(index) || (isEnd && tree.nodes[index].best);
  /** @param {number} index */
  const linesOf = (index) => {
    const node = tree.nodes[index];
    const isValued = valuedAt[index] <= step;
    const value = isValued ? valueText(node) || (isCut(node) && method !== "mcts" ? "cut" : "") : "";
    const below = !isOpen(index) && children[index].length > 0 ? " +" : "";
    return [
      (node.move ?? "root") + below,
      ...(method === "mcts" ? [] : [value]),
      ...(isValued || method !== "mcts" ? figureTexts(node) : visitsSoFar(walk, index, step)),
    ];
  };

  // Leaves stand side by side, and each other node over the middle of its children.
  /** @type {Map<number, number>} */
  const places = new Map();
  let leaves = 0;
  /** @param {number} index */
  const place = (index) => {
    const first = leaves;
    const shown = isOpen(index) ? children[index].filter((child) => seenAt[child] <= step) : [];
    shown.forEach(place);
    leaves += Number(shown.length === 0);
    places.set(index, (first + leaves) / 2);
  };
  place(0);

  const cards = [...places].map(([index, middle]) => ({
    index,
    middle,
    node: tree.nodes[index],
    lines: linesOf(index),
  }));
  const width = 12 + LETTER * Math.max(5, ...cards.flatMap(({ lines }) => lines.map((line) => line.length)));
  const height = 8 + LINE * Math.max(...cards.map(({ lines }) => lines.length));
  /** @param {number} index */
  const xOf = (index) => GAP + (places.get(index) ?? 0) * (width + GAP);
  /** @param {number} ply */
  const yOf = (ply) => 10 + ply * (height + LEVEL_GAP);
  /** @param {SearchNode} node */
  const classOf = (node) => `${isCut(node) ? "is-cut" : ""} ${isEnd && node.best ? "is-best" : ""}`;
  const edges = cards.flatMap(({ index, node }) => {
    const from = `M${xOf(node.parent ?? 0)} ${yOf(node.ply) - LEVEL_GAP}`;
    return node.parent === null
      ? []
      : [svg("path", { class: classOf(node), d: `${from}v${LEVEL_GAP / 2}H${xOf(index)}V${yOf(node.ply)}` })];
  });
  const nodes = cards.map(({ index, node, lines }) =>
    svg(
      "g",
      {
        class: `${classOf(node)} ${index === current ? "is-current" : ""}`,
        transform: `translate(${xOf(index)} ${yOf(node.ply)})`,
        "data-step": valuedAt[index],
      },
      svg("rect", { x: -width / 2, width, height, rx: node.level === "max" ? 1 : 13, "pointer-events": "all" }),
      ...lines.map((line, row) => svg("text", { y: LINE * (row + 1) + 1, class: ["name", ""][row] ?? "detail" }, line)),
    ),
  );
  const plies = Math.max(...tree.nodes.map((node) => node.ply)) + 1;
  const size = { width: 2 * GAP + leaves * (width + GAP), height: yOf(plies) - LEVEL_GAP + 10 };
  frame.replaceChildren(svg("svg", { ...size, "aria-hidden": true }, ...edges, ...nodes));
  frame.scrollTo(
    xOf(current) - frame.clientWidth / 2,
    yOf(tree.nodes[current].ply) + height / 2 - frame.clientHeight / 2,
  );
}
