import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { openSite, quadrop, quadropJson, ROOT, rowsOf, seen } from "./harness.js";

const site = await openSite();
after(site.close);

const MARKUP = "<img src=x onerror=alert(1)>";
const field = (page, name) => page.locator(`[name=${name}]:visible`);
const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
const count = async (page, figure) =>
  Number((await (await seen(page, `[data-figure=${figure}]`)).textContent()).replaceAll(",", ""));
const placed = (page, pattern) => seen(page, "[data-figure=pieces]", pattern);
const drawn = async (page) => (await rowsOf(page.locator(".editor"))).map((row) => row.replace(/[^X]/g, "."));
const open = (page, name, buffer) =>
  page.getByLabel("Open a recording").setInputFiles({ name, buffer, mimeType: "application/octet-stream" });

test("the first screen needs under 500 KB, and a network comes when it is needed", () =>
  site.visit("", async (page) => {
    await seen(page, ".best figure");
    await page.waitForLoadState("networkidle");
    const bytes = [...new Set(site.served)].reduce((sum, name) => sum + site.compressedSize(name), 0);
    assert(bytes < 500_000, `${bytes} bytes`);
    site.absent.add("models/patterns.safetensors");
    await click(page, "Watch it play");
    await seen(page, ".error", /patterns.safetensors.*404/);
    site.absent.clear();
    await click(page, "New game");
    await field(page, "speed").selectOption("Infinity");
    await placed(page, /\d\d,\d{3}/);
    assert.deepEqual(
      site.served.filter((name) => name.startsWith("models")),
      ["models/patterns.safetensors"],
    );
  }));

test("a watched game is the command's, a move at a time, and its settings outlast a reload", () =>
  site.visit("#watch", async (page) => {
    await field(page, "model").selectOption("dt20");
    await field(page, "rules").selectOption("guideline");
    await field(page, "seed").fill("7");
    await field(page, "seed").blur();
    await page.reload();
    await seen(page, ".best figure");
    for (let move = 1; move <= 12; move++) {
      await page.keyboard.press("n");
      await placed(page, new RegExp(`^${move}$`));
    }
    const native = quadrop("play --model dt20 --rules guideline --seed 7 --max-pieces 12".split(" ")).match(
      /^[.#]{10}$/gm,
    );
    const rows = (await rowsOf(page.locator(".watch .well .board"))).map((row) =>
      row.replace(/[a-z]/g, ".").replace(/[A-Z]/g, "#"),
    );
    assert.deepEqual(
      rows.filter((row) => row.includes("#")),
      native,
    );
    assert.equal(await page.locator(".best figure").count(), 5);
    await field(page, "model").selectOption("demo");
    await field(page, "speed").selectOption("Infinity");
    await seen(page, ".banner", "Game over");
  }));

test("a pasted position gets the command's analysis, and a link and a reload keep it", () =>
  site.visit("#analyse", async (page) => {
    const text = readFileSync(join(ROOT, "tests/data/perfect-clear.txt"), "utf8");
    const queue = "TISZOL";
    await page.getByLabel("Paste a position").fill(`\uFEFF${text.replaceAll("\n", "\r\n")}`);
    await click(page, "Read it");
    await field(page, "queue").fill(queue);
    const native = quadropJson(["analyze", "-", "--queue", queue, "--model", "attack", "--nodes", "5k"], text);
    await seen(page, "h2", `A perfect clear in ${native.perfect_clear.solution.length} moves`);
    await seen(page, ".results[aria-busy=false]");
    const values = await page.locator(".ranking td:nth-child(3)").allTextContents();
    assert.deepEqual(
      values,
      native.moves.map((move) => move.value.toFixed(2)),
    );
    assert.equal(await page.getByLabel("Fumen", { exact: true }).last().inputValue(), native.fumen);

    const [board, link] = [await drawn(page), await page.getByLabel("Link").inputValue()];
    const holdsIt = async (page) => {
      await seen(page, ".ranking");
      assert.deepEqual([await drawn(page), await field(page, "queue").inputValue()], [board, queue]);
    };
    await page.goto(site.address);
    await page.getByRole("link", { name: "Analyse" }).click();
    await holdsIt(page);
    await site.visit(new URL(link).hash, holdsIt);
    await site.visit(`#analyse?${new URLSearchParams({ board: native.fumen, queue })}`, holdsIt);
  }));

test("a board is drawn with the keyboard or the pointer", () =>
  site.visit("#analyse?board=&queue=I&model=dt20&rules=classic", async (page) => {
    await seen(page, ".ranking");
    await page.locator(".editor").focus();
    for (const key of ["Space", ...Array(4).fill("Shift+ArrowRight")]) await page.keyboard.press(key);
    await page.locator(".editor i").last().click();
    await seen(page, ".ranking tr[aria-current]", "single");
    assert.deepEqual(await rowsOf(page.locator(".editor")), ["XXXXXIIIIX"]);
  }));

test("bad text and links are named, stay text, and lose no position", () =>
  site.visit("#analyse?board=XX......XX&queue=O&model=dt20", async (page) => {
    await seen(page, ".ranking");
    await page.getByLabel("Paste a position").fill("..........\n#########");
    await click(page, "Read it");
    await seen(page, ".error", /the pasted text.*line 2.*9 cells/);
    const links = [
      [`#analyse?rules=${MARKUP}`, MARKUP],
      ["#analyse?board=v115@%25", "this link's board"],
      ["#analyse?colour=red", "colour"],
      ["#analyse?board=&queue=T&height=99", "not 99"],
      [`#${MARKUP}`, "no section"],
    ];
    for (const [hash, cause] of links) {
      await page.goto(site.address + hash);
      await seen(page, ".error", cause);
    }
    await page.getByRole("link", { name: "Analyse" }).click();
    await field(page, "combo").fill("-1");
    await seen(page, ".error", "combo");
    await field(page, "combo").fill("");
    await seen(page, ".ranking");
    assert.equal((await drawn(page)).at(-1), "XX......XX");
    assert.equal(await page.locator("main img").count(), 0);
  }));

async function saved(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save the recording")]);
  const path = join(site.folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("a game alone takes set keys and auto-shift, and the command verifies its recording", () =>
  site.visit("#play", async (page) => {
    await click(page, "Left: ←");
    await page.keyboard.press("j");
    await field(page, "arr").fill("0");
    await field(page, "gravity").fill("0.001");
    await field(page, "gravity").blur();
    await page.reload();
    await click(page, "New game");
    await seen(page, ".play .right .piece");
    await page.keyboard.down("j");
    await seen(page, '.play .side .board > :nth-child(10n + 1):not([data-tile="."], [data-tile=" "], [data-tile="+"])');
    await page.keyboard.up("j");
    while (!(await page.locator(".banner:visible").count())) await page.keyboard.press("Space");
    await seen(page, ".mistake");
    const scrolled = await page.evaluate(() => scrollY);
    for (const key of ["Space", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(
      [await page.evaluate(() => scrollY), await page.locator(".banner:visible").count()],
      [scrolled, 1],
    );
    const report = quadropJson(["replay", await saved(page), "--verify"]);
    assert.deepEqual([report.verified, report.losses, report.pieces], [true, 1, await count(page, "pieces")]);
    await click(page, "Read its review");
    await page.frameLocator("iframe").locator("#about", { hasText: "Played by human" }).waitFor();
  }));

test("a match under tetrio rules pauses, ends, and is recorded", () =>
  site.visit("#play", async (page) => {
    for (const [name, value] of Object.entries({ opponent: "attack", rules: "tetrio", pps: "4" }))
      await field(page, name).selectOption(value);
    await click(page, "New game");
    await seen(page, ".side:nth-child(2) [data-figure=pieces]", /^([3-9]|\d\d)/);
    for (const key of ["a", "c", "Space", "Escape"]) await page.keyboard.press(key);
    await seen(page, ".banner", "Paused");
    await page.keyboard.press("p");
    while (!(await page.locator(".banner:visible").count())) await page.keyboard.press("Space");
    await seen(page, ".banner", "You lose");
    const report = quadropJson(["replay", await saved(page), "--verify"]);
    assert.deepEqual([report.verified, report.wins, report.settings.rules], [true, [0, 1], "tetrio"]);
  }));

test("a recording is stepped through, and its review is the command's page", () =>
  site.visit("#recording", async (page) => {
    const path = join(ROOT, "tests/data/recording-v1.rec");
    await open(page, `${MARKUP}.rec`, Buffer.from("not a recording"));
    await seen(page, ".error", `${MARKUP}.rec: this is not a recording`);
    await open(page, "recording-v1.rec", readFileSync(path));
    await seen(page, ".pace", "after 0 of");
    await page.keyboard.press("Shift+ArrowRight");
    await seen(page, ".pace", "after 10 of");
    const rows = (await rowsOf(page.locator(".recording .board"))).map((row) =>
      row.replace(/[a-z]/g, ".").replace(/[A-Z]/g, "#"),
    );
    assert.deepEqual(
      rows.filter((row) => row.includes("#")),
      quadrop(["replay", path, "--at", "10"]).match(/^[.#]{10}$/gm),
    );

    const written = join(site.folder, "review.html");
    quadrop(["review", path, "--html", written]);
    const gist = (html) => html.replace(/"command":"[^"]*"/, "");
    assert.equal(gist(await page.locator("iframe").getAttribute("srcdoc")), gist(readFileSync(written, "utf8")));

    await open(page, "match.rec", readFileSync(join(ROOT, "tests/data/match-tetrio-v2.rec")));
    await seen(page, ".seat:nth-child(2) a");
    await page.getByRole("link", { name: "Analyse this position" }).first().click();
    await seen(page, ".ranking");
    assert.equal(await field(page, "rules").inputValue(), "tetrio");
  }));

test("every section fits a phone's width, and the theme is kept", () =>
  site.visit(
    "",
    async (page) => {
      await click(page, "Use the dark theme");
      await page.reload();
      for (const name of ["Watch", "Analyse", "Play", "Recording", "Benchmark"]) {
        await page.getByRole("link", { name, exact: true }).click();
        await seen(page, { Watch: ".best figure", Analyse: ".ranking" }[name] ?? "a[aria-current]");
        if (name === "Play") await field(page, "opponent").selectOption("attack");
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
      }
      assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
    },
    { viewport: { width: 360, height: 740 }, hasTouch: true },
  ));
