import assert from "node:assert/strict";
import { after, test } from "node:test";
import { benchInBrowser, flags, openSite, quadrop, quadropJson, seen } from "./harness.js";

const site = await openSite();
after(site.close);

test("every kind of player makes the native build's moves", () =>
  site.visit("#benchmark", async (page) => {
    const all = [
      { only: "all", max_pieces: "480" },
      { height: "6", max_pieces: "4000" },
      { rules: "guideline", max_pieces: "4000" },
      { rules: "tetrio", model: "attack", nodes: "1k", max_pieces: "800" },
      { model: "fourwide", nodes: "1k", max_pieces: "800" },
      { model: "score", max_pieces: "800" },
      { model: "sz", randomizer: "sz", max_pieces: "800" },
      { model: "mlp8", search: "mcts", max_pieces: "320" },
    ].map((settings) => ({ ...settings, repeat: "1" }));
    const signatures = (report) => report.results.map((result) => `${result.name} ${result.signature}`);
    for (const [place, report] of (await benchInBrowser(page, all)).entries()) {
      assert.equal(report.backend, "simd128");
      assert.deepEqual(
        signatures(report),
        signatures(quadropJson(["bench", ...flags(all[place])])),
        JSON.stringify(all[place]),
      );
    }
  }));

test("the benchmark can be stopped, and has the native signature", () =>
  site.visit("#benchmark", async (page) => {
    for (const name of ["Run the benchmark", "Stop", "Run the benchmark"])
      await page.getByRole("button", { name }).click();
    assert.match(await (await seen(page, "[role=status]", "The signature")).textContent(), /as in the native build/);
    assert.equal(await page.locator(".benchmark tbody tr").count(), 7);
  }));

/** Sends tbp.js these messages, and returns its first `count`. */
const converse = (page, query, messages, count) =>
  page.evaluate(
    ([query, messages, count]) =>
      new Promise((done) => {
        const [worker, replies] = [new Worker(`tbp.js${query}`), []];
        worker.onmessage = ({ data }) => replies.push(data) === count && done(replies);
        for (const message of messages) worker.postMessage(message);
      }),
    [query, messages, count],
  );

test("tbp.js suggests what the command does, and outlasts bad messages", () =>
  site.visit("#benchmark", async (page) => {
    const board = Array.from({ length: 40 }, () => Array(10).fill(null));
    const location = { type: "T", orientation: "north", x: 4, y: 0 };
    const messages = [
      { type: "rules" },
      "nonsense",
      { type: "start", board, queue: [..."TIOLJ"], hold: null, combo: 0, back_to_back: false },
      { type: "suggest" },
      { type: "new_piece", piece: "Q" },
      { type: "play", move: { location, spin: "none" } },
      { type: "new_piece", piece: "S" },
      { type: "suggest" },
    ];
    const native = quadrop(
      ["tbp", "--nodes", "5k", "--rules", "tetrio"],
      messages.map((m) => JSON.stringify(m)).join("\n"),
    );
    const gist = ({ move_info, ...reply }) => reply;
    const replies = await converse(page, "?nodes=5k&rules=tetrio", messages, 4);
    assert.deepEqual(replies.map(gist), native.trim().split("\n").map(JSON.parse).map(gist));
    assert((await converse(page, "", messages.slice(0, 4), 3))[2].moves.length > 0);
    assert.match((await converse(page, "?rules=classic", [], 1))[0].reason, /guideline/);
  }));
