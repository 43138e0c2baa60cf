// The review's mistakes: their list, trying one again, and each player's totals.

import { command } from "./connection.js";
import { button, buttonList, fillTable, find, html, onClick, part, present, setText, show } from "./dom.js";
import { playOut } from "./preview.js";
import { pathTo, placeOf, view, watch } from "./state.js";
import { chip } from "./stones.js";
import { COLORS, GLYPHS, inGameTerms, percent, player, vertex } from "./words.js";

const MOST_LISTED = 100;
const GRADES = Object.keys(GLYPHS);

/**
 * The node whose better line is to play out, once papan has gone there.
 * @type {number | null}
 */
let revealing = null;

/** Those of the chosen player, as they were played. */
function chosen() {
  const { value } = find("whose", HTMLSelectElement);
  return (view.review?.mistakes ?? []).filter(({ color }) => !value || color === value);
}

function listed() {
  const isWorstFirst = find("order", HTMLSelectElement).value === "worst";
  return isWorstFirst
    ? chosen().toSorted((a, b) => GRADES.indexOf(b.grade) - GRADES.indexOf(a.grade) || b.loss - a.loss)
    : chosen();
}

/** @param {-1 | 1} direction */
function neighbour(direction) {
  const here = pathTo(view.position.node).length - 1;
  return direction > 0 ? chosen().find(({ index }) => index > here) : chosen().findLast(({ index }) => index < here);
}

/** In the list, after the one that is being tried. */
function nextToTry() {
  const all = listed();
  return all.at(all.findIndex(({ node }) => node === view.study?.quiz?.node) + 1);
}

/**
 * @param {Mistake & { isCurrent: boolean }} mistake
 * @param {HTMLElement} row
 */
function mistakeRow({ number, color, point, grade, cost, isCurrent }, row) {
  row.ariaLabel = `Move ${number}, ${player(color)} ${vertex(point)}, ${grade}: ${cost}`;
  row.ariaCurrent = String(isCurrent);
  row.title = row.ariaLabel;
  return [
    html("span", { class: "count" }, String(number)),
    chip(color),
    html("span", { class: "vertex" }, vertex(point)),
    html("span", { class: `glyph ${grade}` }, GLYPHS[grade]),
    html("span", { class: "rest" }, cost.replace("a forced win", "a win").replace(" of the chance to win", "")),
  ];
}

/** @param {NonNullable<StudyView["quiz"]>} quiz */
function quizWords({ node, verdict }) {
  const { to_move, last } = view.position;
  const tried = vertex(last?.point ?? -1);
  switch (verdict?.kind) {
    case undefined:
      return `${player(to_move)} played ${vertex(view.tree.points[placeOf(node)])} here. Find a better move.`;
    case "pending":
      return `Looking at ${tried}.`;
    case "bad":
      return `Not yet: ${tried} ${verdict.cost}.`;
    case "good":
      return `Good: ${tried} is about as good as papan's choice.`;
    case "best":
      return `Right: ${tried} is papan's choice too.`;
  }
}

function drawCallouts() {
  const { study, position } = view;
  if (!study) return;
  show({ blame: study.mistake, "quiz-again": study.quiz?.verdict });
  setText("blame-words", inGameTerms(study.mistake?.words ?? ""));
  setText("quiz-words", study.quiz ? quizWords(study.quiz) : "");
  button("quiz-next").disabled = !nextToTry();
  present("quiz", study.quiz);
  if (revealing === position.node && study.best) {
    revealing = null;
    playOut(study.best, true);
  }
}

function drawSummary() {
  const { review } = view;
  if (!review) return;
  const rows = COLORS.flatMap((color) =>
    // The whole game comes last, and heads its phases.
    [...review[color].slice(-1), ...review[color].slice(0, -1)].map((totals, index) => {
      const loss = review.unit === "win_rate" ? percent(totals.mean_loss) : totals.mean_loss.toFixed(1);
      const counts = [totals.inaccuracies, totals.mistakes, totals.blunders].map(String);
      return {
        cells: [index === 0 ? player(color) : totals.phase, percent(totals.best_moves / totals.moves), loss, ...counts],
        isTotal: index === 0,
      };
    }),
  );
  const grades = Object.entries(GLYPHS).map(([grade, glyph]) =>
    html("span", { role: "img", "aria-label": grade, title: grade }, glyph),
  );
  fillTable(part("summary"), ["", "Best", "Mean loss", ...grades], rows);
  setText("analyzer", review.analyzer ? `Analysed with ${review.analyzer}.` : "");
}

/** @param {number | undefined} node */
function reveal(node) {
  revealing = view.tree.nodes[view.tree.parents[placeOf(node ?? 0)]];
  command({ edit: { go: revealing } });
}

export function startMistakes() {
  /** @param {{ node: number } | undefined} mistake */
  const go = (mistake) => mistake && command({ edit: { go: mistake.node } });
  /** @param {{ node: number } | null | undefined} mistake */
  const retry = (mistake) => mistake && command({ study: { retry: mistake.node } });
  const list = buttonList(part("mistakes"), mistakeRow, { click: go });
  const drawList = () => {
    if (!view.review) return;
    const all = listed();
    const current = view.study?.quiz?.node ?? view.position.node;
    list(all.slice(0, MOST_LISTED).map((mistake) => ({ ...mistake, isCurrent: mistake.node === current })));
    const none = view.review.pass ? "None so far." : "None was found.";
    setText(
      "no-mistakes",
      all.length > MOST_LISTED ? `And ${all.length - MOST_LISTED} more.` : all.length > 0 ? "" : none,
    );
    button("previous-mistake").disabled = !neighbour(-1);
    button("next-mistake").disabled = !neighbour(1);
    button("learn-from").disabled = all.length === 0;
  };
  watch(["id"], () => (find("whose", HTMLSelectElement).value = ""));
  watch(["review", "position"], drawList);
  watch(["review"], drawSummary);
  watch(["study", "position"], drawCallouts);
  for (const id of ["whose", "order"]) part(id).addEventListener("change", drawList);
  onClick("previous-mistake", () => go(neighbour(-1)));
  onClick("next-mistake", () => go(neighbour(1)));
  onClick("learn-from", () => retry(listed()[0]));
  onClick("retry", () => retry(view.study?.mistake?.about));
  onClick("quiz-again", () => retry(view.study?.quiz));
  onClick("quiz-next", () => retry(nextToTry()));
  onClick("quiz-stop", () => command({ study: "end_quiz" }));
  onClick("show-better", () => reveal(view.study?.mistake?.about.node));
  onClick("quiz-reveal", () => reveal(view.study?.quiz?.node));
}
