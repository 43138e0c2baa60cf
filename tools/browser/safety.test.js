// Nothing is lost, and a record's text stays text.

const assert = require("node:assert/strict");
const { boardTest } = require("./suite.js");
const { newGame, openTab, openText, play, point, press, sees, startBoard } = require("./support.js");

const MARKUP = '<img src=x onerror="window.hit=1"><script>window.hit=1</script>';

boardTest("a reload, a second tab and a killed papan lose nothing", {}, async ({ page, board, errors }) => {
  await newGame(page, "Gomoku", { "white-who": "" });
  await play(page, "H8 I9");
  await page.reload();
  await point(page, "I9", "White").waitFor();
  const second = await openTab(page.context(), board.url, errors);
  await play(second, "J10");
  await point(page, "J10", "Black").waitFor();
  await second.close();
  // papan answers this only after it has written the last move.
  await point(page, "J10").click();
  await sees(page, "#toast", "occupied");
  assert.deepEqual(errors, []);

  await board.stop("SIGKILL");
  await page.getByRole("alert").filter({ hasText: "connection to papan is lost" }).waitFor();
  const again = await startBoard(["--port", new URL(board.url).port], board.folder);
  try {
    await page.locator("#offline").waitFor({ state: "hidden" });
    await play(page, "K11");
    await sees(page, "#moves", "1 H82 I93 J104 K11");
    await page.close();
  } finally {
    await again.stop();
  }
  // The browser itself reports each attempt that failed while papan was away.
  assert.deepEqual(
    errors.splice(0).filter((error) => !error.startsWith("WebSocket connection to")),
    [],
  );
});

boardTest("markup in names, comments and errors is shown as text", {}, async ({ page, errors }) => {
  const record = `(;SZ[9]PB[${MARKUP}]PW[${MARKUP}]RE[${MARKUP}]ANALYZER[${MARKUP}];B[ee]C[${MARKUP}])`;
  await openText(page, record);
  await page.reload();
  await sees(page, "#title", MARKUP);
  await sees(page, "#analyzer", MARKUP);
  assert.equal(await page.getByLabel("Comment").inputValue(), MARKUP);
  await press(page, "Games");
  await sees(page, "#game-list", MARKUP);
  await press(page, "Done");
  await newGame(page, "Go", { "black-name": MARKUP });
  await sees(page, "#seats", MARKUP);
  await press(page, "Open");
  await page.getByLabel("A record as text").fill("(;SZ[9];B[<b>])");
  await press(page, "Open the text");
  await sees(page, "dialog[open] .problem", "<b>");
  await page.getByLabel("A record as text").fill(record + record);
  await press(page, "Open the text");
  await sees(page, "#listed", MARKUP);
  assert.deepEqual(await page.evaluate(() => [window.hit, document.images.length, document.scripts.length]), [
    undefined,
    1,
    2,
  ]);
  assert.deepEqual(errors, []);

  // The content policy would stop a slip in the page's own code, too.
  await assert.rejects(
    page.evaluate((markup) => (document.body.innerHTML = markup), MARKUP),
    /TrustedHTML/,
  );
  await page.close();
  errors.length = 0;
});

boardTest("a game that was removed can be opened again", {}, async ({ page }) => {
  await openText(page, "(;SZ[9]PB[Ayu]PW[Budi];B[ee]LB[cc:A])");
  await press(page, "Games");
  await press(page, "Remove Ayu – Budi");
  await sees(page, "dialog[open]", /Its record is .*\.sgf/);
  await press(page, "Open it again");
  await point(page, "C7", "marked A").waitFor();
});
