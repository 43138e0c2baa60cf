// A person's turn: what a chosen point means, and the choices that are no point.

import { command } from "./connection.js";
import { buttonList, part, show } from "./dom.js";
import { paint } from "./setup.js";
import { local, setLocal, view, watch } from "./state.js";

/** @typedef {{ label: string, action?: object | string, key?: string, isPressed?: boolean }} Option */

/** Whether a person at this page has the turn. */
export function mayMove() {
  const { play } = view;
  return !play || (play.phase === "playing" && play[play.decider].is_person);
}

/** @param {object | string} action */
function act(action) {
  command(view.play ? { play: { act: action } } : { edit: { act: action } });
}

/** @param {number} point */
export function choosePoint(point) {
  const { position, play } = view;
  if (local.draft !== null) {
    paint(point);
  } else if (local.visited || local.preview?.is_pinned) {
    // The board did not show the game, so a click only brings that back.
    setLocal({ visited: null, preview: null });
  } else if (local.tool === "life") {
    command({ study: { life: point } });
    setLocal({ tool: null });
  } else if (play?.phase === "counting") {
    command({ play: { mark: point } });
  } else if (local.tool === "offer") {
    act({ offer: point });
  } else {
    act({ move: point });
    // papan has listed the legal points, so the stone need not wait for its answer.
    const isStone = mayMove() && position.legal.includes(point) && !position.choice?.is_offering;
    setLocal({ pending: isStone ? point : null, preview: null });
  }
}

/** @returns {Option[]} */
function options() {
  const { choice, legal } = view.position;
  if (!mayMove() || local.draft !== null) return [];
  const all = [
    legal.includes(-1) && { label: "Pass", action: { move: -1 }, key: "p" },
    choice?.may_swap && { label: "Swap colours", action: "swap" },
    choice?.may_add_two && { label: "Add two stones", action: "two" },
    choice && choice.offerable.length > 0 && { label: "Offer ten moves", isPressed: local.tool === "offer" },
    ...Array.from({ length: choice?.most_declared ?? 0 }, (_, index) => ({
      label: `Declare ${index + 1}`,
      action: { declare: index + 1 },
    })),
  ];
  return all.filter((option) => typeof option === "object" && option !== null);
}

/**
 * @param {Option} option
 * @param {HTMLElement} row
 */
function contents({ label, key, isPressed }, row) {
  row.ariaKeyShortcuts = key ?? null;
  row.ariaPressed = isPressed === undefined ? null : String(isPressed);
  return [label];
}

export function startMoves() {
  const list = buttonList(part("choices"), contents, {
    click: ({ action, isPressed }) => (action ? act(action) : setLocal({ tool: isPressed ? null : "offer" })),
  });
  watch(["position", "play", "tool", "draft", "preview"], () => {
    list(options());
    show({ choices: !local.preview?.is_pinned });
  });
}
