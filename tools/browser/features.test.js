// What only some games have, and the other ways in: keys, touch, files and matches.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { boardTest } = require("./suite.js");
const { leadsToAGame, newGame, openText, play, point, press, sees } = require("./support.js");

const MATCH = path.join(__dirname, "../../tests/data/match-format-1");
const PEOPLE = { "white-who": "" };

boardTest("Go is counted, and a group can be marked", {}, async ({ page }) => {
  await openText(page, "(;SZ[7]KM[0.5]RU[Chinese]AB[ca:cg][ab][bb][ad][bd]AW[da:dg][ec][fc][gc][ee][fe][ge][af])");
  await press(page, "Play from here");
  await page.locator("[name=white-who]").selectOption("");
  await leadsToAGame(page, () => press(page, "Start"));
  await play(page, "pass pass");
  await sees(page, "#status", "White wins by 7.5");
  await point(page, "A2", "dead").click();
  await sees(page, "#status", "White wins by 14.5");
  await point(page, "A2").click();
  await point(page, "A1", "Black's territory").waitFor();
  await press(page, "Accept the count");
  await sees(page, "#tally", "Player 1: 0, Player 2: 1");
});

boardTest("a problem is set up, with its ownership and its life and death", {}, async ({ page }) => {
  await newGame(page, "Go", { size: "7" }, "Study an empty board");
  await press(page, "Set up");
  for (const vertex of "A6 B6 C6 D6 D7".split(" ")) await point(page, vertex).click();
  await page.reload();
  await page.getByRole("radio", { name: "White" }).check();
  for (const vertex of "A5 B5 C5 D5 E5 E6 E7".split(" ")) await point(page, vertex).click();
  await press(page, "Done");
  await sees(page, "#where", "Setup");
  await page.getByLabel("Ownership").check();
  await point(page, "F7", "% White's").waitFor();
  await press(page, "Life and death");
  await point(page, "A6").click();
  await sees(page, "#finding", "White first: it dies, after B7 (proven)");
  await press(page, "Black first: it lives, after B7 (proven).");
  await point(page, "B7", "Black, move 1").waitFor();
});

boardTest("Othello has its book and names, and an ending is solved", {}, async ({ page }) => {
  await openText(page, "f5d6c3d3c4");
  await sees(page, "#book", /Tiger opening\. Book: [A-H]\d/);
  await newGame(page, "Othello", { size: "4" }, "Study an empty board");
  await press(page, "Solve");
  await sees(page, "#finding", "White wins by 10");
  await point(page, "A1").click();
  await sees(page, "#toast", "A1: the move flips no disc");
});

boardTest("Renju shows forbidden points, and goes through Taraguchi's offers", {}, async ({ page }) => {
  await newGame(page, "Renju", PEOPLE);
  await play(page, "G8 A1 H8 A3 I9 A5 I10 A7");
  await point(page, "I8", "forbidden").click();
  await sees(page, "#toast", "forbidden to Black");
  await newGame(page, "Renju", { ...PEOPLE, "opening-rule": "taraguchi-10" });
  await point(page, "H8", "legal").waitFor();
  await play(page, "H8");
  await press(page, "Swap colours");
  await sees(page, ".seat:first-child", "Player 2");
  await play(page, "I9 J8 G6");
  await press(page, "Offer ten moves");
  await play(page, "A1 A2 A3 A4 A5 A6 A7 A8 A9 A10");
  await sees(page, "#status", "White is to pick one of the offers");
  await point(page, "A7", "offered").click();
  await point(page, "A7", "Black").waitFor();
});

boardTest(
  "a game is played and studied by keys alone",
  { flags: ["--game", "tictactoe", "--method", "minimax"] },
  async ({ page }) => {
    for (const key of ["b", "ArrowUp", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    assert.match(await page.locator(":focus").getAttribute("aria-label"), /^A3, X/);
    await sees(page, "#moves li:nth-child(2)", /^2 /);
    for (const key of ["Escape", "2"]) await page.keyboard.press(key);
    await page.getByRole("slider", { name: "Graph of the game" }).waitFor();
    await page.keyboard.press("ArrowLeft");
    await sees(page, "#announcer", "1. X A3");
    await page.keyboard.press("?");
    await sees(page, "dialog[open]", "The next variation");
  },
);

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: "dark" };

boardTest("on a phone nothing overflows, and a small point takes two taps", { device: PHONE }, async ({ page }) => {
  await point(page, "Q16").tap();
  await page.locator("#aim use").waitFor();
  await point(page, "Q16", "empty").tap();
  await point(page, "Q16", "Black").waitFor();
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  assert.equal(await background(), "rgb(24, 25, 27)");
  await press(page, "Light or dark");
  assert.equal(await background(), "rgb(243, 241, 236)");
  for (const name of ["Study", "Learn", "Play"]) {
    await page.getByRole("tab", { name }).tap();
    await page.getByRole("tabpanel", { name }).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
  }
});

boardTest("records are chosen, dropped and pasted, and a bad one names its fault", {}, async ({ page, board }) => {
  const file = path.join(board.folder, "two games.sgf");
  fs.writeFileSync(file, Buffer.from("(;SZ[9]PB[a]PW[b];B[aa])(;SZ[9]CA[ISO-8859-1]PB[José]PW[d];B[bb])", "latin1"));
  await page.locator("#files").setInputFiles(file);
  await page.locator("#listed button").nth(1).click();
  await point(page, "B8", "Black").waitFor();

  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["f5d6"], "short.txt"));
    return data;
  });
  await page.dispatchEvent("#board", "drop", { dataTransfer });
  await sees(page, "#title", "short.txt");
  const paste = (record) =>
    page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, record);
  await paste("(;SZ[9]CA[Shift_JIS]PB[秀策]PW[José];B[ee])");
  await sees(page, "#title", "秀策 – José");
  await paste("(;SZ[9];B[zz])");
  await sees(page, "#toast", "'zz' is not a point of the 9x9 board");
});

boardTest("a match opens as standings and games", { flags: [MATCH] }, async ({ page }) => {
  for (const way of ["given", "chosen"]) {
    if (way === "chosen") await page.locator("#folder").setInputFiles(MATCH);
    await sees(page, "dialog[open] #standings", "Elo");
    assert.equal(await page.locator("#standings tbody tr").count(), 2);
    await leadsToAGame(page, () => page.locator("#listed button").last().click());
    await page.locator("#candidates").waitFor();
  }
});
