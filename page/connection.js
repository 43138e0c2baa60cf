// The WebSocket to papan. It mends itself, and says whether anybody is watching.

import { closeDialogs, complain, part, toast } from "./dom.js";
import { receive, setLocal } from "./state.js";

const RETRY_TIME = 500;
const TYPING_TIME = 200;

/** @type {WebSocket} */
let socket;
/** @type {object | null} */
let waiting = null;
/**
 * What was asked before the first connection opened.
 * @type {object[] | null}
 */
let early = [];

function flush() {
  const request = waiting;
  waiting = null;
  if (request) send(request);
}

/** @param {object} request */
export function send(request) {
  flush();
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
  else early?.push(request);
}

/** @param {object | string} order A command for the game that this tab shows. */
export function command(order) {
  toast("");
  send({ to: "game", command: order });
}

/**
 * The same for typing: within a moment a later one takes its place, and any other request sends it first.
 * @param {object} order
 */
export function commandSoon(order) {
  if (!waiting) setTimeout(flush, TYPING_TIME);
  waiting = { to: "game", command: order };
}

/** @param {string} id An empty one is the game that was used last. */
export function showGame(id) {
  send({ to: "watch", id: id || null });
}

function reportVisibility() {
  send({ to: "visibility", is_visible: !document.hidden });
}

/** @param {boolean} isOffline */
function setOffline(isOffline) {
  part("offline").hidden = !isOffline;
  part("app").inert = isOffline;
  if (isOffline) closeDialogs();
}

/** @param {Message} message */
function hear({ error, notice, ...views }) {
  // The address names the game, so that a reload finds it again.
  if (views.id) history.replaceState(null, "", `?game=${views.id}`);
  receive(views);
  if (views.id) setOffline(false);
  if (notice) toast(notice);
  if (error) {
    setLocal({ pending: null });
    complain(error);
  }
}

function openSocket() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.addEventListener("open", () => {
    // After a lost connection, nodes may have other numbers.
    if (!early) waiting = null;
    reportVisibility();
    showGame(new URLSearchParams(location.search).get("game") ?? "");
    early?.forEach(send);
    early = null;
  });
  socket.addEventListener("message", (event) => hear(JSON.parse(event.data)));
  socket.addEventListener("close", () => {
    early = null;
    setOffline(true);
    setTimeout(openSocket, RETRY_TIME);
  });
}

export function connect() {
  openSocket();
  document.addEventListener("visibilitychange", reportVisibility);
  addEventListener("pagehide", flush);
  hear(JSON.parse(part("first-views").textContent ?? ""));
}
