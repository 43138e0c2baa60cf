// What the tests of one file share: a browser. Each test has a board of its own, and fails on any console error.

const assert = require("node:assert/strict");
const { after, test } = require("node:test");
const { openTab, startBoard, startBrowser } = require("./support.js");

const QUICK = ["--port", "0", "--threads", "1", "--hash", "32", "--move-time", "0.05"];
const browser = startBrowser();
after(async () => (await browser).close());

/**
 * @typedef {object} Visit
 * @property {import("./support.js").Page} page
 * @property {Awaited<ReturnType<typeof startBoard>>} board
 * @property {string[]} errors
 */

/**
 * @param {string} name
 * @param {{ flags?: string[], device?: import("playwright-core").BrowserContextOptions }} conditions
 * @param {(visit: Visit) => Promise<void>} body
 */
function boardTest(name, { flags = [], device = {} }, body) {
  return test(name, async (t) => {
    const board = await startBoard([...QUICK, ...flags]);
    const context = await (await browser).newContext({ viewport: { width: 1366, height: 800 }, ...device });
    t.after(() => context.close().then(() => board.stop()));
    /** @type {string[]} */
    const errors = [];
    await body({ page: await openTab(context, board.url, errors), board, errors });
    assert.deepEqual(errors, []);
  });
}

module.exports = { boardTest };
