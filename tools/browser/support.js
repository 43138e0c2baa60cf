// Starting a board and a browser, and doing what a person does there. PAPAN names the program, and CHROMIUM the browser.

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */

const PAPAN = path.resolve(process.env.PAPAN ?? "target/debug/papan");
/** Only a hang comes near it, however slow the machine. */
const PATIENCE = 90_000;

/** A folder that goes when the process does. */
function temporaryFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papan-board-"));
  process.setMaxListeners(0).on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * A game of Go between two levels, as SGF.
 * @param {number} moves
 */
function gameOfGo(moves) {
  const commands = Array.from(
    { length: moves },
    (_, index) => `papan-set level ${7 - (index % 2)}\ngenmove ${"bw"[index % 2]}\n`,
  );
  const replies = execFileSync(PAPAN, ["--resign", "off", "--seed", "3"], {
    input: `${commands.join("")}printsgf\n`,
    encoding: "utf8",
  });
  return replies.slice(replies.indexOf("(;"));
}

/**
 * @param {string[]} flags
 * @param {string} [folder] Where it runs and keeps its games.
 */
async function startBoard(flags, folder = temporaryFolder()) {
  const env = { ...process.env, PAPAN_BOARD: path.join(folder, "kept") };
  const child = spawn(PAPAN, ["board", "--no-open", ...flags], { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  process.on("exit", () => child.kill());
  const ended = once(child, "close");
  const [line] = await Promise.race([once(readline.createInterface(child.stdout), "line"), ended]);
  assert.equal(typeof line, "string", log);
  /** @param {NodeJS.Signals} [signal] */
  const stop = async (signal = "SIGTERM") => {
    child.kill(signal);
    await ended;
    assert.doesNotMatch(log, /panicked/);
  };
  return { url: String(line.split(" ").at(-1)), folder, pid: child.pid, stop };
}

function startBrowser() {
  const places = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? places.find((place) => fs.existsSync(place)) });
}

/**
 * Opens a tab, whose errors go into a list.
 * @param {import("playwright-core").BrowserContext} context
 * @param {string} url
 * @param {string[]} errors
 */
async function openTab(context, url, errors) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE);
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  await page.goto(url);
  await page.locator("#main").waitFor();
  return page;
}

/**
 * A point of the board. With `state`, only while that is in its label.
 * @param {Page} page
 * @param {string} vertex
 * @param {string} [state]
 */
function point(page, vertex, state = "") {
  return page.locator(`#grid [aria-label^="${vertex},"]${state && `[aria-label*="${state}"]`}`);
}

/**
 * @param {Page} page
 * @param {string} name
 */
function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * Waits until an element has some text.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
function sees(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

/**
 * Does something that leads to another game, and waits for that.
 * @param {Page} page
 * @param {() => Promise<unknown>} action
 */
async function leadsToAGame(page, action) {
  const before = page.url();
  await action();
  await page.waitForURL((url) => url.href !== before);
}

/**
 * Fills the form for a new game in, by the names of its fields.
 * @param {Page} page
 * @param {string} title
 * @param {Record<string, string>} fields
 * @param {string} [button]
 */
async function newGame(page, title, fields, button = "Start") {
  await press(page, "New");
  await page.getByRole("radio", { name: title, exact: true }).check();
  for (const [name, value] of Object.entries(fields)) {
    const field = page.locator(`#new-form [name="${name}"]`);
    await ((await field.locator("option").count()) > 0 ? field.selectOption(value) : field.fill(value));
  }
  await leadsToAGame(page, () => press(page, button));
}

/**
 * @param {Page} page
 * @param {string} record
 */
async function openText(page, record) {
  await press(page, "Open");
  await page.getByLabel("A record as text").fill(record);
  await leadsToAGame(page, () => press(page, "Open the text"));
}

/**
 * Plays for whoever is to move, and waits for each move to be in the record.
 * @param {Page} page
 * @param {string} moves
 */
async function play(page, moves) {
  for (const move of moves.split(" ")) {
    const before = await page.locator("#where").textContent();
    await (move === "pass" ? press(page, "Pass") : point(page, move).click());
    await page
      .locator("#where")
      .filter({ hasNotText: new RegExp(`^${before}$`) })
      .waitFor({ state: "attached" });
  }
}

module.exports = {
  gameOfGo,
  leadsToAGame,
  newGame,
  openTab,
  openText,
  play,
  point,
  press,
  sees,
  startBoard,
  startBrowser,
};
