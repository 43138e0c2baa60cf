// The panel Learn: choosing one or two textbook searches, and what each found.

import { command } from "./connection.js";
import { field, fillTable, find, offer, part, setText, showFields } from "./dom.js";
import { lessonCard } from "./lesson.js";
import { menuOfGame, view, watch } from "./state.js";
import { grouped } from "./words.js";

/** @type {Record<string, string>} */
const IDEAS = {
  greedy: "Greedy plays the move that looks best at once.",
  corner: "Corner plays as near to a corner as it can.",
  priority: "Priority goes down a short list of rules.",
  minimax: "Minimax sees every line to the depth: MAX takes the highest value and MIN the lowest.",
  negamax: "Negamax is minimax in one function: a position is worth to one player minus what it is worth to the other.",
  alphabeta: "Alpha-beta finds the same value as minimax, and skips the moves that cannot change it.",
  ida: "IDA* searches depth first within a bound on f = g + h, and raises the bound for each round.",
  bnb: "Branch and bound always goes on with the line that has the highest bound.",
  mcts: "Monte Carlo tree search plays random games, and tries most often the moves that have won most.",
};

const form = find("syllabus", HTMLFormElement);
let offeredFor = "";

function methods() {
  return ["method", "other"].map((name) => field(form, name).value).filter(Boolean);
}

function suitFields() {
  showFields(form, { depth: methods().some((method) => method !== "mcts"), playouts: methods().includes("mcts") });
  setText("idea", [...new Set(methods())].map((method) => IDEAS[method]).join(" "));
}

function offerMethods() {
  if (offeredFor === document.body.dataset.board) return;
  offeredFor = document.body.dataset.board ?? "";
  const choices = menuOfGame().textbook.map((method) => [method, method]);
  offer(field(form, "method"), choices);
  offer(field(form, "other"), [["", "nothing"], ...choices]);
  field(form, "method").value = "alphabeta";
  // A large board has too many moves for a tree that can be read.
  field(form, "filter").checked = view.position.stones.length > 64;
  suitFields();
}

function drawLessons() {
  const rows = view.lessons.map(({ method, result }) => {
    if (!result) return { cells: [method, "searching", "", ""] };
    const nodes = grouped(result.nodes) + (result.is_cut_short ? ", and then its time ran out" : "");
    return { cells: [method, result.move ?? "", result.value ?? "", nodes] };
  });
  fillTable(part("comparison"), ["Method", "Move", "Value", "Nodes"], rows);
  part("lessons").replaceChildren(
    ...view.lessons.flatMap(({ method, result }) => (result?.trees.length ? [lessonCard(method, result.trees)] : [])),
  );
}

export function startLearn() {
  watch(["game"], offerMethods);
  watch(["lessons"], drawLessons);
  form.addEventListener("change", suitFields);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [depth, playouts] = ["depth", "playouts"].map((name) =>
      field(form, name).disabled ? 1 : field(form, name).valueAsNumber,
    );
    const [ordering, filter] = ["ordering", "filter"].map((name) => field(form, name).checked);
    command({ learn: { methods: methods(), depth, playouts, ordering, filter } });
  });
}
