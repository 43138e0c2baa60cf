// What the page knows, and who redraws when that changes.

/** @typedef {keyof Views | keyof Local} Topic */

/** papan's views. Nothing is drawn until the first game has come, and then all are there. */
export const view = /** @type {Views} */ ({});

/** @type {Local} */
export const local = {
  aim: null,
  pending: null,
  preview: null,
  draft: null,
  tool: null,
  shows_ownership: false,
  visited: null,
};

/** @type {{ topics: Topic[], draw: () => void }[]} */
const watchers = [];
/** @type {Set<string>} */
const changed = new Set();

/**
 * Calls `draw` once after any of the topics have changed. Watchers are called in the order in which they were added.
 * @param {Topic[]} topics
 * @param {() => void} draw
 */
export function watch(topics, draw) {
  watchers.push({ topics, draw });
}

function redraw() {
  if (!view.id) return;
  const topics = new Set(changed);
  changed.clear();
  for (const watcher of watchers) {
    if (watcher.topics.some((topic) => topics.has(topic))) watcher.draw();
  }
}

/** @param {Partial<Local>} values */
export function setLocal(values) {
  for (const [name, value] of Object.entries(values)) {
    if (local[/** @type {keyof Local} */ (name)] !== value) changed.add(name);
  }
  Object.assign(local, values);
  queueMicrotask(redraw);
}

/** @param {Partial<Views>} views */
export function receive(views) {
  const isOtherGame = views.id !== undefined && views.id !== view.id;
  const hasMoved = views.position && (views.position.node !== view.position?.node || isOtherGame);
  if (hasMoved || (views.game && views.game.mode !== view.game?.mode)) {
    setLocal({ pending: null, preview: null, tool: null, visited: null });
  }
  if (views.id) setLocal({ pending: null });
  if (isOtherGame || (views.game && views.game.mode !== "study")) setLocal({ draft: null });
  if (isOtherGame) setLocal({ aim: null });
  Object.keys(views).forEach((name) => changed.add(name));
  if (!isOtherGame) changed.delete("id");
  Object.assign(view, views);
  redraw();
}

/** @type {WeakMap<TreeView, Map<number, number>>} */
const places = new WeakMap();

/**
 * A node's place in the tree's lists.
 * @param {number} node
 */
export function placeOf(node) {
  if (!places.has(view.tree)) places.set(view.tree, new Map(view.tree.nodes.map((each, place) => [each, place])));
  return places.get(view.tree)?.get(node) ?? 0;
}

/**
 * The places from the root to a node.
 * @param {number} node
 */
export function pathTo(node) {
  const path = [placeOf(node)];
  while (path[path.length - 1] > 0) path.push(view.tree.parents[path[path.length - 1]]);
  return path.toReversed();
}

/**
 * The places of the steps that lead on from a place.
 * @param {number} parent
 */
export function childrenOf(parent) {
  const { parents } = view.tree;
  const children = [];
  // A step's variations come right after it, and end at the first step that hangs higher.
  for (let place = parent + 1; parents[place] >= parent; place++) {
    if (parents[place] === parent) children.push(place);
  }
  return children;
}

/** What the menu says of the game in hand. */
export function menuOfGame() {
  return view.menu.games.find((game) => game.name === view.game.kind) ?? view.menu.games[0];
}
