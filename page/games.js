// The list of open games, and saving the one in hand.

import { command, send, showGame } from "./connection.js";
import { closeDialogs, html, onClick, openDialog, part, show } from "./dom.js";
import { openFile, reporting } from "./sources.js";
import { view, watch } from "./state.js";
import { plural } from "./words.js";

/**
 * papan keeps its record in a folder, and the page keeps it too, for a change of mind.
 * @param {string} id
 * @param {string} title
 */
async function remove(id, title) {
  const record = new File([await (await fetch(`games/${id}`)).blob()], title);
  send({ to: "close", id });
  Object.assign(part("restore"), { hidden: false, onclick: () => reporting(openFile(record)) });
  part("games-done").focus();
}

/** @param {Views["games"][number]} game */
function entry({ id, summary: { title, rules, moves, result } }) {
  const about = [rules, plural(moves, "move"), result].filter(Boolean).join(" · ");
  const choose = html(
    "button",
    { class: "entry", "aria-current": id === view.id },
    html("strong", {}, title),
    html("span", { class: "note" }, about),
  );
  const close = html("button", { "aria-label": `Remove ${title}` }, "Remove");
  choose.addEventListener("click", () => {
    closeDialogs();
    showGame(id);
  });
  close.addEventListener("click", () => reporting(remove(id, title)));
  return html("li", {}, choose, close);
}

function download() {
  const name = view.game.title
    .replace(/\.[a-z]{3}$/i, "")
    .replaceAll(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 60);
  html("a", { href: `games/${view.id}`, download: `${name}.sgf` }).click();
}

export function startGames() {
  watch(["games", "id"], () => part("game-list").replaceChildren(...view.games.map(entry)));
  watch(["game"], () => {
    show({ save: view.game.file });
    part("save").title = `Save to ${view.game.file}, with the analysis`;
  });
  onClick("games", () => {
    show({ restore: false });
    openDialog("games-dialog");
  });
  onClick("save", () => command("save"));
  onClick("download", download);
}
