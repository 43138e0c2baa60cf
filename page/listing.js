// A collection or a match, as a list of games to choose from.

import { button, fillTable, html, openDialog, part, setText, show } from "./dom.js";
import { plural, signed } from "./words.js";

/**
 * @param {string} name
 * @param {Listing} listing
 * @param {(game: Listing["games"][number]) => void} choose
 * @param {(from: number) => void} turnTo
 */
export function showListing(name, { count, from, page, games, standings }, choose, turnTo) {
  setText("listing-title", name);
  const planned = standings && standings.games_planned > count ? " so far" : "";
  setText("listing-note", [standings?.rules, plural(count, "game") + planned].filter(Boolean).join(" · "));
  const ranked = (standings?.engines ?? [])
    .toSorted((a, b) => (b.elo ?? 0) - (a.elo ?? 0))
    .map(({ name: engine, games: played, points, elo, error }) => ({
      cells: [
        engine,
        String(played),
        String(points),
        elo === null ? "" : signed(elo, 0) + (error === null ? "" : ` ± ${Math.round(error)}`),
      ],
    }));
  fillTable(part("standings"), ["Engine", "Games", "Points", "Elo"], ranked);
  const rows = games.map((game) => {
    const row = html(
      "button",
      {},
      html("span", { class: "count" }, String(game.number)),
      html("span", { class: "rest" }, game.error ?? `${game.black || "Black"} – ${game.white || "White"}`),
      html("span", { class: "note" }, game.error ? "" : plural(game.moves ?? 0, "move")),
      html("span", { class: "figure" }, game.result?.slice(0, 20) ?? ""),
    );
    row.disabled = Boolean(game.error);
    row.addEventListener("click", () => choose(game));
    return row;
  });
  part("listed").replaceChildren(...rows);
  show({ earlier: count > page, later: count > page });
  Object.assign(button("earlier"), { disabled: from === 0, onclick: () => turnTo(from - page) });
  Object.assign(button("later"), { disabled: from + page >= count, onclick: () => turnTo(from + page) });
  openDialog("listing-dialog");
}
