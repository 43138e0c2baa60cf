// Takes the README's picture: PAPAN=target/release/papan node tools/browser/picture.js docs/board.png

const { gameOfGo, openTab, openText, sees, startBoard, startBrowser } = require("./support.js");

async function main() {
  const [browser, board] = [await startBrowser(), await startBoard(["--port", "0"])];
  const page = await openTab(await browser.newContext({ viewport: { width: 1400, height: 820 } }), board.url, []);
  await openText(page, gameOfGo(120).replace("PB[papan]PW[papan]", "PB[papan level 7]PW[papan level 6]"));
  await sees(page, "#progress", "Checking the worst");
  await page.locator("#progress:empty").waitFor({ state: "attached" });
  await page.locator("#mistakes button").first().click();
  await sees(page, "#effort", /\d,\d{3} visits/);
  await page.screenshot({ path: process.argv[2] });
  await browser.close();
  await board.stop();
}

main();
