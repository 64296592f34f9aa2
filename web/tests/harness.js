// Serves web/dist from a folder of its own, and opens it in Chromium. CHROMIUM and QUADROP name other programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** What the native command prints. */
export function quadrop(words, input = "") {
  const program = resolve(process.env.QUADROP ?? join(ROOT, "target/debug/quadrop"));
  return execFileSync(program, words, { input, encoding: "utf8", stdio: "pipe" });
}

export const quadropJson = (words, input) => JSON.parse(quadrop([...words, "--json"], input));

export const flags = (settings) =>
  Object.entries(settings).flatMap(([name, word]) => [`--${name.replaceAll("_", "-")}`, word]);

export async function openSite() {
  const site = { served: [], absent: new Set(), folder: mkdtempSync(join(tmpdir(), "quadrop-")) };
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname.slice(FOLDER.length) || "index.html";
    const path = join(ROOT, "web/dist", name);
    if (!pathname.startsWith(FOLDER) || site.absent.has(name) || !existsSync(path))
      return response.writeHead(404).end();
    const bytes = readFileSync(path);
    site.served.push(name);
    response.writeHead(200, { "content-length": bytes.length, "content-type": TYPES[extname(name)] ?? "" }).end(bytes);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  site.address = `http://127.0.0.1:${server.address().port}${FOLDER}`;
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "chromium is not on the PATH, and CHROMIUM does not name it");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

  /** Hands `work` a new visitor's page. No script may fail meanwhile, and no other site may be asked for anything. */
  site.visit = async (hash, work, options = {}) => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    const [page, faults] = [await context.newPage(), []];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    context.on("request", (request) => request.url().startsWith(site.address) || faults.push(request.url()));
    site.served.length = 0;
    try {
      await page.goto(site.address + hash);
      await work(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  };
  site.compressedSize = (name) => gzipSync(readFileSync(join(ROOT, "web/dist", name))).length;
  site.close = async () => {
    await browser.close();
    server.close();
    rmSync(site.folder, { recursive: true });
  };
  return site;
}

/** What `quadrop bench` gives for each of these settings, in one of the page's own workers. */
export const benchInBrowser = (page, all) =>
  page.evaluate(async (all) => {
    window.bencher ??= new Worker("worker.js");
    const reports = [];
    for (const settings of all) {
      window.bencher.postMessage({ job: "bench", inputs: [settings] });
      const report = new Promise((done, fail) => {
        window.bencher.onmessage = ({ data }) =>
          ({ done: () => done(data.result), failed: () => fail(data.cause) })[data.kind]?.();
      });
      reports.push(await report);
    }
    return reports;
  }, all);

/** The first of these that is in view, once it has this text. */
export async function seen(page, selector, hasText) {
  const found = page.locator(`${selector}:visible`, { hasText }).first();
  await found.waitFor();
  return found;
}

/** A board's tiles, from the top down, less its empty rows. */
export async function rowsOf(board) {
  const tiles = await board.evaluate((node) => [...node.children].map((tile) => tile.dataset.tile).join(""));
  return tiles.match(/.{10}/g).filter((row) => /[^ .]/.test(row));
}
