// The picture of the record's tree. Only the part that is scrolled into view is drawn, so its size does not matter.

import { command } from "./connection.js";
import { find, part, svg } from "./dom.js";
import { placeOf, view, watch } from "./state.js";
import { colorOf } from "./words.js";

const CELL = 26;

/**
 * @typedef {object} Layout
 * @property {TreeView} tree
 * @property {number[]} columns
 * @property {number[]} lanes
 * @property {number[]} numbers Those of the moves.
 * @property {number[][]} byColumn
 * @property {Set<number>} commented
 */

const [frame, picture] = [part("variations"), find("variations-picture", SVGSVGElement)];
/** @type {Layout | undefined} */
let layout;

/**
 * Each variation takes the first lane that is free all along it. The tree's order has the deepest branch first, so no
 * lines cross.
 * @param {TreeView} tree
 * @returns {Layout}
 */
function lay(tree) {
  const { parents, colors } = tree;
  const [columns, lanes, numbers, free] = [[0], [0], [0], /** @type {number[]} */ ([])];
  /** @type {number[][]} */
  const byColumn = [[0]];
  for (let first = 1, end = 2; first < parents.length; first = end++) {
    while (parents[end] === end - 1) end++;
    const from = columns[parents[first]];
    let lane = first === 1 ? 0 : lanes[parents[first]] + 1;
    for (let column = from + 1; column <= from + end - first; column++) lane = Math.max(lane, free[column] ?? 0);
    free[from] = Math.max(free[from] ?? 0, lane);
    for (let place = first; place < end; place++) {
      columns[place] = columns[parents[place]] + 1;
      numbers[place] = numbers[parents[place]] + Number(colors[place] !== ".");
      lanes[place] = lane;
      free[columns[place]] = lane + 1;
      (byColumn[columns[place]] ??= []).push(place);
    }
  }
  return { tree, columns, lanes, numbers, byColumn, commented: new Set(tree.commented) };
}

/** @param {number} cell */
const middle = (cell) => CELL * (cell + 0.5) + 3;

function draw() {
  if (!layout) return;
  const { tree, columns, lanes, numbers, byColumn, commented } = layout;
  const { scrollLeft: left, scrollTop: top, clientWidth: width, clientHeight: height } = frame;
  const [firstLane, lastLane] = [top / CELL - 1, (top + height) / CELL + 1];
  const near = byColumn.slice(Math.max(Math.floor(left / CELL) - 1, 0), Math.ceil((left + width) / CELL) + 1).flat();
  const crossing = near.filter((place) => lanes[place] >= firstLane && lanes[tree.parents[place]] <= lastLane);
  const edges = crossing
    .filter((place) => place > 0)
    .map((place) => {
      const parent = tree.parents[place];
      const bend = middle(Math.max(lanes[parent], lanes[place] - 1));
      return `M${middle(columns[parent])} ${middle(lanes[parent])}V${bend}L${middle(columns[place])} ${middle(lanes[place])}`;
    });
  const here = placeOf(view.position.node);
  const nodes = crossing
    .filter((place) => lanes[place] <= lastLane)
    .map((place) => {
      const color = colorOf(tree.colors[place]);
      return svg(
        "g",
        {
          class: color ?? "other",
          transform: `translate(${middle(columns[place])} ${middle(lanes[place])})`,
          "data-node": tree.nodes[place],
        },
        place === here ? svg("rect", { class: "here", x: -13, y: -13, width: 26, height: 26, rx: 6 }) : "",
        svg("circle", { r: 10 }),
        svg("text", {}, color ? String(numbers[place] % 1000) : "·"),
        commented.has(place) ? svg("rect", { class: "commented", x: 6, y: -12, width: 6, height: 6 }) : "",
      );
    });
  picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  Object.assign(picture.style, { width: `${width}px`, height: `${height}px` });
  picture.replaceChildren(svg("path", { d: edges.join("") }), ...nodes);
}

function follow() {
  if (!view.study) return;
  if (layout?.tree !== view.tree) {
    layout = lay(view.tree);
    const lanes = layout.lanes.reduce((most, lane) => Math.max(most, lane)) + 1;
    Object.assign(part("variations-space").style, {
      width: `${middle(layout.byColumn.length)}px`,
      height: `${middle(lanes - 0.5)}px`,
    });
  }
  const here = placeOf(view.position.node);
  frame.scrollTo(
    middle(layout.columns[here]) - frame.clientWidth / 2,
    middle(layout.lanes[here]) - frame.clientHeight / 2,
  );
  draw();
}

export function startVariations() {
  watch(["tree", "position", "game"], follow);
  new ResizeObserver(follow).observe(frame);
  frame.addEventListener("scroll", draw);
  picture.addEventListener("click", ({ target }) => {
    const node = target instanceof Element && target.closest("g")?.dataset.node;
    if (node) command({ edit: { go: Number(node) } });
  });
}
