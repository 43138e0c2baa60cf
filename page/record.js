// Moving through the record and editing it: the buttons under the board, the next moves, and comments.

import { command, commandSoon } from "./connection.js";
import { button, buttonList, find, onClick, part, setText, show } from "./dom.js";
import { childrenOf, local, pathTo, placeOf, view, watch } from "./state.js";
import { colorOf, player, stepName } from "./words.js";

/** More steps than any line has. */
const FAR = 1e6;

/** @param {number} place */
function go(place) {
  command({ edit: { go: view.tree.nodes[place] } });
}

/** The steps that could have been taken in place of the last, itself among them. */
function siblings() {
  const here = placeOf(view.position.node);
  return here === 0 ? [] : childrenOf(view.tree.parents[here]);
}

function drawPlace() {
  const { position, tree } = view;
  const here = placeOf(position.node);
  const color = colorOf(tree.colors[here]);
  const step = color
    ? `${position.number}. ${player(color)} ${stepName(here)}`
    : stepName(here).replace(/^./, (first) => first.toUpperCase());
  setText("where", position.result && !view.play ? `${step} · ${position.result.slice(0, 20)}` : step);
  setText("announcer", step);
  setText("occasion", view.game.occasion.filter(Boolean).join(" · "));
  for (const id of ["to-start", "step-back"]) button(id).disabled = here === 0;
  for (const id of ["to-end", "step-forward"]) button(id).disabled = position.node === position.tip;
  const isMain = pathTo(position.head).includes(here);
  button("next-variation").disabled = siblings().length < 2;
  button("promote").disabled = position.tip === position.head;
  button("delete").disabled = here === 0 || (isMain && view.game.terms !== null);
  show({ promote: !view.game.terms });
}

function startComment() {
  const box = find("comment", HTMLTextAreaElement);
  let about = "";
  watch(["position", "id"], () => {
    const now = `${view.id} ${view.position.node}`;
    // What comes back during typing is older than what is in the box.
    if (now !== about || document.activeElement !== box || !document.hasFocus()) box.value = view.position.comment;
    about = now;
    box.maxLength = view.menu.limits.comment;
  });
  box.addEventListener("input", () =>
    commandSoon({ edit: { comment: { node: view.position.node, text: box.value } } }),
  );
}

export function startRecord() {
  const listNext = buttonList(
    part("continuations"),
    (/** @type {{ place: number, name: string }} */ { name }) => [name],
    {
      click: ({ place }) => go(place),
    },
  );
  watch(["position", "tree", "game"], () => {
    drawPlace();
    listNext(
      childrenOf(placeOf(view.position.node))
        .slice(0, 700)
        .map((place) => ({ place, name: stepName(place) })),
    );
  });
  watch(["game", "play", "preview", "draft"], () =>
    show({ browse: !view.play && !local.preview?.is_pinned && local.draft === null }),
  );
  for (const [id, step] of Object.entries({ "to-start": -FAR, "step-back": -1, "step-forward": 1, "to-end": FAR })) {
    onClick(id, () => command({ edit: { step } }));
  }
  onClick("next-variation", () =>
    go(siblings()[(siblings().indexOf(placeOf(view.position.node)) + 1) % siblings().length]),
  );
  onClick("promote", () => command({ edit: "promote" }));
  onClick("delete", () => {
    const { node } = view.position;
    if (confirm(`Delete ${stepName(placeOf(node))} and all that follows it?`)) command({ edit: { delete: node } });
  });
  startComment();
}
