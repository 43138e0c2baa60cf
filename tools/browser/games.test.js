// Playing, studying and learning in every game.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { boardTest } = require("./suite.js");
const { leadsToAGame, newGame, openText, play, point, press, sees } = require("./support.js");

// Each record ends with a blunder, which is tried again.
const GAMES = [
  {
    title: "Go",
    fields: { size: "9", handicap: "2", rules: "japanese" },
    side: "white",
    move: "E5",
    record: "(;GM[1]SZ[9]RU[Chinese];B[ee];W[gc];B[aa])",
    blunder: "A9",
  },
  { title: "Othello", fields: { size: "12" }, side: "black", move: "F5", record: "f5d6c3d3c4g5", blunder: "G5" },
  {
    title: "Gomoku",
    fields: { rules: "caro" },
    side: "black",
    move: "I8",
    record: "(;GM[4]SZ[15];B[hh];W[hg];B[ih];W[gg];B[jh];W[oo])",
    blunder: "O1",
  },
  {
    title: "Renju",
    fields: {},
    side: "black",
    move: "H8",
    record: "(;GM[4]SZ[15]RU[Renju];B[hh];W[hg];B[ih];W[gg];B[jh];W[ia])",
    blunder: "I15",
  },
  {
    title: "Tic-tac-toe",
    fields: { size: "5x4", line: "4" },
    side: "black",
    move: "C2",
    record: "(;GM[4]SZ[3]RU[TicTacToe-3];B[ac];W[bc])",
    blunder: "B1",
  },
];

for (const { title, fields, side, move, record, blunder } of GAMES) {
  boardTest(`${title}: playing`, {}, async ({ page }) => {
    const other = side === "black" ? "white" : "black";
    await newGame(page, title, {
      ...fields,
      [`${side}-who`]: "",
      [`${side}-name`]: "Ayu",
      [`${other}-who`]: "best",
      [`${other}-level`]: "3",
      clock: "fischer",
    });
    await point(page, move).click();
    await sees(page, "#moves li:nth-child(2)", /^2 /);
    await sees(page, "#moves li:first-child", `1 ${move}`);
    await sees(page, "#seats", /papan level 3.*\d+:\d\d/);
    await press(page, "Hint");
    await page.locator('#grid [aria-label$="hint"]').waitFor();
    await press(page, "Take back");
    await point(page, move, "empty").waitFor();
    await press(page, "Resign");
    await sees(page, "#status", "wins by resignation");
    await leadsToAGame(page, () => press(page, "Play again"));
    await sees(page, "#tally", "papan level 3: 1");
  });

  boardTest(`${title}: studying`, {}, async ({ page }) => {
    await openText(page, record);
    await page.locator("#candidates button").first().click();
    await page.locator('#grid [aria-label*=", move "]').first().waitFor();
    await press(page, "Back to the game");
    await page.locator("#mistakes button", { hasText: blunder }).waitFor();
    await page.locator("#progress").filter({ hasNotText: /./ }).waitFor({ state: "attached" });
    await page.locator("#graph").click({ position: { x: 2, y: 20 } });
    await sees(page, "#where", "Start");
    await page.locator("#mistakes button", { hasText: blunder }).click();
    await sees(page, "#blame-words", blunder);
    const better = String(await page.locator("#blame-words").textContent()).match(/Better is (\w+)/)[1];

    await press(page, "Try it again");
    await point(page, blunder, "the mistake").waitFor();
    assert.doesNotMatch(await page.locator("#study").innerText(), /Better is|Candidates/);
    await play(page, blunder);
    await sees(page, "#quiz-words", "Not yet");
    await press(page, "Try again");
    await point(page, blunder, "the mistake").waitFor();
    await play(page, better);
    await sees(page, "#quiz-words", "Right");
    await press(page, "Show the answer");
    await point(page, better, ", move ").waitFor();
    await press(page, "Add as variation");
    await sees(page, "#where", better);

    await page.getByLabel("Comment").fill("My note");
    await page.getByRole("button", { name: "Next variation" }).click();
    await sees(page, "#where", blunder);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    assert.match(fs.readFileSync(await download.path(), "utf8"), /ANALYSIS\[1 [^]*C\[My note\]/);
  });

  boardTest(`${title}: learning`, {}, async ({ page }) => {
    await openText(page, record);
    await page.getByRole("tab", { name: "Learn" }).click();
    await page.getByLabel("Compare with").selectOption("minimax");
    await press(page, "Search");
    await page.locator("#lessons section").nth(1).waitFor();
    const [pruned, whole] = await page
      .locator("#comparison tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
    assert.equal(pruned[2], whole[2]);
    assert.ok(Number(pruned[3].replace(",", "")) <= Number(whole[3].replace(",", "")));
    const lesson = page.getByRole("region", { name: "alphabeta" });
    // Go's first move to be tried is the pass, which has no point.
    do await lesson.getByRole("button", { name: "Next step" }).click();
    while ((await lesson.getByRole("status").textContent()).includes("pass"));
    const first = String(await lesson.getByRole("status").textContent()).match(/^Visit \d+: (\w+), with α/)[1];
    await point(page, first, "move 1").waitFor();
    assert.match(await lesson.locator(".search-tree .is-current").textContent(), new RegExp(`^${first}`));
    await lesson.getByRole("button", { name: "Last step" }).click();
    assert.match(await lesson.getByRole("status").textContent(), new RegExp(`the best is ${pruned[1]}: `));

    await page.getByLabel("Compare with").selectOption("");
    const methods = page.locator("#syllabus [name=method]");
    for (const method of await methods.locator("option").allTextContents()) {
      await methods.selectOption(method);
      await press(page, "Search");
      const only = page.locator(`#lessons section:only-child[aria-label="${method}"]`);
      await only.waitFor();
      const sentences = await only.evaluate((card) =>
        Array.from({ length: 12 }, () => {
          card.querySelector('[aria-label="Next step"]').click();
          return card.textContent;
        }),
      );
      assert.ok(new Set(sentences).size > 1, method);
      assert.doesNotMatch(sentences.join(), /undefined|null|NaN/);
    }
  });
}
