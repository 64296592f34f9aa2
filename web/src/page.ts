// Starts the page, and shows the section that its address names.

import catalog from "../generated/catalog.json";
import type { Catalog } from "./results";
import type { Section } from "./section";
import { button, element } from "./ui/dom";
import { Form } from "./ui/form";
import { Status } from "./ui/status";
import { analyse } from "./views/analyse";
import { benchmark } from "./views/benchmark";
import { play } from "./views/play";
import { recording } from "./views/recording";
import { watch } from "./views/watch";

const TITLES = { watch: "Watch", analyse: "Analyse", play: "Play", recording: "Recording", benchmark: "Benchmark" };
type Name = keyof typeof TITLES;

const links = Object.entries(TITLES).map(([name, title]) => element("a", { href: `#${name}` }, title));
const status = new Status();

function themeButton(): HTMLElement {
  const form = new Form("page", { theme: "" });
  const system = matchMedia("(prefers-color-scheme: dark)");
  const other = (): string =>
    (form.values.theme || (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark";
  const node = button("", () => form.set({ theme: other() }), "theme");
  const show = (): void => {
    document.documentElement.style.colorScheme = form.values.theme;
    node.title = node.ariaLabel = `Use the ${other()} theme`;
  };
  form.onChange = system.onchange = show;
  show();
  return node;
}

function start(catalog: Catalog): void {
  for (const [piece, rgb] of Object.entries(catalog.colours)) {
    document.documentElement.style.setProperty(`--${piece}`, `rgb(${rgb})`);
  }
  const recordings = recording();
  const review = (file: File): void => {
    location.hash = "recording";
    recordings.open(file);
  };
  const sections: Record<Name, Section> = {
    watch: watch(catalog),
    analyse: analyse(catalog),
    play: play(review),
    recording: recordings,
    benchmark: benchmark(catalog),
  };
  let shown: Section | undefined;
  const follow = (): Promise<void> =>
    status.attempt(async () => {
      const [, asked = "", query] = location.hash.match(/^#([^?]*)\??(.*)$/s) ?? [];
      const name = Object.hasOwn(TITLES, asked) ? (asked as Name) : "watch";
      shown?.leave?.();
      shown = sections[name];
      for (const section of Object.values(sections)) section.node.hidden = section !== shown;
      for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
      document.title = `${TITLES[name]} · quadrop`;
      shown.enter?.(new URLSearchParams(query));
      if (asked && asked !== name) throw new Error(`this link names “${asked.slice(0, 40)}”, which is no section here`);
    });
  document.querySelector("main")?.append(...Object.values(sections).map((section) => section.node));
  addEventListener("hashchange", follow);
  void follow();
}

document.querySelector("nav")?.append(...links);
document.querySelector("header")?.append(themeButton());
document.querySelector("main")?.append(status.node);
start(catalog);
