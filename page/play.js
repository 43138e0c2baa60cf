// The panel Play: the seats and their clocks, what is to be done, and the moves so far.

import { command, send } from "./connection.js";
import { button, html, onClick, part, setText, show } from "./dom.js";
import { mayMove } from "./moves.js";
import { pathTo, view, watch } from "./state.js";
import { chip } from "./stones.js";
import { COLORS, inGameTerms, player, plural, stepName } from "./words.js";

const MOVES_LISTED = 400;

/** @param {{ seconds: number, count: number }} clock */
function clockText({ seconds, count }) {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  const time = parts.map((number, index) => String(number).padStart(index > 0 ? 2 : 1, "0")).join(":");
  return count > 0 ? `${time} (${count})` : time;
}

/**
 * @param {PlayView} play
 * @param {Color} color
 */
function seat(play, color) {
  const { counts } = view.position;
  const { clock } = play[color];
  const about = [player(color), ...(counts.what === "Stones" ? [] : [`${counts.what}: ${counts[color]}`])];
  return html(
    "div",
    { class: "seat", "aria-current": play.phase === "playing" && play.decider === color },
    chip(color),
    html("div", {}, html("strong", {}, view.game[color]), html("span", { class: "note" }, about.join(" · "))),
    clock ? html("span", { class: "clock", role: "timer" }, clockText(clock)) : "",
  );
}

/**
 * A heading and a note.
 * @param {PlayView} play
 */
function status({ phase, ending, count, decider, is_paused, is_thinking, hint }) {
  const { choice, last, opening } = view.position;
  if (phase === "over") return [ending ?? "", ""];
  if (phase === "counting") {
    if (!count) return ["Counting", ""];
    const remarks = [
      "Choose a group to mark it dead or alive.",
      count.is_papans ? "" : "These marks are not papan's.",
      count.is_finished ? "" : "Some borders are still open.",
    ];
    return [`As marked: ${count.words}`, remarks.join(" ")];
  }
  const notes = [
    last?.point === -1 && `${player(last.color)} passed.`,
    last?.color === decider && !choice && view.game.kind === "othello" && "The other side has no move.",
    opening && `${opening} opening.`,
    hint ? `Hint: ${hint.words}.` : is_thinking && mayMove() && "Looking for a hint.",
  ];
  const turn = mayMove() ? (choice?.words ?? `${player(decider)} to move`) : "papan is thinking";
  return [is_paused ? "Paused" : turn, notes.filter(Boolean).join(" ")];
}

function draw() {
  const { play } = view;
  show({ contest: play, "no-contest": !play });
  if (!play) return;
  part("seats").replaceChildren(...COLORS.map((color) => seat(play, color)));
  const [heading, note] = status(play).map(inGameTerms);
  setText("status", heading);
  setText("status-note", note);
  const [isPlaying, isCounting, isOver] = ["playing", "counting", "over"].map((phase) => phase === play.phase);
  const hasPerson = play.black.is_person || play.white.is_person;
  const focused = document.activeElement;
  show({ accept: isCounting, rematch: isOver, "swap-sides": isOver, review: isOver });
  show({ hint: isPlaying && hasPerson, resign: !isOver && hasPerson });
  show({ pause: isPlaying && (play.is_paused || !hasPerson || play.black.clock) });
  setText("pause", play.is_paused ? "Go on" : "Pause");
  setText("take-back", isCounting ? "Play on" : "Take back");
  if (isOver && focused instanceof HTMLButtonElement && focused.hidden) button("rematch").focus();
  button("take-back").disabled = view.position.node === 0 && !isOver;
  button("hint").disabled = !mayMove();
  button("accept").disabled = !play.count;
  const games = play.black.wins + play.white.wins + play.draws;
  const draws = play.draws > 0 ? `, ${plural(play.draws, "draw")}` : "";
  setText(
    "tally",
    games > 0 ? `${view.game.black}: ${play.black.wins}, ${view.game.white}: ${play.white.wins}${draws}` : "",
  );
}

function drawMoves() {
  if (!view.play) return;
  let number = 0;
  const steps = pathTo(view.position.node).map((place) => ({
    place,
    count: view.tree.colors[place] === "." ? "" : String(++number),
  }));
  const items = steps
    .slice(1)
    .slice(-MOVES_LISTED)
    .map(({ place, count }) => html("li", {}, html("span", {}, `${count} `), stepName(place)));
  part("moves").replaceChildren(...items);
  if (items.length > 0) part("moves").scrollTop = part("moves").scrollHeight;
}

export function startPlay() {
  watch(["game", "position", "play"], draw);
  watch(["game", "position", "tree"], drawMoves);
  for (const order of ["accept", "hint", "resign"]) onClick(order, () => command({ play: order }));
  onClick("take-back", () => command({ play: "take_back" }));
  onClick("pause", () => command({ play: { pause: !view.play?.is_paused } }));
  onClick("review", () => command({ mode: "study" }));
  onClick("rematch", () => send({ to: "again", changes_colors: false }));
  onClick("swap-sides", () => send({ to: "again", changes_colors: true }));
}
