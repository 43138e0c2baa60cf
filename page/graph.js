// The graph of the line that is shown, which is also the slider through it.

import { command } from "./connection.js";
import { find, setText, svg } from "./dom.js";
import { pathTo, view, watch } from "./state.js";
import { player, signed } from "./words.js";

const PADDING = 7;
/** A shape for each grade, since colour alone would not tell them apart. */
const SIGNS = { blunder: "m0 -5l5 9h-10z", mistake: "m0 -4l4 4l-4 4l-4 -4z" };
const PASSES = { quick: "First look", full: "Looking closer", deep: "Checking the worst" };

const graph = find("graph", SVGSVGElement);
const cursor = svg("path", { class: "here" });
let [width, height] = [0, 0];
/** @type {number[]} */
let line = [];

/** @param {number} index */
const xOf = (index) => PADDING + ((width - 2 * PADDING) * index) / Math.max(line.length - 1, 1);
/** @param {number} share From the bottom. */
const yOf = (share) => PADDING + (height - 2 * PADDING) * (1 - share);

/**
 * Each run of known values, as its points.
 * @param {(number | null)[]} shares
 */
function runs(shares) {
  /** @type {string[][][]} */
  const found = [];
  shares.forEach((share, index) => {
    if (share === null) return;
    if ((shares[index - 1] ?? null) === null) found.push([]);
    found[found.length - 1].push([xOf(index).toFixed(1), yOf(share).toFixed(1)]);
  });
  return found;
}

/** @param {ReviewView} review */
function curves({ win_rates, leads, unit, mistakes }) {
  const most =
    10 * Math.ceil(leads.reduce((/** @type {number} */ widest, lead) => Math.max(widest, Math.abs(lead ?? 0)), 1) / 10);
  const hasLead = unit !== "win_rate";
  const margins = leads.map((lead) => (lead === null || !hasLead ? null : 0.5 + lead / most / 2));
  const rates = runs(win_rates);
  /** @param {string[][][]} all */
  const through = (all) => all.map((run) => `M${run.join("L")}`).join("");
  const signs = Object.entries(SIGNS).map(([grade, shape]) => {
    const own = mistakes.filter((mistake) => mistake.grade === grade);
    return svg("path", {
      class: grade,
      d: own.map(({ index }) => `M${xOf(index)} ${yOf(margins[index] ?? win_rates[index] ?? 0.5)}${shape}`).join(""),
    });
  });
  const ends = hasLead ? [signed(most, 0), signed(-most, 0)] : ["100%", "0%"];
  return [
    svg("path", {
      class: "share",
      d: rates.map((run) => `M${run[0][0]} ${height}L${run.join("L")}V${height}z`).join(""),
    }),
    svg("path", { class: hasLead ? "rate" : "lead-line", d: through(rates) }),
    svg("path", { class: "even", d: `M0 ${yOf(0.5)}H${width}` }),
    svg("path", { class: "lead-line", d: through(runs(margins)) }),
    ...signs,
    svg("text", { x: PADDING + 3, y: 13 }, ends[0]),
    svg("text", { x: PADDING + 3, y: height - 6 }, ends[1]),
  ];
}

function drawCurves() {
  const { review, study } = view;
  if (!review) return;
  line = pathTo(review.end);
  graph.replaceChildren(...curves(review), cursor);
  graph.ariaBusy = String(review.pass?.look === "quick");
  const black = `${player("black")}'s`;
  setText("legend", review.unit === "win_rate" ? `${black} chance to win` : `${black} lead; shaded, the chance to win`);
  const pass = study?.is_on && review.pass;
  setText("progress", pass ? `${PASSES[pass.look]}${pass.look === "deep" ? "" : `: ${pass.left} left`}` : "");
  drawCursor();
}

function drawCursor() {
  if (!view.review) return;
  const here = Math.min(pathTo(view.position.node).length, line.length) - 1;
  cursor.setAttribute("d", `M${xOf(here)} 0V${height}`);
  graph.ariaValueMax = String(line.length - 1);
  graph.ariaValueNow = String(here);
  graph.ariaValueText = `Move ${view.position.number}`;
}

let sought = -1;

/** @param {PointerEvent} event */
function seek(event) {
  const share = (event.clientX - graph.getBoundingClientRect().left - PADDING) / (width - 2 * PADDING);
  const index = Math.round(Math.min(Math.max(share, 0), 1) * (line.length - 1));
  if (event.type === "pointerdown" || index !== sought) command({ edit: { go: view.tree.nodes[line[index]] } });
  sought = index;
}

export function startGraph() {
  watch(["review", "tree"], drawCurves);
  watch(["position"], drawCursor);
  new ResizeObserver(([{ contentRect }]) => {
    ({ width, height } = contentRect);
    drawCurves();
  }).observe(graph);
  graph.addEventListener("pointerdown", (event) => {
    graph.setPointerCapture(event.pointerId);
    seek(event);
  });
  graph.addEventListener("pointermove", (event) => graph.hasPointerCapture(event.pointerId) && seek(event));
}
