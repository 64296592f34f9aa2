// Boards and pieces, drawn as grids of elements that the style sheet colours.

import type { Cells } from "../results";
import { box, element } from "./dom";

export const WIDTH = 10;

export const heightOf = (cells: Cells): number => Math.ceil(cells.length / WIDTH);

/** Rows from the top down, as people draw them. */
export const rowsOf = (cells: Cells): string[] => (cells.match(/.{1,10}/g) ?? []).reverse();

export class Board {
  readonly node: HTMLElement;
  /** From the bottom up. */
  tiles: HTMLElement[] = [];

  constructor(label: string) {
    this.node = element("div", { class: "board", role: "img", "aria-label": label });
  }

  /** Shows `rows` rows. Those past `ceiling` are above the board proper. */
  draw(cells: Cells, rows: number, ceiling = rows): this {
    if (this.tiles.length !== rows * WIDTH) {
      this.tiles = Array.from({ length: rows * WIDTH }, () => element("i"));
      const lines = Array.from({ length: rows }, (_, y) => this.tiles.slice(y * WIDTH, (y + 1) * WIDTH));
      this.node.replaceChildren(...lines.reverse().flat());
    }
    this.tiles.forEach((tile, cell) => {
      const letter = cells[cell] ?? ".";
      const kind = letter === "." && cell >= ceiling * WIDTH ? " " : letter;
      if (tile.dataset.tile !== kind) tile.dataset.tile = kind;
    });
    return this;
  }
}

/** Small boards of one height, each with a caption of a few lines. */
export function gallery(pictures: { cells: Cells; caption: string[]; isMarked?: boolean }[], least = 4): HTMLElement {
  const rows = Math.max(least, ...pictures.map(({ cells }) => heightOf(cells) + 1));
  const draw = ({ cells, caption, isMarked }: (typeof pictures)[number]): HTMLElement => {
    const lines = element("figcaption", {}, ...caption.map((line) => element("span", {}, line)));
    const board = new Board(caption.join(", ")).draw(cells, rows);
    return element("figure", { class: isMarked ? "marked" : "" }, board.node, lines);
  };
  return box("gallery", ...pictures.map(draw));
}

/** Each piece as it appears, in rows of equal length. */
const SHAPES: Record<string, string[]> = {
  I: ["####"],
  O: ["##", "##"],
  T: [" # ", "###"],
  S: [" ##", "## "],
  Z: ["## ", " ##"],
  J: ["#  ", "###"],
  L: ["  #", "###"],
};

export function piece(letter: string): HTMLElement {
  const shape = SHAPES[letter] ?? [];
  const tiles = [...shape.join("")].map((cell) => element("i", { "data-tile": cell === "#" ? letter : " " }));
  const style = `--columns: ${shape[0]?.length}`;
  return element("span", { class: "piece", role: "img", "aria-label": letter, style }, ...tiles);
}
