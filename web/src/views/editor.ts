// A board to draw on, with a pointer or the keyboard.

import type { Cells } from "../results";
import { Board, heightOf, WIDTH } from "../ui/board";
import { box, element } from "../ui/dom";

const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class Editor {
  readonly #board = new Board("The board. Arrows move, Space fills or empties a cell, and Shift with an arrow draws.");
  readonly #spoken = element("span", { class: "unseen", "aria-live": "polite" });
  readonly node = box("well", this.#board.node, this.#spoken);
  #cells: Cells = "";
  #cursor = 0;
  /** What a stroke draws: the opposite of the cell where it began. */
  #ink = "X";

  constructor(private readonly onDraw: (cells: Cells) => void) {
    const { node } = this.#board;
    Object.assign(node, { tabIndex: 0, role: "application" });
    node.classList.add("editor");
    node.addEventListener("pointerdown", (event) => {
      node.setPointerCapture(event.pointerId);
      this.#point(event, true);
    });
    node.addEventListener(
      "pointermove",
      (event) => node.hasPointerCapture(event.pointerId) && this.#point(event, false),
    );
    node.addEventListener("keydown", (event) => this.#press(event));
  }

  /** `picture` is the same board with a move on it. */
  show(cells: Cells, height: number, picture = cells): void {
    this.#cells = cells;
    this.#board.draw(picture, Math.max(height, heightOf(picture)), height);
    this.#move(Math.min(this.#cursor, this.#board.tiles.length - 1));
  }

  #move(cell: number): void {
    this.#board.tiles[this.#cursor]?.classList.remove("cursor");
    this.#board.tiles[cell]?.classList.add("cursor");
    this.#cursor = cell;
  }

  #paint(startsStroke: boolean): void {
    const cells = [...this.#cells.padEnd(WIDTH * (1 + Math.floor(this.#cursor / WIDTH)), ".")];
    if (startsStroke) this.#ink = cells[this.#cursor] === "." ? "X" : ".";
    if (cells[this.#cursor] !== this.#ink) this.onDraw(cells.with(this.#cursor, this.#ink).join(""));
  }

  #point({ clientX, clientY }: PointerEvent, startsStroke: boolean): void {
    const cell = this.#board.tiles.indexOf(document.elementFromPoint(clientX, clientY) as HTMLElement);
    if (cell < 0) return;
    this.#move(cell);
    this.#paint(startsStroke);
  }

  #press(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (!step && event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    const [x, y] = [(this.#cursor % WIDTH) + (step?.[0] ?? 0), Math.floor(this.#cursor / WIDTH) + (step?.[1] ?? 0)];
    if (x < 0 || x >= WIDTH || !this.#board.tiles[WIDTH * y + x]) return;
    this.#move(WIDTH * y + x);
    if (!step || event.shiftKey) this.#paint(!step);
    this.#spoken.textContent = `Column ${x + 1}, row ${y + 1}, ${this.#cells[this.#cursor] === "X" ? "filled" : "empty"}`;
  }
}
