// Setting a position up. It is a draft in this tab until it is done, and then papan judges it.

import { command } from "./connection.js";
import { find, onClick, part, present, show } from "./dom.js";
import { local, setLocal, view, watch } from "./state.js";

const mover = find("setup-mover", HTMLSelectElement);
/** Whether a draft has been sent, so that the next position is its result. */
let isSent = false;

/**
 * It is stored for this tab, and so outlasts a reload and a look at something else.
 * @param {string | null} draft
 */
function setDraft(draft) {
  if (draft === null) sessionStorage.removeItem(view.id);
  else sessionStorage.setItem(view.id, draft);
  isSent = false;
  setLocal({ draft, preview: null, tool: null });
}

/**
 * A second click with the same stone takes it off again.
 * @param {number} point
 */
export function paint(point) {
  const draft = local.draft ?? "";
  const brush = /** @type {HTMLInputElement} */ (part("brushes").querySelector(":checked")).value;
  setDraft(draft.slice(0, point) + (draft[point] === brush ? "." : brush) + draft.slice(point + 1));
}

export function startSetup() {
  watch(["draft"], () => {
    show({ analysis: local.draft === null });
    present("setup", local.draft !== null);
  });
  watch(["id"], () => (isSent = false));
  watch(["tree"], () => isSent && setDraft(null));
  watch(["id", "game"], () => view.game.mode === "study" && setLocal({ draft: sessionStorage.getItem(view.id) }));
  onClick("set-up", () => {
    mover.value = view.position.to_move;
    setDraft(view.position.stones);
  });
  onClick("setup-clear", () => setDraft(".".repeat(view.position.stones.length)));
  onClick("setup-cancel", () => setDraft(null));
  onClick("setup-done", () => {
    isSent = true;
    command({ edit: { set_up: { stones: local.draft, to_move: mover.value } } });
  });
}
