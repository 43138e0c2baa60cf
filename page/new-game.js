// The form for a new game, or for playing on from a position. papan checks all that it says.

import { send } from "./connection.js";
import { field, find, html, offer, onClick, openDialog, part, setText, show, showFields } from "./dom.js";
import { view, watch } from "./state.js";
import { COLORS, player } from "./words.js";

/** What the second and third numbers of each kind of clock mean. */
const CLOCK_LABELS = {
  fischer: ["Seconds added a move", ""],
  byoyomi: ["Seconds a period", "Periods"],
  canadian: ["Seconds a period", "Moves a period"],
};
const RULE_FIELDS = ["size", "rules", "opening-rule", "line", "komi"];

const form = find("new-form", HTMLFormElement);
let isFromHere = false;

/** @param {string} name */
const value = (name) => (field(form, name).disabled ? "" : field(form, name).value);
/** @param {string[]} names */
const plain = (names) => names.map((name) => [name, name]);

function chosenGame() {
  return view.menu.games.find(({ name }) => name === field(form, "game").value) ?? view.menu.games[0];
}

/** Once, when the form is first opened. */
function fillMenus() {
  const { games, levels, limits } = view.menu;
  const tile = (/** @type {MenuGame} */ { name, title }) =>
    html("label", {}, html("input", { type: "radio", name: "game", value: name }), title);
  part("kinds").append(...games.map(tile));
  const remarks = { 0: ", a beginner", [levels.length - 1]: ", full strength" };
  for (const color of COLORS) {
    offer(
      field(form, `${color}-level`),
      levels.map((level, index) => [level, level + (remarks[index] ?? "")]),
    );
    field(form, `${color}-name`).maxLength = limits.name;
  }
}

function suitGame() {
  const game = chosenGame();
  field(form, "size").value = String(game.size);
  offer(field(form, "rules"), plain(game.rules));
  offer(field(form, "opening-rule"), plain(game.opening_rules));
  const methods = game.methods.map((method) => [method, method === "best" ? "papan" : `papan: ${method}`]);
  for (const color of COLORS) {
    const who = field(form, `${color}-who`);
    const wasComputer = who.value !== "";
    offer(who, [["", "A person"], ...methods]);
    if (wasComputer && !who.value) who.value = "best";
    form.querySelector(`[data-seat="${color}"]`)?.replaceChildren(player(color, game.name));
  }
}

function suitFields() {
  const game = chosenGame();
  const labels = Object.entries(CLOCK_LABELS).find(([kind]) => kind === value("clock"))?.[1];
  showFields(form, {
    line: game.has_line,
    rules: game.rules.length > 0,
    "opening-rule": game.opening_rules.length > 1,
    handicap: game.has_handicap,
    komi: game.has_handicap,
    even: game.has_even_openings,
    "black-level": value("black-who") === "best",
    "white-level": value("white-who") === "best",
    seconds: !labels && COLORS.some((color) => value(`${color}-who`)),
    minutes: labels,
    extra: labels,
    count: labels?.[1],
  });
  setText("extra-label", labels?.[0] ?? "");
  setText("count-label", labels?.[1] ?? "");
}

function fillNumbers() {
  const { handicap, options, terms } = view.game;
  const timing = terms?.timing;
  // A komi that goes with the rules or the handicap is left to follow them.
  const isUsualKomi = options.komi === "none" || (handicap > 0 && options.komi === "0.5");
  const clock = timing && { minutes: timing.main / 60, extra: timing.extra, count: timing.count ?? 3 };
  const numbers = {
    handicap,
    komi: isUsualKomi ? "" : options.komi,
    clock: timing?.kind ?? "",
    seconds: terms?.seconds ?? "",
    ...clock,
  };
  for (const [name, number] of Object.entries(numbers)) field(form, name).value = String(number);
}

/**
 * The form begins as the game in hand.
 * @param {boolean} fromHere
 */
function openForm(fromHere) {
  const { kind, options, terms } = view.game;
  isFromHere = fromHere;
  if (!field(form, "game")) fillMenus();
  field(form, "game").value = kind;
  suitGame();
  for (const name of RULE_FIELDS.filter((each) => each !== "komi"))
    field(form, name).value = options[name].replace(/^(\d+)x\1$/, "$1");
  if (!field(form, "rules").value) field(form, "rules").selectedIndex = 0;
  COLORS.forEach((color, index) => {
    const isPersons = color === (fromHere ? view.position.to_move : "black");
    const seat = terms?.seats[index] ?? {
      name: "",
      method: isPersons ? null : "best",
      level: view.menu.levels.at(-1) ?? "",
    };
    field(form, `${color}-who`).value = seat.method ?? "";
    field(form, `${color}-level`).value = seat.level;
    field(form, `${color}-name`).value = seat.name;
  });
  fillNumbers();
  suitFields();
  setText("new-title", fromHere ? "Play from here" : "New game");
  show({ "new-rules": !fromHere, "new-study": !fromHere });
  openDialog("new-dialog");
}

/** @returns {Terms} */
function chosenTerms() {
  const [main, extra, count] = [
    Math.round(60 * Number(value("minutes"))),
    Number(value("extra")),
    Number(value("count")),
  ];
  return {
    seats: COLORS.map((color) => ({
      name: value(`${color}-name`),
      method: value(`${color}-who`) || null,
      level: value(`${color}-level`) || "10",
    })),
    timing: value("clock") ? { kind: value("clock"), main, extra, count } : null,
    seconds: value("seconds") ? Number(value("seconds")) : null,
  };
}

/** @param {Terms | null} terms */
function start(terms) {
  send({
    to: "new",
    options: { game: chosenGame().name, ...Object.fromEntries(RULE_FIELDS.map((name) => [name, value(name)])) },
    handicap: Math.round(Number(value("handicap"))),
    is_from_even_opening: value("even") !== "" && field(form, "even").checked,
    is_from_here: isFromHere,
    terms,
  });
}

export function startNewGame() {
  // The form stays until papan has accepted it, so that a refusal can be mended.
  watch(["id"], () => find("new-dialog", HTMLDialogElement).close());
  part("kinds").addEventListener("change", suitGame);
  form.addEventListener("change", suitFields);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    start(chosenTerms());
  });
  onClick("new-study", () => start(null));
  onClick("new", () => openForm(false));
  for (const id of ["play-on", "play-from-here"]) onClick(id, () => openForm(true));
}
