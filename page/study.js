// The panel Study: the value of the position, the candidates, and proofs.

import { command } from "./connection.js";
import { button, buttonList, find, html, onClick, part, present, setText, show, toast } from "./dom.js";
import { LINE_LISTENERS } from "./preview.js";
import { local, setLocal, view, watch } from "./state.js";
import { figures, inGameTerms, player, plural, signed, standing, vertex } from "./words.js";

const BOOK_MOVES_LISTED = 6;

/** @param {Candidate} candidate */
function candidateRow({ point, value, line, opening }) {
  const then = line
    .slice(1)
    .map((frame) => vertex(frame.point))
    .join(" ");
  const numbers = figures(value, line[0]?.color ?? view.position.to_move).filter(Boolean);
  return [
    html("span", { class: "vertex" }, vertex(point)),
    ...numbers.map((text) => html("span", { class: "figure" }, text)),
    html("span", { class: "rest" }, opening ? `${opening} · ${then}` : then),
  ];
}

/**
 * @param {{ words: string, line: Frame[] }} result
 * @param {HTMLButtonElement} row
 */
function resultRow({ words, line }, row) {
  row.disabled = line.length === 0;
  return [inGameTerms(words)];
}

/** @param {StudyView} study */
function heading({ live, assessment, quiz }) {
  const { outcome, to_move } = view.position;
  const value = live?.candidates[0]?.value ?? assessment;
  if (outcome) return inGameTerms(outcome);
  return value && !quiz ? standing(value) : `${player(to_move)} to move`;
}

/** @param {StudyView} study */
function effort({ is_on, is_elsewhere, live }) {
  if (!is_on) return "Analysis is off";
  if (is_elsewhere) return "Another tab is being analysed";
  if (!live) return "";
  const work = view.game.kind === "go" ? plural(live.nodes, "visit") : `depth ${live.depth}`;
  return `for ${player(view.position.to_move)} · ${work}`;
}

function aboutOpening() {
  const { opening, book, choice } = view.position;
  const moves = book.slice(0, BOOK_MOVES_LISTED).map(({ point, discs }) => `${vertex(point)} ${signed(discs, 1)}`);
  const notes = [
    choice && `${choice.words}.`,
    opening && `${opening} opening.`,
    moves.length > 0 && `Book: ${moves.join(", ")}.`,
  ];
  return notes.filter(Boolean).join(" ");
}

export function startStudy() {
  const [analyse, ownership] = ["analyse", "ownership"].map((id) => find(id, HTMLInputElement));
  const listCandidates = buttonList(part("candidates"), candidateRow, LINE_LISTENERS);
  const listResults = buttonList(part("finding-results"), resultRow, LINE_LISTENERS);
  watch(["study", "position", "game", "tool"], () => {
    const { study, game } = view;
    if (!study) return;
    const { finding, quiz, live } = study;
    setText("value", heading(study));
    setText("effort", effort(study));
    setText("book", aboutOpening());
    analyse.checked = study.is_on;
    listCandidates(live?.candidates ?? []);
    show({ thinking: !quiz, record: !quiz, life: game.kind === "go", "ownership-label": game.kind === "go" });
    part("life").ariaPressed = String(local.tool === "life");
    listResults(finding?.results ?? []);
    setText("finding-title", inGameTerms(`${finding?.title}${finding?.is_running ? ": searching" : ""}`));
    setText("dismiss", finding?.is_running ? "Stop" : "Done");
    present("finding", finding);
    button("solve").disabled = view.position.outcome !== null;
  });
  analyse.addEventListener("change", () => command({ study: { analyse: analyse.checked } }));
  ownership.addEventListener("change", () => setLocal({ shows_ownership: ownership.checked }));
  for (const order of ["solve", "dismiss", "forget"]) onClick(order, () => command({ study: order }));
  onClick("life", () => {
    setLocal({ tool: local.tool === "life" ? null : "life" });
    if (local.tool) toast("Choose a stone of the group.");
  });
}
