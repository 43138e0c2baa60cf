// The page of `papan board`. It holds no rules: it draws the views that papan sends, and sends commands back.
//
// Read `state` and `connection` first. `scene` says what is on the board, `board` draws that, `grid` takes the input and
// `moves` gives it meaning. Each other module looks after one part of index.html.

import { startBoard } from "./board.js";
import { command, connect } from "./connection.js";
import { closeDialogs, onClick, part, setText, show } from "./dom.js";
import { startGames } from "./games.js";
import { startGraph } from "./graph.js";
import { startGrid } from "./grid.js";
import { startKeys } from "./keys.js";
import { startLearn } from "./learn.js";
import { startMistakes } from "./mistakes.js";
import { startMoves } from "./moves.js";
import { startNewGame } from "./new-game.js";
import { startPlay } from "./play.js";
import { startPreview } from "./preview.js";
import { startRecord } from "./record.js";
import { startSetup } from "./setup.js";
import { startSources } from "./sources.js";
import { view, watch } from "./state.js";
import { startStudy } from "./study.js";
import { startVariations } from "./variations.js";
import { COLORS, player } from "./words.js";

const MODES = ["play", "study", "learn"];

function drawFrame() {
  const { title, rules, mode } = view.game;
  document.title = `${title} · papan`;
  setText("title", title);
  setText("rules", rules);
  part("main").dataset.mode = mode;
  show({ main: true, ...Object.fromEntries(MODES.map((each) => [each, each === mode])) });
  for (const each of MODES) part(`tab-${each}`).ariaSelected = String(each === mode);
  for (const color of COLORS)
    document.querySelectorAll(`[data-player="${color}"]`).forEach((name) => name.replaceChildren(player(color)));
}

function startTabs() {
  MODES.forEach((mode, index) => {
    const tab = part(`tab-${mode}`);
    onClick(tab.id, () => command({ mode }));
    // A click leaves no focus here, so that the arrows then move through the game.
    tab.addEventListener("mousedown", (event) => event.preventDefault());
    tab.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      part(`tab-${MODES.at((index + direction) % MODES.length)}`).focus();
    });
  });
  let shown = "";
  watch(["id"], () => {
    if (shown && shown !== view.id) MODES.forEach((mode) => part(mode).scrollTo(0, 0));
    shown = view.id;
  });
}

function startTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  onClick("theme", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
    dataset.theme = wanted === system ? "" : wanted;
    localStorage.setItem("theme", dataset.theme);
  });
}

startTheme();
watch(["game"], drawFrame);
startTabs();
document.querySelectorAll("[data-closes]").forEach((control) => control.addEventListener("click", closeDialogs));
startBoard();
startGrid();
startMoves();
startPreview();
startRecord();
startPlay();
startStudy();
startGraph();
startMistakes();
startVariations();
startSetup();
startLearn();
startNewGame();
startSources();
startGames();
startKeys();
connect();
