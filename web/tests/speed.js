// Times the browser beside the native build, in alternating rounds: QUADROP=../target/release/quadrop npm run speed

import { benchInBrowser, flags, openSite, quadropJson } from "./harness.js";

const ROUNDS = 7;
const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];
const speed = (report) => report.results[0].pieces_per_second;

const site = await openSite();
await site.visit("#benchmark", async (page) => {
  for (const only of process.argv.length > 2 ? process.argv.slice(2) : ["default", "greedy", "attack"]) {
    const [settings, rounds] = [{ only, repeat: "1" }, []];
    // The first run loads the networks, and lets the browser optimise the code.
    await benchInBrowser(page, [settings]);
    while (rounds.length < ROUNDS) {
      const [browser] = await benchInBrowser(page, [settings]);
      rounds.push([speed(browser), speed(quadropJson(["bench", ...flags(settings)]))]);
    }
    const [browser, native] = [0, 1].map((side) => Math.round(median(rounds.map((round) => round[side]))));
    const ratios = rounds.map(([browser, native]) => browser / native);
    const [least, ratio, most] = [Math.min(...ratios), median(ratios), Math.max(...ratios)].map((r) => r.toFixed(2));
    console.log(`${only}: ${browser} pieces/s in the browser, ${native} native, ratio ${ratio} (${least} to ${most})`);
  }
});
await site.close();
