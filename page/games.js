// The list of open games, and saving the one in hand.

import { command, send, showGame } from "./connection.js";
import { closeDialogs, html, onClick, openDialog, part, show } from "./dom.js";
import { view, watch } from "./state.js";
import { plural } from "./words.js";

/** @param {Views["games"][number]} game */
function entry({ id, summary: { title, rules, moves, result } }) {
  const about = [rules, plural(moves, "move"), result].filter(Boolean).join(" · ");
  const choose = html("button", { class: "entry", "aria-current": id === view.id }, html("strong", {}, title), html("span", { class: "note" }, about));
  const close = html("button", { "aria-label": `Close ${title}` }, "Close");
  choose.addEventListener("click", () => {
    closeDialogs();
    showGame(id);
  });
  close.addEventListener("click", () => send({ to: "close", id }));
  return html("li", {}, choose, close);
}

function download() {
  const name = view.game.title.replace(/\.[a-z]{3}$/i, "").replaceAll(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60);
  html("a", { href: `games/${view.id}`, download: `${name}.sgf` }).click();
}

export function startGames() {
  watch(["games", "id"], () => part("game-list").replaceChildren(...view.games.map(entry)));
  watch(["game"], () => {
    show({ save: view.game.file });
    part("save").title = `Save to ${view.game.file}, with the analysis`;
  });
  onClick("games", () => openDialog("games-dialog"));
  onClick("save", () => command("save"));
  onClick("download", download);
}
