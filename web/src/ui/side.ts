// One player's board, between the held piece with the figures, and the pieces to come.

import type { View } from "../results";
import { Board, piece } from "./board";
import { box, element, grouped } from "./dom";

/** Rows that are shown above the ceiling, where pieces appear. */
const SPARE_ROWS: Record<string, number> = { guideline: 2, tetrio: 3 };
const MOST_NEXT = 6;

const FIGURES = { pieces: "Pieces", lines: "Lines", attack: "Attack", combo: "Combo", back_to_back: "B2B" };
export type Figure = keyof typeof FIGURES;

export const NO_GAME: View = {
  cells: "",
  held: null,
  queue: [],
  pieces: 0,
  lines: 0,
  attack: 0,
  combo: 0,
  back_to_back: 0,
  waiting: 0,
};

/** The figures that mean something under these rules. */
export const figuresFor = (rules: string): Figure[] =>
  hasAttack(rules) ? ["pieces", "lines", "attack", "combo", "back_to_back"] : ["pieces", "lines"];

export const hasAttack = (rules: string): boolean => rules === "guideline" || rules === "tetrio";

export class Side {
  readonly #board = new Board("The board");
  readonly #garbage = box("garbage");
  readonly #left = box("rail left");
  readonly #right = box("rail right");
  readonly #name = element("h3");
  readonly well = box("well", this.#garbage, this.#board.node);
  readonly node = box("side", this.#name, this.#left, this.well, this.#right);
  /** What the rails last showed. */
  #shown = "";

  draw(view: View, name: string, rules: string, rows = 20, figures = figuresFor(rules)): this {
    const shownRows = rows + (SPARE_ROWS[rules] ?? 0);
    this.#board.draw(view.cells, shownRows, rows);
    this.#garbage.style.height = `${Math.min(100, (100 * view.waiting) / shownRows)}%`;
    const shown = JSON.stringify([{ ...view, cells: "" }, name, rules]);
    if (shown === this.#shown) return this;
    this.#shown = shown;
    this.#name.textContent = name;
    const heading = (text: string): HTMLElement => element("span", { class: "quiet" }, text);
    const hold = hasAttack(rules) ? [heading("Hold"), box("slot", view.held ? piece(view.held) : "")] : [];
    const figure = (key: Figure): HTMLElement =>
      element("div", {}, element("dt", {}, FIGURES[key]), element("dd", { "data-figure": key }, grouped(view[key])));
    this.#left.replaceChildren(...hold, element("dl", {}, ...figures.map(figure)));
    const next = view.queue.slice(0, MOST_NEXT).map((letter) => box("slot", piece(letter)));
    this.#right.replaceChildren(...(next.length ? [heading("Next"), ...next] : []));
    return this;
  }
}
