// A section's progress, warnings and error.

import { Cancelled, causeOf } from "../errors";
import { box, element } from "./dom";

/** The most warnings that are listed. The rest are counted. */
const LISTED = 5;

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export class Status {
  readonly #bar = element("progress", { "aria-label": "Progress" });
  readonly #words = element("span");
  readonly #progress = element("p", { class: "progress", hidden: "" }, this.#bar, this.#words);
  readonly #error = element("p", { class: "error", role: "alert" });
  readonly #warnings = element("div", { class: "warnings", role: "status" });
  #heard = new Set<string>();
  readonly node = box("status", this.#progress, this.#error, this.#warnings);

  progress(share: number | null, words: string): void {
    if (share === null) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
    this.#words.textContent = sentence(words);
    this.#progress.hidden = false;
  }

  idle(): void {
    this.#progress.hidden = true;
  }

  warn(warning: string): void {
    const listed = [...this.#heard.add(warning)].slice(0, LISTED).map((heard) => `Note: ${heard}`);
    if (this.#heard.size > LISTED) listed.push(`And ${this.#heard.size - LISTED} more`);
    this.#warnings.replaceChildren(...listed.map((line) => element("p", {}, line)));
  }

  fail(error: unknown): void {
    if (error instanceof Cancelled) return;
    this.#error.textContent = `Error: ${causeOf(error)}`;
  }

  /** Clears the last messages, and shows any error of `work`. */
  async attempt(work: () => Promise<void>): Promise<void> {
    this.#heard.clear();
    this.#error.replaceChildren();
    this.#warnings.replaceChildren();
    await work().catch((error: unknown) => this.fail(error));
  }
}
