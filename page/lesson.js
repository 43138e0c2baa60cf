// One method's search, to step through: its controls, a sentence for each step, and its tree.

import { html, offer, svg } from "./dom.js";
import { narration } from "./narration.js";
import { pathOf, walkOf } from "./search-steps.js";
import { drawSearchTree } from "./search-tree.js";
import { setLocal } from "./state.js";
import { pointOf } from "./words.js";

const STEP_TIME = 700;

/**
 * Branch and bound's queue before each turn of its loop.
 * @param {SearchTree} tree
 */
function queues({ steps }) {
  const items = steps.map(({ queue, length }) => {
    const entries = queue.map(
      ({ line, bound, solved }) => `(${line.join("-")}, ${solved ? "solved" : "live"}, ${bound.text})`,
    );
    return html("li", {}, entries.join(" ") + (length > queue.length ? ` and ${length - queue.length} more` : ""));
  });
  const list = html("ol", { class: "queues" }, ...items);
  return items.length > 0
    ? [html("details", {}, html("summary", {}, "The queue at each turn: its first entry is taken"), list)]
    : [];
}

/**
 * @param {string} method
 * @param {SearchTree[]} trees One, or one for each round.
 */
export function lessonCard(method, trees) {
  let walk = walkOf(trees[0], method);
  let timer = 0;
  const rounds = html("select", { "aria-label": "Round" });
  const slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  const [counter, sentence, more] = [
    html("span", { class: "aside" }),
    html("p", { class: "narration", role: "status" }),
    html("div"),
  ];
  const frame = html("div", { class: "search-tree", tabindex: -1 });
  const run = html("button", { "aria-pressed": false }, "Run");

  /** @param {number} wanted */
  const goTo = (wanted) => {
    const step = Math.min(Math.max(wanted, 0), walk.steps.length - 1);
    const { tree } = walk;
    const { node } = walk.steps[step];
    slider.max = String(walk.steps.length - 1);
    slider.value = String(step);
    counter.textContent = `Step ${step + 1} of ${walk.steps.length}`;
    sentence.textContent = narration(walk, step);
    drawSearchTree(frame, walk, step);
    const path = pathOf(tree, node)
      .slice(1)
      .map((index) => pointOf(tree.nodes[index].move ?? "pass"));
    setLocal({ visited: node === 0 ? null : { stones: tree.nodes[node].board.join(""), path } });
  };
  /** @param {boolean} isRunning */
  const setRunning = (isRunning) => {
    clearInterval(timer);
    run.ariaPressed = String(isRunning);
    if (isRunning)
      timer = setInterval(
        () => (frame.isConnected && slider.value !== slider.max ? goTo(slider.valueAsNumber + 1) : setRunning(false)),
        STEP_TIME,
      );
  };
  /** @type {(label: string, icon: string, by: number) => HTMLElement} */
  const stepper = (label, icon, by) => {
    const control = html(
      "button",
      { class: "round", "aria-label": label },
      svg("svg", { viewBox: "0 0 20 20" }, svg("use", { href: `#${icon}` })),
    );
    control.addEventListener("click", () => goTo(slider.valueAsNumber + by));
    return control;
  };
  const chooseRound = () => {
    walk = walkOf(trees[Number(rounds.value)], method);
    more.replaceChildren(...queues(walk.tree));
    goTo(0);
  };

  offer(
    rounds,
    trees.map((tree, index) => [String(index), tree.title]),
  );
  rounds.hidden = trees.length === 1;
  rounds.addEventListener("change", chooseRound);
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  run.addEventListener("click", () => setRunning(run.ariaPressed === "false"));
  frame.addEventListener("click", ({ target }) => {
    const step = target instanceof Element && target.closest("g")?.dataset.step;
    if (step) goTo(Number(step));
  });
  chooseRound();
  const buttons = [
    stepper("First step", "first", -Infinity),
    stepper("Step back", "back", -1),
    stepper("Next step", "forward", 1),
    stepper("Last step", "last", Infinity),
  ];
  const controls = html("div", { class: "stepper" }, ...buttons, run, slider, rounds);
  const card = html(
    "section",
    { class: "card", "aria-label": method },
    html("h2", {}, method, counter),
    controls,
    sentence,
    frame,
    more,
  );
  card.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by || event.target === rounds) return;
    event.preventDefault();
    goTo(slider.valueAsNumber + by);
  });
  return card;
}
