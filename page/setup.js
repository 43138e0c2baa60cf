// Setting a position up. It is a draft in this tab until it is done, and then papan judges it.

import { command } from "./connection.js";
import { find, onClick, part, show } from "./dom.js";
import { local, setLocal, view, watch } from "./state.js";

const mover = find("setup-mover", HTMLSelectElement);
/** Whether a draft has been sent, so that the next position is its result. */
let isSent = false;

/**
 * A second click with the same stone takes it off again.
 * @param {number} point
 */
export function paint(point) {
  const draft = local.draft ?? "";
  const brush = /** @type {HTMLInputElement} */ (part("brushes").querySelector(":checked")).value;
  setLocal({ draft: draft.slice(0, point) + (draft[point] === brush ? "." : brush) + draft.slice(point + 1) });
}

export function startSetup() {
  watch(["draft"], () => {
    isSent = false;
    show({ setup: local.draft !== null, analysis: local.draft === null });
  });
  watch(["tree"], () => isSent && setLocal({ draft: null }));
  onClick("set-up", () => {
    mover.value = view.position.to_move;
    setLocal({ draft: view.position.stones, preview: null, tool: null });
  });
  onClick("setup-clear", () => setLocal({ draft: ".".repeat(view.position.stones.length) }));
  onClick("setup-cancel", () => setLocal({ draft: null }));
  onClick("setup-done", () => {
    isSent = true;
    command({ edit: { set_up: { stones: local.draft, to_move: mover.value } } });
  });
}
