// Times the board against its targets: PAPAN=target/release/papan node tools/browser/speed.js. It is no test, since the
// figures depend on the machine. Times are taken inside the page, up to the frame after the change.

const { gameOfGo, newGame, openTab, point, startBoard, startBrowser } = require("./support.js");

/** @typedef {import("./support.js").Page} Page */

/** @param {number[]} times */
function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted[sorted.length - 1].toFixed(0)} ms, of ${times.length}`;
}

/** Runs in the page. `painted` waits for a selector to match, and gives the time just after the frame that shows it. */
function instrument() {
  /** @param {string} selector */
  const painted = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { subtree: true, childList: true, attributes: true });
    });
  Object.assign(window, { painted, firstBoard: painted("#main:not([hidden]) #grid [aria-label]") });
  for (const name of ["click", "keydown"])
    addEventListener(name, (event) => Object.assign(window, { lastInput: event.timeStamp }), true);
}

/**
 * From the input event to the frame.
 * @param {Page} page
 * @param {string} selector
 * @param {() => Promise<unknown>} input
 * @returns {Promise<number>}
 */
async function response(page, selector, input) {
  await page.evaluate(`void (window.shown = painted(${JSON.stringify(selector)}))`);
  await input();
  return page.evaluate("shown.then((time) => time - lastInput)");
}

/**
 * A line of a few stones and then passes, and at each move a variation of this length.
 * @param {number} length
 * @param {number} branch
 */
function largeRecord(length, branch) {
  /** @type {(index: number, offset: number) => string} */
  const move = (index, offset) =>
    `;${"BW"[index % 2]}[${offset < 0 ? "" : "acegikmoqs"[offset % 10] + "acegikmoqs"[Math.floor(offset / 10)]}]C[Move ${index}]`;
  let text = "";
  for (let index = length - 1; index >= 0; index--) {
    const side = Array.from({ length: branch }, (_, step) => move(index + step, 50 + step)).join("");
    const main = move(index, index < 50 ? index : -1) + text;
    text = side ? `(${main})(${side})` : main;
  }
  return `(;GM[1]SZ[19]RU[Japanese]${text})`;
}

/**
 * Opens a record, and returns the time until a selector matches.
 * @param {Page} page
 * @param {string} record
 * @param {string} selector
 */
async function opening(page, record, selector) {
  await page.locator("#open").click();
  await page.locator("#pasted").evaluate((box, text) => Object.assign(box, { value: text }), record);
  return response(page, selector, () => page.locator("#open-text").click());
}

/** @param {Page} page */
async function timeClicks(page) {
  const times = [];
  for (const [index, vertex] of [..."BDFHKMOQST"]
    .flatMap((column) => [3, 7, 12, 16].map((row) => column + row))
    .entries()) {
    await page.locator("#candidates button").first().waitFor();
    await page.waitForTimeout(200);
    const box = await point(page, vertex).boundingBox();
    const stone = `#grid [aria-label^="${vertex}, ${index % 2 ? "White" : "Black"}"]`;
    times.push(await response(page, stone, () => page.mouse.click((box?.x ?? 0) + 9, (box?.y ?? 0) + 9)));
  }
  return times;
}

async function main() {
  const [game, browser, board] = [gameOfGo(250), await startBrowser(), await startBoard(["--port", "0"])];
  /** @type {string[]} */
  const errors = [];
  const newTab = async () => {
    const context = await browser.newContext({ viewport: { width: 1366, height: 800 } });
    await context.addInitScript(instrument);
    return openTab(context, board.url, errors);
  };
  const loads = [];
  for (let count = 0; count < 10; count++) {
    const tab = await newTab();
    loads.push(Number(await tab.evaluate("firstBoard")));
    await tab.context().close();
  }
  console.log(`The first board, in a new profile: ${spread(loads)}`);

  const page = await newTab();
  await newGame(page, "Go", {}, "Study an empty board");
  console.log(`A click's stone on 19x19, during analysis: ${spread(await timeClicks(page))}`);

  const graph = await opening(page, game, '#graph[aria-valuemax="250"][aria-busy="false"]');
  console.log(`The whole graph of 250 moves of Go: ${(graph / 1000).toFixed(1)} s`);

  for (const [length, branch] of [
    [250, 39],
    [10_000, 0],
  ]) {
    const opened = await opening(
      page,
      largeRecord(length, branch),
      `#graph[aria-valuenow="${length}"][aria-busy="true"]`,
    );
    const steps = [];
    for (let step = 1; step <= 60; step++) {
      steps.push(
        await response(page, `#graph[aria-valuenow="${length - step}"]`, () => page.keyboard.press("ArrowLeft")),
      );
      await page.waitForTimeout(70);
    }
    console.log(
      `10,000 nodes, ${length} of them in the main line: opened in ${opened.toFixed(0)} ms; a step during analysis: ${spread(steps)}`,
    );
  }
  await browser.close();
  await board.stop();
  if (errors.length > 0) throw new Error(errors.join("\n"));
}

main();
